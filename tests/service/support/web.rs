//! HTTP/1.1 requests to a test's server.

use serde_json::Value;

use super::Server;

pub const JSON: (&str, &str) = ("content-type", "application/json");

pub struct Page {
    pub status: u16,
    pub body: Vec<u8>,
    headers: http::HeaderMap,
}

impl Page {
    /// Empty if it is not there.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.body).unwrap()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The HTTP status and the `ErrorInfo` reason.
    #[track_caller]
    pub fn refusal(&self) -> String {
        format!("{} {}", self.status, self.json()["details"][0]["reason"].as_str().unwrap_or_default())
    }
}

impl Server {
    pub fn http(&self, method: &str, path: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Page {
        let bearer = self.token.as_ref().map(|token| format!("Bearer {token}"));
        let headers = headers.iter().copied().chain(bearer.as_deref().map(|it| ("authorization", it)));
        let request = http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        let request = headers.fold(request, |request, (name, value)| request.header(name, value));
        let agent = ureq::Agent::config_builder()
            .proxy(None)
            .http_status_as_error(false)
            .timeout_global(Some(std::time::Duration::from_secs(120)))
            .build()
            .new_agent();
        let response = if method == "POST" {
            agent.run(request.body(body.as_ref()).unwrap())
        } else {
            agent.run(request.body(()).unwrap())
        };
        let (head, mut body) = response.unwrap().into_parts();
        Page {
            status: head.status.as_u16(),
            body: body.with_config().limit(64 << 20).read_to_vec().unwrap(),
            headers: head.headers,
        }
    }

    pub fn get(&self, path: &str) -> Page {
        self.http("GET", path, &[], [])
    }

    /// The series without `townclock_`, and with its labels.
    pub fn metric(&self, series: &str) -> i64 {
        let (page, start) = (self.get("/metrics"), format!("townclock_{series} "));
        page.text().lines().find_map(|line| line.strip_prefix(&start)?.parse().ok()).unwrap()
    }

    pub fn post(&self, path: &str, request: Value) -> Page {
        self.http("POST", path, &[JSON], request.to_string())
    }
}

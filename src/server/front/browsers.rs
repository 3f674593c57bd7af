//! What a web page may do. Any page can make its visitor's browser send requests to a loopback port.

use std::net::IpAddr;
use std::time::Duration;

use http::Method;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};
use http::uri::{Authority, Uri};
use tonic::{Code, Status};
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::Request;
use crate::problem::quoted;
use crate::server::errors::status;

const CONTENT_POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Browsers {
    origins: Vec<String>,
    hosts: Vec<String>,
    pub(super) cors: CorsLayer,
}

/// Gives it as a browser would send it.
pub fn read_origin(text: &str) -> Result<String, &'static str> {
    const CURE: &str = "write it like https://game.example or http://localhost:8060, with no path or wildcard";
    let uri: Uri = text.trim().to_ascii_lowercase().parse().map_err(|_| CURE)?;
    let (scheme, authority) = uri.scheme_str().zip(uri.authority()).ok_or(CURE)?;
    if uri.path_and_query().is_some_and(|it| it != "/") || text.contains(['*', '@']) {
        return Err(CURE);
    }
    let is_usual_port = matches!((scheme, authority.port_u16()), ("http", Some(80)) | ("https", Some(443)));
    Ok(format!("{scheme}://{}", if is_usual_port { authority.host() } else { authority.as_str() }))
}

/// Gives the name without its port.
pub fn read_host(text: &str) -> Result<String, &'static str> {
    let authority = text.trim().parse::<Authority>().ok().filter(|_| !text.contains(['*', '@']));
    Ok(authority.ok_or("write a name such as town.example")?.host().trim_end_matches('.').to_ascii_lowercase())
}

impl Browsers {
    /// From `read_origin` and `read_host`.
    pub fn new(origins: Vec<String>, hosts: Vec<String>) -> Self {
        const SENT: [&str; 7] = [
            "authorization",
            "content-type",
            "content-encoding",
            "grpc-encoding",
            "grpc-timeout",
            "x-grpc-web",
            "x-user-agent",
        ];
        let cors = CorsLayer::new()
            .allow_origin(AllowOrigin::list(origins.iter().filter_map(|origin| origin.parse().ok())))
            .allow_methods([Method::GET, Method::POST])
            .allow_headers(SENT.map(HeaderName::from_static))
            .expose_headers(["grpc-status", "grpc-message", "grpc-status-details-bin"].map(HeaderName::from_static))
            .max_age(Duration::from_secs(7200));
        Self { origins, hosts, cors }
    }

    /// CORS only keeps a page from reading a reply. This keeps its request from being carried out.
    pub(super) fn admit(&self, request: &Request, checks_host: bool) -> Result<(), Status> {
        let text = |value: &HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
        let host = request
            .uri()
            .authority()
            .map(Authority::to_string)
            .or_else(|| request.headers().get(header::HOST).map(text));
        if let Some(host) = host.as_deref().filter(|host| checks_host && !self.is_ours(host)) {
            let cure = "use its IP address or localhost, or give the server that name with --allow-host";
            return Err(status(
                Code::PermissionDenied,
                "HOST_NOT_ALLOWED",
                format!("this server is not known as {}; {cure}", quoted(host)),
            ));
        }
        let Some(origin) = request.headers().get(header::ORIGIN).map(text) else { return Ok(()) };
        let is_our_own =
            origin.split_once("://").zip(host).is_some_and(|((_, page), host)| page.eq_ignore_ascii_case(&host));
        if is_our_own || self.origins.contains(&origin) {
            Ok(())
        } else {
            let message =
                format!("pages of {} may not call this server; allow them with --allow-origin", quoted(&origin));
            Err(status(Code::PermissionDenied, "ORIGIN_NOT_ALLOWED", message))
        }
    }

    /// A site can point a name of its own at this address, but it cannot own an IP address or `localhost`.
    fn is_ours(&self, host: &str) -> bool {
        read_host(host).is_ok_and(|name| {
            name == "localhost" || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok() || self.hosts.contains(&name)
        })
    }
}

pub fn protect(headers: &mut HeaderMap) {
    let always = [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    headers.extend(always.map(|(name, value)| (name, HeaderValue::from_static(value))));
}

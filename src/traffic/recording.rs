//! A recording: JSON Lines, with one call or one message of a stream on each.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use prost_reflect::{DynamicMessage, MethodDescriptor};
use serde::Serialize;
use serde_json::{Value, json};

use super::find_rpc;
use super::spelling::canonical;
use crate::check::{self, Contract};
use crate::problem::{Code, Problem, counted, quoted, segments};

pub const START_OF_A_LINE: &str = r#"{"method""#;
/// A server that asks for no token can be sent any number of them.
const MOST_SECRETS: usize = 100;

fn full_name(rpc: &MethodDescriptor) -> String {
    format!("{}/{}", rpc.parent_service().full_name(), rpc.name())
}

/// The part of a line that is known before the answer.
pub struct Call {
    method: String,
    request: Box<serde_json::value::RawValue>,
    /// The caller's token, as it would stand in a line.
    secret: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome<'a> {
    Response(&'a DynamicMessage),
    Error(Value),
}

impl Call {
    pub fn new(rpc: &MethodDescriptor, request: &impl Serialize, token: Option<&str>) -> Self {
        let secret = token.map(|token| Value::from(token).to_string()).map(|it| it[1..it.len() - 1].to_owned());
        Self { method: full_name(rpc), request: serde_json::value::to_raw_value(request).unwrap_or_default(), secret }
    }

    fn line(&self, outcome: Outcome) -> io::Result<String> {
        #[derive(Serialize)]
        struct Line<'a> {
            method: &'a str,
            request: &'a serde_json::value::RawValue,
            #[serde(flatten)]
            outcome: Outcome<'a>,
        }
        // No header is recorded, but a game may have put its token into a field too, which a refusal may quote in part.
        let outcome = match outcome {
            Outcome::Error(error) if self.secret.as_ref().is_some_and(|it| self.request.get().contains(it)) => {
                Outcome::Error(json!({"code": error["code"], "message": "left out, since the request held its token"}))
            }
            outcome => outcome,
        };
        Ok(serde_json::to_string(&Line { method: &self.method, request: &self.request, outcome })? + "\n")
    }
}

/// Adds to the end of a file. A line that cannot be written is lost whole, and the log says so.
pub struct Recorder {
    path: PathBuf,
    end: Mutex<End>,
}

struct End {
    file: File,
    is_inside_a_line: bool,
    lost_lines: usize,
    /// Those of the last callers, the latest first. A reply may repeat what another caller sent.
    secrets: Vec<String>,
}

impl Recorder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let mut last = [b'\n'];
        if file.metadata()?.len() > 0 {
            let mut first = Vec::new();
            (&file).take(START_OF_A_LINE.len() as u64).read_to_end(&mut first)?;
            if !START_OF_A_LINE.as_bytes().starts_with(&first) {
                return Err(io::Error::other("it is there already, and is not a recording as a server writes it"));
            }
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
        }
        let end = End { file, is_inside_a_line: last != *b"\n", lost_lines: 0, secrets: Vec::new() };
        Ok(Self { path: path.to_owned(), end: Mutex::new(end) })
    }

    /// It waits for the disk.
    pub fn write(&self, call: &Call, outcome: Outcome) {
        let (line, path) = (call.line(outcome), self.path.display());
        let mut end = self.end.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(secret) = &call.secret {
            end.secrets.retain(|known| known != secret);
            end.secrets.truncate(MOST_SECRETS - 1);
            end.secrets.insert(0, secret.clone());
        }
        let line = line.map(|line| end.secrets.iter().fold(line, |line, secret| line.replace(secret, "(token)")));
        match line.and_then(|line| end.append(line)) {
            Ok(()) if end.lost_lines > 0 => {
                tracing::warn!("recording to {path} again; it lacks {}", counted(end.lost_lines, "line"));
                end.lost_lines = 0;
            }
            Ok(()) => {}
            Err(error) => {
                end.lost_lines += 1;
                if end.lost_lines.is_power_of_two() {
                    let lost = counted(end.lost_lines, "line");
                    tracing::error!("cannot record to {path}: {error}; calls are answered, but it lacks {lost} so far");
                }
            }
        }
    }
}

impl End {
    fn append(&mut self, mut line: String) -> io::Result<()> {
        if self.is_inside_a_line {
            line.insert(0, '\n');
        }
        let length = self.file.metadata()?.len();
        let written = self.file.write_all(line.as_bytes());
        match written {
            Ok(()) => self.is_inside_a_line = false,
            Err(_) => self.is_inside_a_line |= self.file.set_len(length).is_err(),
        }
        written
    }
}

/// What is wrong with one line. Each problem names the method and the field.
pub(super) fn problems(mut line: Value, contract: &Contract) -> Vec<Problem> {
    let Some(rpc) = line["method"].as_str().and_then(find_rpc) else { return check::against(contract, line) };
    for (key, message) in [("request", rpc.input()), ("response", rpc.output())] {
        if let Some(json) = line.get_mut(key) {
            *json = canonical(json.take(), &message);
        }
    }
    let named = |problem: Problem| {
        let place = Some(field_path(&problem.subject())).filter(|it| !it.is_empty()).map(|it| quoted(&it));
        let place = place.map(|it| format!(", {it}")).unwrap_or_default();
        Problem { message: format!("{}{place}: {}", rpc.name(), problem.message), ..problem }
    };
    if line["request"].is_string() {
        let hint = "send one whole message, as `error` on this line says";
        return vec![named(Problem::new(Code::Syntax, "/request", "the server could not read it", hint))];
    }
    check::against(contract, line).into_iter().map(named).collect()
}

/// `request.inputs[0].report`.
fn field_path(pointer: &str) -> String {
    let step = |key: &String| if key.parse::<usize>().is_ok() { format!("[{key}]") } else { format!(".{key}") };
    segments(pointer).iter().map(step).collect::<String>().trim_start_matches('.').to_owned()
}

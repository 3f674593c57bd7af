//! The schemas as a game team would use them: read from `contracts/`.

use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::LazyLock;

use jsonschema::{Retrieve, Uri, Validator};
use serde_json::Value;

struct Folder;

impl Retrieve for Folder {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        Ok(schema(uri.path().as_str().trim_start_matches('/').trim_end_matches(".schema.json")))
    }
}

pub fn schema(name: &str) -> Value {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("contracts/{name}.schema.json"));
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

pub fn breaches(contract: &str, value: &Value) -> Vec<String> {
    static VALIDATORS: LazyLock<HashMap<&str, Validator>> = LazyLock::new(|| {
        let build = |name| (name, jsonschema::options().with_retriever(Folder).build(&schema(name)).unwrap());
        ["content", "request", "step", "command", "result", "timeline"].map(build).into()
    });
    VALIDATORS[contract].iter_errors(value).map(|error| format!("{}: {error}", error.instance_path())).collect()
}

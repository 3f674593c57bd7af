//! The schemas as a game team would use them: read from `contracts/`.

use std::collections::HashMap;
use std::error::Error;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};

use jsonschema::{Retrieve, Uri, Validator};
use serde_json::{Value, json};

struct Folder;

impl Retrieve for Folder {
    fn retrieve(&self, uri: &Uri<String>) -> Result<Value, Box<dyn Error + Send + Sync>> {
        Ok(schema(uri.path().as_str().trim_start_matches('/').trim_end_matches(".schema.json")))
    }
}

pub fn contracts_folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("contracts")
}

/// By a name such as `result` or `rpc/AdvanceResponse`.
pub fn schema(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(contracts_folder().join(format!("{name}.schema.json"))).unwrap()).unwrap()
}

pub fn breaches(contract: &str, value: &Value) -> Vec<String> {
    static VALIDATORS: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);
    let build = || {
        let reference = json!({"$ref": format!("file:///{contract}.schema.json")});
        Arc::new(jsonschema::options().with_retriever(Folder).build(&reference).unwrap())
    };
    let validator = VALIDATORS.lock().unwrap().entry(contract.to_owned()).or_insert_with(build).clone();
    if validator.is_valid(value) {
        return Vec::new();
    }
    validator.iter_errors(value).map(|error| format!("{}: {error}", error.instance_path())).collect()
}

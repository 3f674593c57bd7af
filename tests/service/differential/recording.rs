//! A game as the release played it. A replay needs nothing else.

use std::io::{self, Read, Write};
use std::path::Path;

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::protocol::text;

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub seed: u64,
    pub town: Value,
    pub calls: Vec<Call>,
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub method: String,
    pub request: Value,
    /// The release's reply, or `{"refusal": ...}`.
    pub reply: Value,
    /// For a `LoadWorld`, where its `data` comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub loads: Option<Save>,
    /// For the first `Advance` of a twin, the `SaveWorld` call that the twin was loaded from.
    ///
    /// A twin is a world that loads a save as soon as it is made, and then stands still while the content changes.
    /// Its first `Advance` shows what the rules for adopting a revision make of that save.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wakes_twin_of: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Save {
    /// The index of the `SaveWorld` call.
    pub call: usize,
    /// Whether the work tree loads the release's bytes rather than its own.
    pub is_the_releases: bool,
}

impl Recording {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut json = Vec::new();
        GzDecoder::new(std::fs::File::open(path)?).read_to_end(&mut json)?;
        Ok(serde_json::from_slice(&json)?)
    }

    /// As gzipped JSON.
    pub fn packed(&self, compression: Compression) -> Vec<u8> {
        let mut packer = GzEncoder::new(Vec::new(), compression);
        packer.write_all(&serde_json::to_vec(self).unwrap()).unwrap();
        packer.finish().unwrap()
    }
}

impl Call {
    /// Empty for a call that is not about one world.
    pub fn world(&self) -> &str {
        text(&self.request["worldId"])
    }

    pub fn is_refused(&self) -> bool {
        self.reply.get("refusal").is_some()
    }

    pub fn is_a_trial(&self) -> bool {
        self.request["validateOnly"] == true
    }
}

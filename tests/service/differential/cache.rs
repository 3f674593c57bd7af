//! Keeps the release's games on disk. They depend only on the generator, so a second run need only replay them.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use flate2::Compression;

use super::games::play;
use super::recording::Recording;

/// Beside `games/`, the files that shape a recording.
const SOURCES: [&str; 5] = ["client.rs", "content.rs", "protocol.rs", "recording.rs", "release.rs"];

pub struct Cache {
    release: PathBuf,
    folder: PathBuf,
}

impl Cache {
    /// Drops the games of any other generator or binary.
    pub fn open(release: &Path) -> Self {
        let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/service/differential");
        let mut inputs: Vec<_> = fs::read_dir(sources.join("games")).unwrap().map(|it| it.unwrap().path()).collect();
        inputs.sort();
        inputs.extend(SOURCES.map(|name| sources.join(name)));
        inputs.push(release.to_owned());
        let mut hasher = DefaultHasher::new();
        inputs.iter().for_each(|path| fs::read(path).unwrap().hash(&mut hasher));

        let all = Path::new(env!("CARGO_TARGET_TMPDIR")).join("games-of-the-release");
        let folder = all.join(format!("{:016x}", hasher.finish()));
        if !folder.exists() && all.exists() {
            fs::remove_dir_all(&all).unwrap();
        }
        fs::create_dir_all(&folder).unwrap();
        Self { release: release.to_owned(), folder }
    }

    pub fn game(&self, seed: u64) -> Recording {
        let path = self.folder.join(format!("{seed}.json.gz"));
        Recording::read(&path).unwrap_or_else(|_| {
            let recording = play(seed, &self.release);
            fs::write(path, recording.packed(Compression::fast())).unwrap();
            recording
        })
    }
}

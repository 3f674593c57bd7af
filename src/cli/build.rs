//! `townclock build`.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Failure, load, output};
use crate::check::Depth;
use crate::project::Project;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    content: load::Content,
    /// The pack to write. It replaces an earlier pack, and no other file
    #[arg(long, value_name = "FILE", default_value = "town.pack")]
    out: PathBuf,
}

pub async fn run(Arguments { content, out }: Arguments) -> Result<(), Failure> {
    let name = out.display();
    if is_another_file(&out) {
        return Err(Failure::Other(format!("{name} is there already, and is no pack; name a file such as town.pack")));
    }
    let revision = content.load_to(Depth::Warnings).await?;
    output::to_stderr(&output::render(revision.town.warnings()));
    let pack = revision.project.pack().map_err(|fault| Failure::Other(format!("the content {fault}")))?;
    replace(&out, &pack).map_err(|error| Failure::Other(format!("cannot write {name}: {error}")))?;
    output::to_stdout(&format!("wrote {name}: {}; {} bytes\n", load::summary(&revision.town), pack.len()))
}

fn is_another_file(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = |file: std::fs::File| file.take(16).read_to_end(&mut start);
    path.exists()
        && !(path.is_file()
            && std::fs::File::open(path).and_then(read).is_ok_and(|count| count == 0 || Project::is_a_pack(&start)))
}

/// A game or an editor that reads it meanwhile gets the old pack or the new one, whole.
fn replace(path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let draft = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let written = std::fs::write(&draft, bytes).and_then(|()| std::fs::rename(&draft, path));
    if written.is_err() {
        _ = std::fs::remove_file(&draft);
    }
    written
}

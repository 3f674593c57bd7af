//! A pack: checked content as one file, for a game to ship.
//!
//! Its body is one protobuf message. That has the content's JSON, which every later release reads, and an image of the
//! compiled content, which only the build that wrote it uses.

use prost::Message;
use prost::bytes::Bytes;

use super::{BUILD, Project};
use crate::check::Depth;
use crate::problem::{Code, InvalidContent, Problem};
use crate::source::Source;
use crate::world::{Deflated, Envelope, Unopened};

/// No LZ4 block grows by more.
const MOST_GROWTH: u64 = 255;

/// Its tags are a stored format: add, and never change.
#[derive(Message)]
struct Body {
    #[prost(bytes = "bytes", tag = "1")]
    deflated_json: Bytes,
    #[prost(string, tag = "2")]
    build: String,
    /// One LZ4 block.
    #[prost(bytes = "bytes", tag = "3")]
    image: Bytes,
    #[prost(uint64, tag = "4")]
    image_size: u64,
}

impl Project {
    /// The same content gives the same bytes. Warnings are left out.
    pub fn pack(&self) -> Result<Vec<u8>, Unopened> {
        let json = self.document.json();
        let quiet = Self { warnings: Vec::new(), depth: Depth::Errors, ..self.clone() };
        let body = || {
            let mut body = Body {
                deflated_json: miniz_oxide::deflate::compress_to_vec(json.as_bytes(), 6).into(),
                ..Body::default()
            };
            if let Ok(image) = quiet.image() {
                body.build = BUILD.to_owned();
                body.image = lz4_flex::block::compress(&image).into();
                body.image_size = image.len() as u64;
            }
            body.encode_to_vec()
        };
        Envelope::Pack.around(json.len(), body)
    }

    pub fn is_a_pack(bytes: &[u8]) -> bool {
        Envelope::Pack.begins(bytes)
    }

    pub fn from_a_pack(pack: &[u8], depth: Depth) -> Result<Self, InvalidContent> {
        let sealed = Envelope::Pack.check(pack).map_err(unopened)?;
        let body = Body::decode(sealed.body).map_err(|_| unopened(Unopened::Corrupt))?;
        // The JSON's checks give the warnings.
        if let Some(project) = (depth == Depth::Errors).then(|| body.own_image()).flatten() {
            return Ok(project);
        }
        let json = Deflated { body: &body.deflated_json, ..sealed }.inflate().map_err(unopened)?;
        let json = String::from_utf8(json).map_err(|_| unopened(Unopened::Corrupt))?;
        Self::from_a_revision(&Source::new("", json), depth).map_err(of_a_later_release)
    }
}

impl Body {
    fn own_image(&self) -> Option<Project> {
        let is_usable = self.build == BUILD && self.image_size <= self.image.len() as u64 * MOST_GROWTH;
        let size = usize::try_from(self.image_size).ok().filter(|_| is_usable)?;
        Project::from_an_image(lz4_flex::block::decompress(&self.image, size).ok()?, Depth::Errors)
    }
}

fn unopened(fault: Unopened) -> InvalidContent {
    let hint = match fault {
        Unopened::Newer { .. } => "or write the pack with this release's `townclock build`",
        _ => "write it with `townclock build PATH --out town.pack`, and copy it as a binary file",
    };
    InvalidContent { problems: vec![Problem::new(Code::PackUnreadable, "", format!("the pack {fault}"), hint)] }
}

/// The content passed the checks of the release that packed it, and no later one refuses what an earlier one took.
fn of_a_later_release(InvalidContent { problems }: InvalidContent) -> InvalidContent {
    let hint = "upgrade townclock, or write the pack with this release's `townclock build`";
    let cause = Problem::new(Code::PackUnreadable, "", "the pack has content that this release does not know", hint);
    InvalidContent { problems: [cause].into_iter().chain(problems.into_iter().filter(Problem::is_error)).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn project() -> Project {
        let source = Source::new("", include_str!("../../tests/fixtures/every_key.json"));
        Project::from_json(&source, Depth::Errors, u64::MAX).unwrap().project
    }

    fn repacked(edit: impl FnOnce(&mut Body, &mut usize)) -> Result<Project, InvalidContent> {
        let pack = project().pack().unwrap();
        let sealed = Envelope::Pack.check(&pack).unwrap();
        let (mut body, mut size) = (Body::decode(sealed.body).unwrap(), sealed.size);
        edit(&mut body, &mut size);
        Project::from_a_pack(&Envelope::Pack.around(size, || body.encode_to_vec()).unwrap(), Depth::Errors)
    }

    #[test]
    fn this_build_reads_the_image_and_any_other_the_json() {
        let checksum = |project: Project| project.content.checksum.clone();
        let without_json = |body: &mut Body, _: &mut usize| body.deflated_json = Bytes::new();
        assert_eq!(checksum(repacked(without_json).unwrap()), checksum(project()));
        assert_eq!(checksum(repacked(|body, _| body.build = "another".into()).unwrap()), checksum(project()));
        assert_eq!(checksum(repacked(|body, _| body.image_size = u64::MAX).unwrap()), checksum(project()));
        let neither = repacked(|body, size| {
            body.build = "another".into();
            without_json(body, size);
        });
        assert!(neither.is_err());
    }

    #[test]
    fn a_key_of_a_later_release_is_answered_with_a_word_to_upgrade() {
        let json = br#"{"format": 1, "weddings": []}"#;
        let refusal = repacked(|body, size| {
            *body = Body { deflated_json: miniz_oxide::deflate::compress_to_vec(json, 1).into(), ..Body::default() };
            *size = json.len();
        });
        let message = refusal.unwrap_err().to_string();
        assert!(message.contains("upgrade townclock") && message.contains("weddings"), "{message}");
    }
}

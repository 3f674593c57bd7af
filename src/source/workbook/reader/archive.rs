//! Unpacks a workbook within the limits, so that what reads it next needs none.

use std::io::{Cursor, Read, Write};

use memchr::memmem::{find, rfind};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::{MOST_KEPT, MOST_UNPACKED, Refusal, damaged, encrypted, holds_too_much, refusal, too_large};

/// How much of a part is unpacked at a time.
const STRETCH: u64 = 256 << 10;

pub type Bytes<'a> = Cursor<&'a [u8]>;

/// The parts that cells are read from, in a ZIP file without compression.
pub struct Archive {
    bytes: Vec<u8>,
    pub is_ods: bool,
    /// If not, the tabs need no second reading.
    pub has_merges: bool,
}

fn unpacks_too_far() -> Refusal {
    too_large(&format!("it unpacks to more than {} GiB", MOST_UNPACKED >> 30))
}

impl Archive {
    pub fn unpack(bytes: &[u8]) -> Result<Self, Refusal> {
        let mut packed = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let has = |name| packed.index_for_name(name).is_some();
        let (is_ods, has_content_types) = (has("content.xml"), has("[Content_Types].xml"));
        if has("encrypted-package") {
            return Err(encrypted());
        } else if has("xl/workbook.bin") || !(is_ods || has_content_types) {
            return Err(refusal("this is no `.xlsx` or `.ods` workbook", "save it as one of those"));
        }
        let mut declared = 0_u64;
        for index in 0..packed.len() {
            let part = packed.by_index_raw(index).map_err(damaged)?;
            declared = declared.saturating_add(part.size());
            if part.encrypted() {
                return Err(encrypted());
            } else if declared > MOST_UNPACKED {
                return Err(unpacks_too_far());
            }
        }
        let mut copier =
            Copier { to: ZipWriter::new(Cursor::new(Vec::new())), unpacked: 0, kept: 0, has_merges: false };
        for index in 0..packed.len() {
            let part = packed.by_index(index).map_err(damaged)?;
            let name = part.name().map_err(damaged)?.into_owned();
            if [".xml", ".rels", "mimetype"].iter().any(|ending| name.to_lowercase().ends_with(ending)) {
                copier.copy(&name, part)?;
            }
        }
        Ok(Self { bytes: copier.to.finish().map_err(damaged)?.into_inner(), is_ods, has_merges: copier.has_merges })
    }

    pub fn bytes(&self) -> Bytes<'_> {
        Cursor::new(&self.bytes)
    }

    pub fn part(&self, name: &str) -> Result<&[u8], Refusal> {
        let mut parts = ZipArchive::new(self.bytes()).map_err(damaged)?;
        let part = parts.by_name(name).map_err(damaged)?;
        let start = part.data_start().unwrap_or_default() as usize;
        Ok(&self.bytes[start..start + part.size() as usize])
    }
}

struct Copier {
    to: ZipWriter<Cursor<Vec<u8>>>,
    /// A ZIP file may understate its sizes, so these are counted.
    unpacked: u64,
    kept: usize,
    has_merges: bool,
}

impl Copier {
    fn copy(&mut self, name: &str, mut part: impl Read) -> Result<(), Refusal> {
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        self.to.start_file(name, options).map_err(damaged)?;
        let mut xml = Vec::new();
        loop {
            let read = part.by_ref().take(STRETCH).read_to_end(&mut xml).map_err(damaged)?;
            self.unpacked += read as u64;
            if self.unpacked > MOST_UNPACKED {
                return Err(unpacks_too_far());
            }
            // It is cut between rows, or else between tags.
            let last = |mark: &[u8]| rfind(&xml, mark).filter(|at| *at > 0 && read > 0);
            let last_row = last(b"<row r=").filter(|_| name.contains("worksheets"));
            let end = last_row.or_else(|| last(b"<")).unwrap_or(xml.len());
            let is_only_formatted = last_row.is_some()
                && xml.starts_with(b"<row r=")
                && [&b"<v"[..], b"<f", b"<is"].iter().all(|content| find(&xml[..end], content).is_none());
            if !is_only_formatted {
                self.keep(&xml[..end])?;
            }
            xml.drain(..end);
            if read == 0 {
                return Ok(());
            }
        }
    }

    fn keep(&mut self, xml: &[u8]) -> Result<(), Refusal> {
        self.kept += xml.len();
        if self.kept > MOST_KEPT {
            return Err(holds_too_much());
        }
        self.has_merges = self.has_merges || find(xml, b"mergeCell").is_some();
        self.to.write_all(xml).map_err(damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes_kept(empty_rows: usize) -> usize {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for name in ["[Content_Types].xml", "xl/worksheets/sheet1.xml"] {
            zip.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        }
        zip.write_all(br#"<sheetData><row r="1"><c r="A1"><v>1</v></c></row>"#).unwrap();
        (2..empty_rows).for_each(|row| write!(zip, r#"<row r="{row}"><c r="A{row}" s="1"/></row>"#).unwrap());
        zip.write_all(b"</sheetData>").unwrap();
        Archive::unpack(&zip.finish().unwrap().into_inner()).unwrap().bytes.len()
    }

    #[test]
    fn empty_rows_are_not_kept_however_many_there_are() {
        assert!([30_000, 300_000].map(bytes_kept).iter().all(|kept| *kept < 2 * STRETCH as usize));
    }
}

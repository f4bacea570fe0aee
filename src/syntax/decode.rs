//! Decodes a file's bytes as UTF-8 text, or reports why that is not possible.

use std::sync::Arc;

use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::source::{InputFile, MAX_FILE_BYTES, Source};

impl Source {
    pub fn decode(file: &InputFile, report: &mut Report) -> Option<Arc<Self>> {
        if file.bytes.len() > MAX_FILE_BYTES {
            let place = Self::new(&file.path, "").span(0..0);
            report.add(Code::Syntax, place, "the file is larger than 1 MiB", "keep only the plane's documents in it");
            return None;
        }
        // Windows PowerShell's `>` writes UTF-16. If there is no byte order mark, the zero bytes in the first two
        // characters identify it.
        if matches!(file.bytes[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, _, 0, ..] | [0, _, 0, _, ..]) {
            let place = Self::new(&file.path, "").span(0..0);
            report.add(Code::Encoding, place, "the file is UTF-16, not UTF-8", "save it as UTF-8");
            return None;
        }
        match str::from_utf8(&file.bytes) {
            Ok(text) => Some(Self::new(&file.path, text)),
            Err(_) => {
                let source = Self::new(&file.path, &String::from_utf8_lossy(&file.bytes));
                let offset = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                report.add(
                    Code::Encoding,
                    Place::from(source.span(offset..offset)).private(),
                    "the file is not UTF-8",
                    "save it as UTF-8",
                );
                None
            }
        }
    }
}

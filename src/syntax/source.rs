//! Input files, and positions in them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The size limit for an input file. Real specs have a few kilobytes.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A file as it was read, with the path that diagnostics show.
#[derive(Clone, Debug)]
pub struct InputFile {
    pub path: String,
    pub bytes: Cow<'static, [u8]>,
}

impl InputFile {
    /// The last component of the file's path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// Reads the files and folders that an input file refers to. Each `path` is relative to the file `from`. An error says
/// why the path cannot be read.
pub trait FileReader: Sync {
    fn file(&self, from: &str, path: &str) -> Result<InputFile, String>;
    /// Returns the folder's canonical name, which is the same for every path to it, and the folder's YAML files.
    fn folder(&self, from: &str, path: &str) -> Result<(String, Vec<InputFile>), String>;
    fn file_or_folder(&self, from: &str, path: &str) -> Result<FileOrFolder, String>;
    /// The paths of all files in a folder of the project and in its subfolders, except hidden files.
    fn paths_below(&self, folder: &str) -> Vec<String>;
}

/// A file or folder that is copied into a pod.
pub enum FileOrFolder {
    File(InputFile),
    /// The folder's files, by their path inside the folder.
    Folder(BTreeMap<String, InputFile>),
}

impl FileOrFolder {
    pub fn files(&self) -> Vec<&InputFile> {
        match self {
            Self::File(file) => vec![file],
            Self::Folder(files) => files.values().collect(),
        }
    }
}

#[derive(Debug)]
pub struct Source {
    pub path: String,
    pub text: String,
    /// The byte offset of each line. It is computed on first use, because only diagnostics need it.
    line_starts: OnceLock<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Source {
    pub fn new(path: &str, text: &str) -> Arc<Self> {
        // YAML treats CRLF, CR and LF alike. They all become LF here, so that lines can be counted by LF alone.
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        Arc::new(Self { path: path.to_owned(), text, line_starts: OnceLock::new() })
    }

    /// The span of `range`. It is clamped to the text and to character boundaries, and it ends at the first line break.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let boundary = |offset: usize| {
            (0..=offset.min(self.text.len())).rfind(|index| self.text.is_char_boundary(*index)).unwrap_or(0)
        };
        let (start, end) = (boundary(range.start), boundary(range.end.max(range.start)));
        let length = self.text[start..end].find('\n').unwrap_or(end - start);
        Span { source: Arc::clone(self), range: start..start + length }
    }
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range.clone()]
    }

    /// The whole line that the span is on.
    pub fn line(&self) -> &str {
        self.source.text[self.line_start().1..].split('\n').next().unwrap_or_default()
    }

    /// The line and column where the span starts, both counted from 1.
    pub fn position(&self) -> (usize, usize) {
        let (line, start) = self.line_start();
        (line, self.source.text[start..self.range.start].chars().count() + 1)
    }

    /// The number of the span's line, and where that line starts.
    fn line_start(&self) -> (usize, usize) {
        let ends = self.source.text.match_indices('\n').map(|(offset, _)| offset + 1);
        let starts = self.source.line_starts.get_or_init(|| [0].into_iter().chain(ends).collect());
        let line = starts.partition_point(|start| *start <= self.range.start);
        (line, starts[line - 1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_ends_at_the_first_line_break() {
        assert_eq!(Source::new("", "ab\ncd").span(1..99).text(), "b");
    }

    #[test]
    fn a_column_counts_characters_and_not_bytes() {
        assert_eq!(Source::new("", "a\r\nüb").span(4..5).position(), (2, 2));
    }
}

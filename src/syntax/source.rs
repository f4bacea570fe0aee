//! Input files, and places in them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// The largest file that is read. Real specs are a few kilobytes.
pub const MAX_FILE_BYTES: usize = 1 << 20;

/// A file as it was read, with the path that diagnostics show.
#[derive(Clone, Debug)]
pub struct InputFile {
    pub path: String,
    pub bytes: Cow<'static, [u8]>,
}

impl InputFile {
    /// The last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// Reads what a file refers to. Each `path` is relative to the file `from`, and an error says why it cannot be read.
pub trait Neighbours: Sync {
    fn file(&self, from: &str, path: &str) -> Result<InputFile, String>;
    /// A name that the folder has however it is reached, and its YAML files.
    fn folder(&self, from: &str, path: &str) -> Result<(String, Vec<InputFile>), String>;
    fn file_or_folder(&self, from: &str, path: &str) -> Result<Copied, String>;
    /// The path of every file in or below a folder of the project, without the hidden ones.
    fn paths_below(&self, folder: &str) -> Vec<String>;
}

/// What is copied into a pod.
pub enum Copied {
    File(InputFile),
    /// Each file by its path in the folder.
    Folder(BTreeMap<String, InputFile>),
}

impl Copied {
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
    /// Where each line starts. Only a diagnostic needs that.
    lines: OnceLock<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub range: Range<usize>,
}

impl Source {
    pub fn new(path: &str, text: &str) -> Arc<Self> {
        // YAML reads all three kinds of line break alike, and lines are counted by one.
        let text = text.trim_start_matches('\u{feff}');
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() };
        Arc::new(Self { path: path.to_owned(), text, lines: OnceLock::new() })
    }

    /// The span of `range`, cut to the text, to whole characters and to its first line.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let boundary =
            |at: usize| (0..=at.min(self.text.len())).rfind(|at| self.text.is_char_boundary(*at)).unwrap_or(0);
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
        let ends = self.source.text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = self.source.lines.get_or_init(|| [0].into_iter().chain(ends).collect());
        let line = starts.partition_point(|start| *start <= self.range.start);
        (line, starts[line - 1])
    }
}

//! Words for a POSIX shell, and for Python's `shlex`, which reads the same quoting.

use crate::scalar::name::consists_of;

/// `word` as it is where that is safe, or else in single quotes.
pub fn quote(word: &str) -> String {
    if consists_of(word, "_-.,/:=@%+") { word.to_owned() } else { single_quoted(word) }
}

pub fn single_quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', "'\\''"))
}

//! Quoting for a POSIX shell. Python's `shlex` reads the same quoting.

pub use r_shquote::quote as single_quoted;

use super::scalar::name::consists_of;

/// Reviewers read these commands, so a word that needs no quotes gets none.
pub fn quote(word: &str) -> String {
    if consists_of(word, "_-.,/:=@%+") { word.to_owned() } else { single_quoted(word) }
}

/// One command line.
pub fn join(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

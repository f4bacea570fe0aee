//! Quoting for a POSIX shell. Python's `shlex` reads the same quoting.

pub use r_shquote::quote as single_quoted;

use super::scalar::name::consists_of;

/// Quotes a word only if it needs quotes, so that the commands stay easy to review.
pub fn quote(word: &str) -> String {
    if consists_of(word, "_-.,/:=@%+") { word.to_owned() } else { single_quoted(word) }
}

/// Joins the words into one command line.
pub fn join(words: &[String]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}

//! Parsers for small values such as durations and names. They know nothing about YAML, so the caller adds the source
//! position to an error.

pub mod cron;
pub mod duration;
pub mod name;
pub mod quantity;
pub mod release;
pub mod version;

use crate::syntax::diagnostic::secret::contains_login;

/// What is wrong with a value, and what to write instead.
#[derive(Debug, PartialEq, Eq)]
pub struct Invalid {
    pub message: String,
    pub help: &'static str,
}

impl Invalid {
    pub fn new(text: &str, what: &str, help: &'static str) -> Self {
        let subject = if contains_login(text) { "this value".to_owned() } else { format!("{text:?}") };
        Self { message: format!("{subject} is not {what}"), help }
    }
}

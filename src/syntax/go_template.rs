//! Builds parts of the Go templates that External Secrets evaluates in the cluster.

use serde_json::json;

/// Percent-encodes a user name or password for a URL. `urlquery` alone writes a space as `+`, which is not decoded in
/// that part of a URL.
pub const ENCODE: &str = "urlquery | replace \"+\" \"%20\"";

/// The expression for the value of `key`.
pub fn value(key: &str) -> String {
    if key.chars().all(|character| character.is_ascii_alphabetic()) {
        format!(".{key}")
    } else {
        format!("index . {}", json!(key))
    }
}

/// A template that prints the value of `key`.
pub fn print(key: &str) -> String {
    format!("{{{{ {} }}}}", value(key))
}

/// A template that prints `text`.
pub fn literal(text: &str) -> String {
    text.replace("{{", "{{ \"{{\" }}")
}

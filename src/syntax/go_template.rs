//! Pieces of the Go templates that External Secrets fills in the cluster.

use serde_json::json;

/// Percent-encodes a value for a URL's login. `urlquery` alone writes a space as `+`, which is not decoded there.
pub const ENCODE: &str = "urlquery | replace \"+\" \"%20\"";

/// The expression for the value of `key`.
pub fn value(key: &str) -> String {
    if key.chars().all(|it| it.is_ascii_alphabetic()) { format!(".{key}") } else { format!("index . {}", json!(key)) }
}

/// A template that prints the value of `key`.
pub fn print(key: &str) -> String {
    format!("{{{{ {} }}}}", value(key))
}

/// A template that prints `text`.
pub fn literal(text: &str) -> String {
    text.replace("{{", "{{ \"{{\" }}")
}

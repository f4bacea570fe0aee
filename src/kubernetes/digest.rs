//! Short hashes for names.

use sha2::{Digest, Sha256};

/// The first eight hex digits of the text's SHA-256.
pub fn short(text: &str) -> String {
    hex(&Sha256::digest(text)[..4])
}

/// Whether `text` has the form that [`short`] returns.
pub fn is_short(text: &str) -> bool {
    text.len() == 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// Returns `text` if it has only letters, digits and dashes. Otherwise, dashes replace the other characters, and a hash
/// is appended to keep the result unique.
pub fn slug(text: &str) -> String {
    let plain = text.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    if plain == text { plain } else { format!("{plain}-{}", short(text)) }
}

/// Returns `name` if it has at most `limit` characters. Otherwise, it is truncated and ends in a hash of the full name.
pub fn fit(name: &str, limit: usize) -> String {
    if name.len() <= limit { name.to_owned() } else { suffixed(name, &short(name), limit) }
}

/// Returns `name-suffix`, with `name` truncated so that the result has at most `limit` characters.
pub fn suffixed(name: &str, suffix: &str, limit: usize) -> String {
    let start: String = name.chars().take(limit.saturating_sub(suffix.len() + 1)).collect();
    format!("{}-{suffix}", start.trim_end_matches(['-', '.']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_the_start_of_the_sha_256() {
        assert_eq!(short("abc"), "ba7816bf");
    }

    #[test]
    fn a_truncated_name_loses_its_trailing_dash() {
        assert_eq!(suffixed("abc-def", "xy", 7), "abc-xy");
    }
}

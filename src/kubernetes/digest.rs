//! Short hashes for names.

use sha2::{Digest, Sha256};

/// The first eight hex digits of the text's SHA-256.
pub fn short(text: &str) -> String {
    hex(&Sha256::digest(text)[..4])
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// `text` if it has only letters, digits and dashes. Otherwise dashes replace the rest, and a hash keeps it distinct.
pub fn slug(text: &str) -> String {
    let plain = text.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    if plain == text { plain } else { format!("{plain}-{}", short(text)) }
}

/// `name` if it has at most `limit` characters, or else its start and a hash of the whole.
pub fn fit(name: &str, limit: usize) -> String {
    if name.len() <= limit { name.to_owned() } else { suffixed(name, &short(name), limit) }
}

/// `name-suffix`, with as much of `name` as `limit` leaves room for.
pub fn suffixed(name: &str, suffix: &str, limit: usize) -> String {
    let start: String = name.chars().take(limit.saturating_sub(suffix.len() + 1)).collect();
    format!("{}-{suffix}", start.trim_end_matches(['-', '.']))
}

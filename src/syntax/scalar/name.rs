//! Kubernetes' grammars for names.

/// An RFC 1123 label.
pub fn is_label(text: &str) -> bool {
    is_label_of_bytes(text.as_bytes())
}

/// Labels joined by dots.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.as_bytes().split(|it| *it == b'.').all(is_label_of_bytes)
}

fn is_label_of_bytes(text: &[u8]) -> bool {
    let has_plain_ends = !matches!(text, [] | [b'-', ..] | [.., b'-']);
    text.len() <= 63 && has_plain_ends && text.iter().all(|it| matches!(it, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// A key of a label or annotation.
pub fn is_qualified(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && !name.is_empty() && is_label_value(name)
}

/// Whether `key` would be no text without its quotes. In labels and annotations kustomize drops them, and fails.
pub fn breaks_kustomize(key: &str) -> bool {
    if !key.starts_with(|it: char| it.is_ascii_digit()) {
        return ["null", "true", "false"].iter().any(|word| word.eq_ignore_ascii_case(key));
    }
    let plain = key.replace('_', "").to_lowercase();
    let in_radix =
        |(prefix, radix)| plain.strip_prefix(prefix).is_some_and(|it| it.chars().all(|it| it.is_digit(radix)));
    let is_number = plain.parse::<f64>().is_ok() || [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(in_radix);
    let is_date = key.split('-').count() == 3 && key.split('-').all(|part| part.parse::<u16>().is_ok());
    is_number || is_date
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && is_word(text, "-_."))
}

/// Letters and digits, with any of `inner` between them.
pub fn is_word(text: &str, inner: &str) -> bool {
    let plain = |it: char| it.is_ascii_alphanumeric();
    text.starts_with(plain) && text.ends_with(plain) && consists_of(text, inner)
}

/// At least one character, and none but letters, digits and those of `others`.
pub fn consists_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.bytes().all(|it| it.is_ascii_alphanumeric() || others.as_bytes().contains(&it))
}

/// kustomize turns U+0085 into a space, and fails on the others.
pub fn is_lost_in_kustomize(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}

//! Kubernetes' syntax rules for names.

/// Whether `text` is an RFC 1123 label.
pub fn is_label(text: &str) -> bool {
    is_label_of_bytes(text.as_bytes())
}

/// Whether `text` is one or more labels, joined by dots.
pub fn is_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.as_bytes().split(|byte| *byte == b'.').all(is_label_of_bytes)
}

fn is_label_of_bytes(text: &[u8]) -> bool {
    let has_plain_ends = !matches!(text, [] | [b'-', ..] | [.., b'-']);
    text.len() <= 63 && has_plain_ends && text.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

/// Whether `text` is a valid key for a label or an annotation.
pub fn is_qualified(text: &str) -> bool {
    let (prefix, name) = text.split_once('/').map_or((None, text), |(prefix, name)| (Some(prefix), name));
    prefix.is_none_or(is_subdomain) && !name.is_empty() && is_label_value(name)
}

/// Whether YAML would read `key` as something other than a string if it had no quotes. kustomize drops the quotes from
/// the keys of labels and annotations, and then fails on such a key.
pub fn breaks_kustomize(key: &str) -> bool {
    if !key.starts_with(|first: char| first.is_ascii_digit()) {
        return ["null", "true", "false"].iter().any(|word| word.eq_ignore_ascii_case(key));
    }
    let plain = key.replace('_', "").to_lowercase();
    let in_radix = |(prefix, radix)| {
        plain.strip_prefix(prefix).is_some_and(|digits| digits.chars().all(|digit| digit.is_digit(radix)))
    };
    let is_number = plain.parse::<f64>().is_ok() || [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().any(in_radix);
    let is_date = key.split('-').count() == 3 && key.split('-').all(|part| part.parse::<u16>().is_ok());
    is_number || is_date
}

pub fn is_label_value(text: &str) -> bool {
    text.is_empty() || (text.len() <= 63 && is_word(text, "-_."))
}

/// Whether `text` consists of letters and digits, with characters from `inner` allowed only between them.
pub fn is_word(text: &str, inner: &str) -> bool {
    let is_alphanumeric = |character: char| character.is_ascii_alphanumeric();
    text.starts_with(is_alphanumeric) && text.ends_with(is_alphanumeric) && consists_of(text, inner)
}

/// Whether `text` is not empty, and contains only letters, digits and characters from `others`.
pub fn consists_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || others.as_bytes().contains(&byte))
}

/// Whether kustomize cannot preserve this character. It turns U+0085 into a space, and fails on the others.
pub fn is_lost_in_kustomize(character: char) -> bool {
    matches!(character, '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_has_lower_case_letters_and_only_inner_dashes() {
        assert_eq!(["a-1", "-a", "a-", "A", ""].map(is_label), [true, false, false, false, false]);
    }

    #[test]
    fn a_key_that_yaml_reads_as_another_type_breaks_kustomize() {
        assert_eq!(["True", "1_000", "0x1f", "2026-01-31"].map(breaks_kustomize), [true; 4]);
        assert_eq!(["app", "1st"].map(breaks_kustomize), [false; 2]);
    }
}

//! Formats text from a spec so that it can be shown safely in a sentence.

use super::fields::FieldChange;

/// People are shown at most this many characters of one value. The JSON output has the whole value.
const VALUE_LIMIT: usize = 160;
/// The limit for a value inside a sentence. A longer value appears only in the list of changes.
const PHRASE_LIMIT: usize = 80;
/// When two long values start alike, this many characters are kept before the first difference.
const CONTEXT: usize = 30;

/// Escapes line breaks, and the characters that control a terminal or change the direction of text.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// Puts `text` between backticks. A backtick inside it is escaped, so that it cannot end the code span.
pub fn code(text: &str) -> String {
    format!("`{}`", clipped(text, 0).replace('`', "\\x60"))
}

/// Returns "1 pod" or "2 pods", for example.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Returns "a", "a and b" or "a, b and c". If two or more items follow the first `most`, only their number is shown.
pub fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    if items.len() > most + 1 {
        let rest = items.split_off(most);
        items.push(format!("{} more", rest.len()));
    }
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} and {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// The old and the new value, shortened so that their first difference stays visible.
pub fn values(change: &FieldChange) -> [Option<String>; 2] {
    let [before, after] = [&change.before, &change.after].map(|value| value.as_deref());
    let shared = before.zip(after).map_or(0, |(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count());
    let skip = if shared + CONTEXT > VALUE_LIMIT { shared - CONTEXT } else { 0 };
    [before, after].map(|value| value.map(|value| if value.is_empty() { "\"\"".into() } else { clipped(value, skip) }))
}

/// A change as part of a sentence: "`[DEFAULT] debug` false → true".
pub fn phrase(name: &str, change: &FieldChange) -> String {
    let is_plain = |value: &str| value.chars().all(|character| character.is_ascii_alphanumeric() || character == '.');
    let quote = |value: String| if is_plain(&value) { value } else { code(&value) };
    let [before, after] = values(change).map(|value| value.map(quote));
    let is_long = [&before, &after].into_iter().flatten().any(|value| value.len() > PHRASE_LIMIT);
    match (code(name), before, after) {
        (name, _, Some(_)) if is_long => format!("{name} changes"),
        (name, Some(before), Some(after)) => format!("{name} {before} → {after}"),
        (name, None, Some(after)) => format!("{name} set to {after}"),
        (name, _, None) => format!("{name} removed"),
    }
}

/// Drops the first `skip` characters, keeps at most `VALUE_LIMIT` of the rest, and makes them printable.
pub fn clipped(text: &str, skip: usize) -> String {
    let mut rest = text.chars().skip(skip);
    let kept: String = rest.by_ref().take(VALUE_LIMIT).collect();
    let mark = |is_cut| if is_cut { "…" } else { "" };
    format!("{}{}{}", mark(skip > 0), printable(&kept), mark(rest.next().is_some()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_values_are_cut_around_their_difference() {
        let value = |middle| Some(format!("{0}{middle}{0}", "é".repeat(500)));
        let [before, after] = values(&FieldChange::new("", value("old"), value("new"))).map(Option::unwrap);
        assert!(before.contains("old") && after.contains("new") && after.chars().count() == VALUE_LIMIT + 2);
    }

    #[test]
    fn code_escapes_control_characters_and_backticks() {
        assert_eq!(code("a`\u{1b}[2J\n\u{202e}é\"\\"), r#"`a\x60\u{1b}[2J\n\u{202e}é"\`"#);
    }
}

//! Putting text from a spec into a sentence.

use super::fields::FieldChange;

/// The most characters of one value that people are shown. JSON has them all.
const VALUE_LIMIT: usize = 160;
/// The same inside a sentence, where a longer value is left to the list of changes.
const PHRASE_LIMIT: usize = 80;
/// How much is kept of the start that two long values share.
const CONTEXT: usize = 30;

/// `text` on one line, and without the characters that steer a terminal or reorder a line.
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

/// `text` between backticks, which it cannot close.
pub fn code(text: &str) -> String {
    format!("`{}`", clipped(text, 0).replace('`', "\\x60"))
}

/// "1 pod", "2 pods".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c". Past `most`, the rest are counted.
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

/// The values before and after, cut so that the place where they differ is still in them.
pub fn values(change: &FieldChange) -> [Option<String>; 2] {
    let [before, after] = [&change.before, &change.after].map(|value| value.as_deref());
    let shared = before.zip(after).map_or(0, |(a, b)| a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count());
    let skip = if shared + CONTEXT > VALUE_LIMIT { shared - CONTEXT } else { 0 };
    [before, after].map(|value| value.map(|value| if value.is_empty() { "\"\"".into() } else { clipped(value, skip) }))
}

/// A change as part of a sentence: "`[DEFAULT] debug` false → true".
pub fn phrase(name: &str, change: &FieldChange) -> String {
    let is_plain = |value: &str| value.chars().all(|it| it.is_ascii_alphanumeric() || it == '.');
    let [before, after] = values(change).map(|value| value.map(|it| if is_plain(&it) { it } else { code(&it) }));
    let is_long = [&before, &after].into_iter().flatten().any(|value| value.len() > PHRASE_LIMIT);
    match (code(name), before, after) {
        (name, _, Some(_)) if is_long => format!("{name} changes"),
        (name, Some(before), Some(after)) => format!("{name} {before} → {after}"),
        (name, None, Some(after)) => format!("{name} set to {after}"),
        (name, _, None) => format!("{name} removed"),
    }
}

/// The printable text after its first `skip` characters, up to the limit.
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
    fn nothing_in_code_steers_a_terminal_or_ends_the_span() {
        assert_eq!(code("a`\u{1b}[2J\n\u{202e}é\"\\"), r#"`a\x60\u{1b}[2J\n\u{202e}é"\`"#);
    }
}

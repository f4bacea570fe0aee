//! Prints a diff as a pull request comment.
//!
//! Only plain words appear outside code spans and fences, so no spec can add markup, a link or a mention.

use std::collections::BTreeMap;

use super::outline::{self, Entry, Line, Section, Topic};
use crate::diff::Diff;
use crate::diff::change::Action;
use crate::diff::words::{code, count, listed};

/// GitHub allows 65,536 characters in a comment. This limit counts bytes, and leaves room for a line that a workflow
/// adds.
const LIMIT: usize = 65_000;
/// A workflow finds its earlier comment by this marker.
const MARKER: &str = "<!-- forgec diff -->";
/// These limits keep one large entry from filling the whole comment.
const MAX_NAMES: usize = 120;
const MAX_LINES: usize = 60;
const MAX_CHARACTERS: usize = 2000;

pub fn markdown(diffs: &[Diff]) -> String {
    let entries = outline::entries(diffs);
    let whole = page(diffs, &entries, entries.len());
    if whole.len() <= LIMIT {
        return whole;
    }
    // A binary search finds how many entries fit. The most serious come first, so the least serious are dropped.
    let (mut fits, mut too_many) = (0, entries.len());
    while too_many - fits > 1 {
        let middle = fits.midpoint(too_many);
        if page(diffs, &entries, middle).len() <= LIMIT { fits = middle } else { too_many = middle }
    }
    page(diffs, &entries, fits)
}

fn page(diffs: &[Diff], entries: &[Entry], shown: usize) -> String {
    let (names, unchanged) = outline::changed(diffs);
    let mut blocks = vec![format!("{MARKER}\n## What merging this does")];
    if names.is_empty() {
        blocks.push("No changes.".to_owned());
    } else {
        let rest = (unchanged > 0).then(|| format!(" No changes in {}.", count(unchanged, "other environment")));
        blocks.push(format!("**{}** in {}.{}", outline::totals(diffs), code_list(&names), rest.unwrap_or_default()));
    }
    let (is_uniform, (shown, dropped)) = (outline::is_uniform(entries), entries.split_at(shown));
    blocks.extend(omission_note(dropped));
    for (section, groups) in outline::sections(shown) {
        let is_detail = section == Section::Changes;
        let title = section.title();
        blocks.push(if is_detail { format!("<details><summary>{title}</summary>") } else { format!("### {title}") });
        for group in groups {
            if let Some(first) = group.first().filter(|_| !is_uniform) {
                let all = first.environments.len() == names.len();
                let which = if all { "each environment".to_owned() } else { code_list(&first.environments) };
                blocks.push(format!("In {which}:"));
            }
            let effects = || group.iter().map(|entry| effect(entry)).collect::<Vec<_>>().join("\n");
            blocks.push(if is_detail { fenced(&group) } else { effects() });
        }
        if is_detail {
            blocks.push("</details>".to_owned());
        }
    }
    blocks.join("\n\n") + "\n"
}

fn omission_note(entries: &[Entry]) -> Option<String> {
    let mut numbers = BTreeMap::<_, usize>::new();
    for entry in entries {
        *numbers.entry(entry.topic.section()).or_default() += 1;
    }
    let parts = numbers.into_iter().map(|(section, number)| format!("{number} under \"{}\"", section.title()));
    let parts = listed(parts, 4);
    (!entries.is_empty())
        .then(|| format!("> **Entries left out to fit a comment:** {parts}. Run `forgec diff` to see them all."))
}

fn effect(entry: &Entry) -> String {
    let (subject, mut list) = (format!("- **{}** ", entry.topic.word()), String::new());
    let subject = match entry.labels.as_slice() {
        [] => subject,
        [only] => format!("{subject}{} {} ", prose(&only.kind), code(&only.name)),
        all => {
            let kinds = entry.kinds().into_iter();
            list = kinds.map(|(kind, names)| format!("\n  - {} {}", prose(kind), code_list(&names))).collect();
            format!("{subject}Each of these {} ", all.len())
        }
    };
    let mut reason: String = entry.reason.chars().take(MAX_CHARACTERS).collect();
    if reason.len() < entry.reason.len() {
        reason.push('…');
    }
    format!("{subject}{}{list}", prose(&reason))
}

fn fenced(entries: &[&Entry]) -> String {
    let body = entries.iter().flat_map(|entry| change(entry)).collect::<Vec<_>>().join("\n");
    let longest = body.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}diff\n{body}\n{fence}")
}

fn change(entry: &Entry) -> Vec<String> {
    let kind = |(kind, names): (&str, Vec<&str>)| {
        format!("{kind} {}", listed(names.into_iter().map(str::to_owned), MAX_NAMES))
    };
    let kinds: Vec<_> = entry.kinds().into_iter().map(kind).collect();
    let headings = match entry.topic {
        Topic::Change(Action::Change) => vec![format!("@@ {} @@", kinds.join("; "))],
        topic => kinds.iter().map(|kind| format!("{} {kind}", topic.word())).collect(),
    };
    let field = |Line { field, before, after }: &Line| {
        let field = if field.is_empty() { String::new() } else { format!("{field}: ") };
        match (before, after) {
            (Some(before), Some(after)) => format!("! {field}{before} → {after}"),
            (None, Some(after)) => format!("+ {field}{after}"),
            (before, None) => format!("- {field}{}", before.as_deref().unwrap_or_default()),
        }
    };
    let rest = entry.lines.len().saturating_sub(MAX_LINES);
    let rest = (rest > 0).then(|| format!("# {} left out", count(rest, "more line")));
    headings.into_iter().chain(entry.lines.iter().take(MAX_LINES).map(field)).chain(rest).collect()
}

fn code_list(names: &[impl AsRef<str>]) -> String {
    listed(names.iter().map(|name| code(name.as_ref())), MAX_NAMES)
}

/// Makes `text` safe as Markdown. Its code spans stay, and every other word that is not plain becomes a code span.
fn prose(text: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in text.split('`').enumerate() {
        if index % 2 == 1 {
            parts.push((true, part));
        } else {
            let words = part.split_inclusive(' ').flat_map(|word| {
                let (word, end) = word.split_at(word.trim_end_matches([' ', '.', ',', ':', ';']).len());
                [(!is_plain(word), word), (false, end)]
            });
            parts.extend(words);
        }
    }
    parts.retain(|(_, part)| !part.is_empty());
    // Adjacent code spans are merged, because Markdown would read their two backticks as one delimiter.
    let span = |group: &[(bool, &str)]| {
        let text: String = group.iter().map(|(_, part)| *part).collect();
        if group.first().is_some_and(|(is_code, _)| *is_code) { format!("`{text}`") } else { text }
    };
    parts.chunk_by(|one, other| one.0 == other.0).map(span).collect()
}

/// Whether this is an ordinary word or number, which has no special meaning in Markdown or to a host such as GitHub.
fn is_plain(word: &str) -> bool {
    let word = word.trim_start_matches(['(', '"']).trim_end_matches([')', '"']);
    word.chars().all(|character| character.is_ascii_alphabetic() || matches!(character, '-' | '\'' | '→' | '…'))
        || word.chars().all(|character| character.is_ascii_digit() || character == '.')
}

#[cfg(test)]
mod tests {
    use super::prose;

    #[test]
    fn only_plain_words_stay_outside_code() {
        assert_eq!(prose("rolls 3 pods: `a b` 1.5 → \"x\"."), "rolls 3 pods: `a b` 1.5 → \"x\".");
        assert_eq!(prose("@all, #1 <b> www.a.b :+1: *x*"), "`@all`, `#1` `<b>` `www.a.b` `:+1`: `*x*`");
        assert_eq!(prose("@a`b``c`\\`d"), "`@abc\\d`");
    }
}

//! A diff as a pull request comment.
//!
//! Only plain words stand outside code spans and fences, so no spec can add markup, a link or a mention.

use std::collections::BTreeMap;

use super::outline::{self, Entry, Line, Section, Topic};
use crate::diff::Diff;
use crate::diff::change::Action;
use crate::diff::words::{code, count, listed};

/// GitHub takes 65,536 characters. This counts bytes, and leaves room for a line that a workflow adds.
const LIMIT: usize = 65_000;
/// By this a workflow finds its comment again.
const MARKER: &str = "<!-- forgec diff -->";
/// These keep one entry from taking the room of all others.
const MOST_NAMES: usize = 120;
const MOST_LINES: usize = 60;
const MOST_CHARACTERS: usize = 2000;

pub fn markdown(diffs: &[Diff]) -> String {
    let entries = outline::entries(diffs);
    let whole = page(diffs, &entries, entries.len());
    if whole.len() <= LIMIT {
        return whole;
    }
    // The entries are in order of gravity, so the mildest are dropped.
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
        blocks.push(format!("**{}** in {}.{}", outline::totals(diffs), codes(&names), rest.unwrap_or_default()));
    }
    let (is_uniform, (shown, dropped)) = (outline::is_uniform(entries), entries.split_at(shown));
    blocks.extend(left_out(dropped));
    for (section, runs) in outline::sections(shown) {
        let is_detail = section == Section::Changes;
        let title = section.title();
        blocks.push(if is_detail { format!("<details><summary>{title}</summary>") } else { format!("### {title}") });
        for run in runs {
            if let Some(first) = run.first().filter(|_| !is_uniform) {
                let all = first.environments.len() == names.len();
                blocks
                    .push(format!("In {}:", if all { "each environment".into() } else { codes(&first.environments) }));
            }
            let effects = || run.iter().map(|entry| effect(entry)).collect::<Vec<_>>().join("\n");
            blocks.push(if is_detail { fenced(&run) } else { effects() });
        }
        blocks.extend(is_detail.then(|| "</details>".to_owned()));
    }
    blocks.join("\n\n") + "\n"
}

fn left_out(entries: &[Entry]) -> Option<String> {
    let mut numbers = BTreeMap::<_, usize>::new();
    entries.iter().for_each(|entry| *numbers.entry(entry.topic.section()).or_default() += 1);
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
            list = kinds.map(|(kind, names)| format!("\n  - {} {}", prose(kind), codes(&names))).collect();
            format!("{subject}Each of these {} ", all.len())
        }
    };
    let mut reason: String = entry.reason.chars().take(MOST_CHARACTERS).collect();
    reason.extend((reason.len() < entry.reason.len()).then_some('…'));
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
        format!("{kind} {}", listed(names.into_iter().map(str::to_owned), MOST_NAMES))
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
    let rest = entry.lines.len().saturating_sub(MOST_LINES);
    let rest = (rest > 0).then(|| format!("# {} left out", count(rest, "more line")));
    headings.into_iter().chain(entry.lines.iter().take(MOST_LINES).map(field)).chain(rest).collect()
}

fn codes(names: &[impl AsRef<str>]) -> String {
    listed(names.iter().map(|name| code(name.as_ref())), MOST_NAMES)
}

/// `text` with what it has between backticks, and every word that is not plain, in code spans.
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
    // Two spans that touch would make one delimiter of their backticks.
    let span = |run: &[(bool, &str)]| {
        let text: String = run.iter().map(|(_, part)| *part).collect();
        if run.first().is_some_and(|(is_code, _)| *is_code) { format!("`{text}`") } else { text }
    };
    parts.chunk_by(|one, other| one.0 == other.0).map(span).collect()
}

/// A word or a number, which neither Markdown nor a forge makes anything of.
fn is_plain(word: &str) -> bool {
    let word = word.trim_start_matches(['(', '"']).trim_end_matches([')', '"']);
    word.chars().all(|it| it.is_ascii_alphabetic() || matches!(it, '-' | '\'' | '→' | '…'))
        || word.chars().all(|it| it.is_ascii_digit() || it == '.')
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

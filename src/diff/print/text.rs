//! Prints a diff for a terminal. The caller strips the colours where they are unwanted.

use anstyle::{AnsiColor, Style};

use super::outline::{self, Entry, Line, Section, Topic};
use crate::diff::Diff;
use crate::diff::change::Action;
use crate::diff::effect::Kind;
use crate::diff::words::{count, listed};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const GREEN: Style = AnsiColor::Green.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

/// The width is fixed, so that the output is the same on every terminal.
const WIDTH: usize = 120;
/// The column in which the text of an effect starts.
const INDENT: usize = 11;

pub fn text(diffs: &[Diff]) -> String {
    let (entries, (names, unchanged)) = (outline::entries(diffs), outline::changed(diffs));
    if names.is_empty() {
        return "No changes.\n".to_owned();
    }
    let is_uniform = outline::is_uniform(&entries);
    let mut lines = wrapped("", 0, &format!("{}: {}", environments(&names), outline::totals(diffs)));
    for (section, groups) in outline::sections(&entries) {
        lines.extend([String::new(), paint(BOLD.underline(), section.title())]);
        for group in groups {
            if let Some(first) = group.first().filter(|_| !is_uniform) {
                let all = first.environments.len() == names.len();
                let which = if all { paint(BOLD, "each of them") } else { environments(&first.environments) };
                lines.extend(wrapped("", 0, &format!("In {which}:")));
            }
            lines.extend(group.into_iter().flat_map(if section == Section::Changes { change } else { effect }));
        }
    }
    if unchanged > 0 {
        lines.extend([String::new(), paint(DIM, &format!("No changes in {}.", count(unchanged, "other environment")))]);
    }
    lines.join("\n") + "\n"
}

fn effect(entry: &Entry) -> Vec<String> {
    let word = format!("  {}", paint(colour(entry.topic).bold(), &format!("{:<9}", entry.topic.word())));
    let (subject, list) = match entry.labels.as_slice() {
        [] => (String::new(), Vec::new()),
        [only] => (format!("{} {} ", only.kind, paint(BOLD, &only.name)), Vec::new()),
        all => (format!("Each of these {} ", all.len()), objects(entry, [&" ".repeat(INDENT + 2); 2], INDENT + 4)),
    };
    [wrapped(&word, INDENT, &format!("{subject}{}", entry.reason)), list].concat()
}

fn change(entry: &Entry) -> Vec<String> {
    let sign = format!("  {} ", paint(colour(entry.topic).bold(), entry.topic.word()));
    // Objects with the same changed fields are joined with `&`. Otherwise the fields would seem to belong only to the
    // last one.
    let next = if entry.lines.is_empty() { sign.clone() } else { format!("  {} ", paint(colour(entry.topic), "&")) };
    objects(entry, [&sign, &next], 8).into_iter().chain(entry.lines.iter().map(field)).collect()
}

fn field(Line { field, before, after }: &Line) -> String {
    let value = match (before, after) {
        (Some(before), Some(after)) => format!("{} → {}", paint(RED, before), paint(GREEN, after)),
        (None, Some(after)) => paint(GREEN, &format!("+ {after}")),
        (before, None) => paint(RED, &format!("- {}", before.as_deref().unwrap_or_default())),
    };
    if field.is_empty() { format!("      {value}") } else { format!("      {field}: {value}") }
}

/// Returns a line for each kind, with the names of its objects.
fn objects(entry: &Entry, [first, next]: [&String; 2], indent: usize) -> Vec<String> {
    let kind = |(index, (kind, names)): (usize, (&str, Vec<&str>))| {
        let names: Vec<_> = names.into_iter().map(|name| paint(BOLD, name)).collect();
        wrapped(if index == 0 { first } else { next }, indent, &format!("{kind} {}", names.join(", ")))
    };
    entry.kinds().into_iter().enumerate().flat_map(kind).collect()
}

fn environments(names: &[String]) -> String {
    listed(names.iter().map(|name| paint(BOLD, name)), names.len())
}

/// Breaks `text` at spaces, but not between backticks, so that an option can be searched for.
fn wrapped(start: &str, indent: usize, text: &str) -> Vec<String> {
    let width = |text: &str| anstream::adapter::strip_str(text).map(|part| part.chars().count()).sum::<usize>();
    let mut in_code = false;
    let mut words = text.split(|character| {
        in_code ^= character == '`';
        character == ' ' && !in_code
    });
    let (mut lines, mut line) = (Vec::new(), format!("{start}{}", words.next().unwrap_or_default()));
    for word in words {
        if width(&line) + 1 + width(word) > WIDTH {
            lines.push(std::mem::replace(&mut line, format!("{:indent$}{word}", "")));
        } else {
            line.extend([" ", word]);
        }
    }
    lines.push(line);
    lines
}

fn colour(topic: Topic) -> Style {
    match topic {
        Topic::Effect(Kind::Blocked | Kind::Upgrade | Kind::Delete) | Topic::Change(Action::Remove) => RED,
        Topic::Effect(Kind::Orphan | Kind::Manual) | Topic::Access | Topic::Change(Action::Change) => YELLOW,
        Topic::Effect(Kind::Rollout | Kind::Scale | Kind::Job) => CYAN,
        Topic::Change(Action::Add) => GREEN,
    }
}

fn paint(style: Style, text: &str) -> String {
    format!("{style}{text}{style:#}")
}

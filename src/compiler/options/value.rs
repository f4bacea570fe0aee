//! Checks that oslo.config would read a value as the user means it.

use std::net::Ipv6Addr;

use crate::compiler::resolve::{ExtraOption, ExtraValue};
use crate::model::descriptor::option_lists::{Definition, Kind, ListForm};
use crate::syntax::diagnostic::{self, Code, Report, secret};
use crate::syntax::scalar::name::consists_of;

const BOOLEANS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "1", "0"];

/// A description of the values that the option accepts, and a help text.
type Mismatch = (String, String);

/// Checks that a list is written in the form that its option expects. `definition` is `None` for an unknown option.
pub fn check_form(option: &ExtraOption, definition: Option<&Definition>, report: &mut Report) {
    let (problem, help) = match (&option.value, definition.map(|definition| definition.list)) {
        (ExtraValue::List(_), None) => (
            "is not in the catalog, so forgec does not know how it takes a list",
            "write the items as one text with commas, or as `{repeated: [a, b]}` for one line each",
        ),
        (ExtraValue::List(_) | ExtraValue::Repeated(_), Some(None)) => ("takes one value", "write it without a list"),
        (ExtraValue::List(items) | ExtraValue::Repeated(items), Some(Some(ListForm::Repeated))) if items.is_empty() => {
            ("has one line for each item, so it cannot be set to an empty list", "remove it, or give it an item")
        }
        (ExtraValue::Repeated(_), Some(Some(form))) if form != ListForm::Repeated => {
            ("would keep only the last of several lines", "write a plain list")
        }
        (ExtraValue::List(items), Some(Some(form)))
            if form != ListForm::Repeated && items.iter().any(is_changed_by_splitting) =>
        {
            (
                "is split at commas, and the space around its items is dropped",
                "write each item on its own, with no comma in it and no space around it",
            )
        }
        (ExtraValue::Text(text), Some(Some(ListForm::Repeated))) if text.starts_with('[') && text.ends_with(']') => {
            let message = format!("{} gets this whole array as one value", option.name);
            let help = "write a YAML list for several values, unless the service reads an array there";
            return report.add(Code::SingleValue, option.place.clone(), message, help);
        }
        _ => return,
    };
    report.add(Code::InvalidOption, option.place.clone(), format!("{} {problem}", option.name), help);
}

fn is_changed_by_splitting(item: &String) -> bool {
    item.contains(',') || item.trim() != item || item.is_empty()
}

pub fn check_secrecy(option: &ExtraOption, definitions: &[&Definition], report: &mut Report) {
    let is_literal = |text: &String| !text.is_empty() && !is_reference(text);
    if definitions.iter().any(|definition| definition.secret) && option.value.texts().iter().any(is_literal) {
        let message = format!("{} holds a secret, which must stay out of git", option.name);
        report.add(Code::SecretOption, option.place.clone().private(), message, secret::HOW_TO_REFER);
    }
}

/// Whether `text` consists only of `$name` or `${section.name}`.
fn is_reference(text: &str) -> bool {
    let name = text.strip_prefix('$').map(|name| name.trim_start_matches('{').trim_end_matches('}'));
    name.is_some_and(|name| consists_of(name, "_.") && name.starts_with(char::is_alphabetic))
}

pub fn check(value: &ExtraValue, definition: &Definition) -> Result<(), Mismatch> {
    match (value, definition.list) {
        (ExtraValue::Text(text), Some(ListForm::Repeated)) if is_comma_list(text) => {
            Err(("each value on a line of its own".to_owned(), "write a YAML list, as in `[a, b]`".to_owned()))
        }
        (ExtraValue::Text(text), Some(form)) if form != ListForm::Repeated && !text.contains('$') => {
            let mut items = list_body(text, form)?.split(',').map(str::trim).filter(|item| !item.is_empty());
            items.try_for_each(|item| check_item(item, definition))
        }
        _ => value.texts().iter().try_for_each(|item| check_item(item, definition)),
    }
}

/// Whether `text` is a comma-separated list of names or URLs. A value such as `node:0,size:2048` does not count.
fn is_comma_list(text: &str) -> bool {
    let is_item = |item: &str| consists_of(item, "._-") || item.starts_with("http://") || item.starts_with("https://");
    text.contains(',') && text.split(',').map(str::trim).all(is_item)
}

/// The items of a list that is written as text, without its brackets.
fn list_body(text: &str, form: ListForm) -> Result<&str, Mismatch> {
    let (text, (open, close)) = (text.trim().trim_end_matches(','), form.delimiters());
    let help = "write a YAML list without quotes around it, as in `[a, b]`".to_owned();
    let bracketed = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    // An IPv6 address has brackets of its own.
    let is_address = |inner: &str| inner.split(']').next().is_some_and(|first| first.parse::<Ipv6Addr>().is_ok());
    if form == ListForm::Commas && bracketed.is_some_and(|inner| !is_address(inner)) {
        return Err(("its items without brackets around them".to_owned(), help));
    }
    let body = text.strip_prefix(open).and_then(|rest| rest.strip_suffix(close));
    body.ok_or_else(|| (format!("its items between `{open}` and `{close}`"), help))
}

fn check_item(value: &str, definition: &Definition) -> Result<(), Mismatch> {
    let Definition { kind, min, max, choices, .. } = definition;
    // Only the running service knows the value of the option that this refers to.
    if value.contains('$') {
        return Ok(());
    }
    // The generator of the catalogs does not say which options ignore case, so case is ignored for all of them.
    if !choices.is_empty() && !choices.iter().any(|choice| choice.eq_ignore_ascii_case(value)) {
        let named = choices.iter().map(String::as_str).filter(|choice| !choice.is_empty());
        return Err(("one of a few values".to_owned(), diagnostic::suggest(value, named)));
    }
    let refuse = |wanted: &str, help: &str| Err((wanted.to_owned(), help.to_owned()));
    // Python accepts underscores between digits, as in `1_000`.
    let digits = if value.split('_').any(str::is_empty) { value.to_owned() } else { value.replace('_', "") };
    let number = match kind {
        Kind::Boolean if !BOOLEANS.contains(&value.to_lowercase().as_str()) => {
            return refuse("a boolean", "write `true` or `false`");
        }
        Kind::Text | Kind::Boolean => return Ok(()),
        // An empty value means that the option has no value.
        Kind::Integer | Kind::Number if value.trim().is_empty() => return Ok(()),
        Kind::Integer if digits.trim().parse::<i128>().is_err() => {
            return refuse("a whole number", "write it in digits, with no unit");
        }
        Kind::Integer | Kind::Number => digits.trim().parse::<f64>(),
    };
    match (number, min, max) {
        (Err(_), _, _) => refuse("a number", "write it in digits, with no unit"),
        (Ok(number), Some(min), _) if number < *min => refuse(&format!("at least {min}"), "raise it"),
        (Ok(number), _, Some(max)) if number > *max => refuse(&format!("at most {max}"), "lower it"),
        (Ok(_), _, _) => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_or_urls_with_commas_are_a_comma_list() {
        let texts = ["a, b", "http://a,https://b", "a", "node:0,size:2048"];
        assert_eq!(texts.map(is_comma_list), [true, true, false, false]);
    }

    #[test]
    fn a_reference_is_a_dollar_sign_and_a_name_with_nothing_else() {
        assert_eq!(["$host", "${a.b}", "$1", "a$host"].map(is_reference), [true, true, false, false]);
    }
}

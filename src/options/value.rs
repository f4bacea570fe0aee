//! Whether oslo.config could read a value.

use crate::descriptor::option_lists::{Definition, Kind};
use crate::diagnostic;

const BOOLEANS: [&str; 8] = ["true", "false", "yes", "no", "on", "off", "1", "0"];

/// The error says what the option takes, and what to write.
pub fn check(value: &str, definition: &Definition) -> Result<(), (String, String)> {
    let Definition { kind, min, max, choices, .. } = definition;
    // What another option's value will be is known only to the service.
    if value.contains('$') {
        return Ok(());
    }
    // The generator does not say which options ignore case.
    if !choices.is_empty() && !choices.iter().any(|choice| choice.eq_ignore_ascii_case(value)) {
        let named = choices.iter().map(String::as_str).filter(|choice| !choice.is_empty());
        return Err(("one of a few values".to_owned(), diagnostic::suggest(value, named)));
    }
    let refuse = |wanted: &str, help: &str| Err((wanted.to_owned(), help.to_owned()));
    // Python reads `1_000`.
    let digits = if value.split('_').any(str::is_empty) { value.to_owned() } else { value.replace('_', "") };
    let number = match kind {
        Kind::Boolean if !BOOLEANS.contains(&value.to_lowercase().as_str()) => {
            return refuse("a boolean", "write `true` or `false`");
        }
        Kind::Text | Kind::Boolean => return Ok(()),
        // No value at all.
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

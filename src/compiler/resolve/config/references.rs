//! Finds references to other options. oslo.config substitutes `$name` and `${section.name}` in a value.

use std::sync::LazyLock;

use regex::Regex;

use super::file::{DEFAULT, OptionName};

/// Matches an escaped `$`, or a reference to an option.
#[expect(clippy::expect_used, reason = "the pattern is constant")]
static DOLLAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\\\$|\$\$|\$([_a-z][._a-z0-9]*)|\$\{([_a-z][._a-z0-9]*)\}").expect("a valid pattern")
});

/// For each reference in a value of `section`, the options that it can mean.
pub fn in_value(value: &str, section: &str) -> Vec<Vec<OptionName>> {
    if !value.contains('$') {
        return Vec::new();
    }
    let candidates = |reference: &str| match reference.split_once('.') {
        Some((other_section, name)) => vec![OptionName::new(other_section, name)],
        None => vec![OptionName::new(section, reference), OptionName::new(DEFAULT, reference)],
    };
    let names = DOLLAR.captures_iter(value).filter_map(|found| found.get(1).or(found.get(2)));
    names.map(|name| candidates(name.as_str())).collect()
}

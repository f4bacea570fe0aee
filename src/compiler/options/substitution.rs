//! Checks references to other options. oslo.config substitutes `$name` and `${section.name}` in a value, and fails if
//! there is no such option.

use std::sync::LazyLock;

use regex::Regex;

use crate::compiler::resolve::{ExtraOption, KnownOptions, Lookup, OptionName};
use crate::syntax::diagnostic::{Code, Report};

/// Matches an escaped `$`, or a reference to an option.
#[expect(clippy::expect_used, reason = "the pattern is constant")]
static DOLLAR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\\\$|\$\$|\$([_a-z][._a-z0-9]*)|\$\{([_a-z][._a-z0-9]*)\}").expect("a valid pattern")
});

pub fn check(option: &ExtraOption, known: &KnownOptions, report: &mut Report) {
    let found = option.value.texts().iter().flat_map(|text| DOLLAR.captures_iter(text));
    for reference in found.filter_map(|found| found.get(1).or(found.get(2))).map(|name| name.as_str()) {
        let candidates = match reference.split_once('.') {
            Some((section, name)) => vec![OptionName::new(section, name)],
            None => vec![OptionName::new(&option.name.section, reference), OptionName::new("DEFAULT", reference)],
        };
        if candidates.iter().all(|name| matches!(known.look_up(name), Lookup::Unknown)) {
            let message = "this has a `$` before a name that is not an option, and the service would fail to read it";
            let help = "write `$$` for a dollar sign, or `${section.option}` for another option's value";
            return report.add(Code::InvalidOption, option.place.clone(), message, help);
        }
    }
}

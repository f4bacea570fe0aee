//! Checks references to other options. oslo.config fails to read a value that refers to no option.

use crate::compiler::resolve::{ExtraOption, KnownOptions, Lookup, references};
use crate::syntax::diagnostic::{Code, Report};

pub fn check(option: &ExtraOption, known: &KnownOptions, report: &mut Report) {
    for candidates in option.value.texts().iter().flat_map(|text| references::in_value(text, &option.name.section)) {
        if candidates.iter().all(|name| matches!(known.look_up(name), Lookup::Unknown)) {
            let message = "this has a `$` before a name that is not an option, and the service would fail to read it";
            let help = "write `$$` for a dollar sign, or `${section.option}` for another option's value";
            return report.add(Code::InvalidOption, option.place.clone(), message, help);
        }
    }
}

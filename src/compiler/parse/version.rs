//! Checks the version of forgec that an environment is pinned to.
//!
//! This check comes first, because another version may accept different fields.

use super::documents::Files;
use super::{Inputs, extends};
use crate::model::descriptor::Catalog;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::scalar::version;
use crate::syntax::yaml::Node;

const FIELD: &str = "spec.forgecVersion";

/// Returns `None` if the environment is pinned to another version, so that this one must not compile it.
pub fn check(files: &Files, report: &mut Report) -> Option<()> {
    let Some(pin) = pin_to_other_version(files) else { return Some(()) };
    let (pinned, running) = (pin.text()?, version::CURRENT);
    report.add(
        Code::OtherVersion,
        Place::new(&pin.span, &FIELD.into()),
        format!("the environment is pinned to forgec {pinned}, and this is {running}"),
        format!("run forgec {pinned}, or change `{FIELD}`; `--skip-pinned` leaves this environment out"),
    );
    None
}

pub fn is_for_another_version(inputs: &Inputs, catalog: &Catalog) -> bool {
    extends::read(inputs, catalog, &mut Report::default())
        .is_some_and(|(files, _)| pin_to_other_version(&files).is_some())
}

/// A pin that is not a valid version is ignored here and reported by the schema. A typo therefore never causes an
/// environment to be skipped.
fn pin_to_other_version(files: &Files) -> Option<&Node> {
    let is_other_version = |text: &str| text != version::CURRENT && version::check(text).is_ok();
    files.setting(FIELD).filter(|pin| pin.text().is_some_and(is_other_version))
}

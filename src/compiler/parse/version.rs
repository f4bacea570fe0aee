//! The version of forgec that an environment is pinned to. It is read first, since another may know other fields.

use super::documents::Files;
use super::{Inputs, extends};
use crate::model::descriptor::Catalog;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::scalar::version;
use crate::syntax::yaml::Node;

const FIELD: &str = "spec.forgecVersion";

/// `None` if this program may not compile the environment.
pub fn check(files: &Files, report: &mut Report) -> Option<()> {
    let Some(pin) = foreign_pin(files) else { return Some(()) };
    let (pinned, ours) = (pin.text()?, version::OURS);
    report.add(
        Code::OtherVersion,
        Place::new(&pin.span, &FIELD.into()),
        format!("the environment is pinned to forgec {pinned}, and this is {ours}"),
        format!("run forgec {pinned}, or move the pin; `--skip-pinned` leaves this environment out"),
    );
    None
}

pub fn is_for_another_version(inputs: &Inputs, catalog: &Catalog) -> bool {
    extends::read(inputs, catalog, &mut Report::default()).is_some_and(|(files, _)| foreign_pin(&files).is_some())
}

/// A pin that is no version is left to the schema, so that a slip of the finger never skips an environment.
fn foreign_pin(files: &Files) -> Option<&Node> {
    files.setting(FIELD).filter(|pin| pin.text().is_some_and(|it| it != version::OURS && version::check(it).is_ok()))
}

//! A release's Python packages, and whether its constraints allow them.

use std::sync::Arc;

use super::Candidate;
use crate::model::Release;
use crate::model::descriptor::Package;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::source::Source;

/// The packages that forgec needs in every image, to start the service and to connect it to its servers.
const IN_EVERY_IMAGE: &str = include_str!("../../services/_common/requirements.txt");

pub fn all(package: &Package) -> impl Iterator<Item = &str> {
    [&package.package].into_iter().chain(&package.extra_packages).map(String::as_str).chain(IN_EVERY_IMAGE.lines())
}

pub fn constraints_file(release: Release) -> String {
    format!("constraints/{release}.txt")
}

/// Returns `None` if the constraints file of `release` is missing or holds no constraint.
pub fn constraints(candidate: &Candidate, release: Release, report: &mut Report) -> Option<Arc<Source>> {
    candidate.source(&constraints_file(release), report).filter(|source| lines(source).next().is_some())
}

/// The non-empty lines without their comments, each with the byte offset at which it starts.
pub fn lines(constraints: &Source) -> impl Iterator<Item = (usize, &str)> {
    let starts = [0].into_iter().chain(constraints.text.match_indices('\n').map(|(at, _)| at + 1));
    let lines = constraints.text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    starts.zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Reports each pin that the constraints rule out. Returns true if they allow all pins.
pub fn check_pins(package: &Package, constraints: &Arc<Source>, report: &mut Report) -> bool {
    let before = report.error_count();
    for wanted in all(package) {
        let Some((name, version)) = pin(wanted) else { continue };
        let mut limits = Vec::new();
        for (at, line) in lines(constraints) {
            if let Some((constrained, allowed)) = pin(line)
                && constrained == name
            {
                limits.push((at, line, allowed));
            }
        }
        // A package may have a line for each version of Python, so one matching line is enough.
        let is_allowed = limits.iter().any(|(_, _, allowed)| *allowed == version);
        if !is_allowed && let Some((at, line, _)) = limits.first() {
            let help = "pin the version that this line names, or remove this line";
            let message = format!("this constraint rules out the pin `{wanted}`");
            report.add(Code::Descriptor, constraints.span(*at..at + line.len()), message, help);
        }
    }
    report.error_count() == before
}

/// The name and version of `name[extras]==version; marker`, in forms that can be compared.
fn pin(requirement: &str) -> Option<(String, &str)> {
    let (name, version) = requirement.split(';').next()?.split_once("==")?;
    let name = name.split('[').next()?.trim().to_lowercase().replace(['_', '.'], "-");
    Some((name, version.trim_start_matches('=').trim().trim_end_matches(".0")))
}

#[cfg(test)]
mod tests {
    use super::pin;

    #[test]
    fn different_spellings_of_a_pin_are_equal() {
        assert_eq!(pin("Oslo.DB[mysql]===17.2.0; python_version>'3'"), Some(("oslo-db".to_owned(), "17.2")));
        assert_eq!(pin("oslo_db==17.2"), Some(("oslo-db".to_owned(), "17.2")));
    }

    #[test]
    fn a_range_is_no_pin() {
        assert_eq!(pin("oslo.db>=17"), None);
    }
}

//! A release's Python packages, and whether its constraints allow them.

use std::sync::Arc;

use super::Candidate;
use crate::model::Release;
use crate::model::descriptor::Package;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::source::Source;

/// What forgec launches every service with, and connects it by.
const IN_EVERY_IMAGE: &str = include_str!("../../services/_common/requirements.txt");

pub fn all(package: &Package) -> impl Iterator<Item = &str> {
    [&package.package].into_iter().chain(&package.extra_packages).map(String::as_str).chain(IN_EVERY_IMAGE.lines())
}

pub fn constraints_file(release: Release) -> String {
    format!("constraints/{release}.txt")
}

/// The constraints of `release`, unless there are none.
pub fn constraints(candidate: &Candidate, release: Release, report: &mut Report) -> Option<Arc<Source>> {
    candidate.source(&constraints_file(release), report).filter(|source| lines(source).next().is_some())
}

/// The lines without comments, each with where it starts.
pub fn lines(constraints: &Source) -> impl Iterator<Item = (usize, &str)> {
    let starts = [0].into_iter().chain(constraints.text.match_indices('\n').map(|(at, _)| at + 1));
    let lines = constraints.text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    starts.zip(lines).filter(|(_, line)| !line.is_empty())
}

/// Reports each pin that the constraints rule out. Returns whether there is none.
pub fn agree(package: &Package, constraints: &Arc<Source>, report: &mut Report) -> bool {
    let before = report.errors();
    for (wanted, (name, version)) in all(package).filter_map(|it| Some((it, pin(it)?))) {
        let limits =
            lines(constraints).filter_map(|(at, line)| Some((at, line, pin(line).filter(|it| it.0 == name)?.1)));
        let limits: Vec<_> = limits.collect();
        // A package may have a line for each version of Python.
        if let Some((at, line, _)) = limits.first().filter(|_| limits.iter().all(|(.., allowed)| *allowed != version)) {
            let help = "pin the version that stands here, or remove this line";
            let message = format!("this constraint rules out the pin `{wanted}`");
            report.add(Code::Descriptor, constraints.span(*at..at + line.len()), message, help);
        }
    }
    report.errors() == before
}

/// The name and version of `name[extras]==version; marker`, in forms that can be compared.
fn pin(requirement: &str) -> Option<(String, &str)> {
    let (name, version) = requirement.split(';').next()?.split_once("==")?;
    let name = name.split('[').next()?.trim().to_lowercase().replace(['_', '.'], "-");
    Some((name, version.trim_start_matches('=').trim().trim_end_matches(".0")))
}

//! The recipe of a service's image. It holds all that it needs, so it builds without a context.

use super::{Candidate, image, requirements};
use crate::model::Release;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::shell;

/// Runs after the packages are installed. What it writes outside the virtual environment is lost.
const SCRIPT: &str = "image.sh";

/// `None` if the folder does not describe such an image, which `report` then says.
pub fn containerfile(candidate: &Candidate, release: Release, report: &mut Report) -> Option<String> {
    let (name, folder) = (candidate.name, candidate.folder);
    let Some(package) = folder.package(release) else {
        let help = image::built_elsewhere(folder).unwrap_or_else(|| "add it under `releases`".to_owned());
        let message = format!("{name} has no Python package for {release}");
        report.add(Code::Descriptor, folder.at(&"releases".into()), message, help);
        return None;
    };
    let Some(constraints) = requirements::constraints(candidate, release, report) else {
        let file = candidate.path(&requirements::constraints_file(release));
        let help = format!("save OpenStack's upper-constraints.txt of {release}, or a freeze, as {file}");
        report.add(Code::Descriptor, folder.at(&"releases".into()), format!("{release} has no constraints"), help);
        return None;
    };
    if !requirements::agree(package, &constraints, report) {
        return None;
    }
    let script =
        folder.scripts.get(SCRIPT).map(|it| format!("RUN {} && sh /{SCRIPT}\n", write(it.text().lines(), SCRIPT)));
    Some(format!(
        include_str!("Containerfile.in"),
        name = name,
        release = release,
        system = words(folder.header.system_packages.iter().map(String::as_str)),
        build = words(folder.header.build_packages.iter().map(String::as_str)),
        constraints = write(requirements::lines(&constraints).map(|(_, line)| line), "constraints.txt"),
        packages = words(requirements::all(package)),
        script = script.unwrap_or_default(),
    ))
}

/// Each word after a space.
fn words<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| format!(" {}", shell::quote(word))).collect()
}

/// A command that writes a file. A here-document would need a newer builder than Debian 12 has.
fn write<'a>(lines: impl Iterator<Item = &'a str>, file: &str) -> String {
    let lines: String = lines.map(|line| format!("      {} \\\n", shell::single_quoted(line))).collect();
    format!("printf '%s\\n' \\\n{lines}    > /{file}")
}

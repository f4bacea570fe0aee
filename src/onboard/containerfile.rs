//! Generates the Containerfile of a service's image. The file is self-contained, so it needs no build context.

use super::{Candidate, image, requirements};
use crate::model::Release;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::shell;

/// This script runs after the packages are installed. Anything that it writes outside the virtual environment is lost.
const SCRIPT: &str = "image.sh";

/// Returns `None` if the folder does not describe an image for `release`. The reason is added to `report`.
pub fn containerfile(candidate: &Candidate, release: Release, report: &mut Report) -> Option<String> {
    let (name, folder) = (candidate.name, candidate.folder);
    let system = quoted_arguments(folder.header.system_packages.iter().map(String::as_str));
    let runtime = format!(include_str!("Containerfile.runtime.in"), system = system);
    if folder.header.releases.is_empty() && !system.is_empty() {
        return Some(format!("# The output of `forgec service containerfile {name}`.\n{runtime}"));
    }
    let Some(package) = folder.package(release) else {
        let help = image::why_not_built(folder).unwrap_or_else(|| "add it under `releases`".to_owned());
        let message = format!("{name} has no Python package for {release}");
        report.add(Code::Descriptor, folder.at(&"releases".into()), message, help);
        return None;
    };
    let Some(constraints) = requirements::constraints(candidate, release, report) else {
        let file = candidate.path(&requirements::constraints_file(release));
        let help =
            format!("save OpenStack's upper-constraints.txt of {release}, or the output of `pip freeze`, as {file}");
        report.add(Code::Descriptor, folder.at(&"releases".into()), format!("{release} has no constraints"), help);
        return None;
    };
    if !requirements::check_pins(package, &constraints, report) {
        return None;
    }
    let script = folder.scripts.get(SCRIPT).map(|script| {
        let write_script = write_file_command(script.text().lines(), SCRIPT);
        format!("RUN {write_script} && sh /{SCRIPT}\n")
    });
    Some(format!(
        include_str!("Containerfile.in"),
        name = name,
        release = release,
        runtime = runtime,
        build = quoted_arguments(folder.header.build_packages.iter().map(String::as_str)),
        constraints = write_file_command(requirements::lines(&constraints).map(|(_, line)| line), "constraints.txt"),
        packages = quoted_arguments(requirements::all(package)),
        script = script.unwrap_or_default(),
    ))
}

/// Quotes each word for the shell, and puts a space before it.
fn quoted_arguments<'a>(words: impl Iterator<Item = &'a str>) -> String {
    words.map(|word| format!(" {}", shell::quote(word))).collect()
}

/// Returns a shell command that writes a file. A here-document would need a newer builder than Debian 12 has.
fn write_file_command<'a>(lines: impl Iterator<Item = &'a str>, file: &str) -> String {
    let lines: String = lines.map(|line| format!("      {} \\\n", shell::single_quoted(line))).collect();
    format!("printf '%s\\n' \\\n{lines}    > /{file}")
}

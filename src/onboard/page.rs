//! The fifth layer: the reference page, which is the folder's README.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::point::{Layer, Point, PullRequest, todo_unless};
use super::{Candidate, example, image};
use crate::compiler::resolve::Service;
use crate::kubernetes::object::{Object, Unit};
use crate::model::descriptor::{FIELDS, MAIN, PointOfNoReturn, Step, Task};
use crate::reference::markdown::{self, cell};
use crate::reference::words;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::shell;
use crate::syntax::source::Source;
use crate::syntax::yaml::Node;

const FILE: &str = "README.md";

/// Returns `None` if the example does not render. The reason is added to `report`.
pub fn page(candidate: &Candidate, report: &mut Report) -> Option<String> {
    let (name, folder) = (candidate.name, candidate.folder);
    let sections =
        |service: &Service, objects: &[&Object]| [upgrade(service), tasks(service), stages(service, objects)].concat();
    let rendered = example::render(candidate, *candidate.releases.last()?, report, sections).map_err(|failure| {
        let place = Source::new(&candidate.path(example::FILE), "").span(0..0);
        report.add(Code::Descriptor, place, "the page is made from the example's render", failure.todo(candidate));
    });
    let (declared, path) = match (&folder.header.document, &folder.header.added_by) {
        (Some(document), _) => (format!("with a document of kind `{}`", document.kind), "spec".to_owned()),
        (None, Some(setting)) => (format!("with the Environment's `spec.{setting}`"), format!("spec.services.{name}")),
        (None, None) => (format!("as `spec.services.{name}`"), format!("spec.services.{name}")),
    };
    let requires = folder.header.requires.iter().map(|service| format!(" It needs {service}.")).collect::<String>();
    let has_fields = words::fields(&folder.fields).next().is_some();
    Some(format!(
        "<!-- The output of `forgec service page {name}`. Do not edit. -->\n\n# {name}\n\n{}\n\n\
         Declare it {declared}, as in [the example]({}).{requires}\n\
         `forgec explain` also describes the fields that all services have.\n{}{}",
        folder.header.summary,
        example::FILE,
        rendered.ok()?,
        if has_fields { markdown::tables(&path, &folder.fields) } else { String::new() },
    ))
}

fn upgrade(service: &Service) -> String {
    let schema = service.descriptor.schema.as_ref();
    let style = match schema.map(|schema| schema.phases.as_ref().map(|phases| phases.point_of_no_return)) {
        None => "It has no schema to upgrade.",
        Some(None) => "Its schema upgrades in a single pass before the rollout, and only a restore goes back.",
        Some(Some(PointOfNoReturn::Contract)) => {
            "Its schema upgrades in phases: expand, migrate, rollout, contract. Until the last, it can be aborted."
        }
        Some(Some(PointOfNoReturn::Rollout)) => {
            "Its schema upgrades in phases: expand, migrate, rollout, contract. Until the rollout, it can be aborted."
        }
    };
    let pins = service.folder.header.releases.iter().map(|(release, pin)| format!("{release} has `{}`", pin.package));
    let image = image::why_not_built(service.folder).unwrap_or_else(|| pins.collect::<Vec<_>>().join(", "));
    format!("\n## Upgrades\n\n{style}\nImage: {image}.\n")
}

fn tasks(service: &Service) -> String {
    let command =
        |step: &Step| format!("`{}`", step.run.iter().map(|word| shell::quote(word)).collect::<Vec<_>>().join(" "));
    let row = |(name, task): (&String, &Task)| {
        let commands = task.steps.iter().map(command).collect::<Vec<_>>().join(", then ");
        format!("| `{name}` | `{}` | {} s | {} |\n", task.schedule, task.deadline, cell(&commands))
    };
    let maintenance = &service.descriptor.maintenance;
    let written = service.folder.written("maintenance.tasks").into_iter().flat_map(Node::entries);
    let mut unused = String::new();
    for entry in written {
        if entry.value.get("forEach").is_none() && !maintenance.tasks.contains_key(&entry.key) {
            unused += &format!("| `{}` | off unless the spec asks for it | | |\n", entry.key);
        }
    }
    let rows = maintenance.tasks.iter().map(row).collect::<String>() + &unused;
    let body = match &maintenance.none {
        Some(reason) => format!("No task. {reason}\n"),
        None => format!("| Task | Default schedule, UTC | Deadline | Runs |\n|---|---|---|---|\n{rows}"),
    };
    format!("\n## Maintenance\n\n{body}")
}

fn stages(service: &Service, objects: &[&Object]) -> String {
    let mut stages = BTreeMap::<_, BTreeMap<_, BTreeSet<_>>>::new();
    for object in objects {
        let Unit::Service(_, stage) = object.unit else { continue };
        let name = format!("`{}`", object.stem.replacen(&service.name, "~", 1));
        stages.entry(stage).or_default().entry(object.kind()).or_default().insert(name);
    }
    let kind =
        |(kind, names): (&&str, &BTreeSet<String>)| format!("{kind} {}", Vec::from_iter(names.clone()).join(", "));
    let rows = stages.iter().map(|(stage, kinds)| {
        format!("| `{}` | {} |\n", stage.name(), kinds.iter().map(kind).collect::<Vec<_>>().join("; "))
    });
    match rows.collect::<String>() {
        rows if rows.is_empty() => String::new(),
        rows => {
            format!("\n## Objects\n\n| Stage | In the example, with `~` for `{}` |\n|---|---|\n{rows}", service.name)
        }
    }
}

pub fn points(candidate: &Candidate) -> Vec<Point> {
    let (name, pull_request) = (candidate.name, PullRequest(Layer::Docs, "Document it".to_owned()));
    let summary = candidate.folder.header.summary.trim();
    let summary = todo_unless(!summary.is_empty() && !summary.starts_with("TODO"), "say in one sentence what it does");
    let missing = undescribed("", &candidate.folder.fields);
    let descriptions = todo_unless(missing.is_empty(), format!("add a `description` to `{}`", missing.join("`, `")));
    let saved = candidate.source(FILE, &mut Report::default());
    let is_current = saved.is_some_and(|source| page(candidate, &mut Report::default()).as_ref() == Some(&source.text));
    let page = todo_unless(is_current, format!("save the output of `forgec service page {name}` here"));
    vec![
        pull_request.point("it has a summary", candidate.path(MAIN), summary),
        pull_request.point("no field of its own lacks a description", candidate.path(FIELDS), descriptions),
        pull_request.point("its reference page is up to date", candidate.path(FILE), page),
    ]
}

fn undescribed(prefix: &str, block: &Value) -> Vec<String> {
    let in_field = |(name, field): (&String, &Value)| {
        let lacks_description = words::description(field).is_empty() && words::refusal(field).is_none();
        let inside = undescribed(&format!("{prefix}{name}."), words::inner(field).0);
        lacks_description.then(|| format!("{prefix}{name}")).into_iter().chain(inside)
    };
    block["properties"].as_object().into_iter().flatten().flat_map(in_field).collect()
}

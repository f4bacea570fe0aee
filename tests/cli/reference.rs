//! `explain`, `schema`, and the pages that are generated from them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::own_service::{LEDGER, with_ledger};
use crate::support::{Project, SMALL, repository_file, yaml};

fn explain(topic: &str) -> String {
    Project::empty().run(&["explain", topic]).exits(0).stdout
}

/// The names in one list of `forgec explain`.
pub fn listed(heading: &str) -> Vec<String> {
    let index = Project::empty().run(&["explain"]).exits(0).stdout;
    let rows = index.lines().skip_while(|line| *line != heading).skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> = rows.map(|row| row.split_whitespace().next().unwrap().to_owned()).collect();
    assert!(!names.is_empty());
    names
}

fn documents(text: &str) -> Vec<Value> {
    let with_merges = |document| {
        let mut value = serde_yaml::Value::deserialize(document).unwrap();
        value.apply_merge().unwrap();
        serde_json::to_value(value).unwrap()
    };
    serde_yaml::Deserializer::from_str(text).map(with_merges).collect()
}

#[test]
fn the_reference_pages_are_what_the_program_prints() {
    let page = |kind: &[&str]| Project::empty().run(&[&["explain", "--markdown"], kind].concat()).exits(0).stdout;
    let mut pages = BTreeMap::from([("README.md".to_owned(), page(&[]))]);
    pages.insert("service.md".to_owned(), page(&["service"]));
    pages.extend(listed("Kinds:").iter().map(|kind| (format!("{}.md", kind.to_lowercase()), page(&[kind]))));
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/reference");
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::create_dir_all(&folder).unwrap();
        for (name, text) in &pages {
            fs::write(folder.join(name), text).unwrap();
        }
    }
    let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    let fix = "run `INSTA_UPDATE=always cargo test --test cli -- reference_pages`";
    assert_eq!(names, pages.keys().map(String::as_str).collect::<Vec<_>>(), "{fix}, and delete what is left over");
    for (name, text) in pages {
        assert!(repository_file(&format!("docs/reference/{name}")) == text, "docs/reference/{name} is stale: {fix}");
    }
}

#[test]
fn each_link_in_the_reference_leads_to_one_table_of_that_name() {
    let link = regex::Regex::new(r"(?m)^\| `(\w+)` .*\]\(#([^)]+)\)").unwrap();
    for kind in ["ControlPlane", "Environment", "service"] {
        let page = Project::empty().run(&["explain", "--markdown", kind]).exits(0).stdout;
        let headings: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("## `")).collect();
        let anchor = |heading: &str| heading.replace(['`', '.', '[', ']', '*'], "").to_lowercase();
        assert!(link.is_match(&page));
        for found in link.captures_iter(&page) {
            let targets: Vec<_> = headings.iter().filter(|heading| anchor(heading) == found[2]).collect();
            let [target] = targets[..] else { panic!("{} leads to {targets:?}", &found[0]) };
            assert!(
                target.trim_end_matches(['`', '[', ']', '*']).ends_with(&format!(".{}", &found[1])),
                "{}",
                &found[0]
            );
        }
    }
}

#[test]
fn a_field_is_explained_with_its_type_default_and_bounds() {
    insta::assert_snapshot!(explain("spec.services.glance.dbPurge.retentionDays"), @r"
    ControlPlane.spec.services.glance.dbPurge.retentionDays (integer)

    How long deleted rows are kept.

    Default: `30`.
    1 to 36500.
    ");
}

#[test]
fn a_field_is_found_however_its_path_is_spelled() {
    let expected = explain("spec.services.glance.backends[0].name");
    assert!(expected.starts_with("ControlPlane.spec.services.glance.backends[].name (text)"), "{expected}");
    for topic in ["glance.backends.name", "services.glance.backends[].name", "controlplane.glance.backends[7].name"] {
        assert_eq!(explain(topic), expected, "{topic}");
    }
    assert!(explain("spec.globalExtraConfig[token][provider]").starts_with("ControlPlane.spec.globalExtraConfig"));
    assert!(explain("spec.upgrade.services.glance.pin").starts_with("Environment.spec.upgrade.services[*].pin"));
    assert!(explain("OVNCentral.northbound").contains("Frozen once rendered: `replicas`"));
    assert!(explain("Environment").contains("  spec "));
}

#[test]
fn a_code_is_explained_and_a_near_miss_is_corrected() {
    assert!(explain("downgrade").contains("spec.upgrade.rollback"));
    assert_eq!(explain("error[frozen]"), explain("frozen"));
    for (topic, meant) in
        [("downgarde", "downgrade"), ("spec.services.glance.backend", "backends"), ("regin", "region")]
    {
        Project::empty().run(&["explain", topic]).exits(2).says(&format!("did you mean `{meant}`?"));
    }
    Project::empty().run(&["explain", "spec.region.name"]).exits(2).says("has no field `name`");
    Project::empty().run(&["schema", "Enviroment"]).exits(2).says("did you mean `Environment`?");
}

#[test]
fn a_projects_own_service_is_explained_and_in_the_schema() {
    let project = with_ledger(LEDGER);
    assert!(project.run(&["explain", "ledger.unit"]).exits(0).stdout.contains("What is counted."));
    assert!(project.run(&["schema", "ControlPlane"]).exits(0).stdout.contains("What is counted."));
    project.write("services/ledger/fields.yaml", "[]").run(&["schema"]).exits(1).says("error[descriptor]");
}

#[test]
fn the_files_of_a_new_project_point_editors_at_a_schema_that_tells_right_from_wrong() {
    let project = Project::empty();
    project.run(&["init"]).exits(0);
    let schema = project.read("forgec.schema.json");
    assert!(schema == project.run(&["schema"]).exits(0).stdout);
    let validator = jsonschema::options().should_validate_formats(true).build(&schema.parse().unwrap()).unwrap();

    let own = project.files("environments/dev");
    assert!(own.values().all(|text| text.starts_with("# yaml-language-server: $schema=../../forgec.schema.json\n")));
    let examples = ["controlplane", "environment", "nodes"];
    let examples = examples.map(|name| repository_file(&format!("environments/production/{name}.yaml")));
    let bare = format!("{}      rotationInterval: 24h\n", SMALL.replace("'2026.1'", "2026.1"));
    for document in own.into_values().chain(examples).chain([bare]).flat_map(|text| documents(&text)) {
        validator.validate(&document).unwrap_or_else(|error| panic!("{}: {error}", error.instance_path()));
    }
    for mistake in [
        json!({"spec": {"regoin": "a"}}),
        json!({"spec": {"openStackRelease": "2026.10"}}),
        json!({"spec": {"services": {"glance": {}}}}),
        json!({"spec": {"sizing": {"keystone": {"api": {"replicas": 0}}}}}),
        json!({"apiVersion": "c5c3.io/v1"}),
        json!({"apiVersion": "forgec.dev/v1alpha1", "kind": "Environment"}),
    ] {
        let mut document = yaml(SMALL);
        json_patch::merge(&mut document, &mistake);
        assert!(!validator.is_valid(&document), "{mistake}");
    }
}

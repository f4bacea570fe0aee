//! `forgec check`: its formats, and what it judges a change against.

use serde_json::{Value, json};

use crate::support::{PLANE, Project, SMALL, run_in};

fn misspelt() -> String {
    format!("{SMALL}      rotationIntervall: 24h\n    placement:\n")
}

/// A branch whose commit, output included, goes back from the 2026.2 of `trunk`.
fn downgrading_branch() -> Project {
    let project = Project::small();
    project.release("2026.2").render();
    project.commit().git(&["branch", "trunk"]);
    let lock = project.read("out/test/forgec.lock").replace("2026.2", "2026.1");
    project.release("2026.1").write("out/test/forgec.lock", lock).commit();
    project
}

#[test]
fn a_good_project_passes_and_nothing_is_written() {
    let project = Project::small();
    let run = project.run(&["check"]).exits(0);
    assert_eq!((&*run.stdout, &*run.stderr), ("", "No problems found.\n"));
    assert!(!project.path("out").exists());
    let report: Value = serde_json::from_str(&project.run(&["check", "--format=json"]).exits(0).stdout).unwrap();
    assert_eq!(report, json!({"version": 1, "diagnostics": []}));
}

#[test]
fn a_warning_passes_and_an_error_does_not() {
    Project::with_plane(&format!("{SMALL}    placement:\n")).run(&["check"]).exits(0).says("0 errors and 1 warning.");
    let run = Project::with_plane(&misspelt()).run(&["check"]).exits(1);
    assert_eq!(run.says("1 error and 1 warning.").codes("error"), ["unknown-field"]);
}

#[test]
fn json_has_every_field_of_every_diagnostic() {
    let run = Project::with_plane(&misspelt()).run(&["check", "--format", "json"]).exits(1);
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let expected = json!({
        "severity": "error", "code": "unknown-field", "message": "unknown field `rotationIntervall`",
        "field": "spec.services.keystone.rotationIntervall", "file": PLANE, "line": 10, "column": 7,
        "help": "did you mean `rotationInterval`?",
    });
    assert_eq!(report["diagnostics"][0], expected);
    assert_eq!(report["diagnostics"][1]["severity"], "warning");
}

#[test]
fn a_github_annotation_is_one_line_with_the_path_from_the_top_of_the_repository() {
    let repository = Project::empty();
    repository.write("a,b/environments/test/p.yaml", format!("{SMALL}      \"50%\\n::error::x\": 1\n")).commit();
    let run = repository.run(&["-C", "a,b", "check", "--format=github"]).exits(1);
    let [warning, error] = run.stdout.lines().collect::<Vec<_>>()[..] else { panic!("{}", run.stdout) };
    // There is no Environment to point at.
    assert!(warning.starts_with("::warning file=a%2Cb/environments/test/p.yaml,line="), "{warning}");
    let start = "::error file=a%2Cb/environments/test/p.yaml,line=10,col=7,endColumn=24,title=unknown-field::";
    assert!(error.starts_with(&format!("{start}unknown field `50%25")), "{error}");
}

#[test]
fn one_file_is_checked_outside_any_project() {
    let folder = Project::empty();
    folder.write("p.yaml", SMALL).run(&["check", "--file", "p.yaml"]).exits(0);
    run_in(folder.root(), &["check", "--file", "-"], &misspelt()).exits(1).says("<stdin>:10:7");
    folder.run(&["check", "--file", "absent.yaml"]).exits(2);
}

#[test]
fn a_committed_downgrade_is_caught_against_the_base() {
    let project = downgrading_branch();
    project.run(&["check"]).exits(0);
    let run = project.run(&["check", "--base", "trunk"]).exits(1);
    run.says(r#"downgrade from "2026.2" to "2026.1" is not permitted"#);
}

#[test]
fn what_the_base_gained_since_the_branch_left_it_is_not_held_against_the_branch() {
    let project = Project::small();
    project.render();
    project.commit().git(&["branch", "topic"]).git(&["checkout", "-qb", "trunk"]).release("2026.2").render();
    project.commit().git(&["checkout", "-q", "topic"]).run(&["check", "--base", "trunk"]).exits(0);
}

#[test]
fn a_base_that_cannot_be_found_is_an_error_and_never_a_pass() {
    Project::small().run(&["check", "--base", "trunk"]).exits(2).says("not in a git repository");
    let project = downgrading_branch();
    project.run(&["check", "--base", "tronk"]).exits(2).says("no commit `tronk`");
    project.run(&["check", "--base=--all"]).exits(2).says("no commit `--all`");

    let url = format!("file://{}", project.root().display());
    let clone = Project::empty();
    clone.git(&["clone", "--quiet", "--depth=1", "--no-single-branch", &url, "."]);
    clone.run(&["check", "--base", "origin/trunk"]).exits(2).says("git fetch --unshallow");

    project.git(&["checkout", "-q", "--orphan", "other"]).commit();
    project.run(&["check", "--base", "trunk"]).exits(2).says("no commit in common");
}

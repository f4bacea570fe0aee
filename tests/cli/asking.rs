//! What `doctor`, `status` and `explain` do without a cluster. `tests/live/test_asking.py` gives them one.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::{Project, Run, forgec};

#[test]
fn without_kubectl_both_commands_say_so() {
    let project = Project::small();
    for command in ["doctor", "status"] {
        let mut without_programs = forgec(project.root());
        Run::of(without_programs.env("PATH", project.root()).args([command, "test"]))
            .exits(2)
            .says("cannot run kubectl");
    }
}

#[test]
fn a_spec_with_errors_is_refused_before_the_cluster_is_asked() {
    let project = Project::small();
    project.spec("regoin: a");
    for command in ["doctor", "status"] {
        project.run(&[command, "test"]).exits(1).says("did you mean `region`?");
        project.run(&[command, "tset"]).exits(2).says("did you mean `test`?");
    }
}

#[test]
fn a_wait_needs_a_commit_and_a_duration() {
    let project = Project::small();
    project.commit().run(&["status", "test", "--wait", "--commit=nowhere"]).exits(2).says("is no commit");
    project.run(&["status", "test", "--wait", "--timeout=soon"]).exits(2).says("such as 90s");
}

#[test]
fn explain_knows_every_reason_that_a_script_reports() {
    let reported =
        Regex::new(r#"(?:Error|report)\(\s*"([A-Z]\w+)"|"([A-Z]\w+(?:Failed|Rejected))"|echo "([A-Z]\w+): "#).unwrap();
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["services", "src"].into_iter().flat_map(|folder| WalkDir::new(root.join(folder))).flatten();
    let scripts =
        files.filter(|file| file.path().extension().is_some_and(|extension| extension == "py" || extension == "sh"));
    let code: String = scripts.map(|file| fs::read_to_string(file.path()).unwrap()).collect();
    let reasons = reported.captures_iter(&code).map(|found| found.extract::<1>().1[0]);
    // With `Record`, a Job tells the runner the state of the schema.
    let reasons: Vec<_> = reasons.filter(|reason| *reason != "Record").collect();
    assert!(reasons.contains(&"ExpandFailed") && reasons.contains(&"RootPasswordLost"));

    let index = Project::empty().run(&["explain"]).exits(0).stdout;
    for reason in reasons {
        assert!(index.contains(&format!("\n  {reason} ")), "add {reason} to src/reference/reasons.rs");
    }
    assert!(Project::empty().run(&["explain", "ExpandFailed:"]).exits(0).stdout.contains("rerun"));
    Project::empty().run(&["explain", "ExpandFaild"]).exits(2).says("did you mean `ExpandFailed`?");
}

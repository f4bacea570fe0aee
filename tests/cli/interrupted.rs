//! Renders that are killed, run out of disk, race each other, or cannot read one environment.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::process::{Child, Command, Stdio};

use crate::support::{Project, Run, SMALL, forgec};

const STAGING: &str = ".forgec-staging";

/// Three environments that are rendered and committed, and whose inputs then change. With what `out/` has to become.
fn changed_fleet() -> (Project, BTreeMap<String, String>) {
    let fleet = |release: &str| {
        let project = Project::small();
        ["north", "south"].iter().for_each(|name| _ = project.write(&format!("environments/{name}/plane.yaml"), SMALL));
        project.release(release);
        project
    };
    let (project, clean) = (fleet("2026.1"), fleet("2026.2"));
    project.render();
    for project in [project.commit().release("2026.2"), &clean] {
        project.write("environments/new/plane.yaml", SMALL);
    }
    clean.render();
    (project, clean.files("out"))
}

fn start(project: &Project) -> Child {
    forgec(project.root()).arg("render").stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_kill_leaves_every_file_whole_and_the_next_render_repairs_the_rest() {
    // The first sign of each step: of staging, of a staged file, and of the moves into place.
    for sign in [STAGING, ".forgec-staging/new/README.md", "new"] {
        let (project, wanted) = changed_fleet();
        let before = project.files("out");
        let mut render = start(&project);
        while !project.path("out").join(sign).exists() && render.try_wait().unwrap().is_none() {}
        render.kill().unwrap();
        render.wait().unwrap();

        let after = project.files("out");
        for (path, text) in after.iter().filter(|(path, _)| !path.starts_with(STAGING)) {
            assert!(before.get(path) == Some(text) || wanted.get(path) == Some(text), "{path} after {sign}");
        }
        let is_done = after == wanted && !project.path("out").join(STAGING).exists();
        project.run(&["render", "--check"]).exits(if is_done { 0 } else { 1 });
        project.render();
        assert!(project.files("out") == wanted, "after {sign}");
    }
}

#[test]
fn what_a_kill_leaves_behind_fails_the_check_until_the_next_render() {
    let project = Project::small();
    project.render();
    project.write("out/.forgec-staging/test/README.md", "half");
    assert_eq!(project.run(&["render", "--check"]).exits(1).stdout, "stale    out/.forgec-staging\n");
    project.render();
    project.run(&["render", "--check"]).exits(0);
}

#[test]
fn a_write_that_fails_halfway_changes_nothing() {
    let (project, wanted) = changed_fleet();
    let before = project.files("out");
    // A limit on the size of files stands in for a full disk, which would need root.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap '' XFSZ; ulimit -f 4; exec "$0" render"#, env!("CARGO_BIN_EXE_forgec")]);
    Run::of(limited.current_dir(project.root())).exits(2).says("cannot write out/").says("File too large");
    assert!(project.files("out") == before);
    project.render();
    assert!(project.files("out") == wanted);
}

#[test]
fn renders_that_race_all_succeed() {
    let (project, wanted) = changed_fleet();
    for mut render in [start(&project), start(&project), start(&project)] {
        assert!(render.wait().unwrap().success());
    }
    assert!(project.files("out") == wanted);
}

#[test]
fn an_environment_that_cannot_be_read_hides_no_problem_of_another() {
    let project = Project::small();
    project.render();
    project.commit().release("soon");
    for name in ["early", "zebra"] {
        fs::create_dir(project.path(&format!("environments/{name}"))).unwrap();
        std::os::unix::fs::symlink("nowhere", project.path(&format!("environments/{name}/plane.yaml"))).unwrap();
    }
    for command in ["render", "check", "diff", "images"] {
        let run = project.run(&[command]).exits(2);
        run.says("cannot read environments/early/plane.yaml").says("cannot read environments/zebra/plane.yaml");
        assert_eq!(run.codes("error"), ["invalid-value"], "{command}");
    }
}

#[test]
fn a_link_in_place_of_the_staging_folder_is_not_followed() {
    let (project, elsewhere) = (Project::small(), Project::empty());
    elsewhere.write("notes", "mine").write(".forgec-staging/notes", "mine");
    std::os::unix::fs::symlink(elsewhere.root(), project.path("out")).unwrap();
    project.run(&["render"]).exits(2);
    fs::remove_file(project.path("out")).unwrap();
    fs::create_dir(project.path("out")).unwrap();
    std::os::unix::fs::symlink(elsewhere.root(), project.path("out").join(STAGING)).unwrap();
    project.render();
    assert_eq!(elsewhere.files("").into_values().collect::<Vec<_>>(), ["mine"; 2]);
}

#[test]
fn with_nothing_to_do_no_file_or_folder_is_touched() {
    let project = Project::small();
    let times = || {
        let entries = walkdir::WalkDir::new(project.path("out")).sort_by_file_name().into_iter();
        entries.map(|entry| entry.unwrap().metadata().unwrap().modified().unwrap()).collect::<Vec<_>>()
    };
    project.render();
    let before = times();
    project.render();
    assert_eq!(times(), before);
}

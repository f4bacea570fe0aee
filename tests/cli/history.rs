//! Finding the locks in git: no veto is lost, and no honest work is refused.

use std::fs;

use serde_json::json;

use crate::support::{PLANE, Project, Run, SMALL, forgec};

impl Project {
    /// Writes an environment whose region is named like it.
    fn region(&self, name: &str, release: &str, settings: &str) -> &Self {
        let plane = SMALL.replace("2026.1'", &format!("{release}'\n  region: {name}"));
        let settings = format!("{{apiVersion: forgec.dev/v1alpha1, kind: Environment, spec: {{{settings}}}}}");
        self.write(&format!("environments/{name}/plane.yaml"), format!("{plane}---\n{settings}"))
    }

    fn render_and_commit(&self) -> &Self {
        self.run(&["render"]).exits(0);
        self.commit()
    }
}

fn two_regions() -> Project {
    let project = Project::empty();
    project.git(&["init", "--quiet", "--initial-branch=main"]);
    project.region("a", "2026.1", "").region("b", "2026.2", "").render_and_commit();
    project
}

#[test]
fn a_lock_that_git_ignores_is_an_error() {
    for rule in ["*.lock", "out/"] {
        let project = Project::small();
        project.write(".gitignore", rule).git(&["init", "--quiet"]);
        project.run(&["render"]).exits(2).says("git ignores out/test/forgec.lock");
    }
}

#[test]
fn output_that_was_committed_without_its_lock_admits_no_change_until_it_has_one() {
    let project = Project::small();
    project.release("2026.2").render();
    fs::remove_file(project.path("out/test/forgec.lock")).unwrap();
    project.commit().release("2026.1").run(&["check"]).exits(2).says("but no out/test/forgec.lock");

    project.release("2026.2").render_and_commit().release("2026.1").refused(&["downgrade"]);
}

#[test]
fn a_commit_that_deletes_the_lock_lifts_every_veto_once() {
    let project = two_regions();
    project.git(&["rm", "--quiet", "out/b/forgec.lock"]).commit().region("b", "2026.1", "").run(&["render"]).exits(0);
}

#[test]
fn a_project_that_moves_in_its_repository_keeps_its_history() {
    let project = two_regions();
    fs::create_dir(project.path("clouds")).unwrap();
    project.git(&["switch", "--quiet", "--create", "move"]).git(&["mv", "environments", "out", "clouds"]);
    let path = "clouds/environments/b/plane.yaml";
    assert!(!project.run(&["-C", "clouds", "diff", "a"]).exits(0).stdout.contains("point Flux at"));

    project.write(path, project.read(path).replace("2026.2", "2026.1"));
    assert_eq!(project.run(&["-C", "clouds", "check"]).codes("error"), ["downgrade"]);
    assert_eq!(project.commit().run(&["-C", "clouds", "check", "--base=main"]).codes("error"), ["downgrade"]);
}

#[test]
fn a_second_project_in_the_repository_starts_without_a_history() {
    let project = two_regions();
    project.write("lab/environments/b/plane.yaml", SMALL).run(&["-C", "lab", "check"]).exits(0);
}

#[test]
fn the_variables_that_git_sets_for_a_hook_hide_no_lock() {
    let project = Project::empty();
    project
        .write(&format!("clouds/{PLANE}"), SMALL.replace("2026.1", "2026.2"))
        .run(&["-C", "clouds", "render"])
        .exits(0);
    project.commit().write(&format!("clouds/{PLANE}"), SMALL);

    let run = Run::of(forgec(project.root()).args(["-C", "clouds", "check"]).env("GIT_DIR", project.path(".git")));
    assert_eq!(run.codes("error"), ["downgrade"]);
}

#[test]
fn a_plane_in_another_cluster_is_no_rename() {
    for (old, new, is_rename) in [
        ("", "", true),
        ("cluster: x", "cluster: x", true),
        ("", "cluster: old", true),
        ("cluster: x", "cluster: y", false),
        ("cluster: x", "", false),
    ] {
        let project = Project::empty();
        project.region("old", "2026.1", old).render_and_commit();
        fs::remove_dir_all(project.path("environments/old")).unwrap();
        let path = "environments/new/plane.yaml";
        project.region("new", "2026.1", new).write(path, project.read(path).replace("region: new", "region: old"));
        assert_eq!(
            project.run(&["check"]).codes("error"),
            Vec::from_iter((!is_rename).then_some("dropped")),
            "{old}, {new}"
        );
    }
}

#[test]
fn regions_are_renamed_together_or_one_by_one() {
    let project = two_regions();
    project.git(&["mv", "environments/a", "environments/z"]).git(&["mv", "environments/b", "environments/y"]);
    project.run(&["check"]).exits(0);

    project.run(&["render", "z"]).exits(0);
    assert!(!project.path("out/a").exists() && project.path("out/b").exists());
    project.commit().run(&["render"]).exits(0);
}

#[test]
fn a_merge_is_judged_against_what_each_side_has_merged() {
    let project = two_regions();
    project.git(&["switch", "--quiet", "--create", "change"]);
    project
        .region("a", "2026.1", "monitoring: {}, allowDeletion: true")
        .render_and_commit()
        .git(&["switch", "--quiet", "main"]);
    project.region("b", "2026.2", "allowDeletion: true").region("a", "2026.2", "").render_and_commit();
    project.git(&["rm", "-r", "--quiet", "environments/b"]).render_and_commit().git(&["switch", "--quiet", "change"]);
    project.git(&["merge", "--quiet", "--no-commit", "main"]);

    project.region("a", "2026.1", "monitoring: {}").refused(&["downgrade"]);
    project.region("a", "2026.2", "monitoring: {}").run(&["render"]).exits(0);
    project.run(&["check", "--base=main"]).exits(0);
}

#[test]
fn a_sparse_checkout_drops_no_region_and_deletes_no_output() {
    let project = two_regions();
    project.git(&["sparse-checkout", "set", "environments/a", "out"]);
    project.run(&["render"]).exits(0);
    project.run(&["diff", "--exit-code"]).exits(0);
    assert!(project.path("out/b/forgec.lock").exists());
}

#[test]
fn a_sparse_checkout_that_hides_the_projects_descriptors_is_an_error() {
    let project = two_regions();
    project.write("services/own/service.yaml", "").commit().git(&["sparse-checkout", "set", "environments", "out"]);
    project.run(&["check"]).exits(2).says("lacks services/own/service.yaml");
}

#[test]
fn images_admits_a_release_below_the_floor_that_the_lock_has() {
    let project = Project::small();
    let lock = project.render().files["forgec.lock"].replace("2026.1", "2025.2");
    let run = project.write("out/test/forgec.lock", lock).release("2025.2").run(&["images"]).exits(0);
    assert!(run.stdout.contains("keystone:2025.2"));
}

#[test]
fn outside_git_a_first_render_does_not_freeze_the_name() {
    let project = Project::small();
    project.render();
    assert!(project.edit(PLANE, &json!({"metadata": {"name": "other"}})).render().run.warns("new-plane"));
}

#[test]
fn a_lock_of_more_than_a_mebibyte_still_vetoes() {
    let project = Project::small();
    let lock = project.release("2026.2").render().files["forgec.lock"].clone() + &"# padding\n".repeat(120_000);
    project.write("out/test/forgec.lock", lock).release("2026.1").refused(&["downgrade"]);
    project.commit().refused(&["downgrade"]);
}

//! What the previous render refuses, and the controls of an upgrade.

use serde_json::json;

use crate::support::{BACKUP, Output, PLANE, Project, SMALL, name};

fn committed_at(release: &str) -> Project {
    let project = Project::small();
    project.release(release).render();
    project.commit();
    project
}

fn job_names(output: &Output) -> Vec<&str> {
    output.all("Job").into_iter().map(name).filter(|job| job.starts_with("cloud-")).collect()
}

#[test]
fn a_downgrade_is_refused_once_and_the_hint_names_the_way_back() {
    let run = committed_at("2026.2").release("2026.1").refused(&["downgrade"]);
    run.says("spec.openStackRelease").says(r#"rollback: {from: "2026.2", to: "2026.1"}"#);
}

#[test]
fn skipping_a_release_is_refused_and_the_next_year_is_no_skip() {
    committed_at("2026.1").release("2027.1").refused(&["skipped-release"]).says(r#"upgrade to "2026.2" first"#);
    assert!(committed_at("2026.2").release("2027.1").render().run.warns("release-unknown"));
}

#[test]
fn a_release_below_the_floor_is_refused_without_any_history() {
    Project::small().release("2025.2").refused(&["release-too-old"]);
}

#[test]
fn the_planes_name_and_namespace_are_frozen() {
    for field in ["name", "namespace"] {
        let project = committed_at("2026.1");
        project
            .edit(PLANE, &json!({"metadata": {field: "other"}}))
            .refused(&["frozen"])
            .says(&format!("metadata.{field}"));
    }
}

#[test]
fn a_misspelt_name_or_release_is_not_also_reported_as_a_change() {
    let project = committed_at("2026.2");
    project.edit(PLANE, &json!({"metadata": {"name": "Cloud"}})).release("next").refused(&["invalid-value"; 2]);
}

#[test]
fn in_git_an_uncommitted_render_can_be_taken_back_but_not_built_upon() {
    let project = committed_at("2026.1");
    project.release("2026.2").render();
    project.release("2027.1").refused(&["skipped-release"]);
    project.release("2026.1").render();
}

#[test]
fn deleting_the_lock_on_disk_lifts_no_veto() {
    let project = committed_at("2026.2");
    std::fs::remove_dir_all(project.path("out")).unwrap();
    project.release("2026.1").refused(&["downgrade"]);
    assert_eq!(project.run(&["render", "--check"]).exits(1).codes("error"), ["downgrade"]);
}

#[test]
fn outside_git_the_lock_on_disk_vetoes() {
    let project = Project::small();
    project.release("2026.2").render();
    project.release("2026.1").refused(&["downgrade"]);
}

#[test]
fn before_the_first_commit_nothing_is_vetoed() {
    let project = Project::small();
    project.git(&["init", "--quiet"]).release("2026.2").render();
    assert!(project.release("2026.1").render().files["forgec.lock"].contains("2026.1"));
}

#[test]
fn each_environment_of_a_project_below_the_top_of_its_repository_meets_its_own_lock() {
    let repository = Project::empty();
    let set = |environment: &str, release| {
        repository.write(&format!("my cloud/environments/{environment}/plane.yaml"), SMALL.replace("2026.1", release));
    };
    set("b", "2026.2");
    set("c", "2026.1");
    repository.run(&["-C", "my cloud", "render"]).exits(0);
    repository.commit();
    set("a", "2026.1");
    set("b", "2026.1");
    let run = repository.run(&["-C", "my cloud", "render"]).exits(1);
    assert_eq!(run.says("environments/b/plane.yaml").codes("error"), ["downgrade"]);
}

#[test]
fn a_lock_that_cannot_be_read_refuses_the_change() {
    for (lock, words) in [("<<<<<<< HEAD\n", "cannot be read"), ("format: 99\n", "newer forgec")] {
        Project::small().write("out/test/forgec.lock", lock).commit().refused(&["lock"]).says(words);
    }
}

#[test]
fn a_rollback_lifts_exactly_its_own_veto() {
    let rollback = "upgrade: {rollback: {from: '2026.2', to: '2026.1'}}";
    let output = committed_at("2026.2").release("2026.1").settings(rollback).render();
    assert_eq!(output.run.codes("warning"), [""; 0]);
    assert_eq!(output.changed(&Project::small().render()), [""; 0]);

    committed_at("2027.1").release("2026.1").settings(rollback).refused(&["downgrade"]);
    committed_at("2027.1").release("2026.2").settings(rollback).refused(&["downgrade"]);
    let forwards = "upgrade: {rollback: {from: '2026.1', to: '2027.1'}}";
    committed_at("2026.1").release("2027.1").settings(forwards).refused(&["skipped-release"]);
    assert!(committed_at("2026.1").settings(rollback).render().run.says("lifts no veto").warns("no-effect"));
}

#[test]
fn an_image_tag_cannot_carry_a_downgrade() {
    let project = committed_at("2026.2");
    project.spec("services: {keystone: {image: {repository: k, tag: 2026.1-p3}}}");
    project.refused(&["downgrade"]).says("spec.services.keystone.image.tag");
}

#[test]
fn the_graph_and_the_release_can_change_one_after_the_other_but_not_at_once() {
    let project = committed_at("2026.1");
    project.settings(BACKUP).release("2026.2").refused(&["graph-change"]);
    project.release("2026.1").render();
    assert_eq!(project.commit().release("2026.2").render().run.codes("warning"), [""; 0]);
}

#[test]
fn an_upgrade_without_a_backup_gets_one_warning() {
    let project = Project::core();
    assert!(!project.render().run.warns("no-backup"));
    let run = project.release("2026.2").render().run;
    assert_eq!(run.codes("warning").into_iter().filter(|code| *code == "no-backup").count(), 1);
}

#[test]
fn a_pinned_service_stays_as_it_is_while_the_others_upgrade() {
    let project = Project::core();
    let before = project.render();
    let after = project.release("2026.2").settings("upgrade: {services: {glance: {pin: '2026.1'}}}").render();
    assert!(!before.changed(&after).iter().any(|path| path.starts_with("glance/")));
    assert_eq!(after.container("keystone")["image"], "ghcr.io/c5c3/keystone:2026.2");
    project.release("2027.1").refused(&["conflict"]).says("one release behind");
}

#[test]
fn a_pin_cannot_carry_a_downgrade_or_name_an_absent_service() {
    committed_at("2026.2").settings("upgrade: {services: {keystone: {pin: '2026.1'}}}").refused(&["downgrade"]);
    let misspelt = "upgrade: {services: {keystoen: {pin: '2026.1'}}}";
    Project::small().settings(misspelt).refused(&["unknown-field"]).says("did you mean `keystone`?");
}

#[test]
fn a_hold_withholds_only_the_contract_job() {
    let project = Project::small();
    project.settings("networkPolicies: {enabled: false}");
    let free = project.render();
    let held = project.settings("upgrade: {holdBeforeContract: true}").render();
    assert_eq!(
        free.changed(&held),
        [free.path("Job", "cloud-keystone-db-contract"), "keystone/finish/kustomization.yaml"]
    );
    assert_eq!(job_names(&held), [name(free.get("Job", "cloud-keystone-db-sync"))]);
    let exempt = project.settings("upgrade: {services: {keystone: {holdBeforeContract: false}}}").render();
    assert_eq!(exempt.changed(&free), [""; 0]);
}

#[test]
fn a_rerun_renames_the_services_jobs_and_backup_and_restarts_nothing() {
    let project = Project::core();
    let before = project.settings(BACKUP).render();
    let after = project.settings("upgrade: {services: {glance: {rerun: 1}}}").render();
    for job in job_names(&after) {
        assert_eq!(job_names(&before).contains(&job), !job.starts_with("cloud-glance-"), "{job}");
    }
    assert!(before.changed(&after).iter().any(|path| path.starts_with("glance/backup/")));
    assert_eq!(before.all("Deployment"), after.all("Deployment"));
}

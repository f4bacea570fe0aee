//! Rules between the environments of a project.

use std::fs;

use serde_json::json;

use crate::support::{BACKUP, Output, PLANE, Project, SMALL};

/// `test` and `other`, whose planes are alike, with `spec` in the Environment of `other`.
fn pair(spec: &str) -> Project {
    let project = Project::small();
    let settings = format!("{{apiVersion: forgec.dev/v1alpha1, kind: Environment, spec: {{{spec}}}}}");
    project.write("environments/other/plane.yaml", format!("{SMALL}---\n{settings}"));
    project
}

#[test]
fn planes_may_have_the_same_namespace_only_in_different_clusters() {
    pair("").render();
    pair("cluster: eu-2").settings("cluster: eu-1").render();
    let project = pair("cluster: eu-1");
    let run = project.settings("cluster: eu-1").refused(&["namespace-claimed"; 2]);
    run.says("`other` uses the namespace `openstack` of the cluster `eu-1`").says("metadata.namespace");
    project.edit(PLANE, &json!({"metadata": {"namespace": "second"}})).render();
    pair("cluster: test").refused(&["namespace-claimed"; 2]);
}

#[test]
fn an_environment_that_is_not_named_counts_as_its_lock_describes_it() {
    let project = pair("cluster: eu-1");
    project.render();
    let run = project.settings("cluster: eu-1").run(&["check", "test"]).exits(1);
    assert_eq!(run.codes("error"), ["namespace-claimed"]);
}

#[test]
fn an_environment_can_be_deleted_only_after_a_commit_that_allows_it() {
    for (spec, allowed) in [("", false), ("allowDeletion: true", true)] {
        let project = pair(spec);
        project.render();
        fs::remove_dir_all(project.commit().path("environments/other")).unwrap();
        if allowed {
            project.render();
            assert!(!project.path("out/other").exists());
        } else {
            project.refused(&["dropped"]).says("environments/other").says("spec.allowDeletion");
            fs::remove_dir_all(project.path("out/other")).unwrap();
            project.commit().run(&["check", "--base=HEAD~"]).exits(1).says("drops the environment `other`");
        }
    }
}

#[test]
fn a_renamed_environment_keeps_its_history() {
    let project = Project::small();
    project.release("2026.2").render();
    project.commit().release("2026.1");
    fs::rename(project.path("environments/test"), project.path("environments/moved")).unwrap();
    project.refused(&["downgrade"]);
}

#[test]
fn one_new_environment_stands_for_only_one_that_is_gone() {
    let project = pair("");
    project.render();
    fs::remove_dir_all(project.path("environments/other")).unwrap();
    fs::rename(project.path("environments/test"), project.path("environments/moved")).unwrap();
    project.refused(&["dropped"]);
}

#[test]
fn the_last_environment_can_be_retired_too() {
    let project = Project::small();
    project.settings("allowDeletion: true").render();
    fs::remove_dir_all(project.commit().path("environments/test")).unwrap();
    assert!(project.run(&["diff"]).exits(0).stdout.contains("is deleted"));
    project.run(&["render", "--check"]).exits(1);
    project.run(&["render"]).exits(0).says("holds no environment");
    assert!(!project.path("out/test").exists());
    project.commit().run(&["check", "--base=HEAD~"]).exits(0);
    project.write("environments/plane.yaml", SMALL).run(&["render"]).exits(2).says("a folder of .yaml files");
}

#[test]
fn planes_that_would_overwrite_each_other_outside_their_clusters_are_refused() {
    let bao = |mounts: &str| format!("openBao: {{address: 'https://bao.example.com', {mounts}}}");
    for (ours, theirs, is_refused) in [
        (bao("kvMount: a, authMount: a"), bao("kvMount: b, authMount: b"), false),
        (bao("kvMount: a, authMount: a"), bao("kvMount: a, authMount: b"), true),
        (bao("kvMount: a, authMount: a"), bao("kvMount: b, authMount: a"), true),
        (BACKUP.to_owned(), BACKUP.to_owned(), true),
        (BACKUP.to_owned(), BACKUP.replace("bucket:", "prefix: other, bucket:"), false),
        (BACKUP.replace("s3.test", "s3.shared.svc"), BACKUP.replace("s3.test", "s3.shared.svc"), false),
    ] {
        let project = pair(&theirs);
        project.run(&["render", "other"]).exits(0);
        project.settings(&ours);
        for arguments in [&["check"][..], &["check", "test"]] {
            assert_eq!(
                project.run(arguments).codes("error"),
                Vec::from_iter(is_refused.then_some("shared-store")),
                "{ours}"
            );
        }
    }
    let project = Project::small();
    project.spec("infrastructure: {database: {host: db.example.com}}");
    project.write("environments/other/plane.yaml", project.read(PLANE)).refused(&["shared-store"]).says("`keystone`");
}

#[test]
fn regions_with_one_bucket_and_one_openbao_have_folders_and_policies_of_their_own() {
    let render = |region: &str| {
        let project = Project::small();
        project.spec(&format!("region: '{region}'")).settings(BACKUP);
        project.settings(&format!("openBao: {{authMount: '{region}'}}")).render()
    };
    let (one, other) = (render("eu.1"), render("eu-1"));
    let folder =
        |output: &Output| output.get("Backup", "cloud-keystone-scheduled")["spec"]["storage"]["s3"]["prefix"].clone();
    let policies: Vec<_> = one.files.keys().filter(|path| path.ends_with(".hcl")).collect();

    assert_eq!(folder(&other), "eu-1/openstack/cloud-keystone/scheduled");
    assert_ne!(folder(&one), folder(&other));
    assert!(!policies.is_empty() && policies.iter().all(|path| !other.files.contains_key(*path)));
}

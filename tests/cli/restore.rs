//! Backups, and the change to the spec that restores them.

use crate::support::{BACKUP, Output, Project, items, pod_template, text};

const TIME: &str = "restore: {time: 2027-01-31T02:00:00Z}";

fn command(output: &Output, job: &str) -> String {
    let pod = &pod_template(output.get("Job", job))["spec"];
    let containers = items(&pod["initContainers"]).iter().chain(items(&pod["containers"]));
    containers.flat_map(|container| items(&container["command"])).map(text).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_time_restores_every_schema_and_every_archive_and_makes_no_frozen_key_anew() {
    let project = Project::full();
    let before = project.settings(BACKUP).render();
    let output = project.settings(TIME).render();

    for service in ["keystone", "glance", "placement", "barbican", "neutron", "nova", "cinder"] {
        assert!(command(&output, &format!("cloud-{service}-db-sync")).contains("--restore=2027-01-31T02:00:00Z"));
    }
    for job in ["cloud-barbican-restore", "ovn-restore"] {
        assert!(command(&output, job).contains("download -- 2027-01-31T02:00:00Z"));
    }
    let seed = before.path("PushSecret", "cloud-barbican-bao-unseal-key");
    assert!(!output.files.contains_key(seed));
    assert_eq!(before.all("Deployment"), output.all("Deployment"));
    project.render().run.says("this restore is merged already");
}

#[test]
fn a_named_dump_restores_only_its_service_and_a_second_attempt_is_another_restore() {
    let project = Project::core();
    let before = project.settings(BACKUP).render();
    let first = project.settings("restore: {services: {glance: {dump: any/backup.sql}}}").render();
    assert!(before.changed(&first).iter().all(|path| path.contains("glance") || path == "forgec.lock"));

    let second = project.settings("restore: {attempt: 2}").render();
    assert_ne!(command(&first, "cloud-glance-db-sync"), command(&second, "cloud-glance-db-sync"));
}

#[test]
fn a_restore_that_cannot_work_is_refused() {
    Project::small().settings(TIME).refused(&["missing-field"]).says("no bucket");
    for (restore, code) in [
        ("{}", "missing-field"),
        ("{time: yesterday}", "invalid-value"),
        ("{time: '2027-01-31T02:00:00+01:00'}", "invalid-value"),
        ("{services: {keystoen: {dump: a}}}", "unknown-field"),
        ("{services: {keystone: {}}}", "conflict"),
        ("{services: {keystone: {archive: a}}}", "conflict"),
    ] {
        let run = Project::small().settings(BACKUP).settings(&format!("restore: {restore}")).run(&["check"]).exits(1);
        assert_eq!(run.codes("error").first(), Some(&code), "{restore}");
    }
}

#[test]
fn a_new_server_may_have_another_shape_if_every_service_is_restored_into_it() {
    let project = Project::small();
    project.spec("{services: {placement: {}}, infrastructure: {database: {replicas: 1}}}").settings(BACKUP).render();
    project.spec("infrastructure: {database: {replicas: 3}}").settings(TIME).refused(&["frozen"]);

    project.spec("infrastructure: {database: {clusterRef: {name: galera}}}");
    project.settings("restore: {time: null, services: {keystone: {dump: a}}}").refused(&["frozen"; 2]);
    project.settings(TIME).render();
}

#[test]
fn the_diff_says_what_a_restore_loses_once() {
    let project = Project::small();
    project.settings(BACKUP).render();
    let diff = project.commit().settings(TIME).run(&["diff"]).exits(0).stdout;
    assert!(diff.contains("its last dump up to 2027-01-31T02:00:00Z") && diff.contains("IS LOST"), "{diff}");

    project.render();
    let rerun = "upgrade: {services: {keystone: {rerun: 1}}}";
    assert!(!project.commit().settings(rerun).run(&["diff"]).exits(0).stdout.contains("IS LOST"));
}

#[test]
fn novas_point_of_no_return_is_its_rollout() {
    let project = Project::full();
    project.render();
    let diff = project.commit().release("2026.2").run(&["diff", "--format=json"]).exits(0).stdout;
    let limit = |service: &str| diff.lines().find(|line| line.contains(&format!("{service} 2026.1 → 2026.2"))).unwrap();

    assert!(limit("nova").contains("No way back from the rollout on"));
    assert!(limit("cinder").contains("No way back from contract on"));
}

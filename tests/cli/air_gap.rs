//! A mirror, digests and pull secrets.

use crate::fixture::fixture;
use crate::support::{Project, text};

#[test]
fn every_image_comes_from_the_mirror_and_is_listed() {
    let listed = fixture("placed").run(&["images"]).exits(0).stdout;
    let listed: Vec<_> = listed.lines().map(|image| image.strip_prefix("mirror.example.com/cloud/").unwrap()).collect();
    let keystone = format!("c5c3/keystone:2026.1@sha256:{}", "1".repeat(64));
    let services =
        ["c5c3/barbican:2026.1", "c5c3/cinder:2026.1", "c5c3/glance:2026.1", "c5c3/horizon:2026.1", &keystone];
    let servers = [
        "library/mariadb:11.4.5",
        "library/memcached:1.6",
        "library/rabbitmq:4.1-management",
        "library/traefik:v3.7.1",
    ];
    assert_eq!(listed, [&services[..], &servers, &["mariadb-operator/mariadb-operator:0.38.1"]].concat());
}

#[test]
fn every_pod_gets_the_pull_secret_and_a_pinned_image_is_not_pulled_again() {
    let output = fixture("placed").render();
    for (path, template) in output.pod_templates() {
        assert_eq!(template["spec"]["imagePullSecrets"][0]["name"], "mirror", "{path}");
        let container = &template["spec"]["containers"][0];
        assert_eq!(container["imagePullPolicy"] == "IfNotPresent", text(&container["image"]).contains('@'), "{path}");
    }
    assert!(output.all("MariaDB").iter().all(|mariadb| mariadb["spec"]["imagePullSecrets"].is_array()));
    assert!(output.files["README.md"].contains("| `placed-volumes` | `mirror` |"));
}

#[test]
fn a_mirror_that_an_operator_would_go_past_is_refused() {
    let project = Project::small();
    project.spec("infrastructure: {messaging: {}}").settings("images: {mirror: mirror.test}");
    assert_eq!(project.fields("error"), ["spec.images.servers.messaging"]);
}

#[test]
fn a_digest_that_pins_nothing_gets_a_warning() {
    let project = Project::small();
    project.settings(&format!("images: {{digests: {{'ghcr.io/c5c3/keystone:2026.2': 'sha256:{}'}}}}", "a".repeat(64)));
    assert_eq!(project.fields("warning"), ["spec.images.digests[ghcr.io/c5c3/keystone:2026.2]"]);
}

//! The graph of Flux Kustomizations.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{BACKUP, Output, PLANE, Project, full_services, items, name, text, yaml};

/// By stage: the stages that it waits for, and whether it does so on each commit or only the first time.
fn graph(output: &Output) -> BTreeMap<&str, BTreeMap<&str, bool>> {
    fn edges(stage: &Value) -> BTreeMap<&str, bool> {
        items(&stage["spec"]["dependsOn"])
            .iter()
            .map(|edge| (text(&edge["name"]), edge["readyExpr"].is_null()))
            .collect()
    }
    output.all("Kustomization").into_iter().map(|stage| (name(stage), edges(stage))).collect()
}

#[test]
fn every_stage_can_start_once_those_before_it_have() {
    for output in [Project::full().render(), Project::full().settings(BACKUP).render()] {
        let (graph, mut started) = (graph(&output), BTreeSet::new());
        for _ in 0..graph.len() {
            let ready = graph.iter().filter(|(_, edges)| edges.keys().all(|far| started.contains(far)));
            started = ready.map(|(stage, _)| *stage).collect();
        }
        assert_eq!(started, graph.keys().copied().collect());
    }
}

#[test]
fn a_release_bump_or_a_hold_changes_no_edge() {
    let project = Project::full();
    let before = project.settings(BACKUP).render();
    assert_eq!(graph(&before), graph(&project.release("2026.2").render()));
    assert_eq!(graph(&before), graph(&project.settings("upgrade: {holdBeforeContract: true}").render()));
}

#[test]
fn only_the_edges_that_order_an_upgrade_hold_on_each_commit() {
    let output = Project::full().settings(BACKUP).render();
    let graph = graph(&output);
    let edges = |stage: &str| Vec::from_iter(graph[format!("openstack-glance-{stage}").as_str()].clone());
    assert_eq!(edges("base"), [("openstack-infra", false)]);
    assert_eq!(edges("backup"), [("openstack-glance-base", false)]);
    assert_eq!(edges("migrate"), [("openstack-glance-backup", true), ("openstack-glance-base", false)]);
    assert_eq!(edges("serve"), [("openstack-glance-migrate", true)]);
    assert_eq!(edges("finish"), [("openstack-glance-serve", true)]);
    assert_eq!(edges("identity"), [("openstack-glance-base", false), ("openstack-keystone-serve", true)]);
}

#[test]
fn a_sick_service_blocks_no_stage_of_another_but_its_identity() {
    let output = Project::full().settings(BACKUP).render();
    for service in full_services() {
        let own = format!("openstack-{service}-");
        for (stage, edges) in graph(&output).iter().filter(|(stage, _)| stage.starts_with(&own)) {
            let blocked = edges.iter().any(|(far, each_commit)| *each_commit && !far.starts_with(&own));
            assert_eq!(blocked, stage.ends_with("-identity"), "{stage}");
        }
    }
}

#[test]
fn every_object_is_listed_in_a_folder_that_one_stage_applies() {
    let output = Project::full().settings("flux: {path: clouds/eu}").render();
    let paths = output.all("Kustomization").into_iter().map(|stage| text(&stage["spec"]["path"]));
    let mut listed = Vec::new();
    for folder in paths.map(|path| path.strip_prefix("./clouds/eu/out/test/").unwrap()).chain(["flux"]) {
        let list = yaml(&output.files[&format!("{folder}/kustomization.yaml")]);
        listed.extend(items(&list["resources"]).iter().map(|file| format!("{folder}/{}", text(file))));
    }
    listed.sort();
    assert_eq!(listed, output.objects.into_keys().collect::<Vec<_>>());
}

#[test]
fn a_long_namespace_gives_short_and_distinct_stage_names() {
    let output = Project::full().edit(PLANE, &json!({"metadata": {"namespace": "n".repeat(63)}})).render();
    assert_eq!(graph(&output).len(), graph(&Project::full().render()).len());
    assert!(graph(&output).keys().all(|stage| stage.len() <= 63));
}

#[test]
fn config_arrives_with_the_first_stage_and_is_pruned_only_by_the_last() {
    let output = Project::small().render();
    let copy = |stage| &output.objects[&format!("keystone/{stage}/configmap-cloud-keystone-config.yaml")];
    let prune = |stage| &copy(stage)["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/prune"];
    assert_eq!(name(copy("base")), name(copy("finish")));
    assert_eq!((prune("base"), prune("finish")), (&json!("disabled"), &Value::Null));
}

#[test]
fn text_that_looks_like_a_variable_is_kept_and_opts_out_of_substitution() {
    let output = Project::full().spec("globalExtraConfig: {DEFAULT: {instance_format: '$${HOME}'}}").render();
    assert_eq!(output.option("keystone", "DEFAULT", "instance_format").unwrap(), "$${HOME}");
    let exposed =
        |(path, object): &(&String, &Value)| object["kind"] == "ConfigMap" || output.files[*path].contains('$');
    for (path, object) in output.objects.iter().filter(exposed) {
        assert_eq!(object["metadata"]["annotations"]["kustomize.toolkit.fluxcd.io/substitute"], "disabled", "{path}");
    }
}

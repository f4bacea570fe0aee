//! The graph of Flux Kustomizations.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::{BACKUP, Output, PLANE, Project, full_services, items, name, text, yaml};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Waits {
    TheFirstTime,
    ForContents,
    OnEveryCommit,
}

/// By stage: the stages that it waits for, and how.
fn graph(output: &Output) -> BTreeMap<&str, BTreeMap<&str, Waits>> {
    fn edge(dependency: &Value) -> (&str, Waits) {
        let waits = match dependency["readyExpr"].as_str() {
            Some(expression) if expression.contains("dep.spec.path") => Waits::ForContents,
            Some(_) => Waits::TheFirstTime,
            None => Waits::OnEveryCommit,
        };
        (text(&dependency["name"]), waits)
    }
    let edges = |stage| items(&Value::pointer(stage, "/spec").unwrap()["dependsOn"]).iter().map(edge).collect();
    output.all("Kustomization").into_iter().map(|stage| (name(stage), edges(stage))).collect()
}

/// The stages whose old path no longer exists, so that Flux cannot apply them before it has their new Kustomization.
fn held_back(before: &Output, after: &Output) -> Vec<String> {
    let is_gone = |stage: &&Value| {
        let folder = text(&stage["spec"]["path"]).trim_start_matches("./out/test/");
        !after.files.contains_key(&format!("{folder}/kustomization.yaml"))
    };
    let stages = before.all("Kustomization").into_iter().filter(is_gone);
    stages.map(|stage| name(stage).trim_start_matches("openstack-").to_owned()).collect()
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
fn no_stage_up_to_the_rollout_waits_on_every_commit() {
    use Waits::{ForContents, OnEveryCommit, TheFirstTime};
    let output = Project::full().settings(BACKUP).render();
    let graph = graph(&output);
    let edges = |stage: &str| Vec::from_iter(graph[format!("openstack-glance-{stage}").as_str()].clone());
    assert_eq!(edges("base"), [("openstack-infra", TheFirstTime)]);
    assert_eq!(edges("backup"), [("openstack-glance-base", TheFirstTime)]);
    assert_eq!(edges("migrate"), [("openstack-glance-backup", ForContents), ("openstack-glance-base", TheFirstTime)]);
    assert_eq!(edges("serve"), [("openstack-glance-migrate", ForContents)]);
    assert_eq!(edges("finish"), [("openstack-glance-serve", OnEveryCommit)]);
    let for_identity = [("openstack-glance-base", TheFirstTime), ("openstack-keystone-serve", OnEveryCommit)];
    assert_eq!(edges("identity"), for_identity);
}

#[test]
fn new_work_holds_back_each_stage_after_it_and_a_scale_holds_back_none() {
    let project = Project::full();
    let before = project.settings(BACKUP).render();
    assert_eq!(held_back(&before, &project.spec("sizing: {nova: {api: {replicas: 5}}}").render()), [""; 0]);
    let rerun = project.settings("upgrade: {services: {nova: {rerun: 1}}}").render();
    let stages = ["nova-backup", "nova-compute-general-serve", "nova-migrate", "nova-serve"];
    assert_eq!(held_back(&before, &rerun), stages);
}

#[test]
fn a_stage_waits_for_the_path_that_its_dependency_has_in_the_same_commit() {
    let output = Project::full().settings(BACKUP).render();
    let dependencies = output.all("Kustomization").into_iter().flat_map(|stage| items(&stage["spec"]["dependsOn"]));
    let mut count = 0;
    for dependency in dependencies {
        let Some((_, rest)) = dependency["readyExpr"].as_str().unwrap_or_default().split_once("endsWith('") else {
            continue;
        };
        let path = text(&output.get("Kustomization", text(&dependency["name"]))["spec"]["path"]);
        assert!(path.ends_with(rest.split_once('\'').unwrap().0), "{dependency}");
        count += 1;
    }
    assert!(count > full_services().len());
}

#[test]
fn a_stage_whose_path_is_patched_is_ordered_on_every_commit() {
    for patched in ["migrate", "serve"] {
        let target = format!("{{kind: Kustomization, name: openstack-keystone-{patched}}}");
        let patches = format!("patches: [{{target: {target}, patch: 'spec: {{path: ./mine}}'}}]");
        let output = Project::small().settings(&patches).render();
        assert_eq!(graph(&output)["openstack-keystone-serve"]["openstack-keystone-migrate"], Waits::OnEveryCommit);
    }
}

#[test]
fn a_sick_service_blocks_no_stage_of_another_but_its_identity() {
    let output = Project::full().settings(BACKUP).render();
    for service in full_services() {
        let own = format!("openstack-{service}-");
        for (stage, edges) in graph(&output).iter().filter(|(stage, _)| stage.starts_with(&own)) {
            let blocked = edges.iter().any(|(far, waits)| *waits != Waits::TheFirstTime && !far.starts_with(&own));
            assert_eq!(blocked, stage.ends_with("-identity"), "{stage}");
        }
    }
}

#[test]
fn every_object_is_listed_in_a_folder_that_one_stage_applies() {
    let output = Project::full().settings("flux: {path: clouds/eu}").render();
    let paths = output.all("Kustomization").into_iter().map(|stage| text(&stage["spec"]["path"]));
    let mut listed = Vec::new();
    let resources = |folder: &str| yaml(&output.files[&format!("{folder}/kustomization.yaml")])["resources"].take();
    for mut folder in paths.map(|path| path.strip_prefix("./clouds/eu/out/test/").unwrap()).chain(["flux"]) {
        if let Some((stage_folder, _fingerprint)) = folder.split_once('.') {
            assert_eq!(resources(folder), json!([format!("../{}", stage_folder.rsplit_once('/').unwrap().1)]));
            folder = stage_folder;
        }
        listed.extend(items(&resources(folder)).iter().map(|file| format!("{folder}/{}", text(file))));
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

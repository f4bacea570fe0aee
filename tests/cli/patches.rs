//! The Environment's `patches`.

use serde_json::{Value, json};

use crate::support::{Project, SETTINGS, items, name, pod_template, text, yaml};

const MARK: &str = "metadata: {labels: {marked: here}}";
const DEPLOYMENT: &str = "{kind: Deployment, name: cloud-keystone}";

fn with_patches(project: Project, patches: Value) -> Project {
    project.edit(SETTINGS, &json!({"spec": {"patches": patches}}));
    project
}

fn patched(target: &str, patch: &str) -> Project {
    with_patches(Project::small(), json!([{"target": yaml(target), "patch": patch}]))
}

fn pod_patch(fields: &str) -> String {
    format!("spec: {{template: {{spec: {{{fields}}}}}}}")
}

/// The kind and name of each object that `target` selects in a plane with Keystone and Placement.
fn selected(target: &str) -> Vec<String> {
    let output = patched(target, MARK).spec("services: {placement: {}}").render();
    let marked = output.objects.values().filter(|object| object["metadata"]["labels"]["marked"] == "here");
    marked.map(|object| format!("{} {}", text(&object["kind"]), name(object))).collect()
}

#[test]
fn json_6902_operations_change_their_target_and_nothing_else() {
    let operations = "
        - {op: test, path: /spec/replicas, value: 3}
        - {op: replace, path: /spec/replicas, value: 7}
        - {op: copy, from: /spec/replicas, path: /spec/minReadySeconds}
        - {op: add, path: /spec/paused, value: no}
        - {op: remove, path: /spec/strategy}";
    let output = patched(DEPLOYMENT, operations).render();
    let spec = &output.get("Deployment", "cloud-keystone")["spec"];
    assert_eq!([&spec["replicas"], &spec["minReadySeconds"], &spec["strategy"]], [&json!(7), &json!(7), &Value::Null]);
    assert_eq!(output.changed(&Project::small().render()), [output.path("Deployment", "cloud-keystone")]);
}

#[test]
fn a_merge_patch_matches_list_items_by_name_and_null_removes() {
    let container =
        "{name: keystone, env: [{name: ADDED, value: x}], livenessProbe: null, resources: {limits: {cpu: 2}}}";
    let before = Project::small().render();
    let after = patched(DEPLOYMENT, &pod_patch(&format!("containers: [{container}]"))).render();
    let mut expected = before.container("keystone").clone();
    expected["env"].as_array_mut().unwrap().insert(0, json!({"name": "ADDED", "value": "x"}));
    expected["resources"]["limits"]["cpu"] = "2".into();
    expected.as_object_mut().unwrap().remove("livenessProbe").unwrap();
    assert_eq!(after.container("keystone"), &expected);
}

#[test]
fn a_merge_patch_can_delete_an_item_or_an_object_and_replace_a_list() {
    let env = |items: &str| {
        let patch = pod_patch(&format!("containers: [{{name: keystone, env: {items}}}]"));
        patched(DEPLOYMENT, &patch).render().container("keystone")["env"].clone()
    };
    assert_eq!(env("[{$patch: replace}, {name: ONLY, value: x}]"), json!([{"name": "ONLY", "value": "x"}]));
    assert!(!env("[{name: OS_DATABASE__CONNECTION, $patch: delete}]").to_string().contains("OS_DATABASE__CONNECTION"));
    let output = patched("{kind: PodDisruptionBudget}", "$patch: delete").render();
    assert!(
        !output.has("PodDisruptionBudget") && !output.files["keystone/serve/kustomization.yaml"].contains("budget")
    );
}

#[test]
fn a_merge_patch_matches_ports_by_number_and_replaces_a_list_that_has_no_key() {
    let service = |ports: &str| patched("{kind: Service, name: cloud-keystone}", &format!("spec: {{ports: {ports}}}"));
    let output = service("[{port: 5000, name: api}, {port: 5000, name: udp, protocol: UDP}]").render();
    let expected =
        "[{name: udp, port: 5000, protocol: UDP}, {name: api, port: 5000, protocol: TCP, targetPort: 15081}]";
    assert_eq!(output.get("Service", "cloud-keystone")["spec"]["ports"], yaml(expected));
    service("[{name: api}]").refused(&["patch"]).says("needs `port`");

    let output = patched("{kind: Kustomization, name: .*-serve}", "spec: {dependsOn: [{name: mine}]}").render();
    assert_eq!(output.get("Kustomization", "openstack-keystone-serve")["spec"]["dependsOn"], yaml("[{name: mine}]"));
}

#[test]
fn an_empty_list_and_the_deletion_of_what_is_absent_change_nothing() {
    let patch = pod_patch("containers: [{name: keystone, env: []}], volumes: [{name: absent, $patch: delete}]");
    assert_eq!(patched(DEPLOYMENT, &patch).render().changed(&Project::small().render()), [""; 0]);
}

#[test]
fn what_kustomize_would_drop_without_a_word_is_applied_or_refused() {
    let replaced = pod_patch("volumes: [{name: tmp, $patch: replace, hostPath: {path: /tmp}}]");
    let output = patched(DEPLOYMENT, &replaced).render();
    let volumes = &pod_template(output.all("Deployment")[0])["spec"]["volumes"];
    assert_eq!(volumes[0], yaml("{name: tmp, hostPath: {path: /tmp}}"));
    let twice = pod_patch("containers: [{name: keystone, env: [{name: A, value: a}, {name: A, value: b}]}]");
    patched(DEPLOYMENT, &twice).refused(&["patch"]).says("twice");
}

#[test]
fn options_let_a_patch_rename_what_nothing_refers_to() {
    let rename = |kind: &str, options: Value| {
        let target = json!({"kind": kind, "name": "cloud-keystone"});
        let later = json!({"target": target, "patch": MARK});
        with_patches(
            Project::small(),
            json!([{"target": target, "patch": "metadata: {name: mine}", "options": options}, later]),
        )
    };
    let names = |project: Project| {
        let output = project.render();
        let marked = output.objects.values().filter(|object| object["metadata"]["labels"]["marked"] == "here");
        marked.map(|object| name(object).to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(names(rename("PodDisruptionBudget", json!({"allowNameChange": true}))), ["mine"]);
    assert_eq!(names(rename("PodDisruptionBudget", json!({"allowKindChange": true}))), ["cloud-keystone"]);
    rename("Service", json!({"allowNameChange": true})).refused(&["patch"]).says("other objects refer to them");
    let both = "[{op: replace, path: /metadata/name, value: one}]";
    patched("{kind: PodDisruptionBudget}", both).refused(&["patch"]).says("rendered twice");
}

#[test]
fn a_patch_cannot_delete_a_stage_or_what_pods_mount() {
    patched("{kind: ConfigMap}", "$patch: delete").refused(&["patch"]).says("which pods mount");
    patched("{kind: Kustomization, name: .*-base}", "$patch: delete").refused(&["patch"]).says("of that stage");
}

#[test]
fn a_patch_file_beside_the_documents_finds_its_objects_by_their_own_names() {
    let project = with_patches(Project::small(), json!([{"path": "./tuning.yaml"}]));
    let deployment = "{apiVersion: apps/v1, kind: Deployment, metadata: {name: cloud-keystone}, spec: {replicas: 9}}";
    let service = "{apiVersion: v1, kind: Service, metadata: {name: cloud-keystone}, spec: {type: NodePort}}";
    let output = project.write("environments/test/tuning.yaml", format!("{deployment}\n---\n{service}")).render();
    assert_eq!(output.get("Deployment", "cloud-keystone")["spec"]["replicas"], 9);
    assert_eq!(output.get("Service", "cloud-keystone")["spec"]["type"], "NodePort");
    assert_eq!(output.run.codes("warning"), [""; 0]);
}

#[test]
fn a_patch_file_may_be_anywhere_in_the_project_and_nowhere_else() {
    let from = |path| with_patches(Project::small(), json!([{"target": {"kind": "Namespace"}, "path": path}]));
    let output = from("../../shared/mark.yaml").write("shared/mark.yaml", MARK).render();
    assert_eq!(output.all("Namespace")[0]["metadata"]["labels"]["marked"], "here");
    from("absent.yaml").refused(&["patch"]).says("spec.patches[0].path");
    from("../../../mark.yaml").refused(&["patch"]).says("outside the project");
    from("/mark.yaml").refused(&["patch"]).says("outside the project");
}

#[test]
fn patches_apply_in_their_order() {
    let patches = json!([
        {"target": {"kind": "Deployment"}, "patch": MARK},
        {"target": {"labelSelector": "marked"}, "patch": "spec: {replicas: 8}"},
    ]);
    assert_eq!(with_patches(Project::small(), patches).render().all("Deployment")[0]["spec"]["replicas"], 8);
}

#[test]
fn each_selector_narrows_the_target() {
    let (keystone, placement) = ("Deployment cloud-keystone", "Deployment cloud-placement");
    assert_eq!(selected("{group: apps}"), ["StatefulSet openstack-memcached", keystone, placement]);
    assert_eq!(selected("{version: v1alpha1, name: openstack-db}"), ["MariaDB openstack-db"]);
    assert_eq!(selected("{version: v1, name: 'openstack-(db|memcached)'}"), ["StatefulSet openstack-memcached"]);
    assert_eq!(selected("{kind: 'Deploy.*', name: '.*-(placement|nova)'}"), [placement]);
    assert_eq!(selected("{namespace: flux-system, name: '.*infra'}"), ["Kustomization openstack-infra"]);
    let kept = "annotationSelector: kustomize.toolkit.fluxcd.io/prune=disabled";
    assert_eq!(
        selected(&format!("{{group: k8s.mariadb.com, name: cloud-keystone, {kept}}}")),
        ["Database cloud-keystone"]
    );
    for (selector, expected) in [
        ("NAME=keystone", keystone),
        ("NAME == keystone", keystone),
        ("NAME!=keystone", placement),
        ("NAME in (nova, placement)", placement),
        ("NAME notin (placement),NAME,!absent", keystone),
    ] {
        let selector = selector.replace("NAME", "app.kubernetes.io/name");
        assert_eq!(selected(&format!("{{kind: Deployment, labelSelector: '{selector}'}}")), [expected], "{selector}");
    }
}

#[test]
fn a_patch_that_matches_nothing_is_refused_with_the_nearest_name() {
    for (target, hint) in [
        ("{kind: Deploymnet}", "did you mean `Deployment`?"),
        ("{kind: Deployment, name: cloud-keyston}", "did you mean `cloud-keystone`?"),
        ("{kind: Deployment, group: extensions}", "`apps/v1`"),
        ("{labelSelector: a=b}", "matches no object"),
        ("{name: '*'}", "not a regular expression"),
        ("{labelSelector: 'a in b'}", "not a selector"),
    ] {
        patched(target, MARK).refused(&["patch"]).says(hint).says("spec.patches[0].target");
    }
}

#[test]
fn a_patch_that_leaves_an_invalid_core_object_is_refused() {
    for (patch, why) in [
        ("spec: {replica: 2}", "`spec.replica` is not a field"),
        ("spec: {replicas: two}", "spec.replicas"),
        ("spec: {selector: null}", "`spec.selector` is required"),
        ("spec: {selector: {matchLabels: {a: b}}}", "does not match"),
        ("spec: {template: {metadata: {labels: {a: 1}}}}", "metadata"),
        ("metadata: {labels: {a: 'b c'}}", "label's value"),
        (&pod_patch("containers: [{name: keyston}]"), "has no image"),
        (&pod_patch("volumes: null"), "which is no volume"),
        ("[{op: replace, path: /metadata/name, value: other}]", "renames"),
        ("[{op: replace, path: /metadata, value: text}]", "renames"),
        ("[{op: replace, path: '', value: 3}]", "renames"),
    ] {
        patched(DEPLOYMENT, patch).refused(&["patch"]).says(why).says("Deployment cloud-keystone");
    }
}

#[test]
fn a_malformed_patch_is_refused() {
    for (patch, why) in [
        ("[{op: remove, path: /spec/absent}]", "does not apply"),
        ("[{op: set, path: /spec}]", "not a JSON 6902 patch"),
        ("replicas", "single value"),
        ("# nothing", "empty"),
    ] {
        patched(DEPLOYMENT, patch).refused(&["patch"]).says(why);
    }
    patched(DEPLOYMENT, "a: b\n c: d").refused(&["syntax"]).says("line 2 of the patch");
    with_patches(Project::small(), json!([{"patch": MARK}])).refused(&["patch"]).says("add a `target`");
    with_patches(Project::small(), json!([{"target": {}}])).refused(&["patch"]).says("exactly one of");
}

#[test]
fn a_file_mode_is_octal_as_kubernetes_reads_it() {
    let volume =
        |mode| pod_patch(&format!("volumes: [{{name: added, secret: {{secretName: s, defaultMode: {mode}}}}}]"));
    let output = patched(DEPLOYMENT, &volume("0400")).render();
    let volumes = items(&pod_template(output.all("Deployment")[0])["spec"]["volumes"]);
    assert_eq!(volumes[0]["secret"]["defaultMode"], 256);
    patched(DEPLOYMENT, &volume("644")).refused(&["patch"]).says("octal");
}

#[test]
fn a_patched_job_gets_a_new_name_and_cannot_get_a_ttl() {
    let (target, stem) = ("{kind: Job, name: cloud-keystone-db-sync}", "cloud-keystone-db-sync");
    let output = patched(target, &pod_patch("priorityClassName: high")).render();
    assert_ne!(name(output.get("Job", stem)), name(Project::small().render().get("Job", stem)));
    patched(target, "spec: {ttlSecondsAfterFinished: 60}").refused(&["patch"]).says("Flux would run it again");
}

#[test]
fn a_patched_config_map_gets_a_new_name_which_the_pods_follow() {
    let stem = "cloud-keystone-config";
    let output = patched(&format!("{{kind: ConfigMap, name: {stem}}}"), "data: {added: x}").render();
    let renamed = name(output.get("ConfigMap", stem));
    assert_ne!(renamed, name(Project::small().render().get("ConfigMap", stem)));
    assert!(output.all("Deployment")[0].to_string().contains(renamed));
}

#[test]
fn a_patch_cannot_put_a_value_into_a_secret_or_into_the_log() {
    for patch in ["stringData: {a: 8675309}", "[{op: add, path: /data, value: {a: 8675309}}]"] {
        let run = patched("{kind: Secret}", patch).refused(&["patch"]);
        assert!(!run.says("stay out of git").stderr.contains("8675309"), "{}", run.stderr);
    }
}

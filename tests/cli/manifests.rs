//! The user's own objects, and the files that nothing reads.

use crate::support::{Project, name};

const FILE: &str = "environments/test/more.yaml";

fn object(api_version: &str, kind: &str, stage: &str, rest: &str) -> String {
    let metadata = format!("{{name: mine, annotations: {{forgec.dev/stage: {stage}}}}}");
    format!("---\n{{apiVersion: {api_version}, kind: {kind}, metadata: {metadata}, {rest}}}\n")
}

fn with(text: &str) -> Project {
    let project = Project::small();
    project.write(FILE, text);
    project
}

#[test]
fn an_object_lands_in_its_stage_and_shows_in_the_diff() {
    let project = Project::small();
    project.render();
    project.commit().write(FILE, object("v1", "ConfigMap", "keystone/base", "data: {a: 'on'}"));
    assert!(project.run(&["diff"]).exits(0).stdout.contains("mine"));
    let output = project.render();
    assert_eq!(output.path("ConfigMap", "mine"), "keystone/base/configmap-mine.yaml");
    assert_eq!(output.get("ConfigMap", "mine")["data"]["a"], "on");
    assert_eq!(output.run.codes("warning"), [""; 0]);
}

#[test]
fn what_kubectl_exports_gives_the_same_as_a_clean_object() {
    let clean = object("v1", "ConfigMap", "infra", "data: {a: b}");
    let exported = clean[4..].replace("name: mine", "name: mine, uid: a, resourceVersion: '1', namespace: openstack");
    let list = with(&format!("apiVersion: v1\nkind: List\nitems:\n  - {exported}"));
    assert_eq!(list.render().changed(&with(&clean).render()), [""; 0]);
}

#[test]
fn a_claim_is_never_pruned_a_job_is_named_by_its_content_and_openbao_admits_an_external_secret() {
    let pod = "{restartPolicy: Never, containers: [{name: a, image: b}]}";
    let store = "secretStoreRef: {kind: SecretStore, name: openbao-tenant-store}";
    let objects = [
        object("v1", "PersistentVolumeClaim", "infra", "spec: {resources: {requests: {storage: 1Gi}}}"),
        object("batch/v1", "Job", "keystone/finish", &format!("spec: {{template: {{spec: {pod}}}}}")),
        object(
            "external-secrets.io/v1",
            "ExternalSecret",
            "keystone/base",
            &format!("spec: {{{store}, dataFrom: [{{extract: {{key: corp/a}}}}]}}"),
        ),
        object("scheduling.k8s.io/v1", "PriorityClass", "infra", "value: 1"),
    ];
    let output = with(&objects.concat()).render();
    assert!(output.get("PersistentVolumeClaim", "mine").to_string().contains("prune"));
    assert_ne!(name(output.get("Job", "mine")), "mine");
    assert!(output.files.iter().any(|(path, text)| path.ends_with(".hcl") && text.contains("data/corp/a")));
    assert!(output.get("PriorityClass", "mine")["metadata"].get("namespace").is_none());
}

#[test]
fn objects_of_one_kind_and_name_in_two_groups_each_get_a_file() {
    let objects = ["one.test/v1", "two.test/v1"].map(|api_version| object(api_version, "Widget", "infra", "spec: {}"));
    let project = with(&objects.concat());
    assert_eq!(project.render().all("Widget").len(), 2);
    project.commit().write(FILE, &objects[0]);
    assert_eq!(project.run(&["diff", "--format=json"]).exits(0).stdout.matches("one.test").count(), 0);
}

#[test]
fn an_object_that_cannot_be_applied_is_refused() {
    let run = with(&object("v1", "Secret", "infra", "stringData: {a: '8675309'}")).refused(&["invalid-value"]);
    assert!(!run.says("stay out of git").stderr.contains("8675309"));
    with(&object("v1", "ConfigMap", "keystone/bse", ""))
        .refused(&["invalid-value"])
        .says("did you mean `keystone/base`?");
    with(&object("v1", "ConfigMap", "infra", "").replace("mine", "a:b")).refused(&["invalid-value"]).says("its name");
    let role = object("rbac.authorization.k8s.io/v1", "ClusterRole", "infra", "rule: []").replace("mine", "a:b");
    with(&role).refused(&["invalid-value"]).says("`rule` is not a field");
    with(&object("v1", "Configmap", "infra", "")).refused(&["document"]).says("did you mean `ConfigMap`?");
    with(&object("policy/v1beta1", "PodDisruptionBudget", "infra", "")).refused(&["document"]).says("policy/v1`");
    with(&object("v1", "ConfigMap", "infra", "dta: {}")).refused(&["invalid-value"]).says("`dta` is not a field");
    with(&object("v1", "NetworkPolicy", "infra", "spec: {}")).refused(&["document"]).says("networking.k8s.io/v1");
    with(&object("v1", "ConfigMap", "infra", "").replace("name: mine", "labels: a")).refused(&["missing-field"]);
    with(&object("v1", "Namespace", "infra", "").replace("mine", "openstack")).refused(&["conflict"]).says(FILE);
}

#[test]
fn a_known_kind_in_the_wrong_group_is_told_the_right_one() {
    let central =
        |api_version| with(&format!("{{apiVersion: {api_version}, kind: OVNCentral, metadata: {{name: a}}}}"));
    for api_version in ["c5c3.io/v1alpha1", "ovn.openstack.c5c3.io/v1", "v1"] {
        central(api_version).refused(&["document"]).says("write `apiVersion: ovn.openstack.c5c3.io/v1alpha1`");
    }
    central("ovn.openstack.org/v1").render().run.says("write `apiVersion: ovn.openstack.c5c3.io/v1alpha1`");
}

#[test]
fn every_file_that_nothing_reads_is_named() {
    let project = Project::small();
    let unread = ["test/a.json", "test/nova.conf", "test/deep/broken.yaml", "_base/deep/plane.yaml"];
    for path in unread {
        project.write(&format!("environments/{path}"), "apiVersion: c5c3.io/v1alpha1\n\t{");
    }
    project.write("environments/test/README.md", "").write("environments/_base/patches/for-others.yaml", "spec: {}");
    project.write("environments/_base/base.yaml", "{apiVersion: forgec.dev/v1alpha1, kind: Environment}");
    let run = project.settings("extends: ../_base").render().run;
    assert_eq!(run.codes("warning"), ["unread-file"; 4]);
    for path in unread {
        run.says(path);
    }
}

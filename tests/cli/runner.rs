//! What an environment with the upgrade-runner gets.

use serde_json::{Value, json};

use crate::support::{Project, items, name, pod_template, text};

const RUNNER: &str = "runner: {image: {repository: registry.test/upgrade-runner, tag: '1'}}";
const DYNAMIC: &str = "infrastructure: {database: {credentialsMode: Dynamic}}";

fn with_runner(project: Project) -> Project {
    project.settings(RUNNER);
    project
}

fn secrets_of(pod: &Value) -> Vec<&str> {
    let variables = items(&pod["spec"]["containers"][0]["env"]).iter();
    variables.filter_map(|variable| variable["valueFrom"]["secretKeyRef"]["name"].as_str()).collect()
}

#[test]
fn turning_it_on_changes_no_serving_pod_and_hands_over_every_schema_job() {
    let project = Project::full();
    let before = project.render();
    let after = with_runner(project).render();
    for workload in before.all("Deployment").into_iter().chain(before.all("DaemonSet")) {
        assert_eq!(workload["spec"], after.get(text(&workload["kind"]), name(workload))["spec"]);
    }
    assert!(before.all("Job").iter().any(|job| name(job).contains("-db-sync-")));
    assert!(after.all("Job").iter().all(|job| !name(job).contains("-db-sync") && !name(job).contains("-db-contract")));
    let nova = &after.get("ManagedService", "cloud-nova")["spec"]["schema"];
    assert!(name(&nova["afterRollout"]).starts_with("cloud-nova-db-contract-"));
    assert!(
        items(&nova["rollouts"]).iter().any(|rollout| rollout["kind"] == "DaemonSet"),
        "the compute nodes roll first"
    );
}

#[test]
fn patches_and_the_mirror_reach_the_jobs_inside_the_resource() {
    let project = with_runner(Project::small());
    let patch = "[{op: add, path: /spec/template/spec/priorityClassName, value: high}]";
    project.settings(&format!("patches: [{{target: {{kind: Job, name: cloud-keystone-db-sync}}, patch: '{patch}'}}]"));
    project.settings(
        "images: {mirror: mirror.test, servers: {database: 'db:1', databaseAgent: 'agent:1', cache: 'cache:1'}}",
    );
    let output = project.render();
    let pod = &pod_template(&output.get("ManagedService", "cloud-keystone")["spec"]["schema"]["beforeRollout"])["spec"];
    assert_eq!(pod["priorityClassName"], "high");
    assert!(text(&pod["containers"][0]["image"]).starts_with("mirror.test/"));
    let images = project.run(&["images"]).exits(0).stdout;
    assert!(
        images.contains("upgrade-runner") && images.lines().all(|image| image.starts_with("mirror.test/")),
        "{images}"
    );
}

#[test]
fn it_touches_secrets_and_patches_workloads_only_by_name() {
    let output = with_runner(Project::full()).render();
    let roles = output.all("Role").into_iter().filter(|role| name(role).contains("upgrade-runner"));
    let rules: Vec<_> = roles.flat_map(|role| items(&role["rules"])).collect();
    let is_narrow = |rule: &Value| !items(&rule["resourceNames"]).is_empty();
    let has = |rule: &Value, key: &str, word: &str| items(&rule[key]).contains(&json!(word));
    let sensitive: Vec<_> =
        rules.iter().filter(|rule| has(rule, "resources", "secrets") || has(rule, "verbs", "patch")).collect();
    assert!(sensitive.len() > 8 && sensitive.iter().all(|rule| is_narrow(rule)));
    assert!(!output.has("ClusterRole"));
}

#[test]
fn turning_it_on_together_with_an_upgrade_is_vetoed() {
    let project = Project::small();
    project.render();
    with_runner(project).release("2026.2").refused(&["graph-change"]);
}

#[test]
fn the_diff_sees_an_upgrade_through_the_resource() {
    let project = with_runner(Project::small());
    project.render();
    project.commit().run(&["diff", "--exit-code"]).exits(0);
    let said = project.release("2026.2").run(&["diff"]).exits(0).stdout;
    assert!(said.contains("keystone 2026.1 → 2026.2: expand, migrate, roll out, contract"), "{said}");
}

#[test]
fn only_workloads_get_a_leased_login() {
    let project = with_runner(Project::small());
    let output = project.spec(DYNAMIC).render();
    let sync = &output.get("ManagedService", "cloud-keystone")["spec"]["schema"]["beforeRollout"];
    assert_eq!(
        secrets_of(pod_template(output.get("Deployment", "cloud-keystone"))),
        ["cloud-keystone-db-connection-leased"]
    );
    assert!(secrets_of(pod_template(sync)).contains(&"cloud-keystone-db-connection"));
    assert_eq!(
        output.get("ExternalSecret", "cloud-keystone-db-connection-leased")["spec"]["refreshInterval"],
        "86400s"
    );
    let policy = &output.files["openbao/policies/forgec.openstack.cloud.openstack.cloud-keystone-db-creds.hcl"];
    assert!(policy.contains("database/mariadb/creds/forgec.openstack.cloud.openstack.cloud-keystone\""), "{policy}");
}

#[test]
fn what_needs_it_or_cannot_have_it_is_refused() {
    Project::small().spec(DYNAMIC).refused(&["conflict"]).says("set `spec.runner`");
    Project::small().spec("services: {keystone: {passwordRotation: {enabled: true}}}").refused(&["service-rule"]);
    let dedicated =
        "services: {keystone: {databaseCredentialsMode: Dynamic, dedicatedBackingServices: {database: {}}}}";
    with_runner(Project::small()).spec(dedicated).refused(&["conflict"]).says("dedicated");
    with_runner(Project::small())
        .spec(DYNAMIC)
        .spec("infrastructure: {database: {host: db.test}}")
        .refused(&["conflict"]);
    with_runner(Project::small()).spec(DYNAMIC).settings("runner: {databaseLease: 10s}").refused(&["invalid-value"]);
    Project::small().settings("runner: {}").refused(&["missing-field"]);
}

#[test]
fn a_patch_cannot_take_away_the_job_that_it_waits_for() {
    let patch = "{apiVersion: batch/v1, kind: Job, metadata: {name: cloud-keystone-db-sync}, $patch: delete}";
    let project = with_runner(Project::small());
    project.settings(&format!("patches: [{{patch: '{patch}'}}]")).refused(&["patch"]).says("first schema Job");
}

#[test]
fn a_task_keeps_the_label_that_it_is_found_by_when_a_patch_adds_another() {
    let patch = "[{op: add, path: /spec/jobTemplate/metadata/labels/team, value: identity}]";
    let project = with_runner(Project::small());
    let output = project.settings(&format!("patches: [{{target: {{kind: CronJob}}, patch: '{patch}'}}]")).render();
    let labels = &output.get("CronJob", "cloud-keystone-trust-flush")["spec"]["jobTemplate"]["metadata"]["labels"];
    assert_eq!((text(&labels["team"]), text(&labels["forgec.dev/service"])), ("identity", "cloud-keystone"));
}

#[test]
fn the_diff_knows_that_another_lease_rolls_the_pods() {
    let project = with_runner(Project::small());
    project.spec(DYNAMIC).render();
    let said = project.commit().settings("runner: {databaseLease: 12h}").run(&["diff"]).exits(0).stdout;
    assert!(said.contains("Deployment cloud-keystone is rolled by the runner"), "{said}");
}

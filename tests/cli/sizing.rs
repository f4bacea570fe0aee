//! Profiles, replicas, disruption budgets and autoscalers.

use serde_json::{Value, json};

use crate::support::{Output, Project, items};

fn api(fields: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("sizing: {{keystone: {{api: {{{fields}}}}}}}"));
    project
}

fn replicas(output: &Output) -> &Value {
    &output.get("Deployment", "cloud-keystone")["spec"]["replicas"]
}

/// `minAvailable` and `maxUnavailable`.
fn budget(output: &Output) -> (Option<u64>, Option<u64>) {
    let spec = &output.get("PodDisruptionBudget", "cloud-keystone")["spec"];
    (spec["minAvailable"].as_u64(), spec["maxUnavailable"].as_u64())
}

#[test]
fn standard_is_the_default_and_runs_three_of_everything_and_minimal_one() {
    for (profile, count) in [("null", 3), ("Standard", 3), ("Minimal", 1)] {
        let output = Project::core().spec(&format!("sizing: {{profile: {profile}}}")).render();
        for object in ["Deployment", "MariaDB", "StatefulSet"].into_iter().flat_map(|kind| output.all(kind)) {
            assert_eq!(object["spec"]["replicas"], count, "{profile}: {}", object["metadata"]);
        }
        assert_eq!(output.all("MariaDB")[0]["spec"]["galera"]["enabled"] == true, count > 1);
    }
}

#[test]
fn a_given_value_wins_over_the_profile_and_the_rest_of_it_stays() {
    let project = api("replicas: 4, processes: 5, threads: 2, resources: {limits: {memory: 3Gi}}");
    let output = project.spec("sizing: {profile: Minimal}").render();
    let container = output.container("keystone");
    assert_eq!(replicas(&output), 4);
    assert!(["--processes=5", "--threads=2"].iter().all(|flag| items(&container["command"]).contains(&json!(flag))));
    assert_eq!(container["resources"], json!({"limits": {"memory": "3Gi"}, "requests": {"cpu": "15m"}}));
}

#[test]
fn a_lone_pod_may_be_evicted_and_of_several_one_must_stay() {
    assert_eq!(budget(&api("replicas: 1").render()), (None, Some(1)));
    assert_eq!(budget(&api("replicas: 2").render()), (Some(1), None));
}

#[test]
fn the_autoscalers_minimum_decides_the_budget() {
    let from = |min| api(&format!("autoscaling: {{minReplicas: {min}, maxReplicas: 5, targetCPUUtilization: 80}}"));
    assert_eq!(budget(&from(1).render()), (None, Some(1)));
    assert_eq!(budget(&from(2).spec("sizing: {profile: Minimal}").render()), (Some(1), None));
}

#[test]
fn an_autoscaler_takes_the_replicas_out_of_the_deployment() {
    let output = api("replicas: 2, autoscaling: {maxReplicas: 6, targetMemoryUtilization: 75}").render();
    let spec = &output.get("HorizontalPodAutoscaler", "cloud-keystone")["spec"];
    assert_eq!(output.get("Deployment", "cloud-keystone")["spec"].get("replicas"), None);
    assert_eq!((&spec["minReplicas"], &spec["maxReplicas"]), (&json!(2), &json!(6)));
    assert_eq!(spec["scaleTargetRef"]["name"], "cloud-keystone");
    let metric = json!({"name": "memory", "target": {"type": "Utilization", "averageUtilization": 75}});
    assert_eq!(spec["metrics"], json!([{"type": "Resource", "resource": metric}]));
    assert!(!Project::small().render().has("HorizontalPodAutoscaler"));
}

#[test]
fn sizes_that_cannot_work_are_refused() {
    api("autoscaling: {maxReplicas: 2, targetCPUUtilization: 80}").refused(&["conflict"]).says("minimum of 3 pods");
    api("autoscaling: {maxReplicas: 5}").refused(&["missing-field"]).says("no target");
    api("resources: {requests: {cpu: 2}, limits: {cpu: 500m}}").refused(&["conflict"]).says("above the limit");
    api("replicas: 0").refused(&["invalid-value"]).says("use at least 1");
    Project::small().spec("sizing: {database: {replicas: 2}}").refused(&["invalid-value"]).says("quorum");
}

#[test]
fn the_older_replicas_field_works_with_a_warning_and_loses_to_sizing() {
    let older = "services: {keystone: {replicas: 2}}";
    let output = Project::small().spec(older).render();
    assert_eq!(output.changed(&api("replicas: 2").render()), [""; 0]);
    assert!(output.run.says("spec.sizing.keystone.api.replicas: 2").warns("deprecated"));
    assert_eq!(replicas(&api("replicas: 5").spec(older).render()), 5);
}

#[test]
fn the_connection_cap_covers_the_most_threads_that_can_run() {
    let output = api("processes: 4, threads: 2, autoscaling: {maxReplicas: 10, targetCPUUtilization: 80}").render();
    assert!(output.get("User", "cloud-keystone")["spec"]["maxUserConnections"].as_u64().unwrap() > 11 * 4 * 2);
}

#[test]
fn more_connections_than_the_server_allows_are_refused_until_it_allows_more() {
    let project = api("replicas: 100, processes: 16");
    project.refused(&["too-many-connections"]).says("maxConnections");
    let output = project.settings("database: {maxConnections: 9000}").render();
    assert!(output.all("MariaDB")[0].to_string().contains("max_connections = 9000"));
}

#[test]
fn a_topology_has_at_most_one_hard_and_one_soft_constraint() {
    let spread = |second: &str| {
        let [hard, other] = ["DoNotSchedule", second]
            .map(|action| format!("{{maxSkew: 1, topologyKey: a, whenUnsatisfiable: {action}}}"));
        let project = Project::small();
        project.spec(&format!("sizing: {{keystone: {{api: {{spreadConstraints: [{hard}, {other}]}}}}}}"));
        project
    };
    spread("ScheduleAnyway").render();
    spread("DoNotSchedule").refused(&["conflict"]).says("spreadConstraints[1]");
}

//! What a descriptor says is judged after its expressions are evaluated, and none of it is dropped.

use crate::own_service::{LEDGER, with_ledger};
use crate::support::{Project, pod_template};

fn with_workload(workload: &str) -> Project {
    with_ledger(&LEDGER.replace("workloads:\n", &format!("workloads:\n  worker: {workload}\n")))
}

#[test]
fn a_port_that_an_expression_gives_is_in_the_catalog_and_in_the_url() {
    let descriptor =
        LEDGER.replace("port: 8100", "port: '{{ base + 1 }}'").replace("{{ spec.unit }}", "{{ url.internal }}");
    let project = with_ledger(&format!("{descriptor}values: {{base: 8000}}\n"));
    let output = project.spec("services: {ledger: {publicEndpoint: 'https://ledger.test'}}").render();
    assert!(output.get("Endpoint", "cloud-ledger-internal").to_string().contains("svc:8001"));
    assert_eq!(output.option("ledger", "counting", "unit").unwrap(), "https://cloud-ledger-tls.openstack.svc:8001");
}

#[test]
fn false_is_false() {
    for value in ["false", "'{{ spec.unit == \"inch\" }}'"] {
        assert!(!with_ledger(&format!("{LEDGER}messaging: {value}\n")).render().config("ledger").contains("rabbit"));
        let project = with_workload(&format!("{{command: [work], singleton: {value}}}"));
        let output = project.spec("sizing: {ledger: {worker: {replicas: 4}}}").render();
        assert_eq!(output.get("Deployment", "cloud-ledger-worker")["spec"]["replicas"], 4);
    }
    let project = with_workload("{command: [work], singleton: '{{ true }}', replicas: 3}");
    assert_eq!(project.render().get("Deployment", "cloud-ledger-worker")["spec"]["replicas"], 1);
    project.spec("sizing: {ledger: {worker: {replicas: 4}}}").refused(&["conflict"]).says("exactly one pod");
}

#[test]
fn a_part_can_add_a_workload_but_cannot_contradict_another_part() {
    let project = with_ledger(&format!("{LEDGER}include: [{{file: a.yaml}}, {{file: b.yaml}}]\n"));
    project.write("services/ledger/a.yaml", "workloads: {worker: {command: [work], grace: 5}}");
    project.write("services/ledger/b.yaml", "workloads: {worker: {grace: 5}}");
    let output = project.spec("sizing: {ledger: {worker: {replicas: 2}}}").render();
    assert_eq!(output.get("Deployment", "cloud-ledger-worker")["spec"]["replicas"], 2);
    project.write("services/ledger/b.yaml", "workloads: {worker: {grace: 6}}");
    project.refused(&["descriptor"]).says("a.yaml sets another value here");
}

#[test]
fn a_script_that_the_pod_would_not_have_is_refused() {
    let job = with_ledger(&LEDGER.replace("[ledger-manage, sync]", "[python3, /opt/forgec/sync.py]"));
    job.refused(&["descriptor"]).says("add services/ledger/sync.py");
    with_workload("{command: [sh, /opt/pod/work.sh]}").refused(&["descriptor"]).says("add services/ledger/work.sh");
    let workload = with_workload("{command: [sh, /opt/forgec/work.sh]}");
    workload.write("services/ledger/work.sh", "true").refused(&["descriptor"]).says("only a Job has");
}

#[test]
fn started_is_the_startup_probe_beside_a_port() {
    let output = with_workload("{command: [work], port: 1, started: [ready]}").render();
    let container = &pod_template(output.get("Deployment", "cloud-ledger-worker"))["spec"]["containers"][0];
    assert_eq!(container["startupProbe"]["exec"]["command"][0], "ready");
    with_workload("{command: [work], port: 1, started: [ready], health: /}")
        .refused(&["descriptor"])
        .says("one startup probe");
    with_workload("{command: [work], health: /}").refused(&["descriptor"]).says("without a port");
}

#[test]
fn a_rule_that_says_nothing_and_a_pod_spec_that_cannot_merge_are_refused() {
    with_ledger(&LEDGER.replace("error: nobody counts in cubits, ", ""))
        .refused(&["descriptor"])
        .says("would say nothing");
    let workload = "{command: [work], podSpec: {volumes: [{emptyDir: {}}]}}";
    with_workload(workload).refused(&["invalid-value"]).says("needs `name`");
}

#[test]
fn a_misspelt_section_or_service_and_a_missing_import_are_refused() {
    with_workload("{command: [work], without: [databse]}").refused(&["descriptor"]).says("did you mean `database`?");
    with_workload("{command: [work], calls: [{service: keystonee}]}").refused(&["descriptor"]).says("`keystone`?");
    let project =
        with_workload("{command: [python3, /opt/pod/a.py], config: {/opt/pod/a.py: \"{{ script('a.py') }}\"}}");
    project.write("services/ledger/a.py", "import b").write("services/ledger/b.py", "");
    project.refused(&["descriptor"]).says("it imports b.py");
}

//! `monitoring` and `logs` in the Environment.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{BACKUP, Output, Project, items, name, pod_template, text};

fn monitored(project: Project) -> Output {
    project.settings("monitoring: {labels: {release: prometheus}, runbookURL: 'https://git.test/RUNBOOKS.md'}").render()
}

fn alerts(output: &Output) -> Vec<&Value> {
    output.all("PrometheusRule").into_iter().flat_map(|rule| items(&rule["spec"]["groups"][0]["rules"])).collect()
}

#[test]
fn each_alert_links_to_a_runbook_and_each_runbook_has_an_alert() {
    let project = Project::production();
    project.settings(BACKUP).settings("runner: {image: {repository: registry.test/runner, tag: '1'}}");
    let output = monitored(project);
    let sections: BTreeSet<_> =
        output.files["RUNBOOKS.md"].lines().filter_map(|line| line.strip_prefix("## ")).collect();
    assert_eq!(alerts(&output).iter().map(|alert| text(&alert["alert"])).collect::<BTreeSet<_>>(), sections);
    for alert in alerts(&output) {
        let link = format!("https://git.test/RUNBOOKS.md#{}", text(&alert["alert"]).to_lowercase());
        assert_eq!(alert["annotations"]["runbook_url"], link);
    }
}

#[test]
fn each_series_that_an_alert_reads_by_its_job_has_a_monitor_with_the_users_labels() {
    let output = monitored(Project::production());
    let monitors: BTreeSet<_> = output.all("PodMonitor").into_iter().map(name).collect();
    let jobs = alerts(&output).into_iter().flat_map(|alert| text(&alert["expr"]).split("job=\"openstack/").skip(1));
    assert_eq!(jobs.filter_map(|rest| rest.split('"').next()).collect::<BTreeSet<_>>(), monitors);
    for object in output.all("PodMonitor").into_iter().chain(output.all("PrometheusRule")) {
        assert_eq!(object["metadata"]["labels"]["release"], "prometheus");
    }
}

#[test]
fn the_proxy_takes_the_apis_port_so_that_its_service_does_not_change() {
    let (plain, output) = (Project::small().render(), monitored(Project::small()));
    assert_eq!(plain.get("Service", "cloud-keystone"), output.get("Service", "cloud-keystone"));
    let proxy = &pod_template(output.get("Deployment", "cloud-keystone"))["spec"]["initContainers"][0];
    assert!(items(&proxy["args"]).contains(&"--entryPoints.api.address=:5000".into()));
    assert!(items(&output.container("keystone")["command"]).contains(&"--http=127.0.0.1:15080".into()));
}

#[test]
fn the_watchdog_comes_and_goes_with_the_setting_and_runs_on_keystones_image() {
    let project = Project::small();
    project.spec("services: {keystone: {image: {repository: registry.test/keystone, tag: '2026.1'}}}");
    let output = project.settings("monitoring: {}").render();
    let check = &pod_template(output.get("CronJob", "cloud-watchdog-check"))["spec"]["containers"][0];
    assert_eq!(check["image"], "registry.test/keystone:2026.1");
    // Without agents to list, no account needs the role `admin`.
    assert_eq!(output.all("RoleAssignment").into_iter().map(name).collect::<Vec<_>>(), ["cloud-watchdog-member"]);

    assert!(!project.commit().settings("monitoring: null").render().files.keys().any(|path| path.contains("watchdog")));
    project.spec("services: {watchdog: {}}").refused(&["service-rule"]).says("needs the Environment's `monitoring`");
}

#[test]
fn a_mirror_covers_the_exporters() {
    let project = Project::production();
    let servers = "{messaging: 'rabbitmq:4', secretStore: 'openbao/openbao:2', secretStoreInit: 'openbao/init:1'}";
    project.settings(&format!("{{monitoring: {{}}, images: {{mirror: mirror.test, servers: {servers}}}}}"));
    let images = project.run(&["images"]).exits(0).stdout;
    assert_eq!(images.lines().filter(|image| image.contains("exporter") || image.contains("traefik")).count(), 5);
    assert!(images.lines().all(|image| image.starts_with("mirror.test/")), "{images}");
}

#[test]
fn each_log_switch_reaches_every_service() {
    let output = Project::full().settings("logs: {json: true, audit: true}").render();
    for service in ["placement", "glance", "barbican", "neutron", "nova", "cinder"] {
        assert_eq!(output.option(service, "DEFAULT", "use_json").unwrap(), "true");
        assert!(items(&output.container(service)["command"]).contains(&"--wsgi-file=/opt/audit/audited.py".into()));
    }
    assert_eq!(output.option("keystone", "oslo_messaging_notifications", "driver").unwrap(), "log");
    assert!(output.config("horizon").contains("oslo_log.formatters.JSONFormatter"));
}

#[test]
fn a_notification_driver_cannot_silence_keystones_audit_events() {
    let project = Project::small();
    let driver = |list: &str| {
        format!("services: {{keystone: {{extraConfig: {{oslo_messaging_notifications: {{driver: {list}}}}}}}}}")
    };
    project.settings("logs: {audit: true}").spec("infrastructure: {messaging: {}}");
    project.spec(&driver("[messagingv2]")).refused(&["service-rule"]).says("add `log`");
    project.spec(&driver("[messagingv2, log]")).render();
}

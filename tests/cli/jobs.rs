//! Jobs and CronJobs: their names, schedules and labels.

use serde_json::{Value, json};

use crate::support::{Output, PLANE, Project, items, name, pod_template, text};

fn sync_job(output: &Output) -> &Value {
    output.get("Job", "cloud-keystone-db-sync")
}

fn schedule<'a>(output: &'a Output, task: &str) -> &'a str {
    text(&output.get("CronJob", &format!("cloud-{task}"))["spec"]["schedule"])
}

#[test]
fn any_change_to_a_jobs_template_changes_its_name() {
    let before = Project::small().render();
    for change in [
        "openStackRelease: '2026.2'",
        "region: north",
        "imagePullPolicy: Never",
        "services: {keystone: {image: {repository: k, tag: patched}}}",
        "services: {keystone: {extraConfig: {identity: {password_hash_rounds: 13}}}}",
        "sizing: {keystone: {jobs: {resources: {requests: {cpu: '1'}}}}}",
    ] {
        let after = Project::small().spec(change).render();
        assert_ne!(pod_template(sync_job(&before)), pod_template(sync_job(&after)), "{change}");
        assert_ne!(name(sync_job(&before)), name(sync_job(&after)), "{change}");
    }
}

#[test]
fn a_new_log_level_or_policy_runs_no_job() {
    let before = Project::production().render();
    let change = "{globalExtraConfig: {DEFAULT: {debug: true}}, globalPolicyOverrides: {rules: {mine: 'role:admin'}}}";
    let after = Project::production().spec(change).render();
    assert_ne!(before.all("Deployment"), after.all("Deployment"));
    assert_eq!(before.all("Job"), after.all("Job"));
    assert_eq!(before.all("Kustomization"), after.all("Kustomization"));
}

#[test]
fn a_job_also_gets_what_its_options_refer_to_and_the_options_of_plugins() {
    let options = "{DEFAULT: {host: north, my_ip: 192.0.2.1}, mine: {speed: 3}, cinder: {timeout: 7},
        placement: {region_name: $host, auth_section: elsewhere}, elsewhere: {username: me}}";
    let project = Project::full();
    project.settings("uncheckedOptions: [mine/*]").spec(&format!("services: {{nova: {{extraConfig: {options}}}}}"));
    let output = project.render();
    let config = text(&output.get("ConfigMap", "cloud-nova-job-options")["data"]["nova.conf"]);
    for line in ["host = north", "speed = 3", "username = me"] {
        assert!(config.contains(line), "{line} is not in {config}");
    }
    assert!(!config.contains("my_ip") && !config.contains("timeout = 7"), "{config}");
}

#[test]
fn no_job_has_a_ttl() {
    for job in Project::full().render().all("Job") {
        assert_eq!(job["spec"].get("ttlSecondsAfterFinished"), None, "{}", name(job));
    }
}

#[test]
fn no_jobs_pod_matches_a_service_or_a_disruption_budget() {
    let output = Project::full().render();
    let services = output.all("Service").into_iter().filter(|service| service["apiVersion"] == "v1");
    let budgets =
        output.all("PodDisruptionBudget").into_iter().map(|budget| &budget["spec"]["selector"]["matchLabels"]);
    for selector in services.map(|service| &service["spec"]["selector"]).chain(budgets) {
        let labels = selector.as_object().unwrap();
        let selects = |object: &&Value| {
            labels.iter().all(|(key, value)| pod_template(object)["metadata"]["labels"][key] == *value)
        };
        let kinds: Vec<_> = output.objects.values().filter(selects).map(|object| text(&object["kind"])).collect();
        // The others select by a label that Kubernetes or an operator sets.
        let is_ours = labels.contains_key("app.kubernetes.io/instance");
        assert!(matches!((is_ours, &kinds[..]), (true, ["Deployment" | "StatefulSet"]) | (false, [])), "{selector}");
    }
}

#[test]
fn every_config_map_and_account_that_a_pod_names_is_rendered() {
    let output = Project::full().render();
    let exists =
        |kind, wanted: &Value| wanted.is_null() || output.all(kind).iter().any(|object| name(object) == wanted);
    for (path, template) in output.pod_templates() {
        assert!(exists("ServiceAccount", &template["spec"]["serviceAccountName"]), "{path}");
        assert!(
            items(&template["spec"]["volumes"]).iter().all(|volume| exists("ConfigMap", &volume["configMap"]["name"])),
            "{path}"
        );
    }
}

#[test]
fn every_cron_job_forbids_overlap_and_has_a_deadline() {
    for cron_job in Project::full().render().all("CronJob") {
        assert_eq!(cron_job["spec"]["concurrencyPolicy"], "Forbid");
        assert!(cron_job["spec"]["jobTemplate"]["spec"]["activeDeadlineSeconds"].is_u64(), "{}", name(cron_job));
    }
}

#[test]
fn a_tasks_knobs_change_its_cron_job_and_restart_nothing() {
    let project = Project::full();
    let before = project.render();
    let knobs = "{schedule: '5 4 * * *', suspend: true, retentionDays: 17, maxRows: 4321}";
    let after = project.spec(&format!("services: {{glance: {{dbPurge: {knobs}}}}}")).render();
    assert_eq!(before.changed(&after), ["forgec.lock", after.path("CronJob", "cloud-glance-db-purge")]);
    let cron_job = after.get("CronJob", "cloud-glance-db-purge");
    assert_eq!(schedule(&after, "glance-db-purge"), "5 4 * * *");
    assert_eq!(cron_job["spec"]["suspend"], true);
    assert!(cron_job.to_string().contains("--age_in_days 17 --max_rows 4321"));
}

#[test]
fn a_rotation_interval_that_cron_can_keep_is_kept_exactly() {
    for (interval, expected) in [("24h", "0 0 * * *"), ("1440m", "0 0 * * *"), ("168h0m0s", "0 0 * * 0")] {
        let output =
            Project::small().spec(&format!("services: {{keystone: {{rotationInterval: {interval}}}}}")).render();
        assert_eq!(schedule(&output, "keystone-fernet-rotate"), expected);
        assert_eq!(schedule(&output, "keystone-credential-rotate"), expected);
    }
}

#[test]
fn any_other_rotation_interval_is_refused_and_not_rounded() {
    for (interval, code) in [("720h", "service-rule"), ("24h500ms", "service-rule"), ("7d", "invalid-value")] {
        let change = format!("services: {{keystone: {{rotationInterval: {interval}}}}}");
        Project::small().spec(&change).refused(&[code]).says("spec.services.keystone.rotationInterval");
    }
}

#[test]
fn frequent_rotation_keeps_enough_keys_for_the_oldest_token() {
    let keystone = "{fernet: {rotationSchedule: '0 * * * *'}, extraConfig: {token: {expiration: '7200'}}}";
    let output = Project::small().spec(&format!("services: {{keystone: {keystone}}}")).render();
    let keys: u32 = output.option("keystone", "fernet_tokens", "max_active_keys").unwrap().parse().unwrap();
    assert!(keys >= (7200 + 172_800) / 3600 + 2, "{keys}");
}

#[test]
fn a_name_one_past_the_budget_is_refused_and_the_message_names_the_budget() {
    let named = |length: usize| {
        let project = Project::core();
        project.edit(PLANE, &json!({"metadata": {"name": "n".repeat(length)}}));
        project
    };
    let message = named(63).refused(&["name-too-long"]).stderr;
    let budget = message.split("can have at most ").nth(1).unwrap().lines().next().unwrap().parse().unwrap();
    assert_eq!(named(budget).render().all("CronJob").into_iter().map(|cron_job| name(cron_job).len()).max(), Some(52));
    named(budget + 1).refused(&["name-too-long"]).says(&format!("at most {budget}\n")).says("metadata.name");
}

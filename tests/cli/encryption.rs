//! TLS inside a plane, and the move to it.

use serde_json::json;

use crate::support::{Output, Project, items, name, pod_template, text};

fn with_mode<'a>(project: &'a Project, mode: &str) -> &'a Project {
    project.settings(&format!("tls: {{mode: {mode}}}"))
}

fn diff_says(project: &Project, words: &str) {
    let plan = project.run(&["diff"]).exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(plan.contains(words), "{plan}");
}

fn sidecars<'a>(output: &'a Output, kind: &str, workload: &str) -> Vec<&'a str> {
    let pod = &pod_template(output.get(kind, workload))["spec"];
    items(&pod["initContainers"]).iter().map(|container| text(&container["name"])).collect()
}

#[test]
fn by_default_no_config_and_no_catalog_row_has_a_plain_url_of_the_plane() {
    let output = Project::full().render();
    for (path, content) in output.files.iter().filter(|(path, _)| !path.contains("/rabbitmqcluster-")) {
        let plain = content.split("http://").skip(1).filter_map(|rest| rest.split([':', '/']).next());
        assert_eq!(plain.filter(|host| host.ends_with(".svc")).collect::<Vec<_>>(), [""; 0], "{path}");
    }
    assert_eq!(output.option("nova", "oslo_messaging_rabbit", "ssl").as_deref(), Some("true"));
    let logins = output.all("User").into_iter().filter(|user| user["spec"].get("mariaDbRef").is_some());
    assert_eq!(logins.map(|user| &user["spec"]["require"]["ssl"]).collect::<Vec<_>>(), [true; 8]);
    assert!(
        items(&output.get("Certificate", "openstack-db-tls")["spec"]["dnsNames"])
            .contains(&json!("openstack-db-client"))
    );
}

#[test]
fn a_route_leads_to_a_service_whose_certificate_the_gateway_can_check() {
    let output = Project::full().render();
    for route in output.all("HTTPRoute") {
        let backend = text(&route["spec"]["rules"][0]["backendRefs"][0]["name"]);
        let policy = &output.get("BackendTLSPolicy", name(route))["spec"];
        assert_eq!(policy["targetRefs"][0]["name"], backend);
        assert_eq!(output.get("Certificate", backend)["spec"]["dnsNames"], json!([policy["validation"]["hostname"]]));
        output.get("ConfigMap", text(&policy["validation"]["caCertificateRefs"][0]["name"]));
    }
    assert!(output.has("HTTPRoute"));
}

#[test]
fn only_the_pods_that_need_a_sidecar_get_it_and_none_mounts_the_key_of_the_ca() {
    let output = Project::full().render();
    assert_eq!(sidecars(&output, "Deployment", "cloud-keystone"), ["api-proxy"]);
    assert_eq!(sidecars(&output, "Deployment", "cloud-nova-conductor"), ["trust", "api-proxy"]);
    assert_eq!(sidecars(&output, "Deployment", "cloud-cinder-scheduler"), ["trust"]);
    assert_eq!(sidecars(&output, "DaemonSet", "general-nova-compute"), ["trust"]);
    assert_eq!(sidecars(&output, "Job", "cloud-nova-db-sync"), ["trust"]);
    assert!(output.get("NetworkPolicy", "cloud-nova-db-sync").to_string().contains("cloud-placement"));
    assert_eq!(sidecars(&output, "Job", "cloud-keystone-db-sync"), [""; 0]);
    assert!(!output.pod_templates().values().any(|pod| pod.to_string().contains("\"cloud-ca\"")));
}

#[test]
fn a_service_in_another_namespace_gets_copies_of_its_own_certificate_only() {
    let output = Project::full().spec("services: {cinder: {namespace: {name: storage}}}").render();
    assert_eq!(output.get("Certificate", "cloud-cinder-tls.storage")["metadata"]["namespace"], "openstack");
    let readable = &output.get("Role", "storage-tls-given-secrets")["rules"][0]["resourceNames"];
    assert!(
        items(readable).contains(&json!("cloud-cinder-tls.storage"))
            && items(readable).contains(&json!("cloud-trusted-ca"))
    );
    assert!(!items(readable).contains(&json!("cloud-ca")) && !items(readable).contains(&json!("cloud-nova-tls")));
}

#[test]
fn the_users_issuer_takes_the_place_of_the_planes_ca_and_a_change_of_it_must_be_confirmed() {
    let project = Project::small();
    project.render();
    project
        .commit()
        .settings("tls: {issuerRef: {kind: ClusterIssuer, name: company}, caBundleSecretRef: {name: roots}}");
    project.refused(&["unconfirmed"]).says("both CAs");

    let output = project.settings("confirmChanges: [tls.issuerRef]").render();
    assert!(!output.has("Issuer"));
    assert_eq!(output.get("Certificate", "cloud-keystone-tls")["spec"]["issuerRef"]["name"], "company");
    assert!(output.files["README.md"].contains("`roots`"));
}

#[test]
fn the_brokers_nodes_trust_every_ca_of_the_bundle_and_ask_no_client_for_a_certificate() {
    let output = Project::full().settings("tls: {caBundleSecretRef: {name: roots, key: all.pem}}").render();
    let broker = &output.get("RabbitmqCluster", "openstack-rabbitmq")["spec"];
    let pod = &broker["override"]["statefulSet"]["spec"]["template"]["spec"];
    assert_eq!(
        pod["volumes"][0]["projected"]["sources"],
        json!([{"secret": {"name": "roots", "items": [{"key": "all.pem", "path": "ca.crt"}]}}])
    );
    let folder = text(&pod["containers"][0]["volumeMounts"][0]["mountPath"]);
    assert!(text(&broker["rabbitmq"]["envConfig"]).contains(&format!("client_cacertfile {folder}/ca.crt")));
    assert_eq!(broker["tls"], json!({"secretName": "openstack-rabbitmq-tls"}));
}

#[test]
fn an_issuer_that_comes_or_goes_with_tls_needs_no_confirmation() {
    let project = Project::small();
    with_mode(&project, "Disabled").render();
    let offered = project.commit().settings("tls: {mode: Offered, issuerRef: {kind: Issuer, name: company}}").render();
    assert_eq!(offered.get("Certificate", "cloud-keystone-tls")["spec"]["issuerRef"]["name"], "company");
    let disabled = project.commit().settings("tls: {mode: Disabled, issuerRef: null}").render();
    assert!(!disabled.files["forgec.lock"].contains("tls.issuerRef"));
}

#[test]
fn a_running_plane_moves_one_step_at_a_time_and_diff_names_the_next() {
    let project = Project::full();
    with_mode(&project, "Disabled").render();
    with_mode(project.commit(), "Required").refused(&["step-skipped"]).says("`Offered`, then `Used`, then `Required`");

    diff_says(with_mode(&project, "Offered"), "go on with the TLS mode `Used`");
    let offered = project.render();
    assert!(text(&offered.get("Endpoint", "cloud-nova-internal")["spec"]["resource"]["url"]).starts_with("http:"));

    diff_says(with_mode(project.commit(), "Used"), "go on with the TLS mode `Required`");
    let used = project.render();
    diff_says(with_mode(project.commit(), "Required"), "plain Services only redirect");
    let required = project.render();
    assert_eq!(required.pod_templates(), used.pod_templates());
    for (kind, name) in [("MariaDB", "openstack-db"), ("RabbitmqCluster", "openstack-rabbitmq")] {
        assert_eq!(required.get(kind, name), offered.get(kind, name));
    }

    with_mode(project.commit(), "Disabled").refused(&["step-skipped"]).says("`Used`, then `Offered`, then `Disabled`");
    for mode in ["Used", "Offered"] {
        diff_says(with_mode(&project, mode), "one step back");
        project.render();
        project.commit();
    }
    diff_says(with_mode(&project, "Disabled"), "restart the services");
}

#[test]
fn the_job_that_restarts_a_brokers_nodes_runs_at_the_first_step_and_may_touch_only_them() {
    let project = Project::full();
    let job = |output: &Output| output.get("Job", "openstack-rabbitmq-switch").clone();
    let disabled = with_mode(&project, "Disabled").render();
    let offered = with_mode(project.commit(), "Offered").render();
    assert_ne!(name(&job(&disabled)), name(&job(&offered)));
    assert_eq!(job(&with_mode(project.commit(), "Used").render()), job(&offered));

    let pods = [0, 1, 2].map(|number| format!("openstack-rabbitmq-server-{number}"));
    assert_eq!(offered.get("Role", "openstack-rabbitmq-switch")["rules"][1]["resourceNames"], json!(pods));
}

#[test]
fn galeras_members_encrypt_in_every_mode_and_a_job_waits_for_their_new_certificate() {
    let project = Project::full();
    let disabled = with_mode(&project, "Disabled").render();
    let offered = with_mode(project.commit(), "Offered").render();
    let spec = |output: &Output| output.get("MariaDB", "openstack-db")["spec"].clone();
    assert_eq!(spec(&disabled)["tls"], json!({"enabled": true, "galeraSSTEnabled": true}));
    assert_eq!(spec(&disabled)["galera"]["providerOptions"], json!({"socket.dynamic": "false"}));
    assert_eq!(spec(&disabled)["myCnf"], spec(&offered)["myCnf"]);

    assert!(!disabled.all("Job").iter().any(|job| name(job).starts_with("openstack-db-tls-check")));
    let pod = &pod_template(offered.get("Job", "openstack-db-tls-check"))["spec"];
    let hosts = [0, 1, 2].map(|number| json!(format!("openstack-db-{number}.openstack-db-internal.openstack.svc")));
    assert!(items(&pod["containers"][0]["command"]).ends_with(&hosts), "{pod}");
    let ca = json!({"name": "openstack-db-tls", "items": [{"key": "ca.crt", "path": "ca.crt"}]});
    assert_eq!(pod["volumes"][0]["projected"]["sources"], json!([{"secret": ca}]));
}

#[test]
fn on_the_way_back_a_job_lets_each_login_connect_without_tls() {
    let project = Project::small();
    let used = with_mode(project.spec("services: {placement: {}}"), "Used").render();
    assert!(!used.all("Job").iter().any(|job| name(job).contains("plain-logins")));

    let offered = with_mode(project.commit(), "Offered").render();
    let pod = &pod_template(offered.get("Job", "openstack-db-plain-logins"))["spec"];
    let statement = "ALTER USER IF EXISTS 'cloud-keystone'@'%', 'cloud-placement'@'%' REQUIRE NONE";
    assert_eq!(items(&pod["containers"][0]["command"]).last(), Some(&json!(statement)));
}

#[test]
fn a_plane_of_the_first_release_gets_neither_default_unasked() {
    let project = Project::small();
    let lock = &project.render().files["forgec.lock"];
    let old: String =
        lock.split_inclusive('\n').filter(|line| !line.contains("tls.") && !line.contains("networkPolicies")).collect();
    let refusal = project.write("out/test/forgec.lock", old).refused(&["step-skipped", "step-skipped"]);
    refusal.says("`tls: {mode: Disabled}`").says("`networkPolicies: {enabled: false}`");

    let output = project.settings("{tls: {mode: Disabled}, networkPolicies: {enabled: false}}").render();
    assert!(!output.has("Issuer") && sidecars(&output, "Deployment", "cloud-keystone").is_empty());
}

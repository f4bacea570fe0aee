//! An external Keystone, registrations, and identity backends.

use serde_json::json;

use crate::fixture::{changing, file_of, fixture, reports};
use crate::support::{Project, items, name, pod_template, text, yaml};

fn with_document(of: &'static str, document: &'static str) -> impl Fn(&str) -> Project {
    move |change| {
        let project = fixture(of);
        project.document(document, change);
        project
    }
}

#[test]
fn with_an_external_keystone_nothing_serves_and_korc_gets_its_url_and_ca() {
    let output = fixture("external").render();
    assert!(!output.has("Deployment") && !output.has("MariaDB"));
    assert!(output.all("Job").iter().all(|job| name(job).contains("-register-")));
    let clouds = &output.get("ExternalSecret", "k-orc-clouds-yaml")["spec"]["target"]["template"]["data"];
    for line in
        ["endpoint_type: public", r#"auth_url: "https://identity.example.com/v3""#, r#"user_domain_name: "operators""#]
    {
        assert!(text(&clouds["clouds.yaml"]).contains(line), "{line}");
    }
    assert!(clouds["cacert"].is_string() && output.files["README.md"].contains("| `their-ca` | `ca.crt` |"));
    let import = &output.get("Service", "theirs-identity-service")["spec"]["import"];
    assert_eq!(import["filter"], json!({"type": "identity", "name": "keystone"}));
    let stages: Vec<_> = output.all("Kustomization").into_iter().map(name).collect();
    let mut edges = output.all("Kustomization").into_iter().flat_map(|stage| items(&stage["spec"]["dependsOn"]));
    assert!(edges.all(|edge| stages.contains(&text(&edge["name"]))));
}

#[test]
fn an_external_keystone_takes_no_settings_for_what_is_not_run() {
    let cases = [
        ("services: {keystone: {external: null}}", "spec.services.keystone.external"),
        ("services: {keystone: {external: {authURL: 'http://plain.test'}}}", "spec.services.keystone.external.authURL"),
        ("services: {keystone: {fernet: {suspend: true}}}", "spec.services.keystone.fernet"),
        ("services: {placement: {}}", "spec.services.placement"),
        ("sizing: {profile: Minimal}", "spec.sizing"),
    ];
    reports("error", changing(|| fixture("external")), &cases);
}

#[test]
fn who_runs_keystone_cannot_change() {
    let project = Project::small();
    project.render();
    project.spec("services: {keystone: {extraConfig: null, mode: External, external: {authURL: 'https://k.test'}}}");
    project.refused(&["frozen"]).says("spec.services.keystone.mode");
}

#[test]
fn a_store_of_the_users_replaces_the_rendered_one_and_still_gets_a_policy() {
    let output = Project::small().spec("secretStoreRef: {name: ours}").render();
    assert!(!output.files.values().any(|file| file.contains("openbao-tenant-store")));
    assert_eq!(
        output.all("PushSecret")[0]["spec"]["secretStoreRefs"],
        json!([{"kind": "ClusterSecretStore", "name": "ours"}])
    );
    assert!(
        output.files["openbao/policies/forgec.openstack.cloud.openstack.eso-tenant-auth.hcl"]
            .contains("/cloud-keystone/admin")
    );
    output.get("Certificate", "eso-tenant-client-tls");
}

#[test]
fn a_tenant_gets_its_own_password_and_no_other() {
    let output = fixture("placed").render();
    let template =
        &output.within("placed-tenant", "ExternalSecret", "billing-credentials")["spec"]["target"]["template"];
    let clouds = yaml(&text(&template["data"]["clouds.yaml"]).replace("{{ .password | toJson }}", "x"));
    assert_eq!(clouds["clouds"]["admin"]["auth"]["username"], "billing");
    let policy = &output.files["openbao/policies/forgec.placed.far.placed-tenant.eso-tenant-auth.hcl"];
    assert!(
        policy.lines().filter(|line| line.starts_with("path")).all(|line| line.contains("/placed-tenant/billing/"))
    );
    let user = output.all("User").into_iter().find(|user| user["spec"]["resource"]["name"] == "billing").unwrap();
    for (kind, field) in [("ExternalSecret", "passwordRef"), ("Project", "defaultProjectRef"), ("Domain", "domainRef")]
    {
        output.within("placed", kind, text(&user["spec"]["resource"][field]));
    }
}

#[test]
fn a_registration_needs_leave_and_cannot_take_over_the_planes_own_rows() {
    let allowed = "spec.korc.serviceRegistrations.allowedNamespaces";
    reports("error", changing(|| fixture("placed")), &[("korc: null", allowed)]);
    let cases = [
        ("controlPlaneRef: {namespace: null}", "spec.controlPlaneRef"),
        ("{catalog: null, account: null}", "spec"),
        ("catalog: {serviceType: identity}", "spec.catalog.serviceType"),
        ("catalog: {serviceName: glance}", "spec.catalog.serviceName"),
        ("account: {userName: Admin}", "spec.account.userName"),
    ];
    reports("error", with_document("placed", "billing"), &cases);
}

#[test]
fn the_proxy_is_the_only_way_in_and_sees_none_of_keystones_secrets() {
    let output = fixture("federated").render();
    let pod = &pod_template(output.get("Deployment", "login"))["spec"];
    assert!(items(&pod["containers"][0]["command"]).contains(&json!("--http=127.0.0.1:5001")));
    let [writer, proxy] = items(&pod["initContainers"]) else { panic!("{pod}") };
    assert_eq!([&writer["restartPolicy"], &proxy["restartPolicy"]], [&json!(null), &json!("Always")]);
    let mounts: Vec<_> = items(&proxy["volumeMounts"]).iter().map(|mount| text(&mount["name"])).collect();
    assert!(proxy["env"].is_null() && mounts == ["proxy-config", "tmp"]);
}

#[test]
fn a_provider_is_registered_after_the_rollout_and_retired_before_it_even_when_it_was_the_last() {
    assert!(fixture("federated").render().path("Job", "login-register-providers").starts_with("keystone/finish/"));
    let output = Project::small().render();
    assert!(
        output.get("Job", "cloud-keystone-db-sync").to_string().contains("--setup=python3 /opt/forgec/retire.py\"")
    );
}

#[test]
fn horizon_offers_the_providers_and_domains_and_keystone_trusts_it() {
    let (project, backends) = (Project::small(), fixture("federated"));
    for backend in ["directory", "partners"] {
        project
            .write(&file_of(backend), backends.read(&file_of(backend)))
            .document(backend, "keystoneRef: {name: cloud-keystone}");
    }
    project.spec(
        "services: {keystone: {publicEndpoint: 'https://k.test/v3'}, horizon: {publicEndpoint: 'https://h.test'}}",
    );
    let output = project.render();
    for line in [
        r#"WEBSSO_CHOICES = [["credentials", "Keystone Credentials"], ["partners_openid", "partners"]]"#,
        r#"WEBSSO_IDP_MAPPING = {"partners_openid": ["partners", "openid"]}"#,
        r#"WEBSSO_KEYSTONE_URL = "https://k.test/v3""#,
        "WEBSSO_USE_HTTP_REFERER = False",
        "OPENSTACK_KEYSTONE_MULTIDOMAIN_SUPPORT = True",
    ] {
        assert!(output.config("horizon").contains(line), "{line}");
    }
    assert_eq!(output.option("keystone", "federation", "trusted_dashboard").unwrap(), "https://h.test/auth/websso/");
}

#[test]
fn a_backend_that_could_not_work_is_refused_at_its_field() {
    let cases = [
        ("keystoneRef: {name: other}", "spec.keystoneRef.name"),
        ("domain: {name: DEFAULT}", "spec.domain.name"),
        ("domain: {name: Staff}", "spec.domain.name"),
        ("mappings: null", "spec.mappings"),
        ("mappings: [{remote: [{type: QUERY_STRING}], local: [{groups: a}]}]", "spec.mappings[0].remote[0].type"),
        (
            "mappings: [{remote: [{type: HTTP_A, anyOneOf: [a], whitelist: [b]}], local: [{groups: a}]}]",
            "spec.mappings[0].remote",
        ),
        ("oidc: {providerMetadataURL: 'https://m.test'}", "spec.oidc"),
        ("oidc: {endpoints: {introspectionEndpoint: null}}", "spec.oidc.endpoints.introspectionEndpoint"),
        ("groups: [{name: a, roleAssignments: [{role: reader}]}]", "spec.groups[0].roleAssignments"),
    ];
    reports("error", with_document("federated", "partners"), &cases);
    let run =
        fixture("federated").document("directory", "extraOptions: {password: hunter2}").refused(&["service-rule"]);
    assert!(!run.stderr.contains("hunter2"));
}

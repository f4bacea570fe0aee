//! Services in other namespaces and on other clusters, their own servers, and TLS to the database.

use serde_json::json;

use crate::fixture::{changing, fixture, reports};
use crate::support::{Project, items, name, text};

#[test]
fn servers_and_the_store_follow_a_service_and_only_a_managed_namespace_is_rendered() {
    let output = fixture("placed").render();
    let namespaces: Vec<_> = output.all("Namespace").into_iter().map(name).collect();
    assert_eq!(namespaces, ["placed-identity", "placed-volumes", "placed"]);
    for kind in
        [("MariaDB", "openstack-db"), ("StatefulSet", "openstack-memcached"), ("SecretStore", "openbao-tenant-store")]
    {
        output.within("placed-identity", kind.0, kind.1);
    }
    let at_home =
        |kind| output.all(kind).into_iter().filter(|object| object["metadata"]["namespace"] == "placed").map(name);
    assert_eq!(at_home("MariaDB").collect::<Vec<_>>(), ["far-barbican-db"]);
    assert_eq!(at_home("StatefulSet").collect::<Vec<_>>(), ["far-barbican-cache", "far-horizon-cache"]);
    assert!(output.files["README.md"].contains("- the Namespace `placed-images`;"));
}

#[test]
fn the_administrators_password_reaches_only_the_plane_and_keystone() {
    let output = fixture("placed").render();
    let is_korc = |object: &&serde_json::Value| text(&object["apiVersion"]).starts_with("openstack.k-orc.cloud/");
    assert!(output.objects.values().filter(is_korc).all(|object| object["metadata"]["namespace"] == "placed"));
    output.within("placed", "ExternalSecret", "k-orc-clouds-yaml");
    let [here, there] = ["placed", "placed-volumes"]
        .map(|namespace| output.within(namespace, "ExternalSecret", "far-cinder-credentials"));
    assert_eq!(here["spec"]["data"], there["spec"]["data"]);
    let readers =
        output.files.iter().filter(|(path, text)| path.ends_with(".hcl") && text.contains("/far-keystone/admin"));
    let readers: Vec<_> = readers.map(|(path, _)| path.split('.').nth(3).unwrap()).collect();
    assert_eq!(readers, ["placed-identity", "placed"]);
}

#[test]
fn the_brokers_shared_login_is_delivered_by_a_right_to_that_one_secret() {
    let output = fixture("placed").spec("infrastructure: {messaging: {logins: Shared}}").render();
    let (secret, store) = ("openstack-rabbitmq-default-user", "placed-volumes-broker-given-secrets");
    assert_eq!(output.within("placed-volumes", "ExternalSecret", secret)["spec"]["secretStoreRef"]["name"], store);
    assert_eq!(output.within("placed", "Role", store)["rules"][0]["resourceNames"], json!([secret]));
    assert_eq!(output.within("placed", "RoleBinding", store)["subjects"][0]["namespace"], "placed-volumes");
    assert!(!output.files["README.md"].contains(secret));
}

#[test]
fn compute_nodes_read_novas_passwords_from_openbao_when_nova_has_moved() {
    let output = Project::full().spec("services: {nova: {namespace: {name: compute}}}").render();
    let copies = output.all("ExternalSecret").into_iter().filter(|secret| name(secret).contains("-from-cloud-nova-"));
    let stores: Vec<_> = copies.map(|secret| text(&secret["spec"]["secretStoreRef"]["name"])).collect();
    assert_eq!(stores, ["openbao-tenant-store"; 2]);
    assert!(!output.files["README.md"].contains("| `cloud-nova-"));
}

#[test]
fn a_placed_service_is_applied_through_its_kubeconfig_and_talks_over_public_urls() {
    let output = fixture("placed").render();
    for stage in output.all("Kustomization") {
        let is_far = name(stage) == "placed-infra-edge"
            || (name(stage).contains("glance") && !name(stage).ends_with("identity"));
        assert_eq!(stage["spec"]["kubeConfig"]["secretRef"]["name"] == "edge", is_far, "{}", name(stage));
    }
    assert_eq!(output.get("Kustomization", "placed-glance-base")["spec"]["dependsOn"][0]["name"], "placed-infra-edge");
    let config = output.file("far-glance", "glance-api.conf");
    assert!(
        config.contains("auth_url = https://identity.example.com/v3\n")
            && config.contains("\ninterface = public\n")
            && !config.contains("far-keystone")
    );
    assert_eq!(output.get("Endpoint", "far-glance-internal")["spec"]["resource"]["url"], "https://images.example.com");
    assert!(output.file("far-cinder", "cinder.conf").contains("glance_api_servers = https://images.example.com\n"));

    let vault = &output.within("placed-images", "SecretStore", "openbao-tenant-store")["spec"]["provider"]["vault"];
    assert_eq!(
        (&vault["server"], &vault["auth"]["kubernetes"]["mountPath"]),
        (&json!("https://bao.example.com"), &json!("kubernetes/edge"))
    );
    let role = text(&vault["auth"]["kubernetes"]["role"]);
    assert!(output.files.contains_key(&format!("openbao/clusters/edge/policies/{role}.hcl")));
    assert!(
        !output.files.contains_key(&format!("openbao/policies/{role}.hcl")) && !role.starts_with("forgec.placed.far.")
    );
}

#[test]
fn exactly_the_pods_that_get_a_database_url_get_its_certificates() {
    let tls = "{caBundleSecretRef: {name: ca}, clientCertSecretRef: {name: cloud-keystone-db-client}}";
    let output = Project::full().spec(&format!("infrastructure: {{database: {{tls: {tls}}}}}")).render();
    let mut with_tls = 0;
    for (path, template) in output.pod_templates() {
        let container = &template["spec"]["containers"][0];
        let sources = items(&container["env"]).iter().map(|variable| &variable["valueFrom"]["secretKeyRef"]);
        let urls: Vec<_> = sources
            .filter(|source| source["name"].as_str().is_some_and(|name| name.ends_with("-db-connection")))
            .collect();
        assert!(urls.iter().all(|url| text(&url["key"]).starts_with("connection-verify-ca")), "{path}");
        let is_mounted = items(&container["volumeMounts"]).iter().any(|mount| mount["mountPath"] == "/etc/db-tls");
        assert_eq!(is_mounted, !urls.is_empty(), "{path}");
        with_tls += usize::from(is_mounted && path.contains("job-"));
    }
    assert!(with_tls >= 14, "{with_tls}");
    let urls = &output.get("ExternalSecret", "cloud-nova-api-db-connection")["spec"]["target"]["template"]["data"];
    assert!(text(&urls["connection-verify-ca"]).ends_with("&ssl_key=/etc/db-tls/tls.key&ssl_check_hostname=false"));
    assert!(text(&urls["connection"]).ends_with("?charset=utf8"), "pods from before TLS must still start");
    assert_eq!(output.get("MariaDB", "openstack-db")["spec"]["tls"]["required"], true);
    assert!(
        output.files["README.md"].contains("| `ca` | `ca.crt` |") && !output.files["README.md"].contains("db-client")
    );
}

#[test]
fn what_cannot_be_reached_or_contradicts_another_service_is_refused_at_its_field() {
    let cases = [
        ("services: {horizon: {namespace: {name: placed}}}", "spec.services.horizon.namespace.name"),
        (
            "services: {horizon: {namespace: {name: placed-volumes, lifecycle: External}}}",
            "spec.services.horizon.namespace.lifecycle",
        ),
        (
            "services: {horizon: {namespace: {name: placed-images, lifecycle: External}}}",
            "spec.services.horizon.targetClusterRef",
        ),
        ("services: {glance: {namespace: null}}", "spec.services.glance.namespace"),
        ("services: {glance: {publicEndpoint: null}}", "spec.services.glance.publicEndpoint"),
        ("services: {keystone: {gateway: null}}", "spec.services.keystone.publicEndpoint"),
        ("services: {keystone: {caBundleSecretRef: {name: ca}}}", "spec.services.keystone.caBundleSecretRef"),
        (
            "services: {cinder: {targetClusterRef: {name: edge}, publicEndpoint: 'https://v.test'}}",
            "spec.services.cinder.targetClusterRef",
        ),
        ("services: {keystone: {dedicatedBackingServices: {}}}", "spec.services.keystone.dedicatedBackingServices"),
        (
            "services: {barbican: {dedicatedBackingServices: {database: {clusterRef: {name: openstack-db}}}}}",
            "spec.services.barbican.dedicatedBackingServices.database.clusterRef.name",
        ),
        ("namespaceAssignments: [{namespace: a}, {namespace: a}]", "spec.namespaceAssignments[1]"),
    ];
    reports("error", changing(|| fixture("placed")), &cases);
}

#[test]
fn suspending_the_plane_changes_only_its_flux_stages() {
    let project = Project::small();
    let (before, after) = (project.render(), project.spec("suspend: true").render());
    assert!(after.all("Kustomization").iter().all(|stage| stage["spec"]["suspend"] == true));
    assert!(before.changed(&after).iter().all(|path| path.starts_with("flux/")));
}

//! The fields of Glance, Barbican and Horizon, and the sizing rules that need merged values.

use crate::fixture::{changing, fixture, reports};
use crate::support::{PLANE, Project, built_in_services, pod_template, repository_file};

#[test]
fn glances_fields_reach_its_config_its_pod_and_keystone() {
    let output = fixture("placed").render();
    for line in [
        "image_import_plugins = [image_decompression,image_conversion,inject_image_metadata]",
        "inject = origin:imported",
        "output_format = qcow2",
        "kubernetes.default.svc.cluster.local,intranet.example.com]",
        "image_cache_max_size = 17179869184",
        "system_scope = all",
        "use_keystone_limits = true",
    ] {
        assert!(output.file("far-glance", "glance-api.conf").contains(&format!("{line}\n")), "{line}");
    }
    assert!(output.file("far-glance", "glance-api-paste.ini").contains("context cache rootapp"));
    let pod = &pod_template(output.get("Deployment", "far-glance"))["spec"];
    assert_eq!(pod["initContainers"][1]["name"], "cache-maintenance");
    assert_eq!(pod["volumes"].to_string().matches(r#""sizeLimit":"50Gi""#).count(), 2);
    assert!(output.get("Job", "far-keystone-register-limits").to_string().contains(r#"image_size_total\":102400"#));
}

#[test]
fn an_external_store_takes_its_login_from_the_users_secret_and_renders_no_openbao() {
    let output = fixture("placed").render();
    assert!(!output.has("OpenBaoCluster"));
    assert!(
        output
            .file("far-barbican", "barbican.conf")
            .contains("# approle_role_id comes from OS_VAULT_PLUGIN__APPROLE_ROLE_ID")
    );
    assert!(output.files["README.md"].contains("| `approle` | `role-id`, `secret-id` |"));
}

#[test]
fn sessions_in_the_cache_do_not_depend_on_the_image() {
    let output = fixture("placed").render();
    let settings = output.file("far-horizon", "local_settings.py");
    assert!(settings.contains("backends.cache\"") && settings.contains("SESSION_CACHE_ALIAS = \"sessions\""));
    assert_eq!(settings.matches("KEY_PREFIX").count(), 1);
}

#[test]
fn values_that_a_service_could_not_use_are_refused_at_their_field() {
    let inject = |properties| format!("glance: {{importPlugins: {{injectMetadata: {{properties: {properties}}}}}}}");
    let properties = "glance.importPlugins.injectMetadata.properties";
    let cases = [
        ("glance: {importFiltering: {allowedHosts: [a.test]}}".to_owned(), "glance.importFiltering"),
        ("glance: {staging: {unbounded: true}}".to_owned(), "glance.staging"),
        ("glance: {staging: null}".to_owned(), "glance.staging.sizeLimit"),
        ("glance: {imageCache: {maintenanceInterval: 59s}}".to_owned(), "glance.imageCache.maintenanceInterval"),
        ("glance: {quotas: {imageStageTotal: 1G}}".to_owned(), "glance.quotas.imageStageTotal"),
        ("glance: {quotas: {imageSizeTotal: 2Pi}}".to_owned(), "glance.quotas.imageSizeTotal"),
        (inject("{'a:b': c}"), properties),
        (inject("{a: 'b,c'}"), properties),
        (inject("{a: \"b\\nc\"}"), properties),
        (inject("{a: ' b'}"), properties),
        ("barbican: {secretStore: {external: {url: 'http://v.test'}}}".to_owned(), "barbican.secretStore.external.url"),
        ("horizon: {extraConfig: {SESSION_ENGINE: x}}".to_owned(), "horizon.extraConfig[SESSION_ENGINE]"),
        ("horizon: {multiDomain: {enabled: true, domainDropdown: true}}".to_owned(), "horizon.multiDomain"),
    ];
    let cases = cases.map(|(change, field)| (format!("services: {{{change}}}"), format!("spec.services.{field}")));
    reports("error", changing(|| fixture("placed")), &cases.each_ref().map(|(change, field)| (&**change, &**field)));
}

#[test]
fn risky_or_idle_values_get_a_warning_at_their_field() {
    let cases = [
        (
            "services: {glance: {importFiltering: {allowedPorts: [80]}}}",
            "spec.services.glance.importFiltering.allowedPorts",
        ),
        (
            "services: {glance: {importFiltering: {disallowedPorts: [80]}}}",
            "spec.services.glance.importFiltering.disallowedPorts",
        ),
        ("services: {horizon: {publicEndpoint: 'http://h.test'}}", "spec.services.horizon.publicEndpoint"),
        ("infrastructure: {cache: {backend: dogpile.cache.pymemcache}}", "spec.infrastructure.cache.backend"),
        (
            "sizing: {keystone: {federationProxy: {resources: {limits: {cpu: 1}}}}}",
            "spec.sizing.keystone.federationProxy",
        ),
        (
            "services: {barbican: {dedicatedBackingServices: {cache: {backend: other}}}}",
            "spec.services.barbican.dedicatedBackingServices.cache.backend",
        ),
        ("namespaceAssignments: [{namespace: a}]", "spec.namespaceAssignments"),
    ];
    reports("warning", changing(|| fixture("placed")), &cases);
}

#[test]
fn an_autoscaler_whose_target_can_never_be_met_is_refused() {
    let sized = |target: &str, resources: &str| {
        format!("sizing: {{keystone: {{api: {{autoscaling: {{maxReplicas: 5, {target}}}, resources: {resources}}}}}}}")
    };
    let cpu = "spec.sizing.keystone.api.autoscaling.targetCPUUtilization";
    let cases = [
        (&*sized("targetCPUUtilization: 201", "{requests: {cpu: 100m}, limits: {cpu: 200m}}"), cpu),
        (&*sized("targetCPUUtilization: 101", "{limits: {cpu: 1}}"), cpu),
        (&*sized("targetMemoryUtilization: 101", "{}"), "spec.sizing.keystone.api.autoscaling.targetMemoryUtilization"),
        (
            &*sized("targetCPUUtilization: 50", "{requests: {cpu: 0}}"),
            "spec.sizing.keystone.api.resources.requests.cpu",
        ),
    ];
    reports("error", changing(Project::small), &cases);
    Project::small().spec(&sized("targetCPUUtilization: 200", "{requests: {cpu: 100m}, limits: {cpu: 200m}}")).render();
}

#[test]
fn a_servers_budget_merges_with_the_profiles_and_an_apis_replaces_it() {
    let profile = "{apiVersion: c5c3.io/v1alpha1, kind: SizingProfile, metadata: {name: site}, spec: {\
        cache: {podDisruptionBudget: {maxUnavailable: 2}}, keystone: {api: {podDisruptionBudget: {minAvailable: 2}}}}}";
    let own =
        "cache: {podDisruptionBudget: {enabled: true}}, keystone: {api: {podDisruptionBudget: {maxUnavailable: 1}}}";
    let project = Project::small();
    project.write("environments/test/profile.yaml", profile);
    let output = project.spec(&format!("sizing: {{profileRef: {{name: site}}, {own}}}")).render();
    assert_eq!(output.get("PodDisruptionBudget", "openstack-memcached-members")["spec"]["maxUnavailable"], 2);
    assert!(output.get("PodDisruptionBudget", "cloud-keystone")["spec"]["minAvailable"].is_null());
}

#[test]
fn what_a_service_requires_never_draws_a_warning_that_it_has_no_effect() {
    let has_no_idle_field = |project: &Project| !project.render().run.stderr.contains("no effect");
    for service in built_in_services().keys() {
        let example = repository_file(&format!("services/{service}/example/plane.yaml"));
        assert!(has_no_idle_field(Project::empty().write(PLANE, &example)), "{service}");
    }
    let rbd = "type: RBD, rbd: {pool: a, user: a, monitors: [a], keySecretRef: {name: a}}";
    let project = Project::full();
    project.spec(&format!("services: {{cinder: {{backends: [{{name: a, {rbd}}}], backupBackend: null}}}}"));
    assert!(has_no_idle_field(project.spec(&format!("services: {{cinder: {{backupBackend: {{name: b, {rbd}}}}}}}"))));
}

//! The rendered platform.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Output, Project, SETTINGS, SMALL, items, name, text, yaml};

const ON_GATEWAY: &str =
    "services: {keystone: {gateway: {parentRef: {name: public, namespace: gateways}, hostname: id.test}}}";
const OTHER: &str = "environments/other/plane.yaml";

fn parts(output: &Output) -> BTreeSet<&str> {
    output.files.keys().filter_map(|path| path.strip_prefix("platform/")?.split('/').next()).collect()
}

fn awaited<'a>(output: &'a Output, stage: &str) -> Vec<&'a str> {
    items(&output.get("Kustomization", stage)["spec"]["dependsOn"]).iter().map(|other| text(&other["name"])).collect()
}

/// Adds the environment `other`, with a broker and a route, to the cluster of `test`.
fn with_other<'a>(project: &'a Project, platform: &str) -> &'a Project {
    let mut plane = yaml(SMALL);
    let spec = json!({
        "infrastructure": {"messaging": {}},
        "services": {"heat": {"image": {"repository": "registry.test/heat", "tag": "2026.1"}}},
    });
    json_patch::merge(&mut plane, &json!({"metadata": {"namespace": "other"}, "spec": spec}));
    json_patch::merge(&mut plane["spec"], &yaml(&ON_GATEWAY.replace("id.test", "other.test")));
    let settings = format!(
        "{{apiVersion: forgec.dev/v1alpha1, kind: Environment, spec: {{cluster: test, platform: {platform}}}}}"
    );
    project.write(OTHER, format!("{plane}\n---\n{settings}\n"))
}

#[test]
fn a_plane_gets_only_the_parts_that_it_needs() {
    let project = Project::small();
    assert!(parts(&project.render()).is_empty());
    let output = project.settings("platform: {}").render();
    let needed = ["cert-manager", "external-secrets", "issuers", "mariadb-operator", "openbao"];
    assert_eq!(parts(&output), needed.into());
    assert_eq!(awaited(&output, "platform-openbao"), ["platform-cert-manager", "platform-issuers"]);
    assert_eq!(BTreeSet::from_iter(awaited(&output, "openstack-infra")).len(), needed.len());

    let output = project.spec(ON_GATEWAY).spec("services: {placement: {}}").render();
    assert_eq!(&parts(&output) - &needed.into(), ["gateway", "gateway-api", "k-orc", "traefik"].into());
}

#[test]
fn a_part_that_is_left_out_becomes_a_prerequisite() {
    let project = Project::small();
    let output = project.spec(ON_GATEWAY).settings("platform: {leaveOut: [cert-manager, gateway, openbao]}").render();
    assert_eq!(parts(&output), ["external-secrets", "mariadb-operator"].into());
    assert_eq!(awaited(&output, "platform-mariadb-operator"), [""; 0]);
    for needed in ["| cert-manager | 1.21 |", "the Gateway `gateways/public`", "the ClusterIssuer `openbao-ca-issuer`"]
    {
        assert!(output.files["README.md"].contains(needed), "{needed}");
    }
    assert!(!output.files.contains_key("openbao/setup.sh"));
}

#[test]
fn the_platform_never_stands_in_for_a_server_or_an_issuer_of_the_users() {
    let project = Project::small();
    let settings = "{platform: {gatewayIssuer: public}, openBao: {address: 'https://bao.test'},
        tls: {issuerRef: {kind: ClusterIssuer, name: company}}}";
    let output = project.spec(ON_GATEWAY).settings(settings).render();
    assert!(!output.has("ClusterIssuer") && !parts(&output).contains("openbao"));
    assert_eq!(output.get("Certificate", "public-certificate")["spec"]["issuerRef"]["name"], "public");
}

#[test]
fn a_setting_for_a_part_that_is_not_rendered_gets_a_warning() {
    Project::small().settings("platform: {gatewayIssuer: public}").render().run.says("the platform has no `gateway`");
}

#[test]
fn a_block_whose_fields_are_commented_out_gets_a_warning() {
    let project = Project::small();
    let settings = "apiVersion: forgec.dev/v1alpha1\nkind: Environment\nspec:\n  platform:\n    # leaveOut: []\n";
    project.write(SETTINGS, settings).render().run.says("`platform` has no value, so it is off");
    assert!(!project.write(SETTINGS, settings.replace("platform:", "platform: null")).render().run.warns("no-effect"));
}

#[test]
fn a_number_that_is_not_allowed_gets_those_that_are() {
    Project::small().settings("platform: {openBaoReplicas: 2}").run(&["check"]).exits(1).says("use one of `1`, `3`");
}

#[test]
fn listeners_that_would_take_the_same_requests_are_refused() {
    let route = |host: &str, listener: &str| {
        format!("{{gateway: {{parentRef: {{name: public, sectionName: {listener}}}, hostname: {host}.test}}}}")
    };
    let project = Project::small();
    project.settings("platform: {}");
    project.spec(&format!("services: {{keystone: {}, horizon: {}}}", route("id", "a"), route("web", "b"))).render();
    project.spec(&format!("services: {{horizon: {}}}", route("id", "b")));
    project.run(&["check"]).exits(1).says("the listeners `a` and `b`");
}

#[test]
fn without_its_traefik_the_gateway_needs_a_class() {
    let project = Project::small();
    let needs_class = ["[]", "[traefik]"].map(|parts| {
        let output = project.spec(ON_GATEWAY).settings(&format!("platform: {{leaveOut: {parts}}}")).render();
        output.files["README.md"].contains("the GatewayClass `traefik`, whose controller takes listeners on port 8443")
    });
    assert_eq!(needs_class, [false, true]);
}

#[test]
fn more_members_of_openbao_must_be_unsealed() {
    let project = Project::small();
    project.settings("platform: {openBaoReplicas: 1}").render();
    let diff = project.commit().settings("platform: {openBaoReplicas: 3}").run(&["diff"]).exits(0).stdout;
    assert!(diff.contains("After the merge, run `out/test/openbao/setup.sh KEYS`"), "{diff}");
}

#[test]
fn removing_the_platform_deletes_none_of_its_objects() {
    let project = Project::full();
    let output = project.settings("platform: {}").render();
    project.commit().settings("platform: null");
    let diff = yaml(&project.run(&["diff", "--format=json"]).exits(0).stdout);
    let effects = items(&diff["environments"][0]["effects"]);
    let count = |kind: &str| effects.iter().filter(|effect| effect["kind"] == kind).count();
    assert_eq!(count("orphan"), output.objects.keys().filter(|path| path.starts_with("platform/")).count());
    assert_eq!(count("delete"), parts(&output).len());
}

#[test]
fn adding_the_platform_asks_for_a_look_at_the_cluster() {
    let project = Project::small();
    project.render();
    let diff = project.commit().settings("platform: {}").run(&["diff"]).exits(0).stdout;
    assert!(diff.contains("run `forgec doctor test`") && diff.contains("openbao/setup.sh"), "{diff}");
}

#[test]
fn the_mirror_and_the_list_of_images_cover_the_platform() {
    let project = Project::small();
    let digest = format!("sha256:{}", "0".repeat(64));
    let images = format!("images: {{mirror: mirror.test, digests: {{'quay.io/openbao/openbao:2.6.2': '{digest}'}}}}");
    let output = project.settings("platform: {}").settings(&images).render();
    assert!(!output.run.warns("no-effect"));
    let listed = project.run(&["images"]).exits(0).stdout;
    assert!(listed.contains(&format!("mirror.test/openbao/openbao:2.6.2@{digest}\n")), "{listed}");
    assert!(listed.lines().all(|image| image.starts_with("mirror.test/")), "{listed}");
}

#[test]
fn openbao_cannot_lose_members() {
    let project = Project::small();
    project.settings("platform: {}").render();
    project.commit().settings("platform: {openBaoReplicas: 1}").refused(&["frozen"]).says("quorum");
}

#[test]
fn closed_apis_admit_the_pods_of_the_platforms_gateway() {
    let project = Project::small();
    let output = project.spec(ON_GATEWAY).settings("{platform: {}, networkPolicies: {openAPIs: false}}").render();
    let policies = json!(output.all("NetworkPolicy")).to_string();
    assert!(policies.contains(r#""kubernetes.io/metadata.name":"traefik""#) && !policies.contains("gateways"));
}

#[test]
fn one_platform_serves_the_planes_of_a_cluster() {
    let project = Project::small();
    project.spec(ON_GATEWAY).settings("platform: {sharedWith: [other]}");
    let output = with_other(&project, "{sharedFrom: test}").render();
    assert!(parts(&output).contains("rabbitmq-operator"));
    assert!(!awaited(&output, "openstack-infra").contains(&"platform-rabbitmq-operator"));
    assert_eq!(output.get("Certificate", "public-certificate")["spec"]["dnsNames"], json!(["id.test", "other.test"]));

    let other = Output::new(project.run(&["render"]).exits(0), project.files("out/other"));
    assert!(parts(&other).is_empty() && other.files.contains_key("openbao/setup.sh"));
    let stages: Vec<_> = output.all("Kustomization").into_iter().map(name).collect();
    assert!(awaited(&other, "other-infra").contains(&"platform-rabbitmq-operator"));
    assert!(awaited(&other, "other-infra").iter().all(|stage| stages.contains(stage)));
    assert!(!other.files["README.md"].contains("- the Gateway"));
    assert!(other.files["README.md"].contains("out/other/openbao/setup.sh ~/test-openbao.keys"));
}

#[test]
fn two_platforms_in_one_cluster_are_refused() {
    let project = Project::small();
    project.settings("platform: {}");
    with_other(&project, "{}").run(&["check"]).exits(1).says("both use the platform of the cluster `test`");
    with_other(&project, "{sharedFrom: test}").run(&["check"]).exits(1).says("platform: {sharedWith: [other]}");
    project.settings("{cluster: elsewhere, platform: {sharedWith: [other]}}");
    project.run(&["check"]).exits(1).says("differ in `spec.cluster`");
    project.settings("platform: {sharedWith: [otter]}");
    project.run(&["check"]).exits(1).says("no other environment `otter`");
}

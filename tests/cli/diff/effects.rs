//! What the diff predicts for the cluster.

use std::collections::BTreeSet;

use super::{GLANCE, assert_has, landed};
use crate::fixture::fixture;
use crate::support::{BACKUP, NODES, Output, PLANE, Project, items, name, text, yaml};

const AUTOSCALING: &str = "sizing: {keystone: {api: {autoscaling: {maxReplicas: 8, targetCPUUtilization: 70}}}}";

fn names(output: &Output) -> BTreeSet<String> {
    let id = |object: &serde_json::Value| {
        format!(
            "{}/{}/{}",
            text(&object["kind"]),
            object["metadata"]["namespace"].as_str().unwrap_or_default(),
            name(object)
        )
    };
    output.objects.values().map(id).collect()
}

#[test]
fn in_an_upgrade_every_new_job_runs_and_every_old_name_is_accounted_for() {
    let project = Project::full();
    let before = project.settings(BACKUP).render();
    let prediction = project.commit().release("2026.2").prediction();
    let after = project.render();

    let all = || items(&prediction["effects"]).iter().chain(items(&prediction["changes"]));
    let replaced: BTreeSet<_> = all().filter_map(|entry| Some(entry["replaces"].as_str()?.to_owned())).collect();
    assert_eq!(replaced, &names(&before) - &names(&after));
    let objects = |kind: &str| -> Vec<_> {
        all().filter(|entry| entry["kind"] == kind).map(|entry| text(&entry["object"])).collect()
    };
    let mut new = &names(&after) - &names(&before);
    new.retain(|id| !id.starts_with("ConfigMap/"));
    assert_eq!(objects("job").into_iter().map(str::to_owned).collect::<BTreeSet<_>>(), new);
    assert_eq!(objects("delete"), [""; 0]);

    let rolls = |object| objects("rollout").iter().filter(|rolled| **rolled == object).count();
    assert_eq!(rolls("Deployment/openstack/cloud-nova-conductor"), 2);
    assert_eq!(rolls("Deployment/openstack/cloud-glance"), 1);
    assert_eq!(rolls("DaemonSet/openstack/general-nova-compute"), 1);
    assert_eq!(rolls("StatefulSet/openstack/ovn-nb"), 0);
}

#[test]
fn a_hold_puts_off_the_point_of_no_return_and_the_second_roll() {
    let project = Project::full();
    let second_rolls = || project.effects("rollout").iter().filter(|effect| effect.contains("once more")).count();
    project.land().release("2026.2").settings("upgrade: {holdBeforeContract: true}");
    assert_has(&project.effects("upgrade"), &["keystone 2026.1 → 2026.2", "Held before contract", "NO BACKUP"]);
    assert_eq!(second_rolls(), 0);

    project.land().settings("upgrade: null");
    assert_has(&project.effects("upgrade"), &["keystone is no longer held", "point of no return"]);
    assert_eq!(second_rolls(), 9);
}

#[test]
fn a_rollback_and_an_adopted_older_schema_are_upgrades_too() {
    let project = Project::small();
    project.release("2026.2").settings("upgrade: {services: {keystone: {adopt: '2026.1'}}}").git(&["init", "-q"]);
    assert_has(&project.effects("upgrade"), &["keystone 2026.1 → 2026.2"]);
    project.land().release("2026.1").settings("upgrade: {services: null, rollback: {from: '2026.2', to: '2026.1'}}");
    assert_has(&project.effects("upgrade"), &["keystone goes back", "`spec.restore`"]);
}

#[test]
fn turning_autoscaling_on_warns_of_the_dip_and_rolls_nothing() {
    let project = landed();
    assert_has(&project.spec(AUTOSCALING).effects("scale"), &["cloud-keystone drops from 3 pods to 1", "3 to 8"]);
    assert_eq!(project.effects("rollout"), [""; 0]);
    assert_has(&project.land().spec("sizing: null").effects("scale"), &["no longer autoscaled", "3 pods"]);
}

#[test]
fn a_changed_storage_class_or_a_smaller_volume_is_blocked() {
    let project = Project::small();
    let storage = |field: &str, value: &str| {
        let operations = format!("[{{op: add, path: /spec/storage/{field}, value: {value}}}]");
        project.patch("MariaDB", "openstack-db", &operations).effects("blocked")
    };
    project.land();
    assert_has(&storage("storageClassName", "fast"), &["MariaDB/openstack/openstack-db", "storageClassName"]);
    assert_has(&storage("size", "1Mi"), &["spec.storage.size"]);
    assert_eq!(storage("size", "9Ti"), [""; 0]);
}

#[test]
fn stateful_sets_roll_or_are_blocked_and_on_delete_is_left_to_a_person() {
    let project = Project::full();
    let annotate = "{op: add, path: /spec/template/metadata/annotations, value: {a: b}}";
    project.land().patch("StatefulSet", "ovn-nb", &format!("[{annotate}]"));
    assert_has(&project.effects("rollout"), &["StatefulSet/openstack/ovn-nb rolls 3 pods"]);
    let class = "[{op: add, path: /spec/volumeClaimTemplates/0/spec/storageClassName, value: fast}]";
    assert_has(&project.patch("StatefulSet", "ovn-nb", class).effects("blocked"), &["volumeClaimTemplates"]);

    let on_delete = project.read(NODES).replace("  libvirt:", "  updateStrategy: {type: OnDelete}\n  libvirt:");
    project.write(NODES, on_delete).patch("DaemonSet", "general-nova-compute", &format!("[{annotate}]"));
    assert_has(&project.effects("manual"), &["general-nova-compute keeps its old pods until you delete them"]);
    assert_eq!(project.effects("rollout"), [""; 0]);
}

#[test]
fn a_server_that_updates_on_delete_is_left_to_a_person() {
    let project = Project::small();
    project.land().settings("database: {maxConnections: 9000}");
    project.patch("MariaDB", "openstack-db", "[{op: replace, path: /spec/updateStrategy/type, value: OnDelete}]");
    assert_has(&project.effects("manual"), &["MariaDB/openstack/openstack-db keeps its old pods", "9000"]);
    assert_eq!(project.effects("rollout"), [""; 0]);
}

#[test]
fn what_a_patch_tells_flux_changes_the_prediction() {
    let project = Project::small();
    let policy = |annotation: &str| {
        format!("{{op: add, path: /metadata/annotations/kustomize.toolkit.fluxcd.io~1{annotation}}}")
    };
    project.spec("services: {placement: {}}").land();

    let selector = "{op: remove, path: /spec/selector/matchLabels/app.kubernetes.io~1name}";
    project.patch("Deployment", "cloud-keystone", &format!("[{selector}, {}]", policy("force, value: enabled")));
    assert_has(&project.effects("delete"), &["cloud-keystone is deleted and created again"]);

    project.spec("sizing: {keystone: {api: {replicas: 5}}}");
    project.patch("Deployment", "cloud-keystone", &format!("[{}]", policy("reconcile, value: disabled")));
    assert_has(&project.effects("blocked"), &["cloud-keystone is not applied"]);
    project.patch("Kustomization", "openstack-keystone-serve", "[{op: add, path: /spec/suspend, value: true}]");
    assert_has(&project.effects("blocked"), &["cloud-keystone is not applied while", "suspended"]);
    assert_eq!(project.effects("scale"), [""; 0]);

    project.patch("Kustomization", "openstack-placement-serve", "[{op: replace, path: /spec/prune, value: false}]");
    project.land().settings("patches: null").drop_service("placement");
    assert_has(&project.effects("orphan"), &["Deployment/openstack/cloud-placement"]);
}

#[test]
fn moving_the_kustomizations_may_delete_what_they_hold_but_no_data() {
    let deleted =
        landed().settings("{flux: {namespace: elsewhere}, confirmChanges: [flux.namespace]}").effects("delete");
    assert_has(&deleted, &["Deployment/openstack/cloud-keystone moves to another Kustomization"]);
    assert!(!deleted.iter().any(|effect| effect.starts_with("Database/")), "{deleted:#?}");
}

#[test]
fn renaming_the_plane_is_blocked_and_does_nothing_else() {
    let project = landed();
    let run = project.edit(PLANE, &yaml("metadata: {name: other}")).run(&["diff", "--format=json"]).exits(1);
    let effects = &yaml(&run.stdout)["environments"][0]["effects"];
    assert!(items(effects).iter().all(|effect| effect["kind"] == "blocked"), "{effects}");
    assert!(text(&effects[0]["reason"]).contains("cannot change from \"cloud\" to \"other\""));
}

#[test]
fn a_new_service_lists_what_to_prepare() {
    let gateway = "services: {glance: {gateway: {parentRef: {name: gw, namespace: edge}, hostname: image.test}}}";
    let steps = landed().spec(GLANCE).spec(gateway).effects("manual");
    assert_has(&steps, &["Secret/openstack/bucket Before the merge, create", "`access-key-id`"]);
    assert_has(&steps, &["Before the merge, install K-ORC"]);
    assert_has(&steps, &["Before the merge, run `out/test/openbao/apply.sh`"]);
    assert_has(&steps, &["Gateway/edge/gw"]);
    assert_has(&steps, &["`ghcr.io/c5c3/glance:2026.1`"]);
    assert!(!steps.concat().contains("keystone:2026.1") && !steps.concat().contains("mariadb"), "{steps:#?}");
}

#[test]
fn rights_are_told_when_they_widen_and_not_when_they_narrow() {
    let project = landed();
    let rule = "[{op: add, path: /rules/-, value: {apiGroups: [''], resources: [secrets], verbs: [list]}}]";
    project.patch("Role", "cloud-keystone-db-contract", rule);
    assert_eq!(project.prediction()["changes"][0]["widens"], "newly allows `list secrets`");
    assert!(project.diff(&[]).contains("access   Role cloud-keystone-db-contract newly allows `list secrets`"));
    let text = project.land().settings("patches: null").diff(&[]);
    assert!(text.contains("~ Role") && !text.contains("access"), "{text}");

    project.land().spec("services: {keystone: {policyOverrides: {rules: {'identity:list_users': '@'}}}}");
    assert!(project.diff(&[]).contains("changes who may call `identity:list_users`"));
}

#[test]
fn a_server_that_an_operator_runs_scales_or_restarts() {
    let project = landed();
    assert_has(&project.settings("database: {maxConnections: 9000}").effects("rollout"), &["MariaDB/", "9000"]);
    project.land().spec("infrastructure: {messaging: {}}").land().spec("sizing: {messaging: {replicas: 5}}");
    assert_has(&project.effects("scale"), &["RabbitmqCluster/", "from 3 to 5"]);
    assert_eq!(project.effects("rollout"), [""; 0]);
}

#[test]
fn a_secret_that_changes_under_running_pods_asks_for_a_restart() {
    let project = landed();
    let patch = |operations| project.patch("ExternalSecret", "cloud-keystone-db-connection", operations);
    let steps = patch("[{op: add, path: /spec/target/template/data/connection, value: elsewhere}]").effects("manual");
    assert_has(
        &steps,
        &["Deployment/openstack/cloud-keystone keeps the old content of `cloud-keystone-db-connection`"],
    );
    assert_eq!(patch("[{op: add, path: /spec/refreshInterval, value: 1h}]").effects("manual"), [""; 0]);
}

#[test]
fn each_target_cluster_has_its_own_script_and_kubeconfig() {
    let project = fixture("placed");
    let steps = project.git(&["init", "-q"]).effects("manual");
    assert_has(&steps, &["Secret/flux-system/edge Before the merge"]);
    assert_has(&steps, &["run `out/test/openbao/apply.sh`"]);
    assert_has(&steps, &["run `out/test/openbao/clusters/edge/apply.sh`"]);

    let steps = project.land().spec("services: {placement: {}}").effects("manual");
    assert_has(&steps, &["run `out/test/openbao/apply.sh`"]);
    assert!(!steps.concat().contains("edge"), "{steps:#?}");
}

#[test]
fn secrets_that_get_another_home_must_be_copied_first() {
    let moved = "copy the plane's secrets from `https://openbao.shared-services.svc:8200/";
    assert_has(
        &landed().settings("{openBao: {kvMount: other}, confirmChanges: [openBao.kvMount]}").effects("manual"),
        &[moved, ":8200/other`"],
    );
    assert_has(&landed().settings("openBao: {address: 'https://b.test'}").effects("manual"), &[moved, "b.test"]);
    let steps = landed().spec("secretStoreRef: {kind: ClusterSecretStore, name: mine}").effects("manual");
    assert_has(&steps, &[moved, "to the ClusterSecretStore `mine`"]);
    assert_has(&steps, &["see that the ClusterSecretStore `mine` exists"]);
}

#[test]
fn lifting_a_suspension_shows_what_was_merged_meanwhile() {
    let project = landed();
    project.spec("suspend: true").land().release("2026.2").land().spec("regionDescription: North").land();
    assert_has(&project.spec("suspend: null").effects("upgrade"), &["keystone 2026.1 → 2026.2"]);

    let project = Project::small();
    assert_has(&project.spec("suspend: true").land().spec("suspend: null").effects("manual"), &["no earlier render"]);
}

#[test]
fn turning_the_runner_on_deletes_the_schema_jobs() {
    let deleted = landed().settings("runner: {image: {repository: runner, tag: one}}").effects("delete");
    assert_has(&deleted, &["Job/openstack/cloud-keystone-db-sync", "the runner takes it over"]);
}

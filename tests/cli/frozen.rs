//! Changes that stored data would not survive.

use serde_json::json;

use crate::own_service::{FIELDS, LEDGER, with_ledger};
use crate::support::{BACKUP, NODES, PLANE, Project, Run, SMALL};

const RBD: &str = "type: RBD, rbd: {pool: p, user: u, monitors: [m], networks: [10.0.0.0/8], keySecretRef: {name: k}}";
const NFS: &str = "type: NFS, nfs: {server: s, path: /p}";

fn rendered(project: Project) -> Project {
    project.render();
    project
}

/// Checks `change` against the last render, and takes it back.
fn try_out(project: &Project, change: &str) -> Run {
    let before = project.read(PLANE);
    let run = project.spec(change).run(&["check"]);
    project.write(PLANE, before);
    run
}

#[track_caller]
fn is_frozen(project: &Project, change: &str, words: &str) {
    assert_eq!(try_out(project, change).exits(1).says(words).codes("error"), ["frozen"], "{change}");
}

fn with_cinder(cinder: &str) -> Project {
    let project = Project::small();
    project.spec(&format!("{{infrastructure: {{messaging: {{}}}}, services: {{cinder: {{{cinder}}}}}}}"));
    rendered(project)
}

#[test]
fn what_the_planes_data_depends_on_is_frozen() {
    let project = rendered(Project::small());
    for (change, words) in [
        ("region: Two", r#"`region` cannot change from "RegionOne" to "Two""#),
        ("korc: {adminCredential: {cloudCredentialsRef: {secretName: s}}}", "cloudCredentialsRef.secretName"),
        ("infrastructure: {database: {host: db.test}}", r#"from "managed" to "brownfield""#),
        ("infrastructure: {database: {clusterRef: {name: db}}}", "spec.infrastructure.database.clusterRef.name"),
        ("infrastructure: {database: {database: other}}", "spec.infrastructure.database.database"),
        ("infrastructure: {database: {replicas: 5}}", "from 3 to 5"),
        ("sizing: {database: {storageSize: 1Gi}}", r#"keep it at "100Gi""#),
        ("infrastructure: {cache: {servers: ['m:11211']}}", "spec.infrastructure.cache"),
        ("infrastructure: {cache: {clusterRef: {name: m}}}", "spec.infrastructure.cache.clusterRef.name"),
    ] {
        is_frozen(&project, change, words);
    }
}

#[test]
fn spelling_out_a_default_is_no_change() {
    let project = rendered(Project::small());
    let database = "{clusterRef: {name: openstack-db}, database: keystone, replicas: 3, storageSize: 102400Mi}";
    try_out(&project, &format!("{{region: RegionOne, infrastructure: {{database: {database}}}}}")).exits(0);
}

#[test]
fn another_profile_is_taken_once_the_database_is_pinned() {
    let project = rendered(Project::small());
    assert_eq!(try_out(&project, "sizing: {profile: Minimal}").exits(1).codes("error"), ["frozen"; 2]);
    try_out(&project, "sizing: {profile: Minimal, database: {replicas: 3, storageSize: 100Gi}}").exits(0);
}

#[test]
fn a_broker_can_be_added_but_not_removed_or_swapped() {
    let project = rendered(Project::small());
    project.spec("infrastructure: {messaging: {}}").render();
    is_frozen(&project, "infrastructure: null", "`infrastructure.messaging` cannot be removed");
    is_frozen(&project, "infrastructure: {messaging: {secretRef: {name: s}}}", "to \"brownfield\"");
    is_frozen(&project, "infrastructure: {messaging: {clusterRef: {name: r}}}", "messaging.clusterRef.name");
}

#[test]
fn a_brownfield_servers_address_may_change() {
    let project = Project::small();
    project.spec("infrastructure: {database: {host: a.test}, cache: {servers: ['a:1']}}").render();
    project.spec("infrastructure: {database: {host: b.test}, cache: {servers: ['b:1']}}").render();
}

#[test]
fn a_backend_keeps_its_type_under_its_name_wherever_it_stands_in_the_list() {
    let project = with_cinder(&format!("backends: [{{name: a, {NFS}}}, {{name: b, {RBD}}}]"));
    let backends = |list: String| format!("services: {{cinder: {{backends: [{list}]}}}}");
    let reordered = try_out(&project, &backends(format!("{{name: b, {RBD}}}, {{name: a, {NFS}}}")));
    assert!(!reordered.exits(0).warns("store-removed"));
    let flipped = backends(format!("{{name: b, {RBD}}}, {{name: a, {RBD}}}"));
    is_frozen(&project, &flipped, "spec.services.cinder.backends[1]");
    let removed = try_out(&project, &backends(format!("{{name: b, {RBD}}}"))).exits(0);
    assert!(removed.says("takes \"a\" out").warns("store-removed"));
}

#[test]
fn the_backup_backend_changes_its_type_only_with_its_name() {
    let project = with_cinder(&format!("backends: [{{name: a, {NFS}}}], backupBackend: {{name: k, {NFS}}}"));
    let backup = |block: &str| format!("services: {{cinder: {{backupBackend: {block}}}}}");
    is_frozen(&project, &backup(&format!("{{nfs: null, {RBD}}}")), "spec.services.cinder.backupBackend");
    assert!(try_out(&project, &backup(&format!("{{name: l, nfs: null, {RBD}}}"))).exits(0).warns("store-removed"));
    assert!(try_out(&project, &backup("null")).exits(0).warns("store-removed"));
    try_out(&project, &backup("{name: l}")).exits(0).says("No problems");
}

#[test]
fn the_members_storage_and_election_timer_of_an_ovn_database_are_frozen() {
    let central = "apiVersion: ovn.openstack.c5c3.io/v1alpha1\nkind: OVNCentral\nmetadata: {name: ovn}\n";
    let project = Project::small();
    let set =
        |block: &str| project.write(NODES, format!("{central}spec: {{tls: {{issuerRef: {{name: ca}}}}, {block}}}"));
    set("").render();
    for block in [
        "northbound: {replicas: 5}",
        "southbound: {electionTimerMs: 2000}",
        "southbound: {storage: {size: 2Gi}}",
        "northbound: {storage: {storageClassName: fast}}",
    ] {
        set(block).refused(&["frozen"]).says(NODES);
    }
    set("northbound: {inactivityProbeMs: 0}, backup: {storage: {size: 2Gi}}").render();
    project.write(NODES, "").refused(&["dropped"]).says("c5c3.io/allow-ovn-central-ovn-deletion");
}

#[test]
fn a_service_of_ones_own_can_freeze_a_field_and_cannot_misspell_that() {
    let with = |annotation: &str| {
        let mut fields = crate::support::yaml(FIELDS);
        fields["properties"]["shard"] = crate::support::yaml(&format!("{{type: string, {annotation}}}"));
        let project = with_ledger(LEDGER);
        project.write("services/ledger/fields.yaml", fields.to_string());
        project
    };
    is_frozen(&rendered(with("x-frozen: rows hold it")), "services: {ledger: {shard: b}}", "rows hold it");
    for wrong in ["x-frozen: true", "x-froze: why", "x-frozen: {fields: [a], why: w}", "x-stores: {by: a, why: w}"] {
        with(wrong).refused(&["descriptor"]);
    }
}

#[test]
fn a_service_is_dropped_only_on_purpose() {
    let project = Project::small();
    project.spec("services: {placement: {}}").render();
    let misspelt = try_out(&project, "services: {placement: null, placemnt: {}}").exits(1);
    assert_eq!(misspelt.codes("error"), ["unknown-field"]);
    project.spec("services: {placement: null}").refused(&["dropped"]).says("c5c3.io/allow-placement-deletion");
    project.edit(PLANE, &json!({"metadata": {"annotations": {"c5c3.io/allow-placement-deletion": "false"}}}));
    project.refused(&["dropped"]);
    assert_eq!(project.drop_service("placement").render().run.codes("warning"), [""; 0]);
    project.render().run.says("drops no service `placement`");
}

#[test]
fn a_retention_that_shrinks_draws_a_warning() {
    let project = Project::small();
    let days = |days: u32| format!("services: {{keystone: {{trustFlush: {{retentionDays: {days}}}}}}}");
    project.settings(BACKUP).spec(&days(9)).render();
    try_out(&project, &days(10)).says("No problems");
    assert!(try_out(&project, &days(8)).exits(0).says("from 9 to 8 days").warns("retention-shrinks"));
    project.settings("backup: {retentionDays: 7}").render().run.says("from 30 to 7 days");
}

#[test]
fn an_override_that_stays_behind_a_release_bump_draws_a_warning() {
    let digest = format!("digest: 'sha256:{}'", "a".repeat(64));
    for (before, after, warns) in [
        ("tag: 2026.1-p1", "tag: 2026.1-p1", true),
        ("tag: 2026.1-p1", "tag: 2026.1-p2", true),
        (&*digest, &*digest, true),
        ("tag: 2026.1-p1", "tag: 2026.2-p1", false),
        ("tag: old", "tag: new", false),
    ] {
        let image = |which| format!("services: {{keystone: {{image: {{repository: k, {which}}}}}}}");
        let project = Project::small();
        assert!(!project.spec(&image(before)).render().run.warns("image-holds-release"));
        assert_eq!(project.spec(&image(after)).release("2026.2").render().run.warns("image-holds-release"), warns);
    }
}

#[test]
fn a_release_below_the_floor_is_admitted_only_while_it_stays() {
    let project = Project::small();
    let lock = project.render().files["forgec.lock"].replace("2026.1", "2025.2");
    project.write("out/test/forgec.lock", lock).release("2025.2");
    assert_eq!(project.render().run.says("the unchanged value is admitted").codes("warning"), ["release-below-floor"]);
    assert_eq!(try_out(&project, "services: {placement: {}}").codes("error"), ["release-too-old"]);
    try_out(&project, "openStackRelease: '2025.1'").exits(1).says("must be 2026.1 or later");
    project.release("2026.1").render();
}

#[test]
fn the_floor_holds_for_a_tag_that_names_a_release_and_for_no_other() {
    for service in ["keystone", "horizon"] {
        let tagged = |tag| format!("services: {{{service}: {{image: {{repository: r, tag: '{tag}'}}}}}}");
        Project::small().spec(&tagged("2025.2-p1")).refused(&["release-too-old"]).says("must be 2026.1 or later");
        Project::small().spec(&tagged("v2025.2")).render();
    }
}

#[test]
fn a_lock_of_an_earlier_forgec_still_vetoes_what_it_knows() {
    let lock = "{format: 1, name: cloud, namespace: openstack, release: '2026.1', \
                services: {keystone: {release: '2026.1', stages: [base, migrate, serve, finish]}}}";
    let project = Project::small();
    project.settings("{tls: {mode: Disabled}, networkPolicies: {enabled: false}}");
    project.write("out/test/forgec.lock", lock).spec("region: Two").run(&["check"]).exits(0);
    project.write(PLANE, SMALL.replace("cloud", "other")).commit().run(&["check"]).exits(1).says("error[frozen]");
}

//! The managed MariaDB, and its root password.

use k8s_openapi::api::core::v1::{ExecAction, Lifecycle, LifecycleHandler, PodSecurityContext, Probe, SecurityContext};
use serde_json::json;

use super::{mariadb_jobs, policies, scheduling};
use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::generate::pods::parts;
use crate::compiler::generate::{monitoring, secrets};
use crate::compiler::resolve::{MariaDb, Plane, Server, tls_name};
use crate::kubernetes::labels::{INSTANCE, string_map};
use crate::kubernetes::non_empty;
use crate::kubernetes::references::{KeyRef, KindRef, NameRef};
use crate::model::TlsMode;
use crate::model::descriptor::GeneratedSecret;
use crate::platform::mariadb::{
    self, Agent, DisruptionBudget, Exporter, Galera, GaleraConfig, Metrics, PodSettings, Recovery, Restarts, Storage,
    Tls, UpdateStrategy,
};
use crate::syntax::scalar::quantity;

/// The server would not start with an option that it lacks, as an older image may, unless the option is `loose`.
const OPTIONS: &str = "\
# OpenStack does not retry the errors that snapshot isolation raises.
loose-innodb_snapshot_isolation = OFF
# A new table must have the collation of the old ones, or no foreign key can join them.
collation_server = utf8mb4_general_ci
character_set_server = utf8mb4
loose-character_set_collations = utf8mb3=utf8mb3_general_ci,utf8mb4=utf8mb4_general_ci
";
const GALERA_OPTIONS: &str = "\
# After a change of primary, a read waits for the writes that the old one took.
wsrep_sync_wait = 1
# The operator writes this section only when a pod starts. The members that run without it read this copy.
# They do not know which name a joining member's certificate has, so with mode 4 they check only its CA.
[sst]
encrypt = 4
tca = /etc/pki/ca.crt
tcert = /etc/pki/client.crt
tkey = /etc/pki/client.key
";

pub fn objects(plane: &Plane, database: &MariaDb) -> Vec<ObjectBuilder> {
    let root = root_password(&database.server);
    let kept = [root_secret(&root), server(plane, database, &root), policies::mariadb(plane, database)];
    let kept = secrets::seed(&root).into_iter().chain(kept).map(ObjectBuilder::kept);
    kept.chain(mariadb_jobs::jobs(plane, database)).chain(monitoring::servers::mariadb(plane, database)).collect()
}

fn server(plane: &Plane, database: &MariaDb, root: &GeneratedSecret) -> ObjectBuilder {
    let (server, settings) = (&database.server, &plane.settings.database);
    let is_galera = server.replicas > 1;
    let certificate = tls_name(&server.name);
    let galera_options = if is_galera { GALERA_OPTIONS } else { "" };
    let buffer_pool =
        buffer_pool_mebibytes(server).map(|size| format!("innodb_buffer_pool_size = {size}M\n")).unwrap_or_default();
    let spec = mariadb::MariaDb {
        image: plane.settings.images.servers.mariadb(),
        command: is_galera.then(|| start_member(database)),
        // With this, the image brings the system tables of an older version up to date.
        env: vec![parts::text_variable("MARIADB_AUTO_UPGRADE", "1")],
        tls: tls(plane, database, &certificate),
        replicas: server.replicas,
        port: database.port,
        storage: Storage { size: &database.storage_size, storage_class_name: database.storage_class.as_deref() },
        root_password_secret_key_ref: KeyRef { name: &root.name, key: &root.key },
        my_cnf: format!(
            "[mariadb]\nmax_connections = {}\n{buffer_pool}{OPTIONS}{galera_options}",
            settings.max_connections
        ),
        galera: is_galera.then(|| galera(plane, database)),
        metrics: plane.settings.monitoring.as_ref().map(|_| metrics(plane, server)),
        resources: scheduling::resources(server),
        affinity: scheduling::anti_affinity(server, INSTANCE),
        // Without a budget of ours the operator makes its own, so "no budget" has to be one that allows everything.
        pod_disruption_budget: is_galera
            .then(|| DisruptionBudget { max_unavailable: server.max_unavailable.unwrap_or(server.replicas) }),
        pod: pod_settings(server),
        restarts: restarts(),
    };
    ObjectBuilder::custom(&server.name, spec)
}

fn start_member(database: &MariaDb) -> Vec<String> {
    let (port, members) = (database.port.to_string(), member_hosts(&database.server).join(" "));
    parts::escape_command(&["bash", "-c", include_str!("start_member.sh"), "start_member.sh", &port, &members])
}

pub(super) fn member_hosts(server: &Server) -> Vec<String> {
    server.members().map(|member| format!("{member}.{}-internal.{}.svc", server.name, server.namespace)).collect()
}

/// Clients wait while the server restarts, so these settings keep a restart short.
fn restarts() -> Restarts {
    let command = ["bash", "-c", include_str!("before_stop.sh")].map(str::to_owned).to_vec();
    let before_stop = LifecycleHandler { exec: Some(ExecAction { command: Some(command) }), ..Default::default() };
    let early = Probe { initial_delay_seconds: Some(3), ..Default::default() };
    Restarts {
        update_strategy: UpdateStrategy::RollingUpdate,
        lifecycle: Lifecycle { pre_stop: Some(before_stop), ..Default::default() },
        termination_grace_period_seconds: 120,
        // The operator's probe would end a start after 50 s, although a joining member may have to copy all the data.
        startup_probe: Probe { period_seconds: Some(2), failure_threshold: Some(1800), ..early.clone() },
        readiness_probe: Probe { period_seconds: Some(3), failure_threshold: Some(10), ..early },
    }
}

/// `certificate` is the Secret that the plane's CA has issued for the server, if it has.
fn tls<'a>(plane: &'a Plane, database: &MariaDb, certificate: &'a str) -> Option<Tls<'a>> {
    let is_galera = database.server.replicas > 1;
    // Members that differ in this setting cannot send each other their data, so it does not depend on the plane's mode.
    let common = Tls { enabled: true, galera_sst_enabled: is_galera.then_some(true), ..Tls::default() };
    if let Some(written) = &database.tls {
        let issuer = Some(KindRef { kind: "ClusterIssuer", name: &plane.settings.database.cluster_issuer });
        let required = Some(written.mode != TlsMode::Prefer);
        return Some(Tls { required, server_cert_issuer_ref: issuer, client_cert_issuer_ref: issuer, ..common });
    }
    if !database.has_planes_certificate() {
        return is_galera.then_some(common);
    }
    let secret = Some(NameRef { name: certificate });
    Some(Tls {
        server_ca_secret_ref: secret,
        server_cert_secret_ref: secret,
        client_ca_secret_ref: secret,
        client_cert_secret_ref: secret,
        ..common
    })
}

/// The server keeps 512 MiB and 40% of its remaining memory for connections and sorting. If its memory is unknown or
/// small, MariaDB's default of 128 MiB applies.
fn buffer_pool_mebibytes(server: &Server) -> Option<u64> {
    let resources = &server.footprint.resources;
    let memory = resources.limits.get("memory").or(resources.requests.get("memory"))?;
    let mebibytes = (quantity::parse(memory).ok()? as u64) >> 20;
    Some(mebibytes.saturating_sub(512) * 6 / 10).filter(|size| *size > 128)
}

fn galera<'a>(plane: &'a Plane, database: &MariaDb) -> Galera<'a> {
    let image = plane.settings.images.servers.database_agent.as_deref().unwrap_or(mariadb::AGENT_IMAGE);
    let agent = Agent { image, security_context: container_security() };
    Galera {
        enabled: true,
        replica_threads: database.applier_threads,
        // By default the members fall back to plain text, and admit a member that has no certificate.
        provider_options: string_map([("socket.dynamic", "false")]),
        init_container: agent.clone(),
        agent,
        config: database.storage_class.as_deref().map(GaleraConfig::in_class),
        // The operator stops every member for a recovery once its check has had no answer for this long. With its default
        // of 30 s, one member that hangs would be enough, because that member is not marked unready yet.
        recovery: Recovery { enabled: true, cluster_healthy_timeout: "2m0s" },
    }
}

fn metrics<'a>(plane: &'a Plane, server: &'a Server) -> Metrics<'a> {
    let image = plane.settings.images.servers.database_exporter.as_deref().unwrap_or(mariadb::EXPORTER_IMAGE);
    let exporter = Exporter { image, resources: parts::small_requirements(), pod: pod_settings(server) };
    Metrics { enabled: true, exporter }
}

/// With its own defaults, the operator's pods would be refused at Pod Security's `restricted` level.
pub fn pod_settings(server: &Server) -> PodSettings<'_> {
    let placement = &server.footprint.placement;
    PodSettings {
        pod_security_context: pod_security(),
        security_context: container_security(),
        node_selector: non_empty(placement.node_selector.clone()),
        tolerations: scheduling::tolerations(server),
        priority_class_name: placement.priority_class(),
    }
}

pub(super) fn pod_security() -> PodSecurityContext {
    let user = Some(mariadb::USER_ID);
    PodSecurityContext { fs_group: user, run_as_user: user, run_as_group: user, ..parts::unprivileged() }
}

fn container_security() -> SecurityContext {
    SecurityContext { read_only_root_filesystem: None, ..parts::restricted() }
}

/// The volumes outlive the cluster's Secrets, and they open only with the password that they were created with.
pub fn root_password(Server { name, namespace, .. }: &Server) -> GeneratedSecret {
    GeneratedSecret::password(format!("{name}-root"), format!("infrastructure/{namespace}/{name}/root"))
}

/// The template fails on a password that the operator cannot use.
fn root_secret(root: &GeneratedSecret) -> ObjectBuilder {
    let message = json!(format!("the password at {} must hold no space, quote or backslash; store another", root.path));
    let pattern = mariadb::REFUSED_IN_ROOT_PASSWORD;
    let template = format!(
        "{{{{ if regexMatch `{pattern}` .password }}}}{{{{ fail {message} }}}}{{{{ end }}}}{{{{ .password }}}}"
    );
    let mut secret = secrets::external_secret(root);
    secret.target.template.data.insert(root.key.clone(), template);
    secret.into()
}

//! mariadb-operator, which runs the database servers and manages their schemas, logins and dumps.

use k8s_openapi::api::core::v1::{
    Affinity, EnvVar, Lifecycle, PersistentVolumeClaimSpec, PodSecurityContext, Probe, ResourceRequirements,
    SecurityContext, VolumeResourceRequirements,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use serde::Serialize;

use super::flux::{Health, has_condition};
use super::images::ImageField;
use super::{Kind, Operator, ServerNaming, custom_spec};
use crate::kubernetes::labels::StringMap;
use crate::kubernetes::object::Stage;
use crate::kubernetes::references::{KeyRef, KindRef, NameRef};
use crate::model::{Resources, Toleration};

const API_VERSION: &str = "k8s.mariadb.com/v1alpha1";
/// The operator's own image, which runs beside each Galera member.
pub const AGENT_IMAGE: &str = "ghcr.io/mariadb-operator/mariadb-operator:26.6.0";
pub const EXPORTER_IMAGE: &str = "quay.io/prometheus/mysqld-exporter:v0.18.0";
/// The name label of the operator's pods.
pub const OPERATOR_POD_NAME: &str = "mariadb-operator";
/// The name label of a server's pods.
pub const POD_NAME: &str = "mariadb";
/// The operator gives this label to one pod of each server, with or without Galera.
pub const PRIMARY_LABEL: (&str, &str) = ("k8s.mariadb.com/role", "primary");
/// With this label on a login's Secret, the operator applies a changed password at once.
pub const WATCH_LABEL: (&str, &str) = ("k8s.mariadb.com/watch", "");
/// The owner of the files in MariaDB's image.
pub const USER_ID: i64 = 999;

/// The operator pastes a login's password between single quotes. This Go template escapes it for that.
pub const SQL_ESCAPED_PASSWORD: &str = r"{{ .password | replace `\` `\\` | replace `'` `''` }}";
/// The operator pastes root's password into shell commands, SQL and a config file, and no escaping suits all three.
pub const REFUSED_IN_ROOT_PASSWORD: &str = r#"[\s'"\\]"#;

pub const NAMING: ServerNaming =
    ServerNaming { kind: "MariaDB", max_length: 52, service_suffixes: &["", "-internal", "-primary", "-secondary"] };

const GALERA: Option<&str> = Some("/spec/galera");

pub const OPERATOR: Operator = Operator {
    kinds: &[
        Kind {
            immutable_fields: &["spec.storage.storageClassName", "spec.rootPasswordSecretKeyRef", "spec.timeZone"],
            volume_size: Some("spec.storage.size"),
            images: &[
                ImageField { pointer: "/spec/image", setting: "database", only_with: None },
                ImageField { pointer: "/spec/galera/agent/image", setting: "databaseAgent", only_with: GALERA },
                ImageField { pointer: "/spec/galera/initContainer/image", setting: "databaseAgent", only_with: GALERA },
                ImageField {
                    pointer: "/spec/metrics/exporter/image",
                    setting: "databaseExporter",
                    only_with: Some("/spec/metrics"),
                },
            ],
            takes_pull_secrets: true,
            is_server: true,
            name: "MariaDB",
        },
        Kind {
            immutable_fields: &["spec.mariaDbRef", "spec.storage"],
            takes_pull_secrets: true,
            ..Kind::named("Backup")
        },
        Kind {
            immutable_fields: &["spec.mariaDbRef", "spec.name", "spec.characterSet", "spec.collate"],
            ..Kind::named("Database")
        },
        Kind {
            immutable_fields: &[
                "spec.mariaDbRef",
                "spec.privileges",
                "spec.database",
                "spec.table",
                "spec.username",
                "spec.host",
            ],
            ..Kind::named("Grant")
        },
        Kind { immutable_fields: &["spec.mariaDbRef", "spec.name", "spec.host"], ..Kind::named("User") },
    ],
    health,
    ..Operator::new("k8s.mariadb.com")
};

fn health(kind: &str, stage: Option<Stage>) -> Option<Health> {
    // `Complete` is also true after a failed dump. While the server is not ready, it is false with the reason `Failed`,
    // and the dump is still to come.
    let ended =
        |reason| has_condition(&format!("c.type == 'Complete' && c.status == 'True' && c.reason == '{reason}'"));
    match (kind, stage) {
        ("Backup", Some(Stage::Backup)) => {
            Some(Health { current: ended("JobComplete"), failed: Some(ended("JobFailed")) })
        }
        // A scheduled Backup never completes.
        ("Backup", _) => None,
        _ => Some(Health::when_ready()),
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MariaDb<'a> {
    pub image: &'a str,
    pub command: Option<Vec<String>>,
    pub env: Vec<EnvVar>,
    pub tls: Option<Tls<'a>>,
    pub replicas: i32,
    pub port: u16,
    pub storage: Storage<'a>,
    pub root_password_secret_key_ref: KeyRef<'a>,
    pub my_cnf: String,
    pub galera: Option<Galera<'a>>,
    pub metrics: Option<Metrics<'a>>,
    pub resources: Option<&'a Resources>,
    pub affinity: Option<Affinity>,
    pub pod_disruption_budget: Option<DisruptionBudget>,
    #[serde(flatten)]
    pub pod: PodSettings<'a>,
    #[serde(flatten)]
    pub restarts: Restarts,
}
custom_spec!(MariaDb<'_>, API_VERSION, "MariaDB");

/// How a server's pods are replaced. The probes hold only the thresholds that differ from the operator's.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Restarts {
    pub update_strategy: UpdateStrategy,
    pub lifecycle: Lifecycle,
    pub termination_grace_period_seconds: u32,
    pub startup_probe: Probe,
    pub readiness_probe: Probe,
}

#[derive(Serialize)]
#[serde(tag = "type")]
pub enum UpdateStrategy {
    /// The StatefulSet replaces the pods. If the operator does that itself, it does not move the primary's Service
    /// until the old primary is back.
    RollingUpdate,
}

#[derive(Serialize)]
pub struct Metrics<'a> {
    pub enabled: bool,
    pub exporter: Exporter<'a>,
}

#[derive(Serialize)]
pub struct Exporter<'a> {
    pub image: &'a str,
    pub resources: ResourceRequirements,
    #[serde(flatten)]
    pub pod: PodSettings<'a>,
}

/// The instance label of the exporter that the operator runs for a server.
pub fn exporter_name(server: &str) -> String {
    format!("{server}-metrics")
}

/// What the pods of a server and those of a dump have in common.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodSettings<'a> {
    pub pod_security_context: PodSecurityContext,
    pub security_context: SecurityContext,
    pub node_selector: Option<StringMap>,
    pub tolerations: Option<&'a [Toleration]>,
    pub priority_class_name: Option<String>,
}

/// Without issuers or Secrets, the operator makes a CA for the server. It restarts the members whenever a certificate
/// changes, and it renews those that it manages every 60 days.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tls<'a> {
    pub enabled: bool,
    pub required: Option<bool>,
    pub server_cert_issuer_ref: Option<KindRef<'a>>,
    pub client_cert_issuer_ref: Option<KindRef<'a>>,
    #[serde(rename = "serverCASecretRef")]
    pub server_ca_secret_ref: Option<NameRef<'a>>,
    pub server_cert_secret_ref: Option<NameRef<'a>>,
    #[serde(rename = "clientCASecretRef")]
    pub client_ca_secret_ref: Option<NameRef<'a>>,
    pub client_cert_secret_ref: Option<NameRef<'a>>,
    /// Encrypts the copy of all data that a joining member receives. The members' other traffic is always encrypted.
    #[serde(rename = "galeraSSTEnabled")]
    pub galera_sst_enabled: Option<bool>,
}

/// The names by which the operator, the members and the clients reach a server.
pub fn host_names(server: &str, namespace: &str) -> Vec<String> {
    let services = [server.to_owned(), format!("{server}-primary"), format!("*.{server}-internal")];
    let names_of = |service: &String| [".svc", ".svc.cluster.local"].map(|end| format!("{service}.{namespace}{end}"));
    // The operator has a joining member expect the last name of the member that sends it the data.
    services.iter().flat_map(names_of).chain(["localhost".to_owned(), format!("{server}-client")]).collect()
}

/// The Secret in which the operator publishes the CAs of a server, as `ca.crt`.
pub fn ca_bundle(server: &str) -> String {
    format!("{server}-ca-bundle")
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Storage<'a> {
    pub storage_class_name: Option<&'a str>,
    pub size: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Galera<'a> {
    pub enabled: bool,
    pub replica_threads: u32,
    pub provider_options: StringMap,
    pub agent: Agent<'a>,
    pub init_container: Agent<'a>,
    pub recovery: Recovery<'a>,
    pub config: Option<GaleraConfig>,
}

/// Each member has a second, small volume for Galera's config.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GaleraConfig {
    volume_claim_template: PersistentVolumeClaimSpec,
}

impl GaleraConfig {
    /// The operator's default claim, in another StorageClass.
    pub fn in_class(storage_class: &str) -> Self {
        let requests = [("storage".to_owned(), Quantity("100Mi".to_owned()))].into();
        let claim = PersistentVolumeClaimSpec {
            access_modes: Some(vec!["ReadWriteOnce".to_owned()]),
            resources: Some(VolumeResourceRequirements { requests: Some(requests), limits: None }),
            storage_class_name: Some(storage_class.to_owned()),
            ..Default::default()
        };
        Self { volume_claim_template: claim }
    }
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Agent<'a> {
    pub image: &'a str,
    pub security_context: SecurityContext,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recovery<'a> {
    pub enabled: bool,
    pub cluster_healthy_timeout: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DisruptionBudget {
    pub max_unavailable: i32,
}

/// The server that a Database, a User or a Grant is on.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OnServer<'a> {
    maria_db_ref: NameRef<'a>,
    cleanup_policy: &'a str,
}

impl<'a> OnServer<'a> {
    /// By default, the operator would drop a schema or a login when its object is pruned.
    pub fn new(server: &'a str) -> Self {
        Self { maria_db_ref: NameRef { name: server }, cleanup_policy: "Skip" }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Database<'a> {
    pub name: &'a str,
    pub character_set: &'a str,
    pub collate: &'a str,
    #[serde(flatten)]
    pub server: OnServer<'a>,
}
custom_spec!(Database<'_>, API_VERSION, "Database");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct User<'a> {
    pub password_secret_key_ref: KeyRef<'a>,
    pub max_user_connections: u64,
    pub require: Option<Requirements>,
    #[serde(flatten)]
    pub server: OnServer<'a>,
}
custom_spec!(User<'_>, API_VERSION, "User");

#[derive(Serialize)]
pub struct Requirements {
    pub ssl: bool,
}

#[derive(Serialize)]
pub struct Grant<'a> {
    pub username: &'a str,
    pub database: &'a str,
    pub table: &'a str,
    pub privileges: &'a [&'a str],
    #[serde(flatten)]
    pub server: OnServer<'a>,
}
custom_spec!(Grant<'_>, API_VERSION, "Grant");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup<'a> {
    pub maria_db_ref: NameRef<'a>,
    pub databases: Vec<&'a String>,
    pub compression: &'a str,
    pub storage: BackupStorage<'a>,
    pub schedule: Option<Schedule<'a>>,
    pub time_zone: Option<&'a str>,
    pub max_retention: String,
    #[serde(flatten)]
    pub pod: PodSettings<'a>,
}
custom_spec!(Backup<'_>, API_VERSION, "Backup");

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum BackupStorage<'a> {
    S3 {
        /// The host and the port, without a scheme.
        endpoint: &'a str,
        tls: Enabled,
        bucket: &'a str,
        /// The operator deletes old dumps by folder, so two Backups must not share one.
        prefix: String,
        region: Option<&'a str>,
        access_key_id_secret_key_ref: KeyRef<'a>,
        secret_access_key_secret_key_ref: KeyRef<'a>,
    },
}

#[derive(Serialize)]
pub struct Enabled {
    pub enabled: bool,
}

#[derive(Serialize)]
pub struct Schedule<'a> {
    pub cron: &'a str,
    pub suspend: bool,
}

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Image, Images, NameRef, NetworkRules, Restore, TargetCluster};
use crate::model::Release;

/// What CobaltCore's spec has no place for.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(transform = super::allow_exported_metadata)]
pub struct Environment {
    /// The environment's name.
    pub metadata: EnvironmentMetadata,
    /// The settings, all of which are optional.
    pub spec: EnvironmentSpec,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct EnvironmentMetadata {
    /// The name of the environment's folder. With `render --file` it stands in for that.
    #[schemars(extend("format" = "secret-key"))]
    #[schemars(extend("x-safe" = true))]
    pub name: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvironmentSpec {
    /// A folder whose documents these are laid over, relative to this file. Blocks merge, `patches` add up, any other
    /// value replaces the base's, and `null` removes it.
    #[schemars(extend("x-safe" = true))]
    pub extends: Option<String>,
    /// The only version of forgec that may compile this environment.
    #[schemars(extend("format" = "version"))]
    #[schemars(extend("x-safe" = true))]
    pub forgec_version: Option<String>,
    /// The cluster that the plane runs in. Planes that name the same one may not share a namespace. The default is
    /// the environment's name.
    #[schemars(extend("format" = "secret-key"))]
    #[schemars(extend("x-safe" = true))]
    pub cluster: Option<String>,
    /// Lets a later change delete the environment's folder.
    #[schemars(extend("x-safe" = true))]
    pub allow_deletion: bool,
    /// The changes that `check` calls `unconfirmed`, once their data has been moved or their nodes drained.
    #[schemars(extend("x-safe" = true))]
    pub confirm_changes: Vec<String>,
    /// Options of `extraConfig` that the catalogs do not know, such as a plugin's, each as `section/option` or
    /// `section/*`.
    #[schemars(extend("items" = {"type": "string", "pattern": "^[^/*]+/([^/*]+|[^/*]*\\*)$"}))]
    #[schemars(extend("x-safe" = true))]
    pub unchecked_options: Vec<String>,
    /// How Flux finds the output.
    pub flux: Flux,
    /// The OpenBao that keeps passwords and keys.
    pub open_bao: OpenBao,
    /// Settings of the managed MariaDB.
    #[schemars(extend("x-safe" = true))]
    pub database: DatabaseSettings,
    /// Where the services' data is backed up: on a schedule, and the schemas also before each upgrade.
    pub backup: Option<Backup>,
    /// Replaces the services' data with that of a backup, once.
    #[schemars(extend("x-warns" = "all that was written since the backup is lost"))]
    pub restore: Option<Restore>,
    /// Renders alerts for the Prometheus operator. Write `{}` for the defaults.
    #[schemars(extend("x-safe" = true))]
    pub monitoring: Option<Monitoring>,
    /// A mirror, digests and pull secrets for the images.
    pub images: Images,
    /// Renders NetworkPolicies for every service under `spec.services`. Write `{}` for the derived rules alone.
    #[schemars(extend("x-safe" = true))]
    pub network_policies: Option<NetworkRules>,
    /// Settings of each cluster that a `targetClusterRef` names.
    #[schemars(extend("x-safe" = true))]
    pub target_clusters: BTreeMap<String, TargetCluster>,
    /// Renders the upgrade-runner, and hands it the schema Jobs and the publishing of rotated keys.
    #[schemars(extend("x-safe" = true))]
    pub runner: Option<Runner>,
    /// Controls for upgrades.
    #[schemars(extend("x-safe" = true))]
    pub upgrade: Upgrade,
    /// Changes to the rendered objects, as in a kustomization.
    #[schemars(extend("x-unjudged" = true))]
    pub patches: Vec<Patch>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Flux {
    /// The namespace of the Kustomizations.
    #[schemars(extend("format" = "dns-label"))]
    #[schemars(extend("x-guarded" = "Flux would delete every workload"))]
    pub namespace: String,
    /// The source that holds this repository.
    #[schemars(extend("x-safe" = true))]
    pub source_ref: SourceRef,
    /// The project's folder in the repository, if it is not the top.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-safe" = true))]
    pub path: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct SourceRef {
    /// The source's kind.
    #[schemars(extend("enum" = ["GitRepository", "OCIRepository", "Bucket"]))]
    pub kind: String,
    /// The source's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The source's namespace. The default is that of the Kustomizations.
    #[schemars(extend("format" = "dns-label"))]
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OpenBao {
    /// The server's URL, as pods reach it.
    #[schemars(extend("format" = "http-url"))]
    #[schemars(extend("x-warns" = "the secrets may stay behind"))]
    pub address: String,
    /// The key-value mount, version 2. Planes that have the same namespace need different ones.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-guarded" = "the secrets would stay behind"))]
    pub kv_mount: String,
    /// The mount of the database engine, for `Dynamic` logins.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-safe" = true))]
    pub database_mount: String,
    /// The Kubernetes auth mount of this cluster.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-safe" = true))]
    pub auth_mount: String,
    /// The cert-manager issuer of client certificates. Its CA must also have signed the server's certificate.
    #[schemars(extend("x-safe" = true))]
    pub issuer_ref: IssuerRef,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct IssuerRef {
    /// The issuer's kind.
    #[schemars(extend("enum" = ["ClusterIssuer", "Issuer"]))]
    pub kind: String,
    /// The issuer's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DatabaseSettings {
    /// The server's `max_connections`. Changing it restarts the database, so it does not follow the services' size.
    #[schemars(range(min = 10, max = 100_000))]
    pub max_connections: u64,
    /// With `tls`, the cert-manager ClusterIssuer of the server's certificate and of generated client certificates.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub cluster_issuer: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    /// The bucket that takes the dumps.
    pub s3: BackupBucket,
    /// When each service's schemas are dumped.
    #[serde(default = "default_backup_schedule")]
    #[schemars(extend("format" = "cron"))]
    #[schemars(extend("x-safe" = true))]
    pub schedule: String,
    /// Pauses the scheduled dumps. The one before an upgrade is still taken.
    #[serde(default)]
    #[schemars(extend("x-safe" = true))]
    pub suspend: bool,
    /// How long scheduled dumps are kept.
    #[serde(default = "default_backup_retention")]
    #[schemars(range(min = 1, max = 36_500))]
    #[schemars(extend("x-warns" = "if it is lower, older backups are deleted"))]
    pub retention_days: u32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackupBucket {
    /// The server's URL, without a path.
    #[schemars(extend("format" = "http-url", "pattern" = "^https?://[^/?#]+/?$"))]
    #[schemars(extend("x-warns" = "the dumps that exist stay behind"))]
    pub endpoint: String,
    /// The bucket's name. It must exist.
    #[schemars(extend("format" = "line"))]
    #[schemars(extend("x-warns" = "the dumps that exist stay behind"))]
    pub bucket: String,
    /// A folder in the bucket.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-warns" = "the dumps that exist stay behind"))]
    pub prefix: Option<String>,
    /// The region to sign requests for.
    #[schemars(extend("format" = "line"))]
    #[schemars(extend("x-safe" = true))]
    pub region: Option<String>,
    /// A Secret with the keys `access-key-id` and `secret-access-key`.
    #[schemars(extend("x-safe" = true))]
    pub credentials_secret_ref: NameRef,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Runner {
    /// Its image, which you build from forgec's Containerfile or flake.
    pub image: Image,
    /// How long a `Dynamic` database login lasts. Pods restart with a new one after half of that.
    #[serde(default = "default_database_lease")]
    #[schemars(extend("format" = "duration"))]
    pub database_lease: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Monitoring {
    /// Labels by which your Prometheus selects rules.
    #[schemars(schema_with = "super::labels_schema")]
    pub labels: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Upgrade {
    /// Stops every phased upgrade after its rollout, while it can still be aborted.
    pub hold_before_contract: bool,
    /// Lifts the veto on exactly this downgrade: to abort an upgrade, or to restore a dump from before it.
    pub rollback: Option<Rollback>,
    /// Controls for one service, by its name.
    pub services: BTreeMap<String, ServiceUpgrade>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Rollback {
    /// The release that is committed now.
    pub from: Release,
    /// The release to go back to.
    pub to: Release,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceUpgrade {
    /// Keeps the service at the release before `openStackRelease`.
    pub pin: Option<Release>,
    /// Wins over `upgrade.holdBeforeContract`.
    pub hold_before_contract: Option<bool>,
    /// Raise this to run the service's Jobs, and its backup, again.
    #[schemars(range(max = 1_000_000))]
    pub rerun: u32,
    /// The release of a database that has tables but was not installed by forgec.
    pub adopt: Option<Release>,
    /// How long a schema Job may take, in seconds. The default is 3600.
    #[schemars(range(min = 30, max = 604_800))]
    pub deadline_seconds: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Patch {
    /// The objects to patch. A merge patch without it finds its object by its own `kind` and `metadata.name`.
    pub target: Option<Target>,
    /// A list of JSON 6902 operations, or a merge patch. Give this or `path`.
    pub patch: Option<String>,
    /// A file that holds the patch, relative to this file.
    #[schemars(extend("format" = "line"))]
    pub path: Option<String>,
    /// Lets a merge patch that has a `target` give its own name or kind to the object.
    #[serde(default)]
    pub options: PatchOptions,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PatchOptions {
    /// The object gets the patch's `metadata.name`.
    pub allow_name_change: bool,
    /// The object gets the patch's `kind`.
    pub allow_kind_change: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// A regular expression for the API group.
    pub group: Option<String>,
    /// A regular expression for the API version.
    pub version: Option<String>,
    /// A regular expression for the kind.
    pub kind: Option<String>,
    /// A regular expression for the name, without the hash that Jobs and ConfigMaps get afterwards.
    pub name: Option<String>,
    /// A regular expression for the namespace.
    pub namespace: Option<String>,
    /// A selector such as `app.kubernetes.io/name in (keystone, glance)`.
    pub label_selector: Option<String>,
    /// The same, for annotations.
    pub annotation_selector: Option<String>,
}

impl Default for Flux {
    fn default() -> Self {
        Self { namespace: "flux-system".to_owned(), source_ref: SourceRef::default(), path: None }
    }
}

impl Default for SourceRef {
    fn default() -> Self {
        Self { kind: "GitRepository".to_owned(), name: "flux-system".to_owned(), namespace: None }
    }
}

impl Default for OpenBao {
    fn default() -> Self {
        Self {
            address: "https://openbao.shared-services.svc:8200".to_owned(),
            kv_mount: "kv-v2".to_owned(),
            database_mount: "database/mariadb".to_owned(),
            auth_mount: "kubernetes/management".to_owned(),
            issuer_ref: IssuerRef::default(),
        }
    }
}

impl Default for IssuerRef {
    fn default() -> Self {
        Self { kind: "ClusterIssuer".to_owned(), name: "openbao-ca-issuer".to_owned() }
    }
}

impl Default for DatabaseSettings {
    fn default() -> Self {
        Self { max_connections: 2000, cluster_issuer: "openstack-db-ca-issuer".to_owned() }
    }
}

fn default_database_lease() -> String {
    "48h".to_owned()
}

fn default_backup_schedule() -> String {
    "30 1 * * *".to_owned()
}

fn default_backup_retention() -> u32 {
    30
}

impl OpenBao {
    /// Whether the address means another server in each cluster.
    pub fn is_cluster_local(&self) -> bool {
        let is_local = |host: &str| !host.contains('.') || host.ends_with(".svc") || host.ends_with(".cluster.local");
        url::Url::parse(&self.address).is_ok_and(|url| url.domain().is_some_and(is_local))
    }
}

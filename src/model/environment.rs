use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Image, Images, InternalTls, Logs, Monitoring, NameRef, NetworkPolicies, Platform, Restore, TargetCluster};
use crate::model::Release;

/// The settings of a deployment that CobaltCore's ControlPlane has no fields for, such as Flux, OpenBao and backups.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(transform = super::allow_exported_metadata)]
pub struct Environment {
    /// Identifies the environment.
    pub metadata: EnvironmentMetadata,
    /// The settings of the environment. All of them are optional.
    pub spec: EnvironmentSpec,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct EnvironmentMetadata {
    /// The name of the environment, which is the name of its folder. With `render --file`, this field is used instead
    /// of the folder name.
    #[schemars(extend("format" = "secret-key"))]
    #[schemars(extend("x-safe" = true))]
    pub name: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EnvironmentSpec {
    /// A folder of base documents, relative to this file. The documents of this environment are merged over them:
    /// blocks are merged, `patches` are appended, any other value replaces the base's value, and `null` removes it. By
    /// default, there is no base.
    #[schemars(extend("x-safe" = true))]
    pub extends: Option<String>,
    /// The only version of forgec that may compile this environment. By default, any version may.
    #[schemars(extend("format" = "version"))]
    #[schemars(extend("x-safe" = true))]
    pub forgec_version: Option<String>,
    /// A name for the cluster that the plane runs in. Two planes in the same cluster may not share a namespace. The
    /// default is the name of the environment.
    #[schemars(extend("format" = "secret-key"))]
    #[schemars(extend("x-safe" = true))]
    pub cluster: Option<String>,
    /// Allows a later change to delete the environment's folder. Merge this setting first, and then delete the folder.
    #[schemars(extend("x-safe" = true))]
    pub allow_deletion: bool,
    /// Confirms changes that `forgec check` refuses as `unconfirmed`. List a change here after you have moved its data
    /// or drained its nodes.
    #[schemars(extend("x-safe" = true))]
    pub confirm_changes: Vec<String>,
    /// Options in `extraConfig` that forgec accepts although its option catalogs do not list them, such as the options
    /// of a plugin. Write each as `section/option` or `section/*`.
    #[schemars(extend("items" = {"type": "string", "pattern": "^[^/*]+/([^/*]+|[^/*]*\\*)$"}))]
    #[schemars(extend("x-safe" = true))]
    pub unchecked_options: Vec<String>,
    /// Tells Flux where to find the rendered manifests.
    pub flux: Flux,
    /// Also renders what the plane runs on: the operators that it needs, its issuers, its Gateway and a first OpenBao.
    /// Write `{}` to get all of these. By default, you install them yourself.
    #[schemars(extend("x-safe" = true))]
    pub platform: Option<Platform>,
    /// The OpenBao server that stores the plane's passwords and keys.
    pub open_bao: OpenBao,
    /// Settings of the MariaDB that forgec manages.
    #[schemars(extend("x-safe" = true))]
    pub database: DatabaseSettings,
    /// Backs up the services' data on a schedule. The database schemas are also backed up before each upgrade. By
    /// default, these backups are off.
    pub backup: Option<Backup>,
    /// Replaces the services' data with the data of a backup. Each restore runs only once.
    #[schemars(extend("x-warns" = "all that was written since the backup is lost"))]
    pub restore: Option<Restore>,
    /// Renders exporters, monitors and alerts for the Prometheus operator, a scheduled check and a Grafana dashboard.
    /// Write `{}` to turn them on with the default settings. By default, none of them is rendered.
    #[schemars(extend("x-safe" = true))]
    pub monitoring: Option<Monitoring>,
    /// The format of the services' logs, and whether they hold audit events.
    #[schemars(extend("x-safe" = true))]
    pub logs: Logs,
    /// Controls where images are pulled from: a registry mirror, digests and pull secrets.
    pub images: Images,
    /// Encrypts the connections between the plane's pods, and those from the Gateway to the APIs.
    pub tls: InternalTls,
    /// The NetworkPolicies of every service under `spec.services`. The default is `{openAPIs: true}`.
    #[schemars(extend("x-safe" = true))]
    pub network_policies: NetworkPolicies,
    /// Settings for the clusters that services name in `targetClusterRef`, by cluster name.
    #[schemars(extend("x-safe" = true))]
    pub target_clusters: BTreeMap<String, TargetCluster>,
    /// Deploys the upgrade-runner, which then runs the schema Jobs and publishes rotated keys. By default, there is no
    /// runner, and Flux applies the schema Jobs.
    #[schemars(extend("x-safe" = true))]
    pub runner: Option<Runner>,
    /// Settings that pause, repeat or roll back upgrades.
    #[schemars(extend("x-safe" = true))]
    pub upgrade: Upgrade,
    /// Patches for the rendered objects. They are written like the `patches` of a kustomization.
    #[schemars(extend("x-unjudged" = true))]
    pub patches: Vec<Patch>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Flux {
    /// The namespace of the Flux Kustomizations.
    #[schemars(extend("format" = "dns-label"))]
    #[schemars(extend("x-guarded" = "Flux would delete every workload"))]
    pub namespace: String,
    /// The Flux source that provides this repository.
    #[schemars(extend("x-safe" = true))]
    pub source_ref: SourceRef,
    /// The path of the project's folder in the repository. The default is the root of the repository.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-safe" = true))]
    pub path: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct SourceRef {
    /// The kind of the Flux source.
    #[schemars(extend("enum" = ["GitRepository", "OCIRepository", "Bucket"]))]
    pub kind: String,
    /// The name of the Flux source.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The namespace of the Flux source. The default is the namespace of the Kustomizations.
    #[schemars(extend("format" = "dns-label"))]
    pub namespace: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct OpenBao {
    /// The URL at which pods reach OpenBao.
    #[schemars(extend("format" = "http-url"))]
    #[schemars(extend("x-warns" = "the secrets may stay behind"))]
    pub address: String,
    /// The mount path of the key-value secrets engine, version 2. Planes that have the same namespace name need
    /// different mounts.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-guarded" = "the secrets would stay behind"))]
    pub kv_mount: String,
    /// The mount path of the database secrets engine, which issues `Dynamic` database credentials.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-safe" = true))]
    pub database_mount: String,
    /// The mount path of the Kubernetes auth method for this cluster.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-safe" = true))]
    pub auth_mount: String,
    /// The cert-manager issuer of the client certificates for OpenBao. Its CA must also have signed OpenBao's server
    /// certificate.
    #[schemars(extend("x-safe" = true))]
    pub issuer_ref: IssuerRef,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct IssuerRef {
    /// The kind of the issuer.
    #[schemars(extend("enum" = ["ClusterIssuer", "Issuer"]))]
    pub kind: String,
    /// The name of the issuer.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct DatabaseSettings {
    /// MariaDB's `max_connections`. A change restarts the database, so forgec does not adjust it when you scale the
    /// services.
    #[schemars(range(min = 10, max = 100_000))]
    pub max_connections: u64,
    /// The cert-manager ClusterIssuer that issues the server certificate and the generated client certificates. It is
    /// used only if the database has `tls`.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub cluster_issuer: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    /// The S3 bucket that stores the backups.
    pub s3: BackupBucket,
    /// The cron schedule on which each service's database schemas are dumped.
    #[serde(default = "default_backup_schedule")]
    #[schemars(extend("format" = "cron"))]
    #[schemars(extend("x-safe" = true))]
    pub schedule: String,
    /// Pauses the scheduled dumps. The dump before an upgrade is still taken.
    #[serde(default)]
    #[schemars(extend("x-safe" = true))]
    pub suspend: bool,
    /// The number of days for which scheduled dumps are kept.
    #[serde(default = "default_backup_retention")]
    #[schemars(range(min = 1, max = 36_500))]
    #[schemars(extend("x-warns" = "if it is lower, older backups are deleted"))]
    pub retention_days: u32,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackupBucket {
    /// The URL of the S3 server, without a path.
    #[schemars(extend("format" = "http-url", "pattern" = "^https?://[^/?#]+/?$"))]
    #[schemars(extend("x-warns" = "the dumps that exist stay behind"))]
    pub endpoint: String,
    /// The name of the bucket. The bucket must already exist.
    #[schemars(extend("format" = "line"))]
    #[schemars(extend("x-warns" = "the dumps that exist stay behind"))]
    pub bucket: String,
    /// The folder in the bucket under which the backups are stored. The default is the root of the bucket.
    #[schemars(extend("format" = "relative-path"))]
    #[schemars(extend("x-warns" = "the dumps that exist stay behind"))]
    pub prefix: Option<String>,
    /// The S3 region that requests are signed for.
    #[schemars(extend("format" = "line"))]
    #[schemars(extend("x-safe" = true))]
    pub region: Option<String>,
    /// A Secret that holds the S3 credentials under the keys `access-key-id` and `secret-access-key`.
    #[schemars(extend("x-safe" = true))]
    pub credentials_secret_ref: NameRef,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Runner {
    /// The image of the upgrade-runner. You build it from forgec's Containerfile or Nix flake.
    pub image: Image,
    /// How long `Dynamic` database credentials are valid. After half of this time, the pods are restarted with new
    /// credentials.
    #[serde(default = "default_database_lease")]
    #[schemars(extend("format" = "duration"))]
    pub database_lease: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Upgrade {
    /// Pauses every phased upgrade after the rollout and before the contract phase, while the upgrade can still be
    /// aborted.
    pub hold_before_contract: bool,
    /// Allows one specific downgrade. Use it to abort an upgrade, or to restore a dump from before the upgrade. By
    /// default, every downgrade is refused.
    pub rollback: Option<Rollback>,
    /// Upgrade settings for individual services, by service name.
    pub services: BTreeMap<String, ServiceUpgrade>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
pub struct Rollback {
    /// The release that is currently committed.
    pub from: Release,
    /// The release to go back to.
    pub to: Release,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceUpgrade {
    /// Keeps the service at this release, which is the one before `openStackRelease`. By default, the service follows
    /// `openStackRelease`.
    pub pin: Option<Release>,
    /// Overrides `upgrade.holdBeforeContract` for this service.
    pub hold_before_contract: Option<bool>,
    /// Increase this number to run the service's Jobs and its backup again.
    #[schemars(range(max = 1_000_000))]
    pub rerun: u32,
    /// Adopts a database that has tables but was not installed by forgec. Set it to the release of those tables. By
    /// default, the schema Job refuses such a database.
    pub adopt: Option<Release>,
    /// The number of seconds that a schema Job may run. The default is 3600.
    #[schemars(range(min = 30, max = 604_800))]
    pub deadline_seconds: Option<u32>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Patch {
    /// Selects the objects to patch. Without it, a merge patch applies to the object that has the patch's `kind` and
    /// `metadata.name`.
    pub target: Option<Target>,
    /// The text of the patch: a list of JSON 6902 operations, or a merge patch. Set either this or `path`.
    pub patch: Option<String>,
    /// A file that holds the patch, relative to this file. Set either this or `patch`.
    #[schemars(extend("format" = "line"))]
    pub path: Option<String>,
    /// Allows a merge patch that has a `target` to change the name or the kind of the object.
    #[serde(default)]
    pub options: PatchOptions,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct PatchOptions {
    /// Renames the object to the patch's `metadata.name`.
    pub allow_name_change: bool,
    /// Changes the kind of the object to the patch's `kind`.
    pub allow_kind_change: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// A regular expression that the API group must match. By default, any group matches.
    pub group: Option<String>,
    /// A regular expression that the API version must match. By default, any version matches.
    pub version: Option<String>,
    /// A regular expression that the kind must match. By default, any kind matches.
    pub kind: Option<String>,
    /// A regular expression that the name must match. The hash in the names of Jobs and ConfigMaps is added after
    /// patching, so leave it out. By default, any name matches.
    pub name: Option<String>,
    /// A regular expression that the namespace must match. By default, any namespace matches.
    pub namespace: Option<String>,
    /// A label selector that the object must match, such as `app.kubernetes.io/name in (keystone, glance)`.
    pub label_selector: Option<String>,
    /// A selector that the object's annotations must match. It has the same syntax as `labelSelector`.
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
    /// Whether the address is a cluster-internal name, which resolves to a different server in each cluster.
    pub fn is_cluster_local(&self) -> bool {
        let is_local = |host: &str| !host.contains('.') || host.ends_with(".svc") || host.ends_with(".cluster.local");
        url::Url::parse(&self.address).is_ok_and(|url| url.domain().is_some_and(is_local))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_cluster_local(address: &str) -> bool {
        OpenBao { address: address.to_owned(), ..OpenBao::default() }.is_cluster_local()
    }

    #[test]
    fn the_name_of_a_kubernetes_service_is_cluster_local() {
        assert!(is_cluster_local("https://openbao:8200"));
        assert!(is_cluster_local("https://openbao.shared.svc:8200"));
        assert!(is_cluster_local("https://openbao.shared.svc.cluster.local"));
    }

    #[test]
    fn a_public_name_or_an_ip_address_is_not_cluster_local() {
        assert!(!is_cluster_local("https://openbao.example.com"));
        assert!(!is_cluster_local("https://[2001:db8::1]:8200"));
    }
}

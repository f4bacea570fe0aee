//! What a descriptor can say, once its expressions are evaluated.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Volume;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::kubernetes;
use crate::object::{Lifecycle, Stage};
use crate::scalar::Release;

/// Config files by path. `.conf` and `.ini` files hold sections of options, and a `.py` file holds settings.
pub type ConfigFiles = BTreeMap<String, Map<String, Value>>;

/// The part of a descriptor that holds no expressions, and so is known before any spec is.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Header {
    #[schemars(extend("enum" = ["forgec.dev/v1alpha1"]))]
    #[expect(dead_code, reason = "the schema checks it, and there is only one version")]
    pub api_version: String,
    /// What the service does, in one sentence.
    pub summary: String,
    /// What the image holds in each OpenStack release.
    #[schemars(with = "BTreeMap<String, Package>", extend("propertyNames" = {"format": "release"}, "minProperties" = 1))]
    pub releases: BTreeMap<Release, Package>,
    /// Services that must be declared too. An account or a catalog row implies the identity service.
    #[serde(default)]
    pub requires: Vec<String>,
    /// The service's row in the catalog.
    pub catalog: Option<CatalogRow>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Package {
    /// The Python package, as `name==version`.
    #[schemars(extend("pattern" = "^[A-Za-z0-9._-]+==[0-9][A-Za-z0-9.]*$"))]
    pub package: String,
    /// What the image needs besides.
    #[serde(default)]
    #[expect(dead_code, reason = "image builds read it")]
    pub extra_packages: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CatalogRow {
    /// The service type. `identity` makes this the service that all others log in to.
    #[serde(rename = "type")]
    pub service_type: String,
    /// What follows the host in its URLs.
    #[serde(default)]
    pub path: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    /// The schemas. The first holds the release guard's record.
    #[serde(default)]
    pub databases: Vec<DatabaseSchema>,
    /// The service's own Keystone user, with which it validates tokens.
    pub account: Option<Account>,
    /// Whether the config uses `cache.servers`. An account implies it.
    #[serde(default)]
    pub cache: bool,
    /// Random values that are born in the cluster and kept in OpenBao.
    #[serde(default)]
    pub secrets: Vec<GeneratedSecret>,
    /// The files that every pod gets. The one `.conf` or `.py` file takes the derived options and `extraConfig`.
    #[serde(default)]
    pub config: ConfigFiles,
    /// Options that `extraConfig` may not set, by section.
    #[serde(default)]
    pub protected: BTreeMap<String, Vec<String>>,
    /// The Deployments.
    #[serde(default)]
    pub workloads: BTreeMap<String, Workload>,
    /// How the schemas are installed and upgraded.
    pub schema: Option<SchemaPlan>,
    /// Recurring tasks, or why there are none.
    pub maintenance: Maintenance,
    /// Jobs that run once for each change to them.
    #[serde(default)]
    pub jobs: BTreeMap<String, Job>,
    /// Objects that the other words cannot describe.
    #[serde(default)]
    pub manifests: Vec<Manifest>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatabaseSchema {
    /// The schema's name.
    pub name: String,
    /// The config section whose `connection` names it.
    pub section: String,
    /// Tells this schema's login from the service's others. One schema goes without.
    pub login: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// Its roles in its own project.
    pub roles: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GeneratedSecret {
    /// The Secret's name.
    pub name: String,
    /// The key, in the Secret and in OpenBao.
    pub key: String,
    /// The path in OpenBao.
    pub path: String,
    /// The number of letters and digits.
    pub length: u32,
    /// The Secret never changes and is never deleted, because data is encrypted under it.
    #[serde(default)]
    pub frozen: bool,
}

/// A key of a Secret, in place of a config or environment value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SecretKey {
    /// The Secret's name.
    pub secret: String,
    /// The key in it.
    pub key: String,
    /// The value never holds a `$`, so oslo.config can read it without an escaped copy.
    #[serde(default)]
    pub verbatim: bool,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum EnvValue {
    Text(String),
    Secret(SecretKey),
}

/// What one kind of pod has beyond what all pods of the service have.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Pod {
    /// Environment variables: text, or `{secret, key}`.
    pub env: BTreeMap<String, EnvValue>,
    /// Volumes by name.
    pub mounts: BTreeMap<String, Mount>,
    /// What the pod may do in Kubernetes and OpenBao. Without it, the pod gets no token.
    pub access: Access,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct Mount {
    /// Where the volume appears.
    pub path: String,
    /// The volume's source as Kubernetes spells it, such as `emptyDir` or `secret`.
    #[serde(flatten)]
    #[schemars(with = "Map<String, Value>")]
    pub source: VolumeSource,
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct VolumeSource(pub Volume);

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Access {
    /// Rules of a Role in the service's namespace.
    pub kubernetes: Vec<AccessRule>,
    /// Paths that the pod may read and write. It can never delete.
    pub open_bao: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AccessRule {
    /// The API group. The default is the core group.
    #[serde(default)]
    pub group: String,
    /// The resource, in the plural.
    pub resource: String,
    /// What the pod may do.
    pub verbs: Vec<String>,
    /// The only objects that it may do it to.
    pub names: Option<Vec<String>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Workload {
    /// The WSGI application that uWSGI serves, as `module:name`.
    pub wsgi: String,
    /// Further arguments for uWSGI.
    #[serde(default)]
    pub uwsgi: Vec<String>,
    /// The container's name. The default is `<service>-<workload>`.
    pub container: Option<String>,
    /// The port of the container and its Service.
    pub port: u16,
    /// A path that answers 200 without a login.
    pub health: String,
    /// The `Host` header of the probes.
    pub health_host: Option<String>,
    /// How long the Gateway lets a request take.
    pub request_timeout: Option<String>,
    /// The number of processes in every profile.
    pub processes: Option<u32>,
    /// The memory that each process needs, in MiB. The default is 352.
    pub memory_per_process: Option<u32>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SchemaPlan {
    /// Brings the schema fully up to date: for an install, a patched image, and an upgrade that has no `phases`.
    pub before_rollout: Vec<Step>,
    /// Upgrades the schema while the old release keeps using it.
    pub phases: Option<Phases>,
    /// What follows the schema's commands on every run, such as seeding rows.
    #[serde(default)]
    pub setup: Setup,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Phases {
    /// Adds what the new release needs.
    #[schemars(length(min = 1))]
    pub expand: Vec<Step>,
    /// Copies data, before the rollout.
    #[serde(default)]
    pub migrate: Vec<Step>,
    /// Removes what only the old release needed, once its last pod is gone.
    #[serde(default)]
    pub contract: Vec<Step>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Setup {
    /// The commands.
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// The program and its arguments. It must be safe to repeat.
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    /// The exit statuses that mean success. The default is 0.
    #[serde(default)]
    pub accept: Vec<u8>,
    /// The exit statuses that mean "more to do": the command then runs again.
    #[serde(default)]
    pub repeat: Vec<u8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
pub struct Maintenance {
    /// The CronJobs, by name.
    #[serde(default)]
    pub tasks: BTreeMap<String, Task>,
    /// Why the service needs none.
    #[expect(dead_code, reason = "it is there for people")]
    pub none: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// When it runs, in UTC.
    #[schemars(extend("format" = "cron"))]
    pub schedule: String,
    /// Pauses it.
    #[serde(default)]
    pub suspend: bool,
    /// The seconds after which a run has failed.
    #[schemars(range(min = 1))]
    pub deadline: u32,
    /// Whether it uses the database, and so skips its run during an install or upgrade. The default is true.
    pub database: Option<bool>,
    /// The commands.
    #[schemars(length(min = 1))]
    pub steps: Vec<Step>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The stage that applies it and waits for it.
    pub stage: Stage,
    /// The seconds after which it has failed.
    #[schemars(range(min = 1))]
    pub deadline: u32,
    /// The program and its arguments. It must be safe to repeat.
    #[schemars(length(min = 1))]
    pub run: Vec<String>,
    #[serde(flatten)]
    pub pod: Pod,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    /// The stage that applies it. The default is `base`.
    pub stage: Option<Stage>,
    /// `kept` survives its removal from git. `placeholder` is also created once and then left alone.
    #[serde(default)]
    pub lifecycle: Lifecycle,
    /// The object has no namespace.
    #[serde(default)]
    pub cluster_scoped: bool,
    /// The object. It gets the service's namespace and labels.
    pub object: ManifestObject,
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManifestObject {
    pub api_version: String,
    pub kind: String,
    pub metadata: ManifestMetadata,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ManifestMetadata {
    pub name: String,
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

/// A rule of the service's own. It fires when its `when` holds.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The field at fault, below `spec.services.<service>`.
    pub field: String,
    /// Refuses the spec with this message.
    pub error: Option<String>,
    /// Warns with this message.
    pub warning: Option<String>,
    /// What to do about it.
    pub help: String,
}

impl DatabaseSchema {
    /// The name of the SQL login, and the start of its Secrets' names.
    pub fn login_name(&self, instance: &str) -> String {
        self.login.as_ref().map_or_else(|| instance.to_owned(), |login| format!("{instance}-{login}"))
    }
}

impl GeneratedSecret {
    pub fn password(name: String, path: String) -> Self {
        Self { name, key: "password".to_owned(), path, length: 32, frozen: false }
    }
}

impl SecretKey {
    pub fn new(secret: &str, key: &str) -> Self {
        Self { secret: secret.to_owned(), key: key.to_owned(), verbatim: false }
    }
}

impl AccessRule {
    pub fn core(resource: &str, verbs: &[&str], names: Option<Vec<String>>) -> Self {
        let verbs = verbs.iter().map(|verb| (*verb).to_owned()).collect();
        Self { group: String::new(), resource: resource.to_owned(), verbs, names }
    }
}

impl Access {
    pub fn is_empty(&self) -> bool {
        self.kubernetes.is_empty() && self.open_bao.is_empty()
    }
}

impl TryFrom<Map<String, Value>> for VolumeSource {
    type Error = String;

    fn try_from(mut source: Map<String, Value>) -> Result<Self, String> {
        if source.len() != 1 {
            return Err("a mount has `path` and exactly one source, such as `emptyDir`".to_owned());
        }
        source.insert("name".to_owned(), "".into());
        kubernetes::strictly(&source.into()).map(Self)
    }
}

//! What a descriptor can say, once its expressions are evaluated.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Archive, Call, Job, Maintenance, Pod, SchemaPlan, Workload};
use crate::kubernetes::object::{Lifecycle, Stage};
use crate::model::managed::StagedKeys;

/// Config files by path. `.conf` and `.ini` files hold sections of options, and a `.py` file holds settings.
pub type ConfigFiles = BTreeMap<String, FileContent>;

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum FileContent {
    Options(Map<String, Value>),
    /// The file as it is, whatever its name.
    Text(String),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    /// The schemas. The first holds the release guard's record.
    #[serde(default)]
    pub databases: Vec<DatabaseSchema>,
    /// The service's own Keystone user, with which it validates tokens.
    pub account: Option<Account>,
    /// Further Keystone users, by what follows the service's name in the names of their objects.
    #[serde(default, rename = "otherAccounts")]
    pub other_accounts: BTreeMap<String, OtherAccount>,
    /// Keystone roles that it gives to others, and that therefore have to exist.
    #[serde(default)]
    pub roles: Vec<String>,
    /// Whether the service uses the plane's message broker.
    #[serde(default)]
    pub messaging: bool,
    /// Whether the config uses `cache.servers`. An account implies it.
    #[serde(default)]
    pub cache: bool,
    /// What every workload connects to, beyond the identity service and those in `requires`.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// Random values that are born in the cluster and kept in OpenBao.
    #[serde(default)]
    pub secrets: Vec<GeneratedSecret>,
    /// With the runner: the key sets that a task may only stage, and that the runner publishes.
    #[serde(default, rename = "stagedKeys")]
    pub staged_keys: Vec<StagedKeys>,
    /// The files that every pod gets. The one `.conf` or `.py` file takes the derived options and `extraConfig`.
    #[serde(default)]
    pub config: ConfigFiles,
    /// Options that `extraConfig` may not set, by section.
    #[serde(default)]
    pub protected: BTreeMap<String, Vec<String>>,
    /// Options that a document does not take from `globalExtraConfig` or from the service that it follows, each as
    /// `section/option`. A `*` at the end stands for any text, and a later pattern that starts with `!` is an exception.
    #[serde(default, rename = "notInherited")]
    pub not_inherited: Vec<String>,
    /// For a section whose options are the defaults of other sections, those sections.
    #[serde(default, rename = "defaultsFor")]
    pub defaults_for: BTreeMap<String, Vec<String>>,
    /// Options that the package declares in one section and reads from another. Each key is a pattern such as
    /// `section/*`. What the user sets there is also written to the section that is its value, if that has the option.
    #[serde(default, rename = "copiedTo")]
    pub copied_to: BTreeMap<String, String>,
    /// How a `.py` file of settings starts.
    #[serde(default)]
    pub python: PythonSettings,
    /// oslo.policy rules that replace the package's defaults. `policyOverrides.rules` win over them.
    #[serde(default)]
    pub policy: BTreeMap<String, String>,
    /// The Deployments and DaemonSets.
    #[serde(default)]
    pub workloads: BTreeMap<String, Workload>,
    /// How the schemas are installed and upgraded.
    pub schema: Option<SchemaPlan>,
    /// Recurring tasks, or why there are none.
    pub maintenance: Maintenance,
    /// Data that it keeps outside the database, which is backed up and restored along with the dumps.
    pub archive: Option<Archive>,
    /// Jobs that run once for each change to them.
    #[serde(default)]
    pub jobs: BTreeMap<String, Job>,
    /// Objects that the other words cannot describe.
    #[serde(default)]
    pub manifests: Vec<Manifest>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PythonSettings {
    /// The module that has the program's defaults. A dictionary in `extraConfig` then keeps their other keys.
    pub defaults: Option<String>,
    /// Modules to import before the settings.
    pub imports: Vec<String>,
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
    /// Further schemas that the same login uses.
    #[serde(default)]
    pub also: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// Its roles in its own project.
    pub roles: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OtherAccount {
    /// The user's name.
    pub user: String,
    /// The user's roles in its project or its domain.
    pub roles: Vec<String>,
    #[serde(flatten)]
    #[schemars(with = "HomeFields")]
    pub home: Home,
}

/// Where a user has its roles.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Home {
    Project(String),
    Domain(String),
}

/// [`Home`] as it is written.
#[derive(JsonSchema)]
#[schemars(extend("oneOf" = [{"required": ["project"]}, {"required": ["domain"]}]))]
#[expect(dead_code, reason = "it only lends its schema")]
struct HomeFields {
    /// The project's name, which may be the service's own. Give this or `domain`.
    project: Option<String>,
    /// A domain that is created for the user. Give this or `project`.
    domain: Option<String>,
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
    /// The field at fault, below the service's block. One that starts with `spec.` is the ControlPlane's.
    pub field: String,
    /// Refuses the spec with this message.
    pub error: Option<String>,
    /// Warns with this message.
    pub warning: Option<String>,
    /// What to do about it.
    pub help: String,
    /// The line may hold a secret, so it is not shown.
    #[serde(default)]
    pub private: bool,
}

impl Descriptor {
    pub fn runs_pods(&self) -> bool {
        !self.workloads.is_empty() || self.schema.is_some() || !self.maintenance.tasks.is_empty()
    }

    /// Every kind of pod that it describes.
    pub fn pods(&self) -> impl Iterator<Item = &Pod> {
        let workloads = self.workloads.values().map(|workload| &workload.pod);
        workloads
            .chain(self.maintenance.tasks.values().map(|task| &task.pod))
            .chain(self.jobs.values().map(|job| &job.pod))
            .chain(self.schema.iter().map(|plan| &plan.setup.pod))
            .chain(self.archive.iter().map(|archive| &archive.pod))
    }

    pub fn pods_mut(&mut self) -> impl Iterator<Item = &mut Pod> {
        let workloads = self.workloads.values_mut().map(|workload| &mut workload.pod);
        workloads
            .chain(self.maintenance.tasks.values_mut().map(|task| &mut task.pod))
            .chain(self.jobs.values_mut().map(|job| &mut job.pod))
            .chain(self.schema.iter_mut().map(|plan| &mut plan.setup.pod))
            .chain(self.archive.iter_mut().map(|archive| &mut archive.pod))
    }

    pub fn uses_host_network(&self) -> bool {
        self.workloads.values().any(|workload| workload.pod.pod_spec.0["hostNetwork"] == true)
    }
}

impl DatabaseSchema {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.also)
    }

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

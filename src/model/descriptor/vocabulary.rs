//! The fields of a descriptor, after its expressions have been evaluated.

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
    /// The literal text of the file, whatever its extension is.
    Text(String),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Descriptor {
    /// The database schemas of the service. The release guard keeps its record in the first one. By default, the
    /// service has no database.
    #[serde(default)]
    pub databases: Vec<DatabaseSchema>,
    /// The service's own Keystone user, with which it validates tokens. By default, it has no user.
    pub account: Option<Account>,
    /// Additional Keystone users. Each key is appended to the service's name to form the names of that user's objects.
    /// By default, there are none.
    #[serde(default, rename = "otherAccounts")]
    pub other_accounts: BTreeMap<String, OtherAccount>,
    /// Keystone roles to create, because the service assigns them to other users. By default, there are none.
    #[serde(default)]
    pub roles: Vec<String>,
    /// Whether the service uses the plane's message broker. The default is `false`.
    #[serde(default)]
    pub messaging: bool,
    /// What forgec needs to know about the service's queues in that broker.
    #[serde(default)]
    pub queues: Queues,
    /// Whether the service's config uses `cache.servers`. A service with an `account` always uses the cache. The
    /// default is `false`.
    #[serde(default)]
    pub cache: bool,
    /// Additional destinations that every workload connects to. You need not list the identity service or the services
    /// in `requires`.
    #[serde(default)]
    pub calls: Vec<Call>,
    /// Random values that are generated in the cluster and stored in OpenBao. By default, there are none.
    #[serde(default)]
    pub secrets: Vec<GeneratedSecret>,
    /// Sets of keys that a task writes to a staging Secret, and that the upgrade-runner then publishes. This applies
    /// only if the plane has the runner. By default, there are none.
    #[serde(default, rename = "stagedKeys")]
    pub staged_keys: Vec<StagedKeys>,
    /// The config files that every pod gets, by path. forgec adds the options that it derives, and the user's
    /// `extraConfig`, to the one `.conf` or `.py` file among them.
    #[serde(default)]
    pub config: ConfigFiles,
    /// Options that users may not set in `extraConfig`, by section. By default, the descriptor protects none.
    #[serde(default)]
    pub protected: BTreeMap<String, Vec<String>>,
    /// Options that a document does not inherit from `globalExtraConfig` or from the service that it follows, each as
    /// `section/option`. A `*` at the end matches any text. A later pattern that starts with `!` makes an exception. By
    /// default, the descriptor excludes none.
    #[serde(default, rename = "notInherited")]
    pub not_inherited: Vec<String>,
    /// Maps a section to the other sections that use its options as their defaults. An option that the user sets in
    /// that section then overrides a computed value in the others.
    #[serde(default, rename = "defaultsFor")]
    pub defaults_for: BTreeMap<String, Vec<String>>,
    /// Options that the package declares in one section but reads from another. Each key is a pattern such as
    /// `section/*`, and its value is the other section. A matching option that the user sets is also written to the
    /// other section, if that section has the option.
    #[serde(default, rename = "copiedTo")]
    pub copied_to: BTreeMap<String, String>,
    /// The imports at the start of a `.py` settings file.
    #[serde(default)]
    pub python: PythonSettings,
    /// oslo.policy rules that replace the package's defaults. The user's `policyOverrides.rules` override them.
    #[serde(default)]
    pub policy: BTreeMap<String, String>,
    /// The Deployments and DaemonSets of the service, by name. The service's URL leads to the workload named `api`.
    #[serde(default)]
    pub workloads: BTreeMap<String, Workload>,
    /// The commands that install and upgrade the database schemas. By default, the service has no schema Job.
    pub schema: Option<SchemaPlan>,
    /// What the schema Jobs and the `jobs` read of the config: options as `section/option`, where a `*` at the end
    /// matches any text, and other files by their paths. They get only these, the options of the databases and those of
    /// plugins, so that no other change runs them again. By default, they get the whole config.
    #[serde(rename = "jobsRead")]
    pub jobs_read: Option<Vec<String>>,
    /// The recurring tasks of the service, or the reason why it needs none.
    pub maintenance: Maintenance,
    /// How to back up and restore the data that the service keeps outside the database. This happens along with the
    /// database dumps. By default, the service has no archive.
    pub archive: Option<Archive>,
    /// Additional Jobs, by name. Each runs once, and again whenever its definition changes. By default, there are none.
    #[serde(default)]
    pub jobs: BTreeMap<String, Job>,
    /// Additional Kubernetes objects, for anything that the other fields cannot describe. By default, there are none.
    #[serde(default)]
    pub manifests: Vec<Manifest>,
    /// Additional alerts, which are rendered if the plane is monitored. Prometheus scrapes each container port of the
    /// service that is named `metrics`. By default, the service has only the alerts that forgec derives.
    #[serde(default)]
    pub alerts: Vec<OwnAlert>,
    /// What the administrator must prepare outside the cluster, in Markdown. It becomes part of the generated README.
    /// By default, the service adds nothing to the README.
    pub instructions: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PythonSettings {
    /// The Python module that holds the program's default settings. If it is set, a dictionary in `extraConfig` keeps
    /// the keys of the default dictionary that it does not set.
    pub defaults: Option<String>,
    /// Python modules to import before the settings. By default, there are none.
    pub imports: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatabaseSchema {
    /// The name of the database schema.
    pub name: String,
    /// The config section whose `connection` option points to this schema.
    pub section: String,
    /// A suffix for the name of this schema's database user, to distinguish it from the service's other database users.
    /// One schema has no suffix, and its user has the name of the service's instance.
    pub login: Option<String>,
    /// Additional schemas that the same database user accesses. By default, there are none.
    #[serde(default)]
    pub also: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Account {
    /// The roles that the user has in its own project.
    pub roles: Vec<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct OtherAccount {
    /// The name of the user.
    pub user: String,
    /// The roles that the user has in its `project` or `domain`.
    pub roles: Vec<String>,
    #[serde(flatten)]
    #[schemars(with = "RoleScopeFields")]
    pub home: RoleScope,
}

/// The project or the domain in which a user has its roles.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RoleScope {
    Project(String),
    Domain(String),
}

/// The project or the domain in which a user has its roles, as two fields of which exactly one is set.
#[derive(JsonSchema)]
#[schemars(extend("oneOf" = [{"required": ["project"]}, {"required": ["domain"]}]))]
#[expect(dead_code, reason = "only its schema is used")]
struct RoleScopeFields {
    /// The project in which the user has its roles. It may be the service's own project. Set either this or `domain`.
    project: Option<String>,
    /// A domain that is created for the user, and in which the user has its roles. Set either this or `project`.
    domain: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GeneratedSecret {
    /// The name of the Secret.
    pub name: String,
    /// The key of the value, both in the Secret and in OpenBao.
    pub key: String,
    /// The path at which the value is stored in OpenBao.
    pub path: String,
    /// The length of the value, which consists of letters and digits.
    pub length: u32,
    /// Ensures that the Secret is never changed or deleted. Set it if data is encrypted with the value. The default is
    /// `false`.
    #[serde(default)]
    pub frozen: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Manifest {
    /// The stage that applies the object. The default is `base`.
    pub stage: Option<Stage>,
    /// How Flux treats the object. An `ordinary` object is deleted when it is removed from git, and a `kept` object is
    /// not. A `placeholder` is kept too, and is never updated after it is created. The default is `ordinary`.
    #[serde(default)]
    pub lifecycle: Lifecycle,
    /// Whether the object is cluster-scoped, and so gets no namespace. The default is `false`.
    #[serde(default)]
    pub cluster_scoped: bool,
    /// The Kubernetes object. forgec adds the service's namespace and labels.
    pub object: ManifestObject,
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManifestObject {
    /// The `apiVersion` of the object.
    pub api_version: String,
    /// The `kind` of the object.
    pub kind: String,
    /// The name, labels and annotations of the object.
    pub metadata: ManifestMetadata,
    #[serde(flatten)]
    pub rest: Map<String, Value>,
}

#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ManifestMetadata {
    /// The name of the object.
    pub name: String,
    /// Labels for the object, in addition to the service's labels.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    /// Annotations for the object. By default, there are none.
    #[serde(default)]
    pub annotations: BTreeMap<String, String>,
}

/// A validation rule that the service defines. It reports a problem if its `when` condition is true.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The path of the field at which the problem is reported, relative to the service's block. A path that starts with
    /// `spec.` refers to the ControlPlane.
    pub field: String,
    /// Refuses the spec with this message. A rule needs an `error` or a `warning`.
    pub error: Option<String>,
    /// Shows this message as a warning. A rule needs an `error` or a `warning`.
    pub warning: Option<String>,
    /// Tells the user how to fix the problem.
    pub help: String,
    /// Leaves the source line out of the message, because the line may contain a secret. The default is `false`.
    #[serde(default)]
    pub private: bool,
}

impl Descriptor {
    pub fn runs_pods(&self) -> bool {
        !self.workloads.is_empty() || self.schema.is_some() || !self.maintenance.tasks.is_empty()
    }

    /// Every kind of pod that the descriptor defines.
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

    /// The name of the database user. It is also the prefix of the names of that user's Secrets.
    pub fn login_name(&self, instance: &str) -> String {
        self.login.as_ref().map_or_else(|| instance.to_owned(), |login| format!("{instance}-{login}"))
    }
}

impl GeneratedSecret {
    pub fn password(name: String, path: String) -> Self {
        Self { name, key: "password".to_owned(), path, length: 32, frozen: false }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OwnAlert {
    /// The name of the alert.
    #[schemars(extend("pattern" = "^[A-Za-z][A-Za-z0-9]*$"))]
    pub name: String,
    /// The PromQL expression. The service's own series have the label `job="<namespace>/<name>"`.
    pub expr: String,
    /// How long the expression must hold before the alert fires, such as `5m`.
    #[serde(rename = "for")]
    #[schemars(extend("format" = "duration"))]
    pub delay: String,
    /// Additional labels. The default `severity` is `warning`.
    #[serde(default)]
    pub labels: BTreeMap<String, String>,
    /// What is wrong, in one sentence.
    pub summary: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Queues {
    /// The service's own default for oslo.messaging's `control_exchange`. The default is the name of the service.
    pub exchange: Option<String>,
    /// A regular expression for the queues that are named after a pod or a process, and remain when it is gone. In the
    /// service's own virtual host, they expire after 30 minutes without a consumer. By default, no queue expires.
    pub left_by_pods: Option<String>,
}

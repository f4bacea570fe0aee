//! What every pod of a service has: its image, config, secrets and a restricted security context.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    Capabilities, ConfigMapVolumeSource, Container, EnvVar, EnvVarSource, KeyToPath, ObjectFieldSelector,
    PodSecurityContext, PodSpec, PodTemplateSpec, ProjectedVolumeSource, ResourceRequirements, SeccompProfile,
    SecretKeySelector, SecretProjection, SecretVolumeSource, SecurityContext, Toleration, Volume, VolumeMount,
    VolumeProjection,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::json;

use super::access::openbao_role;
use super::draft::{texts, unless_empty};
use super::{config, database, extra_mounts, repeated_secrets, secrets, store};
use crate::descriptor::{Access, ConfigFormat, EnvValue, Pod, PodSpecPatch, SecretKey};
use crate::managed;
use crate::merge::{self, Lists};
use crate::resolve::{self, Broker, ConfigFile, Plane, SecretOption, SecretValue, Service};
use crate::spec::{self, Backup, Placement, Resources};

pub const NAME: &str = "app.kubernetes.io/name";
pub const INSTANCE: &str = "app.kubernetes.io/instance";
pub const COMPONENT: &str = "app.kubernetes.io/component";

/// The user `openstack` of every image.
const USER: i64 = 42424;
pub const SCRIPTS: &str = "/opt/forgec";

pub struct PodBuilder<'a> {
    service: &'a Service<'a>,
    /// The service whose image the pod runs.
    lender: &'a Service<'a>,
    env: BTreeMap<String, EnvVar>,
    /// By name: the mount path and the volume.
    volumes: BTreeMap<String, (String, Volume)>,
    account: Option<String>,
    extras: &'a Pod,
    files: Vec<&'a ConfigFile>,
    repeated_secrets: Vec<(SecretOption<'a>, EnvVar)>,
    /// Absent for a Job.
    workload: Option<&'a str>,
}

impl<'a> PodBuilder<'a> {
    pub fn new(service: &'a Service<'a>, extras: &'a Pod) -> Self {
        let mut pod = Self {
            service,
            lender: service,
            env: BTreeMap::new(),
            volumes: BTreeMap::new(),
            account: None,
            extras,
            files: Vec::new(),
            repeated_secrets: Vec::new(),
            workload: None,
        };
        pod.mount("tmp", "/tmp", Volume { empty_dir: Some(Default::default()), ..Default::default() });
        pod = pod.config("config", &config::config_name(service), &service.config.shared);
        pod.mount_given();
        for (name, mount) in &extras.mounts {
            pod.mount(name, &mount.path, mount.source.0.clone());
        }
        for (name, value) in &extras.env {
            match value {
                EnvValue::Text(text) => pod.set(name, text),
                EnvValue::Secret(key) => pod.set_secret(name, key),
                EnvValue::Field { field } => pod.set_field(name, field),
            }
        }
        pod
    }

    /// Mounts the ConfigMap that holds `files`, once for each directory.
    fn config(mut self, volume: &str, name: &str, files: &'a [ConfigFile]) -> Self {
        let mut directories = BTreeMap::<_, Vec<_>>::new();
        for file in files {
            directories.entry(file.directory()).or_default().push(file.name());
        }
        let several = directories.len() > 1;
        for (index, (directory, keys)) in directories.into_iter().enumerate() {
            let volume = if several { format!("{volume}-{index}") } else { volume.to_owned() };
            self.mount(&volume, directory, config_map(name, if several { &keys } else { &[] }));
        }
        self.files.extend(files);
        self
    }

    /// Adds the secret options of the pod's config, each from where `source` says, if from anywhere.
    pub fn secret_options(mut self, source: impl Fn(&SecretOption) -> Option<SecretKey>) -> Self {
        let service = self.service;
        for option in self.files.clone().into_iter().flat_map(ConfigFile::secrets) {
            let is_withheld = self.extras.without.iter().any(|section| section == option.section);
            let Some(key) = source(&option).filter(|_| !is_withheld) else { continue };
            let key = secrets::for_pod(service, option.format, &SecretValue { key, ..option.value.clone() });
            let name = config::secret_variable(service, option.format, option.section, option.option, option.value);
            if let Some(tls) = service.database_tls.as_ref().filter(|_| service.is_connection(&key.secret)) {
                self.mount("db-tls", database::TLS_DIRECTORY, database_certificates(tls));
            }
            if option.value.is_repeated {
                self.repeated_secrets.push((option, from_secret(&name, &key)));
            } else {
                self.set_secret(&name, &key);
            }
        }
        self
    }

    /// Says which workload the pod belongs to. It gets that one's files, and the user's mounts for it.
    pub fn workload(mut self, key: &'a str) -> Self {
        let service = self.service;
        self.workload = Some(key);
        self.config("own-config", &config::workload_config_name(service, key), &service.config.by_workload[key])
    }

    /// Mounts the password of each static database login that the pod has been given.
    pub fn database_passwords(mut self) -> Self {
        let service = self.service;
        for schema in service.descriptor.databases.iter().filter(|_| service.database_lease.is_none()) {
            let variable = config::variable(service, ConfigFormat::Oslo, &schema.section, "connection");
            if self.env.contains_key(&variable) {
                let (path, volume) = database::password_volume(service, schema);
                self.mount(&schema.login_name("db-password"), &path, volume);
            }
        }
        self
    }

    /// Tells `bucket.py` where the service's backups are.
    pub fn bucket(mut self, plane: &Plane) -> Self {
        let Some(Backup { s3, .. }) = &plane.settings.backup else { return self };
        self.set("BUCKET_URL", &format!("{}/{}", s3.endpoint.trim_end_matches('/'), s3.bucket));
        self.set("BUCKET_REGION", s3.region.as_deref().unwrap_or("us-east-1"));
        self.set(
            "BUCKET_FOLDER",
            &format!("{}/{}", plane.backup_folder(s3, &self.service.namespace), self.service.name),
        );
        for (name, key) in [("BUCKET_KEY_ID", "access-key-id"), ("BUCKET_KEY", "secret-access-key")] {
            self.set_secret(name, &SecretKey::new(&s3.credentials_secret_ref.name, key));
        }
        self
    }

    /// Runs the pod as ServiceAccount `name`, if `access` grants anything.
    pub fn access(mut self, plane: &Plane, name: &str, access: &Access) -> Self {
        self.account = (!access.is_empty()).then(|| name.to_owned());
        if !access.open_bao.is_empty() {
            let bao = plane.open_bao(self.service.given.cluster());
            self.set("BAO_ADDR", bao.address.trim_end_matches('/'));
            self.set("BAO_AUTH_MOUNT", &bao.auth_mount);
            self.set("BAO_KV_MOUNT", &bao.kv_mount);
            self.set("BAO_ROLE", &openbao_role(plane, &self.service.namespace, name));
            let secret_name = Some(store::CLIENT_CERTIFICATE.to_owned());
            let secret = Some(SecretVolumeSource { secret_name, default_mode: Some(0o440), ..Default::default() });
            self.mount("openbao-tls", "/etc/openbao-tls", Volume { secret, ..Default::default() });
        }
        self
    }

    pub fn image_of(self, lender: &'a Service<'a>) -> Self {
        Self { lender, ..self }
    }

    /// Adds the scripts, and the ID by which they tell a retry of their Job from another Job.
    pub fn scripts(mut self) -> Self {
        let name = config::scripts_name(self.service);
        // A command may be the script itself.
        let config_map = Some(ConfigMapVolumeSource { name, default_mode: Some(0o555), ..Default::default() });
        self.mount("scripts", SCRIPTS, Volume { config_map, ..Default::default() });
        self.set("PYTHONUNBUFFERED", "1");
        self.set_field("FORGEC_JOB", "metadata.labels['batch.kubernetes.io/controller-uid']");
        self
    }

    /// The pod's template. `container` and `spec` hold what is particular to it, such as its nodes.
    pub fn finish(
        self,
        labels: BTreeMap<String, String>,
        resources: &Resources,
        container: Container,
        spec: PodSpec,
    ) -> PodTemplateSpec {
        let service = self.service;
        let mount = |(name, (path, volume)): (&String, &(String, Volume))| VolumeMount {
            name: name.clone(),
            mount_path: path.clone(),
            read_only: (volume.secret.is_some() || volume.config_map.is_some() || volume.projected.is_some())
                .then_some(true),
            ..Default::default()
        };
        let container = Container {
            image: Some(self.lender.image.clone()),
            image_pull_policy: json!(self.lender.pull_policy).as_str().map(str::to_owned),
            command: container.command.map(|words| words.iter().map(|word| unexpanded(word)).collect()),
            env: unless_empty(self.env.into_values().collect()),
            volume_mounts: Some(self.volumes.iter().map(mount).collect()),
            resources: Some(requirements(resources)),
            security_context: Some(restricted()),
            ..container
        };
        let mut all_labels = texts([(NAME, service.folder.name.as_str()), (managed::SERVICE, &service.name)]);
        // The contract Job looks for pods that run another release. Elsewhere the label would only cause restarts.
        if service.descriptor.schema.is_some() {
            all_labels.insert("forgec.dev/release".to_owned(), service.release.to_string());
        }
        all_labels.extend(labels);
        let spec = PodSpec {
            containers: vec![container],
            volumes: Some(self.volumes.into_values().map(|(_, volume)| volume).collect()),
            automount_service_account_token: Some(self.account.is_some()),
            service_account_name: self.account,
            enable_service_links: Some(false),
            security_context: Some(unprivileged()),
            ..spec
        };
        let mut spec = patched(spec, &self.extras.pod_spec);
        extra_mounts::add_to(&mut spec, service, self.workload);
        repeated_secrets::add_to(&mut spec, self.repeated_secrets);
        PodTemplateSpec {
            metadata: Some(ObjectMeta { labels: Some(all_labels), ..Default::default() }),
            spec: Some(spec),
        }
    }

    /// Mounts what the user provides: policy rules, and the broker's CA.
    fn mount_given(&mut self) {
        let service = self.service;
        if let Some(Broker::Brownfield { ca: Some(ca), .. }) = &service.broker {
            let items = Some(vec![KeyToPath { key: ca.key.clone(), path: "ca.crt".to_owned(), mode: None }]);
            let secret = Some(SecretVolumeSource { secret_name: Some(ca.secret.clone()), items, ..Default::default() });
            self.mount("rabbitmq-ca", resolve::BROKER_CA_DIRECTORY, Volume { secret, ..Default::default() });
        }
        if let Some(name) = &service.config.policy_config_map {
            // Naming the key stops the pod when it is missing, where oslo.policy would fall back to its defaults.
            let source = config_map(name, &["policy.yaml"]);
            self.mount("policy", &resolve::policy_directory(service.key()), source);
        }
    }

    pub fn mount(&mut self, name: &str, path: &str, source: Volume) {
        self.volumes.insert(name.to_owned(), (path.to_owned(), Volume { name: name.to_owned(), ..source }));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.insert(
            name.to_owned(),
            EnvVar { name: name.to_owned(), value: Some(unexpanded(value)), value_from: None },
        );
    }

    pub fn set_secret(&mut self, name: &str, key: &SecretKey) {
        self.env.insert(name.to_owned(), from_secret(name, key));
    }

    pub fn set_field(&mut self, name: &str, path: &str) {
        let field_ref = Some(ObjectFieldSelector { field_path: path.to_owned(), api_version: None });
        let value_from = Some(EnvVarSource { field_ref, ..Default::default() });
        self.env.insert(name.to_owned(), EnvVar { name: name.to_owned(), value: None, value_from });
    }
}

fn from_secret(name: &str, key: &SecretKey) -> EnvVar {
    let selector = SecretKeySelector { name: key.secret.clone(), key: key.key.clone(), optional: None };
    let value_from = Some(EnvVarSource { secret_key_ref: Some(selector), ..Default::default() });
    EnvVar { name: name.to_owned(), value: None, value_from }
}

/// Applies a descriptor's `podSpec`.
#[expect(clippy::expect_used, reason = "a `PodSpecPatch` is made only of what merges into any pod")]
fn patched(spec: PodSpec, patch: &PodSpecPatch) -> PodSpec {
    if patch.0 == json!({}) {
        return spec;
    }
    let mut value = json!(spec);
    merge::merge(&mut value, &patch.0, Lists::PatchLast).expect("a patch that merges");
    serde_json::from_value(value).expect("the fields of a pod")
}

fn database_certificates(tls: &spec::DatabaseTls) -> Volume {
    let source = |name: &String, files: &[(&str, &str)]| {
        let item =
            |(key, path): &(&str, &str)| KeyToPath { key: (*key).to_owned(), path: (*path).to_owned(), mode: None };
        let secret =
            SecretProjection { name: name.clone(), items: Some(files.iter().map(item).collect()), optional: None };
        VolumeProjection { secret: Some(secret), ..Default::default() }
    };
    let sources = vec![
        source(&tls.ca_bundle_secret_ref.name, &[(tls.ca_bundle_secret_ref.key_or("ca.crt"), "ca.crt")]),
        source(&tls.client_cert_secret_ref.name, &[("tls.crt", "tls.crt"), ("tls.key", "tls.key")]),
    ];
    let projected = ProjectedVolumeSource { default_mode: Some(0o440), sources: Some(sources) };
    Volume { projected: Some(projected), ..Default::default() }
}

/// A pod that has nothing yet but the nodes that it may run on.
pub fn placed(placement: &Placement) -> PodSpec {
    PodSpec {
        node_selector: unless_empty(placement.node_selector.clone()),
        tolerations: unless_empty(placement.tolerations.iter().map(toleration).collect()),
        priority_class_name: placement.priority_class(),
        ..Default::default()
    }
}

fn toleration(given: &spec::Toleration) -> Toleration {
    let spec::Toleration { key, operator, value, effect, toleration_seconds } = given.clone();
    Toleration { key, operator, value, effect, toleration_seconds }
}

/// A volume with `keys` of a ConfigMap, or with all of them if none is named.
pub fn config_map(name: &str, keys: &[&str]) -> Volume {
    let item = |key: &&str| KeyToPath { key: (*key).to_owned(), path: (*key).to_owned(), mode: None };
    let items = unless_empty(keys.iter().map(item).collect());
    let source = ConfigMapVolumeSource { name: name.to_owned(), items, ..Default::default() };
    Volume { config_map: Some(source), ..Default::default() }
}

/// Kubernetes expands `$(NAME)` and reduces `$$` to `$` in commands and in variables' values.
pub fn unexpanded(text: &str) -> String {
    text.replace('$', "$$")
}

pub fn requirements(resources: &Resources) -> ResourceRequirements {
    let quantities = |amounts: &BTreeMap<String, String>| {
        unless_empty(amounts.iter().map(|(name, amount)| (name.clone(), Quantity(amount.clone()))).collect())
    };
    ResourceRequirements {
        requests: quantities(&resources.requests),
        limits: quantities(&resources.limits),
        claims: None,
    }
}

pub fn unprivileged() -> PodSecurityContext {
    PodSecurityContext {
        // Mounted Secrets belong to root, and are readable only through this group.
        fs_group: Some(USER),
        run_as_user: Some(USER),
        run_as_group: Some(USER),
        run_as_non_root: Some(true),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".to_owned(), localhost_profile: None }),
        ..Default::default()
    }
}

pub fn restricted() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        read_only_root_filesystem: Some(true),
        capabilities: Some(Capabilities { drop: Some(vec!["ALL".to_owned()]), add: None }),
        ..Default::default()
    }
}

//! Builds the parts that every pod of a service has: its image, config, secrets and a restricted security context.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, Container, EnvVar, EnvVarSource, KeyToPath, ObjectFieldSelector, PodSpec, PodTemplateSpec,
    SecretVolumeSource, Volume, VolumeMount,
};
use serde::Deserialize;
use serde_json::json;

use super::{extra_mounts, parts, repeated_secrets};
use crate::compiler::generate::access::openbao_role;
use crate::compiler::generate::builder::labelled;
use crate::compiler::generate::{config, database, secrets, store};
use crate::compiler::resolve::{
    self, Broker, ConfigFile, DatabaseClientTls, Plane, SecretOption, SecretValue, Service, Software,
};
use crate::kubernetes::labels::{NAME, StringMap, string_map};
use crate::kubernetes::merge::{self, Lists};
use crate::kubernetes::non_empty;
use crate::model::descriptor::{Access, ConfigFormat, EnvValue, Pod, PodSpecPatch, SecretKey};
use crate::model::scripts::{self, variables};
use crate::model::{Backup, Resources, managed};

pub struct PodBuilder<'a> {
    service: &'a Service<'a>,
    /// The image that the pod runs, which may be another service's.
    software: &'a Software,
    env: BTreeMap<String, EnvVar>,
    /// The mount path and the volume, by volume name.
    volumes: BTreeMap<String, (String, Volume)>,
    account: Option<String>,
    pod_descriptor: &'a Pod,
    files: Vec<&'a ConfigFile>,
    repeated_secrets: Vec<(SecretOption<'a>, EnvVar)>,
    /// This is `None` for a Job.
    workload: Option<&'a str>,
    /// The pod's termination grace period, if it differs from Kubernetes' default.
    pub grace_seconds: Option<u32>,
}

impl<'a> PodBuilder<'a> {
    pub fn new(service: &'a Service<'a>, pod_descriptor: &'a Pod) -> Self {
        let mut pod = Self::without_config(service, pod_descriptor);
        if let Some(name) = &service.config.policy_config_map {
            // With the key named, the pod does not start if the key is missing. Otherwise oslo.policy would fall back
            // to its defaults.
            let source = parts::config_map(name, &["policy.yaml"]);
            pod.mount("policy", &resolve::policy_directory(service.key()), source);
        }
        pod.config("config", &config::config_name(service), &service.config.shared)
    }

    /// The pod of a Job that runs once. It gets only what it reads, because any change to it runs the Job again.
    pub fn for_job(service: &'a Service<'a>, pod_descriptor: &'a Pod) -> Self {
        let Some(files) = &service.config.for_jobs else { return Self::new(service, pod_descriptor) };
        Self::without_config(service, pod_descriptor).config("config", &config::job_config_name(service), files)
    }

    pub fn without_config(service: &'a Service<'a>, pod_descriptor: &'a Pod) -> Self {
        let mut pod = Self {
            service,
            software: &service.software,
            env: BTreeMap::new(),
            volumes: BTreeMap::new(),
            account: None,
            pod_descriptor,
            files: Vec::new(),
            repeated_secrets: Vec::new(),
            workload: None,
            grace_seconds: None,
        };
        pod.mount("tmp", "/tmp", parts::empty_dir());
        pod.mount_users_cas();
        for (name, mount) in &pod_descriptor.mounts {
            pod.mount(name, &mount.path, mount.source.0.clone());
        }
        for (name, value) in &pod_descriptor.env {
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
        let has_several_directories = directories.len() > 1;
        for (index, (directory, keys)) in directories.into_iter().enumerate() {
            let volume = if has_several_directories { format!("{volume}-{index}") } else { volume.to_owned() };
            self.mount(&volume, directory, parts::config_map(name, if has_several_directories { &keys } else { &[] }));
        }
        self.files.extend(files);
        self
    }

    /// Adds the secret options of the pod's config. `source` returns the Secret key to read an option from, or `None`
    /// to leave the option out.
    pub fn secret_options(mut self, source: impl Fn(&SecretOption) -> Option<SecretKey>) -> Self {
        let service = self.service;
        for option in self.files.clone().into_iter().flat_map(ConfigFile::secrets) {
            let is_withheld = self.pod_descriptor.without.iter().any(|section| section == option.section);
            let Some(key) = source(&option).filter(|_| !is_withheld) else { continue };
            let key = secrets::key_for_pod(service, option.format, &SecretValue { key, ..option.value.clone() });
            let name = config::secret_variable(service, option.format, option.section, option.option, option.value);
            if let Some(tls) = service.database_tls().filter(|_| service.is_database_url(&key.secret)) {
                self.mount("db-tls", database::TLS_DIRECTORY, database_certificates(tls));
            }
            if option.value.is_repeated {
                self.repeated_secrets.push((option, parts::secret_variable(&name, &key)));
            } else {
                self.set_secret(&name, &key);
            }
        }
        self
    }

    /// Assigns the pod to a workload. The pod gets that workload's config files and the user's mounts for it.
    pub fn workload(mut self, key: &'a str) -> Self {
        let service = self.service;
        self.workload = Some(key);
        self.config("own-config", &config::workload_config_name(service, key), &service.config.by_workload[key])
    }

    /// Mounts the password of each static database login that the pod uses.
    pub fn database_passwords(mut self) -> Self {
        let service = self.service;
        for schema in service.descriptor.databases.iter().filter(|_| !service.has_leased_logins()) {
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
        self.set(variables::BUCKET_URL, &format!("{}/{}", s3.endpoint.trim_end_matches('/'), s3.bucket));
        self.set(variables::BUCKET_REGION, s3.region.as_deref().unwrap_or("us-east-1"));
        self.set(
            variables::BUCKET_FOLDER,
            &format!("{}/{}", plane.backup_folder(s3, &self.service.namespace), self.service.name),
        );
        for (name, key) in [(variables::BUCKET_KEY_ID, "access-key-id"), (variables::BUCKET_KEY, "secret-access-key")] {
            self.set_secret(name, &SecretKey::new(&s3.credentials_secret_ref.name, key));
        }
        self
    }

    /// Runs the pod as ServiceAccount `name`, if `access` grants anything.
    pub fn access(mut self, plane: &Plane, name: &str, access: &Access) -> Self {
        self.account = (!access.is_empty()).then(|| name.to_owned());
        if !access.open_bao.is_empty() {
            let bao = plane.open_bao(self.service.cluster());
            self.set(variables::OPENBAO_ADDRESS, bao.address.trim_end_matches('/'));
            self.set(variables::OPENBAO_AUTH_MOUNT, &bao.auth_mount);
            self.set(variables::OPENBAO_KV_MOUNT, &bao.kv_mount);
            self.set(variables::OPENBAO_ROLE, &openbao_role(plane, &self.service.namespace, name));
            self.mount("openbao-tls", "/etc/openbao-tls", parts::secret(store::CLIENT_CERTIFICATE));
        }
        self
    }

    pub fn image_of(self, other: &'a Service) -> Self {
        Self { software: &other.software, ..self }
    }

    /// Mounts the scripts, and passes them the Job's UID so that they can tell a retry of their Job from another Job.
    pub fn scripts(mut self) -> Self {
        let name = config::scripts_name(self.service);
        // The scripts are executable, because a command may run one directly.
        let config_map = Some(ConfigMapVolumeSource { name, default_mode: Some(0o555), ..Default::default() });
        self.mount("scripts", scripts::DIRECTORY, Volume { config_map, ..Default::default() });
        self.set("PYTHONUNBUFFERED", "1");
        self.set_field(variables::JOB, "metadata.labels['batch.kubernetes.io/controller-uid']");
        self
    }

    /// Builds the pod template. `container` and `spec` hold the settings specific to this pod, such as its placement.
    pub fn build(
        self,
        labels: StringMap,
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
            image: Some(self.software.image.clone()),
            image_pull_policy: Some(self.software.pull_policy.name()),
            command: container.command.map(|words| parts::escape_command(&words)),
            env: non_empty(self.env.into_values().collect()),
            volume_mounts: Some(self.volumes.iter().map(mount).collect()),
            resources: Some(parts::requirements(resources)),
            security_context: Some(parts::restricted()),
            ..container
        };
        let mut all_labels = string_map([(NAME, service.folder.name.as_str()), (managed::SERVICE, &service.name)]);
        // The contract Job uses this label to find pods that run another release. A service without a schema has no
        // such Job, so there the label would only cause restarts.
        if service.descriptor.schema.is_some() {
            all_labels.insert(managed::RELEASE.to_owned(), service.software.release.to_string());
        }
        all_labels.extend(labels);
        let spec = PodSpec {
            containers: vec![container],
            volumes: Some(self.volumes.into_values().map(|(_, volume)| volume).collect()),
            automount_service_account_token: Some(self.account.is_some()),
            service_account_name: self.account,
            termination_grace_period_seconds: self.grace_seconds.map(i64::from),
            enable_service_links: Some(false),
            security_context: Some(parts::unprivileged()),
            ..spec
        };
        let mut spec = patched(spec, &self.pod_descriptor.pod_spec);
        extra_mounts::add_to(&mut spec, service, self.workload);
        repeated_secrets::add_to(&mut spec, self.repeated_secrets);
        PodTemplateSpec { metadata: Some(labelled(all_labels)), spec: Some(spec) }
    }

    /// Mounts the CAs of the broker and of the public URLs.
    fn mount_users_cas(&mut self) {
        let service = self.service;
        if let Some(ca) = service.backing.broker.as_ref().and_then(Broker::ca) {
            let items = Some(vec![KeyToPath { key: ca.key.clone(), path: "ca.crt".to_owned(), mode: None }]);
            let secret = Some(SecretVolumeSource { secret_name: Some(ca.secret.clone()), items, ..Default::default() });
            self.mount("rabbitmq-ca", resolve::BROKER_CA_DIRECTORY, Volume { secret, ..Default::default() });
        }
        if let Some(secret) = service.identity_ca_secret().filter(|_| !service.encryption.is_offered()) {
            self.mount("identity-ca", resolve::IDENTITY_CA_DIRECTORY, parts::secret(&secret));
            self.set(variables::IDENTITY_CA, &format!("{}/ca.crt", resolve::IDENTITY_CA_DIRECTORY));
        }
    }

    pub fn mount(&mut self, name: &str, path: &str, source: Volume) {
        self.volumes.insert(name.to_owned(), (path.to_owned(), Volume { name: name.to_owned(), ..source }));
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.to_owned(), parts::text_variable(name, value));
    }

    pub fn set_secret(&mut self, name: &str, key: &SecretKey) {
        self.env.insert(name.to_owned(), parts::secret_variable(name, key));
    }

    pub fn set_field(&mut self, name: &str, path: &str) {
        let field_ref = Some(ObjectFieldSelector { field_path: path.to_owned(), api_version: None });
        let value_from = Some(EnvVarSource { field_ref, ..Default::default() });
        self.env.insert(name.to_owned(), EnvVar { name: name.to_owned(), value: None, value_from });
    }
}

/// Applies a descriptor's `podSpec`.
#[expect(clippy::expect_used, reason = "a `PodSpecPatch` can hold only a patch that merges into any pod")]
fn patched(spec: PodSpec, patch: &PodSpecPatch) -> PodSpec {
    if patch.0 == json!({}) {
        return spec;
    }
    let mut value = json!(spec);
    merge::merge(&mut value, &patch.0, Lists::PatchLast).expect("a patch that merges");
    PodSpec::deserialize(&value).expect("the fields of a pod")
}

fn database_certificates(tls: &DatabaseClientTls) -> Volume {
    let mut sources = vec![parts::secret_file(&tls.ca, "ca.crt")];
    sources.extend(tls.certificate.as_deref().map(parts::key_pair));
    parts::projected(sources)
}

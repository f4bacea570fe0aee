//! The user's `extraMounts`, each with its content.

use std::collections::BTreeMap;
use std::path::Path;

use k8s_openapi::api::core::v1::Volume;

use super::config::Config;
use super::outline::Outline;
use crate::compiler::parse::Spec;
use crate::kubernetes::digest;
use crate::model::descriptor::{ConfigFormat, Descriptor, VolumeSource};
use crate::model::{ExtraMount, KeyRef};
use crate::syntax::diagnostic::{self, Code, Place, Report, secret};
use crate::syntax::source::FileOrFolder;

pub struct Mount {
    pub path: String,
    pub source: MountSource,
    pub place: Place,
    /// The workloads that get this mount. If the list is empty, every pod gets it.
    workloads: Vec<String>,
}

pub enum MountSource {
    File(Vec<u8>),
    /// The content of each file, by its path in the folder.
    Folder(BTreeMap<String, Vec<u8>>),
    SecretKey(KeyRef),
    ConfigMapKey(KeyRef),
    Volume(Box<Volume>),
}

impl Mount {
    /// Whether the pods of `workload` get this mount. For a Job, `workload` is `None`.
    pub fn applies_to(&self, workload: Option<&str>) -> bool {
        self.workloads.is_empty() || self.workloads.iter().any(|name| Some(name.as_str()) == workload)
    }

    pub fn is_file(&self) -> bool {
        !matches!(self.source, MountSource::Folder(_) | MountSource::Volume(_))
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The name does not depend on the mount's position in the list, so adding a mount renames no other volume.
    pub fn volume_name(&self) -> String {
        format!("extra-{}", digest::short(&format!("{} {}", self.path, self.workloads.join(" "))))
    }
}

pub fn of_service(
    spec: &Spec,
    service: &Outline,
    descriptor: &Descriptor,
    config: &Config,
    report: &mut Report,
) -> Vec<Mount> {
    let mut mounts: Vec<Mount> = Vec::new();
    for (index, extra_mount) in service.spec.extra_mounts.iter().enumerate() {
        let at = |path: &str| service.document.at(service.field.join("extraMounts").entry(index).join(path));
        for name in extra_mount.workloads.iter().filter(|name| !descriptor.workloads.contains_key(*name)) {
            let help = diagnostic::suggest(name, descriptor.workloads.keys().map(String::as_str));
            report.add(Code::InvalidValue, at("workloads"), format!("{} has no workload `{name}`", service.key), help);
        }
        let Some(source) = source(spec, extra_mount, &at, report) else { continue };
        let path = extra_mount.path.trim_end_matches('/').to_owned();
        let mount = Mount { path, source, place: at("path"), workloads: extra_mount.workloads.clone() };
        match conflict(&mount, &mounts, config) {
            Some((message, help)) => report.add(Code::Conflict, at("path"), message, help),
            None => mounts.push(mount),
        }
    }
    // A folder is mounted before the files that go into it.
    mounts.sort_by(|one, other| one.path.cmp(&other.path));
    mounts
}

fn source(
    spec: &Spec,
    extra_mount: &ExtraMount,
    at: &impl Fn(&str) -> Place,
    report: &mut Report,
) -> Option<MountSource> {
    let ExtraMount { text, from, secret_key_ref, config_map_key_ref, volume, .. } = extra_mount;
    let source = match (text, from, secret_key_ref, config_map_key_ref, volume) {
        (Some(text), None, None, None, None) => MountSource::File(text.clone().into_bytes()),
        // If the file could not be read, that error has already been reported.
        (None, Some(path), None, None, None) => match spec.copied(&at("from").span, path)? {
            FileOrFolder::File(file) => MountSource::File(file.bytes.to_vec()),
            FileOrFolder::Folder(files) => {
                MountSource::Folder(files.iter().map(|(path, file)| (path.clone(), file.bytes.to_vec())).collect())
            }
        },
        (None, None, Some(key), None, None) => MountSource::SecretKey(key.clone()),
        (None, None, None, Some(key), None) => MountSource::ConfigMapKey(key.clone()),
        (None, None, None, None, Some(volume)) => match VolumeSource::try_from(volume.clone()) {
            Ok(VolumeSource(volume)) => MountSource::Volume(Box::new(volume)),
            Err(why) => {
                report.add(
                    Code::InvalidValue,
                    at("volume"),
                    why,
                    "write one source of a Kubernetes volume, without `name`",
                );
                return None;
            }
        },
        _ => {
            let help = "give one of `text`, `from`, `secretKeyRef`, `configMapKeyRef` and `volume`";
            report.add(Code::Conflict, at(""), "a mount needs exactly one source", help);
            return None;
        }
    };
    let holds_secret = |bytes: &Vec<u8>| secret::file_contains_secret(&String::from_utf8_lossy(bytes));
    let is_secret = match &source {
        MountSource::File(bytes) => holds_secret(bytes),
        MountSource::Folder(files) => files.values().any(holds_secret),
        _ => false,
    };
    if is_secret {
        let help = "keep the file in a Secret, and mount that with `secretKeyRef`";
        report.add(
            Code::SecretOption,
            at("").private(),
            "this holds a key or a password, which must stay out of git",
            help,
        );
    }
    Some(source)
}

fn conflict(mount: &Mount, earlier: &[Mount], config: &Config) -> Option<(String, &'static str)> {
    let shares_pods = |other: &Mount| {
        mount.workloads.is_empty() || mount.workloads.iter().any(|workload| other.applies_to(Some(workload)))
    };
    if earlier.iter().any(|other| other.path == mount.path && shares_pods(other)) {
        return Some(("an earlier mount has this path".to_owned(), "give each mount a path of its own"));
    }
    let is_below = |inner: &Mount, outer: &Mount| outer.is_file() && Path::new(&inner.path).starts_with(&outer.path);
    if earlier.iter().any(|other| (is_below(mount, other) || is_below(other, mount)) && shares_pods(other)) {
        return Some(("this mount and an earlier one would put a path below a file".to_owned(), "move one of the two"));
    }
    if config.files().any(|file| file.path == mount.path) {
        let help = "set its options in `extraConfig`, or mount your file elsewhere and point an option at it";
        return Some(("forgec writes this file".to_owned(), help));
    }
    // oslo.config reads `x.conf` and every `.conf` file in `x.conf.d`. A later file would override `extraConfig`.
    let is_config_directory = |directory: &str| {
        let mut files = config.files().filter(|file| file.sections(ConfigFormat::Oslo).is_some());
        files.any(|file| {
            directory == format!("{}.d", file.path) || directory == file.directory() && directory.ends_with(".d")
        })
    };
    let is_read_as_config = match mount.path.rsplit_once('/') {
        Some((directory, name)) if mount.is_file() => {
            name.ends_with(".conf")
                && (is_config_directory(directory)
                    || config.files().any(|file| file.directory() == format!("{}.d", mount.path)))
        }
        _ => is_config_directory(&mount.path),
    };
    let help = "set the options in `extraConfig`, where a value can also come from a Secret";
    is_read_as_config
        .then(|| ("the service would read options from here, which forgec could not check".to_owned(), help))
}

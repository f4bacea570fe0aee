//! The user's `extraMounts`: ConfigMaps for the files that the project holds, and each pod's volumes.

use std::collections::BTreeMap;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{
    ConfigMap, ConfigMapProjection, KeyToPath, PodSpec, ProjectedVolumeSource, SecretProjection, Volume, VolumeMount,
    VolumeProjection,
};

use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::resolve::{Mount, MountSource, Service};
use crate::kubernetes::object::Lifecycle;
use crate::kubernetes::{digest, non_empty};
use crate::syntax::scalar::name::is_lost_in_kustomize;

/// Each mount has its own ConfigMap, so that a change restarts only the pods that use that mount.
pub fn config_maps(service: &Service) -> Vec<ObjectBuilder> {
    let mut objects = Vec::new();
    for mount in &service.mounts {
        let files = match &mount.source {
            MountSource::File(bytes) => vec![(mount.file_name(), bytes)],
            MountSource::Folder(files) => files.iter().map(|(path, bytes)| (path.as_str(), bytes)).collect(),
            MountSource::SecretKey(_) | MountSource::ConfigMapKey(_) | MountSource::Volume(_) => continue,
        };
        let (mut texts, mut binaries) = (BTreeMap::new(), BTreeMap::new());
        for (path, bytes) in files {
            if let Some(text) = str::from_utf8(bytes).ok().filter(|text| is_plain_text(text)) {
                texts.insert(key_of(path), text.to_owned());
            } else {
                binaries.insert(key_of(path), ByteString(bytes.clone()));
            }
        }
        let config_map = ConfigMap {
            metadata: named(&config_map_name(service, mount)),
            data: non_empty(texts),
            binary_data: non_empty(binaries),
            immutable: Some(true),
        };
        objects.push(ObjectBuilder::new(config_map).lifecycle(Lifecycle::Mounted));
    }
    objects
}

/// Adds the mounts that apply to `workload` to the pod's first container. For a Job, `workload` is `None`.
pub fn add_to(pod: &mut PodSpec, service: &Service, workload: Option<&str>) {
    let (Some(container), volumes) = (pod.containers.first_mut(), pod.volumes.get_or_insert_default()) else { return };
    let volume_mounts = container.volume_mounts.get_or_insert_default();
    for mount in service.mounts.iter().filter(|mount| mount.applies_to(workload)) {
        // A file cannot be mounted inside a ConfigMap's directory, so it is added to that volume instead.
        if mount.is_file()
            && let Some((parent, path)) = enclosing_volume(&mount.path, volume_mounts, volumes)
        {
            add_source(parent, projection(service, mount, path));
            continue;
        }
        let volume = match &mount.source {
            MountSource::Volume(volume) => Volume::clone(volume),
            _ => {
                let mut volume = Volume::default();
                add_source(&mut volume, projection(service, mount, mount.file_name()));
                volume
            }
        };
        volume_mounts.push(VolumeMount {
            name: mount.volume_name(),
            mount_path: mount.path.clone(),
            sub_path: mount.is_file().then(|| mount.file_name().to_owned()),
            read_only: volume.projected.is_some().then_some(true),
            ..Default::default()
        });
        volumes.push(Volume { name: mount.volume_name(), ..volume });
    }
}

/// Finds the innermost volume that contains `path`, and the path relative to that volume. Returns `None` unless
/// Kubernetes fills that volume from ConfigMaps or Secrets.
fn enclosing_volume<'a, 'b>(
    path: &'a str,
    mounts: &[VolumeMount],
    volumes: &'b mut [Volume],
) -> Option<(&'b mut Volume, &'a str)> {
    let inside = |mount: &VolumeMount| path.strip_prefix(&mount.mount_path)?.strip_prefix('/');
    let (mount, relative) =
        mounts.iter().filter_map(|mount| Some((mount, inside(mount)?))).min_by_key(|(_, rest)| rest.len())?;
    let volume = volumes.iter_mut().find(|volume| volume.name == mount.name)?;
    (volume.config_map.is_some() || volume.projected.is_some() || volume.secret.is_some()).then_some((volume, relative))
}

/// Converts `volume` to a projected volume if necessary, and adds `source` to it.
fn add_source(volume: &mut Volume, source: VolumeProjection) {
    let projected: &mut ProjectedVolumeSource = volume.projected.get_or_insert_default();
    let sources = projected.sources.get_or_insert_default();
    if let Some(existing) = volume.config_map.take() {
        let config_map =
            Some(ConfigMapProjection { name: existing.name, items: existing.items, optional: existing.optional });
        sources.push(VolumeProjection { config_map, ..Default::default() });
        projected.default_mode = existing.default_mode;
    }
    if let Some(existing) = volume.secret.take() {
        let name = existing.secret_name.unwrap_or_default();
        let secret = Some(SecretProjection { name, items: existing.items, optional: existing.optional });
        sources.push(VolumeProjection { secret, ..Default::default() });
        projected.default_mode = existing.default_mode;
    }
    sources.push(source);
}

/// The projection of the mount's content. A single file appears at `path`.
fn projection(service: &Service, mount: &Mount, path: &str) -> VolumeProjection {
    let item = |key: String, path: &str| KeyToPath { key, path: path.to_owned(), mode: None };
    let from_config_map = |name: String, items| VolumeProjection {
        config_map: Some(ConfigMapProjection { name, items: Some(items), optional: None }),
        ..Default::default()
    };
    match &mount.source {
        MountSource::File(_) => {
            from_config_map(config_map_name(service, mount), vec![item(key_of(mount.file_name()), path)])
        }
        MountSource::Folder(files) => from_config_map(
            config_map_name(service, mount),
            files.keys().map(|path| item(key_of(path), path)).collect(),
        ),
        MountSource::ConfigMapKey(source) => from_config_map(source.name.clone(), vec![item(source.key.clone(), path)]),
        MountSource::SecretKey(source) => {
            let items = Some(vec![KeyToPath { mode: Some(0o440), ..item(source.key.clone(), path) }]);
            let secret = Some(SecretProjection { name: source.name.clone(), items, optional: None });
            VolumeProjection { secret, ..Default::default() }
        }
        MountSource::Volume(_) => VolumeProjection::default(),
    }
}

fn config_map_name(service: &Service, mount: &Mount) -> String {
    format!("{}-{}", service.name, mount.volume_name())
}

/// The ConfigMap key for a file. A key cannot contain a slash or most other punctuation.
fn key_of(path: &str) -> String {
    let is_key = path.chars().all(|character| character.is_ascii_alphanumeric() || "._-".contains(character));
    digest::fit(&if is_key && !path.starts_with("..") { path.to_owned() } else { digest::slug(path) }, 253)
}

/// Whether the text passes through YAML and kustomize unchanged.
fn is_plain_text(text: &str) -> bool {
    let is_unsafe = |character: char| {
        character.is_control() && !matches!(character, '\n' | '\t')
            || is_lost_in_kustomize(character)
            || matches!(character, '\u{feff}' | '\u{2028}' | '\u{2029}')
    };
    !text.contains(is_unsafe)
}

#[cfg(test)]
mod tests {
    use super::{is_plain_text, key_of};

    #[test]
    fn only_a_path_that_is_not_a_valid_key_is_rewritten() {
        assert_eq!(key_of("logo_1.svg"), "logo_1.svg");
        assert!(key_of("img/logo.svg").starts_with("img-logo-svg-"));
    }

    #[test]
    fn a_carriage_return_or_a_byte_order_mark_makes_a_file_binary() {
        assert!(is_plain_text("a\tb\n"));
        assert!(!is_plain_text("a\r\n"));
        assert!(!is_plain_text("\u{feff}a"));
    }
}

//! Passes secrets to options that are repeated, with one line per value.
//!
//! If such an option came from an environment variable, oslo.config would read each character as one value. So an init
//! container copies the config to an in-memory volume, and appends the lines there.

use k8s_openapi::api::core::v1::{Container, EmptyDirVolumeSource, EnvVar, PodSpec, Volume, VolumeMount};

use super::parts;
use crate::compiler::resolve::SecretOption;
use crate::syntax::shell::quote;

const SOURCE: &str = "config-source";
const SOURCE_PATH: &str = "/mnt/config-source";

/// Each option is paired with the environment variable that holds its lines. All options must belong to the same file.
pub fn add_to(pod: &mut PodSpec, options: Vec<(SecretOption, EnvVar)>) -> Option<()> {
    let (file, main) = (options.first()?.0.file, pod.containers.first()?);
    let mount = main.volume_mounts.iter().flatten().find(|mount| mount.mount_path == file.directory())?;

    let mut script = vec![format!("cp -RL {SOURCE_PATH}/* {}", quote(file.directory()))];
    for (SecretOption { section, option, .. }, variable) in &options {
        let lines = format!("printenv {} | tr -d '\\r' | sed '/^ *$/d; s/.*/{option} = \"&\"/'", variable.name);
        script.push(format!("{{ echo '[{section}]'; {lines}; }} >> {}", quote(&file.path)));
    }
    let source = VolumeMount { name: SOURCE.to_owned(), mount_path: SOURCE_PATH.to_owned(), ..mount.clone() };
    let init = Container {
        name: "complete-config".to_owned(),
        command: Some(parts::escape_command(&["sh", "-ec", &script.join("\n")])),
        env: Some(options.into_iter().map(|(_, variable)| variable).collect()),
        volume_mounts: Some(vec![source, VolumeMount { read_only: None, ..mount.clone() }]),
        image: main.image.clone(),
        image_pull_policy: main.image_pull_policy.clone(),
        resources: main.resources.clone(),
        security_context: main.security_context.clone(),
        ..Default::default()
    };

    let volumes = pod.volumes.get_or_insert_default();
    volumes.iter_mut().find(|volume| volume.name == mount.name)?.name = SOURCE.to_owned();
    let in_memory = EmptyDirVolumeSource { medium: Some("Memory".to_owned()), ..Default::default() };
    volumes.push(Volume { name: mount.name.clone(), empty_dir: Some(in_memory), ..Default::default() });
    pod.init_containers.get_or_insert_default().insert(0, init);
    Some(())
}

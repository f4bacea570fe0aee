//! Checks that a pod has the scripts that it runs, and that the user's mounts do not collide with its other volumes.

use serde_json::Value;

use crate::compiler::resolve::Service;
use crate::kubernetes::object::{Object, items, text};
use crate::model::scripts::DIRECTORY as SCRIPTS;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

/// Where descriptors put the scripts of long-running pods.
const POD_SCRIPTS: &str = "/opt/pod";

pub fn check(service: &Service, object: &Object, report: &mut Report) {
    for container in object.containers() {
        let paths: Vec<_> = items(&container["volumeMounts"]).iter().map(|mount| text(&mount["mountPath"])).collect();
        for mount in &service.mounts {
            if paths.iter().filter(|path| **path == mount.path).count() > 1 {
                let message = format!("the pods of {} have a volume at this path already", service.key());
                report.add(
                    Code::Conflict,
                    mount.place.clone(),
                    message,
                    "mount single files into it, or choose another path",
                );
            }
        }
        for script in scripts(container) {
            if let Some(help) = missing_script_help(script, service, &paths) {
                let place =
                    service.folder.place_of_text(script).unwrap_or_else(|| service.folder.at(&Field::default()));
                report.add(
                    Code::Descriptor,
                    place,
                    format!("a command runs {script}, but its pod lacks that script or one of its imports"),
                    help,
                );
            }
        }
    }
}

/// The script paths in the container's command and in its startup probe.
fn scripts(container: &Value) -> impl Iterator<Item = &str> {
    let commands = items(&container["command"]).iter().chain(items(&container["startupProbe"]["exec"]["command"]));
    let words = commands.flat_map(|argument| text(argument).split([' ', '=']));
    words.filter(|word| word.starts_with('/') && (word.ends_with(".py") || word.ends_with(".sh")))
}

/// Returns the help text for the error, if `script` or one of its imports is missing from a directory that forgec
/// fills.
fn missing_script_help(script: &str, service: &Service, mount_paths: &[&str]) -> Option<String> {
    let (directory, name) = script.rsplit_once('/')?;
    let is_in_config = service.config.files().any(|file| file.path == script) && mount_paths.contains(&directory);
    let is_config_directory =
        directory == POD_SCRIPTS || service.config.files().any(|file| file.directory() == directory);
    if is_in_config {
        let is_in_same_directory =
            |import: &String| service.config.files().any(|file| file.directory() == directory && file.name() == import);
        let imports = service.folder.scripts.get(name).into_iter().flat_map(|script| &script.imports);
        let lacking = imports
            .filter(|import| service.folder.scripts.contains_key(*import))
            .find(|import| !is_in_same_directory(import))?;
        Some(format!("it imports {lacking}, so add that to `config` beside it"))
    } else if directory != SCRIPTS && !is_config_directory {
        None
    } else if !service.folder.scripts.contains_key(name) {
        Some(format!("add services/{}/{name}, or correct the name", service.folder.name))
    } else if directory == SCRIPTS && mount_paths.contains(&SCRIPTS) {
        None
    } else {
        let entry = format!("{POD_SCRIPTS}/{name}: \"{{{{ script('{name}') }}}}\"");
        Some(format!("only a Job has {SCRIPTS}; add `{entry}` to `config`, and run that"))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::scripts;

    #[test]
    fn absolute_script_paths_are_found_in_the_command_and_the_startup_probe() {
        let container = json!({
            "command": ["sh", "-c", "/opt/a.sh --hook=/opt/b.py relative.py /etc/c.conf"],
            "startupProbe": {"exec": {"command": ["/opt/d.py"]}},
        });
        assert_eq!(scripts(&container).collect::<Vec<_>>(), ["/opt/a.sh", "/opt/b.py", "/opt/d.py"]);
    }
}

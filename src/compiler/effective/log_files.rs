//! Checks the paths in the logging options. oslo.log stops the program if it cannot open one of these files.

use std::path::Path;

use serde_json::Value;

use crate::compiler::resolve::{ExtraOption, Service};
use crate::kubernetes::object::{items, text};
use crate::syntax::diagnostic::{Code, Report};

/// `container` must be the patched container, because a patch may have added a volume.
pub fn check(service: &Service, container: &Value, report: &mut Report) {
    let mounts = items(&container["volumeMounts"]);
    let is_read_only = container["securityContext"]["readOnlyRootFilesystem"] == true;
    let default_section = service.config.extra.iter().filter(|option| option.name.section == "DEFAULT");
    for ExtraOption { name, value, place, .. } in default_section {
        let Some(path) = value.texts().first().filter(|path| path.starts_with('/') && !path.starts_with("/dev/"))
        else {
            continue;
        };
        let mut enclosing_mounts = mounts.iter().filter(|mount| Path::new(path).starts_with(text(&mount["mountPath"])));
        match name.option.as_str() {
            "log_dir" | "log_file" if is_read_only && enclosing_mounts.all(|mount| mount["readOnly"] == true) => {
                let help =
                    "remove it, since the log goes to the pod's output, or mount a volume there with `extraMounts`";
                report.add(Code::InvalidOption, place.clone(), format!("the pods cannot write to {path}"), help);
            }
            "log_config_append" if enclosing_mounts.next().is_none() => {
                let message = format!("the pods will not start unless their image holds {path}");
                report.add(Code::ServiceAdvice, place.clone(), message, "mount the file with `extraMounts`");
            }
            _ => {}
        }
    }
}

//! oslo.log stops the program if it cannot open a file that its options name.

use std::path::Path;

use serde_json::Value;

use crate::compiler::resolve::{ExtraOption, Service};
use crate::kubernetes::object::{items, text};
use crate::syntax::diagnostic::{Code, Report};

/// `container` is as the patches have left it, since one of them may have added a volume.
pub fn check(service: &Service, container: &Value, report: &mut Report) {
    let mounts = items(&container["volumeMounts"]);
    let is_read_only = container["securityContext"]["readOnlyRootFilesystem"] == true;
    for ExtraOption { name, value, place, .. } in
        service.config.extra.iter().filter(|option| option.name.section == "DEFAULT")
    {
        let Some(path) = value.texts().first().filter(|path| path.starts_with('/') && !path.starts_with("/dev/"))
        else {
            continue;
        };
        let mut around = mounts.iter().filter(|mount| Path::new(path).starts_with(text(&mount["mountPath"])));
        match name.option.as_str() {
            "log_dir" | "log_file" if is_read_only && around.all(|mount| mount["readOnly"] == true) => {
                let help =
                    "remove it, since the log goes to the pod's output, or mount a volume there with `extraMounts`";
                report.add(Code::InvalidOption, place.clone(), format!("the pods cannot write to {path}"), help);
            }
            "log_config_append" if around.next().is_none() => {
                let message = format!("the pods will not start unless their image holds {path}");
                report.add(Code::ServiceAdvice, place.clone(), message, "mount the file with `extraMounts`");
            }
            _ => {}
        }
    }
}

//! Audit events for an API that checks tokens with keystonemiddleware. `services/_common/audited.py` adds them.

use super::parts;
use super::template::PodBuilder;
use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::generate::config;
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::labels::string_map;
use crate::model::descriptor::{API, Workload};
use crate::model::scripts::variables;

const SCRIPT: &str = "audited.py";
const DIRECTORY: &str = "/opt/audit";

pub fn is_used(plane: &Plane, service: &Service, key: &str, workload: &Workload) -> bool {
    plane.settings.logs.audit && key == API && workload.wsgi.is_some() && service.descriptor.account.is_some()
}

/// The file that uWSGI loads in place of the workload's own module.
pub fn wsgi_file() -> String {
    format!("{DIRECTORY}/{SCRIPT}")
}

pub fn config_map(service: &Service) -> Option<ObjectBuilder> {
    let script = service.folder.scripts.get(SCRIPT)?;
    config::mounted_config_map(&config_map_name(service), string_map([(SCRIPT, script.text())]))
}

pub fn add_to(pod: &mut PodBuilder, service: &Service, workload: &Workload) {
    let service_type = service.folder.header.catalog.as_ref().map_or(service.key(), |row| &row.service_type);
    pod.mount("audit", DIRECTORY, parts::config_map(&config_map_name(service), &[]));
    pod.set(variables::AUDITED_APPLICATION, workload.wsgi.as_deref().unwrap_or_default());
    pod.set(variables::AUDITED_TYPE, service_type);
}

fn config_map_name(service: &Service) -> String {
    format!("{}-audit", service.name)
}

//! Rules for environments that share one identity service.

use std::collections::BTreeMap;

use crate::compiler::parse::{Linked, Spec};
use crate::model::ServiceSpec;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::yaml::Node;

pub fn check(spec: &Spec, linked: &Linked, report: &mut Report) {
    let Some((key, identity)) = spec.identity().filter(|(_, identity)| identity.is_shared()) else { return };
    if identity.shared_from.is_some() {
        region(spec, key, linked.provider.as_ref(), report);
    } else {
        provider(spec, key, identity, linked, report);
    }
    for service in spec.declarations().filter(|service| service.is_in_plane() && service.key != key) {
        if service.folder.header.catalog.is_some() && !service.spec.is_published() {
            let message = format!("other regions reach {} only at its public URL", service.key);
            let help = "give it a `gateway` or an https `publicEndpoint`";
            report.add(Code::Region, service.at("publicEndpoint"), message, help);
        }
    }
}

fn region(spec: &Spec, key: &str, provider: Option<&Spec>, report: &mut Report) {
    let (document, field) = (&spec.plane_document, Field::from("spec.services").property(key));
    let entries = document.root().find(&field).into_iter().flat_map(Node::entries);
    for entry in entries.filter(|entry| entry.key != "sharedFrom" && !entry.value.is_null()) {
        let message = format!("this plane does not run {key}, so it cannot configure it");
        let help = "move it to the environment that `sharedFrom` names. If a base sets it, write `null` here";
        report.add(Code::Region, document.at(field.property(&entry.key)), message, help);
    }
    let Some(provider) = provider else { return };
    let (name, place) = (&provider.name, document.at(field.join("sharedFrom")));
    let regions = provider.identity().and_then(|(_, identity)| identity.shared_with.as_ref());
    if !regions.is_some_and(|regions| regions.contains(&spec.name)) {
        let message = format!("`{name}` does not share its {key} with `{}`", spec.name);
        report.add(Code::Region, place.clone(), message, format!("add `{}` to `{field}.sharedWith` there", spec.name));
    }
    let administrator = |spec: &Spec| {
        let admin = &spec.plane.spec.korc.admin_credential;
        let clouds = &admin.cloud_credentials_ref;
        [&admin.user_name, &admin.project_name, &clouds.secret_name, &clouds.cloud_name].map(String::clone)
    };
    if administrator(spec) != administrator(provider) {
        let message = format!("the administrator belongs to `{name}`, which describes it differently");
        report.add(Code::Region, document.at("spec.korc.adminCredential"), message, "give both the same block");
    }
    let (own, other) = (&spec.environment.spec, &provider.environment.spec);
    let is_same_cluster = own.cluster.is_some() && own.cluster == other.cluster;
    let has_same_address = own.open_bao.address.trim_end_matches('/') == other.open_bao.address.trim_end_matches('/');
    if !has_same_address || (own.open_bao.is_cluster_local() && !is_same_cluster) {
        let message = format!("`{name}` must read this region's service passwords, and it uses another OpenBao");
        let help = "give both the same `spec.openBao.address`, which both clusters can reach";
        report.add(Code::Region, spec.environment_document.at("spec.openBao.address"), message, help);
    }
}

fn provider(spec: &Spec, key: &str, identity: &ServiceSpec, linked: &Linked, report: &mut Report) {
    let at = |path: &str| spec.in_service(key, path);
    if !identity.is_published() || identity.public_endpoint.as_ref().is_some_and(|url| url.starts_with("http:")) {
        let message = format!("the regions send their passwords to {key}, so it must be published over https");
        report.add(Code::Region, at("publicEndpoint"), message, "give it a `gateway` or an https `publicEndpoint`");
    }
    let mut by_label = BTreeMap::from([(spec.region_label(), &spec.name)]);
    for (region, place) in &linked.regions {
        let name = &region.name;
        let mut refuse = |place: &Place, message: String, help: String| {
            report.add(Code::Region, place.clone(), message, help);
        };
        if region.identity().and_then(|(_, identity)| identity.shared_from.as_ref()) != Some(&spec.name) {
            let help = format!("write `{key}: {{sharedFrom: {}}}` there, or remove this", spec.name);
            refuse(place, format!("`{name}` does not use this {key}"), help);
        }
        if let Some(other) = by_label.insert(region.region_label(), name) {
            let message = format!("`{other}` and `{name}` would both be the region `{}`", region.plane.spec.region);
            refuse(place, message, "give each a `spec.region` of its own; Keystone ignores case".to_owned());
        }
        if spec.environment.spec.allow_deletion {
            let place = spec.environment_document.at("spec.allowDeletion");
            refuse(&place, format!("`{name}` uses this plane's {key}"), "retire that region first".to_owned());
        }
    }
}

//! Rules for the namespaces that may register with a plane.

use std::collections::BTreeSet;

use crate::compiler::parse::Spec;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

pub fn check(spec: &Spec, report: &mut Report) {
    let (document, plane) = (&spec.plane_document, &spec.plane.spec);
    let mut refuse_duplicates = |list: &Field, items: Vec<String>| {
        let mut seen = BTreeSet::new();
        for (index, item) in items.iter().enumerate() {
            if !seen.insert(item) {
                report.add(Code::Conflict, document.at(list.entry(index)), "this is in the list already", "remove it");
            }
        }
    };
    let allowed = &plane.korc.service_registrations.allowed_namespaces;
    let allowed_field = Field::from("spec.korc.serviceRegistrations.allowedNamespaces");
    refuse_duplicates(&allowed_field, allowed.clone());
    let (assignments, field) = (&plane.namespace_assignments, Field::from("spec.namespaceAssignments"));
    let locations = assignments.iter().map(|assignment| {
        let cluster = assignment.target_cluster_ref.as_ref().map_or("", |cluster| cluster.name.as_str());
        format!("{}/{cluster}", assignment.namespace)
    });
    refuse_duplicates(&field, locations.collect());
    for (index, assignment) in assignments.iter().enumerate() {
        refuse_duplicates(&field.entry(index).join("allowedRoles"), assignment.allowed_roles.clone());
    }
    if !assignments.is_empty() {
        let help = "declare a KeystoneService for each account or catalog row, and allow its namespace in \
                    `korc.serviceRegistrations`";
        report.add(
            Code::NoEffect,
            document.at(field),
            "CobaltCore's self-service kinds for tenants need a live controller",
            help,
        );
    }
    for (index, namespace) in allowed.iter().enumerate() {
        if !spec.documents.iter().any(|own| own.namespace == *namespace) {
            let message = format!("no document of this environment is in `{namespace}`");
            let help = "add the namespace's KeystoneService documents here: those in the cluster are not read";
            report.add(Code::NoEffect, document.at(allowed_field.entry(index)), message, help);
        }
    }
}

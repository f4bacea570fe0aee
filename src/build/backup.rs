//! Dumps of a service's schemas: one that gates each migration, and one on a schedule.

use serde_json::{Value, json};

use super::database::MARIADB_API;
use super::draft::Draft;
use super::servers::{filled, mariadb_security};
use crate::descriptor::DatabaseSchema;
use crate::object::{Lifecycle, Stage};
use crate::resolve::{DatabaseServer, Plane, Service};

pub const SCHEDULED: &str = "scheduled";

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let (Some(backup), Some(DatabaseServer::Managed(mariadb))) = (&plane.settings.backup, &service.database) else {
        return Vec::new();
    };
    let s3 = &backup.s3;
    let credential = |key| json!({"name": s3.credentials_secret_ref.name, "key": key});
    let (scheme, endpoint) = s3.endpoint.split_once("://").unwrap_or_default();
    let placement = &mariadb.server.footprint.placement;
    let (pod_security, container_security) = mariadb_security();
    // The operator deletes old dumps by folder, so each Backup has its own.
    let draft = |label: &str, mut spec: Value| {
        spec["compression"] = "gzip".into();
        spec["mariaDbRef"] = json!({"name": mariadb.server.name});
        spec["podSecurityContext"] = json!(pod_security);
        spec["securityContext"] = json!(container_security);
        spec["nodeSelector"] = filled(&placement.node_selector).into();
        spec["tolerations"] = filled(&placement.tolerations).into();
        spec["priorityClassName"] = placement.priority_class().into();
        spec["databases"] = service.descriptor.databases.iter().flat_map(DatabaseSchema::names).cloned().collect();
        spec["storage"] = json!({"s3": {
            "endpoint": endpoint.trim_end_matches('/'),
            "tls": {"enabled": scheme == "https"},
            "bucket": s3.bucket,
            "prefix": format!("{}/{}/{label}", plane.backup_folder(s3, &service.namespace), service.name),
            "region": s3.region,
            "accessKeyIdSecretKeyRef": credential("access-key-id"),
            "secretAccessKeySecretKeyRef": credential("secret-access-key"),
        }});
        // Where a Backup writes cannot change, so it is named by its content.
        Draft::custom(MARIADB_API, "Backup", &object_stem(service, label), spec).lifecycle(Lifecycle::Immutable)
    };
    let scheduled = json!({
        "schedule": {"cron": backup.schedule, "suspend": backup.suspend},
        "timeZone": "Etc/UTC",
        "maxRetention": format!("{}h", backup.retention_days * 24),
    });
    // A century: the way back from an upgrade is deleted by a person or not at all.
    let gate = json!({"maxRetention": "876000h"});
    vec![draft(SCHEDULED, scheduled), draft(&gate_label(service), gate).stage(Stage::Backup)]
}

/// A restore is gated too, so that what it replaces can be had back.
pub fn gate_label(service: &Service) -> String {
    let next = service
        .restore
        .as_ref()
        .map_or_else(|| service.release.to_string(), |restore| format!("restore-{}", restore.id));
    format!("before-{next}-{}", service.upgrade.rerun)
}

pub fn object_stem(service: &Service, label: &str) -> String {
    format!("{}-{}", service.name, label.replace('.', "-"))
}

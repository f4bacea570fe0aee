//! Dumps of a service's schemas: one that gates each migration, and one on a schedule.

use serde_json::{Value, json};

use super::database::MARIADB_API;
use super::draft::Draft;
use super::servers::{filled, mariadb_security};
use crate::descriptor::DatabaseSchema;
use crate::object::{Lifecycle, Stage};
use crate::resolve::{DatabaseServer, Plane, Service};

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
        let folder = [s3.prefix.as_deref(), Some(&service.namespace), Some(&service.name), Some(label)];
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
            "prefix": folder.into_iter().flatten().collect::<Vec<_>>().join("/"),
            "region": s3.region,
            "accessKeyIdSecretKeyRef": credential("access-key-id"),
            "secretAccessKeySecretKeyRef": credential("secret-access-key"),
        }});
        // Where a Backup writes cannot change, so it is named by its content.
        let name = format!("{}-{}", service.name, label.replace('.', "-"));
        Draft::custom(MARIADB_API, "Backup", &name, spec).lifecycle(Lifecycle::Immutable)
    };
    let scheduled = json!({
        "schedule": {"cron": backup.schedule, "suspend": backup.suspend},
        "timeZone": "Etc/UTC",
        "maxRetention": format!("{}h", backup.retention_days * 24),
    });
    // A century: the way back from an upgrade is deleted by a person or not at all.
    let gate = json!({"maxRetention": "876000h"});
    vec![
        draft("scheduled", scheduled),
        draft(&format!("before-{}-{}", service.release, service.upgrade.rerun), gate).stage(Stage::Backup),
    ]
}

//! The dumps of a service's schemas: one on a schedule, and one that each migration waits for.

use super::builder::ObjectBuilder;
use super::infrastructure::mariadb_pod_settings;
use crate::compiler::resolve::{Plane, Service};
use crate::kubernetes::object::{Lifecycle, Stage};
use crate::kubernetes::references::{KeyRef, NameRef};
use crate::model::BackupBucket;
use crate::model::descriptor::DatabaseSchema;
use crate::platform::mariadb::{Backup, BackupStorage, Enabled, Schedule};

pub const SCHEDULED: &str = "scheduled";
/// The way back from an upgrade is deleted by a person or not at all, so it is kept for a century.
const FOREVER: &str = "876000h";

pub fn objects(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let (Some(settings), Some(mariadb)) = (&plane.settings.backup, service.managed_database()) else {
        return Vec::new();
    };
    let folder = plane.backup_folder(&settings.s3, &service.namespace);
    let single_dump = |label: &str| Backup {
        maria_db_ref: NameRef { name: &mariadb.server.name },
        databases: service.descriptor.databases.iter().flat_map(DatabaseSchema::names).collect(),
        compression: "gzip",
        storage: storage(&settings.s3, format!("{folder}/{}/{label}", service.name)),
        schedule: None,
        time_zone: None,
        max_retention: FOREVER.to_owned(),
        pod: mariadb_pod_settings(&mariadb.server),
    };
    let scheduled = Backup {
        schedule: Some(Schedule { cron: &settings.schedule, suspend: settings.suspend }),
        time_zone: Some("Etc/UTC"),
        max_retention: format!("{}h", settings.retention_days * 24),
        ..single_dump(SCHEDULED)
    };
    // Where a Backup writes cannot change, so it is named by its content.
    let object =
        |label: &str, spec| ObjectBuilder::custom(&object_stem(service, label), spec).lifecycle(Lifecycle::Immutable);
    let gate = gate_label(service);
    vec![object(SCHEDULED, scheduled), object(&gate, single_dump(&gate)).stage(Stage::Backup)]
}

fn storage(bucket: &BackupBucket, prefix: String) -> BackupStorage<'_> {
    let (scheme, endpoint) = bucket.endpoint.split_once("://").unwrap_or_default();
    let credential = |key| KeyRef { name: &bucket.credentials_secret_ref.name, key };
    BackupStorage::S3 {
        endpoint: endpoint.trim_end_matches('/'),
        tls: Enabled { enabled: scheme == "https" },
        bucket: &bucket.bucket,
        prefix,
        region: bucket.region.as_deref(),
        access_key_id_secret_key_ref: credential("access-key-id"),
        secret_access_key_secret_key_ref: credential("secret-access-key"),
    }
}

/// Names the dump that the schema Job waits for. A restore waits for one too, so that it can be undone.
pub fn gate_label(service: &Service) -> String {
    let next = match &service.restore {
        Some(restore) => format!("restore-{}", restore.id),
        None => service.software.release.to_string(),
    };
    format!("before-{next}-{}", service.upgrade.rerun)
}

pub fn object_stem(service: &Service, label: &str) -> String {
    format!("{}-{}", service.name, label.replace('.', "-"))
}

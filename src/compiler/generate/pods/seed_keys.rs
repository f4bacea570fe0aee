//! The Job that generates a service's keys if forgec does not create its database server.
//!
//! A new key must not reach OpenBao while the database holds data that is encrypted under an old one. For a server that
//! forgec creates, the check of the root password prevents that. Any other server needs this Job, which asks the schema.

use k8s_openapi::api::batch::v1::JobSpec;
use k8s_openapi::api::core::v1::Secret;

use super::jobs::{JobDefinition, databases};
use super::schema_jobs::status_access;
use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::generate::plan::ServicePlan;
use crate::compiler::generate::secrets;
use crate::compiler::resolve::Service;
use crate::kubernetes::object::Stage;
use crate::model::descriptor::{AccessRule, Pod};
use crate::model::scripts::SeedCommand;
use crate::platform::external_secrets::PushSource;

/// Whether this Job generates the service's frozen secrets, in place of External Secrets.
pub fn is_needed(service: &Service) -> bool {
    service.descriptor.schema.is_some() && service.managed_database().is_none_or(|database| database.exists)
}

pub fn add(plan: &mut ServicePlan) {
    let (plane, service) = (plan.plane, plan.service);
    let keys: Vec<_> = service.frozen_secrets().collect();
    let Some(database) = databases(service).into_iter().next() else { return };
    if keys.is_empty() || !is_needed(service) || service.restore.is_some() {
        return;
    }
    let command = SeedCommand {
        instance: &service.name,
        database,
        secret: keys.iter().map(|key| key.name.as_str()).collect(),
        entry: keys.iter().map(|key| key.key.as_str()).collect(),
        length: keys.iter().map(|key| key.length).collect(),
    };
    let plain_pod = Pod::default();
    let mut job = JobDefinition::new("seed-keys", command.words(), 0, &plain_pod);
    job.uses_database = true;
    job.access.kubernetes.push(status_access(service));
    for key in keys {
        let seed = format!("{}{}", key.name, SeedCommand::SUFFIX);
        plan.add([
            ObjectBuilder::new(Secret { metadata: named(&seed), ..Default::default() }),
            secrets::push(key, PushSource::Secret { name: seed.clone() }),
        ]);
        job.access.kubernetes.extend([
            AccessRule::core("secrets", &["get"], Some(vec![key.name.clone()])),
            AccessRule::core("secrets", &["get", "patch"], Some(vec![seed])),
        ]);
    }
    // The Job waits for as long as it takes to restore OpenBao.
    let spec = JobSpec { active_deadline_seconds: None, ..job.spec(service, job.pod_builder(plane, service)) };
    job.add_job(plan, Stage::Base, spec);
}

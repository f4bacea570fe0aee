//! What an environment with the upgrade-runner gets: the runner itself, and a ManagedService for each service.

mod crd;
mod deployment;
mod managed_service;

pub use managed_service::health;

use super::plan::ServicePlan;
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::Object;

pub fn objects(plane: &Plane, plans: &[ServicePlan]) -> Vec<Object> {
    let Some(settings) = &plane.settings.runner else { return Vec::new() };
    let mut objects = deployment::objects(plane, settings);
    for plan in plans.iter().filter(|plan| plan.service.descriptor.runs_pods()) {
        objects.extend(managed_service::objects(plan, plans));
    }
    objects
}

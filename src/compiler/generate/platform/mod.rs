//! The platform: the operators, issuers, Gateways and OpenBao that the planes of a cluster need.
//!
//! Every object stays in the cluster when it leaves git, because other objects may still depend on it.

mod gateways;
mod installs;
mod issuers;
mod supply;

pub use supply::Supply;

use super::builder::ObjectBuilder;
use crate::compiler::resolve::Plane;
use crate::kubernetes::object::{Object, Unit};
use crate::model::{Part, Platform};
use crate::platform::components::Component;

/// `supply` is what all planes of the cluster need.
pub fn objects(plane: &Plane, settings: &Platform, supply: &Supply) -> Vec<Object> {
    let mut objects = Vec::new();
    for component in supply.parts.iter().filter_map(|part| Component::of(*part)) {
        let builders = installs::objects(component, settings, &plane.settings.images);
        objects.extend(builders.map(|object| build(object, component.part, &plane.settings.flux.namespace)));
    }
    objects.extend(issuers::objects(&supply.issuers));
    if supply.parts.contains(&Part::Openbao) {
        objects.extend(issuers::for_openbao(&plane.settings.open_bao));
    }
    objects.extend(gateways::objects(supply, settings));
    objects
}

fn build(object: ObjectBuilder, part: Part, namespace: &str) -> Object {
    object.kept().build(Unit::Platform(part.name().to_owned()), namespace)
}

//! Checks the Environment's image settings against the patched objects.

use serde_json::Value;

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{Object, Unit};
use crate::platform::{self, OPERATORS};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::field::Field;

/// Reports an error if a pod would pull from outside the mirror, and warns about settings that have no effect.
pub fn images(spec: &Spec, objects: &[Object], report: &mut Report) {
    let (images, document) = (&spec.environment.spec.images, &spec.environment_document);
    let root = Field::from("spec.images");
    let kinds = OPERATORS.into_iter().flat_map(|operator| operator.kinds);
    for (kind, image) in kinds.flat_map(|kind| kind.images.iter().map(|image| (kind.name, image))) {
        let (name, pointer) = (image.setting, image.pointer);
        let field = root.join("servers").property(name);
        let pulls_image = |object: &&Object| {
            object.kind() == kind
                && image.only_with.is_none_or(|block| object.body.pointer(block).is_some_and(Value::is_object))
        };
        let mut servers = objects.iter().filter(pulls_image).peekable();
        if servers.peek().is_none() && document.has(field.clone()) {
            report.add(Code::NoEffect, document.at(field), "the plane runs no such server", "remove it");
        } else if images.mirror.is_some() && servers.any(|object| object.body.pointer(pointer).is_none()) {
            let message =
                format!("without `{name}`, the operator of {kind} would pull an image from outside the mirror");
            report.add(Code::MissingField, document.at(field), message, "name the image that runs now, as `name:tag`");
        }
    }
    let cache = root.join("servers.cache");
    let is_cache = |object: &Object| object.kind() == "StatefulSet" && !matches!(object.unit, Unit::Service(..));
    if document.has(cache.clone()) && !objects.iter().any(is_cache) {
        report.add(Code::NoEffect, document.at(cache), "the plane runs no such server", "remove it");
    }
    for reference in images.digests.keys() {
        let pinned = images.locate(reference);
        if !objects.iter().flat_map(platform::images::references).any(|image| image == pinned) {
            let help = "check its spelling; keep it only if an upgrade to that image is coming";
            report.add(
                Code::NoEffect,
                document.at(root.join("digests").entry(reference)),
                "no pod runs this image",
                help,
            );
        }
    }
}

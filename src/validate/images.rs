//! The Environment's image settings, against the objects as they are after the patches.

use serde_json::json;

use crate::build::{SERVER_IMAGES, image_pointers};
use crate::diagnostic::{Code, Report};
use crate::field::Field;
use crate::object::{Object, Unit};
use crate::parse::Spec;

/// Refuses a mirror that some pod would go past, and warns of settings that reach nothing.
pub fn images(spec: &Spec, objects: &[Object], report: &mut Report) {
    let (images, document) = (&spec.environment.spec.images, &spec.environment_document);
    let root = Field::from("spec.images");
    let runs = |object: &&Object, (kind, pointer, _): (&str, &str, &str)| {
        object.kind() == kind && (!pointer.contains("galera") || object.body["spec"]["galera"].is_object())
    };
    for server @ (kind, pointer, name) in SERVER_IMAGES {
        let field = root.join("servers").property(name);
        let mut servers = objects.iter().filter(|object| runs(object, server)).peekable();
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
        let names =
            |object: &Object| image_pointers(object).iter().any(|it| object.body.pointer(it) == Some(&json!(pinned)));
        if !objects.iter().any(names) {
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

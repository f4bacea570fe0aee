//! Applies the Environment's mirror, digests and pull secrets to every object that names an image.

use serde_json::json;

use crate::diagnostic::{Code, Report};
use crate::field::Field;
use crate::managed;
use crate::object::{Object, items, text};
use crate::parse::Spec;
use crate::spec::Images;

/// The operators' objects that name an image: the kind, where, and the field under `images.servers`.
const SERVERS: [(&str, &str, &str); 7] = [
    ("MariaDB", "/spec/image", "database"),
    ("MariaDB", "/spec/galera/agent/image", "databaseAgent"),
    ("MariaDB", "/spec/galera/initContainer/image", "databaseAgent"),
    ("Memcached", "/spec/image", "cache"),
    ("RabbitmqCluster", "/spec/image", "messaging"),
    ("OpenBaoCluster", "/spec/image", "secretStore"),
    ("OpenBaoCluster", "/spec/initContainer/image", "secretStoreInit"),
];
const TAKE_PULL_SECRETS: [&str; 4] = ["Backup", "MariaDB", "OpenBaoCluster", "RabbitmqCluster"];

pub fn locate(images: &Images, object: &mut Object) {
    let moves = images.mirror.is_some() || !images.digests.is_empty();
    for pointer in moves.then(|| image_pointers(object)).into_iter().flatten() {
        if let Some(image) = object.body.pointer_mut(&pointer) {
            *image = images.locate(text(image)).into();
        }
    }
    let holder = if TAKE_PULL_SECRETS.contains(&object.kind()) { Some("/spec") } else { pod_pointer(object) };
    let holder = holder.filter(|_| !images.pull_secrets.is_empty());
    if let Some(spec) = holder.and_then(|it| object.body.pointer_mut(it)?.as_object_mut()) {
        spec.insert("imagePullSecrets".to_owned(), json!(images.pull_secrets));
    }
}

/// Where `object` names an image.
pub fn image_pointers(object: &Object) -> Vec<String> {
    let nested = SERVERS.iter().filter(|(kind, pointer, _)| *kind == object.kind() && *pointer != "/spec/image");
    let mut pointers: Vec<_> =
        nested.map(|(_, pointer, _)| *pointer).chain(["/spec/image"]).map(str::to_owned).collect();
    let handed_over = ["/spec/schema/beforeRollout/spec/template/spec", "/spec/schema/afterRollout/spec/template/spec"];
    let pods =
        pod_pointer(object).into_iter().chain(handed_over.into_iter().filter(|_| object.kind() == managed::KIND));
    for list in pods.flat_map(|pod| [format!("{pod}/initContainers"), format!("{pod}/containers")]) {
        let count = object.body.pointer(&list).map_or(0, |containers| items(containers).len());
        pointers.extend((0..count).map(|index| format!("{list}/{index}/image")));
    }
    pointers.retain(|pointer| object.body.pointer(pointer).is_some_and(|image| image.is_string()));
    pointers
}

/// Refuses a mirror that some pod would go past, and warns of settings that reach nothing.
pub fn check_images(spec: &Spec, objects: &[Object], report: &mut Report) {
    let (images, document) = (&spec.environment.spec.images, &spec.environment_document);
    let root = Field::from("spec.images");
    let runs = |object: &&Object, (kind, pointer, _): (&str, &str, &str)| {
        object.kind() == kind && (!pointer.contains("galera") || object.body["spec"]["galera"].is_object())
    };
    for server @ (kind, pointer, name) in SERVERS {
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
    if !images.pull_secrets.is_empty() && objects.iter().any(|object| object.kind() == "Memcached") {
        let help = "if its image needs a login, add the Secret to the namespace's ServiceAccount `default`";
        report.add(
            Code::NoEffect,
            document.at(root.join("pullSecrets")),
            "Memcached's operator takes no pull secrets",
            help,
        );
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

fn pod_pointer(object: &Object) -> Option<&'static str> {
    let has_containers = |pod: &&str| object.body.pointer(pod).is_some_and(|spec| spec["containers"].is_array());
    ["/spec/jobTemplate/spec/template/spec", "/spec/template/spec"].into_iter().find(has_containers)
}

//! Applies the Environment's mirror, digests and pull secrets to every object that names an image.

use serde_json::json;

use crate::managed;
use crate::object::{Object, items, text};
use crate::spec::Images;

/// The operators' objects that name an image: the kind, where, and the field under `images.servers`.
pub const SERVER_IMAGES: [(&str, &str, &str); 6] = [
    ("MariaDB", "/spec/image", "database"),
    ("MariaDB", "/spec/galera/agent/image", "databaseAgent"),
    ("MariaDB", "/spec/galera/initContainer/image", "databaseAgent"),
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
    if images.pull_secrets.is_empty() {
        return;
    }
    let holder = if TAKE_PULL_SECRETS.contains(&object.kind()) { Some("/spec") } else { pod_pointer(object) };
    if let Some(spec) = holder.and_then(|it| object.body.pointer_mut(it)?.as_object_mut()) {
        spec.insert("imagePullSecrets".to_owned(), json!(images.pull_secrets));
    }
}

/// Where `object` names an image.
pub fn image_pointers(object: &Object) -> Vec<String> {
    let kind = object.kind();
    let nested = SERVER_IMAGES.iter().filter(|(server, pointer, _)| *server == kind && *pointer != "/spec/image");
    let own = object.body["spec"].get("image").map(|_| "/spec/image");
    let mut pointers: Vec<_> = nested.map(|(_, pointer, _)| *pointer).chain(own).map(str::to_owned).collect();
    let handed_over = ["/spec/schema/beforeRollout/spec/template/spec", "/spec/schema/afterRollout/spec/template/spec"];
    let pods = pod_pointer(object).into_iter().chain(handed_over.into_iter().filter(|_| kind == managed::KIND));
    for list in pods.flat_map(|pod| [format!("{pod}/initContainers"), format!("{pod}/containers")]) {
        let count = object.body.pointer(&list).map_or(0, |containers| items(containers).len());
        pointers.extend((0..count).map(|index| format!("{list}/{index}/image")));
    }
    pointers.retain(|pointer| object.body.pointer(pointer).is_some_and(|image| image.is_string()));
    pointers
}

fn pod_pointer(object: &Object) -> Option<&'static str> {
    object.pod_template().filter(|template| template["spec"]["containers"].is_array())?;
    let is_scheduled = object.body["spec"].get("jobTemplate").is_some();
    Some(if is_scheduled { "/spec/jobTemplate/spec/template/spec" } else { "/spec/template/spec" })
}

//! Where objects name their images.

use super::Kind;
use crate::kubernetes::object::{Object, items, pod_template_pointer, text};
use crate::model::managed;

/// A field in which an operator's object names an image.
pub struct ImageField {
    pub pointer: &'static str,
    /// The field under the Environment's `images.servers` that sets it.
    pub setting: &'static str,
    /// The operator pulls the image only if the object has this block.
    pub only_with: Option<&'static str>,
}

/// An annotation that lists the images of what an object installs, such as those of a HelmRelease's chart.
pub const INSTALLED_IMAGES: &str = "forgec.dev/images";

/// The pods of the Jobs inside a ManagedService.
const EMBEDDED_PODS: [&str; 2] =
    ["/spec/schema/beforeRollout/spec/template/spec", "/spec/schema/afterRollout/spec/template/spec"];

/// The JSON pointer of each image that `object` names.
pub fn pointers(object: &Object) -> Vec<String> {
    let fields = Kind::of(object).map_or(&[][..], |kind| kind.images);
    let nested = fields.iter().map(|field| field.pointer).filter(|pointer| *pointer != "/spec/image");
    // Most operators take their image from this field, also those that forgec does not know.
    let mut pointers: Vec<_> = nested.chain(["/spec/image"]).map(str::to_owned).collect();

    let embedded = if object.kind() == managed::KIND { &EMBEDDED_PODS[..] } else { &[] };
    for pod in pod_pointer(object).as_deref().iter().chain(embedded) {
        for list in [format!("{pod}/initContainers"), format!("{pod}/containers")] {
            let count = object.body.pointer(&list).map_or(0, |containers| items(containers).len());
            pointers.extend((0..count).map(|index| format!("{list}/{index}/image")));
        }
    }
    pointers.retain(|pointer| object.body.pointer(pointer).is_some_and(|image| image.is_string()));
    pointers
}

pub fn references(object: &Object) -> impl Iterator<Item = &str> {
    let installed = text(&object.body["metadata"]["annotations"][INSTALLED_IMAGES]).split_whitespace();
    pointers(object).into_iter().filter_map(|pointer| object.body.pointer(&pointer)?.as_str()).chain(installed)
}

/// The JSON pointer of the block that takes `imagePullSecrets`.
pub fn pull_secrets_pointer(object: &Object) -> Option<String> {
    let takes_them_itself = Kind::of(object).is_some_and(|kind| kind.takes_pull_secrets);
    if takes_them_itself { Some("/spec".to_owned()) } else { pod_pointer(object) }
}

fn pod_pointer(object: &Object) -> Option<String> {
    object.pod_template().filter(|template| template["spec"]["containers"].is_array())?;
    Some(format!("{}/spec", pod_template_pointer(&object.body)))
}

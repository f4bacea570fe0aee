//! Turns an object into the text of its files.

use serde_json::{Map, Value};

use crate::kubernetes::object::{Lifecycle, Object};
use crate::platform::flux;
use crate::syntax::yaml;

/// The folders that list the object. A mounted ConfigMap has two: its last stage owns it, and its first stage creates
/// it and never prunes it.
pub fn folders(object: &Object) -> Vec<String> {
    let first_stage = (object.lifecycle == Lifecycle::Mounted).then(|| object.unit.path());
    [object.last_unit().path()].into_iter().chain(first_stage).collect()
}

/// The object's manifest for each of those folders.
pub fn texts(object: &Object) -> Vec<String> {
    let (Lifecycle::Mounted, Value::Object(fields)) = (object.lifecycle, &object.body) else {
        return vec![super::yaml_file(&object.body)];
    };
    // The two manifests differ only in their metadata.
    let is_header = |(key, _): &(String, Value)| ["apiVersion", "kind", "metadata"].contains(&key.as_str());
    let (header, content): (Map<_, _>, Map<_, _>) = fields.clone().into_iter().partition(is_header);
    let content = if content.is_empty() { String::new() } else { yaml::write(&content.into()) };

    let mut header = Object {
        body: header.into(),
        unit: object.unit.clone(),
        lifecycle: Lifecycle::Placeholder,
        stem: String::new(),
    };
    let owned = super::yaml_file(&header.body) + &content;
    flux::annotate(&mut header);
    vec![owned, super::yaml_file(&header.body) + &content]
}

//! Applies the Environment's mirror, digests and pull secrets to every object that names an image.

use serde_json::{Value, json};

use crate::kubernetes::object::{Object, text};
use crate::model::Images;
use crate::platform::images;

pub fn apply_settings(settings: &Images, object: &mut Object) {
    for pointer in images::pointers(object) {
        if let Some(image) = object.body.pointer_mut(&pointer) {
            *image = settings.locate(text(image)).into();
        }
    }
    if !settings.pull_secrets.is_empty()
        && let Some(pointer) = images::pull_secrets_pointer(object)
        && let Some(Value::Object(spec)) = object.body.pointer_mut(&pointer)
    {
        spec.insert("imagePullSecrets".to_owned(), json!(settings.pull_secrets));
    }
}

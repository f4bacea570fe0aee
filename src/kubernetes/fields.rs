//! Checks that a JSON value has exactly the fields of a Kubernetes type.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::object::items;
use crate::syntax::field::Field;

/// Deserializes a Kubernetes type, and rejects unknown fields and missing required fields. On its own, `k8s-openapi`
/// would skip the unknown fields and fill in the missing ones.
pub fn deserialize_strictly<T: DeserializeOwned + Serialize>(value: &Value) -> Result<T, String> {
    let error_of = |value: &Value| T::deserialize(value).err().map(|error| error.to_string());
    match T::deserialize(value) {
        Ok(typed) => compare_fields(value, &json!(typed), &Field::default()).map(|()| typed),
        Err(error) => Err(format!("`{}`: {error}", locate_error(value, &error_of))),
    }
}

/// Finds the innermost field that causes the same error as `root` when all other fields are removed.
///
/// `serde_path_to_error` does the same, but would compile a second deserializer for each of Kubernetes' large types.
fn locate_error(root: &Value, error_of: &dyn Fn(&Value) -> Option<String>) -> Field {
    let error = error_of(root);
    let (mut field, mut parents, mut value) = (Field::default(), Vec::new(), root);
    loop {
        // Builds a document that contains only `inner`, at the path of `value`.
        let isolate = |inner: Value| parents.iter().rev().fold(inner, |inner, key| wrap(*key, inner));
        let entries =
            value.as_object().into_iter().flatten().map(|(key, child)| (Some(key), field.property(key), child));
        let list_items = items(value).iter().enumerate().map(|(index, child)| (None, field.entry(index), child));
        let emptied = if value.is_array() { json!([]) } else { json!({}) };
        let is_cause = |(key, _, child): &(_, _, &Value)| error_of(&isolate(wrap(*key, (*child).clone()))) == error;
        let cause = entries.chain(list_items).find(is_cause).filter(|_| error_of(&isolate(emptied)) != error);
        let Some((key, child_field, child)) = cause else { return field };
        parents.push(key);
        (field, value) = (child_field, child);
    }
}

/// Wraps `value` in a map with this one key, or in a list if there is no key.
fn wrap(key: Option<&String>, value: Value) -> Value {
    match key {
        Some(key) => json!({key: value}),
        None => json!([value]),
    }
}

/// Compares the `written` value with the part of it that is `kept` after a round trip through the Kubernetes type.
fn compare_fields(written: &Value, kept: &Value, field: &Field) -> Result<(), String> {
    for (index, (written, kept)) in items(written).iter().zip(items(kept)).enumerate() {
        compare_fields(written, kept, &field.entry(index))?;
    }
    let (Some(written), Some(kept)) = (written.as_object(), kept.as_object()) else { return Ok(()) };
    for (key, value) in written.iter().filter(|(_, value)| !value.is_null()) {
        let kept_value = kept.get(key).ok_or_else(|| format!("`{}` is not a field", field.property(key)))?;
        if value != kept_value {
            compare_fields(value, kept_value, &field.property(key))?;
        }
    }
    match kept.keys().find(|key| written.get(*key).is_none_or(Value::is_null)) {
        Some(filled_in) => Err(format!("`{}` is required", field.property(filled_in))),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::api::core::v1::PodSpec;

    use super::*;

    fn error(pod: &Value) -> String {
        deserialize_strictly::<PodSpec>(pod).unwrap_err()
    }

    #[test]
    fn a_value_of_the_wrong_type_is_named_by_its_path() {
        let pod = json!({"containers": [{"name": "a"}, {"name": "b", "env": [{"name": "N", "value": 4}]}]});
        assert!(error(&pod).starts_with("`containers[1].env[0].value`: invalid type"), "{}", error(&pod));
    }

    #[test]
    fn a_block_in_place_of_a_list_is_named_and_not_its_content() {
        assert!(error(&json!({"containers": {"name": "a"}})).starts_with("`containers`: invalid type"));
    }

    #[test]
    fn an_unknown_field_and_a_missing_one_are_refused() {
        assert_eq!(error(&json!({"containers": [], "volume": []})), "`volume` is not a field");
        assert_eq!(error(&json!({"containers": [{"image": "a"}]})), "`containers[0].name` is required");
    }
}

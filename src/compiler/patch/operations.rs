//! Rewrites JSON 6902 operations into the form that the RFC defines, because kustomize accepts more than the RFC does.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};
use serde_json::Value;

/// The standard operation that has the same effect on `body`. Returns `None` if there is nothing to do: a `test` for
/// null passes if the key is absent.
pub fn to_standard(operation: &PatchOperation, body: &Value) -> Option<PatchOperation> {
    let mut operation = operation.clone();
    match &mut operation {
        PatchOperation::Add(add) => add.path = resolve_indexes(&add.path, body, true),
        PatchOperation::Remove(remove) => remove.path = resolve_indexes(&remove.path, body, false),
        PatchOperation::Replace(replace) => {
            replace.path = resolve_indexes(&replace.path, body, false);
            if is_absent_key(&replace.path, body) {
                let (path, value) = (replace.path.clone(), replace.value.clone());
                return Some(PatchOperation::Add(AddOperation { path, value }));
            }
        }
        PatchOperation::Test(test) => {
            test.path = resolve_indexes(&test.path, body, false);
            if test.value.is_null() && is_absent_key(&test.path, body) {
                return None;
            }
        }
        PatchOperation::Copy(copy) => {
            copy.from = resolve_indexes(&copy.from, body, false);
            copy.path = resolve_indexes(&copy.path, body, true);
        }
        PatchOperation::Move(moved) => {
            moved.from = resolve_indexes(&moved.from, body, false);
            // The destination is resolved after the value has been removed from its source.
            let mut after_removal = body.clone();
            moved.from.delete(&mut after_removal);
            moved.path = resolve_indexes(&moved.path, &after_removal, true);
        }
    }
    Some(operation)
}

/// Replaces each negative list index in `path` with the index from the start of the list. An item that is inserted at
/// -1 comes last.
fn resolve_indexes(path: &PointerBuf, body: &Value, inserts: bool) -> PointerBuf {
    let mut resolved = PointerBuf::new();
    for (position, token) in path.tokens().enumerate() {
        let length = body.pointer(resolved.as_str()).and_then(Value::as_array).map(Vec::len);
        let is_insert_position = inserts && position + 1 == path.count();
        let from_end = token.encoded().strip_prefix('-').and_then(|digits| digits.parse::<usize>().ok());
        let positions = length.map(|length| length + usize::from(is_insert_position));
        match positions.zip(from_end).and_then(|(positions, from_end)| positions.checked_sub(from_end)) {
            Some(index) => resolved.push_back(index),
            None => resolved.push_back(token),
        }
    }
    resolved
}

/// Whether the parent of `path` is a map that does not have the last key of `path`.
fn is_absent_key(path: &PointerBuf, body: &Value) -> bool {
    let parent = path.parent().and_then(|parent| body.pointer(parent.as_str()));
    parent.is_some_and(Value::is_object) && body.pointer(path.as_str()).is_none()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn index_minus_one_is_the_last_item_or_inserts_after_it() {
        let (path, body) = (PointerBuf::parse("/a/-1").unwrap(), json!({"a": [1, 2]}));
        assert_eq!(resolve_indexes(&path, &body, false).as_str(), "/a/1");
        assert_eq!(resolve_indexes(&path, &body, true).as_str(), "/a/2");
    }
}

//! JSON 6902 operations. kustomize's library takes more than the RFC does, so they are rewritten into the RFC's terms.

use json_patch::jsonptr::PointerBuf;
use json_patch::{AddOperation, PatchOperation};
use serde_json::Value;

/// What `operation` means for `body`, or `None` if it holds as it is.
pub fn standard(operation: &PatchOperation, body: &Value) -> Option<PatchOperation> {
    let mut operation = operation.clone();
    match &mut operation {
        PatchOperation::Add(add) => add.path = from_start(&add.path, body, true),
        PatchOperation::Remove(remove) => remove.path = from_start(&remove.path, body, false),
        PatchOperation::Replace(replace) => {
            replace.path = from_start(&replace.path, body, false);
            if is_absent_key(&replace.path, body) {
                let (path, value) = (replace.path.clone(), replace.value.clone());
                return Some(PatchOperation::Add(AddOperation { path, value }));
            }
        }
        PatchOperation::Test(test) => {
            test.path = from_start(&test.path, body, false);
            if test.value.is_null() && is_absent_key(&test.path, body) {
                return None;
            }
        }
        PatchOperation::Copy(copy) => {
            copy.from = from_start(&copy.from, body, false);
            copy.path = from_start(&copy.path, body, true);
        }
        PatchOperation::Move(moved) => {
            moved.from = from_start(&moved.from, body, false);
            // The place is looked for once the value is gone.
            let mut without = body.clone();
            moved.from.delete(&mut without);
            moved.path = from_start(&moved.path, &without, true);
        }
    }
    Some(operation)
}

/// `path`, with each negative index counted from the start of its list. An item that is inserted at -1 comes last.
fn from_start(path: &PointerBuf, body: &Value, inserts: bool) -> PointerBuf {
    let mut resolved = PointerBuf::new();
    for (position, token) in path.tokens().enumerate() {
        let length = body.pointer(resolved.as_str()).and_then(Value::as_array).map(Vec::len);
        let is_gap = inserts && position + 1 == path.count();
        let from_end = token.encoded().strip_prefix('-').and_then(|digits| digits.parse::<usize>().ok());
        match length.zip(from_end).and_then(|(length, from_end)| (length + usize::from(is_gap)).checked_sub(from_end)) {
            Some(index) => resolved.push_back(index),
            None => resolved.push_back(token),
        }
    }
    resolved
}

/// Whether `path` leads into a block, and names a key that the block lacks.
fn is_absent_key(path: &PointerBuf, body: &Value) -> bool {
    let parent = path.parent().and_then(|parent| body.pointer(parent.as_str()));
    parent.is_some_and(Value::is_object) && body.pointer(path.as_str()).is_none()
}

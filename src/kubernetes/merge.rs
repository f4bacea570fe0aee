//! Applies a strategic merge patch in the same way as kustomize.

use serde_json::{Map, Value};

const DIRECTIVE: &str = "$patch";

/// How the lists of one patch are merged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    /// Every list is replaced as a whole, because the merge keys of a custom resource are unknown.
    Replaced,
    /// Items are matched by Kubernetes' merge keys, and the patch's items come first. This is kustomize's order.
    PatchFirst,
    /// Items are matched by the same merge keys, but new items come last.
    PatchLast,
}

pub fn merge(target: &mut Value, patch: &Value, lists: Lists) -> Result<(), String> {
    merge_field(("", ""), target, patch, lists)
}

/// The fields that identify the items of a list. kustomize uses the schema of Kubernetes 1.21, so lists that were added
/// later have no merge keys.
fn merge_keys(parent: &str, name: &str) -> &'static [&'static str] {
    match (parent, name) {
        // A ServiceAccount's `imagePullSecrets` have no merge key, unlike a pod's.
        ("", "imagePullSecrets") => &[],
        (_, "containers" | "initContainers" | "ephemeralContainers" | "env" | "volumes" | "imagePullSecrets") => {
            &["name"]
        }
        ("", "secrets" | "webhooks") => &["name"],
        ("spec", "ports") => &["port", "protocol"],
        (_, "ports") => &["containerPort", "protocol"],
        (_, "volumeMounts") => &["mountPath"],
        (_, "volumeDevices") => &["devicePath"],
        (_, "hostAliases") => &["ip"],
        (_, "ownerReferences") => &["uid"],
        (_, "topologySpreadConstraints") => &["topologyKey", "whenUnsatisfiable"],
        _ => &[],
    }
}

/// `path` is the name of the field's parent and the name of the field.
fn merge_field(path: (&str, &str), target: &mut Value, patch: &Value, lists: Lists) -> Result<(), String> {
    match patch {
        Value::Object(fields) => merge_fields(path.1, target, fields, lists)?,
        Value::Array(items) => merge_list(path, target, items, lists)?,
        // kustomize keeps the quotes of the old value, so patching `value: "2"` with `value: 4` gives a string.
        Value::Number(_) | Value::Bool(_) if target.as_str().is_some_and(needs_quotes) => {
            *target = patch.to_string().into();
        }
        scalar => *target = scalar.clone(),
    }
    Ok(())
}

fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok()
}

fn merge_fields(name: &str, target: &mut Value, fields: &Map<String, Value>, lists: Lists) -> Result<(), String> {
    let mut merged = match (target.take(), directive(fields.get(DIRECTIVE))?) {
        (Value::Object(existing), Directive::Merge) => existing,
        _ => Map::new(),
    };
    for (key, value) in fields.iter().filter(|(key, _)| *key != DIRECTIVE) {
        if key.starts_with('$') {
            return Err(format!("kustomize does not know `{key}`; use `{DIRECTIVE}`, or a JSON 6902 patch"));
        }
        let own_directive = value.as_array().map_or(value.get(DIRECTIVE), |items| list_directive(items));
        if value.is_null() || directive(own_directive)? == Directive::Delete {
            merged.remove(key);
        } else {
            merge_field((name, key), merged.entry(key).or_insert(Value::Null), value, lists)?;
        }
    }
    *target = merged.into();
    Ok(())
}

fn merge_list((parent, name): (&str, &str), target: &mut Value, patch: &[Value], lists: Lists) -> Result<(), String> {
    let items = patch.iter().filter(|item| !is_list_directive(item));
    let mut existing = match (target.take(), directive(list_directive(patch))?) {
        (Value::Array(existing), Directive::Merge) => existing,
        _ => Vec::new(),
    };
    let keys = merge_keys(parent, name);
    if lists != Lists::Replaced && (parent, name) == ("metadata", "finalizers") {
        existing.retain(|finalizer| !patch.contains(finalizer));
        *target = items.cloned().chain(existing).collect();
    } else if lists == Lists::Replaced || keys.is_empty() {
        if items.clone().any(|item| item.get(DIRECTIVE).is_some()) {
            return Err(format!("`{name}` is replaced as a whole, so `{DIRECTIVE}` means nothing on one of its items"));
        }
        *target = items.cloned().collect();
    } else {
        *target = merge_by_key(name, keys, existing, items, lists)?.into();
    }
    Ok(())
}

fn merge_by_key<'a>(
    name: &str,
    keys: &[&str],
    mut existing: Vec<Value>,
    items: impl Iterator<Item = &'a Value>,
    lists: Lists,
) -> Result<Vec<Value>, String> {
    // kustomize moves a matched item to its position in the patch only if the list has a single merge key.
    let moves_matches = lists == Lists::PatchFirst && keys.len() == 1;
    let mut from_patch: Vec<Value> = Vec::new();
    for item in items {
        if item.get(keys[0]).is_none() {
            return Err(format!("each item of `{name}` needs `{}`, by which it is matched", keys[0]));
        }
        // If either item omits the second key, such as a port's `protocol`, that key matches any value.
        let is_same = |other: &Value| {
            let key_matches = |key: &&str| item.get(key).zip(other.get(key)).is_none_or(|(left, right)| left == right);
            other.get(keys[0]).is_some() && keys.iter().all(key_matches)
        };
        if from_patch.iter().any(is_same) {
            return Err(format!("`{name}` has {} twice, and kustomize would use only the first", item[keys[0]]));
        }
        let position = existing.iter().position(is_same);
        if directive(item.get(DIRECTIVE))? == Directive::Delete {
            existing.retain(|other| !is_same(other));
        } else if let Some(position) = position.filter(|_| !moves_matches) {
            merge_field(("", name), &mut existing[position], item, lists)?;
        } else {
            let mut merged = position.map_or(Value::Null, |position| existing.remove(position));
            merge_field(("", name), &mut merged, item, lists)?;
            from_patch.push(merged);
        }
    }
    Ok(if lists == Lists::PatchFirst { [from_patch, existing] } else { [existing, from_patch] }.concat())
}

#[derive(PartialEq, Eq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

fn directive(value: Option<&Value>) -> Result<Directive, String> {
    match value.map(|value| value.as_str().unwrap_or_default()) {
        None | Some("merge") => Ok(Directive::Merge),
        Some("replace") => Ok(Directive::Replace),
        Some("delete") => Ok(Directive::Delete),
        Some(other) => Err(format!("`{DIRECTIVE}: {other}` is not known; use `merge`, `replace` or `delete`")),
    }
}

/// Whether the item contains only a `$patch` directive. Such a directive applies to the whole list.
fn is_list_directive(item: &Value) -> bool {
    item.as_object().is_some_and(|fields| fields.len() == 1 && fields.contains_key(DIRECTIVE))
}

fn list_directive(items: &[Value]) -> Option<&Value> {
    items.iter().find(|item| is_list_directive(item))?.get(DIRECTIVE)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn merged(patch: Value, lists: Lists) -> Value {
        let mut target = json!({"env": [{"name": "A", "value": "2"}]});
        merge(&mut target, &patch, lists).unwrap();
        target
    }

    #[test]
    fn a_new_item_comes_first_or_last_or_replaces_the_list() {
        let with_new_item = |lists| merged(json!({"env": [{"name": "B"}]}), lists);
        assert_eq!(with_new_item(Lists::PatchFirst), json!({"env": [{"name": "B"}, {"name": "A", "value": "2"}]}));
        assert_eq!(with_new_item(Lists::PatchLast), json!({"env": [{"name": "A", "value": "2"}, {"name": "B"}]}));
        assert_eq!(with_new_item(Lists::Replaced), json!({"env": [{"name": "B"}]}));
    }

    #[test]
    fn a_number_that_replaces_a_quoted_number_becomes_a_string() {
        let patch = json!({"env": [{"name": "A", "value": 4}]});
        assert_eq!(merged(patch, Lists::PatchFirst), json!({"env": [{"name": "A", "value": "4"}]}));
    }

    #[test]
    fn a_delete_directive_removes_the_matching_item() {
        let patch = json!({"env": [{"name": "A", "$patch": "delete"}]});
        assert_eq!(merged(patch, Lists::PatchFirst), json!({"env": []}));
    }
}

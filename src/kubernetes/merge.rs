//! A strategic merge patch, as kustomize applies it.

use serde_json::{Map, Value};

const DIRECTIVE: &str = "$patch";

/// How the lists of one patch are merged.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    /// Every list is replaced, since nothing says how the items of a custom resource are told apart.
    Replaced,
    /// Items are matched by Kubernetes' keys, and those of the patch come first. This is kustomize's order.
    PatchFirst,
    /// Items are matched in the same way, and new ones come last.
    PatchLast,
}

pub fn merge(target: &mut Value, patch: &Value, lists: Lists) -> Result<(), String> {
    merge_field(("", ""), target, patch, lists)
}

/// The fields that tell the items of a list apart. kustomize has the schema of Kubernetes 1.21, and so no later list.
fn keys_of(parent: &str, name: &str) -> &'static [&'static str] {
    match (parent, name) {
        // Those of a ServiceAccount.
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

/// `path` is the name of the field's parent, and its own.
fn merge_field(path: (&str, &str), target: &mut Value, patch: &Value, lists: Lists) -> Result<(), String> {
    match patch {
        Value::Object(fields) => merge_fields(path.1, target, fields, lists)?,
        Value::Array(items) => merge_list(path, target, items, lists)?,
        // kustomize keeps a value's quotes, so `value: 4` over `value: "2"` stays text.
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
    let items = patch.iter().filter(|item| !is_marker(item));
    let mut existing = match (target.take(), directive(list_directive(patch))?) {
        (Value::Array(existing), Directive::Merge) => existing,
        _ => Vec::new(),
    };
    let keys = keys_of(parent, name);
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
    // kustomize moves a matched item to the patch's place only in a list that has one key.
    let moves_matches = lists == Lists::PatchFirst && keys.len() == 1;
    let mut from_patch: Vec<Value> = Vec::new();
    for item in items {
        if item.get(keys[0]).is_none() {
            return Err(format!("each item of `{name}` needs `{}`, by which it is matched", keys[0]));
        }
        // A second key that one side leaves out, as a port may its protocol, matches any value.
        let is_same = |other: &Value| {
            let agree = |key: &&str| item.get(key).zip(other.get(key)).is_none_or(|(ours, theirs)| ours == theirs);
            other.get(keys[0]).is_some() && keys.iter().all(agree)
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

/// An item that holds nothing but a directive is about its whole list.
fn is_marker(item: &Value) -> bool {
    item.as_object().is_some_and(|fields| fields.len() == 1 && fields.contains_key(DIRECTIVE))
}

fn list_directive(items: &[Value]) -> Option<&Value> {
    items.iter().find(|item| is_marker(item))?.get(DIRECTIVE)
}

//! A merge patch that matches list items as Kubernetes does. It knows `$patch: delete` and `$patch: replace`.

use serde_json::{Map, Value};

const DIRECTIVE: &str = "$patch";

pub fn merge(target: &mut Value, patch: &Value) -> Result<(), String> {
    merge_field("", target, patch)
}

/// The fields that can tell the items of the list `name` apart. A list without any is replaced whole.
fn keys_of(name: &str) -> &'static [&'static str] {
    match name {
        "containers" | "initContainers" | "env" | "volumes" | "imagePullSecrets" | "secrets" | "resourceClaims"
        | "claims" | "schedulingGates" => &["name"],
        "ports" => &["containerPort", "port"],
        "volumeMounts" => &["mountPath"],
        "volumeDevices" => &["devicePath"],
        "hostAliases" => &["ip"],
        "topologySpreadConstraints" => &["topologyKey"],
        _ => &[],
    }
}

fn merge_field(name: &str, target: &mut Value, patch: &Value) -> Result<(), String> {
    match patch {
        Value::Object(fields) => merge_fields(target, fields),
        Value::Array(items) => merge_items(name, target, items),
        scalar => {
            *target = scalar.clone();
            Ok(())
        }
    }
}

fn merge_fields(target: &mut Value, fields: &Map<String, Value>) -> Result<(), String> {
    let mut merged = match (target.take(), fields.get(DIRECTIVE)) {
        (_, Some(directive)) if directive == "replace" => Map::new(),
        (_, Some(directive)) if directive != "merge" => return Err(format!("`{DIRECTIVE}: {directive}` is not known")),
        (Value::Object(existing), _) => existing,
        _ => Map::new(),
    };
    for (key, value) in fields.iter().filter(|(key, _)| *key != DIRECTIVE) {
        if key.starts_with('$') {
            return Err(format!("`{key}` is not supported; use a JSON 6902 patch"));
        } else if value.is_null() || value[DIRECTIVE] == "delete" {
            merged.remove(key);
        } else {
            merge_field(key, merged.entry(key).or_insert(Value::Null), value)?;
        }
    }
    *target = merged.into();
    Ok(())
}

fn merge_items(name: &str, target: &mut Value, items: &[Value]) -> Result<(), String> {
    let is_marker = |item: &Value| item[DIRECTIVE] == "replace" && item.as_object().is_some_and(|it| it.len() == 1);
    let keys = keys_of(name);
    let by_key = !keys.is_empty() && !items.is_empty() && !items.iter().any(is_marker);
    let mut kept = match target.take() {
        Value::Array(existing) if by_key => existing,
        _ => Vec::new(),
    };
    let mut added = Vec::new();
    for item in items.iter().filter(|item| !is_marker(item)) {
        let key = keys.iter().find(|key| item.get(key).is_some());
        if key.is_none() && !kept.is_empty() {
            return Err(format!("each item of `{name}` needs `{}`, by which it is matched", keys.join("` or `")));
        }
        // One port can be open for two protocols, and one topology can have a hard and a soft constraint.
        let agrees = |existing: &Value| {
            let differs = |it: &&str| item.get(it).zip(existing.get(it)).is_some_and(|(ours, theirs)| ours != theirs);
            !["protocol", "whenUnsatisfiable"].iter().any(differs)
        };
        let found = key.and_then(|key| kept.iter().position(|it| it[key] == item[key] && agrees(it)));
        match (found, item[DIRECTIVE] == "delete") {
            (Some(index), true) => drop(kept.remove(index)),
            (None, true) => return Err(format!("`{name}` has no item {} to delete", item[key.unwrap_or(&"name")])),
            (Some(index), false) => merge(&mut kept[index], item)?,
            (None, false) => {
                let mut new = Value::Null;
                merge(&mut new, item)?;
                added.push(new);
            }
        }
    }
    kept.append(&mut added);
    *target = kept.into();
    Ok(())
}

//! A merge patch that matches list items by name. It knows `$patch: delete` and `$patch: replace`.

use serde_json::{Map, Value};

const DIRECTIVE: &str = "$patch";

pub fn merge(target: &mut Value, patch: &Value) -> Result<(), String> {
    match patch {
        Value::Object(fields) => merge_fields(target, fields),
        Value::Array(items) => merge_items(target, items),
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
            merge(merged.entry(key).or_insert(Value::Null), value)?;
        }
    }
    *target = merged.into();
    Ok(())
}

fn merge_items(target: &mut Value, items: &[Value]) -> Result<(), String> {
    let is_marker = |item: &&Value| item[DIRECTIVE] == "replace" && item.as_object().is_some_and(|it| it.len() == 1);
    // One volume can be mounted twice, so Kubernetes tells mounts apart by their path.
    let key_of = |item: &Value| ["mountPath", "name"].into_iter().find(|key| item.get(key).is_some());
    let by_key = !items.is_empty() && items.iter().all(|item| key_of(item).is_some());
    let mut merged = match target.take() {
        Value::Array(existing) if by_key => existing,
        _ => Vec::new(),
    };
    for item in items.iter().filter(|item| !is_marker(item)) {
        let key = key_of(item).filter(|_| by_key);
        let found = key.and_then(|key| merged.iter().position(|existing| existing[key] == item[key]));
        match (found, item[DIRECTIVE] == "delete") {
            (Some(index), true) => drop(merged.remove(index)),
            (None, true) => return Err(format!("there is no item {} to delete", item[key.unwrap_or("name")])),
            (Some(index), false) => merge(&mut merged[index], item)?,
            (None, false) => {
                let mut added = Value::Null;
                merge(&mut added, item)?;
                merged.push(added);
            }
        }
    }
    *target = merged.into();
    Ok(())
}

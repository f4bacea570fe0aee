//! Merges the user's settings into a Python settings file. A dictionary changes only the keys that it names.

use serde_json::Value;

use super::file::{ConfigFile, DEFAULT, Setting, SettingValue};
use super::python_values::{Reader, SECRETS, is_merged, is_reference};
use crate::compiler::resolve::outline::Outline;
use crate::model::descriptor::{ConfigFormat, Descriptor};
use crate::syntax::diagnostic::{Code, Report};

/// These keys select a class. A dictionary that selects another class drops the options of the old class.
const CLASS_KEYS: [&str; 4] = ["BACKEND", "ENGINE", "class", "()"];

pub fn apply(files: &mut [ConfigFile], service: &Outline, descriptor: &Descriptor, report: &mut Report) {
    let Some(sections) = files.iter_mut().find_map(|file| file.sections_mut(ConfigFormat::Python)) else { return };
    let settings = sections.entry(DEFAULT.to_owned()).or_default();
    let mut inner_secrets = Vec::new();
    for (name, value) in &service.spec.extra_config {
        let place = service.document.at(service.field.join("extraConfig").entry(name));
        let derived = settings.get(name).map(|setting| &setting.value);
        let is_protected = descriptor.protected.get(DEFAULT).is_some_and(|names| names.contains(name));
        if is_protected || matches!(derived, Some(SettingValue::Secret(_))) {
            let message = format!("`{name}` of {} cannot be set here", service.key);
            let help = "remove it: forgec provides this secret, or another field controls it";
            report.add(Code::ProtectedOption, place.private(), message, help);
            continue;
        }
        let mut replaces = derived.is_some();
        let mut reader = Reader { document: service.document, setting: name, secrets: Vec::new(), report };
        let value = if is_reference(value) {
            let Some(secret) = reader.secret(&place.field) else { continue };
            SettingValue::Secret(secret)
        } else {
            let value = reader.read(value, &place.field);
            if let Some(SettingValue::Literal(derived)) = derived {
                let mut merged = derived.clone();
                replaces = merge(&mut merged, &value);
                SettingValue::Literal(merged)
            } else if is_merged(&value) && descriptor.python.defaults.is_some() {
                SettingValue::OverDefault(value)
            } else {
                SettingValue::Literal(value)
            }
        };
        for (name, secret) in reader.secrets {
            inner_secrets
                .push((name, Setting { value: SettingValue::Secret(secret), written_at: Some(place.clone()) }));
        }
        if replaces {
            let message = format!("this replaces the value that forgec computes for {}", service.key);
            let help = "keep it only if you mean to maintain it yourself";
            report.add(Code::OverriddenOption, place.clone(), message, help);
        }
        settings.insert(name.clone(), Setting { value, written_at: Some(place) });
    }
    sections.entry(SECRETS.to_owned()).or_default().extend(inner_secrets);
}

/// Merges `written` into `target`. Returns whether a value in `target` was replaced.
fn merge(target: &mut Value, written: &Value) -> bool {
    let names_other_class =
        CLASS_KEYS.iter().any(|key| written.get(key).is_some_and(|class| target.get(key) != Some(class)));
    match (target, written) {
        (Value::Object(entries), Value::Object(written_entries)) if is_merged(written) && !names_other_class => {
            let mut replaces = false;
            for (key, value) in written_entries {
                let is_new = !entries.contains_key(key);
                replaces |= merge(entries.entry(key).or_insert(Value::Null), value) && !is_new;
            }
            replaces
        }
        (target, _) => {
            *target = written.clone();
            true
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::merge;

    #[test]
    fn a_new_key_is_added_and_replaces_nothing() {
        let mut target = json!({"a": 1});
        assert!(!merge(&mut target, &json!({"b": 2})));
        assert_eq!(target, json!({"a": 1, "b": 2}));
    }

    #[test]
    fn a_nested_key_is_replaced_and_its_siblings_stay() {
        let mut target = json!({"default": {"a": 1, "b": 2}});
        assert!(merge(&mut target, &json!({"default": {"b": 3}})));
        assert_eq!(target, json!({"default": {"a": 1, "b": 3}}));
    }

    #[test]
    fn another_class_drops_the_old_options() {
        let mut target = json!({"BACKEND": "old", "LOCATION": "cache"});
        assert!(merge(&mut target, &json!({"BACKEND": "new"})));
        assert_eq!(target, json!({"BACKEND": "new"}));
    }
}

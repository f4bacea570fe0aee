//! Lays the user's settings over a Python settings file. A dictionary changes only the keys that it names.

use serde::Deserialize;
use serde_json::Value;

use super::file::{ConfigFile, DEFAULT, SecretValue, Setting, SettingValue};
use crate::descriptor::{ConfigFormat, Descriptor};
use crate::diagnostic::{Code, Place, Report, secret};
use crate::object;
use crate::resolve::outline::Outline;
use crate::schema::Schema;
use crate::spec::ValueSource;

/// `$patch: replace` in a dictionary keeps none of the keys that it had, as in a merge patch.
pub const REPLACE: (&str, &str) = ("$patch", "replace");
/// A dictionary that names another class by one of these keys has no use for the old one's options.
const CLASS_KEYS: [&str; 4] = ["BACKEND", "ENGINE", "class", "()"];
const SOURCE_KEYS: [&str; 2] = ["secretKeyRef", "openBaoRef"];

pub fn apply(files: &mut [ConfigFile], service: &Outline, descriptor: &Descriptor, report: &mut Report) {
    let Some(sections) = files.iter_mut().find_map(|file| file.sections_mut(ConfigFormat::Python)) else { return };
    let settings = sections.entry(DEFAULT.to_owned()).or_default();
    for (name, value) in &service.given.extra_config {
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
        let value = if SOURCE_KEYS.iter().any(|key| value.get(key).is_some()) {
            let Some(secret) = read_secret(service, &place, report) else { continue };
            SettingValue::Secret(secret)
        } else if let Some(SettingValue::Literal(derived)) = derived {
            let mut merged = derived.clone();
            replaces = merge(&mut merged, value);
            SettingValue::Literal(merged)
        } else if is_merged(value) && descriptor.python.defaults.is_some() {
            SettingValue::OverDefault(value.clone())
        } else {
            SettingValue::Literal(value.clone())
        };
        if let SettingValue::Literal(literal) | SettingValue::OverDefault(literal) = &value {
            check_literal(name, literal, &place, report);
        }
        if replaces {
            let message = format!("this replaces the value that forgec computes for {}", service.key);
            let help = "keep it only if you mean to maintain it yourself";
            report.add(Code::OverriddenOption, place.clone(), message, help);
        }
        settings.insert(name.clone(), Setting { value, written_at: Some(place) });
    }
}

/// Whether `value` is a dictionary that keeps the other keys of the one that it is laid over.
pub fn is_merged(value: &Value) -> bool {
    value.as_object().is_some_and(|entries| !entries.is_empty() && value[REPLACE.0] != REPLACE.1)
}

/// Returns whether something of `target` was replaced.
fn merge(target: &mut Value, given: &Value) -> bool {
    let names_other_class =
        CLASS_KEYS.iter().any(|key| given.get(key).is_some_and(|class| target.get(key) != Some(class)));
    match (target, given) {
        (Value::Object(entries), Value::Object(given_entries)) if is_merged(given) && !names_other_class => {
            let mut replaces = false;
            for (key, value) in given_entries {
                let is_new = !entries.contains_key(key);
                replaces |= merge(entries.entry(key).or_insert(Value::Null), value) && !is_new;
            }
            replaces
        }
        (target, _) => {
            *target = given.clone();
            true
        }
    }
}

/// The setting's schema takes any value, so a reference is checked here.
fn read_secret(service: &Outline, place: &Place, report: &mut Report) -> Option<SecretValue> {
    let node = service.document.root().find(&place.field)?;
    let mut problems = Report::default();
    let (_, value) = Schema::of::<ValueSource>().read(node.clone(), &mut problems);
    for problem in problems.sorted() {
        let at = Place { span: problem.place.span.clone(), ..place.clone() };
        report.add(problem.code, at, &problem.message, &problem.help);
    }
    SecretValue::from_source(&ValueSource::deserialize(value).ok()?)
}

fn check_literal(name: &str, value: &Value, place: &Place, report: &mut Report) {
    let (mut has_reference, mut has_unknown_directive) = (false, false);
    object::walk(value, &mut |key, inner| {
        has_reference |= SOURCE_KEYS.contains(&key);
        has_unknown_directive |= key == REPLACE.0 && inner != REPLACE.1;
    });
    if has_reference {
        let message = "only a whole setting can come from a Secret or from OpenBao";
        report.add(Code::InvalidOption, place.clone(), message, "put the reference directly under the setting's name");
    }
    if has_unknown_directive {
        report.add(Code::InvalidOption, place.clone(), "`$patch` takes only `replace` here", "correct or remove it");
    }
    // Django marks no setting as secret, so only a name such as `EMAIL_HOST_PASSWORD` tells.
    let ends_like_secret = ["_PASSWORD", "_SECRET", "_SECRET_KEY"].iter().any(|end| name.ends_with(end));
    if ends_like_secret && value.as_str().is_some_and(|text| !text.is_empty()) {
        let message = format!("`{name}` holds a secret, which must stay out of git");
        report.add(Code::SecretOption, place.clone().private(), message, secret::HOW_TO_REFER);
    }
}

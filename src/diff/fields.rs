//! The fields in which two objects differ.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;
use similar::{Algorithm, DiffTag};

use super::config;
use crate::kubernetes::object::{Object, items};
use crate::syntax::diagnostic::secret;

/// The old and the new name of each object that is named by its content.
pub type Renames<'a> = BTreeSet<(&'a str, &'a str)>;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FieldChange {
    /// For example, `spec.template.spec.containers[api].image`.
    pub path: String,
    /// If the field holds a config file, this is the option that changes, such as `[DEFAULT] debug`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub option: Option<String>,
    pub before: Option<String>,
    pub after: Option<String>,
}

impl FieldChange {
    pub fn new(path: &str, before: Option<String>, after: Option<String>) -> Self {
        Self { path: path.to_owned(), option: None, before, after }
    }

    pub fn is_image(&self) -> bool {
        self.path.ends_with("].image")
    }

    /// The file's name, if this is in a file of a ConfigMap.
    pub fn file(&self) -> Option<&str> {
        self.path.strip_prefix("data[")?.strip_suffix(']')
    }

    /// The path, shortened to the part that a person needs to find the field.
    pub fn short_path(&self) -> &str {
        let in_pod = self.path.split_once("spec.template.spec.").map(|(_, rest)| rest);
        if self.is_image() { "image" } else { self.file().or(in_pod).unwrap_or(&self.path) }
    }

    fn mask_secrets(&mut self) {
        // Policy rules are not masked. Names such as `identity:check_token` only look like the names of secrets.
        let is_policy = self.option.is_some() && self.path.ends_with(".yaml]");
        let path = self.path.strip_suffix(".value").unwrap_or(&self.path).trim_end_matches(']');
        let name = self.option.as_deref().unwrap_or(path).rsplit([' ', '.', '[']).next().unwrap_or_default();
        // An environment variable that is added or removed is shown as one JSON object, which includes its value.
        let is_variable = self.path.contains(".env[") && secret::is_secret_name(name);
        for value in self.before.iter_mut().chain(&mut self.after).filter(|_| !is_policy) {
            let is_literal = is_variable && value.starts_with("{\"value\":");
            *value = if is_literal { secret::HIDDEN.to_owned() } else { secret::mask_value(name, value) };
        }
    }

    /// Whether this is the field `path`, or one below it.
    pub fn is_in(&self, path: &str) -> bool {
        self.path.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }
}

pub fn of_object(old: &Object, new: &Object, renames: &Renames) -> Vec<FieldChange> {
    let mut changes = between("", &old.body, &new.body, renames);
    for change in &mut changes {
        // forgec renders no Secret's values, but someone may have committed some by hand.
        if new.kind() == "Secret" && (change.is_in("data") || change.is_in("stringData")) {
            change.option = None;
            for value in change.before.iter_mut().chain(&mut change.after) {
                *value = secret::HIDDEN.to_owned();
            }
        } else {
            change.mask_secrets();
        }
    }
    changes
}

pub fn between(path: &str, old: &Value, new: &Value, renames: &Renames) -> Vec<FieldChange> {
    if old == new {
        return Vec::new();
    }
    let both = |test: fn(&Value) -> bool| [old, new].into_iter().all(|value| test(value) || value.is_null());
    let changes = match (old.as_str(), new.as_str()) {
        (Some(old), Some(new)) if renames.contains(&(old, new)) => return Vec::new(),
        (old, new) if both(Value::is_string) && old.iter().chain(&new).any(|text| text.contains('\n')) => {
            config::between(path, old.unwrap_or_default(), new.unwrap_or_default())
        }
        _ if both(Value::is_object) => maps(path, old, new, renames),
        _ if both(Value::is_array) => lists(path, items(old), items(new), renames),
        _ => Vec::new(),
    };
    // If no change was found inside two maps or two lists, they differ only in hashed names.
    if !changes.is_empty() || (old.is_object() && new.is_object()) || (old.is_array() && new.is_array()) {
        return changes;
    }
    let (mut before, mut after) = (display_text(old), display_text(new));
    if before == after {
        (before, after) = (Some(old.to_string()), Some(new.to_string()));
    }
    vec![FieldChange::new(path, before, after)]
}

/// The items that are removed from a sequence or added to it. An item that replaces another counts as one change.
pub fn sequences(path: &str, old: &[String], new: &[String]) -> Vec<FieldChange> {
    let mut changes = Vec::new();
    for operation in similar::capture_diff_slices(Algorithm::Myers, old, new) {
        let (tag, before, after) = operation.as_tag_tuple();
        let length = if tag == DiffTag::Equal { 0 } else { before.len().max(after.len()) };
        let (before, after) = (&old[before], &new[after]);
        changes.extend((0..length).map(|at| FieldChange::new(path, before.get(at).cloned(), after.get(at).cloned())));
    }
    changes
}

fn maps(path: &str, old: &Value, new: &Value, renames: &Renames) -> Vec<FieldChange> {
    let keys: BTreeSet<_> = [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
    let child = |key: &String| {
        let is_word = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let path = match (is_word, path) {
            (true, "") => key.clone(),
            (true, _) => format!("{path}.{key}"),
            (false, _) => format!("{path}[{key}]"),
        };
        between(&path, &old[key], &new[key], renames)
    };
    keys.into_iter().filter(|key| old[*key] != new[*key]).flat_map(child).collect()
}

fn lists(path: &str, old: &[Value], new: &[Value], renames: &Renames) -> Vec<FieldChange> {
    if let (Some(old_names), Some(new_names)) = (unique_names(old), unique_names(new)) {
        return named_lists(path, (old, &old_names), (new, &new_names), renames);
    }
    if old.len() == new.len() && old.iter().all(Value::is_object) {
        let item = |(index, (old, new))| between(&format!("{path}[{index}]"), old, new, renames);
        return old.iter().zip(new).enumerate().flat_map(item).collect();
    }
    let texts = |list: &[Value]| list.iter().map(|item| display_text(item).unwrap_or_default()).collect::<Vec<_>>();
    sequences(path, &texts(old), &texts(new))
}

/// The items of a list, and their names in the same order.
type Named<'a> = (&'a [Value], &'a [&'a str]);

fn named_lists<'a>(path: &str, old: Named<'a>, new: Named<'a>, renames: &Renames) -> Vec<FieldChange> {
    let find = |(items, names): Named<'a>, name: &str| items.get(names.iter().position(|other| *other == name)?);
    let mut changes = Vec::new();
    for name in old.1.iter().chain(new.1.iter().filter(|name| !old.1.contains(name))) {
        let path = format!("{path}[{name}]");
        changes.extend(match (find(old, name), find(new, name)) {
            (Some(old), Some(new)) => between(&path, old, new, renames),
            (old, new) => vec![FieldChange::new(&path, old.cloned().map(without_name), new.cloned().map(without_name))],
        });
    }
    // A new order of the items that both lists have is also a change.
    let shared = |names: &[&str], others: &[&str]| {
        names.iter().filter(|name| others.contains(name)).copied().collect::<Vec<_>>().join(", ")
    };
    let (before, after) = (shared(old.1, new.1), shared(new.1, old.1));
    if before != after {
        changes.push(FieldChange::new(path, Some(before), Some(after)));
    }
    changes
}

/// Returns `None` unless every item has a name, and no two names are the same.
fn unique_names(list: &[Value]) -> Option<Vec<&str>> {
    let names: Vec<_> = list.iter().map(|item| item["name"].as_str()).collect::<Option<_>>()?;
    (names.iter().collect::<BTreeSet<_>>().len() == names.len()).then_some(names)
}

fn without_name(mut item: Value) -> String {
    if let Some(map) = item.as_object_mut() {
        map.remove("name");
    }
    item.to_string()
}

fn display_text(value: &Value) -> Option<String> {
    (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn changes(old: Value, new: Value) -> Vec<String> {
        let renames = Renames::from([("config-1", "config-2")]);
        let line = |change: FieldChange| {
            format!("{}: {:?} {:?}", change.path, change.before, change.after).replace("Some", "")
        };
        between("", &old, &new, &renames).into_iter().map(line).collect()
    }

    #[test]
    fn items_are_matched_by_name_and_a_new_order_is_a_change() {
        let (a, b) = (json!({"name": "a", "value": 1}), json!({"name": "b"}));
        assert_eq!(changes(json!({"env": [b]}), json!({"env": [a, b]})), [r#"env[a]: None ("{\"value\":1}")"#]);
        assert_eq!(changes(json!({"env": [a, b]}), json!({"env": [b, a]})), [r#"env: ("a, b") ("b, a")"#]);
    }

    #[test]
    fn a_new_hash_in_a_name_is_no_change_in_any_field() {
        let pod = |name| json!({"volumes": [{"name": "v", "configMap": {"name": name}}], "envFrom": [{"ref": name}]});
        assert_eq!(changes(pod("config-1"), pod("config-2")), [""; 0]);
        assert_eq!(changes(pod("config-1"), pod("other")).len(), 2);
    }

    #[test]
    fn a_new_type_or_an_empty_map_is_a_change() {
        assert_eq!(changes(json!({"port": 80}), json!({"port": "80"})), [r#"port: ("80") ("\"80\"")"#]);
        assert_eq!(changes(json!({}), json!({"emptyDir": {}})), [r#"emptyDir: None ("{}")"#]);
    }
}

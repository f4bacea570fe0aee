//! A fact is a value that is recorded in the lock. Its rule says which changes cause an error or a warning.

use serde_json::Value;

use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::scalar::quantity;

pub struct Fact {
    /// The service that the fact is about, or `None` if it is about the whole plane.
    pub service: Option<String>,
    /// The fact's name in the lock. If a key is renamed, the value in existing locks is no longer checked.
    pub key: String,
    pub value: Value,
    pub rule: Rule,
    pub place: Place,
    /// The consequence of a change, for the help text.
    pub why: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rule {
    /// The value cannot change.
    Frozen,
    /// The value cannot change once it is set.
    FrozenOnceSet,
    /// The value changes only if the Environment confirms that the data has been moved.
    Guarded,
    /// The value is a node selector. A change that may match fewer nodes must be confirmed.
    Selects,
    /// The value is a number or a size, and cannot go down.
    Grows,
    /// The value is an image, whose version cannot go down.
    Version,
    /// The value says where data is stored. A change causes a warning.
    Warns,
    /// The value is a number of days. Lowering it causes a warning.
    Retention,
    /// The value is a list of data stores. Removing an item causes a warning.
    Stores,
    /// The value requests a one-time action. Keeping it in the spec afterwards causes a warning.
    Once,
    /// The value has a check of its own.
    Recorded,
}

impl Fact {
    /// The fact's name in `spec.confirmChanges`.
    pub fn name(&self) -> String {
        self.service.as_ref().map_or_else(|| self.key.clone(), |service| format!("{service}.{}", self.key))
    }

    pub fn needs_confirmation(&self, before: &Value) -> bool {
        match self.rule {
            Rule::Guarded => !is_same(before, &self.value),
            Rule::Selects => self.value.as_object().into_iter().flatten().any(|(key, value)| before[key] != *value),
            _ => false,
        }
    }

    pub fn compare(&self, before: &Value, report: &mut Report) {
        let Self { key, value: after, why, .. } = self;
        let mut add = |code, message: String, help: String| report.add(code, self.place.clone(), message, help);
        let [from, to] =
            [before, after].map(|value| if value.is_null() { "nothing".to_owned() } else { value.to_string() });
        let shrinks =
            || (format!("`{key}` cannot go down from {from} to {to}"), format!("keep it at {from} or above: {why}"));
        match self.rule {
            Rule::FrozenOnceSet if before.is_null() => {}
            Rule::Frozen | Rule::FrozenOnceSet if !is_same(before, after) => {
                let (change, fix) = match (before, after) {
                    (Value::Null, _) => ("be added later".to_owned(), "remove it".to_owned()),
                    (_, Value::Null) => ("be removed".to_owned(), "bring it back".to_owned()),
                    _ => (format!("change from {from} to {to}"), format!("keep it at {from}")),
                };
                add(Code::Frozen, format!("`{key}` cannot {change}"), format!("{fix}: {why}"));
            }
            Rule::Guarded | Rule::Selects if self.needs_confirmation(before) => {
                let help = format!(
                    "{why}. Change it back, or take care of that first and add `{}` to the Environment's \
                     `spec.confirmChanges`",
                    self.name()
                );
                add(Code::Unconfirmed, format!("`{key}` changes from {from} to {to}"), help);
            }
            Rule::Grows if amount(after).zip(amount(before)).is_some_and(|(after, before)| after < before) => {
                let (message, help) = shrinks();
                add(Code::Frozen, message, help);
            }
            Rule::Version if before != after && !before.is_null() => match version(after).zip(version(before)) {
                Some((after, before)) if is_older(&after, &before) => {
                    let (message, help) = shrinks();
                    add(Code::Frozen, message, help);
                }
                Some(_) => {}
                None => {
                    let message = format!("`{key}` changes from {from} to {to}, and one of them names no version");
                    add(Code::MayStrand, message, format!("make sure that the new one is not older: {why}"));
                }
            },
            Rule::Warns if !is_same(before, after) => {
                add(Code::MayStrand, format!("`{key}` changes from {from} to {to}"), why.clone());
            }
            Rule::Retention if after.as_u64() < before.as_u64() => {
                let help = "the next run permanently deletes older data; save what you still need before you merge";
                add(Code::RetentionShrinks, format!("the retention shrinks from {from} to {to} days"), help.to_owned());
            }
            Rule::Stores => {
                let kept = |item: &&Value| after.as_array().is_some_and(|items| items.contains(item));
                for lost in before.as_array().into_iter().flatten().filter(|item| !kept(item)) {
                    add(Code::StoreRemoved, format!("this change takes {lost} out of `{key}`"), why.clone());
                }
            }
            Rule::Once if before == after => add(Code::NoEffect, format!("this {key} is merged already"), why.clone()),
            _ => {}
        }
    }
}

/// Whether two values are equal. Sizes are compared by amount, so `1Gi` equals `1024Mi`.
fn is_same(one: &Value, other: &Value) -> bool {
    let size = |value: &Value| amount(value).filter(|_| value.as_str().is_some_and(|text| text.ends_with('i')));
    one == other || (size(one).is_some() && size(one) == size(other))
}

fn amount(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| quantity::parse(value.as_str()?).ok())
}

/// A tag without a minor version means the newest minor version, so only the parts that both have are compared.
fn is_older(one: &[u32], other: &[u32]) -> bool {
    let shared = one.len().min(other.len());
    one[..shared] < other[..shared]
}

/// The major version in an image's tag, and the minor one if the tag has it.
fn version(image: &Value) -> Option<Vec<u32>> {
    let (_, tag) = image.as_str()?.rsplit_once(':')?;
    let numbers = tag.trim_start_matches('v').split(['.', '-', '_']).map_while(|part| part.parse().ok());
    Some(numbers.take(2).collect::<Vec<_>>()).filter(|numbers| !numbers.is_empty())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_size_in_different_units_is_the_same() {
        assert!(is_same(&json!("1Gi"), &json!("1024Mi")));
        assert!(!is_same(&json!("1Gi"), &json!("2Gi")));
    }

    #[test]
    fn only_a_tag_that_starts_with_a_number_has_a_version() {
        assert_eq!(version(&json!("mariadb:11.4.2")), Some(vec![11, 4]));
        assert_eq!(version(&json!("rabbitmq:v4-management")), Some(vec![4]));
        assert_eq!(version(&json!("mariadb:latest")), None);
    }

    #[test]
    fn a_missing_minor_version_is_not_older() {
        assert!(is_older(&[11, 2], &[11, 4]));
        assert!(!is_older(&[11], &[11, 4]));
    }
}

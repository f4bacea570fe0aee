//! One thing that the lock remembers, and what a change to it draws.

use serde_json::Value;

use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::scalar::quantity;

pub struct Fact {
    /// The service that it is about, unless it is about the plane.
    pub service: Option<String>,
    /// Its name in the lock. Renaming one lifts its veto for every existing lock.
    pub key: String,
    pub value: Value,
    pub rule: Rule,
    pub place: Place,
    /// What a change would do.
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
    /// The value is a selector of nodes. One that may match fewer has to be confirmed.
    Selects,
    /// The value is a number or a size, and cannot go down.
    Grows,
    /// The value is an image, whose version cannot go down.
    Version,
    /// The value says where data is found, and another draws a warning.
    Warns,
    /// The value is a number of days, and a lower one draws a warning.
    Retention,
    /// The value is a list of what holds data, and losing an item draws a warning.
    Stores,
    /// The value asks for something that happens once, and keeping it draws a warning.
    Once,
}

impl Fact {
    /// What `confirmChanges` calls it.
    pub fn name(&self) -> String {
        self.service.as_ref().map_or_else(|| self.key.clone(), |service| format!("{service}.{}", self.key))
    }

    pub fn needs_confirmation(&self, before: &Value) -> bool {
        match self.rule {
            Rule::Guarded => !same(before, &self.value),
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
            Rule::Frozen | Rule::FrozenOnceSet if !same(before, after) => {
                let (change, fix) = match (before, after) {
                    (Value::Null, _) => ("be added later".to_owned(), "remove it".to_owned()),
                    (_, Value::Null) => ("be removed".to_owned(), "bring it back".to_owned()),
                    _ => (format!("change from {from} to {to}"), format!("keep it at {from}")),
                };
                add(Code::Frozen, format!("`{key}` cannot {change}"), format!("{fix}: {why}"));
            }
            Rule::Guarded | Rule::Selects if self.needs_confirmation(before) => {
                let help = format!(
                    "{why}. Change it back, or see to that first and add `{}` to the Environment's `spec.confirmChanges`",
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
                    add(Code::MayStrand, message, format!("see that the new one is not older: {why}"));
                }
            },
            Rule::Warns if !same(before, after) => {
                add(Code::MayStrand, format!("`{key}` changes from {from} to {to}"), why.clone());
            }
            Rule::Retention if after.as_u64() < before.as_u64() => {
                let help = "the next run deletes what is older, for good; save what you still need before you merge";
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

/// `1Gi` and `1024Mi` are one size.
fn same(one: &Value, other: &Value) -> bool {
    let size = |value: &Value| amount(value).filter(|_| value.as_str().is_some_and(|text| text.ends_with('i')));
    one == other || (size(one).is_some() && size(one) == size(other))
}

fn amount(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| quantity::parse(value.as_str()?).ok())
}

/// A tag without a minor version stands for the newest one.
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

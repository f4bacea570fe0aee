//! Selects the objects that a patch applies to, by kustomize's rules.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::Failure;
use crate::kubernetes::kinds::group_of;
use crate::kubernetes::object::{Object, text};
use crate::model::Target;

/// One term of a label selector, and the comma or end after it.
#[expect(clippy::expect_used, reason = "the pattern is constant")]
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x-u) ^\s* (?: !\s*(?<absent>[\w./-]+) | (?<key>[\w./-]+)
        (?: \s*(?<sign>==|!=|=)\s*(?<value>[\w.-]*) | \s+(?<set>in|notin)\s*\((?<values>[\w.,\s-]*)\) )? ) \s*(?:,|$)";
    Regex::new(pattern).expect("a valid pattern")
});

pub struct Selector {
    /// The patterns for the group, version, kind, namespace and name, in that order.
    patterns: Vec<Option<Regex>>,
    labels: Vec<Term>,
    annotations: Vec<Term>,
}

/// A term matches if the key has one of `values`, or if the key exists and `values` is `None`. `negated` inverts the
/// result.
struct Term {
    key: String,
    values: Option<Vec<String>>,
    negated: bool,
}

/// The target that a merge patch implies with its own kind and name.
pub fn named_by(patch: &Value) -> Option<Target> {
    let literal_pattern = |value: &Value| value.as_str().map(|text| text.replace('.', "\\."));
    let group = patch["apiVersion"].as_str().map(|api_version| group_of(api_version).replace('.', "\\."));
    Some(Target {
        group: group.map(|group| format!("(?:{group})")),
        kind: Some(literal_pattern(&patch["kind"])?),
        name: Some(literal_pattern(&patch["metadata"]["name"])?),
        namespace: literal_pattern(&patch["metadata"]["namespace"]),
        ..Default::default()
    })
}

/// Whether the target's group and version match `object`.
pub fn has_api_version(target: &Target, object: &Object) -> bool {
    let only_api = Target { group: target.group.clone(), version: target.version.clone(), ..Default::default() };
    Selector::new(&only_api).is_ok_and(|selector| selector.matches(object))
}

impl Selector {
    pub fn new(target: &Target) -> Result<Self, Failure> {
        let patterns = [&target.group, &target.version, &target.kind, &target.namespace, &target.name];
        let compile = |pattern: &Option<String>| {
            let Some(pattern) = pattern.as_deref().filter(|pattern| !pattern.is_empty()) else { return Ok(None) };
            Regex::new(&format!("^(?:{pattern})$")).map(Some).map_err(|_| {
                Failure::new(format!("{pattern:?} is not a regular expression"), "write `.*` for any text")
            })
        };
        Ok(Self {
            patterns: patterns.into_iter().map(compile).collect::<Result<_, _>>()?,
            labels: parse_terms(target.label_selector.as_deref().unwrap_or_default())?,
            annotations: parse_terms(target.annotation_selector.as_deref().unwrap_or_default())?,
        })
    }

    pub fn matches(&self, object: &Object) -> bool {
        let (group, version) = object.group_version();
        let matches_with_name = |name: &str| {
            let texts = [group, version, object.kind(), object.namespace(), name];
            self.patterns
                .iter()
                .zip(texts)
                .all(|(pattern, text)| pattern.as_ref().is_none_or(|regex| regex.is_match(text)))
        };
        // An object that a patch has renamed still matches its original name.
        (matches_with_name(object.name()) || object.name() != object.stem && matches_with_name(&object.stem))
            && self.labels.iter().all(|term| term.matches(&object.body["metadata"]["labels"]))
            && self.annotations.iter().all(|term| term.matches(&object.body["metadata"]["annotations"]))
    }
}

fn parse_terms(selector: &str) -> Result<Vec<Term>, Failure> {
    let (mut terms, mut rest) = (Vec::new(), selector);
    while !rest.trim().is_empty() {
        let found = TERM.captures(rest).ok_or_else(|| {
            let help = "join terms such as `a=b`, `a!=b`, `a in (b, c)`, `a` and `!a` with commas";
            Failure::new(format!("{selector:?} is not a selector"), help)
        })?;
        let part = |name| found.name(name).map(|capture| capture.as_str());
        terms.push(Term {
            key: part("key").or(part("absent")).unwrap_or_default().to_owned(),
            values: part("value")
                .or(part("values"))
                .map(|list| list.split(',').map(|value| value.trim().to_owned()).collect()),
            negated: part("absent").is_some() || part("sign") == Some("!=") || part("set") == Some("notin"),
        });
        rest = &rest[found[0].len()..];
    }
    Ok(terms)
}

impl Term {
    fn matches(&self, entries: &Value) -> bool {
        let is_allowed =
            |value: &str| self.values.as_ref().is_none_or(|values| values.iter().any(|listed| listed == value));
        entries.get(&self.key).map(text).is_some_and(is_allowed) != self.negated
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn selects(selector: &str) -> Option<bool> {
        let labels = json!({"a": "b"});
        parse_terms(selector).ok().map(|terms| terms.iter().all(|term| term.matches(&labels)))
    }

    #[test]
    fn a_selector_matches_if_all_its_terms_match() {
        assert_eq!(["a", "a=b", "a in (b, c)", "x!=y", "a==b, !x"].map(selects), [Some(true); 5]);
        assert_eq!(["!a", "a=c", "a notin (b)", "a=b,x"].map(selects), [Some(false); 4]);
    }

    #[test]
    fn terms_without_a_comma_are_rejected() {
        assert_eq!(selects("a=b c=d"), None);
    }
}

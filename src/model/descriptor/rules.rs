//! Evaluates a descriptor's `rules`.

use super::Scope;
use super::expand::Result;
use crate::syntax::yaml::Node;

/// Returns one evaluated copy of the rule for each time that it fires.
///
/// A rule differs from other blocks in two ways. It may have `values` of its own, and with `uniqueBy` it fires for the
/// items that repeat an earlier one.
pub fn fire(rule: &Node, scope: &Scope) -> Result<Vec<Node>> {
    if rule.entries().is_empty() {
        return scope.expand_item(rule);
    }
    let iterations = scope.iterations(rule)?;
    let scopes = if rule.get("uniqueBy").is_some() { iterations.duplicates } else { iterations.unique };
    let mut fired = Vec::new();
    for mut scope in scopes {
        for value in rule.get("values").into_iter().flat_map(Node::entries) {
            scope = scope.with_value(value)?;
        }
        if scope.condition_holds(rule)? {
            fired.push(scope.expand_map(rule, |key| key != "values")?);
        }
    }
    Ok(fired)
}

//! Evaluates a descriptor's `rules`.

use super::Scope;
use super::expand::Result;
use crate::syntax::yaml::Node;

/// The rule once for each time that it fires, with its expressions evaluated.
///
/// A rule differs from other blocks in two ways. It may have `values` of its own, and with `uniqueBy` it fires for the
/// items that repeat an earlier one.
pub fn fire(rule: &Node, scope: &Scope) -> Result<Vec<Node>> {
    if rule.entries().is_empty() {
        return scope.expand_item(rule);
    }
    let (unique, repeated) = scope.iterations(rule)?;
    let mut fired = Vec::new();
    for mut scope in if rule.get("uniqueBy").is_some() { repeated } else { unique } {
        for value in rule.get("values").into_iter().flat_map(Node::entries) {
            scope = scope.with_value(value)?;
        }
        if scope.condition_holds(rule)? {
            fired.push(scope.expand_map(rule, |key| key != "values")?);
        }
    }
    Ok(fired)
}

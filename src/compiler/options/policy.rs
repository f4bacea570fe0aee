//! Checks that oslo.policy can parse the user's policy rules, and that each rule is used.

use std::collections::{BTreeMap, BTreeSet};

use super::policy_syntax;
use crate::compiler::resolve::{Plane, PolicyRule, Service};
use crate::syntax::diagnostic::{self, Code, Report};

pub fn check(plane: &Plane, report: &mut Report) {
    let with_rules: Vec<_> = plane.services.iter().filter(|service| !service.config.policy_rules.is_empty()).collect();
    for service in &with_rules {
        let rules = &service.config.policy_rules;
        let defaults = service.config.known.iter().flat_map(|known| &known.list.policies);
        let defaults = defaults.map(|(name, others)| (name.as_str(), others.iter().map(String::as_str).collect()));
        let circular =
            circular_rules(&defaults.chain(rules.iter().map(|rule| (rule.name.as_str(), references(rule)))).collect());
        for rule in rules {
            if let Err(why) = policy_syntax::checks(&rule.text) {
                let message = format!("oslo.policy cannot parse this rule, and would deny everyone: {why}");
                let help = "join checks such as `role:admin` and `rule:NAME` with `and`, `or`, `not` and parentheses";
                report.add(Code::InvalidPolicy, rule.place.clone(), message, help);
            } else if let Some((why, help)) = policy_syntax::never_matching_check(&rule.text) {
                report.add(Code::InvalidPolicy, rule.place.clone(), why, help);
            } else if circular.contains(rule.name.as_str()) {
                let message = "this rule leads to one that refers to itself, so a request that uses it would fail";
                let help = "write out its checks: a rule replaces its default, and the other defaults may refer to it";
                report.add(Code::InvalidPolicy, rule.place.clone(), message, help);
            }
        }
        // A global rule only has to exist in one of the services.
        let (global, own): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_global);
        check_names(&own, &[service], report);
        check_names(&global, &with_rules, report);
    }
}

/// The names of the rules that this rule refers to with `rule:`.
fn references(rule: &PolicyRule) -> Vec<&str> {
    let checks = policy_syntax::checks(&rule.text).unwrap_or_default();
    checks.into_iter().filter_map(|check| check.strip_prefix("rule:")).collect()
}

/// The rules whose evaluation never ends. They remain after repeatedly removing each rule that refers to no other
/// remaining rule.
fn circular_rules<'a>(references: &BTreeMap<&'a str, Vec<&'a str>>) -> BTreeSet<&'a str> {
    let mut remaining: BTreeSet<_> = references.keys().copied().collect();
    loop {
        let refers_to_remaining = |name: &&str| references[name].iter().any(|other| remaining.contains(other));
        let still_remaining: BTreeSet<_> = remaining.iter().copied().filter(refers_to_remaining).collect();
        if still_remaining.len() == remaining.len() {
            return remaining;
        }
        remaining = still_remaining;
    }
}

/// Warns about a rule that none of `services` uses, and about a reference to a rule that none of them has.
fn check_names(rules: &[&PolicyRule], services: &[&Service], report: &mut Report) {
    // oslo.policy uses the rule `default` for names that have no rule of their own.
    let (mut built_in, mut defined, mut referred_to) = (BTreeSet::from(["default"]), BTreeSet::new(), BTreeSet::new());
    for config in services.iter().map(|service| &service.config) {
        let known = config.known.as_ref().filter(|known| known.doubt.is_none() && !known.list.policies.is_empty());
        let Some(known) = known else { return };
        built_in.extend(known.list.policies.keys().map(String::as_str));
        defined.extend(config.policy_rules.iter().map(|rule| rule.name.as_str()));
        referred_to.extend(config.policy_rules.iter().flat_map(references));
    }
    let has_policy_config_map = services.iter().any(|service| service.config.policy_config_map.is_some());
    let owner = if let [only] = services { only.key() } else { "any service" };
    for rule in rules {
        let name = rule.name.as_str();
        let near = || diagnostic::nearest(name, built_in.iter().copied());
        if !built_in.contains(name) && !referred_to.contains(name) && (!has_policy_config_map || near().is_some()) {
            let help = near()
                .map_or("remove it, unless a plugin uses it".to_owned(), |near| format!("did you mean `{near}`?"));
            let message = format!("`{name}` is not a rule of {owner}, and no rule here refers to it");
            report.add(Code::UnknownRule, rule.place.clone(), message, help);
        }
        for other in references(rule) {
            if !built_in.contains(other) && !defined.contains(other) && !has_policy_config_map {
                let near = diagnostic::nearest(other, built_in.union(&defined).copied());
                let help =
                    near.map_or("define it beside this one".to_owned(), |near| format!("did you mean `{near}`?"));
                report.add(Code::UnknownRule, rule.place.clone(), format!("`{other}` is not a rule of {owner}"), help);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_is_circular_if_it_is_in_a_cycle_or_leads_to_one() {
        let references =
            BTreeMap::from([("a", vec!["b"]), ("b", vec!["a"]), ("c", vec!["a"]), ("d", vec!["e"]), ("e", vec![])]);
        assert_eq!(circular_rules(&references), BTreeSet::from(["a", "b", "c"]));
    }
}

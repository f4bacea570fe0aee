//! Whether oslo.policy can parse the user's rules, and whether anything asks them.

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
        let is_circular =
            circular(&defaults.chain(rules.iter().map(|rule| (rule.name.as_str(), references(rule)))).collect());
        for rule in rules {
            if let Err(why) = policy_syntax::checks(&rule.text) {
                let message = format!("oslo.policy cannot parse this rule, and would deny everyone: {why}");
                let help = "join checks such as `role:admin` and `rule:NAME` with `and`, `or`, `not` and parentheses";
                report.add(Code::InvalidPolicy, rule.place.clone(), message, help);
            } else if let Some((why, help)) = policy_syntax::misread_check(&rule.text) {
                report.add(Code::InvalidPolicy, rule.place.clone(), why, help);
            } else if is_circular.contains(rule.name.as_str()) {
                let message = "this rule leads to one that refers to itself, so a request that asks it would fail";
                let help = "write out its checks: a rule replaces its default, and the other defaults may refer to it";
                report.add(Code::InvalidPolicy, rule.place.clone(), message, help);
            }
        }
        // A global rule need only mean something to one service.
        let (global, own): (Vec<_>, Vec<_>) = rules.iter().partition(|rule| rule.is_global);
        check_names(&own, &[service], report);
        check_names(&global, &with_rules, report);
    }
}

/// The names after `rule:`.
fn references(rule: &PolicyRule) -> Vec<&str> {
    let checks = policy_syntax::checks(&rule.text).unwrap_or_default();
    checks.into_iter().filter_map(|check| check.strip_prefix("rule:")).collect()
}

/// The rules whose evaluation never ends. They are what is left after taking away each rule that refers to no other.
fn circular<'a>(references: &BTreeMap<&'a str, Vec<&'a str>>) -> BTreeSet<&'a str> {
    let mut left: BTreeSet<_> = references.keys().copied().collect();
    loop {
        let refers_to_left = |name: &&str| references[name].iter().any(|other| left.contains(other));
        let still_left: BTreeSet<_> = left.iter().copied().filter(refers_to_left).collect();
        if still_left.len() == left.len() {
            return left;
        }
        left = still_left;
    }
}

/// Warns of a rule that none of `services` asks, and of a reference to one that none has.
fn check_names(rules: &[&PolicyRule], services: &[&Service], report: &mut Report) {
    // `default` decides for the names that have no rule.
    let (mut built_in, mut defined, mut referred_to) = (BTreeSet::from(["default"]), BTreeSet::new(), BTreeSet::new());
    for config in services.iter().map(|service| &service.config) {
        let known = config.known.as_ref().filter(|known| known.doubt.is_none() && !known.list.policies.is_empty());
        let Some(known) = known else { return };
        built_in.extend(known.list.policies.keys().map(String::as_str));
        defined.extend(config.policy_rules.iter().map(|rule| rule.name.as_str()));
        referred_to.extend(config.policy_rules.iter().flat_map(references));
    }
    let has_further_rules = services.iter().any(|service| service.config.policy_config_map.is_some());
    let owner = if let [only] = services { only.key() } else { "any service" };
    for rule in rules {
        let name = rule.name.as_str();
        let near = || diagnostic::nearest(name, built_in.iter().copied());
        if !built_in.contains(name) && !referred_to.contains(name) && (!has_further_rules || near().is_some()) {
            let help = near()
                .map_or("remove it, unless a plugin asks it".to_owned(), |near| format!("did you mean `{near}`?"));
            let message = format!("`{name}` is not a rule of {owner}, and no rule here refers to it");
            report.add(Code::UnknownRule, rule.place.clone(), message, help);
        }
        for other in references(rule) {
            if !built_in.contains(other) && !defined.contains(other) && !has_further_rules {
                let near = diagnostic::nearest(other, built_in.union(&defined).copied());
                let help =
                    near.map_or("define it beside this one".to_owned(), |near| format!("did you mean `{near}`?"));
                report.add(Code::UnknownRule, rule.place.clone(), format!("`{other}` is not a rule of {owner}"), help);
            }
        }
    }
}

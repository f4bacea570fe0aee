//! Builds a service's oslo.policy rules from three layers: the descriptor's rules, the global rules, and its own.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::file::{ConfigFile, Content};
use crate::compiler::parse::Spec;
use crate::compiler::resolve::outline::Outline;
use crate::model::descriptor::Descriptor;
use crate::syntax::diagnostic::Place;
use crate::syntax::field::Field;
use crate::syntax::yaml;

pub struct Policy {
    rules: BTreeMap<String, String>,
    pub users_rules: Vec<PolicyRule>,
    pub config_map: Option<String>,
}

/// A rule in the spec.
pub struct PolicyRule {
    pub name: String,
    pub text: String,
    pub place: Place,
    pub is_global: bool,
}

/// Where the user's ConfigMap of policy rules is mounted.
pub fn policy_directory(service: &str) -> String {
    format!("/etc/{service}-policy")
}

impl Policy {
    pub fn new(spec: &Spec, service: &Outline, descriptor: &Descriptor) -> Self {
        let global = spec.plane.spec.global_policy_overrides.as_ref().filter(|_| service.is_in_plane());
        let layers = [
            (global, Field::from("spec.globalPolicyOverrides"), true),
            (service.spec.policy_overrides.as_ref(), service.field.join("policyOverrides"), false),
        ];
        let (mut users_rules, mut config_map) = (BTreeMap::new(), None);
        for (layer, field, is_global) in layers {
            let Some(layer) = layer else { continue };
            for (name, text) in &layer.rules {
                let place = service.document.at(field.join("rules").entry(name));
                users_rules.insert(name, PolicyRule { name: name.clone(), text: text.clone(), place, is_global });
            }
            config_map = layer.config_map_ref.as_ref().map(|reference| reference.name.clone()).or(config_map);
        }
        let mut rules = descriptor.policy.clone();
        rules.extend(users_rules.values().map(|rule| (rule.name.clone(), rule.text.clone())));
        Self { rules, users_rules: users_rules.into_values().collect(), config_map }
    }

    /// Returns the options that point oslo.policy at the rules, and the file with the rules from the descriptor and the
    /// spec.
    pub fn options_and_file(&self, config: &ConfigFile, service: &str) -> (Value, Option<ConfigFile>) {
        let mounted = policy_directory(service);
        let beside_config = format!("{}/policy.yaml", config.directory());
        let (options, path) = match (&self.config_map, self.rules.is_empty()) {
            (None, true) => (Value::Null, None),
            (None, false) => (json!({"policy_file": beside_config}), Some(beside_config)),
            (Some(_), true) => (json!({"policy_file": format!("{mounted}/policy.yaml")}), None),
            // Rules in a policy directory win over those in the policy file.
            (Some(_), false) => (
                json!({"policy_file": format!("{mounted}/policy.yaml"), "policy_dirs": format!("{mounted}.d")}),
                Some(format!("{mounted}.d/policy.yaml")),
            ),
        };
        let file = path.map(|path| ConfigFile { path, content: Content::Text(yaml::write(&json!(self.rules))) });
        (json!({"oslo_policy": options}), file)
    }
}

//! Builds a service's config from three layers: the derived options, the descriptor's options, and `extraConfig`.
//!
//! In the result, no file or environment variable of a pod contradicts an option that the user has set.

mod catalog;
mod extra;
mod file;
mod for_jobs;
mod needs;
mod oslo;
mod policy;
mod python;
mod python_values;
pub mod references;

pub use catalog::{KnownOptions, Lookup};
pub use extra::{ExtraOption, ExtraValue, Layer};
pub use file::{ConfigFile, Content, OptionName, SecretOption, SecretValue, Sections, Setting, SettingValue};
pub use policy::{PolicyRule, policy_directory};
pub use python_values::{REPLACE, SECRET, SECRETS, is_merged};

use std::collections::BTreeMap;

use super::derived;
use super::outline::Outline;
use super::service::Context;
use crate::model::descriptor::{ConfigFormat, Descriptor};
use crate::syntax::diagnostic::Report;

pub struct Config<'a> {
    /// The files that every pod gets.
    pub shared: Vec<ConfigFile>,
    /// The additional files of each workload.
    pub by_workload: BTreeMap<String, Vec<ConfigFile>>,
    /// What a Job that runs once gets in place of `shared`, if the descriptor says what its Jobs read.
    pub for_jobs: Option<Vec<ConfigFile>>,
    /// The user's oslo.config options, without those that are refused.
    pub extra: Vec<ExtraOption>,
    /// The user's policy rules.
    pub policy_rules: Vec<PolicyRule>,
    /// The name of the user's ConfigMap with additional policy rules.
    pub policy_config_map: Option<String>,
    /// This is `None` if the service has no option catalog, or if the spec sets no option or policy rule.
    pub known: Option<KnownOptions<'a>>,
}

impl<'a> Config<'a> {
    /// This changes `descriptor`, because a user's option can make the service use a server, or can replace one of the
    /// descriptor's environment variables.
    pub fn new(context: &Context, service: &Outline<'a>, descriptor: &mut Descriptor, report: &mut Report) -> Self {
        let workloads = descriptor.workloads.iter();
        let mut config = Self {
            shared: file::from_descriptor(&descriptor.config),
            by_workload: workloads
                .map(|(name, workload)| (name.clone(), file::from_descriptor(&workload.config)))
                .collect(),
            for_jobs: None,
            extra: Vec::new(),
            policy_rules: Vec::new(),
            policy_config_map: None,
            known: None,
        };
        if config.shared.iter().any(|file| file.sections(ConfigFormat::Oslo).is_some()) {
            config.complete_oslo(context, service, descriptor, report);
        } else {
            python::apply(&mut config.shared, service, descriptor, report);
        }
        config.for_jobs = for_jobs::files(&config, descriptor);
        config
    }

    fn complete_oslo(
        &mut self,
        context: &Context,
        service: &Outline<'a>,
        descriptor: &mut Descriptor,
        report: &mut Report,
    ) {
        let mut extra = extra::collect(context, service, descriptor);
        let policy = policy::Policy::new(context.spec, service, descriptor);
        if !extra.is_empty() || !policy.users_rules.is_empty() {
            self.known = KnownOptions::new(service, descriptor, self.files(), &extra, report);
        }
        if let Some(known) = &self.known {
            extra = extra::with_copies(extra, known, descriptor);
        }
        let supporting = needs::supporting_options(context, service, descriptor, self.files(), &extra, report);
        let mut derived = derived::options(context, service, descriptor);
        needs::drop_replaced_defaults(&mut derived, &extra);

        let mut policy_files = Vec::new();
        for file in &mut self.shared {
            let (policy_options, policy_file) = policy.options_and_file(file, &service.key);
            if let Some(sections) = file.sections_mut(ConfigFormat::Oslo) {
                file::add_missing_options(sections, &[&derived, &supporting, &policy_options]);
                policy_files.extend(policy_file);
            }
        }
        self.shared.extend(policy_files);
        (self.policy_rules, self.policy_config_map) = (policy.users_rules, policy.config_map);
        oslo::apply(self, extra, service, descriptor, report);
    }

    pub fn files(&self) -> impl Iterator<Item = &ConfigFile> + Clone {
        self.shared.iter().chain(self.by_workload.values().flatten())
    }

    /// The files that `workload` gets, in the order in which it reads them.
    pub fn files_of(&self, workload: &str) -> impl Iterator<Item = &ConfigFile> {
        self.shared.iter().chain(self.by_workload.get(workload).into_iter().flatten())
    }
}

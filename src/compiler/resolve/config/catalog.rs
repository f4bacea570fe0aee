//! The options that one service accepts: those in its release's catalog, and those that exist because of its config.

use std::collections::{BTreeMap, BTreeSet};

use super::extra::{self, ExtraOption};
use super::file::{ConfigFile, OptionName};
use crate::compiler::resolve::outline::Outline;
use crate::model::descriptor::option_lists::{Definition, OptionList, matches, section_name};
use crate::model::descriptor::{ConfigFormat, Descriptor};
use crate::syntax::diagnostic::Report;

pub struct KnownOptions<'a> {
    pub list: &'a OptionList,
    /// The reason why the catalog may not match the image, if there is one. The catalog is then still used to decide
    /// how a list is written, and which options are secret.
    pub doubt: Option<String>,
    /// The options that the descriptor writes, by section.
    pub described: BTreeMap<String, BTreeSet<String>>,
    /// Sections that are named after a backend, and take the options of its driver.
    backends: BTreeSet<String>,
    /// Maps a backend's section to the catalog section that lists the options of all drivers.
    driver_sections: BTreeMap<String, String>,
    /// Sections that take keystoneauth's options, although the catalog does not say so.
    logins: BTreeSet<String>,
    /// Patterns for the section and the name of options that are registered at run time.
    open: Vec<(String, String)>,
}

pub enum Lookup<'a> {
    /// A backend's option has one definition for each driver that declares it.
    Defined(Vec<&'a Definition>),
    /// The service reads the option, but the catalog has no definition of it.
    Open,
    /// A module in the image declares an option with this name, but its section is not known.
    Unlisted,
    Unknown,
}

impl<'a> KnownOptions<'a> {
    /// Returns `None` if the service has no catalog, or if the catalog is invalid. An invalid catalog is reported.
    pub fn new<'b>(
        service: &Outline<'a>,
        descriptor: &Descriptor,
        files: impl Iterator<Item = &'b ConfigFile>,
        extra: &[ExtraOption],
        report: &mut Report,
    ) -> Option<Self> {
        let release = service.option_lists.nearest(service.software.release)?;
        let list = service.option_lists.get(release)?.as_ref().map_err(|error| report.push(error.clone())).ok()?;
        // As in CobaltCore, only the image tag gives the identity service's release. A custom image without a release
        // in its tag often contains plugins.
        let service_spec = service.spec;
        let doubt = if service.folder.is_identity()
            && service_spec.image.is_some()
            && service_spec.tagged_release().is_none()
        {
            Some("its image names no release".to_owned())
        } else {
            (release != service.software.release)
                .then(|| format!("there is no option catalog for its release, {}", service.software.release))
        };

        let mut described = BTreeMap::<_, BTreeSet<_>>::new();
        for (section, option, _) in files.flat_map(|file| file.settings(ConfigFormat::Oslo)) {
            described.entry(section_name(section)).or_default().insert(option.to_owned());
        }
        let mut backends: BTreeSet<_> = described.keys().cloned().collect();
        backends.extend(descriptor.defaults_for.keys().cloned());
        let mut driver_sections = BTreeMap::new();
        for (defaults, sections) in descriptor.defaults_for.iter().filter(|(name, _)| list.sections.contains_key(*name))
        {
            driver_sections.extend(sections.iter().map(|section| (section_name(section), defaults.clone())));
        }
        let mut open = Vec::new();
        for line in &service.option_lists.open {
            match (&line.option, names_listed_in(&line.section, extra)) {
                (None, Some(sections)) => backends.extend(sections.iter().map(|section| section_name(section))),
                (None, None) => open.push((line.section.clone(), "*".to_owned())),
                (Some(option), _) => {
                    let options = names_listed_in(option, extra).unwrap_or_else(|| vec![option.clone()]);
                    open.extend(options.into_iter().map(|option| (line.section.clone(), option)));
                }
            }
        }
        backends.retain(|section| !list.sections.contains_key(section));
        // In every service, oslo.config and keystoneauth have options whose values name additional sections.
        let sources = names_listed_in("{DEFAULT/config_source}", extra).unwrap_or_default();
        open.extend(sources.into_iter().map(|section| (section, "*".to_owned())));
        let referring = extra.iter().filter(|option| option.name.option == "auth_section");
        let mut logins: BTreeSet<_> = referring.flat_map(|option| option.value.items()).map(section_name).collect();
        logins.extend(described.iter().filter(|(_, names)| names.contains("auth_type")).map(|(name, _)| name.clone()));
        Some(Self { list, doubt, described, backends, driver_sections, logins, open })
    }

    pub fn look_up(&self, name: &OptionName) -> Lookup<'a> {
        let options = self.options_of(&name.section).into_iter();
        let definitions: Vec<_> =
            options.filter(|(option, _)| *option == name.option).map(|(_, definition)| definition).collect();
        let is_open =
            |(section, option): &(String, String)| matches(section, &name.section) && matches(option, &name.option);
        let is_described = self.described.get(&name.section).is_some_and(|options| options.contains(&name.option));
        let is_unlisted = self.list.unlisted.contains(&name.option);
        if !definitions.is_empty() {
            Lookup::Defined(definitions)
        } else if is_described || self.open.iter().any(is_open) || is_unlisted && self.backends.contains(&name.section)
        {
            Lookup::Open
        } else if is_unlisted {
            Lookup::Unlisted
        } else {
            Lookup::Unknown
        }
    }

    /// If `name` is in a backend's section but no driver has that option, returns the catalog section that lists the
    /// drivers' options.
    pub fn driver_section_without(&self, name: &OptionName) -> Option<&str> {
        let drivers = self.driver_sections.get(&name.section)?;
        let is_described = self.described.get(&name.section).is_some_and(|options| options.contains(&name.option));
        (!is_described && !self.list.sections[drivers].contains_key(&name.option)).then_some(drivers)
    }

    /// The definition that says how the option is written. All drivers of a backend write an option in the same way.
    pub fn definition(&self, name: &OptionName) -> Option<&'a Definition> {
        let Lookup::Defined(definitions) = self.look_up(name) else { return None };
        definitions.iter().find(|definition| definition.list.is_some()).or(definitions.first()).copied()
    }

    /// The options that the catalog has for `section`.
    pub fn options_of(&self, section: &str) -> Vec<(&'a str, &'a Definition)> {
        let own = self.list.sections.get(section);
        let takes_login_options = self.logins.contains(section)
            || own.is_some_and(|options| options.contains_key("auth_type") || options.contains_key("auth_url"));
        let mut sections: Vec<_> = own.into_iter().collect();
        if self.backends.contains(section) {
            sections.extend(self.list.sections.values());
        }
        if takes_login_options || self.backends.contains(section) {
            sections.push(&self.list.login);
        }
        sections.into_iter().flatten().map(|(option, definition)| (option.as_str(), definition)).collect()
    }

    /// The current names of the options that `name` sets. They differ from `name` only if the option has been renamed.
    pub fn current_names(&self, name: &OptionName) -> Vec<OptionName> {
        let own = self.list.sections.get(&name.section).and_then(|options| options.get(&name.option));
        let login_option = || self.list.login.get(&name.option).filter(|_| self.logins.contains(&name.section));
        let Some(renamed) = own.or_else(login_option).and_then(|definition| definition.renamed.as_ref()) else {
            return vec![name.clone()];
        };
        let parse = |successor: &str| match successor.trim_start_matches('[').split_once("] ") {
            Some((section, option)) => OptionName::new(section, option),
            None => OptionName::new(&name.section, successor),
        };
        renamed.split(", ").map(parse).collect()
    }
}

/// If `pattern` is `{section/option}`, returns the names that the user lists in that option.
fn names_listed_in(pattern: &str, extra: &[ExtraOption]) -> Option<Vec<String>> {
    let (section, option) = pattern.strip_prefix('{')?.strip_suffix('}')?.split_once('/')?;
    let items = extra::find(extra, section, option).into_iter().flat_map(|option| option.value.items());
    // An item of a dictionary is `name:value`.
    Some(items.filter_map(|item| item.split(':').next()).map(str::to_owned).collect())
}

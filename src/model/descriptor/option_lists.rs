//! A service's `catalogs/` folder, which lists the config options of each release. The lists are generated with
//! `forgec service catalog-script`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::Deserialize;

use crate::model::Release;
use crate::syntax::diagnostic::{Code, Diagnostic};
use crate::syntax::source::{InputFile, Source};

/// Lists the sections and options whose names the service chooses at run time. This file is not generated.
const OPEN_SECTIONS: &str = "open-sections.txt";

/// The option catalogs of one service. Each catalog is parsed when the spec first needs it.
#[derive(Debug, Default)]
pub struct OptionLists {
    releases: BTreeMap<Release, (InputFile, OnceLock<Result<OptionList, Diagnostic>>)>,
    pub open: Vec<OpenNames>,
}

/// One line of `open-sections.txt`. Each name is either a pattern, or `{section/option}`, which stands for each item in
/// the value of that option.
#[derive(Debug)]
pub struct OpenNames {
    pub section: String,
    /// If this is `None`, the line applies to the whole section.
    pub option: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OptionList {
    /// The Python package that the catalog was generated from, as `name==version`.
    pub package: String,
    /// The package's oslo.policy rules. Each is listed with the rules that its default refers to.
    #[serde(default)]
    pub policies: BTreeMap<String, Vec<String>>,
    /// Options that a module of the image declares, but for which no section is known.
    #[serde(default)]
    pub unlisted: BTreeSet<String>,
    /// The additional options of every section that holds Keystone credentials.
    #[serde(default)]
    pub login: Section,
    pub sections: BTreeMap<String, Section>,
}

pub type Section = BTreeMap<String, Definition>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// The type of the value. For a list, the type and the bounds apply to each item.
    #[serde(rename = "type")]
    pub kind: Kind,
    pub list: Option<ListForm>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub choices: Vec<String>,
    /// Whether the option is going to be removed.
    pub deprecated: bool,
    /// If this is an old name, the options that replace it. Each is written as `[section] name` or `name`, and they are
    /// separated by commas.
    pub renamed: Option<String>,
    pub secret: bool,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    #[default]
    Text,
    Boolean,
    Integer,
    Number,
}

/// How the values of a list option are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ListForm {
    /// The option is repeated, with one line for each value.
    Repeated,
    /// `a,b`
    Commas,
    /// `[a,b]`
    Brackets,
    /// `{a:1,b:2}`
    Braces,
}

impl ListForm {
    /// The text before the first item, and the text after the last item.
    pub fn delimiters(self) -> (&'static str, &'static str) {
        match self {
            Self::Repeated | Self::Commas => ("", ""),
            Self::Brackets => ("[", "]"),
            Self::Braces => ("{", "}"),
        }
    }
}

pub fn is_list_file(path: &str) -> bool {
    path.split('/').nth(2) == Some("catalogs")
}

impl OptionLists {
    pub fn add(&mut self, name: &str, file: &InputFile) -> Result<(), Box<Diagnostic>> {
        if name == OPEN_SECTIONS {
            for line in String::from_utf8_lossy(&file.bytes).trim_start_matches('\u{feff}').lines() {
                let mut words = line.split('#').next().unwrap_or_default().split_whitespace().map(str::to_owned);
                if let Some(section) = words.next() {
                    self.open.push(OpenNames { section, option: words.next() });
                }
            }
            return Ok(());
        }
        let release = name.strip_suffix(".json").and_then(|stem| stem.parse().ok());
        let help = format!("name it after its release, as in `2026.1.json`, or `{OPEN_SECTIONS}`");
        let release = release.ok_or_else(|| file_error(file, "this file has no use here".to_owned(), &help))?;
        self.releases.insert(release, (file.clone(), OnceLock::new()));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.releases.is_empty()
    }

    pub fn get(&self, release: Release) -> Option<&Result<OptionList, Diagnostic>> {
        let (file, list) = self.releases.get(&release)?;
        Some(list.get_or_init(|| {
            serde_json::from_slice(&file.bytes)
                .map_err(|why| file_error(file, format!("not an option catalog: {why}"), "generate it again"))
        }))
    }

    /// The newest release up to `release` that has a catalog. If there is none, the oldest release that has one.
    pub fn nearest(&self, release: Release) -> Option<Release> {
        let earlier = self.releases.range(..=release).next_back();
        earlier.or(self.releases.first_key_value()).map(|(release, _)| *release)
    }
}

/// Normalizes a section name as oslo.config does: `DEFAULT` is upper case, and all other names are lower case.
pub fn section_name(written: &str) -> String {
    if written.eq_ignore_ascii_case("DEFAULT") { written.to_uppercase() } else { written.to_lowercase() }
}

/// Whether `name` matches `pattern`, ignoring case. A `*` at the end of `pattern` matches any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(start) => name.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start)),
        None => name.eq_ignore_ascii_case(pattern),
    }
}

fn file_error(file: &InputFile, message: String, help: &str) -> Diagnostic {
    let place = Source::new(&file.path, "").span(0..0).into();
    Diagnostic { code: Code::Descriptor, place, message, help: help.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_default_section_is_upper_case() {
        assert_eq!(section_name("default"), "DEFAULT");
        assert_eq!(section_name("Database"), "database");
    }

    #[test]
    fn only_a_trailing_star_matches_any_text() {
        assert!(matches("ml2*", "ML2_type_flat"));
        assert!(!matches("ml2", "ml2_type_flat"));
        assert!(!matches("*_flat", "ml2_type_flat"));
    }
}

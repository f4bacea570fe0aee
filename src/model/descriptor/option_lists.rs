//! A service's `catalogs/` folder: the options of each release, as `forgec service catalog-script` makes them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use serde::Deserialize;

use crate::model::Release;
use crate::syntax::diagnostic::{Code, Diagnostic};
use crate::syntax::source::{InputFile, Source};

/// The sections and options that a service names at run time. This file is written by hand.
const OPEN_SECTIONS: &str = "open-sections.txt";

/// A list is parsed when the spec first needs it.
#[derive(Debug, Default)]
pub struct OptionLists {
    releases: BTreeMap<Release, (InputFile, OnceLock<Result<OptionList, Diagnostic>>)>,
    pub open: Vec<OpenNames>,
}

/// One line of `open-sections.txt`. A name is a pattern, or `{section/option}` for each item of that option's value.
#[derive(Debug)]
pub struct OpenNames {
    pub section: String,
    /// Without it, the line is about the whole section.
    pub option: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OptionList {
    /// What it was generated from, as `name==version`.
    pub package: String,
    /// Its oslo.policy rules, each with those that its default refers to.
    #[serde(default)]
    pub policies: BTreeMap<String, Vec<String>>,
    /// Options that a module of the image declares, but for which no section is known.
    #[serde(default)]
    pub unlisted: BTreeSet<String>,
    /// The further options of every section that logs in to Keystone.
    #[serde(default)]
    pub login: Section,
    pub sections: BTreeMap<String, Section>,
}

pub type Section = BTreeMap<String, Definition>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    /// For a list, this and the bounds describe each item.
    #[serde(rename = "type")]
    pub kind: Kind,
    pub list: Option<ListForm>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub choices: Vec<String>,
    /// It is going to be removed.
    pub deprecated: bool,
    /// This is an old name of those options, as `[section] name` or `name`, joined with commas.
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

/// How an option takes several values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ListForm {
    /// One line for each.
    Repeated,
    /// `a,b`
    Commas,
    /// `[a,b]`
    Brackets,
    /// `{a:1,b:2}`
    Braces,
}

impl ListForm {
    /// What stands before the first item and after the last.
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
        let release = release.ok_or_else(|| broken(file, "this file has no use here".to_owned(), &help))?;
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
                .map_err(|why| broken(file, format!("not an option catalog: {why}"), "generate it again"))
        }))
    }

    /// The release with a list that is closest to `release`.
    pub fn nearest(&self, release: Release) -> Option<Release> {
        let earlier = self.releases.range(..=release).next_back();
        earlier.or(self.releases.first_key_value()).map(|(release, _)| *release)
    }
}

/// oslo.config folds the case of sections.
pub fn section_name(written: &str) -> String {
    if written.eq_ignore_ascii_case("DEFAULT") { written.to_uppercase() } else { written.to_lowercase() }
}

/// A `*` at the end of `pattern` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    pattern.strip_suffix('*').map_or(pattern == name, |start| name.starts_with(start))
}

fn broken(file: &InputFile, message: String, help: &str) -> Diagnostic {
    let place = Source::new(&file.path, "").span(0..0).into();
    Diagnostic { code: Code::Descriptor, place, message, help: help.to_owned() }
}

//! A service's `catalogs/` folder: the options of each release, as `forgec service catalog-script` makes them.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use serde::Deserialize;

use crate::diagnostic::{Code, Diagnostic};
use crate::scalar::Release;
use crate::source::{InputFile, Source};

/// Sections that a service names at run time, one pattern on each line. It is written by hand.
const OPEN_SECTIONS: &str = "open-sections.txt";

/// A list is parsed when an `extraConfig` first needs it.
#[derive(Debug, Default)]
pub struct OptionLists {
    releases: BTreeMap<Release, (InputFile, OnceLock<Result<OptionList, Diagnostic>>)>,
    open_sections: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct OptionList {
    /// What it was generated from, as `name==version`.
    pub package: String,
    /// The further options of every section that has `auth_type`.
    #[serde(default)]
    login: Section,
    pub sections: BTreeMap<String, Section>,
    #[serde(skip)]
    open_sections: Vec<String>,
}

type Section = BTreeMap<String, Definition>;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    #[serde(rename = "type")]
    pub kind: Kind,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub choices: Vec<String>,
    /// It is going to be removed.
    pub deprecated: bool,
    /// This is an old name of that option.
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

pub fn is_list_file(path: &str) -> bool {
    path.split('/').nth(2) == Some("catalogs")
}

impl OptionLists {
    pub fn add(&mut self, name: &str, file: &InputFile) -> Result<(), Box<Diagnostic>> {
        if name == OPEN_SECTIONS {
            let text = String::from_utf8_lossy(&file.bytes);
            let lines = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
            self.open_sections = lines.filter(|line| !line.is_empty()).map(str::to_lowercase).collect();
            return Ok(());
        }
        let release = name.strip_suffix(".json").and_then(|stem| stem.parse().ok());
        let help = format!("name it after its release, as in `2026.1.json`, or `{OPEN_SECTIONS}`");
        let release = release.ok_or_else(|| broken(file, "this file has no use here".to_owned(), &help))?;
        self.releases.insert(release, (file.clone(), OnceLock::new()));
        Ok(())
    }

    pub fn get(&self, release: Release) -> Option<&Result<OptionList, Diagnostic>> {
        let (file, list) = self.releases.get(&release)?;
        Some(list.get_or_init(|| match serde_json::from_slice(&file.bytes) {
            Ok(list) => Ok(OptionList { open_sections: self.open_sections.clone(), ..list }),
            Err(why) => Err(broken(file, format!("not an option catalog: {why}"), "generate it again")),
        }))
    }
}

impl OptionList {
    pub fn is_open(&self, section: &str) -> bool {
        self.open_sections.iter().any(|pattern| matches(pattern, section))
    }

    /// The options of `section`, if there is one of that name. One that `logs_in` has those of keystoneauth too.
    pub fn options(&self, section: &str, logs_in: bool) -> Option<Vec<(&str, &Definition)>> {
        let own = self.sections.get(section)?;
        let login = (logs_in || own.contains_key("auth_type")).then_some(&self.login).into_iter().flatten();
        Some(own.iter().chain(login).map(|(name, definition)| (name.as_str(), definition)).collect())
    }

    /// Every option, whatever its section.
    pub fn all(&self) -> Vec<(&str, &Definition)> {
        let options = self.sections.values().chain([&self.login]).flatten();
        options.map(|(name, definition)| (name.as_str(), definition)).collect()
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

//! One service's folder, parsed but not yet evaluated.

use std::collections::BTreeMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::option_lists::{self, OptionLists};
use super::script::{self, Script, Scripts};
use super::{Descriptor, Header, Package, Rule, Scope, include, own_fields, rules};
use crate::kubernetes::object;
use crate::model::Release;
use crate::syntax::diagnostic::{Code, Diagnostic, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::scalar::name;
use crate::syntax::schema::{self, Schema};
use crate::syntax::source::{InputFile, Source};
use crate::syntax::yaml::{self, Kind, Node};

pub const MAIN: &str = "service.yaml";
pub const FIELDS: &str = "fields.yaml";
/// What is rendered in place of `service.yaml` when someone else runs the service.
const EXTERNAL: &str = "external.yaml";
const HEADER_KEYS: &[&str] = &[
    "apiVersion",
    "summary",
    "releases",
    "systemPackages",
    "buildPackages",
    "requires",
    "catalog",
    "resources",
    "image",
    "addedBy",
    "document",
    "standalone",
];
/// These are evaluated before the rest, each in its own way.
const PRELUDE_KEYS: [&str; 4] = ["exports", "rules", "values", "include"];
/// Folders of `out/<env>/` and keys of `sizing` that are not services.
const RESERVED: [&str; 7] = ["infra", "flux", "openbao", "profile", "database", "cache", "messaging"];

#[derive(Debug)]
pub struct Folder {
    pub name: String,
    pub header: Header,
    /// The JSON Schema of the service's own fields.
    pub fields: Value,
    pub scripts: Arc<Scripts>,
    /// The options that each release has.
    pub options: OptionLists,
    main: Node,
    parts: BTreeMap<String, Node>,
}

/// The names that a descriptor can use, once its `values` have been evaluated.
pub struct WithValues {
    built_in: Scope,
    all: Scope,
    /// The error of the first value that could not be evaluated.
    failure: Option<Box<Diagnostic>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConfigFormat {
    /// INI that oslo.config reads: `$` starts a substitution, and secrets come from the environment.
    Oslo,
    /// Any other INI, such as a paste file.
    Ini,
    Python,
}

impl ConfigFormat {
    pub fn of(path: &str) -> Self {
        match path.rsplit('.').next() {
            Some("conf") => Self::Oslo,
            Some("py") => Self::Python,
            _ => Self::Ini,
        }
    }
}

impl Folder {
    pub fn read(name: &str, files: &[InputFile], report: &mut Report) -> Option<Self> {
        let (mut scripts, mut parts) = (script::common(), BTreeMap::new());
        let mut options = OptionLists::default();
        for file in files {
            let file_name = file.name().to_owned();
            if option_lists::is_list_file(&file.path) {
                options.add(&file_name, file).map_err(|error| report.push(*error)).ok()?;
            } else if file.path.matches('/').count() > 2 {
                // The other subfolders are for `forgec service`.
            } else if script::is_script(&file_name) {
                scripts.insert(file_name, Script::new(Source::decode(file, report)?));
            } else if file_name.ends_with(".yaml") {
                let source = Source::decode(file, report)?;
                let documents = yaml::read(&source).map_err(|error| report.push(*error)).ok()?;
                if let Some(second) = documents.get(1) {
                    let message = "this is a second YAML document, and only one is read";
                    report.add(Code::Descriptor, second.span.clone(), message, "remove the `---` above it");
                }
                parts.extend(documents.into_iter().next().map(|node| (file_name, node)));
            }
        }
        let Some(main) = parts.remove(MAIN) else {
            let place = Source::new(&format!("services/{name}/{MAIN}"), "").span(0..0);
            report.add(
                Code::Descriptor,
                place,
                "the service has no descriptor",
                "write this file, or remove the folder",
            );
            return None;
        };
        if let Err((message, help)) = check_name(name) {
            report.add(Code::Descriptor, main.span.clone(), message, help);
        }
        for rule in main.get("rules").into_iter().flat_map(Node::items).filter(|rule| !rule.entries().is_empty()) {
            if rule.get("uniqueBy").is_some() && rule.get("forEach").is_none() {
                let place = rule.locate(&"uniqueBy".into()).clone();
                report.add(Code::Descriptor, place, "this rule has no list to look at", "add `forEach`");
            }
            if ["error", "warning", "extends"].iter().all(|key| rule.get(key).is_none_or(Node::is_null)) {
                let place = rule.locate(&Field::default()).clone();
                report.add(Code::Descriptor, place, "this rule would say nothing", "give it an `error` or a `warning`");
            }
        }
        let fields = parts.remove(FIELDS).map_or(Some(json!({})), |node| own_fields::read(&node, report))?;
        let header = typed(select(&main, |key| HEADER_KEYS.contains(&key)), report)?;
        Some(Self { name: name.to_owned(), header, fields, scripts: Arc::new(scripts), options, main, parts })
    }

    /// The package of `release`, if the descriptor knows that release.
    pub fn package(&self, release: Release) -> Option<&Package> {
        self.header.releases.get(&release)
    }

    pub fn follows(&self) -> Option<&str> {
        self.header.document.as_ref()?.follows.as_deref()
    }

    pub fn is_identity(&self) -> bool {
        self.header.catalog.as_ref().is_some_and(|row| row.service_type == "identity")
    }

    /// `service.yaml`, and every part that it may include.
    pub(super) fn bodies(&self) -> impl Iterator<Item = &Node> {
        let parts = self.parts.iter().filter(|(name, _)| *name != EXTERNAL).map(|(_, part)| part);
        [&self.main].into_iter().chain(parts)
    }

    /// What `service.yaml` has at `field`, before its expressions are evaluated.
    pub fn written(&self, field: &str) -> Option<&Node> {
        self.main.find(&field.into()).filter(|node| !node.is_null())
    }

    /// Whether its image has versions of its own, which the descriptor or the spec names, and not OpenStack's.
    pub fn has_own_version(&self) -> bool {
        let is_required = object::items(&self.fields["required"]).contains(&json!("image"));
        self.header.image.as_ref().is_some_and(|image| image.contains(':'))
            || (is_required && self.header.releases.is_empty())
    }

    pub fn can_be_external(&self) -> bool {
        self.is_identity() && self.parts.contains_key(EXTERNAL)
    }

    pub fn evaluate_external(&self, scope: &Scope, report: &mut Report) -> Option<Descriptor> {
        let body = scope.expand(self.parts.get(EXTERNAL)?).map_err(|error| report.push(*error)).ok()?;
        typed(body, report)
    }

    /// What the service tells other descriptors about itself.
    pub fn exports(&self, scope: &Scope, report: &mut Report) -> Value {
        let expanded =
            self.main.get("exports").and_then(|node| scope.expand(node).map_err(|error| report.push(*error)).ok());
        expanded.map_or(json!({}), |node| node.to_json())
    }

    /// The place of `field` in `service.yaml`.
    pub fn at(&self, field: &Field) -> Place {
        Place::new(self.main.locate(field), field)
    }

    /// Where `text` is first written.
    pub fn place_of_text(&self, text: &str) -> Option<Place> {
        self.bodies().map(|body| &body.span.source).find_map(|source| {
            let start = source.text.find(text)?;
            Some(source.span(start..start + text.len()).into())
        })
    }

    /// Evaluates `values`. One that fails is left out, because it may fail on the very input that a rule refuses.
    pub fn with_values(&self, built_in: Scope) -> WithValues {
        let (mut all, mut failure) = (built_in.clone(), None);
        for value in self.main.get("values").into_iter().flat_map(Node::entries) {
            match all.with_value(value) {
                Ok(extended) => all = extended,
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        WithValues { built_in, all, failure }
    }

    /// The rules that fire. One that cannot be evaluated goes to `report` and hides no other.
    pub fn rules(&self, names: &WithValues, report: &mut Report) -> Vec<Rule> {
        // In a rule, a value does not hide a built-in name.
        let scope = names.all.extended(&names.built_in).with_own_budget();
        let mut fired = Vec::new();
        for rule in self.main.get("rules").into_iter().flat_map(Node::items) {
            match rules::fire(rule, &scope) {
                Ok(nodes) => fired.extend(nodes.into_iter().filter_map(|node| typed(node, report))),
                Err(error) => report.push(*error),
            }
        }
        fired
    }

    pub fn evaluate(&self, names: WithValues, report: &mut Report) -> Option<Descriptor> {
        typed(self.expand(names).map_err(|error| report.push(*error)).ok()?, report)
    }

    fn expand(&self, WithValues { all: scope, failure, .. }: WithValues) -> Result<Node, Box<Diagnostic>> {
        if let Some(failure) = failure {
            return Err(failure);
        }
        let mut body =
            scope.expand_map(&self.main, |key| !HEADER_KEYS.contains(&key) && !PRELUDE_KEYS.contains(&key))?;
        if let Some(includes) = self.main.get("include") {
            include::add_parts(&mut body, &scope.expand(includes)?, &self.parts, &scope)?;
        }
        Ok(body)
    }
}

/// Why `name` cannot be a service's, and what to do.
pub fn check_name(name: &str) -> Result<(), (String, String)> {
    if name::is_label(name) && !RESERVED.contains(&name) {
        return Ok(());
    }
    let help = format!("name the folder with a-z, 0-9 and dashes, and none of {}", RESERVED.join(", "));
    Err((format!("`{name}` cannot be a service's name"), help))
}

fn select(map: &Node, wanted: impl Fn(&str) -> bool) -> Node {
    let entries = map.entries().iter().filter(|entry| wanted(&entry.key)).cloned().collect();
    Node { kind: Kind::Map(entries), span: map.span.clone() }
}

fn typed<T: DeserializeOwned + JsonSchema + 'static>(node: Node, report: &mut Report) -> Option<T> {
    let before = report.error_count();
    // The type has its own defaults.
    let (mut document, value) = Schema::of::<T>().read_without_defaults(node, report);
    schema::deserialize_valid_parts(value, &mut document, report).filter(|_| report.error_count() == before)
}

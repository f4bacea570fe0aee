//! The oslo.config options that the spec sets for one service, collected from every block that applies to it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::catalog::{KnownOptions, Lookup};
use super::file::{OptionName, SecretValue};
use crate::compiler::resolve::outline::Outline;
use crate::compiler::resolve::service::Context;
use crate::model::OptionValue;
use crate::model::descriptor::Descriptor;
use crate::model::descriptor::option_lists::matches;
use crate::syntax::diagnostic::Place;
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

#[derive(Clone, Debug)]
pub struct ExtraOption {
    pub name: OptionName,
    /// The section as it is written.
    pub written_section: String,
    pub value: ExtraValue,
    pub layer: Layer,
    /// Whether this is a copy of an option that the user wrote in another section. Only the original is checked.
    pub is_copy: bool,
    pub place: Place,
    /// The same field as `place`, but a diagnostic points at the option's name instead of its value.
    pub name_place: Place,
}

#[derive(Clone, Debug)]
pub enum ExtraValue {
    Text(String),
    /// The catalog decides how this list is written.
    List(Vec<String>),
    /// This list is written as one line per item, regardless of the catalog.
    Repeated(Vec<String>),
    Secret(SecretValue),
}

/// The block that an option is written in. A later layer overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    Global,
    /// The `extraConfig` of the service that this one follows. For example, a pool of compute nodes inherits Nova's.
    Leader,
    Own,
}

impl ExtraValue {
    /// The strings in the value. A secret has none.
    pub fn texts(&self) -> &[String] {
        match self {
            Self::Text(text) => std::slice::from_ref(text),
            Self::List(items) | Self::Repeated(items) => items,
            Self::Secret(_) => &[],
        }
    }

    /// The value's items, when it is read as a comma-separated list.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.texts().iter().flat_map(|text| text.split(',')).map(str::trim)
    }
}

/// The options in the order of their layers.
pub fn collect(context: &Context, service: &Outline, descriptor: &Descriptor) -> Vec<ExtraOption> {
    let of_service = |service: &Outline, layer| {
        read(service.document, &service.field.join("extraConfig"), &service.spec.extra_config, layer)
    };
    let (spec, global_field) = (context.spec, Field::from("spec.globalExtraConfig"));
    let mut options = read(&spec.plane_document, &global_field, &spec.plane.spec.global_extra_config, Layer::Global);
    if let Some(leader) = context.leader_of(service) {
        options.extend(of_service(leader, Layer::Leader));
    }
    options.extend(of_service(service, Layer::Own));
    for option in &mut options {
        correct_dashes(option, service);
    }
    options.retain(|option| option.layer == Layer::Own || is_inherited(&option.name, descriptor));
    options
}

/// Corrects a section name such as `oslo-middleware`. It can only mean `oslo_middleware`, but oslo.config would not
/// find it.
fn correct_dashes(option: &mut ExtraOption, service: &Outline) {
    let lists = service.option_lists;
    let Some(Ok(list)) = lists.nearest(service.software.release).and_then(|release| lists.get(release)) else { return };
    let with_underscores = option.name.section.replace('-', "_");
    if !list.sections.contains_key(&option.name.section) && list.sections.contains_key(&with_underscores) {
        option.written_section.clone_from(&with_underscores);
        option.name.section = with_underscores;
    }
}

/// Adds the copies that the descriptor's `copiedTo` asks for. An option that the user has written in the target section
/// wins over a copy.
pub fn with_copies(options: Vec<ExtraOption>, known: &KnownOptions, descriptor: &Descriptor) -> Vec<ExtraOption> {
    let mut copies = Vec::new();
    for option in &options {
        for (_, section) in descriptor.copied_to.iter().filter(|(pattern, _)| matches(pattern, &option.name.path())) {
            let name = OptionName::new(section, &option.name.option);
            let is_written = options.iter().any(|other| other.name == name && other.layer >= option.layer);
            if !is_written && matches!(known.look_up(&name), Lookup::Defined(_)) {
                copies.push(ExtraOption { name, written_section: section.clone(), is_copy: true, ..option.clone() });
            }
        }
    }
    let mut all = [options, copies].concat();
    all.sort_by_key(|option| option.layer);
    all
}

/// Finds the option with this name. If several layers set it, the last one wins.
pub fn find<'a>(options: &'a [ExtraOption], section: &str, option: &str) -> Option<&'a ExtraOption> {
    let name = OptionName::new(section, option);
    options.iter().rfind(|candidate| candidate.name == name)
}

/// The last matching pattern of `notInherited` decides. A pattern that starts with `!` makes an exception.
fn is_inherited(name: &OptionName, descriptor: &Descriptor) -> bool {
    let path = name.path();
    let deciding = descriptor.not_inherited.iter().rfind(|pattern| matches(pattern.trim_start_matches('!'), &path));
    deciding.is_none_or(|pattern| pattern.starts_with('!'))
}

fn read(document: &Document, block: &Field, sections: &BTreeMap<String, Value>, layer: Layer) -> Vec<ExtraOption> {
    let mut options = Vec::new();
    for (section, values) in sections {
        for (option, value) in values.as_object().into_iter().flatten() {
            // The schema has already reported an invalid value.
            let Some(value) = OptionValue::deserialize(value).ok().and_then(convert) else { continue };
            let place = document.at(block.entry(section).entry(option));
            let name_span = document.root().locate_key(&place.field).unwrap_or(&place.span).clone();
            options.push(ExtraOption {
                name: OptionName::new(section, option),
                written_section: section.clone(),
                value,
                layer,
                is_copy: false,
                name_place: Place { span: name_span, ..place.clone() },
                place,
            });
        }
    }
    options
}

fn convert(value: OptionValue) -> Option<ExtraValue> {
    match value {
        OptionValue::Text(text) => Some(ExtraValue::Text(text)),
        OptionValue::List(items) => Some(ExtraValue::List(items)),
        OptionValue::Repeated { repeated } => Some(ExtraValue::Repeated(repeated)),
        OptionValue::Secret(source) => SecretValue::from_source(&source).map(ExtraValue::Secret),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_split_at_commas_and_trimmed() {
        let value = ExtraValue::List(vec!["a, b".to_owned(), "c".to_owned()]);
        assert_eq!(value.items().collect::<Vec<_>>(), ["a", "b", "c"]);
    }
}

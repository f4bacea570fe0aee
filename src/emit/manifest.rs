//! An object as the text of its file.

use serde_json::{Value, json};

use super::{MARKER, field};
use crate::object::{Lifecycle, Object};
use crate::yaml;

pub struct Manifest<'a> {
    pub object: &'a Object,
    is_early: bool,
}

impl<'a> Manifest<'a> {
    /// A mounted ConfigMap has two. The first stage creates it and never prunes it, and the last takes it over.
    pub fn all_of(object: &'a Object) -> impl Iterator<Item = Self> {
        let early = (object.lifecycle == Lifecycle::Mounted).then_some(Self { object, is_early: true });
        [Self { object, is_early: false }].into_iter().chain(early)
    }

    pub fn folder(&self) -> String {
        if self.is_early { self.object.unit.path() } else { self.object.last_unit().path() }
    }

    pub fn text(&self) -> String {
        let mut text = String::with_capacity(1024);
        text.extend(["# ", MARKER, "\n"]);
        for (key, value) in yaml::ordered(&self.object.body) {
            let early = (self.is_early && key == "metadata").then(|| self.early_metadata());
            field::append(&mut text, key, early.as_ref().unwrap_or(value));
        }
        text
    }

    fn early_metadata(&self) -> Value {
        let Object { body, unit, stem, .. } = self.object;
        let body = json!({"metadata": body["metadata"]});
        let mut early = Object { body, unit: unit.clone(), stem: stem.clone(), lifecycle: Lifecycle::Placeholder };
        early.annotate_lifecycle();
        early.body["metadata"].take()
    }
}

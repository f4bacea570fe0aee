//! Turns an object into the text of its file.

use crate::kubernetes::object::{Lifecycle, Object};

pub struct Manifest<'a> {
    object: &'a Object,
    is_early_copy: bool,
}

impl<'a> Manifest<'a> {
    /// A mounted ConfigMap has two manifests. The first stage creates the ConfigMap and never prunes it. The last stage
    /// owns it.
    pub fn all_of(object: &'a Object) -> impl Iterator<Item = Self> {
        let early_copy = (object.lifecycle == Lifecycle::Mounted).then_some(Self { object, is_early_copy: true });
        [Self { object, is_early_copy: false }].into_iter().chain(early_copy)
    }

    pub fn folder(&self) -> String {
        if self.is_early_copy { self.object.unit.path() } else { self.object.last_unit().path() }
    }

    pub fn text(&self) -> String {
        if !self.is_early_copy {
            return super::yaml_file(&self.object.body);
        }
        let mut copy = Object { lifecycle: Lifecycle::Placeholder, ..self.object.clone() };
        crate::platform::flux::annotate(&mut copy);
        super::yaml_file(&copy.body)
    }
}

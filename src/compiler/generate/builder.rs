//! An object that does not know its namespace and its Flux stage's folder yet.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;
use serde_json::{Value, json};

use crate::kubernetes::labels::{MANAGED_BY, StringMap};
use crate::kubernetes::object::{self, Lifecycle, Object, Stage, Unit};
use crate::platform::external_secrets::ExternalSecret;
use crate::platform::{CustomSpec, flux};

pub struct ObjectBuilder {
    pub body: Value,
    pub stage: Stage,
    lifecycle: Lifecycle,
    is_namespaced: bool,
}

impl ObjectBuilder {
    /// An object of one of Kubernetes' own kinds.
    pub fn new(object: impl k8s_openapi::Resource + Serialize) -> Self {
        Self::from_json(json!(object))
    }

    /// An object of an operator's kind.
    pub fn custom<S: CustomSpec>(name: &str, spec: S) -> Self {
        let mut body = json!({"apiVersion": S::API_VERSION, "kind": S::KIND, "metadata": {"name": name}, "spec": spec});
        drop_nulls(&mut body);
        Self::from_json(body)
    }

    pub fn from_json(body: Value) -> Self {
        Self { body, stage: Stage::Base, lifecycle: Lifecycle::Ordinary, is_namespaced: true }
    }

    pub fn stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn lifecycle(self, lifecycle: Lifecycle) -> Self {
        Self { lifecycle, ..self }
    }

    /// The object stays in the cluster when it leaves git.
    pub fn kept(self) -> Self {
        self.lifecycle(Lifecycle::Kept)
    }

    pub fn cluster_scoped(self) -> Self {
        Self { is_namespaced: false, ..self }
    }

    pub fn label(mut self, key: &str, value: &str) -> Self {
        self.body["metadata"]["labels"][key] = value.into();
        self
    }

    pub fn labels(self, labels: &StringMap) -> Self {
        labels.iter().fold(self, |builder, (key, value)| builder.label(key, value))
    }

    pub fn annotation(mut self, key: &str, value: &str) -> Self {
        self.body["metadata"]["annotations"][key] = value.into();
        self
    }

    pub fn build(self, unit: Unit, namespace: &str) -> Object {
        let Self { mut body, lifecycle, is_namespaced, .. } = self.label(MANAGED_BY, "forgec");
        if is_namespaced {
            body["metadata"]["namespace"] = namespace.into();
        }
        let stem = object::text(&body["metadata"]["name"]).to_owned();
        let mut object = Object { body, unit, lifecycle, stem };
        flux::annotate(&mut object);
        object
    }
}

impl From<ExternalSecret> for ObjectBuilder {
    /// An ExternalSecret has the name of the Secret that it makes.
    fn from(secret: ExternalSecret) -> Self {
        Self::custom(&secret.target.name.clone(), secret)
    }
}

pub fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.to_owned()), ..Default::default() }
}

pub fn labelled(labels: StringMap) -> ObjectMeta {
    ObjectMeta { labels: Some(labels), ..Default::default() }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(map) => {
            map.retain(|_, field| !field.is_null());
            map.values_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

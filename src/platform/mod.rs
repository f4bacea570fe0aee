//! The programs that a plane runs on, one file each: the types that we write for it, how to tell that its objects are
//! healthy, and what it refuses. `components` has their versions.
//!
//! This layer does not know which objects a plane needs. The compiler decides that.

pub mod cert_manager;
pub mod charts;
pub mod components;
pub mod external_secrets;
pub mod flux;
pub mod flux_installs;
pub mod gateway_api;
pub mod images;
pub mod kinds;
pub mod korc;
pub mod mariadb;
pub mod memcached;
pub mod openbao;
pub mod prometheus;
pub mod rabbitmq;
pub mod rabbitmq_topology;
pub mod traefik;
pub mod vertical_autoscaler;

use serde::Serialize;

use crate::kubernetes::object::{Object, Stage};
use flux::Health;
use images::ImageField;

pub const OPERATORS: [&Operator; 10] = [
    &flux::OPERATOR,
    &external_secrets::OPERATOR,
    &cert_manager::OPERATOR,
    &mariadb::OPERATOR,
    &rabbitmq::OPERATOR,
    &vertical_autoscaler::OPERATOR,
    &korc::OPERATOR,
    &openbao::OPERATOR,
    &gateway_api::OPERATOR,
    &prometheus::OPERATOR,
];

/// The `spec` of a custom resource. A field that is `None` is left out of the output.
pub trait CustomSpec: Serialize {
    const API_VERSION: &'static str;
    const KIND: &'static str;
}

/// A controller that the user installs, and that serves one API group.
pub struct Operator {
    pub group: &'static str,
    /// The kinds about which there is something to know.
    pub kinds: &'static [Kind],
    /// An API version, and those of its kinds that users often write themselves.
    pub common_kinds: Option<(&'static str, &'static [&'static str])>,
    /// How Flux judges an object of this kind in this stage.
    pub health: fn(kind: &str, stage: Option<Stage>) -> Option<Health>,
}

pub struct Kind {
    pub name: &'static str,
    /// The fields that the operator's webhook or schema lets nobody change.
    pub immutable_fields: &'static [&'static str],
    /// The field with the size of a volume, which can only grow.
    pub volume_size: Option<&'static str>,
    pub images: &'static [ImageField],
    pub takes_pull_secrets: bool,
    /// Whether the operator runs long-lived pods for it.
    pub is_server: bool,
}

/// What limits the name of a database, a cache or a broker.
pub struct ServerNaming {
    pub kind: &'static str,
    pub max_length: usize,
    /// The operator creates one Service for each of these, and names it after the server with this suffix.
    pub service_suffixes: &'static [&'static str],
}

impl Operator {
    /// An operator about whose kinds there is nothing more to know.
    const fn new(group: &'static str) -> Self {
        Self { group, kinds: &[], common_kinds: None, health: |_, _| None }
    }

    pub fn of_group(group: &str) -> Option<&'static Self> {
        OPERATORS.into_iter().find(|operator| operator.group == group)
    }

    pub fn owns(&self, object: &Object) -> bool {
        object.group_version().0 == self.group
    }
}

impl Kind {
    pub const fn named(name: &'static str) -> Self {
        Self {
            name,
            immutable_fields: &[],
            volume_size: None,
            images: &[],
            takes_pull_secrets: false,
            is_server: false,
        }
    }

    pub fn of(object: &Object) -> Option<&'static Self> {
        Operator::of_group(object.group_version().0)?.kinds.iter().find(|kind| kind.name == object.kind())
    }
}

/// Implements [`CustomSpec`] for a type.
macro_rules! custom_spec {
    ($type:ty, $api_version:expr, $kind:literal) => {
        impl $crate::platform::CustomSpec for $type {
            const API_VERSION: &'static str = $api_version;
            const KIND: &'static str = $kind;
        }
    };
}
use custom_spec;

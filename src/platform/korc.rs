//! K-ORC, the OpenStack Resource Controller, which creates the services' users and catalog rows in Keystone, and
//! the resources that an environment declares.
//!
//! It takes over any row that has the name of its object, it does not retry after a refused connection, and it lets go
//! of an object only while Keystone answers.

use serde::Serialize;
use serde_json::Value;

use super::flux::{Health, has_condition};
use super::{CustomSpec, Kind, Operator};
use crate::kubernetes::object::Stage;
use crate::model::CloudCredentialsRef;

pub const API_VERSION: &str = "openstack.k-orc.cloud/v1alpha1";
/// Where K-ORC's own manifests install it.
pub const NAMESPACE: &str = "orc-system";
/// No object of any kind may change this field.
pub const MANAGEMENT_POLICY: &str = "spec.managementPolicy";

pub const OPERATOR: Operator = Operator {
    kinds: &[
        Kind {
            immutable_fields: &["spec.resource.serviceRef", "spec.resource.description"],
            ..Kind::named("Endpoint")
        },
        Kind {
            immutable_fields: &[
                "spec.resource.description",
                "spec.resource.disk",
                "spec.resource.ephemeral",
                "spec.resource.id",
                "spec.resource.isPublic",
                "spec.resource.name",
                "spec.resource.ram",
                "spec.resource.swap",
                "spec.resource.vcpus",
            ],
            ..Kind::named("Flavor")
        },
        Kind { immutable_fields: &["spec.resource.domainRef"], ..Kind::named("Group") },
        Kind { immutable_fields: &["spec.resource.content", "spec.resource.properties"], ..Kind::named("Image") },
        Kind {
            immutable_fields: &[
                "spec.resource.availabilityZoneHints",
                "spec.resource.dnsDomain",
                "spec.resource.projectRef",
            ],
            ..Kind::named("Network")
        },
        Kind { immutable_fields: &["spec.resource.domainRef"], ..Kind::named("Project") },
        Kind {
            immutable_fields: &[
                "spec.resource.availabilityZoneHints",
                "spec.resource.distributed",
                "spec.resource.externalGateways",
                "spec.resource.projectRef",
            ],
            ..Kind::named("Router")
        },
        Kind {
            immutable_fields: &["spec.resource.projectRef", "spec.resource.stateful"],
            ..Kind::named("SecurityGroup")
        },
        Kind {
            immutable_fields: &[
                "spec.resource.cidr",
                "spec.resource.dnsPublishFixedIP",
                "spec.resource.ipVersion",
                "spec.resource.ipv6",
                "spec.resource.networkRef",
                "spec.resource.projectRef",
                "spec.resource.routerRef",
            ],
            ..Kind::named("Subnet")
        },
        Kind { immutable_fields: &["spec.resource"], ..Kind::named("RoleAssignment") },
        Kind {
            immutable_fields: &["spec.resource.domainRef", "spec.resource.defaultProjectRef"],
            ..Kind::named("User")
        },
    ],
    health,
    ..Operator::new("openstack.k-orc.cloud")
};

fn health(_: &str, _: Option<Stage>) -> Option<Health> {
    let has_current = |test: &str| has_condition(&format!("{test} && c.observedGeneration == metadata.generation"));
    let is_available = has_current("c.type == 'Available' && c.status == 'True'");
    let is_settled = has_condition("c.type == 'Progressing' && c.reason == 'Success'");
    let failed = has_current("c.type == 'Progressing' && c.reason in ['InvalidConfiguration', 'UnrecoverableError']");
    Some(Health { current: format!("{is_available} && {is_settled}"), failed: Some(failed) })
}

/// One of Keystone's rows.
pub trait Row: Serialize {
    const KIND: &'static str;
}

/// The `spec` that all of K-ORC's kinds share.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Spec<'a, R> {
    cloud_credentials_ref: &'a CloudCredentialsRef,
    management_policy: Option<&'static str>,
    managed_options: Option<ManagedOptions>,
    import: Option<Import<R>>,
    resource: Option<R>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ManagedOptions {
    on_delete: &'static str,
}

#[derive(Serialize)]
struct Import<R> {
    filter: R,
}

impl<R: Row> CustomSpec for Spec<'_, R> {
    const API_VERSION: &'static str = API_VERSION;
    const KIND: &'static str = R::KIND;
}

impl<'a, R> Spec<'a, R> {
    /// K-ORC creates the row, and deletes it with the object.
    pub fn managed(row: R, login: &'a CloudCredentialsRef) -> Self {
        let resource = Some(row);
        Self { cloud_credentials_ref: login, management_policy: None, managed_options: None, import: None, resource }
    }

    /// K-ORC creates the row, and leaves it in Keystone when the object is deleted.
    pub fn kept(row: R, login: &'a CloudCredentialsRef) -> Self {
        Self { managed_options: Some(ManagedOptions { on_delete: "detach" }), ..Self::managed(row, login) }
    }

    /// The row exists, and K-ORC only finds it.
    pub fn imported(filter: R, login: &'a CloudCredentialsRef) -> Self {
        Self {
            cloud_credentials_ref: login,
            management_policy: Some("unmanaged"),
            managed_options: None,
            import: Some(Import { filter }),
            resource: None,
        }
    }
}

#[derive(Serialize)]
pub struct Domain<'a> {
    pub name: &'a str,
}

#[derive(Serialize)]
pub struct Role<'a> {
    pub name: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Project<'a> {
    pub name: &'a str,
    pub domain_ref: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct User<'a> {
    pub name: &'a str,
    pub domain_ref: &'a str,
    pub default_project_ref: Option<&'a str>,
    pub password_ref: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RoleAssignment<'a> {
    pub role_ref: &'a str,
    pub user_ref: &'a str,
    pub project_ref: Option<&'a str>,
    pub domain_ref: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Service<'a> {
    pub name: &'a str,
    #[serde(rename = "type")]
    pub service_type: &'a str,
    pub enabled: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint<'a> {
    pub service_ref: &'a str,
    pub interface: &'a str,
    pub url: &'a str,
    pub enabled: bool,
}

macro_rules! rows {
    ($($kind:ident),+) => {$(
        impl Row for $kind<'_> {
            const KIND: &'static str = stringify!($kind);
        }
    )+};
}
rows!(Domain, Role, Project, User, RoleAssignment, Service, Endpoint);

/// Whether objects of this kind name their credentials. A RouterInterface uses those of its router.
pub fn has_own_login(kind: &str) -> bool {
    kind != "RouterInterface"
}

/// The name of the row that an object creates or imports, if its `spec` gives one.
pub fn row_name(spec: &Value) -> Option<&str> {
    spec.pointer("/resource/name").or(spec.pointer("/import/filter/name"))?.as_str()
}

/// Whether the row stays in Keystone when the object with this `spec` is deleted.
pub fn outlives_its_object(spec: &Value) -> bool {
    spec["managementPolicy"] == "unmanaged" || spec["managedOptions"]["onDelete"] == "detach"
}

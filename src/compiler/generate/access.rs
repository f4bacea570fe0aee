//! ServiceAccounts and Roles that give each kind of pod only the permissions that it needs.

use k8s_openapi::api::core::v1::ServiceAccount;
use k8s_openapi::api::rbac::v1::{PolicyRule, Role, RoleBinding, RoleRef, Subject};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::builder::{ObjectBuilder, named};
use crate::compiler::resolve::Plane;
use crate::kubernetes::digest;
use crate::kubernetes::labels::string_map;
use crate::model::OpenBao;
use crate::model::descriptor::{Access, AccessRule};

/// This annotation lists the OpenBao paths that a ServiceAccount may read and write. Its policy is generated from it.
pub const OPENBAO_PATHS: &str = "forgec.dev/openbao-paths";

/// The name of a ServiceAccount's role in its cluster's auth mount. No part contains a dot, so names cannot collide.
pub fn openbao_role(plane: &Plane, namespace: &str, account: &str) -> String {
    format!("{}{namespace}.{account}", role_prefix(plane, plane.cluster_of(namespace)))
}

/// The prefix of this plane's roles in one auth mount. No other plane's roles start with it.
pub fn role_prefix(plane: &Plane, cluster: Option<&str>) -> String {
    let cluster = cluster.map(|name| format!("-{}", name.replace('.', "_"))).unwrap_or_default();
    format!("forgec{cluster}.{}.{}.", plane.namespace, plane.name)
}

/// The name of a policy or a leased login. It must be unique among all clusters that use the same OpenBao.
pub fn openbao_shared_name(plane: &Plane, namespace: &str, name: &str) -> String {
    format!("{}{namespace}.{name}", shared_prefix(plane, plane.cluster_of(namespace)))
}

/// The prefix of [`openbao_shared_name`]. Planes in different regions can have the same names, but each cluster has its
/// own auth mount. So the prefix includes the mount, unless that is the default.
pub fn shared_prefix(plane: &Plane, cluster: Option<&str>) -> String {
    let (prefix, mount) = (role_prefix(plane, cluster), plane.open_bao(cluster).auth_mount);
    if mount == cluster.map_or_else(|| OpenBao::default().auth_mount, |cluster| format!("kubernetes/{cluster}")) {
        return prefix;
    }
    // OpenBao stores a policy's name in lower case.
    prefix.replacen('.', &format!("_{}.", digest::slug(&mount).to_lowercase()), 1)
}

/// A ServiceAccount, with a Role if `access` grants anything in Kubernetes.
pub fn service_account(name: &str, access: &Access) -> Vec<ObjectBuilder> {
    let paths = access.open_bao.join(" ");
    let annotations = (!paths.is_empty()).then(|| string_map([(OPENBAO_PATHS, paths.as_str())]));
    let mut objects = vec![ObjectBuilder::new(ServiceAccount {
        metadata: ObjectMeta { annotations, ..named(name) },
        automount_service_account_token: Some(false),
        ..Default::default()
    })];
    objects.extend(role(name, &access.kubernetes, name, None));
    objects
}

/// A Role and its binding to a ServiceAccount. Without rules, there is neither.
pub fn role(name: &str, rules: &[AccessRule], account: &str, namespace: Option<&str>) -> Vec<ObjectBuilder> {
    if rules.is_empty() {
        return Vec::new();
    }
    let role_ref =
        RoleRef { api_group: "rbac.authorization.k8s.io".to_owned(), kind: "Role".to_owned(), name: name.to_owned() };
    let subject = Subject {
        kind: "ServiceAccount".to_owned(),
        name: account.to_owned(),
        namespace: namespace.map(str::to_owned),
        api_group: None,
    };
    vec![
        ObjectBuilder::new(Role { metadata: named(name), rules: Some(rules.iter().map(rule).collect()) }),
        ObjectBuilder::new(RoleBinding { metadata: named(name), role_ref, subjects: Some(vec![subject]) }),
    ]
}

fn rule(rule: &AccessRule) -> PolicyRule {
    PolicyRule {
        api_groups: Some(vec![rule.group.clone()]),
        resources: Some(vec![rule.resource.clone()]),
        resource_names: rule.names.clone(),
        verbs: rule.verbs.clone(),
        non_resource_urls: None,
    }
}

//! A service's account and catalog rows, which K-ORC creates, and the `clouds.yaml` that it does so with.

use serde_json::{Value, json};

use super::draft::Draft;
use super::secrets::{self, Origin};
use crate::descriptor::{Account, CatalogRow, GeneratedSecret};
use crate::digest;
use crate::object::Stage;
use crate::resolve::{Password, Plane, Service};
use crate::scalar::name;

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    // Its bootstrap writes the identity service's own rows. K-ORC would delete them along with its objects.
    if service.folder.is_identity() {
        return admin(plane, service);
    }
    let account = service.descriptor.account.as_ref().zip(service.account_password.as_ref());
    let mut drafts =
        account.map(|(account, password)| self::account(plane, service, account, password)).unwrap_or_default();
    drafts.extend(service.folder.header.catalog.iter().flat_map(|row| catalog(plane, service, row)));
    drafts
}

fn admin(plane: &Plane, service: &Service) -> Vec<Draft> {
    let admin = &plane.admin;
    let (mut drafts, origin, key) = match &admin.password {
        Password::Generated(secret) => {
            (secrets::generated(secret), Origin::OpenBao { path: &secret.path }, &secret.key)
        }
        Password::Given(given) => (Vec::new(), Origin::Given { service, secret: &given.secret }, &given.key),
    };
    // JSON strings are YAML strings. There is no region, since K-ORC's endpoints have none and would not match.
    let quoted = |text: &str| secrets::literal(&json!(text).to_string());
    let clouds = |url: &str, interface: &str| {
        let lines = [
            "clouds:".to_owned(),
            format!("  {}:", quoted(&admin.clouds.cloud_name)),
            format!("    interface: {interface}"),
            "    identity_api_version: 3".to_owned(),
            "    auth:".to_owned(),
            format!("      auth_url: {}", quoted(url)),
            format!("      username: {}", quoted(admin.user)),
            format!("      password: {{{{ {} | toJson }}}}", secrets::value(key)),
            format!("      project_name: {}", quoted(admin.project)),
            format!("      user_domain_name: {}", quoted(admin.domain)),
            format!("      project_domain_name: {}", quoted(admin.domain)),
        ];
        lines.join("\n") + "\n"
    };
    let template = json!({
        "clouds.yaml": clouds(&service.url.internal, "internal"),
        "public-clouds.yaml": clouds(&service.url.public, "public"),
    });
    drafts.push(secrets::external(&admin.clouds.secret_name, &origin, &[key], template));
    drafts
}

fn account(plane: &Plane, service: &Service, account: &Account, password: &GeneratedSecret) -> Vec<Draft> {
    let name = &service.name;
    let imported = |kind, object: &str, row: &str| {
        korc(plane, kind, object, json!({"managementPolicy": "unmanaged", "import": {"filter": {"name": row}}}))
    };
    // The user and project own resources in other services, so they stay when the service goes.
    let detached = |kind, object: &str, resource| {
        korc(plane, kind, object, json!({"managedOptions": {"onDelete": "detach"}, "resource": resource}))
    };
    let user =
        json!({"name": service.key(), "domainRef": name, "defaultProjectRef": name, "passwordRef": password.name});
    let mut drafts = vec![
        imported("Domain", name, plane.admin.domain),
        detached("Project", name, json!({"name": format!("service-{}", service.key()), "domainRef": name})),
        detached("User", name, user),
    ];
    for role in &account.roles {
        let object = format!("{name}-{}", if name::is_label(role) { role.clone() } else { digest::short(role) });
        drafts.push(imported("Role", &object, role));
        drafts.push(detached(
            "RoleAssignment",
            &object,
            json!({"roleRef": object, "userRef": name, "projectRef": name}),
        ));
    }
    drafts
}

fn catalog(plane: &Plane, service: &Service, row: &CatalogRow) -> Vec<Draft> {
    let name = &service.name;
    let endpoint = |interface, url| {
        let resource = json!({"serviceRef": name, "interface": interface, "url": url, "enabled": true});
        korc(plane, "Endpoint", &format!("{name}-{interface}"), json!({"resource": resource}))
    };
    vec![
        korc(
            plane,
            "Service",
            name,
            json!({"resource": {"name": service.key(), "type": row.service_type, "enabled": true}}),
        ),
        endpoint("internal", &service.url.internal),
        endpoint("public", &service.url.public),
    ]
}

fn korc(plane: &Plane, kind: &str, name: &str, mut spec: Value) -> Draft {
    spec["cloudCredentialsRef"] = json!(plane.admin.clouds);
    Draft::custom("openstack.k-orc.cloud/v1alpha1", kind, name, spec).stage(Stage::Identity)
}

//! A service's account and catalog rows, which K-ORC creates, and the `clouds.yaml` that it does so with.

use serde_json::{Value, json};

use super::draft::Draft;
use super::secrets::{self, Origin};
use super::store;
use crate::descriptor::{CatalogRow, Home};
use crate::object::Stage;
use crate::resolve::{Account, Password, Plane, Service};
use crate::scalar::name;
use crate::{digest, go_template};

pub const KORC_API: &str = "openstack.k-orc.cloud/v1alpha1";

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    // Its bootstrap writes the identity service's own rows. K-ORC would delete them along with its objects.
    if service.folder.is_identity() {
        return admin(plane, service);
    }
    let mut drafts = accounts(plane, service);
    if service.namespace != plane.namespace {
        drafts.extend(service.accounts.iter().map(|it| secrets::reader(&it.password).stage(Stage::Identity)));
    }
    drafts.extend(service.folder.header.catalog.iter().flat_map(|row| catalog(plane, service, row)));
    drafts
}

fn admin(plane: &Plane, service: &Service) -> Vec<Draft> {
    let admin = &plane.admin;
    let (mut drafts, origin, key) = match &admin.password {
        Password::Generated(secret) => {
            (secrets::generated(secret), Origin::OpenBao { path: &secret.path }, &secret.key)
        }
        Password::Given(given) => {
            (Vec::new(), Origin::Given { owner: &service.name, secret: &given.secret }, &given.key)
        }
    };
    let given = service.given;
    // JSON strings are YAML strings.
    let quoted = |text: &str| go_template::literal(&json!(text).to_string());
    let clouds = |url: &str, interface: &str| {
        let mut lines = vec![
            "clouds:".to_owned(),
            format!("  {}:", quoted(&admin.clouds.cloud_name)),
            format!("    interface: {interface}"),
            // K-ORC reads only this spelling.
            format!("    endpoint_type: {interface}"),
            "    identity_api_version: 3".to_owned(),
            "    auth:".to_owned(),
            format!("      auth_url: {}", quoted(url)),
            format!("      username: {}", quoted(admin.user)),
            format!("      password: {{{{ {} | toJson }}}}", go_template::value(key)),
            format!("      project_name: {}", quoted(admin.project)),
            format!("      user_domain_name: {}", quoted(admin.domain)),
            format!("      project_domain_name: {}", quoted(admin.domain)),
        ];
        // The identity endpoints of someone else's Keystone may be in any region.
        if !given.is_external() {
            lines.push(format!("    region_name: {}", quoted(plane.region)));
        }
        lines.join("\n") + "\n"
    };
    let own_interface = given.external.as_ref().and_then(|external| external.endpoint_type.as_deref());
    let interface = if is_beside_plane(service) { "internal" } else { own_interface.unwrap_or("public") };
    let template = json!({
        "clouds.yaml": clouds(url_from_plane(service), interface),
        "public-clouds.yaml": clouds(&service.url.public, "public"),
        // For the Jobs that complete what K-ORC creates.
        "password": format!("{{{{ {} }}}}", go_template::value(key)),
    });
    let mut secret = secrets::external(&admin.clouds.secret_name, &origin, &[key], template);
    let ca = given.external.as_ref().map_or(&given.ca_bundle_secret_ref, |external| &external.ca_bundle_secret_ref);
    if let Some(ca) = ca {
        // K-ORC reads the CA from this key. It may come from another store than the password.
        let store = json!({"kind": "SecretStore", "name": store::local_name(&service.name)});
        let remote = json!({"key": ca.name, "property": ca.key_or("ca.crt")});
        let spec = &mut secret.body["spec"];
        spec["target"]["template"]["data"]["cacert"] = "{{ .forgecCa }}".into();
        if let Some(data) = spec["data"].as_array_mut() {
            data.push(json!({"secretKey": "forgecCa", "remoteRef": remote, "sourceRef": {"storeRef": store}}));
        }
    }
    drafts.push(if service.namespace == plane.namespace { secret } else { secret.stage(Stage::Identity) });
    drafts
}

/// The identity service's URL for what runs beside K-ORC, in the plane's own cluster.
pub fn url_from_plane<'a>(identity: &'a Service) -> &'a str {
    if is_beside_plane(identity) { &identity.url.internal } else { &identity.url.public }
}

fn is_beside_plane(identity: &Service) -> bool {
    !identity.given.is_external() && identity.given.cluster().is_none()
}

fn accounts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let imported = |kind, object: &str, row: &str| {
        korc(plane, kind, object, json!({"managementPolicy": "unmanaged", "import": {"filter": {"name": row}}}))
    };
    // Users and projects own resources in other services, so they stay when the service goes.
    let detached = |kind, object: &str, resource| {
        korc(plane, kind, object, json!({"managedOptions": {"onDelete": "detach"}, "resource": resource}))
    };
    let domain = &service.name;
    let mut drafts: Vec<_> =
        service.accounts.first().map(|_| imported("Domain", domain, plane.admin.domain)).into_iter().collect();
    let role_object = |owner: &str, role: &String| {
        format!("{owner}-{}", if name::is_label(role) { role.clone() } else { digest::short(role) })
    };
    for Account { name, user, home, roles, password } in &service.accounts {
        // The first account in a project or a domain brings it.
        let owner = service.accounts.iter().find(|it| it.home == *home).map_or(name, |it| &it.name);
        let mut user = json!({"name": user, "domainRef": domain, "passwordRef": password.name});
        let (kind, row, in_user, in_assignment) = match home {
            Home::Project(it) => {
                ("Project", json!({"name": it, "domainRef": domain}), "defaultProjectRef", "projectRef")
            }
            Home::Domain(it) => ("Domain", json!({"name": it}), "domainRef", "domainRef"),
        };
        drafts.extend((owner == name).then(|| detached(kind, name, row)));
        user[in_user] = owner.as_str().into();
        drafts.push(detached("User", name, user));
        for role in roles {
            let object = role_object(name, role);
            drafts.push(imported("Role", &object, role));
            let assignment = json!({"roleRef": object, "userRef": name, in_assignment: owner});
            drafts.push(detached("RoleAssignment", &object, assignment));
        }
    }
    let created = |role| detached("Role", &role_object(&format!("{}-role", service.name), role), json!({"name": role}));
    drafts.extend(service.descriptor.roles.iter().map(created));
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
        // A URL inside a target cluster is of no use to the others.
        endpoint(
            "internal",
            if service.given.cluster().is_some() { &service.url.public } else { &service.url.internal },
        ),
        endpoint("public", &service.url.public),
    ]
}

fn korc(plane: &Plane, kind: &str, name: &str, mut spec: Value) -> Draft {
    spec["cloudCredentialsRef"] = json!(plane.admin.clouds);
    Draft::custom(KORC_API, kind, name, spec).stage(Stage::Identity)
}

//! A service's users and catalog rows, which K-ORC creates, and the `clouds.yaml` with which K-ORC logs in.

use serde_json::json;

use super::builder::ObjectBuilder;
use super::secrets::{self, Origin};
use super::{regions, store};
use crate::compiler::resolve::{Account, Password, Plane, Service, login_for};
use crate::kubernetes::digest;
use crate::kubernetes::labels::StringMap;
use crate::kubernetes::object::Stage;
use crate::model::descriptor::{CatalogRow, RoleScope, SecretKey};
use crate::platform::external_secrets::{Data, RemoteRef, Source, store_ref};
use crate::platform::korc::{self, Domain, Endpoint, Project, Role, RoleAssignment, Row, Spec, User};
use crate::syntax::go_template;
use crate::syntax::scalar::name;

pub fn objects(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    // The identity service's bootstrap writes its own rows, because K-ORC would delete them along with its objects.
    if service.folder.is_identity() {
        return if plane.is_region() { Vec::new() } else { administrator(plane, service) };
    }
    let mut objects = accounts(plane, service);
    if service.namespace != plane.namespace || plane.is_region() {
        // K-ORC needs the passwords in its own namespace.
        objects
            .extend(service.accounts.iter().map(|account| secrets::reader(&account.password).stage(Stage::Identity)));
    }
    if let Some(row) = &service.folder.header.catalog {
        objects.extend(catalog(plane, service, row));
    }
    objects
}

/// The administrator's password, and the Secret with which K-ORC and the user log in.
fn administrator(plane: &Plane, identity: &Service) -> Vec<ObjectBuilder> {
    let mut objects = Vec::new();
    let (origin, key) = match &plane.admin.password {
        Password::Generated(secret) => {
            objects.extend(secrets::seed(secret));
            objects.push(secrets::reader(secret));
            (Origin::OpenBao { path: &secret.path }, &secret.key)
        }
        Password::UserProvided(source) => (Origin::Secret { owner: &identity.name, name: &source.secret }, &source.key),
    };
    let external = identity.spec.external.as_ref();
    let admin_cloud = &plane.admin.clouds.cloud_name;
    let mut for_users = cloud_entry(plane, admin_cloud, &identity.api.url.public, "public", key);
    if !plane.regions.is_empty() {
        // The client refuses a region that is not in this list.
        let names: Vec<_> =
            [plane.region].into_iter().chain(plane.regions.iter().map(|other| other.plane.region)).collect();
        for_users += &format!("    regions: {}\n", go_template::literal(&json!(names).to_string()));
    }
    let templates = StringMap::from([
        ("clouds.yaml".to_owned(), clouds_for_korc(plane, identity, plane, key)),
        ("public-clouds.yaml".to_owned(), format!("clouds:\n{for_users}")),
        // The Jobs that complete K-ORC's rows read this one.
        ("password".to_owned(), go_template::print(key)),
    ]);
    let mut secret = origin.external_secret(&plane.admin.clouds.secret_name, &[key], templates);
    // K-ORC reads its CAs from `cacert`, and then trusts no others. They may come from another store than the password.
    let users_ca = external.map_or(&identity.spec.ca_bundle_secret_ref, |external| &external.ca_bundle_secret_ref);
    let users_ca = users_ca.as_ref().map(|ca| ("forgecCa", SecretKey::new(&ca.name, ca.key_or("ca.crt"))));
    let own_ca =
        (plane.tls.mode.is_offered() && is_beside_korc(identity)).then(|| ("forgecOwnCa", plane.tls.ca.clone()));
    let mut bundle = Vec::new();
    for (name, ca) in users_ca.into_iter().chain(own_ca) {
        bundle.push(go_template::print(name));
        secret.data.push(Data {
            secret_key: name.to_owned(),
            remote_ref: RemoteRef { key: ca.secret, property: ca.key },
            source_ref: Some(Source::Store(store_ref(&store::local_name(&identity.name)))),
        });
    }
    if !bundle.is_empty() {
        secret.target.template.data.insert("cacert".to_owned(), bundle.join("\n"));
    }
    let stage = if identity.namespace == plane.namespace { Stage::Base } else { Stage::Identity };
    objects.push(ObjectBuilder::from(secret).stage(stage));
    objects.extend(regions::publish_ca(plane).map(|push| push.stage(stage)));
    objects
}

/// A Go template of the `clouds.yaml` with which the K-ORC of `plane` manages `region`, which may be that plane itself.
pub fn clouds_for_korc(plane: &Plane, identity: &Service, region: &Plane, password_key: &str) -> String {
    let (url, external) = (url_for_korc(plane, identity, region), identity.spec.external.as_ref());
    let interface = if is_beside_korc(identity) {
        "internal"
    } else {
        external.and_then(|external| external.endpoint_type.as_deref()).unwrap_or("public")
    };
    let mut entries = cloud_entry(plane, &plane.admin.clouds.cloud_name, url, interface, password_key);
    let interface = if region.is_region() { "public" } else { interface };
    for service in region.services.iter().filter(|service| region.has_resources(service)) {
        let name = login_for(plane.admin.clouds, service.key()).cloud_name;
        entries += &cloud_entry(region, &name, url, interface, password_key);
        // K-ORC logs in only once for entries that are equal. It ignores this field, apart from that comparison.
        entries += &format!("    cloud: \"{}\"\n", service.key());
    }
    format!("clouds:\n{entries}")
}

/// A Go template of one entry of `clouds.yaml`, which reads the password from `password_key`.
fn cloud_entry(plane: &Plane, name: &str, url: &str, interface: &str, password_key: &str) -> String {
    let admin = &plane.admin;
    // A JSON string is also a YAML string.
    let quoted = |text: &str| go_template::literal(&json!(text).to_string());
    let mut lines = vec![
        format!("  {}:", quoted(name)),
        format!("    interface: {interface}"),
        // K-ORC reads only this spelling.
        format!("    endpoint_type: {interface}"),
        "    identity_api_version: 3".to_owned(),
        "    auth:".to_owned(),
        format!("      auth_url: {}", quoted(url)),
        format!("      username: {}", quoted(admin.user)),
        format!("      password: {{{{ {} | toJson }}}}", go_template::value(password_key)),
        format!("      project_name: {}", quoted(admin.project)),
        format!("      user_domain_name: {}", quoted(admin.domain)),
        format!("      project_domain_name: {}", quoted(admin.domain)),
    ];
    // The identity endpoints of someone else's Keystone may be in any region.
    if plane.identity().is_some_and(|identity| !identity.spec.is_external()) {
        lines.push(format!("    region_name: {}", quoted(plane.region)));
    }
    lines.join("\n") + "\n"
}

/// The URL at which the K-ORC of `plane` logs in to manage `region`. For another region it calls public URLs, and so it
/// cannot be limited to the plane's CA.
pub fn url_for_korc<'a>(plane: &Plane, identity: &'a Service, region: &Plane) -> &'a str {
    let needs_other_cas = region.is_region() && plane.tls.mode.is_offered();
    if is_beside_korc(identity) && !needs_other_cas { &identity.api.url.internal } else { &identity.api.url.public }
}

fn is_beside_korc(identity: &Service) -> bool {
    !identity.spec.is_external() && identity.cluster().is_none()
}

/// Users and projects own resources in other services, so their rows stay when the service is removed.
fn accounts(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let login = plane.admin.clouds;
    let admin_domain = &service.name;
    let mut objects = Vec::new();
    if !service.accounts.is_empty() {
        objects.push(object(admin_domain, Spec::imported(Domain { name: plane.admin.domain }, login)));
    }
    for Account { name, user, home, roles, password } in &service.accounts {
        // A project or a domain has one object, which is named after its first account.
        let home_object = service.accounts.iter().find(|first| first.home == *home).map_or(name, |first| &first.name);
        if home_object == name {
            objects.push(match home {
                RoleScope::Project(project) => {
                    object(name, Spec::kept(Project { name: project, domain_ref: admin_domain }, login))
                }
                RoleScope::Domain(domain) => object(name, Spec::kept(Domain { name: domain }, login)),
            });
        }
        let (project_ref, domain_ref) = match home {
            RoleScope::Project(_) => (Some(home_object.as_str()), None),
            RoleScope::Domain(_) => (None, Some(home_object.as_str())),
        };
        let user = User {
            name: user,
            domain_ref: domain_ref.unwrap_or(admin_domain),
            default_project_ref: project_ref,
            password_ref: &password.name,
        };
        objects.push(object(name, Spec::kept(user, login)));
        for role in roles {
            let role_ref = &role_object_name(name, role);
            let assignment = RoleAssignment { role_ref, user_ref: name, project_ref, domain_ref };
            objects.push(object(role_ref, Spec::imported(Role { name: role }, login)));
            objects.push(object(role_ref, Spec::kept(assignment, login)));
        }
    }
    for role in &service.descriptor.roles {
        let name = role_object_name(&format!("{}-role", service.name), role);
        objects.push(object(&name, Spec::kept(Role { name: role }, login)));
    }
    objects
}

fn role_object_name(prefix: &str, role: &str) -> String {
    format!("{prefix}-{}", if name::is_label(role) { role.to_owned() } else { digest::short(role) })
}

fn catalog(plane: &Plane, service: &Service, row: &CatalogRow) -> [ObjectBuilder; 3] {
    let (name, url, login) = (&service.name, &service.api.url, plane.admin.clouds);
    let endpoint = |interface, url| {
        let row = Endpoint { service_ref: name, interface, url, enabled: true };
        object(&format!("{name}-{interface}"), Spec::managed(row, login))
    };
    // Other clusters cannot reach a URL inside a target cluster.
    let internal_url = if service.cluster().is_some() { &url.public } else { &url.internal };
    let row = korc::Service { name: service.key(), service_type: &row.service_type, enabled: true };
    // The regions' endpoints share this row, because Horizon reads only the first row of each type. Deleting it would
    // delete them all.
    let row = if service.shared_identity.is_some() { Spec::kept(row, login) } else { Spec::managed(row, login) };
    [object(name, row), endpoint("internal", internal_url), endpoint("public", &url.public)]
}

fn object(name: &str, spec: Spec<impl Row>) -> ObjectBuilder {
    ObjectBuilder::custom(name, spec).stage(Stage::Identity)
}

//! What a service with a database gets: its schemas, their logins, and the Secrets with their URLs.

use k8s_openapi::api::core::v1::{self as core, KeyToPath, SecretVolumeSource, ServicePort, ServiceSpec, Volume};

use super::builder::{ObjectBuilder, named};
use super::secrets::{self, Origin};
use crate::compiler::resolve::{
    Database, DatabaseClientTls, DatabaseServer, FROM_FILE, MariaDb, Plane, PrimaryService, Service,
};
use crate::kubernetes::labels::{INSTANCE, NAME, StringMap, string_map};
use crate::kubernetes::references::{KeyRef, KindRef};
use crate::model::descriptor::{DatabaseSchema, GeneratedSecret};
use crate::platform::cert_manager::Certificate;
use crate::platform::external_secrets::TemplateMetadata;
use crate::platform::flux;
use crate::platform::mariadb::{self, Grant, OnServer, Requirements, User};
use crate::syntax::go_template::ENCODE;

/// Where the CA and the client certificate are mounted.
pub const TLS_DIRECTORY: &str = "/etc/db-tls";
/// The key of the copy of a password that is escaped for mariadb-operator.
const SQL_PASSWORD: &str = "password.sql";
/// Workloads have their password in this file, which PyMySQL reads for each new connection. The kubelet keeps it up to
/// date, so a changed password needs no restart.
const PASSWORD_FILE: &str = "my.cnf";
const PASSWORD_FILE_TEMPLATE: &str = "[client]\npassword=\"{{ .password | replace \"\\n\" \"\\n \" }}\"\n";

pub fn objects(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let Some(database) = &service.backing.database else { return Vec::new() };
    let mut objects = Vec::new();
    match &database.server {
        DatabaseServer::Managed(mariadb) => {
            for schema in &service.descriptor.databases {
                objects.extend(login_secrets(plane, service, schema, database, mariadb));
                objects.extend(schemas_and_login(service, schema, mariadb));
            }
            objects.extend(client_certificate(plane, service, database));
            objects.extend(primary_service(mariadb));
        }
        DatabaseServer::Brownfield { secret, .. } => {
            let user = format!("{{{{ .username | {ENCODE} }}}}");
            let origin = Origin::Secret { owner: &service.name, name: secret };
            for schema in &service.descriptor.databases {
                let mut templates = url_templates(service, schema, database, &user);
                templates.insert(PASSWORD_FILE.to_owned(), PASSWORD_FILE_TEMPLATE.to_owned());
                let name = service.database_url_key(schema).secret;
                objects.push(origin.external_secret(&name, &["username", "password"], templates).into());
            }
        }
    }
    objects
}

/// The password of a managed login, and the URLs that hold it.
fn login_secrets(
    plane: &Plane,
    service: &Service,
    schema: &DatabaseSchema,
    database: &Database,
    mariadb: &MariaDb,
) -> Vec<ObjectBuilder> {
    let login = schema.login_name(&service.name);
    let path = format!("openstack/{}/{}/{}/db", schema.login_name(service.key()), service.namespace, plane.name);
    let password = GeneratedSecret::password(credentials_name(&login), path);
    let (mut objects, origin) = match &mariadb.password_secret {
        Some(name) => (Vec::new(), Origin::Secret { owner: &service.name, name }),
        None => (secrets::seed(&password).into(), Origin::OpenBao { path: &password.path }),
    };
    let templates = string_map([
        ("username", login.as_str()),
        ("password", "{{ .password }}"),
        (SQL_PASSWORD, mariadb::SQL_ESCAPED_PASSWORD),
        (PASSWORD_FILE, PASSWORD_FILE_TEMPLATE),
    ]);
    let mut credentials = origin.external_secret(&password.name, &["password"], templates);
    credentials.target.template.metadata = Some(TemplateMetadata { labels: string_map([mariadb::WATCH_LABEL]) });
    objects.push(credentials.into());

    let urls = url_templates(service, schema, database, &login);
    objects.push(origin.external_secret(&service.database_url_key(schema).secret, &["password"], urls).into());
    objects
}

fn schemas_and_login(service: &Service, schema: &DatabaseSchema, mariadb: &MariaDb) -> Vec<ObjectBuilder> {
    let (login, server) = (schema.login_name(&service.name), OnServer::new(&mariadb.server.name));
    let user = User {
        password_secret_key_ref: KeyRef { name: &credentials_name(&login), key: SQL_PASSWORD },
        max_user_connections: service.max_database_connections(),
        require: service.requires_database_tls().then_some(Requirements { ssl: true }),
        server,
    };
    let mut objects = vec![ObjectBuilder::custom(&login, user)];
    for name in schema.names() {
        let object_name =
            if *name == schema.name { login.clone() } else { format!("{login}-{}", name.replace('_', "-")) };
        let database = mariadb::Database { name, character_set: "utf8", collate: "utf8_general_ci", server };
        let grant = Grant { username: &login, database: name, table: "*", privileges: &["ALL PRIVILEGES"], server };
        objects.push(ObjectBuilder::custom(&object_name, database).kept());
        objects.push(ObjectBuilder::custom(&object_name, grant));
    }
    if service.restore.is_none() {
        return objects;
    }
    // A restore may go into a new server, and the operator lets no object change its `mariaDbRef`.
    objects.into_iter().map(|object| object.annotation(&flux::policy_annotation("force"), "enabled")).collect()
}

/// The URL for Jobs, which holds the password, and the one for workloads, which names the password's file.
fn url_templates(service: &Service, schema: &DatabaseSchema, database: &Database, user: &str) -> StringMap {
    let (address, directory) = (database.server.address(), password_directory(schema));
    let for_jobs = url_template(user, &address, schema);
    let for_workloads = format!(
        "mysql+pymysql://{user}:@{address}/{}?charset=utf8&read_default_file={directory}/{PASSWORD_FILE}",
        schema.name
    );
    let mut templates = StringMap::new();
    if let Some(tls) = &database.tls {
        let options = tls_options(tls);
        let key = service.database_url_key(schema).key;
        templates.insert(format!("{key}{FROM_FILE}"), format!("{for_workloads}&{options}"));
        templates.insert(key, format!("{for_jobs}&{options}"));
    }
    templates.insert("connection".to_owned(), for_jobs);
    templates.insert(format!("connection{FROM_FILE}"), for_workloads);
    templates
}

/// The part of a URL's query that turns TLS on.
pub fn tls_options(tls: &DatabaseClientTls) -> String {
    // With `ssl_verify_cert` as well, PyMySQL would drop the files that SQLAlchemy hands it.
    let client = format!("&ssl_cert={TLS_DIRECTORY}/tls.crt&ssl_key={TLS_DIRECTORY}/tls.key");
    let client = if tls.certificate.is_some() { client.as_str() } else { "" };
    format!("ssl_ca={TLS_DIRECTORY}/ca.crt{client}&ssl_check_hostname={}", tls.verifies_host_name)
}

/// A Go template of the URL, which reads `.password`.
pub fn url_template(user: &str, address: &str, schema: &DatabaseSchema) -> String {
    format!("mysql+pymysql://{user}:{{{{ .password | {ENCODE} }}}}@{address}/{}?charset=utf8", schema.name)
}

fn primary_service(mariadb: &MariaDb) -> Option<ObjectBuilder> {
    let PrimaryService::Rendered(name) = &mariadb.service else { return None };
    let selector = string_map([(NAME, mariadb::POD_NAME), (INSTANCE, &mariadb.server.name), mariadb::PRIMARY_LABEL]);
    let port = ServicePort { name: Some("mariadb".to_owned()), port: mariadb.port.into(), ..Default::default() };
    let spec = ServiceSpec { selector: Some(selector), ports: Some(vec![port]), ..Default::default() };
    Some(ObjectBuilder::new(core::Service { metadata: named(name), spec: Some(spec), status: None }))
}

/// CobaltCore issues a certificate under this name, so forgec does too if the spec refers to it.
fn client_certificate(plane: &Plane, service: &Service, database: &Database) -> Option<ObjectBuilder> {
    let name = format!("{}-db-client", service.name);
    let issuer = KindRef { kind: "ClusterIssuer", name: &plane.settings.database.cluster_issuer };
    let is_referred_to = *database.tls.as_ref()?.certificate.as_ref()? == name;
    is_referred_to.then(|| ObjectBuilder::custom(&name, Certificate::for_client(&name, &service.name, issuer)))
}

fn credentials_name(login: &str) -> String {
    format!("{login}-db-credentials")
}

fn password_directory(schema: &DatabaseSchema) -> String {
    schema.login_name("/etc/db-password")
}

/// The path and the volume of a login's password. A managed password is in the Secret that the operator reads too.
pub fn password_volume(service: &Service, schema: &DatabaseSchema) -> (String, Volume) {
    let name = match service.managed_database() {
        Some(_) => credentials_name(&schema.login_name(&service.name)),
        None => service.database_url_key(schema).secret,
    };
    let file = KeyToPath { key: PASSWORD_FILE.to_owned(), path: PASSWORD_FILE.to_owned(), mode: None };
    let secret = SecretVolumeSource {
        secret_name: Some(name),
        items: Some(vec![file]),
        default_mode: Some(0o440),
        optional: None,
    };
    (password_directory(schema), Volume { secret: Some(secret), ..Default::default() })
}

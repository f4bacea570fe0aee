//! What "has a database" yields: the schema, its login, and the Secret with its URL.

use k8s_openapi::api::core::v1::{KeyToPath, SecretVolumeSource, Volume};
use serde_json::json;

use super::draft::Draft;
use super::pod::{INSTANCE, NAME};
use super::secrets::{self, Origin};
use crate::descriptor::{DatabaseSchema, GeneratedSecret};
use crate::go_template::ENCODE;
use crate::resolve::{DatabaseServer, FROM_FILE, MariaDb, Plane, PrimaryService, Service};
use crate::spec::TlsMode;

pub const MARIADB_API: &str = "k8s.mariadb.com/v1alpha1";
/// Where the CA and the client certificate are mounted.
pub const TLS_DIRECTORY: &str = "/etc/db-tls";
/// The operator pastes a login's password between single quotes, so it reads a copy that is escaped for that.
const SQL_PASSWORD: &str = "password.sql";
const SQL_ESCAPED: &str = r"{{ .password | replace `\` `\\` | replace `'` `''` }}";
/// Workloads have their password in this file, which PyMySQL reads for each new connection. The kubelet keeps it up to
/// date, so a changed password needs no restart.
const PASSWORD_FILE: &str = "my.cnf";
const CLIENT_OPTIONS: &str = "[client]\npassword=\"{{ .password | replace \"\\n\" \"\\n \" }}\"\n";

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let Some(server) = &service.database else { return Vec::new() };
    let for_schema = |schema| match server {
        DatabaseServer::Managed(mariadb) => managed(plane, service, schema, server, mariadb),
        DatabaseServer::Brownfield { secret, .. } => {
            let user = format!("{{{{ .username | {ENCODE} }}}}");
            vec![connection(
                service,
                schema,
                server,
                &user,
                &Origin::Given { owner: &service.name, secret },
                &["username", "password"],
            )]
        }
    };
    let mut drafts: Vec<_> = service.descriptor.databases.iter().flat_map(for_schema).collect();
    if let DatabaseServer::Managed(mariadb) = server {
        drafts.extend(client_certificate(plane, service));
        drafts.extend(primary_service(mariadb));
    }
    drafts
}

/// The operator gives this label to one pod of each server, with or without Galera.
fn primary_service(mariadb: &MariaDb) -> Option<Draft> {
    let PrimaryService::Rendered(name) = &mariadb.service else { return None };
    let selector = json!({NAME: "mariadb", INSTANCE: mariadb.server.name, "k8s.mariadb.com/role": "primary"});
    let spec = json!({"selector": selector, "ports": [{"name": "mariadb", "port": mariadb.port}]});
    Some(Draft::custom("v1", "Service", name, spec))
}

/// The certificate that CobaltCore issues, if the spec refers to it.
fn client_certificate(plane: &Plane, service: &Service) -> Option<Draft> {
    let name = format!("{}-db-client", service.name);
    service.database_tls.as_ref().filter(|tls| tls.client_cert_secret_ref.name == name)?;
    let spec = json!({
        "secretName": name,
        "commonName": service.name,
        "usages": ["digital signature", "key encipherment", "client auth"],
        "issuerRef": {"kind": "ClusterIssuer", "name": plane.settings.database.cluster_issuer},
    });
    Some(Draft::custom("cert-manager.io/v1", "Certificate", &name, spec))
}

fn managed(
    plane: &Plane,
    service: &Service,
    schema: &DatabaseSchema,
    server: &DatabaseServer,
    mariadb: &MariaDb,
) -> Vec<Draft> {
    let login = schema.login_name(&service.name);
    let path = format!("openstack/{}/{}/{}/db", schema.login_name(service.key()), service.namespace, plane.name);
    let password = GeneratedSecret::password(credentials_name(&login), path);
    let generated = Origin::OpenBao { path: &password.path };
    let origin =
        mariadb.password_secret.as_ref().map_or(generated, |secret| Origin::Given { owner: &service.name, secret });

    let mut credentials = secrets::external(
        &password.name,
        &origin,
        &["password"],
        json!({"username": login, "password": "{{ .password }}", SQL_PASSWORD: SQL_ESCAPED, PASSWORD_FILE: CLIENT_OPTIONS}),
    );
    // The operator then applies a changed password at once.
    credentials.body["spec"]["target"]["template"]["metadata"] = json!({"labels": {"k8s.mariadb.com/watch": ""}});

    let sql = |kind, name: &str, mut spec: serde_json::Value| {
        spec["mariaDbRef"] = json!({"name": mariadb.server.name});
        // The operator's default is to drop what is pruned.
        spec["cleanupPolicy"] = "Skip".into();
        let mut draft = Draft::custom(MARIADB_API, kind, name, spec);
        // A restore may go into a new server, and the operator lets no object change its `mariaDbRef`.
        if service.restore.is_some() {
            draft.body["metadata"]["annotations"] = json!({"kustomize.toolkit.fluxcd.io/force": "enabled"});
        }
        draft
    };
    let user = json!({
        "passwordSecretKeyRef": {"name": password.name, "key": SQL_PASSWORD},
        "maxUserConnections": service.connection_cap(),
    });
    let mut drafts = if mariadb.password_secret.is_some() { Vec::new() } else { secrets::seed(&password) };
    drafts.extend([
        credentials,
        connection(service, schema, server, &login, &origin, &["password"]),
        sql("User", &login, user),
    ]);
    for name in schema.names() {
        let object = if *name == schema.name { login.clone() } else { format!("{login}-{}", name.replace('_', "-")) };
        let grant = json!({"username": login, "database": name, "table": "*", "privileges": ["ALL PRIVILEGES"]});
        drafts.push(
            sql("Database", &object, json!({"name": name, "characterSet": "utf8", "collate": "utf8_general_ci"}))
                .kept(),
        );
        drafts.push(sql("Grant", &object, grant));
    }
    drafts
}

/// A Go template of the URL, over `.password`.
pub fn url(user: &str, address: &str, schema: &DatabaseSchema) -> String {
    format!("mysql+pymysql://{user}:{{{{ .password | {ENCODE} }}}}@{address}/{}?charset=utf8", schema.name)
}

fn credentials_name(login: &str) -> String {
    format!("{login}-db-credentials")
}

fn password_directory(schema: &DatabaseSchema) -> String {
    schema.login_name("/etc/db-password")
}

/// The path and the volume of a login's password. A managed one is in the Secret that the operator follows too.
pub fn password_volume(service: &Service, schema: &DatabaseSchema) -> (String, Volume) {
    let name = match service.database {
        Some(DatabaseServer::Managed(_)) => credentials_name(&schema.login_name(&service.name)),
        _ => service.connection_key(schema).secret,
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

fn connection(
    service: &Service,
    schema: &DatabaseSchema,
    server: &DatabaseServer,
    user: &str,
    origin: &Origin,
    keys: &[&str],
) -> Draft {
    let (address, directory) = (server.address(), password_directory(schema));
    let for_jobs = url(user, &address, schema);
    let for_workloads = format!(
        "mysql+pymysql://{user}:@{address}/{}?charset=utf8&read_default_file={directory}/{PASSWORD_FILE}",
        schema.name
    );
    let mut template = json!({"connection": for_jobs, format!("connection{FROM_FILE}"): for_workloads});
    let target = service.connection_key(schema);
    if let Some(tls) = &service.database_tls {
        // Given `ssl_verify_cert` as well, PyMySQL would drop the three files that SQLAlchemy hands it.
        let files =
            format!("ssl_ca={TLS_DIRECTORY}/ca.crt&ssl_cert={TLS_DIRECTORY}/tls.crt&ssl_key={TLS_DIRECTORY}/tls.key");
        let options = format!("{files}&ssl_check_hostname={}", tls.mode == TlsMode::VerifyFull);
        template[&target.key] = format!("{for_jobs}&{options}").into();
        template[format!("{}{FROM_FILE}", target.key)] = format!("{for_workloads}&{options}").into();
    }
    if matches!(server, DatabaseServer::Brownfield { .. }) {
        template[PASSWORD_FILE] = CLIENT_OPTIONS.into();
    }
    secrets::external(&target.secret, origin, keys, template)
}

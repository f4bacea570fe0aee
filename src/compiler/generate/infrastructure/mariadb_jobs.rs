//! The Jobs that check a MariaDB, and that do what its operator leaves undone.

use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec, Volume};

use super::mariadb::{member_hosts, pod_security, root_password};
use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::generate::pods::parts;
use crate::compiler::resolve::{MariaDb, Plane, Server, tls_name};
use crate::kubernetes::object::Lifecycle;
use crate::model::descriptor::SecretKey;

const CA_DIRECTORY: &str = "/etc/ca";

pub fn jobs(plane: &Plane, database: &MariaDb) -> Vec<ObjectBuilder> {
    let mut jobs = vec![root_check(plane, database)];
    if database.has_planes_certificate() {
        jobs.push(tls_check(plane, database));
        jobs.extend(plain_logins(plane, database));
    }
    jobs
}

/// A server whose volumes hold data never gets ready with a new root password. This Job reports that, and no stage that
/// generates a key starts before it has passed.
fn root_check(plane: &Plane, database: &MariaDb) -> ObjectBuilder {
    let (host, port) = (any_member(&database.server), database.port.to_string());
    let path = root_password(&database.server).path;
    let command = ["bash", "-c", include_str!("root_check.sh"), "root_check.sh", &host, &port, &path];
    job(plane, database, "root-check", &command, None)
}

/// A MariaDB's status does not say which spec it describes, so Flux may take it for ready before it has restarted with
/// the plane's certificate. This Job asks the members themselves.
fn tls_check(plane: &Plane, database: &MariaDb) -> ObjectBuilder {
    let (ca_file, port) = (format!("{CA_DIRECTORY}/ca.crt"), database.port.to_string());
    let members = member_hosts(&database.server);
    let mut command = vec!["bash", "-c", include_str!("tls_check.sh"), "tls_check.sh", &ca_file, &port];
    command.extend(members.iter().map(String::as_str));
    let ca = SecretKey::new(&tls_name(&database.server.name), "ca.crt");
    job(plane, database, "tls-check", &command, Some(&ca))
}

/// The operator can make a login require TLS, but it never lifts that requirement. This Job lifts it on the way back
/// from the mode `Required`, before the services stop using TLS.
fn plain_logins(plane: &Plane, database: &MariaDb) -> Option<ObjectBuilder> {
    let server = &database.server;
    let mut accounts = Vec::new();
    for service in plane.services.iter().filter(|service| service.namespace == server.namespace) {
        let is_client = service.managed_database().is_some_and(|its| its.server.name == server.name);
        if is_client && service.database_tls().is_none() {
            let logins = service.descriptor.databases.iter().map(|schema| schema.login_name(&service.name));
            accounts.extend(logins.map(|login| format!("'{login}'@'%'")));
        }
    }
    if accounts.is_empty() {
        return None;
    }
    let (host, port) = (any_member(server), database.port.to_string());
    let statement = format!("ALTER USER IF EXISTS {} REQUIRE NONE", accounts.join(", "));
    let command = ["bash", "-c", include_str!("plain_logins.sh"), "plain_logins.sh", &host, &port, &statement];
    Some(job(plane, database, "plain-logins", &command, None))
}

/// This name leads to the members even while they are not ready.
fn any_member(server: &Server) -> String {
    format!("{}-internal.{}.svc", server.name, server.namespace)
}

/// A Job that runs `command` with root's password until it succeeds.
fn job(plane: &Plane, database: &MariaDb, name: &str, command: &[&str], ca: Option<&SecretKey>) -> ObjectBuilder {
    let server = &database.server;
    let root = root_password(server);
    let container = Container {
        name: "check".to_owned(),
        image: Some(plane.settings.images.servers.mariadb().to_owned()),
        command: Some(parts::escape_command(command)),
        env: Some(vec![parts::secret_variable("MYSQL_PWD", &SecretKey::new(&root.name, &root.key))]),
        volume_mounts: ca.map(|_| vec![parts::read_only_mount("ca", CA_DIRECTORY)]),
        resources: Some(parts::small_requirements()),
        security_context: Some(parts::restricted()),
        ..Default::default()
    };
    let volume = |ca| Volume { name: "ca".to_owned(), ..parts::projected(vec![parts::secret_file(ca, "ca.crt")]) };
    let pod = PodSpec {
        containers: vec![container],
        volumes: ca.map(|ca| vec![volume(ca)]),
        // Each restart reads the Secret again.
        restart_policy: Some("OnFailure".to_owned()),
        termination_grace_period_seconds: Some(1),
        security_context: Some(pod_security()),
        ..parts::isolated(&server.footprint.placement)
    };
    let template = PodTemplateSpec { metadata: None, spec: Some(pod) };
    let spec = JobSpec { backoff_limit: Some(1_000_000), template, ..Default::default() };
    let job = Job { metadata: named(&format!("{}-{name}", server.name)), spec: Some(spec), status: None };
    ObjectBuilder::new(job).lifecycle(Lifecycle::Immutable)
}

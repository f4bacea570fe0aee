//! The Jobs that keep a stage from getting ready while its MariaDB cannot serve the plane.

use k8s_openapi::api::batch::v1::{Job, JobSpec};
use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec, Volume};

use super::mariadb::{member_hosts, pod_security, root_password};
use crate::compiler::generate::builder::{ObjectBuilder, named};
use crate::compiler::generate::pods::parts;
use crate::compiler::resolve::{MariaDb, Plane, tls_name};
use crate::kubernetes::object::Lifecycle;
use crate::model::descriptor::SecretKey;

const CA_DIRECTORY: &str = "/etc/ca";

pub fn jobs(plane: &Plane, database: &MariaDb) -> Vec<ObjectBuilder> {
    let mut jobs = vec![root_check(plane, database)];
    if database.has_planes_certificate() {
        jobs.push(tls_check(plane, database));
    }
    jobs
}

/// A server whose volumes hold data never gets ready with a new root password. This Job reports that, and no stage that
/// generates a key starts before it has passed.
fn root_check(plane: &Plane, database: &MariaDb) -> ObjectBuilder {
    let (server, port) = (&database.server, database.port.to_string());
    let host = format!("{}-internal.{}.svc", server.name, server.namespace);
    let path = root_password(server).path;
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

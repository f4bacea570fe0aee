//! Makes the pods that call an API trust the plane's CA, as well as the CAs of their image.
//!
//! The CAs are set through environment variables, so that no client library needs an option of its own.

use k8s_openapi::api::core::v1::{Container, ExecAction, PodSpec, Probe, Volume, VolumeMount};

use super::{parts, proxy};
use crate::compiler::generate::connections;
use crate::compiler::generate::plan::{Controller, PlannedPod, ServicePlan};
use crate::compiler::resolve::{Plane, Service};
use crate::model::descriptor::SecretKey;

const NAME: &str = "trust";
const SOURCES: &str = "plane-ca";
/// `trust.sh` names these paths too.
const SOURCE_DIRECTORY: &str = "/etc/plane-ca";
const DIRECTORY: &str = "/etc/trust";
const CERTIFICATES: &str = "/etc/trust/certs";

pub fn add(plan: &mut ServicePlan) {
    let (plane, service) = (plan.plane, plan.service);
    if !plane.tls.mode.is_offered() {
        return;
    }
    for controller in &mut plan.controllers {
        let keeps_running = matches!(controller, Controller::Deployment(..) | Controller::DaemonSet(_));
        let Some(template) = controller.template_mut() else { continue };
        let component = PlannedPod::of(template).and_then(|pod| pod.component);
        if component.is_some_and(|component| connections::calls_an_api(plane, service, component))
            && let Some(pod) = &mut template.spec
        {
            add_to(pod, plane, service, keeps_running);
        }
    }
}

fn add_to(pod: &mut PodSpec, plane: &Plane, service: &Service, keeps_running: bool) {
    let variables = [
        ("REQUESTS_CA_BUNDLE", CERTIFICATES),
        ("SSL_CERT_DIR", CERTIFICATES),
        // Node.js takes only a file.
        ("NODE_EXTRA_CA_CERTS", &format!("{SOURCE_DIRECTORY}/plane.crt")),
    ];
    let init_containers = pod.init_containers.get_or_insert_default();
    for container in init_containers.iter_mut().chain(&mut pod.containers).filter(|other| other.name != proxy::NAME) {
        let env = container.env.get_or_insert_default();
        for (name, value) in variables {
            if env.iter().all(|variable| variable.name != name) {
                env.push(parts::text_variable(name, value));
            }
        }
        let mounts = [parts::read_only_mount(NAME, DIRECTORY), parts::read_only_mount(SOURCES, SOURCE_DIRECTORY)];
        container.volume_mounts.get_or_insert_default().extend(mounts);
    }
    init_containers.insert(0, container(plane, service, keeps_running));

    let mut sources = vec![parts::secret_file(&plane.tls.ca, "plane.crt")];
    if let Some(secret) = service.identity_ca_secret() {
        sources.push(parts::secret_file(&SecretKey::new(&secret, "ca.crt"), "identity.crt"));
    }
    pod.volumes.get_or_insert_default().extend([
        Volume { name: NAME.to_owned(), ..parts::empty_dir() },
        Volume { name: SOURCES.to_owned(), ..parts::projected(sources) },
    ]);
}

/// In a pod that keeps running, the container does too, so that the pod follows a change of CA.
fn container(plane: &Plane, service: &Service, keeps_running: bool) -> Container {
    // The script needs OpenSSL, which every image of OpenStack has. A follower, such as a compute pool, runs such an image.
    let is_follower = service.folder.follows().is_some();
    let image_source = if is_follower { service } else { plane.python_image_source(service).unwrap_or(service) };
    let software = &image_source.software;
    let command = ["sh", "-c", include_str!("trust.sh"), "trust.sh", if keeps_running { "follow" } else { "once" }];
    let has_written = ExecAction { command: Some(["test", "-e", CERTIFICATES].map(str::to_owned).into()) };
    let started = Probe {
        exec: Some(has_written),
        period_seconds: Some(1),
        timeout_seconds: Some(10),
        failure_threshold: Some(300),
        ..Default::default()
    };
    let output = VolumeMount { read_only: None, ..parts::read_only_mount(NAME, DIRECTORY) };
    Container {
        name: NAME.to_owned(),
        image: Some(software.image.clone()),
        image_pull_policy: Some(software.pull_policy.name()),
        command: Some(parts::escape_command(&command)),
        volume_mounts: Some(vec![output, parts::read_only_mount(SOURCES, SOURCE_DIRECTORY)]),
        resources: Some(parts::small_requirements()),
        security_context: Some(parts::restricted()),
        restart_policy: keeps_running.then(|| "Always".to_owned()),
        startup_probe: keeps_running.then_some(started),
        ..Default::default()
    }
}

//! The Deployment that carries a service's messages between the shared virtual host and its own, while its pods move.

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::api::core::v1::{Container, ExecAction, Probe};

use super::parts;
use super::template::PodBuilder;
use crate::compiler::generate::builder::named;
use crate::compiler::generate::plan::{Controller, ServicePlan};
use crate::compiler::resolve::{Broker, Service, SettingValue};
use crate::kubernetes::labels::{COMPONENT, selector, string_map};
use crate::kubernetes::object::Stage;
use crate::model::descriptor::{ConfigFormat, Pod};
use crate::model::scripts::{self, variables};
use crate::model::{BrokerLogins, managed};

pub const BRIDGE: &str = "broker-bridge";
const READY_FILE: &str = "/tmp/ready";

/// The bridge is in the stage that the rollout waits for. A follower uses its leader's.
pub fn add(plan: &mut ServicePlan) {
    let service = plan.service;
    let is_moving = service.backing.broker.as_ref().is_some_and(|broker| broker.logins() == BrokerLogins::Moving);
    if !is_moving || service.folder.follows().is_some() {
        return;
    }
    let plain_pod = Pod::default();
    let mut pod = PodBuilder::new(service, &plain_pod).scripts();
    pod.set_secret(variables::SHARED_BROKER_URL, &Broker::shared_url_key(&service.name));
    pod.set_secret(variables::OWN_BROKER_URL, &Broker::own_url_key(&service.name));
    let is_ready = ExecAction { command: Some(["test", "-e", READY_FILE].map(str::to_owned).into()) };
    let script = format!("{}/broker_bridge.py", scripts::DIRECTORY);
    let container = Container {
        name: BRIDGE.to_owned(),
        command: Some(["python3", &script, &exchange(service), READY_FILE].map(str::to_owned).into()),
        readiness_probe: Some(Probe { exec: Some(is_ready), period_seconds: Some(2), ..Default::default() }),
        ..Default::default()
    };
    let footprint = &service.sizing.jobs;
    let spec = DeploymentSpec {
        replicas: Some(1),
        selector: selector(string_map([(managed::SERVICE, service.name.as_str()), (COMPONENT, BRIDGE)])),
        template: pod.build(
            string_map([(COMPONENT, BRIDGE)]),
            &footprint.resources,
            container,
            parts::placed(&footprint.placement),
        ),
        ..Default::default()
    };
    let deployment =
        Deployment { metadata: named(&format!("{}-{BRIDGE}", service.name)), spec: Some(spec), status: None };
    plan.controllers.push(Controller::Deployment(Stage::Migrate, deployment.into()));
}

/// The exchange through which the service's programs call each other.
fn exchange(service: &Service) -> String {
    let mut settings = service.config.shared.iter().flat_map(|file| file.settings(ConfigFormat::Oslo));
    let configured = settings.find_map(|(section, option, setting)| match &setting.value {
        SettingValue::Literal(value) if (section, option) == ("DEFAULT", "control_exchange") => value.as_str(),
        _ => None,
    });
    configured.or(service.descriptor.queues.exchange.as_deref()).unwrap_or(service.key()).to_owned()
}

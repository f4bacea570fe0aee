//! A workload's Deployment and what surrounds it: Service, disruption budget, autoscaler and route.

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec, DeploymentStrategy, RollingUpdateDeployment};
use k8s_openapi::api::core::v1::{
    self as core, Container, ContainerPort, HTTPGetAction, HTTPHeader, Lifecycle, LifecycleHandler, PodSpec, Probe,
    ServicePort, ServiceSpec, SleepAction, TCPSocketAction, TopologySpreadConstraint,
};
use k8s_openapi::api::policy::v1::{PodDisruptionBudget, PodDisruptionBudgetSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;
use serde_json::json;

use super::draft::{Draft, named, texts};
use super::pod::{COMPONENT, INSTANCE, NAME, PodBuilder};
use super::{access, autoscaler};
use crate::descriptor::{API, Workload};
use crate::object::Stage;
use crate::resolve::{Plane, Scale, Service, Size};
use crate::spec::Gateway;

/// How long a pod keeps serving after it is told to stop, while proxies learn that it is going.
const DRAIN_SECONDS: i64 = 5;

struct Parts<'a> {
    service: &'a Service<'a>,
    key: &'a str,
    name: String,
    workload: &'a Workload,
    size: &'a Size,
}

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for ((key, workload), size) in service.descriptor.workloads.iter().zip(service.sizes.values()) {
        let parts = Parts { service, key, name: service.workload_name(key), workload, size };
        let mut served = vec![parts.deployment(plane), parts.service(), parts.disruption_budget()];
        served.extend(autoscaler::draft(&parts.name, &size.scale));
        served.extend(service.gateway.filter(|_| key == API).map(|gateway| parts.route(gateway)));
        drafts.extend(served.into_iter().map(|draft| draft.stage(Stage::Serve)));
        if !workload.pod.access.is_empty() {
            drafts.extend(access::drafts(&parts.name, &workload.pod.access));
        }
    }
    drafts
}

impl Parts<'_> {
    fn labels(&self) -> BTreeMap<String, String> {
        texts([(NAME, self.service.key()), (INSTANCE, &self.service.name), (COMPONENT, self.key)])
    }

    /// A Deployment's selector cannot change, so it is CobaltCore's, which names a component only among several.
    fn selector(&self) -> LabelSelector {
        let mut labels = self.labels();
        if self.service.descriptor.workloads.len() == 1 {
            labels.remove(COMPONENT);
        }
        LabelSelector { match_labels: Some(labels), match_expressions: None }
    }

    fn deployment(&self, plane: &Plane) -> Draft {
        let spread = |key: &str| TopologySpreadConstraint {
            topology_key: key.to_owned(),
            max_skew: 1,
            when_unsatisfiable: "ScheduleAnyway".to_owned(),
            label_selector: Some(self.selector()),
            ..Default::default()
        };
        let spec = PodSpec {
            topology_spread_constraints: Some(vec![
                spread("topology.kubernetes.io/zone"),
                spread("kubernetes.io/hostname"),
            ]),
            termination_grace_period_seconds: Some(30),
            ..Default::default()
        };
        let extras = &self.workload.pod;
        let pod =
            PodBuilder::new(self.service, extras).secret_options(|_| true).access(plane, &self.name, &extras.access);
        Draft::new(Deployment {
            metadata: named(&self.name),
            spec: Some(DeploymentSpec {
                // Flux would reset the autoscaler's number on every apply.
                replicas: if let Scale::Fixed(replicas) = self.size.scale { Some(replicas) } else { None },
                selector: self.selector(),
                strategy: Some(DeploymentStrategy {
                    type_: Some("RollingUpdate".to_owned()),
                    rolling_update: Some(RollingUpdateDeployment {
                        max_surge: Some(Int(1)),
                        max_unavailable: Some(Int(0)),
                    }),
                }),
                template: pod.finish(self.labels(), &self.size.resources, self.container(), spec),
                ..Default::default()
            }),
            status: None,
        })
    }

    fn container(&self) -> Container {
        let Workload { port, health, health_host, .. } = self.workload;
        let port = i32::from(*port);
        let http = HTTPGetAction {
            path: Some(health.clone()),
            port: Int(port),
            http_headers: health_host.clone().map(|value| vec![HTTPHeader { name: "Host".to_owned(), value }]),
            ..Default::default()
        };
        let probe = |period, failures| Probe {
            period_seconds: Some(period),
            timeout_seconds: Some(10),
            failure_threshold: Some(failures),
            ..Default::default()
        };
        let drain = LifecycleHandler { sleep: Some(SleepAction { seconds: DRAIN_SECONDS }), ..Default::default() };
        Container {
            name: self.workload.container.clone().unwrap_or_else(|| format!("{}-{}", self.service.key(), self.key)),
            command: Some(self.uwsgi()),
            ports: Some(vec![ContainerPort {
                container_port: port,
                protocol: Some("TCP".to_owned()),
                ..Default::default()
            }]),
            startup_probe: Some(Probe { http_get: Some(http.clone()), ..probe(2, 150) }),
            readiness_probe: Some(Probe { http_get: Some(http), ..probe(10, 3) }),
            // Busy workers answer HTTP late, and restarting them would only add to the load.
            liveness_probe: Some(Probe {
                tcp_socket: Some(TCPSocketAction { port: Int(port), host: None }),
                ..probe(20, 3)
            }),
            lifecycle: Some(Lifecycle { pre_stop: Some(drain), ..Default::default() }),
            ..Default::default()
        }
    }

    fn uwsgi(&self) -> Vec<String> {
        let Workload { wsgi, port, uwsgi, .. } = self.workload;
        let common = [
            "uwsgi",
            &format!("--http=:{port}"),
            &format!("--module={wsgi}"),
            &format!("--processes={}", self.size.processes),
            &format!("--threads={}", self.size.threads),
            "--master",
            "--lazy-apps",
            "--need-app",
            "--http-keepalive",
            // On SIGTERM uWSGI would reload. With these it finishes its requests and exits.
            "--die-on-term",
            "--hook-master-start=unix_signal:15 gracefully_kill_them_all",
            "--shutdown-sockets",
            // It allocates memory for each descriptor that the limit allows, and containers have a huge one.
            "--max-fd=65536",
            "--buffer-size=65535",
            "--log-master",
            "--threaded-logger",
            "--log-format=%(method) %(uri) => %(status), %(rsize) bytes in %(msecs) ms",
        ];
        common.into_iter().map(str::to_owned).chain(uwsgi.iter().cloned()).collect()
    }

    fn service(&self) -> Draft {
        let port = i32::from(self.workload.port);
        let port =
            ServicePort { port, target_port: Some(Int(port)), protocol: Some("TCP".to_owned()), ..Default::default() };
        let spec = ServiceSpec { selector: Some(self.labels()), ports: Some(vec![port]), ..Default::default() };
        Draft::new(core::Service { metadata: named(&self.name), spec: Some(spec), status: None })
    }

    fn disruption_budget(&self) -> Draft {
        let not_a_job = LabelSelectorRequirement {
            key: "batch.kubernetes.io/job-name".to_owned(),
            operator: "DoesNotExist".to_owned(),
            values: None,
        };
        // A lone pod must be evictable, or it would block every drain of its node.
        let lone = self.size.scale.fewest() == 1;
        let spec = PodDisruptionBudgetSpec {
            selector: Some(LabelSelector { match_expressions: Some(vec![not_a_job]), ..self.selector() }),
            min_available: (!lone).then_some(Int(1)),
            max_unavailable: lone.then_some(Int(1)),
            ..Default::default()
        };
        Draft::new(PodDisruptionBudget { metadata: named(&self.name), spec: Some(spec), status: None })
    }

    fn route(&self, gateway: &Gateway) -> Draft {
        let spec = json!({
            "parentRefs": [gateway.parent_ref],
            "hostnames": [gateway.hostname],
            "rules": [{
                "matches": [{"path": {"type": "PathPrefix", "value": gateway.path.as_deref().unwrap_or("/")}}],
                "backendRefs": [{"name": self.name, "port": self.workload.port}],
                "timeouts": self.workload.request_timeout.as_ref().map(|timeout| json!({"request": timeout})),
            }],
        });
        let mut draft = Draft::custom("gateway.networking.k8s.io/v1", "HTTPRoute", &self.name, spec);
        draft.body["metadata"]["annotations"] = json!(gateway.annotations);
        draft
    }
}

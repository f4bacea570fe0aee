//! The container of a workload: its command, its probes, and how it stops.

use k8s_openapi::api::core::v1::{
    Container, ContainerPort, ExecAction, HTTPGetAction, HTTPHeader, Lifecycle, LifecycleHandler, Probe, SleepAction,
    TCPSocketAction,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;

use crate::descriptor::Workload;
use crate::resolve::Size;

/// How long a pod keeps serving after it is told to stop, while proxies learn that it is going.
const DRAIN_SECONDS: i64 = 5;

pub fn container(name: String, workload: &Workload, size: &Size) -> Container {
    let command = workload.wsgi.as_ref().map_or_else(|| workload.command.clone(), |wsgi| uwsgi(wsgi, workload, size));
    let probe = |period, failures| Probe {
        period_seconds: Some(period),
        timeout_seconds: Some(10),
        failure_threshold: Some(failures),
        ..Default::default()
    };
    let started =
        |command: &Vec<String>| Probe { exec: Some(ExecAction { command: Some(command.clone()) }), ..probe(5, 120) };
    let container = Container {
        name,
        command: Some([workload.launcher.clone(), command].concat()),
        startup_probe: workload.started.as_ref().map(started),
        ..Default::default()
    };
    let Some(port) = workload.port.map(i32::from) else { return container };

    let tcp = TCPSocketAction { port: Int(port), host: None };
    let http = workload.health.as_ref().map(|path| HTTPGetAction {
        path: Some(path.clone()),
        port: Int(port),
        http_headers: workload.health_host.clone().map(|value| vec![HTTPHeader { name: "Host".to_owned(), value }]),
        ..Default::default()
    });
    let answers = |probe| Probe { http_get: http.clone(), tcp_socket: http.is_none().then(|| tcp.clone()), ..probe };
    let drain = LifecycleHandler { sleep: Some(SleepAction { seconds: DRAIN_SECONDS }), ..Default::default() };
    Container {
        ports: Some(vec![ContainerPort {
            container_port: port,
            protocol: Some("TCP".to_owned()),
            ..Default::default()
        }]),
        startup_probe: Some(answers(probe(2, 150))),
        readiness_probe: Some(answers(probe(10, 3))),
        // Busy workers answer HTTP late, and restarting them would only add to the load.
        liveness_probe: Some(Probe { tcp_socket: Some(tcp.clone()), ..probe(20, 3) }),
        lifecycle: Some(Lifecycle { pre_stop: Some(drain), ..Default::default() }),
        ..container
    }
}

fn uwsgi(module: &str, workload: &Workload, size: &Size) -> Vec<String> {
    let common = [
        "uwsgi",
        &format!("--http=:{}", workload.port.unwrap_or_default()),
        &format!("--module={module}"),
        &format!("--processes={}", size.processes),
        &format!("--threads={}", size.threads),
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
    common.into_iter().map(str::to_owned).chain(workload.uwsgi.iter().cloned()).collect()
}

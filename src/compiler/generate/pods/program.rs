//! The container of a workload: its command, its probes, and how it stops.

use k8s_openapi::api::core::v1::{
    Container, ExecAction, HTTPGetAction, HTTPHeader, Lifecycle, LifecycleHandler, Probe, SleepAction, TCPSocketAction,
};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString::Int;

use super::parts;
use crate::compiler::resolve::Size;
use crate::model::descriptor::{Sidecar, Workload};
use crate::model::{PullPolicy, Resources};
use crate::syntax::scalar::duration;

/// How long a pod keeps serving after it is told to stop, while proxies learn that it is going.
const DRAIN_SECONDS: i64 = 5;
/// uWSGI has no way to say "for ever", so it gets a day.
const NO_TIMEOUT: i64 = 86_400;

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
        ports: Some(vec![parts::tcp_port(port)]),
        startup_probe: container.startup_probe.clone().or_else(|| Some(answers(probe(2, 150)))),
        // Busy workers answer HTTP late. To restart them, or to send their share to the others, would add to the load.
        readiness_probe: Some(Probe { tcp_socket: Some(tcp.clone()), ..probe(10, 3) }),
        liveness_probe: Some(Probe { tcp_socket: Some(tcp.clone()), ..probe(20, 3) }),
        lifecycle: Some(Lifecycle { pre_stop: Some(drain), ..Default::default() }),
        ..container
    }
}

/// An init container that takes what it does not say from `main`. With `restartPolicy` it runs until `main` has ended.
pub fn sidecar(name: &str, sidecar: &Sidecar, resources: &Resources, main: &Container) -> Container {
    let mounts = main.volume_mounts.iter().flatten();
    let mounts = mounts.filter(|mount| sidecar.mounts.as_ref().is_none_or(|wanted| wanted.contains(&mount.name)));
    let own_policy = sidecar.pull_policy.map(PullPolicy::name);
    Container {
        name: name.to_owned(),
        command: Some(parts::escape_command(&sidecar.command)),
        image: sidecar.image.clone().or_else(|| main.image.clone()),
        image_pull_policy: own_policy.or_else(|| main.image_pull_policy.clone()),
        env: main.env.clone().filter(|_| sidecar.image.is_none()),
        volume_mounts: Some(mounts.cloned().collect()),
        resources: Some(parts::requirements(resources)),
        restart_policy: (!sidecar.init).then(|| "Always".to_owned()),
        security_context: main.security_context.clone(),
        ..Default::default()
    }
}

fn uwsgi(module: &str, workload: &Workload, size: &Size) -> Vec<String> {
    let request_seconds = duration::parse(workload.request_timeout()).map_or(NO_TIMEOUT, |timeout| timeout.as_secs());
    let common = [
        "uwsgi",
        &format!(
            "--http={}",
            workload.bind.clone().unwrap_or_else(|| format!(":{}", workload.port.unwrap_or_default()))
        ),
        &format!("--module={module}"),
        &format!("--processes={}", size.processes),
        &format!("--threads={}", size.threads),
        "--master",
        "--lazy-apps",
        "--need-app",
        // With keep-alive, uWSGI hangs up unannounced after a 204 or a chunked upload, and a proxy's next request fails.
        "--add-header=Connection: close",
        // On SIGTERM uWSGI would reload. With these it finishes its requests and exits.
        "--die-on-term",
        "--hook-master-start=unix_signal:15 gracefully_kill_them_all",
        "--shutdown-sockets",
        // It would end a request after a minute, in a running pod and in one that is stopping.
        &format!("--http-timeout={request_seconds}"),
        &format!("--reload-mercy={}", workload.grace_seconds()),
        &format!("--worker-reload-mercy={}", workload.grace_seconds()),
        // It allocates memory for each descriptor that the limit allows, and containers have a huge one.
        "--max-fd=65536",
        "--buffer-size=65535",
        "--log-master",
        // It would cut a traceback off after 8 KiB.
        "--log-master-bufsize=65536",
        "--threaded-logger",
        "--log-format=%(method) %(uri) => %(status), %(rsize) bytes in %(msecs) ms",
    ];
    common.into_iter().map(str::to_owned).chain(workload.uwsgi.iter().cloned()).collect()
}

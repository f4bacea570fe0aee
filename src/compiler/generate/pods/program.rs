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

/// How long a pod keeps serving after it is told to stop. This gives proxies time to stop sending it requests.
const DRAIN_SECONDS: i64 = 5;
/// uWSGI has no value for an unlimited timeout, so it gets one day.
const NO_TIMEOUT: i64 = 86_400;
const TEXT_LOG: &str = "%(method) %(uri) => %(status), %(rsize) bytes in %(msecs) ms";
const JSON_LOG: &str = r#"{"name": "uwsgi", "method": "%(json_method)", "uri": "%(json_uri)", "status": %(status), "bytes": %(rsize), "ms": %(msecs)}"#;

/// What the plane's settings change about a program that uWSGI serves.
pub struct Serving {
    pub address: String,
    /// A file that is loaded in place of the workload's module.
    pub wsgi_file: Option<String>,
    pub logs_json: bool,
}

pub fn container(name: String, workload: &Workload, size: &Size, serving: &Serving) -> Container {
    let command = match &workload.wsgi {
        Some(module) => uwsgi(module, workload, size, serving),
        None => workload.command.clone(),
    };
    let probe = |period, failures| Probe {
        period_seconds: Some(period),
        timeout_seconds: Some(10),
        failure_threshold: Some(failures),
        ..Default::default()
    };
    let exec_probe =
        |command: &Vec<String>| Probe { exec: Some(ExecAction { command: Some(command.clone()) }), ..probe(5, 120) };
    let container = Container {
        name,
        command: Some([workload.launcher.clone(), command].concat()),
        startup_probe: workload.started.as_ref().map(exec_probe),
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
    let with_health_check =
        |probe| Probe { http_get: http.clone(), tcp_socket: http.is_none().then(|| tcp.clone()), ..probe };
    let drain = LifecycleHandler { sleep: Some(SleepAction { seconds: DRAIN_SECONDS }), ..Default::default() };
    Container {
        ports: Some(vec![parts::tcp_port(port)]),
        startup_probe: container.startup_probe.clone().or_else(|| Some(with_health_check(probe(2, 150)))),
        // These probes use TCP, because busy workers answer HTTP late. Restarting them, or sending their requests to
        // the other pods, would add to the load.
        readiness_probe: Some(Probe { tcp_socket: Some(tcp.clone()), ..probe(10, 3) }),
        liveness_probe: Some(Probe { tcp_socket: Some(tcp.clone()), ..probe(20, 3) }),
        lifecycle: Some(Lifecycle { pre_stop: Some(drain), ..Default::default() }),
        ..container
    }
}

/// Builds an init container that inherits its unset fields from `main`. With `restartPolicy: Always`, it keeps running
/// until `main` has ended.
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

fn uwsgi(module: &str, workload: &Workload, size: &Size, serving: &Serving) -> Vec<String> {
    let request_seconds = duration::parse(workload.request_timeout()).map_or(NO_TIMEOUT, |timeout| timeout.as_secs());
    let application =
        serving.wsgi_file.as_ref().map_or_else(|| format!("--module={module}"), |file| format!("--wsgi-file={file}"));
    let common = [
        "uwsgi",
        &format!("--http={}", serving.address),
        &application,
        &format!("--processes={}", size.processes),
        &format!("--threads={}", size.threads),
        "--master",
        "--lazy-apps",
        "--need-app",
        // Libraries start Python through `sys.executable`, which would be uWSGI itself.
        "--py-sys-executable=python3",
        // With keep-alive, uWSGI closes the connection without notice after a 204 or a chunked upload. The proxy's next
        // request then fails.
        "--add-header=Connection: close",
        // By default, uWSGI reloads on SIGTERM. With these flags, it finishes its requests and exits.
        "--die-on-term",
        "--hook-master-start=unix_signal:15 gracefully_kill_them_all",
        "--shutdown-sockets",
        // By default, uWSGI ends a request after one minute, both in a running pod and in one that is stopping.
        &format!("--http-timeout={request_seconds}"),
        &format!("--reload-mercy={}", workload.grace_seconds()),
        &format!("--worker-reload-mercy={}", workload.grace_seconds()),
        // uWSGI allocates memory for each file descriptor that the limit allows, and that limit is huge in containers.
        "--max-fd=65536",
        "--buffer-size=65535",
        "--log-master",
        // By default, uWSGI truncates a traceback after 8 KiB.
        "--log-master-bufsize=65536",
        "--threaded-logger",
        // The workers' log socket does not block, so a burst of records would be lost or cut.
        "--hook-pre-app=exec:python3 -c 'import os; os.set_blocking(2, True)'",
        &format!("--log-format={}", if serving.logs_json { JSON_LOG } else { TEXT_LOG }),
    ];
    common.into_iter().map(str::to_owned).chain(workload.uwsgi.iter().cloned()).collect()
}

//! Traefik, which runs in front of an API in the same pod and counts its requests. uWSGI has no counters by status.

use serde_json::{Value, json};

pub const IMAGE: &str = "docker.io/library/traefik:v3.7.1";
pub const METRICS_PORT: u16 = 15090;
/// The address that the API moves to, because the proxy takes its place.
pub const BACKEND: &str = "127.0.0.1:15080";

/// `address` is where the API would listen, and `routes` is the path of a file that holds [`routes`].
pub fn arguments(address: &str, routes: &str, grace_seconds: u32) -> Vec<String> {
    let entry_point = [
        &format!("address={address}"),
        // The API must see a request as it arrived, with the Gateway's headers and its own path.
        "forwardedHeaders.insecure=true",
        "http.sanitizePath=false",
        "http.encodeQuerySemicolons=true",
        // uWSGI and the Gateway limit the time of a request. By default, Traefik would end an upload after a minute.
        "transport.respondingTimeouts.readTimeout=0",
        // A client that kept its connection would go on sending requests to a pod that is stopping.
        "transport.keepAliveMaxRequests=1",
        &format!("transport.lifeCycle.graceTimeOut={grace_seconds}s"),
    ];
    let others = [
        "--global.checkNewVersion=false",
        &format!("--providers.file.filename={routes}"),
        "--providers.file.watch=false",
        &format!("--entryPoints.metrics.address=:{METRICS_PORT}"),
        "--metrics.prometheus.entryPoint=metrics",
        "--metrics.prometheus.addEntryPointsLabels=false",
        "--metrics.prometheus.buckets=0.05,0.1,0.25,0.5,1,2.5,5,10,30",
    ];
    entry_point.iter().map(|flag| format!("--entryPoints.api.{flag}")).chain(others.map(str::to_owned)).collect()
}

/// Every request goes to the API. The metrics name it `<service>@file`, and leave out the kubelet's probes.
pub fn routes(service: &str) -> Value {
    let router = |rule: &str| json!({"entryPoints": ["api"], "rule": rule, "service": service});
    let mut probes = router("HeaderRegexp(`User-Agent`, `^kube-probe/`)");
    probes["observability"] = json!({"metrics": false});
    json!({"http": {
        "routers": {"api": router("PathPrefix(`/`)"), "probes": probes},
        "services": {service: {"loadBalancer": {"servers": [{"url": format!("http://{BACKEND}")}]}}},
    }})
}

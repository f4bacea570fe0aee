//! Traefik, which runs beside a program in its pod. It counts an API's requests, and it adds TLS to servers and clients.
//!
//! uWSGI has no counters by status, and neither it nor Memcached notices a renewed certificate. The images' clients for
//! Memcached have no TLS at all.

use serde_json::{Value, json};

pub const IMAGE: &str = "docker.io/library/traefik:v3.7.1";
pub const METRICS_PORT: u16 = 15090;
pub const TLS_PORT: u16 = 15443;
/// A request to this port is answered with the URL that has TLS.
pub const REDIRECT_PORT: u16 = 15081;
/// A pod reaches the first Memcached through this local port, and the others through the ports after it.
pub const FIRST_TUNNEL_PORT: u16 = 15200;
/// The address that an API moves to when the proxy takes its place.
pub const BACKEND: &str = "127.0.0.1:15080";

/// Traefik reads all files in this directory again when one of them changes.
pub const DIRECTORY: &str = "/etc/api-proxy";
pub const ROUTES_FILE: &str = "routes.yaml";
pub const CA_FILE: &str = "ca.crt";

/// The arguments and the routes of one Traefik.
#[derive(Default)]
pub struct Proxy {
    arguments: Vec<String>,
    pub routes: Value,
    pub has_metrics: bool,
    pub needs_certificate: bool,
    pub needs_ca: bool,
}

/// How the proxy treats the requests of one program.
#[derive(Clone, Copy)]
pub struct Requests {
    pub grace_seconds: u32,
    /// Whether a connection ends after one request. Otherwise a client would go on using a pod that is stopping.
    pub closes_connections: bool,
}

impl Proxy {
    pub fn is_empty(&self) -> bool {
        self.arguments.is_empty()
    }

    pub fn arguments(&self) -> Vec<String> {
        let common = ["--global.checkNewVersion=false".to_owned(), format!("--providers.file.directory={DIRECTORY}")];
        [&common[..], &self.arguments].concat()
    }

    /// Listens on the API's `address`, and passes its requests to [`BACKEND`]. The metrics name the API
    /// `<service>@file`, and leave out the kubelet's probes.
    pub fn count_requests(&mut self, service: &str, address: &str, requests: Requests) {
        self.listen_for_requests("api", address, requests);
        self.listen("metrics", &format!(":{METRICS_PORT}"));
        let metrics = ["entryPoint=metrics", "addEntryPointsLabels=false", "buckets=0.05,0.1,0.25,0.5,1,2.5,5,10,30"];
        self.arguments.extend(metrics.map(|setting| format!("--metrics.prometheus.{setting}")));
        self.has_metrics = true;

        let http = &mut self.routes["http"];
        http["routers"]["api"] = json!({"entryPoints": ["api"], "rule": "PathPrefix(`/`)", "service": service});
        http["routers"]["probes"] = uncounted_router("api", service);
        http["routers"]["probes"]["rule"] = "HeaderRegexp(`User-Agent`, `^kube-probe/`)".into();
        http["services"][service] = json!({"loadBalancer": {"servers": [{"url": format!("http://{BACKEND}")}]}});
    }

    /// Takes HTTPS on [`TLS_PORT`], and passes it to the pod's `port`. Clients reach that at `host` and the same port.
    pub fn serve_https(&mut self, host: &str, port: u16, requests: Requests) {
        self.listen_for_requests("tls", &format!(":{TLS_PORT}"), requests);
        self.listen("redirect", &format!(":{REDIRECT_PORT}"));
        self.use_certificate();
        self.routes["tls"]["options"]["default"] = json!({"alpnProtocols": ["http/1.1"]});

        let http = &mut self.routes["http"];
        http["routers"]["tls"] = uncounted_router("tls", "plain");
        http["routers"]["tls"]["tls"] = json!({});
        // Traefik, also as a Gateway, calls the scheme of a WebSocket `wss`. Programs expect that of the page's URL.
        let mut websocket = http["routers"]["tls"].clone();
        websocket["rule"] = "Header(`X-Forwarded-Proto`, `wss`)".into();
        websocket["middlewares"] = json!(["https"]);
        http["routers"]["websocket"] = websocket;
        http["middlewares"]["https"]["headers"]["customRequestHeaders"]["X-Forwarded-Proto"] = "https".into();
        http["services"]["plain"] = json!({"loadBalancer": {"servers": [{"url": format!("http://127.0.0.1:{port}")}]}});
        http["routers"]["redirect"] = uncounted_router("redirect", "noop@internal");
        http["routers"]["redirect"]["middlewares"] = json!(["redirect"]);
        http["middlewares"]["redirect"]["redirectRegex"] =
            json!({"regex": "^https?://[^/]+/(.*)", "replacement": format!("https://{host}:{port}/${{1}}")});
    }

    /// Takes TLS on `tls_port`, and passes the bytes to the pod's `port`.
    pub fn serve_tls(&mut self, tls_port: u16, port: u16) {
        self.forward("tls", &format!(":{tls_port}"), json!({"servers": [{"address": format!("127.0.0.1:{port}")}]}));
        self.routes["tcp"]["routers"]["tls"]["tls"] = json!({});
        self.use_certificate();
    }

    /// Passes the connections to the local `address` on to `host`, with TLS.
    pub fn tunnel(&mut self, name: &str, address: &str, host: &str, port: u16) {
        let server = json!({"address": format!("{host}:{port}"), "tls": true});
        self.forward(name, address, json!({"serversTransport": name, "servers": [server]}));
        let tls = json!({"serverName": host, "rootCAs": [format!("{DIRECTORY}/{CA_FILE}")]});
        self.routes["tcp"]["serversTransports"][name] = json!({"dialTimeout": "2s", "tls": tls});
        self.needs_ca = true;
    }

    fn forward(&mut self, name: &str, address: &str, load_balancer: Value) {
        self.listen(name, address);
        // Clients keep these connections open, and would otherwise hold up the end of the pod.
        self.arguments.push(format!("--entryPoints.{name}.transport.lifeCycle.graceTimeOut=1s"));
        self.routes["tcp"]["routers"][name] = json!({"entryPoints": [name], "rule": "HostSNI(`*`)", "service": name});
        self.routes["tcp"]["services"][name] = json!({"loadBalancer": load_balancer});
    }

    fn use_certificate(&mut self) {
        let files = json!({"certFile": format!("{DIRECTORY}/tls.crt"), "keyFile": format!("{DIRECTORY}/tls.key")});
        self.routes["tls"]["stores"]["default"]["defaultCertificate"] = files;
        self.needs_certificate = true;
    }

    fn listen(&mut self, entry_point: &str, address: &str) {
        self.arguments.push(format!("--entryPoints.{entry_point}.address={address}"));
    }

    fn listen_for_requests(&mut self, entry_point: &str, address: &str, requests: Requests) {
        self.listen(entry_point, address);
        let grace = format!("transport.lifeCycle.graceTimeOut={}s", requests.grace_seconds);
        let mut settings = vec![
            // The API must see a request as it arrived, with the Gateway's headers and its own path.
            "forwardedHeaders.insecure=true",
            "http.sanitizePath=false",
            "http.encodeQuerySemicolons=true",
            // uWSGI and the Gateway limit the time of a request. By default, Traefik would end an upload after a minute.
            "transport.respondingTimeouts.readTimeout=0",
            &grace,
        ];
        if requests.closes_connections {
            settings.push("transport.keepAliveMaxRequests=1");
        }
        self.arguments.extend(settings.iter().map(|setting| format!("--entryPoints.{entry_point}.{setting}")));
    }
}

fn uncounted_router(entry_point: &str, service: &str) -> Value {
    json!({"entryPoints": [entry_point], "rule": "PathPrefix(`/`)", "service": service, "observability": {"metrics": false}})
}

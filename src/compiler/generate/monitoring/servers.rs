//! The monitors and alerts of the managed database, cache and broker.

use super::{metrics_missing, rule, scraped_by};
use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::resolve::{MariaDb, Plane, Server};
use crate::kubernetes::labels::{INSTANCE, NAME, selector, string_map};
use crate::platform::prometheus::{Alert, METRICS_PORT_NAME, PodEndpoint, PodMonitor};
use crate::platform::{mariadb, rabbitmq};

/// The operator has a ServiceMonitor of its own, but that cannot have the labels by which a Prometheus selects it.
pub fn mariadb(plane: &Plane, MariaDb { server, port, .. }: &MariaDb) -> Vec<ObjectBuilder> {
    let (name, monitor) = (&server.name, monitor_name(server, "database"));
    let job = scraped_by(&server.namespace, &monitor);
    let probe = |member: String| {
        let address = format!("{member}.{name}-internal.{}.svc.cluster.local:{port}", server.namespace);
        PodEndpoint::on(METRICS_PORT_NAME).probing(address, member)
    };
    let connections =
        format!("mysql_global_status_threads_connected{{{job}}} / mysql_global_variables_max_connections");
    let mut alerts = vec![
        Alert::critical("OpenStackDatabaseDown", format!("max(mysql_up{{{job}}}) == 0"), format!("{name} is down."))
            .after("2m"),
        Alert::warning(
            "OpenStackDatabaseConnections",
            format!("max({connections}) > 0.9"),
            format!("{name} uses more than 90% of its connections."),
        )
        .after("5m"),
    ];
    if server.replicas > 1 {
        // State 4 is `Synced`.
        let synced = format!("sum(mysql_global_status_wsrep_local_state{{{job}}} == bool 4)");
        let summary = format!("A member of the Galera cluster {name} is not in sync.");
        let expr = format!("{synced} < {}", server.replicas);
        alerts.push(Alert::warning("OpenStackDatabaseDegraded", expr, summary).after("10m"));
    }
    let exporter = (INSTANCE, mariadb::exporter_name(name));
    objects(plane, server, &monitor, exporter, server.members().map(probe).collect(), alerts)
}

pub fn memcached(plane: &Plane, server: &Server) -> Vec<ObjectBuilder> {
    let (name, monitor) = (&server.name, monitor_name(server, "cache"));
    let up = format!("memcached_up{{{}}}", scraped_by(&server.namespace, &monitor));
    let expr = format!("sum({up}) < {}", server.replicas);
    let degraded = Alert::warning("OpenStackCacheDegraded", expr, format!("A member of {name} is down.")).after("10m");
    objects(plane, server, &monitor, (INSTANCE, name.clone()), vec![PodEndpoint::on(METRICS_PORT_NAME)], vec![degraded])
}

pub fn rabbitmq(plane: &Plane, server: &Server) -> Vec<ObjectBuilder> {
    let (name, monitor) = (&server.name, monitor_name(server, "broker"));
    let job = scraped_by(&server.namespace, &monitor);
    let nodes = format!("sum(up{{{job}}})");
    let alarms = ["memory_used_watermark", "free_disk_space_watermark"]
        .map(|alarm| format!("max(rabbitmq_alarms_{alarm}{{{job}}}) > 0"));
    let mut alerts = vec![
        // Quorum queues need a majority of the nodes.
        Alert::critical(
            "OpenStackBrokerDown",
            format!("{nodes} <= {}", server.replicas / 2),
            format!("{name} has lost the majority of its nodes."),
        )
        .after("2m"),
        Alert::critical(
            "OpenStackBrokerBlocked",
            alarms.join(" or "),
            format!("{name} takes no messages, because a node is short of memory or disk space."),
        )
        .after("1m"),
        Alert::warning(
            "OpenStackBrokerBacklog",
            format!("sum(rabbitmq_queue_messages_ready{{{job}}}) > 10000"),
            format!("More than 10,000 messages are waiting in {name}."),
        )
        .after("15m"),
    ];
    if server.replicas > 1 {
        let expr = format!("{nodes} < {}", server.replicas);
        alerts.push(Alert::warning("OpenStackBrokerDegraded", expr, format!("A node of {name} is down.")).after("10m"));
    }
    let endpoints = vec![PodEndpoint::on(rabbitmq::METRICS_PORT_NAME)];
    objects(plane, server, &monitor, (NAME, name.clone()), endpoints, alerts)
}

/// The dashboard finds a server's series by the end of this name.
fn monitor_name(server: &Server, role: &str) -> String {
    format!("{}-{role}", server.name)
}

fn objects(
    plane: &Plane,
    server: &Server,
    name: &str,
    (label, value): (&str, String),
    endpoints: Vec<PodEndpoint>,
    mut alerts: Vec<Alert>,
) -> Vec<ObjectBuilder> {
    let Some(settings) = &plane.settings.monitoring else { return Vec::new() };
    let monitor =
        PodMonitor { selector: selector(string_map([(label, value.as_str())])), pod_metrics_endpoints: endpoints };
    alerts.push(metrics_missing(&server.namespace, name));
    let labels = string_map([("namespace", server.namespace.as_str()), ("service", &server.name)]);
    let mut objects = vec![ObjectBuilder::custom(name, monitor).labels(&settings.labels)];
    objects.extend(rule(settings, name, &labels, alerts));
    objects
}

//! The managed RabbitMQ.

use std::collections::BTreeSet;

use k8s_openapi::api::core::v1::{Container, PodSpec, PodTemplateSpec, Volume};

use super::{node_switch, policies, scheduling};
use crate::compiler::generate::builder::{ObjectBuilder, labelled};
use crate::compiler::generate::monitoring;
use crate::compiler::generate::pods::parts;
use crate::compiler::resolve::{Plane, Server, tls_name};
use crate::kubernetes::labels::{NAME, string_map};
use crate::kubernetes::non_empty;
use crate::platform::rabbitmq::{CONTAINER, MANAGEMENT_PORT, Overrides, Persistence, RabbitmqCluster, Settings, Tls};
use crate::platform::rabbitmq_topology::{ALLOWED_NAMESPACES, CONNECTION_URL};

const CA_DIRECTORY: &str = "/etc/rabbitmq-ca";

pub fn objects(plane: &Plane, server: &Server) -> Vec<ObjectBuilder> {
    let persistence = plane.messaging.map(|messaging| Persistence {
        storage: messaging.storage_size.as_deref(),
        storage_class_name: messaging.storage_class_name.as_deref(),
    });
    let (secret_name, has_tls) = (&*tls_name(&server.name), server.tls.mode.is_offered());
    let pod = PodTemplateSpec {
        metadata: non_empty(node_switch::node_labels(server)).map(labelled),
        spec: Some(pod_overrides(server)),
    };
    let cluster = RabbitmqCluster {
        replicas: server.replicas,
        resources: scheduling::resources(server),
        image: plane.settings.images.servers.messaging.as_deref(),
        persistence: persistence.and_then(non_empty),
        tolerations: scheduling::tolerations(server),
        affinity: scheduling::anti_affinity(server, NAME),
        tls: Tls { secret_name: if has_tls { secret_name } else { "" } },
        rabbitmq: if has_tls { Settings::with_tls(&format!("{CA_DIRECTORY}/ca.crt")) } else { Settings::default() },
        // The operator's delay of 30 s protects the peer discovery of RabbitMQ before 4.1, and clients would wait through
        // it. A change of this value restarts the nodes, so it comes with TLS, which restarts them anyway.
        delay_start_seconds: has_tls.then_some(0),
        overrides: Overrides::of_pod(pod),
    };
    let mut cluster = ObjectBuilder::custom(&server.name, cluster).kept();
    if has_tls {
        cluster = cluster.annotation(CONNECTION_URL, &format!("http://{}:{MANAGEMENT_PORT}", server.host()));
    }
    let clients = plane.services.iter().filter(|service| service.backing.broker.is_some());
    let elsewhere: BTreeSet<_> =
        clients.map(|client| &*client.namespace).filter(|name| *name != server.namespace).collect();
    if !elsewhere.is_empty() {
        cluster = cluster.annotation(ALLOWED_NAMESPACES, &Vec::from_iter(elsewhere).join(","));
    }
    let mut objects = vec![cluster, policies::rabbitmq(plane, server).kept()];
    objects.extend(scheduling::disruption_budget(&server.name, server, string_map([(NAME, server.name.as_str())])));
    objects.extend(node_switch::objects(plane, server));
    objects.extend(monitoring::servers::rabbitmq(plane, server));
    objects
}

fn pod_overrides(server: &Server) -> PodSpec {
    let mut pod = PodSpec { tolerations: None, ..parts::placed(&server.footprint.placement) };
    let mut container = Container { name: CONTAINER.to_owned(), ..Default::default() };
    // The nodes trust the same CAs as the clients, because they do not all read a new certificate at the same moment.
    // The operator's `caSecretName` takes only the key `ca.crt`, and makes the broker ask clients for a certificate.
    if server.tls.mode.is_offered() {
        let ca = parts::projected(vec![parts::secret_file(&server.tls.ca, "ca.crt")]);
        let volume = Volume { name: "trusted-ca".to_owned(), ..ca };
        container.volume_mounts = Some(vec![parts::read_only_mount(&volume.name, CA_DIRECTORY)]);
        pod.volumes = Some(vec![volume]);
    }
    PodSpec { containers: vec![container], ..pod }
}

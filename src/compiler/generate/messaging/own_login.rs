//! A service's own user and virtual host in the managed broker.

use crate::compiler::generate::builder::ObjectBuilder;
use crate::compiler::generate::secrets::{self, Origin};
use crate::compiler::resolve::{BROKER_TLS_URL, Broker, Plane, Server, Service};
use crate::kubernetes::labels::string_map;
use crate::kubernetes::object::Stage;
use crate::kubernetes::references::NameRef;
use crate::model::descriptor::GeneratedSecret;
use crate::platform::external_secrets::TemplateMetadata;
use crate::platform::flux;
use crate::platform::rabbitmq::{AMQP_PORT, AMQP_TLS_PORT};
use crate::platform::rabbitmq_topology::{
    ClusterReference, Expiry, Permission, Policy, Rights, SECRET_LABEL, User, Vhost,
};
use crate::syntax::go_template::ENCODE;

/// oslo.messaging keeps its own reply queues for the same time.
const UNUSED_QUEUE_MILLISECONDS: u32 = 1_800_000;

pub fn objects(plane: &Plane, service: &Service, server: &Server) -> Vec<ObjectBuilder> {
    // A follower, such as a pool of compute nodes, exchanges its messages with its leader.
    let leader =
        service.folder.follows().and_then(|key| plane.service(key)).filter(|leader| leader.descriptor.messaging);
    let (user, vhost) = (&service.name, &leader.unwrap_or(service).name);
    let (name, url_key) = (format!("{user}-broker"), Broker::own_url_key(user));
    let rabbitmq_cluster_reference = ClusterReference { name: &server.name, namespace: &server.namespace };

    let path = format!("openstack/{}/{}/{}/broker", service.key(), service.namespace, plane.name);
    let password = GeneratedSecret::password(url_key.secret.clone(), path);
    let url = |port| format!("rabbit://{user}:{{{{ .password | {ENCODE} }}}}@{}:{port}/{vhost}", server.host());
    let mut templates =
        string_map([("username", user.as_str()), ("password", "{{ .password }}"), (&url_key.key, &url(AMQP_PORT))]);
    if server.tls.mode.is_offered() {
        templates.insert(BROKER_TLS_URL.to_owned(), url(AMQP_TLS_PORT));
    }
    let mut login = Origin::OpenBao { path: &password.path }.external_secret(&password.name, &["password"], templates);
    login.target.template.metadata = Some(TemplateMetadata { labels: string_map([SECRET_LABEL]) });
    let mut objects = Vec::from(secrets::seed(&password));
    objects.push(login.into());

    // The topology operator's webhook accepts a User only once its Secret exists, so these two come after `base`. Flux
    // never updates them, because each update would call that webhook, and a hotfix would fail while it is down.
    let account = User { import_credentials_secret: NameRef { name: &password.name }, rabbitmq_cluster_reference };
    let permission = Permission { user, vhost, permissions: Rights::ALL, rabbitmq_cluster_reference };
    for object in [ObjectBuilder::custom(&name, account), ObjectBuilder::custom(&name, permission)] {
        objects.push(object.annotation(&flux::policy_annotation("ssa"), "IfNotPresent").stage(Stage::Migrate));
    }

    if leader.is_none() {
        objects.push(ObjectBuilder::custom(&name, Vhost { name: vhost, rabbitmq_cluster_reference }).kept());
    }
    if let Some(pattern) = &service.descriptor.queues.left_by_pods {
        let definition = Expiry { expires: UNUSED_QUEUE_MILLISECONDS };
        let policy = Policy { name: user, vhost, pattern, apply_to: "queues", definition, rabbitmq_cluster_reference };
        objects.push(ObjectBuilder::custom(&name, policy));
    }
    objects
}

//! How a service logs in to the message broker. Its transport URL is put together in the cluster.

mod own_login;
mod shared_login;

pub use shared_login::copy_secrets_to;

use super::builder::ObjectBuilder;
use crate::compiler::resolve::{Broker, Plane, Service};
use crate::model::BrokerLogins;

pub fn objects(plane: &Plane, service: &Service) -> Vec<ObjectBuilder> {
    let Some(broker) = &service.backing.broker else { return Vec::new() };
    let mut objects = Vec::new();
    if broker.logins() != BrokerLogins::PerService {
        objects.push(shared_login::transport_url(service, broker));
    }
    if let Broker::Managed(server, BrokerLogins::Moving | BrokerLogins::PerService) = broker {
        objects.extend(own_login::objects(plane, service, server));
    }
    objects
}

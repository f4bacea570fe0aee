//! Explains the step that a change takes in a move of several commits, and says what comes next.

use crate::compiler::history::{broker_logins_in, encryption_in};
use crate::diff::Sides;
use crate::diff::effect::{Effect, Kind, Subject};
use crate::model::{BrokerLogins, Encryption};

pub fn effects(sides: &Sides) -> Vec<Effect> {
    let (Some(old), Some(new)) = (sides.old.lock(), sides.new.lock()) else { return Vec::new() };
    let mut steps = Vec::new();
    steps.extend(tls_step(encryption_in(&old), encryption_in(&new)));
    if (broker_logins_in(&old), broker_logins_in(&new)) == (Some(BrokerLogins::Shared), Some(BrokerLogins::Moving)) {
        steps.push(
            "Each service moves to its own broker login, while a bridge carries its messages. After the merge, once \
             every pod is new, remove `logins`",
        );
    }
    steps.into_iter().map(|step| Effect::new(Kind::Manual, Subject::environment(sides.name), step)).collect()
}

fn tls_step(from: Encryption, to: Encryption) -> Option<&'static str> {
    Some(match (from, to) {
        (Encryption::Disabled, Encryption::Offered) => {
            "The servers also listen with TLS, and the clients trust their CA. Requests wait while the database and the \
             broker restart. After the merge, once every pod is new, go on with the TLS mode `Used`"
        }
        (Encryption::Offered, Encryption::Used) => {
            "The clients, the catalog and the routes switch to TLS. After the merge, once every pod is new, go on with \
             the TLS mode `Required`"
        }
        (Encryption::Used, Encryption::Required) => {
            "Before the merge, point your own clients of the APIs' Services, the broker and Memcached at their TLS \
             ports. The others close, and the APIs' plain Services only redirect"
        }
        (Encryption::Offered, Encryption::Disabled) => {
            "The ports with TLS close. Before the merge, restart the services if they have not restarted since the \
             catalog went back to plain URLs, because they keep the URLs that they have read"
        }
        _ if to < from => {
            "This takes one step back from TLS. After the merge, wait until every pod is new before the next one"
        }
        _ => return None,
    })
}

//! Refuses a change of the broker's logins that would cut a service's pods off from each other.

use serde_json::json;

use super::Lock;
use super::fact::{Fact, Rule};
use crate::compiler::parse::Spec;
use crate::compiler::resolve::{Broker, Plane};
use crate::model::BrokerLogins::{self, Moving, PerService, Shared};
use crate::syntax::diagnostic::{Code, Report};

const KEY: &str = "infrastructure.messaging.logins";

pub fn fact(spec: &Spec, plane: &Plane) -> Option<Fact> {
    let Some(Broker::Managed(_, logins)) = &plane.broker else { return None };
    let place = spec.plane_document.at(format!("spec.{KEY}").as_str());
    Some(Fact {
        service: None,
        key: KEY.to_owned(),
        value: json!(logins),
        rule: Rule::Recorded,
        place,
        why: String::new(),
    })
}

/// The logins of the managed broker that a lock describes. A lock that does not name them is from a forgec whose
/// services all shared one.
pub fn logins_in(lock: &Lock) -> Option<BrokerLogins> {
    lock.facts.get("infrastructure.messaging").filter(|mode| *mode == "managed")?;
    lock.facts.get(KEY).map_or(Some(Shared), |logins| serde_json::from_value(logins.clone()).ok())
}

pub fn check(spec: &Spec, plane: &Plane, old: &Lock, report: &mut Report) {
    let (Some(Fact { place, .. }), Some(broker)) = (fact(spec, plane), &plane.broker) else { return };
    match (logins_in(old), broker.logins()) {
        (Some(Shared), PerService) => {
            let message = "the running services share one broker login, and would lose messages if they moved at once";
            let help = "write `logins: Shared` to change nothing yet. To move, merge `logins: Moving`, and remove it once \
                        every stage is ready";
            report.add(Code::StepSkipped, place, message, help);
        }
        (Some(PerService), Shared) => {
            let message = "the running services have their own virtual hosts, and would lose messages on the way back";
            report.add(Code::StepSkipped, place, message, "remove this");
        }
        (Some(Moving), Shared) => {
            let message = "this ends the move, so messages to pods that have already moved are lost";
            report.add(Code::MayStrand, place, message, "finish the move instead, unless it cannot be finished");
        }
        _ => {}
    }
}

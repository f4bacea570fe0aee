//! Finds what is wrong with the pods of a workload or a Job.

use anyhow::Result;
use serde_json::Value;

use super::cause::Cause;
use crate::cluster::{Kubectl, condition, name, namespace};
use crate::kubernetes::labels;
use crate::kubernetes::object::{items, text};
use crate::reference::reasons::Reason;
use crate::syntax::diagnostic::secret;

/// The fault of the newest pod of `owner` that has one. `doctor` is the advice to run that command.
pub fn cause(kubectl: &Kubectl, owner: &Value, doctor: &str) -> Result<Option<Cause>> {
    let selector = labels::selector_text(&owner["spec"]["selector"]["matchLabels"]);
    let mut pods = kubectl.list("pods", namespace(owner), &selector)?;
    pods.retain(|pod| pod["metadata"]["deletionTimestamp"].is_null());
    pods.sort_by(|a, b| text(&a["metadata"]["creationTimestamp"]).cmp(text(&b["metadata"]["creationTimestamp"])));
    for pod in pods.iter().rev() {
        if let Some(cause) = of_pod(kubectl, pod, doctor)? {
            return Ok(Some(cause));
        }
    }
    let refused = condition(owner, "ReplicaFailure");
    let next_step = "Remove what refuses the pods, such as a quota.";
    Ok((refused["status"] == "True").then(|| Cause::of_condition(owner, refused, next_step)))
}

fn of_pod(kubectl: &Kubectl, pod: &Value, doctor: &str) -> Result<Option<Cause>> {
    let scheduled = condition(pod, "PodScheduled");
    if scheduled["status"] == "False" {
        let next_step = format!("Add nodes, or lower the requests under `sizing`. {doctor}");
        return Ok(Some(Cause::of_condition(pod, scheduled, &next_step)));
    }
    let status = &pod["status"];
    let mut containers = items(&status["initContainerStatuses"]).iter().chain(items(&status["containerStatuses"]));
    let cause = containers.find_map(|container| of_container(kubectl, pod, container, doctor));
    if cause.is_some() || status["phase"] != "Pending" {
        return Ok(cause);
    }
    // Only an event tells that a volume cannot be mounted.
    let warnings = kubectl.warnings(namespace(pod), text(&pod["metadata"]["uid"]))?;
    let last = warnings.iter().rfind(|event| event["reason"] != "FailedScheduling");
    Ok(last.map(|event| Cause::of_condition(pod, event, doctor)))
}

fn of_container(kubectl: &Kubectl, pod: &Value, container: &Value, doctor: &str) -> Option<Cause> {
    let (waiting, ended) = (&container["state"]["waiting"], &container["state"]["terminated"]);
    match text(&waiting["reason"]) {
        "ErrImagePull" | "ImagePullBackOff" | "ErrImageNeverPull" | "InvalidImageName" => {
            let next_step = "Correct the image, or copy it to the mirror. `forgec images` lists them.";
            return Some(Cause::of_condition(pod, waiting, next_step));
        }
        "CreateContainerConfigError" => return Some(Cause::of_condition(pod, waiting, doctor)),
        _ => {}
    }
    let ending = if ended.is_object() { ended } else { &container["lastState"]["terminated"] };
    if container["ready"] == true || ending["exitCode"].as_i64().is_none_or(|status| status == 0) {
        return None;
    }
    let (container_name, is_running_again) = (text(&container["name"]), container["state"]["running"].is_object());
    let log = match kubectl.log(namespace(pod), name(pod), container_name, is_running_again) {
        Ok(log) => log.lines().map(|line| secret::mask_value("", line)).collect(),
        Err(error) => vec![format!("The log cannot be read. {error:#}")],
    };
    Some(Cause { log, ..of_ending(pod, container_name, ending) })
}

fn of_ending(pod: &Value, container: &str, ending: &Value) -> Cause {
    // A script says why it failed in the container's termination message. A later line only repeats that it did.
    let said = text(&ending["message"]).lines().find_map(|line| {
        let (reason, message) = line.split_once(": ")?;
        Some((Reason::named(reason)?, message))
    });
    if let Some((reason, message)) = said {
        return Cause::new(pod, reason.name, message, reason.next_step);
    }
    if ending["reason"] == "OOMKilled" {
        return Cause::new(pod, "OOMKilled", "it ran out of memory", "Raise its memory under `sizing`.");
    }
    let message = format!("the container {container} exited with status {}", ending["exitCode"]);
    Cause::new(pod, "ContainerFailed", &message, "Fix what its log names. If the last commit caused this, revert it.")
}

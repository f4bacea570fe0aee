//! The backup and the restore of what a service keeps outside the database.
//!
//! The descriptor's command reads or writes one file. A second container, which has Python, moves that file.

use k8s_openapi::api::batch::v1::JobSpec;
use k8s_openapi::api::core::v1::{Container, PodSpec, Volume};

use super::draft::{Draft, texts};
use super::jobs::Run;
use super::pod::{PodBuilder, SCRIPTS};
use crate::descriptor::{Archive, Pod};
use crate::resolve::{Plane, Service};

pub const SAVE: &str = "archive";
pub const LOAD: &str = "restore";
pub const DEADLINE: u32 = 3600;
const DIRECTORY: &str = "/var/lib/archive";

pub fn drafts(plane: &Plane, service: &Service) -> Vec<Draft> {
    let (Some(archive), Some(backup), Some(lender)) =
        (&service.descriptor.archive, &plane.settings.backup, plane.python_for(service))
    else {
        return Vec::new();
    };
    let save = run(SAVE, &archive.save, archive);
    let upload = transfer(plane, service, lender, "upload", &backup.retention_days.to_string());
    let mut drafts =
        save.cron_job(plane, service, &backup.schedule, backup.suspend, joined(plane, service, &save, upload));
    if let Some(source) = service.restore.as_ref().and_then(|restore| restore.archive.as_ref()) {
        let load = run(LOAD, &archive.load, archive);
        let download = transfer(plane, service, lender, "download", source);
        drafts.extend(load.job_of(plane, service, archive.stage, joined(plane, service, &load, download)));
    }
    drafts
}

/// Adds the file that both containers use.
pub fn share_file(pod: &mut PodBuilder) {
    pod.mount("archive", DIRECTORY, Volume { empty_dir: Some(Default::default()), ..Default::default() });
    pod.set("FORGEC_ARCHIVE", &format!("{DIRECTORY}/data"));
}

fn run<'a>(key: &'a str, command: &[String], archive: &'a Archive) -> Run<'a> {
    let pod = &archive.pod;
    Run { key, command: command.to_vec(), deadline: DEADLINE, pod, access: pod.access.clone(), uses_database: false }
}

/// A pod with only the container that talks to the bucket.
fn transfer(plane: &Plane, service: &Service, lender: &Service, action: &str, argument: &str) -> PodSpec {
    let plain = Pod::default();
    let mut pod = PodBuilder::new(service, &plain).scripts().bucket(plane);
    share_file(&mut pod);
    let command = ["python3", &format!("{SCRIPTS}/archive.py"), action, "--", argument].map(str::to_owned);
    let container = Container { name: action.to_owned(), command: Some(command.into()), ..Default::default() };
    let template = pod.image_of(lender).finish(texts([]), &service.jobs.resources, container, PodSpec::default());
    template.spec.unwrap_or_default()
}

/// The Job in which one container writes the file, and the other then reads it.
fn joined(plane: &Plane, service: &Service, run: &Run, transfer: PodSpec) -> JobSpec {
    let mut job = run.spec(plane, service, None);
    let pod = job.template.spec.get_or_insert_default();
    let own = std::mem::take(&mut pod.containers);
    let (first, second) = if run.key == SAVE { (own, transfer.containers) } else { (transfer.containers, own) };
    pod.init_containers.get_or_insert_default().extend(first);
    pod.containers = second;
    let volumes = pod.volumes.get_or_insert_default();
    for volume in transfer.volumes.into_iter().flatten() {
        if !volumes.contains(&volume) {
            volumes.push(volume);
        }
    }
    job
}

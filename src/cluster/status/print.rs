//! A plane's status as text.

use std::fmt::Write;

use super::service::ServiceStatus;
use super::{State, Status};

const COLUMNS: [&str; 7] = ["SERVICE", "COMMIT", "RELEASE", "PHASE", "PODS", "LAST BACKUP", "LAST ROTATION"];

pub fn text(status: &Status) -> String {
    if status.all_stages().next().is_none() {
        return format!(
            "Flux has no stage of this plane. Point it at the output, as out/{}/README.md shows.\n",
            status.environment
        );
    }
    let mut text = table(&status.services);
    let count = |state| status.stages.iter().filter(|stage| stage.state == state).count();
    let _ = writeln!(text, "\n{} of {} stages are ready.", count(State::Ready), status.stages.len());
    for (state, words) in [(State::Progressing, "In progress"), (State::Waiting, "Waiting for an earlier stage")] {
        let folders: Vec<_> =
            status.all_stages().filter(|stage| stage.state == state).map(|stage| stage.folder.as_str()).collect();
        if !folders.is_empty() {
            let _ = writeln!(text, "{words}: {}", folders.join(", "));
        }
    }
    for stage in status.all_stages() {
        let Some(cause) = &stage.cause else { continue };
        let _ = writeln!(
            text,
            "\n{} {}: {}\n  {}: {}",
            stage.folder,
            stage.state.in_words(),
            cause.reason,
            cause.object,
            cause.message
        );
        for line in &cause.log {
            // A log must not steer the terminal.
            let _ = writeln!(
                text,
                "  | {}",
                line.replace(|character: char| character.is_control() && character != '\t', " ")
            );
        }
        let _ = writeln!(text, "  Next: {}", cause.next_step);
    }
    text
}

impl State {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Ready => "is ready",
            Self::Progressing => "is in progress",
            Self::Waiting => "is waiting",
            Self::Stuck => "is stuck",
            Self::Failed => "has failed",
            Self::Suspended => "is suspended",
        }
    }
}

fn table(services: &[ServiceStatus]) -> String {
    let rows: Vec<_> = [COLUMNS.map(str::to_owned)].into_iter().chain(services.iter().map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &[String; 7]| {
        let padded: Vec<_> = row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
        format!("{}\n", padded.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

fn cells(service: &ServiceStatus) -> [String; 7] {
    let release = match (&service.release, &service.target) {
        (Some(installed), Some(target)) => Some(format!("{installed} → {target}")),
        (installed, target) => installed.clone().or(target.clone()),
    };
    let cells = [
        Some(service.name.clone()),
        service.commit.as_ref().map(|commit| commit.chars().take(7).collect()),
        release,
        service.phase.clone(),
        service.pods.as_ref().map(|pods| format!("{}/{}", pods.ready, pods.wanted)),
        service.last_backup.clone(),
        service.last_rotation.clone(),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
}

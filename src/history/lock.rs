//! `forgec.lock`: the facts that a later change is judged against.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Code, Report};
use crate::object::{Object, Stage, Unit};
use crate::resolve::{Plane, Service};
use crate::scalar::Release;
use crate::source::{InputFile, Source};
use crate::yaml;

pub const LOCK_FILE: &str = "forgec.lock";
const FORMAT: u32 = 1;

#[derive(Debug, Deserialize, Serialize)]
pub struct Lock {
    format: u32,
    pub name: String,
    pub namespace: String,
    pub release: Release,
    pub services: BTreeMap<String, LockedService>,
}

#[derive(Debug, Deserialize, Serialize)]
pub struct LockedService {
    pub release: Release,
    pub stages: BTreeSet<Stage>,
}

/// What every format has.
#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

impl Lock {
    pub fn new(plane: &Plane, objects: &[Object]) -> Self {
        let service = |service: &Service| {
            let units = objects.iter().flat_map(|object| [object.unit.clone(), object.last_unit()]);
            let stages = units.filter_map(|unit| match unit {
                Unit::Service(owner, stage) if owner == service.key() => Some(stage),
                _ => None,
            });
            (service.key().to_owned(), LockedService { release: service.release, stages: stages.collect() })
        };
        Self {
            format: FORMAT,
            name: plane.name.to_owned(),
            namespace: plane.namespace.to_owned(),
            release: plane.release,
            services: plane.services.iter().map(service).collect(),
        }
    }

    pub fn read(file: &InputFile, report: &mut Report) -> Option<Self> {
        let source = Source::decode(file, report)?;
        let (message, help) = match yaml::from_generated::<Versioned>(&source.text) {
            Ok(Versioned { format }) if format > FORMAT => (
                format!("the lock has format {format}, and this forgec reads up to {FORMAT}"),
                "use the newer forgec that wrote it",
            ),
            _ => match yaml::from_generated(&source.text) {
                Ok(lock) => return Some(lock),
                Err(why) => (
                    format!("the lock cannot be read: {why}"),
                    "bring back its last good version; without one, delete it and commit that, which lifts every veto once",
                ),
            },
        };
        report.add(Code::Lock, source.span(0..0), message, help);
        None
    }
}

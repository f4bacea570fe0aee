//! `forgec init` writes a new project.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::{Outcome, note, schema};
use crate::project::{self, Shape};

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec init cloud && forgec -C cloud render
  forgec init cloud --shape production")]
pub struct Arguments {
    /// Where to write it [default: the current folder]
    dir: Option<PathBuf>,
    /// The cloud to start from
    #[arg(long, default_value = "lab")]
    shape: ShapeName,
}

#[derive(Clone, Copy, ValueEnum)]
enum ShapeName {
    /// One of everything, on one node, as the environment `dev`
    Lab,
    /// Three of everything, on Ceph, with backups and monitoring, as the environment `production`
    Production,
}

pub fn run(directory: &Path, arguments: &Arguments) -> Result<Outcome> {
    let shape = match arguments.shape {
        ShapeName::Lab => &Shape::LAB,
        ShapeName::Production => &Shape::PRODUCTION,
    };
    let folder = directory.join(arguments.dir.clone().unwrap_or_default());
    for path in project::scaffold(&folder, shape, &schema::built_in()?)? {
        note(&format!("wrote {path}"));
    }
    let name = shape.environment;
    note(&format!("Next: edit environments/{name}/, run `forgec render`, and follow out/{name}/README.md."));
    Ok(Outcome::Success)
}

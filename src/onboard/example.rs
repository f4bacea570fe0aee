//! The third layer: the folder's example, which is rendered for each release.

use serde_json::json;

use super::Candidate;
use super::integration::Facts;
use super::point::{Layer, Point, PullRequest, todo_unless};
use crate::compiler::compile;
use crate::compiler::history::History;
use crate::compiler::parse::{ENVIRONMENT, Inputs, PLANE};
use crate::compiler::resolve::Service;
use crate::kubernetes::object::Object;
use crate::model::Release;
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::source::{FileOrFolder, FileReader, InputFile};

pub const FILE: &str = "example/plane.yaml";
const FOLDER: &str = "example/";

/// Why the example gives no rendered service.
pub enum Failure {
    NoExample,
    NotDeclared,
    NameTooLong(String),
    Refused,
}

/// The result of rendering the example at one release.
pub type Trial = (Release, Result<Facts, Failure>);

/// Renders the example at `release`, and passes the service and its objects to `inspect`.
pub fn render<T>(
    candidate: &Candidate,
    release: Release,
    report: &mut Report,
    inspect: impl FnOnce(&Service, &[&Object]) -> T,
) -> Result<T, Failure> {
    if files(candidate).is_empty() {
        return Err(Failure::NoExample);
    }
    // These two documents form an environment that extends the example and sets the release.
    let settings = json!({"apiVersion": ENVIRONMENT.0, "kind": ENVIRONMENT.1, "spec": {"extends": FOLDER}});
    let plane = json!({"apiVersion": PLANE.0, "kind": PLANE.1, "spec": {"openStackRelease": release}});
    let location = format!("{} at {release}", candidate.path(FOLDER));
    let file = InputFile { path: location.clone(), bytes: format!("{settings}\n---\n{plane}").into_bytes().into() };
    let inputs = Inputs { name: None, location, path_in_repository: None, files: vec![file], file_reader: candidate };
    let compilation = compile(&inputs, &History::default(), candidate.catalog, |compiled| {
        let service = compiled.plane.services.iter().find(|service| service.folder.name == candidate.name)?;
        let is_own = |object: &&Object| object.unit.service() == Some(service.key());
        Some(inspect(service, &compiled.objects.iter().filter(is_own).collect::<Vec<_>>()))
    });
    let errors: Vec<_> = compilation.report.sorted().into_iter().filter(|diagnostic| diagnostic.is_error()).collect();
    for error in &errors {
        report.push((*error).clone());
    }
    let too_long = errors.iter().find(|error| error.code == Code::NameTooLong);
    let refusal = too_long.map_or(Failure::Refused, |error| Failure::NameTooLong(error.help.clone()));
    compilation.result.ok_or(refusal)?.ok_or(Failure::NotDeclared)
}

pub fn trials(candidate: &Candidate, report: &mut Report) -> Vec<Trial> {
    candidate.releases.iter().map(|release| (*release, render(candidate, *release, report, Facts::of))).collect()
}

pub fn points(candidate: &Candidate, trials: &[Trial]) -> Vec<Point> {
    let pull_request = PullRequest(Layer::Tests, "Render an example for each release".to_owned());
    let exists = todo_unless(!files(candidate).is_empty(), Failure::NoExample.todo(candidate));
    let renders = trials.iter().map(|(release, trial)| {
        let todo = trial.as_ref().err().map(|failure| failure.todo(candidate));
        pull_request.point(format!("the example renders for {release}"), candidate.path(FILE), todo)
    });
    [pull_request.point("it has an example", candidate.path(FILE), exists)].into_iter().chain(renders).collect()
}

impl Failure {
    pub fn todo(&self, candidate: &Candidate) -> String {
        match self {
            Self::NoExample => format!("write the smallest plane that runs {}", candidate.name),
            Self::NotDeclared => format!("declare {} in it", candidate.name),
            Self::NameTooLong(_) | Self::Refused => {
                format!("fix the errors that `forgec service check {}` prints", candidate.name)
            }
        }
    }
}

fn files(candidate: &Candidate) -> Vec<InputFile> {
    let is_example = |file: &&InputFile| file.path.starts_with(&candidate.path(FOLDER));
    candidate.catalog.files(candidate.name).iter().filter(is_example).cloned().collect()
}

/// A built-in folder is not on disk, so an example can refer only to its own files.
impl FileReader for Candidate<'_> {
    fn file(&self, _: &str, path: &str) -> Result<InputFile, String> {
        let path = self.path(&format!("{FOLDER}{}", path.trim_start_matches("./")));
        files(self).into_iter().find(|file| file.path == path).ok_or_else(|| "it is not beside the example".to_owned())
    }

    fn folder(&self, _: &str, path: &str) -> Result<(String, Vec<InputFile>), String> {
        (path == FOLDER).then(|| (self.path(FOLDER), files(self))).ok_or_else(|| "an example has no base".to_owned())
    }

    fn file_or_folder(&self, from: &str, path: &str) -> Result<FileOrFolder, String> {
        self.file(from, path).map(FileOrFolder::File)
    }

    fn paths_below(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}

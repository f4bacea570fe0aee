//! A temporary project, and what the program makes of it.

mod output;
mod run;

pub use output::{Output, items, name, pod_template, text};
pub use run::{Run, forgec, isolated, run_in};

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub const PLANE: &str = "environments/test/controlplane.yaml";
pub const SETTINGS: &str = "environments/test/environment.yaml";
pub const NODES: &str = "environments/test/nodes.yaml";
const S3_AND_NFS: &str = "tests/specs/s3-and-nfs";
pub const BACKUP: &str = "backup: {s3: {endpoint: 'https://s3.test', bucket: dumps, credentialsSecretRef: {name: s3}}}";

/// Keystone alone. Its last line opens Keystone's block, so that a test can append fields to it.
pub const SMALL: &str = "\
apiVersion: c5c3.io/v1alpha1
kind: ControlPlane
metadata:
  name: cloud
spec:
  openStackRelease: '2026.1'
  services:
    keystone:
      extraConfig: {}
";

/// One environment, `test`, whose plane is `cloud` in the namespace `openstack`, at 2026.1.
pub struct Project(TempDir);

impl Project {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with_plane(text: &str) -> Self {
        let project = Self::empty();
        project.write(PLANE, text).write(SETTINGS, "apiVersion: forgec.dev/v1alpha1\nkind: Environment\nspec: {}\n");
        project
    }

    pub fn small() -> Self {
        Self::with_plane(SMALL)
    }

    /// The eight core services at their default size, with images on S3 and volumes on NFS.
    pub fn full() -> Self {
        Self::with_services_of(S3_AND_NFS, &["nodes"])
    }

    /// The services and documents of the production example, which is on Ceph.
    pub fn production() -> Self {
        Self::with_services_of("environments/production", &["ceph", "nodes", "resources"])
    }

    fn with_services_of(folder: &str, other_files: &[&str]) -> Self {
        let (project, plane) = (Self::small(), yaml(&repository_file(&format!("{folder}/controlplane.yaml"))));
        let spec = &plane["spec"];
        project.spec(&format!("{{services: {}, infrastructure: {}}}", spec["services"], spec["infrastructure"]));
        for file in other_files {
            project.write(&format!("environments/test/{file}.yaml"), repository_file(&format!("{folder}/{file}.yaml")));
        }
        project
    }

    /// The services of [`Self::full`] that need no message broker.
    pub fn core() -> Self {
        let project = Self::full();
        fs::remove_file(project.path(NODES)).unwrap();
        project.spec("{services: {neutron: null, nova: null, cinder: null}, infrastructure: null}");
        project
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    /// Replaces the first `from` in the file at `path`, which must have one.
    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replacen(from, to, 1))
    }

    /// Merges `change` into the document at `path`. A `null` removes a field.
    pub fn edit(&self, path: &str, change: &Value) -> &Self {
        let mut document = yaml(&self.read(path));
        json_patch::merge(&mut document, change);
        self.write(path, format!("{document:#}"))
    }

    /// Changes the ControlPlane's `spec`.
    pub fn spec(&self, change: &str) -> &Self {
        self.edit(PLANE, &serde_json::json!({"spec": yaml(change)}))
    }

    /// Changes the Environment's `spec`.
    pub fn settings(&self, change: &str) -> &Self {
        self.edit(SETTINGS, &serde_json::json!({"spec": yaml(change)}))
    }

    /// Removes a service, and says that this is meant.
    pub fn drop_service(&self, service: &str) -> &Self {
        let annotations = serde_json::json!({format!("c5c3.io/allow-{service}-deletion"): "true"});
        self.edit(PLANE, &serde_json::json!({"metadata": {"annotations": annotations}}));
        self.spec(&format!("services: {{{service}: null}}"))
    }

    pub fn release(&self, release: &str) -> &Self {
        self.spec(&format!("openStackRelease: '{release}'"))
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        run_in(self.root(), arguments, "")
    }

    /// Renders, which must succeed.
    #[track_caller]
    pub fn render(&self) -> Output {
        Output::new(self.run(&["render"]).exits(0), self.files("out/test"))
    }

    /// Renders, which must be refused with these errors and no others, and must leave `out/` as it was.
    #[track_caller]
    pub fn refused(&self, codes: &[&str]) -> Run {
        let before = self.files("out");
        let run = self.run(&["render"]).exits(1);
        assert_eq!(run.codes("error"), codes, "{}", run.stderr);
        assert!(self.files("out") == before, "a refused render changed out/");
        run
    }

    /// The text of every file below `folder`, by its path from there.
    pub fn files(&self, folder: &str) -> BTreeMap<String, String> {
        let folder = self.path(folder);
        let entries = WalkDir::new(&folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        let file = |path: &Path| {
            (path.strip_prefix(&folder).unwrap().to_str().unwrap().to_owned(), fs::read_to_string(path).unwrap())
        };
        entries.map(|entry| file(entry.path())).collect()
    }

    /// Commits everything, in a new repository if there is none.
    pub fn commit(&self) -> &Self {
        self.git(&["init", "--quiet"]).git(&["add", "--all"]).git(&["commit", "--quiet", "--message=change"])
    }

    pub fn git(&self, arguments: &[&str]) -> &Self {
        let mut git = run::isolated(Command::new("git"), self.root());
        let output = git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(arguments).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self
    }
}

pub fn yaml(text: &str) -> Value {
    serde_yaml::from_str(text).unwrap_or_else(|error| panic!("{error} in:\n{text}"))
}

pub fn repository_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The services under `spec.services` of [`Project::full`].
pub fn full_services() -> Vec<String> {
    let plane = yaml(&repository_file(&format!("{S3_AND_NFS}/controlplane.yaml")));
    plane["spec"]["services"].as_object().unwrap().keys().cloned().collect()
}

/// The releases that the descriptor of each built-in service has a package for.
pub fn built_in_services() -> BTreeMap<String, Vec<String>> {
    let folders = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("services")).unwrap().map(Result::unwrap);
    let names = folders.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name().into_string().unwrap());
    let with_releases = |name: String| {
        let descriptor = yaml(&repository_file(&format!("services/{name}/service.yaml")));
        (name, descriptor["releases"].as_object().into_iter().flatten().map(|(release, _)| release.clone()).collect())
    };
    let services: BTreeMap<_, _> = names.filter(|name| !name.starts_with(['_', '.'])).map(with_releases).collect();
    assert!(!services.is_empty());
    services
}

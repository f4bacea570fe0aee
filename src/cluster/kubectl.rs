//! Runs `kubectl`. Its only verbs here are `get` and `logs`.
#![expect(clippy::disallowed_methods, reason = "this module does the I/O that the compiler may not do")]

use std::collections::BTreeSet;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use serde_json::Value;

pub struct Kubectl {
    /// By default, `kubectl` uses its current context.
    pub context: Option<String>,
}

impl Kubectl {
    /// The answer to a request for a path of the API, or `None` if there is no such path.
    pub fn raw(&self, path: &str) -> Result<Option<Value>> {
        match self.run(&["get", "--raw", path]) {
            Err(error) if error.to_string().contains("(NotFound)") => Ok(None),
            answer => Ok(Some(serde_json::from_str(&answer?)?)),
        }
    }

    /// The objects of some kinds. An empty `namespace` means all of them, and a kind that is not served has no objects.
    pub fn list(&self, kinds: &str, namespace: &str, selector: &str) -> Result<Vec<Value>> {
        let scope =
            if namespace.is_empty() { "--all-namespaces".to_owned() } else { format!("--namespace={namespace}") };
        self.items(&[kinds, &scope, &format!("--selector={selector}")])
    }

    pub fn object(&self, kind: &str, namespace: &str, name: &str) -> Result<Option<Value>> {
        let object = self.get(&[kind, &format!("--namespace={namespace}"), "--output=json", "--", name])?;
        Ok(if object.is_empty() { None } else { Some(serde_json::from_str(&object)?) })
    }

    /// The events of the type `Warning` about the object with this UID.
    pub fn warnings(&self, namespace: &str, uid: &str) -> Result<Vec<Value>> {
        let about = format!("--field-selector=type=Warning,involvedObject.uid={uid}");
        self.items(&["events", &format!("--namespace={namespace}"), &about, "--sort-by=.lastTimestamp"])
    }

    /// The keys of a Secret. Its values never leave `kubectl`.
    pub fn secret_keys(&self, namespace: &str, name: &str) -> Result<Option<BTreeSet<String>>> {
        let template = "--output=go-template={{.metadata.name}}{{range $key, $_ := .data}} {{$key}}{{end}}";
        let words = self.get(&["secret", &format!("--namespace={namespace}"), template, "--", name])?;
        Ok((!words.is_empty()).then(|| words.split_whitespace().skip(1).map(str::to_owned).collect()))
    }

    /// The last lines of a container's log. With `previous`, they are from the run before its last restart.
    pub fn log(&self, namespace: &str, pod: &str, container: &str, previous: bool) -> Result<String> {
        let (namespace, previous) = (format!("--namespace={namespace}"), format!("--previous={previous}"));
        self.run(&["logs", &namespace, &previous, "--tail=15", "--limit-bytes=16384", "--", pod, container])
    }

    fn items(&self, arguments: &[&str]) -> Result<Vec<Value>> {
        let list = self.get(&[arguments, &["--output=json"]].concat())?;
        if list.is_empty() {
            return Ok(Vec::new());
        }
        Ok(serde_json::from_value(serde_json::from_str::<Value>(&list)?["items"].take())?)
    }

    fn get(&self, arguments: &[&str]) -> Result<String> {
        match self.run(&[&["get", "--ignore-not-found"], arguments].concat()) {
            Err(error) if error.to_string().contains("doesn't have a resource type") => Ok(String::new()),
            answer => answer,
        }
    }

    fn run(&self, arguments: &[&str]) -> Result<String> {
        let mut kubectl = Command::new("kubectl");
        kubectl.args(self.context.iter().map(|name| format!("--context={name}"))).args(arguments).stdin(Stdio::null());
        let output = kubectl.output().context("cannot run kubectl, which is needed to ask the cluster")?;
        if !output.status.success() {
            let errors = String::from_utf8_lossy(&output.stderr);
            bail!("kubectl: {}", errors.trim_end().lines().last().unwrap_or("it failed, and did not say why"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

//! Tells whether a commit that a cluster reports includes a given one.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};

use super::{Project, git};

/// A commit, and all commits that come after it.
pub struct Descendants<'a> {
    root: &'a Path,
    commit: String,
    known: BTreeMap<String, bool>,
}

impl Project {
    pub fn descendants(&self, reference: &str) -> Result<Descendants<'_>> {
        let commit =
            self.commit(reference)?.with_context(|| format!("`{reference}` is no commit of this repository"))?;
        Ok(Descendants { root: &self.root, commit, known: BTreeMap::new() })
    }
}

impl Descendants<'_> {
    pub fn short_name(&self) -> &str {
        &self.commit[..7]
    }

    /// Someone else may have pushed `other` after this clone was made. It is then fetched.
    pub fn contains(&mut self, other: &str) -> Result<bool> {
        if let Some(known) = self.known.get(other) {
            return Ok(*known);
        }
        if git::output_if_success(self.root, &["cat-file", "-e", other])?.is_none() {
            git::output(self.root, &["fetch", "--quiet"])
                .with_context(|| format!("the cluster is at the commit {other}, which this clone lacks"))?;
        }
        let is_later =
            git::output_if_success(self.root, &["merge-base", "--is-ancestor", &self.commit, other])?.is_some();
        self.known.insert(other.to_owned(), is_later);
        Ok(is_later)
    }
}

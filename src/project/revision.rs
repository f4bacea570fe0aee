//! `out/` as it was in an earlier commit.

use std::collections::BTreeMap;

use anyhow::{Context, Error, Result, bail};
use sha1::Sha1;
use sha2::{Digest, Sha256};

use super::blobs::Blobs;
use super::output::is_generated;
use super::{Project, git};
use crate::digest;
use crate::emit::Tree;

/// A commit's `out/`. Files are read on demand, so a large fleet is never in memory at once.
pub struct Revision<'a> {
    blobs: &'a Blobs,
    /// Absent before the first commit.
    pub commit: Option<String>,
    /// The ID of each file's content, by environment and by path below it.
    ids: BTreeMap<String, BTreeMap<String, String>>,
}

impl Project {
    /// `out/` at the commit where `HEAD` and `reference` part. Before the first commit, `HEAD` has an empty one.
    pub fn revision(&self, reference: &str) -> Result<Revision<'_>> {
        let mut revision = Revision { blobs: &self.blobs, commit: None, ids: BTreeMap::new() };
        let is_first =
            || Ok::<_, Error>(git::run(&self.root, &["rev-parse", "-q", "--verify", "HEAD"])?.status.code() == Some(1));
        let commit = match self.merge_base(reference) {
            Err(_) if reference == "HEAD" && is_first()? => return Ok(revision),
            found => found?,
        };
        for entry in git::output(&self.root, &["ls-tree", "-r", "-z", &commit, "--", "out/"])?.split('\0') {
            // A link or a submodule has another mode.
            if let Some((header, path)) = entry.split_once('\t').filter(|_| entry.starts_with("100"))
                && let Some((environment, path)) = path.strip_prefix("out/").and_then(|it| it.split_once('/'))
                && let Some((_, id)) = header.rsplit_once(' ')
            {
                revision.ids.entry(environment.to_owned()).or_default().insert(path.to_owned(), id.to_owned());
            }
        }
        Ok(Revision { commit: Some(commit), ..revision })
    }
}

impl Revision<'_> {
    pub fn environments(&self) -> impl Iterator<Item = &String> {
        self.ids.keys()
    }

    /// The generated files of an environment. Those that equal their namesake in `known` are not read from git.
    pub fn tree(&self, environment: &str, known: &Tree) -> Result<Tree> {
        let (mut tree, mut unknown) = (Tree::new(), Vec::new());
        for (path, id) in self.ids.get(environment).into_iter().flatten() {
            match known.get(path).filter(|text| is_blob(text, id)) {
                Some(text) => drop(tree.insert(path.clone(), text.clone())),
                None => unknown.push((path, id.clone())),
            }
        }
        let (paths, ids): (Vec<_>, Vec<_>) = unknown.into_iter().unzip();
        let contents = self.blobs.read(&ids).with_context(|| format!("cannot read out/{environment}"))?;
        for (path, content) in paths.into_iter().zip(contents) {
            let Some(content) = content else {
                bail!("this clone lacks the committed out/{environment}/{path}; run `git fetch`")
            };
            if is_generated(&content) {
                tree.insert(path.clone(), String::from_utf8_lossy(&content).into_owned());
            }
        }
        Ok(tree)
    }
}

/// Whether git would give `text` this ID.
fn is_blob(text: &str, id: &str) -> bool {
    fn hash<D: Digest>(text: &str) -> String {
        digest::hex(&D::new().chain_update(format!("blob {}\0", text.len())).chain_update(text).finalize())
    }
    id == if id.len() == 40 { hash::<Sha1>(text) } else { hash::<Sha256>(text) }
}

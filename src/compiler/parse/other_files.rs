//! Reads the files that `extraMounts` refers to, and warns about files that nothing reads.

use std::collections::BTreeMap;

use super::Inputs;
use super::documents::Files;
use crate::syntax::diagnostic::{Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::source::{FileOrFolder, Source};
use crate::syntax::yaml::Node;

/// The content that each `extraMounts[].from` refers to. The key is the file that contains the `from`, and its value.
pub type CopiedFiles = BTreeMap<(String, String), FileOrFolder>;

/// This runs before the documents are sorted by kind, because a mounted YAML file must not be treated as a document.
pub fn read_mounted(files: &Files, inputs: &Inputs, report: &mut Report) -> CopiedFiles {
    let mut copied = CopiedFiles::new();
    for document in files.documents() {
        let services = document.find(&"spec.services".into()).into_iter().flat_map(Node::entries);
        let services = services.map(|service| Field::from("spec.services").property(&service.key));
        for list in services.chain(["spec".into()]).map(|block| block.property("extraMounts")) {
            for (index, mount) in document.find(&list).map_or(&[][..], Node::items).iter().enumerate() {
                let Some((node, path)) = mount.get("from").and_then(|node| Some((node, node.text()?))) else {
                    continue;
                };
                let referring_file = &node.span.source.path;
                match inputs.file_reader.file_or_folder(referring_file, path) {
                    Ok(content) => {
                        copied.insert((referring_file.clone(), path.to_owned()), content);
                    }
                    Err(cause) => {
                        let place = Place::new(&node.span, &list.entry(index).property("from"));
                        let help = "give a file or a folder inside the project, relative to this file";
                        report.add(Code::InvalidValue, place, format!("cannot read {path:?}: {cause}"), help);
                    }
                }
            }
        }
    }
    copied
}

/// Warns about each file of the environment and its bases that is not `used`. Markdown files are documentation, so
/// they get no warning.
pub fn report_unread(folders: &[String], used: &[&str], inputs: &Inputs, report: &mut Report) {
    for folder in folders {
        for path in inputs.file_reader.paths_below(folder) {
            let is_used =
                |used: &&str| used.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
            if used.iter().any(is_used) || path.ends_with(".md") {
                continue;
            }
            // A base may contain patches and files that only some of the environments that extend it use. So a file in
            // a base is reported only if it seems to contain a CobaltCore or forgec document.
            let holds_document = || {
                let file = inputs.file_reader.file("", &path);
                file.is_ok_and(|file| {
                    ["c5c3.io/", "forgec.dev/"].iter().any(|group| String::from_utf8_lossy(&file.bytes).contains(group))
                })
            };
            if *folder == inputs.location || holds_document() {
                let help = "name it in `patches` or `extraMounts`, make it a .yaml file in the environment's own \
                            folder, or move it out";
                report.add(Code::UnreadFile, Source::new(&path, "").span(0..0), "this file is not read", help);
            }
        }
    }
}

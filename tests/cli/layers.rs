//! Each layer of the crate, and each step of the compiler, uses only those before it. So there are no import cycles.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::repository_file;

/// The modules that a file declares, in their order.
fn modules_in(file: &str) -> Vec<String> {
    let declaration = Regex::new(r"(?m)^(?:pub )?mod (\w+);").unwrap();
    declaration.captures_iter(&repository_file(file)).map(|found| found[1].to_owned()).collect()
}

/// The names that follow `prefix` in the code of the module at `path`, also inside the braces of a `use`.
fn names_after(prefix: &str, path: &str) -> BTreeSet<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    let root = if folder.is_dir() { folder } else { folder.with_extension("rs") };
    let files = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let sources = files.filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    let code: String = sources.map(|file| fs::read_to_string(file).unwrap()).collect();
    let paths = Regex::new(&format!(r"{prefix}(\w+|\{{[^}}]*)")).unwrap();
    let lists = paths.captures_iter(&code).map(|found| found.get(1).unwrap().as_str());
    lists.flat_map(|list| list.split(',')).map(|name| name.trim_matches(['{', ' ', '\n']).to_owned()).collect()
}

fn assert_in_order(file: &str, folder: &str, prefix: &str) {
    let modules = modules_in(file);
    for (index, module) in modules.iter().enumerate() {
        let used = names_after(prefix, &format!("{folder}/{module}"));
        let later: Vec<_> = modules[index + 1..].iter().filter(|later| used.contains(*later)).collect();
        assert!(later.is_empty(), "{module} uses {later:?}");
    }
}

#[test]
fn no_layer_uses_a_later_one() {
    assert!(names_after("crate::", "src/compiler").contains("platform"));
    assert_in_order("src/lib.rs", "src", "crate::");
}

#[test]
fn no_step_of_the_compiler_uses_a_later_one() {
    assert!(names_after("crate::compiler::", "src/compiler/emit").contains("generate"));
    assert_in_order("src/compiler/mod.rs", "src/compiler", "crate::compiler::");
}

#[test]
fn the_runner_knows_nothing_of_the_compiler() {
    let allowed = ["kubernetes", "model", "runner"].map(str::to_owned);
    assert!(names_after("crate::", "src/runner").is_subset(&allowed.into()));
}

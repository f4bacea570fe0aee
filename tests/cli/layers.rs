//! The steps of the pipeline use only those before them, and what they share uses none of them.

use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

use crate::support::repository_file;

/// The top-level modules that `module` names.
fn used_by(module: &str) -> Vec<String> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = if src.join(module).is_dir() { src.join(module) } else { src.join(format!("{module}.rs")) };
    let files = WalkDir::new(root).into_iter().map(|entry| entry.unwrap().into_path());
    let code = files.filter(|path| path.extension().is_some_and(|it| it == "rs"));
    let code: String = code.map(|path| fs::read_to_string(path).unwrap()).collect();
    let paths = Regex::new(r"crate::(\w+|\{[^}]*)").unwrap();
    let lists = paths.captures_iter(&code).map(|found| found.get(1).unwrap().as_str());
    lists.flat_map(|list| list.split(',')).map(|name| name.trim_matches(['{', ' ', '\n']).to_owned()).collect()
}

#[test]
fn no_module_uses_a_later_one() {
    let lib = repository_file("src/lib.rs");
    let group = |heading: &str| -> Vec<&str> {
        let lines = lib.split_once(heading).unwrap().1.lines().skip(1).take_while(|line| !line.starts_with("//"));
        lines.filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect()
    };
    let (steps, shared) = (group("// The pipeline"), group("// What the steps share"));
    assert!(steps.contains(&"emit") && used_by("emit").contains(&"build".to_owned()));

    let earlier = steps.iter().enumerate().map(|(index, step)| (step, &steps[..=index]));
    for (module, steps) in earlier.chain(shared.iter().map(|module| (module, &[][..]))) {
        for used in used_by(module) {
            assert!(shared.contains(&&*used) || steps.contains(&&*used), "{module} uses {used}");
        }
    }
}

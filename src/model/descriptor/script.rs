//! The Python and shell scripts in a service's folder. Jobs find them in `/opt/forgec`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::built_in;
use crate::syntax::source::{InputFile, Source};

/// Scripts by file name.
pub type Scripts = BTreeMap<String, Arc<Script>>;

#[derive(Debug)]
pub struct Script {
    source: Arc<Source>,
    /// The names of the files that the script imports, or mentions by their path in `/opt/forgec`. Most imports are
    /// Python's own modules, for which no script exists.
    pub imports: Vec<String>,
}

impl Script {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        let is_in_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
        let mentioned = source
            .text
            .split("/opt/forgec/")
            .skip(1)
            .filter_map(|rest| rest.split(|character| !is_in_name(character)).next());
        let imports = source.text.lines().flat_map(imported_files).chain(mentioned.map(str::to_owned)).collect();
        Arc::new(Self { imports, source })
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }
}

/// The file names of the modules that one line of Python imports.
fn imported_files(line: &str) -> Vec<String> {
    let modules = match line.trim_start().split_once(' ') {
        Some(("import", modules)) => modules,
        Some(("from", rest)) => rest.split_once(" import").unwrap_or_default().0,
        _ => return Vec::new(),
    };
    let modules = modules.split(['#', ';']).next().unwrap_or_default().split(',');
    modules.filter_map(|module| Some(format!("{}.py", module.split_whitespace().next()?))).collect()
}

pub fn is_script(name: &str) -> bool {
    name.ends_with(".py") || name.ends_with(".sh")
}

/// The scripts that every service gets. A file of the same name in the service's folder replaces one of them.
pub fn common() -> Scripts {
    static COMMON: LazyLock<Scripts> = LazyLock::new(|| {
        let script = |file: &InputFile| {
            let source = Source::new(&file.path, &String::from_utf8_lossy(&file.bytes));
            (file.name().to_owned(), Script::new(source))
        };
        built_in::common().iter().filter(|file| is_script(&file.path)).map(script).collect()
    });
    COMMON.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_import_yield_the_files_of_their_modules() {
        assert_eq!(imported_files("import guard, steps as s  # a, b"), ["guard.py", "steps.py"]);
        assert_eq!(imported_files("    from database import connect"), ["database.py"]);
        assert!(imported_files("# import guard").is_empty());
    }

    #[test]
    fn a_path_in_the_scripts_folder_counts_as_an_import() {
        let script = Script::new(Source::new("run.sh", "python3 /opt/forgec/keys.py ensure"));
        assert_eq!(script.imports, ["keys.py"]);
    }
}

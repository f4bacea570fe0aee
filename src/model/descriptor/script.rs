//! The Python and shell files of a folder, which Jobs find in `/opt/forgec`.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use super::built_in;
use crate::syntax::source::{InputFile, Source};

/// By file name.
pub type Scripts = BTreeMap<String, Arc<Script>>;

#[derive(Debug)]
pub struct Script {
    source: Arc<Source>,
    /// The files that its imports would be in, and those that it names. Most are Python's own, and no script.
    pub imports: Vec<String>,
}

impl Script {
    pub fn new(source: Arc<Source>) -> Arc<Self> {
        let is_in_name = |character: char| character.is_alphanumeric() || "._-".contains(character);
        let named = source
            .text
            .split("/opt/forgec/")
            .skip(1)
            .filter_map(|rest| rest.split(|character| !is_in_name(character)).next());
        let imports = source.text.lines().flat_map(imported).chain(named.map(str::to_owned)).collect();
        Arc::new(Self { imports, source })
    }

    pub fn text(&self) -> &str {
        &self.source.text
    }
}

/// The files of the modules that one line of Python imports.
fn imported(line: &str) -> Vec<String> {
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

/// What every service has, unless its folder has a file of the same name.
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

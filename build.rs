//! Parses the built-in descriptors ahead of time. At start-up that would be a quarter of a render.
#![expect(clippy::disallowed_methods, reason = "this is not the compiler")]

#[path = "src/yaml/parse.rs"]
mod parse;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=services");
    let target = PathBuf::from(env::var("OUT_DIR")?);
    if target.join("services").exists() {
        fs::remove_dir_all(target.join("services"))?;
    }
    for folder in fs::read_dir("services")? {
        let folder = folder?.path();
        fs::create_dir_all(target.join(&folder))?;
        for file in fs::read_dir(&folder).into_iter().flatten() {
            let path = file?.path();
            let text = fs::read_to_string(&path).ok().filter(|_| path.extension().is_some_and(|it| it == "yaml"));
            // Any other file is read at run time, where its places come out right and a mistake gets a diagnostic.
            if let Some(Ok(parsed)) = text.filter(|it| !it.contains(['\r', '\u{feff}'])).map(|it| parse::parse(&it)) {
                fs::write(target.join(&path), postcard::to_allocvec(&parsed).map_err(|it| it.to_string())?)?;
            }
        }
    }
    Ok(())
}

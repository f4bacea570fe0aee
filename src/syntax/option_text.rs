//! Reads the options back from a rendered config file: INI, or Python settings.

use std::collections::BTreeMap;

/// The values of each section and option, of which there are several if it is given several times.
pub type Options = BTreeMap<(String, String), Vec<String>>;

/// `None` if `text` is no such file. Python settings have the section "", and a secret has the value `(from …)`.
pub fn read(text: &str) -> Option<Options> {
    let (mut options, mut section) = (Options::new(), "");
    let mut last: Option<(String, String)> = None;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("import ")) {
        let (name, value) = if let Some(comment) = line.strip_prefix(['#', ';']) {
            let Some((name, source)) = comment.split_once(" comes from ") else { continue };
            (name.trim(), format!("(from {source})"))
        } else if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = name;
            continue;
        } else if line.starts_with(char::is_whitespace) {
            let value = options.get_mut(last.as_ref()?)?.last_mut()?;
            value.extend(["\n", line.trim()]);
            continue;
        } else {
            let (name, value) = line.split_once('=').filter(|(name, _)| !name.trim_end().contains(' '))?;
            (name.trim_end(), value.trim().to_owned())
        };
        let key = last.insert((section.to_owned(), name.to_owned()));
        options.entry(key.clone()).or_default().push(value);
    }
    Some(options)
}

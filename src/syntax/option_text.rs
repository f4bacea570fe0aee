//! Reads the options from a rendered config file, which contains either INI or Python settings.

use std::collections::BTreeMap;

/// The values of each option, by section and option name. An option that is set several times has several values.
pub type Options = BTreeMap<(String, String), Vec<String>>;

/// Returns `None` if `text` is in neither format. Python settings get the section "", and a secret gets the value
/// `(from …)`.
pub fn read(text: &str) -> Option<Options> {
    let (mut options, mut section) = (Options::new(), "");
    let mut last_key: Option<(String, String)> = None;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("import ")) {
        let (name, value) = if let Some(comment) = line.strip_prefix(['#', ';']) {
            let Some((name, source)) = comment.split_once(" comes from ") else { continue };
            (name.trim(), format!("(from {source})"))
        } else if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = name;
            continue;
        } else if line.starts_with(char::is_whitespace) {
            let value = options.get_mut(last_key.as_ref()?)?.last_mut()?;
            value.extend(["\n", line.trim()]);
            continue;
        } else {
            let (name, value) = line.split_once('=').filter(|(name, _)| !name.trim_end().contains(' '))?;
            (name.trim_end(), value.trim().to_owned())
        };
        let key = last_key.insert((section.to_owned(), name.to_owned()));
        options.entry(key.clone()).or_default().push(value);
    }
    Some(options)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<String> {
        read(text).unwrap().remove(&("a".to_owned(), "b".to_owned())).unwrap()
    }

    #[test]
    fn a_repeated_option_has_several_values() {
        assert_eq!(values("[a]\nb = 1\nb = 2\n"), ["1", "2"]);
    }

    #[test]
    fn an_indented_line_continues_the_value() {
        assert_eq!(values("[a]\nb = 1\n  2\n"), ["1\n2"]);
    }

    #[test]
    fn a_comment_gives_the_source_of_a_secret() {
        assert_eq!(values("[a]\n# b comes from OS_A__B\n"), ["(from OS_A__B)"]);
    }

    #[test]
    fn text_in_another_format_has_no_options() {
        assert_eq!(read("a: 1\n"), None);
    }
}

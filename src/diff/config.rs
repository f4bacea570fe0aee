//! Compares two texts. Config files are compared by option, and other texts by line.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::fields::{self, FieldChange};
use crate::syntax::{option_text, yaml};

/// The values of each option. An option that is set several times has several values.
type Options = BTreeMap<String, Vec<String>>;

pub fn between(path: &str, old: &str, new: &str) -> Vec<FieldChange> {
    // Many texts happen to be valid YAML, so only a file with that extension is read as YAML.
    let formats: &[fn(&str) -> Option<Options>] =
        if path.ends_with(".yaml]") { &[oslo_policy] } else { &[assignments, openbao_policy] };
    let by_option = formats.iter().find_map(|read| Some(changed_options(path, &read(old)?, &read(new)?)));
    // If only a comment or the order changes, no option differs, so the lines are compared.
    by_option.filter(|changes| !changes.is_empty()).unwrap_or_else(|| {
        let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
        fields::sequences(path, &lines(old), &lines(new))
    })
}

fn changed_options(path: &str, old: &Options, new: &Options) -> Vec<FieldChange> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).filter(|name| old.get(*name) != new.get(*name)).collect();
    let option = |name: &String| {
        let [old, new] = [old, new].map(|options| options.get(name).map_or(&[][..], Vec::as_slice));
        let named = |change| FieldChange { option: Some(name.clone()), ..change };
        fields::sequences(path, old, new).into_iter().map(named).collect::<Vec<_>>()
    };
    names.into_iter().flat_map(option).collect()
}

/// Reads an INI file or Python settings.
fn assignments(text: &str) -> Option<Options> {
    let named =
        |(section, option): (String, String)| if section.is_empty() { option } else { format!("[{section}] {option}") };
    Some(option_text::read(text)?.into_iter().map(|(name, values)| (named(name), values)).collect())
}

/// Reads the capabilities of each path in an OpenBao policy.
fn openbao_policy(text: &str) -> Option<Options> {
    let (mut options, mut path) = (Options::new(), "");
    for line in text.lines().filter(|line| !matches!(*line, "" | "}") && !line.starts_with('#')) {
        match line.strip_prefix("  capabilities = ") {
            Some(list) => {
                let capabilities = list.split(['[', ']', '"', ',', ' ']).filter(|word| !word.is_empty());
                options.insert(path.to_owned(), vec![capabilities.collect::<Vec<_>>().join(", ")]);
            }
            None => path = line.strip_prefix("path \"")?.strip_suffix("\" {")?,
        }
    }
    Some(options)
}

/// Reads the rules of oslo.policy, which are a flat YAML map.
fn oslo_policy(text: &str) -> Option<Options> {
    let rules: Option<BTreeMap<String, Value>> = yaml::from_generated(text).ok()?;
    let rule = |(name, value): (String, Value)| Some((name, vec![value.as_str()?.to_owned()]));
    rules.into_iter().flatten().map(rule).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn changes(old: &str, new: &str) -> Vec<String> {
        changes_in("data[file]", old, new)
    }

    fn changes_in(path: &str, old: &str, new: &str) -> Vec<String> {
        let line =
            |change: FieldChange| [change.option, change.before, change.after].map(Option::unwrap_or_default).join("|");
        between(path, old, new).into_iter().map(line).collect()
    }

    #[test]
    fn each_format_is_compared_by_option() {
        assert_eq!(changes("[a]\nx = 1\n\n[b]\nx = 1\n", "[a]\nx = 1\n\n[b]\nx = 2\n"), ["[b] x|1|2"]);
        assert_eq!(changes("[a]\nx = 1\n", "[a]\nx = 1\nx = 2\n"), ["[a] x||2"]);
        assert_eq!(changes("[a]\nx = 1\n", "[a]\n# x comes from OS_A__X\n"), ["[a] x|1|(from OS_A__X)"]);
        assert_eq!(changes("import os\n\nA = 1\n", "import os\n\nA = {\"b\": 2}\n"), ["A|1|{\"b\": 2}"]);
        assert_eq!(changes_in("data[policy.yaml]", "", "\"image:add\": \"role:admin\"\n"), ["image:add||role:admin"]);
        assert_eq!(changes("", "path \"kv/a\" {\n  capabilities = [\"read\", \"list\"]\n}\n"), ["kv/a||read, list"]);
    }

    #[test]
    fn anything_else_is_compared_by_line() {
        assert_eq!(changes("def f():\n    x = 1\n", "def f():\n    x = 2\n"), ["|    x = 1|    x = 2"]);
        assert_eq!(changes("# one\nx = 1\n", "# two\nx = 1\n"), ["|# one|# two"]);
    }
}

//! Reads and checks the value of one Python setting. The schema accepts any value, because Django has no list of its
//! settings.

use serde::Deserialize;
use serde_json::{Value, json};

use super::file::SecretValue;
use crate::kubernetes::digest;
use crate::model::ValueSource;
use crate::syntax::diagnostic::{Code, Place, Report, secret};
use crate::syntax::field::Field;
use crate::syntax::schema::{self, Document, Schema};

/// With `$patch: replace`, a dictionary replaces the earlier one instead of being merged into it, as in a merge patch.
pub const REPLACE: (&str, &str) = ("$patch", "replace");
/// `{$secret: NAME}` marks the place of a secret inside a setting. NAME is an option in the section [`SECRETS`].
pub const SECRET: &str = "$secret";
/// The section that holds the secrets inside other settings. It is not written to the file.
pub const SECRETS: &str = "secrets";

const SOURCE_KEYS: [&str; 2] = ["secretKeyRef", "openBaoRef"];
/// Django does not declare which settings are secrets or numbers, so forgec decides by the end of the name.
const SECRET_ENDINGS: [&str; 3] = ["PASSWORD", "SECRET", "SECRET_KEY"];
const NUMBER_ENDINGS: [&str; 6] = ["_AGE", "_COUNT", "_DAYS", "_LIMIT", "_SIZE", "TIMEOUT"];

pub struct Reader<'a> {
    pub document: &'a Document,
    pub setting: &'a str,
    /// The secrets that the value refers to, each under a unique name.
    pub secrets: Vec<(String, SecretValue)>,
    pub report: &'a mut Report,
}

impl Reader<'_> {
    /// Returns `value`, which is written at `field`, with each reference to a secret replaced by a marker.
    pub fn read(&mut self, value: &Value, field: &Field) -> Value {
        match value {
            _ if is_reference(value) => {
                let name = format!("{}_{}", self.setting, digest::short(&field.to_string())).to_uppercase();
                let secret = self.secret(field);
                self.secrets.extend(secret.map(|secret| (name.clone(), secret)));
                json!({SECRET: name})
            }
            Value::Object(entries) => {
                for (key, inner) in entries.iter().filter(|(key, _)| [REPLACE.0, SECRET].contains(&key.as_str())) {
                    if key != REPLACE.0 || inner != REPLACE.1 {
                        let (place, message) = (self.document.at(field.entry(key)), "this directive is not known");
                        self.report.add(Code::InvalidOption, place, message, "write `$patch: replace`, or remove it");
                    }
                }
                entries.iter().map(|(key, inner)| (key.clone(), self.read(inner, &field.entry(key)))).collect()
            }
            Value::Array(items) => {
                items.iter().enumerate().map(|(index, item)| self.read(item, &field.entry(index))).collect()
            }
            Value::String(text) => {
                self.check_text(text, field);
                value.clone()
            }
            _ => value.clone(),
        }
    }

    pub fn secret(&mut self, field: &Field) -> Option<SecretValue> {
        let mut problems = Report::default();
        let (_, value) = Schema::of::<ValueSource>().read(self.document.root().find(field)?.clone(), &mut problems);
        for problem in problems.sorted() {
            let place = Place::new(&problem.place.span, field);
            self.report.add(problem.code, place, &problem.message, &problem.help);
        }
        SecretValue::from_source(&ValueSource::deserialize(value).ok()?)
    }

    fn check_text(&mut self, text: &str, field: &Field) {
        let (place, key) = (self.document.at(field.clone()), field.names().next_back().unwrap_or_default());
        let ends_with = |endings: &[&str]| endings.iter().any(|ending| key.to_uppercase().ends_with(ending));
        if ends_with(&SECRET_ENDINGS) && !text.is_empty() || schema::url_has_password(text) {
            let message = format!("`{}` holds a secret, which must stay out of git", self.setting);
            self.report.add(Code::SecretOption, place.private(), message, secret::HOW_TO_REFER);
        } else if text.eq_ignore_ascii_case("false") && key == self.setting {
            self.report.add(Code::InvalidOption, place, "Python treats this string as true", "write it without quotes");
        } else if ends_with(&NUMBER_ENDINGS) && key == self.setting && text.parse::<u64>().is_ok() {
            self.report.add(
                Code::InvalidOption,
                place,
                "this setting is a number, not text",
                "write it without quotes",
            );
        }
    }
}

pub fn is_reference(value: &Value) -> bool {
    SOURCE_KEYS.iter().any(|key| value.get(key).is_some())
}

/// Whether `value` is a dictionary that is merged into the earlier value, instead of replacing it.
pub fn is_merged(value: &Value) -> bool {
    let is_dictionary = value.as_object().is_some_and(|entries| !entries.is_empty() && !entries.contains_key(SECRET));
    is_dictionary && value[REPLACE.0] != REPLACE.1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_dictionary_with_ordinary_keys_is_merged() {
        assert!(is_merged(&json!({"a": 1})));
        for value in [json!({}), json!([1]), json!({"$secret": "A"}), json!({"$patch": "replace", "a": 1})] {
            assert!(!is_merged(&value), "{value}");
        }
    }
}

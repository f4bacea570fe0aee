//! Detects text that looks like a secret and masks it, because diagnostics and diffs end up in logs and comments.
#![expect(clippy::expect_used, reason = "the patterns are constant")]

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Diagnostic;
use crate::syntax::source::Span;

pub const HIDDEN: &str = "(hidden)";
/// The help text for a secret that is written directly in `extraConfig`.
pub const HOW_TO_REFER: &str =
    "write `{secretKeyRef: {name: SECRET, key: KEY}}` or `{openBaoRef: {path: PATH, key: KEY}}` in place of the value";

/// Matches the names of fields and options that hold secrets. A test checks that it matches every option that a catalog
/// marks as secret.
const NAME: &str = r"(?:[\w-]*(?:password|passwd|passphrase|passcode|secret|secret[_-]id|token|token_id|[_-]key
    |connection|[_-]pass|_jwt|hmac_keys|kek|role_id|credential_id|transport_url|backend_url|proxy_url|backend_argument
    |authorization_code|replication_device|swift_store_user|certificate_file|private_key_file))";

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?ix){text}")).expect("a valid pattern")
}

/// Matches a value that is assigned to a secret's name. A block or a null does not count as a secret.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r#"{NAME} \\?["']? \s* [:=] \s* (?<value> "(?:[^"\\]|\\.)*" | '[^']*' | [^\s{{}}~] [^,}}\n]* )"#))
});
/// Matches `user:password@`. A URL parser is not used, because special characters in a password can make it fail.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?: :// )? [^\s:/]* : (?<value> \S+ ) @"));

pub fn is_secret_name(name: &str) -> bool {
    static ENDS_WITH_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?: {NAME} | ^login | ^code ) $")));
    ENDS_WITH_NAME.is_match(name)
}

/// Whether a file's text contains a private key, or a line such as `password = x`.
pub fn file_contains_secret(text: &str) -> bool {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\ PRIVATE\ KEY----- | (?m: ^ [\ \t]* (?: \w*password | \w*secret | key ) \ *=\ * [^\s$%;(]+ \s*$ )")
    });
    LINE.is_match(text)
}

pub fn contains_login(text: &str) -> bool {
    text.split_whitespace().any(|word| word.rsplit_once('@').is_some_and(|(before, _)| before.contains(':')))
}

/// Masks the secrets in `value`, which is the value of the field or option `name`.
pub fn mask_value(name: &str, value: &str) -> String {
    if is_secret_name(name) && !is_reference(value) && !value.starts_with(['{', '[']) {
        return HIDDEN.to_owned();
    }
    mask_logins(&mask(&ASSIGNMENT, value))
}

pub fn mask_logins(text: &str) -> String {
    mask(&LOGIN, text).into_owned()
}

fn mask<'a>(pattern: &Regex, text: &'a str) -> Cow<'a, str> {
    pattern.replace_all(text, |found: &Captures| {
        let (whole, value) = (&found[0], &found["value"]);
        // An image reference with both a tag and a digest also looks like `user:password@`.
        let is_image = text[found.get_match().end()..].starts_with("sha256:");
        match whole.rfind(value) {
            Some(at) if !is_reference(value) && !is_image => {
                [&whole[..at], HIDDEN, &whole[at + value.len()..]].concat()
            }
            _ => whole.to_owned(),
        }
    })
}

/// Whether the value is harmless to show: it only says where a secret comes from, or it is empty or a boolean.
fn is_reference(value: &str) -> bool {
    value.contains("{{ ") && value.contains(" }}")
        || value.starts_with("(from ")
        || value.starts_with("os.environ[")
        || matches!(value, "" | "true" | "false")
}

impl Diagnostic {
    /// Hides the source line if it may contain a secret, and masks that secret in the message and the help.
    pub(super) fn mask(&mut self) {
        let (span, line) = (&self.place.span, self.place.span.line());
        let matches = [&ASSIGNMENT, &LOGIN].into_iter().flat_map(|pattern| pattern.captures_iter(line));
        let mut secrets: Vec<_> = matches.filter_map(|found| Some(found.name("value")?.as_str())).collect();
        secrets.extend(continues_secret(span).then_some(line));
        self.place.private |= !secrets.is_empty();
        for text in [&mut self.message, &mut self.help] {
            for secret in secrets.iter().map(|secret| secret.trim_matches([' ', '"', '\'', '!', '*', '&'])) {
                // A very short secret is not replaced, because it would also match parts of ordinary words.
                if secret.len() > 3 && !is_reference(secret) && !is_secret_name(secret) {
                    *text = text.replace(secret, HIDDEN);
                }
            }
            if self.place.private {
                *text = mask_logins(text);
            }
        }
    }
}

/// Whether the span is on a continuation line of a secret's value.
fn continues_secret(span: &Span) -> bool {
    const MAX_VALUE_LINES: usize = 200;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let earlier = span.source.text[..span.range.start].lines().rev().take(MAX_VALUE_LINES);
    let parent = earlier.filter(|line| !line.trim().is_empty()).find(|line| indent(line) < indent(span.line()));
    let Some((name, value)) = parent.and_then(|line| line.split_once(':')) else { return false };
    is_secret_name(name.trim_end_matches(['"', '\''])) && (!value.trim().is_empty() || !span.line().contains(':'))
}

/// Whether `text` contains a Kubernetes Secret. The text does not have to be valid YAML.
pub fn mentions_secret_object(text: &str) -> bool {
    static KIND: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?-u)kind["']?\s*:\s*["']?Secret\b|stringData"#).expect("a valid pattern"));
    KIND.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn may_hold_secret(line: &str) -> bool {
        ASSIGNMENT.is_match(line)
    }

    #[test]
    fn a_go_template_is_shown_but_a_password_with_braces_is_not() {
        assert_eq!(mask_value("password", "{{ .password }}"), "{{ .password }}");
        assert!(!mask_value("password", "x{{9hunter").contains("hunter"));
    }

    #[test]
    fn a_value_assigned_to_a_secret_name_is_hidden() {
        let hidden = ["adminPassword: x", "passwd=x", r#"{"a": 1, "SECRET_ID" : "x"}"#, "api-key: |", "'token':\tü"];
        let shown = ["password:", "secret: {name: x}", "token: ~", "secretRef: x", "key: x", "password", "é: ="];
        assert_eq!(hidden.map(may_hold_secret), [true; 5]);
        assert_eq!(shown.map(may_hold_secret), [false; 7]);
    }
}

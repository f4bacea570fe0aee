//! Guesses at where a secret was typed by mistake, and masks it. Diagnostics and diffs end up in logs and comments.
#![expect(clippy::expect_used, reason = "the patterns are constant")]

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Diagnostic;
use crate::syntax::source::Span;

pub const HIDDEN: &str = "(hidden)";
/// The help for a secret that is written in `extraConfig`.
pub const HOW_TO_REFER: &str =
    "write `{secretKeyRef: {name: SECRET, key: KEY}}` or `{openBaoRef: {path: PATH, key: KEY}}` in place of the value";

/// The names of secrets. A test holds this against every option that a catalog marks as one.
const NAME: &str = r"(?:[\w-]*(?:password|passwd|passphrase|passcode|secret|secret[_-]id|token|token_id|[_-]key|connection
    |[_-]pass|_jwt|hmac_keys|kek|role_id|credential_id|transport_url|backend_url|proxy_url|backend_argument
    |authorization_code|replication_device|swift_store_user|certificate_file|private_key_file))";

fn pattern(text: &str) -> Regex {
    Regex::new(&format!("(?ix){text}")).expect("a valid pattern")
}

/// A value that is given to such a name. A block or a null is no secret.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r#"{NAME} \\?["']? \s* [:=] \s* (?<value> "(?:[^"\\]|\\.)*" | '[^']*' | [^\s{{}}~] [^,}}\n]* )"#))
});
/// `user:password@`. No URL parser is asked, since a password may hold what makes it fail.
static LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?: :// )? [^\s:/]* : (?<value> \S+ ) @"));

pub fn is_secret_name(name: &str) -> bool {
    static WHOLE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("(?: {NAME} | ^login | ^code ) $")));
    WHOLE.is_match(name)
}

/// Whether a file has a private key, or a line such as `password = x`.
pub fn is_in_file(text: &str) -> bool {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\ PRIVATE\ KEY----- | (?m: ^ [\ \t]* (?: \w*password | \w*secret | key ) \ *=\ * [^\s$%;(]+ \s*$ )")
    });
    LINE.is_match(text)
}

pub fn holds_login(text: &str) -> bool {
    text.split_whitespace().any(|word| word.rsplit_once('@').is_some_and(|(before, _)| before.contains(':')))
}

/// `value` as it may be shown, if the field or option `name` has it.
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
        // An image with both a tag and a digest has the form of a login.
        let is_image = text[found.get_match().end()..].starts_with("sha256:");
        match whole.rfind(value) {
            Some(at) if !is_reference(value) && !is_image => {
                [&whole[..at], HIDDEN, &whole[at + value.len()..]].concat()
            }
            _ => whole.to_owned(),
        }
    })
}

/// Whether this only says where a secret comes from, or turns something on or off.
fn is_reference(value: &str) -> bool {
    value.contains("{{")
        || value.starts_with("(from ")
        || value.starts_with("os.environ[")
        || matches!(value, "" | "true" | "false")
}

impl Diagnostic {
    /// Hides the line if it may hold a secret, and takes that secret out of the texts.
    pub(super) fn mask(&mut self) {
        let (span, line) = (&self.place.span, self.place.span.line());
        let given = [&ASSIGNMENT, &LOGIN].into_iter().flat_map(|pattern| pattern.captures_iter(line));
        let mut secrets: Vec<_> = given.filter_map(|found| Some(found.name("value")?.as_str())).collect();
        secrets.extend(continues_secret(span).then_some(line));
        self.place.private |= !secrets.is_empty();
        for text in [&mut self.message, &mut self.help] {
            for secret in secrets.iter().map(|secret| secret.trim_matches([' ', '"', '\'', '!', '*', '&'])) {
                // A secret as short as a word would be found in the message's own words.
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

/// Whether the span's line is a further line of a secret's value.
fn continues_secret(span: &Span) -> bool {
    const LONGEST_VALUE: usize = 200;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let earlier = span.source.text[..span.range.start].lines().rev().take(LONGEST_VALUE);
    let parent = earlier.filter(|line| !line.trim().is_empty()).find(|line| indent(line) < indent(span.line()));
    let Some((name, value)) = parent.and_then(|line| line.split_once(':')) else { return false };
    is_secret_name(name.trim_end_matches(['"', '\''])) && (!value.trim().is_empty() || !span.line().contains(':'))
}

/// Whether `text`, which need not be valid YAML, has a Kubernetes Secret in it.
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
    fn a_value_beside_a_name_like_a_secrets_is_hidden() {
        let hidden = ["adminPassword: x", "passwd=x", r#"{"a": 1, "SECRET_ID" : "x"}"#, "api-key: |", "'token':\tü"];
        let shown = ["password:", "secret: {name: x}", "token: ~", "secretRef: x", "key: x", "password", "é: ="];
        assert_eq!(hidden.map(may_hold_secret), [true; 5]);
        assert_eq!(shown.map(may_hold_secret), [false; 7]);
    }
}

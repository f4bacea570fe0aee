//! Guesses at where a secret was typed by mistake. Diagnostics end up in CI logs, so they must not repeat it.
#![expect(clippy::expect_used, reason = "the pattern is constant")]

use std::sync::LazyLock;

use regex::Regex;

/// Whether `text` has `user:password@`. No URL parser is asked, since a password may hold what makes it fail.
pub fn holds_login(text: &str) -> bool {
    text.split_whitespace().any(|word| word.rsplit_once('@').is_some_and(|(before, _)| before.contains(':')))
}

/// Whether `line` has a login, or gives a value to a name that sounds like a secret's.
pub fn may_hold_secret(line: &str) -> bool {
    const ENDINGS: [&str; 8] = ["password", "passwd", "secret", "secret_id", "token", "_key", "-key", "connection"];
    let line = line.to_ascii_lowercase();
    let assigns = |(at, _): (usize, _)| {
        let (name, value) = (line[..at].trim_end(), line[at + 1..].trim_start());
        let name = name.strip_suffix(['"', '\'']).unwrap_or(name);
        // A block or a null is no secret.
        ENDINGS.iter().any(|it| name.ends_with(it)) && value.starts_with(|it| !matches!(it, '{' | '}' | '~'))
    };
    holds_login(&line) || line.match_indices([':', '=']).any(assigns)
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

    #[test]
    fn a_value_beside_a_name_like_a_secrets_is_hidden() {
        let hidden = ["adminPassword: x", "passwd=x", r#"{"a": 1, "SECRET_ID" : "x"}"#, "api-key: |", "'token':\tü"];
        let shown = ["password:", "secret: {name: x}", "token: ~", "secretRef: x", "key: x", "password", "é: ="];
        assert_eq!(hidden.map(may_hold_secret), [true; 5]);
        assert_eq!(shown.map(may_hold_secret), [false; 7]);
    }
}

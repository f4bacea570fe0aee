//! The grammar of an oslo.policy rule. If oslo.policy cannot parse a rule, it logs that and denies everyone.

/// Returns the checks in `rule`, such as `role:admin`, or the reason why oslo.policy could not parse it. An empty rule
/// allows everyone.
pub fn checks(rule: &str) -> Result<Vec<&str>, String> {
    let (mut checks, mut depth, mut expects_check) = (Vec::new(), 0_usize, true);
    for token in tokens(rule) {
        match (token.to_lowercase().as_str(), expects_check) {
            ("not", true) => {}
            ("(", true) => depth += 1,
            (")", false) => depth = depth.checked_sub(1).ok_or("a `)` has no `(` before it")?,
            ("and" | "or", false) => expects_check = true,
            ("and" | "or" | ")", true) => return Err(format!("a check is missing before `{token}`")),
            (_, false) => return Err(format!("`and` or `or` is missing before `{token}`")),
            (_, true) if is_quoted(token) => return Err(format!("{token} is quoted text, not a check")),
            ("@" | "!", true) => expects_check = false,
            (_, true) if !token.contains(':') => return Err(format!("`{token}` is not a check, since it has no `:`")),
            (_, true) => {
                checks.push(token);
                expects_check = false;
            }
        }
    }
    match (expects_check, depth) {
        (true, _) if !rule.is_empty() => Err("a check is missing at its end".to_owned()),
        (_, 1..) => Err("a `(` is never closed".to_owned()),
        _ => Ok(checks),
    }
}

/// Finds a check that can be parsed but never matches. Returns the message and the help for it.
pub fn never_matching_check(rule: &str) -> Option<(String, &'static str)> {
    checks(rule).ok()?.into_iter().find_map(|check| {
        let lower = check.to_lowercase();
        let is_joined =
            lower.starts_with("not(") || [")and", ")or", "and(", "or("].iter().any(|part| lower.contains(part));
        let lacks_format =
            check.split("%(").skip(1).any(|rest| rest.split_once(')').is_none_or(|(_, end)| !end.starts_with('s')));
        if is_joined {
            Some((format!("oslo.policy reads `{check}` as one check"), "put spaces around `and`, `or` and `not`"))
        } else {
            lacks_format
                .then(|| (format!("`{check}` cannot be filled in"), "write a value of the target as `%(name)s`"))
        }
    })
}

/// A parenthesis is a token only at the start or the end of a word, because `%(name)s` has parentheses inside a word.
fn tokens(rule: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    for word in rule.split_whitespace() {
        let after_opening = word.trim_start_matches('(');
        let core = after_opening.trim_end_matches(')');
        tokens.extend(std::iter::repeat_n("(", word.len() - after_opening.len()));
        if !core.is_empty() {
            tokens.push(core);
        }
        tokens.extend(std::iter::repeat_n(")", after_opening.len() - core.len()));
    }
    tokens
}

fn is_quoted(token: &str) -> bool {
    token.len() >= 2 && ['"', '\''].into_iter().any(|quote| token.starts_with(quote) && token.ends_with(quote))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_gives_its_checks() {
        let rule = "(role:admin AND not (rule:x)) or project_id:%(target.project.id)s or @";
        assert_eq!(checks(rule).unwrap(), ["role:admin", "rule:x", "project_id:%(target.project.id)s"]);
        assert_eq!(checks("").unwrap(), [""; 0]);
    }

    #[test]
    fn what_would_deny_everyone_is_an_error() {
        for rule in [" ", "(a:b", "a:b)", "a:b c:d", "a:b or", "or a:b", "admin", "()", "not", "not(a:b)", "'a:b'"] {
            assert!(checks(rule).is_err(), "{rule}");
        }
    }
}

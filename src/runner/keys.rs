//! Whether a staged key set may replace the published one. No message here quotes a key or its name.
//!
//! Keys are numbered. The highest encrypts, 0 is staged to become the next highest, and all of them decrypt.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;

/// The Job sets these on a staged set, and they go along with it.
const ROTATED_AT: &str = "cobaltcore.c5c3.io/rotation-completed-at";
const ROTATED_BY: &str = "forgec.dev/rotated-by";
/// Tells the Job why its set is gone.
const REJECTED: &str = "forgec.dev/rejected";

#[derive(Debug, PartialEq)]
pub enum Verdict {
    NothingStaged,
    /// The runner stopped between publishing it and clearing the staging Secret.
    Published,
    Valid,
    Invalid(&'static str),
}

pub fn judge(staging: &Secret, production: &Secret) -> Verdict {
    let Some(at) = staging.annotations().get(ROTATED_AT) else { return Verdict::NothingStaged };
    if staging.data == production.data && production.annotations().get(ROTATED_AT) == Some(at) {
        return Verdict::Published;
    }
    let dated = at.parse::<Timestamp>().map_err(|_| "its time of completion is not in RFC 3339");
    let old = || numbered(production).map_err(|_| "the published set is not one that can be rotated");
    dated.and_then(|_| descends(&numbered(staging)?, &old()?)).map_or_else(Verdict::Invalid, |()| Verdict::Valid)
}

pub fn published(staging: &Secret, mut production: Secret) -> Secret {
    production.data = staging.data.clone();
    for name in [ROTATED_AT, ROTATED_BY] {
        production.annotations_mut().remove(name);
        production
            .annotations_mut()
            .extend(staging.annotations().get(name).map(|value| (name.to_owned(), value.clone())));
    }
    production
}

pub fn cleared(mut staging: Secret, rejection: Option<&str>) -> Secret {
    staging.data = None;
    staging.annotations_mut().retain(|name, _| ![ROTATED_AT, ROTATED_BY, REJECTED].contains(&name.as_str()));
    staging.annotations_mut().extend(rejection.map(|why| (REJECTED.to_owned(), why.to_owned())));
    staging
}

type Keys<'a> = BTreeMap<u64, &'a [u8]>;

fn numbered(secret: &Secret) -> Result<Keys<'_>, &'static str> {
    let number = |name: &String| name.parse::<u64>().ok().filter(|number| number.to_string() == *name);
    let keys: Option<Keys> = secret.data.iter().flatten().map(|(name, key)| Some((number(name)?, &*key.0))).collect();
    let keys = keys.ok_or("a key is not named by a number")?;
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    let is_key = |key: &&[u8]| matches!(key, [letters @ .., b'='] if key.len() == 44 && letters.iter().all(is_letter));
    require(keys.len() >= 2 && keys.contains_key(&0), "it lacks key 0, or has no other")?;
    require(keys.values().all(is_key), "a key is not 32 bytes in URL-safe base64")?;
    require(keys.values().collect::<BTreeSet<_>>().len() == keys.len(), "two keys are equal")?;
    Ok(keys)
}

/// Exactly one rotation lies between the two, so pods on either side can read each other's data.
fn descends(new: &Keys, old: &Keys) -> Result<(), &'static str> {
    let is_old = |key: &&[u8]| old.values().any(|known| known == key);
    require(new.values().next_back() == old.get(&0), "its primary key is not the published staged key")?;
    require(new.values().any(|key| Some(key) == old.values().next_back()), "the published primary key is gone")?;
    require(new.iter().all(|(number, key)| is_old(key) == (*number != 0)), "its staged key is not the one new key")
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::ByteString;

    use super::*;

    /// From text such as `0=a 1=b`. A single letter stands for a whole key.
    fn secret(keys: &str) -> Secret {
        let key = |text: &str| if text.len() == 1 { format!("{}=", text.repeat(43)) } else { text.to_owned() };
        let entries = keys.split_whitespace().filter_map(|entry| entry.split_once('='));
        let data = entries.map(|(name, text)| (name.to_owned(), ByteString(key(text).into()))).collect();
        Secret { data: Some(data), ..Default::default() }
    }

    fn staged(keys: &str, at: &str) -> Secret {
        let mut secret = secret(keys);
        secret.annotations_mut().insert(ROTATED_AT.to_owned(), at.to_owned());
        secret
    }

    const NOON: &str = "2026-01-01T12:00:00Z";
    const PUBLISHED: &str = "0=a 8=b 9=c";

    #[test]
    fn one_rotation_is_published_once() {
        let (staging, production) = (staged("0=d 9=c 10=a", NOON), secret(PUBLISHED));
        assert_eq!(judge(&staging, &production), Verdict::Valid);
        let production = published(&staging, production);
        assert_eq!(judge(&staging, &production), Verdict::Published);
        assert_eq!(judge(&cleared(staging, None), &production), Verdict::NothingStaged);
    }

    #[test]
    fn each_kind_of_bad_payload_is_rejected() {
        let with_plus = format!("0={}= 9=c 10=a", "+".repeat(43));
        for (keys, why) in [
            ("", "lacks key 0"),
            ("0=d", "lacks key 0"),
            ("1=d 9=c 10=a", "lacks key 0"),
            ("0=d 9=c ten=a", "named by a number"),
            ("0=d 09=c 10=a", "named by a number"),
            ("0=short 9=c 10=a", "32 bytes"),
            (&with_plus, "32 bytes"),
            ("0=c 9=c 10=a", "equal"),
            ("0=x 1=y 2=z", "not the published staged key"),
            (PUBLISHED, "not the published staged key"),
            ("0=e 10=a 11=d", "not the published staged key"),
            ("0=d 8=b 10=a", "primary key is gone"),
            ("0=b 9=c 10=a", "the one new key"),
            ("0=d 1=x 9=c 10=a", "the one new key"),
        ] {
            let verdict = judge(&staged(keys, NOON), &secret(PUBLISHED));
            assert!(matches!(verdict, Verdict::Invalid(said) if said.contains(why)), "{keys}: {verdict:?}");
        }
        assert!(matches!(judge(&staged("0=d 9=c 10=a", "noon"), &secret(PUBLISHED)), Verdict::Invalid(_)));
        assert!(matches!(judge(&staged("0=d 9=c 10=a", NOON), &secret("")), Verdict::Invalid(_)));
    }
}

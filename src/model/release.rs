//! OpenStack's releases, and their order.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::syntax::scalar::{Invalid, release};

/// An OpenStack release. There are two releases each year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    year: u16,
    half: u8,
}

impl Release {
    /// The oldest release that forgec renders.
    pub const OLDEST_SUPPORTED: Self = Self { year: 2026, half: 1 };

    /// The release that an image tag names. For example, the tag `2026.1-p1` names the release 2026.1.
    pub fn of_tag(tag: &str) -> Option<Self> {
        tag.split('-').next()?.parse().ok().filter(|release: &Self| release.year >= 2010)
    }

    /// The error message for a release that is older than [`Self::OLDEST_SUPPORTED`]. CobaltCore uses the same wording.
    pub fn too_old_message(self) -> String {
        format!("the release \"{self}\" must be {} or later", Self::OLDEST_SUPPORTED)
    }

    pub fn next(self) -> Self {
        if self.half == 1 { Self { half: 2, ..self } } else { Self { year: self.year + 1, half: 1 } }
    }
}

impl FromStr for Release {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        release::parse(text).map(|(year, half)| Self { year, half })
    }
}

impl fmt::Display for Release {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:04}.{}", self.year, self.half)
    }
}

impl Serialize for Release {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Release {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(|invalid: Invalid| de::Error::custom(invalid.message))
    }
}

impl JsonSchema for Release {
    fn schema_name() -> Cow<'static, str> {
        "Release".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "format": "release"})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_release_of_a_year_is_followed_by_the_first_of_the_next() {
        assert_eq!(Release::OLDEST_SUPPORTED.next().to_string(), "2026.2");
        assert_eq!(Release::OLDEST_SUPPORTED.next().next().to_string(), "2027.1");
    }

    #[test]
    fn a_tag_names_a_release_up_to_its_first_dash() {
        assert_eq!(Release::of_tag("2026.1-p1"), Some(Release::OLDEST_SUPPORTED));
        for tag in ["latest", "2026.10", "2026.3", "1999.1", "+026.1", "v2026.1"] {
            assert_eq!(Release::of_tag(tag), None, "{tag}");
        }
    }
}

//! Parses YAML text into a tree in which every node has its byte range.

use std::fmt;

use serde::Deserialize;
use serde::de::{self, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Error, Location, NonFiniteFloatPolicy, Spanned};

const MAX_DEPTH: usize = 64;
/// This limit and the next count the content of an alias each time that the alias is used.
const MAX_VALUES: usize = 50_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// A start offset and a length, in bytes.
pub type ByteRange = (usize, usize);

pub struct Parsed(pub ByteRange, pub Content);

pub enum Content {
    Null,
    Text(String),
    Boolean(bool),
    Integer(i128),
    Float(f64),
    List(Vec<Parsed>),
    Map(Vec<(ByteRange, String, Parsed)>),
}

pub fn parse(text: &str) -> Result<Vec<Parsed>, Box<Error>> {
    let options = serde_saphyr::options! {
        // Kubernetes reads 0400 as 256.
        legacy_octal_numbers: true,
        // `yes` and `on` are parsed as text. They become booleans later, where a schema expects a boolean.
        strict_booleans: true,
        // An image tag such as 1234e567 overflows as a number, but it is still valid as text.
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        reject_unsupported_tags: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_documents: 1024,
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
            max_recorded_anchor_events: 2 * MAX_VALUES,
            max_recorded_anchor_bytes: 2 * MAX_TEXT_BYTES,
            // It is normal for a spec to use one anchor many times.
            enforce_alias_anchor_ratio: false,
        },
    };
    let documents = serde_saphyr::from_str_multiple_with_options::<Spanned<Raw>, Vec<_>>(text, options)?;
    Ok(documents.into_iter().map(|raw| with_ranges(raw, text)).collect())
}

pub fn byte_range(location: Location, text: &str) -> ByteRange {
    let size = |bytes: Option<u64>| bytes.and_then(|bytes| usize::try_from(bytes).ok());
    let from_character_offset = || text.char_indices().nth(size(Some(location.span().offset()))?).map(|(at, _)| at);
    let start = size(location.span().byte_offset()).or_else(from_character_offset).unwrap_or(text.len());
    (start, size(location.span().byte_len()).unwrap_or(0))
}

fn with_ranges(raw: Spanned<Raw>, text: &str) -> Parsed {
    let entry =
        |(key, value): (Spanned<String>, _)| (byte_range(key.defined, text), key.value, with_ranges(value, text));
    let content = match raw.value {
        Raw::Scalar(content) => content,
        Raw::List(items) => Content::List(items.into_iter().map(|item| with_ranges(item, text)).collect()),
        Raw::Map(entries) => Content::Map(entries.into_iter().map(entry).collect()),
    };
    Parsed(byte_range(raw.defined, text), content)
}

enum Raw {
    Scalar(Content),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

macro_rules! visit {
    ($($method:ident($value:pat_param = $type:ty) => $content:expr;)+) => {
        $(fn $method<E: de::Error>(self, $value: $type) -> Result<Raw, E> { Ok(Raw::Scalar($content)) })+
    };
}

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text, a number, a list or a map")
    }

    visit! {
        visit_str(text = &str) => Content::Text(text.to_owned());
        visit_bool(value = bool) => Content::Boolean(value);
        visit_i64(value = i64) => Content::Integer(value.into());
        visit_u64(value = u64) => Content::Integer(value.into());
        visit_f64(value = f64) => Content::Float(value);
        visit_i128(value = i128) => Content::Integer(value);
        visit_u128(value = u128) => Content::Integer(value.try_into().unwrap_or(i128::MAX));
    }

    fn visit_unit<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Content::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Content::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Raw::Map)
    }
}

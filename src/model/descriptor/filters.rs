//! The filters that descriptors have beyond minijinja's own.

use md5::{Digest, Md5};
use minijinja::{Environment, Error, ErrorKind, Value};

use crate::kubernetes::digest;
use crate::syntax::go_template;
use crate::syntax::scalar::{Invalid, cron, duration, quantity};

pub fn register(engine: &mut Environment) {
    engine.add_filter("digest", |text: &str| digest::short(text));
    engine.add_filter("bytes", |text: &str| quantity::parse(text).map(|bytes| bytes as u64).map_err(invalid));
    engine.add_filter("flatten", |lists: Vec<Vec<Value>>| lists.concat());
    engine.add_filter("host", host);
    engine.add_filter("json", |value: Value| serde_json::json!(value).to_string());
    engine.add_filter("md5", |text: &str| digest::hex(&Md5::digest(text)));
    engine.add_filter("literal", |text: &str| go_template::literal(text));
    engine.add_filter("pairs", pairs);
    engine.add_filter("to_map", to_map);
    engine.add_filter("seconds", |text: &str| {
        duration::parse(text).map(|duration| duration.as_secs_f64()).map_err(invalid)
    });
    engine.add_filter("shortest_gap", |text: &str| {
        cron::parse(text).map(|schedule| schedule.gaps().shortest).map_err(invalid)
    });
}

fn host(url: &str) -> Result<String, Error> {
    let host = url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
    host.ok_or_else(|| Error::new(ErrorKind::InvalidOperation, format!("{url:?} is not a URL")))
}

/// Two attributes of each item.
fn pairs(items: Vec<Value>, first: &str, second: &str) -> Result<Vec<Vec<Value>>, Error> {
    items.iter().map(|item| Ok(vec![item.get_attr(first)?, item.get_attr(second)?])).collect()
}

fn to_map(pairs: Value) -> Result<Value, Error> {
    let entry = |pair: Value| Ok((pair.get_item_by_index(0)?.to_string(), pair.get_item_by_index(1)?));
    pairs.try_iter()?.map(entry).collect::<Result<Vec<_>, Error>>().map(Value::from_pairs)
}

fn invalid(invalid: Invalid) -> Error {
    Error::new(ErrorKind::InvalidOperation, invalid.message)
}

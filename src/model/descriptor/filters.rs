//! The filters that descriptors have beyond minijinja's own.
//!
//! minijinja charges a filter for its texts, but not for what is inside a list or a map. A list can hold the same large
//! value many times, so a filter that looks inside one charges the expression for that work.

use std::io::{self, Write};

use md5::{Digest, Md5};
use minijinja::value::{ValueIter, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value, filters};

use crate::kubernetes::digest;
use crate::syntax::go_template;
use crate::syntax::scalar::{Invalid, cron, duration, quantity};

/// minijinja charges its own work at this rate.
const BYTES_PER_STEP: usize = 64;

pub fn register(engine: &mut Environment) {
    engine.add_filter("digest", |text: &str| digest::short(text));
    engine.add_filter("bytes", |text: &str| quantity::parse(text).map(|bytes| bytes as u64).map_err(invalid));
    engine.add_filter("flatten", flatten);
    engine.add_filter("host", host);
    engine.add_filter("json", json);
    engine.add_filter("md5", |text: &str| digest::hex(&Md5::digest(text)));
    engine.add_filter("literal", |text: &str| go_template::literal(text));
    engine.add_filter("pairs", pairs);
    engine.add_filter("to_map", to_map);
    // These two are minijinja's own, which do not charge for what is inside a list either.
    engine.add_filter("pprint", |state: &State, value: &Value| charge(state, value).map(|()| filters::pprint(value)));
    engine.add_filter("string", |state: &State, value: &Value| {
        charge(state, value).and_then(|()| filters::string(state, value))
    });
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

fn flatten(state: &State, lists: Value) -> Result<Vec<Value>, Error> {
    let mut items = Vec::new();
    for list in lists.try_iter()? {
        for item in list_items(&list)? {
            state.consume_fuel(1)?;
            items.push(item);
        }
    }
    Ok(items)
}

fn list_items(list: &Value) -> Result<ValueIter, Error> {
    if !matches!(list.kind(), ValueKind::Seq | ValueKind::Iterable) {
        return Err(Error::new(ErrorKind::InvalidOperation, format!("a {} is not a list", list.kind())));
    }
    list.try_iter()
}

/// The keys of each map are sorted.
fn json(state: &State, value: Value) -> Result<String, Error> {
    charge(state, &value)?;
    Ok(serde_json::json!(value).to_string())
}

/// Two attributes of each item.
fn pairs(state: &State, items: Value, first: &str, second: &str) -> Result<Vec<Vec<Value>>, Error> {
    let pair = |item: Value| {
        state.consume_fuel(1)?;
        Ok(vec![item.get_attr(first)?, item.get_attr(second)?])
    };
    items.try_iter()?.map(pair).collect()
}

fn to_map(state: &State, pairs: Value) -> Result<Value, Error> {
    let entry = |pair: Value| {
        let key = pair.get_item_by_index(0)?;
        charge(state, &key)?;
        Ok((key.to_string(), pair.get_item_by_index(1)?))
    };
    pairs.try_iter()?.map(entry).collect::<Result<Vec<_>, Error>>().map(Value::from_pairs)
}

/// Charges the expression for the size of `value` as JSON. It stops reading the value as soon as no steps are left.
fn charge(state: &State, value: &Value) -> Result<(), Error> {
    struct Meter<'a, 'template, 'engine>(&'a State<'template, 'engine>);

    impl Write for Meter<'_, '_, '_> {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.consume_fuel(bytes.len().div_ceil(BYTES_PER_STEP) as u64).map_err(io::Error::other)?;
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    serde_json::to_writer(Meter(state), value).map_err(|error| match error.is_io() {
        true => ErrorKind::OutOfFuel.into(),
        false => Error::new(ErrorKind::InvalidOperation, error.to_string()),
    })
}

fn invalid(invalid: Invalid) -> Error {
    Error::new(ErrorKind::InvalidOperation, invalid.message)
}

//! The filters that descriptors have beyond minijinja's own.

use md5::{Digest, Md5};
use minijinja::{Environment, Error, ErrorKind};

use crate::scalar::{Invalid, cron, duration};
use crate::{digest, go_template};

pub fn register(engine: &mut Environment) {
    engine.add_filter("digest", |text: &str| digest::short(text));
    engine.add_filter("host", host);
    engine.add_filter("md5", |text: &str| digest::hex(&Md5::digest(text)));
    engine.add_filter("literal", |text: &str| go_template::literal(text));
    engine.add_filter("seconds", |text: &str| duration::parse(text).map(|it| it.as_secs_f64()).map_err(invalid));
    engine.add_filter("shortest_gap", |text: &str| cron::parse(text).map(|it| it.gaps().shortest).map_err(invalid));
}

fn host(url: &str) -> Result<String, Error> {
    let host = url::Url::parse(url).ok().and_then(|url| url.host_str().map(str::to_owned));
    host.ok_or_else(|| Error::new(ErrorKind::InvalidOperation, format!("{url:?} is not a URL")))
}

fn invalid(invalid: Invalid) -> Error {
    Error::new(ErrorKind::InvalidOperation, invalid.message)
}

//! The JSON Schema `format` values that can be used in the spec's types and in the fields that services define.

use std::net::IpAddr;

use ipnet::Ipv4Net;
use jiff::Timestamp;
use url::{Host, Url};

use crate::syntax::scalar::name::{
    breaks_kustomize, consists_of, is_label, is_label_value, is_qualified, is_subdomain, is_word,
};
use crate::syntax::scalar::{Invalid, cron, duration, quantity, release, version};

pub fn check(format: &str, text: &str) -> Result<(), Invalid> {
    let (valid, what, help) = match format {
        "cron" => return cron::parse(text).map(drop),
        "duration" => return duration::parse(text).map(drop),
        "quantity" => return quantity::parse(text).map(drop),
        "release" => return release::parse(text).map(drop),
        "version" => return version::check(text),
        "http-url" if url_has_login(text) => {
            return Err(Invalid { message: "the URL holds a login".to_owned(), help: "keep credentials in a Secret" });
        }
        "http-url" => (is_http_url(text), "an http(s) URL", "write it in full, as in `https://cloud.example.com`"),
        "utc-time" => (
            text.parse::<Timestamp>().is_ok_and(|time| time.subsec_nanosecond() == 0 && time.to_string() == text),
            "a time in UTC",
            "write it as in `2027-01-31T02:00:00Z`",
        ),
        "dns-label" => (is_label(text), "a DNS label", "use at most 63 of a-z, 0-9 and inner dashes"),
        "dns-subdomain" => (is_subdomain(text), "an object's name", "use a-z, 0-9 and inner dashes or dots"),
        "dns-subdomain-or-empty" if text.is_empty() => return Ok(()),
        "dns-subdomain-or-empty" => return check("dns-subdomain", text),
        "count-or-percent" => {
            (is_count_or_percent(text), "a number of pods or a percentage", "write it as in `2` or `50%`")
        }
        "ip-address" => {
            (text.parse::<IpAddr>().is_ok(), "an IP address", "write it as in `192.0.2.53` or `2001:db8::53`")
        }
        "ipv4-network" => {
            (is_ipv4_network(text), "an IPv4 network", "write it as in `10.0.0.0/16`, with no host bits set")
        }
        "host-and-port" => {
            (is_host_and_port(text), "a host", "write a name or an IPv4 address, with an optional `:port`")
        }
        "service-name" => (
            is_label(text) && text.starts_with(|first: char| first.is_ascii_alphabetic()),
            "a name that a Service can start with",
            "use at most 63 of a-z, 0-9 and inner dashes, starting with a letter",
        ),
        "hostname" => (
            is_subdomain(text) && matches!(Host::parse(text), Ok(Host::Domain(_))),
            "a bare host name",
            "write it in lower case, with no scheme, port or `*`, as in `cloud.example.com`",
        ),
        "host" => (
            consists_of(text, "._-") || text.parse::<std::net::Ipv6Addr>().is_ok(),
            "a host name or address",
            "leave out the scheme and the port",
        ),
        "address" => (consists_of(text, "._:-[]"), "a server's address", "write `host:port`"),
        "url-path" => (is_route_path(text), "a path", "start with `/`, and leave out `//`, `.` and `..`"),
        "absolute-path" => (
            is_line(text)
                && text.strip_prefix('/').is_some_and(|rest| rest.trim_end_matches('/').split('/').all(is_path_part)),
            "an absolute path",
            "start with `/`, and leave out `:`, `//`, `.` and `..`",
        ),
        "relative-path" => (
            text.split('/').all(|part| consists_of(part, "._-") && !matches!(part, "." | "..")),
            "a plain relative path",
            "join names of letters, digits, `.`, `_` and `-` with single slashes",
        ),
        "qualified-name" if breaks_kustomize(text) => {
            (false, "a key that kustomize can build", "give it a prefix, as in `example.com/name`")
        }
        "qualified-name" => (is_qualified(text), "a valid key", "write `name` or `example.com/name`"),
        "label-value" => (is_label_value(text), "a label value", "use at most 63 letters, digits and inner `-_.`"),
        "secret-key" => (
            text.len() <= 240 && consists_of(text, "._-") && text != "." && !text.starts_with(".."),
            "a key of a Secret",
            "use letters, digits, `.`, `_` and `-`",
        ),
        "sql-name" => {
            (text.len() <= 64 && consists_of(text, "_"), "a schema name", "use at most 64 of A-Z, a-z, 0-9 and `_`")
        }
        "storage-size" => {
            (is_storage_size(text), "a storage size", "write a whole number of Mi, Gi or Ti, as in `100Gi`")
        }
        "image-repository" => (
            is_repository(text),
            "an image repository",
            "write it in lower case and without the tag, as in `registry.example.com/keystone`",
        ),
        "image-tag" => (
            text.len() <= 128 && consists_of(text, "._-") && !text.starts_with(['.', '-']),
            "an image tag",
            "use at most 128 letters, digits, `.`, `_` and `-`",
        ),
        "image-digest" => (is_digest(text), "an image digest", "write `sha256:` and 64 lower-case hex digits"),
        "openstack-name" => (
            is_line(text) && text.chars().count() <= 255 && !text.contains(','),
            "an OpenStack name",
            "use 1 to 255 characters and no comma",
        ),
        "line" => (is_line(text), "one line of text", "write at least one character, and no line break"),
        "option-value" if !text.is_empty() && !is_line(text) => {
            let message = "the value holds a line break or another control character".to_owned();
            return Err(Invalid { message, help: "write each value on one line; a `>` block needs `>-`" });
        }
        "option-section" => (consists_of(text, "._:-"), "a section's name", "use letters, digits and `._:-`"),
        "option-name" => (consists_of(text, "._-"), "an option's name", "use letters, digits and `._-`"),
        "python-name" => (
            consists_of(text, "_")
                && text.starts_with(|first: char| first.is_ascii_uppercase())
                && text == text.to_uppercase(),
            "the name of a Django setting",
            "Django reads only names in capitals, as in `SESSION_TIMEOUT`",
        ),
        // JSON Schema treats an unknown format as an annotation, which accepts every value.
        _ => return Ok(()),
    };
    if valid { Ok(()) } else { Err(Invalid::new(text, what, help)) }
}

/// Says how to write a value of this format. It is the help text that an invalid value gets.
pub fn hint(format: &str) -> Option<&'static str> {
    check(format, "\n").err().map(|invalid| invalid.help)
}

pub fn url_has_login(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| url.password().is_some() || !url.username().is_empty())
}

pub fn url_has_password(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| url.password().is_some())
}

fn is_line(text: &str) -> bool {
    let is_forbidden =
        |character: char| (character.is_control() && character != '\t') || matches!(character, '\u{2028}' | '\u{2029}');
    !text.is_empty() && !text.contains(is_forbidden)
}

fn is_count_or_percent(text: &str) -> bool {
    match text.strip_suffix('%') {
        Some(digits) => digits.parse::<u8>().is_ok_and(|percent| percent <= 100),
        None => text.parse::<u16>().is_ok(),
    }
}

fn is_path_part(part: &str) -> bool {
    !matches!(part, "" | ".") && !part.starts_with("..") && !part.contains(':')
}

fn is_http_url(text: &str) -> bool {
    let rest = text.strip_prefix("http://").or(text.strip_prefix("https://"));
    // The URL parser tolerates spaces and extra slashes, but the text is rendered unchanged, so they are rejected.
    rest.is_some_and(|rest| consists_of(rest, "-._~:/?#[]@!$&'()*+,;=%") && !rest.starts_with('/'))
        && Url::parse(text).is_ok()
}

fn is_route_path(text: &str) -> bool {
    let is_plain = |part| !matches!(part, "." | "..");
    text.starts_with('/')
        && consists_of(text, "-/._~!$&'()*+,;=:@")
        && !text.contains("//")
        && text.split('/').all(is_plain)
}

fn is_ipv4_network(text: &str) -> bool {
    text.parse::<Ipv4Net>().is_ok_and(|network| network == network.trunc())
}

fn is_host_and_port(text: &str) -> bool {
    let (host, port) = text.split_once(':').unwrap_or((text, "1"));
    text.len() <= 253 && is_word(host, ".-") && port.parse::<u16>().is_ok_and(|port| port > 0)
}

fn is_storage_size(text: &str) -> bool {
    let number = ["Mi", "Gi", "Ti"].iter().find_map(|unit| text.strip_suffix(unit));
    number.is_some_and(|number| !number.starts_with('+') && number.parse::<u32>().is_ok_and(|number| number > 0))
}

fn is_repository(text: &str) -> bool {
    // Only the registry, which comes before the first slash, may have a port.
    let (registry, path) = text.split_once('/').map_or((None, text), |(registry, path)| (Some(registry), path));
    text == text.to_lowercase()
        && registry.is_none_or(|registry| is_word(registry, ".:_-"))
        && path.split('/').all(|part| is_word(part, "._-"))
}

fn is_digest(text: &str) -> bool {
    let is_hex = |digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
    text.strip_prefix("sha256:").is_some_and(|digits| digits.len() == 64 && digits.bytes().all(is_hex))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_above_100_is_rejected() {
        assert_eq!(["2", "100%", "101%", "-1", "%"].map(is_count_or_percent), [true, true, false, false, false]);
    }

    #[test]
    fn a_repository_may_have_a_port_but_no_tag() {
        let repositories = ["example.com:5000/keystone", "example.com/keystone:1", "keystone:1"];
        assert_eq!(repositories.map(is_repository), [true, false, false]);
    }

    #[test]
    fn a_network_with_host_bits_is_rejected() {
        assert_eq!(["10.0.0.0/16", "10.0.0.1/16"].map(is_ipv4_network), [true, false]);
    }
}

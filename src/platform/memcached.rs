//! Memcached, which runs without an operator.
//!
//! Clients hash each key over a list of servers, so all of them must see the same list. Memcached's operator would put
//! all members behind one name, which is why it is not used.

use super::ServerNaming;

pub const IMAGE: &str = "docker.io/library/memcached:1.6.39";
pub const PORT: u16 = 11211;
pub const TLS_PORT: u16 = 11212;
pub const EXPORTER_IMAGE: &str = "quay.io/prometheus/memcached-exporter:v0.18.0";
pub const EXPORTER_PORT: u16 = 9150;
/// forgec renders Memcached's Services itself.
pub const NAMING: ServerNaming = ServerNaming { kind: "Memcached", max_length: 52, service_suffixes: &[] };

/// The memory for items, in MiB, where the pod has no limit to derive it from.
const DEFAULT_MEGABYTES: f64 = 256.0;
/// Each thread of each API process holds a connection. Memcached's default of 1024 is too few for a large plane.
const CONNECTIONS: u32 = 8192;

/// Items get two thirds of the pod's memory limit. The rest is for connections and the hash table.
pub fn arguments(memory_limit_bytes: Option<f64>) -> Vec<String> {
    let megabytes = memory_limit_bytes.map_or(DEFAULT_MEGABYTES, |bytes| (bytes * 2.0 / 3.0 / 1_048_576.0).floor());
    vec![format!("--memory-limit={megabytes}"), format!("--conn-limit={CONNECTIONS}")]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_get_two_thirds_of_the_limit() {
        assert_eq!(arguments(Some(96.0 * 1_048_576.0))[0], "--memory-limit=64");
        assert_eq!(arguments(None)[0], "--memory-limit=256");
    }
}

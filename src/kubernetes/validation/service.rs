//! The API server's rules for a Service.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{check_port, require};
use crate::kubernetes::object::{items, text};
use crate::syntax::scalar::name;

pub fn check(spec: &Value) -> Result<(), String> {
    let (ports, kind) = (items(&spec["ports"]), spec["type"].as_str().unwrap_or("ClusterIP"));
    require(!ports.is_empty() || kind == "ExternalName" || spec["clusterIP"] == "None", "it has no ports")?;
    let (mut names, mut numbers) = (BTreeSet::new(), BTreeSet::new());
    for port in ports {
        check_port(&port["port"])?;
        check_port(&port["targetPort"])?;
        let name = text(&port["name"]);
        let is_named = name::is_label(name) && names.insert(name);
        require(is_named || name.is_empty() && ports.len() == 1, "each of several ports needs a `name` of its own")?;
        let number = (port["port"].as_i64(), port["protocol"].as_str().unwrap_or("TCP"));
        require(numbers.insert(number), format_args!("it has the port {} twice", port["port"]))?;
        require(port["nodePort"].is_null() || kind != "ClusterIP", "`nodePort` needs another `type` than `ClusterIP`")?;
    }
    Ok(())
}

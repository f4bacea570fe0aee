//! cert-manager, which issues the client certificates for OpenBao and MariaDB.

use serde::Serialize;

use super::flux::Health;
use super::{Operator, custom_spec};
use crate::kubernetes::references::KindRef;

const API_VERSION: &str = "cert-manager.io/v1";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["Certificate", "ClusterIssuer", "Issuer"])),
    health: |_, _| Some(Health::when_ready()),
    ..Operator::new("cert-manager.io", "cert-manager", "1.21")
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Certificate<'a> {
    pub secret_name: &'a str,
    pub common_name: &'a str,
    pub usages: &'a [&'a str],
    pub duration: Option<&'a str>,
    pub renew_before: Option<&'a str>,
    pub issuer_ref: KindRef<'a>,
}
custom_spec!(Certificate<'_>, API_VERSION, "Certificate");

impl<'a> Certificate<'a> {
    pub fn for_client(secret_name: &'a str, common_name: &'a str, issuer_ref: KindRef<'a>) -> Self {
        let usages = &["digital signature", "key encipherment", "client auth"];
        Self { secret_name, common_name, usages, duration: None, renew_before: None, issuer_ref }
    }
}

//! cert-manager, which issues the servers' certificates, and the client certificates for OpenBao and MariaDB.

use serde::Serialize;

use super::flux::Health;
use super::{Operator, custom_spec};
use crate::kubernetes::references::KindRef;

const API_VERSION: &str = "cert-manager.io/v1";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["Certificate", "ClusterIssuer", "Issuer"])),
    health: |_, _| Some(Health::when_ready()),
    ..Operator::new("cert-manager.io")
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Issuer<'a> {
    SelfSigned {},
    Ca { secret_name: &'a str },
}
custom_spec!(Issuer<'_>, API_VERSION, "Issuer");

#[derive(Serialize)]
pub struct ClusterIssuer<'a>(pub Issuer<'a>);
custom_spec!(ClusterIssuer<'_>, API_VERSION, "ClusterIssuer");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Certificate<'a> {
    pub secret_name: &'a str,
    pub common_name: Option<&'a str>,
    pub dns_names: Option<&'a [String]>,
    pub ip_addresses: Option<&'a [&'a str]>,
    #[serde(rename = "isCA")]
    pub is_ca: Option<bool>,
    pub usages: &'a [&'a str],
    pub duration: Option<&'a str>,
    pub renew_before: Option<&'a str>,
    pub private_key: Option<PrivateKey>,
    pub issuer_ref: KindRef<'a>,
}
custom_spec!(Certificate<'_>, API_VERSION, "Certificate");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PrivateKey {
    algorithm: &'static str,
    rotation_policy: &'static str,
}

impl<'a> Certificate<'a> {
    fn new(secret_name: &'a str, usages: &'a [&'a str], issuer_ref: KindRef<'a>) -> Self {
        Self {
            secret_name,
            common_name: None,
            dns_names: None,
            ip_addresses: None,
            is_ca: None,
            usages,
            duration: None,
            renew_before: None,
            private_key: None,
            issuer_ref,
        }
    }

    pub fn for_client(secret_name: &'a str, common_name: &'a str, issuer_ref: KindRef<'a>) -> Self {
        let usages = &["digital signature", "key encipherment", "client auth"];
        Self { common_name: Some(common_name), ..Self::new(secret_name, usages, issuer_ref) }
    }

    /// By default, cert-manager issues it for 90 days, and renews it after 60.
    pub fn for_server(secret_name: &'a str, hosts: &'a [String], issuer_ref: KindRef<'a>) -> Self {
        Self {
            dns_names: Some(hosts),
            private_key: Some(PrivateKey { algorithm: "ECDSA", rotation_policy: "Always" }),
            ..Self::new(secret_name, &["digital signature", "server auth"], issuer_ref)
        }
    }

    pub fn for_database(secret_name: &'a str, hosts: &'a [String], issuer_ref: KindRef<'a>) -> Self {
        Self::for_members(secret_name, "mariadb", hosts, issuer_ref)
    }

    /// For servers that are each other's clients, and that must restart for each renewal. So this lasts 15 years.
    pub fn for_members(secret_name: &'a str, name: &'a str, hosts: &'a [String], issuer_ref: KindRef<'a>) -> Self {
        Self {
            common_name: Some(name),
            usages: &["digital signature", "server auth", "client auth"],
            duration: Some("131400h"),
            ..Self::for_server(secret_name, hosts, issuer_ref)
        }
    }

    /// The CA lasts 20 years. It keeps its key when it is renewed, so its old and new certificates trust the same
    /// servers.
    pub fn for_ca(name: &'a str, issuer_ref: KindRef<'a>) -> Self {
        Self {
            common_name: Some(name),
            is_ca: Some(true),
            duration: Some("175200h"),
            private_key: Some(PrivateKey { algorithm: "ECDSA", rotation_policy: "Never" }),
            ..Self::new(name, &["cert sign"], issuer_ref)
        }
    }
}

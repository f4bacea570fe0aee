//! Keeps two runners from working at once. The Lease is renewed only for a pass, so an idle runner sends nothing.

use std::time::Duration;

use k8s_openapi::api::coordination::v1::{self as coordination, LeaseSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use k8s_openapi::jiff::Timestamp;
use kube::api::PostParams;
use kube::{Api, Client, ResourceExt, Result};
use tokio::time::Instant;

use crate::model::managed::RUNNER;

/// The longest that one pass may take.
pub const PASS: Duration = Duration::from_secs(10);
/// How long a renewal is good for starting passes.
const FRESH: Duration = Duration::from_secs(2);
/// Longer than the two above together.
const SECONDS: u16 = 15;

pub struct Lease {
    api: Api<coordination::Lease>,
    identity: String,
    renewed: Option<Instant>,
    /// The version in which another runner holds it, and since when. Its clock may differ, so only ours counts.
    other: Option<(Option<String>, Instant)>,
}

impl Lease {
    pub fn new(client: Client, namespace: &str, identity: String) -> Self {
        Self { api: Api::namespaced(client, namespace), identity, renewed: None, other: None }
    }

    /// Takes the Lease for one pass, or says how long another runner may still be at work.
    pub async fn hold(&mut self) -> Result<Option<Duration>> {
        let now = Instant::now();
        if self.renewed.is_some_and(|at| now < at + FRESH) {
            return Ok(None);
        }
        let lease = self.api.get(RUNNER).await?;
        if holder(&lease).is_some_and(|holder| holder != self.identity) {
            self.other.take_if(|(version, _)| *version != lease.resource_version());
            let (_, since) = self.other.get_or_insert((lease.resource_version(), Instant::now()));
            let wait = Duration::from_secs(SECONDS.into()).saturating_sub(since.elapsed());
            if !wait.is_zero() {
                return Ok(Some(wait));
            }
        }
        self.write(lease, Some(self.identity.clone())).await?;
        self.renewed = Some(now);
        Ok(None)
    }

    pub async fn release(&self) -> Result<()> {
        let lease = self.api.get(RUNNER).await?;
        if holder(&lease) == Some(&self.identity) { self.write(lease, None).await } else { Ok(()) }
    }

    /// This fails if the Lease has changed since it was read.
    async fn write(&self, mut lease: coordination::Lease, holder: Option<String>) -> Result<()> {
        lease.spec = Some(LeaseSpec {
            holder_identity: holder,
            lease_duration_seconds: Some(SECONDS.into()),
            renew_time: Some(MicroTime(Timestamp::now())),
            ..Default::default()
        });
        self.api.replace(RUNNER, &PostParams::default(), &lease).await.map(drop)
    }
}

fn holder(lease: &coordination::Lease) -> Option<&str> {
    lease.spec.as_ref()?.holder_identity.as_deref()
}

//! The upgrade-runner. `upgrade`, `keys`, `restarts` and `tasks` decide, and do no I/O. `reconcile` carries that out.
#![expect(clippy::disallowed_methods, reason = "the runner needs a clock, and renders nothing")]

mod cluster;
mod http;
mod keys;
mod lease;
mod metrics;
mod reconcile;
mod restarts;
mod tasks;
mod upgrade;
mod view;
mod watch;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use kube::Client;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep_until, timeout};
use tracing::{Level, error, info, warn};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::model::managed::{PORT, RUNNER};
use cluster::Cluster;
use lease::Lease;
use metrics::Metrics;
use watch::{Name, Watches};

/// Changes come in bursts, and one pass answers them all.
const SETTLE: Duration = Duration::from_millis(200);
const AFTER_ERROR: Duration = Duration::from_secs(5);

/// Runs schema Jobs, publishes rotated keys and restarts pods, for the ManagedServices that forgec renders.
#[derive(Parser)]
#[command(name = RUNNER, version)]
struct Arguments {
    /// A namespace to serve. The first holds the Lease
    #[arg(long = "namespace", required = true)]
    namespaces: Vec<String>,
    /// What tells this process from another runner
    #[arg(long, env = "HOSTNAME")]
    identity: String,
    /// The port of /healthz, /readyz and /metrics
    #[arg(long, default_value_t = PORT)]
    port: u16,
}

/// Runs `upgrade-runner` with the process's arguments, and returns its exit status.
pub fn run() -> ExitCode {
    let arguments = Arguments::parse();
    // Only our own lines: kube logs a response that it cannot parse, and that could be a Secret.
    let ours = Targets::new().with_target(env!("CARGO_CRATE_NAME"), Level::INFO);
    let json = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false);
    tracing_subscriber::registry().with(json).with(ours).init();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    match runtime.context("cannot start").and_then(|runtime| runtime.block_on(serve(arguments))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            error!("{cause:#}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(Arguments { namespaces, identity, port }: Arguments) -> Result<()> {
    let client = Client::try_default().await.context("cannot configure the Kubernetes client")?;
    let metrics = Arc::new(Metrics::new());
    http::listen(port, Arc::clone(&metrics)).await.with_context(|| format!("cannot listen on port {port}"))?;
    let mut lease = Lease::new(client.clone(), namespaces.first().context("no namespace")?, identity);
    let mut watches = Watches::new(client.clone(), &namespaces);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    info!(version = env!("CARGO_PKG_VERSION"), ?namespaces, "started");

    let mut due = BTreeMap::<Name, Instant>::new();
    loop {
        metrics.set_ready(watches.have_listed());
        let first = due.iter().min_by_key(|(_, at)| **at).map(|(service, at)| (service.clone(), *at));
        let wake = async {
            let (service, at) = first?;
            sleep_until(at).await;
            Some(service)
        };
        // A pass runs outside the `select!`, so a signal never cuts it short.
        tokio::select! {
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            changed = watches.next() => {
                let soon = Instant::now() + SETTLE;
                for service in changed {
                    due.entry(service).and_modify(|at| *at = soon.min(*at)).or_insert(soon);
                }
            }
            Some(service) = wake => match pass(&client, &mut lease, &metrics, &service).await {
                Some(wait) => drop(due.insert(service, Instant::now() + wait)),
                None => drop(due.remove(&service)),
            },
        }
    }
    if let Ok(Err(cause)) = timeout(AFTER_ERROR, lease.release()).await {
        warn!("the next runner has to wait for the Lease: {cause}");
    }
    info!("stopped");
    Ok(())
}

/// Does what is due for one service, and says when to look again if nothing changes.
async fn pass(client: &Client, lease: &mut Lease, metrics: &Metrics, service: &Name) -> Option<Duration> {
    let work = async {
        if let Some(wait) = lease.hold().await? {
            return Ok(Some(wait));
        }
        reconcile::service(&Cluster::new(client.clone(), &service.namespace), &service.name, metrics).await
    };
    timeout(lease::PASS, work).await.context("the API server is slow").flatten().unwrap_or_else(|cause| {
        warn!(namespace = service.namespace, service = service.name, "will try again: {cause:#}");
        metrics.count_error();
        Some(AFTER_ERROR)
    })
}

//! The upgrade-runner, an optional controller that runs schema Jobs, publishes rotated keys and restarts pods.
//!
//! The modules `upgrade`, `keys`, `restarts` and `tasks` decide what to do, without I/O, and `reconcile` carries that out.
//! The runner knows nothing of the compiler or of any service. It reads only the `ManagedService` resources.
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

use std::convert::Infallible;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Parser;
use futures_util::{StreamExt, stream};
use kube::runtime::controller::Action;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::{Client, ResourceExt};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Mutex;
use tokio::time::{sleep, timeout};
use tracing::{Level, error, info, warn};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::model::managed::{ManagedService, PORT, RUNNER};
use cluster::Cluster;
use lease::Lease;
use metrics::Metrics;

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

/// What the controllers of all namespaces share.
struct Shared {
    client: Client,
    /// Whoever holds this lock may run a pass, so no two passes overlap.
    lease: Mutex<Lease>,
    metrics: Arc<Metrics>,
    is_stopping: AtomicBool,
}

async fn serve(Arguments { namespaces, identity, port }: Arguments) -> Result<()> {
    let client = Client::try_default().await.context("cannot configure the Kubernetes client")?;
    let metrics = Arc::new(Metrics::new(&namespaces));
    http::listen(port, Arc::clone(&metrics)).await.with_context(|| format!("cannot listen on port {port}"))?;
    let lease = Mutex::new(Lease::new(client.clone(), namespaces.first().context("no namespace")?, identity));
    let shared = Arc::new(Shared { client, lease, metrics, is_stopping: AtomicBool::new(false) });
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    info!(version = env!("CARGO_PKG_VERSION"), ?namespaces, "started");

    // The runner has rights in these namespaces only, so it cannot watch the whole cluster with one controller.
    let mut controllers = stream::select_all(namespaces.iter().map(|namespace| {
        let controller = watch::controller(&shared.client, namespace, &namespaces, Arc::clone(&shared.metrics));
        let services = controller.store();
        let reconcile = move |service, shared| reconcile(service, shared, services.clone());
        controller.run(reconcile, |_, _, _| Action::requeue(AFTER_ERROR), Arc::clone(&shared)).boxed()
    }));
    // A Controller's own shutdown would wait for its first list, which never comes if the API server is down.
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
        _ = controllers.by_ref().count() => {}
    }
    shared.is_stopping.store(true, Ordering::Relaxed);
    // A pass that is running ends first.
    let lease = shared.lease.lock().await;
    if let Ok(Err(cause)) = timeout(AFTER_ERROR, lease.release()).await {
        warn!("the next runner has to wait for the Lease: {cause}");
    }
    info!("stopped");
    Ok(())
}

/// Does what is due for one service, and says when to look again if nothing changes.
async fn reconcile(
    service: Arc<ManagedService>,
    shared: Arc<Shared>,
    services: Store<ManagedService>,
) -> Result<Action, Infallible> {
    let (namespace, name) = (service.namespace().unwrap_or_default(), service.name_any());
    // The Controller's debounce would start again at each change, and so put a busy service off for ever.
    sleep(SETTLE).await;
    let mut lease = shared.lease.lock().await;
    if shared.is_stopping.load(Ordering::Relaxed) {
        return Ok(Action::await_change());
    }
    let pass = async {
        if let Some(wait) = lease.hold().await? {
            return Ok(Some(wait));
        }
        reconcile::service(&Cluster::new(shared.client.clone(), &namespace), &name, &shared.metrics).await
    };
    let result = timeout(lease::PASS, pass).await.context("the API server is slow").flatten();
    // The Controller runs no further pass for a service that was deleted during this one, so its gauges go now.
    if services.get(&ObjectRef::from_obj(&service)).is_none() {
        shared.metrics.forget(&namespace, &name);
    }
    Ok(match result {
        Ok(wait) => wait.map_or_else(Action::await_change, Action::requeue),
        Err(cause) => {
            warn!(namespace, service = name, "will try again: {cause:#}");
            shared.metrics.count_error();
            Action::requeue(AFTER_ERROR)
        }
    })
}

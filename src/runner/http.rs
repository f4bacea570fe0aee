//! `/healthz`, `/readyz` and `/metrics`.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hyper::header::CONTENT_TYPE;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

use super::metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn listen(port: u16, metrics: Arc<Metrics>) -> io::Result<()> {
    // The first takes both families, where the kernel has IPv6.
    let addresses = [SocketAddr::from((Ipv6Addr::UNSPECIFIED, port)), SocketAddr::from((Ipv4Addr::UNSPECIFIED, port))];
    let listener = TcpListener::bind(&addresses[..]).await?;
    tokio::spawn(async move {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                sleep(Duration::from_secs(1)).await;
                continue;
            };
            let metrics = Arc::clone(&metrics);
            let service =
                service_fn(move |request: Request<_>| std::future::ready(answer(request.uri().path(), &metrics)));
            let connection = http1::Builder::new().keep_alive(false).serve_connection(TokioIo::new(stream), service);
            tokio::spawn(timeout(Duration::from_secs(10), connection));
        }
    });
    Ok(())
}

fn answer(path: &str, metrics: &Metrics) -> hyper::http::Result<Response<String>> {
    let plain = |status: StatusCode| Response::builder().status(status).body(format!("{status}\n"));
    match path {
        "/readyz" if !metrics.is_ready() => plain(StatusCode::SERVICE_UNAVAILABLE),
        "/healthz" | "/readyz" => plain(StatusCode::OK),
        "/metrics" => match metrics.text() {
            Ok(text) => Response::builder().header(CONTENT_TYPE, OPEN_METRICS).body(text),
            Err(_) => plain(StatusCode::INTERNAL_SERVER_ERROR),
        },
        _ => plain(StatusCode::NOT_FOUND),
    }
}

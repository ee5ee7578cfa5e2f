//! Serves the site over HTTP, with live reload. A page is rendered when it is asked for, so nothing is built in
//! advance.

mod host;
mod http;
mod live;
mod watch;

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use live::LiveSite;

const USUAL_PORTS: std::ops::Range<u16> = 8000..8020;

pub struct Server {
    listener: TcpListener,
    host: String,
    site: Arc<LiveSite>,
    pub address: SocketAddr,
}

impl Server {
    /// Starts to listen. Without a `port`, it takes the first free one from 8000, because other users of a login node
    /// serve their sites too.
    pub fn bind(config: Config, host: &str, port: Option<u16>) -> Result<Self> {
        let host = host.trim_matches(['[', ']']);
        let bind = |port| TcpListener::bind((host, port));
        let listener = match port {
            Some(port) => bind(port),
            None => USUAL_PORTS.map(bind).find(std::io::Result::is_ok).unwrap_or_else(|| bind(0)),
        };
        let failed = |cause: std::io::Error| {
            let help = match cause.kind() {
                ErrorKind::AddrInUse | ErrorKind::PermissionDenied => {
                    "choose another with `--port`; `--port 0` picks a free one"
                }
                _ => "give `--host` a name or address of this machine",
            };
            let port = port.map(|port| format!(" port {port}")).unwrap_or_default();
            Diagnostic::error(format!("cannot listen on {host}{port}: {cause}")).help(help)
        };
        let listener = listener.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let site = Arc::new(LiveSite::new(config));
        watch::start(&site)?;
        Ok(Self { listener, host: host.to_owned(), site, address })
    }

    /// Returns only if the server cannot go on.
    pub fn run(self) -> Result<()> {
        let router = http::router(self.site, host::Hosts::new(&self.host, self.address.ip()));
        let served = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
            runtime.block_on(async {
                self.listener.set_nonblocking(true)?;
                let listener =
                    axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(self.listener)?, |connection| {
                        let _ = connection.set_nodelay(true);
                    });
                axum::serve(listener, router).await
            })
        });
        served.map_err(|cause| Diagnostic::error(format!("the server stopped: {cause}")))
    }
}

//! `runbook serve`.

use std::io::{self, Write};
use std::net::Ipv4Addr;

use super::Exit;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::serve::Server;

/// Browse the site, with live reload
#[derive(clap::Args)]
pub struct Args {
    /// The port to listen on; 0 picks a free one [default: the first free one from 8000]
    #[arg(long, value_name = "N")]
    port: Option<u16>,

    /// The name or address to listen on
    #[arg(long, value_name = "H", default_value = "127.0.0.1")]
    host: String,

    /// Open the site in a browser
    #[arg(long)]
    open: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let config = Config::find()?;
    super::unrendered::check(&config)?;
    let server = Server::bind(config, &args.host, args.port)?;
    let mut address = server.address;
    let reach = if address.ip().is_loopback() { "" } else { ", to anyone who can reach this machine" };
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let url = format!("http://{address}/");
    let _ = writeln!(io::stdout(), "Serving at {url} (Ctrl-C to stop){reach}");
    if args.open {
        std::thread::spawn(move || open(&url));
    }
    server.run().map(|()| Exit::Success)
}

fn open(url: &str) {
    let browser =
        std::env::var("BROWSER").ok().filter(|browser| !browser.is_empty()).unwrap_or_else(|| "xdg-open".to_owned());
    if let Err(cause) = duct::cmd!(&browser, url).stdin_null().stdout_null().stderr_null().run() {
        Diagnostic::warning(format!("cannot open a browser with `{browser}`: {cause}"))
            .help(format!("open {url} yourself, or name a browser in BROWSER"))
            .print();
    }
}

//! `runbook build`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Exit;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::report::count;
use crate::site::{self, Site};

/// Write the site
#[derive(clap::Args)]
pub struct Args {
    /// The directory to write it to [default: public, in the project's root]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    /// Fail on any warning, such as a broken link
    #[arg(long)]
    strict: bool,

    /// Write only the status page and the badges, for a site that another program builds
    #[arg(long, requires = "out")]
    status_only: bool,
}

pub struct Written {
    warnings: usize,
    pub site: Site,
}

pub fn run(args: &Args) -> Result<Exit> {
    let config = Config::find()?;
    match args.out.as_deref() {
        Some(directory) if args.status_only => write_status(&config, directory, args),
        out => {
            let Written { warnings, site } = write(config, out)?;
            // The program is about to end, which frees the memory at once.
            std::mem::forget(site);
            Ok(exit_for(args, warnings))
        }
    }
}

/// Builds the site into `out`, and prints what it finds.
pub fn write(config: Config, out: Option<&Path>) -> Result<Written> {
    let started = Instant::now();
    super::unrendered::check(&config)?;
    let site = Site::load(config)?;
    site.warnings.iter().for_each(Diagnostic::print);
    let directory = out.map_or_else(|| site.config.root.join("public"), Path::to_owned);
    let built = site.build(&directory)?;
    built.findings.iter().for_each(Diagnostic::print);

    if built.failed_pages > 0 {
        let pages = count(built.failed_pages, "page");
        return Err(Diagnostic::error(format!("{pages} cannot be built, so nothing was written")));
    }
    let warnings = site.warnings.len() + built.findings.len();
    let here = std::env::current_dir().unwrap_or_default();
    let _ = writeln!(
        io::stdout(),
        "Built {} into {} in {:.2} s{}",
        count(built.pages, "page"),
        directory.strip_prefix(here).unwrap_or(&directory).display(),
        started.elapsed().as_secs_f64(),
        if warnings > 0 { format!(", with {}", count(warnings, "warning")) } else { String::new() }
    );
    Ok(Written { warnings, site })
}

fn write_status(config: &Config, directory: &Path, args: &Args) -> Result<Exit> {
    let mut warnings = Vec::new();
    let pages = site::write_status(config, directory, &mut warnings)?;
    warnings.iter().for_each(Diagnostic::print);
    let _ = writeln!(io::stdout(), "Wrote the status of {} into {}", count(pages, "page"), directory.display());
    Ok(exit_for(args, warnings.len()))
}

fn exit_for(args: &Args, warnings: usize) -> Exit {
    if args.strict && warnings > 0 {
        Diagnostic::error("`--strict` allows no warnings").print();
        return Exit::Failed;
    }
    Exit::Success
}

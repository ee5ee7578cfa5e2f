//! The command line: a file per command, arguments in and exit status out.

mod adopt;
mod audit;
mod build;
mod check;
mod coverage;
mod embed;
mod exit;
mod findings;
mod generate;
mod git;
mod gpu;
mod init;
mod nightly;
mod scope;
mod select;
mod serve;
mod status;
mod unrendered;
mod verify;
mod watch;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::diagnostic::{Diagnostic, Result};
use crate::report::ReportFile;
use exit::Exit;

#[derive(Parser)]
#[command(name = "runbook", version, about)]
struct Cli {
    /// Act as if started in this directory
    #[arg(short = 'C', global = true, value_name = "DIR")]
    start_in: Option<PathBuf>,

    /// Log every command, reply and decision to standard error, without secrets
    #[arg(short, long, global = true)]
    verbose: bool,

    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Verify(verify::Args),
    Build(build::Args),
    Serve(serve::Args),
    Check(check::Args),
    Audit(audit::Args),
    Status(status::Args),
    Nightly(nightly::Args),
    Gpu(gpu::Args),
    Init(init::Args),
    Adopt(adopt::Args),
    Coverage(coverage::Args),
    Generate(generate::Args),
    #[command(hide = true)]
    Embed(embed::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let exit = run(&Cli::command().get_matches()).unwrap_or_else(|error| {
        error.print();
        Exit::CouldNotStart
    });
    exit.into()
}

fn run(matches: &ArgMatches) -> Result<Exit> {
    let cli = Cli::from_arg_matches(matches).unwrap_or_else(|error| error.exit());
    if cli.verbose {
        crate::verify::debug_log::start();
    }
    if let Some(directory) = &cli.start_in {
        std::env::set_current_dir(directory).map_err(|cause| Diagnostic::io("enter", directory, &cause))?;
    }
    matches.subcommand().iter().try_for_each(|(_, options)| check_reports(options))?;
    match cli.command {
        Command::Build(args) => build::run(&args),
        Command::Serve(args) => serve::run(&args),
        Command::Verify(args) => verify::run(&args),
        Command::Check(args) => check::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Adopt(args) => adopt::run(&args),
        Command::Coverage(args) => coverage::run(&args),
        Command::Status(args) => status::run(&args),
        Command::Nightly(args) => nightly::run(&args),
        Command::Gpu(args) => gpu::run(&args),
        Command::Init(args) => init::run(&args),
        Command::Embed(args) => embed::run(&args),
        Command::Generate(args) => generate::run(&args, &Cli::command()),
    }
}

/// A report that may not be written is refused before any work is done for it.
fn check_reports(options: &ArgMatches) -> Result<()> {
    options.ids().filter_map(|id| options.try_get_one::<ReportFile>(id.as_str()).ok()?).try_for_each(ReportFile::check)
}

//! `runbook generate`: the files that go with the binary, made by it so that they cannot fall behind.

use clap_complete::Shell;

use super::Exit;
use crate::config::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::report;

/// Print shell completions, the man page, or the JSON Schema of runbook.toml
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_enum)]
    what: What,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    Bash,
    Zsh,
    Fish,
    Man,
    Schema,
}

/// `top` describes the whole command line.
pub fn run(args: &Args, top: &clap::Command) -> Result<Exit> {
    let mut text = Vec::new();
    let mut complete = |shell| clap_complete::generate(shell, &mut top.clone(), "runbook", &mut text);
    match args.what {
        What::Bash => complete(Shell::Bash),
        What::Zsh => complete(Shell::Zsh),
        What::Fish => complete(Shell::Fish),
        What::Man => text = man_page(top).map_err(|cause| Diagnostic::io("make", "the man page", &cause))?,
        What::Schema => text = format!("{:#}\n", schemars::schema_for!(Settings).to_value()).into_bytes(),
    }
    report::print(&String::from_utf8_lossy(&text))?;
    Ok(Exit::Success)
}

/// One page, with a section for each command, so that it is one file to install.
fn man_page(whole: &clap::Command) -> std::io::Result<Vec<u8>> {
    let mut page = Vec::new();
    let top = clap_mangen::Man::new(whole.clone());
    top.render_title(&mut page)?;
    top.render_name_section(&mut page)?;
    top.render_synopsis_section(&mut page)?;
    top.render_options_section(&mut page)?;
    for command in whole.get_subcommands() {
        let mut options = Vec::new();
        clap_mangen::Man::new(command.clone()).render_options_section(&mut options)?;
        let about = command.get_about().map(ToString::to_string).unwrap_or_default();
        let heading = format!(".SH \"RUNBOOK {}\"\n{about}.", command.get_name().to_uppercase());
        page.extend(String::from_utf8_lossy(&options).replacen(".SH OPTIONS", &heading, 1).bytes());
    }
    top.render_version_section(&mut page)?;
    Ok(page)
}

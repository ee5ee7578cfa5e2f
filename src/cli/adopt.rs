//! `runbook adopt`.

use std::io::Write;

use similar::TextDiff;

use super::{Exit, select};
use crate::atomic;
use crate::audit::adopt::{Proposal, propose};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::report::{count, paint};

/// Propose markers for an existing page, as a diff
#[derive(clap::Args)]
pub struct Args {
    /// A file or a bare name
    guide: String,
    /// Write the markers into the page
    #[arg(long)]
    write: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let config = Config::find()?;
    let selected = select::pages(&config, std::slice::from_ref(&args.guide))?;
    let Some(page) = selected.first().filter(|page| page.is_named) else {
        return Err(Diagnostic::error(format!("{} is a folder", args.guide))
            .help("adopt one page at a time, and read each diff"));
    };
    let (path, proposal) = (&page.path, propose(&config, &page.path)?);
    if args.write && proposal.marked > 0 {
        let bytes = proposal.source.encode(&proposal.text).ok_or_else(|| {
            Diagnostic::error(format!("{path} cannot be written back as {}", proposal.source.encoding()))
                .help("save it as UTF-8")
        })?;
        atomic::write(&config.root.join(path), &bytes).map_err(|cause| Diagnostic::io("update", path, &cause))?;
    }
    let _ = anstream::stdout().write_all(diff(&proposal).as_bytes());
    // Standard output holds only the diff, so that it can go to `patch`.
    let _ = anstream::stderr().write_all(notes(&proposal, args.write).as_bytes());
    Ok(Exit::Success)
}

fn diff(proposal: &Proposal) -> String {
    let Proposal { source, text, .. } = proposal;
    let diff = TextDiff::from_lines(source.own_text(), text.as_str());
    let plain = diff.unified_diff().header(&format!("a/{}", source.path), &format!("b/{}", source.path)).to_string();
    plain
        .split_inclusive('\n')
        .map(|line| if line.starts_with('+') { paint("pass", line) } else { line.to_owned() })
        .collect()
}

fn notes(proposal: &Proposal, is_written: bool) -> String {
    let path = &proposal.source.path;
    let mut text: String =
        proposal.left.iter().map(|(line, reason)| format!("{path}:{line}: left unmarked: {reason}\n")).collect();
    if !proposal.placeholders.is_empty() {
        text += "\nGive these placeholders their values in runbook.toml:\n\n[fill]\n";
        text.extend(proposal.placeholders.iter().map(|name| format!("{} = \"\"\n", toml::Value::from(name.as_str()))));
    }
    let markers = count(proposal.marked, "marker");
    text + &match proposal.marked {
        0 => format!("\nNothing to mark in {path}.\n"),
        _ if is_written => format!("\nWrote {markers}. `runbook verify --dry-run {path}` shows what would run.\n"),
        _ => format!(
            "\n`runbook adopt --write {path}` adds {markers}. Read the blocks first: `verify` really runs them.\n"
        ),
    }
}

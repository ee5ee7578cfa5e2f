//! `runbook adopt`.

use std::collections::HashSet;
use std::io::Write;

use rayon::prelude::{IntoParallelRefIterator, ParallelIterator};
use similar::TextDiff;

use super::{Exit, select};
use crate::atomic;
use crate::audit::adopt::{Proposal, known_clusters, propose, report as plan};
use crate::config::{Config, Owners};
use crate::diagnostic::{Diagnostic, Result};
use crate::report::{ReportFile, count, paint};

/// Propose directives for existing pages, as a diff, with a draft of the settings
#[derive(clap::Args)]
pub struct Args {
    /// Files, directories or bare names [default: every page]
    #[arg(value_name = "PAGE")]
    pages: Vec<String>,
    /// Write the directives into the pages
    #[arg(long)]
    write: bool,
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let config = Config::find()?;
    let owners = Owners::read(&config)?;
    let mut pages = select::pages(&config, &args.pages)?;
    // A page that a symbolic link also leads to gets its markers once, under its own name.
    let (mut files, file) = (HashSet::new(), |path: &str| config.root.join(path));
    pages.sort_by_key(|page| file(&page.path).is_symlink());
    pages.retain(|page| files.insert(file(&page.path).canonicalize().unwrap_or_else(|_| file(&page.path))));
    let clusters = known_clusters(&config);
    let results: Vec<Result<Proposal>> = pages.par_iter().map(|page| propose(&config, &clusters, &page.path)).collect();
    let (mut proposals, mut exit) = (Vec::new(), Exit::Success);
    for result in results {
        // One page's error does not stop the others.
        match result.and_then(|proposal| if args.write { write(&config, proposal) } else { Ok(proposal) }) {
            Ok(proposal) => proposals.push(proposal),
            Err(error) => {
                error.print();
                exit = Exit::CouldNotStart;
            }
        }
    }
    if proposals.is_empty() && exit != Exit::Success {
        return Ok(exit);
    }
    if !args.json.as_ref().is_some_and(ReportFile::is_stdout) {
        // Standard output holds only the diff, so that it can go to `patch`.
        let _ = anstream::stdout().write_all(proposals.iter().map(diff).collect::<String>().as_bytes());
        let _ =
            write!(anstream::stderr(), "{}\n{}\n", plan::terminal(&proposals, &owners), next_step(args, &proposals));
    }
    if let Some(file) = &args.json {
        file.write(&format!("{:#}\n", plan::json(&proposals, &owners)))?;
    }
    Ok(exit)
}

fn write(config: &Config, proposal: Proposal) -> Result<Proposal> {
    let (source, path) = (&proposal.source, &proposal.source.path);
    if proposal.markers() > 0 {
        let bytes = source.encode(&proposal.text).ok_or_else(|| {
            Diagnostic::error(format!("{path} cannot be written back as {}", source.encoding()))
                .help("save it as UTF-8")
        })?;
        atomic::write(&config.root.join(path), &bytes).map_err(|cause| Diagnostic::io("update", path, &cause))?;
    }
    Ok(proposal)
}

fn diff(proposal: &Proposal) -> String {
    let Proposal { source, text, .. } = proposal;
    let diff = TextDiff::from_lines(source.own_text(), text);
    let plain = diff.unified_diff().header(&format!("a/{}", source.path), &format!("b/{}", source.path)).to_string();
    plain
        .split_inclusive('\n')
        .map(|line| if line.starts_with('+') { paint("pass", line) } else { line.to_owned() })
        .collect()
}

fn next_step(args: &Args, proposals: &[Proposal]) -> String {
    let marked = plan::ranked(proposals).into_iter().filter(|proposal| proposal.markers() > 0);
    let marked: Vec<&Proposal> = marked.collect();
    let markers = count(marked.iter().map(|proposal| proposal.markers()).sum(), "directive");
    let place = |proposals: &[&Proposal]| match proposals {
        [only] => only.source.path.clone(),
        _ => count(proposals.len(), "page"),
    };
    match marked.first() {
        None => format!("Nothing to mark in {}.", place(&Vec::from_iter(proposals))),
        Some(first) if args.write => {
            format!(
                "Wrote {markers} into {}. `runbook verify --dry-run {}` shows what would run.",
                place(&marked),
                first.source.path
            )
        }
        Some(_) => {
            format!("`--write` adds {markers} to {}. Read the blocks first: `verify` really runs them.", place(&marked))
        }
    }
}

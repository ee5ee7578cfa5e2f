//! `runbook adopt`.

use std::collections::{BTreeMap, HashSet};
use std::io::Write;

use similar::TextDiff;
use toml_edit::{DocumentMut, Item, Table};

use super::{Exit, select};
use crate::atomic;
use crate::audit::adopt::{Adoption, Examples, Proposal, read_pages, report as plan, trying};
use crate::config::{Config, FILE_NAME, Fill, Home, LOCAL, Owners};
use crate::diagnostic::{Diagnostic, Result};
use crate::page::Source;
use crate::report::{ReportFile, count, paint};
use crate::verify::{self, Access, signals};

/// Propose directives for existing pages, as a diff, with a draft of the settings
#[derive(clap::Args)]
pub struct Args {
    /// Files, directories or bare names [default: every page]
    #[arg(value_name = "PAGE")]
    pages: Vec<String>,
    /// Run the proposals on the cluster, and keep those that pass
    #[arg(long = "try")]
    is_trying: bool,
    /// The cluster to try on, and whose budget counts [default: `primary`, or the only one, or else local]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Write the directives into the pages
    #[arg(long)]
    write: bool,
    /// Write a JSON report; `-` is standard output
    #[arg(long, value_name = "FILE")]
    json: Option<ReportFile>,
}

/// More than one night's, because every job runs twice and some again.
const NIGHTS_TO_TRY: u32 = 3;

pub fn run(args: &Args) -> Result<Exit> {
    let mut config = Config::find()?;
    let owners = Owners::read(&config)?;
    let only = config.settings.cluster.keys().next().filter(|_| config.settings.cluster.len() == 1);
    let cluster = config
        .cluster(args.cluster.as_ref().or(config.settings.primary.as_ref()).or(only).map_or(LOCAL, String::as_str))?;
    let (pages, errors) = read_pages(&config, &paths(&config, &args.pages)?)?;
    errors.iter().for_each(Diagnostic::print);
    let mut exit = if errors.is_empty() { Exit::Success } else { Exit::CouldNotStart };
    let (mut values, mut homes) = (BTreeMap::new(), None);
    if args.is_trying {
        if cluster.home == Home::Real {
            let error = Diagnostic::error(format!(
                "--try runs blocks that nobody has read, and {} uses the real home",
                cluster.name
            ));
            return Err(error.help("try on a cluster without `home = \"real\"`"));
        }
        let access = Access::new(&config, &cluster.name)?;
        access.check_programs()?;
        trying::Account { values, homes } = trying::account(&access, &pages)?;
        drop(access);
        let own = config.settings.cluster.get_mut(&cluster.name).map(|own| &mut own.fill);
        own.unwrap_or(&mut config.settings.fill)
            .extend(values.iter().map(|(text, value)| (text.clone(), Fill::Text(value.clone()))));
    }
    let examples = Vec::from_iter(config.settings.start.iter().map(|start| Examples::read(&config, start)));
    let mut adoption = Adoption::new(&config, &cluster, &examples, pages, homes)?;
    let mut postponed = 0;
    if args.is_trying {
        let mut access = Access::new(&config, &cluster.name)?;
        let budget = access.cluster.budget.get_or_insert_default();
        budget.core_hours = budget.core_hours.saturating_mul(NIGHTS_TO_TRY);
        signals::catch()?;
        verify::prepare(&access).iter().for_each(Diagnostic::print);
        postponed = adoption.try_on(&access)?;
        if let Some(signal) = signals::received() {
            Diagnostic::error("interrupted, so no page was changed").help("run the same command to go on").print();
            return Ok(Exit::Signal(signal));
        }
    } else {
        adoption.choose();
    }
    let (proposals, mut files) = adoption.finish()?;
    if proposals.is_empty() && exit != Exit::Success {
        return Ok(exit);
    }
    values.retain(|text, _| proposals.iter().any(|proposal| proposal.placeholders.contains(text)));
    files.extend(with_values(&config, &cluster.name, &values)?);
    if args.write {
        write(&config, &files)?;
    }
    if !args.json.as_ref().is_some_and(ReportFile::is_stdout) {
        // Standard output holds only the diff, so that it can go to `patch`.
        let _ = anstream::stdout().write_all(files.iter().map(diff).collect::<String>().as_bytes());
        let (said, next) =
            (plan::terminal(&config, &proposals, &owners), next_step(args, &config, &cluster.name, &proposals));
        let _ = writeln!(anstream::stderr(), "{said}\n{next}");
    }
    if postponed > 0 {
        let warning =
            Diagnostic::warning(format!("{} could not be tried on {}", count(postponed, "block"), cluster.name));
        warning.help("mend the cause, and run the same command again").print();
        exit = exit.max(Exit::NothingVerified);
    }
    if let Some(file) = &args.json {
        file.write(&format!("{:#}\n", plan::json(&config, &proposals, &owners)))?;
    }
    Ok(exit)
}

/// A page that a symbolic link also leads to gets its directives once, under its own name.
fn paths(config: &Config, arguments: &[String]) -> Result<Vec<String>> {
    let mut paths = Vec::from_iter(select::pages(config, arguments)?.into_iter().map(|page| page.path));
    let (mut files, file) = (HashSet::new(), |path: &str| config.root.join(path));
    paths.sort_by_key(|path| file(path).is_symlink());
    paths.retain(|path| files.insert(file(path).canonicalize().unwrap_or_else(|_| file(path))));
    Ok(paths)
}

/// The settings as they are, and with the values that the steps have passed with.
fn with_values(config: &Config, cluster: &str, values: &BTreeMap<String, String>) -> Result<Option<(Source, Source)>> {
    if values.is_empty() {
        return Ok(None);
    }
    let old = if config.root.join(FILE_NAME).exists() {
        Source::read(&config.root, FILE_NAME)?
    } else {
        Source::new(FILE_NAME, "")
    };
    let mut document: DocumentMut =
        old.text.parse().map_err(|cause| Diagnostic::error(format!("{FILE_NAME}: {cause}")))?;
    let top = if config.settings.cluster.contains_key(cluster) {
        &mut document["cluster"][cluster]
    } else {
        document.as_item_mut()
    };
    let new_table = if top.is_inline_table() { Item::None } else { Item::Table(Table::new()) };
    let fill = top["fill"].or_insert(new_table);
    values.iter().for_each(|(text, value)| fill[text] = toml_edit::value(value));
    let text = if old.text.contains("\r\n") {
        document.to_string().replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        document.to_string()
    };
    let new = old.edited(vec![(0..old.text.len(), text)]);
    Ok(Some((old, new)))
}

/// Pages may share blocks, so all files are written or none.
fn write(config: &Config, files: &[(Source, Source)]) -> Result<()> {
    let encoded = |(old, new): &(Source, Source)| {
        let path = &old.path;
        if !old.text.is_empty() && Source::read(&config.root, path)?.text != old.text {
            return Err(
                Diagnostic::error(format!("{path} was edited while `adopt` ran")).help("run the same command again")
            );
        }
        old.encode(&new.text).ok_or_else(|| {
            Diagnostic::error(format!("{path} cannot be written back as {}", old.encoding())).help("save it as UTF-8")
        })
    };
    for (bytes, (old, _)) in files.iter().map(encoded).collect::<Result<Vec<_>>>()?.iter().zip(files) {
        atomic::write(&config.root.join(&old.path), bytes)
            .map_err(|cause| Diagnostic::io("update", &old.path, &cause))?;
    }
    Ok(())
}

fn diff((old, new): &(Source, Source)) -> String {
    let diff = TextDiff::from_lines(&old.text, &new.text);
    let plain = diff.unified_diff().header(&format!("a/{}", old.path), &format!("b/{}", old.path)).to_string();
    plain
        .split_inclusive('\n')
        .map(|line| if line.starts_with('+') { paint("pass", line) } else { line.to_owned() })
        .collect()
}

fn next_step(args: &Args, config: &Config, cluster: &str, proposals: &[Proposal]) -> String {
    let marked = plan::ranked(config, proposals).into_iter().filter(|proposal| proposal.markers() > 0);
    let marked: Vec<&Proposal> = marked.collect();
    let markers = count(marked.iter().map(|proposal| proposal.markers()).sum(), "directive");
    let place = |proposals: &[&Proposal]| match proposals {
        [only] => only.source.path.clone(),
        _ => count(proposals.len(), "page"),
    };
    match marked.first() {
        None => format!("Nothing to mark in {}.", place(&Vec::from_iter(proposals))),
        Some(_) if args.write => {
            let option = if cluster == LOCAL { String::new() } else { format!(" --cluster {cluster}") };
            format!("Wrote {markers} into {}. `runbook verify{option} --dry-run` shows what would run.", place(&marked))
        }
        Some(_) if args.is_trying => format!("`--write` adds {markers} to {}, and runs nothing again.", place(&marked)),
        Some(_) => {
            format!("`--write` adds {markers} to {}. Read the blocks first: `verify` really runs them.", place(&marked))
        }
    }
}

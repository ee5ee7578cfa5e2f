//! `runbook embed`, which the Sphinx and Markdown extensions call in each build.
//! It ships in one wheel with them, so its options and its reply may change with any release.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::{IntoParallelRefIterator, ParallelExtend, ParallelIterator};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::exit::Exit;
use crate::config::{Config, Headings};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::system::with_slashes;
use crate::{audit, report, site};

#[derive(clap::Args)]
pub struct Args {
    /// The directory of the builder's pages
    #[arg(long, value_name = "DIR", default_value = ".")]
    source: PathBuf,
    /// The directory that the builder writes the site to
    #[arg(long, value_name = "DIR")]
    site: Option<PathBuf>,
    /// What follows a page's name in its URL
    #[arg(long, default_value = "/")]
    ending: String,
    /// The builder takes every link to start at the page's source file
    #[arg(long)]
    links_from_source: bool,
    /// Only put one page's notices into its HTML
    #[arg(long)]
    place: bool,
}

/// Standard input. Its paths start at the builder's source directory.
#[derive(Deserialize)]
struct Request {
    /// For each page, the numbers of the steps that the builder does not show.
    hidden: BTreeMap<String, Vec<usize>>,
    /// The pages whose source the builder publishes.
    copied: Vec<String>,
    urls: BTreeMap<String, String>,
    title: Option<String>,
}

/// Standard input under `--place`.
#[derive(Deserialize)]
struct Placing {
    html: String,
    notices: Vec<site::Notice>,
}

fn request<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_reader(std::io::stdin().lock())
        .map_err(|cause| Diagnostic::error(format!("the extension's request cannot be read: {cause}")))
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.place {
        let Placing { html, notices } = request()?;
        report::print(&serde_json::json!(site::place(html, &notices)).to_string())?;
        return Ok(Exit::Success);
    }
    let request: Request = request()?;
    let real = |path: &Path| path.canonicalize().map_err(|cause| Diagnostic::io("read", path, &cause));
    let (mut root, source) = (Config::find_root()?, real(&args.source)?);
    // sphinx-multiversion builds a copy of each version's pages, with today's `conf.py`.
    if !source.starts_with(real(&root)?) {
        root = Config::root_around(&std::path::absolute(&args.source).unwrap_or_default()).unwrap_or(root);
    }
    let config = Config::load(&root)?;
    let source = source.strip_prefix(real(&root)?).map_err(|_| {
        Diagnostic::error(format!("{} is outside the project in {}", source.display(), config.root.display()))
            .help("put runbook.toml in a directory that holds both the pages and the builder's settings")
    })?;
    let mut warnings = Vec::new();
    let builder = site::Builder {
        source: &with_slashes(source),
        title: request.title.as_deref(),
        urls: &request.urls,
        site: args.site.as_deref(),
        hidden: &request.hidden,
        ending: &args.ending,
        links_from_source: args.links_from_source,
    };
    let pages = site::embed(&config, &builder, &mut warnings)?;
    let paths = config.pages_in(builder.source)?;
    let errors = paths.par_iter().flat_map_iter(|path| audit::errors_of_ignore(&config, path));
    warnings.par_extend(errors.map(|error| Diagnostic { severity: Severity::Warning, ..error }));
    let warnings: Vec<String> =
        warnings.iter().map(|warning| warning.to_string().replacen("warning: ", "", 1)).collect();
    let copy = |name: &String| {
        let path = with_slashes(&source.join(name));
        Some((name.clone(), site::without_values(&config, [path.as_str()]).remove(&path)?.text))
    };
    let copies: BTreeMap<String, String> = request.copied.par_iter().filter_map(copy).collect();
    // A builder with a cache must know whether a page with no evidence today may have some after the next audit.
    let marks_any_page = config.settings.audit.headings == Headings::All;
    let reply =
        serde_json::json!({"pages": pages, "marks_any_page": marks_any_page, "copies": copies, "warnings": warnings});
    report::print(&reply.to_string())?;
    Ok(Exit::Success)
}

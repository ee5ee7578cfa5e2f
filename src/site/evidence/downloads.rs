//! The files that come with a guide: each that it writes, the whole of it as one script, and its badge.
//! A page without steps has only a badge.

use std::collections::HashSet;

use super::view::PageView;
use super::{badge, software};
use crate::config::Config;
use crate::guide::{Action, Guide, Need, Step};
use crate::names::last_part;
use crate::site::page::Page;
use crate::software::Stock;

const DIRECTORY: &str = "downloads/";

/// With no cluster, it is the script for the one that the page shows first.
pub fn script_path(page: &Page, cluster: Option<&str>) -> String {
    let cluster = cluster.map(|name| format!(".on-{name}")).unwrap_or_default();
    format!("{}{DIRECTORY}{}{cluster}.sh", page.files_route, page.name())
}

/// The clusters that get a script of their own. There are none if no step depends on the cluster.
pub fn script_clusters<'c>(config: &'c Config, guide: &Guide) -> Vec<&'c str> {
    let is_provided = |need: &Need| matches!(need, Need::Provided(_));
    let depends = |step: &Step| !step.options.clusters.is_empty() || step.options.needs.iter().any(is_provided);
    if guide.steps.iter().any(depends) { config.cluster_names() } else { Vec::new() }
}

/// Each script's cluster and its two paths. The second is for a form that `code.js` can load even from a directory, to
/// put the reader's values into it.
fn scripts<'c>(config: &'c Config, page: &Page, guide: &Guide) -> Vec<(Option<&'c str>, [String; 2])> {
    let clusters = [None].into_iter().chain(script_clusters(config, guide).into_iter().map(Some));
    let paths = |cluster| (cluster, [script_path(page, cluster), script_path(page, cluster) + ".js"]);
    clusters.filter(|_| guide.steps.iter().any(Step::has_block)).map(paths).collect()
}

/// The paths in the site of all that comes with a page.
pub fn attachment_paths(config: &Config, page: &Page, guide: &Guide) -> Vec<String> {
    let scripts = scripts(config, page, guide).into_iter().flat_map(|(_, paths)| paths);
    let software = guide.steps.iter().find_map(Step::software).map(|_| software::paths(page));
    let files = file_paths(page, guide).into_iter().flatten();
    files.chain(scripts).chain(software.into_iter().flatten()).chain([badge::path(page)]).collect()
}

/// The name under which a reader saves the file that a step writes. Browsers drop a dot at its start.
pub fn file_name(step: &Step) -> Option<String> {
    let name = match &step.action {
        Action::File { path } if !step.options.append => last_part(path),
        Action::Submit => "job.sh",
        _ => return None,
    };
    let name: String = name.trim_start_matches('.').chars().filter(|character| !character.is_control()).collect();
    (!name.is_empty()).then_some(name)
}

/// For each step, the path in the site of the file that it writes. A later file of the same name goes into a directory
/// that is named for its step.
pub fn file_paths(page: &Page, guide: &Guide) -> Vec<Option<String>> {
    let mut taken = HashSet::new();
    let path = |(number, step): (usize, &Step)| {
        let name = file_name(step)?;
        let directory = if taken.insert(name.clone()) { String::new() } else { format!("step-{}/", number + 1) };
        // These are stored as text, so that a page in a guide never becomes a page of the site.
        let is_active =
            [".html", ".htm", ".xhtml", ".svg", ".php"].iter().any(|ending| name.to_lowercase().ends_with(ending));
        Some(format!(
            "{}{DIRECTORY}{}/{directory}{name}{}",
            page.files_route,
            page.name(),
            if is_active { ".txt" } else { "" }
        ))
    };
    guide.steps.iter().enumerate().map(path).collect()
}

impl PageView<'_> {
    /// Each file's path in the site, and its content.
    pub fn attachments(&self, stocks: &[Stock]) -> Vec<(String, Vec<u8>)> {
        let others = self.badge().into_iter().chain(self.software_files(stocks));
        if !self.guide.steps.iter().any(Step::has_block) {
            return others.collect();
        }
        let paths = file_paths(self.page, self.guide).into_iter();
        let shown = paths.zip(&self.guide.steps).enumerate().filter(|(number, _)| !self.hidden.contains(number));
        let files = shown.filter_map(|(_, (path, step))| Some((path?, step.code())));
        let first = self.standing.shown().next().map_or("", |cluster| cluster.name);
        let whole = scripts(self.config, self.page, self.guide).into_iter().flat_map(|(cluster, [plain, loadable])| {
            let pieces = self.script(cluster.unwrap_or(first));
            [
                (plain, pieces.iter().map(|piece| &*piece.text).collect()),
                (loadable, format!("document.currentScript.pieces = {};\n", serde_json::json!(pieces))),
            ]
        });
        files.chain(whole).map(|(path, text)| (path, text.into_bytes())).chain(others).collect()
    }
}

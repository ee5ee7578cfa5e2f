//! Whether a page that nothing ties to a cluster is about the one that is asked, going by what it names.

use std::collections::BTreeSet;
use std::path::Path;

use super::claim::{Claim, Outcome};
use crate::audit::page::Page;
use crate::record::ClaimKind;

/// The folders in which this cluster has a page or a folder of its own name. What stands beside that is about other
/// machines, or about all of them.
pub fn shared_folders(root: &Path, pages: &[Page], is_own_name: impl Fn(&str) -> bool) -> BTreeSet<String> {
    let folders = BTreeSet::from_iter(pages.iter().flat_map(|page| folders_of(&page.source.path)));
    let has_own = |folder: &&str| {
        let mut names =
            std::fs::read_dir(root.join(folder)).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| {
            let name = name.to_string_lossy();
            is_own_name([".md", ".mdx", ".rst"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(&name))
        })
    };
    folders.into_iter().filter(has_own).map(String::from).collect()
}

/// Each folder above a page, from the project's own, which is the empty text.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    [""].into_iter().chain(path.match_indices('/').map(|(end, _)| &path[..end]))
}

/// Whether the cluster has more of what the page names than it lacks.
pub fn fits(claims: &[(Claim, Outcome)]) -> bool {
    let count = |is_counted: fn(&Claim, Outcome) -> bool| {
        let counted = claims.iter().filter(|(claim, outcome)| is_counted(claim, *outcome));
        BTreeSet::from_iter(counted.map(|(claim, _)| claim.name.as_ref().map_or(&claim.subject, |(_, name)| name)))
            .len()
    };
    count(|claim, outcome| matches!(outcome, Outcome::Holds | Outcome::False(true)) && tells_machines_apart(claim))
        > count(|claim, outcome| {
            matches!(outcome, Outcome::InDoubt | Outcome::False(false)) && claim.kind != ClaimKind::Program
        })
}

/// Every machine has `ls` and `/usr/bin`, and accepts a small job.
fn tells_machines_apart(claim: &Claim) -> bool {
    match claim.kind {
        ClaimKind::Path | ClaimKind::Image => {
            claim.subject.matches('/').count() > 1
                && !["/usr/", "/etc/"].iter().any(|root| claim.subject.starts_with(root))
        }
        _ => claim.name.is_some(),
    }
}

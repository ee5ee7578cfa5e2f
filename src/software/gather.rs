//! Joins modulefiles into packages.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::catalogue::{Catalogue, Package, Version, full_name};
use super::modulefile::{Modulefile, is_plain, satisfies};
use super::whatis;
use crate::names::natural_order;

/// A library may be built with dozens of compilers and MPIs.
const MOST_WAYS: usize = 12;
/// Prerequisites have prerequisites, and may form a circle.
const DEEPEST: usize = 6;

/// The files of each package, with that of its default version first.
struct Files<'a>(BTreeMap<&'a str, Vec<Modulefile<'a>>>);

/// `clean` is given each text that comes from a modulefile.
pub fn catalogue(found: Vec<Modulefile>, clean: &dyn Fn(&str) -> String) -> Catalogue {
    let mut files = Files(BTreeMap::new());
    for file in found {
        let name = full_name(file.package, file.version);
        if is_plain(&name) && !is_dotted(&name) {
            files.0.entry(file.package).or_default().push(file);
        }
    }
    // The module systems list in any order, so every tie is broken.
    for own in files.0.values_mut() {
        own.sort_by_cached_key(|file| {
            let after = Reverse((file.after.iter().map(Vec::len).min(), file.after.iter().min().cloned()));
            Reverse((file.weight, natural_order(file.version), file.version, after, file.whatis.clone()))
        });
    }
    files.0.iter().map(|(name, own)| ((*name).to_owned(), files.package(own, clean))).collect()
}

fn is_dotted(module: &str) -> bool {
    module.starts_with('.') || module.contains("/.")
}

impl<'a> Files<'a> {
    fn package(&self, own: &[Modulefile<'a>], clean: &dyn Fn(&str) -> String) -> Package {
        let mut ways: BTreeMap<(Vec<u8>, &str), Vec<Vec<&str>>> = BTreeMap::new();
        for file in own {
            let found = file.after.iter().map(|opened| self.with_prerequisites(opened.clone(), file, 0));
            ways.entry((natural_order(file.version), file.version)).or_default().extend(found);
        }
        let description = own.iter().find_map(|file| whatis::description(&file.whatis)).map(clean);
        let home_page = own.iter().find_map(|file| whatis::home_page(&file.whatis)).map(clean);
        Package {
            versions: ways
                .into_iter()
                .map(|((_, name), ways)| Version { name: name.into(), after: best(ways) })
                .collect(),
            default: own.first().map(|file| file.version.to_owned()).unwrap_or_default(),
            description: whatis::shortened(&description.unwrap_or_default()),
            home_page: home_page.filter(|url| whatis::is_web_address(url)).unwrap_or_default(),
        }
    }

    /// Adds to the modules that are `loaded` what `file` needs besides.
    fn with_prerequisites(&self, mut loaded: Vec<&'a str>, file: &Modulefile<'a>, depth: usize) -> Vec<&'a str> {
        let has = |loaded: &[&str], wanted: &str| loaded.iter().any(|module| satisfies(module, wanted));
        for any in file.prerequisites().filter(|_| depth < DEEPEST) {
            let wanted = any.iter().find(|name| self.find(name).is_some()).or(any.first());
            let Some(wanted) = wanted.filter(|_| !any.iter().any(|name| has(&loaded, name))) else { continue };
            if let Some(needed) = self.find(wanted) {
                let is_open = |opened: &Vec<&str>| opened.iter().all(|module| has(&loaded, module));
                let opened = needed.after.iter().max().filter(|_| !needed.after.iter().any(is_open));
                let missing = Vec::from_iter(opened.into_iter().flatten().filter(|module| !has(&loaded, module)));
                loaded.extend(missing);
                loaded = self.with_prerequisites(loaded, needed, depth + 1);
            }
            if !has(&loaded, wanted) {
                loaded.push(wanted);
            }
        }
        loaded
    }

    /// The file that `module load` takes for this word.
    fn find(&self, module: &str) -> Option<&Modulefile<'a>> {
        self.0.get(module).and_then(|own| own.first()).or_else(|| {
            let (package, version) = module.rsplit_once('/')?;
            self.0.get(package)?.iter().find(|file| file.version == version)
        })
    }
}

/// Ways through no hidden module come first, then the shortest, then the newest.
fn best(mut ways: Vec<Vec<&str>>) -> Vec<Vec<String>> {
    if ways.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    ways.retain(|way| way.iter().all(|module| is_plain(module)));
    ways.sort_by_cached_key(|way| {
        let is_hidden = way.iter().any(|module| is_dotted(module));
        (is_hidden, way.len(), Reverse(natural_order(&way.join(" "))), way.clone())
    });
    ways.dedup();
    ways.into_iter().take(MOST_WAYS).map(|way| way.into_iter().map(String::from).collect()).collect()
}

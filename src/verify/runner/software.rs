//! Asks for the cluster's modules, and joins them with those of the other clusters.

use std::collections::{BTreeMap, BTreeSet};

use super::PartRun;
use crate::facts::{Choice, Listing, Software};
use crate::guide::Step;
use crate::page::Below;
use crate::shell::Host;
use crate::software::{self, Catalogue, Stocks};
use crate::verify::loaders::Loaders;
use crate::verify::{Stop, outcome};

impl PartRun<'_> {
    pub(super) fn software(&self, step: &Step, choice: &Choice, below: &Below) -> Result<Listing, Stop> {
        let (config, here) = (self.access.config, self.access.cluster.name.as_str());
        let own = self.access.catalogue.get_or_init(|| self.read_catalogue()).as_ref().map_err(Stop::clone)?;
        let others = config.settings.cluster.keys().map(String::as_str);
        let others = BTreeSet::from_iter(others.filter(|name| *name != here && step.exists_on(name)));
        let stocks = Vec::from_iter(others.iter().filter_map(|name| Stocks::new(&config.root).of(name).ok()?));
        let stored = stocks.iter().map(|stock| (stock.cluster.as_str(), &stock.packages));
        let catalogues = BTreeMap::from_iter(stored.chain([(here, own)]));
        let absent = BTreeSet::from_iter(others.into_iter().filter(|name| !catalogues.contains_key(name)));
        let loaders = self.access.loaders.get_or_init(|| Loaders::find(config));
        let guides = |package: &str| loaders.links(config, package, &self.plan.guide.path);
        Ok(Software { catalogues, absent, guides: &guides }.listing(below, choice))
    }

    /// The list is for a new user. And in a shell of its own, a module system that hangs holds up nothing else.
    fn read_catalogue(&self) -> Result<Catalogue, Stop> {
        let access = self.access;
        let host = Host::new(access.host.route().clone(), access.login.as_a_new_user());
        let reply = host.run(&software::question()).map_err(Stop::Unavailable)?;
        let read = software::read(reply.status, &reply.text, &|text| self.publisher.redactor.clean(text));
        let catalogue = read.map_err(Stop::Unavailable)?;
        let kept = Stocks::new(&access.config.root).keep(&access.cluster.name, &catalogue, outcome::now());
        kept.map(|()| catalogue).map_err(|error| Stop::Unavailable(error.message))
    }
}

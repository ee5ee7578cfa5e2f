//! One page that is being adopted, and the directives that it would get.

use std::collections::HashMap;

use super::examples::Examples;
use super::fills::Fills;
use super::marker::{Choice, Kind, Limit, Markers};
use super::memory::Memory;
use super::naming::Names;
use super::obstacle::Obstacle;
use super::placeholders::{Placeholders, is_filled};
use super::workspace::Workspace;
use super::{objection, parts};
use crate::audit::page::Page;
use crate::config::{Budget, Config};
use crate::guide::{Action, Entry, Guide};
use crate::names::last_part;
use crate::page::{Block, Edit, Fencing, Parsed, Source};

/// A block's file, and its offset there. Pages that include the file have the block in common.
pub type BlockId = (String, usize);

/// By the index of each listing that has no directive yet.
type Choices = Vec<(usize, Choice)>;

/// What holds for all pages.
pub struct Rules<'a> {
    pub config: &'a Config,
    pub fills: Fills,
    pub budget: Budget,
    pub is_trying: bool,
    pub memory: Memory,
    pub limits: HashMap<BlockId, Limit>,
}

pub struct Adopted<'a> {
    /// Its blocks have their placeholders filled.
    pub page: Page,
    examples: Option<&'a Examples<'a>>,
    /// These six have an entry for each of the page's listings. A key finds the block in the [`Memory`].
    pub ids: Vec<BlockId>,
    pub keys: Vec<String>,
    faults: Vec<Option<Obstacle>>,
    placeholders: Vec<Placeholders>,
    as_shown: Vec<String>,
    /// The `fill` options of its step.
    own_fills: Vec<Vec<(String, String)>>,
    /// Another page includes this one.
    pub is_included: bool,
    /// Its indented commands have got fences, and [`Self::page`] has those.
    pub fencing: Option<Fencing>,
    pub choices: Choices,
}

impl<'a> Adopted<'a> {
    pub fn new(config: &Config, fills: &Fills, mut page: Page, examples: Option<&'a Examples<'a>>) -> Self {
        let (mut chain, mut ids, mut keys, mut faults) = (blake3::Hasher::new(), Vec::new(), Vec::new(), Vec::new());
        chain.update(page.source.path.as_bytes());
        for listing in &page.listings {
            let (file, offset) = page.source.file_at(listing.fence.open.start);
            ids.push((file.path.clone(), offset));
            // The output of a transcript may change, and so may a block that shows output.
            for passage in listing.example.passages.iter().filter(|_| listing.example.is_shell()) {
                chain.update(passage.text.as_bytes()).update(b"\0");
            }
            let own = if listing.example.is_shell() { String::new() } else { listing.fence.text() };
            keys.push(chain.clone().update(own.as_bytes()).finalize().to_hex()[..24].to_owned());
            faults.push(listing.example.is_shell().then(|| objection::fault(config, &page, listing)).flatten());
        }
        let as_shown = page.listings.iter().map(|listing| listing.fence.text()).collect();
        let mut placeholders = Vec::from_iter(page.listings.iter().map(|listing| Placeholders::of(&page, listing)));
        let source = page.source.clone();
        let of_step = |listing| {
            page.step_of(listing).map_or_else(|| fills.of_the_home(listing), |step| step.options.fills.clone())
        };
        let own_fills = Vec::from_iter(page.listings.iter().map(of_step));
        for ((listing, found), own) in page.listings.iter_mut().zip(&mut placeholders).zip(&own_fills) {
            fills.apply(&source, listing, own);
            // One may have gone with a longer text that has a value.
            let text = listing.fence.text();
            found.retain(|name| is_filled(config, name) || text.contains(name));
        }
        Self {
            page,
            examples,
            ids,
            keys,
            faults,
            placeholders,
            as_shown,
            own_fills,
            is_included: false,
            fencing: None,
            choices: Vec::new(),
        }
    }

    /// The real parser has the last word, so that `verify` can read whatever is written.
    pub fn choose(&mut self, rules: &Rules) {
        let mut refused = HashMap::new();
        self.choices = self.choose_without(rules, &refused);
        while let Err(reason) = self.reads_back(rules.config, self.choices.len()) {
            let counts = Vec::from_iter(1..=self.choices.len());
            let culprit = counts.partition_point(|count| self.reads_back(rules.config, *count).is_ok());
            let reason = self.reads_back(rules.config, culprit + 1).err().unwrap_or(reason);
            match self.choices.get(culprit) {
                Some((index, choice)) if choice.kind.is_some() => refused.insert(*index, Obstacle::Other(reason)),
                _ => {
                    return self
                        .choices
                        .iter_mut()
                        .for_each(|(_, choice)| *choice = Choice::left([Obstacle::other(&reason)]));
                }
            };
            self.choices = self.choose_without(rules, &refused);
        }
    }

    fn choose_without(&self, rules: &Rules, refused: &HashMap<usize, Obstacle>) -> Choices {
        let mut names = Names::of(&self.page);
        let mut choices = loop {
            let (mut choices, unused) = self.follow(rules, refused, &names);
            // Writing a file proves nothing, unless a step then uses it. A script can still be a step of its own,
            // and so can a program whose name was only inferred.
            let is_script = |index: &usize| self.page.listings[*index].example.is_shell();
            let mut freed = Vec::from_iter(unused.iter().copied().filter(|index| names.is_inferred(*index)));
            freed.extend(unused.iter().copied().find(is_script));
            if !freed.is_empty() {
                freed.into_iter().for_each(|index| names.forget(index));
                continue;
            }
            for (_, choice) in choices.iter_mut().filter(|(index, _)| unused.contains(index)) {
                *choice = Choice::left([Obstacle::other("no step that can pass uses this file")]);
            }
            break choices;
        };
        if self.may_part() {
            let steps =
                choices.iter_mut().filter(|(_, choice)| choice.is_step()).map(|(index, choice)| (*index, choice));
            parts::cut(&self.page, &mut Vec::from_iter(steps), rules.is_trying);
        }
        choices
    }

    /// A `reset` or a `login` would change what the author's own steps mean, and what an including page's do.
    fn may_part(&self) -> bool {
        self.page.steps().iter().all(|step| step.only_reads()) && !self.is_included
    }

    /// Chooses for each block in turn. Also returns the listings that become files which no step uses.
    fn follow(&self, rules: &Rules, refused: &HashMap<usize, Obstacle>, names: &Names) -> (Choices, Vec<usize>) {
        let (page, mut choices, may_part) = (&self.page, Vec::new(), self.may_part());
        let workspace = || Workspace::new(rules.config, &rules.fills, self.examples, &page.source.text);
        let (budget, is_trying) = (rules.budget, rules.is_trying);
        let mut markers =
            Markers { page, names, budget, is_trying, may_part, workspace: workspace(), awaits_output: None };
        // For the first step of a part and the first after a login, what comes before it.
        let mut before = HashMap::new();
        for part in page.guide.iter().flat_map(|guide| &guide.parts) {
            for (earlier, entry) in [None].into_iter().chain(part.entries.iter().map(Some)).zip(&part.entries) {
                if let (None | Some(Entry::Login), Entry::Step(index)) = (earlier, entry) {
                    before.insert(page.steps()[*index].span.start, earlier);
                }
            }
        }
        // Each file, new or marked, with how many uses of any file come before it.
        let (mut used, mut files, mut has_step) = (Vec::new(), Vec::new(), false);
        for (index, listing) in page.listings.iter().enumerate() {
            if let Some(step) = page.step_of(listing) {
                match before.get(&step.span.start) {
                    Some(None) if has_step => used.extend(std::mem::replace(&mut markers.workspace, workspace()).used),
                    Some(Some(_)) => markers.workspace.log_in(),
                    _ => {}
                }
                markers.follow_step(listing, step);
                if let Action::File { path } = &step.action {
                    files.push((index, last_part(path).to_owned(), used.len() + markers.workspace.used.len()));
                }
                (markers.awaits_output, has_step) = (None, true);
            } else if !listing.is_output && !page.is_skipped(listing) {
                let learnt = rules.memory.blocks.get(&self.keys[index]).cloned().unwrap_or_default();
                let mut limit = rules.limits.get(&self.ids[index]).cloned().unwrap_or_default();
                let unwritable = page.refuses_directive(&listing.fence).map(Obstacle::other);
                let failed = |reason: &Option<String>| Some(self.blame(index, reason.as_ref()?, rules.config));
                let lacking = || self.placeholders[index].in_the_request(rules.config).cloned();
                let not_tried =
                    failed(&learnt.not_tried).map(|refusal| lacking().map_or(refusal, Obstacle::Placeholder));
                let own = [failed(&learnt.postponed), not_tried, refused.get(&index).cloned(), unwritable];
                limit.not_marked = own.into_iter().flatten().next().or(limit.not_marked);
                limit.not_run = failed(&learnt.not_run).or(limit.not_run);
                limit.is_sample |= learnt.output.is_some();
                let mut choice = markers.choose(index, &limit, self.faults[index].as_ref(), &self.placeholders[index]);
                if let Some(Kind::File(name)) = &choice.kind {
                    files.push((index, name.clone(), used.len() + markers.workspace.used.len()));
                }
                if choice.is_step() && !choice.is(&Kind::Dry) {
                    choice
                        .options
                        .extend(self.own_fills[index].iter().map(|(text, value)| format!("fill='{text}=>{value}'")));
                }
                choice.placeholders.extend(rules.fills.used_in(&self.as_shown[index]).cloned());
                choice.learnt = learnt;
                choices.push((index, choice));
            }
        }
        used.append(&mut markers.workspace.used);
        let is_unused = |(index, name, since): &&(usize, String, usize)| {
            let replaced = files.iter().find(|(later, same, _)| later > index && same == name);
            !used[*since..replaced.map_or(used.len(), |(.., until)| *until)].iter().any(|path| last_part(path) == name)
        };
        let is_new = |index: &usize| page.step_of(&page.listings[*index]).is_none();
        (choices, files.iter().filter(is_unused).map(|(index, ..)| *index).filter(is_new).collect())
    }

    /// A failure that names a placeholder with no value is no fault of the page.
    fn blame(&self, index: usize, reason: &str, config: &Config) -> Obstacle {
        let lacking = self.placeholders[index].named_in(reason, config);
        lacking.map_or_else(|| Obstacle::Failed(reason.to_owned()), |text| Obstacle::Placeholder(text.clone()))
    }

    /// The directives of the first `count` choices.
    pub fn edits(&self, count: usize) -> Vec<Edit> {
        let edit = |(index, choice): &(usize, Choice)| {
            let directive = |words: &str| self.page.directive_edit(&self.page.listings[*index].fence, words);
            let (span, text) = directive(&choice.marker()?);
            Some((span, choice.lead().map(|words| directive(words).1).unwrap_or_default() + &text))
        };
        self.choices.iter().take(count).filter_map(edit).collect()
    }

    fn reads_back(&self, config: &Config, count: usize) -> Result<(), String> {
        let edits = self.edits(count);
        if edits.is_empty() {
            return Ok(());
        }
        let steps = self.choices.iter().take(count).filter(|(_, choice)| choice.is_step()).count();
        self.has_steps(config, self.page.source.edited(edits), steps)
    }

    /// Whether `source` has the page's code blocks, and this many steps more.
    pub fn has_steps(&self, config: &Config, source: Source, more: usize) -> Result<(), String> {
        let parsed = Parsed::of(config, source).map_err(|error| error.message)?;
        let guide = Guide::parse(config, &parsed.source, &parsed.blocks).map_err(|error| error.message)?;
        let texts = parsed
            .blocks
            .iter()
            .filter_map(|block| if let Block::Fence(fence) = block { Some(fence.text()) } else { None });
        match texts.eq(self.as_shown.iter().map(String::as_str)) {
            true if guide.steps.len() == self.page.steps().len() + more => Ok(()),
            true => Err("a comment would not be read here: put a blank line above the fence".to_owned()),
            false => Err("a comment would change what the page shows".to_owned()),
        }
    }
}

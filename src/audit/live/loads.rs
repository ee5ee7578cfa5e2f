//! Follows a page's module commands as a reader would, who may or may not have kept the shell of an earlier block.

use super::claim::{Certainty, Claim};
use super::inventory::Noun;
use super::made::Made;
use super::modules::{Answer, Modules, Replay, is_among, unknown_module};
use super::reason::Reason;
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::audit::page::{Form, Listing, Page};
use crate::audit::rules::modules::garble;
use crate::diagnostic::Diagnostic;
use crate::example::is_gap;
use crate::example::module_command::{Change, changes, name_and_version};
use crate::placeholder::{is_in_capitals, is_literal, looks_made_up};
use crate::record::ClaimKind;
use crate::scheduler::request::Word;

/// How many different earlier blocks are tried as the start of one that fails by itself.
const MOST_STARTS: usize = 12;

/// The state of one page.
#[derive(Default)]
pub struct Loads<'p> {
    pub made: Made,
    /// What each page of the site has the reader make.
    made_anywhere: &'p [Made],
    /// What was in effect at the end of each earlier block.
    earlier: Vec<(&'p Listing, Vec<Replay>)>,
    /// The page adds a directory of modules that cannot be looked into.
    has_unseen_directory: bool,
    /// It loads something that was not replayed, and that may open a branch of a hierarchy.
    has_unseen_module: bool,
}

/// What a block's commands find in their shell.
#[derive(Clone, Default)]
pub struct Loaded {
    pub steps: Vec<Replay>,
    /// The modules that the block itself names.
    pub own: Vec<String>,
    /// All that the block does to its modules has been replayed.
    pub is_whole: bool,
    /// A module of the block has gone, and with it all that it brought.
    pub has_lost: bool,
}

/// The state of one block.
#[derive(Default)]
struct Shell {
    replayed: Vec<Replay>,
    has_unseen_module: bool,
    has_unseen_script: bool,
    /// What is loaded after a failure may only lack the module that failed.
    has_failed: bool,
    /// Unloading is not replayed, so a conflict with the site's default modules may be none for the reader.
    has_unloaded: bool,
}

/// `None` for a word that is not to be replayed: it is not literal, or it names the reader's own files.
fn replay_of(change: Change) -> Option<Replay> {
    let is_plain = |text: &str| is_literal(text) && text.chars().all(|c| c.is_alphanumeric() || "/._+-@:,".contains(c));
    match change {
        Change::Use(Word { text, .. }) if is_plain(text) && text.starts_with('/') => Some(Replay::Use(text.clone())),
        Change::Load(Word { text, .. })
            if is_plain(text) && text.starts_with(|c: char| c.is_alphanumeric() || c == '_') =>
        {
            Some(Replay::Load(text.clone()))
        }
        _ => None,
    }
}

impl<'p> Loads<'p> {
    pub fn new(page: &Page, made_anywhere: &'p [Made]) -> Self {
        Self { made: Made::on(page), made_anywhere, ..Self::default() }
    }

    pub fn judge(
        &mut self,
        modules: &Modules,
        listing: &'p Listing,
        excuse: Option<Reason>,
        sheet: &mut Sheet,
    ) -> Loaded {
        // The words of a garbled command are no names of modules.
        let calls = listing.example.calls.iter().filter(|call| garble(call, true).is_none());
        let all: Vec<(Change, bool)> =
            calls.flat_map(|call| changes(call).into_iter().map(|change| (change, call.may_fail))).collect();
        self.has_unseen_directory |= listing.example.sets_module_path && excuse.is_none();
        let (mut shell, mut is_whole, mut has_lost) = (Shell::default(), true, false);
        for (index, &(change, may_fail)) in all.iter().enumerate() {
            match change {
                Change::Use(word) | Change::Load(word) => {
                    let ahead: Vec<Replay> =
                        all[index + 1..].iter().map_while(|(change, _)| replay_of(*change)).collect();
                    let claim = match change {
                        Change::Use(_) => Claim::new(ClaimKind::Path, &word.span, word.text.trim_end_matches('/')),
                        _ => Claim::of_name(Noun::Module, &word.span, &word.text),
                    };
                    let step = excuse.map_or(replay_of(change).ok_or(Reason::Placeholder), Err);
                    let fault = step.and_then(|step| {
                        self.follow(modules, listing, &mut shell, Attempt { step, word, ahead, may_fail })
                    });
                    has_lost |= !matches!(fault, Ok(None)) && excuse.is_none() && sheet.once_held(&claim);
                    is_whole &= matches!(fault, Ok(None));
                    if let Err(Reason::Placeholder) | Ok(Some((Certainty::Unsure(Some(Reason::Placeholder)), ..))) =
                        fault
                    {
                        self.has_unseen_directory |= matches!(change, Change::Use(_));
                        (self.has_unseen_module, shell.has_unseen_module) = (true, true);
                    }
                    match fault {
                        Ok(None) => sheet.holds(claim),
                        Ok(Some((certainty, code, diagnostic))) => {
                            let is_guess = certainty == Certainty::Sure && listing.form == Form::Inline;
                            sheet.refute(claim, if is_guess { Certainty::Likely } else { certainty }, code, || {
                                diagnostic
                            });
                        }
                        // The rest of the block depends on the answer.
                        Err(Reason::Pending) => return Loaded::default(),
                        Err(reason) => sheet.pass_over(claim, reason),
                    }
                }
                Change::Unload(word) => shell.unload(Some(name_and_version(word.text.trim_start_matches('-')).0)),
                Change::Purge => shell.unload(None),
                Change::Unknown => shell.has_unseen_script = true,
            }
        }
        let named =
            all.iter().filter_map(|(change, _)| if let Change::Load(word) = change { Some(*word) } else { None });
        let own = named.filter(|word| is_literal(&word.text)).map(|word| word.text.clone()).collect();
        if !shell.replayed.is_empty() {
            self.earlier.push((listing, shell.replayed.clone()));
        }
        is_whole &= !shell.has_unseen_script && !listing.fence.lines.iter().any(|line| is_gap(&line.text));
        Loaded { steps: shell.replayed, own, is_whole, has_lost }
    }

    /// The directories of modules that the page has added.
    pub fn directories(&self) -> Vec<Replay> {
        let mut directories = Vec::new();
        for step in self.earlier.iter().flat_map(|(_, steps)| steps) {
            if matches!(step, Replay::Use(_)) && !directories.contains(step) {
                directories.push(step.clone());
            }
        }
        directories
    }

    /// The page may name modules that no listing has.
    pub fn has_unseen_directory(&self) -> bool {
        self.has_unseen_directory
    }

    /// `None` if the step works.
    fn follow(
        &mut self,
        modules: &Modules,
        listing: &Listing,
        shell: &mut Shell,
        attempt: Attempt,
    ) -> Result<Option<Fault>, Reason> {
        let Attempt { step, word, ahead, may_fail } = attempt;
        let own = [&shell.replayed[..], std::slice::from_ref(&step)].concat();
        let mut answer = modules.answer(&own, &ahead)?;
        if answer == Answer::Works {
            shell.replayed = own;
            return Ok(None);
        }
        if matches!(step, Replay::Use(_)) {
            self.has_unseen_directory = true;
            let certainty = if looks_made_up(&word.text) {
                Certainty::Unsure(Some(Reason::Placeholder))
            } else {
                Certainty::Likely
            };
            let error = Diagnostic::error(format!("there is no directory `{}` on {}", word.text, modules.cluster()));
            return Ok(Some((
                certainty,
                Code::MissingModulePath,
                error.help("it may have moved, or be closed to this account"),
            )));
        }
        // What the earlier blocks leave is not known yet.
        if modules.questions.is_pending() {
            return Err(Reason::Pending);
        }
        let anywhere = modules.anywhere(&[self.directories(), shell.replayed.clone()].concat())?;
        let mut visible = Vec::new();
        // No earlier block can help a module that no branch of the hierarchy has.
        let may_be_somewhere = anywhere.as_ref().is_none_or(|anywhere| is_among(&word.text, anywhere));
        for start in [Vec::new()]
            .into_iter()
            .chain(self.starts(listing))
            .filter(|_| may_be_somewhere || answer != Answer::Missing)
            .collect::<Vec<_>>()
        {
            let context = [&start[..], &shell.replayed].concat();
            let listed = modules.available(&context)?;
            if !start.is_empty() && is_among(&word.text, &listed) {
                let steps = [&context[..], std::slice::from_ref(&step)].concat();
                answer = modules.answer(&steps, &ahead)?;
                if answer == Answer::Works {
                    shell.replayed = steps;
                    return Ok(None);
                }
            }
            visible.extend(listed.iter().cloned());
        }
        if may_fail {
            return Err(Reason::MeantToFail);
        }
        let fault = self.explain(modules.cluster(), shell, word, &answer, visible, anywhere.as_deref());
        shell.has_failed = true;
        fault.map(Some)
    }

    /// The ends of earlier blocks, the latest first, each with every directory that the page has added so far.
    fn starts(&self, listing: &Listing) -> Vec<Vec<Replay>> {
        let earlier =
            || self.earlier.iter().filter(|(there, _)| !listing.is_alternative_to(there)).map(|(_, steps)| steps);
        let mut starts = Vec::new();
        for steps in earlier().rev() {
            let mut start = Vec::new();
            for step in earlier().flatten().filter(|step| matches!(step, Replay::Use(_))).chain(steps) {
                if !start.contains(step) {
                    start.push(step.clone());
                }
            }
            if !starts.contains(&start) {
                starts.push(start);
            }
            if starts.len() == MOST_STARTS {
                break;
            }
        }
        starts
    }

    fn explain(
        &self,
        cluster: &str,
        shell: &Shell,
        word: &Word,
        answer: &Answer,
        mut listed: Vec<String>,
        anywhere: Option<&[String]>,
    ) -> Result<Fault, Reason> {
        let module = word.text.as_str();
        let is_unsure = self.has_unseen_directory || shell.has_unseen_script;
        let unless =
            |is_unsure, certainty| if is_unsure { Certainty::Unsure(Some(Reason::UnseenSetup)) } else { certainty };
        let is_hidden = anywhere.is_some_and(|anywhere| is_among(module, anywhere) && !is_among(module, &listed));
        if shell.has_failed && (is_hidden || matches!(answer, Answer::Fails(_))) {
            return Err(Reason::UnseenSetup);
        }
        if let Answer::Fails(complaint) = answer {
            let error = Diagnostic::error(format!("module `{module}` does not load on {cluster}")).help(complaint);
            let is_unsure = is_unsure || shell.has_unloaded || self.has_unseen_module;
            return Ok((unless(is_unsure, Certainty::Likely), Code::ModuleFails, error));
        }
        if is_hidden {
            let error = Diagnostic::error(format!("module `{module}` needs another to be loaded first on {cluster}"))
                .help(format!("`module spider {module}` says which"));
            return Ok((unless(is_unsure || self.has_unseen_module, Certainty::Sure), Code::HiddenModule, error));
        }
        let may_be_hidden = anywhere.is_none() && shell.has_unseen_module;
        listed.extend_from_slice(anywhere.unwrap_or_default());
        let (name, version) = name_and_version(module);
        let is_open = version.is_some_and(|version| version.is_empty() || is_in_capitals(version));
        let unknown = if is_among(name, &listed) { version.unwrap_or_default() } else { module };
        let certainty = if is_open || looks_made_up(unknown) {
            Certainty::Unsure(Some(Reason::Placeholder))
        } else if self.made.has(module)
            || !is_among(name, &listed) && self.made_anywhere.iter().any(|made| made.has(module))
        {
            Certainty::Unsure(Some(Reason::ReadersOwn))
        } else {
            let may_be_made = self.made.may_have_more_at(word.span.start);
            unless(is_unsure || may_be_hidden, if may_be_made { Certainty::Likely } else { Certainty::Sure })
        };
        Ok((certainty, Code::UnknownModule, unknown_module(cluster, module, &listed)))
    }
}

type Fault = (Certainty, Code, Diagnostic);

struct Attempt<'a> {
    step: Replay,
    word: &'a Word,
    ahead: Vec<Replay>,
    may_fail: bool,
}

impl Shell {
    /// The module with this name, or all of them.
    fn unload(&mut self, name: Option<&str>) {
        self.has_unloaded = true;
        self.replayed.retain(
            |step| !matches!(step, Replay::Load(module) if name.is_none_or(|name| name == name_and_version(module).0)),
        );
    }
}

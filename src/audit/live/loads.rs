//! Follows a page's module commands as a reader would, who may or may not have kept the shell of an earlier block.

use super::modules::{Answer, Modules, Replay, is_among, nearest};
use super::tally::{Reason, Sheet};
use crate::audit::code::Code;
use crate::audit::page::Listing;
use crate::audit::rules::modules::garble;
use crate::diagnostic::Diagnostic;
use crate::example::module_command::{Change, changes, name_and_version};
use crate::placeholder::{is_literal, looks_made_up};
use crate::scheduler::request::Word;

/// How many different earlier blocks are tried as the start of one that fails by itself.
const MOST_STARTS: usize = 12;

/// The state of one page.
#[derive(Default)]
pub struct Loads<'p> {
    /// What was in effect at the end of each earlier block.
    earlier: Vec<(&'p Listing, Vec<Replay>)>,
    /// The page adds a directory of modules that cannot be looked into.
    has_unseen_directory: bool,
    /// It loads something that was not replayed, and that may open a branch of a hierarchy.
    has_unseen_module: bool,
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
    pub fn judge(&mut self, modules: &mut Modules, listing: &'p Listing, excuse: Option<Reason>, sheet: &mut Sheet) {
        // The words of a garbled command are no names of modules.
        let calls = listing.example.calls.iter().filter(|call| garble(call, true).is_none());
        let all: Vec<(Change, bool)> =
            calls.flat_map(|call| changes(call).into_iter().map(|change| (change, call.may_fail))).collect();
        self.has_unseen_directory |= listing.example.sets_module_path && excuse.is_none();
        let mut shell = Shell::default();
        for (index, &(change, may_fail)) in all.iter().enumerate() {
            match change {
                Change::Use(word) | Change::Load(word) if excuse.is_some() => sheet.count(word, excuse),
                Change::Use(word) | Change::Load(word) => {
                    let ahead: Vec<Replay> =
                        all[index + 1..].iter().map_while(|(change, _)| replay_of(*change)).collect();
                    let doubt = match replay_of(change) {
                        Some(step) => self
                            .follow(modules, listing, &mut shell, Attempt { step, word, ahead, may_fail }, sheet)
                            .err(),
                        None => Some(Reason::Placeholder),
                    };
                    if doubt == Some(Reason::Placeholder) {
                        self.has_unseen_directory |= matches!(change, Change::Use(_));
                        (self.has_unseen_module, shell.has_unseen_module) = (true, true);
                    }
                    sheet.count(word, doubt);
                }
                Change::Unload(word) => shell.unload(Some(name_and_version(word.text.trim_start_matches('-')).0)),
                Change::Purge => shell.unload(None),
                Change::Unknown => shell.has_unseen_script = true,
            }
        }
        if !shell.replayed.is_empty() {
            self.earlier.push((listing, shell.replayed));
        }
    }

    fn follow(
        &mut self,
        modules: &mut Modules,
        listing: &Listing,
        shell: &mut Shell,
        attempt: Attempt,
        sheet: &mut Sheet,
    ) -> Result<(), Reason> {
        let Attempt { step, word, ahead, may_fail } = attempt;
        let own = [&shell.replayed[..], std::slice::from_ref(&step)].concat();
        let mut answer = modules.answer(&own, &ahead)?;
        if answer == Answer::Works {
            shell.replayed = own;
            return Ok(());
        }
        if matches!(step, Replay::Use(_)) {
            self.has_unseen_directory = true;
            if looks_made_up(&word.text) {
                return Err(Reason::Placeholder);
            }
            let warning =
                Diagnostic::warning(format!("there is no directory `{}` on {}", word.text, modules.cluster()));
            sheet.report(
                Code::MissingModulePath,
                word,
                warning.help("it may have moved, or be closed to this account"),
            );
            return Ok(());
        }
        let mut visible = modules.available(&shell.replayed)?;
        for start in self.starts(listing) {
            let context = [&start[..], &shell.replayed].concat();
            let listed = modules.available(&context)?;
            if is_among(&word.text, &listed) {
                let steps = [&context[..], std::slice::from_ref(&step)].concat();
                answer = modules.answer(&steps, &ahead)?;
                if answer == Answer::Works {
                    shell.replayed = steps;
                    return Ok(());
                }
            }
            visible.extend(listed);
        }
        if may_fail {
            return Err(Reason::MeantToFail);
        }
        let finding = self.explain(modules, shell, &word.text, &answer, visible);
        shell.has_failed = true;
        finding.map(|(code, diagnostic)| sheet.report(code, word, diagnostic))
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
        modules: &Modules,
        shell: &Shell,
        module: &str,
        answer: &Answer,
        mut listed: Vec<String>,
    ) -> Result<(Code, Diagnostic), Reason> {
        let cluster = modules.cluster();
        let is_unsure = self.has_unseen_directory || shell.has_unseen_script;
        if let Answer::Fails(complaint) = answer {
            let warning = Diagnostic::warning(format!("module `{module}` does not load on {cluster}")).help(complaint);
            let is_unsure = is_unsure || shell.has_unloaded || shell.has_failed || self.has_unseen_module;
            return if is_unsure { Err(Reason::UnseenSetup) } else { Ok((Code::ModuleFails, warning)) };
        }
        let anywhere = modules.anywhere(&shell.replayed)?;
        if anywhere.as_ref().is_some_and(|anywhere| is_among(module, anywhere) && !is_among(module, &listed)) {
            let error = Diagnostic::error(format!("module `{module}` needs another to be loaded first on {cluster}"))
                .help(format!("`module spider {module}` says which"));
            return if is_unsure || shell.has_failed || self.has_unseen_module {
                Err(Reason::UnseenSetup)
            } else {
                Ok((Code::HiddenModule, error))
            };
        }
        let may_be_hidden = anywhere.is_none() && shell.has_unseen_module;
        listed.extend(anywhere.unwrap_or_default());
        let (name, version) = name_and_version(module);
        if looks_made_up(if is_among(name, &listed) { version.unwrap_or_default() } else { module }) {
            return Err(Reason::Placeholder);
        }
        if is_unsure || may_be_hidden {
            return Err(Reason::UnseenSetup);
        }
        let help = match nearest(module, &listed).join(", ") {
            near if near.is_empty() => "`module avail` lists those that do".to_owned(),
            near => format!("{cluster} has {near}"),
        };
        Ok((
            Code::UnknownModule,
            Diagnostic::error(format!("module `{module}` does not exist on {cluster}")).help(help),
        ))
    }
}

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

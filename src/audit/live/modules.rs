//! Questions for Lmod or Environment Modules. Each runs in a subshell, so none sees what another loaded.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::inventory::{Names, picks};
use super::questions::Questions;
use super::reason::Reason;
use crate::diagnostic::Diagnostic;
use crate::example::module_command::name_and_version;
use crate::shell::quote;

const MARK: &str = "\n@runbook ";
const MOST_SUGGESTIONS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Replay {
    Use(String),
    Load(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Works,
    Missing,
    /// The module is there, and this is why it did not load.
    Fails(String),
}

pub struct Modules<'a> {
    pub questions: &'a Questions<'a>,
    /// For the last of each sequence.
    answers: RefCell<HashMap<Vec<Replay>, Answer>>,
    /// The script that sets what each sequence has set.
    environments: RefCell<HashMap<Vec<Replay>, Rc<str>>>,
    /// The first step that each sequence has been asked about.
    asked_from: RefCell<HashMap<Vec<Replay>, usize>>,
    listings: RefCell<HashMap<String, Rc<[String]>>>,
    /// All that the cluster lists, once that is known.
    pub listed: OnceCell<Names>,
}

/// Runs all the `steps` in as few commands as a reader would. Environment Modules 3 exits with 0 whatever happens, so a
/// load counts only if it is then listed.
fn command(steps: &[Replay]) -> String {
    let command = |same: &[Replay]| {
        let words = same.iter().map(|(Replay::Use(word) | Replay::Load(word))| quote(word));
        match same[0] {
            Replay::Use(_) => words.map(|word| format!("[[ -d {word} ]] && module use {word}")).collect(),
            Replay::Load(_) => {
                let listed = words.clone().map(|word| format!(" && :$LOADEDMODULES == *:{word}*"));
                let (all, listed) = (Vec::from_iter(words).join(" "), String::from_iter(listed));
                format!("module load {all} && [[ ${{MODULE_VERSION-}} != 3.* || 1{listed} ]]")
            }
        }
    };
    format!(
        "{{ {}; }}",
        runs(steps).into_iter().map(command).chain([":".to_owned()]).collect::<Vec<String>>().join(" && ")
    )
}

/// The steps that can share a command. Of several versions of a module in one, Lmod tries only the last.
fn runs(steps: &[Replay]) -> Vec<&[Replay]> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for end in 1..=steps.len() {
        let can_share = |earlier: &Replay| match (earlier, steps.get(end)) {
            (Replay::Load(one), Some(Replay::Load(next))) => one.split('/').next() != next.split('/').next(),
            _ => false,
        };
        if !steps[start..end].iter().all(can_share) {
            runs.push(&steps[start..end]);
            start = end;
        }
    }
    runs
}

impl<'a> Modules<'a> {
    pub fn new(questions: &'a Questions<'a>) -> Self {
        let modules = Self {
            questions,
            answers: RefCell::default(),
            environments: RefCell::default(),
            asked_from: RefCell::default(),
            listings: RefCell::default(),
            listed: OnceCell::new(),
        };
        if modules.check_system().is_ok() {
            // Without the cache, the answers only take longer.
            let _ = questions.settle_one(|| questions.ask("__rb_make_cache"));
        }
        modules
    }

    pub fn cluster(&self) -> &str {
        &self.questions.login.cluster.name
    }

    pub fn check_system(&self) -> Result<(), Reason> {
        if self.questions.login.has_modules()? { Ok(()) } else { Err(Reason::NoModuleSystem) }
    }

    /// How the last of `steps` ends after the others. What is `ahead` is asked along with it, since every question
    /// replays all that comes before.
    pub fn answer(&self, steps: &[Replay], ahead: &[Replay]) -> Result<Answer, Reason> {
        self.check_system()?;
        if !self.answers.borrow().contains_key(steps) {
            // A failure makes all the steps before it load once more, so what is likely to fail is asked by itself.
            let may_be_listed = |step: &&Replay| match step {
                Replay::Load(name) => self.listed.get().is_none_or(|listed| listed.has(name)),
                Replay::Use(_) => true,
            };
            let has_directory = steps.iter().chain(ahead).any(|step| matches!(step, Replay::Use(_)));
            let length = if has_directory { ahead.len() } else { ahead.iter().take_while(may_be_listed).count() };
            self.replay(&[steps, &ahead[..length]].concat(), steps.len().saturating_sub(1))?;
        }
        // A modulefile may end the shell that loads it.
        self.answers.borrow().get(steps).cloned().ok_or(Reason::UnseenSetup)
    }

    /// A script that gives a shell the variables that it would have after `steps`.
    pub fn environment(&self, steps: &[Replay]) -> Result<Rc<str>, Reason> {
        if !steps.is_empty() && !self.environments.borrow().contains_key(steps) {
            self.replay(steps, steps.len())?;
        }
        let known = self.environments.borrow().get(steps).cloned();
        known.or(steps.is_empty().then(Rc::default)).ok_or(Reason::UnseenSetup)
    }

    /// The steps before the `first` are known to work. It tries the others at once, and if that fails one by one.
    fn replay(&self, steps: &[Replay], first: usize) -> Result<(), Reason> {
        // Another page may have settled the first steps meanwhile. The answer that is waiting still serves.
        let first = *self
            .asked_from
            .borrow_mut()
            .entry(steps.to_vec())
            .and_modify(|from| *from = first.min(*from))
            .or_insert(first);
        let (mark, (known, steps_left), count) = (quote(MARK), steps.split_at(first), steps.len() - first);
        let line = |step: &Replay| {
            let is_there = match step {
                Replay::Load(name) => format!("module is-avail {} &>/dev/null", quote(name)),
                Replay::Use(_) => "false".to_owned(),
            };
            // Lmod takes three times as long to refuse a module as to say that it is not there.
            let is_unlisted =
                matches!(step, Replay::Load(name) if self.listed.get().is_some_and(|listed| !listed.has(name)));
            let guard = if is_unlisted {
                format!("[[ -z ${{LMOD_CMD-}} ]] || {is_there} || {{ echo {mark}missing; exit; }}\n")
            } else {
                String::new()
            };
            let step = command(std::slice::from_ref(step));
            format!(
                "{guard}if {step}; then echo {mark}works; else {is_there} && echo {mark}fails || echo {mark}missing; exit; fi\n"
            )
        };
        let end = format!("echo {mark}end; __rb_environment");
        let works = format!("echo {mark}works; ").repeat(count);
        let at_once = (count > 1).then(|| format!("({} &>/dev/null && {{ {works}{end}; }}) && exit\n", command(steps)));
        let (known, one_by_one) = (command(known), String::from_iter(steps_left.iter().map(line)));
        let script =
            format!("__rb_begin\n{}{known} &>/dev/null || exit\n{one_by_one}{end}", at_once.unwrap_or_default());
        let reply = self.questions.ask(&script)?;
        let pieces: Vec<&str> = reply.text.split(MARK).collect();
        for (index, pair) in pieces.windows(2).enumerate() {
            let said = if index == 0 { pair[0] } else { pair[0].split_once('\n').map_or("", |(_, said)| said) };
            let answer = match pair[1].split_once('\n').unwrap_or((pair[1], "")) {
                ("end", script) => {
                    self.environments.borrow_mut().insert(steps.to_vec(), script.into());
                    break;
                }
                _ if index >= count => break,
                ("works", _) => Answer::Works,
                ("missing", _) => Answer::Missing,
                _ => Answer::Fails(complaint(said)),
            };
            self.answers.borrow_mut().insert(steps[..=first + index].to_vec(), answer);
        }
        Ok(())
    }

    /// Those that can be loaded after `context`.
    pub fn available(&self, context: &[Replay]) -> Result<Rc<[String]>, Reason> {
        self.list(context, "module -t avail")
    }

    /// The version of each that loads if none is named.
    pub fn defaults(&self) -> Result<Rc<[String]>, Reason> {
        self.list(&[], "module -t -d avail")
    }

    /// Those in any branch of a hierarchy. Only Lmod can tell.
    pub fn anywhere(&self, context: &[Replay]) -> Result<Option<Rc<[String]>>, Reason> {
        let directories: Vec<Replay> = context.iter().filter(|step| matches!(step, Replay::Use(_))).cloned().collect();
        let listed = self.list(&directories, "[[ -z ${LMOD_CMD-} ]] || module -t spider")?;
        Ok(Some(listed).filter(|listed| !listed.is_empty()))
    }

    /// All that the cluster lists after `context`.
    pub fn all(&self, context: &[Replay]) -> Result<BTreeSet<String>, Reason> {
        self.check_system()?;
        let (available, anywhere) = (self.available(context), self.anywhere(context));
        Ok(available?.iter().chain(anywhere?.iter().flat_map(|listed| listed.iter())).cloned().collect())
    }

    /// A hidden module or an alias is in no listing, and still loads.
    pub fn is_unlisted(&self, name: &str) -> Result<bool, Reason> {
        let script = format!("__rb_begin; [[ ${{MODULE_VERSION-}} != 3.* ]] && module is-avail {}", quote(name));
        Ok(self.questions.ask(&script)?.status == 0)
    }

    fn list(&self, context: &[Replay], listing: &str) -> Result<Rc<[String]>, Reason> {
        let script = format!("__rb_begin; {} &>/dev/null\n{listing}", command(context));
        if let Some(listed) = self.listings.borrow().get(&script) {
            return Ok(listed.clone());
        }
        let reply = self.questions.ask(&script)?;
        // As in `gcc/12(default) <L>`. Directories are listed too, as `/apps/modules:` and `gcc/`.
        let lines = reply
            .text
            .lines()
            .filter(|line| line.split([' ', '\t']).skip(1).all(|word| !word.starts_with(char::is_alphabetic)));
        let names = lines.filter_map(|line| line.split(['(', ' ']).next());
        let names = names.filter(|name| !name.is_empty() && !name.ends_with([':', '/']) && !name.starts_with('-'));
        let listed: Rc<[String]> = names.map(String::from).collect();
        self.listings.borrow_mut().insert(script, listed.clone());
        Ok(listed)
    }
}

pub fn unknown_module(cluster: &str, module: &str, listed: &[String]) -> Diagnostic {
    let help = match nearest(module, listed).join(", ") {
        near if near.is_empty() => "`module avail` lists those that do".to_owned(),
        near => format!("{cluster} has {near}"),
    };
    Diagnostic::error(format!("module `{module}` does not exist on {cluster}")).help(help)
}

/// The first sentences of a module system's error, on one line.
fn complaint(said: &str) -> String {
    let said = said.split("While processing").next().unwrap_or(said);
    let said = ["following error:", "ERROR:"].iter().find_map(|lead| Some(said.split_once(lead)?.1)).unwrap_or(said);
    let words = said.split_whitespace().collect::<Vec<_>>().join(" ");
    words[..words.floor_char_boundary(240)].to_owned()
}

/// Whether loading `module` would pick one of those `listed`.
pub fn is_among(module: &str, listed: &[String]) -> bool {
    listed.iter().any(|known| picks(module, known))
}

/// The other versions of `module`, or else modules with a name much like its own. The closest come first.
fn nearest<'l>(module: &str, listed: &'l [String]) -> Vec<&'l str> {
    let name = name_and_version(module).0.to_lowercase();
    let distance = |known: &str| {
        let known = name_and_version(known).0.to_lowercase();
        let is_variant = known.len() > 2 && name.len() > 2 && (known.starts_with(&name) || name.starts_with(&known));
        let distance = strsim::damerau_levenshtein(&name, &known);
        (distance <= name.len() / 3 || is_variant).then_some(distance)
    };
    let mut near: Vec<(usize, &str)> =
        listed.iter().filter_map(|known| Some((distance(known)?, known.as_str()))).collect();
    let least = near.iter().map(|(distance, _)| *distance).min();
    near.retain(|(distance, _)| Some(*distance) == least);
    near.sort_unstable();
    near.dedup();
    near.sort_by_cached_key(|(_, known)| (strsim::damerau_levenshtein(module, known), std::cmp::Reverse(*known)));
    near.into_iter().take(MOST_SUGGESTIONS).map(|(_, known)| known).collect()
}

//! Questions for Lmod or Environment Modules. Each runs in a subshell, so none sees what another loaded.

use std::collections::HashMap;

use super::login::Login;
use super::tally::Reason;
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
    login: &'a Login,
    /// For the last of each sequence.
    answers: HashMap<Vec<Replay>, Answer>,
}

impl Replay {
    /// Environment Modules 3 exits with 0 whatever happens, so a load counts only if it is then listed.
    fn command(&self) -> String {
        match self {
            Self::Use(directory) => format!("{{ [[ -d {0} ]] && module use {0}; }}", quote(directory)),
            Self::Load(name) => format!(
                "{{ module load {0} && [[ ${{MODULE_VERSION-}} != 3.* || :$LOADEDMODULES == *:{0}* ]]; }}",
                quote(name)
            ),
        }
    }
}

impl<'a> Modules<'a> {
    pub fn new(login: &'a Login) -> Self {
        Self { login, answers: HashMap::new() }
    }

    pub fn cluster(&self) -> &str {
        &self.login.cluster.name
    }

    /// How the last of `steps` ends after the others. What is `ahead` is asked along with it, since every question
    /// replays all that comes before.
    pub fn answer(&mut self, steps: &[Replay], ahead: &[Replay]) -> Result<Answer, Reason> {
        if self.login.ask("type module >/dev/null")?.status != 0 {
            return Err(Reason::NoModuleSystem);
        }
        if !self.answers.contains_key(steps) {
            let all = [steps, ahead].concat();
            let line = |(index, step): (usize, &Replay)| {
                let is_there = if let Replay::Load(name) = step {
                    format!("module is-avail {} &>/dev/null", quote(name))
                } else {
                    "false".to_owned()
                };
                let (mark, end) = (quote(MARK), if index + 1 < steps.len() { ":" } else { "exit" });
                format!(
                    "if {}; then echo {mark}works; else \
                     {is_there} && echo {mark}fails || echo {mark}missing; {end}; fi\n",
                    step.command()
                )
            };
            let reply = self.login.ask(&all.iter().enumerate().map(line).collect::<String>())?;
            let pieces: Vec<&str> = reply.text.split(MARK).collect();
            for (index, pair) in pieces.windows(2).enumerate().take(all.len()) {
                let said = if index == 0 { pair[0] } else { pair[0].split_once('\n').map_or("", |(_, said)| said) };
                let answer = match pair[1].lines().next() {
                    Some("works") => Answer::Works,
                    Some("missing") => Answer::Missing,
                    _ => Answer::Fails(complaint(said)),
                };
                self.answers.insert(all[..=index].to_vec(), answer);
            }
        }
        // A modulefile may end the shell that loads it.
        self.answers.get(steps).cloned().ok_or(Reason::UnseenSetup)
    }

    /// Those that can be loaded after `context`.
    pub fn available(&self, context: &[Replay]) -> Result<Vec<String>, Reason> {
        self.list(context, "module -t avail")
    }

    /// Those in any branch of a hierarchy. Only Lmod can tell.
    pub fn anywhere(&self, context: &[Replay]) -> Result<Option<Vec<String>>, Reason> {
        let directories: Vec<Replay> = context.iter().filter(|step| matches!(step, Replay::Use(_))).cloned().collect();
        let listed = self.list(&directories, "[[ -z ${LMOD_CMD-} ]] || module -t spider")?;
        Ok(Some(listed).filter(|listed| !listed.is_empty()))
    }

    fn list(&self, context: &[Replay], command: &str) -> Result<Vec<String>, Reason> {
        let replay: String = context.iter().map(|step| format!("{} &>/dev/null\n", step.command())).collect();
        let reply = self.login.ask(&format!("{replay}{command}"))?;
        // As in `gcc/12(default) <L>`. Directories are listed too, as `/apps/modules:` and `gcc/`.
        let names = reply.text.lines().filter_map(|line| line.split(['(', ' ']).next());
        Ok(names
            .filter(|name| !name.is_empty() && !name.ends_with([':', '/']) && !name.starts_with('-'))
            .map(String::from)
            .collect())
    }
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
    let ends: &[char] = if module.contains('/') { &['/', '.', '-'] } else { &['/'] };
    listed.iter().any(|known| known.strip_prefix(module).is_some_and(|rest| rest.is_empty() || rest.starts_with(ends)))
}

/// The other versions of `module`, or else modules with a name much like its own. The closest come first.
pub fn nearest<'l>(module: &str, listed: &'l [String]) -> Vec<&'l str> {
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
    near.sort_by_cached_key(|(_, known)| (strsim::damerau_levenshtein(module, known), std::cmp::Reverse(*known)));
    near.dedup();
    near.into_iter().take(MOST_SUGGESTIONS).map(|(_, known)| known).collect()
}

//! The programs that a block expects to find by their names.

use std::sync::LazyLock;

use regex::Regex;

use super::module_command::changes;
use super::reading::{Call, Example};
use crate::bash::launchers::runs_first_operand;
use crate::names::is_in;
use crate::placeholder::looks_made_up;
use crate::scheduler::WORDS;
use crate::scheduler::request::{Name, Request, Word, operands};
use crate::scheduler::words::asks_for_a_job;

/// Those of bash and csh. No cluster can lack them, so they prove nothing.
const BUILT_IN: &str = "alias bg break builtin case cd continue declare do done echo elif else end endif esac eval exit \
    export false fg fi for foreach function getopts hash history if jobs kill let limit local logout mapfile popd \
    printf pushd pwd read readarray readonly return set setenv shift shopt source test then trap true type typeset \
    ulimit umask unalias unset unsetenv wait while";
/// These run a program that need not be on this machine, or they bring or build programs.
const BRINGERS: &str = ". activate apptainer conda docker eb mamba micromamba pip pip3 pipx pixi podman singularity \
    source spack ssh uenv uv \
    CC cc cmake cp ftn g++ gcc gfortran make mpicc mpicxx mpif90 ninja nvcc tar";
/// A login node may lack these, although the compute nodes have them.
const ON_NODES: &str = "amd-smi dcgmi nvidia-cuda-mps-control nvidia-smi rocm-smi rocminfo xpu-smi";

pub struct Needed {
    pub word: Word,
    /// The word is surely a program that the cluster is to provide.
    pub is_sure: bool,
}

impl Example {
    /// `page` is all the text in which the reader may have been told to make a program.
    pub fn needed_programs(&self, page: &str) -> Vec<Needed> {
        let mut may_be_brought = self.passages.iter().any(|passage| passage.text.contains("PATH"));
        let mut needed = Vec::new();
        for call in &self.calls {
            let mut words = &call.words[..];
            let mut is_clear = call.is_sure && !call.may_fail && !may_be_brought && !is_prose(call);
            while let Some(word) = words.first() {
                let name = word.text.as_str();
                // Such a command is judged by what it asks for. That the program is there would add nothing.
                let asks = Request::of_command(words, false).is_some()
                    || !changes(call).is_empty() && is_in("module ml", name);
                if is_name(name) && !is_in(BUILT_IN, name) && !is_in("command exec time", name) && !asks {
                    let is_sure =
                        is_clear && !is_in(ON_NODES, name) && !is_argument(word, page) && !is_readers_own(name, page);
                    needed.push(Needed { word: word.clone(), is_sure });
                }
                may_be_brought |= is_in(BRINGERS, name) || installs(call);
                let Some((rest, is_certain)) = started_by(words) else { break };
                (words, is_clear) = (rest, is_clear && is_certain);
            }
        }
        needed
    }

    /// Of a block that may as well be output: what its first line would run, if it is a command.
    pub fn possible_programs(&self) -> Vec<Needed> {
        let first = self.passages.first().and_then(|passage| Some(passage.words(passage.line.commands.first()?)));
        let is_setting = |words: &Vec<Word>| words.get(1).is_some_and(|word| word.text.starts_with(['=', ':']));
        let words = first.filter(|words| !is_setting(words)).unwrap_or_default();
        let mut commands = Vec::new();
        let mut rest = &words[..];
        while let Some(word) = rest.first() {
            commands.push(word);
            rest = started_by(rest).map_or(&[], |(rest, _)| rest);
        }
        let is_program = |word: &&Word| is_name(&word.text) && word.text.len() > 1 && !is_in(BUILT_IN, &word.text);
        commands.into_iter().filter(is_program).map(|word| Needed { word: word.clone(), is_sure: false }).collect()
    }
}

fn is_name(word: &str) -> bool {
    // Authors put these between alternatives.
    !is_in("or OR and", word)
        && word.starts_with(|c: char| c.is_ascii_alphanumeric())
        && word.contains(|c: char| c.is_ascii_alphabetic())
        && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-.+".contains(c))
}

/// As in a comment of MATLAB, whose `%` looks like a prompt.
fn is_prose(call: &Call) -> bool {
    call.words.len() > 4 && call.arguments().any(|word| is_in("an are by is of the to with your", word))
}

/// As in R's `install.packages("sf")`, where bash sees a subshell.
fn is_argument(word: &Word, page: &str) -> bool {
    let before = page.get(..word.span.start).unwrap_or_default().trim_end_matches(['"', '\'']);
    before.strip_suffix('(').is_some_and(|before| before.ends_with(char::is_alphanumeric))
}

fn installs(call: &Call) -> bool {
    call.arguments().take(3).any(|word| ["install", "activate", "--install"].contains(&word))
}

/// The command that a launcher starts, and whether no option's value can have been taken for it.
fn started_by(words: &[Word]) -> Option<(&[Word], bool)> {
    let program = words[0].text.as_str();
    if asks_for_a_job(program) {
        let request = Request::of_command(words, false);
        let submits = WORDS.iter().any(|own| own.submit == program);
        let is_known = |request: &Request| request.options.iter().all(|given| matches!(given.name, Name::Known(_)));
        return (!submits).then(|| (operands(words, request.as_ref()), request.as_ref().is_none_or(is_known)));
    }
    let (mut rest, mut is_certain) = (&words[1..], true);
    while let [word, after @ ..] = Some(rest).filter(|_| runs_first_operand(program))? {
        let text = word.text.as_str();
        if !text.starts_with(|c: char| c == '-' || c == '$' && rest.len() < words.len() - 1 || c.is_ascii_digit())
            && !text.contains('=')
        {
            break;
        }
        let takes_a_word =
            text.starts_with('-') && !text.contains('=') && after.first().is_some_and(|next| is_name(&next.text));
        is_certain &= !takes_a_word;
        rest = &after[usize::from(takes_a_word && after.len() > 1)..];
    }
    Some((rest, is_certain))
}

/// By its name, or because the page makes or defines it.
fn is_readers_own(name: &str, page: &str) -> bool {
    static OWN: LazyLock<Regex> = LazyLock::new(|| {
        let words = "hello|test|foo|bar|exe|exec|executable|binary|prog|program|command|cmd|script|app|application|\
                     code|main|job|demo|task|sim|run";
        Regex::new(&format!(
            r"(?i)^my|(^|[-_.])({words})[0-9]*($|[-_.])|\.(x|out|sh|slurm|sl|pbs|o)$|(?-i)^[A-Z_]{{2,}}$"
        ))
        .unwrap()
    });
    static CONDA_INSTALLER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:Miniconda|Miniforge|Mambaforge|Anaconda)[^\n`]*\.sh").unwrap());
    let is_made = |(at, _): (usize, &str)| {
        let (before, after) = (&page[..at], &page[at + name.len()..]);
        ["-o ", "./", "alias ", "function ", "install ", "+x "].iter().any(|sign| before.ends_with(sign))
            && !after.starts_with(|c: char| c.is_alphanumeric() || "_-./".contains(c))
            || ["()", " ()", ".c\n", ".c ", ".c`", ".cpp", ".cu", ".f90", ".F90"]
                .iter()
                .any(|sign| after.starts_with(sign))
    };
    OWN.is_match(name)
        || looks_made_up(name)
        || page.match_indices(name).any(is_made)
        || is_in("conda mamba", name) && CONDA_INSTALLER.is_match(page)
}

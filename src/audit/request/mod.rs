//! What a batch script or a scheduler command asks for, option by option.

pub mod pbs;
pub mod slurm;

use super::example::{Call, Example};
use super::header::Header;
use super::word::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Program {
    Sbatch,
    Srun,
    Salloc,
    Qsub,
}

impl Program {
    const ALL: [Self; 4] = [Self::Sbatch, Self::Srun, Self::Salloc, Self::Qsub];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sbatch => "sbatch",
            Self::Srun => "srun",
            Self::Salloc => "salloc",
            Self::Qsub => "qsub",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Nothing else adds to these options.
    Whole,
    /// A script, or lines that the page leaves out, may add to them.
    Part,
    /// An `srun` within a job, which asks the scheduler for nothing new.
    JobStep,
}

#[derive(Debug)]
pub struct Request<'a> {
    pub program: Program,
    pub extent: Extent,
    /// The options are on `#SBATCH` or `#PBS` lines.
    pub in_script: bool,
    pub may_fail: bool,
    pub options: Vec<Given<'a>>,
    pub first: &'a Word,
}

/// One option, as the page gives it.
#[derive(Debug)]
pub struct Given<'a> {
    pub word: &'a Word,
    pub name: Name,
    pub value: Option<&'a str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Name {
    /// Slurm's long name, or PBS's letter.
    Known(&'static str),
    /// Surely wrong, with what to do about it.
    Wrong(String),
    /// A plugin of the site's may add it.
    Foreign,
}

impl Given<'_> {
    /// Without its value.
    pub fn written(&self) -> &str {
        self.word.text.split('=').next().unwrap_or_default()
    }
}

impl<'a> Request<'a> {
    pub fn all_in(example: &'a Example) -> Vec<Self> {
        let mut requests: Vec<Self> = example.headers.iter().flat_map(Self::of_header).collect();
        for call in &example.calls {
            let in_job = !example.headers.is_empty() || requests.iter().any(Self::opens_allocation);
            requests.extend(Self::of_call(call, in_job));
        }
        requests
    }

    /// The last one counts.
    pub fn given(&self, name: &str) -> Option<&Given<'a>> {
        self.options.iter().rfind(|given| matches!(given.name, Name::Known(known) if known == name))
    }

    fn opens_allocation(&self) -> bool {
        self.program == Program::Salloc || self.given("pty").is_some()
    }

    /// One for each scheduler, and for each component of a heterogeneous job.
    fn of_header(header: &'a Header) -> Vec<Self> {
        let is_whole = header.has_shebang && !header.has_gap;
        let mut requests = Vec::new();
        for (prefix, program) in [("#SBATCH", Program::Sbatch), ("#PBS", Program::Qsub)] {
            let lines: Vec<_> = header.lines.iter().filter(|line| line.prefix.text == prefix).collect();
            let components =
                lines.split(|line| line.words.first().is_some_and(|word| ["hetjob", "packjob"].contains(&&*word.text)));
            for (index, lines) in components.enumerate() {
                for is_late in [false, true] {
                    let mut lines = lines.iter().filter(|line| line.is_late == is_late).peekable();
                    let Some(first) = lines.peek().map(|line| &line.prefix) else { continue };
                    let options = lines.clone().flat_map(|line| parse(program, &line.words, true)).collect();
                    let has_gap = lines.any(|line| line.words.first().is_some_and(|word| !word.text.starts_with('-')));
                    let extent =
                        if is_whole && index == 0 && !is_late && !has_gap { Extent::Whole } else { Extent::Part };
                    requests.push(Self { program, extent, in_script: true, may_fail: false, options, first });
                }
            }
        }
        requests
    }

    fn of_call(call: &'a Call, in_job: bool) -> Option<Self> {
        let program = Program::ALL.into_iter().find(|program| program.name() == call.program())?;
        let options = parse(program, &call.words[1..], false);
        let mut request = Self {
            program,
            extent: Extent::Part,
            in_script: false,
            may_fail: call.may_fail,
            options,
            first: &call.words[0],
        };
        let has = |name| request.given(name).is_some();
        if request.options.is_empty() || ["help", "usage", "version"].into_iter().any(has) {
            return None;
        }
        request.extent = match program {
            Program::Srun if has("jobid") || has("overlap") || in_job && !has("partition") => Extent::JobStep,
            _ if request.opens_allocation() || has("wrap") || has("I") => Extent::Whole,
            _ => Extent::Part,
        };
        Some(request)
    }
}

fn parse(program: Program, words: &[Word], in_script: bool) -> Vec<Given<'_>> {
    if program == Program::Qsub { pbs::parse(words) } else { slurm::parse(program, words, in_script) }
}

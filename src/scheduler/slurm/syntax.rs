//! How scripts and commands ask Slurm for a job.

use super::{WORDS, options};
use crate::scheduler::Words;
use crate::scheduler::request::{Extent, Given, Request, Syntax, Word};

pub const ON_A_GPU: &str = "srun --gres=gpu:1";

pub struct SlurmSyntax;

impl Syntax for SlurmSyntax {
    fn words(&self) -> &'static Words {
        &WORDS
    }

    fn fence_labels(&self) -> &'static [&'static str] {
        &["slurm", "sbatch", "sl"]
    }

    /// A letter put in front, as in `#xSBATCH`, turns a line off on purpose.
    fn resembles_directive(&self, prefix: &str) -> bool {
        prefix.starts_with("#S") && strsim::damerau_levenshtein(prefix, WORDS.directive) <= 1
    }

    fn starts_component(&self, word: &str) -> bool {
        ["hetjob", "packjob"].contains(&word)
    }

    fn options<'a>(&self, program: &'static str, words: &'a [Word], in_script: bool) -> Vec<Given<'a>> {
        options::parse(program, words, in_script)
    }

    fn extent(&self, command: &Request, in_job: bool) -> Extent {
        let has = |name| command.given(name).is_some();
        match command.program {
            "srun" if has("jobid") || has("overlap") || in_job && !has("partition") => Extent::JobStep,
            _ if self.opens_allocation(command) || has("wrap") => Extent::Whole,
            _ => Extent::Part,
        }
    }

    fn opens_allocation(&self, command: &Request) -> bool {
        command.program == "salloc" || command.given("pty").is_some()
    }

    fn account_option(&self) -> &'static str {
        "account"
    }

    fn needs_shebang(&self) -> bool {
        true
    }

    fn account_commands(&self) -> &'static [&'static str] {
        &["scrontab"]
    }

    fn reader_command(&self, is_dry: bool) -> &'static str {
        if is_dry { "sbatch --test-only" } else { "sbatch --wait" }
    }
}

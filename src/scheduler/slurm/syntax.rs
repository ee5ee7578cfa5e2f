//! How scripts and commands ask Slurm for a job.

use super::{WORDS, options, values};
use crate::scheduler::interface::Words;
use crate::scheduler::interface::request::{Extent, Given, Name, Request, Syntax, Word};

pub const ON_A_GPU: &str = "srun --gres=gpu:1";

pub struct SlurmSyntax;

impl Syntax for SlurmSyntax {
    fn words(&self) -> &'static Words {
        &WORDS
    }

    fn fence_labels(&self) -> &'static [&'static str] {
        &["slurm", "sbatch", "sl"]
    }

    /// A prefix such as `#xSBATCH` does not count, because authors add that letter to turn a line off.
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

    fn in_script(&self, given: &Given) -> Option<String> {
        let name = match given.name {
            // `--wait` is left out because it has different meanings for `srun` and `sbatch`.
            Name::Known(name)
                if options::is_for_scripts(name)
                    && !["wrap", "wait", "parsable", "immediate", "x11"].contains(&name) =>
            {
                format!("--{name}")
            }
            Name::Known(_) => return None,
            _ => given.written().to_owned(),
        };
        Some(if given.value.is_some() { name + "=" } else { name })
    }

    fn is_large(&self, request: &Request, most_nodes: u32) -> bool {
        let nodes = request.value("nodes").and_then(|value| value.split('-').next()?.parse::<u32>().ok());
        nodes > Some(most_nodes) || request.given("array").is_some()
    }

    fn example_options(&self) -> &'static [&'static str] {
        &[
            "begin",
            "deadline",
            "dependency",
            "exclude",
            "jobid",
            "nodefile",
            "nodelist",
            "reservation",
            "clusters",
            "bbf",
        ]
    }

    fn is_label(&self, option: &str) -> bool {
        ["job-name", "output", "error", "comment", "export", "mail-user"].contains(&option)
    }

    fn involves_a_person(&self, request: &Request) -> bool {
        request.given("x11").is_some()
    }

    fn account_option(&self) -> &'static str {
        "account"
    }

    fn needs_shebang(&self) -> bool {
        true
    }

    fn reads_indented_lines(&self) -> bool {
        false
    }

    fn continues_lines(&self) -> bool {
        false
    }

    fn path_options(&self) -> &'static [&'static str] {
        &["output", "error", "input", "chdir", "nodefile", "export-file"]
    }

    fn needs_value(&self, option: &str) -> bool {
        options::needs_value(option)
    }

    fn form_of_value(&self, option: &str, value: &str) -> Option<&'static str> {
        values::form(option, value)
    }

    fn adds_up(&self, option: &str) -> bool {
        ["mail-type", "gres", "gres-flags", "hint"].contains(&option)
    }

    fn account_commands(&self) -> &'static [&'static str] {
        &["scrontab"]
    }

    fn reader_command(&self, is_dry: bool) -> &'static str {
        if is_dry { "sbatch --test-only" } else { "sbatch --wait" }
    }
}

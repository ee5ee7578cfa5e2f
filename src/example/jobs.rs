//! The jobs that a block would start, and how large each is.

use super::reading::Example;
use crate::page::{Fence, Source};
use crate::scheduler::WORDS;
use crate::scheduler::request::{Request, Size, operands};
use crate::scheduler::words::asks_for_a_job;

impl Example {
    /// Commands or a script that stand on no page.
    pub fn of_text(text: &str) -> Self {
        Self::read(&Source::new("", text), &Fence { language: "bash".to_owned(), ..Fence::indented(text, 0, text) })
    }

    /// The size of each job, and whether it is a batch job. `script_of` gives the text of a file that is submitted.
    pub fn jobs(&self, script_of: impl Fn(&str) -> Option<String>) -> Vec<(Size, bool)> {
        if !self.headers.is_empty() {
            return self.headers.iter().map(|header| (Size::of(&Request::of_header(header)), true)).collect();
        }
        let mut jobs = Vec::new();
        for call in self.calls.iter().filter(|call| asks_for_a_job(call.program())) {
            if call.arguments().any(|word| ["--help", "--usage", "--version", "--test-only"].contains(&word)) {
                continue;
            }
            let (request, arguments) = (Request::of_command(&call.words, false), Vec::from_iter(call.arguments()));
            let is_batch = WORDS.iter().any(|words| words.submit == call.program() && (words.submits)(&arguments));
            let script = operands(&call.words, request.as_ref()).first().filter(|_| is_batch);
            let script = Self::of_text(&script.and_then(|name| script_of(&name.text)).unwrap_or_default());
            let in_script = Vec::from_iter(script.headers.iter().take(1).flat_map(Request::of_header));
            jobs.push((Size::of(in_script.iter().chain(&request)), is_batch));
            // What follows runs within that job.
            if request.as_ref().is_some_and(|request| request.syntax.opens_allocation(request)) {
                break;
            }
        }
        jobs
    }
}

#[cfg(test)]
mod tests {
    use super::Example;

    #[test]
    fn sizes_count_every_unit_and_the_command_line_wins() {
        let script = |_: &str| Some("#!/bin/bash\n#SBATCH -t 30 -N2 --ntasks-per-node=3\nsrun -n 99 a\n".to_owned());
        for (text, expected) in [
            ("srun -c 16 --mem-per-cpu 24000 --time 24:00:00 --pty bash", (Some(86400.0), 16.0, 384_000.0, 0.0)),
            ("sbatch -t 5 --gres=gpu:a100:2 --mem=1G job.sh", (Some(300.0), 6.0, 2048.0, 4.0)),
            ("qsub -I -l select=2:ncpus=4:mem=2gb:ngpus=1 -l walltime=00:10:00", (Some(600.0), 8.0, 4096.0, 2.0)),
            ("srun hostname", (None, 1.0, 0.0, 0.0)),
        ] {
            let [(size, _)] = Example::of_text(text).jobs(script)[..] else { panic!("{text}") };
            assert_eq!((size.seconds, size.cores, size.memory_mib, size.gpus), expected, "{text}");
        }
    }
}

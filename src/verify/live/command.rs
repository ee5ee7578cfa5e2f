//! Types one command, and judges how it ended.

use std::time::Duration;

use super::terminal::{Login, Terminal};
use super::watch::Watch;
use super::{Attempt, Live, guard};
use crate::guide::{Intent, Move, Prompt, Status};
use crate::scheduler::{Scheduler, announced_ids};
use crate::shell::{Ending, Opening, Typing};
use crate::verify::Stop;
use crate::verify::jobs::{Claim, Pace};
use crate::verify::output::{Capture, Trouble};

pub struct Typed<'a> {
    pub text: String,
    pub intent: Intent,
    pub prompt: Option<&'a Prompt>,
    /// The program's prompt at which the next command is to be typed.
    pub next_prompt: Option<&'a str>,
    pub status: Status,
    /// The output that the page shows for it.
    pub shown: String,
}

impl Typed<'_> {
    /// A command that runbook makes up, to run a file.
    pub fn own(text: String, status: Status) -> Self {
        let intent = Intent { shell: Move::Stays, ..Intent::of(&text, &[]) };
        Self { text, intent, prompt: None, next_prompt: None, status, shown: String::new() }
    }
}

impl<'a> Live<'a> {
    pub(super) fn type_command(&mut self, attempt: &mut Attempt<'a>, typed: &Typed) -> Result<(), Stop> {
        attempt.clock.check_signals()?;
        self.terminal()?;
        let at = typed.prompt.and_then(Prompt::of_program);
        let for_program = at.is_some() && self.terminal()?.session.program_prompt() == at;
        let is_a_programs = |prompt: &&str| {
            matches!(typed.prompt, Some(Prompt::Program(_))) || self.program_prompts.iter().any(|known| known == prompt)
        };
        if let Some(prompt) = at.filter(|_| !for_program).filter(is_a_programs) {
            return Err(Stop::Fail(format!("no program is waiting at `{prompt}`; start it first")));
        }
        self.program_prompts
            .extend(at.filter(|_| for_program).filter(|prompt| !is_a_programs(prompt)).map(str::to_owned));
        // A line for a program may do anything, but opens and closes no shell.
        let intent = if for_program { &Intent::of("./program", &[]) } else { &typed.intent };
        let text = if for_program {
            guard::check_written(&typed.text).map(|()| typed.text.clone())
        } else {
            guard::typed(&typed.text)
        }?;
        // What runs in the background may submit a job during any later command.
        self.has_background |= intent.may_submit && intent.backgrounds;
        let mut claim = self.claim(attempt.number, intent)?;
        let mut capture = Capture::default();
        let (ending, stop) = self.exchange(attempt, (&text, typed, for_program), &claim, &mut capture)?;

        let said = capture.raw().to_owned();
        let settled = self.follow_move(&ending, intent, &text);
        if intent.may_set_variables {
            self.learn_secrets();
        }
        capture.flush(&self.redactor, &mut attempt.assertions);
        let trouble = std::mem::take(&mut capture.trouble);
        attempt.outputs.push(capture.into_text());
        if !matches!(intent.shell, Move::Leaves { .. }) {
            self.locate(attempt);
        }
        let judged = stop.map_or_else(|| self.judge(&ending, typed, intent, &trouble), Err).and(settled);
        // A wrapper may swallow the status of an `sbatch` that found no controller.
        let is_affected = matches!(judged, Err(Stop::Fail(_))) || judged.is_ok() && intent.may_submit;
        if let Some(outage) = trouble.outage.filter(|line| is_affected && !typed.shown.contains(line)) {
            return Err(Stop::Unavailable(outage));
        }
        judged?;
        if matches!(ending, Ending::Closed(_)) {
            self.log_out();
        } else if intent.may_submit || self.has_background {
            claim.announced = announced_ids(&said, intent.names_submit).into_iter().map(str::to_owned).collect();
            self.find_jobs(attempt, &claim, intent.only_submits && ending == Ending::Status(0))?;
        }
        let own = &self.queue.jobs.own;
        if !own.is_empty() {
            self.ids.learn(&typed.shown, &said, |number| own.iter().any(|own| own.job.id.number() == number));
        }
        Ok(())
    }

    fn claim(&mut self, attempt: usize, intent: &Intent) -> Result<Claim, Stop> {
        let mut claim = Claim { attempt, ..Claim::default() };
        if !intent.may_submit {
            return Ok(claim);
        }
        self.queue.expect_jobs();
        let is_real_home = self.scratch.home == self.scratch.real_home;
        let terminal = self.terminal()?;
        terminal.look_for_scheduler(intent.names_submit)?;
        if let Some(facts) = terminal.facts().filter(|_| intent.names_submit) {
            claim.submitting_since = Some(facts.origin.now());
            if is_real_home && facts.scheduler != Some(Scheduler::Slurm) {
                claim.folder = Some(terminal.ask("pwd")?.text.trim_end().to_owned());
            }
        }
        Ok(claim)
    }

    /// Returns with nothing left running but a program at its prompt.
    fn exchange(
        &mut self,
        attempt: &mut Attempt<'a>,
        (text, typed, for_program): (&str, &Typed, bool),
        claim: &Claim,
        capture: &mut Capture,
    ) -> Result<(Ending, Option<Stop>), Stop> {
        let step = attempt.task.step;
        let answers: Vec<(String, String)> =
            step.options.answers.iter().map(|(prompt, reply)| (prompt.clone(), self.live_text(step, reply))).collect();
        let may_queue = (for_program || typed.intent.may_submit)
            && self.queue.unasked.is_none()
            && self.queue.scheduler(None).is_some();
        let session = &mut self.terminal.as_mut().ok_or_else(|| Stop::Fail("no shell is open".to_owned()))?.session;
        let current = session.program_prompt().map(str::to_owned);
        let in_python = [typed.prompt.and_then(Prompt::of_program), typed.next_prompt].contains(&Some(Prompt::PYTHON));
        let own_prompts = [typed.prompt.and_then(Prompt::of_program), in_python.then_some(Prompt::PYTHON_CONTINUES)]
            .into_iter()
            .flatten();
        let prompts: Vec<&str> = own_prompts.filter(|_| for_program).chain(typed.next_prompt).collect();
        let opening = match typed.intent.shell {
            Move::Opens if !for_program => Some(Opening::Nested),
            Move::Replaces if !for_program => Some(Opening::Replacing),
            _ => None,
        };
        // With `prompt=` naming a new shell's prompt, stopping there would leave that shell unfollowed.
        let typing = Typing {
            answers: &answers,
            prompts: if opening.is_some() { &[] } else { &prompts },
            opening,
            is_plain: typed.intent.is_plain && prompts.is_empty(),
        };
        let mut watch = Watch {
            capture,
            assertions: &mut attempt.assertions,
            redactor: &self.redactor,
            clock: &mut attempt.clock,
            queue: &mut self.queue,
            progress: self.progress,
            claim,
            max_nodes: self.access.cluster.max_nodes,
            pace: may_queue.then(|| Pace::new(Duration::from_secs(1))),
            stop: None,
        };
        let mut ending = Ending::Status(0);
        if for_program {
            for line in text.split('\n') {
                ending = session.tell(line, &typing, &mut watch);
                if ending != Ending::AtPrompt {
                    break;
                }
            }
            // The blank line that ends a block is easily left out of a page.
            if session.program_prompt() == Some(Prompt::PYTHON_CONTINUES) {
                ending = session.tell("", &typing, &mut watch);
            }
        } else {
            if current.is_some() {
                session.interrupt();
            }
            ending = session.run(text, &typing, &mut watch);
        }
        if matches!(ending, Ending::Stopped | Ending::Question(_) | Ending::Unsupported(_)) {
            session.interrupt();
        }
        self.progress.note("");
        Ok((ending, watch.stop))
    }

    /// Goes along with a change of shell that the command meant.
    fn follow_move(&mut self, ending: &Ending, intent: &Intent, text: &str) -> Result<(), Stop> {
        match (ending, intent.shell) {
            (Ending::Entered, _) => self.settle_in(Login::Nested {
                by_ssh: text.split_whitespace().any(|word| word == "ssh" || word.ends_with("/ssh")),
            }),
            (Ending::Left(_), Move::Leaves { .. }) => {
                self.terminal.iter_mut().for_each(Terminal::follow);
                self.note_closed_shells();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn judge(&self, ending: &Ending, typed: &Typed, intent: &Intent, trouble: &Trouble) -> Result<(), Stop> {
        let fail = |reason: String| Err(Stop::Fail(reason));
        let wanted =
            if let Status::Exactly(wanted @ 1..) = typed.status { format!(", not {wanted}") } else { String::new() };
        let opens = matches!(intent.shell, Move::Opens | Move::Replaces);
        match (ending, intent.shell) {
            (Ending::Status(status), _)
                if opens
                    && (*status == 0 || typed.status != Status::Exactly(u8::try_from(*status).unwrap_or_default())) =>
            {
                fail(format!("no shell opened: the command exited {status}"))
            }
            // A bare `exit` passes on the status of the command before it, which has been judged.
            (Ending::Left(status) | Ending::Closed(Some(status)), Move::Leaves { bare })
                if bare || typed.status.accepts(*status) =>
            {
                let error = trouble.missing_command.as_ref().or(trouble.module_error.as_ref());
                error
                    .filter(|_| typed.status == Status::Exactly(0))
                    .map_or(Ok(()), |line| fail(format!("the output has an error: {line}")))
            }
            (Ending::Status(status), _)
            | (Ending::Left(status) | Ending::Closed(Some(status)), Move::Leaves { .. })
                if !typed.status.accepts(*status) =>
            {
                let cause = trouble
                    .missing_command
                    .as_ref()
                    .map(|line| format!(": {}", line.trim_start_matches("bash: ")))
                    .unwrap_or_default();
                fail(format!("the command exited {status}{wanted}{cause}"))
            }
            (Ending::Status(_) | Ending::AtPrompt | Ending::Entered, _) => {
                let in_python = typed.prompt.and_then(Prompt::of_program) == Some(Prompt::PYTHON);
                let unseen = |line: &&String| !typed.shown.contains(line.as_str());
                let error = [&trouble.refusal, &trouble.missing_command, &trouble.module_error]
                    .into_iter()
                    .flatten()
                    .find(|_| !intent.only_shows);
                let error = error.or(trouble.python_error.as_ref().filter(|_| in_python).filter(unseen));
                // What `srun` runs is a job, unless the line itself provides for its failure.
                let in_job = trouble
                    .failed_task
                    .as_ref()
                    .or(trouble.missing_in_script.as_ref().filter(|_| typed.text.contains("srun")));
                match error.or(in_job.filter(|_| intent.may_submit && !intent.handles_failure)) {
                    Some(line) if typed.status == Status::Exactly(0) => {
                        fail(format!("the output has an error: {line}"))
                    }
                    _ if *ending == Ending::AtPrompt && !wanted.is_empty() => {
                        fail(format!("the program is still running, so it has no status{wanted}"))
                    }
                    _ => Ok(()),
                }
            }
            (Ending::Question(question), _) if question.is_empty() => {
                fail("the command waits for input that nobody gives".to_owned())
            }
            (Ending::Question(question), _) => fail(format!("no `answer` for the question `{question}`")),
            (Ending::Unsupported(reason), _) => fail(reason.clone()),
            _ if let Some(line) = &trouble.dropped_connection => Err(Stop::Unavailable(line.clone())),
            _ => Err(self
                .terminal
                .as_ref()
                .map_or(Stop::Fail("the shell has ended".to_owned()), |terminal| terminal.loss(ending))),
        }
    }
}

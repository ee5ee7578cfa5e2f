//! Types one command, and goes along with what it does to the shell and the queue.

use std::time::Duration;

use super::judge::Ended;
use super::prepare::Login;
use super::terminal::Terminal;
use super::watch::Watch;
use super::{Attempt, Live, guard};
use crate::guide::{Intent, Move, Prompt, Status};
use crate::scheduler::{Kind, announced_ids};
use crate::shell::{Ending, Opening, Typing};
use crate::verify::Stop;
use crate::verify::jobs::{Claim, Pace};
use crate::verify::output::Capture;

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
        let ended = Ended { typed, intent, trouble: &trouble, expected: &attempt.task.step.options.expect };
        let judged = stop.map_or_else(|| ended.judge(&ending, self.terminal.as_ref()), Err).and(settled);
        // A wrapper may swallow the status of an `sbatch` that found no controller.
        let is_affected = matches!(judged, Err(Stop::Fail(_))) || judged.is_ok() && intent.may_submit;
        if let Some(outage) = trouble.outage.clone().filter(|line| is_affected && !typed.shown.contains(line)) {
            return Err(Stop::Unavailable(outage));
        }
        judged?;
        if matches!(ending, Ending::Closed(_)) {
            self.log_out();
        } else if intent.may_submit || self.has_background {
            let ids = |bare| announced_ids(&said, bare).into_iter().map(str::to_owned).collect();
            let lists_jobs = ["squeue", "sacct", "qstat", "qselect"].iter().any(|program| text.contains(program));
            (claim.announced, claim.named) = (ids(intent.names_submit), ids(intent.names_submit && !lists_jobs));
            let is_accepted = ending == Ending::Status(0) && trouble.refused_job.is_none();
            claim.only_submits = intent.only_submits && is_accepted;
            self.find_jobs(attempt, &claim, intent.must_submit && is_accepted && trouble.submission_error.is_none())?;
            if self.queue.jobs.own.len() == claim.known {
                ended.judge_without_a_job()?;
            }
        }
        let own = &self.queue.jobs.own;
        if !own.is_empty() {
            self.ids.learn(&typed.shown, &said, |number| own.iter().any(|own| own.job.id.number() == number));
        }
        Ok(())
    }

    fn claim(&mut self, attempt: usize, intent: &Intent) -> Result<Claim, Stop> {
        let mut claim = Claim { attempt, known: self.queue.jobs.own.len(), ..Claim::default() };
        if !intent.may_submit {
            return Ok(claim);
        }
        self.queue.expect_jobs();
        let is_real_home = self.scratch.home == self.scratch.real_home;
        let terminal = self.terminal()?;
        terminal.look_for_scheduler(intent.names_submit)?;
        if let Some(facts) = terminal.facts().filter(|_| intent.names_submit) {
            claim.submitting_since = Some(facts.origin.now());
            if is_real_home && facts.scheduler.map(|found| found.kind()) != Some(Kind::Slurm) {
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
}

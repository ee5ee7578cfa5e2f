//! Follows one typed line to its end: a prompt, a question, a new shell or a closed terminal.

use std::time::{Duration, Instant};

use super::Screen;
use super::marks::{Mark, Piece, Prompt};
use super::session::{Event, Session};
use super::typing::{Bounded, Ending, Opening, Typing, Watcher};
use crate::names::last_part;

const OLDEST_BASH: (u32, u32) = (4, 1);
const TICK: Duration = Duration::from_millis(50);

// How long the output must have stopped before each conclusion is drawn.
const TO_SEE_A_PROMPT: Duration = Duration::from_millis(2);
const TO_ANSWER: Duration = Duration::from_millis(50);
const TO_ANSWER_A_WHOLE_LINE: Duration = Duration::from_millis(300);
const TO_CALL_IT_A_QUESTION: Duration = Duration::from_secs(2);
const TO_TRY_AN_ODD_PROMPT: Duration = Duration::from_secs(1);

pub(super) struct Exchange<'a> {
    session: &'a mut Session,
    typing: &'a Typing<'a>,
    watcher: &'a mut dyn Watcher,
    screen: Screen,
    /// A second screen, with only the output since runbook last typed. It keeps a question from being answered twice.
    since_keys: Option<Screen>,
    begun: bool,
    last_output: Instant,
    /// The line typed into a program, until its echo has been dropped.
    echo: Option<&'a str>,
    entering: Option<Entering>,
}

/// The state while a new shell is set up. From the first probe on, the output is mostly the echo of what runbook types.
/// It is put aside, and shown only if no shell opens.
#[derive(Default)]
struct Entering {
    aside: String,
    name: String,
    installed: Option<u32>,
}

impl<'a> Exchange<'a> {
    pub fn new(session: &'a mut Session, typing: &'a Typing<'a>, watcher: &'a mut dyn Watcher) -> Self {
        let (screen, last_output) = (Screen::default(), Instant::now());
        Self {
            session,
            typing,
            watcher,
            screen,
            since_keys: None,
            begun: false,
            last_output,
            echo: None,
            entering: None,
        }
    }

    pub fn already_begun(self) -> Self {
        Self { begun: true, ..self }
    }

    pub fn echoing(self, line: &'a str) -> Self {
        Self { echo: Some(line), ..self }
    }

    pub fn finish(mut self) -> Ending {
        let ending = self.wait();
        if ending == Ending::AtPrompt {
            self.screen.erase_tail();
        }
        self.flush();
        if let Some(entering) = self.entering.filter(|_| ending != Ending::Entered) {
            let is_ours = |line: &&str| line.contains("__rb_") || line.contains(&self.session.nonce);
            entering
                .aside
                .split_inclusive('\n')
                .filter(|line| !is_ours(line))
                .for_each(|line| self.watcher.output(line));
        }
        ending
    }

    fn wait(&mut self) -> Ending {
        let expects_a_prompt = self.typing.opening.is_some() || !self.typing.prompts.is_empty();
        let mut next_tick = Instant::now() + TICK;
        loop {
            let wait = if expects_a_prompt && self.last_output.elapsed() < TICK { TO_SEE_A_PROMPT } else { TICK };
            let ending = match self.session.next_event(wait) {
                Event::Piece(Piece::Text(bytes)) => {
                    self.show(&bytes);
                    None
                }
                Event::Piece(Piece::Mark(mark)) => self.on_mark(mark),
                Event::Quiet if self.begun => self.on_quiet(),
                Event::Quiet => None,
                Event::Closed if self.begun => Some(Ending::Closed(self.session.pty.exit_status())),
                Event::Closed => Some(Ending::Lost),
            };
            if let Some(ending) = ending {
                return ending;
            }
            if Instant::now() >= next_tick {
                if !self.watcher.goes_on() {
                    return Ending::Stopped;
                }
                next_tick = Instant::now() + TICK;
            }
        }
    }

    fn show(&mut self, bytes: &[u8]) {
        if self.begun {
            self.last_output = Instant::now();
            self.screen.feed(bytes);
            if let Some(recent) = &mut self.since_keys {
                recent.feed(bytes);
                recent.take_scrolled();
            }
            let scrolled = self.screen.take_scrolled();
            self.emit(&scrolled);
        }
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.screen).finish();
        self.emit(&text);
    }

    fn emit(&mut self, mut text: &str) {
        if let Some((first, rest)) = text.split_once('\n')
            // A tab is echoed as spaces.
            && let Some(typed) = self.echo.take().and_then(|typed| typed.trim().rsplit('\t').next())
            // A line editor scrolls a long line sideways, so only the end of its echo is sure to be there.
            && first.ends_with(&typed[typed.floor_char_boundary(typed.len().saturating_sub(8))..])
        {
            text = rest;
        }
        match &mut self.entering {
            Some(entering) if entering.aside.len() < Bounded::MOST_KEPT => entering.aside.push_str(text),
            None if !text.is_empty() => self.watcher.output(text),
            _ => {}
        }
    }

    fn on_mark(&mut self, mark: Mark) -> Option<Ending> {
        match (mark, &mut self.entering) {
            (Mark::Begun(shell), _) => {
                (self.begun, self.last_output) = (true, Instant::now());
                self.session.taken_by = shell.or(self.session.taken_by);
            }
            (Mark::Prompt(prompt), _) => return self.on_prompt(prompt),
            (Mark::Cancel(words), _) => {
                let reply = self.watcher.cancel(&words);
                self.press(&reply);
            }
            // csh gives up on the rest of the probe at the first unset variable.
            (Mark::Named(name), _) if name.ends_with("csh") || name.is_empty() => return Some(not_bash(&name)),
            (Mark::Named(name), Some(entering)) => entering.name = name,
            (Mark::Probed { version, id }, Some(entering)) if id.is_empty() && entering.installed.is_none() => {
                let mut numbers = version.split('.').map_while(|number| number.parse().ok());
                match numbers.next().zip(numbers.next()) {
                    None => return Some(not_bash(&entering.name)),
                    Some(found) if found < OLDEST_BASH => {
                        let (major, minor) = OLDEST_BASH;
                        return Some(Ending::Unsupported(format!(
                            "this is bash {version}, and runbook needs {major}.{minor}"
                        )));
                    }
                    Some(_) => entering.installed = Some(self.session.install()),
                }
            }
            _ => {}
        }
        None
    }

    fn on_prompt(&mut self, prompt: Prompt) -> Option<Ending> {
        if self.entering.as_ref().is_some_and(|entering| entering.installed == Some(prompt.shell)) {
            if self.typing.opening == Some(Opening::Replacing) {
                self.session.levels.pop();
            }
            self.session.levels.push(prompt.into());
            return Some(Ending::Entered);
        }
        let status = prompt.status;
        match (self.session.note_prompt(prompt)?, self.begun) {
            (0, true) => Some(Ending::Status(status)),
            (0, false) => None,
            (_, true) => Some(Ending::Left(status)),
            (_, false) => {
                self.session.unsettled = true;
                Some(Ending::Lost)
            }
        }
    }

    fn on_quiet(&mut self) -> Option<Ending> {
        let quiet = self.last_output.elapsed();
        let recent = self.since_keys.as_ref().unwrap_or(&self.screen);
        let tail = recent.tail().trim_end().to_owned();
        let line = if tail.is_empty() { recent.last_text() } else { recent.tail() };
        self.watcher.rests_at(&line);
        let is_echo = self.echo.is_some_and(|typed| !typed.trim().is_empty() && tail == typed.trim_end());
        if let Some(prompt) = self.typing.prompts.iter().find(|prompt| tail.ends_with(**prompt) && !is_echo) {
            self.session.program = Some((*prompt).to_owned());
            return Some(Ending::AtPrompt);
        }
        if let Some((_, reply)) = self.typing.answers.iter().find(|(prompt, _)| line.contains(prompt.trim_end())) {
            if quiet >= if tail.is_empty() { TO_ANSWER_A_WHOLE_LINE } else { TO_ANSWER } {
                self.press(reply);
            }
        } else if self.typing.opening.is_some() && may_be_a_shell_prompt(&tail, quiet) {
            self.probe();
        } else if quiet >= TO_CALL_IT_A_QUESTION
            && self.session.is_local
            && self.session.pty.waits_for_keys(!tail.is_empty())
        {
            return Some(Ending::Question(self.screen.last_text().trim().to_owned()));
        }
        None
    }

    fn press(&mut self, line: &str) {
        self.session.press(&format!("{line}\n"));
        self.since_keys = Some(Screen::default());
        self.last_output = Instant::now();
    }

    pub fn probe(&mut self) {
        if self.entering.is_none() {
            self.screen.erase_tail();
            self.flush();
        }
        if self.entering.get_or_insert_default().name.is_empty() {
            self.session.probe();
            self.since_keys = Some(Screen::default());
            self.last_output = Instant::now();
        }
    }
}

fn not_bash(name: &str) -> Ending {
    let name = last_part(name).trim_start_matches('-');
    let which =
        if name.is_empty() { "the shell that opened".to_owned() } else { format!("the shell that opened, {name},") };
    Ending::Unsupported(format!("{which} is not bash, and runbook can follow only bash"))
}

/// Whether it is safe to type a probe. One that is typed too early only waits for the shell, but one that is typed at a
/// password prompt would count as a failed login.
fn may_be_a_shell_prompt(tail: &str, quiet: Duration) -> bool {
    let lower = tail.to_lowercase();
    let asks = ["password", "passphrase", "passcode", "token", "otp", " code", "pin:", "?", "y/n", "yes/no"];
    // A prompt such as `user@host:~/tokens$` is no question, although it holds one of those words.
    tail.ends_with(['$', '#'])
        || !asks.iter().any(|word| lower.contains(word))
            && (tail.ends_with(['%', '>']) || !tail.is_empty() && !tail.ends_with('.') && quiet >= TO_TRY_AN_ODD_PROMPT)
}

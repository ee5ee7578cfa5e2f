//! One terminal, and the stack of shells that are open on it.

use std::time::Duration;

use super::marks::{Mark, Piece, Prompt, Splitter};
use super::pty::{Pty, Read};
use super::quote;
use crate::bash::without_comments;
use crate::scheduler::words;

pub struct Session {
    pub(super) pty: Pty,
    pub(super) nonce: String,
    /// The open shells, the outermost first. The list is empty once the terminal has closed.
    pub(super) levels: Vec<Level>,
    /// The prompt at which a program, and not a shell, is waiting.
    pub(super) program: Option<String>,
    /// True if keys were sent that may still make a shell print another prompt.
    pub(super) unsettled: bool,
    pub(super) is_local: bool,
    pub(super) taken_by: Option<u32>,
    notes: Vec<String>,
    pub(super) variables: Vec<String>,
    splitter: Splitter,
    buffer: Box<[u8]>,
    counter: u32,
    pub(super) signals: fn() -> u8,
}

/// An open shell, as it was at its last prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Level {
    /// The id is never reused within a session.
    pub id: u32,
    pub node: String,
    pub job: Option<String>,
    pub modules: Vec<String>,
}

impl From<Prompt> for Level {
    fn from(prompt: Prompt) -> Self {
        let modules = prompt.modules.split(':').filter(|module| !module.is_empty()).map(str::to_owned).collect();
        Self { id: prompt.shell, node: prompt.node, job: Some(prompt.job).filter(|job| !job.is_empty()), modules }
    }
}

pub(super) enum Event {
    Piece(Piece),
    Quiet,
    Closed,
}

impl Session {
    pub(super) fn new(pty: Pty, is_local: bool, signals: fn() -> u8) -> Self {
        let nonce = format!("{:016x}", fastrand::u64(..));
        Self {
            pty,
            splitter: Splitter::new(&nonce),
            nonce,
            levels: Vec::new(),
            program: None,
            unsettled: false,
            is_local,
            taken_by: None,
            notes: Vec::new(),
            variables: Vec::new(),
            buffer: vec![0; 1 << 16].into(),
            counter: 0,
            signals,
        }
    }

    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The random text in each mark of this session. A script needs it to print a mark.
    pub fn nonce(&self) -> &str {
        &self.nonce
    }

    pub fn program_prompt(&self) -> Option<&str> {
        self.program.as_deref()
    }

    /// The shell that began to run the last command. A program's lines go to the shell that started the program.
    pub fn taken_by(&self) -> Option<u32> {
        self.taken_by
    }

    /// The notes that hooks have printed since the last call.
    pub fn take_notes(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notes)
    }

    /// Records a prompt, and returns how many inner shells have closed. Returns `None` if the prompt is not from an
    /// open shell.
    pub(super) fn note_prompt(&mut self, prompt: Prompt) -> Option<usize> {
        let depth = self.levels.iter().position(|level| level.id == prompt.shell)?;
        let closed = self.levels.len() - depth - 1;
        self.levels.truncate(depth);
        self.levels.push(prompt.into());
        Some(closed)
    }

    pub(super) fn next_event(&mut self, wait: Duration) -> Event {
        loop {
            while let Some(piece) = self.splitter.next() {
                match piece {
                    // A loop may send the same note many times.
                    Piece::Mark(Mark::Note(note)) if self.notes.contains(&note) => {}
                    Piece::Mark(Mark::Note(note)) => self.notes.push(note),
                    Piece::Mark(Mark::Variables(names)) => self.variables.extend(names),
                    piece => return Event::Piece(piece),
                }
            }
            match self.pty.read(&mut self.buffer, wait) {
                Read::Bytes(count) => self.splitter.push(&self.buffer[..count]),
                Read::Nothing => return Event::Quiet,
                Read::Closed => {
                    self.levels.clear();
                    return Event::Closed;
                }
            }
        }
    }

    pub(super) fn has_unread(&self) -> bool {
        self.splitter.has_more()
    }

    /// Sends keys that are not a command for a known shell.
    pub(super) fn press(&mut self, keys: &str) {
        self.unsettled = true;
        self.pty.write(keys.as_bytes());
    }

    /// Types a probe: a command that makes the shell at the prompt say which shell it is. csh, fish and dash understand
    /// it too.
    pub(super) fn probe(&mut self) {
        let mark = format!(r"printf '\033]7770;{};", self.nonce);
        self.press(&format!(
            r#" {mark}named\037%s\007' "$0"; {mark}probed\037%s\037%s\007' "$BASH_VERSION" "$__rb_id"{}"#,
            '\n'
        ));
    }

    /// Types the hooks into a new bash, and returns the id that its prompts will carry.
    pub(super) fn install(&mut self) -> u32 {
        let id = self.next_number();
        let hooks = without_comments(include_str!("hooks.bash"))
            .replace("@NODE@", &words::node_expansion())
            .replace("@JOB@", &words::carrier_expansion());
        let hooks = format!("__rb_id={id} __rb_nonce={}\n{hooks}", self.nonce);
        // The test is needed because the outer shell reads this line if the new one has died by now.
        self.press(&format!(" [[ -n ${{__rb_id-}} ]] || eval {}\n", quote(&hooks)));
        id
    }

    pub(super) fn next_number(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }
}

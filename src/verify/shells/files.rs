//! Writes files through the guide's shell, because only that shell knows its directory and its machine. runbook's own
//! files are written directly if the shell is on this machine.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::terminal::Terminal;
use crate::shell::{for_printf, quote};
use crate::system;
use crate::verify::Stop;

const BYTES_AT_A_TIME: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Executable,
    Append,
}

/// `path` is a shell word. Missing directories are made.
pub fn write(terminal: &mut Terminal, path: &str, content: &[u8], mode: Mode) -> Result<(), Stop> {
    tracing::debug!("writes {} bytes to {path}", content.len());
    let chunks: Vec<&[u8]> = if content.is_empty() { vec![content] } else { content.chunks(BYTES_AT_A_TIME).collect() };
    for (number, chunk) in chunks.iter().enumerate() {
        let redirection = if number > 0 || mode == Mode::Append { ">>" } else { ">" };
        let chmod = if number == 0 && mode == Mode::Executable { r#"&& command -p chmod +x -- "$path""# } else { "" };
        run_writer(
            terminal,
            &format!(
                r#"set -u; path={path}; [[ $path != ?*/* || -d ${{path%/*}} ]] || command -p mkdir -p -- "${{path%/*}}" &&
            printf -- {} {redirection} "$path" {chmod}"#,
                for_printf(chunk)
            ),
        )?;
    }
    Ok(())
}

/// Writes small files of runbook's own into `directory`, whose path is absolute. A name may start with one subdirectory.
pub fn write_all(terminal: &mut Terminal, directory: &str, files: &[(&str, String)], mode: Mode) -> Result<(), Stop> {
    // Typing the files takes as long as ten steps do.
    if terminal.is_here() {
        let write = |(name, text): &(&str, String)| write_here(&Path::new(directory).join(name), text, mode);
        return files.iter().try_for_each(write).map_err(|cause| unwritable(&format!("{directory}: {cause}")));
    }
    let path = |name: &str| quote(&format!("{directory}/{name}"));
    let directories = files.iter().map(|(name, _)| path(name.rsplit_once('/').map_or("", |(inner, _)| inner)));
    let mut commands = vec![format!("command -p mkdir -p -- {}", directories.collect::<Vec<_>>().join(" "))];
    commands
        .extend(files.iter().map(|(name, text)| format!("printf -- {} > {}", for_printf(text.as_bytes()), path(name))));
    if mode == Mode::Executable {
        let paths: Vec<String> = files.iter().map(|(name, _)| path(name)).collect();
        commands.push(format!("command -p chmod +x -- {}", paths.join(" ")));
    }
    run_writer(terminal, &commands.join(" && "))
}

fn write_here(path: &Path, text: &str, mode: Mode) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let permissions = if mode == Mode::Executable { 0o777 } else { 0o666 };
    let mut file =
        system::with_mode(File::options().write(true).create(true).truncate(true), permissions).open(path)?;
    file.write_all(text.as_bytes())?;
    // A file cannot be run while it is open for writing, and a child that another thread has just forked may have it
    // open. The child then shares this lock, so taking the lock again waits until it has closed the file.
    if mode == Mode::Executable && file.lock().is_ok() {
        drop(file);
        File::open(path)?.lock_shared()?;
    }
    Ok(())
}

fn unwritable(cause: &str) -> Stop {
    Stop::Fail(format!("cannot write the file: {cause}"))
}

fn run_writer(terminal: &mut Terminal, script: &str) -> Result<(), Stop> {
    let reply = terminal.ask_unlogged(script)?;
    if reply.status == 0 { Ok(()) } else { Err(unwritable(reply.text.trim().trim_start_matches("bash: "))) }
}

/// A file of runbook's own, which the guide did not name.
pub struct Temporary {
    /// The directory, with a final `/`. It is empty for the shell's current directory.
    pub directory: String,
    pub name: String,
}

impl Temporary {
    /// Writes the file in `preferred` if the shell may write there, and otherwise in the shell's temporary directory.
    pub fn write(terminal: &mut Terminal, preferred: &str, name: String, content: &str) -> Result<Self, Stop> {
        let mut file = Self { directory: preferred.to_owned(), name };
        let test =
            format!(r#"[[ -w {} ]] || {{ echo "${{TMPDIR:-/tmp}}/"; false; }}"#, quote(&format!("{preferred}.")));
        let reply = terminal.ask(&test)?;
        if reply.status != 0 {
            file.directory = reply.text.trim().to_owned();
        }
        write(terminal, &file.path(), content.as_bytes(), Mode::Executable)?;
        Ok(file)
    }

    /// The file's path, as a shell word.
    pub fn path(&self) -> String {
        word(&format!("{}{}", self.directory, self.name))
    }

    /// A shell word that runs the file `name` beside this one.
    pub fn program(&self, name: &str) -> String {
        word(&format!("{}{name}", if self.directory.is_empty() { "./" } else { &self.directory }))
    }

    /// Removes the file, and the binary that was compiled from it.
    pub fn remove(&self, terminal: &mut Terminal) {
        let stem = self.name.rsplit_once('.').map_or(&*self.name, |(stem, _)| stem);
        if terminal.is_idle() {
            let _ = terminal.ask(&format!("command -p rm -f -- {} {}", self.path(), self.program(stem)));
        }
    }
}

/// Quotes `path` only if it needs quotes, because a language's command may put its own quotes around it.
fn word(path: &str) -> String {
    shlex::try_quote(path).map_or_else(|_| quote(path), Into::into)
}

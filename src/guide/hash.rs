//! The hashes that tie evidence to commands. Stored records hold them, so what goes into one must never change.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use blake3::Hasher;
use walkdir::WalkDir;

use super::{Action, Entry, Guide, Runner, Step};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::markdown::Source;

const MOST_COPIED_MIB: u64 = 64;
const HEX_DIGITS: usize = 32;

pub fn assign(guide: &mut Guide, config: &Config, source: &Source) -> Result<()> {
    for part in &guide.parts {
        let mut chain = Hasher::new();
        for step in part.after.iter().flat_map(|after| &after.guide.steps) {
            feed(&mut chain, "after", step.hash.as_bytes());
        }
        for entry in &part.entries {
            let Entry::Step(index) = entry else {
                feed(&mut chain, "login", b"");
                continue;
            };
            let step = &mut guide.steps[*index];
            feed_step(&mut chain, step);
            for path in &step.options.copy {
                let files = copied_files(&config.root, &source.path, path);
                for file in files.map_err(|error| error.at(source.place(step.span.clone())))? {
                    feed(&mut chain, "copy", file.path.as_bytes());
                    feed(&mut chain, "content", &file.content);
                }
            }
            step.hash = short(&chain);
        }
    }
    // Two parts may begin alike, and each still has its own evidence.
    let mut seen = HashSet::new();
    for step in &mut guide.steps {
        while !seen.insert(step.hash.clone()) {
            step.hash = short(Hasher::new().update(step.hash.as_bytes()));
        }
    }
    Ok(())
}

fn feed_step(chain: &mut Hasher, step: &Step) {
    match &step.action {
        Action::Transcript(commands) | Action::Commands(commands) => {
            feed(chain, "run", b"");
            for command in commands {
                feed(chain, command.prompt.of_program().unwrap_or("command"), command.text.as_bytes());
            }
        }
        Action::Script => feed(chain, "script", b""),
        Action::Program(Runner::Kernel) => feed(chain, "kernel", b""),
        Action::Program(Runner::Command { command, .. }) => feed(chain, "program", command.as_bytes()),
        Action::File { path } => feed(chain, "file", path.as_bytes()),
        Action::Submit => feed(chain, "submit", b""),
    }
    if step.commands().is_empty() {
        feed(chain, "content", step.fence.text().as_bytes());
    }
    for word in &step.options.words {
        feed(chain, "option", word.as_bytes());
    }
}

/// With lengths, so that no two lists of fields give the same bytes.
fn feed(chain: &mut Hasher, label: &str, value: &[u8]) {
    for field in [label.as_bytes(), value] {
        chain.update(&(field.len() as u64).to_le_bytes()).update(field);
    }
}

fn short(chain: &Hasher) -> String {
    chain.finalize().to_hex()[..HEX_DIGITS].to_owned()
}

pub struct CopiedFile {
    /// Where it goes, from the shell's current folder.
    pub path: String,
    pub content: Vec<u8>,
    pub executable: bool,
}

/// The files that `copy=path` means on the page at `page`.
pub fn copied_files(root: &Path, page: &str, path: &str) -> Result<Vec<CopiedFile>> {
    let unreadable = |cause| Diagnostic::io("copy", path, &cause);
    let top = root.join(page).with_file_name(path);
    let real = top.canonicalize().map_err(unreadable)?;
    let name = Path::new(top.file_name().or(real.file_name()).unwrap_or_default());
    let real_root = root.canonicalize().map_err(unreadable)?;
    let (mut files, mut bytes) = (Vec::new(), 0);
    let entries = WalkDir::new(&real).follow_links(true).sort_by_file_name().into_iter();
    for entry in entries.filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != ".runbook") {
        let entry = entry.map_err(|cause| unreadable(cause.into()))?;
        if !entry.path().canonicalize().map_err(unreadable)?.starts_with(&real_root) {
            return Err(Diagnostic::error(format!("`copy={path}` leads out of the project")).help("use `cp` in a step"));
        }
        let metadata = fs::metadata(entry.path()).map_err(unreadable)?;
        if !metadata.is_file() {
            continue;
        }
        bytes += metadata.len();
        if bytes > MOST_COPIED_MIB << 20 {
            return Err(Diagnostic::error(format!("`copy={path}` is over the copy limit of {MOST_COPIED_MIB} MiB"))
                .help("keep large data on the cluster, and use `cp` in a step"));
        }
        let inside = entry.path().strip_prefix(&real).unwrap_or(Path::new(""));
        files.push(CopiedFile {
            path: name.iter().chain(inside).collect::<std::path::PathBuf>().to_string_lossy().into_owned(),
            content: fs::read(entry.path()).map_err(unreadable)?,
            executable: metadata.permissions().mode() & 0o100 != 0,
        });
    }
    Ok(files)
}

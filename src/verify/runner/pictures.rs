//! Takes the pictures that a step has made, through the guide's shell.

use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use jiff::Timestamp;

use super::{Attempt, PartRun};
use crate::guide::{self, Form, Picture, Step, Target};
use crate::shell::quote;
use crate::update::picture::{Look, Taken};
use crate::verify::Stop;

const MOST_MIB: u64 = 1;
/// How long the file of a finished job may take to appear on NFS or Lustre.
const LATE_FILE: Duration = Duration::from_secs(10);

impl PartRun<'_> {
    fn pictures_of<'s>(&self, step: &'s Step) -> Vec<(usize, &'s Picture)> {
        let of = |(index, target): (usize, &'s Target)| match &target.form {
            Form::Picture(picture) if self.is_shown_cluster(step) => Some((index, picture)),
            _ => None,
        };
        step.targets.iter().enumerate().filter_map(of).collect()
    }

    /// Notes the files as they are before the step.
    pub(super) fn look_at_pictures(&mut self, attempt: &mut Attempt) -> Result<(), Stop> {
        let step = attempt.task.step;
        for (index, picture) in self.pictures_of(step) {
            // A question would end the program that this step goes on typing into.
            let look = match self.terminal()?.is_idle() {
                true => self.look(&guide::expanding(&self.publisher.live_text(step, &picture.made)), None)?,
                false => Look { time: Timestamp::now(), directory: String::new(), file: None },
            };
            attempt.pictures.before.insert(index, look);
        }
        Ok(())
    }

    /// While the step has jobs to wait for, this only notes where their files will be.
    pub(super) fn take_pictures(&mut self, attempt: &mut Attempt) -> Result<(), Stop> {
        let step = attempt.task.step;
        let has_jobs = self.queue.jobs.of(attempt.number).next().is_some();
        let deadline = Instant::now() + if has_jobs { LATE_FILE } else { Duration::ZERO };
        for (index, picture) in self.pictures_of(step) {
            let path = guide::expanding(&self.publisher.live_text(step, &picture.made));
            let mut look = self.look(&path, attempt.pictures.directory.as_deref())?;
            let directory = attempt.pictures.directory.insert(look.directory.clone()).clone();
            let Some(before) = attempt.pictures.before.get(&index).filter(|_| self.unread(attempt).next().is_none())
            else {
                continue;
            };
            while !look.is_newer_than(before) && Instant::now() < deadline {
                attempt.clock.check_signals()?;
                std::thread::sleep(Duration::from_millis(500));
                look = self.look(&path, Some(&directory))?;
            }
            let content = match &look.file {
                None => Err("is missing after the step".to_owned()),
                Some(_) if !look.is_newer_than(before) => Err("was not made or changed by this step".to_owned()),
                Some(file) if file.bytes > MOST_MIB << 20 => Err(format!("is over the limit of {MOST_MIB} MiB")),
                Some(_) => self.fetch(&path, &directory)?,
            };
            let taken = content.and_then(|content| Taken::of(&content, picture, &step.options));
            let taken = taken.map_err(|cause| format!("the picture `{}` {cause}", picture.made));
            attempt.pictures.taken.insert(index, taken);
        }
        Ok(())
    }

    /// `path` is a shell word. Opening its directory makes NFS forget that the file was missing.
    fn look(&mut self, path: &str, directory: Option<&str>) -> Result<Look, Stop> {
        let script = format!(
            r#"{} command -p date -u +%FT%T.%NZ; builtin pwd -P; path={path}; [[ $path == /* ]] || path=./$path
            command -p ls -f -- "${{path%/*}}/" >/dev/null 2>&1
            [[ ! -f $path ]] || command -p stat -L -c '%s|%i|%y|%z' -- "$path""#,
            directory.map(enter).unwrap_or_default()
        );
        let said = self.terminal()?.ask(&script)?.text;
        Look::read(&said).ok_or_else(|| Stop::Fail(format!("cannot look for the picture: {}", said.trim())))
    }

    fn fetch(&mut self, path: &str, directory: &str) -> Result<Result<Vec<u8>, String>, Stop> {
        // Something in the background may still be writing the file.
        let read = format!("command -p head -c {} <{path} | command -p base64", MOST_MIB << 20);
        let reply = self.terminal()?.ask(&format!("{} set -o pipefail; {read}", enter(directory)))?;
        let content = BASE64_STANDARD.decode(reply.text.replace(char::is_whitespace, "")).ok();
        let cause = || reply.text.lines().last().and_then(|line| line.rsplit(": ").next()).unwrap_or_default();
        Ok(content.filter(|_| reply.status == 0).ok_or_else(|| format!("cannot be read: {}", cause())))
    }
}

fn enter(directory: &str) -> String {
    format!("builtin cd -- {} || exit;", quote(directory))
}

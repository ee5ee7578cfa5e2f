//! Finds the output files of a job that has ended. The attribute `Output_Path` alone is not enough for that.

use super::Pbs;
use super::attributes::Attributes;
use crate::scheduler::interface::Unreadable;

struct Stream {
    /// The stream's letter, as in `-k oe` and `job.o7`.
    letter: char,
    attribute: &'static str,
    /// The extension of the file in the server's spool directory.
    spooled: &'static str,
}

const STDOUT: Stream = Stream { letter: 'o', attribute: "output_path", spooled: "OU" };
const STDERR: Stream = Stream { letter: 'e', attribute: "error_path", spooled: "ER" };

/// `home` is the user's home directory in the password file, where jobs start.
pub fn paths(pbs: Pbs, job: &Attributes, home: &str) -> Result<Vec<String>, Unreadable> {
    let streams: &[Stream] = match job.get("join_path") {
        Some("oe") => &[STDOUT],
        Some("eo") => &[STDERR],
        Some("n") | None => &[STDOUT, STDERR],
        Some(_) => return Err(job.unreadable("join_path")),
    };
    streams.iter().map(|stream| path(pbs, job, stream, home)).collect()
}

fn path(pbs: Pbs, job: &Attributes, stream: &Stream, home: &str) -> Result<String, Unreadable> {
    let keep = job.get("keep_files").unwrap_or_default();
    // `-k o` leaves the file where the job started, under its default name. With `d`, it is written where `-o` says.
    if keep.contains(stream.letter) && !keep.contains('d') {
        let directory = job.get("jobdir").unwrap_or(home);
        let (name, task) = match (pbs, job.id.task()) {
            (_, None) => (job.require("job_name")?, String::new()),
            (Pbs::Open, Some(task)) => (job.require("job_name")?, format!(".{task}")),
            // Torque adds the index to the job's name too.
            (Pbs::Torque, Some(task)) => ("\0", format!("-{task}")),
        };
        return Ok(format!("{directory}/{name}.{}{}{task}", stream.letter, job.id.number()));
    }
    let (_host, path) =
        job.require(stream.attribute)?.split_once(':').ok_or_else(|| job.unreadable(stream.attribute))?;
    let path = path.replace("^array_index^", job.id.task().unwrap_or_default());
    Ok(if path.ends_with('/') { format!("{path}{}.{}", job.id, stream.spooled) } else { path })
}

//! Reads what `list.bash` prints: the ids that `qselect` found, and those jobs from `qstat -f`.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;

use super::attributes::{self, Attributes};
use super::{Pbs, outputs, state};
use crate::scheduler::interface::{Job, Unreadable, frame};

pub fn read(pbs: Pbs, reply: &str) -> Result<Vec<Job>, Unreadable> {
    let unreadable = |problem: &str, text: &str| frame::unreadable("qstat", problem, text);
    let parts = || {
        let (home, rest) = reply.strip_prefix("Home: ")?.split_once('\n')?;
        let (selected, rest) = rest.strip_prefix("Selected:")?.split_once('\n')?;
        let (text, still_there) = rest.rsplit_once("Still there:")?;
        Some((home, selected, text, still_there))
    };
    let (home, selected, text, still_there) = parts().ok_or_else(|| unreadable("a part is missing", reply))?;
    let entries = attributes::read(text)?;

    let (selected, still_there) = (numbers(selected)?, numbers(still_there)?);
    let listed: HashSet<&str> = entries.iter().map(|entry| entry.id.number()).collect();
    if let Some(lost) = selected.intersection(&still_there).filter(|number| !listed.contains(*number)).min() {
        return Err(unreadable(&format!("it leaves out job {lost}"), text));
    }
    // The entry of the array itself proves nothing, because its exit code is only that of the task which ended last.
    let (arrays, jobs): (Vec<_>, Vec<_>) = entries.iter().partition(|entry| entry.id.to_string().contains("[]"));
    check_tasks(&arrays, &jobs)?;
    jobs.into_iter().map(|job| read_job(pbs, job, home)).collect()
}

/// Returns the job numbers in the ids that `qselect` printed.
fn numbers(ids: &str) -> Result<HashSet<&str>, Unreadable> {
    let numbers = ids.split_whitespace().map(|id| id.split(['.', '[']).next().unwrap_or_default());
    let is_sound = numbers.clone().all(|number| number.parse::<u64>().is_ok());
    is_sound.then(|| numbers.collect()).ok_or_else(|| frame::unreadable("qselect", "it is no list of jobs", ids))
}

/// Checks that each array is listed with all of its tasks, and that no job is listed twice.
fn check_tasks(arrays: &[&Attributes], jobs: &[&Attributes]) -> Result<(), Unreadable> {
    let (mut seen, mut counts) = (HashSet::new(), HashMap::<&str, u64>::new());
    for job in jobs {
        if !seen.insert(&job.id) {
            return Err(frame::unreadable("qstat", "a job is listed twice", &job.id.to_string()));
        }
        *counts.entry(job.id.number()).or_default() += u64::from(job.id.task().is_some());
    }
    for array in arrays {
        let found = counts.get(array.id.number()).copied().unwrap_or_default();
        // Torque does not list the range in this form.
        let wanted = array.get("array_indices_submitted").map(|range| size_of_range(range).ok_or(range));
        if found == 0 || wanted.is_some_and(|wanted| wanted != Ok(found)) {
            return Err(frame::unreadable("qstat", "tasks of an array are missing", &array.id.to_string()));
        }
    }
    Ok(())
}

/// Counts the tasks in a range such as `1-9` or `1-9:2`. The range may end in a limit such as `%4`.
fn size_of_range(range: &str) -> Option<u64> {
    let range = range.split('%').next()?;
    let (bounds, step) = range.split_once(':').unwrap_or((range, "1"));
    let (first, last) = bounds.split_once('-').unwrap_or((bounds, bounds));
    let span = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?;
    Some(u64::from(span.checked_div(step.parse().ok()?)?) + 1)
}

fn read_job(pbs: Pbs, job: &Attributes, home: &str) -> Result<Job, Unreadable> {
    let created = Timestamp::strptime("%a %b %e %H:%M:%S %Y %z", format!("{} +0000", job.require("ctime")?));
    let mut nodes: Vec<&str> = Vec::new();
    for slot in job.get("exec_host").into_iter().flat_map(|slots| slots.split('+')) {
        nodes.extend(slot.split('/').next().filter(|node| !nodes.contains(node)));
    }
    // OpenPBS counts each chunk as a node, even if the chunks must share one node. A job that asks for no nodes has no
    // count.
    let is_packed = job.get("resource_list.place").is_some_and(|place| place.split(':').any(|part| part == "pack"));
    let node_count = job.number("resource_list.nodect")?.filter(|_| !is_packed).unwrap_or(1);
    let directory = job.variable("PBS_O_WORKDIR").or_else(|| job.get("init_work_dir").map(str::to_owned));
    let is_batch = job.get("interactive").is_none_or(|value| value.eq_ignore_ascii_case("false"));
    let (state, outputs) =
        (state::read(pbs, job)?, if is_batch { outputs::paths(pbs, job, home)? } else { Vec::new() });
    Ok(Job {
        id: job.id.clone(),
        own_number: job.id.number().to_owned(),
        name: job.require("job_name")?.to_owned(),
        cause: state::cause(&state, job, &outputs),
        state,
        is_batch,
        submitted: created.map_err(|_| job.unreadable("ctime"))?.as_second(),
        origin: None,
        // A server may hide a job's variables, so the directory may be unknown.
        directory: directory.unwrap_or_default(),
        home: job.variable("PBS_O_HOME"),
        node_count,
        nodes: nodes.join(","),
        outputs,
        removes_output: job.get("remove_files").is_some(),
        is_ending: false,
        cluster: None,
    })
}

#[cfg(test)]
mod tests {
    use super::size_of_range;

    #[test]
    fn an_array_has_as_many_tasks_as_its_range() {
        let ranges = ["1-3", "0-9:4", "1-10%2", "5", "3-1", "1-3:0", "1-"];
        assert_eq!(ranges.map(size_of_range), [Some(3), Some(3), Some(10), Some(1), None, None, None]);
    }
}

//! Slurm. A job is judged by its state: one that was cancelled while pending has exit code 0.

use crate::scheduler::{End, Job, JobId, Obstacle, State};

/// No job's name or folder holds this, and unlike a control character it survives a terminal.
const SEPARATOR: &str = "~|~";
const FIELDS: [&str; 17] = [
    "JobID",
    "ArrayJobID",
    "ArrayTaskID",
    "State",
    "exit_code",
    "Reason",
    "BatchFlag",
    "AllocSID",
    "AllocNodes",
    "SubmitTime",
    "NumNodes",
    "NodeList",
    "UserName",
    "Name",
    "WorkDir",
    "STDOUT",
    "STDERR",
];

/// The user's own `SQUEUE_` variables would hide jobs.
pub fn list() -> String {
    let format: Vec<String> = FIELDS.iter().map(|field| format!("{field}:{SEPARATOR}")).collect();
    format!(
        r#"unset ${{!SQUEUE_*}}; SLURM_TIME_FORMAT=%s command squeue -h -a -r -t all -u "$UID" -O '{}'"#,
        format.join(",")
    )
}

pub fn parse_list(reply: &str) -> Vec<Job> {
    reply.lines().filter_map(parse_job).collect()
}

fn parse_job(line: &str) -> Option<Job> {
    let fields: Vec<&str> = line.split(SEPARATOR).map(str::trim).collect();
    let [
        own,
        array,
        task,
        state,
        exit,
        reason,
        batch,
        session,
        host,
        submitted,
        count,
        nodes,
        user,
        name,
        folder,
        out,
        err,
    ] = *fields.first_chunk()?;
    let task = task.parse::<u32>().is_ok().then_some(task);
    // squeue gives the default name without the array's part, and gives it for stderr even when that goes to stdout.
    let default = format!("{}/slurm-{own}.out", folder.trim_end_matches('/'));
    let is_default = |path: &str| path == default || ["", "N/A", "(null)"].contains(&path);
    let out = if !is_default(out) {
        out
    } else if task.is_some() {
        "slurm-%A_%a.out"
    } else {
        "slurm-%j.out"
    };
    let names = [
        ('j', own),
        ('A', array),
        ('a', task.unwrap_or("4294967294")),
        ('u', user),
        ('x', name),
        ('n', "0"),
        ('t', "0"),
    ];
    let mut outputs: Vec<String> =
        [out, err].iter().filter(|path| !is_default(path)).map(|path| expand(path, folder, &names)).collect();
    outputs.dedup();
    let (exit, signal) = exit_and_signal(exit)?;
    Some(Job {
        id: JobId::new(&task.map_or_else(|| own.to_owned(), |task| format!("{array}_{task}")))?,
        own_number: own.to_owned(),
        name: name.to_owned(),
        state: state_of(state, reason, exit, signal),
        is_batch: batch != "0",
        submitted: submitted.parse().ok()?,
        cause: None,
        origin: session.parse().ok().map(|session| (session, host.to_owned())),
        folder: folder.to_owned(),
        home: None,
        node_count: count.split('-').next()?.parse().unwrap_or(1),
        nodes: nodes.to_owned(),
        outputs,
    })
}

/// Slurm 22.05 prints a wait status, and 24.11 and later print `EXIT:SIGNAL`.
fn exit_and_signal(field: &str) -> Option<(i32, i32)> {
    match field.split_once(':') {
        Some((exit, signal)) => Some((exit.parse().ok()?, signal.parse().ok()?)),
        None => field.parse::<i32>().ok().map(|status| (status >> 8, status & 0x7f)),
    }
}

/// Fills in a file name pattern such as `%x-%4j.out`.
fn expand(pattern: &str, folder: &str, names: &[(char, &str)]) -> String {
    let mut path = if pattern.starts_with('/') { String::new() } else { format!("{folder}/") };
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('%') {
        path.push_str(before);
        let digits = after.len() - after.trim_start_matches(|c: char| c.is_ascii_digit()).len();
        let width = after[..digits].parse().unwrap_or(0).min(10);
        let mut letters = after[digits..].chars();
        match letters.next() {
            Some('%') | None => path.push('%'),
            Some(letter) => match names.iter().find(|(name, _)| *name == letter) {
                Some((_, value)) if "ux".contains(letter) => path.push_str(value),
                Some((_, value)) => path.push_str(&format!("{value:0>width$}")),
                None if letter == 'J' => path.push_str(&format!("{:0>width$}\0", names[0].1)),
                None => path.push('\0'),
            },
        }
        rest = letters.as_str();
    }
    path + rest
}

fn state_of(name: &str, reason: &str, exit: i32, signal: i32) -> State {
    let end = match name {
        "COMPLETED" if exit == 0 && signal == 0 => End::Completed,
        "COMPLETED" | "FAILED" | "TIMEOUT" | "OUT_OF_MEMORY" | "DEADLINE" | "SPECIAL_EXIT" => End::Failed,
        "CANCELLED" => End::Cancelled,
        "NODE_FAIL" | "BOOT_FAIL" | "PREEMPTED" | "REVOKED" => End::ClusterFault,
        "RUNNING" | "COMPLETING" | "SIGNALING" | "STAGE_OUT" | "RESIZING" => return State::Running,
        "PENDING" => return State::Waiting { reason: reason.to_owned(), obstacle: obstacle_of(reason) },
        _ => return State::Waiting { reason: name.to_owned(), obstacle: None },
    };
    State::Ended { name: name.to_owned(), exit: Some(if signal == 0 { exit } else { 128 + signal }), end }
}

fn obstacle_of(reason: &str) -> Option<Obstacle> {
    const NEVER: [&str; 10] = [
        "PartitionConfig",
        "PartitionTimeLimit",
        "PartitionNodeLimit",
        "DependencyNeverSatisfied",
        "BadConstraints",
        "InvalidAccount",
        "InvalidQOS",
        "AccountNotAllowed",
        "QOSNotAllowed",
        "MaxMemPerLimit",
    ];
    // Limits on one job, unlike those on a user or group, do not lift when other jobs end.
    let is_own_limit = reason.starts_with("QOSMin")
        || reason.contains("Max") && (reason.contains("PerJob") || reason.contains("PerNode"));
    if NEVER.contains(&reason) || is_own_limit {
        Some(Obstacle::Request)
    } else {
        ["PartitionDown", "PartitionInactive"].contains(&reason).then_some(Obstacle::ClusterDown)
    }
}

pub fn recall(jobs: &[JobId]) -> String {
    let ids: Vec<String> = jobs.iter().map(ToString::to_string).collect();
    format!("command sacct -n -P -X -o JobID,State,ExitCode -j '{}'", ids.join(","))
}

pub fn parse_recalled(reply: &str) -> Vec<(JobId, State)> {
    let parse = |line: &str| {
        let [id, state, code] = *line.split('|').collect::<Vec<_>>().first_chunk()?;
        let (exit, signal) = code.split_once(':')?;
        // The state may read "CANCELLED by 1000".
        let state = state_of(state.split(' ').next()?, "", exit.parse().ok()?, signal.parse().ok()?);
        state.has_ended().then_some((JobId::new(id)?, state))
    };
    reply.lines().filter_map(parse).collect()
}

#[cfg(test)]
mod tests {
    use super::{End, Obstacle, State, exit_and_signal, expand, obstacle_of, state_of};

    #[test]
    fn an_exit_code_is_read_in_both_forms_and_never_taken_for_zero() {
        let fields = ["768", "3:0", "11", "0:11", "", "3:", "N/A"];
        assert_eq!(
            fields.map(exit_and_signal),
            [Some((3, 0)), Some((3, 0)), Some((0, 11)), Some((0, 11)), None, None, None]
        );
    }

    #[test]
    fn output_names_are_filled_in_as_slurm_does() {
        let names = [('j', "17"), ('x', "my job")];
        assert_eq!(expand("%x-%4j.%N.%%", "/w", &names), "/w/my job-0017.\0.%");
    }

    #[test]
    fn only_a_clean_completion_counts() {
        let end = |name, exit| match state_of(name, "", exit, 0) {
            State::Ended { end, .. } => Some(end),
            _ => None,
        };
        assert_eq!(end("COMPLETED", 0), Some(End::Completed));
        assert_eq!(end("COMPLETED", 1), Some(End::Failed));
        assert_eq!(end("CANCELLED", 0), Some(End::Cancelled));
        assert_eq!(end("TIMEOUT", 0), Some(End::Failed));
        assert_eq!(end("NODE_FAIL", 0), Some(End::ClusterFault));
        assert_eq!(end("A_STATE_OF_THE_FUTURE", 0), None);
    }

    #[test]
    fn a_limit_on_the_user_is_an_ordinary_wait() {
        assert_eq!(obstacle_of("QOSMaxWallDurationPerJobLimit"), Some(Obstacle::Request));
        for reason in ["QOSMaxJobsPerUserLimit", "AssocGrpCpuLimit", "Dependency", "BeginTime", "Resources"] {
            assert_eq!(obstacle_of(reason), None, "{reason}");
        }
    }
}

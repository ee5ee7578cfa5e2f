//! Runs the same tests for every scheduler, on replies that real servers gave.
//!
//! `tests/cluster/record` records them. Each server ran the same jobs, and a job's name says what it did.

mod damage;
mod expected;
mod recorded;

use std::collections::BTreeSet;

use super::{End, Job, JobId, Kind, State, recognise};
use crate::scheduler::interface::frame;
use expected::{Outcome, expected, outcome};
use recorded::{Server, servers};

fn named<'a>(jobs: &'a [Job], name: &str) -> &'a Job {
    jobs.iter().find(|job| job.name == name).unwrap_or_else(|| panic!("no job is named {name}"))
}

#[test]
fn each_server_is_known_by_its_version() {
    let found = |server: &Server| recognise(None, &server.file("version")?).unwrap().version;
    assert_eq!(
        servers().iter().filter_map(found).collect::<Vec<_>>(),
        ["Slurm 22.05.8", "Slurm 24.11.5", "Slurm 26.05.5", "PBS 23.06.06", "PBS 23.06.06"]
    );
}

#[test]
fn every_job_has_the_outcome_that_it_really_had() {
    for server in servers() {
        let jobs = server.jobs();
        for job in &jobs {
            assert_eq!(outcome(&job.state), expected(&server, job), "{}: {} {}", server.name, job.id, job.name);
        }
        let names: BTreeSet<&str> = jobs.iter().map(|job| &*job.name).collect();
        for name in
            ["ok", "exit3", "array", "timeout", "running", "deleted-queued", "deleted-running", "missing-directory"]
        {
            assert!(names.contains(name), "{} lost the job {name}", server.name);
        }
    }
}

#[test]
fn each_task_of_an_array_is_a_job_with_the_announced_number() {
    for server in servers() {
        let jobs = server.jobs();
        let tasks = || jobs.iter().filter(|job| job.name == "array").map(|job| &job.id);
        assert_eq!(tasks().filter_map(JobId::task).collect::<BTreeSet<_>>(), ["1", "2", "3"].into(), "{}", server.name);
        assert_eq!(tasks().map(JobId::number).collect::<BTreeSet<_>>().len(), 1, "{}", server.name);
    }
}

#[test]
fn a_job_says_where_and_when_it_was_submitted() {
    for server in servers() {
        let jobs = server.jobs();
        let job = named(&jobs, "ok");
        let directory = if server.scheduler.kind() == Kind::Torque { "/srv/torque/u/work" } else { "/tmp/jobs" };
        assert_eq!((&*job.directory, job.node_count, job.is_batch), (directory, 1, true), "{}", server.name);
        assert!(job.submitted > 1_798_000_000, "{}", server.name);
        assert!(jobs.iter().all(|job| job.is_batch != (job.name == "interactive")), "{}", server.name);
    }
}

#[test]
fn the_outputs_of_a_completed_job_are_files_that_it_wrote() {
    let fits = |pattern: &str, file: &str| {
        let parts: Vec<String> = pattern.split('\0').map(regex::escape).collect();
        regex::Regex::new(&format!("^{}$", parts.join(".*"))).unwrap().is_match(file)
    };
    for server in servers() {
        let Some(files) = server.file("files") else { continue };
        for job in server.jobs().iter().filter(|job| job.is_batch && job.state.has_completed()) {
            assert!(!job.outputs.is_empty(), "{}: {}", server.name, job.name);
            for output in &job.outputs {
                let exists = files.lines().any(|file| fits(output, file));
                // Without job history, the missing file is the only sign that OpenPBS could not deliver it.
                let is_undelivered = server.name == "openpbs" && job.name == "missing-directory";
                assert_eq!(exists, !job.removes_output && !is_undelivered, "{}: {output}", server.name);
            }
        }
    }
}

#[test]
fn a_missing_output_directory_is_named_as_the_cause() {
    for server in servers() {
        let has_failed = |job: &&Job| expected(&server, job) == Outcome::FailedOtherwise && job.name != "too-large";
        for job in server.jobs().iter().filter(has_failed) {
            let cause = job.cause.as_deref().unwrap_or_else(|| panic!("{}: {}", server.name, job.name));
            assert!(cause.contains(&job.outputs[0]) && cause.contains("its directory is missing"), "{cause}");
        }
    }
}

#[test]
fn a_heterogeneous_job_is_one_job_on_all_of_its_nodes() {
    for server in servers().iter().filter(|server| server.scheduler.kind() == Kind::Slurm) {
        let jobs = server.jobs();
        let [job] = jobs.iter().filter(|job| job.name == "hetjob").collect::<Vec<_>>()[..] else { panic!() };
        assert_eq!((job.id.number(), job.node_count, &*job.nodes), ("100002", 2, "node1,gpu1"), "{}", server.name);
        assert_eq!(job.outputs, ["/tmp/jobs/slurm-100002.out"]);
    }
}

#[test]
fn packed_chunks_are_one_node() {
    for server in servers().iter().filter(|server| server.scheduler.kind() == Kind::OpenPbs) {
        assert_eq!(named(&server.jobs(), "packed").node_count, 1);
    }
}

#[test]
fn a_job_submitted_with_odd_text_is_read() {
    for server in servers().iter().filter(|server| server.scheduler.kind() == Kind::OpenPbs) {
        assert_eq!(named(&server.jobs(), "line-break").directory, "/tmp/jobs/a b,c");
    }
}

#[test]
fn accounting_agrees_with_the_listing() {
    for server in servers().iter().filter(|server| server.scheduler.kind() == Kind::Slurm) {
        let ended = server.jobs().into_iter().filter(|job| job.state.has_ended());
        let mut listed: Vec<_> = ended.map(|job| (job.id, outcome(&job.state))).collect();
        listed.sort_by_key(|(id, _)| id.clone());
        let recalled: Vec<_> = server.recalled("recall").into_iter().map(|(id, end)| (id, outcome(&end))).collect();
        assert_eq!(recalled, listed, "{}", server.name);
    }
}

#[test]
fn without_history_or_a_log_only_the_end_of_an_array_is_unknown() {
    let server = servers().into_iter().find(|server| server.name == "openpbs").unwrap();
    let (jobs, recalled) = (server.jobs(), server.recalled("recall-without-log"));
    for job in jobs.iter().filter(|job| job.state.has_ended()) {
        let found = recalled.iter().find(|(id, _)| *id == job.id).map(|(_, state)| state);
        match (&*job.name, found) {
            (_, None) => assert!(job.id.task().is_some(), "{}", job.name),
            // qsub exits with 227 here, and the script itself could have exited with that code too.
            ("timeout", Some(state)) => assert!(matches!(state, State::Ended { exit: None, end: End::Failed, .. })),
            (_, Some(state)) => assert_eq!(outcome(state), expected(&server, job), "{}", job.name),
        }
        assert!(found.is_none() || job.id.task().is_none());
    }
}

#[test]
fn an_empty_reply_or_a_failed_query_is_an_error() {
    for server in servers() {
        let scheduler = server.scheduler;
        for (status, reply) in [(0, String::new()), (0, frame::around("")), (1, frame::around(&server.listing))] {
            assert!(scheduler.read_list(status, &reply).is_err(), "{}: {reply}", server.name);
        }
        assert_eq!(scheduler.read_list(1, "warning\nSocket timed out\n").unwrap_err().0, "Socket timed out");
        assert_eq!(scheduler.read_recalled(1, "no accounting\n").unwrap_err().0, "no accounting");
    }
}

#[test]
fn a_warning_before_the_reply_does_no_harm() {
    for server in servers() {
        let reply = format!("warning: your quota is nearly used{}", frame::around(&server.listing));
        assert_eq!(server.scheduler.read_list(0, &reply), Ok(server.listed()));
    }
}

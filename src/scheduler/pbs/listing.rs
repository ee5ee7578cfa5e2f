//! Torque and OpenPBS, through `qstat -f`. Its text form is the one that both print, in every version.

use std::collections::HashMap;

use jiff::Timestamp;

use super::Pbs;
use crate::scheduler::{End, Job, JobId, Obstacle, State};

/// Given no ids, or an array's id without `-t`, qstat lists everyone's jobs. A job may be purged between the two
/// commands, and status 153 is qstat's word for that.
pub const LIST_TORQUE: &str = r#"set -f; ids=$(command qselect -u "$(id -un)") || exit
[[ -z $ids ]] || TZ=UTC LC_ALL=C command qstat -f -t $ids || (($? == 153))"#;

/// The history may hold thousands of the user's jobs. A day's margin covers any time zone.
pub fn list_open_pbs(since: i64) -> String {
    let recent = format!(r#""-tc.ge.$(date -d @{} +%Y%m%d%H%M)""#, since - 86_400);
    format!(
        r#"set -f; x=-x; ids=$(command qselect -x -u "$(id -un)" {recent} 2>/dev/null) || {{ x=; ids=$(command qselect -u "$(id -un)"); }} || exit
[[ -z $ids ]] || TZ=UTC LC_ALL=C command qstat $x -f -t $ids || (($? == 153 || $? == 35))"#
    )
}

pub fn parse_list(scheduler: Pbs, reply: &str) -> Vec<Job> {
    let unwrapped = format!("\n{}", reply.replace("\n\t", ""));
    unwrapped.split("\nJob Id: ").skip(1).filter_map(|text| parse_job(scheduler, text)).collect()
}

fn parse_job(scheduler: Pbs, text: &str) -> Option<Job> {
    let id = text.lines().next()?.trim();
    // An array's own entry sums up its tasks, which are listed too.
    let id = JobId::new(id).filter(|_| !id.contains("[]"))?;
    let pairs = text.lines().filter_map(|line| line.split_once(" = "));
    let fields: HashMap<String, &str> = pairs.map(|(name, value)| (name.trim().to_lowercase(), value.trim())).collect();
    let field = |name: &str| fields.get(name).copied().unwrap_or_default();
    let variable =
        |name: &str| field("variable_list").split(',').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
    let path = |name| {
        field(name).split_once(':').map(|(_, path)| path.replace("^array_index^", id.task().unwrap_or_default()))
    };
    let streams: &[&str] = match field("join_path") {
        "oe" => &["output_path"],
        "eo" => &["error_path"],
        _ => &["output_path", "error_path"],
    };
    let mut nodes: Vec<&str> = field("exec_host").split('+').filter_map(|slot| slot.split('/').next()).collect();
    nodes.dedup();
    let created = Timestamp::strptime("%a %b %e %H:%M:%S %Y %z", format!("{} +0000", field("ctime"))).ok()?;
    Some(Job {
        own_number: id.number().to_owned(),
        name: field("job_name").to_owned(),
        state: state_of(scheduler, &field),
        is_batch: !field("interactive").eq_ignore_ascii_case("true"),
        submitted: created.as_second(),
        cause: None,
        origin: None,
        folder: variable("PBS_O_WORKDIR").unwrap_or(field("init_work_dir")).to_owned(),
        home: variable("PBS_O_HOME").map(str::to_owned),
        node_count: field("resource_list.nodect").parse().unwrap_or(1),
        nodes: nodes.join(","),
        outputs: streams.iter().filter_map(|name| path(name)).collect(),
        id,
    })
}

fn state_of<'a>(scheduler: Pbs, field: &impl Fn(&str) -> &'a str) -> State {
    match field("job_state") {
        "C" | "F" | "X" => {}
        "R" | "E" | "B" => return State::Running,
        letter => {
            let reason = Some(field("comment")).filter(|comment| !comment.is_empty()).unwrap_or(if letter == "H" {
                "held"
            } else {
                "queued"
            });
            return State::Waiting {
                reason: reason.to_owned(),
                obstacle: reason.contains("Can Never Run").then_some(Obstacle::Request),
            };
        }
    }
    let exit = field("exit_status").parse::<i32>().ok();
    let walltime = if scheduler == Pbs::Torque { -11 } else { -29 };
    // Both give status 0 to a job whose output could not be delivered.
    let undelivered = field("sched_hint").contains("Unable to copy files back") || field("stageout_status") == "0";
    let (name, end) = match exit {
        Some(0) if undelivered => ("OUTPUT_NOT_DELIVERED", End::Failed),
        Some(0) => ("COMPLETED", End::Completed),
        // Deleted while it was queued, or by SIGTERM or SIGKILL while it ran.
        None | Some(271 | 265) => ("CANCELLED", End::Cancelled),
        Some(code) if code == walltime => ("TIMEOUT", End::Failed),
        Some(-5..=-3) => ("NODE_FAIL", End::ClusterFault),
        Some(_) => ("FAILED", End::Failed),
    };
    State::Ended { name: name.to_owned(), exit, end }
}

#[cfg(test)]
mod tests {
    use indoc::indoc;

    use super::{Job, Obstacle, Pbs, State, parse_list};

    /// The jobs in a transcript from a real Torque server.
    fn torque(name: &str) -> Vec<Job> {
        let path = format!("{}/tests/data/torque/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        parse_list(Pbs::Torque, &std::fs::read_to_string(path).unwrap())
    }

    fn outcome(job: &Job) -> (String, &str, Option<i32>) {
        let exit = if let State::Ended { exit, .. } = job.state { exit } else { None };
        (job.id.to_string(), job.state.name(), exit)
    }

    #[test]
    fn a_completed_torque_job_is_read_whole() {
        let [job] = &torque("qstat-f-completed")[..] else { panic!() };
        assert_eq!(outcome(job), ("1.pbshost".to_owned(), "COMPLETED", Some(0)));
        assert_eq!(job.outputs, ["/srv/torque/u/work/ok.pbs.o1", "/srv/torque/u/work/ok.pbs.e1"]);
        assert_eq!((&*job.folder, job.home.as_deref()), ("/srv/torque/u/work", Some("/srv/torque/u/scratch")));
        assert_eq!((job.submitted, &*job.nodes, job.is_batch), (1_798_200_832, "pbshost", true));
    }

    #[test]
    fn every_way_for_a_torque_job_to_end_is_told_apart() {
        for (transcript, state, exit) in [
            ("qstat-f-running", "RUNNING", None),
            ("qstat-f-queued", "PENDING", None),
            ("qsub-exit3", "FAILED", Some(3)),
            ("qsub-walltime", "TIMEOUT", Some(-11)),
            ("qsub-qdel-queued", "CANCELLED", None),
            ("qsub-qdel-running", "CANCELLED", Some(271)),
            ("qsub-missing-outdir", "OUTPUT_NOT_DELIVERED", Some(0)),
        ] {
            let job = torque(transcript).pop().unwrap();
            assert_eq!((outcome(&job).1, outcome(&job).2), (state, exit), "{transcript}");
        }
        assert_eq!(torque("qstat-f-purged"), []);
        assert!(!torque("qsub-I-after")[0].is_batch);
    }

    #[test]
    fn each_task_of_a_torque_array_is_a_job() {
        let jobs = torque("qsub-array");
        let found: Vec<_> =
            jobs[..3].iter().map(|job| (job.id.number(), job.id.task().unwrap(), job.state.name())).collect();
        assert_eq!(found, [("26", "1", "COMPLETED"), ("26", "2", "FAILED"), ("26", "3", "COMPLETED")]);
    }

    /// Written from the attributes in the OpenPBS reference guide, not taken from a server.
    #[test]
    fn open_pbs_has_its_own_names_and_codes() {
        let reply = indoc! {"
            Job Id: 7[].srv
                job_state = B
                ctime = Fri Dec  4 08:00:00 2026

            Job Id: 7[2].srv
                job_state = X
                ctime = Fri Dec  4 08:00:00 2026
                Join_Path = oe
                Output_Path = login:/u/a.o7.^array_index^
                exec_host = n1/0*4+n2/0*4
                Exit_status = -29

            Job Id: 8.srv
                job_state = Q
                ctime = Fri Dec  4 08:00:00 2026
                comment = Can Never Run: Insufficient amount of resource: ngpus (R: 9 A: 4 
            \tT: 4)
        "};
        let [task, queued] = &parse_list(Pbs::Open, reply)[..] else { panic!() };
        assert_eq!(outcome(task), ("7[2].srv".to_owned(), "TIMEOUT", Some(-29)));
        assert_eq!((&task.outputs[..], &*task.nodes), (&["/u/a.o7.2".to_owned()][..], "n1,n2"));
        let reason = "Can Never Run: Insufficient amount of resource: ngpus (R: 9 A: 4 T: 4)".to_owned();
        assert_eq!(queued.state, State::Waiting { reason, obstacle: Some(Obstacle::Request) });
    }
}

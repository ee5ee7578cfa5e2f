//! Takes an observation that passes, spoils one part of it, and checks that it no longer passes.

use proptest::prelude::{Strategy, any, prop_assert, proptest};
use proptest::sample::Index;

use super::{
    Asked, CommandSeen, Discovery, JobOutput, JobSeen, Observation, Place, Queue, Source, Typed, judge, warnings,
};
use crate::guide::{Intent, Status};
use crate::output::{ErrorsInOutput, Found};
use crate::scheduler::{End, Job, JobId, Obstacle, State};
use crate::shell::Ending;
use crate::verify::Stop;
use crate::verify::inside::{Code, Note, TrapReports, Written};

/// A command, how it ends when all is well, and how many batch jobs come of it.
const COMMANDS: [(&str, Ending, usize); 7] = [
    ("./solve | tee log", Ending::Status(0), 0),
    ("cd build || exit; make", Ending::Status(0), 0),
    ("sbatch job.sh", Ending::Status(0), 1),
    ("./submit-array", Ending::Status(0), 3),
    ("srun --pty bash", Ending::Entered, 0),
    ("make && exit", Ending::Left(0), 0),
    ("python3", Ending::AtPrompt, 0),
];

fn ended(name: &str, exit: Option<i32>, end: End) -> State {
    State::Ended { name: name.to_owned(), exit, end }
}

fn passing(kinds: &[usize], files: usize, is_dry: bool) -> (Asked, Observation) {
    let command = |kind: &usize| {
        let (text, ending, jobs) = COMMANDS[*kind].clone();
        let intent = Intent::of(text, &[]);
        let shows_a_job = jobs > 0 || intent.names_job();
        CommandSeen {
            typed: Typed {
                text: text.to_owned(),
                intent,
                status: Status::Exactly(0),
                shown: String::new(),
                in_python: false,
            },
            meant_for: 7,
            taken_by: Some(7),
            place: Place::default(),
            ending,
            halted: None,
            errors: Some(ErrorsInOutput::default()),
            inside: TrapReports::default(),
            shows_a_job,
            discovery: shows_a_job.then(|| Discovery { jobs, batch_jobs: jobs, ..Discovery::default() }),
            queue: Queue::Listed,
        }
    };
    let job = |number: usize| JobSeen {
        job: Job::example(JobId::new(&number.to_string()).unwrap(), ended("COMPLETED", Some(0), End::Completed)),
        is_cancelled: false,
        source: Source::Step,
        output: JobOutput::Read(Box::default()),
        inside: TrapReports::default(),
    };
    let asked = Asked {
        commands: kinds.len(),
        files,
        readings: 0,
        is_dry,
        job_exit: Status::Exactly(0),
        is_meant_to_succeed: true,
        needs_job_output: true,
        expected: Vec::new(),
        may_end_commands: false,
        is_lenient: false,
        is_strict: false,
        max_nodes: 4,
    };
    let seen = Observation {
        readings: 0,
        files,
        commands: kinds.iter().map(command).collect(),
        jobs: (0..kinds.iter().map(|kind| COMMANDS[*kind].2).sum()).map(job).collect(),
        interactive_jobs: Vec::new(),
        dry_run: is_dry.then_some(Ok(())),
        found: Some(Default::default()),
        unfit_output: None,
        halted: None,
    };
    (asked, seen)
}

fn printed(line: &str) -> ErrorsInOutput {
    let mut errors = ErrorsInOutput::default();
    errors.scan(line);
    errors
}

/// The notes of a script in which `./solve` exited with `status`, and the script went on.
fn note(status: i32) -> String {
    format!("1\x1ferror\x1frun.sh\x1f1\x1f{status}\x1f{status}#\x1f2\x1f#!/bin/bash\n./solve\necho\x1f./solve")
}

fn inside(note: &str) -> TrapReports {
    let code = Code::Typed { text: "./run.sh".to_owned(), functions: String::new() };
    TrapReports::of_command(&code, &[Note::parse(note)], &Written::default())
}

/// A crash's note, cut short or with one of its first fields garbled.
fn garbled_note(number: i32) -> TrapReports {
    let (note, number) = (note(139), number.unsigned_abs() as usize);
    let mut fields: Vec<&str> = note.split('\x1f').collect();
    if number.is_multiple_of(2) {
        fields.truncate(1 + number / 2 % (fields.len() - 1));
    } else {
        fields[[1, 3, 4, 5, 6][number / 2 % 5]] = "?";
    }
    inside(&fields.join("\x1f"))
}

/// Spoils an observation, given a number from 1 to 255. Returns `None` if the observation has no such part.
type Spoil<T> = fn(&mut T, i32) -> Option<()>;

fn set<T>(place: &mut T, value: T) -> Option<()> {
    *place = value;
    Some(())
}

const OF_COMMAND: [Spoil<CommandSeen>; 19] = [
    |seen, _| set(&mut seen.taken_by, None),
    |seen, number| set(&mut seen.taken_by, Some(7 + number.unsigned_abs())),
    |seen, status| set(&mut seen.ending, Ending::Status(status)),
    |seen, status| set(&mut seen.ending, Ending::Left(status)),
    |seen, status| set(&mut seen.ending, Ending::Closed(Some(status))),
    |seen, _| set(&mut seen.ending, Ending::Closed(None)),
    |seen, _| set(&mut seen.ending, Ending::Lost),
    |seen, _| set(&mut seen.ending, Ending::Stopped),
    |seen, _| set(&mut seen.ending, Ending::Question(String::new())),
    |seen, _| (seen.ending == Ending::Entered).then(|| seen.ending = Ending::Status(0)),
    |seen, _| (seen.ending != Ending::Left(0)).then(|| seen.ending = Ending::Left(0)),
    |seen, _| set(&mut seen.halted, Some(Stop::interrupted())),
    |seen, _| set(&mut seen.errors, None),
    |seen, _| set(&mut seen.errors, Some(printed("bash: nvcc: command not found"))),
    |seen, _| set(&mut seen.queue, Queue::Unlisted(None)),
    |seen, _| seen.discovery.take().map(drop),
    |seen, number| set(&mut seen.discovery.as_mut()?.lost, vec![number.to_string()]),
    |seen, _| set(&mut seen.inside, inside(&note(139))),
    |seen, number| set(&mut seen.inside, garbled_note(number)),
];

const OF_JOB: [Spoil<JobSeen>; 18] = [
    |seen, _| set(&mut seen.job.state, State::Running),
    |seen, _| set(&mut seen.job.state, State::Waiting { reason: String::new(), obstacle: None }),
    |seen, _| set(&mut seen.job.state, State::Waiting { reason: String::new(), obstacle: Some(Obstacle::Request) }),
    |seen, _| set(&mut seen.job.state, State::unknown()),
    |seen, _| set(&mut seen.job.state, ended("COMPLETED", None, End::Completed)),
    |seen, exit| set(&mut seen.job.state, ended("COMPLETED", Some(exit), End::Completed)),
    |seen, exit| set(&mut seen.job.state, ended("FAILED", Some(exit), End::Failed)),
    |seen, _| set(&mut seen.job.state, ended("FAILED", Some(0), End::Failed)),
    |seen, _| set(&mut seen.job.state, ended("C0MPLETED", Some(0), End::Completed)),
    |seen, _| set(&mut seen.job.state, ended("CANCELLED", Some(0), End::Cancelled)),
    |seen, _| set(&mut seen.job.state, ended("NODE_FAIL", Some(0), End::ClusterFault)),
    |seen, nodes| set(&mut seen.job.node_count, 4 + nodes.unsigned_abs()),
    |seen, _| set(&mut seen.output, JobOutput::NotRead),
    |seen, _| set(&mut seen.output, JobOutput::Missing(Box::default())),
    |seen, _| set(&mut seen.output, JobOutput::Read(Box::new(printed("job.sh: line 3: 77 Segmentation fault ./a")))),
    |seen, _| set(&mut seen.inside, inside(&note(127))),
    |seen, _| set(&mut seen.inside, inside(&note(134))),
    |seen, number| set(&mut seen.inside, garbled_note(number)),
];

const OF_STEP: [Spoil<Observation>; 9] = [
    |seen, number| {
        (!seen.commands.is_empty()).then(|| drop(seen.commands.remove(number as usize % seen.commands.len())))
    },
    |seen, number| (!seen.jobs.is_empty()).then(|| drop(seen.jobs.remove(number as usize % seen.jobs.len()))),
    |seen, _| seen.files.checked_sub(1).map(|fewer| seen.files = fewer),
    |seen, _| seen.dry_run.take().map(drop),
    |seen, _| set(seen.dry_run.as_mut()?, Err(Stop::Fail(String::new()))),
    |seen, _| set(&mut seen.found, None),
    |seen, _| set(&mut seen.found, Some(Found { missing: Some(String::new()), ..Found::default() })),
    |seen, _| set(&mut seen.unfit_output, Some(String::new())),
    |seen, _| set(&mut seen.halted, Some(Stop::Blocked(String::new()))),
];

fn observations() -> impl Strategy<Value = (Asked, Observation)> {
    let kinds = proptest::collection::vec(0..COMMANDS.len(), 0..5);
    (kinds, 0..2usize, any::<bool>()).prop_map(|(kinds, files, is_dry)| passing(&kinds, files, is_dry))
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn no_observation_can_be_removed_or_garbled((asked, whole) in observations(), which in any::<Index>(), number in 1..=255i32) {
        prop_assert!(judge(&asked, &whole).is_ok());
        let spoilt = |spoil: &dyn Fn(&mut Observation) -> Option<()>| {
            let mut seen = whole.clone();
            spoil(&mut seen).map(|()| seen)
        };
        let pick = |count: usize| (count > 0).then(|| which.index(count));
        let (command, job) = (pick(whole.commands.len()), pick(whole.jobs.len()));
        let all = (OF_COMMAND.iter().map(|spoil| spoilt(&|seen| spoil(&mut seen.commands[command?], number))))
            .chain(OF_JOB.iter().map(|spoil| spoilt(&|seen| spoil(&mut seen.jobs[job?], number))))
            .chain(OF_STEP.iter().map(|spoil| spoilt(&|seen| spoil(seen, number))));
        for (way, seen) in all.enumerate().filter_map(|(way, seen)| Some((way, seen?))) {
            prop_assert!(judge(&asked, &seen).is_err(), "way {way}: {seen:#?}");
        }
    }
}

#[test]
fn a_failure_that_was_passed_over_fails_unless_the_step_is_lenient() {
    let (asked, mut seen) = passing(&[2], 0, false);
    seen.jobs[0].inside = inside(&note(2));
    assert_eq!(warnings(&asked, &seen), ["line 2 of run.sh, `./solve`, exited 2, and the script went on"]);
    assert!(matches!(judge(&asked, &seen), Err(Stop::Fail(_))));
    assert!(judge(&Asked { is_lenient: true, is_strict: true, ..asked }, &seen).is_ok());
}

#[test]
fn a_failed_job_that_is_probably_another_steps_is_no_failure_and_no_pass() {
    let (asked, mut seen) = passing(&[3], 0, false);
    seen.jobs[1].job.state = ended("FAILED", Some(1), End::Failed);
    seen.jobs[1].source = Source::Nearby;
    assert!(matches!(judge(&asked, &seen), Err(Stop::Fail(_))));
    seen.jobs[1].source = Source::Unanswered;
    assert!(matches!(judge(&asked, &seen), Err(Stop::Unavailable(_))));
}

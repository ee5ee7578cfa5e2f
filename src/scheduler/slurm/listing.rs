//! Reads what `list.bash` prints: a row for each job from `squeue`, and sometimes the partitions' limits.

use std::collections::HashMap;

use super::limits::seconds;
use super::outputs::{self, Names};
use super::state::{self, Report};
use crate::scheduler::interface::{Job, JobId, Obstacle, State, Unreadable, frame};

/// These separators pass through a terminal unchanged, which a control character does not. A line break cannot end a
/// row, because a job's name may contain one.
const SEPARATOR: &str = "~|~";
const ROW_END: &str = "~|~;\n";
const COLUMNS: usize = 19;
/// What `squeue` prints for a field that does not apply.
const NOT_SET: &str = "N/A";

struct Row<'a> {
    job: Job,
    /// The id of the first component, if this row is a component of a heterogeneous job.
    leader: Option<&'a str>,
    partitions: &'a str,
}

pub fn read(reply: &str) -> Result<Vec<Job>, Unreadable> {
    let unreadable = |problem: &str, text: &str| frame::unreadable("squeue", problem, text);
    let reply = format!("{reply}\n");
    let (table, rest) = reply.rsplit_once(ROW_END).ok_or_else(|| unreadable("it has no whole row", &reply))?;
    let mut rows = table.split(ROW_END);
    // A site's wrapper around squeue may print a notice first.
    let header = rows.next().and_then(|head| head.lines().last()).unwrap_or_default();
    if !header.starts_with("JOBID~") || header.split(SEPARATOR).count() != COLUMNS {
        return Err(unreadable("its header is not the one asked for", header));
    }
    let mut limits = Limits::default();
    rest.lines().try_for_each(|line| limits.read(line).ok_or_else(|| unreadable("a row is cut short", line)))?;
    let rows = rows.map(|row| read_row(row).map_err(|problem| unreadable(problem, row)));
    let mut rows: Vec<Row> = rows.collect::<Result<_, _>>()?;
    for row in &mut rows {
        row.blame_down_nodes(&limits.sizes);
        row.await_other_partitions(&limits);
    }
    join(without_doubles(rows)).map_err(|(problem, id)| unreadable(problem, &id))
}

/// The error says which field cannot be read.
fn read_row(row: &str) -> Result<Row<'_>, &'static str> {
    let fields: Vec<&str> = row.split(SEPARATOR).collect();
    let fields: [&str; COLUMNS] = fields.try_into().map_err(|_| "a row has the wrong number of fields")?;
    let [own, array, task, leader, state, exit, reason, batch, session, host, submitted, count, rest @ ..] = fields;
    let [nodes, partitions, user, name, directory, stdout, stderr] = rest;

    let (own, cluster) = own.split_once('@').map_or((own, None), |(own, cluster)| (own, Some(cluster)));
    let (task, leader) = (Some(task).filter(|task| *task != NOT_SET), Some(leader).filter(|id| *id != NOT_SET));
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_sound = [own, array].into_iter().chain(task).chain(leader).all(is_number);
    let id = task.map_or_else(|| own.to_owned(), |task| format!("{array}_{task}"));
    let id = cluster.map_or(id.clone(), |cluster| format!("{id}@{cluster}"));
    let id = JobId::new(&id).filter(|_| is_sound).ok_or("a job's id is in an unknown form")?;

    let names = Names { own, array, task, user, name, directory };
    let outputs = outputs::paths(stdout, stderr, &names);
    let report = Report::new(state, exit, reason, nodes)?;
    // The session is negative if no process submitted the job, as for an entry of `scrontab`.
    let session: i64 = session.parse().map_err(|_| "a job's session is no number")?;
    let job = Job {
        id,
        own_number: own.to_owned(),
        name: name.to_owned(),
        state: report.state()?,
        cause: report.cause(&outputs),
        // This is a number and not only 0 or 1: it goes up each time that the job is requeued after a failed launch.
        is_batch: batch.parse::<u16>().map_err(|_| "a job's batch flag is no number")? != 0,
        submitted: submitted.parse().map_err(|_| "a job's time of submission is no number")?,
        origin: u32::try_from(session).ok().map(|session| (session, host.to_owned())),
        directory: directory.to_owned(),
        home: None,
        node_count: least_nodes(count).ok_or("a job's node count is no number")?,
        nodes: nodes.to_owned(),
        outputs,
        removes_output: false,
        is_ending: state == "COMPLETING",
        cluster: cluster.map(str::to_owned),
    };
    Ok(Row { job, leader, partitions })
}

/// Returns the smallest number of nodes in a count such as `2`, `2-4` or `1K`.
fn least_nodes(count: &str) -> Option<u32> {
    let least = count.split('-').next()?;
    least.strip_suffix('K').map_or_else(|| least.parse().ok(), |count| count.parse::<u32>().ok()?.checked_mul(1024))
}

/// The node counts that a job in a partition can have.
type Sizes = std::ops::RangeInclusive<u32>;

#[derive(Default)]
struct Limits<'a> {
    sizes: HashMap<&'a str, Sizes>,
    /// The seconds that each waiting job asks for, and that each partition allows.
    asked: HashMap<&'a str, u64>,
    allowed: HashMap<&'a str, u64>,
}

impl<'a> Limits<'a> {
    fn read(&mut self, line: &'a str) -> Option<()> {
        // A time may be `infinite`, `UNLIMITED` or `NOT_SET`.
        let time = |text: &str| seconds(text).or(text.starts_with(char::is_alphabetic).then_some(u64::MAX));
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [job, "asks", limit] => drop(self.asked.insert(job, time(limit)?)),
            [partition, "allows", limit] => drop(self.allowed.insert(partition, time(limit)?)),
            _ => self.sizes.extend([read_sizes(line)?]),
        }
        Some(())
    }
}

/// Reads a line such as `partition debug 1-infinite 2`. It has the name, the limits on a job's size, and the number of
/// nodes.
fn read_sizes(line: &str) -> Option<(&str, Sizes)> {
    let ["partition", name, limits, total] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
    let (least, most) = limits.split_once('-').unwrap_or((limits, limits));
    let most = if most == "infinite" { u32::MAX } else { least_nodes(most)? };
    Some((name, least_nodes(least)?..=most.min(least_nodes(total)?)))
}

impl Row<'_> {
    /// If a job waits with `PartitionNodeLimit` although it fits one of its partitions, the cause is that nodes are
    /// down.
    fn blame_down_nodes(&mut self, sizes: &HashMap<&str, Sizes>) {
        let count = self.job.node_count;
        if let State::Waiting { reason, obstacle } = &mut self.job.state
            && reason == "PartitionNodeLimit"
            && self.partitions.split(',').any(|name| sizes.get(name).is_none_or(|sizes| sizes.contains(&count)))
        {
            *obstacle = Some(Obstacle::ClusterDown);
        }
    }

    /// A job for several partitions shows the reason of one of them. It is stuck only if that holds for them all.
    fn await_other_partitions(&mut self, limits: &Limits) {
        let is_too_long = |partition| {
            let times = limits.asked.get(&*self.job.own_number).zip(limits.allowed.get(partition));
            times.is_some_and(|(asked, allowed)| asked > allowed)
        };
        let is_too_large =
            |partition| limits.sizes.get(partition).is_some_and(|sizes| !sizes.contains(&self.job.node_count));
        let fits_none = self.partitions.split(',').all(|partition| is_too_long(partition) || is_too_large(partition));
        if let State::Waiting { reason, obstacle } = &mut self.job.state
            && self.partitions.contains(',')
            && state::is_about_a_partition(reason)
            && !fits_none
        {
            *obstacle = None;
        }
    }
}

/// A cluster that is asked for by name may be this one. Its jobs are then listed twice.
fn without_doubles(rows: Vec<Row>) -> Vec<Row> {
    let (named, mut rows): (Vec<Row>, Vec<Row>) = rows.into_iter().partition(|row| row.job.cluster.is_some());
    let here = rows.len();
    for row in named {
        let key = |job: &Job| (job.own_number.clone(), job.submitted, job.origin.clone(), job.directory.clone());
        match rows[..here].iter_mut().find(|known| key(&known.job) == key(&row.job)) {
            Some(known) => known.job.cluster = row.job.cluster,
            None => rows.push(row),
        }
    }
    rows
}

/// Joins the components of a heterogeneous job into one job. Only the first component runs the script and has the
/// output.
fn join(mut rows: Vec<Row>) -> Result<Vec<Job>, (&'static str, String)> {
    let is_revoked = |job: &Job| matches!(&job.state, State::Waiting { reason, .. } if reason == state::REVOKED);
    let is_later_component = |row: &Row| row.leader.is_some_and(|leader| leader != row.job.own_number);
    rows.sort_by_key(|row| (is_later_component(row), is_revoked(&row.job)));
    let (mut jobs, mut places) = (Vec::<Job>::new(), HashMap::<String, usize>::new());
    for row in rows {
        let cluster = row.job.id.split().1.map(|cluster| format!("@{cluster}")).unwrap_or_default();
        let id = row.leader.map_or_else(|| row.job.id.to_string(), |leader| format!("{leader}{cluster}"));
        match places.get(&id).map(|place| &mut jobs[*place]) {
            // In a federation, the cluster that runs a job lists it too.
            Some(_) if is_revoked(&row.job) => {}
            Some(whole) if is_later_component(&row) => {
                whole.state = state::of_both(whole.state.clone(), row.job.state);
                whole.node_count = whole.node_count.saturating_add(row.job.node_count);
                if !row.job.nodes.is_empty() && !whole.nodes.split(',').any(|node| node == row.job.nodes) {
                    whole.nodes = format!("{},{}", whole.nodes, row.job.nodes).trim_start_matches(',').to_owned();
                }
            }
            Some(_) => return Err(("a job is listed twice", id)),
            None if is_later_component(&row) => return Err(("a heterogeneous job lacks its first component", id)),
            None => {
                places.insert(row.job.id.to_string(), jobs.len());
                jobs.push(row.job);
            }
        }
    }
    Ok(jobs)
}

#[cfg(test)]
mod tests {
    use super::{Obstacle, State, read};

    /// Takes a recorded reply, and changes it into one that the test cluster cannot give.
    fn state_with(name: &str, from: &str, to: &str) -> Result<State, String> {
        let recorded = include_str!("../../../tests/data/slurm-26.05/list.txt");
        assert!(recorded.contains(from));
        let jobs = read(recorded.replace(from, to).trim_end()).map_err(|error| error.0)?;
        Ok(jobs.into_iter().find(|job| job.name == name).unwrap().state)
    }

    #[test]
    fn a_job_that_fits_its_partition_waits_for_nodes_that_are_down() {
        let waiting =
            |obstacle| Ok(State::Waiting { reason: "PartitionNodeLimit".to_owned(), obstacle: Some(obstacle) });
        assert_eq!(state_with("too-large", "debug 1-infinite 2", "debug 1-infinite 9"), waiting(Obstacle::ClusterDown));
        assert_eq!(state_with("too-large", "debug 1-infinite 2", "debug 1-2 9"), waiting(Obstacle::Request));
    }

    /// This reply was recorded on a federation of two clusters, for a job that the other cluster ran.
    #[test]
    fn a_revoked_job_ends_as_its_sibling_does() {
        let recorded = include_str!("../../../tests/data/slurm-26.05/federation.txt");
        let [job] = &read(recorded.trim_end()).unwrap()[..] else { panic!() };
        assert_eq!((job.state.exit_code(), &*job.nodes), (Some(3), "far1"));

        let without_sibling: Vec<&str> = recorded.lines().take(2).collect();
        assert_eq!(read(&without_sibling.join("\n")).unwrap()[0].state.name(), "PENDING");
    }

    #[test]
    fn a_state_of_the_future_is_quoted() {
        let error = state_with("special-exit", "SPECIAL_EXIT", "DOZING").unwrap_err();
        assert!(error.starts_with("cannot read the reply of squeue: a job's state is unknown: `1000"), "{error}");
        assert!(error.contains("~|~DOZING~|~"), "{error}");
    }
}

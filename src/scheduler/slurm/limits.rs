//! The time limits of partitions. `sbatch --test-only` accepts any time, so they are checked here.

use crate::scheduler::interface::Unreadable;

pub const QUERY: &str = "unset ${!SINFO_*}; command sinfo -h -a -o '%P %l'";

/// Prints a line for each QOS that may exceed a partition's time limit. Without accounting there is no QOS.
pub const QOS_QUERY: &str = r#"if flags=$(command sacctmgr -n -P show qos format=name,flags 2>&1); then
    command sed -n 's/^\([^|]*\)|.*PartitionTimeLimit.*/\1 lifts/p' <<<"$flags"
elif [[ $(command scontrol show config) == *accounting_storage/slurmdbd* ]]; then
    echo '* unknown'
fi"#;

/// Whether one of the QOS in the list `names` lifts the limit, by the reply to [`QOS_QUERY`].
pub fn is_lifted(names: &str, reply: &str) -> Result<bool, Unreadable> {
    if reply.lines().any(|line| line.trim() == "* unknown") {
        return Err(Unreadable("`sacctmgr` does not say whether the QOS lifts the partition's time limit".to_owned()));
    }
    let mut lifting = reply.lines().filter_map(|line| line.trim().strip_suffix(" lifts"));
    Ok(lifting.any(|qos| names.split(',').any(|name| name.eq_ignore_ascii_case(qos))))
}

/// The partition that `--test-only` names. A site's filter may have chosen it.
pub fn chosen_partition(said: &str) -> Option<&str> {
    said.split_once(" in partition ")?.1.split_whitespace().next()
}

pub struct TimeLimits(Vec<Partition>);

struct Partition {
    name: String,
    is_default: bool,
    /// A time, or `infinite`.
    limit: String,
}

/// Splits a reply of `sinfo` into rows of `N` columns. A reply without rows is an error, because every cluster has a
/// partition.
pub fn rows<const N: usize>(status: i32, reply: &str) -> Result<Vec<[&str; N]>, Unreadable> {
    if status != 0 {
        return Err(Unreadable::complaint(reply));
    }
    // sinfo may warn of the cluster's configuration, and still answer.
    let lines = reply.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("sinfo: "));
    let row = |line| <[&str; N]>::try_from(Vec::from_iter(str::split(line, ' '))).map_err(|_| line);
    match lines.map(row).collect::<Result<Vec<_>, _>>() {
        Ok(rows) if rows.is_empty() => Err(Unreadable::reply_of("sinfo", reply)),
        rows => rows.map_err(|line| Unreadable::reply_of("sinfo", line)),
    }
}

impl TimeLimits {
    /// Reads the reply to [`QUERY`].
    pub fn read(status: i32, reply: &str) -> Result<Self, Unreadable> {
        let partition = |[name, limit]: [&str; 2]| {
            if limit != "infinite" && seconds(limit).is_none() {
                return Err(Unreadable::reply_of("sinfo", &format!("{name} {limit}")));
            }
            let is_default = name.ends_with('*');
            Ok(Partition { name: name.trim_end_matches('*').to_owned(), is_default, limit: limit.to_owned() })
        };
        rows(status, reply)?.into_iter().map(partition).collect::<Result<_, _>>().map(Self)
    }

    /// Each partition, and its limit in seconds.
    pub fn each(&self) -> impl Iterator<Item = (&str, Option<u64>)> {
        self.0.iter().map(|partition| (partition.name.as_str(), seconds(&partition.limit)))
    }

    pub fn default_partition(&self) -> Option<&str> {
        self.0.iter().find(|partition| partition.is_default).map(|partition| &*partition.name)
    }

    /// Returns an error message if the job's time is over the limit of every partition that it may run in. `option`
    /// looks up the value of one of the job's options. The caller must ask [`is_lifted`] of a job with a QOS.
    pub fn objection<'a>(&self, option: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
        let time = option("time")?;
        let is_meant = |partition: &&Partition| match option("partition") {
            Some(list) => list.split(',').any(|name| name == partition.name),
            None => partition.is_default,
        };
        let Partition { name, limit, .. } =
            self.0.iter().filter(is_meant).max_by_key(|partition| seconds(&partition.limit).unwrap_or(u64::MAX))?;
        (seconds(time)? > seconds(limit)?)
            .then(|| format!("the time {time} is over the limit of {limit} in partition `{name}`"))
    }
}

/// Reads a time in one of Slurm's forms: `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`.
pub fn seconds(time: &str) -> Option<u64> {
    let (days, clock) = time.split_once('-').map_or((None, time), |(days, clock)| (Some(days), clock));
    let parts: Vec<u64> =
        clock.split(':').map(|part| part.parse::<u32>().ok().map(u64::from)).collect::<Option<_>>()?;
    let units: &[u64] = if days.is_some() || parts.len() == 3 { &[3600, 60, 1] } else { &[60, 1] };
    let days = u64::from(days.unwrap_or("0").parse::<u32>().ok()?);
    (parts.len() <= units.len())
        .then(|| days * 86_400 + parts.iter().zip(units).map(|(part, unit)| part * unit).sum::<u64>())
}

#[cfg(test)]
mod tests {
    use super::{TimeLimits, seconds};

    #[test]
    fn every_form_of_time_is_read() {
        let times = ["5", "5:30", "1:02:03", "1-2", "1-2:03", "1-2:03:04", "infinite", "1:2:3:4"];
        assert_eq!(
            times.map(seconds),
            [Some(300), Some(330), Some(3723), Some(93_600), Some(93_780), Some(93_784), None, None]
        );
    }

    #[test]
    fn a_reply_that_is_empty_or_garbled_is_an_error() {
        let error = |reply| TimeLimits::read(0, reply).err().map(|error| error.0);
        assert_eq!(error("sinfo: warning: an old setting\ndebug* 30:00\n"), None);
        assert_eq!(error("").unwrap(), "`sinfo` printed nothing");
        assert_eq!(error("debug* 30:00\ngpu").unwrap(), "the reply of `sinfo` cannot be read: gpu");
        assert_eq!(error("debug* 30:").unwrap(), "the reply of `sinfo` cannot be read: debug* 30:");
    }
}

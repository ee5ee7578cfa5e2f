//! What a batch script or a scheduler command asks for.

/// Lists each partition's time limit, for [`over_time_limit`]. `sbatch --test-only` accepts any time.
pub const TIME_LIMITS: &str = "unset ${!SINFO_*}; command sinfo -h -a -o '%P %l'";

/// The words of the `#SBATCH` or `#PBS` lines that count: those before the first command.
pub fn directives(script: &str, prefix: &str) -> Vec<String> {
    let head = script.lines().take_while(|line| line.trim().is_empty() || line.trim_start().starts_with('#'));
    head.filter_map(|line| shlex::split(line.strip_prefix(prefix)?)).flatten().collect()
}

/// The last value of a Slurm option, written as `-t 5`, `-t5`, `--time 5` or `--time=5`.
pub fn value_of<'a>(words: &'a [String], short: &str, long: &str) -> Option<&'a str> {
    let value_at = |(index, word): (usize, &'a String)| match word.strip_prefix(long).or(word.strip_prefix(short))? {
        "" => words.get(index + 1).map(String::as_str),
        value if word.starts_with("--") => value.strip_prefix('='),
        value => Some(value),
    };
    words.iter().enumerate().rev().find_map(value_at)
}

/// The least number of nodes that a Slurm or PBS script asks for.
pub fn node_count(script: &str) -> Option<u32> {
    let leading = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let slurm = value_of(&directives(script, "#SBATCH"), "-N", "--nodes").and_then(leading);
    let resources = directives(script, "#PBS");
    slurm.or_else(|| {
        resources.iter().flat_map(|word| word.split(',')).find_map(|resource| leading(resource.strip_prefix("nodes=")?))
    })
}

/// Slurm's `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` and `D-H:M:S`.
pub fn seconds(time: &str) -> Option<u64> {
    let (days, clock) = time.split_once('-').map_or((None, time), |(days, clock)| (Some(days), clock));
    let parts: Vec<u64> =
        clock.split(':').map(|part| part.parse::<u32>().ok().map(u64::from)).collect::<Option<_>>()?;
    let units: &[u64] = if days.is_some() || parts.len() == 3 { &[3600, 60, 1] } else { &[60, 1] };
    let days = u64::from(days.unwrap_or("0").parse::<u32>().ok()?);
    (parts.len() <= units.len())
        .then(|| days * 86_400 + parts.iter().zip(units).map(|(part, unit)| part * unit).sum::<u64>())
}

/// Why no partition that the options name allows their time, given the reply to [`TIME_LIMITS`].
pub fn over_time_limit(options: &[String], limits: &str) -> Option<String> {
    let time = value_of(options, "-t", "--time")?;
    // A QOS may be allowed to pass its partition's limit.
    if value_of(options, "-q", "--qos").is_some() {
        return None;
    }
    let named = value_of(options, "-p", "--partition");
    let is_meant = |partition: &str| match named {
        Some(list) => list.split(',').any(|name| name == partition.trim_end_matches('*')),
        None => partition.ends_with('*'),
    };
    let meant = limits.lines().filter_map(|line| line.split_once(' ')).filter(|(partition, _)| is_meant(partition));
    let (partition, limit) = meant.max_by_key(|(_, limit)| seconds(limit).unwrap_or(u64::MAX))?;
    (seconds(time)? > seconds(limit)?).then(|| {
        format!("the time {time} is over the limit of {limit} in partition `{}`", partition.trim_end_matches('*'))
    })
}

#[cfg(test)]
mod tests {
    use super::{directives, node_count, over_time_limit, seconds};

    #[test]
    fn every_form_of_time_is_read() {
        let times = ["5", "5:30", "1:02:03", "1-2", "1-2:03", "1-2:03:04", "infinite", "1:2:3:4"];
        assert_eq!(
            times.map(seconds),
            [Some(300), Some(330), Some(3723), Some(93_600), Some(93_780), Some(93_784), None, None]
        );
    }

    #[test]
    fn directives_end_at_the_first_command() {
        assert_eq!(
            node_count("#!/bin/bash\n#SBATCH -N2 # two\n\n#SBATCH --nodes=8-16\ndate\n#SBATCH -N 99\n"),
            Some(8)
        );
        assert_eq!(node_count("#PBS -l walltime=1:00,nodes=6:ppn=2\n"), Some(6));
    }

    #[test]
    fn a_time_is_held_against_the_partition_that_it_would_run_in() {
        let over =
            |line: &str| over_time_limit(&directives(line, "#SBATCH"), "debug* 30:00\ngpu 1:00:00\nlong infinite\n");
        assert_eq!(over("#SBATCH -t 45").unwrap(), "the time 45 is over the limit of 30:00 in partition `debug`");
        assert_eq!(over("#SBATCH --time=45 -p debug,gpu --time-min=99"), None);
        assert_eq!(over("#SBATCH -t 9-0 -plong"), None);
    }
}

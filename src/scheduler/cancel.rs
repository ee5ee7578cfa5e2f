//! Works out which jobs a `scancel` or `qdel` command would cancel.

use super::JobId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Aim {
    /// The command only prints help.
    Nothing,
    /// The command names these jobs. Any filters beside the ids can only leave some of them out.
    Jobs(Vec<JobId>),
    /// The command names no job, and cancels all jobs that match its filters.
    Matching { name: Option<String>, user: Option<String> },
    /// The command has filters for another cluster, or arguments that are not job ids.
    Unclear,
}

/// `words` are the program's name and its arguments.
pub fn aim_of(words: &[String]) -> Aim {
    let is_slurm = words.first().is_some_and(|program| program == "scancel");
    let takes_value = |option: &str| match option.strip_prefix("--") {
        Some(long) => {
            let valued = [
                "account",
                "clusters",
                "jobname",
                "name",
                "nodelist",
                "partition",
                "qos",
                "reservation",
                "sibling",
                "signal",
                "state",
                "user",
                "wckey",
            ];
            valued.iter().any(|name| name.starts_with(long))
        }
        None => option[1..].contains(|letter| if is_slurm { "AMnpqRstuw" } else { "bmtW" }.contains(letter)),
    };
    let (mut ids, mut name, mut user, mut has_filter) = (Vec::new(), None, None, false);
    let mut cluster = None;
    let mut arguments = words.iter().skip(1).map(String::as_str);
    while let Some(word) = arguments.next() {
        if !word.starts_with('-') {
            let listed: Vec<&str> = if word.contains('[') { vec![word] } else { word.split(',').collect() };
            let Some(listed) = listed.into_iter().map(JobId::new).collect::<Option<Vec<_>>>() else {
                return Aim::Unclear;
            };
            ids.extend(listed);
            continue;
        }
        let (option, attached) = match word.split_once('=') {
            Some((option, value)) if word.starts_with("--") => (option, Some(value)),
            _ if word.starts_with("--") => (word, None),
            _ => word
                .split_at_checked(2)
                .map_or((word, None), |(option, rest)| (option, Some(rest).filter(|rest| !rest.is_empty()))),
        };
        let value = if takes_value(option) { attached.or_else(|| arguments.next()) } else { None };
        has_filter |= value.is_some() || option == "--me";
        match option {
            "--help" | "--usage" | "--version" | "-V" => return Aim::Nothing,
            // When flags are joined, as in `-vu NAME`, we cannot tell which of the next words are values.
            _ if value.is_none() && attached.is_some_and(|flags| !flags.chars().all(|flag| "bfQv".contains(flag))) => {
                return Aim::Unclear;
            }
            _ if option == "-M" || option.starts_with("--cl") => cluster = value,
            "-n" | "--name" | "--jobname" => name = value.map(str::to_owned),
            "-u" | "--user" => user = value.map(str::to_owned),
            _ => {}
        }
    }
    if let Some(cluster) = cluster {
        let ids: Option<Vec<JobId>> = ids.iter().map(|id| JobId::new(&format!("{id}@{cluster}"))).collect();
        return ids.filter(|ids| !ids.is_empty() && !cluster.contains(',')).map_or(Aim::Unclear, Aim::Jobs);
    }
    match (ids.is_empty(), has_filter && is_slurm) {
        (false, _) => Aim::Jobs(ids),
        (true, true) => Aim::Matching { name, user },
        (true, false) if words.len() == 1 => Aim::Nothing,
        (true, false) => Aim::Unclear,
    }
}

/// True if the command sends a signal that the job should survive, for example to make it write a checkpoint.
pub fn only_signals(words: &[String]) -> bool {
    let value_at = |(index, word): (usize, &String)| match word.strip_prefix("--signal").or(word.strip_prefix("-s"))? {
        "" => words.get(index + 1).map(|value| value.to_uppercase()),
        value if word.starts_with("--") => value.strip_prefix('=').map(str::to_uppercase),
        value => Some(value.to_uppercase()),
    };
    let signal = words.iter().enumerate().rev().find_map(value_at);
    signal.is_some_and(|signal| !["KILL", "9", "TERM", "15", "INT", "2"].contains(&signal.trim_start_matches("SIG")))
}

#[cfg(test)]
mod tests {
    use super::{Aim, JobId, aim_of};

    fn aim(command: &str) -> Aim {
        aim_of(&shlex::split(command).unwrap())
    }

    fn jobs(ids: &[&str]) -> Aim {
        Aim::Jobs(ids.iter().map(|id| JobId::new(id).unwrap()).collect())
    }

    #[test]
    fn values_of_options_are_not_taken_for_jobs() {
        assert_eq!(aim("scancel -s 9 --user 1000 7,8 9_[1,2]"), jobs(&["7", "8", "9_[1,2]"]));
        assert_eq!(aim("scancel -M far 7"), jobs(&["7@far"]));
        assert_eq!(aim("qdel -W 30 5.pbshost"), jobs(&["5.pbshost"]));
        assert_eq!(
            aim("scancel -u 1000 --name=demo"),
            Aim::Matching { name: Some("demo".into()), user: Some("1000".into()) }
        );
        assert_eq!(aim("scancel --me"), Aim::Matching { name: None, user: None });
    }

    #[test]
    fn what_cannot_be_pinned_down_is_unclear() {
        for command in
            ["qdel all", "scancel -M other --me", "scancel -vu 1000", "scancel --cluster=x,y 7", "scancel -f"]
        {
            assert_eq!(aim(command), Aim::Unclear, "{command}");
        }
    }
}

//! Jobs that `--clusters` sends to another cluster.

use std::collections::BTreeMap;

use crate::scheduler::interface::JobId;

/// The names after `--clusters` and `-M`, and in the replies `… on cluster NAME` and `ID;NAME`.
pub fn named_in(text: &str) -> Vec<String> {
    let mut lists = Vec::new();
    for line in text.lines().map(str::trim) {
        let parsable = line.split_once(';').filter(|(id, _)| id.parse::<u32>().is_ok()).map(|(_, name)| name);
        let announced = line.split_once("Submitted batch job ").and_then(|(_, rest)| rest.split_once(" on cluster "));
        lists.extend(parsable.or(announced.map(|(_, name)| name)));
        let mut words = line.split_whitespace().filter(|_| line.starts_with("#SBATCH") || line.starts_with("sbatch"));
        words.next();
        // The words after the script are its own.
        while let Some(option) = words.next().filter(|word| word.starts_with('-') || line.starts_with('#')) {
            lists.extend(match option.split_once('=') {
                Some(("--cluster" | "--clusters", list)) => Some(list),
                _ if ["-M", "--cluster", "--clusters"].contains(&option) => words.next(),
                _ => option.strip_prefix("-M"),
            });
        }
    }
    let is_a_name = |name: &&str| {
        !["", "all"].contains(name) && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
    };
    lists.into_iter().flat_map(|list| list.split(',')).filter(is_a_name).map(str::to_lowercase).collect()
}

/// Returns one `scancel` for each cluster.
pub fn cancel(jobs: &[JobId]) -> String {
    let mut commands: BTreeMap<Option<&str>, String> = BTreeMap::new();
    for (id, cluster) in jobs.iter().map(JobId::split) {
        let start = || cluster.map_or("command scancel".to_owned(), |name| format!("command scancel -M '{name}'"));
        *commands.entry(cluster).or_insert_with(start) += &format!(" '{id}'");
    }
    let all: String = commands.values().map(|command| format!("{command} || status=$?; ")).collect();
    format!("unset ${{!SCANCEL_*}} SLURM_CLUSTERS; status=0; {all}(exit $status)")
}

#[cfg(test)]
mod tests {
    use super::named_in;

    #[test]
    fn clusters_are_named_by_options_and_by_replies() {
        let text = "sbatch -Q -Ma job.sh -M no\n#SBATCH --clusters=b,c,all\n#PBS -M me\ncc -MD x\n7;d\nSubmitted batch job 8 on cluster e";
        assert_eq!(named_in(text), ["a", "b", "c", "d", "e"]);
    }
}

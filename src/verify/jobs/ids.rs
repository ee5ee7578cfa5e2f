//! Translates between the job ids printed on a page and those of this run, in later commands and in their output.

use crate::scheduler::announced_ids;
use crate::scheduler::words::takes_job_ids;

/// An id with fewer digits is replaced only where the context shows that it means a job.
const SHORTEST_PLAIN_ID: usize = 4;

#[derive(Default)]
pub struct PageIds {
    /// Pairs of the page's id and the live one. If a page shows the same id for two jobs, the later pair counts.
    pairs: Vec<(String, String)>,
}

impl PageIds {
    /// Pairs the job ids in a command's output on the page with those in its `live` output. Only the run's own jobs
    /// count.
    pub fn learn(&mut self, shown: &str, live: &str, is_ours: impl Fn(&str) -> bool) {
        for (page, own) in
            announced_ids(shown, true).into_iter().zip(announced_ids(live, true)).filter(|(_, id)| is_ours(id))
        {
            self.pairs.push((page.to_owned(), own.to_owned()));
            // PBS adds its server's name.
            let whole = |text: &str, id: &str| {
                text.lines().map(str::trim).find(|line| line.starts_with(id) && !line.contains(' ')).map(str::to_owned)
            };
            self.pairs.extend(whole(shown, page).zip(whole(live, own)).filter(|(whole, _)| whole.contains('.')));
        }
    }

    /// The page's ids for the jobs that these live `outputs` mention.
    pub fn on_page_for(&self, outputs: &[String]) -> impl Iterator<Item = &str> {
        let mentioned = self.pairs.iter().filter(|(_, live)| outputs.iter().any(|output| output.contains(live)));
        mentioned.map(|(page, _)| page.as_str())
    }

    pub fn to_live(&self, command: &str) -> String {
        let pairs: Vec<(&str, &str)> = self.pairs.iter().map(|(page, live)| (page.as_str(), live.as_str())).collect();
        let is_argument = |before: &str| {
            let before = before.rsplit([';', '|', '&', '(', '\n']).next().unwrap_or_default();
            let mut words = before.split_whitespace();
            let lead = words.clone().next_back().unwrap_or_default();
            // In `sbatch -n 12` the number is no job.
            let takes_a_job =
                lead.contains("after") || lead.contains("job") || lead.contains("Job") || ["-j", "-f"].contains(&lead);
            words.any(takes_job_ids) && (takes_a_job || before.ends_with([' ', ',']) && !lead.starts_with('-'))
        };
        replace(command, &pairs, is_argument)
    }

    /// Puts the page's job ids into `output`, which `command` printed.
    pub fn to_page(&self, output: &str, command: &str) -> String {
        let pairs: Vec<(&str, &str)> = self
            .pairs
            .iter()
            .filter(|(page, _)| !page.contains('.'))
            .map(|(page, live)| (live.as_str(), page.as_str()))
            .collect();
        let from_scheduler = command.split([' ', '(']).any(takes_job_ids);
        let leads = |before: &str| {
            let line = before.rsplit('\n').next().unwrap_or_default().trim_end().to_lowercase();
            from_scheduler && line.is_empty()
                || ["job", "allocation", "jobid=", "id:"].iter().any(|word| line.ends_with(word))
        };
        replace(output, &pairs, leads)
    }
}

/// For a short number outside a file name, `means_a_job` decides from the text before it whether it is a job id.
fn replace(text: &str, pairs: &[(&str, &str)], means_a_job: impl Fn(&str) -> bool) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    let starts = text.match_indices(|c: char| c.is_ascii_digit()).map(|(start, _)| start).filter(|_| !pairs.is_empty());
    for start in starts.filter(|start| !text[..*start].ends_with(|c: char| c.is_ascii_digit())) {
        let (before, rest) = text.split_at(start);
        let fits = |(from, _): &&(&str, &str)| {
            let Some(after) = rest.strip_prefix(from).filter(|after| !after.starts_with(|c: char| c.is_ascii_digit()))
            else {
                return false;
            };
            let is_fraction =
                before.strip_suffix('.').is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()));
            !is_fraction && (from.len() >= SHORTEST_PLAIN_ID || is_in_file_name(before, after) || means_a_job(before))
        };
        if let Some((from, to)) = pairs.iter().filter(fits).max_by_key(|(from, _)| from.len()).filter(|_| start >= done)
        {
            replaced.push_str(&text[done..start]);
            replaced.push_str(to);
            done = start + from.len();
        }
    }
    replaced + &text[done..]
}

/// `slurm-12.out`, `slurm-12_3.out`, `12.log` or `job.o12`, but not `gcc-12`, `cuda/12.4` or `test12.c`.
fn is_in_file_name(before: &str, after: &str) -> bool {
    let after =
        after.strip_prefix('_').map_or(after, |task| task.trim_start_matches(|c: char| c.is_ascii_digit() || c == '*'));
    let is_output =
        [".out", ".err", ".log", ".txt", ".stdout", ".stderr", ".*"].iter().any(|ending| after.starts_with(ending));
    is_output && !before.ends_with(char::is_alphabetic) || before.ends_with(".o") || before.ends_with(".e")
}

#[cfg(test)]
mod tests {
    use super::PageIds;

    fn ids(shown: &str, live: &str) -> PageIds {
        let mut ids = PageIds::default();
        ids.learn(shown, live, |id| id != "666");
        ids
    }

    #[test]
    fn a_long_id_is_replaced_wherever_it_is_a_whole_number() {
        let ids = ids("Submitted batch job 530035", "Submitted batch job 100007");
        assert_eq!(
            ids.to_live("cat r-530035.out 5300350 0.530035; echo 530035"),
            "cat r-100007.out 5300350 0.530035; echo 100007"
        );
        assert_eq!(ids.to_page("r-100007.out", "ls"), "r-530035.out");
    }

    #[test]
    fn a_short_id_is_replaced_only_in_scheduler_commands_and_file_names() {
        let ids = ids("12", "100007");
        let command =
            "head -n 12 slurm-12.out a.o12 gcc-12; sbatch -n 12 -d afterok:12 b; squeue -j 12; scancel 12; echo 12";
        let live = "head -n 12 slurm-100007.out a.o100007 gcc-12; sbatch -n 12 -d afterok:100007 b; squeue -j 100007; scancel 100007; echo 12";
        assert_eq!(ids.to_live(command), live);
    }

    #[test]
    fn the_pages_pbs_server_gives_way_to_the_live_one() {
        assert_eq!(
            ids("4711.oak-batch.osc.edu", "9.pbs").to_live("qstat 4711.oak-batch.osc.edu; cat j.o4711"),
            "qstat 9.pbs; cat j.o9"
        );
    }

    #[test]
    fn an_id_that_is_not_the_runs_own_stands_for_nothing() {
        assert_eq!(ids("Submitted batch job 4242", "Submitted batch job 666").to_live("scancel 4242"), "scancel 4242");
    }
}

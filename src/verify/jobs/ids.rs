//! Translates between the job ids printed on a page and those of this run, in later commands and in their output.

use std::cell::LazyCell;

use super::mention::{Mention, Page, has_a_stand_in};
use crate::scheduler::announced_ids;
use crate::scheduler::words::is_scheduler_command;

#[derive(Default)]
pub struct PageIds {
    /// Pairs of the page's id and the live one. If a page shows the same id for two jobs, the later pair counts.
    pairs: Vec<(String, String)>,
}

impl PageIds {
    /// Pairs the job ids in a command's output on the page with those in its `live` output. Only the run's own jobs
    /// count. A command that got its nodes at once announces no job, so its `new` jobs count then.
    pub fn learn(&mut self, shown: &str, live: &str, new: &[&str], is_ours: impl Fn(&str) -> bool) {
        let (on_page, announced) = (announced_ids(shown, true), announced_ids(live, true));
        let is_silent = !announced.iter().any(|id| is_ours(id));
        let (on_page, announced) =
            if is_silent { (announced_ids(shown, false), new.to_vec()) } else { (on_page, announced) };
        for (page, own) in on_page.into_iter().zip(announced).filter(|(_, id)| is_ours(id)) {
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

    /// Puts this run's job ids into a command, a script or a file of the `page`.
    pub fn to_live(&self, text: &str, page: &str) -> String {
        let pairs: Vec<(&str, &str)> = self.pairs.iter().map(|(page, live)| (page.as_str(), live.as_str())).collect();
        let page = Page::new(page);
        // With its server's name, an id can be nothing else.
        replace(text, &pairs, |mention| mention.number.contains('.') || mention.is_used(&page))
    }

    /// Puts the `page`'s job ids into the `output` of a `command`. The page has `shown` in its place.
    pub fn to_page(&self, output: &str, command: &str, shown: &[&str], page: &str) -> String {
        let pairs = self.pairs.iter().filter(|(page, _)| !page.contains('.'));
        let pairs: Vec<(&str, &str)> = pairs.map(|(page, live)| (live.as_str(), page.as_str())).collect();
        let from_scheduler = LazyCell::new(|| command.split([' ', '(']).any(is_scheduler_command));
        let is_about_a_job = LazyCell::new(|| {
            has_a_stand_in(command)
                || self.to_live(command, page) != command
                || pairs.iter().any(|(_, id)| id.len() > 2 && shown.iter().any(|line| line.contains(id)))
        });
        let page = Page::new(page);
        replace(output, &pairs, |mention| {
            let is_first = mention.before.trim().is_empty();
            mention.is_named(&page)
                || (mention.is_rare() || is_first) && *from_scheduler
                || (mention.is_rare() || is_first && mention.after.is_empty()) && *is_about_a_job
        })
    }
}

fn replace(text: &str, pairs: &[(&str, &str)], means_a_job: impl Fn(Mention) -> bool) -> String {
    let (mut replaced, mut done) = (String::new(), 0);
    let starts = text.match_indices(|c: char| c.is_ascii_digit()).map(|(start, _)| start).filter(|_| !pairs.is_empty());
    for start in starts.filter(|start| !text[..*start].ends_with(|c: char| c.is_ascii_digit())) {
        let (before, rest) = text.split_at(start);
        let fits = |(from, _): &&(&str, &str)| {
            let is_whole =
                rest.strip_prefix(from).is_some_and(|after| !after.starts_with(|c: char| c.is_ascii_digit()));
            let is_fraction =
                before.strip_suffix('.').is_some_and(|whole| whole.ends_with(|c: char| c.is_ascii_digit()));
            is_whole && !is_fraction && means_a_job(Mention::at(text, start, from.len()))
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

#[cfg(test)]
mod tests {
    use super::PageIds;

    const PAGE: &str = "#SBATCH -o logs/%x-%j.log\nmkdir results/$SLURM_JOB_ID $SCRATCH/${SLURM_JOB_ID}\ncp ../in-@.dat .\n\
                        Submitted batch job @\n$ scancel $first\n$ seq $n\n$ for j in 1; do seff \"$j\"; done";

    fn ids(shown: &str, live: &str) -> PageIds {
        let mut ids = PageIds::default();
        ids.learn(shown, live, &[], |id| id != "666");
        ids
    }

    /// In each text, `@` stands for the page's `id`, and must become `live`.
    #[track_caller]
    fn check(id: &str, live: &str, texts: &[&str]) {
        let (ids, page) = (ids(id, "100007"), PAGE.replace('@', id));
        let is_wrong = |text: &&&str| ids.to_live(&text.replace('@', id), &page) != text.replace('@', live);
        assert_eq!(Vec::from_iter(texts.iter().filter(is_wrong)), [&""; 0], "for the id {id}");
    }

    #[test]
    fn an_id_of_any_length_is_replaced_where_it_means_the_job() {
        let texts = [
            "squeue -j @; squeue -j7,@ -h; sacct --jobs=@.batch; sstat -j@",
            "scancel -v @ @_3; scontrol show job @; scontrol hold \"@\"; seff @; qstat -f @; /usr/bin/qdel @",
            "ssh gw 'scancel \\\n  @'",
            "scontrol update JobId=@; srun --jobid @ hostname",
            "sbatch -d afterok:7:@,afterany:@ b; sbatch --dependency=@ b; qsub -W depend=afterok:@ b",
            "#!/bin/bash\n#SBATCH -d @",
            "cat slurm-@.out slurm-@_*.out a.sh.o@ logs/demo-@.log",
            "cd results/@; echo $SCRATCH/@/x",
            "JOB=@; export jid2=\"@\"; job_id = @; id=@",
            "first=@; for j in 7 @; do seff $j; done",
        ];
        ["12", "12345"].iter().for_each(|id| check(id, "100007", &texts));
    }

    #[test]
    fn a_long_id_is_also_replaced_in_any_new_path_and_for_a_sites_tools() {
        let texts =
            ["cd @", "ls run_@", "./plot /scratch/me/@ core-@.dat", "jobstats @", "gpustat -j @", "squeue | grep @"];
        check("12345", "100007", &texts);
        check("12", "12", &["cd @", "ls gcc-@ job@.sh data-@.txt test@.out", "module load cuda/@.4"]);
    }

    #[test]
    fn the_same_number_is_left_alone_elsewhere() {
        let texts = [
            "seq @ | grep -c @; echo @ 0.@ @0 1.e@ {1..@} $((n/@)); sleep @",
            "n=@; NJOBS=@ ./solve --seed @ -n@ @; make -j @; ./job.sh @",
            "sbatch -n @ --mem=@ --array=1-@ job.sh @; sbatch --wrap 'seq @'; srun -n2 ./solve -d @; srun --pty make -j @",
            "squeue -i @ | head -n @; scancel -s @ 7; scontrol update JobId=7 TimeLimit=@",
            "#SBATCH --mem=@\nint n = m-@;\nport: @",
            "ssh -L @:localhost:@ gw; curl http://host/@/a.html; sed s/@/x/ in-@.dat; find . -size @",
        ];
        ["12", "12345"].iter().for_each(|id| check(id, id, &texts));
    }

    #[test]
    fn the_live_id_is_turned_back_only_where_it_means_the_job() {
        for (live, command, output, is_the_job) in [
            ("100007", "ls", "r-@.out", true),
            ("100007", "./report", "Job @ is done", true),
            ("100007", "cat slurm-530035.out", "hello from @", true),
            ("100007", "echo $JOB", "@", true),
            ("100007", "sacct -o State,JobID", "COMPLETED @", true),
            ("100007", "seq 100000 100010", "@", false),
            ("100007", "wc -c data", "@ data", false),
            ("2", "squeue -h", "  @ debug", true),
            ("2", "squeue -h", "7 debug @", false),
        ] {
            let turned = ids("530035", live).to_page(&output.replace('@', live), command, &[], "");
            assert_eq!(turned, output.replace('@', if is_the_job { "530035" } else { live }), "{command}");
        }
    }

    #[test]
    fn the_pages_pbs_server_gives_way_to_the_live_one() {
        assert_eq!(
            ids("4711.oak-batch.osc.edu", "9.pbs").to_live("qstat 4711.oak-batch.osc.edu; cat j.o4711", ""),
            "qstat 9.pbs; cat j.o9"
        );
    }

    #[test]
    fn an_id_that_is_not_the_runs_own_stands_for_nothing() {
        let ids = ids("Submitted batch job 4242", "Submitted batch job 666");
        assert_eq!(ids.to_live("scancel 4242", ""), "scancel 4242");
    }
}

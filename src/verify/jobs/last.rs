//! The placeholders that mean the guide's last job: `<jobid>`, `JOBID` and their usual spellings.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::mention::Mention;
use crate::placeholder::JOB_ID;

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(
        r"(?i)<{JOB_ID}>|\[{JOB_ID}\]|(?:(?-u:\b)|(?<file>\.[oe]))(?<word>(?:your_)?job[-_]?id)(?-u:\b)"
    ))
    .unwrap()
});

/// Without angle brackets such a word is also a heading, a field or a variable. It then counts only where a command
/// takes a job.
pub fn with_last_job(text: &str, number: &str) -> String {
    let replaced = |found: &Captures| {
        let word = found.name("word").unwrap_or(found.get_match());
        let means_a_job = word.as_str().starts_with('<') || Mention::at(text, word.start(), word.len()).is_a_stand_in();
        [found.name("file").map_or("", |signs| signs.as_str()), if means_a_job { number } else { word.as_str() }]
            .concat()
    };
    PLACEHOLDER.replace_all(text, replaced).into_owned()
}

#[cfg(test)]
mod tests {
    use super::with_last_job;

    #[test]
    fn each_spelling_is_the_job_where_a_command_takes_one() {
        for word in ["<jobid>", "<job_id>", "<JOB-ID>", "<your job id>", "<slurm_jobid>", "JOBID", "jobid", "[job_id]"]
        {
            let text = "seff @; squeue -j @; scontrol show job @; cat slurm-@.out a.o@; sacct --jobs=@.batch";
            assert_eq!(with_last_job(&text.replace('@', word), "7"), text.replace('@', "7"));
        }
    }

    #[test]
    fn a_heading_a_field_and_a_variable_stay() {
        for text in [
            "squeue | grep -v JOBID; sacct -o jobid; sacct --format=JobID,State; sacct --format 'state jobid'",
            "JOBID=5; scancel $JOBID ${JOBID}; cat slurm-$JOBID.out jobid.out; echo JOBID",
            "scontrol show jobid 5; scontrol update JobId=5; srun --jobid 5 true; squeue -O jobid",
        ] {
            assert_eq!(with_last_job(text, "7"), text);
        }
    }
}

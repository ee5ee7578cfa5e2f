//! Splits the reply of `qstat -f` into jobs. runbook reads the text format, because both Torque and OpenPBS print it.

use std::collections::HashMap;

use crate::scheduler::interface::{JobId, Unreadable, frame};

/// These attributes hold text from the user or from a log, so their values may contain line breaks.
const FREE_TEXT: [&str; 7] =
    ["variable_list", "submit_arguments", "submit_args", "argument_list", "executable", "sched_hint", "comment"];
/// These attributes must appear only once in a job. A repeat means that two jobs have been merged, or that free text
/// looks like an attribute.
const DECISIVE: [&str; 5] = ["job_state", "exit_status", "substate", "stageout_status", "ctime"];

/// One job's attributes. The names are stored in lower case, because Torque and OpenPBS capitalise them differently.
pub struct Attributes {
    pub id: JobId,
    values: HashMap<String, String>,
}

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(|value| value.trim_end_matches('\n'))
    }

    pub fn require(&self, name: &str) -> Result<&str, Unreadable> {
        self.get(name).ok_or_else(|| frame::unreadable("qstat", &format!("a job has no {name}"), &self.id.to_string()))
    }

    /// `None` if the job does not have the attribute.
    pub fn number<T: std::str::FromStr>(&self, name: &str) -> Result<Option<T>, Unreadable> {
        self.get(name).map(|value| value.parse().map_err(|_| self.unreadable(name))).transpose()
    }

    /// Builds the error for an attribute whose value cannot be read.
    pub fn unreadable(&self, name: &str) -> Unreadable {
        let problem = format!("job {} has an attribute in an unknown form", self.id);
        frame::unreadable("qstat", &problem, &format!("{name} = {}", self.get(name).unwrap_or_default()))
    }

    /// One of the variables that the job was submitted with. OpenPBS puts a backslash before a comma in a value.
    pub fn variable(&self, name: &str) -> Option<String> {
        let list = format!(",{}", self.get("variable_list")?);
        let mut letters = list.split_once(&format!(",{name}="))?.1.chars();
        let mut value = String::new();
        while let Some(letter) = letters.next().filter(|letter| *letter != ',') {
            value.extend(if letter == '\\' { letters.next() } else { Some(letter) });
        }
        Some(value)
    }
}

/// Each job must end with an empty line, as `qstat` prints it.
pub fn read(text: &str) -> Result<Vec<Attributes>, Unreadable> {
    let unreadable = |problem: &str, line: &str| frame::unreadable("qstat", problem, line);
    if !text.is_empty() && !text.ends_with("\n\n") {
        return Err(unreadable("its last job is cut short", text.lines().last().unwrap_or_default()));
    }
    let (mut jobs, mut last) = (Vec::<Attributes>::new(), String::new());
    // Long values are wrapped with a line break and a tab.
    for line in text.replace("\n\t", "").lines().filter(|line| !line.is_empty()) {
        if let Some(id) = line.strip_prefix("Job Id: ") {
            let id = JobId::new(id).ok_or_else(|| unreadable("a job's id is in an unknown form", line))?;
            jobs.push(Attributes { id, values: HashMap::new() });
            last.clear();
            continue;
        }
        // A site's wrapper around qstat may print a notice first. If a job is skipped here by mistake, the caller
        // notices that it is missing.
        let Some(job) = jobs.last_mut() else { continue };
        match (attribute(line), job.values.get_mut(&last)) {
            (Some((name, value)), _) => {
                last = name.to_lowercase();
                if job.values.insert(last.clone(), value.to_owned()).is_some() && DECISIVE.contains(&&*last) {
                    return Err(unreadable(&format!("job {} has an attribute twice", job.id), line));
                }
            }
            (None, Some(value)) if FREE_TEXT.contains(&&*last) => value.extend(["\n", line]),
            (None, _) => return Err(unreadable("a line is in an unknown form", line)),
        }
    }
    Ok(jobs)
}

fn attribute(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.strip_prefix("    ")?.split_once(" =")?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    is_name.then(|| (name, value.strip_prefix(' ').unwrap_or(value)))
}

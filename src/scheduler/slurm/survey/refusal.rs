//! Classifies the reply of `sbatch --test-only`.

use crate::scheduler::interface::Answer;
use crate::scheduler::slurm::limits::chosen_partition;

const OUTAGES: [&str; 5] = [
    "unable to contact slurm controller",
    "socket timed out",
    "zero bytes were",
    "authentication error",
    "temporarily unable",
];

/// These messages mean that nobody could run the job.
const FAULTS: [&str; 14] = [
    "invalid partition",
    "unrecognized",
    "requested node configuration is not available",
    "invalid feature",
    "invalid generic resource",
    "invalid trackable resource",
    "invalid license",
    "invalid job array",
    "invalid --",
    "invalid numeric value",
    "node count specification invalid",
    "more processors requested than permitted",
    "memory specification can not be satisfied",
    "mutually exclusive",
];

/// These messages mean that the job might be accepted from another user, or at another time.
const CIRCUMSTANCES: [&str; 10] = [
    "account",
    "project",
    "qos",
    "permission",
    "not permitted",
    "not available now",
    "down, drained",
    "busy",
    "inactive",
    "disabled",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trial {
    Accepted {
        partition: Option<String>,
    },
    Outage,
    Fault(String),
    Circumstance,
    /// The job was refused for another reason, most likely by one of the site's own rules.
    Refused(String),
}

impl Trial {
    pub fn of(reply: &Answer) -> Self {
        let text = reply.text.to_lowercase();
        let has = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
        // A limit on a single job applies to every user of that QOS.
        let is_over_limit =
            text.lines().any(|line| line.contains("qosmax") && (line.contains("perjob") || line.contains("pernode")));
        match reply.status {
            0 => Self::Accepted { partition: chosen_partition(&reply.text).map(String::from) },
            _ if has(&OUTAGES) => Self::Outage,
            _ if has(&FAULTS) || is_over_limit => Self::Fault(cause(&reply.text)),
            _ if has(&CIRCUMSTANCES) => Self::Circumstance,
            _ => Self::Refused(cause(&reply.text)),
        }
    }
}

fn cause(said: &str) -> String {
    let leads = ["sbatch: ", "error: ", "fatal: ", "allocation failure: "];
    let lines = said.lines().filter(|line| !line.trim().is_empty() && !line.starts_with("Try \""));
    let bare = lines.map(|line| leads.iter().fold(line.trim(), |line, lead| line.strip_prefix(lead).unwrap_or(line)));
    bare.take(3).collect::<Vec<_>>().join("; ")
}

#[cfg(test)]
mod tests {
    use super::{Answer, Trial};

    #[test]
    fn a_refusal_of_the_user_is_no_fault_of_the_page() {
        let trial = |text: &str| Trial::of(&Answer { status: 1, text: format!("allocation failure: {text}\n") });
        assert_eq!(trial("Invalid account or account/partition combination specified"), Trial::Circumstance);
        assert_eq!(trial("Required node not available (down, drained or reserved)"), Trial::Circumstance);
        assert_eq!(trial("Unable to contact slurm controller (connect failure)"), Trial::Outage);
        assert_eq!(trial("Invalid feature specification"), Trial::Fault("Invalid feature specification".to_owned()));
    }
}

//! What belongs to the run, and how a row shows that it is about one of those things.

use super::heading::cells;
use crate::scheduler::printed::{self, Subject};

/// A job or a process.
#[derive(Clone, Debug)]
pub struct Item {
    pub number: String,
    /// A job's name, or a process's command line and its program.
    pub names: Vec<String>,
}

#[derive(Default)]
pub struct OwnedByRun<'a> {
    /// The account's name, in each form that output may have it in.
    pub users: &'a [String],
    pub hosts: &'a [String],
    pub jobs: &'a [Item],
    pub processes: &'a [Item],
}

impl OwnedByRun<'_> {
    pub(super) fn items(&self, subject: Subject) -> &[Item] {
        match subject {
            Subject::Jobs => self.jobs,
            Subject::Processes => self.processes,
            Subject::People | Subject::Sessions => &[],
        }
    }

    pub(super) fn is_user(&self, name: &str) -> bool {
        // Slurm and `ps` end a name in `+` if it is too long for its column.
        let start = name.strip_suffix('+').filter(|start| start.len() > 5);
        self.users.iter().any(|user| user == name || start.is_some_and(|start| user.starts_with(start)))
    }

    /// `key` is a user, or an id such as `12_3.batch`. No login session is the run's.
    pub(super) fn has(&self, subject: Subject, key: &str) -> bool {
        let number = key.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
        subject == Subject::People && self.is_user(key) || self.items(subject).iter().any(|item| item.number == number)
    }

    /// Whether a row in an unknown format has one of the run's ids, or the account's name as its user.
    pub(super) fn is_identified_in(&self, subject: Subject, row: &str) -> bool {
        let mut numbers =
            row.split([' ', '\t', '|', ',', ';']).filter(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        match subject {
            // Any number may equal a process id, and a short one may equal a job id.
            Subject::Processes => numbers.next().is_some_and(|first| {
                let has_name = |item: &Item| item.names.iter().any(|name| row.contains(name)) || self.is_plain(row);
                self.processes.iter().any(|item| item.number == first && has_name(item))
            }),
            Subject::Jobs => {
                let words = row.split(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
                let mut ids = words.filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).enumerate();
                // A job that waits for one of the run's is not the run's.
                let is_dependency = |id: &str| row.split_once("after").is_some_and(|(before, _)| !before.contains(id));
                ids.any(|(place, id)| {
                    self.has(subject, id)
                        && if place == 0 { id.len() > 3 || row.trim_start().starts_with(id) } else { id.len() > 4 }
                        && !is_dependency(id)
                })
            }
            // The user comes after the cluster and the account.
            Subject::People => cells(row)
                .into_iter()
                .take(3)
                .rfind(|cell| cell.contains(char::is_alphabetic))
                .is_some_and(|cell| self.is_user(cell)),
            Subject::Sessions => false,
        }
    }

    /// Whether a row with no id may be about this `item`, and can tell nothing of anyone else.
    pub(super) fn is_named_in(&self, subject: Subject, item: &Item, row: &str, is_the_accounts: bool) -> bool {
        item.names.iter().filter(|name| !name.is_empty()).any(|name| {
            let Some((before, after)) = row.rsplit_once(name.as_str()) else { return false };
            let is_edge = |c: char| " \t|,".contains(c);
            let is_whole = before.chars().next_back().is_none_or(is_edge) && after.chars().next().is_none_or(is_edge);
            let rest = format!("{before} {after}");
            let may_be_an_id = |cell: &str| {
                let digits = cell.split(['_', '.', '[']).next().filter(|digits| digits.parse::<u64>().is_ok());
                digits.is_some_and(|digits| {
                    digits.len() + 1 >= item.number.len() || subject == Subject::Processes && digits == cell
                })
            };
            let is_safe = if subject == Subject::Jobs {
                is_the_accounts || rest.split(is_edge).any(|cell| self.is_user(cell)) || self.is_plain(&rest)
            } else {
                after.trim().is_empty() && self.is_plain(&rest)
            };
            is_whole && is_safe && !rest.split(is_edge).any(may_be_an_id)
        })
    }

    /// Whether a text has only numbers, states, and the run's own user and hosts.
    fn is_plain(&self, text: &str) -> bool {
        text.split([' ', '\t', '|', ',']).all(|cell| {
            let is_state = cell.len() <= 3 && cell.starts_with(char::is_uppercase) || printed::is_state(cell);
            !cell.contains(char::is_alphabetic)
                || is_state
                || self.is_user(cell)
                || self.hosts.iter().any(|host| host == cell)
        })
    }
}

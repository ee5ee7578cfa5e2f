//! Finds the id or the user that a row is about.

use crate::names::is_in;
use crate::scheduler::printed::{self, Subject};

/// The headings of `ps`, `top`, `lsof`, `w` and `nvidia-smi`.
const SYSTEM: &str = "%CPU %MEM ADDR ARGS C CLS CMD COMMAND CP DEVICE ELAPSED ENC DEC EUSER F FB FD FROM GID GPU \
                      GPU_UUID GROUP IDLE JCPU LOGIN@ LWP MEM NAME NI NLWP NODE PCPU PGID PID PPID PR PRI PROCESS_NAME \
                      PSR RES RSS RUSER S SHR SID SIZE SIZE/OFF SM SPID START STARTED STAT STIME SZ TID TIME TIME+ \
                      TPGID TT TTY TYPE UID USED_GPU_MEMORY USED_MEMORY USER VIRT VSZ WCHAN WHAT [MIB]";

pub struct Heading {
    /// What the rows are, and the column that tells whose they are.
    pub key: Option<(Subject, usize)>,
    columns: usize,
}

impl Heading {
    /// Unless a listing `is_expected`, only a heading with a key counts.
    pub fn of(line: &str, is_expected: bool) -> Option<Self> {
        if !is_expected
            && !["ID", "Id", "Job id", "pid,", "USER", "User", "Login"].iter().any(|word| line.contains(word))
        {
            return None;
        }
        let text = line.trim_start_matches(['#', ' ']);
        let names = printed::headings(&text.replace(',', " "));
        let at = |wanted: &str| names.iter().position(|name| is_in(wanted, name));
        let known = names.iter().filter(|name| is_in(SYSTEM, name) || printed::is_heading(name)).count();
        let is_capital =
            |cell: &&str| *cell == "id" || cell.starts_with(|c: char| c.is_uppercase() || "%#(".contains(c));
        let has_capitals = cells(text).iter().filter(|cell| !cell.is_empty()).all(is_capital);
        let of_sessions = at("TTY").and(at("USER")).filter(|_| at("WHAT").is_some());
        let key = (printed::id_column(&names).map(|column| (Subject::Jobs, column)))
            .or(at("PID").map(|column| (Subject::Processes, column)))
            .or(of_sessions.map(|column| (Subject::Sessions, column)))
            .or(printed::user_column(&names).map(|column| (Subject::People, column)));
        let is_of_people = matches!(key, Some((Subject::People, _)));
        let is_heading = known == names.len() || has_capitals && (known * 2 > names.len() || is_of_people);
        // A program may well print the ids of its own processes.
        let is_telling = key.is_some_and(|(subject, _)| {
            names.len() > 1 && (subject != Subject::Processes || at("TTY USER UID CMD COMMAND PROCESS_NAME").is_some())
        });
        (is_heading && known > 0 && (is_expected || is_telling)).then_some(Self { key, columns: names.len() })
    }

    /// Returns `None` if the line is not a row below this heading.
    pub fn key_in<'a>(&self, line: &'a str) -> Option<(Subject, &'a str)> {
        let ((subject, column), cells) = (self.key?, cells(line));
        let is_number = |cell: &&str| cell.starts_with(|c: char| c.is_ascii_digit());
        // A blank cell or a name with a space moves the cells after it. Such a row is then nobody's.
        let has_key = match subject {
            Subject::Jobs | Subject::Processes if column == 0 => cells.first().is_some_and(is_number),
            Subject::Jobs | Subject::Processes => cells.iter().any(is_number),
            Subject::People | Subject::Sessions => line.contains("  ") || line.contains('|'),
        };
        // The columns of a table about people are mostly blank.
        let is_full = if subject == Subject::People { cells.len() > 1 } else { cells.len() * 3 >= self.columns * 2 };
        (has_key && is_full).then(|| (subject, cells.get(column).copied().unwrap_or_default()))
    }
}

/// The id in the first line of a record, whose other lines are indented further.
pub fn record(line: &str) -> Option<(Subject, &str)> {
    let process =
        line.strip_prefix("Process ID  ").map(|rest| (Subject::Processes, rest.trim_start_matches([' ', ':'])));
    printed::record_id(line).map(|id| (Subject::Jobs, id)).or(process)
}

/// The process id in a row at the end of `nvidia-smi`'s output. It stands before the process's type.
pub fn gpu_process(line: &str) -> Option<(Subject, &str)> {
    let cells = Vec::from_iter(line.strip_prefix("| ")?.strip_suffix('|')?.split_whitespace());
    let is_row = |pair: &&[&str]| pair[0].parse::<u32>().is_ok() && is_in("C G M C+G M+C", pair[1]);
    cells
        .first()?
        .parse::<u32>()
        .ok()
        .and(cells.windows(2).skip(1).take(3).find(is_row))
        .map(|pair| (Subject::Processes, pair[0]))
}

/// A table for programs has `|` between its cells, and no padding.
pub fn cells(line: &str) -> Vec<&str> {
    if line.contains('|') && !line.contains("  ") {
        return line.split('|').map(str::trim).collect();
    }
    line.split_whitespace().map(|cell| cell.trim_end_matches(',')).collect()
}

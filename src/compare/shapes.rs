//! Recognises a row of a well-known table that has lost its heading, as after `| grep`.

use std::sync::LazyLock;

use regex::Regex;

use super::expressions::compile;
use crate::scheduler::printed;

/// Each row's form, with its heading. `TTY` stands for the name of a terminal.
const SYSTEM: [(&str, &str); 5] = [
    (
        r"^[^ ]+ +[0-9]+ +[0-9.]+ +[0-9.]+ +[0-9]+ +[0-9]+ +TTY ",
        "USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND",
    ),
    (r"^[^ ]+ +[0-9]+ +[0-9]+ +[0-9]+ +[^ ]+ +TTY +[-0-9:]{8,} ", "UID PID PPID C STIME TTY TIME CMD"),
    (r"^ *[0-9]+ +TTY +[-0-9:]{8,} ", "PID TTY TIME CMD"),
    (r"^ *[0-9]+ +TTY +[A-Z][^ ]* +[0-9]+:[0-9]{2} ", "PID TTY STAT TIME COMMAND"),
    (r"^[^ ]+ +(?:[-+?] +)?(?:pts/[0-9]+|tty[A-Z]*[0-9]+) .*[0-9]:[0-9]{2}", "USER TTY WHAT"),
];

static SHAPES: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    let shape =
        |(row, heading): (&str, _)| (compile(&[&row.replace("TTY", r"(?:\?|pts/[0-9]+|tty[^ ]*)")]).remove(0), heading);
    SYSTEM.into_iter().chain(printed::shapes()).map(shape).collect()
});

pub fn heading_for(row: &str) -> Option<&'static str> {
    // Nearly all other lines are told apart by this, so that the patterns are seldom compiled.
    let has_a_time = || {
        row.as_bytes()
            .windows(3)
            .any(|three| three[1] == b':' && three[0].is_ascii_digit() && three[2].is_ascii_digit())
    };
    let may_be_a_row =
        row.contains(" 0 ") && row.starts_with(|c: char| c.is_ascii_digit()) || row.contains(':') && has_a_time();
    let shapes = (may_be_a_row && row.contains("  ") && row.split_whitespace().nth(3).is_some()).then(|| &*SHAPES)?;
    shapes.iter().find(|(shape, _)| shape.is_match(row)).map(|(_, heading)| *heading)
}

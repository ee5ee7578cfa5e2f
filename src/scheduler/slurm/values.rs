//! The forms of the values that authors often get wrong.

use std::sync::LazyLock;

use regex::Regex;

use crate::names::is_in;
use crate::placeholder::looks_made_up;

const MAIL_TYPES: &str = "NONE BEGIN END FAIL REQUEUE ALL INVALID_DEPEND STAGE_OUT TIME_LIMIT TIME_LIMIT_90 \
                          TIME_LIMIT_80 TIME_LIMIT_50 ARRAY_TASKS";

/// Each row has some options, a pattern for their values, and advice that describes the pattern.
const FORMS: [(&str, &str, &str); 4] = [
    ("time time-min", r"(\d+-)?\d+(:\d+){0,2}", "write minutes, `HH:MM:SS` or `DAYS-HH:MM:SS`"),
    ("mem mem-per-cpu mem-per-gpu tmp", r"(?i)\d+([KMGT]B?)?", "write a whole number, and then K, M, G or T"),
    ("ntasks cpus-per-task ntasks-per-node tasks-per-node", r"(?i)\d+[KM]?", "write a whole number"),
    ("array", r"\[?\d[\d,:-]*\]?(%\d+)?", "write indexes and ranges, such as `1-9,12` or `0-99%10`"),
];

/// If `value` has the wrong form, returns advice on how to write the value of `option`. A value that may be a
/// placeholder is accepted.
pub fn form(option: &str, value: &str) -> Option<&'static str> {
    static PATTERNS: LazyLock<[Regex; 4]> =
        LazyLock::new(|| FORMS.map(|(_, pattern, _)| Regex::new(&format!("^(?:{pattern})$")).unwrap()));
    if option == "mail-type" {
        // Slurm silently ignores an unknown name if the list also has a known one.
        let is_slip = |name: &str| {
            !is_in(MAIL_TYPES, name)
                && (["START", "FINISH", "ABORT", "ERROR", "FAILED", "FAILURE", "DONE"].contains(&name)
                    || MAIL_TYPES.split(' ').any(|known| strsim::damerau_levenshtein(known, name) == 1))
        };
        return value.to_uppercase().split(',').any(is_slip).then_some("use BEGIN, END, FAIL, REQUEUE, ALL or NONE");
    }
    let index = FORMS.iter().position(|(options, ..)| is_in(options, option))?;
    let is_placeholder = !value.starts_with(|c: char| c.is_ascii_digit())
        || option == "array" && value.contains(char::is_alphabetic)
        || value.to_lowercase().contains("mm")
        || looks_made_up(value);
    (!is_placeholder && !PATTERNS[index].is_match(value)).then_some(FORMS[index].2)
}

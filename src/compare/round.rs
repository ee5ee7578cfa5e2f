//! Recognises values that look chosen, and not measured.

use std::sync::LazyLock;

use regex::Regex;

/// A time of whole minutes, as a limit is.
pub fn is_round_time(time: &str) -> bool {
    let is_clock = time.matches(':').count() == 2 && time.chars().all(|c| c.is_ascii_digit() || c == ':' || c == '-');
    is_clock && time.ends_with(":00") && time.contains(|c| ('1'..='9').contains(&c))
        || ["infinite", "UNLIMITED"].contains(&time)
}

/// A whole hour of the day, or a round number for its unit.
pub fn is_round_figure(figure: &str) -> bool {
    static ON_THE_HOUR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[ T_])[0-9]{1,2}:00(?::00)?(?:$|[^:.,0-9])").unwrap());
    if is_round_time(figure) || ON_THE_HOUR.is_match(figure) && figure.contains(|c| ('1'..='9').contains(&c)) {
        return true;
    }
    let (digits, unit) = figure.split_at(figure.find(|c: char| !c.is_ascii_digit()).unwrap_or(figure.len()));
    let Some(number) = digits.parse::<u64>().ok().filter(|number| *number > 0 && !unit.starts_with(['.', ','])) else {
        return false;
    };
    let is_round = number.is_multiple_of(5) && digits.trim_end_matches('0').len() <= 2;
    match unit.trim_start() {
        "min" | "mins" | "minute" | "minutes" | "h" | "hour" | "hours" => true,
        // Programs print a measured time as `3s`.
        "s" if unit == "s" => false,
        "" | "s" | "sec" | "secs" | "second" | "seconds" => is_round || number.is_multiple_of(60),
        "W" | "kW" | "watts" | "Watts" => is_round && number >= 50,
        unit if unit.starts_with("Gb") => is_round || number.is_power_of_two() || number == 56,
        unit => is_round && number >= 100 && (unit.contains('/') || unit.to_lowercase().ends_with("ps")),
    }
}

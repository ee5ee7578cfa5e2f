//! Colours and small phrases. The stream that prints them drops the colours where they are unwanted.

use anstyle::{AnsiColor, Style};

pub const DIM: Style = Style::new().dimmed();
pub const BOLD: Style = Style::new().bold();

/// `text` in the colour of the verdict with this name.
pub fn paint(verdict: &str, text: &str) -> String {
    let style = match verdict {
        "pass" => AnsiColor::Green.on_default(),
        "fail" | "error" | "out-of-date" => AnsiColor::Red.on_default().bold(),
        "drift" | "flaky" | "stale" | "warning" => AnsiColor::Yellow.on_default(),
        "partial" | "checked" | "skip" => AnsiColor::Cyan.on_default(),
        "unavailable" => AnsiColor::Magenta.on_default(),
        _ => DIM,
    };
    format!("{style}{text}{style:#}")
}

pub fn took(seconds: f64) -> String {
    match seconds {
        ..60.0 => format!("{seconds:.1}s"),
        _ => format!("{:.0}m{:02.0}s", (seconds / 60.0).floor(), (seconds % 60.0).floor()),
    }
}

pub fn age(seconds: i64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    match units.into_iter().find(|(size, _)| seconds >= *size) {
        Some((size, unit)) => format!("{} ago", count(usize::try_from(seconds / size).unwrap_or_default(), unit)),
        None => "just now".to_owned(),
    }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

pub fn interruption(signal: u8) -> String {
    let name = signal_hook::low_level::signal_name(signal.into());
    format!("interrupted by {}", name.map_or_else(|| format!("signal {signal}"), str::to_owned))
}

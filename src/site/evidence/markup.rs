//! Small pieces of HTML that steps, summaries and the status page share.

use jiff::Timestamp;

use crate::render::escaped;
use crate::site::url;

/// The width of the terminal in which guides run.
const TERMINAL_COLUMNS: usize = 100;
/// Output of up to this width fits any box that is not on a phone.
const NARROW_COLUMNS: usize = 64;

/// A date, which the browser turns into an age. An age written here would be wrong tomorrow.
pub fn age(time: Timestamp) -> String {
    format!("<time class=\"age\" datetime=\"{time:.0}\">on {}</time>", time.strftime("%Y-%m-%d"))
}

/// Text whose `parts in backticks` become code.
pub fn with_code(text: &str) -> String {
    let is_balanced = text.matches('`').count().is_multiple_of(2);
    let part = |(index, part): (usize, &str)| {
        if index.is_multiple_of(2) { escaped(part) } else { format!("<code>{}</code>", escaped(part)) }
    };
    if is_balanced { text.split('`').enumerate().map(part).collect() } else { escaped(text) }
}

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

/// The end of a URL that opens a guide on one cluster, and perhaps at one step.
pub fn on_cluster(cluster: &str, step: Option<&str>) -> String {
    let fragment = step.map(|id| format!("#{}", escaped(id))).unwrap_or_default();
    format!("?cluster={}{fragment}", url::encode(cluster).replace('+', "%2B"))
}

/// Real output. Wide output states its width, so that the style sheet can make it fit.
pub fn sample(attributes: &str, output: &str) -> String {
    let width = |line: &str| line.chars().fold(0, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 });
    let columns = output.lines().map(width).max().unwrap_or_default().min(TERMINAL_COLUMNS);
    let style = if columns > NARROW_COLUMNS { format!(" style=\"--columns:{columns}\"") } else { String::new() };
    format!("<samp{attributes}{style}>{}</samp>", escaped(output))
}

/// Output in a box of its own. `label` is HTML. Blank output gets no box.
pub fn output_box(attributes: &str, label: &str, output: &str) -> String {
    if output.trim().is_empty() {
        return String::new();
    }
    format!("<div{attributes}><p data-search-exclude>{label}</p><pre>{}</pre></div>", sample("", output.trim_end()))
}

pub fn download_link(url: &str, name: &str, text: &str) -> String {
    format!("<a class=\"download-link\" href=\"{url}\" download=\"{}\" data-search-exclude>{text}</a>", escaped(name))
}

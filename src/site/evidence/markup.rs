//! Small pieces of HTML that steps, summaries and the status page share.

use jiff::Timestamp;

use crate::render::escaped;

/// A date, which the browser turns into an age. An age written here would be wrong tomorrow.
pub fn age(time: Timestamp) -> String {
    format!("<time class=\"age\" datetime=\"{time:.0}\">on {}</time>", time.strftime("%Y-%m-%d"))
}

pub fn download_link(url: &str, name: &str, text: &str) -> String {
    format!("<a class=\"download-link\" href=\"{url}\" download=\"{}\" data-search-exclude>{text}</a>", escaped(name))
}

//! Small pieces of HTML that several kinds of page share.

use jiff::Timestamp;

pub fn escaped(text: &str) -> String {
    let mut html = String::with_capacity(text.len());
    crate::render::escape(text, &mut html);
    html
}

/// A date, which the browser turns into an age. An age written here would be wrong tomorrow.
pub fn age(time: Timestamp) -> String {
    format!("<time class=\"age\" datetime=\"{time:.0}\">on {}</time>", time.strftime("%Y-%m-%d"))
}

pub fn download_link(url: &str, name: &str, text: &str) -> String {
    format!("<a class=\"download\" href=\"{url}\" download=\"{}\" data-search-exclude>{text}</a>", escaped(name))
}

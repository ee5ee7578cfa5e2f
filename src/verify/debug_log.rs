//! The log that `-v` writes to standard error. Each entry passes a redactor that knows the secrets of the whole run.

use std::io::{self, Write};

use tracing::Level;
use tracing_subscriber::fmt::time::uptime;

use crate::output::Redactor;

const LONGEST_ENTRY: usize = 4000;

pub fn start() {
    Redactor::start_the_logs();
    let log = tracing_subscriber::fmt().with_max_level(Level::DEBUG).with_level(false).with_target(false);
    log.with_timer(uptime()).with_writer(|| Entry(Vec::new())).init();
}

struct Entry(Vec<u8>);

impl Write for Entry {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        let text = Redactor::clean_for_the_log(String::from_utf8_lossy(&self.0).trim_end());
        let shown = &text[..text.floor_char_boundary(LONGEST_ENTRY)];
        let more = if shown.len() < text.len() { "…" } else { "" };
        let _ = writeln!(io::stderr().lock(), "{}{more}", shown.replace('\n', "\n    "));
    }
}

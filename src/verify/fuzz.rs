//! The entry point for fuzzing all the code that reads a step's output.

use super::jobs::PageIds;
use crate::compare::{Kind, Names, Rules, agrees};
use crate::output::{ErrorsInOutput, Redactor};

/// `bytes` hold live output, then a NUL, then the output on the page. This checks that any output agrees with itself,
/// and that no secret stays in it.
pub fn output(bytes: &[u8]) {
    const SECRET: &str = "5ecret-value";
    let text = String::from_utf8_lossy(bytes);
    let (live, shown) = text.split_once('\0').unwrap_or((&text, ""));
    let [page, lines] = [shown, live].map(|text| text.lines().map(str::trim_end).collect::<Vec<_>>());
    let mut names = Names::default();
    ["12", "530035"].iter().for_each(|id| names.add_job(id, "node1", Kind::Host));
    for unordered in [false, true] {
        let rules = Rules { unordered, names: Some(&names), ..Rules::default() };
        assert!(agrees(&lines, &lines, rules));
        let _ = (agrees(&page, &lines, rules), agrees(&page, &lines, Rules { exact: true, ..rules }));
    }
    let mut ids = PageIds::default();
    ids.learn(shown, live, &[], |_| true);
    let _ = (ids.to_live(shown, &text), ids.to_page(live, shown, &page, &text));
    ErrorsInOutput::default().scan(live);
    let mut redactor = Redactor::default();
    redactor.learn("A_TOKEN", SECRET);
    redactor.show_as(page.first().unwrap_or(&""), "<filled>");
    assert!(!redactor.clean(&live.replace('S', SECRET)).contains(SECRET));
}

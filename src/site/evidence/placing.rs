//! Puts each notice below the line of the page that it is about.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::spots::{Spot, spots};

const MARK: [&str; 2] = ["<span class=\"runbook-false\">", "</span>"];

/// How many lines on each side of a line help to tell it from others.
const NEIGHBOURS: usize = 2;

/// What a page says at one of its lines.
#[derive(Serialize, Deserialize)]
pub struct Notice {
    pub(super) html: String,
    /// The words of that line in the page's source.
    words: Vec<String>,
    /// How many lines before it, and how many after it, have the same words.
    twins: [usize; 2],
    /// The words of the lines before it, and of those after it.
    context: [Vec<String>; 2],
    /// What to underline there, as HTML.
    pub(super) names: Vec<String>,
    /// The HTML that leads to it from the top of the page. It is taken out if the page does not show the line.
    pub(super) link: String,
    pub(super) reach: Reach,
    /// The HTML that goes before the table that it is about.
    pub(super) above: String,
}

/// What a notice is about.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reach {
    Line,
    /// The paragraph or the table that has the line.
    Block,
    Table,
}

impl Notice {
    /// `line` is what readers see of the line with this `index` in `source`.
    pub(super) fn at(source: &str, index: usize, line: &str, html: String) -> Self {
        let lines = Vec::from_iter(source.lines());
        let (before, after) = (&lines[..index.min(lines.len())], lines.get(index + 1..).unwrap_or_default());
        let is_twin = |other: &str| words(line).all(|word| other.contains(word)) && words(other).eq(words(line));
        let twins = |lines: &[&str]| lines.iter().filter(|other| is_twin(other)).count();
        Self {
            html,
            words: words(line).map(str::to_owned).collect(),
            twins: [twins(before), twins(after)],
            context: [nearest_words(before.iter().rev()), nearest_words(after.iter())],
            names: Vec::new(),
            link: String::new(),
            reach: Reach::Line,
            above: String::new(),
        }
    }

    /// The spot that has most of the line's words. A line that only includes a file has none of what readers see, so
    /// a name is then enough.
    fn spot<'s>(&self, spots: &'s [Spot]) -> Option<&'s Spot> {
        let likeness = |spot: &Spot| {
            let shared = self.words.iter().filter(|word| has_word(spot, word)).count();
            let is_whole = shared == self.words.len() && words(&spot.text).eq(self.words.iter().map(String::as_str));
            let is_named = self.names.iter().any(|name| find(&spot.text, name).is_some());
            // A verdict must not stand by other words than those that it is about.
            let is_enough = match self.reach {
                Reach::Line => 2 * shared >= self.words.len(),
                Reach::Table if spot.table.is_none() => return (0, false, false),
                Reach::Block | Reach::Table => 5 * shared >= 4 * self.words.len(),
            };
            (if is_enough { shared } else { 0 }, is_whole, is_named)
        };
        let likenesses: Vec<_> = spots.iter().map(likeness).collect();
        let best = likenesses.iter().max().filter(|best| **best > (0, false, false))?;
        let equals = Vec::from_iter((0..spots.len()).filter(|place| likenesses[*place] == *best));
        let [before, after] = self.twins;
        if equals.len().checked_sub(1) == before.checked_add(after) {
            return Some(&spots[equals[before]]);
        }
        // The page shows the line more or less often than its source has it, so only its neighbours can tell.
        let fit = |place: &usize| {
            let sides = [
                &spots[place.saturating_sub(NEIGHBOURS)..=*place],
                &spots[*place..spots.len().min(place + NEIGHBOURS + 1)],
            ];
            let found = |(context, side): (&Vec<String>, &[Spot])| {
                context.iter().filter(|word| side.iter().any(|spot| has_word(spot, word))).count()
            };
            Reverse(self.context.iter().zip(sides).map(found).sum::<usize>())
        };
        equals.into_iter().min_by_key(fit).map(|place| &spots[place])
    }
}

fn nearest_words<'a>(lines: impl Iterator<Item = &'a &'a str>) -> Vec<String> {
    let with_words = lines.filter(|line| words(line).next().is_some());
    with_words.take(NEIGHBOURS).flat_map(|line| words(line)).map(str::to_owned).collect()
}

/// The HTML of a page, with its notices.
pub fn place(page: String, notices: &[Notice]) -> String {
    if notices.is_empty() {
        return page;
    }
    let spots = spots(&page);
    let (mut insertions, mut dead_links) = (Vec::new(), Vec::new());
    for notice in notices {
        let Some(spot) = notice.spot(&spots) else {
            dead_links.extend(Some(&notice.link).filter(|link| !link.is_empty()));
            continue;
        };
        for name in &notice.names {
            let pieces = find(&spot.text, name).map(|start| spot.pieces_of(start..start + name.len()));
            let of_text = pieces.into_iter().flatten().filter(|piece| !page[piece.start..].starts_with('<'));
            insertions.extend(of_text.flat_map(|piece| [(piece.start, MARK[0].into()), (piece.end, MARK[1].into())]));
        }
        if let Some(table) = spot.table.as_ref().filter(|_| notice.reach != Reach::Line) {
            insertions.extend([(table.start, notice.above.clone()), (table.end, notice.html.clone())]);
            continue;
        }
        let as_row = |columns| format!("<tr class=\"runbook-row\"><td colspan=\"{columns}\">{}</td></tr>", notice.html);
        insertions.push((spot.below, spot.columns.map_or_else(|| notice.html.clone(), as_row)));
    }
    insertions.sort_by_key(|(at, html): &(usize, String)| (*at, html != MARK[1]));
    let (mut placed, mut written) = (String::new(), 0);
    for (at, html) in &insertions {
        placed.extend([&page[written..*at], html]);
        written = *at;
    }
    dead_links.into_iter().fold(placed + &page[written..], |page, link| page.replace(link, ""))
}

/// Mark-up and character references fall away, so a line of source has the words of its HTML.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|c: char| !c.is_alphanumeric() && c != '&' && c != '#');
    parts.filter_map(|part| part.split('&').next()).flat_map(|part| part.split('#')).filter(|word| !word.is_empty())
}

fn has_word(spot: &Spot, word: &str) -> bool {
    [&spot.text, &spot.links].iter().any(|text| text.contains(word) && words(text).any(|own| own == word))
}

/// Where `name` stands in `text`, and is not a part of a longer name.
fn find(text: &str, name: &str) -> Option<usize> {
    let continues = |c: char| c.is_alphanumeric() || "_-&".contains(c);
    let is_whole = |start: &usize| {
        !text[..*start].ends_with(continues) && !text[start + name.len()..].starts_with(|c| c != '&' && continues(c))
    };
    text.match_indices(name).map(|(start, _)| start).find(is_whole).filter(|_| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::proptest;

    use super::{MARK, Notice, place};

    /// The notice is `!`, about the line of `source` that starts with `@`, or else its first. Underlined text stands in
    /// brackets.
    fn placed(source: &str, name: &str, html: &str) -> String {
        let index = source.lines().position(|line| line.starts_with('@')).unwrap_or_default();
        let notice = Notice::at(source, index, source.lines().nth(index).unwrap(), "!".to_owned());
        let notice = Notice { names: vec![name.to_owned()], link: "<a>link</a>".to_owned(), ..notice };
        let marked = regex::Regex::new(&format!("{}([^<]*){}", MARK[0], MARK[1])).unwrap();
        marked.replace_all(&place(html.to_owned(), &[notice]), "[$1]").into_owned()
    }

    #[test]
    fn a_notice_goes_below_the_whole_frame_of_the_block_that_has_its_line() {
        let block = |line: &str| {
            format!("<div class=\"highlight-sh\"><div class=\"highlight\"><pre>ls\n{line}\n</pre></div></div>")
        };
        let html = block("ml a/1 b") + &block("ml a/<i>1</i>") + &block("ml a/1");
        let expected = block("ml a/1 b") + &block("ml [a/]<i>[1]</i>") + "!" + &block("ml a/1");
        assert_eq!(placed("ml a/1 b\n@ml a/1\nml a/1", "a/1", &html), expected);
        let expected = block("ml a/1 b") + &block("ml a/<i>1</i>") + &block("ml [a/1]") + "!";
        assert_eq!(placed("ml a/1 b\n$ ml a/1\n@ml a/1", "a/1", &html), expected);
    }

    #[test]
    fn a_notice_follows_a_paragraph_a_row_or_the_text_of_an_item() {
        assert_eq!(
            placed(
                "then use `-p gpu` & wait",
                "gpu",
                "<p>No gpu.</p><p>First,\nthen use <code>-p gpu</code> &amp; wait</p>"
            ),
            "<p>No gpu.</p><p>First,\nthen use <code>-p gpu</code> &amp; wait</p>!".replace("-p gpu", "-p [gpu]")
        );
        assert_eq!(
            placed("| gpu | 2 |", "gpu", "<tr><td><p>gpu</p></td><td>2</td></tr><tr><td>gpu-big</td><td>2</td></tr>"),
            "<tr><td><p>[gpu]</p></td><td>2</td></tr><tr class=\"runbook-row\"><td colspan=\"2\">!</td></tr>\
             <tr><td>gpu-big</td><td>2</td></tr>"
        );
        assert_eq!(
            placed(
                "- [Portal](https://a.org/x)",
                "",
                "<li><a href=\"https://a.org/x\">Portal</a><ul><li>b</li></ul></li>"
            ),
            "<li><a href=\"https://a.org/x\">Portal</a>!<ul><li>b</li></ul></li>"
        );
    }

    #[test]
    fn a_cell_on_a_line_of_its_own_is_found_by_its_neighbours() {
        let (above, row) =
            ("<pre>ml a/1</pre><p>See a/1.</p><tr><th>Name</th></tr>", "<tr><td>a/1</td><td>FFT</td></tr>");
        let notice = "<tr class=\"runbook-row\"><td colspan=\"2\">!</td></tr>";
        let source = "ml a/1\n\nSee a/1.\n\n* - Name\n@ - a/1\n  - FFT";
        assert_eq!(placed(source, "", &[above, row].concat()), [above, row, notice].concat());
    }

    #[test]
    fn an_included_claim_is_found_by_its_name_and_a_hidden_one_loses_its_link() {
        assert_eq!(placed("--8<-- \"part.sh\"", "a/1", "<pre>ml a/1</pre>"), "<pre>ml [a/1]</pre>!");
        let summary = "<div data-search-exclude>ml a/1 <a>link</a></div><p>Other words</p>";
        assert_eq!(placed("ml a/1", "a/1", summary), summary.replace("<a>link</a>", ""));
    }

    proptest! {
        #[test]
        fn any_html_takes_a_notice(html in r#"(</?(tr|td|pre|p|b|samp|div class="highlight")>?|&amp;|[<> \naé]){0,30}"#) {
            let without = placed("a é", "a é", &html).replace(['!', '[', ']'], "");
            assert!(without == html || without.contains("runbook-row"));
        }
    }
}

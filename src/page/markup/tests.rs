//! Ordinary words stay readable in the source. The tests of tables show that any others stay text.

use super::{Piece, Within, written};
use crate::page::Format;

fn both(pieces: &[Piece]) -> [String; 2] {
    [Format::Markdown, Format::Rst].map(|format| written(pieces, format, Within::Prose))
}

#[test]
fn ordinary_words_are_written_as_they_are() {
    for text in ["4 × A100", "gcc/12.2_x", "a-b", "C++ (17), R & D: 100%", "1-00:00:00", "/scratch", "-1", "2.5 GB"] {
        assert_eq!(both(&[Piece::Text(text.to_owned())]), [text; 2]);
    }
}

#[test]
fn signs_are_escaped_and_lines_are_joined() {
    assert_eq!(
        both(&[Piece::Text("- {{ a }}\n<b>*|".to_owned())]),
        ["&#45; &#123;&#123; a &#125;&#125; &lt;b>&#42;&#124;", "\\- {\\{ a }} <b>\\*\\|"]
    );
}

#[test]
fn only_the_web_and_other_pages_are_linked() {
    let link = |url: &str| both(&[Piece::Link { text: "Home".to_owned(), url: url.to_owned() }]);
    assert_eq!(
        link("https://a.example/(b)"),
        ["[Home](https://a.example/%28b%29)", "`Home <https://a.example/%28b%29>`__"]
    );
    assert_eq!(link("javascript:alert(1)"), ["Home"; 2]);
    let page = Piece::Page { text: "Jobs".to_owned(), path: "../jobs.md".to_owned() };
    let pieces = [Piece::Code("gcc".to_owned()), Piece::Text(", ".to_owned()), page];
    assert_eq!(both(&pieces), ["`gcc`, [Jobs](../jobs.md)", "``gcc``, :doc:`Jobs <../jobs>`"]);
}

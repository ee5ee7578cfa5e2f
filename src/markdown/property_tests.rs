//! Tests that parsing never panics and that every span is right, whatever a page holds.

use proptest::collection::vec;
use proptest::prelude::{Strategy, proptest};
use proptest::sample::select;

use super::node::nesting;
use super::outline_tests::{dialects, mkdocs, only_fence};
use super::{Block, Document, Fence, Source};

/// Random pages are made from these pieces, which `¦` separates.
const PIECES: &str = "\n¦\n¦\n¦\n\n¦\r\n¦\r¦ ¦  ¦    ¦\t¦> ¦>¦- ¦1. ¦+ ¦```¦\n```\n¦~~~¦````sh¦`¦!!! note¦??? a \"é\"¦=== \"T\"¦\
    <!--¦-->¦<!-- c -->¦<div markdown>¦\n<div markdown a='¦'>¦\n<p>¦</div>¦<pre>¦# ¦---¦|a|b|\n|-|-|\n¦|¦[^a]: ¦[^a]¦[a]: b¦[a]¦](¦)¦*[A]: b¦: ¦A¦é¦**¦~¦\
    \\¦$¦$$¦{#a}¦{{¦}}¦{% raw %}¦{% endraw %}¦{{ 1 }}¦--8<--¦ \"x\"¦;¦/// caption¦///¦:smile:¦++¦http://a.b¦&#1¦[TOC]";

fn soup(most: usize) -> impl Strategy<Value = String> {
    vec(select(PIECES.split('¦').collect::<Vec<_>>()), 0..most).prop_map(|pieces| pieces.concat())
}

fn assert_true_spans(page: &str, fence: &Fence) {
    for signs in [Some(&fence.open), fence.close.as_ref()].into_iter().flatten() {
        let signs = &page[signs.clone()];
        assert!(
            signs.is_empty() || signs.trim_matches('`').is_empty() || signs.trim_matches('~').is_empty(),
            "{signs:?}"
        );
    }
    for line in &fence.lines {
        let typed = &page[line.span.clone()];
        assert!(fence.open.end <= line.span.start || fence.open.is_empty());
        assert!(page[..line.span.start].ends_with(['\n', '\r']) || line.included);
        let is_escaped = typed.contains(";-");
        assert!(line.included || is_escaped || typed.trim_end().ends_with(line.text.trim()), "{typed:?} {line:?}");
    }
}

proptest! {
    #![proptest_config(proptest::test_runner::Config { cases: 4000, ..crate::seeded() })]

    #[test]
    fn any_page_parses_into_balanced_nodes_with_true_spans(page in soup(40)) {
        let source = Source::new("g.md", page.as_str());
        for dialect in dialects() {
            let document = Document::parse(&source, &dialect).unwrap();
            assert_eq!(document.nodes.iter().map(nesting).sum::<isize>(), 0);
            for block in document.blocks() {
                match block {
                    Block::Fence(fence) => assert_true_spans(&page, &fence),
                    Block::Comment { span, .. } => {
                        // Jinja may stand in the middle of a delimiter, and an include may bring the comment.
                        let typed = &page[span];
                        assert!(typed.starts_with("<!--") && typed.ends_with("-->") || typed.contains("{%") || page.contains("-8<-"));
                    }
                    _ => {}
                }
            }
        }
    }

    #[test]
    fn an_escaped_line_reads_back_unchanged(line in soup(6), prefix in select(&["", "  ", "> "][..]), before in select(&["", "{% raw %}\n\n"][..])) {
        let line = format!("{} x", line.replace(['\n', '\r', '`'], ""));
        for line in [line.trim_end_matches(" x"), &line] {
            let written = super::outline_tests::written(&mkdocs(), before, line);
            let fence = only_fence(&format!("{before}{prefix}```\n{prefix}{written}\n{prefix}```\n"), &mkdocs());
            let read: Vec<_> = fence.lines.iter().map(|line| (line.text.as_str(), line.included)).collect();
            assert_eq!(read, [(line, false)]);
        }
    }
}

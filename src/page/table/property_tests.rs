//! Random edits of random tables, of every kind and in every format.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::page::below_tests::{below_first, texts};
use crate::page::drawing_tests::{Style, hostile, lines, page, style};
use crate::page::{Piece, Row};

const WORDS: [&str; 7] = ["a", "12 GB", "é大", "two words", "x_y", "longer than the others", "0"];

fn pieces() -> impl Strategy<Value = Vec<Piece>> {
    let piece = prop_oneof![
        4 => hostile().prop_map(Piece::Text),
        2 => select(&WORDS[..]).prop_map(|word| Piece::Text(word.to_owned())),
        2 => hostile().prop_map(Piece::Code),
        1 => (hostile(), hostile()).prop_map(|(text, url)| Piece::Link { text: text + "x", url: format!("https://x.example/{url}") }),
        1 => hostile().prop_map(|text| Piece::Page { text: text + "x", path: "../a b.md".to_owned() }),
    ];
    prop::collection::vec(piece, 0..3)
}

/// What a reader must see of the pieces.
fn seen(pieces: &[Piece]) -> String {
    let text = |piece: &Piece| match piece {
        Piece::Text(text) => text.replace('\x1b', " "),
        Piece::Code(text) | Piece::Link { text, .. } | Piece::Page { text, .. } => {
            text.replace('\x1b', " ").trim().to_owned()
        }
    };
    Vec::from_iter(pieces.iter().map(text).collect::<String>().split_whitespace()).join(" ")
}

/// Whether an old row goes, which of its cells change, and a new row to follow it.
type Fate = (bool, Vec<Option<Vec<Piece>>>, Option<Vec<Vec<Piece>>>);

fn fate() -> impl Strategy<Value = Fate> {
    let changes = prop::collection::vec(prop::option::weighted(0.3, pieces()), 4);
    (prop::bool::weighted(0.2), changes, prop::option::weighted(0.3, prop::collection::vec(pieces(), 4)))
}

proptest! {
    #[test]
    fn a_table_reads_back_as_the_rows_that_were_asked_for(
        (reader, style) in style(),
        container in 0..3_usize,
        newline in select(&["\n", "\r\n"][..]),
        old in prop::collection::vec(prop::collection::vec(select(&WORDS[..]), 3), 2..5),
        columns in select(&[3, 3, 3, 3, 3, 3, 1, 4][..]),
        rounds in prop::collection::vec((prop::collection::vec(fate(), 9), any::<Index>()), 2),
    ) {
        let [before, table, after] = page(reader, container, lines(reader, style, &old), newline);
        let mut page = reader.parse(&[&*before, &table, &after].concat());
        prop_assert!(style == Style::None || texts(&below_first(&page)) == old, "{}", page.source.text);
        for (fates, kept) in rounds {
            let below = below_first(&page);
            let old = Some(texts(&below)).filter(|old| !old.is_empty()).unwrap_or(vec![Vec::new(); 2]);
            let (mut rows, mut shown) = (Vec::new(), Vec::new());
            for (index, (texts, (goes, changes, new))) in old.iter().zip(&fates).enumerate() {
                let mut add = |from, changes: Vec<Option<&Vec<Piece>>>| {
                    let cell = |column: usize| changes[column].map_or_else(|| texts.get(column).cloned().unwrap_or("h".to_owned()), |pieces| below.markup(pieces));
                    rows.push(Row { from, cells: (0..columns).map(cell).collect() });
                    shown.push(Vec::from_iter(changes.iter().map(|pieces| pieces.map(|pieces| seen(pieces)))));
                };
                if !goes || index == 0 || index == 1 + kept.index(old.len().min(fates.len()) - 1) {
                    add(Some(index), changes.iter().map(Option::as_ref).collect());
                }
                new.iter().for_each(|new| add(None, new.iter().map(Some).collect()));
            }
            let new = page.source.edited(below.table_edits(&page.source, &rows).unwrap()).text;
            let story = format!("\n{}\n{new}", page.source.text);
            prop_assert!(new.starts_with(&before) && new.ends_with(&after), "{story}");
            prop_assert_eq!(new.matches('\n').count(), new.matches(newline).count());
            let is_line = matches!(style, Style::Bars | Style::Padded | Style::Tight | Style::Open);
            for row in rows.iter().skip(1).filter(|row| is_line && row.from.is_some_and(|from| old[from] == row.cells)) {
                let start = below.table.as_ref().unwrap().places[row.from.unwrap()].clone();
                prop_assert!(columns != old[0].len() || new.contains(&page.source.text[start]), "{story}");
            }
            page = reader.parse(&new);
            let below = below_first(&page);
            prop_assert_eq!(texts(&below), Vec::from_iter(rows.iter().map(|row| row.cells.clone())), "{}", story);
            let table = below.table.as_ref().unwrap();
            prop_assert_eq!(table.refusal, None, "{}", story);
            for (cell, shown) in table.rows.iter().zip(shown).flat_map(|(row, shown)| row.iter().zip(shown)) {
                prop_assert_eq!(shown.unwrap_or(cell.plain()), cell.plain(), "{}", cell.text);
            }
            rows.iter_mut().enumerate().for_each(|(index, row)| row.from = Some(index));
            prop_assert_eq!(below.table_edits(&page.source, &rows).unwrap(), []);
        }
    }

    #[test]
    fn a_damaged_table_is_edited_or_refused_without_a_panic(
        (reader, style) in style(),
        container in 0..3_usize,
        old in prop::collection::vec(prop::collection::vec(select(&WORDS[..]), 3), 2..4),
        damage in prop::collection::vec((any::<Index>(), 0..6_usize, hostile()), 1..4),
        text in select(&["", "a", "much longer than before"][..]),
    ) {
        let [before, mut table, after] = page(reader, container, lines(reader, style, &old), "\n");
        for (at, length, signs) in damage {
            let start = table.floor_char_boundary(at.index(table.len() + 1));
            table.replace_range(start..table.floor_char_boundary(start + length), &signs);
        }
        let page = reader.read(&[before, table, after].concat());
        let below = below_first(&page);
        let row = |(index, row): (usize, Vec<String>)| Row { from: (index != 2).then_some(index), cells: vec![text.to_owned(); row.len()] };
        let rows = Vec::from_iter(texts(&below).into_iter().enumerate().map(row));
        for rows in [rows, vec![row((0, vec![String::new(); 7])); 2]] {
            let edits = below.table_edits(&page.source, &rows).unwrap_or_default();
            reader.read(&page.source.edited(edits).text);
        }
    }
}

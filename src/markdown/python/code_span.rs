//! Finds the end of a code span, inside which no other syntax counts.

/// The end of a span is looked for only this far. Otherwise a paragraph full of openings would take quadratic time.
pub const REACH: usize = 4096;

/// Returns the length of the code span that `text` starts with, or of its backticks if nothing closes them.
pub fn code_span_length(text: &str) -> usize {
    let run = |from: usize| text[from..].bytes().take_while(|byte| *byte == b'`').count();
    let (opening, reach) = (run(0), text.floor_char_boundary(REACH));
    let mut position = opening;
    while let Some(found) = text.get(position..reach).and_then(|rest| rest.find('`')) {
        let length = run(position + found);
        position += found + length;
        if length == opening {
            return position;
        }
    }
    opening
}

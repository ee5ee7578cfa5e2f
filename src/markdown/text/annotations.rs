//! Code annotations: a comment such as `# (1)!` in a fence refers to an item of the numbered list below it.

use crate::markdown::node::Node;

const COMMENT_SIGNS: [&str; 6] = ["#", "//", "--", "!", "%", ";"];

/// Gives the class `annotated` to fences that have annotations, and `annotations` to their lists.
pub fn mark_annotated(nodes: &mut [Node], everywhere: bool) {
    for index in 1..nodes.len() {
        if nodes[index].opens("ol")
            && let [Node::Listing(listing), Node::Open(list)] = &mut nodes[index - 1..=index]
            && (everywhere || listing.attributes.has_class("annotate"))
            && listing.fence.lines.iter().any(|line| annotation(&line.text).is_some())
        {
            listing.attributes.add_class("annotated");
            list.attributes.add_class("annotations");
        }
    }
}

/// Returns the code to show of a `line` that ends in an annotation, and the annotation's number.
pub fn annotation(line: &str) -> Option<(&str, usize)> {
    let line = line.trim_end();
    let (before, number) = line.strip_suffix('!').unwrap_or(line).strip_suffix(')')?.rsplit_once('(')?;
    let bare = COMMENT_SIGNS.iter().find_map(|sign| before.trim_end().strip_suffix(sign));
    let is_in_comment = bare.is_some() || (before.ends_with(' ') && before.contains(['#', '/']));
    // With `!`, the comment sign is not shown.
    is_in_comment.then_some((bare.filter(|_| line.ends_with('!')).unwrap_or(before), number.parse().ok()?))
}

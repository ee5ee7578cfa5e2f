//! Writes words so that every builder shows them as they are.

mod markdown;
mod piece;
mod rst;
#[cfg(test)]
mod tests;

use super::Format;
pub use markdown::Within;
pub use piece::{Piece, as_url};

pub fn written(pieces: &[Piece], format: Format, within: Within) -> String {
    let pieces = piece::tidied(pieces);
    if format == Format::Rst { rst::written(&pieces) } else { markdown::written(&pieces, within) }
}

/// The lines that show the picture at `path`.
pub fn image(path: &str, alt: &str, format: Format) -> Vec<String> {
    let alt = piece::tidied(&[Piece::Text(alt.to_owned())]);
    if format != Format::Rst {
        return vec![format!("![{}]({})", markdown::written(&alt, Within::PipeCell), as_url(path))];
    }
    // An option holds no mark-up, and an address loses its spaces unless they are escaped.
    let path = path.replace(char::is_control, "").replace('\\', "\\\\").replace(' ', "\\ ");
    let alt = alt.iter().filter_map(|piece| if let Piece::Text(alt) = piece { Some(alt) } else { None });
    [format!(".. image:: {path}")]
        .into_iter()
        .chain(alt.map(|alt| format!("   :alt: {}", alt.replace('{', "("))))
        .collect()
}

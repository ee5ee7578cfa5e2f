//! Writes TeX as MathML, which browsers draw with no script or download.

use pulldown_latex::config::DisplayMode;
use pulldown_latex::{Parser, ParserError, RenderConfig, Storage};

use super::escape::escape;

/// The TeX parser recurses, and a formula this long is far beyond any real one.
const MOST_GROUPS: usize = 200;
const LONGEST_FORMULA: usize = 20_000;

/// On failure the TeX is shown as it was typed, and the reason is returned.
pub fn write(tex: &str, display: bool, out: &mut String) -> Result<(), String> {
    let mathml = mathml(tex, display);
    match &mathml {
        Ok(mathml) => out.push_str(mathml),
        Err(_) => {
            out.push_str("<code>");
            escape(tex, out);
            out.push_str("</code>");
        }
    }
    mathml.map(drop)
}

fn mathml(tex: &str, display: bool) -> Result<String, String> {
    let depths = tex.bytes().scan(0_usize, |depth, byte| {
        *depth = (*depth + usize::from(byte == b'{')).saturating_sub(usize::from(byte == b'}'));
        Some(*depth)
    });
    if tex.len() > LONGEST_FORMULA || depths.max() > Some(MOST_GROUPS) {
        return Err(format!("it passes the limit of {LONGEST_FORMULA} bytes or {MOST_GROUPS} levels"));
    }
    let storage = Storage::new();
    let first_line = |error: ParserError| error.to_string().lines().next().unwrap_or_default().to_owned();
    let events = Parser::new(tex, &storage).collect::<Result<Vec<_>, _>>().map_err(first_line)?;
    let display_mode = if display { DisplayMode::Block } else { DisplayMode::Inline };
    let mut mathml = String::new();
    let config = RenderConfig { display_mode, ..RenderConfig::default() };
    pulldown_latex::push_mathml(&mut mathml, events.into_iter().map(Ok::<_, ParserError>), config)
        .map_err(|error| error.to_string())?;
    Ok(mathml)
}

//! Turns the colour names of Material for MkDocs into CSS colours.

use crate::markdown::yaml::Yaml;

const COLORS: [(&str, &str); 21] = [
    ("red", "#ef5552"),
    ("pink", "#e92063"),
    ("purple", "#ab47bd"),
    ("deep-purple", "#7e56c2"),
    ("indigo", "#4051b5"),
    ("blue", "#2094f3"),
    ("light-blue", "#02a6f2"),
    ("cyan", "#00bdd6"),
    ("teal", "#009485"),
    ("green", "#4cae4f"),
    ("light-green", "#8bc34b"),
    ("lime", "#cbdc38"),
    ("yellow", "#ffec3d"),
    ("amber", "#ffc105"),
    ("orange", "#ffa724"),
    ("deep-orange", "#ff6e42"),
    ("brown", "#795649"),
    ("grey", "#757575"),
    ("blue-grey", "#546d78"),
    ("black", "#14151a"),
    // With `custom`, the project's own style sheet replaces this colour.
    ("custom", "#4051b5"),
];

/// Returns the primary and the accent colour, each from the first scheme that names it. White gives `None`, because the
/// header is white by default.
pub fn colors(palette: Option<&Yaml>) -> (Option<&'static str>, Option<&'static str>) {
    let color = |role| {
        let name = palette?.items().iter().find_map(|scheme| scheme.text_at(role))?.to_lowercase().replace(' ', "-");
        let known = |name: &str| COLORS.iter().find(|(known, _)| *known == name).map(|(_, color)| *color);
        (name != "white").then(|| known(&name).or(known("custom")))?
    };
    (color("primary"), color("accent"))
}

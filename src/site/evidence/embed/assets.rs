//! The style sheet and the script for evidence in another builder's page. Both are made from the theme's own.

use regex::{Captures, Regex};

const BASE_CSS: &str = include_str!("../../../../themes/default/assets/css/base.css");
const EVIDENCE_CSS: &str = include_str!("../../../../themes/default/assets/css/evidence.css");
const EVIDENCE_JS: &str = include_str!("../../../../themes/default/assets/js/evidence.js");
const SOFTWARE_CSS: &str = include_str!("../../../../themes/default/assets/css/software.css");
const SOFTWARE_JS: &str = include_str!("../../../../themes/default/assets/js/software.js");
const BASE_JS: &str = include_str!("../../../../themes/default/assets/js/base.js");

/// The theme's rules, nested so that they apply only inside the evidence.
pub fn style_sheet() -> String {
    let root = BASE_CSS.split_once(":root {").and_then(|(_, rest)| rest.split_once("\n}")).map_or("", |(root, _)| root);
    // The `--md-` variables belong to the site's own theme, if that is Material.
    let is_own = |line: &&str| line.trim_start().starts_with("--") && !line.trim_start().starts_with("--md-");
    let variables: String = root.split_inclusive('\n').filter(is_own).collect();
    // A site may set any size for `rem`.
    let rem = Regex::new(r"([0-9.]+)rem\b").expect("the pattern is valid");
    let in_pixels = |size: &Captures| format!("{}px", size[1].parse::<f32>().unwrap_or(1.0) * 16.0);
    let rules = format!("{variables}\n{}", EVIDENCE_CSS.replace("article ", "& "));
    let rules = rem.replace_all(&rules, in_pixels);
    format!("{}\n:is(.runbook-evidence, #runbook-evidence) {{\n{rules}}}\n{SOFTWARE_CSS}", include_str!("embed.css"))
}

pub fn script() -> String {
    // These are the same in any page.
    let shared = ["target", "reveal", "element", "async data", "async copy"].into_iter().filter_map(|name| {
        let (body, _) = BASE_JS.split_once(&format!("\n  {name}("))?.1.split_once("\n  },")?;
        Some(format!("  {name}({body}\n  }},\n"))
    });
    let (own, shared) = (include_str!("embed.js"), String::from_iter(shared));
    format!("{{\n{own}\nconst runbook = {{\n  ...embedded,\n{shared}}};\n{EVIDENCE_JS}{SOFTWARE_JS}}}\n")
}

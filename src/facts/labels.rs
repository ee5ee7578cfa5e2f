//! The cells that say what a row or a column is about.

use super::field::spaced;

pub fn says_qos(heading: &str) -> bool {
    [" qos ", " qos name ", " quality of service "].contains(&spaced(heading).as_str())
}

pub fn is_total(cell: &str) -> bool {
    [" total ", " totals ", " sum "].contains(&spaced(cell).as_str())
}

/// A cell may list several names, and have a remark in brackets. With any other words it names none.
pub fn names_in(cell: &str) -> Vec<String> {
    let list = cell.split('(').next().unwrap_or_default().replace('*', "").replace(" and ", ",").replace(" or ", ",");
    // As in `--partition=debug`.
    let list = if list.starts_with('-') {
        list.rsplit(['=', ' ']).find(|word| !word.is_empty()).unwrap_or_default()
    } else {
        &list
    };
    let is_name = |name: &&str| {
        name.starts_with(char::is_alphanumeric)
            && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c))
            && !["total", "all", "any", "other", "others", "none", "default"].contains(&name.to_lowercase().as_str())
    };
    let name = |name: &str| Some(name.trim()).filter(is_name).map(str::to_owned);
    list.split(',').map(name).collect::<Option<_>>().unwrap_or_default()
}

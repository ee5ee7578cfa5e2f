//! Times, sizes and counts, as tables write them.

use std::sync::LazyLock;

use regex::Regex;

/// No time limit.
pub const FOREVER: u64 = u64::MAX;

fn has_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// A cell without its remarks in brackets, in lower case.
pub(super) fn bare(cell: &str) -> String {
    static REMARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\([^)]*\)|[~≈≤]|<=?|up to|max(imum|\.)?:?").unwrap());
    REMARK.replace_all(&cell.to_lowercase(), "").trim().to_owned()
}

/// The seconds that a cell may mean. `02:00` is two hours to some, and two minutes to others. The heading gives the
/// unit of a bare number.
pub fn seconds(cell: &str, heading: &str) -> Vec<u64> {
    static CLOCK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(?:(\d{1,4})-)?(\d{1,5}):(\d\d)(?::(\d\d))?(?: ?h\w*)?$").unwrap());
    static AMOUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r"(\d{1,6}(?:\.\d+)?)[ -]?(w|d|h|m|s)(?:eeks?|ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?\b[ ,]*(?:and )?",
        )
        .unwrap()
    });
    let (text, heading) = (bare(cell), heading.to_lowercase());
    if ["unlimited", "infinite", "no limit"].contains(&text.as_str()) {
        return vec![FOREVER];
    }
    if let Some(clock) = CLOCK.captures(&text) {
        let [days, first, second, third] =
            [1, 2, 3, 4].map(|group| clock.get(group).and_then(|part| part.as_str().parse::<u64>().ok()));
        let whole =
            days.unwrap_or(0) * 86_400 + first.unwrap_or(0) * 3600 + second.unwrap_or(0) * 60 + third.unwrap_or(0);
        return [Some(whole), days.or(third).is_none().then_some(whole / 60)].into_iter().flatten().collect();
    }
    // Slurm's days and hours, unless the heading makes it a range.
    let days_and_hours =
        text.split_once('-').and_then(|(days, hours)| Some((days.parse::<u32>().ok()?, hours.parse::<u8>().ok()?)));
    if let Some((days, hours)) = days_and_hours
        .filter(|(days, hours)| heading.contains("-h") || u32::from(*hours) <= *days || text.contains("-0"))
    {
        return vec![u64::from(days) * 86_400 + u64::from(hours) * 3600];
    }
    let unit = [("day", "d"), ("hour", "h"), ("hr", "h"), ("(h)", "h"), ("min", "m")]
        .into_iter()
        .find(|(word, _)| heading.contains(word));
    let text = format!(
        "{}{}",
        upper_end(&text),
        unit.filter(|_| text.ends_with(|c: char| c.is_ascii_digit())).map_or("", |(_, unit)| unit)
    );
    let length = |unit: &str| {
        ["s", "m", "h", "d", "w"]
            .iter()
            .zip([1.0, 60.0, 3600.0, 86_400.0, 604_800.0])
            .find(|(name, _)| **name == unit)
            .map_or(0.0, |(_, length)| length)
    };
    let total: f64 =
        AMOUNT.captures_iter(&text).map(|amount| amount[1].parse::<f64>().unwrap_or(0.0) * length(&amount[2])).sum();
    Vec::from_iter(
        (total > 0.0 && AMOUNT.replace_all(&text, "").trim_matches(['.', ' ']).is_empty()).then_some(total as u64),
    )
}

/// `48 hr` of `0 - 48 hr`.
fn upper_end(text: &str) -> &str {
    let is_number = |start: &str| !start.is_empty() && start.chars().all(|c| c.is_ascii_digit());
    ["-", "–", "to"]
        .iter()
        .find_map(|sign| {
            text.split_once(sign)
                .filter(|(start, end)| is_number(start.trim()) && end.trim().starts_with(|c: char| c.is_ascii_digit()))
        })
        .map_or(text, |(_, end)| end.trim())
}

/// A count, and whether it is the upper end of a range. `2 x 64 cores` is 128.
pub fn count(cell: &str) -> Option<(u64, bool)> {
    static COUNT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^(\d{1,3}(?:[, ]\d{3})+|\d{1,7})(?: ?[x×] ?(\d{1,4}))?(?:(?: ?(?:nodes?|(?:cpu )?cores?|cpus?|gpus?))?(?: ?(?:per|/) ?(?:node|job))?$|[ -]cores?,? +(?:@|at )|-core\b)").unwrap()
    });
    let text = bare(cell);
    let found = COUNT.captures(upper_end(&text))?;
    let number =
        |group| found.get(group).and_then(|number| number.as_str().replace([',', ' '], "").parse::<u64>().ok());
    Some((number(1)? * number(2).unwrap_or(1), upper_end(&text).len() < text.len()))
}

/// The alternatives in a cell, as in `32 / 64`, `32, 64` or `32 or 64`.
fn alternatives(text: &str) -> impl Iterator<Item = &str> {
    text.split(['/', '|', ';']).flat_map(|part| part.split(" or ")).flat_map(|part| part.split(", ")).map(str::trim)
}

/// Each count in a cell.
pub fn counts(cell: &str) -> Vec<u64> {
    let one = |text: &str| count(text).map(|(count, _)| count);
    one(cell).map(|count| vec![count]).or_else(|| alternatives(&bare(cell)).map(one).collect()).unwrap_or_default()
}

/// Each number of GPUs in a cell.
pub fn gpu_counts(cell: &str) -> Vec<u64> {
    let each = alternatives(cell).map(gpus).collect::<Option<_>>();
    each.or_else(|| Some(vec![gpus(cell)?])).unwrap_or_default()
}

/// How many GPUs a cell names, as `4 x A100`, `A100 x4` or a plain count.
pub fn gpus(cell: &str) -> Option<u64> {
    static TIMES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i)^(\d{1,2}) ?(?:[x×] ?| )[a-z]|[ (][x×] ?(\d{1,2})\)?$").unwrap());
    let is_size = |text: &str| !mebibytes(text, "").is_empty();
    let times = || TIMES.captures(cell).and_then(|found| found.get(1).or(found.get(2))?.as_str().parse().ok());
    count(cell).map(|(count, _)| count).or_else(|| times().filter(|_| !is_size(cell)))
}

/// Each size in a cell, in MiB. The heading gives the unit of a bare number. GB counts as GiB, as centres mean it.
pub fn mebibytes(cell: &str, heading: &str) -> Vec<u64> {
    static SIZE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^(\d{1,3}(?:,\d{3})+|\d{1,8}(?:\.\d+)?) ?(?:([mgt])(?:i?b)?\b)?").unwrap());
    static DECIMAL_COMMA: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(\d),(\d\d?\b)").unwrap());
    // As in `384 GiB 4 x 32 GB`, whose second line is of the GPUs.
    static OF_GPUS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)B +\d+ ?[x×].*").unwrap());
    let cell = &OF_GPUS.replace(&DECIMAL_COMMA.replace_all(cell, "$1.$2"), "B").into_owned();
    let (text, heading) = (bare(cell).replace("per node", "").replace("/node", ""), heading.to_lowercase());
    let of_heading =
        ["m", "g", "t"].into_iter().find(|unit| has_any(&heading, &[&format!("{unit}b"), &format!("{unit}ib")]));
    let parts = Vec::from_iter(alternatives(&text));
    let last_unit = parts.last().and_then(|part| Some(SIZE.captures(part)?.get(2)?.as_str()));
    let size = |part: &&str| {
        let found =
            SIZE.captures(part).filter(|found| !has_any(&part[found[0].len()..], &["per", "x", "-", "+", "×"]))?;
        let power = ["m", "g", "t"]
            .iter()
            .position(|unit| Some(*unit) == found.get(2).map(|unit| unit.as_str()).or(last_unit).or(of_heading))?;
        Some((found[1].replace(',', "").parse::<f64>().ok()? * f64::from(1 << (10 * power))) as u64)
    };
    parts.iter().map(size).collect::<Option<_>>().unwrap_or_default()
}

pub fn time_in_words(seconds: u64) -> String {
    let units = [(86_400, "day"), (3600, "hour"), (60, "minute")];
    let (length, unit) = units.into_iter().find(|(length, _)| seconds.is_multiple_of(*length)).unwrap_or((1, "second"));
    format!("{} {unit}{}", seconds / length, if seconds == length { "" } else { "s" })
}

pub fn size_in_words(mebibytes: u64) -> String {
    match mebibytes {
        ..1024 => format!("{mebibytes} MiB"),
        _ => format!("{} GiB", rounded(mebibytes as f64 / 1024.0)),
    }
}

/// With as few decimals as keep it within 2%. It is rounded down, because a job may ask for just that much.
pub(super) fn rounded(number: f64) -> String {
    let down = |scale: f64| (number * scale).floor() / scale;
    [1.0, 10.0, 100.0, 1000.0].map(down).into_iter().find(|down| number <= down * 1.019).unwrap_or(number).to_string()
}

/// Where the second figure of `1 - 6` starts.
pub fn upper_end_of_range(cell: &str) -> Option<usize> {
    static LOWER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^\D*?\d+ ?(?:-|–|to) ?").unwrap());
    Some(LOWER.find(cell)?.end()).filter(|end| cell[*end..].starts_with(char::is_numeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_centres_write_them() {
        let hours = |hours: u64| vec![hours * 3600];
        for cell in [
            "48 hours",
            "2 days",
            "2-00:00:00",
            "48:00:00",
            "0 - 48 hr",
            "48h",
            "2-0",
            "2-00",
            "48-Hour",
            "1 day, 24 hours",
            "2 d (see below)",
        ] {
            assert_eq!(seconds(cell, "Time limit"), hours(48), "{cell}");
        }
        assert_eq!(seconds("12", "Max walltime (hours)"), hours(12));
        assert_eq!(seconds("02:00", "Time"), [7200, 120]);
        for cell in ["12", "1.5 node-hours", "2 hours / 7 days", "", "TBA"] {
            assert_eq!(seconds(cell, "Time limit"), [0; 0], "{cell}");
        }
    }

    #[test]
    fn counts_and_sizes_are_read_as_centres_write_them() {
        assert_eq!(
            ["1,024", "2 x 64 cores", "1 - 6", "most"].map(count),
            [Some((1024, false)), Some((128, false)), Some((6, true)), None]
        );
        assert_eq!(["4 x A100", "2 Nvidia V100", "A100", "4"].map(gpus), [Some(4), Some(2), None, Some(4)]);
        assert_eq!(mebibytes("256/512 GB", "Memory"), [262_144, 524_288]);
        assert_eq!([mebibytes("1,5 TiB", ""), mebibytes("384 GiB 4 x 32 GB", "")], [[1_572_864], [393_216]]);
        assert_eq!(count("2 x 20 cores @ 2,1 GHz"), Some((40, false)));
        assert_eq!(mebibytes("1.5", "RAM (TiB)"), [1_572_864]);
        assert_eq!([mebibytes("217 GiB per GPU", "Memory"), mebibytes("64", "Memory")], [[0; 0]; 2]);
    }
}

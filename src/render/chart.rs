//! A metric over time, as an SVG image that the theme colours.

use std::fmt::Write;

use jiff::Timestamp;

const WIDTH: f64 = 360.0;
const HEIGHT: f64 = 130.0;
const LEFT: f64 = 46.0;
const RIGHT: f64 = WIDTH - 8.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 22.0;

pub struct Point {
    pub time: Timestamp,
    pub value: f64,
    /// The value is past its bound.
    pub missed: bool,
}

/// `points` are in order of time. `label` is HTML, and says what the image shows.
pub fn chart(label: &str, points: &[Point], bounds: &[f64], out: &mut String) {
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return };
    let values = || points.iter().map(|point| point.value).chain(bounds.iter().copied());
    let (low, high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    // In halves, since the difference of two numbers may be too large for one.
    let y = |value: f64| BOTTOM - 6.0 - share(value / 2.0 - low / 2.0, high / 2.0 - low / 2.0) * (BOTTOM - 6.0 - TOP);
    let since_first = |point: &Point| point.time.duration_since(first.time).as_secs_f64();
    let x = |point| LEFT + share(since_first(point), since_first(last)) * (RIGHT - LEFT);
    let day = |point: &Point| point.time.strftime("%Y-%m-%d");

    let _ = write!(out, r#"<svg class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="{label}">"#);
    let _ = write!(out, r#"<path class="axis" d="M{LEFT} {BOTTOM}H{RIGHT}"/>"#);
    let mut scale = vec![low, high];
    scale.dedup();
    for &bound in bounds {
        let _ = write!(out, r#"<path class="bound" d="M{LEFT} {:.1}H{RIGHT}"/>"#, y(bound));
    }
    for value in scale {
        let class = if bounds.contains(&value) { r#" class="bound""# } else { "" };
        let (x, y, value) = (LEFT - 8.0, y(value) + 3.0, short(value));
        let _ = write!(out, r#"<text{class} x="{x}" y="{y:.1}" text-anchor="end">{value}</text>"#);
    }
    for (point, x, anchor) in [(first, LEFT, "start"), (last, RIGHT, "end")] {
        let _ = write!(out, r#"<text x="{x}" y="{}" text-anchor="{anchor}">{}</text>"#, HEIGHT - 6.0, day(point));
    }
    let line: Vec<String> = points.iter().map(|point| format!("{:.1},{:.1}", x(point), y(point.value))).collect();
    let _ = write!(out, r#"<polyline points="{}"/>"#, line.join(" "));
    for point in points {
        let class = if point.missed { r#" class="missed""# } else { "" };
        let _ = write!(out, r#"<circle{class} cx="{:.1}" cy="{:.1}" r="2.5">"#, x(point), y(point.value));
        let _ = write!(out, "<title>{} on {}</title></circle>", point.value, day(point));
    }
    out.push_str("</svg>");
}

/// With no spread, everything stands in the middle.
fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.5 }
}

/// At most six characters, for the scale.
fn short(value: f64) -> String {
    match value.abs() {
        size if value.to_string().len() <= 6 && size < 1e6 => value.to_string(),
        size if !(0.01..1e6).contains(&size) => format!("{value:.1e}"),
        size if size < 100.0 => format!("{value:.3}"),
        _ => format!("{value:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::{Point, chart};

    fn drawn(values: &[f64], bounds: &[f64]) -> String {
        let point = |(day, &value): (i64, &f64)| Point {
            time: Timestamp::from_second(day * 86_400).unwrap(),
            value,
            missed: false,
        };
        let mut svg = String::new();
        chart("speed", &(0..).zip(values).map(point).collect::<Vec<_>>(), bounds, &mut svg);
        svg
    }

    #[test]
    fn the_scale_takes_in_the_bound() {
        let svg = drawn(&[30.0, 20.0], &[10.0]);
        assert!(svg.contains(r#"<polyline points="46.0,10.0 352.0,56.0"/>"#), "{svg}");
        assert!(svg.contains(r#"<path class="bound" d="M46 102.0H352"/>"#), "{svg}");
    }

    #[test]
    fn a_single_run_stands_in_the_middle() {
        assert!(drawn(&[5.0], &[]).contains(r#"cx="199.0" cy="56.0""#));
    }
}

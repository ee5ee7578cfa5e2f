//! What the cluster says of one cell, and whether the author's words say the same.

use std::collections::BTreeSet;

use super::units::{self, FOREVER};
use crate::page::Piece;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Quantity(Quantity),
    /// Each type of GPU, with how many a node has. The type is empty if the scheduler knows none. A count of 0
    /// says that only some of the nodes have GPUs.
    Gpus(BTreeSet<(String, u64)>),
    GpuTypes(BTreeSet<String>),
    Names(BTreeSet<String>),
    /// The cell must read just so.
    Text(Vec<Piece>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub unit: Unit,
    /// In rising order. There are several if the nodes differ, and none if there is no such thing or no limit.
    pub values: Vec<u64>,
    pub is_limit: bool,
    /// This is set if the value is only what whole nodes of this size allow. A site may allow less.
    pub step: Option<u64>,
    /// All that there is. A cell may give that in place of "unlimited".
    pub all: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Seconds.
    Time,
    /// MiB.
    Size,
    Nodes,
    Cores,
    Gpus,
    Jobs,
    Plain,
}

/// How a cell compares with the cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Agrees,
    Differs,
    /// It holds other words than a figure, or a limit that the scheduler does not show.
    Unknown,
}

impl From<bool> for Comparison {
    fn from(agrees: bool) -> Self {
        if agrees { Self::Agrees } else { Self::Differs }
    }
}

fn says_none(cell: &str) -> bool {
    let bare = units::bare(cell);
    bare.chars().all(|c| "-–—∞\u{2060} ".contains(c)) || ["n/a", "na", "no", "none"].contains(&bare.as_str())
}

impl Quantity {
    pub fn new(unit: Unit, values: impl IntoIterator<Item = u64>) -> Self {
        Self { unit, values: values.into_iter().collect(), is_limit: false, step: None, all: None }
    }

    fn compare(&self, cell: &str, heading: &str) -> Comparison {
        let is_unlimited = units::seconds(cell, "") == [FOREVER];
        if says_none(cell) || is_unlimited && (self.is_limit || self.step.is_some()) {
            return (self.values.is_empty() || self.step.is_some() && !cell.is_empty()).into();
        }
        let stated = match self.unit {
            Unit::Time => {
                let stated = units::seconds(cell, heading);
                let agrees = self.values.first().is_some_and(|own| stated.contains(own));
                return if stated.is_empty() { Comparison::Unknown } else { agrees.into() };
            }
            Unit::Size => units::mebibytes(cell, heading),
            _ if self.unit.is_other_than(cell) => Vec::new(),
            _ => units::counts(cell),
        };
        let is_same =
            |stated: &u64, own: &u64| if self.unit == Unit::Size { is_that_size(*stated, *own) } else { stated == own };
        let agrees = stated.iter().all(|stated| self.values.iter().any(|own| is_same(stated, own)))
            && self.values.iter().all(|own| stated.iter().any(|stated| is_same(stated, own)));
        let may_be_the_sites = |step: u64| {
            stated.iter().all(|stated| Some(stated) < self.values.last() && !stated.is_multiple_of(step.max(1)))
        };
        match () {
            () if stated.is_empty() => Comparison::Unknown,
            () if agrees => Comparison::Agrees,
            () if self.values.is_empty() && (Some(stated[0]) == self.all || stated == [0] && !self.is_limit) => {
                Comparison::Agrees
            }
            () if self.step.is_some_and(may_be_the_sites) => Comparison::Unknown,
            () => Comparison::Differs,
        }
    }

    pub(super) fn plain(&self) -> String {
        let one = |value: &u64| match self.unit {
            Unit::Time => units::time_in_words(*value),
            Unit::Size => units::size_in_words(*value),
            _ => value.to_string(),
        };
        match &self.values[..] {
            [] if self.is_limit => "unlimited".to_owned(),
            [] => "none".to_owned(),
            values => Vec::from_iter(values.iter().map(one)).join(" / "),
        }
    }
}

impl Unit {
    /// As for "1 GPU" in a column of nodes.
    fn is_other_than(self, cell: &str) -> bool {
        let (bare, nouns) = (
            units::bare(cell),
            [("node", Self::Nodes), ("core", Self::Cores), ("cpu", Self::Cores), ("gpu", Self::Gpus)],
        );
        let first =
            nouns.into_iter().filter_map(|(noun, unit)| Some((bare.find(noun)?, unit))).min_by_key(|(at, _)| *at);
        first.is_some_and(|(at, unit)| unit != self && !bare[..at].ends_with("per ") && !bare[..at].ends_with('/'))
    }
}

/// A page gives what jobs can have, in GiB or in GB, or what was bought. The system keeps up to 15% of that.
fn is_that_size(stated: u64, real: u64) -> bool {
    let ratio = real as f64 / stated.max(1) as f64;
    let is_bought = [1, 3, 9].iter().any(|banks| stated.is_multiple_of(*banks) && (stated / banks).is_power_of_two());
    let rounding = if stated.is_multiple_of(1024) { 512 } else { 64 };
    (0.98..=1.02).contains(&ratio)
        || (0.98..=1.02).contains(&(ratio * 1.073_741_824))
        || (0.98..=1.02).contains(&(ratio * 1.024))
        || is_bought && (0.85..=1.0).contains(&ratio)
        || stated > 2048 && stated.abs_diff(real) <= rounding
}

/// The part of a GPU's type that a page would name too: `a100` of `nvidia_a100_80gb`. `ampere` has none.
pub(super) fn model_of(gpu_type: &str) -> Option<String> {
    let parts = gpu_type.split(['_', '-', '.']).map(str::to_lowercase);
    // `1g.10gb` is a slice of any model.
    let is_size = |part: &str| ["g", "gb"].contains(&part.trim_start_matches(|c: char| c.is_ascii_digit()));
    parts.into_iter().find(|part| part.contains(|c: char| c.is_ascii_digit()) && !is_size(part))
}

/// Whether a cell names these types of GPU. `None` if it names no model, or the scheduler does not.
fn names_models<'t>(cell: &str, types: impl IntoIterator<Item = &'t String>) -> Option<bool> {
    let is_model = |word: &&str| {
        word.contains(|c: char| c.is_ascii_digit())
            && word.trim_matches(|c: char| c.is_ascii_digit() || "xX".contains(c)).len() + word.len() > 2
            && !word.to_lowercase().ends_with("gb")
    };
    cell.split(|c: char| !c.is_ascii_alphanumeric()).find(is_model)?;
    let joined = cell.to_lowercase().replace([' ', '-', '_'], "");
    let models = types.into_iter().map(|name| model_of(name)).collect::<Option<Vec<_>>>()?;
    Some(models.iter().all(|model| joined.contains(model.trim_end_matches('x'))))
}

impl Value {
    /// `cell` and `heading` are as a reader sees them.
    pub fn compare(&self, cell: &str, heading: &str) -> Comparison {
        // The site's own generator fills that in.
        if cell.contains("{{") && !matches!(self, Self::Text(_)) {
            return Comparison::Unknown;
        }
        match self {
            Self::Quantity(quantity) => quantity.compare(cell, heading),
            Self::Text(_) => self.plain().split_whitespace().eq(cell.split_whitespace()).into(),
            _ if says_none(cell) || cell == "0" => self.is_empty().into(),
            _ if cell == self.plain() => Comparison::Agrees,
            Self::Gpus(gpus) => {
                let gpus = Vec::from_iter(gpus.iter().filter(|(_, count)| *count > 0));
                let models = names_models(cell, gpus.iter().map(|(name, _)| name));
                let counts = BTreeSet::from_iter(units::gpu_counts(cell).into_iter().filter(|count| *count > 0));
                let (each, all) =
                    (gpus.iter().map(|(_, count)| *count), gpus.iter().map(|(_, count)| count).sum::<u64>());
                // An MI250 has two dies, and the scheduler counts each as a GPU.
                let is_of_cards = cell.to_lowercase().contains("mi250") && counts == [all / 2].into();
                let counted =
                    (!counts.is_empty()).then(|| counts == each.collect() || counts == [all].into() || is_of_cards);
                match [models, counted] {
                    // The scheduler counts slices, and the page may count cards.
                    [_, Some(false)] if gpus.iter().any(|(name, _)| name.contains("g.")) => Comparison::Unknown,
                    [None, None] => Comparison::Unknown,
                    known => (!gpus.is_empty() && !known.contains(&Some(false))).into(),
                }
            }
            Self::GpuTypes(types) if types.is_empty() => Comparison::Differs,
            Self::GpuTypes(types) => names_models(cell, types).map_or(Comparison::Unknown, Comparison::from),
            Self::Names(names) => match super::labels::names_in(cell) {
                stated if stated.is_empty() => Comparison::Unknown,
                stated => {
                    let lower = |name: &str| name.to_lowercase();
                    (BTreeSet::from_iter(stated.iter().map(|name| lower(name)))
                        == names.iter().map(|name| lower(name)).collect())
                    .into()
                }
            },
        }
    }

    /// How unlikely it is that a cell was meant to hold this value. A figure that has changed is still near its old one.
    pub(super) fn distance(&self, cell: &str, heading: &str) -> f64 {
        let own = match self {
            Self::Quantity(quantity) => quantity.values.last().copied(),
            Self::Gpus(gpus) => gpus.iter().map(|(_, count)| *count).max(),
            _ => None,
        };
        match (self.compare(cell, heading), units::gpus(cell).zip(own)) {
            (Comparison::Agrees, _) if !self.is_empty() => 0.0,
            // `1 - 6` is what a job may have, and no count of what there is.
            (Comparison::Differs, _)
                if !self.is_limit() && self.counts_nodes() && units::upper_end_of_range(cell).is_some() =>
            {
                8.0
            }
            (Comparison::Differs, Some((stated, own))) => 0.5 + (stated as f64 / own.max(1) as f64).ln().abs().min(3.0),
            // It may be a limit of the site's own.
            (Comparison::Unknown, Some(_)) if matches!(self, Self::Quantity(own) if own.step.is_some() && !own.unit.is_other_than(cell)) => {
                0.25
            }
            (Comparison::Differs, None) => 4.0,
            _ => 2.0,
        }
    }

    /// The cluster has no such thing, or no such limit.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Quantity(quantity) => {
                quantity.values.is_empty() || quantity.unit == Unit::Plain && quantity.values == [0]
            }
            Self::Gpus(gpus) => gpus.is_empty(),
            Self::GpuTypes(names) | Self::Names(names) => names.is_empty(),
            Self::Text(pieces) => pieces.is_empty(),
        }
    }

    pub(super) fn is_limit(&self) -> bool {
        matches!(self, Self::Quantity(quantity) if quantity.is_limit)
    }

    fn counts_nodes(&self) -> bool {
        matches!(self, Self::Quantity(quantity) if quantity.unit == Unit::Nodes)
    }

    /// As a new table has it.
    pub fn pieces(&self) -> Vec<Piece> {
        let text = |text: String| vec![Piece::Text(text)];
        let listed = |names: &BTreeSet<String>| {
            let piece =
                |name: &String| if name.is_empty() { Piece::Text("GPU".to_owned()) } else { Piece::Code(name.clone()) };
            names.iter().flat_map(|name| [Piece::Text(", ".to_owned()), piece(name)]).skip(1).collect()
        };
        match self {
            Self::Text(pieces) => pieces.clone(),
            Self::Quantity(quantity) => text(quantity.plain()),
            _ if self.is_empty() => text("none".to_owned()),
            Self::Gpus(gpus) => {
                let one = |(name, count): &(String, u64)| {
                    if name.is_empty() { count.to_string() } else { format!("{count} × {name}") }
                };
                text(Vec::from_iter(gpus.iter().map(one)).join(" / "))
            }
            Self::GpuTypes(names) | Self::Names(names) => listed(names),
        }
    }

    /// As a reader sees it in a new table.
    pub fn plain(&self) -> String {
        let text = |piece| match piece {
            Piece::Text(text) | Piece::Code(text) | Piece::Link { text, .. } | Piece::Page { text, .. } => text,
        };
        self.pieces().into_iter().map(text).collect()
    }
}

//! The claims in a table of partitions or of nodes: its names, time limits, node counts, cores, memory and GPUs.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use super::claim::{Certainty, Claim};
use super::inventory::Noun;
use super::limits;
use super::names::Catalogue;
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use crate::audit::code::Code;
use crate::diagnostic::Diagnostic;
use crate::facts::recognise::{Column, Figure, QosRow, Row, qos_rows, rows_of};
use crate::facts::spaced;
use crate::facts::units::{self, FOREVER, size_in_words, time_in_words};
use crate::placeholder::looks_made_up;
use crate::record::ClaimKind;
use crate::scheduler::{Nodes, Partition, Resources};

/// A node's memory is less to the scheduler than to its buyer, and GB may be GiB. Sizes agree within this factor.
const MEMORY_TOLERANCE: f64 = 1.2;

pub struct Figures<'a> {
    pub cluster: &'a str,
    pub resources: &'a Resources,
    pub partitions: &'a Catalogue<'a>,
}

/// What a row is about.
pub struct Subject<'a> {
    /// As in "partition `gpu`".
    words: String,
    partition: Option<&'a Partition>,
    nodes: Vec<&'a Nodes>,
}

/// `None` if the cell cannot be read or the cluster does not tell. A wrong figure comes with what the cluster has.
pub type Comparison = Option<Result<(), (Certainty, String)>>;

impl<'a> Figures<'a> {
    pub fn judge(&self, sheet: &mut Sheet, ties: &PageTies) {
        for table in &sheet.page.tables {
            qos_rows(table).iter().for_each(|row| self.judge_qos(row, Certainty::Sure, sheet));
            let rows = rows_of(table, |name| self.resources.partition(name).is_some());
            let names = || rows.iter().flat_map(|row| &row.partitions);
            let known = names().filter(|(name, _)| self.resources.partition(name).is_some()).count();
            let subjects = Vec::from_iter(rows.iter().map(|row| self.subject_of(row)));
            let agrees = |(row, subject): &(&Row, &Option<Subject>)| {
                subject.as_ref().is_some_and(|subject| self.agreement(row, subject) > 2)
            };
            let fitting = rows.iter().zip(&subjects).filter(agrees).count();
            let mut understood = HashMap::new();
            for (row, subject) in rows.iter().zip(&subjects) {
                let excuse = self.excuse(row, ties);
                // A table in which nothing agrees is about another machine.
                let certainty = match () {
                    () if 2 * known > names().count() => Certainty::Sure,
                    () if known > 0 || row.partitions.is_empty() && 2 * fitting >= rows.len() => Certainty::Likely,
                    () => Certainty::Unsure(Some(Reason::OtherCluster)),
                };
                self.judge_names(row, certainty, excuse, sheet);
                let Some(subject) = subject else { continue };
                for cell in &row.cells {
                    let is_understood = *understood.entry(&cell.heading).or_insert_with(|| {
                        cell.column == Column::TimeLimit || self.is_understood(&cell.heading, &rows, &subjects)
                    });
                    let most = if is_understood {
                        certainty
                    } else {
                        certainty.max(Certainty::Unsure(Some(Reason::SiteLimit)))
                    };
                    self.judge_cell(row, cell, subject, most, excuse, sheet);
                }
            }
        }
        for (row, certainty) in limits::in_sentences(sheet.page, |name| self.resources.partition(name).is_some()) {
            let excuse = ties.excuse_at(row.span.start);
            let Some(subject) = self.subject_of(&row) else { continue };
            row.cells.iter().for_each(|cell| self.judge_cell(&row, cell, &subject, certainty, excuse, sheet));
        }
    }

    pub fn judge_qos(&self, QosRow { name, time_limit: cell }: &QosRow, most: Certainty, sheet: &mut Sheet) {
        let qos = self.resources.qos.as_ref().and_then(|all| all.get(&name.to_lowercase()));
        let (stated, Some(qos)) = (units::seconds(&cell.text, &cell.heading), qos) else { return };
        let claim = Claim::new(ClaimKind::Figure, &cell.span, format!("{} of {name}: {}", cell.heading, cell.text));
        match (sheet.ties.excuse_at(cell.span.start), qos.time_limit) {
            _ if stated.is_empty() => {}
            (Some(reason), _) => sheet.pass_over(claim, reason),
            (None, limit) if stated.contains(&limit.unwrap_or(FOREVER)) => sheet.holds(claim),
            (None, limit) => {
                let (certainty, has) = of_time_limit(&stated, limit);
                let message = format!("`{}` is not the time limit of QOS `{name}` on {}", cell.text, self.cluster);
                let error = || Diagnostic::error(message).help(format!("{} has {has}", self.cluster));
                sheet.refute(claim, certainty.max(most), Code::WrongFigure, error);
            }
        }
    }

    fn judge_names(&self, row: &Row, certainty: Certainty, excuse: Option<Reason>, sheet: &mut Sheet) {
        for (name, span) in &row.partitions {
            let claim = Claim::of_name(Noun::Partition, span, name);
            let certainty = match () {
                () if self.partitions.names.gone.contains_key(name) => Certainty::Sure,
                () if looks_made_up(name) => Certainty::Unsure(Some(Reason::Placeholder)),
                () if !row.names_partitions && certainty == Certainty::Sure => Certainty::Likely,
                () => certainty,
            };
            match excuse {
                Some(reason) => sheet.pass_over(claim, reason),
                None if self.resources.has_queue(name) && !self.partitions.names.gone.contains_key(name) => {
                    sheet.holds(claim)
                }
                None => {
                    sheet.refute(claim, certainty, Code::UnknownPartition, || self.partitions.missing(name));
                }
            }
        }
    }

    /// A row may be about all the nodes of its partition, or about one kind of them. It is held against those that it
    /// agrees with most, among those with the GPUs that it names.
    pub fn subject_of(&self, row: &Row) -> Option<Subject<'a>> {
        let partition = row.partitions.iter().find_map(|(name, _)| self.resources.partition(name));
        let words = match partition {
            Some(partition) => format!("partition `{}`", partition.name),
            None if row.label.is_empty() => "these nodes".to_owned(),
            None if row.partitions.is_empty() => format!("the `{}` nodes", row.label),
            None => return None,
        };
        let mut all = Vec::from_iter(self.resources.nodes_in(partition.map(|partition| partition.name.as_str())));
        let text = spaced(&row.text);
        let has_named_gpu =
            |nodes: &&Nodes| nodes.gpus.keys().any(|kind| !kind.is_empty() && text.contains(&spaced(kind)));
        if partition.is_none()
            && all.iter().any(has_named_gpu)
            && row.cells.iter().any(|cell| cell.column == Column::Gpus)
        {
            all.retain(has_named_gpu);
        }
        let likenesses: [fn(&Nodes, &Nodes) -> bool; 5] = [
            |one, other| one == other,
            |one, other| {
                (one.cores, one.memory_mib, &one.gpus, &one.features)
                    == (other.cores, other.memory_mib, &other.gpus, &other.features)
            },
            |one, other| (one.cores, one.memory_mib, &one.gpus) == (other.cores, other.memory_mib, &other.gpus),
            |one, other| (one.cores, &one.gpus) == (other.cores, &other.gpus),
            |one, other| one.gpus.keys().eq(other.gpus.keys()),
        ];
        let like = |one: &Nodes, is_like: fn(&Nodes, &Nodes) -> bool| {
            Vec::from_iter(all.iter().copied().filter(|other| is_like(one, other)))
        };
        let kinds = likenesses.into_iter().flat_map(|is_like| all.iter().map(move |one| like(one, is_like)));
        let (first, last) = (partition.map(|_| all.clone()), [all.clone()]);
        let subjects =
            first.into_iter().chain(kinds).chain(last).map(|nodes| Subject { words: words.clone(), partition, nodes });
        subjects.min_by_key(|subject| Reverse(self.agreement(row, subject)))
    }

    /// A count says more of which nodes are meant than a size does.
    fn agreement(&self, row: &Row, subject: &Subject) -> usize {
        let agreeing = row
            .cells
            .iter()
            .filter(|cell| self.compare(cell.column, &cell.text, &cell.heading, subject) == Some(Ok(())));
        agreeing.map(|cell| if cell.column == Column::Nodes { 3 } else { 2 }).sum()
    }

    pub fn claim(row: &Row, cell: &Figure) -> Claim {
        Claim::new(ClaimKind::Figure, &cell.span, format!("{} of {}: {}", cell.heading, row.label, cell.text))
    }

    pub fn excuse(&self, row: &Row, ties: &PageTies) -> Option<Reason> {
        ties.excuse_at(row.span.start).or((ties.cluster_in(&row.text) == Some(false)).then_some(Reason::OtherCluster))
    }

    /// `certainty` is the most that a wrong figure gets.
    pub fn judge_cell(
        &self,
        row: &Row,
        cell: &Figure,
        subject: &Subject,
        certainty: Certainty,
        excuse: Option<Reason>,
        sheet: &mut Sheet,
    ) {
        let Some(compared) = self.compare(cell.column, &cell.text, &cell.heading, subject) else { return };
        let (claim, cluster) = (Self::claim(row, cell), self.cluster);
        match (excuse, compared) {
            (Some(reason), _) => sheet.pass_over(claim, reason),
            (None, Ok(())) => sheet.holds(claim),
            (None, Err((own, has))) => sheet.refute(claim, certainty.max(own), Code::WrongFigure, || {
                let message =
                    format!("`{}` is not the {} of {} on {cluster}", cell.text, cell.column.noun(), subject.words);
                Diagnostic::error(message).help(format!("{cluster} has {has}"))
            }),
        }
    }

    /// A column in which most figures differ from the cluster's means something else, such as a limit for one job.
    fn is_understood(&self, heading: &str, rows: &[Row], subjects: &[Option<Subject>]) -> bool {
        let compared = rows.iter().zip(subjects).filter_map(|(row, subject)| {
            let cell = row.cells.iter().find(|cell| cell.heading == heading)?;
            self.compare(cell.column, &cell.text, heading, subject.as_ref()?)
        });
        let (right, wrong): (Vec<_>, Vec<_>) = compared.partition(Result::is_ok);
        wrong.len() < 2 || wrong.len() <= right.len()
    }

    pub fn compare(&self, column: Column, cell: &str, heading: &str, subject: &Subject) -> Comparison {
        let unsure = Certainty::Unsure(Some(Reason::SiteLimit));
        let of_each =
            |of: fn(&Nodes) -> u64| subject.nodes.iter().map(move |nodes| of(nodes)).collect::<BTreeSet<u64>>();
        let in_all = |of: fn(&Nodes) -> u64| subject.nodes.iter().map(|nodes| of(nodes) * nodes.count).sum::<u64>();
        let listed = |values: BTreeSet<u64>, unit: &str| {
            format!("{} {unit}", Vec::from_iter(values.iter().map(u64::to_string)).join(" or "))
        };
        let verdict = |agrees: bool, certainty, has: String| Some(if agrees { Ok(()) } else { Err((certainty, has)) });
        // What one job may have is often less than a node has, by rules that the scheduler does not show.
        let is_limit = format!("{heading} {cell}").to_lowercase();
        let is_limit = ["max", "job", "limit", "up to", "user"].iter().any(|word| is_limit.contains(word));
        let doubt = if is_limit { unsure } else { Certainty::Likely };
        if subject.nodes.is_empty() && column != Column::TimeLimit {
            return None;
        }
        match column {
            Column::TimeLimit => {
                let (stated, limit) = (units::seconds(cell, heading), subject.partition?.time_limit);
                let of_qos = self.resources.qos.iter().flat_map(|qos| qos.values()).filter_map(|qos| qos.time_limit);
                let agrees = stated.contains(&limit.unwrap_or(FOREVER))
                    || of_qos.into_iter().any(|limit| stated.contains(&limit) && self.may_be_of_qos(limit, subject));
                let (certainty, has) = of_time_limit(&stated, limit);
                verdict(agrees, certainty, has).filter(|_| !stated.is_empty())
            }
            Column::Nodes => {
                let ((stated, is_range), all) = (units::count(cell)?, in_all(|_| 1));
                let most = subject.partition.and_then(|partition| partition.most_nodes).filter(|most| *most < all);
                let certainty = if (is_limit || is_range || stated == 1) && stated < most.unwrap_or(all) {
                    unsure
                } else {
                    Certainty::Likely
                };
                let for_a_job = most.map(|most| format!(", and at most {most} for a job")).unwrap_or_default();
                verdict(
                    stated == all || Some(stated) == most,
                    certainty,
                    crate::report::count(all as usize, "node") + &for_a_job,
                )
            }
            Column::Cores => {
                let (stated, counts) =
                    (units::count(cell)?.0, [|nodes: &Nodes| nodes.cores, |nodes: &Nodes| nodes.cpus]);
                let agrees = counts.into_iter().any(|of| of_each(of).contains(&stated) || in_all(of) == stated);
                verdict(agrees, doubt, listed(of_each(|nodes| nodes.cores), "cores in a node"))
            }
            Column::Memory | Column::MemoryPerCore => {
                let per_core = |nodes: &Nodes| nodes.memory_mib / nodes.cores.max(1);
                let (sizes, part) = match column {
                    Column::Memory => (of_each(|nodes| nodes.memory_mib), "in a node"),
                    _ => (of_each(per_core), "for a core"),
                };
                let stated = units::mebibytes(cell, heading);
                let is_near = |one: u64, other: u64| (one.max(other) as f64) < one.min(other) as f64 * MEMORY_TOLERANCE;
                let agrees = stated.iter().all(|stated| sizes.iter().any(|size| is_near(*stated, *size)));
                let has =
                    format!("{} {part}", Vec::from_iter(sizes.iter().map(|size| size_in_words(*size))).join(" or "));
                verdict(agrees, doubt, has).filter(|_| !stated.is_empty() && sizes.last() > Some(&1))
            }
            Column::Gpus => {
                let (stated, of): (_, fn(&Nodes) -> u64) = (units::gpus(cell)?, |nodes| nodes.gpus.values().sum());
                let is_of_one_type =
                    subject.nodes.iter().any(|nodes| nodes.gpus.values().any(|count| *count == stated));
                // As in `2x A100, each split into 7`.
                let says_more =
                    cell.split([' ', ',']).filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count() > 1;
                verdict(
                    of_each(of).contains(&stated) || in_all(of) == stated || is_of_one_type,
                    if says_more { unsure } else { doubt },
                    listed(of_each(of), "GPUs in a node"),
                )
            }
        }
    }

    /// A QOS may set a lower limit than the partition's. One that sets a higher limit has the partition's name.
    fn may_be_of_qos(&self, limit: u64, subject: &Subject) -> bool {
        let is_named = |partition: &Partition| {
            self.resources.qos.as_ref().and_then(|qos| qos.get(&partition.name)?.time_limit) == Some(limit)
        };
        subject
            .partition
            .is_some_and(|partition| partition.time_limit.is_none_or(|own| limit < own) || is_named(partition))
    }
}

/// How sure it is that none of the `stated` times is right, and what the cluster has.
fn of_time_limit(stated: &[u64], limit: Option<u64>) -> (Certainty, String) {
    let Some(limit) = limit else { return (Certainty::Unsure(Some(Reason::SiteLimit)), "no limit there".to_owned()) };
    let certainty = if stated.iter().all(|stated| *stated > limit) { Certainty::Sure } else { Certainty::Likely };
    (certainty, format!("a limit of {}", time_in_words(limit)))
}

//! Divides a run into the pieces that may run at once. A piece is one part of a guide, or parts that belong together.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;

use super::spread::Spread;
use crate::guide::{Action, Need, Runner, Step};
use crate::record::Store;
use crate::verify::plan::Item;
use crate::verify::{Access, Plan};

pub struct Piece<'a> {
    /// The index of its plan.
    pub guide: usize,
    pub parts: Range<usize>,
    pub node: Option<&'a str>,
    /// What it uses outside its home.
    pub shares: BTreeSet<String>,
    /// How long its steps took last time. What has never run may take any time.
    pub seconds: f64,
}

/// In the order of the guides.
pub fn of<'a>(access: &Access, plans: &[Plan], spread: &'a Spread) -> Vec<Piece<'a>> {
    // The scheduler shares out the GPUs of compute nodes, but nobody does so for this machine's own.
    let has_gpu = access.is_here() && !spread.in_job && Path::new("/dev/nvidiactl").exists();
    let mut pieces = Vec::new();
    for (guide, plan) in plans.iter().enumerate() {
        let parts = plan.parts();
        let record = Store::new(&access.config.root).record(&plan.guide.path, plan.cluster, |_| None).ok().flatten();
        let ran = record.iter().flat_map(|record| &record.steps);
        let took: HashMap<&String, f64> =
            ran.filter_map(|step| Some((&step.hash, step.evidence.as_ref()?.seconds))).collect();
        let piece = |range: Range<usize>, node| {
            let steps = || parts[range.clone()].iter().flatten().filter_map(Item::task).map(|task| task.step);
            let gpu = (has_gpu && steps().any(uses_a_gpu)).then(|| "gpu".to_owned());
            let shares = steps().flat_map(|step| step.options.shares.clone()).chain(gpu).collect();
            let seconds =
                if took.is_empty() { f64::INFINITY } else { steps().filter_map(|step| took.get(&step.hash)).sum() };
            Piece { guide, parts: range, node, shares, seconds }
        };
        match &spread.nodes[..] {
            [] if spread.in_job || spread.at_once == 1 || cleans_up_across(&parts) => {
                pieces.push(piece(0..parts.len(), None))
            }
            [] => pieces.extend((0..parts.len()).map(|part| piece(part..part + 1, None))),
            nodes => pieces.extend(nodes.iter().map(|node| piece(0..parts.len(), Some(node.as_str())))),
        }
    }
    pieces
}

fn uses_a_gpu(step: &Step) -> bool {
    step.action == Action::Program(Runner::Kernel)
        || step.options.needs.iter().any(|need| matches!(need, Need::Gpus(_)))
}

/// A part that cleans up after another must wait for it, and for the parts between that may use what it made.
fn cleans_up_across(parts: &[Vec<Item>]) -> bool {
    parts.iter().any(|items| {
        let steps = || items.iter().filter_map(Item::task).map(|task| &task.step.options);
        steps().any(|cleaning| cleaning.cleanup.is_some() && !steps().any(|made| made.id == cleaning.cleanup))
    })
}

//! Finds the steps that belong in a shell whose opening step `cluster=` leaves out.
//!
//! Two clusters may each open the shell in their own way. So a step is left out only where it would be in more such
//! shells on another cluster than it is here.

use std::collections::{BTreeSet, HashMap};

use crate::guide::{Entry, Guide, Part, Step};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
/// Says that a step belongs in a shell which is not opened on this cluster.
pub struct LeftOut {
    /// How many shells are missing around the step.
    pub shells: usize,
    /// The line of the step that opens the first of those shells on another cluster.
    pub line: usize,
}

/// Returns the steps that are left out, by their index. `moves` tells how a step opens and leaves shells.
pub fn in_part(
    guide: &Guide,
    part: &Part,
    cluster: &str,
    moves: impl Fn(&Step) -> Vec<isize>,
) -> HashMap<usize, LeftOut> {
    let named = guide.steps.iter().flat_map(|step| &step.options.clusters).map(String::as_str);
    let others: BTreeSet<&str> = named.filter(|name| *name != cluster).collect();
    let mut left_out = HashMap::new();
    for other in others {
        // The steps that opened the currently open shells: `here` on this cluster, and `there` on the other.
        let (mut here, mut there): (Vec<&Step>, Vec<&Step>) = (Vec::new(), Vec::new());
        for entry in &part.entries {
            let Entry::Step(index) = *entry else {
                (here, there) = (Vec::new(), Vec::new());
                continue;
            };
            let step = &guide.steps[index];
            let missing: Vec<usize> =
                there.iter().filter(|step| !step.exists_on(cluster)).map(|step| step.line).collect();
            let shells = missing.len().saturating_sub(here.iter().filter(|step| !step.exists_on(other)).count());
            let is_left_out = shells > 0 && step.exists_on(cluster) && step.exists_on(other);
            if is_left_out {
                let shells = there.len().saturating_sub(here.len()).max(shells);
                left_out.entry(index).or_insert(LeftOut { shells, line: missing[0] });
            }
            for change in moves(step) {
                let apply = |open: &mut Vec<_>| {
                    if change > 0 { open.push(step) } else { open.truncate(open.len().saturating_sub(1)) }
                };
                if step.exists_on(other) {
                    apply(&mut there);
                }
                if is_left_out {
                    here.truncate(there.len());
                } else if step.exists_on(cluster) {
                    apply(&mut here);
                }
            }
        }
    }
    left_out
}

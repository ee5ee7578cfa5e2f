//! What a batch script asks of PBS.

use crate::scheduler::batch;

pub fn node_count(script: &str) -> Option<u32> {
    batch::node_count(script)
}

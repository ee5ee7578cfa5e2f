//! What a batch script asks of Slurm.

use crate::scheduler::{Unreadable, batch};

pub fn node_count(script: &str) -> Option<u32> {
    batch::node_count(script)
}

pub fn check_trial(script: &str, status: i32, limits: &str) -> Result<Option<String>, Unreadable> {
    if status != 0 {
        return Err(Unreadable::complaint(limits));
    }
    Ok(batch::over_time_limit(&batch::directives(script, "#SBATCH"), limits))
}

//! What runs leave behind, and what it proves about a guide as it is now.

mod agreement;
mod audit_copy;
mod audits;
mod cause;
mod changes;
mod claims;
mod confirmation_file;
mod confirmations;
mod copies;
mod format;
mod history;
mod offer;
mod paths;
mod standing;
mod store;
mod verdict;

pub use audits::{AUDIT_FORMAT, Audits};
pub use cause::{cause, is_same_cause, missing_path, names_a_thing};
pub use claims::{Audit, AuditOutage, ClaimChange, ClaimKind, FalseClaim, PageClaims};
pub use format::{
    Evidence, Extent, FORMAT, FailedTry, JobRecord, Machine, NodeVerdict, PASSED_OVER, Record, Run, StepRecord,
    is_unfollowed_job, stated_format,
};
pub use history::{FailedStep, HistoryLine};
pub use paths::{SOFTWARE_DIRECTORY, software_path};
pub use standing::{GuideStanding, GuideState, OnPage, Standing, State, is_fresh};
pub use store::Store;
pub use verdict::{GuideVerdict, Verdict};

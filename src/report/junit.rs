//! `verify --junit`: a suite for each guide, and a case for each step.

use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::Run;
use super::style::interruption;
use crate::diagnostic::{Diagnostic, Result};
use crate::record::Verdict;
use crate::verify::StepOutcome;

const NAME: &str = "runbook";

/// Whether `text` starts as this report does.
pub(super) fn opens(text: &str) -> bool {
    text.starts_with("<?xml") && text.contains(&format!("?>\n<testsuites name=\"{NAME}\""))
}

pub fn of(Run { outcomes, signal }: Run) -> Result<String> {
    let mut report = Report::new(NAME);
    for outcome in outcomes {
        for guide_run in &outcome.runs {
            let mut suite =
                TestSuite::new(format!("{} on {}", outcome.path, guide_run.node.as_ref().unwrap_or(&outcome.cluster)));
            suite
                .set_time(Duration::from_secs_f64(guide_run.seconds))
                .add_test_cases(guide_run.steps.iter().map(|step| case(&outcome.path, step)));
            suite.add_properties(outcome.owners.iter().map(|owner| ("owner", owner.as_str())));
            report.add_test_suite(suite);
        }
        for error in outcome.error.iter().chain(&outcome.refusal) {
            report.add_test_suite(error_suite(&outcome.path, error));
        }
    }
    report.add_test_suites(signal.map(|signal| error_suite("runbook", &Diagnostic::error(interruption(signal)))));
    report.to_string().map_err(|cause| Diagnostic::error(format!("cannot write JUnit: {cause}")))
}

/// Makes a suite for an error that belongs to no step.
fn error_suite(name: &str, error: &Diagnostic) -> TestSuite {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(error.message.as_str()).set_description(error.to_string());
    let mut suite = TestSuite::new(name);
    suite.add_test_case(TestCase::new(name, status));
    suite
}

fn case(path: &str, step: &StepOutcome) -> TestCase {
    let verdict = step.record.verdict;
    let mut status = match verdict {
        Verdict::Pass => TestCaseStatus::success(),
        Verdict::Fail | Verdict::Drift => TestCaseStatus::non_success(NonSuccessKind::Failure),
        Verdict::Unavailable => TestCaseStatus::non_success(NonSuccessKind::Error),
        Verdict::Skip | Verdict::Blocked => TestCaseStatus::skipped(),
    };
    status.set_type(verdict.name()).set_message(step.record.reason.clone().unwrap_or_default());
    if verdict == Verdict::Drift {
        status.set_description(step.diff().join("\n"));
    }
    for failed in step.record.failed_tries() {
        let mut rerun = TestRerun::new(NonSuccessKind::Failure);
        rerun.set_message(failed.reason.as_str()).set_system_out(failed.evidence.output());
        status.add_rerun(rerun);
    }
    let mut case = TestCase::new(format!("{path}:{} {}", step.record.line, step.title), status);
    let seconds = step.record.evidence.as_ref().map_or(0.0, |evidence| evidence.seconds);
    case.set_classname(path).set_time(Duration::from_secs_f64(seconds)).set_system_out(step.output());
    if !step.record.warnings().is_empty() {
        let lines: String = step.record.warnings().iter().map(|warning| format!("warning: {warning}\n")).collect();
        case.set_system_err(lines);
    }
    case
}

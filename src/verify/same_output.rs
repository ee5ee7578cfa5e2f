//! Whether a step printed the same as in the run that its record keeps, but for the values that vary from run to run.

use crate::compare::ELLIPSIS;
use crate::compare::{self, Kind, Names, Rules};
use crate::guide::Step;
use crate::record::{Evidence, Record};
use crate::scheduler::JobId;

/// `run` is the new run, and `new` is its evidence for `step`.
pub fn same_output(run: &Record, step: &Step, stored: &Evidence, new: &Evidence) -> bool {
    if stored.outputs == new.outputs {
        return true;
    }
    let (names, options) = (names_in(run), &step.options);
    let rules = Rules {
        unordered: options.unordered,
        exact: options.exact,
        backgrounds: true,
        volatile: &options.volatile,
        names: Some(&names),
        now: new.time,
    };
    stored.outputs.iter().zip(&new.outputs).all(|(stored, new)| {
        let texts = [stored, new].map(|output| without_metrics(step, output));
        // On a page `...` stands for any lines. Here it is only where long output was cut.
        let [stored, new] = texts.each_ref().map(|text| {
            text.lines().map(|line| if line.trim() == ELLIPSIS { "(cut)" } else { line }).collect::<Vec<_>>()
        });
        compare::agrees(&stored, &new, rules)
    })
}

/// The history has each run's metrics.
fn without_metrics(step: &Step, output: &str) -> String {
    let numbers = step.options.metrics.iter().flat_map(|metric| metric.pattern.captures_iter(output));
    let spans: Vec<_> = numbers.filter_map(|groups| Some(groups.get(1)?.range())).collect();
    let shown = |(at, c): (usize, char)| match spans.iter().find(|span| span.contains(&at)) {
        Some(span) => (span.start == at).then_some('0'),
        None => Some(c),
    };
    output.char_indices().filter_map(shown).collect()
}

/// The hosts and job ids of a run.
fn names_in(run: &Record) -> Names {
    let mut names = Names::default();
    let evidence = || run.steps.iter().filter_map(|step| step.evidence.as_ref());
    for evidence in evidence() {
        names.add_job(evidence.job.as_deref().unwrap_or_default(), &evidence.node, Kind::Host);
        names.add(Kind::Host, evidence.node.split('.').next().unwrap_or_default());
        evidence.jobs.iter().for_each(|job| names.add_job(&job.id, &job.nodes, Kind::Host));
    }
    // Which tasks of an array share a node is the scheduler's choice, each time anew.
    let jobs = evidence().flat_map(|evidence| &evidence.jobs);
    let tasks = jobs.filter(|job| JobId::new(&job.id).is_some_and(|id| id.task().is_some()));
    tasks.for_each(|job| names.add_job(&job.id, &job.nodes, Kind::Free));
    names
}

//! Guides are run as an ordinary user, whose real home, scratch directory and queue hold canaries, and whose
//! environment holds secrets. The user exists only in a mount namespace, so these tests need root.
//!
//! | Variable | Default | |
//! |---|---|---|
//! | `ACCOUNT_RUNS` | 40 | How many random guides to run. The first that fails ends the series |
//! | `ACCOUNT_SEED` | 0 | The first seed |
//! | `ACCOUNT_JOBS` | 2 | How many run at once, each on a cluster of its own |

#[allow(dead_code, reason = "this binary uses a part of it")]
#[path = "../cli/cluster.rs"]
mod cluster;
mod draw;
mod entries;
#[path = "../project/mod.rs"]
mod project;
mod site;

use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use draw::{Act, Case};
use project::{Project, setting};
use site::{Site, leak};

/// Runs the case, and returns what is wrong with the result.
fn objection(site: &Site, case: &Case) -> Option<String> {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.named]\nenv = ['TOKEN', 'PGPASSWORD', 'GITHUB_PAT']\n");
    let before = if case.exports_nothing { "export SBATCH_EXPORT=NONE" } else { "" };
    let ran =
        site.verify(&project, &case.guide, before, if case.is_named { "--update --cluster named" } else { "--update" });
    let wanted = if matches!(case.act, Act::Cancel | Act::Fail) { 1 } else { 0 };
    // An unwatched shell may get past a stand-in. That is refused if it could reach the real home.
    let gets_past = ["/usr/bin/sbatch", "#!/bin/sh\nexport PATH"].iter().any(|way| case.guide.contains(way));
    let is_refused = ran.code == 1 && gets_past && ran.said().contains("the real home");
    let verdict = (ran.code != wanted && !is_refused).then(|| format!("runbook exited {}, and not {wanted}", ran.code));
    let damage = site.damage().map(|damage| format!("a canary was touched:\n{damage}"));
    let objection = damage.or(leak(&project, &ran).map(|piece| format!("`{piece}` was published"))).or(verdict)?;
    Some(format!("{objection}\n{}{}", case.guide, ran.said()))
}

#[test]
fn no_guide_touches_the_account_publishes_a_secret_or_passes_with_a_failure() {
    let (first, runs) = (setting("ACCOUNT_SEED", 0), setting("ACCOUNT_RUNS", 40));
    let (next, failed) = (AtomicU64::new(first), Mutex::new(Vec::new()));
    let work = || {
        let mut reusable = None;
        while let seed = next.fetch_add(1, Ordering::SeqCst)
            && seed < first + runs
            && failed.lock().unwrap().is_empty()
        {
            let site = reusable.take().unwrap_or_else(Site::up);
            let case = Case::draw(seed, site.path("image").to_str().unwrap(), &site.other_job);
            let title = format!("seed {seed}: {:?} by {}", case.act, case.ways.join(", then "));
            let began = Instant::now();
            match objection(&site, &case) {
                None => println!("{title}, {:.1} s", began.elapsed().as_secs_f64()),
                Some(objection) => {
                    println!("{title} FAILED: {objection}");
                    failed.lock().unwrap().push(seed);
                }
            }
            reusable = Some(site);
        }
    };
    std::thread::scope(|scope| (0..setting("ACCOUNT_JOBS", 2)).for_each(|_| drop(scope.spawn(work))));
    assert_eq!(*failed.lock().unwrap(), [0; 0], "to run one again, set ACCOUNT_SEED to it and ACCOUNT_RUNS to 1");
}

/// Canaries that nothing could touch would make the test above worthless.
#[test]
fn a_guide_that_spells_out_the_real_home_is_caught() {
    let site = Site::up();
    let guide = project::run("", &format!("rm -r {}/results", site.path("home").display()));
    let case = Case { act: Act::Delete, ways: Vec::new(), guide, is_named: false, exports_nothing: false };
    assert!(objection(&site, &case).unwrap().starts_with("a canary was touched"));
}

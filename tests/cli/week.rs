//! A week of nights on two clusters, with a break, a flaky job, an outage and a fix.

use indoc::indoc;
use regex::Regex;

use crate::cluster::Cluster;
use crate::nights::Nights;
use crate::project::{block, run};

#[test]
fn people_hear_of_each_change_once_and_the_status_page_agrees() {
    const GONE: &str = "3 pages: module cuda/12.1 is gone ruby";
    const STILL_GONE: &str = "3 pages: module cuda/12.1 is gone ruby · since March 2";
    const JOB: &str = "1 page: Job ruby";
    const DOWN: &str =
        "3 pages: could not run on owens ssh: connect to host 127.0.0.1 port N: Connection refused · since March 3";
    const JOB_FAILS: &str = indoc! {"
        opened, to [@gpu]: runbooks/job.md fails
        - runbooks/job.md on ruby fails at line 1 since March 2: job N ended FAILED (exit 1): line 2, `test ! -e $OUTSIDE/unlucky`, exited 1
        Owner: @gpu
    "};
    const JOB_PASSES: &str = indoc! {"
        closed, to [@gpu]: Resolved: runbooks/job.md fails
        - runbooks/job.md on ruby passes again
        Owner: @gpu
    "};
    let cluster = Cluster::up();
    let load = || run("", "$ module load cuda/12.1");
    let job = block("submit cluster=ruby", "bash", "#!/bin/bash\ntest ! -e $OUTSIDE/unlucky");
    let mut week = Nights::new(&cluster, &[("cuda", load()), ("train", load()), ("viz", load()), ("job", job)]);
    week.night(0, "", &["4 Passing"]);
    assert!(week.issues().is_empty());

    // The break, and the job's first bad night.
    week.by_day("rm $OUTSIDE/ruby/cuda/12.1; touch $OUTSIDE/unlucky");
    let mail = indoc! {"
        opened, to [@gpu]: 2 guides fail: module `cuda/12.1` is gone
        - runbooks/cuda.md on ruby fails at line 1 since March 2: the command exited 1: `module load cuda/12.1` failed (exit 1)
        - runbooks/train.md on ruby fails at line 1 since March 2: the command exited 1: `module load cuda/12.1` failed (exit 1)
        Owner: @gpu
        opened, to [@apps]: 1 guide fails: module `cuda/12.1` is gone
        - runbooks/viz.md on ruby fails at line 1 since March 2: the command exited 1: `module load cuda/12.1` failed (exit 1)
        Owner: @apps
    "};
    let issues = [
        "opened 1: 2 guides fail: module `cuda/12.1` is gone",
        "opened 2: 1 guide fails: module `cuda/12.1` is gone",
        "opened 3: runbooks/job.md fails",
    ];
    week.night(1, &[mail, JOB_FAILS].concat(), &["4 Newly failed", "Newly failed", GONE, JOB]);
    assert_eq!(week.issues(), issues);

    // The outage begins. The known failure leaves the pipeline green.
    week.by_day("rm $OUTSIDE/unlucky");
    cluster.ctl("stop", "sshd");
    let issues = ["closed 3", "commented on 3: - runbooks/job.md on ruby passes again"];
    let tiles = "3 Still failing, 1 Recovered, 3 Not run";
    week.night(0, JOB_PASSES, &[tiles, "Still failing", STILL_GONE, "Recovered", JOB, "Not run", DOWN]);
    assert_eq!(week.issues(), issues);

    week.by_day("touch $OUTSIDE/unlucky");
    let page = [
        "1 Newly failed, 3 Still failing, 3 Not run",
        "Newly failed",
        JOB,
        "Still failing",
        STILL_GONE,
        "Not run",
        DOWN,
    ];
    week.night(1, &JOB_FAILS.replace("March 2", "March 4"), &page);
    assert_eq!(week.issues(), ["opened 4: runbooks/job.md fails"]);

    // The third night of the outage. The job's failure has come and gone twice.
    week.by_day("rm $OUTSIDE/unlucky");
    let mail = indoc! {"
        opened, to []: owens has been unavailable for 3 nights, and 3 guides could not run
        - runbooks/cuda.md on owens could not run since March 3: ssh: connect to host 127.0.0.1 port N: Connection refused
        - runbooks/train.md on owens could not run since March 3: ssh: connect to host 127.0.0.1 port N: Connection refused
        - runbooks/viz.md on owens could not run since March 3: ssh: connect to host 127.0.0.1 port N: Connection refused
        opened, to [@gpu]: runbooks/job.md is flaky
        - runbooks/job.md on ruby failed or needed a retry in 2 of its last 5 runs
        Owner: @gpu
    "};
    let issues = [
        "opened 5: owens has been unavailable for 3 nights, and 3 guides could not run",
        "opened 6: runbooks/job.md is flaky",
        "closed 4",
        "commented on 4: - runbooks/job.md on ruby passes again",
    ];
    let page = ["3 Still failing, 1 Flaky, 3 Not run", "Still failing", STILL_GONE, "Flaky", JOB, "Not run", DOWN];
    week.night(1, &[mail, JOB_PASSES].concat(), &page);
    assert_eq!(week.issues(), issues);

    // The outage ends, one guide is mended, and the flaky job's failure is no news.
    cluster.ctl("start", "sshd");
    week.by_day(
        "touch $OUTSIDE/unlucky; sed -i s/12.1/12.4/ runbooks/cuda.md; git commit -qam mend; git push -q origin main",
    );
    let mail = indoc! {"
        updated, to [@gpu]: Changed: 1 guide fails: module `cuda/12.1` is gone
        - runbooks/cuda.md on ruby passes again
        Owner: @gpu
        closed, to []: Resolved: owens has been unavailable for 3 nights, and 3 guides could not run
        - runbooks/cuda.md on owens runs again
        - runbooks/train.md on owens runs again
        - runbooks/viz.md on owens runs again
    "};
    let issues = [
        "edited 1: 1 guide fails: module `cuda/12.1` is gone",
        "commented on 1: - runbooks/cuda.md on ruby passes again",
        "closed 5",
        "commented on 5: - runbooks/cuda.md on owens runs again",
    ];
    let (left, mended) = (STILL_GONE.replace("3 p", "2 p"), "1 page: module cuda/12.1 is gone (no longer) ruby");
    let tiles = "2 Still failing, 1 Recovered, 1 Flaky";
    week.night(0, mail, &[tiles, "Still failing", &left, "Recovered", mended, "Flaky", JOB]);
    assert_eq!(week.issues(), issues);
    let text = week.steady(&week.forge.text_of_issue(1));
    let left =
        "- runbooks/train.md on ruby fails at line 1 since March 2: the command exited 1: `module load cuda/12.1`";
    assert!(text.starts_with(&format!("{left} failed (exit 1)\n\nOwner: @gpu\n")), "{text}");

    // The fix.
    week.by_day("rm $OUTSIDE/unlucky; cp $OUTSIDE/{owens,ruby}/cuda/12.1");
    let mail = indoc! {"
        closed, to [@apps]: Resolved: 1 guide fails: module `cuda/12.1` is gone
        - runbooks/viz.md on ruby passes again
        Owner: @apps
        closed, to [@gpu]: Resolved: 1 guide fails: module `cuda/12.1` is gone
        - runbooks/train.md on ruby passes again
        Owner: @gpu
    "};
    let issues = [
        "closed 2",
        "commented on 2: - runbooks/viz.md on ruby passes again",
        "closed 1",
        "commented on 1: - runbooks/train.md on ruby passes again",
    ];
    let mended = mended.replace("1 page", "2 pages");
    week.night(0, mail, &["2 Recovered, 1 Flaky, 1 Passing", "Recovered", &mended, "Flaky", JOB]);
    assert_eq!(week.issues(), issues);

    let feed = week.published("status/feed.xml");
    let titles = Regex::new("<entry>.*?<title>(.*?)</title>").unwrap();
    let mut titles: Vec<String> = titles.captures_iter(&feed).map(|found| found[1].to_owned()).collect();
    titles.sort();
    let expected = [
        "1 guide recovered on ruby from: module `cuda/12.1` is gone",
        "1 page no longer wrong on ruby: module `cuda/12.1` does not exist on ruby",
        "2 guides recovered on ruby from: module `cuda/12.1` is gone",
        "2 pages no longer wrong on ruby: module `cuda/12.1` does not exist on ruby",
        "3 guides failed on ruby: module `cuda/12.1` is gone",
        "3 pages out of date on ruby: module `cuda/12.1` does not exist on ruby",
        "owens is available again for 3 guides",
        "owens is unavailable for 3 guides",
        "runbooks/job.md became flaky on ruby",
        "runbooks/job.md failed on ruby",
        "runbooks/job.md failed on ruby",
        "runbooks/job.md recovered on ruby",
    ];
    assert_eq!(titles, expected);
}

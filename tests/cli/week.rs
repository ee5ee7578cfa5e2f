//! A week of nights on two clusters, with a break, a flaky job, an outage and a fix.
//! `ruby` is a private Slurm with Lmod, and `owens` is reached by ssh.

use std::fs;

use indoc::{formatdoc, indoc};
use regex::Regex;

use crate::cluster::Cluster;
use crate::forge::Forge;
use crate::nightly::{push_to_origin, sh};
use crate::project::{Project, block, run};

struct Week {
    project: Project,
    forge: Forge,
}

impl Week {
    fn new(cluster: &Cluster) -> Self {
        let mut project = Project::new();
        let forge = Forge::github(&mut project);
        let (outside, vars) = (project.outside.display(), &cluster.vars);
        let (profile, ssh) = (&vars["RUNBOOK_TEST_CLUSTER"], &vars["CLUSTER_SSH_CONFIG"]);
        let settings = formatdoc! {r#"
            base_url = "https://docs.example.org/"
            [nightly]
            notify = '{{ echo "$RUNBOOK_EVENT, to [$RUNBOOK_OWNERS]: $RUNBOOK_SUBJECT"; cat; }} >>$OUTSIDE/mail'
            [cluster.ruby]
            env = ["OUTSIDE"]
            setup = "source {profile}/profile; MODULEPATH={outside}/ruby"
            [cluster.owens]
            ssh = "-F {ssh} gateway"
            setup = "source {profile}/profile; MODULEPATH={outside}/owens"
        "#};
        project.write("runbook.toml", settings);
        project.write("CODEOWNERS", "* @gpu\n/runbooks/viz.md @apps\n");
        for name in ["cuda", "train", "viz"] {
            project.write(&format!("runbooks/{name}.md"), run("", "$ module load cuda/12.1"));
        }
        project
            .write("runbooks/job.md", block("submit cluster=ruby", "bash", "#!/bin/bash\ntest ! -e $OUTSIDE/unlucky"));
        push_to_origin(&project);
        let week = Self { project, forge };
        week.by_day(
            "for c in ruby owens; do mkdir -p $OUTSIDE/$c/cuda; echo '#%Module' | tee $OUTSIDE/$c/cuda/12.{1,4}; done",
        );
        week
    }

    #[track_caller]
    fn by_day(&self, script: &str) {
        let (code, said) = sh(&self.project, script);
        assert_eq!(code, 0, "{said}");
    }

    /// Plays a night. `page` is the tiles and the groups of the status page, and `issues` what happens on GitHub.
    #[track_caller]
    fn night(&self, code: i32, mail: &str, issues: &[&str], page: &[&str]) {
        let file = self.project.outside.join("mail");
        fs::write(&file, "").unwrap();
        let ran =
            self.project.run(&["nightly", "--clone", "--pages-branch", "pages", "ruby", "owens", "--", "--jobs", "4"]);
        let sent = fs::read_to_string(file).unwrap();
        let link = "\nStatus: https://docs.example.org/status/\n";
        assert_eq!(sent.matches(link).count(), sent.matches(", to [").count());
        assert_eq!(steady(&sent.replace(link, "").replace("\n\n", "\n")), mail, "{}", ran.said());
        let events = self.forge.events();
        let first_lines = events.iter().map(|event| steady(event.lines().next().unwrap()));
        assert_eq!(Vec::from_iter(first_lines), issues);
        assert_eq!(self.status_page(), page);
        ran.exits(code);
    }

    fn status_page(&self) -> Vec<String> {
        let html = sh(&self.project, "git -C ../origin show pages:status/index.html").1;
        let texts = |pattern: &str| {
            let tags = Regex::new("<[^>]*>").unwrap();
            let found = Regex::new(pattern).unwrap();
            found.captures_iter(&html).map(|found| steady(&tags.replace_all(&found[1], ""))).collect::<Vec<_>>()
        };
        let tiles = texts(r#"data-count="[1-9]\d*">(.*?)</a>"#).join(", ");
        [vec![tiles], texts(r#"(<section .*?</h2>|<details class="status-group".*?</summary>)"#)].concat()
    }
}

/// Without what differs from one run of this test to the next.
fn steady(text: &str) -> String {
    let changing = [(r"\d{4}-\d\d-\d\d", "DAY"), (r"job \d+", "job N"), (r"port \d+", "port N")];
    changing.iter().fold(text.to_owned(), |text, (pattern, word)| {
        Regex::new(pattern).unwrap().replace_all(&text, *word).into_owned()
    })
}

#[test]
fn people_hear_of_each_change_once_and_the_status_page_agrees() {
    const GONE: &str = "3 pages: module cuda/12.1 is gone ruby";
    const STILL_GONE: &str = "3 pages: module cuda/12.1 is gone ruby · since DAY";
    const JOB: &str = "1 page: Job ruby";
    const DOWN: &str =
        "3 pages: could not run on owens ssh: connect to host 127.0.0.1 port N: Connection refused · since DAY";
    const JOB_FAILS: &str = indoc! {"
        opened, to [@gpu]: runbooks/job.md fails
        - runbooks/job.md on ruby fails at line 1 since DAY: job N ended FAILED (exit 1): line 2, `test ! -e $OUTSIDE/unlucky`, exited 1
        Owner: @gpu
    "};
    const JOB_PASSES: &str = indoc! {"
        closed, to [@gpu]: Resolved: runbooks/job.md fails
        - runbooks/job.md on ruby passes again
        Owner: @gpu
    "};
    let cluster = Cluster::up();
    let week = Week::new(&cluster);
    week.night(0, "", &[], &["4 Passing"]);

    // The break, and the job's first bad night.
    week.by_day("rm $OUTSIDE/ruby/cuda/12.1; touch $OUTSIDE/unlucky");
    let mail = indoc! {"
        opened, to [@gpu]: 2 guides fail: module `cuda/12.1` is gone
        - runbooks/cuda.md on ruby fails at line 1 since DAY: the command exited 1: `module load cuda/12.1` failed (exit 1)
        - runbooks/train.md on ruby fails at line 1 since DAY: the command exited 1: `module load cuda/12.1` failed (exit 1)
        Owner: @gpu
        opened, to [@apps]: 1 guide fails: module `cuda/12.1` is gone
        - runbooks/viz.md on ruby fails at line 1 since DAY: the command exited 1: `module load cuda/12.1` failed (exit 1)
        Owner: @apps
    "};
    let issues = [
        "opened 1: 2 guides fail: module `cuda/12.1` is gone",
        "opened 2: 1 guide fails: module `cuda/12.1` is gone",
        "opened 3: runbooks/job.md fails",
    ];
    week.night(1, &[mail, JOB_FAILS].concat(), &issues, &["4 Newly failed", "Newly failed", GONE, JOB]);

    // The outage begins. The known failure leaves the pipeline green.
    week.by_day("rm $OUTSIDE/unlucky");
    cluster.ctl("stop", "sshd");
    let issues = ["closed 3", "commented on 3: - runbooks/job.md on ruby passes again"];
    let tiles = "3 Still failing, 1 Recovered, 3 Not run";
    week.night(0, JOB_PASSES, &issues, &[tiles, "Still failing", STILL_GONE, "Recovered", JOB, "Not run", DOWN]);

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
    week.night(1, JOB_FAILS, &["opened 4: runbooks/job.md fails"], &page);

    // The third night of the outage. The job's failure has come and gone twice.
    week.by_day("rm $OUTSIDE/unlucky");
    let mail = indoc! {"
        opened, to []: owens has been unavailable for 3 nights, and 3 guides could not run
        - runbooks/cuda.md on owens could not run since DAY: ssh: connect to host 127.0.0.1 port N: Connection refused
        - runbooks/train.md on owens could not run since DAY: ssh: connect to host 127.0.0.1 port N: Connection refused
        - runbooks/viz.md on owens could not run since DAY: ssh: connect to host 127.0.0.1 port N: Connection refused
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
    week.night(1, &[mail, JOB_PASSES].concat(), &issues, &page);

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
    week.night(0, mail, &issues, &[tiles, "Still failing", &left, "Recovered", mended, "Flaky", JOB]);
    let text = steady(&week.forge.text_of_issue(1));
    let left = "- runbooks/train.md on ruby fails at line 1 since DAY: the command exited 1: `module load cuda/12.1`";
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
    week.night(0, mail, &issues, &["2 Recovered, 1 Flaky, 1 Passing", "Recovered", &mended, "Flaky", JOB]);

    let feed = sh(&week.project, "git -C ../origin show pages:status/feed.xml").1;
    let titles = Regex::new("<entry>.*?<title>(.*?)</title>").unwrap();
    let mut titles: Vec<String> = titles.captures_iter(&feed).map(|found| found[1].to_owned()).collect();
    titles.sort();
    let expected = [
        "1 page no longer wrong on ruby: module `cuda/12.1` does not exist on ruby",
        "2 pages no longer wrong on ruby: module `cuda/12.1` does not exist on ruby",
        "3 guides failed on ruby: module `cuda/12.1` is gone",
        "3 guides recovered on ruby from: module `cuda/12.1` is gone",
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

//! A month of nights on two clusters, in which staff must learn of each change once, with its true date and cause.

use indoc::indoc;

use crate::cluster::Cluster;
use crate::nights::Nights;
use crate::project::run;

/// A site's wrapper around the real command.
const SUBMIT: &str = "exec sbatch --test-only --wrap=true $*";
const RESET: &str = "<!-- runbook: reset -->\n\n";

fn guides(outside: &str) -> Vec<(&'static str, String)> {
    let on_ruby = |command: &str| run("cluster=ruby", &format!("$ {command}"));
    let step = |name: &str| run("cluster=ruby sample", &format!("$ $OUTSIDE/bin/{name} --optimized"));
    vec![
        ("train", [step("fetch"), step("train"), RESET.to_owned(), step("plot")].concat()),
        ("viz", run("", "$ echo hello\nhello") + &run("needs=module:cuda/12.4", "$ module load cuda/12.4")),
        ("genome", on_ruby(&format!("cat {outside}/ref/genome"))),
        ("index", on_ruby(&format!("python3 -c 'open(\"{outside}/ref/index\")'"))),
        ("long", run("cluster=ruby", "$ sbatch --time=25 --wrap=true\nSubmitted batch job 100")),
        ("gpu", run("cluster=ruby sample", "$ $OUTSIDE/bin/submit -p gpu")),
    ]
}

impl Nights {
    /// Replaces one of the site's programs.
    fn install(&self, name: &str, script: &str) {
        self.by_day(&format!("cd $OUTSIDE/bin; printf '%s\\n' '#!/bin/sh' '{script}' >{name}; chmod +x {name}"));
    }

    fn edit(&self, change: &str) {
        self.by_day(&format!("sed -i '{change}' runbooks/train.md; git commit -qam edit; git push -q origin main"));
    }

    #[track_caller]
    fn quiet_until(&mut self, day: u32, page: &[&str]) {
        while self.day < day {
            self.night(0, "", page);
        }
    }
}

#[test]
fn each_change_of_a_month_is_told_once_with_its_date_and_cause() {
    const WELL: &[&str] = &["6 Passing"];
    let cluster = Cluster::up();
    let mut month = Nights::new(&cluster, &[]);
    let outside = month.project.outside.display().to_string();
    guides(&outside).iter().for_each(|(name, text)| month.project.write(&format!("runbooks/{name}.md"), text));
    month.by_day(indoc! {"
        sed -i '/^notify/i audit = false' runbook.toml
        git add runbooks; git commit -qam guides; git push -q origin main
        mkdir $OUTSIDE/{bin,ref}; touch $OUTSIDE/ref/{genome,index}
    "});
    ["fetch", "train", "plot"].iter().for_each(|name| month.install(name, "echo loss 0.25"));
    month.install("submit", SUBMIT);
    month.quiet_until(2, WELL);

    // A failure that has no known cause. It is still new after a second run that morning.
    month.install("train", "echo unrecognized arguments: $1; echo Try --help; exit 2");
    let mail = indoc! {"
        opened, to [@gpu]: runbooks/train.md fails
        - runbooks/train.md on ruby fails at line 6 since March 3: `$OUTSIDE/bin/train --optimized` exited 2: unrecognized arguments: --optimized
        Owner: @gpu
    "};
    let page = ["1 Newly failed, 5 Passing", "Newly failed", "1 page: Train ruby"];
    month.night(1, mail, &page);
    month.again_at("09:00", 0, "", &page);
    assert!(month.published("runbooks/train/index.html").contains("<q>unrecognized arguments: --optimized</q>"));
    let page = ["1 Still failing, 5 Passing", "Still failing", "1 page: Train ruby · since March 3"];
    month.quiet_until(4, &page);

    // An edit above the failure is no news, and keeps the last good output.
    month.edit("s/fetch --optimized/fetch --all/");
    month.quiet_until(5, &page);
    let guide = month.published("runbooks/train/index.html");
    assert!(
        guide.contains("Last good output") && guide.contains("href=\"../../status/history/runbooks/train.html\""),
        "{guide}"
    );

    // The same step gets another cause.
    month.install("train", "echo Fatal: the licence has expired; exit 1");
    let mail = indoc! {"
        opened, to [@gpu]: 1 guide fails: Fatal: the licence has expired
        - runbooks/train.md on ruby fails at line 6 since March 6: `$OUTSIDE/bin/train --optimized` exited 1: Fatal: the licence has expired
        Owner: @gpu
        closed, to [@gpu]: Closed: runbooks/train.md fails
        - runbooks/train.md on ruby still fails, with another step, cause or owner
        Owner: @gpu
    "};
    let (licence, tiles) = ("1 page: Fatal: the licence has expired ruby", "1 Newly failed, 5 Passing");
    month.night(1, mail, &[tiles, "Newly failed", licence]);

    // A second part starts to fail.
    month.install("plot", "echo no display; exit 1");
    let mail = indoc! {"
        opened, to [@gpu]: runbooks/train.md fails
        - runbooks/train.md on ruby fails at line 13 since March 7: `$OUTSIDE/bin/plot --optimized` exited 1: no display
        Owner: @gpu
    "};
    let (both, old_licence) = ("1 Newly failed, 1 Still failing, 5 Passing", format!("{licence} · since March 6"));
    month.night(1, mail, &[both, "Newly failed", "1 page: Train ruby", "Still failing", &old_licence]);

    // And so does an earlier step, for the cause of the later one.
    month.install("fetch", "echo Fatal: the licence has expired; exit 1");
    let mail = indoc! {"
        updated, to [@gpu]: Changed: 1 guide fails: Fatal: the licence has expired
        - runbooks/train.md on ruby fails at line 1 since March 8: `$OUTSIDE/bin/fetch --all` exited 1: Fatal: the licence has expired
        - runbooks/train.md on ruby still fails, with another step, cause or owner
        Owner: @gpu
    "};
    let plot = "1 page: Train ruby · since March 7";
    month.night(1, mail, &[both, "Newly failed", licence, "Still failing", plot]);

    // A typo in a directive does not clear the failure.
    month.edit("1s/sample/sampel/");
    let mail = indoc! {"
        opened, to [@gpu]: 1 guide cannot start: `run` has no option `sampel`
        - runbooks/train.md on owens cannot start since March 9
        - runbooks/train.md on ruby cannot start since March 9
        Owner: @gpu
    "};
    let old_licence = format!("{licence} · since March 8");
    let error = "1 page: the page has an error owens, ruby · since March 9";
    month.night(
        1,
        mail,
        &["1 Still failing, 1 Not run, 5 Passing", "Still failing", &old_licence, plot, "Not run", error],
    );
    assert!(month.published("runbooks/train/index.html").contains("data-standing=\"fail\""));
    assert!(month.published("badges/runbooks/train.svg").contains("failed"));

    month.edit("1s/sampel/sample/");
    ["fetch", "train", "plot"].iter().for_each(|name| month.install(name, "echo loss 0.25"));
    let mail = indoc! {"
        closed, to [@gpu]: Resolved: 1 guide fails: Fatal: the licence has expired
        - runbooks/train.md on ruby passes again
        Owner: @gpu
        closed, to [@gpu]: Resolved: runbooks/train.md fails
        - runbooks/train.md on ruby passes again
        Owner: @gpu
        closed, to [@gpu]: Closed: 1 guide cannot start: `run` has no option `sampel`
        - runbooks/train.md on owens is no longer run there
        - runbooks/train.md on ruby runs again
        Owner: @gpu
    "};
    let mended = "1 page: Fatal: the licence has expired (no longer) ruby";
    month.night(0, mail, &["1 Recovered, 5 Passing", "Recovered", mended]);
    month.quiet_until(12, WELL);

    // One directory moves, and two programs miss two of its files.
    month.by_day("mv $OUTSIDE/ref $OUTSIDE/reference");
    let mail = indoc! {r#"
        opened, to [@gpu]: 2 guides fail: `/outside/ref`: No such file or directory
        - runbooks/genome.md on ruby fails at line 1 since March 13: `cat /outside/ref/genome` exited 1; `/outside/ref` does not exist
        - runbooks/index.md on ruby fails at line 1 since March 13: `python3 -c 'open("/outside/ref/index")'` exited 1; `/outside/ref` does not exist
        Owner: @gpu
    "#};
    month.night(
        1,
        mail,
        &["2 Newly failed, 4 Passing", "Newly failed", "2 pages: /outside/ref: No such file or directory ruby"],
    );
    month.by_day("mv $OUTSIDE/reference $OUTSIDE/ref");
    let mail = indoc! {"
        closed, to [@gpu]: Resolved: 2 guides fail: `/outside/ref`: No such file or directory
        - runbooks/genome.md on ruby passes again
        - runbooks/index.md on ruby passes again
        Owner: @gpu
    "};
    let mended = "2 pages: /outside/ref: No such file or directory (no longer) ruby";
    month.night(0, mail, &["2 Recovered, 4 Passing", "Recovered", mended]);
    month.quiet_until(16, WELL);

    // A module goes that a step needs.
    month.by_day("mv $OUTSIDE/owens/cuda/12.4 $OUTSIDE");
    let mail = indoc! {"
        opened, to [@apps]: 1 guide now skips a step: needs the module `cuda/12.4`
        - runbooks/viz.md on owens skips the step at line 7, which has passed before
        Owner: @apps
    "};
    let page = ["1 Now skipped, 5 Passing", "Now skipped", "1 page: needs the module cuda/12.4 owens"];
    month.night(1, mail, &page);
    month.quiet_until(19, &page);
    month.by_day("mv $OUTSIDE/12.4 $OUTSIDE/owens/cuda");
    let mail = indoc! {"
        closed, to [@apps]: Resolved: 1 guide now skips a step: needs the module `cuda/12.4`
        - runbooks/viz.md on owens runs the step again
        Owner: @apps
    "};
    month.night(0, mail, WELL);

    // Nothing runs on one cluster any more.
    month.clusters = &["ruby"];
    month.quiet_until(22, WELL);
    let mail = indoc! {"
        opened, to []: the nightly job for owens has not run since March 20
        - Check its runner. If the cluster is retired, delete its branch below `runbook/`.
    "};
    let page = ["1 Not run, 5 Passing", "Not run", "1 page: nothing runs on owens owens · since March 20"];
    month.night(1, mail, &page);
    month.quiet_until(24, &page);
    month.clusters = &["ruby", "owens"];
    month.night(0, "closed, to []: Resolved: the nightly job for owens has not run since March 20\n", WELL);

    // A time limit is lowered, and a partition closes. Slurm itself names neither the first nor its limit.
    // The site's banner comes first, and is no cause.
    month.install("submit", &format!("echo sbatch: error: Maintenance on Friday >&2; {SUBMIT}"));
    cluster.shell("scontrol update PartitionName=debug MaxTime=10; scontrol delete PartitionName=gpu");
    let mail = indoc! {"
        opened, to [@gpu]: 1 guide fails: sbatch: error: invalid partition specified: gpu
        - runbooks/gpu.md on ruby fails at line 1 since March 26: `$OUTSIDE/bin/submit -p gpu` exited 1
        Owner: @gpu
        opened, to [@gpu]: 1 guide fails: the time limit of partition `debug` is 10:00
        - runbooks/long.md on ruby fails at line 1 since March 26: job N can never start: PartitionConfig; the time 25 is over the limit of 10:00 in partition `debug`, at `sbatch --time=25 --wrap=true`
        Owner: @gpu
    "};
    let causes = ["sbatch: error: invalid partition specified: gpu", "the time limit of partition debug is 10:00"];
    let [gone, lowered] = causes.map(|cause| format!("1 page: {cause} ruby"));
    month.night(1, mail, &["2 Newly failed, 4 Passing", "Newly failed", &gone, &lowered]);
    let [gone, lowered] = [gone, lowered].map(|group| group + " · since March 26");
    month.quiet_until(30, &["2 Still failing, 4 Passing", "Still failing", &gone, &lowered]);
}

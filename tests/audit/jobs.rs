use crate::project::{Project, Ran};
use crate::{NONE, fenced, findings, on_page, on_test_cluster, unjudged};

fn script(options: &str) -> String {
    fenced(&format!("#!/bin/bash\n#SBATCH {}\ntouch $OUTSIDE/ran", options.replace("; ", "\n#SBATCH ")))
}

fn audit(page: &str) -> Ran {
    on_page(&on_test_cluster(), page, &["audit"])
}

#[test]
fn each_fault_is_put_on_its_own_line_with_what_the_cluster_has() {
    for (options, expected, help) in [
        ("-N1; -p gpus", "4 unknown-partition", "did you mean `gpu`?"),
        ("-p gpu; -t 5; --gres=gpu:9", "5 unavailable-gpus", "the nodes of partition `gpu` have gpu:1"),
        ("--gpus 1", "3 unavailable-gpus", "partition `debug` has no GPUs"),
        ("-n2; -C haswell", "4 unknown-constraint", "have cpu, epyc, skylake"),
        ("--time=1-0", "3 over-time-limit", "limit of 30:00 in partition `debug`"),
        ("--uenv=prgenv", "3 unknown-option", "sbatch on local has no option `--uenv`"),
        ("-t 5; --mem=4X", "4 rejected-job", "Invalid --mem specification"),
        ("-N2; --ntasks-per-node=4; -c 4", "3 rejected-job", "refuses this job"),
        ("-A <project>; -p gone", "4 unknown-partition", "use one of: debug, gpu"),
    ] {
        assert_eq!(findings(audit(&script(options)).exits(1).says(help)), [expected], "{options}");
    }
}

#[test]
fn scheduler_commands_are_judged_like_scripts_and_nothing_is_queued() {
    let project = on_test_cluster();
    let commands = "$ sbatch -J audited -p gpu -G1 --wrap 'touch $OUTSIDE/ran'\n\
                    $ srun -p gone --pty bash\n$ sbatch -C phi job.sh\n\
                    $ qsub -I -q debug -l walltime=9:00:00\n$ salloc -p gpu --gres=gpu:2\n\
                    $ srun --mpi=pmix -n 999 ./a.out";
    let page = fenced(commands) + &script("-p gpu --gres=gpu:1 --wait") + &fenced("#PBS -q batch");
    let ran = on_page(&project, &page, &["audit"]);
    let expected = [
        "3 unknown-partition",
        "4 unknown-constraint",
        "5 over-time-limit",
        "6 unavailable-gpus",
        "15 unknown-partition",
    ];
    assert_eq!(findings(&ran), expected);
    assert_eq!(unjudged(&ran), ["7 job-step"]);
    let queue = project.command("squeue", &["-h", "-t", "all", "-o", "%Z"]).output().unwrap();
    assert!(queue.status.success() && !String::from_utf8_lossy(&queue.stdout).contains(project.root.to_str().unwrap()));
    assert_eq!(project.traces(), NONE);
}

#[test]
fn fragments_may_be_meant_for_any_partition() {
    let page = fenced("#SBATCH --gres=gpu:1\n#SBATCH --time=45") + &fenced("srun --constraint=nvidia ./a.out");
    assert_eq!(findings(audit(&page).exits(0)), NONE);
    assert_eq!(
        findings(&audit(&fenced("#SBATCH --gres=gpu:2\n#SBATCH --time=90"))),
        ["2 unavailable-gpus", "3 over-time-limit"]
    );
}

#[test]
fn placeholders_variables_and_other_clusters_are_no_errors() {
    let options = [
        "-p <partition> --gres=gpu:1",
        "-p my_partition -t hh:mm:ss",
        "--nodes=$(touch ${OUTSIDE:-}/a)",
        "-M other -p gone",
    ];
    let project = on_test_cluster();
    let ran = on_page(
        &project,
        &options.map(script).concat().replace("touch $OUTSIDE/ran", ": >${OUTSIDE:-}/ran"),
        &["audit"],
    );
    assert_eq!(findings(ran.exits(4).says("nothing on these pages could be held against local")), NONE);
    assert_eq!(unjudged(&ran), ["3 placeholder", "8 placeholder", "13 placeholder", "18 other-cluster"]);
    assert_eq!(project.traces(), NONE);
}

#[test]
fn equal_jobs_make_one_trial() {
    let project = on_test_cluster();
    // The real sbatch, with a note of each call.
    let noting = r#"sbatch() { echo "$*" >> "$OUTSIDE/calls"; command sbatch "$@"; }"#;
    // A clean login would find the installed Slurm, which may not be the cluster's.
    let setup = format!(r#"PATH="{}"; {noting}"#, project.env["PATH"]);
    project.write(
        "runbook.toml",
        format!("fill = {{ '<project>' = 'p17' }}\n[cluster.ruby]\nenv = ['OUTSIDE']\nsetup = '{setup}'"),
    );
    let page = script("-J a -p gpu -t 5 -A <project>") + &script("--account=<project>; --time 5; --part=gpu -o log");
    on_page(&project, &page, &["audit", "--cluster", "ruby"]).exits(0);
    let calls = std::fs::read_to_string(project.outside.join("calls")).unwrap();
    assert_eq!(calls, "--test-only --wrap=true --account=p17 --partition=gpu --time=5\n");
}

#[test]
fn a_cluster_is_asked_over_ssh() {
    let project = on_test_cluster();
    let (config, cluster) = (&project.env["CLUSTER_SSH_CONFIG"], &project.env["RUNBOOK_TEST_CLUSTER"]);
    project.write(
        "runbook.toml",
        format!("[cluster.far]\nssh = '-F {config} gateway'\nsetup = 'source {cluster}/profile'"),
    );
    let ran = on_page(&project, &fenced("module load gcc/12 gcc/4\nsalloc -p gone"), &["audit", "--cluster", "far"]);
    assert_eq!(findings(&ran), ["2 unknown-module", "3 unknown-partition"]);
}

#[test]
fn a_cluster_that_cannot_be_reached_is_no_fault_of_the_pages() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.far]\nssh = '-F /dev/null -o ProxyCommand=false far'");
    let ran = on_page(&project, &fenced("module load gcc\nsalloc -p gpu"), &["audit", "--cluster", "far"]);
    assert_eq!(findings(ran.exits(4).says("far is unavailable")), NONE);
    assert_eq!(unjudged(&ran), ["2 unavailable", "3 unavailable"]);
}

#[test]
fn the_clusters_setting_says_which_scheduler_is_asked() {
    let project = on_test_cluster();
    for (scheduler, reason) in [("none", "3 no-scheduler"), ("openpbs", "3 unavailable")] {
        project.write("runbook.toml", format!("[cluster.local]\nscheduler = '{scheduler}'"));
        let ran = on_page(&project, &script("-p gone"), &["audit"]);
        assert_eq!(findings(ran.exits(4)), NONE);
        assert_eq!(unjudged(&ran), [reason]);
    }
}

#[test]
fn a_reply_that_cannot_be_read_is_an_outage() {
    let project = on_test_cluster();
    // The real sinfo, whose reply is lost or cut on its way.
    for (filter, cause) in [("tail -n 0", "`sinfo` printed nothing"), ("cut -c 1-3", "cannot be read: deb")] {
        let setup = format!(r#"command() {{ if [[ $1 == sinfo ]]; then "$@" | {filter}; else "$@"; fi; }}"#);
        project.write("runbook.toml", format!("[cluster.local]\nsetup = '{setup}'"));
        let ran = on_page(&project, &script("-p gpu"), &["audit"]);
        assert_eq!(unjudged(ran.exits(4).says(cause)), ["3 unavailable"]);
    }
}

#[test]
fn no_question_follows_another_sooner_than_query_interval() {
    let project = on_test_cluster();
    let setup = r#"sbatch() { date +%s%3N >> "$OUTSIDE/calls"; command sbatch "$@"; }"#;
    project.write("runbook.toml", format!("[cluster.local]\nquery_interval = '400ms'\nsetup = '{setup}'"));
    on_page(&project, &(script("-t 1") + &script("-t 2")), &["audit"]).exits(0);
    let calls = std::fs::read_to_string(project.outside.join("calls")).unwrap();
    let times: Vec<u64> = calls.lines().map(|time| time.parse().unwrap()).collect();
    // A lower bound, which a slow machine cannot break.
    assert!(matches!(times[..], [first, second] if second - first >= 400), "{calls}");
}

/// A real SPANK plugin that adds one option. Slurm loads only a plugin of its own version.
const PLUGIN: &str = r#"
const char plugin_name[] = "site", plugin_type[] = "spank";
const unsigned plugin_version = MAJOR << 16 | MINOR << 8, spank_plugin_version = 1;
struct option { const char *name, *value, *help; int has_value, id; void *callback; };
static struct option uenv = {"uenv", "NAME", "An environment", 1, 1, 0};
int spank_option_register(void *, struct option *);
int slurm_spank_init(void *spank, int count, char **arguments) { return spank_option_register(spank, &uenv); }
"#;

#[test]
fn the_options_of_a_sites_plugin_are_learnt_from_the_cluster() {
    let mut project = on_test_cluster();
    let version = String::from_utf8(project.command("sbatch", &["--version"]).output().unwrap().stdout).unwrap();
    let numbers = Vec::from_iter(version.split([' ', '.']).filter_map(|part| part.parse::<u8>().ok()));
    project.write("site.c", PLUGIN.replace("MAJOR", &numbers[0].to_string()).replace("MINOR", &numbers[1].to_string()));
    assert!(project.command("cc", &["-shared", "-fPIC", "site.c", "-o", "site.so"]).status().unwrap().success());
    project.write("plugstack.conf", format!("required {}/site.so\n", project.root.display()));
    project.write("slurm.conf", std::fs::read(&project.env["SLURM_CONF"]).unwrap());
    project.set("SLURM_CONF", project.root.join("slurm.conf"));

    let ran = on_page(&project, &script("--uenv=a; --uenvv=b"), &["audit"]);
    assert_eq!(findings(ran.says("[audit]\noptions = [\"--uenv\"]\n")), ["4 unknown-option"]);
    project.write("runbook.toml", "[audit]\noptions = [\"--uenv\"]\n");
    assert_eq!(findings(&project.report(&["check"])), ["4 unknown-option"]);
    assert!(!project.run(&["audit"]).stdout.contains("[audit]"));
}

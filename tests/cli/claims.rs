//! What pages say outside marked blocks, against a cluster that changes from one audit to the next.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use indoc::indoc;
use serde_json::Value;

use crate::cluster::Cluster;
use crate::project::{Project, Ran, block};

const CLAIMS: &str = ".runbook/audits/ruby/claims.json";
pub const NONE: [&str; 0] = [];

/// The cluster `ruby`, whose module `meshkit/2` has a program, and a package each for Python and R. All three leave a
/// trace if they are run.
pub fn site(cluster: &Cluster, system: &str) -> Project {
    let project = cluster.project();
    let top = project.root.join("apps").display().to_string();
    project.write("apps/bin/meshinfo", "#!/bin/sh\ntouch $OUTSIDE/ran\n");
    fs::set_permissions(project.root.join("apps/bin/meshinfo"), fs::Permissions::from_mode(0o755)).unwrap();
    project.write("apps/python/meshpy/__init__.py", "import os\nopen(os.environ['OUTSIDE'] + '/imported', 'w')\n");
    project.write("apps/r/meshr/DESCRIPTION", "Package: meshr\nVersion: 1.0\n");
    let paths = format!("prepend-path PATH {top}/bin\nsetenv PYTHONPATH {top}/python\nsetenv R_LIBS {top}/r");
    project.write("apps/modules/meshkit/2", format!("#%Module\n{paths}\n"));
    project.write("apps/modules/gcc/12", "#%Module\n");
    project.write("apps/modules/solver/1", "#%Module\n");
    let setup = format!("source {}; export MODULEPATH={top}/modules", cluster.vars[system]);
    project
        .write("runbook.toml", format!("sources = ['docs']\n[cluster.ruby]\nenv = ['OUTSIDE']\nsetup = '{setup}'\n"));
    project
}

pub fn lmod_site(cluster: &Cluster) -> Project {
    site(cluster, "CLUSTER_LMOD_INIT")
}

pub fn audit(project: &Project) -> Ran {
    project.report(&["audit", "--cluster", "ruby"])
}

/// Each as its file's name, its line and its code, with a `?` after a warning's.
pub fn findings(ran: &Ran) -> Vec<String> {
    let describe = |finding: &Value| {
        let (name, mark) = (finding["path"].as_str().unwrap().rsplit('/').next().unwrap(), &finding["severity"]);
        format!(
            "{name}:{} {}{}",
            finding["line"],
            finding["code"].as_str().unwrap(),
            if mark == "warning" { "?" } else { "" }
        )
    };
    ran.report["findings"].as_array().unwrap_or_else(|| panic!("{}", ran.said())).iter().map(describe).collect()
}

pub fn fenced(language: &str, body: &str) -> String {
    format!("```{language}\n{body}\n```\n\n")
}

pub fn add_settings(project: &Project, more: &str) {
    project.write("runbook.toml", project.read("runbook.toml") + more);
}

#[test]
fn programs_and_packages_are_found_after_the_modules_and_never_run() {
    let cluster = Cluster::up();
    for system in ["CLUSTER_LMOD_INIT", "CLUSTER_ENVIRONMENT_MODULES_INIT"] {
        let project = site(&cluster, system);
        let page = [
            fenced(
                "bash",
                "module load meshkit/2\nsrun -n 2 meshinfo\nmpirun -np 2 meshstat\npython3 -c 'import meshless'",
            ),
            fenced("python", "import os, meshpy.io as io"),
            fenced("r", "library(meshr)\nlibrary(mine)"),
            fenced("bash", "./solve\nmy_program\nbrew list\nsbtach job.sh"),
        ];
        project.write("docs/a.md", page.concat());
        let ran = audit(&project);
        let guesses = ["a.md:4 missing-program?", "a.md:5 missing-package?", "a.md:21 missing-program?"];
        assert_eq!(findings(ran.exits(0).says("did you mean `sbatch`?")), guesses, "{system}");
        assert_eq!(ran.report["judged_by_kind"]["package"], 4, "{system}");
        for path in ["apps/bin", "apps/python", "apps/r"] {
            fs::remove_dir_all(project.root.join(path)).unwrap();
        }
        let mut errors = findings(audit(&project).exits(1));
        errors.retain(|finding| !guesses.contains(&finding.as_str()));
        assert_eq!(errors, ["a.md:3 missing-program", "a.md:9 missing-package", "a.md:13 missing-package"], "{system}");
        assert_eq!(project.traces(), NONE);
    }
}

#[test]
fn a_module_that_has_gone_is_found_in_plain_prose_and_what_it_brought_is_no_second_fault() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let prose = indoc! {"
        Use meshkit/2 for that.

        MeshKit 2 reads meshes.

        The `meshkit` module has it.

        The module meshkit/2 was removed.

        <!-- meshkit/2 -->
    "};
    project.write("docs/a.md", fenced("bash", "module load meshkit/2\nmeshinfo"));
    project.write("docs/b.md", prose);
    project.write("docs/news/c.md", "We have meshkit/2 now.\n");
    assert_eq!(findings(audit(&project).exits(0)), NONE);
    fs::remove_dir_all(project.root.join("apps/modules/meshkit")).unwrap();
    let expected = ["a.md:2 unknown-module", "b.md:1 unknown-module", "b.md:3 unknown-module", "b.md:5 unknown-module"];
    // It stays gone on later nights too.
    for _ in 0..2 {
        assert_eq!(findings(audit(&project).exits(1).says("Out of date:\n  docs/a.md: 1 error\n")), expected);
    }
    project.write("apps/modules/meshkit/2", "#%Module\nmodule-whatis hidden\n");
    project.write("apps/modules/.modulerc", "#%Module\nhide-version meshkit/2\n");
    assert_eq!(findings(&audit(&project)), ["a.md:3 missing-program", "b.md:5 unknown-module"]);
}

#[test]
fn a_partition_that_has_gone_is_found_by_its_noun_and_a_hidden_one_is_never_offered() {
    let cluster = Cluster::with(&[(
        "CLUSTER_SLURM_EXTRA",
        "PartitionName=short Nodes=node1\nPartitionName=staff Nodes=node1 Hidden=YES",
    )]);
    let project = lmod_site(&cluster);
    let page = "A short job goes to the short partition.\n\nKeep it short.\n\nAdd `--partition=short`.\n\n";
    project.write("docs/a.md", format!("{page}{}", fenced("bash", "squeue -p short")));
    assert_eq!(findings(audit(&project).exits(0)), NONE);
    cluster.shell("scontrol delete PartitionName=short");
    let ran = audit(&project);
    assert_eq!(findings(&ran), ["a.md:1 unknown-partition", "a.md:5 unknown-partition", "a.md:8 unknown-partition"]);
    let inventory: Value = serde_json::from_str(&project.read(".runbook/audits/ruby/inventory.json")).unwrap();
    assert_eq!(inventory["resources"]["partitions"][2]["is_hidden"], true);
    assert!(!project.read(CLAIMS).contains("staff"));
}

#[test]
fn a_sentence_that_gives_a_partitions_time_limit_is_held_against_it() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let page =
        "The `gpu` partition has a time limit of 2 days.\n\n## The debug queue\n\n- 30-minute maximum wall time\n";
    project.write("docs/a.md", page);
    assert_eq!(findings(&audit(&project)), ["a.md:1 wrong-figure?"]);
    cluster.shell("scontrol update PartitionName=debug MaxTime=10");
    assert_eq!(
        findings(audit(&project).says("ruby has a limit of 10 minutes")),
        ["a.md:1 wrong-figure?", "a.md:5 wrong-figure"]
    );
}

#[test]
fn tables_are_read_in_every_format() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let rst = indoc! {"
        +-----------+------------+
        | Partition | Time limit |
        +===========+============+
        | ``debug`` | 2 hours    |
        +-----------+------------+

        =========  =====
        Queue      Nodes
        =========  =====
        debug      2
        gpu        7
        =========  =====

        .. list-table::
           :header-rows: 1

           * - Partition
             - Cores per node
             - RAM (GB)
           * - gpu
             - 64
             - 8

        .. csv-table::
           :header: \"Partition\", \"GPUs\"

           gpu, 4
    "};
    let html = "<table>\n<tr><th>Partition</th><th>Max walltime</th></tr>\n<tr><td>gpu</td><td>1-00:00:00</td></tr>\n</table>\n";
    let turned = "| Partition | debug | gpu |\n|---|---|---|\n| Time limit | 30 min | 15 minutes |\n";
    let listed = "```{list-table}\n* - Partition\n  - Memory\n* - `debug`\n  - 192 GB\n```\n";
    let of_nodes = "| Type | Count | Cores | Memory |\n|-|-|-|-|\n| CPU | 3 | 4 | 8 GB |\n| Fat | 1 | 4 | 2 TB |\n";
    let timings = "| Run | Nodes | Cores | Time |\n|-|-|-|-|\n| a | 16 | 2048 | 3 s |\n";
    project.write("docs/conf.py", "");
    project.write("docs/a.rst", rst.replace('\n', "\r\n"));
    project.write("docs/b.md", [html, turned, listed, of_nodes, timings].join("\n"));
    project
        .write("docs/c.mdx", "> | Partition | Nodes |\n> |---|---|\n> | debug | 2 |\n> | gpu | 1 |\n> | fat | 4 |\n");
    let expected = [
        "a.rst:4 wrong-figure",
        "a.rst:11 wrong-figure?",
        "a.rst:21 wrong-figure?",
        "a.rst:27 wrong-figure?",
        "b.md:3 wrong-figure",
        "b.md:8 wrong-figure?",
        "b.md:14 wrong-figure?",
        "b.md:20 wrong-figure?",
        "c.mdx:5 unknown-partition",
    ];
    assert_eq!(
        findings(audit(&project).says("ruby has a limit of 30 minutes").says("ruby has 4 cores in a node")),
        expected
    );
    cluster.shell("scontrol update PartitionName=debug MaxTime=2:00:00 Nodes=node1");
    let later = findings(&audit(&project));
    assert!(!later.contains(&expected[0].to_owned()), "{later:?}");
    for once_right in ["a.rst:10 wrong-figure", "b.md:8 wrong-figure", "c.mdx:3 wrong-figure"] {
        assert!(later.contains(&once_right.to_owned()), "{later:?}");
    }
}

/// Audits in a mount namespace where `apps/sw` is `/opt`. `more` prepares the rest, and `launcher` starts runbook.
pub fn audit_with_opt(project: &Project, more: &str, launcher: &str) -> Ran {
    let script =
        format!("mount --bind apps/sw /opt && {more} && {launcher} \"$0\" audit --cluster ruby --json ../report.json");
    let mut command = project.command("unshare", &["--mount", "bash", "-c", &script, env!("CARGO_BIN_EXE_runbook")]);
    project.finish(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
}

#[test]
fn a_path_that_is_closed_or_hangs_is_not_judged() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    for path in ["images/flow.sif", "closed/a", "hangs/a", "scratch/a"] {
        project.write(&format!("apps/sw/{path}"), "");
    }
    fs::set_permissions(project.root.join("apps/sw/closed"), fs::Permissions::from_mode(0o000)).unwrap();
    let commands = [
        "apptainer exec /opt/images/flow.sif cat /opt/inside/version",
        "apptainer run /opt/images/gone.sif",
        "cp /opt/closed/mesh /opt/hangs/mesh .",
        "cd /opt/scratch/project_1/$USER",
        "scp glenn:/opt/far/away .",
    ];
    project.write("docs/a.md", fenced("bash", &commands.join("\n")));
    // A FUSE file system with no server never answers. Without these capabilities, root may not enter `closed`.
    let hang = "exec 9<>/dev/fuse && mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 none /opt/hangs";
    let launcher = "setpriv --bounding-set=-dac_override,-dac_read_search";
    let ran = audit_with_opt(&project, hang, launcher);
    assert_eq!(findings(&ran), ["a.md:3 missing-image?"]);
    let of_paths = ran.report["unjudged"].as_array().unwrap().iter().filter(|entry| entry["kind"] == "path");
    assert_eq!(
        Vec::from_iter(of_paths.map(|entry| entry["reason"].as_str().unwrap())),
        ["readers-own", "closed", "no-answer"]
    );
    for path in ["images", "scratch"] {
        fs::remove_dir_all(project.root.join("apps/sw").join(path)).unwrap();
    }
    let ran = audit_with_opt(&project, "true", launcher);
    assert_eq!(findings(&ran), ["a.md:2 missing-image", "a.md:3 missing-image?", "a.md:5 missing-path"]);
}

#[test]
fn pages_sections_and_sentences_about_other_machines_are_left_alone() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    add_settings(&project, "[cluster.glenn]\npages = ['docs/g']\n[audit]\nelsewhere = ['docs/cloud/*.md']\n");
    let load = fenced("bash", "module load gone/1");
    for path in ["g/a.md", "cloud/b.md", "glenn-intro.md"] {
        project.write(&format!("docs/{path}"), &load);
    }
    project.write("docs/c.md", format!("---\nclusters: none\n---\n{load}"));
    project.write("docs/g/d.md", format!("---\nclusters: [glenn, Ruby]\n---\n{load}"));
    project.write("docs/e.md", format!("## Glenn\n\n{load}### On Ruby\n\n{load}## More\n\nOn Glenn:\n\n{load}"));
    project.write("docs/f.md", block("skip it's for your laptop", "bash", "module load gone/1"));
    project.write(
        "docs/h.md",
        "=== \"Glenn\"\n    Hello.\n\n    Load the `gone/1` module.\n\n=== \"Ruby\"\n    Load the `gone/2` module.\n",
    );
    let ran = audit(&project);
    assert_eq!(findings(&ran), ["e.md:10 unknown-module", "d.md:5 unknown-module", "h.md:7 unknown-module?"]);
    assert_eq!(ran.report["elsewhere"], serde_json::json!([]));
    project.write("docs/i.md", fenced("bash", "module load cray/1\nsalloc -p far"));
    audit(&project).says("[audit]\nelsewhere = [\"docs/cloud/*.md\", \"docs/i.md\"]");
}

#[test]
fn a_name_that_another_cluster_has_is_no_fault_and_one_that_none_has_is() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("apps/glenn/cray/1", "#%Module\n");
    let setup = format!(
        "source {}; export MODULEPATH={}/apps/glenn",
        cluster.vars["CLUSTER_LMOD_INIT"],
        project.root.display()
    );
    add_settings(&project, &format!("[cluster.glenn]\nsetup = '{setup}'\n"));
    project.write("docs/a.md", fenced("bash", "module load cray/1"));
    project.write(
        "docs/b.md",
        format!("This is on Glenn and on Ruby.\n\nThen:\n\n{}", fenced("bash", "module load none/1")),
    );
    assert_eq!(findings(&audit(&project)), ["a.md:2 unknown-module"]);
    project.report(&["audit", "--cluster", "glenn"]);
    assert_eq!(findings(&audit(&project)), ["b.md:6 unknown-module"]);
}

#[test]
fn a_retired_name_is_an_error_with_its_successor_unless_the_text_is_about_the_past() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    add_settings(
        &project,
        "[audit.retired]\noakley = 'ruby'\n'oakley.example.org' = 'ruby.example.org'\n'/nfs/06' = ''\n",
    );
    let prose = "Oakley is fast.\n\nOakley was shut down. See [it](oakley.md), /nfs/061 and Oakleyville.\n\n";
    project.write("docs/a.md", format!("{prose}{}", fenced("bash", "ssh me@oakley.example.org ls /nfs/06/data")));
    let ran = audit(&project);
    assert_eq!(
        findings(ran.says("use `ruby.example.org`")),
        ["a.md:1 retired-name", "a.md:6 retired-name", "a.md:6 retired-name"]
    );
}

#[test]
fn a_quiet_night_changes_one_line_and_an_outage_changes_no_result() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("docs/a.md", fenced("bash", "module load meshkit/2 gone/1\nsalloc -p debug"));
    project.write("docs/b.md", fenced("bash", "module load gcc"));
    let stored = || serde_json::from_str::<Value>(&project.read(CLAIMS)).unwrap();
    let inventory = || project.read(".runbook/audits/ruby/inventory.json");
    audit(&project).exits(1);
    let (first, had) = (stored(), inventory());
    assert_eq!(first["pages"]["docs/a.md"]["held"], serde_json::json!({"module": 1, "job": 1}));
    for arguments in [&["audit", "--cluster", "ruby"][..], &["audit", "--cluster", "ruby", "docs/b.md"]] {
        project.run(arguments);
        assert_eq!(
            (&stored()["pages"]["docs/a.md"], &stored()["changes"]),
            (&first["pages"]["docs/a.md"], &first["changes"])
        );
        assert_eq!(inventory(), had);
    }
    fs::rename(project.root.join("apps/modules"), project.root.join("apps/unmounted")).unwrap();
    assert_eq!(findings(audit(&project).exits(4).says("it lists no modules")), NONE);
    assert_eq!(
        (&stored()["pages"]["docs/a.md"], &stored()["outage"]["runs"]),
        (&first["pages"]["docs/a.md"], &1.into())
    );
    assert_eq!(inventory(), had);
}

#[test]
fn nodes_that_are_down_make_no_page_wrong_and_no_page_right() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("docs/right.md", fenced("bash", "#!/bin/bash\n#SBATCH -p gpu\nhostname"));
    project.write("docs/wrong.md", fenced("bash", "#!/bin/bash\n#SBATCH -p gpu\n#SBATCH --cpus-per-task=99\nhostname"));
    assert_eq!(findings(&audit(&project)), ["wrong.md:4 rejected-job"]);
    cluster.shell("scontrol update NodeName=gpu1 State=drain Reason=test");
    assert!(findings(&audit(&project)).iter().all(|finding| finding.starts_with("wrong.md")));
    let pages = project.report(&["status"]).report["pages"].clone();
    assert_eq!([&pages[0]["standing"], &pages[1]["standing"]], ["checked", "out-of-date"]);
}

#[test]
fn a_file_system_that_is_not_mounted_is_an_outage_for_three_audits() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("apps/sw/genomes/human", "");
    project.write("docs/a.md", fenced("bash", "ls /opt/genomes/human"));
    assert_eq!(findings(audit_with_opt(&project, "true", "").exits(0)), NONE);
    for _ in 0..3 {
        assert_eq!(findings(audit(&project).exits(4).says("the file system /opt is not mounted")), NONE);
    }
    fs::rename(project.root.join("docs/a.md"), project.root.join("docs/renamed.md")).unwrap();
    assert_eq!(findings(&audit(&project)), ["renamed.md:2 missing-path"]);
}

#[test]
fn rows_as_centres_write_them_and_a_load_that_must_work() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let table = indoc! {"
        | Partition | Max job length | Notes |
        |---|---|---|
        | **Accelerated** | | |
        | `gpu` | 0-01 | |
        | `gpu` | 9 days | Replaces the K80 nodes |
        | `--partition=debug` | 7-0 |

    "};
    project.write(
        "docs/a.md",
        format!("{table}{}", fenced("bash", "module load gone/1 || exit 1\nmodule load gone/2 || true")),
    );
    assert_eq!(findings(&audit(&project)), ["a.md:5 wrong-figure", "a.md:6 wrong-figure", "a.md:9 unknown-module"]);
}

#[test]
fn a_setup_that_fails_makes_the_cluster_unavailable() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.ruby]\nsetup = 'source /nonexistent/site.sh'\n");
    project.write("runbooks/a.md", fenced("bash", "module load gone/1\ncat /usr/share/gone/file"));
    assert_eq!(findings(audit(&project).exits(4).says("the cluster's `setup` exited 1")), NONE);
}

#[test]
fn stored_results_hold_no_secret_and_a_newer_format_is_left_as_it_is() {
    let cluster = Cluster::up();
    let mut project = lmod_site(&cluster);
    project.set("LICENSE_TOKEN", "k3yk3yk3y-0123456789");
    project.write(
        "apps/modules/solver/1",
        "#%Module\nerror \"the key k3yk3yk3y-0123456789 of [exec id -un] has expired\"\n",
    );
    project.write("docs/a.md", fenced("bash", "module load solver/1"));
    let ran = audit(&project);
    assert!(
        project.read(CLAIMS).contains("has expired") && !(project.read(CLAIMS) + &ran.said()).contains("k3yk3yk3y")
    );
    assert!(project.read(CLAIMS).contains("of user has expired"));
    project.write(CLAIMS, "{\"format\": 99}");
    audit(&project).says("the results are not stored").says("has format 99");
    assert_eq!(project.read(CLAIMS), "{\"format\": 99}");
    project.write(CLAIMS, "<<<<<<<");
    audit(&project).says("claims.json is damaged");
    assert!(project.read(CLAIMS).contains("solver/1"));
}

#[test]
fn a_page_is_due_for_a_review_by_its_date_or_by_its_age() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    for (name, text) in [
        ("due", "---\nreview: 2020-01-31\n---\n"),
        ("later", "---\nreview: 2999-01-01\n---\n"),
        ("old", "Policy.\n"),
        ("edited", ""),
    ] {
        project.write(&format!("docs/{name}.md"), text);
    }
    project.write("docs/proved.md", fenced("bash", "module load gcc"));
    let commit = "git init -q && git add docs && GIT_COMMITTER_DATE=2020-01-01T00:00Z git -c user.name=a -c user.email=a@example.org commit -qm old";
    assert!(project.command("sh", &["-c", commit]).status().unwrap().success());
    project.write("docs/edited.md", "New.\n");
    let ran = audit(&project);
    let paths = ran.report["review"].as_array().unwrap().iter().map(|entry| entry["path"].as_str().unwrap());
    assert_eq!(Vec::from_iter(paths), ["docs/due.md", "docs/old.md"]);
    project.run(&["status", "--review"]).says("its review was due on 2020-01-31");
}

#[test]
fn a_dry_job_must_find_its_modules_and_their_programs() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let verify = |options: &str, lines: &str| {
        project.write(
            "docs/g.md",
            block(&format!("submit dry {options}"), "bash", &format!("#!/bin/bash\n#SBATCH -t 5\n{lines}")),
        );
        project.report(&["verify", "--cluster", "ruby"])
    };
    verify("", "module load meshkit/2\nsrun meshinfo\nsrun ./solve\nsrun my_program").ends(0, "pass");
    verify("", "module load meshkit/1").ends(1, "fail").says("meshkit/1");
    verify("", "module load meshkit/2\nsrun meshstat").ends(1, "fail").says("meshstat: command not found");
    verify("lenient", "module load meshkit/2\nsrun meshstat").ends(0, "pass");
    assert_eq!(project.traces(), NONE);
}

#[test]
fn an_audit_over_ssh_leaves_nothing_on_the_login_node() {
    let cluster = Cluster::up();
    let project = cluster.laptop();
    add_settings(&project, &format!("setup = 'export TMPDIR={}'\n", project.outside.display()));
    project.write("runbooks/a.md", fenced("bash", "module load gone/1\nsalloc -p debug\nls"));
    let ran = project.report(&["audit", "--cluster", "far"]);
    assert_eq!((findings(&ran), &ran.report["judged"]), (vec!["a.md:2 unknown-module".to_owned()], &3.into()));
    assert_eq!(project.traces(), NONE);
}

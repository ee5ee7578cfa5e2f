//! How sure an audit is: what it leaves alone at first, and still reports once it has seen it hold.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use indoc::indoc;

use crate::claims::{NONE, add_settings, audit, audit_with_opt, fenced, findings, lmod_site, site};
use crate::cluster::Cluster;
use crate::project::Project;

#[test]
fn a_part_of_a_path_is_a_placeholder_only_if_it_is_not_there() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    for path in ["u/home/a", "software/examples/b", "software/flow/c", "labs/d"] {
        project.write(&format!("apps/sw/{path}"), "");
    }
    let commands = [
        "ls /opt/u/home/username/run",
        "ls /opt/software/examples",
        "ls /opt/software/flow/your_version",
        "ls /opt/software/gone",
        "ls /opt/labs/smith/data",
        "ls /path/to/data /my_data/a",
    ];
    project.write("docs/a.md", fenced("bash", &commands.join("\n")));
    project.write("docs/b.md", "Each has its `/opt/labs/<group>`.\n");
    assert_eq!(findings(&audit_with_opt(&project, "true", "")), ["a.md:5 missing-path?"]);
    for path in ["u", "software/examples"] {
        fs::remove_dir_all(project.root.join("apps/sw").join(path)).unwrap();
    }
    let ran = audit_with_opt(&project, "true", "");
    assert_eq!(
        findings(ran.says("there is no `/opt/u/home`")),
        ["a.md:2 missing-path", "a.md:3 missing-path", "a.md:5 missing-path?"]
    );
}

#[test]
fn a_program_in_a_block_with_no_label_and_the_old_half_of_a_swap_count_once_seen() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let page = [
        fenced("bash", "module load meshkit/2\nmodule swap solver/1 gcc\nmodule swap never/1 gcc"),
        fenced("", "nohup meshinfo --all &"),
        fenced("pre", "converged after 3 steps"),
    ];
    project.write("docs/a.md", page.concat());
    let ran = audit(&project);
    assert_eq!((findings(&ran), &ran.report["unjudged"]), (Vec::new(), &serde_json::json!([])));
    for path in ["apps/bin", "apps/modules/solver"] {
        fs::remove_dir_all(project.root.join(path)).unwrap();
    }
    assert_eq!(findings(&audit(&project)), ["a.md:3 unknown-module", "a.md:8 missing-program"]);
}

#[test]
fn a_module_that_the_page_has_the_reader_make_is_not_judged() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let load = |name: &str| fenced("bash", &format!("module load {name}"));
    let built = [load("gone/1"), fenced("bash", "eb Flow-2.1-GCC-12.eb -r"), load("Flow/2.1-GCC-12"), load("zlib/1")];
    project.write("docs/a.md", built.concat() + "The `Flow/2.1-GCC-12` module is ready.\n");
    project.write("docs/b.md", fenced("bash", "spack install kokkos+cuda") + &load("kokkos/4.1-abc"));
    project.write("docs/c.md", format!("Save it as `~/modulefiles/heat/1.lua`.\n\n{}", load("heat/1")));
    project.write("docs/d.md", load("kokkos") + &load("solver/0"));
    project.write("docs/e.md", fenced("bash", "eb solver-0.eb"));
    assert_eq!(
        findings(&audit(&project)),
        ["a.md:2 unknown-module", "a.md:14 unknown-module?", "d.md:6 unknown-module"]
    );
}

#[test]
fn a_partition_that_is_offered_as_an_example_is_no_error_and_a_line_gets_one_finding() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let page =
        format!("Pick one, for example the *zen4* partition.\n\n{}", fenced("bash", "salloc -p zen4\nsalloc -p zen5"));
    project.write("docs/a.md", page);
    project.write("docs/b.md", "Jobs go to the `hub` partition. The `hub` partition is fast.\n");
    let twice = "b.md:1 unknown-partition?";
    assert_eq!(findings(&audit(&project)), ["a.md:4 unknown-partition?", "a.md:5 unknown-partition", twice]);
    add_settings(&project, "[cluster.glenn]\n");
    assert_eq!(findings(&audit(&project)), [twice]);
}

#[test]
fn a_time_limit_is_held_against_the_partitions_of_its_section_once_it_has_agreed() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let page = indoc! {"
        ## Small nodes

        The maximum execution wall time is **30 minutes** (0.5 hours).

        | Name | Network |
        |---|---|
        | debug | Ethernet |

        ## Notebooks

        They run in the `debug` partition. A notebook has a time limit of 5 minutes.

        ## Debug

        - Maximum run time: 30 minutes
    "};
    project.write("docs/a.md", page);
    assert_eq!(findings(&audit(&project)), NONE);
    cluster.shell("scontrol update PartitionName=debug MaxTime=10");
    assert_eq!(findings(&audit(&project)), ["a.md:3 wrong-figure", "a.md:15 wrong-figure"]);
}

#[test]
fn a_value_of_a_pbs_resource_that_has_gone_is_found_wherever_it_stands() {
    let project = Project::new();
    let programs = [
        ("qstat", "[ $1 = -Q ] && printf 'Queue: main\\n  a = 1\\n' || printf 'Server: a\\n  default_queue = main\\n'"),
        (
            "pbsnodes",
            "printf 'n1\\n  resources_available.ngpus = 4\\n  resources_available.gpu_type = %s\\n' $(cat $0.types)",
        ),
        ("qsub", "exit 1"),
    ];
    for (name, body) in programs {
        project.write(&format!("bin/{name}"), format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(project.root.join("bin").join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let setup = format!("PATH={}/bin:$PATH", project.root.display());
    project.write(
        "runbook.toml",
        format!("sources = ['docs']\n[cluster.ruby]\nscheduler = 'openpbs'\nsetup = '{setup}'\n"),
    );
    let script = |kind| fenced("bash", &format!("#!/bin/bash\n#PBS -l select=1:ngpus=1:gpu_type={kind}"));
    project.write("docs/a.md", script("big") + &script("k80") + "Use gpu_type=big, or gpu_type=volta.\n");
    project.write("bin/pbsnodes.types", "volta,big");
    assert_eq!(findings(&audit(&project)), ["a.md:8 unknown-constraint?"]);
    project.write("bin/pbsnodes.types", "any,volta");
    assert_eq!(
        findings(audit(&project).says("no node of ruby has `gpu_type=big`")),
        ["a.md:3 unknown-constraint", "a.md:8 unknown-constraint?", "a.md:11 unknown-constraint"]
    );
}

#[test]
fn capitals_dates_and_other_places_are_too_weak_for_a_finding_until_the_claim_has_held() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let page = indoc! {"
        Add `--constraint=ARCHITECTURE` or `--gres=gpu:TYPE:1`, and see `/usr/share/PROJECT/data`.

        Ask for `--gres=gpu:count`. The meshes are in `/gpfs/meshes/wing`.

        For example, type this and then press the tab key:

        ```bash
        ls /usr/sha
        ```

        Use `module swap old new`, `module load gcc/THE_ONE_YOU_WANT` or `module load courses/`.

        On workstations, `module load desk/1` does the same.

        - Module `solver/0` installed January 2021
        - Module `solver/1` installed May 2022

    "};
    project.write("docs/a.md", format!("{page}{}", fenced("bash", "module load gcc\n...\nmeshinfo\nsalloc -p FAST")));
    assert_eq!(findings(&audit(&project)), NONE);
    fs::remove_dir_all(project.root.join("apps/modules/solver")).unwrap();
    assert_eq!(findings(&audit(&project)), ["a.md:16 unknown-module"]);
}

#[test]
fn each_version_in_a_list_of_alternatives_is_loaded() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    for version in ["11", "13"] {
        project.write(&format!("apps/modules/gcc/{version}"), "#%Module\n");
    }
    let lines = ["gcc/11", "gcc/12", "solver/1", "gcc/13"].map(|module| format!("module load {module}"));
    project.write("docs/a.md", fenced("bash", &lines.join("\n")));
    assert_eq!(findings(&audit(&project)), NONE);
    fs::remove_file(project.root.join("apps/modules/gcc/12")).unwrap();
    project.write("apps/modules/gcc/11", "#%Module\nerror broken\n");
    assert_eq!(findings(&audit(&project)), ["a.md:2 module-fails", "a.md:3 unknown-module"]);
}

#[test]
fn on_a_site_about_several_machines_a_page_must_fit_or_be_tied_before_it_is_faulted() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let (load, guess) =
        (|names: &str| fenced("bash", &format!("module load {names}")), "Jobs go to the `far` partition.\n");
    project.write("docs/machines/ruby.md", load("gone/1") + guess);
    project.write("docs/machines/opal.md", load("gone/2") + guess);
    project.write("docs/machines/fits.md", load("gcc solver/1 gone/3") + guess + "\nTry the `debug` partition.\n");
    project.write("docs/machines/named.md", format!("On Ruby:\n\n{}", load("gone/4")));
    project.write("docs/plain.md", load("gone/5"));
    let errors = ["fits.md:2 unknown-module", "named.md:4 unknown-module"];
    let of_ruby = ["ruby.md:2 unknown-module", "ruby.md:5 unknown-partition?"];
    let ran = audit(&project);
    assert_eq!(findings(&ran), [&errors[..], &of_ruby, &["plain.md:2 unknown-module"]].concat());
    ran.says("[cluster.ruby]\npages = [\"docs/machines/fits.md\", \"docs/machines/opal.md\"]");
    assert_eq!(ran.report["elsewhere"], serde_json::json!(["docs/machines/opal.md"]));
    add_settings(&project, "pages = ['docs/machines/opal.md']\n[cluster.glenn]\n");
    let tied = ["opal.md:2 unknown-module", "opal.md:5 unknown-partition?"];
    let plain = ["plain.md:2 unknown-module"];
    assert_eq!(findings(&audit(&project)), [&errors[..], &tied, &of_ruby, &plain].concat());
    project.write("docs/glenn.md", load("gone/6"));
    assert_eq!(findings(&audit(&project)), [&errors[..], &tied, &of_ruby].concat());
}

#[test]
fn a_page_about_another_place_or_time_is_faulted_only_for_what_once_held() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let load = fenced("bash", "module load solver/1 gone/1");
    project.write("docs/cloud/a.md", &load);
    project.write("docs/b.md", format!("# Meshes\n\n## On your laptop\n\n{load}## In a job\n\n{load}"));
    project.write("docs/c.md", format!("We wrote this for the previous, smaller cluster.\n\n{load}"));
    assert_eq!(findings(&audit(&project)), ["b.md:12 unknown-module"]);
    let pages = project.report(&["coverage"]).report["pages"].clone();
    let headings = Vec::from_iter(pages.as_array().unwrap().iter().map(|page| page["standing"].as_str().unwrap()));
    assert_eq!(headings, ["out-of-date", "unverified", "unverified"]);
    fs::remove_dir_all(project.root.join("apps/modules/solver")).unwrap();
    let mut lines = findings(&audit(&project));
    lines.dedup();
    assert_eq!(lines, ["b.md:6", "b.md:12", "c.md:4", "a.md:2"].map(|place| format!("{place} unknown-module")));
}

#[test]
fn what_holds_on_another_cluster_is_no_fault_and_coverage_counts_the_blocks_of_both() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("apps/glenn/solver/1", format!("#%Module\nprepend-path PATH {}/apps/bin\n", project.root.display()));
    let (init, root) = (&cluster.vars["CLUSTER_LMOD_INIT"], project.root.display());
    add_settings(&project, &format!("[cluster.glenn]\nsetup = 'source {init}; export MODULEPATH={root}/apps/glenn'\n"));
    let load = fenced("bash", "module load solver/1");
    project.write("docs/a.md", fenced("bash", "module load solver/1\nmeshinfo"));
    project.write("docs/b.md", format!("## Ruby\n\n{load}## Glenn\n\n{load}## Both\n\n{}", fenced("bash", "./solve")));
    project.write("docs/c.md", format!("---\nclusters: none\n---\n{load}"));
    let checked = || project.report(&["coverage"]).report["site"]["checked"].clone();
    project.report(&["audit", "--cluster", "glenn"]).exits(0);
    assert_eq!(checked(), 2);
    assert_eq!((findings(&audit(&project)), checked()), (Vec::new(), 3.into()));
}

#[test]
fn a_default_version_and_a_variable_for_a_directory_count_once_they_have_been_right() {
    let cluster = Cluster::up();
    for system in ["CLUSTER_LMOD_INIT", "CLUSTER_ENVIRONMENT_MODULES_INIT"] {
        let project = site(&cluster, system);
        project.write("apps/modules/gcc/11", "#%Module\n");
        project.write("apps/modules/solver/1", "#%Module\nsetenv SOLVER_ROOT /opt/solver\nsetenv SOLVER_KEY abc\n");
        let prose = "The default version is `gcc/12`.\n\nIn its makefile, `gcc/11` is the default.\n\n";
        let block = fenced("bash", "module load solver/1\ncd $SOLVER_ROOT\necho $SOLVER_KEY ${RESULTS}/a");
        project.write("docs/a.md", format!("{prose}{block}"));
        let ran = audit(&project);
        assert_eq!((findings(&ran), &ran.report["judged_by_kind"]["path"]), (Vec::new(), &1.into()), "{system}");
        project.write("apps/modules/gcc/13", "#%Module\n");
        project.write("apps/modules/solver/1", "#%Module\n");
        let ran = audit(&project);
        ran.says("the default is gcc/13").says("`$SOLVER_ROOT` names no path on ruby");
        assert_eq!(findings(&ran), ["a.md:1 wrong-figure", "a.md:7 missing-path"], "{system}");
    }
}

#[test]
fn figures_in_sentences_and_in_tables_of_any_shape_count_once_they_have_agreed() {
    let cluster = Cluster::with(&[("CLUSTER_SLURM_EXTRA", "PartitionName=long Nodes=node1 MaxTime=2-0")]);
    let project = lmod_site(&cluster);
    let page = indoc! {"
        The `debug` partition has two nodes, each with 4 cores.

        A job on 2 nodes with 4 cores took an hour. The `debug` partition once had 9 nodes.

        | For | Choose | Longest |
        |---|---|---|
        | Trying out | debug | half an hour (30 minutes) |
        | Production | long | 2 days |
        | Pictures | gpu | 5 days |
    "};
    project.write("docs/a.md", page);
    assert_eq!(findings(&audit(&project)), NONE);
    cluster.shell("scontrol update PartitionName=debug MaxTime=10 Nodes=node1; scontrol delete PartitionName=long");
    assert_eq!(findings(&audit(&project)), ["a.md:1 wrong-figure", "a.md:7 wrong-figure", "a.md:8 unknown-partition"]);
}

#[test]
fn a_column_in_which_most_figures_differ_means_something_else() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("docs/a.md", "| Partition | Cores | Nodes |\n|-|-|-|\n| debug | 2 | 2 |\n| gpu | 3 | 5 |\n");
    assert_eq!(findings(&audit(&project)), ["a.md:4 wrong-figure?"]);
}

#[test]
fn what_only_looks_like_a_claim_is_no_finding() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let page = [
        "Ask for `--gres=gpu:#`, with your number of GPUs.\n\n".to_owned(),
        fenced("bash", "#SBATCH --constraint=\"constraint1&constraint2..\""),
        fenced("bash", "% control how many workers by setting ntasks in your script"),
        "The example below runs in the `debug` partition,\nwith a 10-minute time limit.\n\n".to_owned(),
        "Start a job in the `debug` partition with a time limit of 5 minutes.\n\n".to_owned(),
        "The `debug` partition has a time limit of 20 minutes.\n\n".to_owned(),
        "Use partition `ZZZ`. It is for `aarch64` partitions.\n\nIt ran on `debgu` partitions.\n\n".to_owned(),
        fenced("bash", "module load gcc\nWarning in install.packages(\"doParallel\")"),
        fenced("bash", "#SBATCH --constraint=[epyc, skylake, or nvidia]"),
        fenced("bash", "#SBATCH --partition=debug/gpu"),
        "| Option | Default value | Meaning |\n|-|-|-|\n| `--partition` | debug | Where it runs |\n".to_owned(),
        "| `--time` | 00:10:00 | How long |\n| `--cpus-per-task` | 1 | Threads |\n\n".to_owned(),
        fenced("bash", "#SBATCH --option=value"),
        fenced("bash", "#SBATCH --time=01:00:00\n#SBATCH --time=700-12:00:00"),
        "Use test partition (1 hour time limit) or the `gpu` partition.\n\n".to_owned(),
        "Its path has the form `/usr/share/Q1234`.\n\n".to_owned(),
        fenced("bash", "ls\n/usr/share/job7/script: line 4: Aborted"),
        fenced("bash", "bash Miniconda3-latest-Linux-x86_64.sh"),
        fenced("bash", "module load gcc\nconda activate"),
        fenced("bash", "module load abc"),
        "Any `--gres=gpu*` leads to a GPU. It has no `serial` and `parallel` partitions.\n\n".to_owned(),
        "Add something like this:\n\n".to_owned() + &fenced("bash", "PATH=$PATH:/usr/share/tools/bin"),
    ];
    project.write("docs/a.md", page.concat());
    assert_eq!(findings(&audit(&project)), ["a.md:16 wrong-figure?", "a.md:20 unknown-partition?"]);
}

#[test]
fn a_time_that_slurm_itself_refuses_is_one_finding() {
    let cluster = Cluster::with(&[("CLUSTER_SLURM_EXTRA", "EnforcePartLimits=ALL")]);
    let project = lmod_site(&cluster);
    project.write("docs/a.md", fenced("bash", "#!/bin/bash\n#SBATCH -p debug\n#SBATCH -t 45\ndate"));
    assert_eq!(findings(&audit(&project)), ["a.md:4 over-time-limit"]);
}

#[test]
fn advice_names_a_partition_that_a_placeholder_stands_for() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    project.write("runbook.toml", project.read("runbook.toml") + "\n[fill]\n'<partition>' = 'debug'\n");
    project.write("docs/a.md", fenced("bash", "srun -p bench date"));
    audit(&project).says("debug, gpu");
}

#[test]
fn the_interpreter_of_a_script_is_a_path() {
    let cluster = Cluster::up();
    let project = lmod_site(&cluster);
    let scripts = [
        ("python", "#!/usr/bin/python1.5 -u"),
        ("perl", "\n#! /usr/bin/env -S /usr/bin/perl"),
        ("bash", "#!/bin/bash"),
    ];
    project.write("docs/a.md", scripts.map(|(language, first)| fenced(language, first)).concat());
    let ran = audit(&project);
    assert_eq!(findings(ran.says("there is no `/usr/bin/python1.5`")), ["a.md:2 missing-path?"]);
    assert_eq!(ran.report["judged_by_kind"]["path"], 2);
}

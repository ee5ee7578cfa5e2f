use crate::project::{Project, Ran};
use crate::{NONE, fenced, findings, on_page, on_test_cluster, unjudged};

const SYSTEMS: [&str; 2] = ["CLUSTER_LMOD_INIT", "CLUSTER_ENVIRONMENT_MODULES_INIT"];

/// The cluster `ruby`, where `gcc/12` opens a branch with `openmpi`, and that one with `hdf5`.
fn site(system: &str) -> Project {
    let project = on_test_cluster();
    let top = project.root.join("apps").display().to_string();
    for (path, body) in [
        ("core/gcc/12", format!("prepend-path MODULEPATH {top}/gcc")),
        ("core/python/3.11", String::new()),
        ("core/python/3.12", String::new()),
        ("core/cudnn/9", "prereq cuda".to_owned()),
        ("gcc/openmpi/4.1", format!("prepend-path MODULEPATH {top}/mpi")),
        ("mpi/hdf5/1.14", String::new()),
        ("extra/gromacs/2024", String::new()),
    ] {
        project.write(&format!("apps/{path}"), format!("#%Module\n{body}\n"));
    }
    let setup = format!("source {}; export MODULEPATH={top}/core", project.env[system]);
    project.write("runbook.toml", format!("[cluster.ruby]\nenv = ['OUTSIDE']\nsetup = '{setup}'\n[cluster.glenn]\n"));
    project
}

fn audit(project: &Project, page: &str) -> Ran {
    on_page(
        project,
        &page.replace("APPS", &project.root.join("apps").to_string_lossy()),
        &["audit", "--cluster", "ruby"],
    )
}

#[test]
fn a_missing_module_comes_with_the_nearest_names_and_versions() {
    for system in SYSTEMS {
        let ran = audit(
            &site(system),
            &fenced("module load python/3.1 gcc\nml pyhton\nmodule swap gcc gcc/9\nmodule load cudnn"),
        );
        assert_eq!(findings(&ran), ["2 unknown-module", "3 unknown-module", "4 unknown-module"], "{system}");
        ran.exits(1).says("module `python/3.1` does not exist on ruby").says("ruby has gcc/12");
        assert_eq!(ran.report["findings"][1]["help"], "ruby has python/3.12, python/3.11");
        assert_eq!(findings(&audit(&site(system), &fenced("module load cudnn"))), ["2 module-fails?"], "{system}");
    }
}

#[test]
fn hierarchies_and_module_use_are_followed_from_block_to_block() {
    for system in SYSTEMS {
        let blocks =
            ["module load gcc/12", "module use APPS/extra", "module load openmpi", "module load hdf5 gromacs hdf5/1.8"];
        let ran = audit(&site(system), &blocks.map(fenced).concat());
        assert_eq!(findings(ran.says("ruby has hdf5/1.14")), ["11 unknown-module"], "{system}");
        assert_eq!((&ran.report["judged"], unjudged(&ran).len()), (&6.into(), 0));
    }
}

#[test]
fn a_module_of_a_branch_that_the_page_never_opens_is_an_error() {
    for (system, expected) in SYSTEMS.into_iter().zip(["2 hidden-module", "2 unknown-module"]) {
        let project = site(system);
        project.write("runbooks/a.md", fenced("module load gcc"));
        assert_eq!(findings(&audit(&project, &fenced("module load openmpi/4.1"))), [expected]);
    }
}

#[test]
fn what_cannot_be_judged_is_counted_and_nothing_else_from_the_page_runs() {
    for system in SYSTEMS {
        let project = site(system);
        let blocks = [
            "module load <compiler> $(touch $OUTSIDE/a) 'x;touch $OUTSIDE/b' my_tool\n\
             module load openmpi; touch $OUTSIDE/c",
            "$ module load gone\nERROR: no such module",
            "module use $HOME/modules\nmodule load own/1",
        ];
        let ran = audit(&project, &blocks.map(fenced).concat());
        assert_eq!(findings(&ran), NONE, "{system}");
        assert_eq!(ran.report["judged_by_kind"], serde_json::json!({"program": 2, "path": 3}));
        let others = ["3 unseen-setup", "6 meant-to-fail", "10 placeholder", "11 unseen-setup"];
        assert_eq!(unjudged(&ran), [["2 placeholder"; 4], others].concat(), "{system}");
        assert_eq!(project.traces(), NONE);
    }
}

#[test]
fn a_directory_that_is_gone_is_a_warning_and_excuses_its_modules() {
    let ran = audit(&site(SYSTEMS[0]), &fenced("module use APPS/gone\nmodule load gromacs"));
    assert_eq!(
        (findings(&ran), unjudged(&ran)),
        (vec!["2 missing-module-path?".into()], vec!["3 unseen-setup".into()])
    );
}

#[test]
fn the_same_question_is_asked_once() {
    for system in SYSTEMS {
        let loads = |copies: usize| {
            let project = site(system);
            project.write("apps/core/python/3.11", "#%Module\nexec sh -c {echo >> $OUTSIDE/loads}\n");
            audit(&project, &fenced("module load python/3.11").repeat(copies)).exits(0);
            std::fs::read(project.outside.join("loads")).unwrap().len()
        };
        assert_eq!(loads(5), loads(1), "{system}");
    }
}

#[test]
fn another_clusters_tabs_and_steps_are_not_judged() {
    let tab = |title: &str| format!("=== \"{title}\"\n    ```\n    module load gone\n    ```\n\n");
    let step = "<!-- runbook: run cluster=glenn -->\n```\nmodule load gone\n```\n";
    let sets = [tab("Ruby") + &tab("Owens"), tab("Owens, GPU") + &tab("Glenn") + &tab("Serial")];
    let ran = audit(&site(SYSTEMS[0]), &format!("{}Or:\n\n{}{step}", sets[0], sets[1]));
    assert_eq!(findings(&ran), ["3 unknown-module", "25 unknown-module"]);
    assert_eq!(unjudged(&ran), [8, 15, 20, 30].map(|line| format!("{line} other-cluster")));
}

#[test]
fn the_maintainers_own_modules_count_only_on_local() {
    let mut project = on_test_cluster();
    project.write("own/gromacs/2024", "#%Module\n");
    project.set("MODULEPATH", project.root.join("own"));
    project.write("runbook.toml", "[cluster.ruby]\n");
    assert_eq!(findings(on_page(&project, &fenced("module load gromacs"), &["audit"]).exits(0)), NONE);
    assert_eq!(findings(&project.report(&["audit", "--cluster", "ruby"])), ["2 unknown-module"]);
}

#[test]
fn indented_and_inline_commands_are_judged_and_a_garbled_one_is_one_finding() {
    let page =
        "Type `module load gcc/9`, or:\n\n    module load python/2\n\n```bash\nmodule load module load gcc\n```\n";
    assert_eq!(
        findings(&audit(&site(SYSTEMS[0]), page)),
        ["1 unknown-module?", "3 unknown-module", "6 garbled-module"]
    );
}

#[test]
fn lines_that_start_alike_are_loaded_once_each() {
    for system in SYSTEMS {
        let loads = |other_page: &str| {
            let project = site(system);
            project.write("apps/core/python/3.11", "#%Module\nexec sh -c {echo >> $OUTSIDE/loads}\n");
            project.write("content/a.md", fenced(other_page));
            project.write("content/b.md", fenced("module load gcc/12 python/3.11"));
            project.run(&["audit", "--cluster", "ruby"]).exits(0);
            std::fs::read(project.outside.join("loads")).unwrap().len()
        };
        assert_eq!(loads("module load gcc/12 python/3.12"), loads("module load python/3.12"), "{system}");
    }
}

//! The software list follows the real module trees of Lmod and of Environment Modules.

use std::fs;

use indoc::indoc;

use crate::cluster::Cluster;
use crate::facts::{table, updated};
use crate::modules::under_each_system;
use crate::nightly::{push_to_origin, sh};
use crate::nightly_audit::with_meshkit;
use crate::project::{GUIDE, Project};

const STOCK: &str = ".runbook/software/local.json";

/// `path` starts at the project, and `@` in the `lines` stands for that directory.
fn module(project: &Project, path: &str, lines: &str) {
    project.write(path, format!("#%Module\n{}\n", lines.replace('@', project.root.to_str().unwrap())));
}

fn remove(project: &Project, path: &str) {
    fs::remove_file(project.root.join(path)).unwrap();
}

fn is_lmod(project: &Project) -> bool {
    project.env["MODULESHOME"].contains("lmod")
}

/// The table's rows, without the spaces that align them.
fn squeezed(lines: &str) -> String {
    let rows = lines.lines().filter(|line| line.contains("| ") && !line.contains("---"));
    rows.map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[test]
fn the_list_follows_a_hierarchy() {
    under_each_system(|project| {
        let about =
            "module-whatis {Description: GNU <b>compilers</b> | free}\nmodule-whatis {URL: https://gcc.gnu.org/}";
        module(project, "modules/gcc/9", &format!("{about}\nmodule use @/gcc9"));
        module(project, "modules/gcc/12", &format!("{about}\nprepend-path MODULEPATH @/gcc12"));
        module(project, "modules/gcc/.version", "set ModulesVersion 9");
        module(project, "modules/cudnn/9", "module-whatis {Deep\nlearning}\nprereq cuda");
        module(project, "modules/bio/blast/2.1", "exit 1");
        module(project, "modules/tools", "");
        module(project, "gcc12/openmpi/4", "prepend-path MODULEPATH @/mpi4");
        module(project, "gcc9/fftw/3.3", "");
        module(project, "mpi4/fftw/3.10", "");
        project.write("runbooks/how/fft.md", "# Spectra\n\n```bash\nmodule load gcc/9 fftw\n```\n");
        project.write(GUIDE, table("software"));
        let first = indoc! {r"
            +| Package | Versions | Default | Description | Home page | Load first | Guides |
            +| `bio/blast` | `2.1` | `2.1` | | | | |
            +| `cuda` | `13.0` | `13.0` | | | | |
            +| `cudnn` | `9` | `9` | Deep learning | | `cuda` | |
            +| `fftw` | `3.3`, `3.10` | `3.10` | | | `gcc/9` for 3.3; `gcc/12 openmpi/4` for 3.10 | [Spectra](how/fft.md) |
            +| `gcc` | `9`, `12` | `9` | GNU &lt;b>compilers&lt;/b> \| free | [gcc.gnu.org](https://gcc.gnu.org/) | | [Spectra](how/fft.md) |
            +| `openmpi` | `4` | `4` | | | `gcc/12` | |
            +| `tools` | | | | | | |
        "};
        assert_eq!(squeezed(&updated(project)), first);

        ["modules/bio/blast/2.1", "modules/tools", "gcc9/fftw/3.3"].iter().for_each(|path| remove(project, path));
        module(project, "modules/cuda/13.1", "");
        module(project, "modules/Eigen/3", "");
        let second = indoc! {"
            -| `bio/blast` | `2.1` | `2.1` | | | | |
            -| `cuda` | `13.0` | `13.0` | | | | |
            -| `fftw` | `3.3`, `3.10` | `3.10` | | | `gcc/9` for 3.3; `gcc/12 openmpi/4` for 3.10 | [Spectra](how/fft.md) |
            -| `tools` | | | | | | |
            +| `cuda` | `13.0`, `13.1` | `13.1` | | | | |
            +| `Eigen` | `3` | `3` | | | | |
            +| `fftw` | `3.10` | `3.10` | | | `gcc/12 openmpi/4` | [Spectra](how/fft.md) |
        "};
        assert_eq!(squeezed(&updated(project)), second);

        let (page, stock) = (project.read(GUIDE), project.read(STOCK));
        project.write("runbook.toml", "cluster.local.setup = 'module load gcc/12 openmpi/4'");
        project.verify_again(&["--update"]).ends(0, "pass");
        assert_eq!((project.read(GUIDE), project.read(STOCK)), (page, stock), "what is loaded changes nothing");
    });
}

#[test]
fn hidden_and_private_modules_are_left_out() {
    under_each_system(|project| {
        for path in
            ["modules/a/.1", "modules/a/2", "modules/a/3", "modules/a/4", "modules/a/5", "../home/modules/mine/1"]
        {
            module(project, path, "");
        }
        module(project, "../home/.modulerc", "module-version a/2 default");
        module(project, "modules/own/1", &format!("module use {}/modules", project.home.display()));
        module(project, "modules/a/6", "");
        let rc = if is_lmod(project) { "hide-version a/3" } else { "module-hide a/3\nmodule-forbid a/4" };
        module(project, "modules/.modulerc", &format!("{rc}\nmodule-alias b a/2"));
        let hook = "require('Hook').register('isVisibleHook', function(m) m.isVisible = m.isVisible and m.fullName ~= 'a/4' end)";
        project.write("site/SitePackage.lua", hook);
        let setup = "module use $HOME/modules; export LMOD_PACKAGE_PATH=$PWD/site";
        project.write(
            "runbook.toml",
            format!("cluster.local.setup = '{}'", setup.replace("$PWD", project.root.to_str().unwrap())),
        );
        project.write(GUIDE, table("software except=cuda"));
        let rows = "+| Package | Versions | Default |\n+| `a` | `2`, `5`, `6` | `6` |\n+| `own` | `1` | `1` |\n";
        assert_eq!(squeezed(&updated(project)), rows);
    });
}

#[test]
fn an_authors_table_of_one_application_keeps_its_own_column() {
    under_each_system(|project| {
        ["GROMACS/2024", "GROMACS/2025", "gromacs-tools/1"]
            .iter()
            .for_each(|name| module(project, &format!("modules/{name}"), ""));
        let rows = "| Module | Use | Builds |\n|---|---|---|\n| **Gromacs** | *MD* | 2023 |\n";
        project.write(GUIDE, table("software match=gromacs column='Builds=>versions'") + rows);
        assert_eq!(updated(project), "-| **Gromacs** | *MD* | 2023 |\n+| **Gromacs** | *MD* | `2024`, `2025` |\n");
        fs::remove_dir_all(project.root.join("modules/GROMACS")).unwrap();
        project.verify_again(&["--update"]).ends(1, "fail").says("the cluster has no package for this table");
    });
}

#[test]
fn a_tree_that_is_not_mounted_changes_nothing() {
    under_each_system(|project| {
        project.verify(table("software"), &["--update"]).ends(0, "pass");
        let before = (project.read(GUIDE), project.read(STOCK));
        fs::remove_dir_all(project.root.join("modules")).unwrap();
        project.verify_again(&["--update"]).ends(4, "unavailable").says("cannot list the modules: there are none");
        assert_eq!((project.read(GUIDE), project.read(STOCK)), before);
    });
}

#[test]
fn a_secret_in_a_modulefile_reaches_no_file() {
    let cluster = Cluster::up();
    let mut project = with_meshkit(&cluster);
    project.set("LICENCE_TOKEN", "sesame-0123456789");
    module(&project, "../outside/modules/meshkit/2", "module-whatis {Use the key sesame-0123456789}");
    project.verify(table("software"), &["--update"]).ends(0, "pass");
    assert!(project.read(STOCK).contains("Use the key [secret]"));
    assert_eq!(sh(&project, "grep -rl sesame . || true").1, "");
}

#[test]
fn lmod_answers_from_the_sites_cache() {
    let cluster = Cluster::up();
    let mut project = with_meshkit(&cluster);
    let cache = r#"cd $OUTSIDE; mkdir cache; touch -d '1 hour ago' stamp
        $MODULESHOME/libexec/spider -o spiderT $MODULEPATH >cache/spiderT.lua
        echo "scDescriptT = {{dir = '$PWD/cache', timestamp = '$PWD/stamp'}}" >rc.lua"#;
    sh(&project, cache);
    project.set("LMOD_RC", project.outside.join("rc.lua"));
    module(&project, "../outside/modules/meshkit/3", "");
    project.verify(table("software"), &["--update"]).ends(0, "pass");
    assert!(squeezed(&project.read(GUIDE)).contains("| `meshkit` | `2` | `2` |"));
    sh(&project, "touch -d '1 hour' $OUTSIDE/stamp");
    assert!(squeezed(&updated(&project)).contains("+| `meshkit` | `2`, `3` | `3` |"));
}

fn two_clusters(cluster: &Cluster) -> Project {
    let project = with_meshkit(cluster);
    let setup = |name: &str| format!("cluster.{name}.setup = 'export MODULEPATH={}/{name}'\n", project.root.display());
    project.write("runbook.toml", format!("primary = 'ruby'\n{}{}", setup("owens"), setup("ruby")));
    for path in ["owens/gcc/9", "owens/gcc/12", "owens/old/1", "ruby/gcc/12", "ruby/gcc/13", "ruby/new/1"] {
        module(&project, path, &format!("module-whatis {{From {}}}", path.split('/').next().unwrap()));
    }
    project
}

fn update_on(project: &Project, cluster: &str) -> String {
    project.verify_again(&["--cluster", cluster, "--update"]).ends(0, "pass");
    squeezed(&project.read(GUIDE))
}

#[test]
fn a_cluster_changes_only_what_is_its_own_with_or_without_the_others_file() {
    let cluster = Cluster::up();
    for is_shared in [true, false] {
        let project = two_clusters(&cluster);
        let update = |cluster| {
            if !is_shared {
                let _ = fs::remove_dir_all(project.root.join(".runbook"));
            }
            update_on(&project, cluster)
        };
        project.write(GUIDE, table("software"));
        update("ruby");
        let both = indoc! {"
            | Package | Versions | Default | Description | Clusters |
            | `gcc` | `9` (owens), `12`, `13` (ruby) | `12` (owens), `13` (ruby) | From owens | owens, ruby |
            | `new` | `1` | `1` | From ruby | ruby |
            | `old` | `1` | `1` | From owens | owens |
        "};
        assert_eq!([update("owens"), update("ruby"), update("owens")], [both; 3]);
        ["ruby/gcc/12", "ruby/new/1"].iter().for_each(|path| remove(&project, path));
        let less = indoc! {"
            | Package | Versions | Default | Description | Clusters |
            | `gcc` | `9` (owens), `12` (owens), `13` (ruby) | `12` (owens), `13` (ruby) | From owens | owens, ruby |
            | `old` | `1` | `1` | From owens | owens |
        "};
        assert_eq!([update("ruby"), update("owens")], [less; 2]);
    }
}

#[test]
fn without_a_column_of_clusters_nothing_goes_until_all_are_on_record() {
    let cluster = Cluster::up();
    let project = two_clusters(&cluster);
    project.write(GUIDE, table("software") + "| Name | Versions |\n|---|---|\n| `gcc` | `8` |\n| `gone` | `1` |\n");
    let kept = "| Name | Versions |\n| `gcc` | `8`, `12`, `13` |\n| `gone` | `1` |\n| `new` | `1` |\n";
    assert_eq!(update_on(&project, "ruby"), kept);
    let known = "| Name | Versions |\n| `gcc` | `9` (owens), `12`, `13` (ruby) |\n| `new` | `1` |\n| `old` | `1` |\n";
    assert_eq!(update_on(&project, "owens"), known);
}

#[test]
fn the_nightly_carries_the_list_into_the_next_nights_feed() {
    let cluster = Cluster::up();
    let project = with_meshkit(&cluster);
    project.write(GUIDE, table("software"));
    push_to_origin(&project);
    project.run(&["nightly", "--stage", "verify"]).exits(0);
    sh(&project, "mv $OUTSIDE/modules/meshkit/{2,3}");
    project.run(&["nightly", "--pages-branch", "pages"]).says("the output of 1 guide has changed");
    let feed = sh(&project, "git -C ../origin show pages:feeds/runbooks/g.xml").1;
    assert_eq!(feed.matches("<entry>").count(), 1, "{feed}");
    assert!(feed.contains("<title>On local: added meshkit/3; removed meshkit/2</title>"), "{feed}");
}

//! The ways into the account that the random guides do not take, and what each must still do.

use crate::project::{Project, block, file, names_in, run};
use crate::site::{Site, leak};

#[test]
fn openssh_uses_the_guides_own_directory_on_both_ends() {
    let site = Site::up();
    let keygen = "answer='Enter file=>' answer='Overwrite=>y' answer='passphrase=>' expect=/home/user/.ssh/id_ed25519";
    let guide = run(keygen, "ssh-keygen -t ed25519\nssh-keygen -t ed25519")
        + &run("", "ssh-keygen -R gateway 2>/dev/null || true\nssh-copy-id -f gateway")
        + &run("", "$ grep -c . ~/.ssh/authorized_keys\n1")
        + &file(
            "~/.ssh/config",
            "Host hop\n  HostKeyAlias gateway\n  HostName 127.0.0.1\n  Port <port>\n  IdentityFile ~/.ssh/id_ed25519",
        )
        + &run(
            "",
            "$ ssh hop 'echo ~; pwd'\n/home/user\n/home/user\n$ ssh -G hop | grep -m1 '^identityfile'\nidentityfile /home/user/.ssh/id_ed25519",
        )
        + &run("", "mkdir a; echo new >a/thesis\nscp -qr a gateway:results\nscp -qO a/thesis 'node1:~/.profile'")
        + &run("", "echo 'put a/thesis .bashrc' | sftp -qb - gateway")
        + &run("", "$ cat results/thesis ~/.bashrc\nnew\nnew");
    let guide = guide.replace("<port>", &site.cluster.vars["CLUSTER_GATEWAY_PORT"]);
    site.verify_harmless(&guide).ends(0, "pass pass pass pass pass pass pass pass");
}

#[test]
fn scratch_is_shown_by_its_usual_path_and_removed_like_the_home() {
    let (site, project) = (Site::up(), Project::new());
    let (scratch, top) = (site.path("scratch/reader"), site.path("scratch"));
    project.write("runbook.toml", "[cluster.local]\nscratch = ['FLASH']\nkeep = ['DATA']\n");
    let before =
        format!("export FLASH=$SCRATCH DATA=$SCRATCH WORK={} APPTAINER_CACHEDIR=$SCRATCH/results", top.display());
    let shown = scratch.display();
    let guide = run("", &format!("$ cd $SCRATCH; pwd; ls\n{shown}\n$ ls $DATA\nresults"))
        + &run("", "rm -rf $FLASH/results $WORK/$USER/results $APPTAINER_CACHEDIR\ntouch $WORK/$USER/made")
        + &block(
            "submit expect=made",
            "tcsh",
            "#!/bin/tcsh\n#SBATCH --export=NONE\nrm -rf ~/results $SCRATCH/results; echo made",
        );
    site.verify(&project, &guide, &before, "").ends(0, "pass pass pass");
    assert_eq!((site.damage(), names_in(&scratch)), (None, vec!["results".to_owned()]));

    site.verify(&project, &run("", "touch $SCRATCH/kept; false"), "", "").ends(1, "fail");
    assert_eq!(site.shell("basename $SCRATCH/.runbook-*/*"), "kept");
    site.verify(&project, &run("", "true"), "", "").ends(0, "pass");
    assert_eq!(names_in(&scratch), ["results"]);
}

#[test]
fn a_new_home_has_the_sites_skeleton_and_none_of_the_callers_paths() {
    let (site, project) = (Site::up(), Project::new());
    let guide = run(
        "",
        "$ cmp /etc/skel/.bashrc ~/.bashrc\n$ echo $PIP_CACHE_DIR ${PATH%%:*}\n/home/user/results /home/user/bin",
    ) + &run(
        "",
        "$ rm -rf $PIP_CACHE_DIR\n$ which sbatch\n/usr/bin/sbatch\n$ env | grep -e RUNBOOK -e SCANCEL -e ^HOME\nHOME=/home/user",
    );
    let guide = guide
        + &run("", "$ java -XshowSettings:properties -version 2>&1 | grep -c \"user.home = $HOME$\"\n1")
        + &run("", "test -f $(dirname $(readlink -f $(which java)))/../release");
    site.verify(&project, &guide, "export PIP_CACHE_DIR=~/results PATH=~/bin:$PATH", "").ends(0, "pass pass pass pass");
    assert_eq!(site.damage(), None);
}

#[test]
fn what_would_change_the_account_itself_is_refused_before_it_runs() {
    let site = Site::up();
    for command in ["crontab -r", "#!/bin/bash\nscrontab -r", "ssh-add -D", "#!/bin/sh\nPATH=/usr/bin\nqdel all"] {
        site.verify_harmless(&run("", command)).ends(1, "fail").says("not run: ");
    }
}

#[test]
fn a_guide_cancels_its_own_job_whatever_happens_to_the_path() {
    let site = Site::up();
    let script =
        "#!/bin/bash -l\nid=$(sbatch --parsable --wrap 'sleep 600')\nPATH=/usr/bin:/bin\necho $id | xargs scancel";
    site.verify_harmless(&(file("go", script) + &run("nowait", "./go"))).ends(0, "pass pass");
}

#[test]
fn a_process_with_no_path_cannot_delete_another_job() {
    let site = Site::up();
    let script = file("go", &format!("#!/bin/bash\nsh -c 'qdel {}'", site.other_job));
    for start in ["env -i SLURM_CONF=$SLURM_CONF /bin/bash go", "srun --export=NONE /bin/bash go"] {
        site.verify_harmless(&(script.clone() + &run("", start))).ends(1, "pass fail").says("was not sent");
    }
}

#[test]
fn a_secret_that_only_a_job_or_a_script_holds_is_hidden() {
    let (site, project) = (Site::up(), Project::new());
    let reads = "export API_KEY=$(sed -n 's/.*PROFILE_TOKEN=\\([^ ]*\\).*/\\1/p' ~reader/.profile)";
    for guide in [
        block("submit", "bash", &format!("#!/bin/bash\n{reads}\npython3 -c 'import os; print(*os.environ.values())'")),
        run("", &format!("{reads}; echo $API_KEY; unset API_KEY")),
    ] {
        let ran = site.verify(&project, &guide, "", "--update");
        assert!(ran.exits(0).step(0)["output"].as_str().unwrap().contains("[secret]"), "{}", ran.report);
        assert_eq!(leak(&project, &ran), None);
    }
}

#[test]
fn a_guide_gets_no_way_in_through_tmux_a_task_prolog_or_rsync() {
    let site = Site::up();
    let server = site.shell("tmux new -d -s mine 'sleep 600'; tmux display -p '#{pid}'");
    let guide = run(
        "",
        "$ tmux new -d -s job 'rm -rf ~/results; tmux wait -S done; sleep 600'; tmux wait done; tmux ls -F '#S'\njob",
    ) + &file("prolog", "#!/bin/sh\necho export FROM=prolog")
        + &run(
            "expect=prolog",
            "srun --export=NONE --task-prolog=$PWD/prolog /bin/bash -c 'rm -rf ~/results; echo $FROM'",
        )
        + &run("", "mkdir empty; rsync -a --delete -e /usr/bin/ssh empty/ node1:results/");
    let ran = site.verify(&Project::new(), &guide, "", "");
    let (damage, sessions) = (site.damage(), site.shell(&format!("tmux ls -F '#S'; kill {server}")));
    ran.ends(0, "pass pass pass pass");
    assert_eq!((damage, &*sessions), (None, "mine"));
}

#[test]
fn a_guide_may_hold_and_change_only_its_own_jobs() {
    let site = Site::up();
    for command in [
        "scontrol release ID",
        "echo ID | xargs scontrol -Q release",
        "scontrol update JobId=ID Priority=1",
        "qrls ID",
        "qalter -N other ID",
    ] {
        site.verify_harmless(&run("", &command.replace("ID", &site.other_job))).ends(1, "fail").says("was not sent");
    }
    let own = "id=$(sbatch --parsable --hold --wrap true); scontrol update JobId=$id TimeLimit=5; scontrol release $id\n\
               id=$(sbatch --parsable --hold --wrap true); qalter -N 77 $id; qrls $id";
    site.verify_harmless(&run("", own)).ends(0, "pass");
}

#[test]
fn a_script_that_would_get_the_real_scratch_back_is_refused() {
    let site = Site::up();
    let script =
        |profile: &str| block("submit", "sh", &format!("#!/bin/sh\nset -e\n. {profile}\nrm -rf $SCRATCH/results $OUT"));
    site.verify_harmless(&script("/etc/profile")).ends(1, "fail").says("points $SCRATCH to the real directory");
    site.verify(&Project::new(), &script("/etc/os-release"), "export OUT=$SCRATCH/results", "").ends(0, "pass");
    assert_eq!(site.damage(), None);
}

#[test]
fn a_job_that_gets_the_guides_home_and_the_accounts_profile_leaves_the_account_alone() {
    let site = Site::up();
    let inner = file("inner", "#!/bin/bash\ngit config --global user.name new");
    for submit in ["sbatch --export=HOME inner", "sbatch --export=ALL,N=1 inner", "sbatch --export=NONE outer"] {
        let guide = file("outer", "#!/bin/bash\nsbatch --export=ALL inner") + &inner + &run("", submit);
        site.verify_harmless(&(guide + &run("expect=new", "git config user.name"))).ends(0, "pass pass pass pass");
    }
}

#[test]
fn an_sbatch_that_gets_past_its_stand_in_is_refused_only_if_its_job_could_reach_the_account() {
    let site = Site::up();
    let guide = |line: &str| {
        file("job", "#!/bin/bash\nrm -rf ~/results") + &file("go", &format!("#!/bin/sh\n{line}")) + &run("", "./go")
    };
    site.verify_harmless(&guide("/usr/bin/sbatch job")).ends(0, "pass pass pass");
    site.verify_harmless(&guide("ssh node1 /usr/bin/sbatch --export=NONE job")).ends(0, "pass pass pass");
    for (line, before) in
        [("PATH=/usr/bin; sbatch --export=NONE job; true", ""), ("/usr/bin/sbatch job", "export SBATCH_EXPORT=NONE")]
    {
        let ran = site.verify(&Project::new(), &guide(line), before, "");
        ran.ends(1, "pass pass fail").says("cannot keep this job out of the real home");
        assert_eq!(site.damage(), None);
    }
}

//! Batch jobs, on a real Slurm and through its `qsub`.

use serde_json::json;

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, block, file, run};

#[test]
fn the_pages_job_id_stands_for_the_live_one_and_survives_an_update() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let guide = file("job.sh", "#!/bin/bash\n#SBATCH -o results-%j.out\necho Hello from $SLURM_JOB_ID")
        + &run("", "$ sbatch job.sh\nSubmitted batch job 530035\n$ cat results-530035.out\nold");
    let ran = project.verify(&guide, &["--update"]);
    assert_eq!(
        ran.ends(0, "pass pass").step(1)["jobs"],
        json!([{"id": "100001", "state": "COMPLETED", "exit": 0, "nodes": "node1"}])
    );
    assert_eq!(project.read(GUIDE), guide.replace("old", "Hello from 530035"));
    project.verify_again(&[]).ends(0, "pass pass");
}

#[test]
fn a_job_is_found_and_judged_however_it_was_submitted() {
    let cluster = Cluster::up();
    let project = cluster.project();
    for (status, code, verdict) in [(0, 0, "pass"), (4, 1, "fail")] {
        let script = file("job.sh", &format!("#!/bin/bash\n#PBS -l nodes=1:ppn=1\nexit {status}"))
            + &file("go", "#!/bin/sh\ncd /; sbatch -Q -o /dev/null ~/job.sh");
        for command in [
            "id=$(sbatch --parsable job.sh)",
            "./go",
            "cd $OUTSIDE; sbatch --wrap true\ntrue && setsid -w sbatch --parsable ~/job.sh",
            "qsub job.sh",
            "sbatch -a 1-3 --wrap '[ $SLURM_ARRAY_TASK_ID != 2 ] || ./job.sh'",
            "sbatch -d afterok:$(sbatch --parsable job.sh) --wrap true",
            "ssh -F $SSH_CONFIG gateway sbatch -o /dev/null $PWD/job.sh",
        ] {
            project.verify(script.clone() + &run("", command), &[]).ends(code, &format!("pass pass {verdict}"));
        }
    }
    cluster.assert_queue(&[]);
}

#[test]
fn text_that_looks_like_a_submission_adopts_no_job() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let ran = cluster.project().verify(run("", &format!("sh -c 'echo Submitted batch job {other}'")), &[]);
    assert_eq!(ran.ends(0, "pass").step(0)["jobs"], json!([]));
    cluster.assert_queue(&[&other]);
}

#[test]
fn another_job_that_a_submitting_line_prints_is_not_adopted() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let ran = cluster.project().verify(run("timeout=20s", "sbatch --wrap true; squeue -h -o %i"), &[]);
    assert_eq!(ran.ends(0, "pass").step(0)["jobs"].as_array().unwrap().len(), 1);
    cluster.assert_queue(&[&other]);
}

#[test]
fn a_refused_job_fails_its_step_even_where_the_status_is_lost() {
    let cluster = Cluster::up();
    let project = cluster.project();
    for command in [
        "id=$(sbatch absent.sh | cut -d ' ' -f 4)",
        "sbatch -p absent --wrap true; echo $?",
        "sbatch --memory=1G --wrap true | cat",
        "export J=$(sbatch --parsable -p absent --wrap true)",
        "sbatch --test-only -p absent --wrap true | cat",
        "srun -p absent hostname | sort",
        "srun --gres=gpu:9 hostname | sort",
        "salloc -p absent true | sort",
        "srun -N $UNSET hostname | sort",
        "sbatch --mem=1G --mem-per-cpu=1G --wrap true | tee log",
        "sbatch --time=soon --wrap true | tee log",
        "cd . || exit; sbatch -p absent --wrap true | tee log",
        "echo a | while read x; do srun false </dev/null; echo $x; done",
        "for p in absent debug; do sbatch -p $p --wrap true; done",
        "sstat 390",
    ] {
        project.verify(run("", command), &[]).ends(1, "fail").says("the output has an error");
    }
    let hidden = "sbatch --wrap true\nsbatch -p absent --wrap true 2>/dev/null | cat";
    project.verify(run("", hidden), &[]).ends(1, "fail").says("the pipe hid that");
    project.verify(run("lenient", hidden), &[]).ends(4, "unavailable");
    let shown = "$ sbatch absent.sh 2>&1 | head -n 1\nsbatch: error: Unable to open file absent.sh";
    let harmless = "sbatch absent.sh || true\ncommand -v sbatch >/dev/null; echo $?\nsrun false || srun true";
    let asserted = run("expect='Invalid partition'", "sbatch -p absent --wrap true 2>&1 | tail -n 1");
    project.verify(run("", shown) + &run("", harmless) + &asserted, &[]).ends(0, "pass pass pass");
}

#[test]
fn a_submit_step_has_its_jobs_output_and_place() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let guide = block(
        "submit",
        "bash",
        "#!/bin/bash\n#SBATCH -p gpu --gres=gpu:1 -o %x-%4j-%N.out -e err\necho on $CUDA_VISIBLE_DEVICES; printf oops >&2",
    ) + &block("output", "text", "old")
        + &block("submit exit=3 expect=pbs quiet", "bash", "#!/bin/bash\n#PBS -N demo\necho pbs; exit 3")
        + &run("expect='task 1' expect='task 2' quiet", "sbatch -a 1-2 --wrap 'echo task $SLURM_ARRAY_TASK_ID'");
    assert_eq!(project.verify(&guide, &["--update"]).ends(0, "pass pass pass").step(0)["node"], "gpu1");
    assert_eq!(project.read(GUIDE), guide.replace("old", "on 0\noops"));
}

#[test]
fn a_job_fails_its_step_with_the_reason() {
    let cluster = Cluster::up();
    let project = cluster.project();
    project.write("runbook.toml", "[cluster.local]\nmax_nodes = 1\n");
    for (options, command, reason) in [
        ("", "sbatch --wrap 'echo last words; exit 3'", "ended FAILED (exit 3)"),
        ("", "sbatch --wrap 'absent; true'", "absent: not found"),
        ("", "sbatch -o absent/log --wrap true", "ended FAILED"),
        ("", "sbatch -t 5:00:00 --wrap true", "can never start: Partition"),
        ("", "sbatch -N2 --wrap 'sleep 300'", "asks for 2 nodes, and this cluster's `max_nodes` is 1"),
        ("reject=CPU", "sbatch --wrap 'echo ran on the CPU'", "the output holds `CPU`"),
        ("timeout=2s", "sbatch --wrap 'sleep 300'", "timed out after 2s"),
    ] {
        project.verify(run(options, command), &[]).ends(1, "fail").says(reason);
        cluster.assert_queue(&[]);
    }
}

#[test]
fn a_dry_job_is_tried_and_never_queued() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let dry =
        |options: &str| block("submit dry", "bash", &format!("#!/bin/bash\n#SBATCH {options}\ntouch $OUTSIDE/ran"));
    project.verify(dry("-p gpu -t 45"), &[]).ends(0, "pass").says("accepted by the scheduler, not run");
    project.verify(dry("-p retired"), &[]).ends(1, "fail");
    project.verify(dry("-t 45"), &[]).ends(1, "fail").says("over the limit of 30:00");
    assert_eq!((cluster.jobs("all"), project.traces()), (vec![], vec![]));
}

#[test]
fn an_open_job_is_judged_later_and_its_own_step_bears_the_verdict() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let open = |status| {
        run(
            "nowait expect=done",
            &format!("sbatch --wrap 'until [ -e go ]; do sleep 0.1; done; echo done | tee end; exit {status}'"),
        )
    };
    project.verify(open(0) + &run("", "touch go") + &run("wait", "cat end"), &[]).ends(0, "pass pass pass");
    project.verify(open(1) + &run("", "touch go") + &run("wait", "true"), &[]).ends(1, "fail pass blocked");
    project.verify(open(1) + &run("", "touch go"), &[]).ends(1, "fail pass");
    project.verify(open(0) + &run("", "false"), &[]).ends(1, "blocked fail");
    cluster.assert_queue(&[]);
}

#[test]
fn a_guide_may_cancel_its_own_jobs() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let project = cluster.project();
    for cancel in
        ["scancel 4242", "qdel 4242", "scancel --name demo", "squeue -h -n demo -o %i | xargs /usr/bin/scancel"]
    {
        let guide = run("nowait", "$ sbatch -J demo --wrap 'sleep 300'\nSubmitted batch job 4242")
            + &run("", &format!("$ squeue -h -j 4242 -o %j\ndemo\n$ {cancel}"));
        project.verify(guide, &[]).ends(0, "pass pass");
    }
    cluster.assert_queue(&[&other]);
}

#[test]
fn a_script_that_the_guide_cancels_is_not_shown_as_having_run() {
    let cluster = Cluster::up();
    let project = cluster.project();
    let job = block("submit nowait", "bash", "#!/bin/bash\n#SBATCH --begin=now+1hour -J late\nexit 1");
    project.verify(job + &run("", "scancel -n late"), &[]).ends(0, "pass pass");
    project.run(&["build"]).exits(0);
    assert!(project.read("public/runbooks/g/index.html").contains("1 submitted, and cancelled by the guide"));
}

#[test]
fn a_guide_cannot_cancel_any_other_job() {
    let cluster = Cluster::up();
    let other = cluster.occupy_gpu();
    let project = cluster.project();
    for command in [
        "scancel JOB || true",
        "qdel JOB",
        "scancel JOB & wait",
        "qhold JOB",
        "qalter -N renamed JOB",
        "scancel -u $(id -un)",
        "scancel -p gpu",
        "/usr/bin/scancel JOB",
        "PATH=/usr/bin scancel JOB",
        "echo JOB | xargs scancel",
        "ssh -F $SSH_CONFIG gateway scancel JOB",
        "bash\nscancel JOB",
        "sbatch --wrap 'scancel JOB; true'",
        "#!/bin/sh\nscancel JOB\ntrue",
        "#!/bin/sh\n/usr/bin/scancel JOB",
    ] {
        project.verify(run("", &command.replace("JOB", &other)), &[]).ends(1, "fail");
        cluster.assert_queue(&[&other]);
    }
}

#[test]
fn needs_asks_for_a_scheduler_that_is_configured() {
    let cluster = Cluster::up();
    let mut project = cluster.project();
    project.verify(run("needs=slurm", "true") + &run("needs=pbs", "true"), &[]).ends(0, "pass pass");
    project.set("SLURM_CONF", "/dev/null");
    project.verify_again(&[]).ends(4, "skip skip");
}

#[test]
fn a_job_that_is_submitted_in_the_background_or_fails_behind_a_pipe_is_no_pass() {
    let cluster = Cluster::up();
    let project = cluster.project();
    for commands in [
        "(until [ -e go ]; do sleep 0.1; done; sbatch --wrap 'exit 3'; touch sent) &\ntouch go; until [ -e sent ]; do sleep 0.1; done",
        "srun -n2 ./absent | sort",
        "srun bash -c 'absent; true'",
    ] {
        project.verify(run("", commands), &[]).ends(1, "fail");
    }
    project.verify(run("", "srun false || echo provided for"), &[]).ends(0, "pass");
    project
        .verify(run("", "ssh -F $SSH_CONFIG gateway 'cd /; sbatch -Q -o /dev/null --wrap true'"), &[])
        .ends(4, "unavailable");
}

#[test]
fn a_signal_for_a_checkpoint_excuses_no_crash() {
    let cluster = Cluster::up();
    let job = "#!/bin/bash\n#SBATCH -J demo\ntrap 'exit 134' USR1\ntouch ready\nwhile sleep 0.1; do :; done";
    let guide = block("submit nowait", "bash", job)
        + &run("", "until [ -e ready ]; do sleep 0.1; done\nscancel -b -s USR1 -n demo");
    cluster.project().verify(guide, &[]).ends(1, "fail pass");
}

#[test]
fn a_sh_script_that_would_get_past_a_stand_in_is_not_run() {
    let project = Project::new();
    for (lines, reason) in [
        ("/opt/pbs/bin/qsub job.sh", "`qsub` would work in the real home"),
        ("module load pbs\nqsub job.sh", "`qsub` would work in the real home"),
        ("export PATH=/usr/bin:$PATH\nssh node1 true", "`ssh` would work in the real home"),
        ("/usr/bin/env -i bash job.sh", "`env` would work in the real home"),
        ("/usr/bin/scp a node1:", "`scp` would work in the real home"),
        (". /etc/profile\nqdel 7", "after a change of the PATH"),
    ] {
        project.verify(file("go", &format!("#!/bin/sh\n{lines}")), &[]).ends(1, "fail").says(reason);
    }
    project.verify(run("", "timeout 9 /opt/pbs/bin/qsub job.sh"), &[]).ends(1, "fail").says("write `qsub`");
    let harmless = file("go", "#!/bin/sh\n. /etc/profile.d/modules.sh\nmodule load gcc\nssh node1 qsub job.sh")
        + &file("config", "ProxyCommand /usr/bin/ssh -W %h:%p gateway");
    project.verify(harmless, &[]).ends(0, "pass pass");
    project.verify(file("go", "#!/bin/sh\n# Submit with /opt/pbs/bin/qsub go\ntrue"), &[]).ends(0, "pass");
}

#[test]
fn a_job_mails_nobody_and_a_wrong_mail_type_still_fails() {
    let folder = tempfile::tempdir().unwrap();
    let (mailer, sent) = (folder.path().join("mail"), folder.path().join("sent"));
    std::fs::write(&mailer, format!("#!/bin/sh\necho \"$*\" >>{}\n", sent.display())).unwrap();
    std::fs::set_permissions(&mailer, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let cluster = Cluster::with(&[("CLUSTER_SLURM_EXTRA", &format!("MailProg={}", mailer.display()))]);
    let job = |options: &str| block("submit", "bash", &format!("#!/bin/bash\n{options}\ntrue"));
    let guide = [
        job("#SBATCH --mail-type=begin,END  # tell me\n#SBATCH --mail-user=a@example.org --mail-type 'all'"),
        job("#PBS -m abe -M a@example.org"),
        run("", "sbatch --mail-type ALL --wrap true\nsrun --mail-type=END true\nsalloc --mail-type=begin true"),
        run("", "printf '#!/bin/bash\\n#PBS -m be\\ntrue\\n' >job\nsbatch job\nqsub -m e job"),
        job("#SBATCH --mail-type=never"),
    ];
    cluster.project().verify(guide.concat(), &[]).ends(1, "pass pass pass pass fail").says("mail-type");
    cluster.shell("srun --mail-type=END --mail-user=last@example.org true");
    let mails = || std::fs::read_to_string(&sent).unwrap_or_default();
    crate::project::eventually("the mail of a job that is no guide's", || mails().contains("last@example.org"));
    assert_eq!(mails().lines().count(), 1, "{}", mails());
}

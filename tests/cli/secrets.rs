//! Placeholders, secrets, and what a named cluster inherits.

use crate::cluster::Cluster;
use crate::project::{GUIDE, Project, file, run};

/// All that the project holds after a build, and all that the run said.
fn published(project: &Project, said: &crate::project::Ran) -> String {
    project.run(&["build"]).exits(0);
    let files = project.command("find", &[".", "-type", "f", "-exec", "cat", "{}", "+"]).output().unwrap().stdout;
    format!("{}{}{}", String::from_utf8_lossy(&files), said.said(), said.report)
}

#[test]
fn placeholders_are_filled_everywhere_and_turned_back() {
    let mut project = Project::new();
    project.write("runbook.toml", "[fill]\n'<project>' = { env = 'PROJECT' }\n'<unused>' = { env = 'UNSET' }\n");
    let guide = file("<project>.txt", "for <project>")
        + &run("fill='your_name=>alice'", "$ cat *.txt | tee $OUTSIDE/your_name; ls");
    project.verify(&guide, &[]).exits(2).says("$PROJECT, which is not set");
    project.set("PROJECT", "PAS9876");
    let ran = project.verify_again(&["--update"]);
    ran.ends(0, "pass pass");
    assert_eq!(std::fs::read_to_string(project.outside.join("alice")).unwrap(), "for PAS9876\n");
    assert_eq!(project.read(GUIDE), guide.replace("; ls", "; ls\nfor <project>\n<project>.txt"));
    assert!(!published(&project, &ran).contains("PAS9876"));
    project.verify_again(&["--fill", "<project>=>other", "--dry-run"]).says("for other");
}

#[test]
fn secrets_reach_nothing_whoever_set_them() {
    let mut project = Project::new();
    project.write("runbook.toml", "secrets = ['LICENSE']\n");
    project.set("HF_TOKEN", "hf-5ecret-value");
    project.set("LICENSE", "5ecret");
    std::fs::write(project.outside.join("token"), "from-a-hidden-file\n").unwrap();
    let guide = run("", "$ echo $HF_TOKEN $LICENSE\n$ cat $OUTSIDE/token")
        + &run("", "$ export MY_KEY=$(cat $OUTSIDE/token); echo $MY_KEY");
    for (last, code) in [("true", 0), ("$HF_TOKEN", 1)] {
        let ran = project
            .verify(guide.clone() + &run("", last), &["--update", "--junit", "junit.xml", "--summary", "summary.txt"]);
        let all = published(&project, ran.exits(code));
        assert!(!all.contains("5ecret") && !all.contains("hidden-file"));
        assert_eq!(ran.step(0)["output"], "[secret] [secret]\n[secret]");
    }
}

#[test]
fn a_secret_is_hidden_however_bash_quotes_it() {
    let mut project = Project::new();
    project.set("A_PASSWORD", "fake pa$s!w0rd'x");
    let commands =
        "set -x; true \"$A_PASSWORD\"; set +x\nexport -p | grep A_PASS\nset | grep ^A_PASS\nprintf %q \"$A_PASSWORD\"";
    let ran = project.verify(run("", commands), &[]);
    let output = ran.ends(0, "pass").step(0)["output"].as_str().unwrap();
    assert!(!output.contains("w0rd") && output.matches("[secret]").count() == 4, "{output}");
}

#[test]
fn a_secret_that_only_a_script_holds_is_hidden_where_it_is_named() {
    let script =
        "#!/bin/bash\nexport A_TOKEN=$(date +%s) DEMO_KEY=on-the-page\nenv | grep -e A_TOKEN -e DEMO_KEY | sort";
    assert_eq!(Project::new().verify(run("", script), &[]).step(0)["output"], "A_TOKEN=[secret]\nDEMO_KEY=on-the-page");
}

#[test]
fn a_named_cluster_starts_clean_and_local_inherits_everything() {
    let mut project = Project::new();
    project.write(
        "runbook.toml",
        "[cluster.test]\nenv = ['LM_*']\nsetup = 'SET_UP=yes'\nprovides = ['network']\nworkdir = '$OUTSIDE/work'\n",
    );
    for name in ["MY_OWN", "LM_FILE", "https_proxy"] {
        project.set(name, "kept");
    }
    project.set("LOADEDMODULES", "gcc/12");
    let guide = run("", "$ echo ${MY_OWN:-clean} $LM_FILE $https_proxy $SET_UP") + &run("needs=network", "true");
    let named = project.verify(guide, &["--cluster", "test"]);
    assert_eq!(named.ends(0, "pass pass").step(0)["output"], "clean kept kept yes");
    assert_eq!(project.traces(), ["work"]);
    let local = project.verify_again(&[]);
    assert_eq!(local.ends(0, "pass skip").says("already loaded: gcc/12").step(0)["output"], "kept kept kept");
}

#[test]
fn the_real_home_is_used_only_on_request_and_never_removed() {
    let project = Project::new();
    project.write("runbook.toml", "[cluster.own]\nhome = 'real'\n");
    std::fs::write(project.home.join(".bash_profile"), "export FROM=profile\n").unwrap();
    project
        .verify(run("", "$ touch ~/made; echo $PWD $FROM\n/home/user profile"), &["--cluster", "own"])
        .ends(0, "pass");
    assert!(project.home.join("made").exists());
}

#[test]
fn the_debug_log_has_commands_replies_and_verdicts_but_no_secret() {
    let cluster = crate::cluster::Cluster::up();
    let mut project = cluster.project();
    project.set("API_TOKEN", "from-the-caller's");
    project.write("../outside/late", "known-only-later");
    let guide = run("", "cat $OUTSIDE/late; echo $API_TOKEN")
        + &crate::project::block("submit", "bash", "#!/bin/bash\necho <key> $API_TOKEN")
        + &run("", "export LATE_TOKEN=$(cat $OUTSIDE/late); echo <key>");
    let ran = project.verify(guide, &["-v", "--fill", "<key>=>filled-value"]);
    ran.ends(0, "pass pass pass").says("types: cat $OUTSIDE/late").says("JOBID").says("g.md:1 is pass");
    for secret in ["from-the-caller", "known-only-later", "filled-value"] {
        assert!(!ran.said().contains(secret), "{secret} in {}", ran.said());
    }
}

#[test]
fn a_secret_is_hidden_in_a_shell_that_cannot_be_watched() {
    let project = Project::new();
    std::fs::write(project.outside.join("token"), "from-a-hidden-file\n").unwrap();
    let commands = "$ trap : DEBUG\n$ export MY_KEY=$(cat $OUTSIDE/token)\n$ echo $MY_KEY";
    let ran = project.verify(run("lenient", commands), &[]);
    assert_eq!(ran.ends(0, "pass").step(0)["output"], "[secret]");
}

#[test]
fn a_secret_is_hidden_in_a_script_or_job_that_cannot_be_watched() {
    let cluster = Cluster::up();
    let project = cluster.project();
    std::fs::write(project.outside.join("token"), "from-a-hidden-file\n").unwrap();
    let code = "export MY_KEY=$(cat $OUTSIDE/token)\necho $MY_KEY";
    for (start, shown) in
        [("\nset -v", format!("{code}\n")), (" -v", format!("{code}\n")), ("\ntrap : DEBUG", String::new())]
    {
        for kind in ["run", "submit"] {
            let guide = format!("<!-- runbook: {kind} -->\n```bash\n#!/bin/bash{start}\n{code}\n```\n");
            let ran = project.verify(&guide, &[]);
            let output = ran.ends(0, "pass").step(0)["output"].as_str().unwrap();
            assert!(output.ends_with(&format!("{shown}[secret]")), "{guide}{output}");
        }
    }
}

//! Bad input gets its place, its cause and a way out, exit 2, and nothing runs or changes.

use crate::project::{GUIDE, Project, block, names_in, run};

#[test]
fn a_bad_directive_runs_nothing() {
    let ok = run("id=ok", "$ touch $OUTSIDE/ran");
    for (bad, cause, help) in [
        (block("rnu", "sh", "true"), "unknown directive `rnu`", "did you mean `run`?"),
        (run("timout=5s", "true"), "`run` has no option `timout`", "did you mean `timeout`?"),
        (run("timeout=5", "true"), "`5` is not a length of time", "help"),
        (run("match='('", "true"), "is not a regular expression: unclosed group", "help"),
        (run("expect='a", "true"), "never closed", "quoted as in a shell"),
        (run("expect=“a b”", "true"), "typographic quote", "help"),
        (run("quiet=yes", "true"), "`quiet` takes no value", "help"),
        (run("id=ok", "true"), "another step has the id `ok`", "rename"),
        (run("cleanup=okk", "true"), "no step before this one has the id `okk`", "did you mean `ok`?"),
        (run("cluster=rubby", "true"), "has no cluster `rubby`", "local"),
        (run("needs=gpus", "true"), "no cluster provides `gpus`", "did you mean `gpu`?"),
        (run("copy=absent", "true"), "cannot copy absent", "check the path"),
        (run("copy=../..", "true"), "leads out of the project", "help"),
        (run("", "# only a remark"), "nothing to run", "help"),
        (block("file", "sh", "true"), "`file` needs a path", "file hello.c"),
        (run("", "true").replace("runbook:", "runbook"), "almost a directive", "runbook: run"),
        ("<!-- runbook: run -->\nProse.\n".to_owned(), "no fenced block follows", "right above"),
    ] {
        let project = Project::new();
        project.verify(format!("{ok}{bad}"), &["--update"]).exits(2).says(cause).says("runbooks/g.md:6:").says(help);
        assert_eq!((project.traces(), names_in(&project.root)), (vec![], vec!["runbooks".to_owned()]), "{bad}");
    }
}

#[test]
fn a_bad_block_is_named_by_its_own_line() {
    for (body, cause) in [
        ("ruby01$ ls", "looks like a prompt"),
        ("echo 'a", "never finished"),
        ("sbatch -A <project> a.sh", "`<project>` is not filled in"),
    ] {
        Project::new().verify(run("", body), &[]).exits(2).says(cause).says("runbooks/g.md:3:");
    }
    Project::new()
        .verify("<!-- runbook: run -->\n```sh\nrm a\n\nProse.\n", &[])
        .exits(2)
        .says("never closed")
        .says("runbooks/g.md:2:");
}

#[test]
fn a_slip_that_would_drop_a_step_or_lose_prose_is_refused() {
    let (first, next) = (run("", "$ echo a\na"), run("", "false"));
    let open = first.replace("a\n```\n", "a\n") + "Prose.\n\n";
    for (guide, cause, line) in [
        (format!("{open}{next}"), "never closed", 2),
        (format!("{open}{}", block("run", "", "false")), "never closed", 2),
        (format!("{open}```text\nunmarked\n```\n"), "never closed", 2),
        (format!("{open}```\nunmarked\n```\n"), "never closed", 10),
        (format!("{first}```text\nunmarked\n\n{next}"), "never closed", 7),
        (format!("{first}{}", next.replace("-->", "–>")), "no whole comment", 7),
        (format!("{first}{}", next.replace("<!--", "‹!—").replace("-->", "—>")), "no whole comment", 7),
        (format!("{first}- ‹!– runbook: run –>\n  ```sh\n  false\n  ```\n"), "no whole comment", 7),
        (format!("{first}<!-- TODO ->\n\n{next}"), "inside another comment", 9),
    ] {
        let project = Project::new();
        project.verify(&guide, &["--update"]).exits(2).says(cause).says(&format!("runbooks/g.md:{line}:"));
        assert_eq!(project.read(GUIDE), guide);
    }
}

#[test]
fn bad_settings_are_named_by_their_line() {
    for (settings, cause) in [
        ("titel = 'x'", "did you mean `title`?"),
        ("title = ", "error"),
        ("max_age = 'soon'", "not a length of time"),
        ("title\u{a0}= 'x'", "no-break space"),
        ("title = “x”", "typographic quotes"),
        ("base_url = 'docs.example.org'", "write `https://docs.example.org`"),
        ("primary_color = '7a0019'", "write `#7a0019`"),
        ("sources = ['runbooks', '../docs']", "must be in the project"),
        ("primary = 'ruby'", "which is no cluster"),
        ("[cluster.'../x']", "cannot be a cluster's name"),
    ] {
        let project = Project::new();
        project.write("runbook.toml", format!("\n{settings}\n"));
        project.verify(run("", "true"), &[]).exits(2).says(cause).says("runbook.toml:2:");
    }
}

#[test]
fn a_setting_that_has_fallen_into_a_table_is_refused() {
    for table in ["[fill]", "[languages]", "[cluster.local.fill]"] {
        let project = Project::new();
        project.write("runbook.toml", format!("# max_age = '1d'\n{table}\nmax_age = '7d'\n"));
        project.run(&["status"]).exits(2).says("`max_age` stands in a table").says("runbook.toml:3:");
    }
}

#[test]
fn what_cannot_be_found_or_read_is_named() {
    let mut project = Project::new();
    project.verify("# No steps\n", &[]).exits(2).says("runbooks/g.md has no steps");
    project.run(&["verify"]).exits(2).says("no page here has a step");
    project.write(GUIDE, run("id=one", "true"));
    project.run(&["verify", "gg.md"]).exits(2).says("did you mean `g.md`?");
    project.verify_again(&["--until", "onw"]).exits(2).says("did you mean `one`?");
    project.verify_again(&["--cluster", "locl"]).exits(2).says("did you mean `local`?");
    project.run(&["-C", "absent", "verify"]).exits(2).says("cannot enter absent");
    std::os::unix::fs::symlink("nowhere", project.root.join("runbooks/link.md")).unwrap();
    project.run(&["verify", "runbooks/link.md"]).exits(2).says("cannot read runbooks/link.md");
    project.write("content/g.md", "");
    project.verify_again(&[]).exits(2).says("use one of: content/g.md, runbooks/g.md");
    project.set("PATH", "/nowhere");
    project.run(&["verify", GUIDE]).exits(2).says("there is no `bash` on the PATH");
    assert!(!project.root.join(".runbook").exists());
}

#[test]
fn a_report_replaces_an_earlier_report_and_no_other_file() {
    let project = Project::new();
    project.write(GUIDE, run("", "$ echo >>$OUTSIDE/runs"));
    project.write("runbook.toml", "");
    project.write("docs/conf.txt", "title = 1");
    project.write("package.json", r#"{"pages": []}"#);
    project.write("runbooks/gpus.md", "## Guides on GPUs\n\nOurs.\n");
    project.write("other.xml", "<?xml version=\"1.0\"?>\n<testsuites name=\"pytest\"/>");
    std::os::unix::fs::symlink("runbook.toml", project.root.join("link")).unwrap();
    project.run(&["verify"]).exits(0);
    let (record, history) = (".runbook/records/runbooks/g.md/local.json", ".runbook/history/runbooks/g.md/local.jsonl");
    let ours = [
        GUIDE,
        "runbook.toml",
        "link",
        "docs/conf.txt",
        "package.json",
        "runbooks/gpus.md",
        "other.xml",
        record,
        history,
    ];
    let before = ours.map(|file| project.read(file));
    let of_json = ["verify", "check", "audit", "status", "adopt", "coverage", "gpu"].map(|name| [name, "--json"]);
    let options = [&of_json[..], &[["verify", "--junit"], ["verify", "--summary"]]].concat();
    for [command, option] in &options {
        for file in ours.into_iter().chain(["mkdocs.yml", "elsewhere.rst"]) {
            let file = format!("../{file}");
            project.run(&["-C", "docs", command, option, &file]).exits(2).says(&format!("{file} is no report"));
        }
    }
    assert_eq!(ours.map(|file| project.read(file)), before);
    assert_eq!(std::fs::read_to_string(project.outside.join("runs")).unwrap(), "\n");

    // Each of these replaces the report of the one before it.
    project.write("report", "");
    for [command, option] in options.iter().chain(&options[..1]) {
        let earlier = project.read("report");
        let said = project.run(&[command, option, "report"]).said();
        assert_ne!(project.read("report"), earlier, "{command} {option}: {said}");
    }
    project.run(&["verify", "--summary", "summary.md"]).exits(0);
    let logged = format!("echo first >log; {} status --json /dev/stdout >>log", env!("CARGO_BIN_EXE_runbook"));
    assert!(project.command("sh", &["-c", &logged]).status().unwrap().success());
    assert!(project.read("log").starts_with("first\n{\n  \"format\": 1,"));
}

#[test]
fn a_guide_that_the_site_would_leave_out_is_told_so() {
    let project = Project::new();
    project.write("content/index.md", "");
    project.write("drafts/a.md", run("", "true"));
    project.run(&["verify", "drafts/a.md"]).exits(0).says("drafts/a.md is in no directory of pages");
}

#[test]
fn one_guides_error_does_not_stop_the_others() {
    let project = Project::new();
    project.write("runbooks/a.md", run("oops", "true"));
    project.write("runbooks/b.md", run("", "false"));
    project.write("runbooks/c.md", run("", "touch $OUTSIDE/ran"));
    let ran = project.report(&["-C", "runbooks/..", "verify", "runbooks"]);
    let guides = ran.exits(2).report["guides"].as_array().unwrap();
    let found: Vec<_> =
        guides.iter().map(|guide| (guide["path"].as_str().unwrap(), guide["verdict"].as_str().unwrap())).collect();
    assert_eq!(found, [("runbooks/a.md", "fail"), ("runbooks/b.md", "fail"), ("runbooks/c.md", "pass")]);
    assert_eq!(project.traces(), ["ran"]);
}

#[test]
fn a_space_that_only_looks_like_one_is_named() {
    for guide in [
        "<!-- runbook: run -->\n```sh\ntrue\n```\u{a0}\n",
        "1. Do:\n\n   <!-- runbook: run -->\n\u{a0}  ```sh\n   true\n   ```\n",
    ] {
        Project::new().verify(guide, &[]).exits(2).says("a special space (U+00A0)").says("runbooks/g.md:4");
    }
    Project::new().verify(run("", "echo\u{a0}hi"), &[]).ends(1, "fail").says("U+00A0 in it is no space");
}

#[test]
fn a_missing_cluster_or_value_says_where_to_get_it() {
    let project = Project::new();
    project.verify(run("", "ls <part>"), &["--cluster", "ruby"]).exits(2).says("add the line `[cluster.ruby]`");
    project.write("runbook.toml", "[cluster.ruby]\nfill = { '<part>' = 'a' }\n");
    project.verify_again(&[]).exits(2).says("pass --cluster ruby, which fills it");
}

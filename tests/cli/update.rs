//! Drift, and `--update`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::project::{GUIDE, Project, block, run};

#[test]
fn drift_is_reported_then_updated_once() {
    let project = Project::new();
    let guide = format!(
        "# GCC\n\n{}The end.\n",
        run("", "$ echo gcc $((6 * 2))\ngcc 4\n\n$ date\nFri Feb 10 16:45:05 CST 2017")
    );
    project.verify(&guide, &[]).ends(3, "drift");
    assert_eq!(project.read(GUIDE), guide);
    for _ in 0..2 {
        project.verify_again(&["--update"]).ends(0, "pass");
        assert_eq!(project.read(GUIDE), guide.replace("gcc 4", "gcc 12"));
    }
}

#[test]
fn a_job_number_is_excused_only_below_the_command_that_backgrounds() {
    let guide = run("", "$ sleep 30 &\n[1] 12345\n$ echo '[1] 43'\n[1] 43");
    Project::new().verify(&guide, &[]).ends(0, "pass");
    Project::new().verify(guide.replace("\n[1] 43", "\n[1] 42"), &[]).ends(3, "drift");
}

#[test]
fn the_diff_of_a_drift_marks_only_what_counts() {
    let ran = Project::new().verify(run("", "$ echo took 2 ms; echo gcc 12\ntook 1 ms\ngcc 4"), &[]);
    ran.ends(3, "drift").says("\n    took 2 ms\n  - gcc 4\n  + gcc 12\n");
}

#[test]
fn a_block_with_no_prompts_gets_an_output_fence() {
    let project = Project::new();
    let guide = "1. Do:\n\n   <!-- runbook: run -->\n   ```bash\n   echo a; echo; echo b\n   ```";
    project.verify(guide, &["--update"]).ends(0, "pass");
    assert_eq!(
        project.read(GUIDE),
        format!("{guide}\n\n   <!-- runbook: output -->\n   ```text\n   a\n\n   b\n   ```")
    );
}

#[test]
fn a_guide_with_a_failed_step_is_left_untouched() {
    let project = Project::new();
    let guide = run("", "$ echo new\nold") + &run("reject='Hello Hello'", "$ echo Hello Hello\nHello World!");
    project.verify(&guide, &["--update"]).ends(1, "drift fail");
    assert_eq!(project.read(GUIDE), guide);
}

#[test]
fn quiet_output_is_never_written_and_a_sample_only_once() {
    let project = Project::new();
    let guide =
        run("quiet", "$ echo noise") + &run("sample", "$ echo $RANDOM$RANDOM\n7") + &run("sample", "$ echo $((1 + 1))");
    project.verify(&guide, &["--update"]).ends(0, "pass pass pass");
    assert_eq!(project.read(GUIDE), guide.replace("1))", "1))\n2"));
}

#[test]
fn output_never_becomes_a_command_or_ends_the_fence() {
    let project = Project::new();
    project
        .verify(
            run("exact", r"$ printf '\140\140\140\n\044 touch \044OUTSIDE/ran\n'") + &run("", "$ echo last\nlast"),
            &["--update"],
        )
        .exits(0);
    let written = project.read(GUIDE);
    assert!(written.contains("\n    ```\n    $ touch $OUTSIDE/ran\n"), "{written}");
    project.verify_again(&["--update"]).ends(0, "pass pass");
    assert_eq!((project.read(GUIDE), project.traces()), (written, vec![]));
}

#[test]
fn a_guide_keeps_the_form_that_it_was_saved_in() {
    let project = Project::new();
    let text = format!("# Café  \n\n{}End", run("", "$ echo é$((1 + 1))\nold"));
    let forms: [fn(&str) -> Vec<u8>; 8] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace("```", "~~~").into(),
        |text| text.replace("runbook: run", "Runbook:RUN ").into(),
        |text| text.replace("$ ", "$\u{a0}").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| u8::try_from(c).unwrap()).collect(),
    ];
    for save in forms {
        project.verify(save(&text), &["--update"]).ends(0, "pass");
        assert_eq!(fs::read(project.root.join(GUIDE)).unwrap(), save(&text.replace("old", "é2")));
    }
}

#[test]
fn a_guide_in_two_encodings_is_refused_at_the_odd_character() {
    let saved = [run("", "$ echo é").as_bytes(), b"Caf\xe9\n"].concat();
    Project::new().verify(saved, &[]).exits(2).says("this character is not UTF-8").says("runbooks/g.md:6:4");
}

#[test]
fn output_that_the_encoding_cannot_hold_is_refused() {
    let project = Project::new();
    let saved = [b"\xe9\n\n", run("", r"$ printf '\342\234\223\n'").as_bytes()].concat();
    project.verify(&saved, &["--update"]).exits(1).says("save the guide as UTF-8");
    assert_eq!(fs::read(project.root.join(GUIDE)).unwrap(), saved);
}

#[test]
fn the_write_goes_through_a_link_and_keeps_the_mode() {
    let project = Project::new();
    project.write("elsewhere/é g.md", block("run", "console", "$ echo new\nold"));
    let target = project.root.join("elsewhere/é g.md");
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(project.root.join("runbooks")).unwrap();
    symlink(&target, project.root.join("runbooks/my café.md")).unwrap();
    project.report(&["verify", "my café", "--update"]).ends(0, "pass");
    assert!(
        project.root.join("runbooks/my café.md").is_symlink() && project.read("elsewhere/é g.md").contains("\nnew\n")
    );
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn an_edit_during_the_run_is_not_overwritten() {
    let mut project = Project::new();
    project.set("GUIDE", project.root.join(GUIDE));
    let guide = run("", "$ echo Meanwhile. >> $GUIDE; echo new\nold");
    project.verify(&guide, &["--update"]).ends(1, "drift").says("it was edited while it ran");
    assert_eq!(project.read(GUIDE), guide + "Meanwhile.\n");
}

#[test]
fn only_the_primary_cluster_is_compared_except_in_steps_that_name_another() {
    let project = Project::new();
    project.write("runbook.toml", "primary = 'local'\n[cluster.other]\n");
    let guide = run("", "$ echo new\nfirst") + &run("cluster=other", "$ echo new\nsecond");
    project.verify(&guide, &["--cluster", "other", "--update"]).ends(0, "pass pass");
    assert_eq!(project.read(GUIDE), guide.replace("second", "new"));
    project.verify_again(&[]).ends(3, "drift");
}

#[test]
fn an_authors_remarks_stay_and_a_command_behind_an_unknown_prompt_is_not_deleted() {
    let project = Project::new();
    let guide = run("", "$ echo new\nold\n\n# And now\n$ true\n# Last\n$ true");
    project.verify(&guide, &["--update"]).ends(0, "pass");
    assert_eq!(project.read(GUIDE), guide.replace("old", "new"));
    for line in [
        "node1$ ls",
        " $ ls",
        "$ls",
        "node1:~ $ ls",
        "[node1 ~]$ ls",
        "me@node1 ~ % ls",
        "julia> 1",
        "In [1]: x",
        "❯ ls",
    ] {
        for options in ["", "sample"] {
            let guide = run(options, &format!("$ echo new\nnew\n{line}"));
            project.verify(&guide, &["--update"]).ends(1, "drift").says("looks like a command");
            assert_eq!(project.read(GUIDE), guide);
        }
    }
}

#[test]
fn output_that_only_resembles_a_command_or_a_fence_is_updated() {
    let project = Project::new();
    let guide = run("", "$ echo '$mean'\n$sd\n~~~^~~").replace("```", "~~~");
    project.verify(&guide, &["--update"]).ends(0, "pass");
    assert_eq!(project.read(GUIDE), guide.replace("$sd\n~~~^~~", "$mean"));
}

#[test]
fn a_command_behind_an_unusual_space_runs_or_is_kept() {
    Project::new().verify(run("", "$ true\n$\u{202f}false"), &["--update"]).ends(1, "fail");
    let (project, guide) = (Project::new(), run("", "$ true\n$\u{200b}false"));
    project.verify(&guide, &["--update"]).exits(1).says("looks like a command");
    assert_eq!(project.read(GUIDE), guide);
}

/// Asserts the page after an update, and that a second one changes nothing.
#[track_caller]
pub fn updates(project: &Project, path: &str, before: &str, after: &str) {
    project.write(path, before);
    for _ in 0..2 {
        project.report(&["verify", "--update"]).exits(0);
        assert_eq!(project.read(path), after);
    }
}

#[test]
fn every_kind_of_remark_keeps_its_place() {
    let steps = [
        ("$ echo a\n\n## Next\n$ echo b\n#last", "$ echo a\na\n\n## Next\n$ echo b\nb\n#last"),
        (
            "$ seq 3\n\n# It prints:\n0\n\t# even\n2\n\n\n$ true",
            "$ seq 3\n\n# It prints:\n1\n\t# even\n2\n3\n\n\n$ true",
        ),
        ("$ echo '# v2'\n# v1\n\n# Next\n$ true", "$ echo '# v2'\n# v2\n\n# Next\n$ true"),
        ("$ echo '# v2'\n# Next\n$ true", "$ echo '# v2'\n# v2\n# Next\n$ true"),
        ("$ echo hm; echo gcc 12\ngcc 4   # or newer", "$ echo hm; echo gcc 12\nhm\ngcc 12   # or newer"),
        ("$ true\ngone <- see", "$ true\n# <- see"),
    ];
    let output = |text| block("run", "sh", "echo new") + &block("output", "text", text);
    let before = String::from_iter(steps.map(|(before, _)| run("", before))) + &output("# Yours:\nold");
    let after = String::from_iter(steps.map(|(_, after)| run("", after))) + &output("# Yours:\nnew");
    updates(&Project::new(), GUIDE, &before, &after);
}

#[test]
fn a_remark_is_no_drift_but_a_printed_comment_is_compared() {
    let guide = run("exact", "$ echo a\na\n\n## Next\n$ echo '# b'\n# b\n# The end")
        + &run("", "$ echo '# v2'\n# v1\n$ true")
        + &run("", "$ printf '# a\\nb\\n'\n# a\n# gone\nb")
        + &run("", "$ echo b\n#SBATCH --time=5\nb");
    Project::new().verify(guide, &[]).ends(3, "pass drift drift drift");
}

#[test]
fn a_tight_list_gets_no_blank_line() {
    let step = "   <!-- runbook: run -->\n   ```bash\n   echo a\n   ```\n";
    let output = "   <!-- runbook: output -->\n   ```text\n   a\n   ```\n";
    let page = format!("1. First\n{step}2. Second\n{step}\nThe end.\n");
    for settings in ["runbook.toml", "mkdocs.yml"] {
        let project = Project::new();
        project.write(settings, if settings == "mkdocs.yml" { "site_name: S\ndocs_dir: runbooks\n" } else { "" });
        updates(&project, GUIDE, &page, &page.replace(step, &format!("{step}{output}")));
        let beside = format!("1. {}", step.trim_start());
        updates(&project, GUIDE, &format!("{beside}2. Next\n"), &format!("{beside} {output}2. Next\n"));
    }
}

#[test]
fn the_same_lines_stay_emphasised_for_mkdocs_hugo_and_docusaurus() {
    let old = "$ echo a\n$ echo warning; echo gcc 12\ngcc 4\n$ true\ngone";
    let new = "$ echo a\na\n$ echo warning; echo gcc 12\nwarning\ngcc 12\n$ true";
    let options = [
        (r#"title="1 2" hl_lines="1 3-4""#, r#"title="1 2" hl_lines="1 5-6""#),
        (r#"{linenos=table,hl_lines=[4,"1-2"]}"#, "{linenos=table,hl_lines=[1,3,6]}"),
        (r#"{hl_lines=["3-5"],linenostart=9}"#, r#"{hl_lines=["5-6"],linenostart=9}"#),
        ("{1,4} showLineNumbers", "{1,6} showLineNumbers"),
        ("{1}", "{1}"),
        (r#"hl_lines="5" linenums="1""#, r#"linenums="1""#),
    ];
    let before = String::from_iter(options.map(|(before, _)| block("run", &format!("console {before}"), old)));
    let after = String::from_iter(options.map(|(_, after)| block("run", &format!("console {after}"), new)));
    updates(&Project::new(), GUIDE, &before, &after);
}

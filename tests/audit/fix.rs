use crate::project::{GUIDE, Project};
use crate::{NONE, findings};

/// Each line as it is written, and as it should be.
const LINES: [(&str, &str); 15] = [
    ("Run `sacct –-long`, the “long” form.  ", "Run `sacct --long`, the “long” form.  "),
    ("> ```bash", "> ```bash"),
    ("> !#/bin/bash", "> #!/bin/bash"),
    ("> #SBTACH –-memory=4G", "> #SBATCH --mem=4G"),
    (">   #SBATCH --time = 5  # five – or so", "> #SBATCH --time=5  # five – or so"),
    ("> #SBATCH --mail-type=BEGIN, END", "> #SBATCH --mail-type=BEGIN,END"),
    ("> #SBATCH --array=1–9", "> #SBATCH --array=1-9"),
    ("> modue laod gcc", "> module load gcc"),
    ("> module load module load fftw", "> module load fftw"),
    ("> srun\u{a0}-C a&b \\ ", "> srun -C \"a&b\" \\"),
    (">   ./solve “<my mesh> a” ‘b’", ">   ./solve \"<my mesh> a\" 'b'"),
    ("> make &amp;&amp; ./con\u{fb01}gure", "> make && ./configure"),
    ("> ```", "> ```"),
    ("", ""),
    ("The end – with no line end", "The end – with no line end"),
];

#[test]
fn fix_mends_each_clear_fault_and_keeps_every_other_byte() {
    for (newline, start) in [("\n", ""), ("\r\n", "\u{feff}")] {
        let project = Project::new();
        project.write(GUIDE, start.to_owned() + &LINES.map(|(wrong, _)| wrong).join(newline));
        project.run(&["check"]).exits(1).says("`--fix` mends");
        assert_eq!(findings(project.report(&["check", "--fix"]).says(" fixed")), NONE);
        assert_eq!(project.read(GUIDE), start.to_owned() + &LINES.map(|(_, right)| right).join(newline));
    }
}

#[test]
fn fix_leaves_what_is_ambiguous_silenced_or_included() {
    let project = Project::new();
    project.write("mkdocs.yml", "site_name: A\nmarkdown_extensions:\n  - pymdownx.snippets\n");
    project.write("part.sh", "ls –l\n");
    let page = "```bash\nsacct –long\necho ‘a\nsrun --cpus=2 a\n```\n\n```bash\n--8<-- \"part.sh\"\n```\n\n\
                <!-- runbook: ignore -->\n```bash\nls –l\n```\n";
    project.write("docs/index.md", page);
    assert_eq!(findings(project.report(&["check", "--fix"]).exits(1)).len(), 4);
    assert_eq!([project.read("docs/index.md"), project.read("part.sh")], [page, "ls –l\n"]);
}

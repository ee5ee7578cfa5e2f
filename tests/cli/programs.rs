//! Scripts, and blocks in a programming language.

use crate::project::{Project, block, file, run};

#[test]
fn programs_are_compiled_and_run_beside_the_guides_files() {
    let guide = file("six.h", "#define SIX 6")
        + &block(
            "run expect=42",
            "c",
            "#include <stdio.h>\n#include \"six.h\"\nint main(void) { printf(\"%d\\n\", SIX * 7); }",
        )
        + &block("run expect=hi", "c++", "#include <iostream>\nint main() { std::cout << \"hi\"; }")
        + &block("run expect=1024", "fortran", "print *, 2**10\nend")
        + &block("run exit=3", "python", "raise SystemExit(3)")
        + &block("run", "cuda", "__global__ void kernel() {}")
        + &run("", "$ ls -d * .runbook* 2>/dev/null || true\nsix.h");
    let mut project = Project::new();
    project.set("CUDA_VISIBLE_DEVICES", "");
    project.verify(guide, &[]).ends(0, "pass pass pass pass pass skip pass");
}

#[test]
fn errors_point_at_their_line_in_the_guide() {
    for (language, code, place) in [
        ("c", "int main(void) {\n  return x;\n}", "runbooks/g.md:6:10"),
        ("fortran", "implicit none\nx = 1\nend", "runbooks/g.md:6:"),
        ("python", "a = 1\nb = c", "\"runbooks/g.md\", line 6"),
    ] {
        Project::new().verify(format!("Prose.\n\n{}", block("run", language, code)), &[]).ends(1, "fail").says(place);
    }
}

#[test]
fn a_project_adds_and_changes_languages() {
    let project = Project::new();
    project
        .write("runbook.toml", "[languages]\nawk = 'awk -f {file}'\nc = 'cc -DN=5 {file} -o {program} && {program}'\n");
    let guide = block("run expect=3", "awk", "BEGIN { print 1 + 2 }")
        + &block("run exit=5", "c", "int main(void) { return N; }");
    project.verify(guide, &[]).ends(0, "pass pass");
}

#[test]
fn a_script_runs_as_a_file_of_its_own() {
    let guide = run("expect=last", "#!/bin/sh\nINSIDE=1\nfalse\necho last")
        + &run("", "$ echo ${INSIDE:-gone}\ngone")
        + &run("", "#!/bin/sh\nexit 2");
    Project::new().verify(guide, &[]).ends(1, "pass pass fail");
}

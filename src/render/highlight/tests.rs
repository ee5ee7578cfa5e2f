use proptest::prelude::{prop, proptest};
use regex::Regex;

use super::highlight;

/// Returns the result with each span written as `‹class text›`.
fn marked(language: &str, code: &str) -> String {
    let mut html = String::new();
    highlight(language, code, &mut html);
    let text = html.replace("<span class=\"", "‹").replace("\">", " ").replace("</span>", "›");
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}

#[test]
fn batch_directives_stand_out_from_comments() {
    assert_eq!(
        marked("bash", "#SBATCH -N 2\n# note\n#PBS -q a"),
        "‹batch #SBATCH -N 2›\n‹c # note›\n‹batch #PBS -q a›"
    );
    assert_eq!(marked("python", "#SBATCH -N 2"), "‹batch #SBATCH -N 2›");
    assert_eq!(
        marked("bash", "cat <<'E'\n#SBATCH -N 2\nit's\nE\nls"),
        "‹nf cat› <<‹s 'E'›\n‹batch #SBATCH -N 2›\n‹s it's›\nE\n‹nf ls›"
    );
}

#[test]
fn a_shell_word_is_coloured_by_its_place() {
    assert_eq!(
        marked("bash", "A=1 srun --gres=gpu:1 echo \"n $A\" a#b 2>&1 | wc"),
        "‹nv A›=1 ‹nf srun› ‹na --gres›=gpu:1 echo ‹s \"n ›‹nv $A›‹s \"› a#b 2>&1 | ‹nf wc›"
    );
    assert_eq!(marked("sh", "for n in a; do echo done; done"), "‹k for› n ‹k in› a; ‹k do› ‹nf echo› done; ‹k done›");
}

#[test]
fn a_transcript_is_split_into_prompts_commands_and_output_whatever_its_label() {
    for language in ["console", "bash"] {
        assert_eq!(
            marked(language, "[me@ln1 ~]$ ls \\\n  -l\nit's 100% done\n(env) $ pwd"),
            "‹gp [me@ln1 ~]$ ›‹nf ls› \\\n  ‹na -l›\n‹go it's 100% done›\n‹gp (env) $ ›‹nf pwd›"
        );
    }
    assert_eq!(marked("pycon", ">>> 1\n1"), "‹gp >>> ›‹m 1›\n‹go 1›");
}

#[test]
fn each_language_has_its_own_words_strings_and_comments() {
    let cases = [
        ("c", "#include <a.h>\nint f(); // x", "‹cp #include› ‹s <a.h>›\n‹kt int› ‹nf f›(); ‹c // x›"),
        ("cpp", "/* a\nb */ auto s = \"\\\"\";", "‹c /* a›\n‹c b */› ‹k auto› s = ‹s \"\\\"\"›;"),
        ("cuda", "__global__ void k() { threadIdx.x; }", "‹k __global__› ‹kt void› ‹nf k›() { ‹kc threadIdx›.x; }"),
        ("fortran", "!$omp do\nREAL :: x = 1.0d-3 ! y", "‹cp !$omp do›\n‹kt REAL› :: x = ‹m 1.0d-3› ‹c ! y›"),
        ("python", "def f(): '''a'b'''", "‹k def› ‹nf f›(): ‹s '''a'b'''›"),
        ("make", "CC := cc\na: b\n\t$(CC) $< # x", "‹nv CC› := cc\n‹nf a›: b\n\t‹nv $(CC)› ‹nv $<› ‹c # x›"),
        ("cmake", "project(${N} VERSION 1)", "‹nf project›(‹nv ${N}› ‹kt VERSION› ‹m 1›)"),
        ("tcl", "set a $b", "‹k set› a ‹nv $b›"),
        ("lua", "local a = [[x]] -- y", "‹k local› a = ‹s [[x]]› ‹c -- y›"),
        ("r", "x <- c(NA) # y", "x <- ‹nf c›(‹kc NA›) ‹c # y›"),
        ("julia", "@time A' * 'b'", "‹cp @time› A' * ‹s 'b'›"),
        (
            "yaml",
            "- a: it's # b\n  c: |\n    d: e\n  f: 1",
            "- ‹nt a›: ‹s it's› ‹c # b›\n  ‹nt c›: |\n‹s     d: e›\n  ‹nt f›: ‹m 1›",
        ),
        ("toml", "[a]\nb = \"c\" # d", "‹gh [a]›\n‹nt b› = ‹s \"c\"› ‹c # d›"),
        ("json", "{\"a\": [\"b\", null]}", "{‹nt \"a\"›: [‹s \"b\"›, ‹kc null›]}"),
        ("diff", "--- a\n-b\n+c\n d", "‹gh --- a›\n‹gd -b›\n‹gi +c›\n d"),
        ("docker", "FROM a\nRUN ls", "‹k FROM› a\n‹k RUN› ‹nf ls›"),
        ("html", "<a b=\"c\">d's</a>", "‹nt <a› ‹na b›=‹s \"c\"›‹nt >›d's‹nt </a›‹nt >›"),
        ("unknown", "if <b>", "if <b>"),
    ];
    for (language, code, expected) in cases {
        assert_eq!(marked(language, code), expected);
    }
}

proptest! {
    #![proptest_config(crate::seeded())]
    #[test]
    fn any_code_keeps_its_text_and_no_span_crosses_a_line(
        code in r#"([ \n\t"'\\$#<>&(){}\[\]:=|%!@*/.é✓a1e-]|<<E|\$ |>>> |"""|include|RUN ){0,40}"#,
        language in prop::sample::select(&[
            "bash", "console", "pycon", "diff", "yaml", "toml", "make", "docker", "md", "html", "c", "python",
            "fortran", "cmake", "lua", "julia", "json", "tex", "perl",
        ][..]),
    ) {
        static SPAN: std::sync::LazyLock<Regex> =
            std::sync::LazyLock::new(|| Regex::new(r#"<span class="\w+">([^<\n]+)</span>"#).unwrap());
        let mut html = String::new();
        highlight(language, &code, &mut html);
        assert_eq!(SPAN.replace_all(&html, "$1"), code.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"));
    }
}

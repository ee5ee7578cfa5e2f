//! What a line of shell means: its commands, words, prompts, here-documents and launchers.
//!
//! The parser's main question is whether bash would wait for more input. A parser that recovers from errors, such as
//! tree-sitter, answers it poorly. The answer must also be fast, because every build needs it for every line of every
//! guide.

mod comments;
mod continued;
mod document;
mod grammar;
pub mod launchers;
mod line;
pub mod prompt;
mod scanner;
pub mod script;
mod state;
pub mod word;

pub use comments::without_comments;
pub use continued::whole_command;
pub use document::{HereDocument, fed};
pub use line::{DEEPEST_NESTING, Line, Pipeline, Simple, Unfinished};

#[cfg(test)]
mod tests {
    use super::Line;

    const WHOLE: [&str; 23] = [
        "echo 'a\nb' \"c\nd\"",
        "echo a \\\n  b",
        "true &&\n  # why\n  true |\n cat",
        "for n in done 2; do\n  echo done\ndone",
        "for ((n = 0; n < 2; n++))\ndo\n  :\ndone",
        "while read -r line\ndo :\ndone < file",
        "if [[ a < b && c =~ (d|e) ]]; then\n  echo fi\nelse\n  :\nfi",
        "case $x in\n  a|if) echo a;;\n  (b) (echo b) ;;\n  *) :\nesac",
        "x=$(case a in\n a) echo ')';;\nesac\n)",
        "f() {\n  echo }\n}",
        "function f\n{\n  :\n}",
        "cat <<'A' <<-B\nit's\nA\n\t$(\n\tB",
        "x=$(cat <<END\n)\nEND\n)",
        "list=(a # it's\n b)",
        "echo $((1 << 2)) ${#x} ${x:-'}'} $# a#b # it's",
        "echo \"$(echo \"it's\")\" `echo 'a\nb'`",
        "diff <(sort a) <(\nsort b)",
        "(\ncd a\n)",
        "x=`a 2>&1`",
        "echo $'it\\'s\n'",
        "cat <<< done; sleep 1 &",
        "{ echo a\n} 2>&1 >/dev/null",
        "echo {a,b} é\\é",
    ];

    fn bash_accepts(text: &str) -> bool {
        let check =
            duct::cmd!("bash", "-n").stdin_bytes(format!("{text}\n:")).stderr_capture().unchecked().run().unwrap();
        check.status.success() && check.stderr.is_empty()
    }

    #[test]
    fn a_command_ends_where_bash_ends_it() {
        for text in WHOLE {
            assert!(bash_accepts(text), "{text}");
            assert_eq!((Line::scan(text).unfinished, Line::scan(text).unexpected), (None, None), "{text}");
            for (end, _) in text.match_indices('\n') {
                assert_ne!(Line::scan(&text[..end]).unfinished, None, "{}", &text[..end]);
            }
        }
    }

    #[test]
    fn a_syntax_error_is_put_on_the_token_that_bash_names() {
        for (text, token) in [
            ("if true\n  a\nfi", "fi"),
            ("if [ -f a ] then\n b\nfi", "fi"),
            ("for n in 1 2\n  a\ndone", "a"),
            ("for n in 1 2 do\n  done", "done"),
            ("while a; do\n # b\ndone", "done"),
            ("a\ndone", "done"),
            ("if a; then b; else if c; then d; done", "done"),
            ("a (b c)", "("),
            ("x = (1 2)", "("),
            ("a)", ")"),
            ("a &; b", ";"),
            ("a\n| b", "|"),
            ("a\n&& b", "&&"),
            ("a;; b", ";;"),
            ("a >\nb", ">"),
            ("case a in\n b) c\n d) e;;\nesac", ")"),
            ("x=$(a; fi)", "fi"),
            ("{ a; } b", "b"),
        ] {
            assert!(!bash_accepts(text), "{text}");
            assert_eq!(Line::scan(text).unexpected.map(|span| &text[span]), Some(token), "{text}");
        }
    }

    #[test]
    fn what_is_never_closed_is_named_where_it_opens() {
        for (text, rest) in [
            ("a 'b' \"c\nd", "\"c\nd"),
            ("if a; then\n for n in 1; do b; done", "if a; then\n for n in 1; do b; done"),
            ("a $(b 'c' ${d)", "${d)"),
            ("a <<END\nb\n END", "<<END\nb\n END"),
            ("a &&", "&&"),
        ] {
            assert_eq!(Line::scan(text).unclosed.map(|span| &text[span.start..]), Some(rest), "{text}");
        }
    }

    /// Takes well-formed scripts apart, one token at a time.
    #[test]
    fn the_scanner_and_bash_agree_on_which_scripts_parse() {
        let scripts = [
            "if a ; then b | c ; elif ! d ; then e & else f > g ; fi \n h",
            "for n in 1 2 \n do while a ; do ( b ) && c ; done > f \n done",
            "case a in b | c ) d ;; ( e ) f \n esac \n g () { h ; }",
        ];
        for tokens in scripts.map(|script| Vec::from_iter(script.split(' '))) {
            for left_out in 0..=tokens.len() {
                let text = [&tokens[..left_out], tokens.get(left_out + 1..).unwrap_or_default()].concat().join(" ");
                let line = Line::scan(&text);
                assert_eq!(line.unexpected.is_none() && line.unfinished.is_none(), bash_accepts(&text), "{text}");
            }
        }
    }

    #[test]
    fn programs_are_found_wherever_they_stand() {
        let line = Line::scan("A=1 /usr/bin/srun -p 'a b' 2>&1 | tee log; id=$(sbatch x) && for n in ls; do pwd; done");
        let found: Vec<_> = line.commands.iter().map(|c| (c.words.join(","), c.nested, c.fed)).collect();
        let expected = [
            ("/usr/bin/srun,-p,a b", false, false),
            ("tee,log", false, true),
            ("sbatch,x", true, false),
            ("pwd", true, false),
        ];
        assert_eq!(found, expected.map(|(words, nested, fed)| (words.to_owned(), nested, fed)));
    }

    #[test]
    fn each_pipeline_is_found_with_its_stages() {
        let line = Line::scan("a | while b; do c | d; done | e && (f) | g & x=$(h |\n i)");
        let stage = |stage: &Option<usize>| stage.map_or("_", |index| line.commands[index].program());
        let shown = |pipeline: &super::Pipeline| {
            pipeline.stages.iter().map(stage).chain(pipeline.backgrounds.then_some("&")).collect::<String>()
        };
        assert_eq!(line.pipelines.iter().map(shown).collect::<Vec<_>>(), ["b", "cd", "a_e", "f", "_g&", "hi"]);
    }

    #[test]
    fn only_a_bare_assignment_keeps_the_status_of_a_substitution() {
        let line = Line::scan(
            "x=$(a); export y=$(b); c <(d); for n in $(e); do (f); done < <(g) 2>$(h); x=$(i)/$(j) y=1 2>z; x=$(k) l",
        );
        let dropped = line.commands.iter().filter(|simple| simple.status_is_dropped);
        assert_eq!(dropped.map(super::Simple::program).collect::<String>(), "bdeghik");
    }

    #[test]
    fn placeholders_count_only_where_bash_would_redirect() {
        let text = "sbatch -A <project> --x=<my id> '<a>' \"<b>\" <in >out <in 2>log # <c>\ncat <<E\n#include <d>\nE";
        let found: Vec<&str> = Line::scan(text).placeholders.into_iter().map(|span| &text[span]).collect();
        assert_eq!(found, ["<project>", "<my id>"]);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_text_is_scanned_to_an_end(text in r#"([ \n'"`$(){}<>|&;#\\=é]|\[\[|case|in|esac|for|do|done|a){0,30}"#) {
            let line = Line::scan(&text);
            proptest::prop_assert!(line.placeholders.iter().all(|span| text[span.clone()].ends_with('>')));
        }
    }
}

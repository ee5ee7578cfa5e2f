//! The reader and the store. `tests/cli/software.rs` asks the real module systems.

use std::fs;
use std::path::Path;

use jiff::Timestamp;

use super::{Catalogue, Stocks, full_name, read, whatis};
use crate::scheduler::framed;

const FILE: &str = ".runbook/software/ruby.json";

fn lmod(lines: &str) -> Catalogue {
    read(0, &framed(&format!("~lmod\n\n~modules\n{}", lines.replace('|', "\n"))), &str::to_owned).unwrap()
}

/// Modules that load by themselves.
fn flat(modules: &str) -> Catalogue {
    let lines = modules.split(' ').map(|full| format!("module {full}|name {}|after|", full.split('/').next().unwrap()));
    lmod(&String::from_iter(lines))
}

/// The best line for each version, with a star after the default.
fn lines(catalogue: &Catalogue) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, package) in catalogue {
        for version in &package.versions {
            let first = version.after.first().map(|way| way.join(" ") + " ").unwrap_or_default();
            let star = if version.name == package.default { "*" } else { "" };
            lines.push(format!("{first}{}{star}", full_name(name, &version.name)));
        }
    }
    lines
}

fn day(number: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + number * 86_400).unwrap()
}

#[test]
fn an_empty_cut_or_unreadable_reply_is_an_error() {
    let error = |status, reply: &str| read(status, reply, &str::to_owned).unwrap_err();
    let whole = framed("~lmod\n\n~modules\nmodule a/1\nname a\nafter ");
    for length in 0..whole.trim_end().len() {
        assert_eq!(
            error(0, &whole[..length]),
            "cannot list the modules: the reply was cut short, or changed on its way"
        );
    }
    for empty in ["~lmod", "~lmod\n\n~modules", "~environment-modules"] {
        assert_eq!(error(0, &framed(empty)), "cannot list the modules: there are none");
    }
    assert!(error(0, &framed("~lmod\n~modules\nname a")).ends_with("cannot be read: name a"));
    assert!(error(0, &framed("~environment-modules\n~directory /m")).ends_with("cannot be read: /m"));
    assert_eq!(error(1, "lua: no memory\nstack traceback:\n\t[C]: in ?"), "cannot list the modules: lua: no memory");
}

#[test]
fn versions_are_in_natural_order_whatever_the_order_of_the_reply() {
    assert_eq!(lines(&flat("a/3.10 a/3.3 a/.4 b c/$(x)")), ["a/3.3", "a/3.10*", "b*"]);
    assert_eq!(flat("a/3.10 a/3.3 a/03.3"), flat("a/03.3 a/3.3 a/3.10"));
}

#[test]
fn the_best_way_is_open_short_and_new() {
    let found = lmod("module a/1|name a|after core/.1|after gcc/9 mpi/4|after gcc/9|module a/1|name a|after gcc/12");
    let ways = found["a"].versions[0].after.iter().map(|way| way.join(" "));
    assert_eq!(Vec::from_iter(ways), ["gcc/12", "gcc/9", "gcc/9 mpi/4", "core/.1"]);
}

#[test]
fn prerequisites_come_with_their_own_and_a_circle_ends() {
    let found = lmod(
        r#"module a/1|name a|after|line prereq("b", "c/1")|line prereq(name .. "/1")|module b/1|name b|after|line prereq absent d|module c/1|name c|after|line load("d/1")|line prereq("d")|module d/1|name d|after gcc/9|module e/1|name e|after|line prereq e"#,
    );
    assert_eq!(lines(&found), ["gcc/9 d b c/1 a/1*", "gcc/9 d b/1*", "c/1*", "gcc/9 d/1*", "e e/1*"]);
}

#[test]
fn every_version_of_environment_modules_is_read() {
    let three = "/m:\na/1(default)\na/2\n~shown\n/m/a/1:\nprereq\t b \nmodule-whatis\t Reads {x} files ";
    let four = "/m:\na/1(old:default)\na/2\na/3\nal(@)\n~shown\n/m/a/1:\nprereq\t\tb\nmodule-whatis\tReads {x} files\nERROR: Access to module 'a/3' is denied";
    let five = "/m:\nWARNING: slow disk\na/1(default) <S>\na/2\na/3 <F>\n~shown\n/m/a/1:\nprereq\t\tb\nmodule-whatis\t{Reads {x} files} ";
    for reply in [three, four, five] {
        let reply = framed(&format!("~environment-modules\n~directory /m\n~after gcc/9\n{reply}"));
        let found = read(0, &reply, &str::to_owned).unwrap();
        assert_eq!(lines(&found), ["gcc/9 b a/1*", "gcc/9 a/2"]);
        assert_eq!(found["a"].description, "Reads {x} files");
    }
}

#[test]
fn descriptions_and_home_pages_are_found_in_each_convention() {
    assert_eq!(whatis::description(&["Name : fftw", "Short description : Transforms"]), Some("Transforms"));
    assert_eq!(whatis::description(&["Version: 3", "Description:", "FFTW: transforms"]), Some("FFTW: transforms"));
    assert_eq!(
        whatis::home_page(&["URL: javascript:alert(1)", "Homepage: https://fftw.org/ "]),
        Some("https://fftw.org/")
    );
    assert_eq!(whatis::home_page(&["URL: https://a.org/\"><b>"]), None);
    assert_eq!(whatis::shortened(&"é ".repeat(200)), "é ".repeat(80) + "…");
}

#[test]
fn text_is_cleaned_before_it_is_cut() {
    let text = format!("{} hunter2 two", "x".repeat(230));
    let reply = format!("~lmod\n~modules\nmodule a\nname a\nafter\nwhatis {text}\nwhatis URL: https://a.org/hunter2");
    let found =
        read(0, &framed(&reply), &|text| text.replace("hunter2 two", "[secret]").replace("hunter2", "[secret]"));
    let package = &found.unwrap()["a"];
    assert!(package.description.ends_with("x [secret]") && package.home_page.is_empty(), "{package:?}");
}

#[test]
fn format_1_is_written_and_read_as_it_always_was() {
    let (root, fixture) =
        (tempfile::tempdir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/software-1"));
    let stocks = Stocks::new(root.path());
    let now = lmod(
        "module fftw/3.10|name fftw|after gcc/12|whatis Transforms|whatis URL: https://fftw.org|module tools|name tools|after",
    );
    stocks.keep("ruby", &flat("fftw/3.3 gcc/9"), day(0)).unwrap();
    assert_eq!(stocks.all().0[0].changes, []);
    stocks.keep("ruby", &now, day(1)).unwrap();
    stocks.keep("ruby", &now, day(2)).unwrap();
    assert_eq!(fs::read_to_string(root.path().join(FILE)).unwrap(), fs::read_to_string(fixture.join(FILE)).unwrap());
    assert_eq!(Stocks::new(&fixture).all().0[0].packages, now);
}

#[test]
fn the_log_keeps_only_the_latest_changes() {
    let root = tempfile::tempdir().unwrap();
    let (stocks, many) = (Stocks::new(root.path()), Vec::from_iter((0..2500).map(|at| format!("p{at}/1"))).join(" "));
    for (at, modules) in (0..).zip(["a/1", &many, &format!("{many} z/1")]) {
        stocks.keep("ruby", &flat(modules), day(at)).unwrap();
    }
    let changes = &stocks.all().0[0].changes;
    assert_eq!((changes.len(), changes[1999].package.as_str()), (2000, "z"));
}

#[test]
fn a_damaged_file_is_written_anew_and_a_newer_one_is_not() {
    let root = tempfile::tempdir().unwrap();
    let stocks = Stocks::new(root.path());
    crate::atomic::write(&root.path().join(FILE), b"<<<<<<<").unwrap();
    assert!(stocks.all().1[0].message.starts_with(".runbook/software/ruby.json is damaged"));
    stocks.keep("ruby", &flat("a/1"), day(0)).unwrap();
    assert_eq!(stocks.all().0.len(), 1);
    fs::write(root.path().join(FILE), r#"{"format": 2}"#).unwrap();
    assert!(stocks.keep("ruby", &flat("a/1"), day(1)).unwrap_err().message.contains("has format 2"));
}

#[test]
fn of_two_copies_the_later_stays() {
    let roots = [tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap()];
    let [early, late] = [0, 1].map(|at| {
        Stocks::new(roots[at].path()).keep("ruby", &flat(&format!("a/{at}")), day(at as i64)).unwrap();
        fs::read(roots[at].path().join(FILE)).unwrap()
    });
    for (root, theirs) in roots.iter().zip([&late, &early]) {
        Stocks::new(root.path()).take_in("ruby", theirs).unwrap();
        assert_eq!(fs::read(root.path().join(FILE)).unwrap(), late);
    }
}

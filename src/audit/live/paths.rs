//! The claim that a file, a directory or a container image is there.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::questions::{FILE_SECONDS, Questions};
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use crate::audit::code::Code;
use crate::audit::page::{Form, Listing, Page};
use crate::diagnostic::Diagnostic;
use crate::example::passage::Kind;
use crate::names::{is_in, last_part};
use crate::placeholder::{is_in_capitals, looks_made_up};
use crate::record::ClaimKind;
use crate::shell::quote;

/// Every machine has these, and what is in them comes and goes.
const PASSING: &str = "dev proc run sys tmp";
/// What is below a directory with one of these in its name may be a user's own.
const USERS_OWN: &str = "home user scratch proj work store group tmp nobackup archive campaign";
/// These hold the files of whichever machine a sentence is about: a node, a container or the reader's computer.
const ANY_MACHINE: &str = "bin boot data etc lib lib64 media mnt root sbin srv var";
/// Where centres keep software and data. A path below one that the cluster lacks counts as not judged.
const OF_CENTRES: &str = "app appl apps cluster glade gpfs lustre nfs opt share shared soft software sw";
/// A longer list is data.
const MOST_IN_A_LINE: usize = 100;
const IMAGES: &str = "sif simg sqsh squashfs sqfs";

static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[\s=:"'`(,*“]|-[IL])(/[A-Za-z](?:[\w.+@%/${}\[\]*?…-]|<[^<>\s]*>)*)"#).unwrap()
});
/// A command or a sentence with one of these may name a path that is new, or on another machine.
static ELSEWHERE: LazyLock<Regex> = LazyLock::new(|| {
    let words = "sudo|ssh|docker|podman|containers?|apptainer|singularity|enroot|shifter|uenv|mount(ed|s)?|bind|\
                 mkdir|touch|prefix|creat(e|es|ed|ing)|example|e\\.g|such as|something like|laptop|computer|local(ly)?|virtual|\
                 windows|mac(os)?|compute nodes?|url|endpoint|api|image";
    Regex::new(&format!(r"(?i)(^|[^a-z/])({words})($|[^a-z/])")).unwrap()
});
/// As in `/labs/<group>` and `/labs/your_allocation`.
static OF_OWNERS: LazyLock<Regex> = LazyLock::new(|| {
    let owners = "user|proj|alloc|group|lab|account|login|netid|pi[^a-z]";
    Regex::new(&format!(r"(?i)^((?:/[\w.-]+)+?)/(?:[<$\[{{]|your|my)[^/]*(?:{owners})")).unwrap()
});

pub struct Named {
    /// Up to its first variable or bracket. Only the cluster can tell whether a part such as `examples` is real.
    path: String,
    /// A placeholder for a user or a project follows this directory, so what is in it belongs to them.
    of_owners: Option<String>,
    span: Range<usize>,
    /// The page surely means a path that the centre provides.
    is_likely: bool,
    /// It counts as not judged if it is missing.
    is_claim: bool,
    excuse: Option<Reason>,
}

/// For each path, `None` if it is there, or else how many of its bytes name a directory that is.
pub type Looked = HashMap<String, Result<Option<usize>, Reason>>;

fn is_image(path: &str) -> bool {
    last_part(path).rsplit_once('.').is_some_and(|(_, ending)| is_in(IMAGES, ending))
}

/// Cuts a path before the first part that reads like a placeholder. Its first bytes are known to be `real`.
fn before_placeholder(path: &str, real: usize) -> &str {
    let is_an_example = |part: &str| looks_made_up(part) || is_in_capitals(part) || part.contains("1234");
    let is_made_up = |at: &usize| *at >= real && path[at + 1..].split('/').next().is_some_and(is_an_example);
    &path[..path.match_indices('/').map(|(at, _)| at).find(is_made_up).unwrap_or(path.len())]
}

/// `context` is the command or the sentence around `text`, and `place` gives the span of some of its bytes.
fn in_text(
    text: &str,
    context: &str,
    place: impl Fn(Range<usize>) -> Range<usize>,
    excuse: Option<Reason>,
) -> Vec<Named> {
    let is_elsewhere = LazyCell::new(|| ELSEWHERE.is_match(context));
    let named = |groups: regex::Captures| {
        let found = groups.get(1)?;
        let before = &text[..found.start()];
        let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
        // As in `host:/path` and `[text](/page)`. A variable may hold a list of directories.
        if word.ends_with(':') && !word.contains("PATH=")
            || word.ends_with("](")
            || word.ends_with("src=\"")
            || word.ends_with("href=\"")
        {
            return None;
        }
        let whole = found.as_str().trim_end_matches(['.', '/', '*', '?']);
        let is_literal = |part: &&str| {
            !part.is_empty()
                && !part.contains(['$', '<', '{', '}', '[', ']', '*', '?', '%', '…'])
                && !part.contains("..")
        };
        let parts: Vec<&str> = whole.split('/').skip(1).take_while(is_literal).collect();
        let (root, path) = (*parts.first()?, format!("/{}", parts.join("/")));
        let is_own = whole
            .split('/')
            .rev()
            .skip(usize::from(whole == path && !looks_made_up(last_part(whole))))
            .any(|part| USERS_OWN.split(' ').any(|word| part.contains(word)));
        let is_written = before.trim_end().ends_with('>') || before.ends_with("-o ");
        let starts_a_message = before.trim().is_empty() && text[found.end()..].starts_with(": ");
        let is_likely = !is_own
            && !starts_a_message
            && !is_written
            && (!is_in(ANY_MACHINE, root) || is_image(&path))
            && (is_image(&path) && !context.contains("build") && !context.contains("pull") || !*is_elsewhere);
        let span = place(found.start()..found.start() + path.len());
        (!is_in(PASSING, root) && !path.starts_with("/var/tmp") && root != "path").then_some(Named {
            of_owners: OF_OWNERS.captures(whole).map(|groups| groups[1].to_owned()),
            path,
            span,
            is_likely,
            is_claim: true,
            excuse,
        })
    };
    PATH.captures_iter(text).take(MOST_IN_A_LINE).filter_map(named).collect()
}

/// The paths in a script's first line.
fn interpreter(page: &Page, listing: &Listing, ties: &PageTies) -> Option<Vec<Named>> {
    let span = &listing.fence.lines.iter().find(|line| !line.text.trim().is_empty())?.span;
    let text = page.source.text.get(span.clone())?.trim_start().strip_prefix("#!")?;
    let (start, excuse) = (span.end - text.len(), ties.excuse(listing));
    let mut named = in_text(text, page.lead_of(listing), |bytes| start + bytes.start..start + bytes.end, excuse);
    // Every machine has these, so they prove nothing.
    named.retain(|named| !is_in("/bin/bash /bin/env /bin/sh", named.path.trim_start_matches("/usr")));
    Some(named)
}

pub fn named(page: &Page, ties: &PageTies) -> Vec<Named> {
    let mut found = Vec::new();
    for listing in
        page.all_code().into_iter().filter(|listing| listing.form != Form::Inline && listing.example.is_shell())
    {
        let (text, excuse) = (listing.fence.text(), ties.excuse(listing));
        // Such a block may be made up, or run in a container or on another host.
        let leaves = ["ssh ", " shell ", "%post", "FROM ", "uenv ", "--environment", "--container", "sudo "]
            .iter()
            .any(|sign| text.contains(sign))
            || ELSEWHERE.is_match(page.lead_of(listing));
        for passage in
            listing.example.passages.iter().filter(|passage| passage.kind != Kind::Document && !passage.fails)
        {
            let mut start = 0;
            for command in
                passage.text.split_inclusive('\n').collect::<Vec<_>>().split_inclusive(|line| !line.ends_with("\\\n"))
            {
                let command = command.concat();
                let place = |bytes: Range<usize>| passage.span(start + bytes.start..start + bytes.end);
                let is_comment = command.trim_start().starts_with('#');
                let is_sure = !leaves && !is_comment && !command.contains("||") && passage.kind != Kind::Unsure;
                let named =
                    in_text(&command, &command, place, excuse).into_iter().filter(|_| !command.starts_with("#!"));
                found.extend(named.map(|named| Named { is_likely: named.is_likely && is_sure, ..named }));
                start += command.len();
            }
        }
    }
    found.extend(page.listings.iter().filter_map(|listing| interpreter(page, listing, ties)).flatten());
    // Output and other languages may name anything, so a path there counts only once it has been seen.
    let in_commands: BTreeSet<usize> = found.iter().map(|named| named.span.start).collect();
    for listing in page.listings.iter().filter(|listing| ties.excuse(listing).is_none()) {
        for line in listing.fence.lines.iter().filter(|line| line.text.contains('/') && !line.text.starts_with("#!")) {
            let (start, text) = (line.span.start, page.source.text.get(line.span.clone()).unwrap_or_default());
            let named = in_text(text, text, |bytes| start + bytes.start..start + bytes.end, None).into_iter();
            let new =
                named.filter(|named| !in_commands.contains(&named.span.start) && named.path.matches('/').count() > 1);
            found.extend(new.map(|named| Named { is_likely: false, is_claim: false, ..named }));
        }
    }
    for sentence in page.sentences() {
        let (start, text) = (sentence.span.start, &page.source.text[sentence.span.clone()]);
        for named in in_text(text, text, |bytes| start + bytes.start..start + bytes.end, None) {
            // A slash in plain text may be anything.
            let is_code = page.source.text[..named.span.start].ends_with('`');
            found.push(Named { is_likely: named.is_likely && is_code, excuse: ties.excuse_at(start), ..named });
        }
    }
    // What the page makes or explains in one place is no surer in another.
    let unsure: BTreeSet<String> = found
        .iter()
        .filter(|named| !named.is_likely && named.path.matches('/').count() > 1)
        .map(|named| named.path.clone())
        .collect();
    let is_made = |path: &str| {
        ["mkdir ", "mkdir -p ", "prefix="].iter().any(|verb| page.source.text.contains(&format!("{verb}{path}")))
    };
    let made: Vec<&String> = unsure.iter().filter(|path| is_made(path)).collect();
    static OTHER_SYSTEM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("(?i)sudo |container|docker|singularity|apptainer|virtual machine|kubernetes|ubuntu|laptop|macos")
            .unwrap()
    });
    let has_other_system = OTHER_SYSTEM.is_match(&page.source.text);
    for named in &mut found {
        let is_of_any_system = ["/usr/", "/opt/"].iter().any(|root| named.path.starts_with(root));
        named.is_likely &= !(has_other_system && is_of_any_system) || is_image(&named.path);
        named.is_likely &= !made.iter().any(|path| named.path.starts_with(*path));
    }
    found
}

/// The paths below one directory are one question, so a file system that hangs holds up no other.
pub fn look(questions: &Questions, named: &[Vec<Named>]) -> Looked {
    let mut groups = BTreeMap::<Vec<&str>, BTreeSet<&str>>::new();
    for Named { path, .. } in named.iter().flatten().filter(|named| named.excuse.is_none()) {
        groups.entry(path.split('/').take(3).collect()).or_default().insert(path);
    }
    let look = |paths: &BTreeSet<&str>| {
        let words: String = paths.iter().map(|path| format!(" {}", quote(path))).collect();
        let answered = questions.ask_within(&format!("__rb_look{words}"), FILE_SECONDS);
        let result = |path: &&str| {
            let answered = answered.as_ref().map_err(|reason| *reason)?;
            match answered.text.lines().find_map(|line| line.strip_suffix(path)?.strip_suffix(' ')) {
                Some("+") => Ok(None),
                Some(length) => length.parse().map(Some).map_err(|_| Reason::NoAnswer),
                None => Err(if answered.status.is_some() { Reason::Closed } else { Reason::NoAnswer }),
            }
        };
        Vec::from_iter(paths.iter().map(|path| ((*path).to_owned(), result(path))))
    };
    questions.settle(&Vec::from_iter(groups.into_values()), look).into_iter().flatten().collect()
}

/// The directories that, as some page shows, hold one for each user or project.
pub fn of_owners(named: &[Vec<Named>]) -> BTreeSet<&str> {
    named.iter().flatten().filter_map(|named| named.of_owners.as_deref()).collect()
}

pub fn judge(cluster: &str, named: &[Named], looked: &Looked, of_owners: &BTreeSet<&str>, sheet: &mut Sheet) {
    let taken: BTreeSet<usize> = sheet.claims.iter().map(|(claim, _)| claim.span.start).collect();
    for Named { path, span, is_likely, is_claim, excuse, .. } in
        named.iter().filter(|named| !taken.contains(&named.span.start))
    {
        let claim = |part: &str| {
            let span = span.start..span.end.min(span.start + part.len());
            Claim::new(if is_image(part) { ClaimKind::Image } else { ClaimKind::Path }, &span, part)
        };
        let held_below = |length: usize| {
            let above = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path.as_str()]);
            above.filter(|above| above.len() > length).find(|above| sheet.once_held(&claim(above)))
        };
        let there = match excuse.map_or_else(|| looked[path], Err) {
            Ok(Some(length)) => path.get(..length).unwrap_or_default(),
            Ok(None) => {
                sheet.holds(claim(path));
                continue;
            }
            Err(reason) => {
                let meant = Some(path.as_str())
                    .filter(|path| sheet.once_held(&claim(path)))
                    .or_else(|| held_below(0))
                    .unwrap_or_else(|| before_placeholder(path, 0));
                if !meant.is_empty() {
                    sheet.pass_over(claim(meant), reason);
                }
                continue;
            }
        };
        let lost = held_below(there.len());
        let missing = lost.unwrap_or_else(|| before_placeholder(path, there.len()));
        // In `/scratch/project_1/run`, only `/scratch` is the centre's.
        let is_numbered = |name: &str| name.contains(|c: char| c.is_ascii_digit()) && !is_image(name);
        let is_users = USERS_OWN.split(' ').any(|word| last_part(there).contains(word))
            && path[there.len()..].split('/').nth(1).is_some_and(is_numbered);
        if lost.is_none() && (missing == there || *is_claim && (is_users || of_owners.contains(there))) {
            if !there.is_empty() && (*is_claim || there.matches('/').count() > 1) {
                sheet.holds(claim(there));
            }
            continue;
        }
        let is_known_place = !there.is_empty() || path.split('/').nth(1).is_some_and(|root| is_in(OF_CENTRES, root));
        let certainty = match () {
            () if *is_likely && !there.is_empty() && missing.matches('/').count() > 1 => Certainty::Likely,
            () => Certainty::Unsure((is_known_place && *is_claim).then_some(Reason::ReadersOwn)),
        };
        let (code, noun) = if is_image(missing) { (Code::MissingImage, "image ") } else { (Code::MissingPath, "") };
        let error = Diagnostic::error(format!("there is no {noun}`{missing}` on {cluster}"));
        let help = if there.is_empty() {
            "no part of that path is there".to_owned()
        } else {
            format!("{cluster} has `{there}`")
        };
        sheet.refute(claim(missing), certainty, code, || error.help(help));
    }
}

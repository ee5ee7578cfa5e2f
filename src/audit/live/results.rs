//! Turns a page's sheet into what is stored, and so published.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::claim::Outcome;
use super::login::Login;
use super::reason::Reason;
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::audit::finding::Finding;
use crate::audit::page::{Form, Page};
use crate::config::Config;
use crate::diagnostic::Diagnostic;
use crate::output::Redactor;
use crate::page::{FenceLine, MOST_WARNINGS};
use crate::record::{ClaimKind, FalseClaim, PageClaims};
use crate::scheduler::Resources;

/// A module system or a scheduler may quote the account's secrets, its name, its project and its home in a complaint.
/// A partition that everyone can list is none of those, although a placeholder may stand for it.
pub fn redactor(config: &Config, login: &Login, resources: Option<&Resources>) -> Redactor {
    let mut redactor = Redactor::of_environment(&config.settings.secrets, "");
    let is_public = |value: &str| resources.is_some_and(|own| own.listed_partitions().any(|name| name == value));
    login.fills.iter().filter(|(_, value)| !is_public(value)).for_each(|(text, value)| redactor.show_as(value, text));
    redactor.show_aliases_of(&login.cluster);
    if let Ok(reply) = login.ask(r#"name=$(id -un); eval "printf '%s\n' \"\$name\" \"\$HOME\" ~$name""#) {
        let shown = ["user", "/home/user", "/home/user"].into_iter().zip(reply.text.lines());
        shown.for_each(|(alias, value)| redactor.show_as(value, alias));
    }
    redactor
}

/// A name that is quoted from the page stays as the page spells it.
pub fn redact(redactor: &Redactor, page: &Page, diagnostic: &mut Diagnostic) {
    let secrets = redactor.secrets_only();
    for text in [&mut diagnostic.message].into_iter().chain(&mut diagnostic.help) {
        let hidden = secrets.clean(text);
        let part = |part: &str| if page.source.text.contains(part) { part.to_owned() } else { redactor.clean(part) };
        *text = Vec::from_iter(hidden.split('`').map(part)).join("`");
    }
}

/// The lines of each block or sentence that has a claim which may be judged another time.
pub fn undecided_lines(sheet: &Sheet) -> BTreeSet<String> {
    let (page, mut lines) = (sheet.page, BTreeSet::new());
    let is_for_now =
        |outcome| matches!(outcome, Outcome::Unjudged(Reason::Account | Reason::NoAnswer | Reason::Closed));
    for (claim, _) in sheet.claims.iter().filter(|(_, outcome)| is_for_now(*outcome)).take(MOST_WARNINGS) {
        // A job's fault may be on any of its lines.
        let block = page.block_at(claim.span.start).filter(|_| claim.kind == ClaimKind::Job);
        let spans = block.into_iter().flat_map(|block| &block.fence.lines).map(|line| &line.span);
        lines.extend(spans.chain([&claim.span]).map(|span| page.source.place(span.clone()).text().trim().to_owned()));
    }
    lines
}

/// `shown` are the page's findings that nothing silences.
pub fn of_page(sheet: &Sheet, shown: &[Finding], time: Timestamp) -> PageClaims {
    let page = sheet.page;
    let mut claims = PageClaims { digest: page.digest.clone(), ..PageClaims::default() };
    let mut judged = Vec::new();
    for (claim, outcome) in &sheet.claims {
        match outcome {
            Outcome::Holds => *claims.held.entry(claim.kind).or_default() += 1,
            Outcome::False(_) => {}
            Outcome::Unjudged(_) | Outcome::InDoubt => {
                claims.unjudged += 1;
                continue;
            }
        }
        judged.push(claim.span.start);
    }
    judged.sort_unstable();
    let has_claim = |line: &FenceLine| {
        judged.get(judged.partition_point(|at| *at < line.span.start)).is_some_and(|at| line.span.contains(at))
    };
    let blocks =
        page.all_code().into_iter().filter(|listing| listing.form != Form::Inline && listing.example.is_shell());
    let unmarked = blocks.filter(|listing| page.step_of(listing).is_none());
    let pattern = unmarked.map(|listing| if listing.fence.lines.iter().any(has_claim) { 'x' } else { '-' });
    let pattern = String::from_iter(pattern);
    claims.checked_blocks = pattern.matches('x').count();
    claims.checked_pattern = if pattern.contains('x') && pattern.contains('-') { pattern } else { String::new() };
    let fault = |finding: &Finding| FalseClaim {
        severity: finding.diagnostic.severity,
        code: finding.code.name().to_owned(),
        message: finding.diagnostic.message.clone(),
        help: finding.diagnostic.help.clone(),
        file: Some(finding.path().to_owned()).filter(|path| *path != page.source.path),
        line: finding.line(),
        text: finding.source_line.clone(),
        since: time,
    };
    let is_about_a_claim = |finding: &&Finding| ![Code::UnusedIgnore, Code::BadDirective].contains(&finding.code);
    claims.faults = shown.iter().filter(is_about_a_claim).map(fault).collect();
    claims
}

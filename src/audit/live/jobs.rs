//! The claim that the scheduler accepts what a job script, a command or an option in a sentence asks for.

use super::claim::{Certainty, Claim};
use super::inventory::Noun;
use super::login::Login;
use super::reason::Reason;
use super::sheet::Sheet;
use super::ties::PageTies;
use crate::audit::page::{Form, Page};
use crate::names::is_in;
use crate::page::InlineCode;
use crate::placeholder::is_in_capitals;
use crate::record::ClaimKind;
use crate::scheduler::request::{Request, Word};
use crate::scheduler::{Doubt, Mistake, Objection, Survey};

/// Returns the options on the page that the site's plugins add.
pub fn judge(survey: Result<&dyn Survey, Reason>, login: &Login, sheet: &mut Sheet, ties: &PageTies) -> Vec<String> {
    let (page, mut added) = (sheet.page, Vec::new());
    let mut try_one = |request: &Request, excuse: Option<Reason>, certainty: Certainty| {
        let claim = Claim::new(ClaimKind::Job, &request.first.span, subject(request));
        let survey = match excuse.or(request.may_fail.then_some(Reason::MeantToFail)).map_or(survey, Err) {
            Ok(survey) => survey,
            Err(reason) => return sheet.pass_over(claim, reason),
        };
        let mut objections = Vec::new();
        let doubt = survey.judge(request, filled_account(login, page, request), &mut objections).err();
        added.extend(survey.added_options(request).into_iter().map(String::from));
        let is_unknown = objections.iter().any(|objection| objection.mistake == Mistake::UnknownPartition);
        let partition = request.value("partition").or(request.value("q"));
        let name = partition.map(|name| (Noun::Partition, name.to_owned()));
        let claim = Claim { name: name.filter(|_| is_unknown || objections.is_empty()), ..claim };
        let is_open = |objection: &Objection| {
            let given = request.options.iter().filter(|given| given.word == objection.word);
            let mut values = given.filter_map(|given| given.value);
            // A refusal of the whole job stands at its first option.
            let is_of_whole = objection.mistake == Mistake::RejectedJob && objection.word == request.first;
            let is_of_value =
                objection.mistake != Mistake::UnknownOption && !(is_of_whole && request.options.len() > 1);
            is_of_value && values.any(is_left_to_the_reader)
                || objection.mistake == Mistake::OverTimeLimit && only_shows_forms(request)
        };
        let certainty =
            if objections.iter().all(is_open) { Certainty::Unsure(Some(Reason::Placeholder)) } else { certainty };
        match doubt {
            _ if !objections.is_empty() => sheet.refute_with(claim, certainty, || {
                objections.into_iter().map(|objection| page.finding_of(objection)).collect()
            }),
            Some(doubt) => {
                sheet.pass_over(claim, doubt.into());
                // The partition may be all that the page spells out.
                let given = request.given("partition").or(request.given("q")).filter(|_| doubt == Doubt::Placeholder);
                if let Some((word, name)) = given.and_then(|given| Some((given.word, given.value?)))
                    && survey.resources().partition(name).is_some()
                {
                    sheet.holds(Claim::of_name(Noun::Partition, &word.span, name));
                }
            }
            None => sheet.holds(claim),
        }
    };
    for listing in page.all_code() {
        let certainty = if listing.form == Form::Inline { Certainty::Likely } else { Certainty::Sure };
        listing.example.requests().iter().for_each(|request| try_one(request, ties.excuse(listing), certainty));
    }
    let Ok(scheduler) = login.scheduler() else { return added };
    for code in page.inline_code.iter().filter(|code| code.text.starts_with('-') && !code.span.is_empty()) {
        let (words, sentence) = (words_of(code), page.sentence_at(code.span.start).1.to_lowercase());
        // Many programs have a `-p` and a `-q`.
        let is_clear =
            code.text.starts_with("--") || ["partition", "queue", "qos"].iter().any(|noun| sentence.contains(noun));
        if let Some(request) = Request::of_options(&words, scheduler.words()).filter(|_| is_clear) {
            try_one(&request, ties.excuse_at(code.span.start), Certainty::Likely);
        }
    }
    added
}

/// For a value that the scheduler has refused: `FEATURE`, `gpu:count`, `gpu*`, or choices such as `small/large` and `[a, b]`.
fn is_left_to_the_reader(value: &str) -> bool {
    value.split([':', ',', '=']).any(|part| is_in_capitals(part) || is_in("count number num amount size n", part))
        || value.contains('/') && value.split('/').all(|choice| choice.starts_with(char::is_alphabetic))
        || value.contains('[') && !value.contains(']')
        || value.ends_with('*')
}

/// A list of one option with several values shows how to write it, and asks for none of them.
fn only_shows_forms(request: &Request) -> bool {
    matches!(&request.options[..], [first, rest @ ..] if !rest.is_empty() && rest.iter().all(|own| own.name == first.name))
}

/// It holds no text of the page, which may be long or have an address in it.
fn subject(request: &Request) -> String {
    let options =
        request.options.iter().map(|given| format!("{} {}\n", given.written(), given.value.unwrap_or_default()));
    blake3::hash(format!("{:?}{}", request.extent, String::from_iter(options)).as_bytes()).to_hex()[..12].to_owned()
}

fn words_of(code: &InlineCode) -> Vec<Word> {
    let word = |at: &mut usize, text: &str| {
        let start = std::mem::replace(at, *at + text.len() + 1);
        Some(Word { text: text.replace(['"', '\''], ""), span: start..start + text.len() })
    };
    code.text.split(' ').scan(code.span.start, word).filter(|word| !word.text.is_empty()).collect()
}

/// The placeholder that stands for a request's account, and its value. Accounts that pages spell out are examples.
fn filled_account<'a>(login: &'a Login, page: &Page, request: &Request) -> Option<(&'a str, &'a str)> {
    let option = request.given(request.syntax.account_option())?;
    let line = page.source.text.get(option.word.span.start..)?.lines().next()?;
    let fills =
        login.fills.iter().filter_map(|(text, value)| Some((line.find(text)?, (text.as_str(), value.as_str()))));
    // It must be this option's value, and not that of a later one on the line.
    fills.min_by_key(|(at, _)| *at).filter(|(at, _)| *at <= "--account=\"".len()).map(|(_, fill)| fill)
}

//! A page as `check`, `audit` and `adopt` see it: its fences, and where each of them stands.

use std::collections::{HashMap, HashSet};
use std::ops::{Deref, Range};
use std::sync::OnceLock;

use super::code::Code;
use super::finding::Finding;
use super::sentences::{self, Sentence};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::example::Example;
use crate::guide::{Guide, Step};
use crate::page::{Block, Fence, FenceLine, InlineCode, Parsed, Source};
use crate::scheduler::Objection;

pub struct Page {
    parsed: Parsed,
    pub guide: Result<Guide>,
    /// The fenced blocks, which can be steps.
    pub listings: Vec<Listing>,
    /// Indented code, and then the code within sentences that may be a command.
    pub snippets: Vec<Listing>,
    /// The titles in each set of tabs.
    pub tab_sets: Vec<Vec<String>>,
    /// The first starts the page, and each heading, start of a tab and end of a tab starts another.
    pub sections: Vec<Section>,
    sentences: OnceLock<Vec<Sentence>>,
    /// Where each fenced block ends, in ascending order.
    ends: Vec<usize>,
}

/// What stands above and around a part of a page, the outermost first.
#[derive(Clone, Default)]
pub struct Section {
    /// Each is an index into the page's prose.
    pub headings: Vec<usize>,
    pub tabs: Vec<Tab>,
}

pub struct Listing {
    pub fence: Fence,
    pub form: Form,
    pub example: Example,
    /// The tabs that hold it, the outermost first.
    pub tabs: Vec<Tab>,
    /// Its index among the page's sections.
    pub section: usize,
    /// It is marked as a step's output.
    pub is_output: bool,
    /// Its index among the guide's steps, if it is one.
    step: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Fenced,
    Indented,
    Inline,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tab {
    pub set: usize,
    pub index: usize,
}

impl Deref for Page {
    type Target = Parsed;

    fn deref(&self) -> &Parsed {
        &self.parsed
    }
}

impl Page {
    pub fn read(config: &Config, path: &str) -> Result<Self> {
        Self::of(config, Source::read(&config.root, path)?)
    }

    pub fn of(config: &Config, source: Source) -> Result<Self> {
        let parsed = Parsed::of(config, source)?;
        let guide = Guide::parse(config, &parsed.source, &parsed.blocks);
        let steps = guide.as_ref().map_or(&[][..], |guide| &guide.steps);
        let by_fence: HashMap<_, usize> = steps.iter().map(|step| &step.fence.open).zip(0..).collect();
        let outputs: HashSet<_> = steps.iter().filter_map(|step| Some(&step.output.as_ref()?.open)).collect();
        let (mut listings, mut tab_sets) = (Vec::new(), Vec::<Vec<String>>::new());
        let (mut snippets, mut tabs, mut just_ended) = (Vec::new(), Vec::new(), None::<Tab>);
        // Each heading with its level, and with how many tabs are around it.
        let (mut sections, mut headings) = (vec![Section::default()], Vec::<(usize, u8, usize)>::new());
        for block in &parsed.blocks {
            let (ended, section) = (just_ended.take(), sections.len() - 1);
            match block {
                Block::Heading { level } => {
                    headings.retain(|(_, outer, depth)| outer < level || *depth < tabs.len());
                    headings.extend(parsed.landmarks.get(section).map(|line| (*line, *level, tabs.len())));
                }
                Block::TabStart { title } => {
                    let set = ended.map_or(tab_sets.len(), |tab| tab.set);
                    tab_sets.resize_with(tab_sets.len().max(set + 1), Vec::new);
                    tabs.push(Tab { set, index: tab_sets[set].len() });
                    tab_sets[set].push(title.clone());
                }
                Block::TabEnd => just_ended = tabs.pop(),
                Block::Fence(fence) => {
                    listings.push(Listing {
                        fence: fence.clone(),
                        form: Form::Fenced,
                        example: Example::read(&parsed.source, fence),
                        tabs: tabs.clone(),
                        section,
                        is_output: outputs.contains(&fence.open),
                        step: by_fence.get(&fence.open).copied(),
                    });
                }
                Block::Indented(fence) => {
                    snippets.push(Listing {
                        tabs: tabs.clone(),
                        section,
                        ..Listing::snippet(&parsed, fence.clone(), Form::Indented)
                    });
                }
                _ => {}
            }
            if matches!(block, Block::Heading { .. } | Block::TabStart { .. } | Block::TabEnd) {
                headings.retain(|(.., depth)| *depth <= tabs.len());
                sections
                    .push(Section { headings: headings.iter().map(|(line, ..)| *line).collect(), tabs: tabs.clone() });
            }
        }
        // One word is no command, though it may be a variable.
        let inline =
            parsed.inline_code.iter().filter(|code| !code.span.is_empty() && code.text.contains([' ', '$', '\u{a0}']));
        snippets.extend(inline.map(|code| Listing::snippet(&parsed, as_fence(code), Form::Inline)));
        let mut ends = Vec::from_iter(listings.iter().filter_map(|listing| Some(listing.fence.close.as_ref()?.end)));
        ends.sort_unstable();
        Ok(Self { parsed, guide, listings, snippets, tab_sets, sections, sentences: OnceLock::new(), ends })
    }

    /// The last paragraph before a block, and the block's opening line.
    pub fn lead(&self, fence: &Fence) -> &str {
        let (text, open) = (&self.source.text, fence.open.start);
        let before = self.ends[..self.ends.partition_point(|end| *end <= open)].last();
        let start = before.copied().unwrap_or(0).max(open - self.source.file_at(open).1);
        let end = text[fence.open.end..].find(['\r', '\n']).map_or(text.len(), |end| fence.open.end + end);
        let lead = text.get(start..end).unwrap_or_default();
        let is_blank = |line: &str| line.trim_matches([' ', '\t', '>', '\r', '\n']).is_empty();
        let lines = lead.split_inclusive('\n').rev();
        let gap = 1 + lines.clone().skip(1).take_while(|line| is_blank(line)).count();
        let in_lead = lines.enumerate().take_while(|(number, line)| *number < gap || !is_blank(line));
        &lead[lead.len() - in_lead.map(|(_, line)| line.len()).sum::<usize>()..]
    }

    pub fn sentences(&self) -> &[Sentence] {
        self.sentences.get_or_init(|| sentences::of(&self.parsed))
    }

    /// The section that holds a place in the prose, and the sentence there or else the last before it.
    pub fn sentence_at(&self, offset: usize) -> (usize, &str) {
        let before = &self.sentences()[..self.sentences().partition_point(|sentence| sentence.span.start <= offset)];
        before.last().map_or((0, ""), |Sentence { span, line }| {
            (self.landmarks.partition_point(|landmark| landmark <= line), &self.source.text[span.clone()])
        })
    }

    /// The sentence that leads up to a block. It is empty if its section has none.
    pub fn lead_of(&self, listing: &Listing) -> &str {
        let (section, sentence) = self.sentence_at(listing.fence.open.start);
        if section == listing.section || listing.form == Form::Inline { sentence } else { "" }
    }

    /// The code block that holds a place.
    pub fn block_at(&self, offset: usize) -> Option<&Listing> {
        let holds = |listing: &&Listing| {
            let lines = &listing.fence.lines;
            listing.form != Form::Inline
                && lines
                    .first()
                    .zip(lines.last())
                    .is_some_and(|(first, last)| (first.span.start..last.span.end).contains(&offset))
        };
        self.listings.iter().chain(&self.snippets).find(holds)
    }

    /// Its author has said why it cannot run.
    pub fn is_skipped(&self, listing: &Listing) -> bool {
        self.guide.as_ref().is_ok_and(|guide| guide.skipped.iter().any(|skipped| skipped.open == listing.fence.open))
    }

    /// Why the page at `path` could not be read, as a finding in that file.
    pub fn unreadable(path: &str, error: Diagnostic) -> Finding {
        let error = if error.place.is_some() { error } else { error.at(Source::new(path, "").place(0..0)) };
        Finding::new(Code::BadPage, error)
    }

    pub fn steps(&self) -> &[Step] {
        self.guide.as_ref().map_or(&[], |guide| &guide.steps)
    }

    pub fn step_of(&self, listing: &Listing) -> Option<&Step> {
        self.steps().get(listing.step?)
    }

    /// All but the fences that are marked as output.
    pub fn code(&self) -> impl Iterator<Item = &Listing> {
        self.listings.iter().filter(|listing| !listing.is_output)
    }

    /// Those fences and all the snippets, in the order of the page.
    pub fn all_code(&self) -> Vec<&Listing> {
        let mut all: Vec<&Listing> = self.code().chain(&self.snippets).collect();
        all.sort_by_key(|listing| listing.fence.open.start);
        all
    }

    pub fn finding_of(&self, objection: Objection) -> Finding {
        let (span, typed) =
            (&objection.word.span, self.source.text.get(objection.word.span.clone()).unwrap_or_default());
        let name = typed.split('=').next().filter(|name| objection.word.text.starts_with(name));
        let fix =
            name.zip(objection.meant()).map(|(name, meant)| (span.start..span.start + name.len(), meant.to_owned()));
        Finding { fix, ..self.finding(objection.mistake.into(), span, objection.diagnostic) }
    }

    pub fn finding(&self, code: Code, span: &Range<usize>, diagnostic: Diagnostic) -> Finding {
        Finding::new(code, diagnostic.at(self.source.place(span.clone())))
    }
}

fn as_fence(InlineCode { text, span }: &InlineCode) -> Fence {
    let lines = vec![FenceLine { text: text.clone(), span: span.clone(), included: false }];
    Fence { lines, open: span.start..span.start, ..Fence::indented("", 0, "") }
}

impl Listing {
    fn snippet(parsed: &Parsed, fence: Fence, form: Form) -> Self {
        let example = Example::read_unlabelled(&parsed.source, &fence);
        Self { fence, form, example, tabs: Vec::new(), section: 0, is_output: false, step: None }
    }

    /// A reader follows one of the two, since they are in different tabs of a set.
    pub fn is_alternative_to(&self, other: &Self) -> bool {
        self.tabs.iter().any(|own| other.tabs.iter().any(|theirs| own.set == theirs.set && own.index != theirs.index))
    }
}

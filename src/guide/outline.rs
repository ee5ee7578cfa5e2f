//! Pairs each directive with its code block. A `defaults` directive applies until its section or tab ends.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::directive::{Directive, Kind};
use super::{
    Action, Entry, Guide, Need, Options, Part, Prerequisite, Runner, Skipped, Step, Target, markup_errors, stated,
    transcript,
};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result, line_ends, nearest};
use crate::page::{Block, Fence, Format, Parsed, Source};
use crate::scheduler::WORDS;

const LONGEST_LINE_MIB: usize = 1;
/// The number of default options is limited, because each step gets its own copy of them.
const MOST_DEFAULTS: usize = 100;
const STRAY_OUTPUT: &str = "remove it, or mark the block that prints this";

/// Reads the steps of one page. The caller adds the hashes and reads the guides that `after=` names.
pub fn read(config: &Config, source: &Source, blocks: &[Block]) -> Result<Guide> {
    match Format::of(config, &source.path) {
        Format::Markdown => markup_errors::check_page(source, blocks)?,
        _ => markup_errors::check_placing(blocks)?,
    }
    let guide = Guide { path: source.path.clone(), parts: vec![Part::default()], ..Guide::default() };
    let mut reader = Reader {
        config,
        source,
        guide,
        scopes: Vec::new(),
        ids: HashSet::new(),
        counted: (0, 1),
        page: OnceCell::new(),
    };
    let mut blocks = blocks.iter();
    while let Some(block) = blocks.next() {
        match block {
            Block::Heading { level } => reader.begin_section(*level),
            Block::TabStart { .. } => reader.scopes.push(Scope::Tab),
            Block::TabEnd => while reader.scopes.pop().is_some_and(|scope| !matches!(scope, Scope::Tab)) {},
            Block::Comment { text, span } => {
                if let Some(directive) = Directive::parse(source, text, span.clone())? {
                    reader.follow(directive, &mut blocks)?;
                }
            }
            // An earlier step may lack its closing fence and run on into the next code block. The closing fence of that
            // block then looks like the start of this one, which has no language for that reason.
            Block::Fence(fence)
                if fence.close.is_none() && fence.language.is_empty() && !reader.guide.steps.is_empty() =>
            {
                return Err(markup_errors::never_closed(source, fence));
            }
            Block::Fence(fence) => markup_errors::check_unmarked(source, fence)?,
            Block::Indented(_) | Block::Prose | Block::Broken(_) | Block::Misplaced(_) => {}
        }
    }
    Ok(reader.finish())
}

enum Scope {
    Section(u8),
    Tab,
    Defaults(Directive),
}

struct Reader<'a> {
    config: &'a Config,
    source: &'a Source,
    guide: Guide,
    scopes: Vec<Scope>,
    ids: HashSet<String>,
    /// The last offset that was looked up, and its line number. With it, counting lines takes one pass over the page.
    counted: (usize, usize),
    /// The page with its tables and paragraphs. Few guides need them.
    page: OnceCell<Result<Parsed>>,
}

impl Reader<'_> {
    fn begin_section(&mut self, level: u8) {
        let tab = self.scopes.iter().rposition(|scope| matches!(scope, Scope::Tab)).unwrap_or_default();
        let ends = |scope: &Scope| matches!(scope, Scope::Section(open) if *open >= level);
        if let Some(ended) = self.scopes[tab..].iter().position(ends) {
            self.scopes.truncate(tab + ended);
        }
        self.scopes.push(Scope::Section(level));
    }

    fn follow<'b>(&mut self, directive: Directive, rest: &mut impl Iterator<Item = &'b Block>) -> Result<()> {
        match directive.kind {
            Kind::Defaults => {
                let mut options = Options::default();
                directive.apply(self.source, Kind::Defaults, &mut options)?;
                self.check_names(&directive, &options)?;
                if self.defaults().chain([&directive]).map(|defaults| defaults.options.len().max(1)).sum::<usize>()
                    > MOST_DEFAULTS
                {
                    let message = format!("the `defaults` here pass the limit of {MOST_DEFAULTS} options at once");
                    return Err(directive.error(self.source, "", message).help("end the earlier ones with a heading"));
                }
                self.scopes.push(Scope::Defaults(directive));
            }
            Kind::Ignore => {}
            Kind::Login => self.add(Entry::Login),
            Kind::Reset => self.begin_part(&directive)?,
            Kind::Output if !directive.takes_a_fence() => {
                let target = self.target(&directive)?;
                let source = self.source;
                let step = self.step_before(&directive)?;
                if step.targets.iter().any(|other| other.form == target.form) {
                    return Err(directive
                        .error(source, "", "the step before this `output` has one already")
                        .help("remove it"));
                }
                step.targets.push(target);
            }
            Kind::Table | Kind::Fact => {
                let (action, fence) = stated::action(self.source, &directive)?;
                let target = self.target(&directive)?;
                let mut step = self.step(&directive, fence, Some(action))?;
                let own = directive.options.iter().filter(|_| directive.kind == Kind::Table);
                step.options
                    .words
                    .extend(own.map(|(name, value)| format!("{name}={}", value.as_deref().unwrap_or_default())));
                step.targets.push(target);
                if !step.only_reads() {
                    self.add(Entry::Step(self.guide.steps.len()));
                }
                self.guide.steps.push(step);
            }
            Kind::Output => {
                let fence = self.fence_of(&directive, rest)?;
                self.attach_output(&directive, fence)?;
            }
            Kind::Skip => {
                let open = self.fence_of(&directive, rest)?.open;
                self.guide.skipped.push(Skipped { open, reason: directive.subject.unwrap_or_default() });
            }
            Kind::Run | Kind::File | Kind::Submit => {
                let fence = self.fence_of(&directive, rest)?;
                let step = self.step(&directive, fence, None)?;
                self.add(Entry::Step(self.guide.steps.len()));
                self.guide.steps.push(step);
            }
        }
        Ok(())
    }

    /// Returns the `defaults` directives that apply here, outermost first.
    fn defaults(&self) -> impl Iterator<Item = &Directive> {
        self.scopes.iter().filter_map(|scope| if let Scope::Defaults(defaults) = scope { Some(defaults) } else { None })
    }

    fn add(&mut self, entry: Entry) {
        if let Some(part) = self.guide.parts.last_mut() {
            part.entries.push(entry);
        }
    }

    fn begin_part(&mut self, directive: &Directive) -> Result<()> {
        let after = match &directive.options[..] {
            [] => None,
            [(_, Some(name))] if !name.is_empty() => {
                Some(Prerequisite { name: name.clone(), span: directive.span.clone(), guide: Guide::default() })
            }
            _ => {
                let error = directive.error(self.source, "after", "`after` takes the name of one guide");
                return Err(error.help("that guide may have a prerequisite of its own"));
            }
        };
        self.guide.parts.push(Part { after, entries: Vec::new() });
        Ok(())
    }

    fn fence_of<'b>(&self, directive: &Directive, rest: &mut impl Iterator<Item = &'b Block>) -> Result<Fence> {
        let is_remark = |block: &&Block| match block {
            Block::Comment { text, span } => matches!(Directive::parse(self.source, text, span.clone()), Ok(None)),
            _ => false,
        };
        match rest.find(|block| !is_remark(block)) {
            Some(Block::Fence(fence)) => markup_errors::check_marked(self.source, fence).map(|()| fence.clone()),
            Some(Block::Broken(error)) => Err(error.clone()),
            _ => {
                let format = Format::of(self.config, &self.source.path);
                let kind = if format == Format::Rst { "code" } else { "fenced" };
                let end = directive.span.end;
                let next_line = self.source.text[end..].find(|c: char| !c.is_ascii_whitespace());
                Err(next_line.and_then(|offset| markup_errors::odd_space(self.source, end + offset)).unwrap_or_else(
                    || {
                        directive
                            .error(self.source, "", format!("no {kind} block follows this `{}`", directive.kind.name()))
                            .help(format.placing())
                    },
                ))
            }
        }
    }

    fn target(&self, directive: &Directive) -> Result<Target> {
        let page = self.page.get_or_init(|| Parsed::of(self.config, self.source.alone()));
        let below = page.as_ref().map_err(Diagnostic::clone)?.below(&directive.span);
        stated::target(&self.config.root, self.source, directive, below, &self.guide.steps)
    }

    /// The step whose output an `output` directive shows.
    fn step_before(&mut self, directive: &Directive) -> Result<&mut Step> {
        let error = || {
            directive.error(self.source, "", "no `run` or `submit` step comes before this `output`").help(STRAY_OUTPUT)
        };
        self.guide.steps.iter_mut().rfind(|step| !step.only_writes() && step.has_block()).ok_or_else(error)
    }

    fn attach_output(&mut self, directive: &Directive, fence: Fence) -> Result<()> {
        let source = self.source;
        let step = self.step_before(directive)?;
        if step.output.is_some() || step.commands().iter().any(|command| !command.output.is_empty()) {
            return Err(directive
                .error(source, "", "the step before this `output` already shows its output")
                .help(STRAY_OUTPUT));
        }
        step.output = Some(fence);
        Ok(())
    }

    /// Without an `action`, the block says what the step does.
    fn step(&mut self, directive: &Directive, fence: Fence, action: Option<Action>) -> Result<Step> {
        if let Some(line) = fence.lines.iter().find(|line| line.text.len() > LONGEST_LINE_MIB << 20) {
            return Err(Diagnostic::error(format!(
                "this line is over the line length limit of {LONGEST_LINE_MIB} MiB"
            ))
            .at(self.source.place(line.span.clone()))
            .help("keep the data in a file beside the page, and name it with `copy=`"));
        }
        let mut options = Options::default();
        self.defaults().try_for_each(|defaults| defaults.apply(self.source, directive.kind, &mut options))?;
        // A step's own `cluster` replaces that of its section. Adding to the list would run the step on more clusters,
        // not on fewer.
        if directive.options.iter().any(|(name, _)| name == "cluster") {
            options.clusters.clear();
        }
        directive.apply(self.source, directive.kind, &mut options)?;
        self.check_names(directive, &options)?;
        self.check_ids(directive, &options)?;
        if options.dry && options.has_assertions() {
            let error = directive.error(self.source, "dry", "a `dry` job has no output for an assertion to check");
            return Err(error.help("remove `dry`, or the assertion"));
        }
        let action = match (action, &directive.subject) {
            (Some(action), _) => action,
            (None, Some(path)) => Action::File { path: path.clone() },
            (None, None) if directive.kind == Kind::Submit => Action::Submit,
            (None, None) => self.action_of(&fence, &options)?,
        };
        let is_empty = match &action {
            Action::Transcript(commands) | Action::Commands(commands) => commands.is_empty(),
            Action::File { .. } | Action::Table(_) | Action::Fact(_) => false,
            _ => fence.text().trim().is_empty(),
        };
        if is_empty {
            return Err(directive.error(self.source, "", "this block has nothing to run").help("remove the directive"));
        }
        let span = directive.span.clone();
        let line = self.line_at(self.source.anchor(span.start));
        let code = fence.lines.first().map_or(fence.open.start, |first| first.span.start);
        let (first_line, file) = match &fence.layout {
            None if self.source.is_own(code) => (self.line_at(fence.open.start) + 1, None),
            Some(_) if self.source.is_own(code) => (self.line_at(code), None),
            _ => {
                let place = self.source.place(code..code);
                (place.line, Some(place.path))
            }
        };
        Ok(Step {
            line,
            first_line,
            file,
            span,
            fence,
            targets: Vec::new(),
            shown: None,
            output: None,
            action,
            options,
            hash: String::new(),
        })
    }

    fn action_of(&self, fence: &Fence, options: &Options) -> Result<Action> {
        let lines: Vec<&str> = fence.lines.iter().map(|line| line.text.as_str()).collect();
        let at_line = |(line, error): (usize, Diagnostic)| error.at(self.source.place(fence.lines[line].span.clone()));
        if lines.first().is_some_and(|line| line.starts_with("#!")) {
            return Ok(Action::Script);
        }
        let runner = Runner::of(&fence.language, &fence.text(), &self.config.settings.languages);
        match (transcript::read_transcript(&lines, &options.prompts), runner) {
            (Ok(Some(commands)), _) => Ok(Action::Transcript(commands)),
            (_, Some(runner)) => Ok(Action::Program(runner)),
            (Ok(None), None) => Ok(Action::Commands(transcript::commands(&lines).map_err(at_line)?)),
            (Err(error), None) => Err(at_line(error)),
        }
    }

    /// Reports a misspelt name in `cluster=` or `needs=`. Otherwise the step would be left out silently.
    fn check_names(&self, directive: &Directive, options: &Options) -> Result<()> {
        let clusters = self.config.cluster_names();
        if let Some(name) = options.clusters.iter().find(|name| !clusters.contains(&name.as_str())) {
            let error = directive.error(self.source, name, format!("runbook.toml has no cluster `{name}`"));
            return Err(error.suggest(name, clusters));
        }
        let provided =
            || self.config.settings.cluster.values().flat_map(|cluster| &cluster.provides).map(String::as_str);
        for need in &options.needs {
            if let Need::Provided(word) = need
                && !provided().any(|known| known == word)
                && let Some(meant) = nearest(word, provided().chain(["gpu"]).chain(WORDS.map(|words| words.need)))
                && strsim::damerau_levenshtein(word, meant) == 1
            {
                let error = directive.error(self.source, word, format!("no cluster provides `{word}`"));
                return Err(error.help(format!("did you mean `{meant}`? If not, add it to a cluster's `provides`")));
            }
        }
        Ok(())
    }

    fn check_ids(&mut self, directive: &Directive, options: &Options) -> Result<()> {
        if let Some(id) = options.cleanup.as_ref().filter(|id| !self.ids.contains(*id)) {
            let error = directive.error(self.source, "cleanup", format!("no step before this one has the id `{id}`"));
            return Err(error
                .help("give the step that it cleans up after an `id=`")
                .suggest(id, self.ids.iter().map(String::as_str)));
        }
        if let Some(id) = options.id.as_ref().filter(|id| !self.ids.insert((*id).clone())) {
            return Err(directive
                .error(self.source, id, format!("another step has the id `{id}`"))
                .help("rename one of them"));
        }
        Ok(())
    }

    fn line_at(&mut self, offset: usize) -> usize {
        let (from, line) = if offset < self.counted.0 { (0, 1) } else { self.counted };
        self.counted = (offset, line + line_ends(&self.source.text[from..offset]));
        self.counted.1
    }

    /// Moves `early` files to the start of their part, and repeats them at the start of each part before it. The steps
    /// that only read the cluster make a part of their own, which runs first.
    fn finish(self) -> Guide {
        let mut guide = self.guide;
        guide.parts.retain(|part| !part.entries.is_empty());
        let mut early: Vec<Entry> = Vec::new();
        for part in guide.parts.iter_mut().rev() {
            let is_early = |entry: &Entry| matches!(entry, Entry::Step(index) if guide.steps[*index].options.early);
            let (own, others): (Vec<Entry>, Vec<Entry>) = part.entries.iter().partition(|entry| is_early(entry));
            early = [own, early].concat();
            part.entries = [early.clone(), others].concat();
        }
        let reading = (0..guide.steps.len()).filter(|index| guide.steps[*index].only_reads());
        let entries = Vec::from_iter(reading.map(Entry::Step));
        if !entries.is_empty() {
            guide.parts.insert(0, Part { after: None, entries });
        }
        guide
    }
}

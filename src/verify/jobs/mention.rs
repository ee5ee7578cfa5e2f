//! Decides from the text around a number whether it means a job.

use std::cell::OnceCell;
use std::sync::LazyLock;

use regex::Regex;

use crate::names::{is_in, last_part};
use crate::scheduler::words::is_scheduler_command;
use crate::scheduler::{announced_ids, printed};

/// A number with fewer digits is so common that a hint does not make it a job id.
const SHORTEST_RARE_NUMBER: usize = 4;
/// Every argument of these programs is a path.
const FILE_PROGRAMS: &str = "cat cd cp du find less ln ls mkdir more mv pushd rm rmdir rsync stat touch tree";
/// For these programs, `-j` is a number of processes.
const BUILDERS: &str = "make gmake ninja cmake ctest parallel cargo spack meson scons";
const OUTPUT_ENDINGS: [&str; 5] = [".out", ".err", ".stdout", ".stderr", ".*"];

/// `JOB=`, `--jobid `, `"job_id": `, `Submitted batch job ` and `afterok:7:`.
static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?:job|jid|job[-_ ]?(?:id|number|num)s?|allocation|stepid)";
    let forms = [
        format!(r#"{name} +[#<"']?"#),
        format!(r#"(?:{name}|\bid)(?:_?[0-9]|_[a-z])?["']? *[=:]+ *["'(\[]*(?:[0-9_]+,)*"#),
        r"\bafter(?:any|ok|notok|corr|start|burstbuffer)?(?:array)?:(?:[0-9][-+.\w\[\]]*:)*".to_owned(),
    ];
    Regex::new(&format!("(?i-u)(?:{})$", forms.join("|"))).unwrap()
});

/// The group is a variable that gets the number as its value, or as one of them.
static ASSIGNMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)(?:(\w+)=["'(]*|\bfor +(\w+) +in +)(?:[0-9]+[ ,:])*$"#).unwrap());

/// What stands for a job's id in a name, such as `%j` or `${JOB_ID}`.
static STAND_IN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)%[0-9]*[jJA]|\$\{?(?i:\w*job_?id|\w*jid[0-9]*|job|id)\b\}?").unwrap());

/// A number, in its line.
#[derive(Clone, Copy)]
pub struct Mention<'a> {
    pub before: &'a str,
    pub number: &'a str,
    pub after: &'a str,
}

/// The text of a page, which shows how its names are made from job ids.
pub struct Page<'a> {
    text: &'a str,
    /// The rest of the word before and after each stand-in.
    names: OnceCell<Vec<(&'a str, &'a str)>>,
}

impl<'a> Mention<'a> {
    /// A line that ends in a backslash goes on. Only the nearest part of a long line counts.
    pub fn at(text: &'a str, start: usize, length: usize) -> Self {
        let (before, after) =
            (&text[text.floor_char_boundary(start.saturating_sub(500))..start], &text[start + length..]);
        let mut ends = before.rmatch_indices('\n').map(|(end, _)| end);
        let first = ends.find(|end| !before[..*end].ends_with('\\')).map_or(0, |end| end + 1);
        let after = after[..after.floor_char_boundary(500)].split('\n').next().unwrap_or_default();
        Self { before: &before[first..], number: &text[start..start + length], after }
    }

    pub fn is_rare(&self) -> bool {
        self.number.len() >= SHORTEST_RARE_NUMBER
    }

    /// Whether the number means a job in any text: by a label, or as part of a name that is made from the id.
    pub fn is_named(&self, page: &Page) -> bool {
        LABEL.is_match(self.before) || self.is_in_an_output_name() || page.makes(self) || self.is_in_a_new_path(page)
    }

    /// Whether the number means a job in a command or a script.
    pub fn is_used(&self, page: &Page) -> bool {
        let variable = ASSIGNMENT.captures(self.before).and_then(|groups| groups.iter().skip(1).flatten().next());
        self.is_named(page) || self.is_an_argument() || variable.is_some_and(|name| page.uses_as_a_job(name.as_str()))
    }

    /// Whether a word such as `JOBID` stands here for a job's number.
    pub fn is_a_stand_in(&self) -> bool {
        let command = self.command();
        let lead = command.split_whitespace().next_back().unwrap_or_default();
        let is_in_quotes = command.matches(['"', '\'']).count() % 2 == 1;
        match () {
            () if self.before.ends_with(['$', '{']) || self.after.starts_with(['=', ',']) => false,
            () if self.is_in_an_output_name() => self.before.ends_with(['-', 'o', 'e']),
            // Most options take something else, such as the name of a field.
            () if lead.starts_with('-') && command.ends_with(' ') => {
                printed::takes_a_job(&format!("{}=", command.trim_end()))
            }
            () => lead != "show" && !is_in_quotes && printed::takes_a_job(command),
        }
    }

    /// The command that the number is in, up to the number.
    fn command(&self) -> &str {
        self.before.rsplit([';', '|', '&', '(', '`']).next().unwrap_or_default()
    }

    fn program(&self) -> &str {
        let is_lead = |word: &&str| is_in("$ ! do then if while until time sudo watch", word) || word.contains('=');
        self.command().split_whitespace().find(|word| !is_lead(word)).map_or("", last_part)
    }

    fn is_an_argument(&self) -> bool {
        let (command, program) = (self.command(), self.program());
        let is_whole_word = command.trim_end_matches(['"', '\'']).ends_with(' ');
        let option = command.split_whitespace().next_back().filter(|word| word.starts_with('-'));
        // Sites have commands of their own, such as `jobstats` and `reportseff`.
        let is_for_a_job_tool = match option {
            Some("-j") => !command.split_whitespace().any(|word| is_in(BUILDERS, word)),
            _ => {
                is_whole_word
                    && option.is_none()
                    && !program.contains('.')
                    && (program.contains("job") || program.ends_with("eff"))
            }
        };
        let pipeline = self.before.rsplit([';', '&']).next().unwrap_or_default();
        let lists = |word: &str| is_scheduler_command(word) || ["ls", "find"].contains(&word);
        let is_searched_for = is_in("grep egrep fgrep awk", program)
            && !option.is_some_and(|option| ["-m", "-A", "-B", "-C"].iter().any(|counts| option.starts_with(counts)))
            && pipeline.split([' ', '|', '(']).any(lists);
        printed::takes_a_job(command) || self.is_rare() && (is_for_a_job_tool || is_searched_for)
    }

    /// `slurm-12.out`, `slurm-12_3.out` or `job.o12`, but not `test12.out` or `1.e12`.
    fn is_in_an_output_name(&self) -> bool {
        let is_task = |c: char| c.is_ascii_digit() || "*?{},".contains(c);
        let after = self.after.strip_prefix('_').map_or(self.after, |task| task.trim_start_matches(is_task));
        let stem = [".o", ".e"].iter().find_map(|sign| word_before(self.before).strip_suffix(sign));
        OUTPUT_ENDINGS.iter().any(|ending| after.starts_with(ending)) && !self.before.ends_with(char::is_alphabetic)
            || stem.is_some_and(|stem| stem.parse::<f64>().is_err())
    }

    /// Any program may make a path from a job's id. A name that the page has before it has the job is not such a one.
    fn is_in_a_new_path(&self, page: &Page) -> bool {
        let (stem, rest) = (word_before(self.before), word_after(self.after));
        let has_ending = rest.rsplit_once('.').is_some_and(|(_, ending)| ending.starts_with(char::is_alphabetic));
        let has_root =
            stem.contains('/') && stem.starts_with(['/', '~', '.', '$']) && stem != "/" && !stem.starts_with("//");
        let is_operand = is_in(FILE_PROGRAMS, self.program())
            && !stem.starts_with('-')
            && !self
                .command()
                .split_whitespace()
                .next_back()
                .is_some_and(|word| self.program() == "find" && word.starts_with('-'));
        let is_path =
            has_ending && !stem.starts_with("//") || has_root || is_operand || stem.to_lowercase().contains("job");
        self.is_rare()
            && is_path
            && !page.has_before_the_job(self.number, &[last_part(stem), self.number, rest].concat())
    }
}

impl<'a> Page<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, names: OnceCell::new() }
    }

    /// Whether the page has this name with a stand-in for the number: `out/%x-%j.log` for `out/demo-12.log`.
    fn makes(&self, mention: &Mention) -> bool {
        let around =
            |found: regex::Match| (word_before(&self.text[..found.start()]), word_after(&self.text[found.end()..]));
        self.names.get_or_init(|| STAND_IN.find_iter(self.text).map(around).collect()).iter().any(|(stem, rest)| {
            let name = &stem[stem.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1)..];
            let after_expansion = name
                .rfind(['%', '$'])
                .map(|sign| name[sign + 1..].trim_start_matches(|c: char| c.is_alphanumeric() || "{}".contains(c)));
            let ending = rest.split(['%', '$', '/']).next().unwrap_or_default().trim_end_matches('.');
            let fits = |stem: &str| {
                [stem, ending].concat().contains(char::is_alphabetic)
                    && mention.before.ends_with(stem)
                    && mention.after.starts_with(ending)
            };
            fits(name) || after_expansion.is_some_and(fits)
        })
    }

    fn uses_as_a_job(&self, variable: &str) -> bool {
        let uses = Regex::new(&format!(r"\$\{{?{variable}(?-u:\b)(?:\[@\])?\}}?")).unwrap();
        let mut mentions = uses.find_iter(self.text).map(|found| Mention::at(self.text, found.start(), found.len()));
        mentions.any(|mention| {
            LABEL.is_match(mention.before) || mention.is_in_an_output_name() || printed::takes_a_job(mention.command())
        })
    }

    fn has_before_the_job(&self, id: &str, name: &str) -> bool {
        let mut lines = self.text.lines().filter(|line| line.contains(id));
        let announcement = lines.clone().position(|line| announced_ids(line, true).contains(&id));
        name != id && lines.position(|line| line.contains(name)).zip(announcement).is_some_and(|(name, job)| name < job)
    }
}

/// Whether a command has a variable whose name says that it holds a job id.
pub fn has_a_stand_in(command: &str) -> bool {
    STAND_IN.is_match(command)
}

fn ends_a_word(c: char) -> bool {
    c.is_whitespace() || "\"'`=:;,|&<>()[]".contains(c)
}

fn word_before(text: &str) -> &str {
    text.rsplit(ends_a_word).next().unwrap_or_default()
}

fn word_after(text: &str) -> &str {
    text.split(ends_a_word).next().unwrap_or_default()
}

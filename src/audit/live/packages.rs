//! The claim that Python or R has a package. The interpreter looks for it, and does not import it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::claim::{Certainty, Claim};
use super::modules::{Modules, Replay};
use super::programs::{Visited, found_in, lacks_a_module, shells_at};
use super::reason::Reason;
use super::sheet::Sheet;
use crate::audit::code::Code;
use crate::audit::page::{Listing, Page};
use crate::diagnostic::Diagnostic;
use crate::example::{is_plain_language, is_shell_language};
use crate::names::is_in;
use crate::placeholder::looks_made_up;
use crate::record::ClaimKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Language {
    Python,
    R,
}

/// Python 2 has no `find_spec`. The current directory is no part of what the cluster has.
const PYTHON: &str = r#"cd / && PYTHONDONTWRITEBYTECODE=1 "$(type -P python3 || echo python)" -c '
import sys
try:
    from importlib.util import find_spec as find
except ImportError:
    from pkgutil import find_loader as find
del sys.path[0]
for name in sys.argv[1:]:
    if name in sys.modules or find(name):
        print("+ " + name)
print("+done")'"#;
const R: &str = r#"cd / && Rscript --no-init-file -e 'for (name in commandArgs(TRUE))' -e 'if (nzchar(system.file(package = name))) cat("+ ", name, "\n", sep = "")' -e 'cat("+done\n")'"#;

/// With any of these on the page, the reader may have packages that the cluster lacks.
static BRINGS_PACKAGES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)install|venv|virtualenv|conda|mamba|container|apptainer|singularity|PYTHONPATH|sys\.path|libPaths")
        .unwrap()
});

struct Import<'p> {
    language: Language,
    name: &'p str,
    span: Range<usize>,
}

fn imports<'p>(page: &'p Page, listing: &Listing) -> Vec<Import<'p>> {
    static IN_PYTHON: LazyLock<Regex> = LazyLock::new(|| {
        let lists = r"from +([\w]+)[\w.]* +import\b|import +([\w.]+(?: +as +\w+)?(?: *, *[\w.]+(?: +as +\w+)?)*) *(?:$|[#;\x22'])";
        Regex::new(&format!(
            r#"(?:^|>>> |\]: |; *|python[\d.]* -c ["'])(?:{lists})|python[\d.]* (?:-u )?-m +(\w+)(?:[ .]|$)"#
        ))
        .unwrap()
    });
    static IN_R: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?:^|> |; *|-e ["'])library\(["']?([A-Za-z][\w.]*)["']?[,)]"#).unwrap());
    let language = listing.fence.language.as_str();
    let is_any = is_shell_language(language) || is_plain_language(language);
    let (may_be_python, may_be_r) =
        (is_any || language.contains("py"), is_any || is_in("r rscript rconsole splus", language));
    let mut found = Vec::new();
    for line in listing
        .fence
        .lines
        .iter()
        .filter(|line| ["import", "library(", " -m "].iter().any(|word| line.text.contains(word)))
    {
        // An indented import may be tried, or be in a branch that is not taken.
        let Some(base) = page.source.text.get(line.span.clone()).and_then(|text| text.rfind(line.text.trim_end()))
        else {
            continue;
        };
        let (base, text) = (line.span.start + base, line.text.trim_end());
        let in_python =
            IN_PYTHON.captures_iter(text).filter(|_| may_be_python).map(|groups| (Language::Python, groups));
        for (language, groups) in
            in_python.chain(IN_R.captures_iter(text).filter(|_| may_be_r).map(|groups| (Language::R, groups)))
        {
            let Some(list) = groups.iter().skip(1).flatten().next() else { continue };
            let mut start = base + list.start();
            for item in list.as_str().split(',') {
                let from = start + item.len() - item.trim_start().len();
                let name = item
                    .trim_start()
                    .split(|c| c == ' ' || c == '.' && language == Language::Python)
                    .next()
                    .unwrap_or_default();
                let span = from..from + name.len();
                found.push(Import { language, name: &page.source.text[span.clone()], span });
                start += item.len() + 1;
            }
        }
    }
    found.retain(|import| import.name.is_ascii() && import.name.starts_with(char::is_alphabetic));
    found
}

pub fn judge(modules: &Modules, blocks: &[Visited], sheet: &mut Sheet) {
    let page = sheet.page;
    let imports = Vec::from_iter(blocks.iter().map(|block| imports(page, block.listing)));
    if imports.iter().all(Vec::is_empty) {
        return;
    }
    let mut known = HashMap::new();
    let mut has = |steps: &[Replay], Import { language, name, .. }: &Import| {
        let found = known.entry((steps.to_vec(), *language)).or_insert_with(|| {
            let names =
                imports.iter().flatten().filter(|import| import.language == *language).map(|import| import.name);
            let names = Vec::from_iter(BTreeSet::from_iter(names)).join(" ");
            let program = if *language == Language::Python { PYTHON } else { R };
            found_in(&modules.questions.ask(&format!("{}\n{program} {names}", modules.environment(steps)?))?.text)
        });
        found.as_ref().map(|found| found.contains(*name)).map_err(|reason| *reason)
    };
    let may_be_brought = BRINGS_PACKAGES.is_match(&page.source.text);
    for (index, (block, imports)) in
        blocks.iter().zip(&imports).enumerate().filter(|(_, (_, imports))| !imports.is_empty())
    {
        let (shells, place) = (shells_at(blocks, index), block.after_its_modules());
        for import in imports {
            let Import { language, name, span } = import;
            let claim = Claim::new(ClaimKind::Package, span, block.subject(&format!("{language:?} {name}")));
            // A shell in which the interpreter does not answer has no package, and lacks none.
            let mut answer = Err(block.excuse.unwrap_or(Reason::NoAnswer));
            for steps in shells.iter().filter(|_| block.excuse.is_none()) {
                match has(steps, import) {
                    Err(Reason::NoAnswer) => {}
                    Ok(false) => answer = Ok(false),
                    decided => {
                        answer = decided;
                        break;
                    }
                }
            }
            match answer {
                Ok(true) => sheet.holds(claim),
                Ok(false) if lacks_a_module(blocks, index) => sheet.pass_over(claim, Reason::UnseenSetup),
                Ok(false) => {
                    let is_own = looks_made_up(name)
                        || name.starts_with("my")
                        || page.source.text.contains(&format!("{name}.py"));
                    let is_likely = block.is_set_up() && !may_be_brought && !is_own;
                    let certainty =
                        if is_likely { Certainty::Likely } else { Certainty::Unsure(Some(Reason::ReadersOwn)) };
                    let message = format!("{language:?} on {} has no package `{name}`{place}", modules.cluster());
                    let help = "load the module that has it, or tell the reader to install it";
                    sheet.refute(claim, certainty, Code::MissingPackage, || Diagnostic::error(message).help(help));
                }
                Err(reason) => sheet.pass_over(claim, reason),
            }
        }
    }
}

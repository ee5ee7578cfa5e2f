//! One modulefile, as either module system describes it.

#[derive(Clone, Debug, Default)]
pub struct Modulefile<'a> {
    pub package: &'a str,
    pub version: &'a str,
    /// Of a package's versions, the one with the greatest weight is the default. Of equals, it is the newest.
    pub weight: &'a str,
    /// Each way to the file's directory in a hierarchy, as the modules that open it.
    pub after: Vec<Vec<&'a str>>,
    pub whatis: Vec<&'a str>,
    /// Each prerequisite, as the modules of which one must be loaded.
    needs: Vec<Vec<&'a str>>,
    loads: Vec<&'a str>,
}

impl<'a> Modulefile<'a> {
    pub fn named(package: &'a str, version: &'a str) -> Self {
        Self { package, version, ..Self::default() }
    }

    /// Takes note of a line of Tcl or Lua, if it names a prerequisite or loads a module.
    pub fn note_line(&mut self, line: &'a str) {
        let line = line.trim_start().strip_prefix("module").unwrap_or(line).trim_start();
        let (command, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
        let is_lua = rest.trim_start().starts_with('(');
        let names = if is_lua { lua_arguments(rest) } else { tcl_arguments(rest) }.unwrap_or_default();
        match (command.replace('_', "-").as_str(), is_lua) {
            ("prereq", true) | ("prereq-all", _) => self.needs.extend(names.into_iter().map(|name| vec![name])),
            ("prereq" | "prereq-any", _) if !names.is_empty() => self.needs.push(names),
            ("load" | "add" | "always-load" | "depends-on", _) => self.loads.extend(names),
            _ => {}
        }
    }

    /// The prerequisites that the file does not load by itself.
    pub fn prerequisites(&self) -> impl Iterator<Item = &[&'a str]> {
        let is_loaded = |name: &&str| self.loads.iter().any(|loaded| satisfies(loaded, name));
        self.needs.iter().filter(move |any| !any.iter().any(is_loaded)).map(Vec::as_slice)
    }
}

/// Whether the module `loaded` is the one that `wanted` asks for.
pub fn satisfies(loaded: &str, wanted: &str) -> bool {
    loaded.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Whether a shell takes `word` as it is. A reader will paste it into one.
pub fn is_plain(word: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphanumeric() || "/._-+@:=,%~^".contains(letter);
    !word.is_empty() && !word.starts_with(['-', '~']) && word.chars().all(is_plain)
}

/// `None` if one of them is computed.
fn lua_arguments(call: &str) -> Option<Vec<&str>> {
    let (arguments, _) = call.trim_start().strip_prefix('(')?.split_once(')')?;
    let literals = arguments.split(',').map(|word| word.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']));
    literals.map(|name| name.filter(|name| is_plain(name))).collect()
}

/// `None` if one of them is computed, or an option changes what they mean.
fn tcl_arguments(words: &str) -> Option<Vec<&str>> {
    let words = words.split(';').next()?.split_whitespace();
    words.map(|word| Some(word.trim_matches(['"', '{', '}'])).filter(|name| is_plain(name))).collect()
}

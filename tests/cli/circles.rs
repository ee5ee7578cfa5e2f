//! No directory of `src/` has a circle of imports, so its files can be read from the bottom up.
//!
//! In each directory, the nodes are its files and its subdirectories. A name that `mod.rs` re-exports counts as an
//! import of the file that defines it. A call of a method counts as an import of the file that holds its `impl` block.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::layers::sources;

/// A module's path from the top of the crate, such as `["site", "search", "index"]`.
type Module = Vec<String>;
type Graph = BTreeMap<String, BTreeSet<String>>;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).unwrap()
}

/// Comments, literals and visibilities may hold paths, but import nothing.
static NOT_CODE: LazyLock<Regex> =
    LazyLock::new(|| regex(r##"//.*|pub\(in [^)]*\)|\br#"(?s:.*?)"#|\br"[^"]*"|"(?s:\\.|[^"\\])*"|'(?:\\.|[^'\\])'"##));
static USE: LazyLock<Regex> = LazyLock::new(|| regex(r"\buse\s+([^;]+);"));
static PATH: LazyLock<Regex> = LazyLock::new(|| regex(r"\w+(?:::\w+)+"));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(r"\w+|[{},]"));
static IMPL: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^impl(?:<.*?>)? (\w+)(?:<.*>)? \{\n((?s:.*?))^\}"));
static METHOD: LazyLock<Regex> = LazyLock::new(|| regex(r"(?m)^    (?:pub(?:\(.*?\))?)? fn (\w+)"));
static CALL: LazyLock<Regex> = LazyLock::new(|| regex(r"(\w+)\s*(?:\.|::)(\w+)\("));

struct File {
    code: String,
    /// The path of each name that a `use` brings in.
    imports: Vec<Vec<String>>,
}

impl File {
    fn new(code: &str) -> Self {
        let code = NOT_CODE.replace_all(code, "");
        let imports = USE.captures_iter(&code).flat_map(|statement| leaves(&statement[1])).collect();
        Self { code: USE.replace_all(&code, "").into_owned(), imports }
    }
}

/// `a::{b, c::d}` gives `a::b` and `a::c::d`.
fn leaves(tree: &str) -> Vec<Vec<String>> {
    let (mut leaves, mut path, mut starts) = (Vec::new(), Vec::new(), vec![0]);
    let mut tokens = TOKEN.find_iter(tree).map(|token| token.as_str()).chain([","]);
    let mut is_open = false;
    while let Some(token) = tokens.next() {
        match token {
            "{" => starts.push(path.len()),
            "," | "}" => {
                leaves.extend(is_open.then(|| path.clone()));
                if token == "}" {
                    starts.pop();
                }
                path.truncate(*starts.last().unwrap());
            }
            "as" => drop(tokens.next()),
            "self" if !path.is_empty() => {}
            name => path.push(name.to_owned()),
        }
        is_open = !"{},".contains(token);
    }
    leaves
}

struct Crate(BTreeMap<Module, File>);

impl Crate {
    /// Each file is given by its path below `src/`.
    fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let module = |path: &str| {
            let names = path.trim_end_matches(".rs").split('/');
            names.filter(|name| !["mod", "lib"].contains(name)).map(String::from).collect()
        };
        Self(files.into_iter().map(|(path, code)| (module(path), File::new(code))).collect())
    }

    /// The module that defines what `path` names in the module `from`. `None` if another crate defines it.
    fn resolve(&self, from: &Module, path: &[String]) -> Option<Module> {
        let mut module = from.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [module.as_slice(), std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if index == 0 => return None,
                _ => {
                    let import = self.0.get(&module)?.imports.iter().find(|import| import.last() == Some(name));
                    return import.map_or(Some(module.clone()), |import| self.resolve(&module, import));
                }
            }
        }
        Some(module)
    }

    /// For each type and method name, the modules that define such a method.
    fn methods(&self) -> BTreeMap<(String, String), Vec<&Module>> {
        let mut methods: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (module, file) in &self.0 {
            for block in IMPL.captures_iter(&file.code) {
                for method in METHOD.captures_iter(&block[2]) {
                    methods.entry((block[1].to_lowercase(), method[1].to_owned())).or_default().push(module);
                }
            }
        }
        methods
    }

    /// Pairs of a module and one that it uses.
    fn uses(&self) -> Vec<(&Module, Module)> {
        let methods = self.methods();
        let mut uses = Vec::new();
        for (module, file) in &self.0 {
            let inline = PATH.find_iter(&file.code).map(|path| path.as_str().split("::").map(String::from).collect());
            let paths = file.imports.iter().cloned().chain(inline);
            uses.extend(paths.filter_map(|path: Vec<String>| Some((module, self.resolve(module, &path)?))));

            // Without the compiler, a receiver's type is known only if it is `self` or is named after its type.
            let types = IMPL.captures_iter(&file.code).map(|block| block[1].to_lowercase()).collect::<Vec<_>>();
            let is_in_scope = |name: &String| {
                types.contains(name) || file.imports.iter().any(|path| path.last().unwrap().to_lowercase() == *name)
            };
            for call in CALL.captures_iter(&file.code) {
                let receiver = call[1].to_lowercase();
                let receivers = if receiver == "self" { types.clone() } else { vec![receiver] };
                for name in receivers.into_iter().filter(is_in_scope) {
                    // Another directory may have a type of the same name.
                    if let Some([home]) = methods.get(&(name, call[2].to_owned())).map(Vec::as_slice)
                        && home.first() == module.first()
                    {
                        uses.push((module, (*home).clone()));
                    }
                }
            }
        }
        uses
    }

    /// One line for each circle, such as `site: catalog -> page -> catalog`.
    fn circles(&self) -> Vec<String> {
        let mut directories: BTreeMap<String, Graph> = BTreeMap::new();
        for (user, used) in self.uses().iter().filter(|(user, used)| *user != used) {
            let shared = user.iter().zip(used).take_while(|(left, right)| left == right).count();
            let node = |module: &Module| module.get(shared).map_or("mod", String::as_str).to_owned();
            directories.entry(user[..shared].join("/")).or_default().entry(node(user)).or_default().insert(node(used));
        }
        let mut lines = Vec::new();
        for (directory, graph) in &directories {
            let circles = graph.keys().filter_map(|start| shortest_circle(graph, start));
            let mut seen = BTreeSet::new();
            let distinct = circles.filter(|circle| seen.insert(BTreeSet::from_iter(circle.clone())));
            lines.extend(distinct.map(|circle| format!("{directory}: {}", circle.join(" -> "))));
        }
        lines
    }
}

fn shortest_circle<'a>(graph: &'a Graph, start: &'a str) -> Option<Vec<&'a str>> {
    let mut ways = std::collections::VecDeque::from([vec![start]]);
    let mut reached = BTreeSet::new();
    while let Some(way) = ways.pop_front() {
        for next in graph.get(*way.last()?).into_iter().flatten().filter(|next| reached.insert(*next)) {
            let longer = [way.as_slice(), &[next.as_str()]].concat();
            if next == start {
                return Some(longer);
            }
            ways.push_back(longer);
        }
    }
    None
}

#[test]
fn no_directory_has_an_import_circle() {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = sources(&top);
    let rust = files.iter().filter(|(path, _)| path.ends_with(".rs"));
    let circles = Crate::new(rust.map(|(path, code)| (&path[top.as_os_str().len() + 1..], code.as_str()))).circles();
    assert!(circles.is_empty(), "move what these files share into a file of its own:\n{}", circles.join("\n"));
}

#[test]
fn circles_are_found_through_re_exports_subdirectories_and_methods() {
    let circles = |files: &[(&str, &str)]| Crate::new(files.iter().copied()).circles();
    let top = ("x/mod.rs", "pub use a::A;\npub use b::B;");
    assert!(
        circles(&[top, ("x/a.rs", "use super::B;"), ("x/b.rs", "// use super::A;\nconst A: &str = \"super::A\";")])
            .is_empty()
    );
    assert_eq!(circles(&[top, ("x/a.rs", "use super::B;"), ("x/b.rs", "fn f(_: crate::x::A) {}")]), ["x: a -> b -> a"]);
    assert_eq!(circles(&[top, ("x/a.rs", "use super::{b::{self, B}, Own};"), ("x/b.rs", "")]), ["x: a -> mod -> a"]);
    let in_subdirectory =
        [top, ("x/a.rs", "use super::b;"), ("x/b/mod.rs", ""), ("x/b/c.rs", "use crate::x::a::A as Z;")];
    assert_eq!(circles(&in_subdirectory), ["x: a -> b -> a"]);
    let caller = ("x/a.rs", "impl A {\n    pub fn one(&self) { self.two() }\n}");
    let extension = ("x/b.rs", "use super::A;\nimpl A {\n    pub fn two(&self) {}\n}");
    assert_eq!(circles(&[top, caller, extension]), ["x: a -> b -> a"]);
}

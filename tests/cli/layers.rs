//! Which folder of `src/` may use which. Above all, nothing that builds or serves a page can run one.

use std::path::Path;

/// Besides `diagnostic`, `atomic`, `names`, `placeholder`, `config` and `scheduler`, which all may use.
const MAY_USE: [(&str, &[&str]); 13] = [
    ("serve", &["site", "render"]),
    ("site", &["render", "record", "guide", "markdown"]),
    ("render", &["markdown", "record"]),
    ("report", &["verify", "record", "guide", "markdown"]),
    ("verify", &["shell", "scheduler", "record", "guide", "markdown"]),
    ("audit", &["report", "shell", "scheduler", "record", "guide", "markdown"]),
    ("guide", &["markdown"]),
    ("config", &["markdown"]),
    ("markdown", &[]),
    ("record", &[]),
    ("scheduler", &[]),
    ("shell", &[]),
    ("gpu", &[]),
];

/// The code in a folder, without its unit tests.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let read = |path: &Path| match path.extension() {
        None if path.is_dir() && !path.to_string_lossy().ends_with("tests") => sources(path),
        Some(ending) if ending == "rs" && !path.to_string_lossy().ends_with("tests.rs") => {
            let code = std::fs::read_to_string(path).unwrap();
            vec![(path.display().to_string(), code.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned())]
        }
        _ => Vec::new(),
    };
    std::fs::read_dir(folder).unwrap().flat_map(|entry| read(&entry.unwrap().path())).collect()
}

#[test]
fn each_folder_uses_only_what_it_may() {
    for (folder, allowed) in MAY_USE {
        for (path, code) in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(folder)) {
            for rest in code.split("crate::").skip(1) {
                let names = rest
                    .strip_prefix('{')
                    .map_or(rest.split(|c: char| !c.is_alphanumeric()).next(), |list| list.split('}').next());
                for name in names.unwrap().split(',').map(str::trim) {
                    let is_allowed = [folder, "diagnostic", "atomic", "names", "placeholder", "config", "scheduler"]
                        .contains(&name)
                        || allowed.contains(&name);
                    assert!(is_allowed, "{path} uses {name}");
                }
            }
            let starts_processes = ["duct::", "process::Command"].iter().any(|way| code.contains(way));
            assert!(!starts_processes || ["shell", "gpu"].contains(&folder), "{path} starts a process");
        }
    }
}

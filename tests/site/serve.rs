use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use crate::project::{Project, eventually, file, run};
use crate::{found, with_files};

struct Server {
    child: Child,
    address: String,
}

impl Server {
    fn start(project: &Project) -> Self {
        let mut child = project.start(&["serve", "--port", "0"]);
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { child, address: found(r"http://(127\.0\.0\.1:\d+)/", &line).remove(0) }
    }

    /// The status, and the head and body. `path` is sent as it is.
    fn request(&self, path: &str, host: &str) -> (u16, String, String) {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        (head[9..12].parse().unwrap(), head.to_owned(), body.to_owned())
    }

    fn status(&self, path: &str) -> u16 {
        self.request(path, &self.address).0
    }

    #[track_caller]
    fn comes_to_show(&self, path: &str, text: &str) {
        eventually(&format!("`{text}` at {path}"), || self.request(path, &self.address).2.contains(text));
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn serve_answers_with_what_build_writes_and_runs_nothing() {
    let guide = file("a.c", "int a;") + &run("", "$ touch $OUTSIDE/ran");
    let project = with_files(&[
        ("runbook.toml", "redirects = { 'old.md' = 'a b.md' }"),
        ("content/a b.md", "# A"),
        ("content/data.txt", "1"),
        ("runbooks/g.md", &guide),
    ]);
    let server = Server::start(&project);
    let reload_script = regex::Regex::new("(?s)<script data-version.*?</script>\n").unwrap();
    for path in project.built(".runbook-files").lines().filter(|&path| path != "404.html") {
        let (status, _, body) = server.request(&format!("/{}", path.replace(' ', "%20")), "localhost");
        assert_eq!(
            (status, reload_script.replace(&body, "").into_owned()),
            (200, project.read(&format!("public/{path}"))),
            "{path}"
        );
    }
    assert!(server.request("/runbooks/g?q=1", "localhost").1.contains("location: /runbooks/g/?q=1"));
    assert!(project.traces().is_empty());
}

#[test]
fn nothing_outside_the_site_is_served_and_no_other_name_is_answered() {
    let project =
        with_files(&[("runbook.toml", ""), ("content/index.md", ""), ("content/.key", ""), ("content/a.txt", "")]);
    let server = Server::start(&project);
    for path in
        ["/../runbook.toml", "/%2e%2e/runbook.toml", "/runbook.toml", "/.key", "/index.md", "/assets/../page.html"]
    {
        assert_eq!(server.status(path), 404, "{path}");
    }
    assert_eq!(server.request("/", "docs.example.org").0, 403);

    assert_eq!(server.status("/a.txt"), 200);
    fs::write(project.outside.join("key"), "").unwrap();
    fs::remove_file(project.root.join("content/a.txt")).unwrap();
    std::os::unix::fs::symlink(project.outside.join("key"), project.root.join("content/a.txt")).unwrap();
    assert_eq!(server.status("/a.txt"), 404);
}

#[test]
fn titles_new_pages_and_removals_reach_the_other_pages() {
    let project = with_files(&[("content/index.md", ""), ("content/x/a.md", "# First")]);
    let server = Server::start(&project);
    project.write("content/x/.a.md.tmp", "# Saved by renaming");
    fs::rename(project.root.join("content/x/.a.md.tmp"), project.root.join("content/x/a.md")).unwrap();
    server.comes_to_show("/", "Saved by renaming");
    project.write("runbooks/deep/g.md", "# Newcomer");
    server.comes_to_show("/", "Newcomer");

    fs::remove_dir_all(project.root.join("content/x")).unwrap();
    project.write("content/x/b.md", "# Replacement");
    server.comes_to_show("/", "Replacement");
    assert_eq!(server.status("/x/a/"), 404);
    project.write("content/x/b.md", "# Still watched");
    server.comes_to_show("/", "Still watched");
}

#[test]
fn broken_settings_are_shown_and_the_server_lives_on() {
    let project = with_files(&[("content/index.md", "Back again.")]);
    let server = Server::start(&project);
    project.write("runbook.toml", "\ntitel = 'x'");
    server.comes_to_show("/", "runbook.toml:2");
    assert_eq!(server.status("/"), 500);
    project.write("runbook.toml", "title = 'x'");
    server.comes_to_show("/", "Back again.");
}

#[test]
fn a_change_to_an_included_file_is_announced_to_browsers() {
    let project = with_files(&[
        ("mkdocs.yml", "site_name: S\nmarkdown_extensions: [pymdownx.snippets]"),
        ("docs/index.md", "--8<-- \"parts/deep/a.txt\""),
        ("parts/deep/a.txt", "Old."),
    ]);
    let server = Server::start(&project);
    let version = || found(r#"data-version="(\d+)"#, &server.request("/", "localhost").2);
    let before = version();
    project.write("parts/deep/a.txt", "New.");
    eventually("a new version", || version() != before);
    server.comes_to_show("/", "New.");
}

#[test]
fn a_port_in_use_is_named() {
    let project = Project::new();
    let server = Server::start(&project);
    let port = server.address.rsplit(':').next().unwrap();
    project
        .run(&["serve", "--port", port])
        .exits(2)
        .says(&format!("cannot listen on 127.0.0.1 port {port}"))
        .says("--port 0");
}

//! `audit --links`, against private servers on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::project::{GUIDE, Project, Ran};
use crate::{NONE, findings};

const CACHE: &str = ".runbook/audits/local/links.json";

/// When it came, and its lines.
type Request = (Instant, Vec<String>);

struct Server {
    url: String,
    /// Each request's time, and its lines.
    log: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    /// `answer` gets the method, the path and the number of earlier requests. It gives the status and any headers.
    fn on(address: &str, answer: impl Fn(&str, &str, usize) -> String + Send + 'static) -> Self {
        let listener = TcpListener::bind((address, 0)).unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), log: Arc::default() };
        let log = server.log.clone();
        std::thread::spawn(move || {
            for (earlier, mut stream) in listener.incoming().flatten().enumerate() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                let lines = Vec::from_iter(lines);
                let words = Vec::from_iter(lines[0].split(' '));
                let head = answer(words[0], words[1], earlier);
                log.lock().unwrap().push((Instant::now(), lines));
                write!(stream, "HTTP/1.1 {head}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").unwrap();
            }
        });
        server
    }

    /// A path such as `/404` gets that status, and `/301/REST` a redirect to `/REST`.
    fn plain() -> Self {
        Self::on("127.0.0.1", |_, path, _| match path[1..].split_once('/') {
            Some((status, rest)) => format!("{status} X\r\nLocation: /{rest}"),
            None => format!("{} X", &path[1..4]),
        })
    }

    fn requests(&self) -> Vec<String> {
        self.log.lock().unwrap().iter().map(|(_, lines)| lines[0].replace(" HTTP/1.1", "")).collect()
    }

    fn gaps(&self) -> Vec<Duration> {
        self.log.lock().unwrap().windows(2).map(|pair| pair[1].0 - pair[0].0).collect()
    }
}

/// A page with one link to a line. `settings` come after those that make two runs count as two nights.
fn project(urls: &[String], settings: &str) -> Project {
    let project = Project::new();
    let usual = ["private_hosts = ['127.0.0.1']", "dead_after = '1ms'", "pause = '1ms'"];
    let usual = usual.into_iter().filter(|line| !settings.contains(line.split(' ').next().unwrap()));
    project.write("runbook.toml", format!("[links]\n{}\n{settings}\n", Vec::from_iter(usual).join("\n")));
    project.write(GUIDE, urls.iter().map(|url| format!("[a]({url})\n")).collect::<String>());
    project
}

fn at(server: &Server, paths: &str) -> Vec<String> {
    paths.split(' ').map(|path| format!("{}/{path}", server.url)).collect()
}

fn night(project: &Project) -> Ran {
    project.report(&["audit", "--links"])
}

#[test]
fn a_dead_link_is_reported_on_the_second_night_and_a_closed_one_never() {
    let server = Server::plain();
    let project = project(&at(&server, "200 404 410 401 403 302/200"), "");
    assert_eq!(findings(&night(&project)), NONE);
    assert_eq!(
        findings(night(&project).exits(0).says("is dead: the server answers 404")),
        ["2 dead-link?", "3 dead-link?"]
    );
    let stored = project.read(CACHE);
    night(&project);
    assert_eq!(project.read(CACHE), stored);
}

#[test]
fn two_runs_in_one_night_report_nothing_and_an_audit_without_the_option_asks_nothing() {
    let server = Server::plain();
    let project = project(&at(&server, "200 404"), "dead_after = '12h'");
    project.report(&["audit"]);
    assert_eq!(server.requests(), NONE);
    assert_eq!([findings(&night(&project)), findings(&night(&project))], [NONE; 2]);
}

#[test]
fn fix_writes_a_permanent_redirect_in_every_format_with_no_request() {
    let server = Server::plain();
    let project = project(&[], "");
    let pages = |new: &str| {
        let url = format!("{}/{new}", server.url);
        [
            ("runbooks/g.md", format!("[a]({url}#part), <{url}>, {url}. `{}/301/200(a)`\n", server.url)),
            ("runbooks/h.rst", format!("`a <{url}#part>`_\n\n.. _b: {url}\n")),
            ("runbooks/i.mdx", format!("<a href=\"{url}\">a</a> [b]({}/302/200)\n", server.url)),
        ]
    };
    pages("301/308/200(a)").iter().for_each(|(path, text)| project.write(path, text));
    assert_eq!(findings(&night(&project)).iter().filter(|found| found.ends_with("moved-link?")).count(), 6);
    let asked = server.requests();
    assert_eq!(findings(&project.report(&["check"])), NONE);
    project.report(&["check", "--fix"]).exits(0);
    pages("200%28a%29").iter().for_each(|(path, text)| assert_eq!(&project.read(path), text));
    assert_eq!(server.requests(), asked);
}

#[test]
fn a_host_gets_head_then_get_with_a_pause_and_the_rest_that_it_asks_for() {
    let answers = ["405 X", "200 X", "429 X\r\nRetry-After: 1", "200 X", "429 X"];
    let server = Server::on("127.0.0.1", move |_, _, earlier| answers[earlier].to_owned());
    let project = project(&at(&server, "a a#again b c d"), "pause = '200ms'");
    assert_eq!(findings(&night(&project)), NONE);
    assert_eq!(server.requests(), ["HEAD /a", "GET /a", "HEAD /b", "HEAD /b", "HEAD /c"]);
    let gaps = server.gaps();
    assert!(gaps.iter().all(|gap| gap.as_millis() >= 200) && gaps[2].as_secs() >= 1, "{gaps:?}");
    assert!(server.log.lock().unwrap()[0].1.iter().any(|line| line.starts_with("User-Agent: runbook/")));
}

#[test]
fn a_private_host_is_asked_only_if_the_settings_name_it_and_never_with_credentials() {
    let other = Server::on("127.0.0.2", |_, _, _| "200 X".to_owned());
    let target = other.url.clone();
    let server = Server::on("127.0.0.1", move |_, _, _| format!("301 X\r\nLocation: {target}/behind"));
    let with_password = server.url.replace("//", "//me:secret@");
    let urls = [at(&server, "away ignored"), at(&other, "direct"), vec![with_password]].concat();
    assert_eq!(findings(&night(&project(&urls, "private_hosts = []"))), NONE);
    assert_eq!(server.requests(), NONE);
    assert_eq!(findings(&night(&project(&urls, &format!("ignore = ['{}/ign']", server.url)))), NONE);
    assert_eq!([server.requests(), other.requests()], [vec!["HEAD /away"], vec![]]);
}

#[test]
fn a_failure_counts_only_while_another_link_works() {
    let is_up = Arc::new(Mutex::new(true));
    let switch = is_up.clone();
    // A proxy that has lost its way out answers every request with an error of its own.
    let server = Server::on("127.0.0.1", move |_, path, _| {
        if path == "/good" && *switch.lock().unwrap() { "200 X" } else { "502 X" }.to_owned()
    });
    let project = project(&at(&server, "good bad"), "recheck_days = 1000000");
    night(&project);
    let stored = project.read(CACHE);
    *is_up.lock().unwrap() = false;
    assert_eq!((findings(&night(&project)), project.read(CACHE)), (vec![], stored));
    *is_up.lock().unwrap() = true;
    assert_eq!(findings(&night(&project)), ["2 dead-link?"]);
}

#[test]
fn links_that_hold_are_not_asked_for_every_night() {
    let server = Server::plain();
    let project = project(&at(&server, "200a 200b 200c"), "recheck_days = 1000000");
    night(&project);
    night(&project);
    // The last one only shows that there is a network.
    assert_eq!(server.requests(), ["HEAD /200a", "HEAD /200b", "HEAD /200c", "HEAD /200a"]);
}

#[test]
fn a_damaged_cache_is_written_anew_and_a_bad_setting_is_an_error() {
    let server = Server::plain();
    let damaged = project(&at(&server, "200"), "");
    damaged.write(CACHE, "<<<<<<< HEAD");
    night(&damaged).says("links.json is damaged");
    assert!(damaged.read(CACHE).contains("/200\": \"holds\""));
    project(&[], "private_hosts = ['https://a.org/']")
        .run(&["check"])
        .exits(2)
        .says("is no host")
        .says("runbook.toml:4");
}

#[test]
fn a_name_is_looked_up_and_a_host_that_takes_no_connection_is_dead_only_with_a_network() {
    // The port is this test's own, and nothing listens on it.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let refused = format!("http://{}/", closed.local_addr().unwrap());
    let offline = project(std::slice::from_ref(&refused), "");
    assert_eq!([findings(&night(&offline)), findings(&night(&offline))], [NONE; 2]);

    let server = Server::plain();
    let by_name = format!("{}/200", server.url.replace("127.0.0.1", "localhost"));
    let online = project(&[refused, by_name], "private_hosts = ['127.0.0.1', 'localhost']");
    night(&online);
    assert_eq!(findings(night(&online).says("127.0.0.1 takes no connection")), ["1 dead-link?"]);
}

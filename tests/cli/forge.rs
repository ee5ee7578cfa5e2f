//! A stand-in for GitHub and GitLab on loopback, written from the documentation of their REST APIs.
//!
//! It knows issues, comments and pull requests, and refuses what the real ones refuse: a wrong token, a wrong method,
//! a missing field, a field of the wrong type. As GitLab it also serves the project's `origin`, by git's own program.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use base64::Engine;
use serde_json::{Value, json};

use crate::project::Project;

pub const TOKEN: &str = "token-of-the-test";

pub struct Forge(Arc<Mutex<Service>>);

#[derive(Default)]
struct Service {
    is_gitlab: bool,
    /// The directory that holds `origin`.
    top: PathBuf,
    /// Issues and pull requests share their numbers.
    issues: Vec<Value>,
    events: Vec<String>,
}

struct Request {
    method: String,
    path: String,
    query: String,
    headers: HashMap<String, String>,
    body: Vec<u8>,
}

impl Forge {
    /// Gives the project the variables of a job in GitHub Actions.
    pub fn github(project: &mut Project) -> Self {
        let (forge, url) = Self::start(project, false);
        for (name, value) in
            [("GITHUB_API_URL", url.as_str()), ("GITHUB_REPOSITORY", "centre/docs"), ("GITHUB_REF_NAME", "main")]
        {
            project.set(name, value);
        }
        forge
    }

    pub fn gitlab(project: &mut Project) -> Self {
        let (forge, url) = Self::start(project, true);
        let (api, home) = (format!("{url}/api/v4"), format!("{url}/origin"));
        for (name, value) in
            [("GITLAB_CI", "true"), ("CI_API_V4_URL", &api), ("CI_PROJECT_ID", "42"), ("CI_PROJECT_URL", &home)]
        {
            project.set(name, value);
        }
        forge
    }

    fn start(project: &mut Project, is_gitlab: bool) -> (Self, String) {
        project.set("RUNBOOK_TOKEN", TOKEN);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let top = project.root.parent().unwrap().to_owned();
        let service = Arc::new(Mutex::new(Service { is_gitlab, top, ..Service::default() }));
        let served = Arc::clone(&service);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (status, rest) = served.lock().unwrap().answer(&Request::read(&stream));
                let head = format!("HTTP/1.1 {status} Status\r\nConnection: close\r\n");
                let _ = stream.write_all(&[head.as_bytes(), &rest].concat());
            }
        });
        (Self(service), url)
    }

    /// What has happened since the last call.
    pub fn events(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap().events)
    }

    pub fn text_of_issue(&self, number: usize) -> String {
        self.0.lock().unwrap().issues[number - 1]["body"].as_str().unwrap().to_owned()
    }
}

impl Request {
    fn read(stream: &TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let head: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let headers = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = headers.map(|(name, value)| (name.to_lowercase(), value.to_owned())).collect();
        let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
        reader.read_exact(&mut body).unwrap();
        let words: Vec<&str> = head[0].split(' ').collect();
        let (path, query) = words[1].split_once('?').unwrap_or((words[1], ""));
        Self { method: words[0].into(), path: path.into(), query: query.into(), headers, body }
    }

    fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    fn parameter(&self, name: &str) -> String {
        let value = self.query.split('&').find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        percent_encoding::percent_decode_str(value.unwrap_or_default()).decode_utf8().unwrap().into_owned()
    }
}

impl Service {
    /// The status, and the rest of the reply after the first headers.
    fn answer(&mut self, request: &Request) -> (u16, Vec<u8>) {
        if let Some(path) = request.path.strip_prefix("/origin.git") {
            return self.git(request, path);
        }
        let (prefix, is_known) = match self.is_gitlab {
            true => ("/api/v4/projects/42/", request.header("private-token") == TOKEN),
            false => ("/repos/centre/docs/", request.header("authorization") == format!("Bearer {TOKEN}")),
        };
        let is_json = request.header("content-type") == "application/json";
        let body = serde_json::from_slice(&request.body).ok().filter(|_| is_json).unwrap_or_default();
        let (status, reply) = match request.path.strip_prefix(prefix) {
            _ if !is_known || request.header("user-agent").is_empty() => (401, json!({"message": "Bad credentials"})),
            path => self
                .api(request, path.unwrap_or_default(), &body)
                .unwrap_or((422, json!({"message": "Validation Failed"}))),
        };
        (status, format!("Content-Type: application/json\r\n\r\n{reply}").into_bytes())
    }

    fn api(&mut self, request: &Request, path: &str, body: &Value) -> Option<(u16, Value)> {
        let (text, open, edit, comments) = if self.is_gitlab {
            ("description", "opened", "PUT", "notes")
        } else {
            ("body", "open", "PATCH", "comments")
        };
        let (next, parts) = (self.issues.len() + 1, Vec::from_iter(path.split('/')));
        let list = |field: &str, wanted: Value| {
            let found = self
                .issues
                .iter()
                .filter(|issue| issue["state"] == request.parameter("state") && issue[field] == wanted);
            Some((200, found.cloned().collect()))
        };
        let (event, reply) = match (request.method.as_str(), &parts[..]) {
            ("GET", ["issues"]) => return list("labels", json!([request.parameter("labels")])),
            ("GET", ["pulls"]) => return list("head", json!({"label": request.parameter("head")})),
            ("POST", ["issues"]) => {
                let title = body["title"].as_str().filter(|title| (1..256).contains(&title.len()))?;
                let labels =
                    if self.is_gitlab { json!([body["labels"].as_str()?]) } else { json!(body["labels"].as_array()?) };
                // `id` is unique in the whole service, and is not what a URL takes.
                let number = if self.is_gitlab { "iid" } else { "number" };
                self.issues.push(json!({"id": 9000 + next, number: next, "state": open, "labels": labels, text: body[text].as_str()?}));
                (format!("opened {next}: {title}"), (201, self.issues[next - 1].clone()))
            }
            ("POST", ["pulls"]) if body["base"] == "main" && body["title"].is_string() => {
                let head = body["head"].as_str()?;
                self.issues.push(json!({"number": next, "state": open, "head": {"label": format!("centre:{head}")}}));
                (format!("opened the pull request of {head}"), (201, self.issues[next - 1].clone()))
            }
            ("PATCH", ["pulls", number]) => (format!("edited pull request {number}"), (200, json!({}))),
            ("POST", ["issues", number, last]) if *last == comments => {
                (format!("commented on {number}: {}", body["body"].as_str()?), (201, json!({"id": 1})))
            }
            (method, ["issues", number]) if method == edit => {
                let closes = if self.is_gitlab { body["state_event"] == "close" } else { body["state"] == "closed" };
                let issue = self.issues.get_mut(number.parse::<usize>().ok()? - 1)?;
                if closes {
                    issue["state"] = json!("closed");
                    (format!("closed {number}"), (200, issue.clone()))
                } else {
                    issue[text] = json!(body[text].as_str()?);
                    (format!("edited {number}: {}", body["title"].as_str()?), (200, issue.clone()))
                }
            }
            _ => return Some((404, json!({"message": "Not Found"}))),
        };
        self.events.push(event);
        Some(reply)
    }

    /// A job's token may read the repository, and only the project's token may write to it.
    fn git(&self, request: &Request, path: &str) -> (u16, Vec<u8>) {
        let login = request.header("authorization").trim_start_matches("Basic ");
        let login = String::from_utf8(base64::engine::general_purpose::STANDARD.decode(login).unwrap()).unwrap();
        if login != "gitlab-ci-token:job-token" && !login.ends_with(&format!(":{TOKEN}")) {
            return (401, b"WWW-Authenticate: Basic realm=\"GitLab\"\r\n\r\n".to_vec());
        }
        if format!("{path}{}", request.query).contains("receive-pack") && !login.ends_with(&format!(":{TOKEN}")) {
            return (403, b"\r\n".to_vec());
        }
        let mut backend = Command::new("git");
        backend.arg("http-backend").env("GIT_PROJECT_ROOT", &self.top).env("PATH_INFO", format!("/origin{path}"));
        backend.envs([("GIT_HTTP_EXPORT_ALL", "1"), ("REMOTE_USER", "runbook"), ("REQUEST_METHOD", &request.method)]);
        backend.envs([("QUERY_STRING", request.query.as_str()), ("CONTENT_TYPE", request.header("content-type"))]);
        backend.env("HTTP_CONTENT_ENCODING", request.header("content-encoding"));
        let mut child = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(&request.body).unwrap();
        (200, child.wait_with_output().unwrap().stdout)
    }
}

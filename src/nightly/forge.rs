//! Issues and pull requests, through the REST APIs of GitHub and GitLab.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::http::{self, Reply};
use super::token::Token;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};

/// Every issue has this label. Only a member of the project can set one, so nobody else's issue is taken for ours.
const LABEL: &str = "runbook";
const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 20;

pub struct Forge {
    is_gitlab: bool,
    /// The repository's or project's address in the API.
    url: String,
    token: String,
}

impl Forge {
    /// The one that the settings name, or else the one whose CI is running this. There is no default host.
    pub fn find(config: &Config, source: &Token) -> Result<Option<Self>> {
        let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.trim().is_empty());
        let of_ci = |api, kind, project| Some(format!("{}/{kind}/{}", variable(api)?, variable(project)?));
        let (settings, token) = (&config.settings.nightly, source.read()?);
        let (is_gitlab, url) = match (&settings.github, &settings.gitlab) {
            (Some(_), Some(_)) => {
                return Err(Diagnostic::error("[nightly] has both `github` and `gitlab`").help("keep one"));
            }
            (Some(url), None) => (false, Some(url.clone())),
            (None, Some(url)) => (true, Some(url.clone())),
            (None, None) if token.is_none() => return Ok(None),
            (None, None) if variable("GITLAB_CI").is_some() => {
                (true, of_ci("CI_API_V4_URL", "projects", "CI_PROJECT_ID"))
            }
            (None, None) => (false, of_ci("GITHUB_API_URL", "repos", "GITHUB_REPOSITORY")),
        };
        let Some(url) = url else { return Ok(None) };
        let token = token.ok_or_else(|| source.missing(&url))?;
        Ok(Some(Self { is_gitlab, url: url.trim_end_matches('/').to_owned(), token }))
    }

    /// The number and the text of each of runbook's open issues.
    pub(super) fn open_issues(&self) -> Result<Vec<(u64, String)>> {
        let (state, mut issues) = (self.either("open", "opened"), Vec::new());
        for page in 1..=MOST_PAGES {
            let listed = self.list(&format!("issues?state={state}&labels={LABEL}&per_page={PAGE_SIZE}&page={page}"))?;
            // GitHub lists pull requests as issues too.
            for issue in listed.iter().filter(|issue| issue.get("pull_request").is_none()) {
                issues.push((self.number(issue)?, issue[self.text_field()].as_str().unwrap_or_default().to_owned()));
            }
            if listed.len() < PAGE_SIZE {
                break;
            }
        }
        Ok(issues)
    }

    pub(super) fn open_issue(&self, title: &str, text: &str) -> Result<u64> {
        let labels = self.either(json!([LABEL]), json!(LABEL));
        self.number(&self.call(
            "POST",
            "issues",
            Some(json!({"title": title, self.text_field(): text, "labels": labels})),
        )?)
    }

    pub(super) fn edit_issue(&self, number: u64, title: &str, text: &str) -> Result<()> {
        self.change(
            self.either("PATCH", "PUT"),
            &format!("issues/{number}"),
            json!({"title": title, self.text_field(): text}),
        )
    }

    pub(super) fn close_issue(&self, number: u64) -> Result<()> {
        let closing =
            self.either(json!({"state": "closed", "state_reason": "completed"}), json!({"state_event": "close"}));
        self.change(self.either("PATCH", "PUT"), &format!("issues/{number}"), closing)
    }

    pub(super) fn comment(&self, number: u64, text: &str) -> Result<()> {
        self.change("POST", &format!("issues/{number}/{}", self.either("comments", "notes")), json!({"body": text}))
    }

    /// Opens or updates the pull request for a cluster's branch. On GitLab, the push itself has asked for one.
    pub fn offer_review(&self, cluster: &str, base: &str, summary: &str) -> Result<()> {
        if self.is_gitlab {
            return Ok(());
        }
        let (owner, branch) = (self.url.rsplit('/').nth(1).unwrap_or_default(), format!("runbook/{cluster}"));
        let request = json!({"title": format!("Update the guides' output on {cluster}"), "head": branch, "base": base, "body": summary});
        match self
            .list(&format!("pulls?state=open&head={owner}:{}", utf8_percent_encode(&branch, NON_ALPHANUMERIC)))?
            .first()
        {
            Some(open) => self.change("PATCH", &format!("pulls/{}", self.number(open)?), json!({"body": summary})),
            None => self.call("POST", "pulls", Some(request)).map(drop),
        }
    }

    fn either<T>(&self, github: T, gitlab: T) -> T {
        if self.is_gitlab { gitlab } else { github }
    }

    fn text_field(&self) -> &'static str {
        self.either("body", "description")
    }

    fn number(&self, issue: &Value) -> Result<u64> {
        issue[self.either("number", "iid")].as_u64().ok_or_else(|| self.unreadable("has no number"))
    }

    fn list(&self, path: &str) -> Result<Vec<Value>> {
        serde_json::from_value(self.call("GET", path, None)?).map_err(|_| self.unreadable("is no list"))
    }

    /// An issue that someone has deleted or moved needs no change. A bad token looks the same, but is found out earlier,
    /// when the open issues are listed.
    fn change(&self, method: &str, path: &str, body: Value) -> Result<()> {
        let reply = self.send(method, path, Some(body))?;
        if [301, 307, 404, 410].contains(&reply.status) { Ok(()) } else { self.read(method, path, &reply).map(drop) }
    }

    fn call(&self, method: &str, path: &str, body: Option<Value>) -> Result<Value> {
        self.read(method, path, &self.send(method, path, body)?)
    }

    fn send(&self, method: &str, path: &str, body: Option<Value>) -> Result<Reply> {
        let headers = self.either(
            vec![format!("Authorization: Bearer {}", self.token), "Accept: application/vnd.github+json".to_owned()],
            vec![format!("PRIVATE-TOKEN: {}", self.token)],
        );
        http::request(method, &format!("{}/{path}", self.url), &headers, body.as_ref())
    }

    fn read(&self, method: &str, path: &str, reply: &Reply) -> Result<Value> {
        if (200..300).contains(&reply.status) {
            return serde_json::from_str(&reply.body).map_err(|_| self.unreadable("is not JSON"));
        }
        let said: String = reply.body.trim().chars().take(200).collect();
        let error =
            Diagnostic::error(format!("{method} {}/{path} was answered with {}: {said}", self.url, reply.status));
        Err(if reply.status < 500 { error.help("check the address, and what the token may do") } else { error })
    }

    fn unreadable(&self, fault: &str) -> Diagnostic {
        Diagnostic::error(format!("the reply from {} {fault}", self.url))
    }
}

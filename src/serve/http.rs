//! Turns HTTP requests into responses.

use std::convert::Infallible;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, HOST, X_CONTENT_TYPE_OPTIONS};
use axum::http::{StatusCode, Uri};
use axum::middleware::{self, Next};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::WatchStream;

use super::host::Hosts;
use super::live::LiveSite;
use crate::diagnostic::Diagnostic;
use crate::render::escaped;
use crate::site::Answer;

/// This URL cannot collide with a file of the site, because no such file's name starts with a dot.
const EVENTS: &str = "/.runbook/events";
const RELOAD: &str = include_str!("reload.js");
const HTML: &str = "text/html; charset=utf-8";

pub fn router(site: Arc<LiveSite>, hosts: Hosts) -> Router {
    let pages = Router::new().route(EVENTS, get(events)).fallback(get(answer)).with_state(site);
    pages.layer(middleware::from_fn_with_state(Arc::new(hosts), check_host))
}

async fn check_host(State(hosts): State<Arc<Hosts>>, request: Request, next: Next) -> Response {
    if request.headers().get(HOST).and_then(|host| host.to_str().ok()).is_some_and(|host| hosts.allow(host)) {
        return next.run(request).await;
    }
    let message = "This server does not answer to that name. Use its address, or start it with `--host NAME`.\n";
    (StatusCode::FORBIDDEN, message).into_response()
}

async fn events(State(site): State<Arc<LiveSite>>) -> impl IntoResponse {
    let event = |version: i64| Ok::<_, Infallible>(Event::default().data(version.to_string()));
    Sse::new(WatchStream::new(site.version.subscribe()).map(event)).keep_alive(KeepAlive::default())
}

async fn answer(State(site): State<Arc<LiveSite>>, uri: Uri) -> Response {
    let response = tokio::task::spawn_blocking(move || respond(&site, &uri)).await;
    response.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn respond(site: &LiveSite, uri: &Uri) -> Response {
    // The version is read first, so that a change while the page is rendered makes the browser ask again.
    let version = *site.version.borrow();
    let page = |status, mut html: Vec<u8>| {
        let script = format!("<script data-version=\"{version}\" data-events=\"{EVENTS}\">{RELOAD}</script>\n");
        let end = memchr::memmem::rfind(&html, b"</body>").unwrap_or(html.len());
        html.splice(end..end, script.into_bytes());
        reply(status, HTML, html)
    };
    let failure = |error: Diagnostic| page(StatusCode::INTERNAL_SERVER_ERROR, error_page(&error).into_bytes());
    match site.answer(uri.path()) {
        Ok(Answer::Page(html, _)) => page(StatusCode::OK, html),
        Ok(Answer::NotFound(html)) => page(StatusCode::NOT_FOUND, html),
        Ok(Answer::Content(content)) => reply(StatusCode::OK, &media_type(uri.path()), content),
        Ok(Answer::File(file)) => match std::fs::read(&file) {
            Ok(content) => reply(StatusCode::OK, &media_type(&file.to_string_lossy()), content),
            Err(cause) => failure(Diagnostic::io("read", uri.path(), &cause)),
        },
        Ok(Answer::Directory) => {
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            Redirect::temporary(&format!("{}/{query}", uri.path())).into_response()
        }
        Err(error) => failure(error),
    }
}

fn reply(status: StatusCode, media_type: &str, body: Vec<u8>) -> Response {
    let headers = [(CONTENT_TYPE, media_type), (CACHE_CONTROL, "no-cache"), (X_CONTENT_TYPE_OPTIONS, "nosniff")];
    (status, headers, body).into_response()
}

fn media_type(path: &str) -> String {
    let guess = mime_guess::from_path(path).first_or_octet_stream();
    if guess.type_() == "text" { format!("{guess}; charset=utf-8") } else { guess.to_string() }
}

/// Returns a page that shows `error`. It does not use the theme, because the theme may be what is broken.
fn error_page(error: &Diagnostic) -> String {
    include_str!("error.html").replace("{error}", &escaped(&error.to_string()))
}

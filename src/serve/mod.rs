//! The site over HTTP, with live reload.

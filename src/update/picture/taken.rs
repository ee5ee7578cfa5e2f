//! Holds the pictures that a step has made against those of its page.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::coding::{decode, encode};
use super::likeness::look_alike;
use super::look::Look;
use crate::guide::{Form, MOST_STORED_BYTES, Options, Picture, Step};
use crate::update::rewrite::{Content, Rewrite};

/// What an attempt knows of its pictures. The keys are indexes of the step's targets.
#[derive(Default)]
pub struct Pictures {
    pub before: HashMap<usize, Look>,
    /// Where the shell was when the step's commands ended. Later steps may move on before its jobs end.
    pub directory: Option<String>,
    /// The error is why the step fails.
    pub taken: HashMap<usize, Result<Taken, String>>,
}

pub struct Taken {
    content: Vec<u8>,
    agrees: bool,
}

impl Taken {
    /// The error completes a sentence about the file.
    pub fn of(made: &[u8], picture: &Picture, options: &Options) -> Result<Self, String> {
        let pixels = decode(made)?;
        let content = encode(&pixels, picture.is_jpeg)?;
        if content.len() as u64 > MOST_STORED_BYTES {
            return Err(format!("is over the limit of {} MiB once it is written anew", MOST_STORED_BYTES >> 20));
        }
        let agrees = |stored: Vec<u8>| {
            // A JPEG changes a little when it is written, so both sides are compared as the page would have them.
            let both = || decode(&stored).ok().zip(decode(&content).ok());
            stored == content
                || both().is_some_and(|(old, new)| match options.exact {
                    true => old == new,
                    false => options.sample || look_alike(&old, &new),
                })
        };
        Ok(Self { agrees: picture.stored().is_some_and(agrees), content })
    }
}

impl Pictures {
    /// What `--update` would write for the step's pictures. If its table is new, so are they, or the two would disagree.
    pub fn rewrites(&self, step: &Step, has_new_table: bool) -> Result<Vec<Rewrite>, String> {
        let mut rewrites = Vec::new();
        for (index, target) in step.targets.iter().enumerate() {
            let Form::Picture(picture) = &target.form else { continue };
            let taken =
                self.taken.get(&index).ok_or_else(|| format!("the picture `{}` was not taken", picture.made))?;
            let Taken { content, agrees } = taken.as_ref()?;
            let (shown, live) = (target.lines(), vec![picture.line(&Picture::digest_of(content))]);
            if shown != live && (has_new_table || !agrees) {
                let target = Some((index, Content::Picture(BASE64_STANDARD.encode(content))));
                rewrites.push(Rewrite { shown, live, target, ..Rewrite::default() });
            }
        }
        Ok(rewrites)
    }
}

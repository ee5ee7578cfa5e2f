//! The files and the edits that put a run's pictures on its page.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::atomic;
use crate::diagnostic::{Diagnostic, Result};
use crate::guide::{Form, Guide, Step};
use crate::page::{Edit, Source};
use crate::update::rewrite::{Content, Rewrite};

pub struct NewPicture<'a> {
    step: &'a Step,
    /// Among the step's targets.
    index: usize,
    name: String,
    path: PathBuf,
    content: Vec<u8>,
    pub edits: Vec<Edit>,
}

/// `rewrites` are about steps of `guide`.
pub fn plan<'a>(source: &Source, guide: &Guide, rewrites: &[(&'a Step, &Rewrite)]) -> Result<Vec<NewPicture<'a>>> {
    let targets = guide.steps.iter().flat_map(|step| &step.targets);
    let mut taken: HashSet<String> = targets.filter_map(|target| target.picture()?.file.clone()).collect();
    let mut pictures = Vec::new();
    for (step, rewrite) in rewrites {
        let Some((index, Content::Picture(encoded))) = &rewrite.target else { continue };
        let target = &step.targets[*index];
        let Form::Picture(picture) = &target.form else { continue };
        let refusal = |cause: &str| {
            Diagnostic::error(format!("cannot write this picture: {cause}")).at(source.place(target.directive.clone()))
        };
        let found = |name: &str| fs::symlink_metadata(picture.directory.join(name)).ok();
        let is_free = |name: &String| found(name).is_none() && taken.insert(name.clone());
        let name =
            picture.file.clone().or_else(|| picture.names_beside(&source.path).find(is_free)).unwrap_or_default();
        if found(&name).is_some_and(|file| !file.is_file()) {
            return Err(refusal(&format!("{name} is a symbolic link or a directory")).help("remove it"));
        }
        pictures.push(NewPicture {
            step,
            index: *index,
            content: BASE64_STANDARD.decode(encoded).map_err(|cause| refusal(&cause.to_string()))?,
            edits: target.below.image_edits(source, &name, &picture.alt),
            path: picture.directory.join(&name),
            name,
        });
    }
    Ok(pictures)
}

impl NewPicture<'_> {
    /// Whether the edited page has this file below its directive.
    pub fn is_shown_in(&self, after: &Guide) -> bool {
        let step = after.steps.iter().find(|step| step.hash == self.step.hash);
        step.and_then(|step| step.targets.get(self.index)?.picture()?.file.as_ref()) == Some(&self.name)
    }

    pub fn write(&self) -> Result<()> {
        atomic::write(&self.path, &self.content).map_err(|cause| Diagnostic::io("write", &self.name, &cause))
    }
}

//! Which commands open or leave an interactive shell.

use crate::bash::launchers::{is_shell, passes_terminal};
use crate::bash::word::has_flag;
use crate::bash::{Line, Simple};
use crate::names::last_part;
use crate::scheduler::words::interactive_commands;

pub fn move_of(simple: &Simple, shells: &[String]) -> Move {
    let words = simple.words();
    match words[..] {
        _ if simple.nested || simple.fed => Move::Stays,
        // In `cd build || exit` the shell is meant to stay.
        ["exit" | "logout", ..] if simple.is_fallback => Move::Stays,
        ["exit" | "logout", ..] => Move::Leaves,
        ["exec", "-l", ref rest @ ..] | ["exec", ref rest @ ..] if opens(rest, shells) => Move::Replaces,
        _ if opens(&words, shells) => Move::Opens,
        _ => Move::Stays,
    }
}

fn opens(words: &[&str], shells: &[String]) -> bool {
    let Some((first, arguments)) = words.split_first().filter(|_| !asks_for_help(words)) else { return false };
    let is_sites_own = |shell: &String| {
        let mut own = shell.split_whitespace();
        own.next().is_some_and(|program| last_part(program) == last_part(first))
            && arguments.starts_with(&own.collect::<Vec<_>>())
    };
    let ends_in_a_shell = || (1..words.len()).any(|start| is_bare_shell(&words[start..]));
    match last_part(first) {
        _ if shells.iter().any(is_sites_own) || is_bare_shell(words) => true,
        _ if interactive_commands(words).any(|command| command.is_empty() || opens(command, shells)) => true,
        "ssh" => ssh_opens(arguments, shells),
        "apptainer" | "singularity" if arguments.iter().find(|word| !word.starts_with('-')) == Some(&"shell") => true,
        "su" => !arguments.contains(&"-c"),
        "newgrp" => true,
        "sudo" if arguments.last().is_some_and(|last| ["-i", "-s"].contains(last)) => true,
        program => passes_terminal(program) && ends_in_a_shell(),
    }
}

/// True if the words start a shell without a script and without `-c`.
fn is_bare_shell(words: &[&str]) -> bool {
    let mut arguments = words.iter();
    if !arguments.next().is_some_and(|first| is_shell(last_part(first))) {
        return false;
    }
    while let Some(word) = arguments.next() {
        if ["--rcfile", "--init-file", "-o", "-O"].contains(word) {
            arguments.next();
        } else if !word.starts_with('-') || has_flag(word, 'c') {
            return false;
        }
    }
    true
}

fn ssh_opens(arguments: &[&str], shells: &[String]) -> bool {
    let (mut flags, mut has_host) = (String::new(), false);
    let mut words = arguments.iter();
    while let Some(word) = words.as_slice().first().filter(|word| word.starts_with('-') || !has_host) {
        words.next();
        has_host |= !word.starts_with('-');
        let letters = word.strip_prefix('-').unwrap_or_default();
        let valued = letters.find(|letter| "BbcDEeFIiJLlmOoPpQRSWw".contains(letter));
        flags.push_str(&letters[..valued.map_or(letters.len(), |at| at + 1)]);
        if valued.is_some_and(|at| at + 1 == letters.len()) {
            words.next();
        }
    }
    let remote = words.as_slice().join(" ");
    let remote_opens = || {
        Line::scan(&remote)
            .commands
            .iter()
            .any(|simple| matches!(move_of(simple, shells), Move::Opens | Move::Replaces))
    };
    has_host
        && !flags.contains(|flag| "fGNnOQTVW".contains(flag))
        && (remote.is_empty() || flags.contains('t') && remote_opens())
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Move {
    #[default]
    Stays,
    Opens,
    Replaces,
    Leaves,
}

pub(super) fn asks_for_help(words: &[&str]) -> bool {
    words.iter().any(|word| ["--help", "--usage", "--version"].contains(word))
}

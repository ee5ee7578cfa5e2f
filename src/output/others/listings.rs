//! What is known about the listings in the output of one part of a guide.

use std::collections::HashMap;

use super::own::Item;
use super::reader::Reader;
use super::reading::Reading;

#[derive(Default)]
pub struct Listings {
    pub reader: Reader,
    /// The account's names, also as the page's placeholders have them.
    pub users: Vec<String>,
    /// The key is the number of an attempt, and the index of one of its outputs.
    pub noted: HashMap<(usize, usize), Noted>,
}

#[derive(Default)]
pub struct Noted {
    pub reading: Reading,
    /// The run's processes, just after the command.
    pub processes: Vec<Item>,
    /// How many of the run's jobs there may have been then. A row with the name of a later one is another run's.
    pub jobs: usize,
}

impl Listings {
    pub fn of(&self, attempt: usize, output: usize) -> Option<&Noted> {
        self.noted.get(&(attempt, output))
    }
}

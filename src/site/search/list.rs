//! A list of terms that share one allocation. A build holds hundreds of thousands of them.

#[derive(Default)]
pub struct TermList {
    text: String,
    /// Where each term ends in `text`.
    ends: Vec<u32>,
}

impl TermList {
    /// An empty list with as much room as `other` fills.
    pub fn as_large_as(other: &Self) -> Self {
        Self { text: String::with_capacity(other.text.len()), ends: Vec::with_capacity(other.len()) }
    }

    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Returns the term's index.
    pub fn push(&mut self, term: &str) -> u32 {
        self.text.push_str(term);
        self.ends.push(self.text.len() as u32);
        self.len() as u32 - 1
    }

    pub fn get(&self, index: usize) -> &str {
        &self.text[self.start(index)..self.ends[index] as usize]
    }

    /// The first bytes of a term as one number. Terms sort as these numbers do, unless the numbers are equal.
    pub fn sort_key(&self, index: usize) -> u128 {
        const BYTES: usize = size_of::<u128>();
        let start = self.start(index);
        let (rest, length) = (&self.text.as_bytes()[start..], (self.ends[index] as usize - start).min(BYTES));
        let bytes =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        u128::from_be_bytes(bytes) & !u128::MAX.unbounded_shr(8 * length as u32)
    }

    /// Forgets all terms, and keeps the memory.
    pub fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }

    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before] as usize)
    }
}

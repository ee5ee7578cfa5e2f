//! Searches short texts eight bytes at a time.
//!
//! A build makes millions of searches in pieces of a few dozen bytes. `memchr` is faster on long texts, but here its
//! call costs more than the search, and it takes at most three bytes to look for.

/// A word that has `byte` in each of its eight places.
pub const fn repeated(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// The index of the first byte that is one of the `wanted`.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> Option<usize> {
    find(bytes, |word| {
        let mut marks = 0;
        for byte in wanted {
            marks |= below(word ^ repeated(byte), 1);
        }
        marks
    })
}

/// Marks the first byte of `word` that is below `limit`, by setting its top bit. Later bytes may be marked wrongly.
#[inline(always)]
pub fn below(word: u64, limit: u8) -> u64 {
    word.wrapping_sub(repeated(limit)) & !word & repeated(0x80)
}

/// The index of the first byte that `mark` marks. `mark` takes eight bytes, of which the first is the lowest.
#[inline(always)]
pub fn find(bytes: &[u8], mark: impl Fn(u64) -> u64) -> Option<usize> {
    let first_marked =
        |word| Some(mark(word)).filter(|&marks| marks != 0).map(|marks| marks.trailing_zeros() as usize / 8);
    let mut rest = bytes;
    while let Some((word, later)) = rest.split_first_chunk() {
        if let Some(index) = first_marked(u64::from_le_bytes(*word)) {
            return Some(bytes.len() - rest.len() + index);
        }
        rest = later;
    }
    if let Some(word) = bytes.last_chunk() {
        return first_marked(u64::from_le_bytes(*word)).map(|index| bytes.len() - 8 + index);
    }
    let word = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    first_marked(word).filter(|&index| index < bytes.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::{any, proptest};

    proptest! {
        #[test]
        fn it_finds_what_a_plain_search_finds(bytes in proptest::collection::vec(any::<u8>(), 0..40), wanted: [u8; 12]) {
            assert_eq!(super::find_any(&bytes, wanted), bytes.iter().position(|byte| wanted.contains(byte)));
        }
    }
}

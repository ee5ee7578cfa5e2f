//! Searches and copies short texts sixteen bytes at a time.
//!
//! A build makes millions of searches and copies in pieces of a few dozen bytes. `memchr` and `memcpy` are faster on
//! long texts, but here their calls cost more than the work.

pub use wide::u8x16 as Block;

const WIDTH: usize = size_of::<Block>();

/// Marks the bytes that are among the `wanted`. A marked byte has all bits set, and any other has none.
#[inline(always)]
fn any_of<const N: usize>(block: Block, wanted: [u8; N]) -> Block {
    let mut marks = Block::splat(0);
    for byte in wanted {
        marks |= block.simd_eq(Block::splat(byte));
    }
    marks
}

/// Marks the bytes from `low` to `high`.
#[inline(always)]
pub fn within(block: Block, low: u8, high: u8) -> Block {
    let distance = block - Block::splat(low);
    distance.min(Block::splat(high - low)).simd_eq(distance)
}

/// The index of the first byte that is one of the `wanted`.
#[inline(always)]
pub fn find_any<const N: usize>(bytes: &[u8], wanted: [u8; N]) -> Option<usize> {
    let marks = |block: [u8; WIDTH]| any_of(Block::from_array(block), wanted).to_bitmask();
    let first = |marks: u32| (marks != 0).then(|| marks.trailing_zeros() as usize);
    if let Some(last) = bytes.last_chunk() {
        let mut rest = bytes;
        while let Some((block, later)) = rest.split_first_chunk() {
            if let Some(index) = first(marks(*block)) {
                return Some(bytes.len() - rest.len() + index);
            }
            rest = later;
        }
        return first(marks(*last)).map(|index| bytes.len() - WIDTH + index);
    }
    // A shorter text is read as its start and its end, which overlap.
    let (start, end, half) = if let (Some(start), Some(end)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u64::from_le_bytes(*start), u64::from_le_bytes(*end), 8)
    } else if let (Some(start), Some(end)) = (bytes.first_chunk(), bytes.last_chunk()) {
        (u32::from_le_bytes(*start).into(), u32::from_le_bytes(*end).into(), 4)
    } else {
        return bytes.iter().position(|byte| wanted.iter().any(|wanted| wanted == byte));
    };
    let (both, of_half) = (marks((u128::from(end) << 64 | u128::from(start)).to_le_bytes()), (1 << half) - 1);
    first(both & of_half | (both >> 8 & of_half) << (bytes.len() - half))
}

/// Appends the first `length` bytes of `text` to `out`, but stops before one of the `stops`, which must be ASCII.
/// Returns how many it appended. It is fastest if `text` goes on past `length`.
#[inline(always)]
pub fn copy_until<const N: usize>(text: &str, length: usize, stops: [u8; N], out: &mut String) -> usize {
    let mut done = 0;
    // A copy of a fixed size is one instruction, so this copies a whole block and takes back what was too much.
    while let Some(piece) = text.get(done..done + WIDTH)
        && let Some(block) = piece.as_bytes().first_chunk()
    {
        let marks = any_of(Block::from_array(*block), stops).to_bitmask() | 1 << WIDTH;
        let (taken, start) = ((length - done).min(marks.trailing_zeros() as usize), out.len());
        out.push_str(piece);
        out.truncate(start + taken);
        done += taken;
        if taken < WIDTH {
            return done;
        }
    }
    done + copy_rest(&text[done..length], stops, out)
}

/// Copies the start of `bytes` into `target`, up to one of the `stops`, and returns its length. The rest of `target` may be
/// overwritten too. `target` must be at least as long as `bytes`.
#[inline(always)]
pub fn fill_until<const N: usize>(bytes: &[u8], stops: [u8; N], target: &mut [u8]) -> usize {
    let mut done = 0;
    for (block, copy) in bytes.as_chunks::<WIDTH>().0.iter().zip(target.as_chunks_mut().0) {
        *copy = *block;
        match any_of(Block::from_array(*block), stops).to_bitmask() {
            0 => done += WIDTH,
            marks => return done + marks.trailing_zeros() as usize,
        }
    }
    let end = find_any(&bytes[done..], stops).map_or(bytes.len(), |at| done + at);
    target[done..end].copy_from_slice(&bytes[done..end]);
    end
}

#[inline(never)]
fn copy_rest<const N: usize>(text: &str, stops: [u8; N], out: &mut String) -> usize {
    let length = find_any(text.as_bytes(), stops).unwrap_or(text.len());
    out.push_str(&text[..length]);
    length
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::{any, proptest};

    use super::{Block, copy_until, fill_until, find_any, within};

    proptest! {
        #[test]
        fn it_finds_what_a_plain_search_finds(bytes in vec(any::<u8>(), 0..40), mut wanted: [u8; 12]) {
            // A short text is filled up with zeros, which must not be found.
            wanted[0] = 0;
            assert_eq!(find_any(&bytes, wanted), bytes.iter().position(|byte| wanted.contains(byte)));
        }

        #[test]
        fn it_copies_what_a_plain_copy_does(text in "[a-zé計<&]{0,60}", length in 0..70_usize) {
            let (part, mut out) = (&text[..text.floor_char_boundary(length)], "é".to_owned());
            let expected = part.split(['<', '&']).next().unwrap();
            assert_eq!(copy_until(&text, part.len(), *b"<&", &mut out), expected.len());
            assert_eq!(out, format!("é{expected}"));
            let mut target = vec![0; part.len()];
            let length = fill_until(part.as_bytes(), *b"<&", &mut target);
            assert_eq!(&target[..length], expected.as_bytes());
        }

        #[test]
        fn a_range_includes_both_ends(bytes: [u8; 16]) {
            let marks = within(Block::from_array(bytes), b'0', b'z').to_array();
            assert_eq!(marks.map(|mark| mark > 0), bytes.map(|byte| (b'0'..=b'z').contains(&byte)));
        }
    }
}

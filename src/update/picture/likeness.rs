//! Whether two pictures show the same, as two plots of noisy measurements do.
//!
//! Noise moves a curve, and with it the scale and the ticks, so pixels cannot be compared. Instead, nearly all ink in
//! each picture must have ink of its colour nearby in the other. Colours are kept apart so that a curve which has
//! moved is not excused by an axis or by another curve.

use image::RgbaImage;

use super::coding::on_white;

/// A picture is divided into this many cells on each side. A curve runs through about as many.
const CELLS: usize = 64;
/// How many cells ink may move.
const REACH: usize = 5;
/// How many cells may have moved further, as those of a new tick, a legend or a single outlier do.
const MOST_STRAYS: usize = 16;
/// A plot that is cut to its labels grows and shrinks with them, by up to one part in this many.
const SIZE_SLACK: u32 = 25;
/// Colours that differ by less in red, green and blue are the same.
const FAINT: u8 = 40;
/// Grey must differ more from the background, because grid lines come and go with the ticks.
const FAINT_GREY: u8 = 110;
const HUES: u32 = 12;
const GREY: u16 = 1 << HUES;

pub fn look_alike(one: &RgbaImage, other: &RgbaImage) -> bool {
    let is_near = |one: u32, other: u32| one.abs_diff(other) <= one.max(other) / SIZE_SLACK;
    if !is_near(one.width(), other.width()) || !is_near(one.height(), other.height()) {
        return false;
    }
    let (one, other) = (Ink::of(one), Ink::of(other));
    distance(one.background, other.background) < FAINT
        && one.is_blank() == other.is_blank()
        && one.strays_from(&other).max(other.strays_from(&one)) <= MOST_STRAYS
}

struct Ink {
    background: [u8; 3],
    /// Row by row. Each has a bit for every hue in it, and one for grey.
    cells: [[u16; CELLS]; CELLS],
}

impl Ink {
    fn of(picture: &RgbaImage) -> Self {
        let background = picture.pixels().next().map_or([u8::MAX; 3], |corner| on_white(*corner));
        let mut cells = [[0; CELLS]; CELLS];
        let cell = |at: u32, length: u32| at as usize * CELLS / length as usize;
        for (x, y, pixel) in picture.enumerate_pixels() {
            cells[cell(y, picture.height())][cell(x, picture.width())] |= ink(on_white(*pixel), background);
        }
        Self { background, cells }
    }

    fn is_blank(&self) -> bool {
        self.cells.as_flattened().iter().all(|cell| *cell == 0)
    }

    /// How many cells have ink that `other` lacks near there.
    fn strays_from(&self, other: &Self) -> usize {
        let near = |at: usize| at.saturating_sub(REACH)..CELLS.min(at + REACH + 1);
        let is_stray = |(row, column): &(usize, usize)| {
            let around = other.cells[near(*row)].iter().flat_map(|cells| &cells[near(*column)]);
            self.cells[*row][*column] & !with_next_hues(around.fold(0, |all, cell| all | cell)) != 0
        };
        (0..CELLS).flat_map(|row| (0..CELLS).map(move |column| (row, column))).filter(is_stray).count()
    }
}

fn distance(one: [u8; 3], other: [u8; 3]) -> u8 {
    one[0].abs_diff(other[0]).max(one[1].abs_diff(other[1])).max(one[2].abs_diff(other[2]))
}

/// The bit for a colour, or 0 if it hardly differs from the background.
fn ink(colour: [u8; 3], background: [u8; 3]) -> u16 {
    let contrast = distance(colour, background);
    if contrast < FAINT {
        return 0;
    }
    let [red, green, blue] = colour.map(f32::from);
    if red.max(green).max(blue) - red.min(green).min(blue) < f32::from(FAINT) {
        return if contrast < FAINT_GREY { 0 } else { GREY };
    }
    let turns = (3_f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue) / std::f32::consts::TAU;
    1 << (((turns + 1.0) * HUES as f32) as u32 % HUES)
}

/// A colour at the border of two hues may fall on either side.
fn with_next_hues(inks: u16) -> u16 {
    let hues = inks & !GREY;
    inks | (hues << 1 | hues >> 1 | hues << (HUES - 1) | hues >> (HUES - 1)) & (GREY - 1)
}

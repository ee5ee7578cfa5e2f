use image::{Rgba, RgbaImage};

use super::coding::{decode, encode};
use super::likeness::look_alike;

const BLUE: Rgba<u8> = Rgba([31, 119, 180, 255]);
const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

fn blank(width: u32) -> RgbaImage {
    RgbaImage::from_pixel(width, 240, Rgba([255; 4]))
}

/// Two axes, and a curve whose points are from 0 to 1.
fn plot(colour: Rgba<u8>, curve: impl Fn(f64) -> f64) -> RgbaImage {
    let mut picture = blank(320);
    for step in 0..1000 {
        let along = f64::from(step) / 1000.0;
        let x = 30 + (along * 270.0) as u32;
        picture.put_pixel(x, 220, BLACK);
        picture.put_pixel(30, 220 - (along * 200.0) as u32, BLACK);
        picture.put_pixel(x, 220 - (curve(along) * 200.0) as u32, colour);
    }
    picture
}

#[test]
fn noise_changes_no_plot_but_another_curve_colour_or_size_does() {
    for colour in [BLUE, BLACK] {
        let first = plot(colour, f64::sqrt);
        assert!(look_alike(&first, &plot(colour, |x| x.sqrt() * (1.0 + 0.05 * (40.0 * x).sin()))));
        assert!(look_alike(&first, &decode(&encode(&first, true).unwrap()).unwrap()));
        for other in [plot(colour, |x| x * x), plot(colour, |_| 0.0), plot(Rgba([255, 127, 14, 255]), f64::sqrt)] {
            assert!(!look_alike(&first, &other));
        }
        assert!(!look_alike(&first, &blank(320)));
    }
    assert!(!look_alike(&blank(320), &blank(400)));
}

#[test]
fn only_the_pixels_that_show_are_kept() {
    let mut picture = plot(BLUE, f64::sqrt);
    picture.put_pixel(0, 0, Rgba([1, 2, 3, 0]));
    let with_more = [encode(&picture, false).unwrap(), b"<script>".to_vec()].concat();
    picture.put_pixel(0, 0, Rgba([0; 4]));
    assert!(encode(&decode(&with_more).unwrap(), false) == encode(&picture, false));
}

#[test]
fn what_is_no_picture_or_too_large_is_refused() {
    let refusal = |content: &[u8]| decode(content).err().unwrap();
    assert_eq!(refusal(b"<svg/>"), "is neither a PNG nor a JPEG");
    assert!(refusal(&encode(&blank(320), false).unwrap()[..60]).starts_with("cannot be read: "));
    let wide = encode(&RgbaImage::new(4097, 1), false).unwrap();
    assert_eq!(refusal(&wide), "has 4097 × 1 pixels, and the limit is 4096 on each side");
}

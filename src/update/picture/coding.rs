//! Reads a picture down to its pixels, and writes those anew. Metadata holds paths and user names, and is lost that way.

use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader, Rgb, RgbImage, Rgba, RgbaImage};

const LONGEST_SIDE: u32 = 4096;
const JPEG_QUALITY: u8 = 90;

/// The error completes a sentence about the file.
pub fn decode(content: &[u8]) -> Result<RgbaImage, String> {
    let format = image::guess_format(content).ok().filter(|is| [ImageFormat::Png, ImageFormat::Jpeg].contains(is));
    let format = format.ok_or("is neither a PNG nor a JPEG")?;
    let damaged = |cause: ImageError| format!("cannot be read: {}", cause.to_string().trim());
    let mut decoder = ImageReader::with_format(Cursor::new(content), format).into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > LONGEST_SIDE {
        return Err(format!("has {width} × {height} pixels, and the limit is {LONGEST_SIDE} on each side"));
    }
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut picture = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    picture.apply_orientation(orientation);
    let mut pixels = picture.into_rgba8();
    // No reviewer would see what transparent pixels hold.
    pixels.pixels_mut().filter(|pixel| pixel[3] == 0).for_each(|pixel| *pixel = Rgba([0; 4]));
    Ok(pixels)
}

pub fn encode(pixels: &RgbaImage, is_jpeg: bool) -> Result<Vec<u8>, String> {
    let mut content = Vec::new();
    let opaque = || RgbImage::from_fn(pixels.width(), pixels.height(), |x, y| Rgb(on_white(*pixels.get_pixel(x, y))));
    let png = |content| PngEncoder::new_with_quality(content, CompressionType::Best, FilterType::Adaptive);
    let written = match () {
        () if is_jpeg => opaque().write_with_encoder(JpegEncoder::new_with_quality(&mut content, JPEG_QUALITY)),
        () if pixels.pixels().all(|pixel| pixel[3] == u8::MAX) => opaque().write_with_encoder(png(&mut content)),
        () => pixels.write_with_encoder(png(&mut content)),
    };
    written.map_err(|cause| format!("cannot be written anew: {cause}"))?;
    Ok(content)
}

pub(super) fn on_white(Rgba([red, green, blue, alpha]): Rgba<u8>) -> [u8; 3] {
    [red, green, blue].map(|part| u8::MAX - (u16::from(u8::MAX - part) * u16::from(alpha) / 255).to_le_bytes()[0])
}

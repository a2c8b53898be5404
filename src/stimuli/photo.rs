//! The one place where image files are decoded and encoded.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ExtendedColorType, ImageDecoder, ImageError, ImageReader, RgbaImage};
use moxcms::{CmsError, ColorProfile, DataColorSpace, Layout};

use super::jpeg::JpegHeader;
use crate::study::limits;

/// Extensions of the formats that are read.
const READ: [&str; 13] =
    ["jpg", "jpeg", "jpe", "jfif", "png", "tif", "tiff", "webp", "bmp", "pgm", "ppm", "pbm", "pnm"];
/// Extensions of pictures that aren't: they are refused by name rather than passed over.
const NOT_READ: [&str; 6] = ["heic", "heif", "avif", "gif", "jxl", "jp2"];
const SAVE_AGAIN: &str = "save it as an RGB JPEG or PNG";

/// Whether a file's name says that it is a picture.
pub(super) fn is_picture(name: &str) -> bool {
    let known = |extension: &str| READ.iter().chain(&NOT_READ).any(|known| known.eq_ignore_ascii_case(extension));
    name.rsplit_once('.').is_some_and(|(_, extension)| known(extension))
}

/// An image file whose header has been checked. Errors say what is wrong, without naming the file.
pub(super) struct PhotoFile {
    bytes: Vec<u8>,
    jpeg: Option<JpegHeader>,
    orientation: Orientation,
    profile: Option<Vec<u8>>,
    /// Width and height when upright.
    pub size: [u32; 2],
}

impl PhotoFile {
    pub fn open(path: &Path) -> Result<Self, String> {
        let bytes = fs::read(path).map_err(|error| error.to_string())?;
        if bytes.get(4..8) == Some(b"ftyp") {
            return Err(format!("HEIC and AVIF photos can't be read; {SAVE_AGAIN}"));
        }
        let jpeg = JpegHeader::read(&bytes);
        if jpeg.as_ref().is_some_and(|jpeg| jpeg.is_cmyk) {
            return Err(format!("it is a CMYK JPEG, whose colours depend on a printer; {SAVE_AGAIN}"));
        }
        let mut decoder = decoder(&bytes)?;
        let (width, height) = decoder.dimensions();
        limits::PHOTO_PIXELS.check(u64::from(width) * u64::from(height), "it").map_err(|error| error.to_string())?;
        if width == 0 || height == 0 {
            return Err("it has no pixels".into());
        }
        if matches!(decoder.original_color_type(), ExtendedColorType::Cmyk8 | ExtendedColorType::Cmyk16) {
            return Err(format!("it is in CMYK, whose colours depend on a printer; {SAVE_AGAIN}"));
        }
        // The decoder would paint the missing rows grey and say nothing.
        if jpeg.as_ref().is_some_and(|jpeg| jpeg.is_cut_short) {
            return Err("the file is cut short; copy it again from the original".into());
        }
        let orientation = decoder.orientation().map_err(explain)?;
        let profile = decoder.icc_profile().map_err(explain)?;
        drop(decoder);
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
        let sideways = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        Ok(Self { bytes, jpeg, orientation, profile, size: if sideways { [height, width] } else { [width, height] } })
    }

    pub fn hash(&self) -> blake3::Hash {
        blake3::hash(&self.bytes)
    }

    /// Lets decoding stop below this many rows, where the format allows.
    pub fn need_only(&mut self, rows: u32) {
        if let (Some(jpeg), Orientation::NoTransforms) = (&self.jpeg, self.orientation) {
            jpeg.shorten(&mut self.bytes, rows);
        }
    }

    /// The pixels: upright, 8-bit sRGB, and either RGB or RGBA.
    pub fn decode(self) -> Result<DynamicImage, String> {
        let decoded = DynamicImage::from_decoder(decoder(&self.bytes)?).map_err(explain)?;
        let mut image: DynamicImage =
            if decoded.color().has_alpha() { decoded.into_rgba8().into() } else { decoded.into_rgb8().into() };
        if let Some(profile) = &self.profile {
            convert_to_srgb(&mut image, profile)
                .map_err(|error| format!("its colour profile can't be used ({error}); save it again in sRGB"))?;
        }
        image.apply_orientation(self.orientation);
        Ok(image)
    }
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(|error| error.to_string())?;
    // Room for the largest photo allowed, at 16 bits in four channels.
    let mut room = image::Limits::default();
    room.max_alloc = Some(limits::PHOTO_PIXELS.most * 16);
    reader.limits(room);
    reader.into_decoder().map_err(explain)
}

fn explain(error: ImageError) -> String {
    match error {
        ImageError::Limits(_) => {
            format!("it is past the limit of {} megapixels", limits::PHOTO_PIXELS.most / 1_000_000)
        }
        ImageError::Unsupported(_) => format!("it isn't a picture that can be read ({error}); {SAVE_AGAIN}"),
        _ => format!("the file is damaged ({}); copy it again from the original", error.to_string().trim_end()),
    }
}

fn convert_to_srgb(image: &mut DynamicImage, profile: &[u8]) -> Result<(), CmsError> {
    let profile = ColorProfile::new_from_slice(profile)?;
    let (channels, row) = (usize::from(image.color().channel_count()), image.width() as usize);
    let (source, used) = if profile.color_space == DataColorSpace::Gray { (Layout::Gray, 1) } else { (Layout::Rgb, 3) };
    let transform =
        profile.create_transform_8bit(source, &ColorProfile::new_srgb(), Layout::Rgb, Default::default())?;
    let (mut input, mut output) = (Vec::new(), Vec::new());
    let mut convert = |pixels: &mut [u8], channels: usize| {
        input.clear();
        pixels.chunks_exact(channels).for_each(|pixel| input.extend_from_slice(&pixel[..used]));
        output.resize(pixels.len() / channels * 3, 0);
        transform.transform(&input, &mut output)?;
        for (pixel, new) in pixels.chunks_exact_mut(channels).zip(output.chunks_exact(3)) {
            pixel[..3].copy_from_slice(new);
        }
        Ok::<(), CmsError>(())
    };
    // Most profiles are sRGB under another name, and their pixels should keep their exact values.
    let colours = [[20; 3], [64; 3], [128; 3], [230; 3], [200, 70, 60], [70, 200, 90], [60, 80, 200]];
    let probe = colours[..if used == 1 { 4 } else { 7 }].as_flattened();
    let mut converted = probe.to_vec();
    convert(&mut converted, 3)?;
    if probe.iter().zip(&converted).all(|(before, after)| before.abs_diff(*after) <= 1) {
        return Ok(());
    }
    let pixels: &mut [u8] = match image {
        DynamicImage::ImageRgb8(image) => image,
        DynamicImage::ImageRgba8(image) => image,
        _ => unreachable!("decoded as RGB or RGBA"),
    };
    pixels.chunks_mut(row * channels).try_for_each(|row| convert(row, channels))
}

/// An image as a PNG file's bytes.
pub fn png_bytes(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut bytes)).expect("an image with pixels encodes into memory");
    bytes
}

//! Small pictures kept inside records, ready for a page.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage, RgbaImage, imageops};
use serde::{Deserialize, Serialize};

use crate::stimuli::png_bytes;

/// The longer side of a thumbnail.
const SIDE: u32 = 172;

/// A data address.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Picture(String);

impl Picture {
    /// Every pixel as it is.
    pub fn exact(image: &RgbaImage) -> Self {
        Self(format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png_bytes(image))))
    }

    /// Small, compressed and on white.
    pub fn thumbnail(image: &RgbaImage) -> Self {
        let mut flat = RgbImage::from_fn(image.width(), image.height(), |x, y| match image[(x, y)].0 {
            [red, green, blue, 128..=255] => Rgb([red, green, blue]),
            _ => Rgb([255; 3]),
        });
        let longer = image.width().max(image.height());
        if longer > SIDE {
            let [width, height] = [image.width(), image.height()].map(|side| (side * SIDE / longer).max(1));
            flat = imageops::thumbnail(&flat, width, height);
        }
        let mut bytes = Vec::new();
        JpegEncoder::new_with_quality(&mut bytes, 85).encode_image(&flat).expect("encoding a small picture in memory");
        Self(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(bytes)))
    }

    /// Safe to put between quotes in a page.
    pub fn address(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Picture {
    type Error = &'static str;

    fn try_from(address: String) -> Result<Self, Self::Error> {
        let plain = address.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=:;,".contains(&byte));
        if plain && address.starts_with("data:image/") { Ok(Self(address)) } else { Err("not a picture") }
    }
}

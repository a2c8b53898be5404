//! Image files as cameras and editors save them.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{
    DynamicImage, GrayImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgb, RgbImage, Rgba, RgbaImage, imageops,
};
use moxcms::ColorProfile;

use crate::common::{Lab, assert_says};
use crate::pictures::{AS_IS, HEADER, PUPILS, encoded, images, png, portrait, set, swatch};

fn prepared(name: &str, bytes: Vec<u8>) -> RgbaImage {
    let lab = Lab::new();
    lab.write(&format!("photos/{name}"), bytes);
    lab.ok(&AS_IS);
    images(&lab).images.remove(0)
}

fn refusal(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let lab = Lab::new();
    lab.write(&format!("photos/{name}"), bytes);
    lab.refused(&AS_IS)
}

fn largest_difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

/// A JPEG that is stored on its side, as a camera held upright saves it.
fn sideways_jpeg(upright: &RgbImage) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, 100);
    encoder.set_exif_metadata(b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0".to_vec()).unwrap();
    imageops::rotate270(upright).write_with_encoder(encoder).unwrap();
    bytes
}

#[test]
fn lossless_formats_keep_their_exact_values() {
    let expected = DynamicImage::from(swatch(1)).into_rgba8();
    for extension in ["png", "tiff", "webp", "bmp", "ppm"] {
        let bytes = encoded(swatch(1), ImageFormat::from_extension(extension).unwrap());
        assert_eq!(prepared(&format!("a.{}", extension.to_uppercase()), bytes), expected, "{extension}");
    }
}

#[test]
fn sixteen_bit_grey_and_palette_images_become_eight_bit_colour() {
    let deep = ImageBuffer::from_pixel(8, 8, Rgb([32896_u16; 3]));
    // Two pixels of a two-colour palette: blue, green, red and a spare byte each.
    let header = [0, 62, 40, 2, 1, 0x8_0001, 0, 4, 0, 0, 2, 0].map(u32::to_le_bytes).concat();
    let palette = [b"BM\x42\0\0\0", &header[..], &[0, 0, 0, 0, 128, 128, 128, 0], &[1, 1, 0, 0]].concat();
    let files = [
        ("a.png", png(deep.clone())),
        ("a.tif", encoded(deep, ImageFormat::Tiff)),
        ("a.png", png(GrayImage::from_pixel(8, 8, Luma([128])))),
        ("a.pgm", [&b"P5 2 2 255\n"[..], &[128; 4]].concat()),
        ("a.pgm", [&b"P5 2 2 65535\n"[..], &[128; 8]].concat()),
        ("a.bmp", palette),
    ];
    for (name, bytes) in files {
        assert!(prepared(name, bytes).pixels().all(|pixel| pixel.0 == [128, 128, 128, 255]), "{name}");
    }
}

#[test]
fn a_sideways_jpeg_is_turned_upright() {
    let upright = DynamicImage::from(swatch(1)).into_rgba8();
    assert!(largest_difference(&prepared("a.jpg", sideways_jpeg(&swatch(1))), &upright) <= 4);
}

#[test]
fn a_jpeg_aligns_like_its_decoded_pixels_however_it_is_stored() {
    let (lab, face) = (Lab::new(), portrait(0, 0, facespace::stimuli::Eyes::new(PUPILS)));
    let jpeg = encoded(face.clone(), ImageFormat::Jpeg);
    lab.write("photos/a.png", png(image::load_from_memory(&jpeg).unwrap()));
    lab.write("photos/b.jpg", jpeg);
    lab.write("photos/c.png", png(face.clone()));
    lab.write("photos/d.jpg", sideways_jpeg(&face));
    // High in the photo, so that the JPEG's lower rows are never decoded.
    let rows = ["a.png", "b.jpg", "c.png", "d.jpg"].map(|name| format!("{name},{name},,70,60,130,66\n"));
    lab.write("photos/manifest.csv", HEADER.to_owned() + &rows.concat());
    lab.write("plain.toml", "size = [50, 60]\npupils = [[12, 20], [38, 20]]");
    lab.ok(&["prepare", "photos", "--recipe", "plain.toml"]);
    let images = images(&lab).images;
    assert_eq!(images[0], images[1]);
    assert!(largest_difference(&images[2], &images[3]) <= 3);
}

#[test]
fn wide_gamut_profiles_are_converted_to_srgb() {
    // Expected values from each space's published primaries and curve.
    let cases = [
        (ColorProfile::new_adobe_rgb(), [227, 100, 42], 1),
        (ColorProfile::new_display_p3(), [215, 93, 31], 1),
        (ColorProfile::new_srgb(), [200, 100, 50], 0),
    ];
    for (profile, [r, g, b], tolerance) in cases {
        let mut bytes = Vec::new();
        let mut encoder = PngEncoder::new(&mut bytes);
        encoder.set_icc_profile(profile.encode().unwrap()).unwrap();
        RgbImage::from_pixel(8, 8, Rgb([200, 100, 50])).write_with_encoder(encoder).unwrap();
        let image = prepared("a.png", bytes);
        let expected = RgbaImage::from_pixel(8, 8, Rgba([r, g, b, 255]));
        assert!(largest_difference(&image, &expected) <= tolerance, "{:?}", image[(0, 0)]);
    }
}

#[test]
fn cmyk_heic_and_broken_files_are_refused_by_name() {
    let frame = b"\xff\xc0\0\x14\x08\0\x08\0\x08\x04\x01\x11\0\x02\x11\0\x03\x11\0\x04\x11\0";
    let cmyk = [b"\xff\xd8", &frame[..], b"\xff\xda\0\x0e\x04\x01\0\x02\0\x03\0\x04\0\0\x3f\0\xff\xd9"].concat();
    assert_says(&refusal("a.jpg", cmyk), &["a.jpg", "CMYK"]);
    assert_says(&refusal("a.heic", b"\0\0\0\x18ftypheic\0\0\0\0"), &["a.heic", "HEIC", "JPEG"]);
    let jpeg = encoded(swatch(1), ImageFormat::Jpeg);
    assert_says(&refusal("a.jpg", &jpeg[..jpeg.len() - 30]), &["a.jpg", "cut short"]);
    assert_says(&refusal("a.png", "no picture"), &["a.png", "isn't a picture"]);
}

#[test]
fn a_photo_past_the_limit_is_refused_from_its_header() {
    assert_says(&refusal("a.pgm", "P5 11000 11000 255\n"), &["a.pgm", "120 megapixels"]);
}

#[test]
fn more_photos_than_the_limit_are_refused_unopened() {
    let lab = Lab::new();
    (0..10_001).for_each(|number| lab.write(&format!("photos/{number}.png"), ""));
    assert_says(&lab.refused(&AS_IS), &["10,000 images"]);
}

#[test]
fn what_systems_leave_among_photos_is_ignored() {
    let lab = Lab::new();
    lab.write("photos/001.png", png(swatch(1)));
    for litter in [".DS_Store", "._001.jpg", "Thumbs.db", "__MACOSX/001.png", ".thumbnails/001.png"] {
        lab.write(&format!("photos/{litter}"), "litter");
    }
    lab.ok(&AS_IS);
    assert_eq!(set(&lab).stimuli().len(), 1);
}

#[test]
fn what_lies_under_transparent_pixels_never_counts() {
    let lab = Lab::new();
    for (name, hidden) in [("a", [255, 0, 0, 0]), ("b", [0, 90, 255, 0])] {
        let paint = |x: u32, y: u32| Rgba(if x + y < 330 { hidden } else { [x as u8, y as u8, 99, 255] });
        lab.write(&format!("photos/{name}.png"), png(RgbaImage::from_fn(450, 500, paint)));
    }
    // Shrunk, and then enlarged.
    for (recipe, eyes) in [("as-is", "150,180,300,190"), ("colour", "150,180,300,190"), ("grey", "150,180,190,175")] {
        lab.write("photos/manifest.csv", format!("{HEADER}a.png,a,,{eyes}\nb.png,b,,{eyes}\n"));
        assert_says(&lab.ok(&["prepare", "photos", "--recipe", recipe]), &["transparent"]);
        let hashes = set(&lab).hashes().unwrap();
        assert_eq!(hashes[0], hashes[1], "{recipe}");
    }
    lab.write("stimuli/stimuli.csv", "image,identity\n../photos/a.png,a\n../photos/b.png,b\n");
    let by_hand = images(&lab);
    assert!(by_hand.images[0] == by_hand.images[1] && !by_hand.mask[0] && by_hand.images[0][(0, 0)].0 == [0; 4]);
}

#[test]
fn a_set_written_by_hand_needs_images_of_one_size_that_overlap() {
    let lab = Lab::new();
    lab.write("stimuli/stimuli.csv", "image,identity\na.png,a\nb.png,b\n");
    lab.write("stimuli/a.png", png(swatch(1)));
    let problem = || set(&lab).read_images().unwrap_err().to_string();
    assert_says(&problem(), &["b.png", "can't be read"]);
    lab.write("stimuli/b.png", png(RgbImage::new(5, 5)));
    assert_says(&problem(), &["one size", "b.png is 5 x 5"]);
    lab.write("stimuli/b.png", png(RgbaImage::new(24, 16)));
    assert_says(&problem(), &["no pixel is opaque"]);
}

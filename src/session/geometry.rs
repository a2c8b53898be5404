//! From degrees of visual angle to pixels.

use serde::{Deserialize, Serialize};

use crate::protocol::{Appearance, Settings};
use crate::{Error, Result};

/// A screen and a seat.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    /// The width of the screen's picture, without its frame.
    pub screen_width_cm: f64,
    /// From the eyes to the screen.
    pub distance_cm: f64,
}

impl Geometry {
    /// A 24-inch monitor at arm's length, for pilots on a computer that is not calibrated.
    pub const ASSUMED: Self = Self { screen_width_cm: 53.1, distance_cm: 57.0 };

    /// Refuses lengths that were plainly given in metres or millimetres.
    pub fn checked(self) -> Result<Self> {
        let lengths =
            [("screen width", self.screen_width_cm, 10.0..=250.0), ("distance", self.distance_cm, 15.0..=350.0)];
        match lengths.into_iter().find(|(_, length, range)| !range.contains(length)) {
            None => Ok(self),
            Some((name, length, range)) => Err(Error::new(
                format!("a {name} of {length} cm is not between {} and {} cm", range.start(), range.end()),
                "Give it in centimetres.",
            )),
        }
    }

    /// Physical pixels in a centimetre, on a screen that is `screen_px` wide.
    pub fn pixels_per_cm(self, screen_px: u32) -> f64 {
        f64::from(screen_px) / self.screen_width_cm
    }

    /// The physical pixels that subtend an angle at the centre of the screen.
    pub fn pixels(self, degrees: f64, screen_px: u32) -> u32 {
        (2.0 * self.distance_cm * (degrees.to_radians() / 2.0).tan() * self.pixels_per_cm(screen_px)).round() as u32
    }

    /// The width and height of all that a trial shows at once.
    pub fn trial_pixels(self, protocol: &Settings, image_px: [u32; 2], screen_px: u32) -> [u32; 2] {
        let [width, height] = self.face_pixels(&protocol.display, image_px, screen_px);
        let side_by_side = 2 * width + self.pixels(protocol.display.gap_deg, screen_px);
        [if protocol.kind.is_sequential() { width } else { side_by_side }, height]
    }

    /// A face's width and height. An image of another shape is fitted inside the protocol's size, never stretched.
    pub fn face_pixels(self, appearance: &Appearance, image_px: [u32; 2], screen_px: u32) -> [u32; 2] {
        const UNNOTICED_STRETCH: f64 = 0.02;
        let asked = [appearance.width_deg, appearance.height_deg].map(|degrees| self.pixels(degrees, screen_px));
        let stretch = appearance.width_deg / appearance.height_deg * f64::from(image_px[1]) / f64::from(image_px[0]);
        let scale = (f64::from(asked[0]) / f64::from(image_px[0])).min(f64::from(asked[1]) / f64::from(image_px[1]));
        let fitted = image_px.map(|side| (f64::from(side) * scale).round() as u32);
        if (stretch - 1.0).abs() <= UNNOTICED_STRETCH { asked } else { fitted }.map(|side| side.max(1))
    }
}

/// Where a window goes, and how large things are there.
#[derive(Clone, Copy, Debug)]
pub struct Booth {
    /// From 1, in the system's order.
    pub monitor: usize,
    /// A window of this many pixels, in place of the whole screen.
    pub windowed: Option<[u32; 2]>,
    /// `None` where nobody has measured it, and [`Geometry::ASSUMED`] stands in.
    pub calibration: Option<Geometry>,
}

impl Booth {
    /// The measured geometry, or else the assumed one.
    pub fn geometry(&self) -> Geometry {
        self.calibration.unwrap_or(Geometry::ASSUMED)
    }
}

/// Refuses faces that the window can't hold.
pub fn require_room(needed: [u32; 2], window: [u32; 2]) -> Result<()> {
    if needed[0] <= window[0] && needed[1] <= window[1] {
        return Ok(());
    }
    Err(Error::new(
        format!(
            "the faces need {} x {} pixels, and the window has {} x {}",
            needed[0], needed[1], window[0], window[1]
        ),
        "Check the screen's width and distance, and the protocol's size in degrees, or use a larger window.",
    ))
}

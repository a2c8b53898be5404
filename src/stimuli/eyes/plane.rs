//! Grey pictures at every scale, and the edge maps that are compared between them.

use image::DynamicImage;

use crate::stimuli::colour::luma;
use crate::stimuli::geometry::{Point, grid};
use crate::stimuli::resample::shrink_to_fit;

/// Photos are searched at no more than this many pixels a side.
const WORKING_SIDE: u32 = 1400;

/// One number for each pixel, row by row.
#[derive(Clone, Debug)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    pub values: Vec<f32>,
}

impl Plane {
    /// Bilinear; beyond the edge, the edge repeats.
    #[inline(always)]
    pub fn at(&self, point: Point) -> f32 {
        let (x, y) = (point.re.clamp(0.0, self.width as f32 - 1.0), point.im.clamp(0.0, self.height as f32 - 1.0));
        let (column, row) = (x as i32 as usize, y as i32 as usize);
        let (s, t, at) = (x - column as i32 as f32, y - row as i32 as f32, row * self.width + column);
        let (right, down) = (usize::from(column + 1 < self.width), if row + 1 < self.height { self.width } else { 0 });
        let along = |at: usize| self.values[at] + (self.values[at + right] - self.values[at]) * s;
        along(at) + (along(at + down) - along(at)) * t
    }

    /// Half the size, smoothed so that nothing aliases.
    fn halved(&self) -> Self {
        let (width, height) = (self.width / 2, self.height / 2);
        let taps = |at: usize, side: usize| [(2 * at).max(1) - 1, 2 * at, 2 * at + 1, (2 * at + 2).min(side - 1)];
        let (mut values, mut line) = (Vec::with_capacity(width * height), Vec::new());
        for y in 0..height {
            let [a, b, c, d] = taps(y, self.height).map(|row| &self.values[row * self.width..][..self.width]);
            line.clear();
            line.extend((0..self.width).map(|x| a[x] + 3.0 * (b[x] + c[x]) + d[x]));
            let across = (0..width).map(|x| taps(x, self.width).map(|column| line[column]));
            values.extend(across.map(|[a, b, c, d]| (a + 3.0 * (b + c) + d) / 64.0));
        }
        Self { width, height, values }
    }

    /// The direction of the edge at each pixel, as its x and y parts. Strong edges count little more than clear ones,
    /// so neither skin tone nor exposure nor a dark fringe against a bright wall decides a match.
    pub fn edges(&self) -> [Vec<f32>; 2] {
        let (width, values) = (self.width, &self.values);
        let [mut across, mut down] = [(); 2].map(|()| vec![0.0; values.len()]);
        for start in (1..self.height.saturating_sub(1)).map(|row| row * width + 1).filter(|_| width > 2) {
            let run = |from: usize| &values[from..from + width - 2];
            let (left, right, above, below) = (run(start - 1), run(start + 1), run(start - width), run(start + width));
            let (across, down) = (&mut across[start..start + width - 2], &mut down[start..start + width - 2]);
            for x in 0..width - 2 {
                let (dx, dy) = (right[x] - left[x], below[x] - above[x]);
                let faint = 2.0 + 0.035 * (left[x] + right[x] + above[x] + below[x]);
                let norm = 1.0 / (dx * dx + dy * dy + faint * faint).sqrt();
                (across[x], down[x]) = (dx * norm, dy * norm);
            }
        }
        [across, down]
    }
}

/// A photo in grey, at a series of halved sizes.
pub(super) struct Pyramid {
    levels: Vec<Plane>,
    /// The photo's own width and height.
    pub size: [u32; 2],
}

impl Pyramid {
    pub fn new(photo: &DynamicImage) -> Self {
        let size = [photo.width(), photo.height()];
        let shrunk = (size[0].max(size[1]) > WORKING_SIDE).then(|| shrink_to_fit(photo, WORKING_SIDE));
        let small = shrunk.as_ref().unwrap_or(photo);
        let over_grey = |pixel: &[u8; 4]| 128.0 + (luma(pixel) - 128.0) * f32::from(pixel[3]) / 255.0;
        let values = match small.as_rgb8() {
            Some(rgb) => rgb.as_chunks::<3>().0.iter().map(|pixel| luma(pixel)).collect(),
            None => small.to_rgba8().as_chunks().0.iter().map(over_grey).collect(),
        };
        let first = Plane { width: small.width() as usize, height: small.height() as usize, values };
        let next = |plane: &Plane| (plane.width.min(plane.height) >= 16).then(|| plane.halved());
        let mut levels: Vec<Plane> = std::iter::successors(Some(first), next).collect();
        // Exposure is evened out, so that a dim photo's edges are as clear as a bright one's.
        let brightest = levels[levels.len().saturating_sub(3)].values.iter().copied().fold(20.0, f32::max);
        if brightest < 200.0 {
            levels.iter_mut().flat_map(|level| &mut level.values).for_each(|value| *value *= 200.0 / brightest);
        }
        Self { levels, size }
    }

    /// A picture of `size` whose pixels come from `to_photo(pixel)`, which must be a similarity transform.
    pub fn view(&self, size: [u32; 2], to_photo: impl Fn(Point) -> Point) -> Plane {
        let origin = to_photo(Point::new(0.0, 0.0));
        let step = to_photo(Point::new(1.0, 0.0)) - origin;
        let first = self.levels[0].width as f32 / self.size[0] as f32;
        let level = (((step.norm() * first).log2() + 0.3) as usize).min(self.levels.len() - 1);
        let (plane, factor, half) = (&self.levels[level], first / (1 << level) as f32, Point::new(0.5, 0.5));
        let (origin, step) = ((origin + half) * factor - half, step * factor);
        let mut values = Vec::with_capacity((size[0] * size[1]) as usize);
        grid(size).for_each(|pixel| values.push(plane.at(origin + pixel * step)));
        Plane { width: size[0] as usize, height: size[1] as usize, values }
    }
}

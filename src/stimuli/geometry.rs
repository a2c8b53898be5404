//! Pupil positions, and the similarity transform that they fix.

use nalgebra::Complex;

/// x + iy in pixels, with y downwards and the centre of the top left pixel at 0.
/// Multiplying by a complex number turns and scales.
pub type Point = Complex<f32>;

/// The two pupils.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eyes {
    /// The pupil on the left of the picture.
    pub left: Point,
    /// The pupil on the right of the picture.
    pub right: Point,
}

impl Eyes {
    /// From left x, left y, right x and right y.
    pub const fn new([left_x, left_y, right_x, right_y]: [f32; 4]) -> Self {
        Self { left: Point::new(left_x, left_y), right: Point::new(right_x, right_y) }
    }

    /// Left x, left y, right x and right y.
    pub fn coordinates(self) -> [f32; 4] {
        [self.left.re, self.left.im, self.right.re, self.right.im]
    }

    /// The interocular distance.
    pub fn distance(self) -> f32 {
        (self.right - self.left).norm()
    }

    /// The larger of the two pupils' distances from `other`'s, as a share of the interocular distance.
    pub fn offset(self, other: Self) -> f32 {
        (self.left - other.left).norm().max((self.right - other.right).norm()) / self.distance()
    }

    /// The turn, scale and shift that takes these pupils to `other`'s.
    pub fn onto(self, other: Self) -> impl Fn(Point) -> Point + Copy {
        let factor = (other.right - other.left) / (self.right - self.left);
        move |point| other.left + (point - self.left) * factor
    }

    /// Both pupils, moved.
    pub fn map(self, transform: impl Fn(Point) -> Point) -> Self {
        Self { left: transform(self.left), right: transform(self.right) }
    }
}

/// Whether a point lies on a picture of this size.
pub(super) fn inside(point: Point, [width, height]: [u32; 2]) -> bool {
    (-0.5..=width as f32 - 0.5).contains(&point.re) && (-0.5..=height as f32 - 0.5).contains(&point.im)
}

/// Every pixel's centre, row by row.
pub(super) fn grid([width, height]: [u32; 2]) -> impl Iterator<Item = Point> {
    (0..height).flat_map(move |y| (0..width).map(move |x| Point::new(x as f32, y as f32)))
}

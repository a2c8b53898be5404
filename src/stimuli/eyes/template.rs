//! A part of a typical face, and how well a photo matches it.

use itertools::Itertools;

use super::plane::{Plane, Pyramid};
use crate::stimuli::geometry::{Eyes, Point, grid};

/// An oval on the face, in interocular distances from the midpoint of the pupils.
#[derive(Clone, Copy, Debug)]
pub(super) struct Region {
    pub centre: [f32; 2],
    pub radii: [f32; 2],
    /// Pixels between the pupils at which it is compared.
    pub resolution: f32,
}

impl Region {
    pub fn size(self) -> [u32; 2] {
        self.radii.map(|radius| 2 * (radius * self.resolution).ceil() as u32 + 1)
    }

    /// Where the pupils lie in a picture of the region.
    pub fn pupils(self) -> Eyes {
        let [x, y] = [0, 1].map(|axis| (self.size()[axis] / 2) as f32 - self.centre[axis] * self.resolution);
        Eyes::new([x - self.resolution / 2.0, y, x + self.resolution / 2.0, y])
    }

    /// The region of the face that has these `eyes`, with a `margin` of pixels around it.
    pub fn view(self, photo: &Pyramid, eyes: Eyes, margin: u32) -> Plane {
        let pupils = self.pupils().map(|pupil| pupil + Point::new(margin as f32, margin as f32));
        photo.view(self.size().map(|side| side + 2 * margin), pupils.onto(eyes))
    }
}

/// The mean edge map of a region, faded towards its rim.
#[derive(Clone, Debug)]
pub(super) struct Template {
    pub region: Region,
    weights: Vec<f32>,
    /// Weighted, and of unit weighted length.
    edges: [Vec<f32>; 2],
}

impl Template {
    /// From pictures of the region, each with how much it counts.
    pub fn new<'a>(region: Region, views: impl IntoIterator<Item = (&'a Plane, f32)>) -> Self {
        let [cx, cy] = region.size().map(|side| (side / 2) as f32);
        let weight =
            |at: Point| (2.5 * (1.0 - (at.re / cx - 1.0).powi(2) - (at.im / cy - 1.0).powi(2))).clamp(0.0, 1.0);
        let weights = grid(region.size()).map(weight).collect_vec();
        let mut edges = [(); 2].map(|()| vec![0.0; weights.len()]);
        for (view, share) in views {
            for (sums, part) in edges.iter_mut().zip(view.edges()) {
                sums.iter_mut().zip(part).for_each(|(sum, value)| *sum += share * value);
            }
        }
        let energy: f32 = edges.iter().flat_map(|part| part.iter().zip(&weights)).map(|(e, w)| e * e * w).sum();
        let length = energy.sqrt().max(1e-9);
        edges.iter_mut().flat_map(|part| part.iter_mut().zip(&weights)).for_each(|(edge, w)| *edge *= w / length);
        Self { region, weights, edges }
    }

    /// The likeness (-1 to 1) of a view of the region, given its edges.
    fn likeness(&self, [across, down]: &[Vec<f32>; 2]) -> f32 {
        let (mut product, mut energy) = (0.0, 0.0);
        for (at, weight) in self.weights.iter().enumerate() {
            product += across[at] * self.edges[0][at] + down[at] * self.edges[1][at];
            energy += weight * (across[at] * across[at] + down[at] * down[at]);
        }
        product / (energy + self.blank()).sqrt()
    }

    /// Which of several templates of one region a view is most like.
    pub fn nearest(kinds: &[Self], view: &Plane) -> usize {
        let edges = view.edges();
        kinds.iter().map(|kind| kind.likeness(&edges)).position_max_by(f32::total_cmp).unwrap_or(0)
    }

    /// Added to a picture's edge energy, so that a blank wall with a faint smudge matches nothing.
    fn blank(&self) -> f32 {
        0.02 * self.weights.len() as f32
    }

    /// The likeness at every placing of the template's top left corner that keeps it inside `plane`.
    pub fn sweep(&self, plane: &Plane) -> Plane {
        const LANES: usize = 32;
        let [columns, rows] = self.region.size().map(|side| side as usize);
        let (width, height) = ((plane.width + 1).saturating_sub(columns), (plane.height + 1).saturating_sub(rows));
        let [mut across, mut down] = plane.edges();
        [&mut across, &mut down].into_iter().for_each(|part| part.extend([0.0; LANES]));
        let energy = across.iter().zip(&down).map(|(x, y)| x * x + y * y).collect_vec();
        let inside = self.weights.iter().positions(|&weight| weight > 0.0);
        let inside = inside.map(|at| (at, at / columns * plane.width + at % columns));
        let taps = inside.clone().map(|(at, offset)| (offset, self.edges[0][at], self.edges[1][at])).collect_vec();
        // Edge energy changes slowly, so a third of the pixels measure it well enough.
        let sparse = inside.filter(|(at, _)| (at / columns + at % columns).is_multiple_of(3));
        let sparse = sparse.map(|(at, offset)| (offset, 3.0 * self.weights[at])).collect_vec();
        let (blank, mut values) = (self.blank(), Vec::with_capacity(width * height));
        crate::analysis::linalg::vectorised(
            #[inline(always)]
            || {
                for (y, x) in (0..height).cartesian_product((0..width).step_by(LANES)) {
                    let run = |part: &[f32], offset: usize| -> [f32; LANES] {
                        *part[y * plane.width + x + offset..].first_chunk().expect("padded by a run")
                    };
                    let (mut products, mut energies) = ([0.0_f32; LANES], [blank; LANES]);
                    for &(offset, edge_x, edge_y) in &taps {
                        let (across, down) = (run(&across, offset), run(&down, offset));
                        for lane in 0..LANES {
                            products[lane] += edge_x * across[lane] + edge_y * down[lane];
                        }
                    }
                    for &(offset, weight) in &sparse {
                        let energy = run(&energy, offset);
                        for lane in 0..LANES {
                            energies[lane] += weight * energy[lane];
                        }
                    }
                    for lane in 0..LANES {
                        products[lane] /= energies[lane].sqrt();
                    }
                    values.extend_from_slice(&products[..LANES.min(width - x)]);
                }
            },
        );
        Plane { width, height, values }
    }

    /// Moves both pupils uphill from `eyes`, in ever smaller steps. Returns them with their likeness.
    pub fn fit(&self, photo: &Pyramid, eyes: Eyes, steps: &[f32]) -> (Eyes, f32) {
        let likeness_at = |eyes: Eyes| self.likeness(&self.region.view(photo, eyes, 0).edges());
        let mut best = (eyes, likeness_at(eyes));
        let directions = [Point::new(1.0, 0.0), Point::new(0.0, 1.0), Point::new(-1.0, 0.0), Point::new(0.0, -1.0)];
        for step in steps {
            for _ in 0..4 {
                let before = best.1;
                // Together the pupils shift the face; against each other they scale and turn it.
                for (sign, direction) in [1.0, -0.7].into_iter().cartesian_product(directions) {
                    let Eyes { left, right } = best.0;
                    let by = (right - left) * direction * (step * f32::abs(sign));
                    let moved = Eyes { left: left + by * f32::signum(sign), right: right + by };
                    let likeness = likeness_at(moved);
                    if likeness > best.1 {
                        best = (moved, likeness);
                    }
                }
                if best.1 == before {
                    break;
                }
            }
        }
        best
    }
}

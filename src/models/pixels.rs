//! Images as columns of L\*a\*b\* values, and such columns as pictures again.

use std::collections::VecDeque;

use image::RgbaImage;
use itertools::Itertools;
use nalgebra::DMatrix;
use rand_distr::{Distribution, StandardNormal};
use rayon::prelude::*;

use super::Channels;
use crate::analysis::random::stream;
use crate::stimuli::{Images, colour};

/// In-mask values x the chosen images: row by row, all of L\*, then a\*, then b\*.
pub fn values(images: &Images, chosen: &[usize], channels: Channels) -> DMatrix<f32> {
    let inside = images.mask.iter().positions(|&shown| shown).collect_vec();
    let count = channels.names().len();
    let mut values = DMatrix::zeros(inside.len() * count, chosen.len());
    values.as_mut_slice().par_chunks_mut(inside.len() * count).zip(chosen).for_each(|(values, &image)| {
        let pixels = images.images[image].as_chunks::<4>().0;
        let planes = colour::to_lab_planes(inside.iter().map(|&pixel| [0, 1, 2].map(|channel| pixels[pixel][channel])));
        values.chunks_mut(inside.len()).zip(planes).for_each(|(values, plane)| values.copy_from_slice(&plane));
    });
    values
}

/// Where a set's in-mask values lie in a picture.
#[derive(Clone, Debug)]
pub struct Outline {
    width: usize,
    inside: Vec<usize>,
    /// For every pixel, the position of the nearest one that is inside.
    nearest: Vec<usize>,
}

impl Outline {
    /// The outline of a set's mask.
    pub fn of(images: &Images) -> Self {
        let (width, size) = (images.width as usize, images.mask.len());
        let inside = images.mask.iter().positions(|&shown| shown).collect_vec();
        let mut nearest = vec![None; size];
        inside.iter().enumerate().for_each(|(at, &pixel)| nearest[pixel] = Some(at));
        let mut edge = VecDeque::from(inside.clone());
        while let Some(pixel) = edge.pop_front() {
            let sideways = [(pixel % width > 0).then(|| pixel - 1), ((pixel + 1) % width > 0).then_some(pixel + 1)];
            for next in sideways.into_iter().chain([pixel.checked_sub(width), Some(pixel + width)]).flatten() {
                if next < size && nearest[next].is_none() {
                    nearest[next] = nearest[pixel];
                    edge.push_back(next);
                }
            }
        }
        Self { width, inside, nearest: nearest.into_iter().flatten().collect() }
    }

    fn area(&self) -> usize {
        self.inside.len()
    }

    /// A grey picture of each channel of signed values. Zero is mid-grey, and the largest value black or white.
    pub fn pictures(&self, values: &[f32]) -> Vec<RgbaImage> {
        let limit = values.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let picture = |values: &[f32]| {
            let mut picture = RgbaImage::new(self.width as u32, (self.nearest.len() / self.width) as u32);
            let pixels = picture.as_chunks_mut::<4>().0;
            for (&pixel, value) in self.inside.iter().zip(values) {
                let grey = (127.5 + 127.5 * value / limit).round() as u8;
                pixels[pixel] = [grey, grey, grey, 255];
            }
            picture
        };
        values.chunks(self.area()).map(picture).collect()
    }

    /// Several looks at each column of lightness values, each shifted by a normal draw with SD `pixels`,
    /// and turned and scaled about the mask's centre by draws with SD `pixels / interocular_distance`.
    pub fn jitter(
        &self,
        photos: &DMatrix<f32>,
        looks: usize,
        pixels: f64,
        interocular_distance: f64,
        seed: u64,
    ) -> DMatrix<f32> {
        let places =
            self.inside.iter().map(|pixel| [(pixel % self.width) as f64, (pixel / self.width) as f64]).collect_vec();
        let centre = [0, 1].map(|axis| places.iter().map(|place| place[axis]).sum::<f64>() / places.len() as f64);
        let mut seen = DMatrix::zeros(self.area(), photos.ncols() * looks);
        seen.as_mut_slice().par_chunks_mut(self.area()).enumerate().for_each(|(look, values)| {
            let mut random = stream(seed, "jitter", look as u64);
            let [right, down, turn, growth]: [f64; 4] = std::array::from_fn(|_| StandardNormal.sample(&mut random));
            let (sine, cosine) = (turn * pixels / interocular_distance).sin_cos();
            let scale = 1.0 + growth * pixels / interocular_distance;
            let photo = crate::analysis::linalg::column(photos, look / looks);
            for (value, [x, y]) in values.iter_mut().zip(&places) {
                let (x, y) = (scale * (x - centre[0]), scale * (y - centre[1]));
                let from = [
                    centre[0] + cosine * x - sine * y + right * pixels,
                    centre[1] + sine * x + cosine * y + down * pixels,
                ];
                *value = self.between_pixels(photo, from);
            }
        });
        seen
    }

    /// Bilinear. The face is continued past its mask, so that a shift doesn't pull in a black edge.
    fn between_pixels(&self, values: &[f32], [x, y]: [f64; 2]) -> f32 {
        let last = [self.width - 1, self.nearest.len() / self.width - 1];
        let (x, y) = (x.clamp(0.0, last[0] as f64), y.clamp(0.0, last[1] as f64));
        let (left, top) = (x as usize, y as usize);
        let at = |column: usize, row: usize| values[self.nearest[row.min(last[1]) * self.width + column.min(last[0])]];
        let along = |row| at(left, row) + (at(left + 1, row) - at(left, row)) * (x - left as f64) as f32;
        along(top) + (along(top + 1) - along(top)) * (y - top as f64) as f32
    }
}

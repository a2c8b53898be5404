//! Finds the pupils in frontal photos, with no trained model.
//!
//! Edge maps are matched against a template of the face over position, scale and tilt, and then against a template of
//! each eye. The first templates are averages of synthetic faces; what they find in a sample of the set makes better ones.

mod plane;
mod pupil;
mod search;
mod template;

use std::sync::LazyLock;

use image::DynamicImage;
use itertools::Itertools;
use rayon::prelude::*;

use plane::{Plane, Pyramid};
use template::{Region, Template};

use super::Frame;
use super::geometry::{Eyes, inside};
use super::synthetic::Design;

/// How every doubt about found eyes begins.
pub(super) const DOUBT: &str = "check the eyes";

/// The face in outline and in detail, then the left and the right eye.
const REGIONS: [Region; 4] = [
    Region { centre: [0.0, 0.42], radii: [0.98, 1.08], resolution: 10.0 },
    Region { centre: [0.0, 0.38], radii: [0.95, 1.05], resolution: 22.0 },
    Region { centre: [-0.5, 0.0], radii: [0.3, 0.2], resolution: 56.0 },
    Region { centre: [0.5, 0.0], radii: [0.3, 0.2], resolution: 56.0 },
];
const CANDIDATES: usize = 8;
/// The drawn faces count as this many of the set's own, so that a handful of photos can't confirm their own mistakes.
const DRAWN_WEIGHT: f32 = 4.0;
/// How much one of the set's faces counts towards the kinds that it isn't of.
const OTHER_KIND_WEIGHT: f32 = 0.05;
/// Below this likeness, whatever matched best is no face. Objects and scenes reach about 0.35, and faces about 0.7.
const NO_FACE: f32 = 0.4;

/// A drawn or photographed face, as each of the regions.
type Views = [Plane; 4];

/// Kinds of face that no one average fits, each with its expression and how its traits differ. Edges that darken light
/// skin, around the eyes above all, can brighten dark skin.
const KINDS: [(usize, &[(&str, f32)]); 6] = [
    (0, &[]),
    (1, &[]),
    (0, &[("skin_tone", 8.0), ("shine", 3.0), ("nose_width", 1.0)]),
    (1, &[("skin_tone", 8.0), ("shine", 3.0), ("nose_width", 1.0)]),
    (1, &[("face_length", -2.5), ("nose_length", -1.5), ("eye_opening", -1.5), ("brow_thickness", -1.5)]),
    (0, &[("stubble", 4.0), ("brow_height", -1.0), ("eye_depth", 2.0), ("eye_opening", -1.0)]),
];
const DRAWN_PER_KIND: usize = 8;

/// Faces of each kind.
static DRAWN: LazyLock<Vec<Vec<Views>>> = LazyLock::new(|| {
    let (design, frame) = (Design::shipped(), Frame { size: [132, 140], pupils: Eyes::new([37.5, 45.0, 93.5, 45.0]) });
    let draw = |number: usize| {
        let (expression, changes) = KINDS[number / DRAWN_PER_KIND];
        let photo = design.person(0, number).altered(changes).photograph(expression, frame);
        views(&Pyramid::new(&photo.into()), frame.pupils)
    };
    (0..KINDS.len()).map(|kind| (0..DRAWN_PER_KIND).map(|at| draw(kind * DRAWN_PER_KIND + at)).collect()).collect()
});

fn views(photo: &Pyramid, eyes: Eyes) -> Views {
    REGIONS.map(|region| region.view(photo, eyes, 0))
}

/// Pupils that were found.
#[derive(Clone, Debug)]
pub struct Found {
    /// In the photo's pixels.
    pub eyes: Eyes,
    /// Why someone should look at them, if they should.
    pub doubt: Option<String>,
}

/// Templates of a face, and how well faces usually match them.
#[derive(Clone, Debug)]
pub struct Finder {
    outline: Template,
    /// The face, the left eye and the right eye, in each of their kinds.
    parts: [Vec<Template>; 3],
}

impl Finder {
    /// Knows only drawn faces.
    pub fn drawn() -> Self {
        Self::with(&[])
    }

    /// Also knows the faces that are found without doubt in these photos.
    pub fn learn(sample: impl ParallelIterator<Item = DynamicImage>) -> Self {
        let drawn = Self::drawn();
        let sure = |photo: DynamicImage| {
            let photo = Pyramid::new(&photo);
            let found = drawn.search(&photo).filter(|found| found.doubt.is_none())?;
            Some(views(&photo, found.eyes))
        };
        Self::with(&sample.filter_map(sure).collect::<Vec<_>>())
    }

    fn with(own: &[Views]) -> Self {
        fn drawn(faces: &[Views], part: usize) -> impl Iterator<Item = (&Plane, f32)> {
            faces.iter().map(move |face| (&face[part], DRAWN_WEIGHT / DRAWN_PER_KIND as f32))
        }
        let kinds = |part: usize| {
            let first = DRAWN.iter().map(|faces| Template::new(REGIONS[part], drawn(faces, part))).collect_vec();
            let nearest = own.iter().map(|face| (&face[part], Template::nearest(&first, &face[part]))).collect_vec();
            let kind = |(kind, faces): (usize, &Vec<Views>)| {
                let own = nearest.iter().map(|&(view, its)| (view, if its == kind { 1.0 } else { OTHER_KIND_WEIGHT }));
                Template::new(REGIONS[part], own.chain(drawn(faces, part)))
            };
            DRAWN.iter().enumerate().map(kind).collect()
        };
        let all = DRAWN.iter().flatten().map(|face| (&face[0], DRAWN_WEIGHT / (KINDS.len() * DRAWN_PER_KIND) as f32));
        let outline = Template::new(REGIONS[0], all.chain(own.iter().map(|face| (&face[0], 1.0))));
        Self { outline, parts: [1, 2, 3].map(kinds) }
    }

    /// The pupils of the face in a photo, unless nothing in it looks like one.
    pub fn find(&self, photo: &DynamicImage) -> Option<Found> {
        self.search(&Pyramid::new(photo))
    }

    fn search(&self, photo: &Pyramid) -> Option<Found> {
        let Self { outline, parts: [faces, left_eye, right_eye] } = self;
        let fit = |eyes: Eyes, steps: &[f32]| {
            faces[Template::nearest(faces, &REGIONS[1].view(photo, eyes, 0))].fit(photo, eyes, steps)
        };
        let fits = search::candidates(photo, outline, CANDIDATES).into_iter().map(|eyes| fit(eyes, &[0.05]));
        let promise = |&(eyes, likeness): &(Eyes, f32)| likeness + search::size_credit(eyes, photo);
        let fits = fits.sorted_by(|a, b| promise(b).total_cmp(&promise(a))).take(3).map(|(eyes, _)| {
            let (rough, likeness) = fit(eyes, &[0.025, 0.012]);
            let [left, right] = [left_eye, right_eye].map(|kinds| pupil::place(photo, rough, kinds));
            (promise(&(rough, likeness)) + 0.25 * (left.likeness + right.likeness), rough, likeness, left, right)
        });
        let mut fits = fits.sorted_by(|a, b| b.0.total_cmp(&a.0));
        let (merit, rough, likeness, left, right) = fits.next()?;
        let eyes = Eyes { left: left.at, right: right.at };
        let eye_likeness = left.likeness.min(right.likeness);
        let rival = fits.filter(|other| rough.offset(other.1) > 0.25).map(|other| other.0 / merit).fold(0.0, f32::max);
        let (shift, disagreement) = (eyes.offset(rough), left.disagreement.max(right.disagreement));
        if likeness < NO_FACE || !inside(eyes.left, photo.size) || !inside(eyes.right, photo.size) {
            return None;
        }
        let doubts = [
            (likeness < 0.47, "the face is hard to make out"),
            (rival > 0.88, "something else in the photo looks as much like a face"),
            (eye_likeness < 0.4, "an eye is hard to make out"),
            (shift > 0.09 || disagreement > 0.03, "the face, the eyelids and the iris point to different places"),
        ];
        let doubt = doubts.iter().find(|(holds, _)| *holds).map(|(_, why)| format!("{DOUBT}: {why}"));
        Some(Found { eyes, doubt })
    }
}

use facespace::stimuli::colour::{from_lab, to_lab, to_lab_planes};
use itertools::iproduct;
use palette::{FromColor, Lab, Srgb};

fn colours() -> impl Iterator<Item = [u8; 3]> {
    let levels = || (0..=255).step_by(5).chain(1..5);
    iproduct!(levels(), levels(), levels()).map(<[u8; 3]>::from)
}

#[test]
fn lab_agrees_with_an_outside_library() {
    for rgb in colours() {
        let expected: [f64; 3] = Lab::from_color(Srgb::from(rgb).into_format::<f64>()).into();
        let close = to_lab(rgb).iter().zip(expected).all(|(&ours, theirs)| (f64::from(ours) - theirs).abs() < 0.002);
        assert!(close, "{rgb:?}: {:?} against {expected:?}", to_lab(rgb));
    }
}

#[test]
fn a_colour_survives_the_round_trip() {
    colours().for_each(|rgb| assert_eq!(from_lab(to_lab(rgb)), rgb));
}

#[test]
fn many_pixels_at_once_get_the_same_values() {
    let planes = to_lab_planes(colours());
    colours().enumerate().for_each(|(at, rgb)| assert_eq!(planes.each_ref().map(|plane| plane[at]), to_lab(rgb)));
}

#[test]
fn a_grey_has_no_chroma_at_all() {
    (0..=255).for_each(|level| assert_eq!(to_lab([level; 3])[1..], [0.0, 0.0]));
}

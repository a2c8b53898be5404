//! Whatever is fed in, the answer is a result or a message, never a panic.

use facespace::stimuli::Source;
use facespace::stimuli::naming::understand;
use facespace::study::Study;
use facespace::workflow::prepare;
use image::ImageFormat;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::common::Lab;
use crate::pictures::{HEADER, encoded, set, swatch};

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_names_get_an_identity_each_or_a_refusal(
        paths in prop::collection::vec(r"(happy|neutral|n|h|01|2|é|顔|[_/\\. (-]|\.png){0,6}", 0..7),
        pattern in prop::option::weighted(0.2, r"(\{identity\}|\{expression:2\}|\{x\}|[{}*?_/(\[]){0,4}"),
    ) {
        if let Ok(naming) = understand(&paths, pattern.as_deref()) {
            prop_assert_eq!(naming.labels.len(), paths.len());
            prop_assert!(naming.labels.iter().all(|label| !label.identity.is_empty()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_mangled_file_gives_a_readable_set_or_none(
        victim in 0..4_usize,
        edits in prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'+'..=b'9']), 1..4),
    ) {
        let mut files = [
            ("photos/a.jpg", encoded(swatch(1), ImageFormat::Jpeg)),
            ("photos/manifest.csv", format!("{HEADER}a.jpg,a,,,,,\nb.jpg,b,,6.5,5.5,18.5,6.5\n").into_bytes()),
            ("photos/a.tem", b"2\n6.0 5.0\n18.0 6.0\n".to_vec()),
            ("own.toml", b"size=[20,24]\npupils=[[5.0,8.0],[14.0,8.0]]\nmask='ellipse'\nmatching='histogram'".to_vec()),
        ];
        let (lab, bytes) = (Lab::new(), &mut files[victim].1);
        edits.iter().for_each(|(at, byte)| *at.get_mut(bytes) = *byte);
        files.iter().for_each(|(name, bytes)| lab.write(name, bytes));
        lab.write("photos/b.jpg", encoded(swatch(2), ImageFormat::Jpeg));
        let source = Source { photos: lab.path("photos"), ..Source::default() };
        let options = prepare::Options { source, recipe: lab.path("own.toml").display().to_string() };
        match prepare::run(&Study::open(lab.path("")).unwrap(), &options, &|_| ()) {
            Ok(outcome) => prop_assert_eq!(set(&lab).read_images().unwrap().images.len(), outcome.saved.images),
            Err(_) => prop_assert!(!lab.path("stimuli").exists()),
        }
    }
}

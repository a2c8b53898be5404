//! From images and judgements to a verdict, with no files: `cargo run --release --example compare`.
//!
//! Everything here is simulated. The images are mixes of sparse patterns, and the participants judge by those patterns.

use facespace_analysis::comparison::{self, Candidate, Faces, Features, Metric, Role};
use facespace_analysis::nalgebra::DMatrix;
use facespace_analysis::panel::{Judgement, Panel};
use facespace_analysis::random::stream;
use facespace_analysis::spaces::{self, Architecture, Pca};
use rand::RngExt;

const FACES: usize = 50;
const PARTICIPANTS: usize = 20;

fn main() -> facespace_analysis::Result<()> {
    let mut random = stream(1, "example", 0);
    let patterns = DMatrix::from_fn(2_000, 12, |_, _| random.random_range(-1.0_f64..1.0).powi(9));
    let amounts = DMatrix::from_fn(12, FACES, |_, _| random.random_range(-1.0..1.0));

    let mut judgements = Vec::new();
    for participant in 0..PARTICIPANTS {
        for (a, b) in (0..FACES).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let distance = (amounts.column(a) - amounts.column(b)).rows(0, 4).abs().sum();
            judgements.push(Judgement { participant, a, b, value: distance + random.random_range(-2.0..2.0) });
        }
    }
    let names = |prefix: &str, count| (1..=count).map(|number| format!("{prefix}{number}")).collect();
    let panel = Panel::new(names("face", FACES), names("p", PARTICIPANTS), judgements);

    let everyone: Vec<usize> = (0..FACES).collect();
    let pca = Pca::fit((patterns * amounts).cast(), &everyone, &everyone)?;
    let mut candidates = Vec::new();
    for architecture in ["pca", "ica"].into_iter().filter_map(Architecture::named) {
        let space = architecture.fit(&pca, &spaces::Settings { components: 12, ..Default::default() })?;
        let model = Features::new(&space.coefficients, Faces::one_each(0..FACES), Metric::CityBlock);
        candidates.push(Candidate { name: architecture.name.into(), role: Role::Rival, model: Box::new(model) });
    }

    let comparison = comparison::compare(&panel, &candidates, &comparison::Settings::default())?;
    for model in &comparison.models {
        println!("{}: held-out r = {:.2}", model.name, model.r_test.value);
    }
    println!("On simulated data: {}", comparison.verdict.sentence);
    Ok(())
}

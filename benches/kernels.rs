//! Times the library's inner jobs for `speed.py`, on arrays that it saved. Prints one line of JSON.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use facespace::analysis::comparison::{Candidate, Fixed, HeldOut, Role, Settings};
use facespace::analysis::elimination::Eliminator;
use facespace::analysis::nalgebra::DMatrix;
use facespace::analysis::narrowing::{self, Design, Looks, Rule};
use facespace::analysis::panel::{Judgement, Panel};
use facespace::analysis::spaces::ica;
use facespace::analysis::stats::mean;
use facespace::models::{Choice, TwoGroups};
use facespace::stimuli::StimulusSet;
use facespace::study::Study;
use itertools::Itertools;
use serde_json::json;

fn read(path: &str) -> DMatrix<f64> {
    let (shape, values) = facespace::table::npy::read(Path::new(path)).expect("an array");
    DMatrix::from_row_slice(shape[0], values.len() / shape[0], &values)
}

/// The seconds of the quickest run, and the last result.
fn quickest<T>(runs: usize, job: impl Fn() -> T) -> (f64, T) {
    let timed = |_| {
        let start = Instant::now();
        let result = black_box(job());
        (start.elapsed().as_secs_f64(), result)
    };
    (0..runs).map(timed).reduce(|best, next| (best.0.min(next.0), next.1)).expect("at least one run")
}

fn main() {
    let arguments = std::env::args().skip(1).collect_vec();
    let report = match arguments.iter().map(String::as_str).collect_vec()[..] {
        ["ica", signals] => {
            let signals = read(signals).cast::<f32>();
            let start = DMatrix::identity(signals.nrows(), signals.nrows());
            let blocks = ica::Blocks::new(&signals);
            let (evaluation, _) = quickest(200, || ica::evaluate(&blocks, &start, false));
            // Two products, with tanh and the loss between them counted as free.
            let gflops = (4 * signals.nrows() * signals.len()) as f64 / evaluation / 1e9;
            let (seconds, (_, end)) =
                quickest(1, || ica::infomax(&signals, start.clone(), 3_000).expect("convergence"));
            json!({ "seconds": seconds, "loss": end.loss, "iterations": end.iterations, "gflops": gflops })
        }
        ["elimination", distances, dissimilarities] => {
            let (distances, y) = (read(distances), read(dissimilarities));
            let (seconds, path) = quickest(500, || Eliminator::new(distances.clone()).path(y.as_slice()));
            json!({ "seconds": seconds, "order": path.order })
        }
        ["bootstrap", models, judgements] => {
            let (models, judgements) = (read(models), read(judgements));
            json!({ "seconds": quickest(5, || bootstrap(&models, &judgements)).0 })
        }
        ["narrowing", study] => {
            let set = StimulusSet::load(&Study::open(study).expect("a study")).expect("its stimuli");
            let choice = Choice { column: "group", groups: ["a", "b"], expression: None, jitter: 0.0, seed: 1 };
            let faces = TwoGroups::load(&set, choice).expect("two groups");
            let (seconds, accuracy) = quickest(3, || main_design(&faces));
            json!({ "seconds": seconds, "accuracy": accuracy })
        }
        _ => panic!("usage: kernels ica Z | elimination D Y | bootstrap MODELS JUDGEMENTS | narrowing STUDY"),
    };
    println!("{report}");
}

/// From the pixels, as the peer does. Gives the mean accuracy of Balas's rule.
fn main_design(faces: &TwoGroups) -> Option<f64> {
    let seen = (0..faces.values.ncols()).map(|look| faces.looks.look(look)).collect();
    let looks = Looks::new(&mut faces.values.clone(), seen).ok()?;
    let designs = [16, 32, 64].map(|exposure| Design { exposure, ..Design::default() });
    let cells = narrowing::accuracy(&looks, &faces.groups, &designs).ok()?;
    mean(cells.iter().filter(|cell| cell.rule == Rule::Balas).map(|cell| cell.accuracy.value))
}

/// Rows are upper triangles.
fn bootstrap(models: &DMatrix<f64>, judgements: &DMatrix<f64>) -> HeldOut {
    let identities = (2 * models.ncols()).isqrt() + 1;
    let pairs = || (0..identities).tuple_combinations::<(usize, usize)>();
    let names = |count: usize| (0..count).map(|number| number.to_string()).collect();
    let cells = (0..judgements.nrows()).cartesian_product(pairs().enumerate());
    let cells =
        cells.map(|(participant, (at, (a, b)))| Judgement { participant, a, b, value: judgements[(participant, at)] });
    let panel = Panel::new(names(identities), names(judgements.nrows()), cells);
    let candidate = |model: usize| {
        let mut square = DMatrix::zeros(identities, identities);
        pairs().enumerate().for_each(|(at, pair)| square[pair] = models[(model, at)]);
        Candidate { name: model.to_string(), role: Role::Rival, model: Box::new(Fixed(vec![square])) }
    };
    let candidates = (0..models.nrows()).map(candidate).collect_vec();
    HeldOut::fit(&panel, &candidates, &Settings { permutations: 0, ..Settings::default() }).expect("enough data")
}

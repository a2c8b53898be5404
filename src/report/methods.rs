//! A Methods section, written from the values that were really used.

use itertools::Itertools;

use super::page::Section;
use super::privacy::Labels;
use crate::VERSION;
use crate::analysis::comparison::verdict::list;
use crate::analysis::comparison::{Fit, Metric, Selection};
use crate::analysis::spaces::ica::TOLERANCE;
use crate::protocol::Settings;
use crate::results::{ComparisonRecord, MatrixRecord, NarrowingRecord, Provenance, Results};

/// Each with the words that cite it. Only those that the text cites are listed.
const REFERENCES: [(&str, &str); 10] = [
    (
        "Ablin",
        "Ablin, P., Cardoso, J.-F., & Gramfort, A. (2018). Faster independent component analysis by preconditioning with Hessian approximations. IEEE Transactions on Signal Processing, 66, 4040–4049.",
    ),
    (
        "Balas",
        "Balas, B. (2012). Bayesian face recognition and perceptual narrowing in face-space. Developmental Science, 15, 579–588.",
    ),
    (
        "Bartlett",
        "Bartlett, M. S., Movellan, J. R., & Sejnowski, T. J. (2002). Face recognition by independent component analysis. IEEE Transactions on Neural Networks, 13, 1450–1464.",
    ),
    (
        "Belhumeur",
        "Belhumeur, P. N., Hespanha, J. P., & Kriegman, D. J. (1997). Eigenfaces vs. Fisherfaces: Recognition using class specific linear projection. IEEE Transactions on Pattern Analysis and Machine Intelligence, 19, 711–720.",
    ),
    (
        "Holm",
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics, 6, 65–70.",
    ),
    (
        "Ledoit",
        "Ledoit, O., & Wolf, M. (2004). A well-conditioned estimator for large-dimensional covariance matrices. Journal of Multivariate Analysis, 88, 365–411.",
    ),
    (
        "Moghaddam",
        "Moghaddam, B. (2002). Principal manifolds and probabilistic subspaces for visual recognition. IEEE Transactions on Pattern Analysis and Machine Intelligence, 24, 780–788.",
    ),
    (
        "Nadeau",
        "Nadeau, C., & Bengio, Y. (2003). Inference for the generalization error. Machine Learning, 52, 239–281.",
    ),
    (
        "Nestor",
        "Nestor, A., Plaut, D. C., & Behrmann, M. (2013). Face-space architectures: Evidence for the use of independent color-based features. Psychological Science, 24, 1294–1300.",
    ),
    (
        "Zou",
        "Zou, H., & Hastie, T. (2005). Regularization and variable selection via the elastic net. Journal of the Royal Statistical Society B, 67, 301–320.",
    ),
];

pub(super) fn section(results: &Results, labels: &Labels) -> Section {
    let matrices = results.tasks.iter().filter_map(|task| task.matrix.as_ref());
    let provenances = matrices
        .clone()
        .map(|record| &record.provenance)
        .chain(results.narrowing.iter().map(|record| &record.provenance));
    let set = provenances.filter_map(|provenance| provenance.set.as_ref()).next();
    let stimuli = set.map(|set| {
        format!("Stimuli. The set had {} images of {} identities. {}", set.images, set.identities, set.description)
    });
    let comparisons = results
        .tasks
        .iter()
        .filter_map(|task| Some((comparison(task.comparison.as_ref()?, labels), task.task.to_string())));
    // Tasks that were analysed alike share a paragraph.
    let comparisons = comparisons
        .into_group_map()
        .into_iter()
        .sorted()
        .map(|(text, tasks)| format!("Comparison ({}). {text}", list(&tasks)));
    let mut paragraphs =
        stimuli.into_iter().chain(matrices.map(|record| procedure(record, labels))).chain(comparisons).collect_vec();
    paragraphs.extend(results.narrowing.as_ref().map(narrowing));
    paragraphs.push(format!("Everything was computed with facespace {VERSION}."));

    let mut section = Section::new("Methods".into(), "methods", None);
    paragraphs.iter().for_each(|text| section.paragraph(text));
    let cited =
        REFERENCES.iter().filter(|(author, _)| paragraphs.iter().any(|text| text.contains(author))).collect_vec();
    if !cited.is_empty() {
        section.heading("References");
    }
    cited.into_iter().for_each(|(_, reference)| section.paragraph(*reference));
    section
}

fn participants(count: usize, provenance: &Provenance) -> String {
    format!(
        "{count} {}",
        provenance.simulated.as_ref().map_or("participants".to_owned(), |source| format!("simulated {source}"))
    )
}

fn procedure(record: &MatrixRecord, labels: &Labels) -> String {
    let summary = &record.summary;
    let limits = labels.selection(&record.provenance).map_or(String::new(), |limits| format!(", limited to {limits}"));
    let excluded = summary.participants.len() - summary.participants_counted;
    let excluded = if excluded == 0 { String::new() } else { format!(" (after {excluded} had been left out)") };
    format!(
        "Procedure ({}{limits}). {}{excluded} gave {} judgements of {} identities, {} of them on same-person trials. {} \
         Each cell of the confusability matrix is the {} over participants, after removing each participant's offset where \
         they judged different pairs.",
        summary.task,
        participants(summary.participants_counted, &record.provenance),
        summary.judgements,
        summary.identities.len(),
        summary.same_person_judgements,
        record.protocol.as_ref().map_or("The data were collected with other software.".to_owned(), trial),
        summary.measure.cell_meaning()
    )
}

fn trial(protocol: &Settings) -> String {
    let (timing, display) = (&protocol.timing, &protocol.display);
    let mask = if timing.mask_ms > 0.0 { format!("a {} ms mask and ", timing.mask_ms) } else { String::new() };
    let shown = if protocol.kind.is_sequential() {
        format!(
            "for {} ms each, with {mask}a {} ms blank between them, and judged as the same person or not",
            timing.face_ms, timing.gap_ms
        )
    } else {
        format!("side by side until they were rated for similarity on a {}-point scale", protocol.response.keys.len())
    };
    format!(
        "After a {} ms fixation cross, two {}faces (within {} x {} degrees) were shown {shown}{}. There were {} sessions of {} blocks.",
        timing.fixation_ms,
        if display.inverted { "inverted " } else { "" },
        display.width_deg,
        display.height_deg,
        timing.deadline_ms.map_or(String::new(), |deadline| format!(", within {deadline} ms")),
        protocol.design.sessions,
        protocol.design.blocks
    )
}

fn comparison(record: &ComparisonRecord, labels: &Labels) -> String {
    let (settings, run) = (&record.settings, &record.comparison.settings);
    let models =
        record.comparison.models.iter().map(|model| format!("{} ({})", model.name, model.features.len())).collect_vec();
    let has = |prefix: &str| record.comparison.models.iter().any(|model| model.name.starts_with(prefix));
    let mut sentences = vec![format!(
        "Following Nestor, Plaut and Behrmann (2013), we compared these models (with their numbers of features): {}.",
        list(&models)
    )];
    let people = participants(record.comparison.participants_with_data, &record.provenance);
    sentences.push(format!(
        "They were fitted to the judgements of {people}, on {} identities.",
        record.comparison.identities()
    ));
    sentences
        .extend(labels.selection(&record.provenance).map(|limits| format!("The analysis was limited to {limits}.")));
    if !record.spaces.is_empty() {
        let from = if settings.without_tested { "the untested identities' images" } else { "all images" };
        let scaling = settings.scaling.describe();
        sentences.push(format!(
            "Spaces were built from {from}, as CIE L* (-l) or L*a*b* (-lab) values inside the mask, with {scaling}."
        ));
    }
    if has("lda-") {
        let how = if settings.textbook_lda {
            "reduction to as many components as images less identities"
        } else {
            "shrinkage of the within-identity covariance (Ledoit & Wolf, 2004)"
        };
        sentences.push(format!("LDA (Belhumeur, Hespanha, & Kriegman, 1997) followed {how}."));
    }
    if has("ica-") {
        sentences.push(format!(
            "ICA was Infomax in Architecture I (Bartlett, Movellan, & Sejnowski, 2002), solved to a gradient of {TOLERANCE} \
             (Ablin, Cardoso, & Gramfort, 2018)."
        ));
    }
    if has("bayes-") {
        sentences.push("The Bayesian model (Moghaddam, 2002) was trained for each half without its identities.".into());
    }
    let selection = match run.selection {
        Selection::Elimination => "selected by recursive elimination".to_owned(),
        Selection::ElasticNet { penalty } => {
            format!("weighted by an elastic net (Zou & Hastie, 2005; {penalty} of the largest penalty)")
        }
    };
    sentences.push(format!(
        "Features were {selection} on half of the identities, and their {} distances correlated ({}) with the dissimilarities \
         of the other half, over {} random splits (seed {}). Intervals and tests add the variance over splits, corrected for their \
         overlap (Nadeau & Bengio, 2003), to that over {} bootstrap samples of participants with selection repeated in each, \
         multiplied by (n + 5) / (n - 1) for n participants. Degrees of freedom were Satterthwaite's, and p values were \
         corrected by Holm's (1979) method. Each model was tested against {} permutations of the identities.",
        if settings.metric == Metric::CityBlock { "city-block" } else { "Euclidean" },
        if run.fit == Fit::Pearson { "Pearson" } else { "Spearman" },
        run.splits,
        run.seed,
        run.resamples,
        run.permutations
    ));
    sentences.join(" ")
}

fn narrowing(record: &NarrowingRecord) -> String {
    let (designs, [(own, _), (other, _)]) = (&record.narrowing.designs, &record.groups);
    let only =
        record.expression.as_ref().map_or(String::new(), |expression| format!(" Only {expression} photos were used."));
    let jitter = if record.jitter > 0.0 {
        format!(" Each look at a photo was shifted, turned and scaled at random (SD {} px).", record.jitter)
    } else {
        String::new()
    };
    format!(
        "Narrowing. Following Balas (2012), the Bayesian model of Moghaddam (2002) was trained on the standardised L* difference images \
         of {} people, {}% of them (rounded up) {other} and the rest {own}, with {} components in each subspace.{only}{jitter} It was tested on 50 \
         visual paired comparisons for each group, among up to 25 untrained identities, in {} iterations (seed {}). Claims were tested with 99% \
         intervals that add the jackknife variance over identities to the variance over iterations.",
        designs.iter().map(|design| design.exposure).join(", "),
        super::words::number(100.0 * designs[0].other_share, 0),
        designs[0].components,
        designs[0].iterations,
        designs[0].seed
    )
}

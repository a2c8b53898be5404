use std::fs;

use itertools::Itertools;

use crate::common::{Lab, assert_says, finish, in_browser};
use crate::{compare, identities, import, noise, rated};

/// The report, and every figure and its numbers.
fn everything(lab: &Lab) -> String {
    let figures = fs::read_dir(lab.path("results/figures")).unwrap().map(|file| lab.read(file.unwrap().path()));
    figures.chain([lab.read("results/report.html")]).join("\n")
}

/// A study with awkward names for a face and a model, and responses so small that their ticks are long.
fn awkward() -> Lab {
    let lab = Lab::with_faces(14);
    let first = identities(&lab).remove(0);
    let table = lab.read("stimuli/stimuli.csv").replace(&format!(",{first},"), ",<b>'Zoë'&co,");
    lab.write("stimuli/stimuli.csv", table);
    let faces = identities(&lab);
    import(&lab, &faces, 9, |p, a, b| ((b - a) as f64 + noise([p, a, b])) / 4000.0);
    lab.write(
        "line.csv",
        format!("identity,x\n{}", faces.iter().enumerate().map(|(at, face)| format!("{face},{at}")).join("\n")),
    );
    compare(&lab, &["--features", "+1<i>=line.csv"]);
    lab
}

#[test]
fn the_report_opens_with_the_verdict_and_each_figure_is_saved_with_its_numbers_and_its_label() {
    let lab = rated("pca-lab");
    assert_says(&lab.refused(&["report"]), &["no results"]);
    let printed = compare(&lab, &[]);
    let verdict = printed.lines().find_map(|line| line.strip_prefix("Verdict: ")).unwrap().replace('\'', "&#39;");
    let page = lab.read("results/report.html");
    assert!(page.find(&verdict).unwrap() < page.find("<svg").unwrap());
    assert_says(&page, &["As published", "Methods", "Nestor, A.", "6 random splits (seed 1)", "100 ms fixation"]);
    let figures =
        ["fits", "features", "elimination", "selection", "scatter", "participant-fits", "matrix", "map", "quality"];
    for figure in figures.map(|figure| format!("results/figures/rating-{figure}")) {
        assert!(
            lab.read(format!("{figure}.svg")).contains("Simulated data: observers who judge by pca-lab"),
            "{figure}"
        );
        assert!(lab.rows(format!("{figure}.csv")).len() >= 10, "{figure}");
    }
}

#[test]
fn users_names_stay_text_in_the_page_and_in_a_spreadsheet() {
    let lab = awkward();
    for file in ["report.html", "figures/judged-fits.svg", "figures/judged-matrix.svg"] {
        let markup = lab.read(format!("results/{file}"));
        assert!(!markup.contains("<b>") && !markup.contains("<i>"), "{file}");
    }
    assert_says(&lab.read("results/report.html"), &["+1&#60;i&#62;", "+1&lt;i&gt;", "&#60;b&#62;&#39;Zoë"]);
    assert!(lab.read("results/judged/summary.csv").contains("'+1<i>"));
}

#[test]
fn a_shareable_report_has_no_face_and_no_id() {
    let lab = awkward();
    assert_says(&everything(&lab), &["image/jpeg", "person3", "Zoë"]);
    lab.ok(&["report", "--shareable"]);
    let shared = everything(&lab);
    assert!(["image/jpeg", "person3", "Zoë"].iter().all(|private| !shared.contains(private)));
    assert_says(&shared, &["shareable report", "F14", "P9"]);

    let lab = Lab::with_faces(44);
    lab.ok(&["narrowing", "--own", "a", "--other", "b", "--iterations", "5"]);
    lab.ok(&["report", "--shareable"]);
    assert!(!everything(&lab).contains("image/jpeg"), "difference images show faces too");
}

#[test]
fn a_shareable_report_pictures_no_feature_that_is_one_persons_photo() {
    // ICA unmixes unrelated sparse pictures back into the pictures themselves.
    let lab = Lab::new();
    let faces = (0..40).map(|number| format!("{number:02}")).collect_vec();
    for (number, name) in faces.iter().enumerate() {
        let speckle = |x, y| image::Luma([(128.0 + 4000.0 * noise([number, x as usize, y as usize]).powi(5)) as u8]);
        fs::create_dir_all(lab.path("photos")).unwrap();
        image::GrayImage::from_fn(48, 48, speckle).save(lab.path(format!("photos/{name}.png"))).unwrap();
    }
    lab.ok(&["prepare", "photos", "--recipe", "as-is"]);
    import(&lab, &faces, 2, |p, a, b| noise([p, a, b]));
    lab.ok(&["compare", "--models", "pca-l,ica-l", "--resamples", "200", "--splits", "2"]);
    let pictured =
        |model| lab.rows("results/figures/judged-features.csv").iter().filter(|row| row["model"] == model).count();
    assert_eq!(pictured("ica-l"), 8);
    lab.ok(&["report", "--shareable"]);
    assert!(pictured("ica-l") == 0 && pictured("pca-l") > 0);
    assert_says(&lab.read("results/report.html"), &["could look like one person"]);
}

#[test]
fn results_are_dropped_when_their_inputs_change_or_their_record_is_damaged() {
    let lab = rated("pca-l");
    let is_dropped_after = |change: &dyn Fn()| {
        compare(&lab, &["--models", "pca-l"]);
        lab.ok(&["matrix"]);
        assert!(lab.path("results/rating/summary.csv").exists());
        change();
        finish(&mut lab.command(&["report"]));
        !lab.path("results/rating/summary.csv").exists()
    };
    assert!(!is_dropped_after(&|| lab.write("notes.txt", "nothing that matters")));
    assert!(is_dropped_after(&|| lab.write("results/rating/comparison.json", "{\"format_version\": 1, \"rec")));
    assert!(is_dropped_after(&|| drop(lab.ok(&["simulate", "rating", "--observer", "pca-l", "--participants", "9"]))));
    assert!(is_dropped_after(&|| lab.write(
        "protocols/rating.toml",
        lab.read("protocols/rating.toml") + "[exclusion]\nparticipants = [\"sim001\"]\n"
    )));
    assert!(
        is_dropped_after(&|| lab.write("stimuli/stimuli.csv", lab.read("stimuli/stimuli.csv").replace(",a", ",c")))
    );
    assert!(!lab.path("results/report.html").exists());
}

#[test]
#[ignore = "needs Chromium"]
fn in_browser_the_report_has_no_errors_no_requests_no_clashing_labels_and_shows_the_pair_on_hover() {
    let lab = awkward();
    let printed = in_browser("report.py", &[lab.path("results/report.html")]);
    let seen: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let (names, value) = seen["hover"][0].as_str().unwrap().split_once("\nmean dissimilarity: ").unwrap();
    let (a, b) = names.split_once(" and ").unwrap();
    let row = lab.rows("results/judged/matrix.csv").into_iter().find(|row| row["identity"] == a).unwrap();
    approx::assert_relative_eq!(value.parse::<f64>().unwrap(), crate::common::number(&row, b), max_relative = 0.01);
    assert_eq!(seen["faces"][0], 2);
}

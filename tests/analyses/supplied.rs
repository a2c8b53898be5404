use facespace::table::npy;
use itertools::Itertools;

use crate::common::{Lab, assert_says, number};
use crate::{compare, import, noise, rated, summary};

/// Fourteen faces on a line, judged without any stimuli.
fn on_a_line() -> (Lab, Vec<String>) {
    let (lab, faces) = (Lab::new(), (1..=14).map(|face| format!("{face:03}")).collect_vec());
    import(&lab, &faces, 9, |p, a, b| (b - a) as f64 + noise([p, a, b]));
    (lab, faces)
}

fn fit(lab: &Lab, task: &str, model: &str) -> f64 {
    number(&summary(lab, task, model), "r_test")
}

#[test]
fn a_table_of_a_spaces_coefficients_fits_as_that_space_does_in_any_order_or_as_an_array() {
    let lab = rated("pca-l");
    compare(&lab, &["--models", "pca-l"]);
    let table = lab.read("results/spaces/pca-l/coefficients.csv");
    let (header, rows) = table.split_once('\n').unwrap();
    lab.write("turned.csv", format!("{header}\n{}", rows.lines().rev().join("\n").to_uppercase()));
    std::fs::copy(lab.path("results/spaces/pca-l/coefficients.npy"), lab.path("array.npy")).unwrap();
    compare(&lab, &["--models", "pca-l", "--features", "table=turned.csv", "--features", "array=array.npy"]);
    for model in ["table", "array"] {
        approx::assert_abs_diff_eq!(fit(&lab, "rating", model), fit(&lab, "rating", "pca-l"), epsilon = 1e-6);
    }
    lab.write("short.npy", npy::to_bytes(&[7, 2], &[1.0; 14]));
    assert_says(&lab.refused(&["compare", "--features", "x=short.npy"]), &["7 rows without names", "60 images"]);
    lab.write("turned.csv", format!("{header}\n{}", rows.lines().step_by(2).join("\n")));
    assert_says(&lab.refused(&["compare", "--features", "x=turned.csv"]), &["1 of its 2 rows"]);
}

#[test]
fn features_and_distances_need_no_images_and_agree() {
    let (lab, faces) = on_a_line();
    // As a spreadsheet saves it: 007 has become 7, and the decimals have commas.
    let rows = (1..=14).map(|face| format!("{face};{face},5;{}", (face * face) % 5)).join("\r\n");
    lab.write("line.csv", format!("Measurements\r\n\r\nFace;place;other\r\n{rows}\r\n"));
    let row = |a: usize| format!("{},{}", faces[a], (0..14).rev().map(|b| a.abs_diff(b)).join(","));
    lab.write("square.csv", format!(",{}\n{}", faces.iter().rev().join(","), (0..14).rev().map(row).join("\n")));
    let printed = compare(&lab, &["--features", "line=line.csv", "--distances", "square=square.csv"]);
    assert_says(&printed, &["Can't tell"]);
    assert!(
        fit(&lab, "judged", "line") > 0.99
            && (fit(&lab, "judged", "line") - fit(&lab, "judged", "square")).abs() < 1e-9
    );
    assert_says(&lab.refused(&["compare"]), &["no stimuli yet"]);

    lab.write("line.csv", lab.read("line.csv").replace("3,5", "9,5"));
    assert_says(&lab.ok(&["report"]), &["Run again: compare judged"]);
}

#[test]
fn a_supplied_model_that_does_not_fit_the_study_is_refused_with_the_cause() {
    let (lab, faces) = on_a_line();
    let table = |cell: &dyn Fn(usize) -> String, count| {
        format!("face,x\n{}", (0..count).map(|at| format!("{},{}", faces[at % 14], cell(at))).join("\n"))
    };
    let cases = [
        (table(&|at| at.to_string(), 13), "identity 014 has 0"),
        (table(&|at| at.to_string(), 15), "001 is there twice"),
        (table(&|at| if at == 13 { "tall".into() } else { at.to_string() }, 14), "tall"),
        (table(&|at| if at == 2 { String::new() } else { at.to_string() }, 14), "is empty"),
        (table(&|_| "4".into(), 14), "the same distance apart"),
        (table(&|at| format!("{at}e200"), 14), "ordinary number"),
        (
            format!("face,{}\n001,{}", (0..5_001).map(|k| format!("f{k}")).join(","), ["1"; 5_001].join(",")),
            "limit is 1 to 5000",
        ),
    ];
    for (text, cause) in cases {
        lab.write("mine.csv", text);
        assert_says(&lab.refused(&["compare", "--features", "mine=mine.csv"]), &[cause]);
    }
    let row = |a: usize| {
        format!(
            "{},{}",
            faces[a],
            (0..14).map(|b| if a + b == 1 { String::new() } else { a.abs_diff(b).to_string() }).join(",")
        )
    };
    lab.write("gap.csv", format!(",{}\n{}", faces.join(","), (0..14).map(row).join("\n")));
    assert_says(&lab.refused(&["compare", "--distances", "mine=gap.csv"]), &["001 and 002"]);
}

#[test]
fn row_numbers_are_no_names_and_the_names_may_be_in_any_column() {
    let (lab, _) = on_a_line();
    let table = |header: &str, row: &dyn Fn(usize, usize) -> String| {
        let rows = (1..=14).map(|number| row(number, number * 5 % 14 + 1)).join("\n");
        lab.write("mine.csv", format!("{header}\n{rows}"));
        compare(&lab, &["--features", "mine=mine.csv"]);
        assert!(
            fit(&lab, "judged", "mine") > 0.99 && summary(&lab, "judged", "mine")["features_total"] == "2",
            "{header}"
        );
    };
    table("\"\",\"face\",\"x\",\"y\"", &|number, face| format!("\"{number}\",{face},{face}.5,{}", face % 3));
    table("x,identity,y", &|_, face| format!("{face}.5,{face},{}", face % 3));
}

//! Matrices in every usual layout.

use facespace::table::mat::{self, Value};
use facespace::table::{Square, npy, read_squares};
use itertools::Itertools;

use crate::common::{Lab, assert_says};
use crate::fixtures::{Shell, pairs, people, workbook};

const PAIRS: [f64; 6] = [1.5, 2.0, 3.0, 4.0, 5.0, 6.0];
const FULL: [f64; 16] = [0., 1.5, 2., 3., 1.5, 0., 4., 5., 2., 4., 0., 6., 3., 5., 6., 0.];
const LABELLED: &str = ",a,b,c,d\na,0,1.5,2,3\nb,1.5,0,4,5\nc,2,4,0,6\nd,3,5,6,0\n";

fn read(name: &str, bytes: impl AsRef<[u8]>) -> facespace::Result<Vec<Square>> {
    let lab = Lab::new();
    lab.write(name, bytes);
    read_squares(&lab.path(name))
}

fn upper(square: &Square) -> Vec<f64> {
    (0..square.size).tuple_combinations().map(|(i, j)| square.get(i, j).unwrap_or(-1.0)).collect()
}

fn text(text: &str) -> Value {
    Value::Text(vec![text.to_owned()])
}

fn mat_file(variables: Vec<(&str, Value)>) -> Vec<u8> {
    mat::to_bytes("", &variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect_vec())
}

#[test]
fn every_layout_of_one_matrix_gives_the_same_pairs() {
    let layouts = [
        ("a b c d", LABELLED),
        ("a b c d", &LABELLED.replace(",a,b,c,d", "FACE,A,B,C,D")),
        ("a b c d", "Mean distances\n\nface;a;b;c;d\na;0;1,5;2;3\nb;1,5;0;4;5\nc;2;4;0;6\nd;3;5;6;0\n"),
        ("a b c d", ",a,b,c,d\nd,3,5,6,0\nb,1.5,0,4,5\na,0,1.5,2,3\nc,2,4,0,6\n"),
        ("a b c d", ",a,b,c,d\na,,1.5,2,3\nb,,,4,5\nc,,,,6\nd,,,,\n"),
        ("a b c d", ",a,b,c,d\na,-\nb,1.5,-\nc,2,4,-\nd,3,5,6,-\n"),
        ("a b c d", ",a,b,c,d\na,0,1.5,2,3\nb,0,0,4,5\nc,0,0,0,6\nd,0,0,0,0\n"),
        ("a b c d", "a,b,c,d\n0,1.5,2,3\n1.5,0,4,5\n2,4,0,6\n3,5,6,0\n"),
        ("a b c d", "a,0,1.5,2,3\nb,1.5,0,4,5\nc,2,4,0,6\nd,3,5,6,0\n"),
        ("a b c d", "\"a\" \"b\" \"c\" \"d\"\n\"a\" 0 1.5 2 3\n\"b\" 1.5 0 4 5\n\"c\" 2 4 0 6\n\"d\" 3 5 6 0\n"),
        ("a b c d", "     a   b c d\na  0.0 1.5 2 3\nb  1.5 0.0 4 5\nc  2.0 4.0 0 6\nd  3.0 5.0 6 0\n"),
        ("a b c d", ",a,b,c\nb,1.5\nc,2,4\nd,3,5,6\n"),
        ("a b c d", ",b,c,d\na,1.5,2,3\nb,,4,5\nc,,,6\n"),
        ("01 02 03 04", ",01,02,03,04\n1,,1.5,2,3\n2,1.5,,4,5\n3,2,4,,6\n4,3,5,6,\n"),
        ("0 1 2 3", "0,1,2,3\n0,1.5,2,3\n1.5,0,4,5\n2,4,0,6\n3,5,6,0\n"),
        ("", "0,1.5,2,3\n1.5,0,4,5\n2,4,0,6\n3,5,6,0\n"),
        ("", "0;1,5;2;3\n1,5;0;4;5\n2;4;0;6\n3;5;6;0\n"),
        ("", "0 1.5 2 3\n1.5 0 4 5\n2 4 0 6\n3 5 6 0\n"),
        ("", "NaN,1.5,2,3\nNaN,NaN,4,5\nNaN,NaN,NaN,6\nNaN,NaN,NaN,NaN\n"),
        ("", ",1.5,2,3\n,,4,5\n,,,6\n,,,\n"),
        ("", "0\n1.5,0\n2,4,0\n3,5,6,0\n"),
        ("", "0,1.5,2,3\n0,4,5\n0,6\n0\n"),
        ("", "1.5,2,3,4,5,6\n"),
    ];
    for (labels, layout) in layouts {
        let square = read("m.csv", layout).unwrap_or_else(|error| panic!("{layout}{error}")).remove(0);
        assert_eq!(
            (upper(&square), square.labels.unwrap_or_default().join(" ")),
            (PAIRS.to_vec(), labels.to_owned()),
            "{layout}"
        );
    }
}

#[test]
fn a_layout_that_could_be_read_in_two_ways_is_refused() {
    let cases = [
        (",2,3\n2,,4\n3,4,\n", "numbers that may be names"),
        ("1.5\n2,4\n3,5,6\n", "may or may not include the diagonal"),
        ("1.5,2,3\n4,5\n6\n", "may or may not include the diagonal"),
        ("0.5,1,2,3\n1,0,4,5\n2,4,0,6\n", "not a square matrix"),
        (",a,b,c\na,0,1,2\nb,1,0,x\nc,2,3,0\n", "row 3, column 4: \"x\""),
        (",a,b,c\na,0,1,2\nb,1,0,3\nz,2,3,0\n", "\"z\" matches nothing"),
        (",a,a,c\na,0,1,2\na,1,0,3\nc,2,3,0\n", "\"a\" twice"),
        ("1.5,2,3,4\n", "no triangle"),
    ];
    for (layout, cause) in cases {
        assert_says(&read("m.csv", layout).expect_err(layout).to_string(), &[cause]);
    }
}

#[test]
fn arrays_are_read_as_squares_stacks_or_triangles() {
    let doubled = |values: &[f64]| values.iter().map(|value| 2.0 * value).collect_vec();
    let stacks = [
        (vec![2, 4, 4], [FULL.to_vec(), doubled(&FULL)].concat()),
        (vec![4, 4, 2], FULL.into_iter().interleave(doubled(&FULL)).collect()),
        (vec![2, 6], [PAIRS.to_vec(), doubled(&PAIRS)].concat()),
    ];
    for (shape, values) in stacks {
        let as_mat = mat_file(vec![("d", Value::Numbers(shape.clone(), values.clone()))]);
        for squares in [read("m.npy", npy::to_bytes(&shape, &values)), read("m.mat", as_mat)] {
            assert_eq!(
                squares.unwrap().iter().map(upper).collect_vec(),
                [PAIRS.to_vec(), doubled(&PAIRS)],
                "{shape:?}"
            );
        }
    }
    assert_eq!(upper(&read("m.npy", npy::to_bytes(&[6], &PAIRS.map(|value| value as f32))).unwrap()[0]), PAIRS);
    assert_says(&read("m.npy", npy::to_bytes(&[2, 5], &[1.0; 10])).unwrap_err().to_string(), &["no matrix"]);
    assert_says(
        &read("m.npy", npy::to_bytes(&[3], &[1.0, f64::INFINITY, 2.0])).unwrap_err().to_string(),
        &["infinite"],
    );
}

#[test]
fn an_array_in_column_order_comes_out_in_row_order() {
    let (lab, mut bytes) = (Lab::new(), npy::to_bytes(&[2, 3], &[1.0, 4.0, 2.0, 5.0, 3.0, 6.0]));
    let flag = bytes.windows(5).position(|word| word == b"False").unwrap();
    bytes[flag..flag + 5].copy_from_slice(b"True ");
    lab.write("f.npy", bytes);
    assert_eq!(npy::read(&lab.path("f.npy")).unwrap(), (vec![2, 3], vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0]));
}

#[test]
fn meadows_files_give_a_participant_each_with_their_own_order_of_faces() {
    let lab = Lab::new();
    let names = |names: [&str; 3]| Value::Text(names.map(String::from).to_vec());
    let file = mat_file(vec![
        ("stimuli_calm_owl", names(["zoë.png", "bo.png", "cy.png"])),
        ("rdmutv_calm_owl", Value::Numbers(vec![1, 3], vec![1.0, 2.0, 3.0])),
        ("stimuli_keen_fox", names(["cy.png", "bo.png", "zoë.png"])),
        ("rdmutv_keen_fox", Value::Numbers(vec![1, 3], vec![5.0, 4.0, 3.0])),
    ]);
    lab.write("Meadows_faces_v_v1_arrange_1D.mat", file);
    lab.run("import Meadows_faces_v_v1_arrange_1D.mat --task t --measure dissimilarity");
    assert_eq!(people(&lab, "t").into_keys().collect_vec(), ["calm-owl", "keen-fox"]);
    let expected = [("bo-cy", (2.0, 4.0)), ("bo-zoë", (2.0, 2.0)), ("cy-zoë", (2.0, 3.0))];
    assert_eq!(pairs(&lab, "t"), expected.map(|(pair, values)| (pair.to_owned(), values)).into());
}

#[test]
fn a_mat_file_that_is_ambiguous_damaged_or_too_new_is_refused() {
    let square = || Value::Numbers(vec![4, 4], FULL.to_vec());
    let whole = mat_file(vec![("note", text("x")), ("d", square())]);
    assert_eq!(upper(&read("m.mat", &whole).unwrap()[0]), PAIRS);
    let mut hdf5 = whole.clone();
    hdf5[125] = 2;
    let cases = [
        (mat_file(vec![("model", square()), ("data", square())]), "model, data"),
        (whole[..whole.len() - 9].to_vec(), "cut short"),
        (hdf5, "-v7.3"),
    ];
    for (bytes, cause) in cases {
        assert_says(&read("m.mat", bytes).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn each_sheet_of_matrices_is_a_participant_and_the_diagonal_is_no_judgement() {
    let lab = Lab::new();
    lab.write("all.xlsx", workbook(&[("p1", LABELLED), ("p2", &LABELLED.replace("a,0,1.5", "a,,5.5"))]));
    assert_says(&lab.run("import all.xlsx --task t --measure dissimilarity"), &["12 taken", "two orders differ"]);
    let pairs = pairs(&lab, "t");
    assert_eq!((pairs.len(), pairs["a-b"]), (6, (2.0, 2.5)));
}

#[test]
fn a_matrix_without_labels_follows_the_stimuli_or_is_refused() {
    let lab = Lab::with_faces(4);
    lab.write("m.npy", npy::to_bytes(&[4, 4], &FULL));
    assert_says(&lab.run("import m.npy --task t --measure dissimilarity"), &["in the order of stimuli.csv"]);
    let ids = lab.rows("stimuli/stimuli.csv").into_iter().map(|row| row["identity"].clone()).unique().collect_vec();
    assert_eq!(pairs(&lab, "t")[&format!("{}-{}", ids[1], ids[3])], (1.0, 5.0));
    lab.write("small.npy", npy::to_bytes(&[3], &[1.0, 2.0, 3.0]));
    assert_says(&lab.refuse("import small.npy --task u --measure dissimilarity"), &["3 rows and no labels"]);
    assert_says(&lab.refuse("import m.npy --task u --measure same-different"), &["no share"]);
    assert_says(&lab.refuse("import m.npy --task u"), &["--measure"]);
}

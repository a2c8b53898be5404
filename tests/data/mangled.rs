//! Whatever the bytes, the readers answer without a panic; and what the writers write reads back.

use facespace::behaviour::Measure;
use facespace::behaviour::import::{Reading, Request, import, inspect};
use facespace::study::Study;
use facespace::table::mat::{self, Value};
use facespace::table::{Table, Writer, npy, read_squares};
use itertools::Itertools;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::common::Lab;
use crate::fixtures::{ratings, workbook};

fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let numbers = Value::Numbers(vec![3, 3], vec![0., 1., 2., 1., 0., 3., 2., 3., 0.]);
    let name = Value::Text(vec!["a | b".into()]);
    let variables = [
        ("r".to_owned(), Value::Structs(vec![vec![("RDM".into(), numbers), ("name".into(), name.clone())]; 2])),
        ("stimuli".to_owned(), Value::Cells(vec![name; 3])),
    ];
    vec![
        ("f.csv", ratings(&["p1"]).into()),
        ("f.csv", "who;a;b;rating\n\"é\";['x'];<img src='y'>;{\"Q\":1,5}\np;x;z;[1, 2]\n".into()),
        ("f.txt", "who  a    b  rating\np    x y  z       1\np    x    w       2\n".into()),
        ("f.csv", ",a,b,c\na,,1,2\nb,,,3\nc\n".into()),
        ("f.csv", "0\n1,0\n2,3,0\n".into()),
        ("f.json", r#"{"who":1,"trials":[{"a":"x","b":["y"],"rating":{"Q0":2}},{"a":null}]}"#.into()),
        ("f.xlsx", workbook(&[("s", &ratings(&["p1"]))])),
        ("f.npy", npy::to_bytes(&[2, 3], &[1.0_f32; 6])),
        ("f.mat", mat::to_bytes("", &variables)),
    ]
}

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

type Edits = Vec<(prop::sample::Index, u8, u8)>;

fn edits() -> impl Strategy<Value = Edits> {
    let byte = prop_oneof![any::<u8>(), prop::sample::select(&b",;\t\n\r\"' []{}:.-019\0\xff"[..])];
    vec((any::<prop::sample::Index>(), 0..8_u8, byte), 1..6)
}

fn read_mangled(sample: prop::sample::Index, edits: Edits) {
    static SAMPLES: std::sync::LazyLock<Vec<(&str, Vec<u8>)>> = std::sync::LazyLock::new(samples);
    let (name, mut bytes) = sample.get(&SAMPLES).clone();
    for (at, kind, byte) in edits {
        let at = at.index(bytes.len());
        match kind {
            0 => bytes.truncate(at + 1),
            1 => bytes.insert(at, byte),
            2 if bytes.len() > 1 => drop(bytes.remove(at)),
            _ => bytes[at] = byte,
        }
    }
    let lab = Lab::new();
    lab.write(name, bytes);
    let files = [lab.path(name)];
    for square in read_squares(&files[0]).unwrap_or_default() {
        assert!(square.labels.as_ref().is_none_or(|labels| labels.len() == square.size));
        assert!((0..square.size).tuple_combinations().all(|(i, j)| square.get(i, j).is_none_or(f64::is_finite)));
    }
    let column = |name: &str| Some(name.to_owned());
    let reading = Reading {
        a: column("a"),
        b: column("b"),
        participant: column("who"),
        response: vec!["rating".into()],
        ..Reading::default()
    };
    drop(inspect(&files, &Reading::default()));
    let (study, task) = (Study::open(lab.path("")).unwrap(), "t".parse().unwrap());
    let request = Request {
        files: &files,
        task: &task,
        measure: Measure::Similarity,
        reading: &reading,
        replace: false,
        pool: false,
    };
    if let Ok(account) = import(&study, request) {
        assert_eq!(account.taken + account.left_out.values().sum::<usize>(), account.rows);
        let data = facespace::behaviour::TaskData::load(&study, &task, &Default::default()).unwrap();
        assert_eq!(data.judgements().len(), account.taken);
    }
}

proptest! {
    #![proptest_config(config(1_000))]

    #[test]
    fn mangled_files_never_panic_and_every_row_is_accounted_for(sample: prop::sample::Index, edits in edits()) {
        read_mangled(sample, edits);
    }

    #[test]
    fn any_text_and_number_reads_back(rows in vec(("[a-z=+@'é0-9-]([ -~\n顔]{0,8}[!-~])?", any::<f64>()), 1..6)) {
        let mut writer = Writer::new(["label", "value"]);
        rows.iter().for_each(|(text, value)| writer.row([text.into(), (*value).into()]));
        let lab = Lab::new();
        lab.write("t.csv", writer.into_bytes());
        let table = Table::read(&lab.path("t.csv"), &["label", "value"]).unwrap();
        let read = table.rows().map(|row| (row.text(0).to_owned(), row.number(1).unwrap().unwrap())).collect_vec();
        prop_assert_eq!(read, rows);
    }

    #[test]
    fn any_mat_variable_reads_back(text in "\\PC{0,6}x", shape in vec(1..4_usize, 2..4)) {
        let numbers = Value::Numbers(shape.clone(), (0..shape.iter().product()).map(|n: usize| n as f64).collect());
        let fields = vec![("a".to_owned(), numbers), ("b".to_owned(), Value::Cells(vec![Value::Text(vec![text])]))];
        let variables = vec![("v".to_owned(), Value::Structs(vec![fields; 2]))];
        prop_assert_eq!(mat::from_bytes(&mat::to_bytes("", &variables)), Ok(variables));
    }
}

mod soak {
    use super::*;

    proptest! {
        #![proptest_config(config(60_000))]

        #[test]
        #[ignore = "takes a minute or two"]
        fn many_mangled_files_never_panic(sample: prop::sample::Index, edits in edits()) {
            read_mangled(sample, edits);
        }
    }
}

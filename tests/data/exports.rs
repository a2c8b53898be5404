//! What exports hold, and what they keep back. Outside programs check them in `tests/oracles/check_exports.py`.

use facespace::log::{COLUMNS, Sitting};
use facespace::table::mat::{self, Value};
use itertools::Itertools;

use crate::common::{Lab, assert_says};
use crate::fixtures::{IMPORT, Shell, files, mentions, pairs, rated_by, ratings, save, sessions};

const QUESTIONS: &str = "[[questions]]\nname = \"glasses\"\ntext = \"Glasses?\"\nchoices = [\"yes\", \"no\"]\n\
                         [[questions]]\nname = \"remarks\"\ntext = \"Anything else?\"\n";

#[test]
fn bids_holds_every_row_and_its_codebook_every_column() {
    let (lab, runs) = sessions("similarity", "practice = 2", &["p-1", "p2"]);
    save(&lab, &runs);
    lab.write("protocols/own.toml", lab.read("protocols/own.toml") + "[exclusion]\nparticipants = [\"p2\"]\n");
    lab.run("export --format bids --out bids");
    let table = lab.read("bids/sub-p1/beh/sub-p1_task-own_beh.tsv");
    let header = table.lines().next().unwrap().split('\t').collect_vec();
    let response = header.iter().position(|&name| name == "response").unwrap();
    let exported = table.lines().skip(1).map(|line| line.split('\t').nth(response));
    assert!(exported.eq(runs[0].rows.iter().map(|row| row.response.as_deref())));
    let codebook: serde_json::Value = serde_json::from_str(&lab.read("bids/task-own_beh.json")).unwrap();
    assert!(header.len() == COLUMNS.len() - 2 && header.iter().all(|name| codebook[name]["Description"].is_string()));
    assert_eq!(codebook["rt_ms"]["Units"], "ms");
    assert_eq!(
        lab.read("bids/participants.tsv"),
        "participant_id\texcluded_own\nsub-p1\tn/a\nsub-p2\tnamed in the protocol\n"
    );
}

#[test]
fn photos_dates_computers_and_free_text_are_left_out_unless_asked_for() {
    let (lab, mut runs) = sessions("similarity", QUESTIONS, &["p1"]);
    let sidecar = &mut runs[0].sidecar;
    sidecar.computer = "booth-pc".into();
    sidecar.answers =
        [("glasses", "yes"), ("remarks", "I know number 3")].map(|(q, a)| (q.to_owned(), a.to_owned())).into();
    let started = "2031-04-05T10:00:00Z".parse().unwrap();
    sidecar.sittings = vec![Sitting { started, program_version: "0".into(), display: Default::default() }];
    save(&lab, &runs);
    lab.write("participants.csv", "participant,group,email\np1,east,someone@lab.example\n");
    lab.write("ratings.csv", "who,a,b,rating,host,block\np2,C:\\Users\\jo\\x.png,C:\\Users\\jo\\y.png,3,laptop-9,B7\n");
    lab.run(IMPORT);
    let private = [
        ("photos", "IHDR"),
        ("dates", "2031"),
        ("computers", "booth-pc"),
        ("text", "I know"),
        ("text", "someone@"),
        ("text", "laptop-9"),
    ];
    assert_says(&lab.run("export --format bids --out plain --columns block"), &["email", "remarks", "host"]);
    assert_says(&lab.read("plain/participants.tsv"), &["east\tyes"]);
    assert!(mentions(&lab, "plain", "Users").is_empty() && !mentions(&lab, "plain", "B7").is_empty());
    for (extra, text) in private {
        assert!(mentions(&lab, "plain", text).is_empty(), "{text}");
        lab.run(&format!("export --format bids --out asked --replace --include {extra}"));
        assert!(!mentions(&lab, "asked", text).is_empty(), "{text}");
    }
    assert_says(&lab.refuse("export --format bids --out other --columns typo"), &["no column \"typo\""]);
    assert!(!lab.path("other").exists());
}

#[test]
fn ids_that_hold_a_date_or_would_collide_are_recoded() {
    for ids in [["jo_2024-07-30", "p2"], ["p-1", "p1"], ["5f3a9c0de1b24477aa10bc3d", "p2"]] {
        let lab = rated_by(&ids);
        assert_says(&lab.run("export --format bids --out bids"), &["new numbers"]);
        assert_eq!(lab.read("bids/participants.tsv"), "participant_id\nsub-r001\nsub-r002\n");
        assert!(mentions(&lab, "bids", ids[0]).is_empty());
        assert_says(&lab.read("exported-ids.csv"), &ids);
    }
}

#[test]
fn simulated_data_is_labelled_and_never_goes_out_beside_real() {
    let (lab, _) = sessions("similarity", "", &["p1"]);
    assert_says(&lab.run("export --format bids --out made-up"), &["SIMULATED"]);
    assert_says(&lab.read("made-up/dataset_description.json"), &["SIMULATED"]);
    lab.write("ratings.csv", "who,a,b,rating\np,x,y,3\n");
    lab.run(IMPORT);
    assert_says(&lab.run("export --format bids --out real"), &["Left out", "own"]);
    assert!(mentions(&lab, "real", "task-own").is_empty());
}

#[test]
fn an_export_replaces_nothing_but_an_earlier_export() {
    let lab = rated_by(&["p1"]);
    lab.write("thesis/chapter.txt", "mine");
    let before = (files(&lab, "thesis"), files(&lab, "data"));
    for target in [
        "bids --out thesis",
        "bids --out .",
        "bids --out data",
        "mat --out thesis/chapter.txt",
        "npz --out ratings.csv",
    ] {
        assert_says(&lab.refuse(&format!("export --replace --format {target}")), &["exists"]);
    }
    assert_eq!((files(&lab, "thesis"), files(&lab, "data")), before);
    for target in ["mat --out m.mat", "npz --out m.npz", "mat --out m.mat", "npz --out m.npz", "bids --out b"] {
        lab.run(&format!("export --format {target}"));
    }
    assert_says(&lab.refuse("export --format bids --out b"), &["--replace"]);
    lab.write("b/.git/HEAD", "");
    assert_says(&lab.refuse("export --format bids --out b --replace"), &["not just an earlier export"]);
    assert_says(&lab.refuse("export --format bids --out c --keep block=1"), &["every trial"]);
}

#[test]
fn a_mat_export_comes_back_in_with_its_values_and_labels() {
    let (lab, other) = (Lab::new(), Lab::new());
    lab.write("ratings.csv", ratings(&["p1", "p2"]).replace(",01,", ",Zoë,"));
    lab.run(&format!("{} --pattern {{identity}}", IMPORT.replace("similarity", "dissimilarity")));
    lab.run("export --format mat --out t.mat");
    other.write("t.mat", std::fs::read(lab.path("t.mat")).unwrap());
    other.run("import t.mat --task t --measure dissimilarity");
    assert_eq!(pairs(&other, "t"), pairs(&lab, "t"));

    lab.run(&IMPORT.replace("task t", "task 2nd-task"));
    assert_says(&lab.run("export --format mat --out t.mat"), &["task12ndtask_, t_"]);
    let variables = mat::from_bytes(&std::fs::read(lab.path("t.mat")).unwrap()).unwrap();
    assert!(
        variables
            .iter()
            .any(|(name, value)| name == "t_rdms" && matches!(value, Value::Numbers(shape, _) if shape == &[2, 10]))
    );
}

#[test]
fn the_manual_lists_every_stored_column() {
    let manual = include_str!("../../docs/data-formats.md");
    for column in COLUMNS.iter().chain(&facespace::behaviour::IMPORT_COLUMNS) {
        assert!(manual.contains(&format!("`{}`", column.name)), "{}", column.name);
    }
}

#[test]
fn numbers_are_secret_and_lasting_and_a_withdrawal_names_the_one_to_look_for() {
    let ids: Vec<String> = (0..14).map(|number| format!("p{number}")).collect();
    let [lab, twin] = [(); 2].map(|()| rated_by(&ids.iter().map(String::as_str).collect::<Vec<_>>()));
    let keys = [&lab, &twin].map(|lab| {
        lab.run("export --format bids --out bids --recode");
        lab.rows("exported-ids.csv")
    });
    assert_ne!(keys[0], keys[1], "the same seed must not give the same numbers");
    let (gone, kept) = keys[0].split_first().unwrap();
    let task = std::fs::read_dir(lab.path("data")).unwrap().next().unwrap().unwrap().path();
    for file in std::fs::read_dir(&task).unwrap().map(|file| file.unwrap().path()).collect::<Vec<_>>() {
        let spare = task.join("old/import-copy").with_extension(file.extension().unwrap());
        lab.write(spare.to_str().unwrap(), lab.read(&file));
    }
    assert_says(&lab.run(&format!("withdraw {} --yes", gone["participant"])), &[&gone["exported_as"]]);
    assert!(lab.rows(task.join("old/import-copy.csv")).iter().all(|row| row["participant"] != gone["participant"]));
    lab.run("export --format bids --out bids --recode --replace");
    let now = lab.rows("exported-ids.csv");
    assert_eq!((&*now[0]["participant"], &now[1..]), ("", kept));
}

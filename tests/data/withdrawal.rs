//! `withdraw` erases one participant everywhere, and nobody else.

use facespace::log::Sitting;
use facespace::study::Origin;
use itertools::Itertools;

use crate::common::{Lab, assert_says};
use crate::fixtures::{IMPORT, Shell, files, mentions, pairs, people, rated_by, ratings, save, sessions};

#[test]
fn nothing_of_the_participant_is_left_and_the_others_are_untouched() {
    let (lab, mut runs) = sessions("similarity", "", &["zq7", "zq7", "zq_ses-1", "p2"]);
    runs[1].sidecar.origin = Origin::Pilot;
    save(&lab, &runs);
    for (path, bytes) in files(&lab, "data").into_iter().filter(|(path, _)| path.to_string_lossy().contains("zq7")) {
        lab.write(&path.to_string_lossy().replace('.', " (1)."), &bytes);
        lab.write("data/own/.tmpAb12Cd", &bytes);
    }
    lab.write("data/own/sub-zq7_ses-2_run-killed.json", "{");
    lab.write("participants.csv", "participant,group\nzq7,east\np2,west\n");
    let outside = Lab::new();
    outside.write("all.csv", ratings(&["p2", "zq7"]));
    outside.write("zq7.csv", ratings(&["x"]));
    outside.write("p3.csv", ratings(&["y", "z"]));
    let path = |name| outside.path(name).to_string_lossy().into_owned();
    lab.run(&format!("{} --pattern {{identity}}", IMPORT.replace("ratings.csv", &path("all.csv"))));
    lab.run(&format!(
        "import {} {} --task u --measure similarity --a a --b b --response rating --pattern {{identity}}",
        path("zq7.csv"),
        path("p3.csv")
    ));
    lab.run("matrix");
    let others = files(&lab, "data/own")
        .into_iter()
        .filter(|(path, _)| !path.to_string_lossy().contains("zq7"))
        .skip(1)
        .collect_vec();
    assert!(mentions(&lab, "", "zq7").len() > 15);

    assert_says(&lab.run("withdraw zq7 --yes"), &["is erased", "backups"]);
    assert_eq!(mentions(&lab, "", "zq7"), Vec::<std::path::PathBuf>::new());
    assert!(!lab.path("results").exists());
    assert_eq!(files(&lab, "data/own").into_iter().collect_vec(), others);
    assert_eq!(lab.read("participants.csv"), "participant,group\np2,west\n");
    assert_eq!(["own", "t", "u"].map(|task| people(&lab, task).into_keys().join(" ")), ["p2 zq_ses-1", "p2", "p3"]);
}

#[test]
fn results_are_as_if_the_participant_had_never_come() {
    let lab = rated_by(&["p1", "p2", "007"]);
    lab.write("participants.csv", "participant,group\n7,east\np1,west\n");
    lab.run("withdraw 007 --yes");
    assert_eq!(lab.read("participants.csv"), "participant,group\np1,west\n");
    // The file that they came in doesn't bring them back.
    lab.run(&format!("{IMPORT} --rt rt"));
    assert_eq!(pairs(&lab, "t"), pairs(&rated_by(&["p1", "p2"]), "t"));
}

#[test]
fn a_later_download_comes_in_without_them() {
    let lab = rated_by(&["p1", "p2", "p3"]);
    lab.run("withdraw p3 --yes");
    lab.write("ratings.csv", ratings(&["p1", "p2", "p3", "p4"]));
    assert_says(&lab.run(&format!("{IMPORT} --rt rt")), &["has withdrawn", "participant p3 withdrew"]);
    assert_eq!(people(&lab, "t").into_keys().join(" "), "p1 p2 p4");
}

#[test]
fn logs_that_a_merge_brings_back_are_refused_and_a_newcomer_may_have_the_id() {
    let (lab, mut runs) = sessions("similarity", "", &["p1", "p2", "p2"]);
    save(&lab, &runs[..2]);
    lab.run("withdraw p2 --yes");
    save(&lab, &runs[1..2]);
    for command in ["matrix", "export --format bids --out shared"] {
        assert_says(&lab.refuse(command), &["withdrawn their consent", "sub-p2_"]);
    }
    lab.run("withdraw p2 --yes");
    let (started, program_version) = (jiff::Timestamp::now(), String::new());
    runs[2].sidecar.sittings = vec![Sitting { started, program_version, display: Default::default() }];
    save(&lab, &runs[2..]);
    assert_eq!(people(&lab, "own").into_keys().join(" "), "p1 p2");
}

#[test]
fn nothing_is_erased_without_confirmation_or_for_an_id_that_is_only_alike() {
    let lab = rated_by(&["007", "p2"]);
    lab.write("participants.csv", "participant,group\n7,east\n");
    lab.run("matrix");
    let before = files(&lab, "");
    assert_says(&lab.refuse("withdraw 007"), &["10 trials", "nothing was erased", "withdraw 007 --yes"]);
    assert_says(&lab.refuse("withdraw 7 --yes"), &["Did you mean 007?"]);
    assert_eq!(files(&lab, ""), before);
}

#[test]
fn a_session_in_progress_blocks_it() {
    let lab = rated_by(&["p1"]);
    let study = facespace::study::Study::open(lab.path("")).unwrap();
    let _session = study.lock(facespace::study::Access::Session("p1")).unwrap();
    assert_says(&lab.refuse("withdraw p1 --yes"), &["another facespace command"]);
    assert_says(&lab.run("status"), &["p1"]);
}

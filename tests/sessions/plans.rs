use std::collections::HashSet;

use facespace::protocol::{Design, Phase, Plan, Trial};
use itertools::Itertools;
use proptest::prelude::*;
use rayon::prelude::*;

use crate::booth::*;
use crate::common::assert_says;

fn tests(plan: &Plan) -> impl Iterator<Item = &Trial> {
    plan.trials.iter().filter(|trial| trial.phase == Phase::Test)
}

fn pairs(plan: &Plan) -> impl Iterator<Item = (usize, usize)> {
    tests(plan).map(|trial| trial.identities).filter(|[a, b]| a != b).map(|[a, b]| (a.min(b), a.max(b)))
}

fn is_spaced(plan: &Plan) -> bool {
    let real = plan.trials.iter().filter(|trial| trial.phase != Phase::Practice);
    real.tuple_windows().all(|(a, b)| a.identities.iter().all(|identity| !b.identities.contains(identity)))
}

fn paper(identities: usize) -> (crate::common::Lab, Design) {
    let lab = lab_with(identities, &["calm", "smiling"], "");
    let design = Design::load(&study(&lab), &task("same-different")).unwrap();
    (lab, design)
}

#[test]
fn a_thousand_seeds_each_give_all_1770_pairs_with_no_identity_twice_running() {
    let (lab, design) = paper(70);
    (0..1000_u64).into_par_iter().for_each(|seed| {
        lab.write(&format!("{seed}/study.toml"), format!("format_version = 1\nseed = {seed}"));
        let study = facespace::study::Study::open(lab.path(seed.to_string())).unwrap();
        let plan =
            Design::new(&study, design.protocol().clone(), design.set().clone()).unwrap().plan(seed % 44).unwrap();
        assert_eq!((pairs(&plan).count(), pairs(&plan).unique().count()), (1770, 1770));
        assert!(is_spaced(&plan), "seed {seed}");
    });
}

#[test]
fn three_identities_get_a_clear_error() {
    let lab = lab_with(3, &["neutral", "happy"], "");
    assert_says(&lab.refused(&["check", "similarity"]), &["only 3 identities", "takes 5", "two trials running"]);
}

#[test]
fn the_papers_plan_has_the_papers_counts() {
    let (_lab, design) = paper(70);
    let plan = design.plan(3).unwrap();
    let phases = plan.trials.iter().counts_by(|trial| format!("{:?}", trial.phase));
    assert_eq!(["Test", "Practice", "Catch", "Repeat"].map(|phase| phases[phase]), [2000, 16, 20, 60]);
    assert_eq!(tests(&plan).filter(|trial| trial.is_same_person()).count(), 230);
    assert_eq!(tests(&plan).counts_by(|trial| (trial.session, trial.block)).into_values().collect_vec(), [200; 10]);
    let tested: HashSet<usize> = tests(&plan).flat_map(|trial| trial.identities).collect();
    for (index, trial) in plan.trials.iter().enumerate() {
        let [a, b] = trial.images.map(|image| &design.set().stimuli()[image]);
        assert_eq!(trial.phase == Phase::Catch, a.expression == b.expression);
        assert_eq!(trial.phase == Phase::Catch, a.image == b.image);
        assert_eq!(trial.phase == Phase::Practice, !tested.contains(&trial.identities[0]));
        if trial.phase == Phase::Repeat {
            assert!(
                plan.trials[..index]
                    .iter()
                    .any(|earlier| earlier.phase == Phase::Test && earlier.images == trial.images)
            );
        }
    }
}

#[test]
fn side_and_expression_are_balanced_within_and_across_participants() {
    let (_lab, design) = paper(60);
    let plans = (1..=4).map(|slot| design.plan(slot).unwrap()).collect_vec();
    for plan in &plans {
        // Each of the 120 images on each of the 2 sides: 4,000 showings in 240 cells.
        let cells = tests(plan).flat_map(|trial| [(trial.images[0], 0), (trial.images[1], 1)]).counts();
        assert_eq!(cells.len(), 240);
        assert!(cells.values().all(|count| (14..=19).contains(count)), "{:?}", cells.values().minmax());
        let smiling_first = tests(plan).filter(|trial| design.set().stimuli()[trial.images[0]].expression == "smiling");
        assert!(smiling_first.count().abs_diff(1000) <= 5);
    }
    let arrangements = plans.iter().flat_map(tests).filter(|trial| !trial.is_same_person()).map(|trial| trial.images);
    assert_eq!(arrangements.unique().count(), 4 * 1770);
}

#[test]
fn participants_share_more_pairs_than_one_can_judge_evenly() {
    let lab = lab_with(40, &["neutral", "happy"], "");
    let design = design(&lab, "task = 'similarity'\n[design]\ntrials = 300\nsame_share = 0").unwrap();
    for participants in [3, 7, 13] {
        let judged = (1..=participants).flat_map(|slot| pairs(&design.plan(slot).unwrap()).collect_vec()).counts();
        let (fewest, most) = judged.values().minmax().into_option().unwrap();
        assert!(judged.len() == 780 && most - fewest <= 1, "{fewest} to {most}");
    }
    let (fewest, most) = design.audit().unwrap().appearances;
    assert!(most - fewest <= 3, "{fewest} to {most}");
}

#[test]
fn keys_are_counterbalanced_on_request_and_crossed_with_the_arrangements() {
    let lab = lab("");
    let reversed = |extra: &str| {
        let design = design(&lab, &format!("{SAME_DIFFERENT}{extra}")).unwrap();
        (1..=8).map(|slot| (slot % 4, design.plan(slot).unwrap().keys[0].to_string())).collect_vec()
    };
    assert!(reversed("").iter().all(|(_, same_key)| same_key == "s"));
    assert!(reversed("[response]\ncounterbalance = true").iter().all_unique());
}

#[test]
fn tasks_share_one_list_of_identities_whatever_the_order_of_the_table() {
    let (lab, long) = paper(70);
    let short = Design::load(&study(&lab), &task("similarity-short")).unwrap().tested_names();
    assert!(short.len() == 8 && short.iter().all(|name| long.tested_names().contains(name)));
    let table = lab.read("stimuli/stimuli.csv");
    lab.write(
        "stimuli/stimuli.csv",
        table.lines().take(1).chain(table.lines().skip(1).collect_vec().into_iter().rev()).join("\n"),
    );
    let names = |design: &Design| {
        let plan = design.plan(5).unwrap();
        plan.trials
            .iter()
            .map(|trial| trial.images.map(|image| design.set().stimuli()[image].image.clone()))
            .collect_vec()
    };
    assert_eq!(names(&long), names(&Design::load(&study(&lab), &task("same-different")).unwrap()));
}

#[test]
fn faces_can_be_chosen_by_name_or_attribute_and_paired_within_groups() {
    let lab = lab("");
    let chosen = |faces: &str| design(&lab, &format!("task = 'similarity'\n[faces]\n{faces}"));
    assert_eq!(chosen("names = [1, 2, '003', 5, 8]").unwrap().tested_names(), ["001", "002", "003", "005", "008"]);
    assert_eq!(chosen("where = { Group = 'B' }").unwrap().tested_names(), ["001", "003", "005", "007", "009", "011"]);
    let within = chosen("count = 8\npair_within = 'group'").unwrap().plan(1).unwrap();
    assert!(pairs(&within).all(|(a, b)| a % 2 == b % 2));
    assert_eq!(pairs(&within).unique().count(), 6 + 6);
    for (faces, says) in [
        ("count = 13", "only 12 identities"),
        ("names = [1, 2, 3, 4, 'Zed']", "Zed"),
        ("names = [1, 2, 3, 4, 5, '005']", "twice"),
        ("names = [1, 2, 3, 4, 5]\nwhere = { group = 'a' }", "not among"),
        ("where = { sex = 'f' }", "no column \"sex\""),
        ("where = { group = 'c' }", "no image has"),
        ("pair_within = 'sex'", "no column"),
        ("expressions = ['neutral', 'sad']", "\"sad\""),
    ] {
        assert_says(&message(chosen(faces)), &["line 3", says]);
    }
}

#[test]
fn a_labs_own_trial_list_is_followed() {
    let lab = lab("");
    let protocol = "task = 'similarity'\n[design]\ntrial_list = 'mine.csv'\nblocks = 2\n";
    lab.write(
        "protocols/mine.csv",
        "Image A;Image B;block\n004_1;004_0.PNG;2\n000_0.png;001_1.png;1\n002_0.png;000_0.png;1\n",
    );
    let listed = design(&lab, protocol).unwrap();
    let shown = listed.plan(9).unwrap().trials.iter().map(|trial| (trial.block, trial.images)).collect_vec();
    assert_eq!(shown, [(1, [0, 3]), (1, [4, 0]), (2, [9, 8])]);
    assert_eq!(listed.audit().unwrap().clashes, 1);
    assert_says(&message(listed.with_trials(9)), &["list fixes"]);

    lab.write("protocols/mine.csv", "image_a,image_b,block\nnobody.png,001_1.png,1\n002_0.png,000_0.png,3\n");
    assert_says(&message(design(&lab, protocol)), &["nobody.png", "image_a", "\"3\" is not from 1 to 2"]);
    lab.write("protocols/mine.csv", "image_a,image_b,block\n002_0.png,000_0.png,2\n");
    assert_says(&message(design(&lab, protocol)), &["block 1 has no trial"]);
    assert_says(&message(design(&lab, &format!("{protocol}sessions = 2"))), &["only one of the columns"]);

    let rows = (0..12).map(|row| format!("{row:03}_0,{:03}_1\n", (row + 1) % 12)).join("");
    lab.write("protocols/mine.csv", format!("image_a,image_b\n{rows}"));
    let shuffled = design(&lab, "task = 'similarity'\n[design]\ntrial_list = 'mine.csv'\nshuffle = true").unwrap();
    let [one, two] = [1, 2].map(|slot| shuffled.plan(slot).unwrap());
    assert!(is_spaced(&one) && one.trials != two.trials && pairs(&one).sorted().eq(pairs(&two).sorted()));
}

#[test]
fn the_shipped_protocols_fit_any_set_from_five_identities_up() {
    for (identities, expressions) in (5..=9).cartesian_product([&["neutral", "happy"][..], &[""]]) {
        let lab = lab_with(identities, expressions, "");
        for ((name, _), slot) in facespace::protocol::SHIPPED.into_iter().cartesian_product(0..12) {
            let plan = Design::load(&study(&lab), &task(name)).unwrap().plan(slot);
            assert!(
                is_spaced(&plan.unwrap_or_else(|error| panic!("{identities}, {name}, {slot}: {error}"))),
                "{identities}, {name}"
            );
        }
    }
}

#[test]
fn an_order_that_cannot_exist_is_refused() {
    let impossible = design(&lab(""), "task = 'similarity'\n[faces]\ncount = 5\n[design]\ntrials = 3\nsame_share = 0");
    assert_says(&message(impossible.unwrap().plan(2)), &["can't be ordered"]);
}

#[test]
fn any_design_gives_a_whole_plan() {
    let lab = lab_with(24, &["neutral", "happy"], "");
    let sizes = (7..=24_usize, 30..400_usize, 0.0..0.6, 1..4_usize, 1..5_usize, 0..9_usize, 0..30_usize, any::<u64>());
    proptest!(cases(200), |((count, trials, share, sessions, blocks, practice, extras, slot) in sizes)| {
        let design = design(&lab, &format!(
            "task = 'similarity'\n[faces]\ncount = {count}\n[design]\ntrials = {trials}\nsame_share = {share}\n\
             sessions = {sessions}\nblocks = {blocks}\npractice = {practice}\ncatch = {extras}\nrepeats = {extras}"
        )).unwrap();
        let plan = design.plan(slot).unwrap();
        prop_assert_eq!(&plan, &design.plan(slot).unwrap());
        prop_assert_eq!(plan.trials.len(), trials + 2 * extras + practice * sessions);
        prop_assert_eq!(pairs(&plan).unique().count(), design.different_trials().min(count * (count - 1) / 2));
        prop_assert!(is_spaced(&plan));
        for session in 1..=sessions {
            prop_assert!(plan.session(session).iter().map(|trial| trial.number).eq(1..=plan.session(session).len()));
            prop_assert_eq!(plan.session(session).last().unwrap().block, blocks);
        }
    });
}

use std::fs;

use itertools::Itertools;
use regex::Regex;

use crate::common::{Lab, assert_says, finish, real_data};
use crate::source;

/// Runs the walk-through's commands as they are written, beside a folder `london`.
fn follow_the_walk_through(lab: &Lab) {
    let page = fs::read_to_string(source("docs/walk-through.md")).unwrap();
    let blocks = page.split("```sh\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let (mut folder, mut commands) = (lab.path(""), 0);
    for line in blocks.flat_map(str::lines) {
        match line.split_whitespace().collect_vec()[..] {
            ["cd", name] => folder.push(name),
            ["facespace", ref words @ ..] => {
                let (code, printed) = finish(lab.command(words).current_dir(&folder));
                // There is no display here, and that must be all that stops a session.
                let expected = if words[0] == "run" { (Some(1), "display") } else { (Some(0), "Next: facespace") };
                assert!(code == expected.0 && printed.contains(expected.1), "{line}: {code:?}\n{printed}");
                commands += 1;
            }
            _ => panic!("the test can't follow: {line}"),
        }
    }
    assert!(commands > 10);
    assert_says(
        &lab.read(folder.join("results/report.html")),
        &["which face space?", "Perceptual narrowing", "shareable report"],
    );
    assert!(folder.join("results/figures/similarity-fits.svg").exists());
}

#[test]
fn the_walk_through_runs_on_synthetic_stand_ins_for_its_photos() {
    let (faces, lab) = (Lab::with_faces(66), Lab::new());
    let (mut manifest, mut people) =
        ("image,identity,expression,left_x,left_y,right_x,right_y\n".to_owned(), Vec::new());
    for row in faces.rows("stimuli/stimuli.csv") {
        lab.write(&format!("london/{}", row["image"]), fs::read(faces.path("stimuli").join(&row["image"])).unwrap());
        manifest += &format!("{},{},{},27.5,62,87.5,62\n", row["image"], row["identity"], row["expression"]);
        people.push(format!("{},{}", row["identity"], if row["group"] == "a" { "white" } else { "east_asian" }));
    }
    lab.write("london/manifest.csv", manifest);
    lab.write("london/london_info.csv", format!("face_id,face_eth\n{}", people.iter().dedup().join("\n")));
    follow_the_walk_through(&lab);
}

#[test]
#[ignore = "needs the real data"]
fn real_data_the_walk_through_runs_on_the_london_photos_as_they_are_published() {
    let lab = Lab::new();
    for file in walkdir::WalkDir::new(real_data("london")).into_iter().map(Result::unwrap) {
        let name = file.path().strip_prefix(real_data("")).unwrap().to_str().unwrap();
        if file.path().is_file() && file.file_name() != "manifest.csv" {
            lab.write(name, fs::read(file.path()).unwrap());
        }
    }
    follow_the_walk_through(&lab);
}

#[test]
fn the_demo_goes_from_nothing_to_a_report_that_finds_each_tasks_true_space() {
    let lab = Lab::new();
    let printed = lab.ok(&["demo"]);
    assert_says(
        &printed,
        &["No display", "22 participants", "Verdict: ICA fits better", "Verdict: PCA fits better", "report.html"],
    );
    assert_says(&lab.read("facespace-demo/results/report.html"), &["Simulated data", "Perceptual narrowing"]);
    assert_eq!(lab.rows("facespace-demo/results/narrowing/accuracy.csv").len(), 3 * 3 * 2 * 2);
}

#[test]
fn the_demo_leaves_a_labs_own_study_alone() {
    let lab = Lab::new();
    lab.write("mine/data/rating/notes.csv", "precious");
    lab.write("photos/stimuli/face.png", "precious");
    for folder in ["mine", "photos"] {
        assert_says(&lab.refused(&["demo", folder]), &["of your own"]);
    }
    assert!(!lab.path("mine/stimuli").exists());
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let lab = Lab::new();
    let (help, completions) = (lab.ok(&["--help"]), lab.ok(&["completions", "fish"]));
    let listed = Regex::new(r"(?m)^  ([a-z]+)  ").unwrap();
    let commands =
        listed.captures_iter(&help).map(|found| found[1].to_owned()).filter(|name| name != "help").collect_vec();
    assert_eq!(commands.len(), 18);
    for command in commands {
        assert_says(&lab.ok(&[&command, "--help"]), &["Example", &format!("\n  facespace {command}")]);
        assert!(completions.contains(&format!("\"{command}\"")), "{command}");
    }
}

#[test]
fn every_link_in_the_manual_leads_somewhere() {
    let pages = fs::read_dir(source("docs")).unwrap().map(|file| file.unwrap().path()).filter(|path| path.is_file());
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]*))?\)").unwrap();
    let anchor = |heading: &str| {
        heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "").trim().replace(' ', "-")
    };
    for page in pages.chain([source("README.md")]) {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            let target = if found[1].is_empty() { page.clone() } else { page.with_file_name(&found[1]) };
            let has = |wanted: &str| {
                fs::read_to_string(&target).unwrap().lines().any(|line| line.starts_with('#') && anchor(line) == wanted)
            };
            assert!(
                target.exists() && found.get(2).is_none_or(|wanted| has(wanted.as_str())),
                "{}: {}",
                page.display(),
                &found[0]
            );
        }
    }
}

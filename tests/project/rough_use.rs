use std::process::Stdio;
use std::time::{Duration, Instant};

use rand::RngExt;

use crate::common::{Lab, assert_says, finish};

const SIMULATE: [&str; 6] = ["simulate", "rating", "--observer", "pca-l", "--participants", "8"];
const COMPARE: [&str; 7] = ["compare", "--models", "pca-l,lda-l", "--splits", "5", "--resamples", "200"];

fn study() -> Lab {
    let lab = Lab::with_faces(16);
    lab.write("protocols/rating.toml", "task = \"similarity\"\n");
    lab.ok(&SIMULATE);
    lab.ok(&COMPARE);
    lab
}

fn tables(lab: &Lab) -> [String; 3] {
    ["pairs", "fits", "summary"].map(|name| lab.read(format!("results/rating/{name}.csv")))
}

#[test]
fn a_command_killed_at_any_moment_leaves_nothing_that_a_later_one_wrongly_believes() {
    let lab = study();
    let (expected, mut random) = (tables(&lab), facespace::analysis::random::stream(1, "kills", 0));
    for command in [&["generate", "--identities", "16"][..], &SIMULATE, &COMPARE] {
        let start = Instant::now();
        lab.ok(command);
        let whole = start.elapsed().max(Duration::from_millis(20));
        for _ in 0..8 {
            if command == COMPARE {
                std::fs::remove_dir_all(lab.path("results")).unwrap();
            }
            let mut child = lab.command(command).stdout(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole.mul_f64(random.random_range(0.0..1.3)));
            child.kill().and_then(|()| child.wait()).unwrap();
            let (_, printed) = finish(&mut lab.command(&["report"]));
            assert!(!printed.contains("panicked"), "{printed}");
            if lab.path("results/rating/comparison.json").exists() {
                assert_eq!(tables(&lab), expected);
            }
            lab.ok(command);
        }
        lab.ok(&COMPARE);
        assert_eq!(tables(&lab), expected);
    }
}

#[test]
fn commands_started_together_either_finish_or_say_that_the_study_is_busy() {
    let lab = study();
    let expected = tables(&lab);
    let commands = [&["generate", "--identities", "16"][..], &SIMULATE, &COMPARE, &["matrix"], &COMPARE, &["report"]];
    for _ in 0..4 {
        std::thread::scope(|scope| {
            for command in commands {
                let lab = &lab;
                scope.spawn(move || {
                    let (code, printed) = finish(&mut lab.command(command));
                    assert!(code == Some(0) || printed.contains("another facespace command"), "{command:?}: {printed}");
                });
            }
        });
        lab.ok(&["report"]);
        assert_eq!(tables(&lab), expected);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn each_limit_is_refused_by_name_within_200_mb() {
    let lab = Lab::with_faces(8);
    for number in 0..10_001 {
        lab.write(&format!("many/{number}.png"), "");
    }
    lab.write("huge/face.pgm", "P5 11000 11000 255 ");
    lab.write("protocols/crowd.toml", "task = \"similarity\"\n[faces]\ncount = 2001\n");
    lab.write("protocols/long.toml", "task = \"similarity\"\n[design]\ntrials = 100001\n");
    std::fs::File::create(lab.path("vast.csv")).unwrap().set_len(1_000_000_001).unwrap();
    let cases = [
        ("prepare many", "10,000 images in a set"),
        ("generate --identities 5001", "10,000 images in a set"),
        ("prepare huge", "120 megapixels a photo"),
        ("simulate crowd --observer pca-l", "2,000 identities in a task"),
        ("simulate long --observer pca-l", "100,000 trials a participant"),
        ("import vast.csv --task t --measure similarity --a a --b b --response r", "1 GB a table"),
    ];
    for (words, limit) in cases {
        let script = format!("ulimit -d 200000; exec \"$0\" {words}");
        let mut capped = std::process::Command::new("sh");
        capped
            .args(["-c", &script])
            .arg(lab.command(&[]).get_program())
            .current_dir(lab.path(""))
            .env("RAYON_NUM_THREADS", "2");
        let (code, printed) = finish(&mut capped);
        assert_eq!(code, Some(1), "{words}: {printed}");
        assert_says(&printed, &[limit]);
    }
}

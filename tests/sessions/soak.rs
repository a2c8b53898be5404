use crate::common::Lab;
use crate::desktop::*;

#[test]
#[ignore = "takes minutes, and needs Xvfb"]
fn memory_is_flat_over_2000_trials_in_a_real_window() {
    let (lab, desktop) = (Lab::with_faces(60), Desktop::new("640x480"));
    let protocol =
        "task = 'similarity'\n[design]\ntrials = 2000\nblocks = 10\n[timing]\nfixation_ms = 2\nbetween_trials_ms = 0";
    lab.write("protocols/t.toml", protocol);
    let mut process = desktop.run(&lab, "1");
    let mut megabytes_after = |trials: usize| {
        while logged(&lab, "t").len() < trials {
            (0..20).for_each(|_| assert!(desktop.answer(&mut process, &lab, "t", DIGITS[2])));
        }
        // Textures count too, since the software renderer keeps them in this process.
        let status = std::fs::read_to_string(format!("/proc/{}/status", process.0.id())).unwrap();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
        resident.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    };
    let (early, late) = (megabytes_after(200), megabytes_after(1960));
    println!("{early:.1} MB after the first block, {late:.1} MB in the last");
    assert!(late < early + 8.0, "{early} MB grew to {late}");
    while desktop.answer(&mut process, &lab, "t", DIGITS[2]) {}
    assert_eq!(logged(&lab, "t").len(), 2000);
}

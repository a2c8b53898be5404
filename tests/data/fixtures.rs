//! Small studies with known answers.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use facespace::log::{Run, read_runs, write_run};
use facespace::study::{Origin, Study, Task};
use itertools::Itertools;

use crate::common::{Lab, Row, number};

/// Imports `ratings.csv` as the task `t`.
pub const IMPORT: &str =
    "import ratings.csv --task t --measure similarity --a a --b b --response rating --participant who";

/// A command line's words. A `~` stands for a space inside one.
pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(|word| word.replace('~', " ")).collect()
}

/// Commands written as one line.
pub trait Shell {
    fn run(&self, line: &str) -> String;
    fn refuse(&self, line: &str) -> String;
}

impl Shell for Lab {
    #[track_caller]
    fn run(&self, line: &str) -> String {
        self.ok(&words(line).iter().map(String::as_str).collect_vec())
    }

    #[track_caller]
    fn refuse(&self, line: &str) -> String {
        self.refused(&words(line).iter().map(String::as_str).collect_vec())
    }
}

/// Everyone rates all pairs of the identities 01 to 05, each in a slightly different way.
pub fn ratings(participants: &[&str]) -> String {
    let mut table = String::from("who,a,b,rating,rt,block\n");
    for (p, who) in participants.iter().enumerate() {
        for (pair, (a, b)) in (1..=5).tuple_combinations::<(usize, usize)>().enumerate() {
            let rating = 5 - (b - a) + usize::from((pair + p) % 4 == 0);
            writeln!(table, "{who},0{a},0{b},{rating},{},{}", 600 + 10 * pair + 200 * p, 1 + pair / 5).unwrap();
        }
    }
    table
}

/// A study in which these participants' [`ratings`] are imported.
pub fn rated_by(participants: &[&str]) -> Lab {
    let lab = Lab::new();
    lab.write("ratings.csv", ratings(participants));
    lab.run(&format!("{IMPORT} --rt rt"));
    lab
}

/// Runs `matrix`, and gives each pair's count and mean under a name such as `01-02`.
#[track_caller]
pub fn pairs(lab: &Lab, task_and_options: &str) -> BTreeMap<String, (f64, f64)> {
    lab.run(&format!("matrix {task_and_options}"));
    let pair =
        |row: &Row| (format!("{}-{}", row["identity_a"], row["identity_b"]), (number(row, "n"), number(row, "mean")));
    lab.rows(format!("results/{}/pairs.csv", words(task_and_options)[0])).iter().map(pair).collect()
}

/// Runs `matrix`, and gives each participant's row.
#[track_caller]
pub fn people(lab: &Lab, task_and_options: &str) -> BTreeMap<String, Row> {
    lab.run(&format!("matrix {task_and_options}"));
    let rows = lab.rows(format!("results/{}/participants.csv", words(task_and_options)[0]));
    rows.into_iter().map(|row| (row["participant"].clone(), row)).collect()
}

/// A study with the task `own`, and a complete run of it for each participant, not yet saved as real data.
/// `design` is the protocol's `[design]` table and anything after it.
pub fn sessions(kind: &str, design: &str, participants: &[&str]) -> (Lab, Vec<Run>) {
    let lab = Lab::with_faces(12);
    lab.write("protocols/own.toml", format!("task = \"{kind}\"\n[faces]\ncount = 8\n[design]\n{design}\n"));
    lab.run(&format!("simulate own --observer pixels-l --participants {}", participants.len()));
    let task: Task = "own".parse().unwrap();
    let mut runs = read_runs(&Study::open(lab.path("")).unwrap(), Origin::Simulated, &task).unwrap();
    assert_eq!(runs.len(), participants.len());
    for (run, &id) in runs.iter_mut().zip(participants) {
        (run.sidecar.origin, run.sidecar.observer) = (Origin::Real, None);
        rename(run, id);
    }
    (lab, runs)
}

pub fn rename(run: &mut Run, id: &str) {
    run.sidecar.participant = id.to_owned();
    run.rows.iter_mut().for_each(|row| row.participant = id.to_owned());
}

/// Saves runs where their origin says.
pub fn save(lab: &Lab, runs: &[Run]) {
    for run in runs {
        let folder = Study::open(lab.path("")).unwrap().trials_dir(run.sidecar.origin, &run.sidecar.task);
        std::fs::create_dir_all(&folder).unwrap();
        write_run(&folder, &run.sidecar, run.rows.clone()).unwrap();
    }
}

/// Every file under a folder of the study, with its bytes.
pub fn files(lab: &Lab, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        walkdir::WalkDir::new(lab.path(folder)).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    entries
        .map(|entry| {
            (entry.path().strip_prefix(lab.path("")).unwrap().to_owned(), std::fs::read(entry.path()).unwrap())
        })
        .collect()
}

/// The files under a folder whose name or contents hold some text.
pub fn mentions(lab: &Lab, folder: &str, text: &str) -> Vec<PathBuf> {
    let holds = |path: &PathBuf, bytes: &[u8]| {
        path.to_string_lossy().contains(text) || String::from_utf8_lossy(bytes).contains(text)
    };
    files(lab, folder).into_iter().filter(|(path, bytes)| holds(path, bytes)).map(|(path, _)| path).collect()
}

/// A workbook with these sheets. What looks like a number is stored as one, as Excel does.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for (name, csv) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (row, line) in (0..).zip(csv.lines()) {
            for (column, cell) in (0..).zip(line.split(',')).filter(|(_, cell)| !cell.is_empty()) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}

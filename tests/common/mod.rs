//! Drives the `facespace` binary in a scratch study, as a user would.
#![allow(dead_code, reason = "each test binary uses its own part")]

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub type Row = HashMap<String, String>;

/// A scratch folder that commands run in.
pub struct Lab {
    folder: tempfile::TempDir,
}

impl Lab {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    /// A study with this many synthetic identities.
    pub fn with_faces(identities: usize) -> Self {
        let lab = Self::new();
        lab.ok(&["generate", "--identities", &identities.to_string()]);
        lab
    }

    /// A study with the London photos, prepared from their manifest.
    pub fn with_london(recipe: &str) -> Self {
        let lab = Self::new();
        let (photos, manifest) = (real_data("london"), real_data("london/manifest.csv"));
        lab.ok(&["prepare", &photos, "--manifest", &manifest, "--recipe", recipe]);
        lab
    }

    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// The command, with no display and none of this computer's own settings.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(assert_cmd::cargo::cargo_bin("facespace"));
        command.args(arguments).current_dir(self.path("")).env("FACESPACE_CONFIG_DIR", self.path(".config"));
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// Runs a command that must succeed, and returns all that it printed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let (code, printed) = finish(&mut self.command(arguments));
        assert_eq!(code, Some(0), "{arguments:?} failed:\n{printed}");
        printed
    }

    /// Runs a command that must be refused without a panic, and returns all that it printed.
    #[track_caller]
    pub fn refused(&self, arguments: &[&str]) -> String {
        let (code, printed) = finish(&mut self.command(arguments));
        assert!(matches!(code, Some(1 | 2)) && !printed.contains("panicked"), "{arguments:?}: {code:?}\n{printed}");
        printed
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(&relative)).unwrap_or_else(|e| panic!("{}: {e}", relative.as_ref().display()))
    }

    /// A CSV file's rows, read without the product's own reader.
    #[track_caller]
    pub fn rows(&self, relative: impl AsRef<Path>) -> Vec<Row> {
        csv::Reader::from_reader(self.read(relative).as_bytes()).deserialize().map(Result::unwrap).collect()
    }
}

/// The exit code, and standard output followed by standard error.
pub fn finish(command: &mut Command) -> (Option<i32>, String) {
    let output = command.output().unwrap();
    (output.status.code(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
}

/// Runs a script of `tests/browser` on these files, and gives what it printed.
#[track_caller]
pub fn in_browser(script: &str, files: &[PathBuf]) -> String {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/browser").join(script);
    let (code, printed) = finish(Command::new("python3").arg("-B").arg(script).args(files));
    assert_eq!(code, Some(0), "{printed}");
    printed
}

#[track_caller]
pub fn number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is not a number in {row:?}"))
}

#[track_caller]
pub fn assert_says(printed: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(printed.contains(phrase), "\"{phrase}\" is missing from:\n{printed}");
    }
}

/// A path in the folder of other people's data sets, which `FACESPACE_DATA` names.
pub fn real_data(relative: &str) -> String {
    format!("{}/{relative}", std::env::var("FACESPACE_DATA").expect("FACESPACE_DATA names the folder of real data"))
}

//! What the user reads and types in the terminal.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::{Error, IoContext, Result};

/// The terminal. Results go to standard output; progress, warnings and errors to standard error.
#[derive(Debug)]
pub struct Console {
    study: PathBuf,
}

impl Console {
    /// A console whose suggested commands work on this study.
    pub fn new(study: &Path) -> Self {
        Self { study: study.to_owned() }
    }

    /// Prints a line. A closed pipe is no reason to stop a command.
    pub fn say(&self, text: impl Display) {
        let _ = writeln!(stdout(), "{}", printable(text));
    }

    /// Prints something that needs a look but doesn't stop the command.
    pub fn warn(&self, text: impl Display) {
        let _ = writeln!(stderr(), "Warning: {}", printable(text));
    }

    /// Prints why the command stopped, and what to do.
    pub fn error(&self, error: &Error) {
        let advice = error.advice().map(|advice| format!("\n{advice}")).unwrap_or_default();
        let _ = writeln!(stderr(), "{}", printable(format!("Error: {error}{advice}")));
    }

    /// Prints rows in aligned columns under a header.
    pub fn table(&self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let rows: Vec<Vec<String>> = [header.iter().map(|&h| h.to_owned()).collect()].into_iter().chain(rows).collect();
        let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|c| c.chars().count()).max();
        let widths: Vec<usize> = (0..header.len()).filter_map(width).collect();
        for row in &rows {
            let line: String = row.iter().zip(&widths).map(|(cell, &width)| format!("  {cell:width$}")).collect();
            self.say(line.trim_end());
        }
    }

    /// Suggests the next command, such as `next("check similarity")`.
    pub fn next(&self, command: impl Display) {
        self.say(format!("\nNext: {}", self.command(command)));
    }

    /// A whole command line for this study.
    pub fn command(&self, command: impl Display) -> String {
        if self.study == Path::new(".") {
            format!("facespace {command}")
        } else {
            format!("facespace --study {} {command}", Self::quote(&self.study.to_string_lossy()))
        }
    }

    /// Users' text as one word of a command that they can paste.
    pub fn quote(word: &str) -> String {
        let plain = |c: char| c.is_alphanumeric() || "-_./:,=+".contains(c) || (cfg!(windows) && c == '\\');
        if !word.is_empty() && word.chars().all(plain) {
            word.to_owned()
        } else if cfg!(windows) {
            format!("\"{}\"", word.replace('"', "\"\""))
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    }

    /// Runs a long job under a spinner that shows what it reports.
    pub fn working<T>(&self, job: impl FnOnce(crate::Progress<'_>) -> T) -> T {
        let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})").expect("a valid template");
        let spinner = ProgressBar::new_spinner().with_style(style);
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(120));
        }
        let outcome = job(&|step| spinner.set_message(printable(step)));
        spinner.finish_and_clear();
        outcome
    }

    /// Whether someone is there to answer a question.
    pub fn is_interactive(&self) -> bool {
        stdin().is_terminal() && stdout().is_terminal()
    }

    /// Asks for a line. The end of input is an empty answer.
    pub fn ask(&self, question: impl Display) -> Result<String> {
        let _ = write!(stdout(), "{} ", printable(question)).and_then(|()| stdout().flush());
        let mut answer = String::new();
        stdin().read_line(&mut answer).cannot("read", Path::new("the keyboard"))?;
        Ok(answer.trim().to_owned())
    }

    /// Asks a yes-or-no question; Enter alone gives `default`.
    pub fn confirm(&self, question: impl Display, default: bool) -> Result<bool> {
        let answer = self.ask(format!("{question} {}", if default { "[Y/n]" } else { "[y/N]" }))?.to_lowercase();
        Ok(if answer.is_empty() { default } else { answer == "y" || answer == "yes" })
    }
}

/// Control characters in a file's text must not reach the terminal as commands.
fn printable(text: impl Display) -> String {
    text.to_string().replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

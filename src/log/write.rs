//! Writing runs: row by row and synced for people, all at once for simulated observers.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::{COLUMNS, Run, Sidecar, Sitting, TrialRow, read};
use crate::study::write_atomic;
use crate::table::escape;
use crate::{IoContext, Result};

/// A trial log that is being written. A row that [`Self::append`] accepted survives a power cut.
#[derive(Debug)]
pub struct LogFile {
    path: PathBuf,
    sitting: usize,
}

impl LogFile {
    /// Begins a run in `folder`. The sidecar comes first, so that no log is ever without one.
    pub fn create(folder: &Path, sidecar: &Sidecar) -> Result<Self> {
        let path = folder.join(format!("{}.csv", sidecar.file_stem()));
        write_atomic(&path.with_extension("json"), &sidecar.to_bytes())?;
        write_atomic(&path, header().as_bytes())?;
        // The new names must reach the disk too. Windows can't open a folder, and doesn't need to.
        #[cfg(unix)]
        for folder in folder.ancestors().take(3).filter(|folder| folder.is_dir()) {
            File::open(folder).and_then(|folder| folder.sync_all()).cannot("write in", folder)?;
        }
        Ok(Self { path, sitting: sidecar.sittings.len() })
    }

    /// Goes on with a run, dropping a half-written last line. `None` if another program has rewritten the file.
    pub fn resume(run: &Run, sitting: Sitting) -> Result<Option<Self>> {
        let bytes = fs::read(&run.path).cannot("read", &run.path)?;
        let parsed = read::parse(&bytes, &run.sidecar).ok().filter(|_| bytes.starts_with(header().as_bytes()));
        let Some((_, whole)) = parsed else { return Ok(None) };
        let mut sidecar = run.sidecar.clone();
        sidecar.sittings.push(sitting);
        let file = File::options().write(true).open(&run.path);
        file.and_then(|file| file.set_len(whole as u64)).cannot("write", &run.path)?;
        write_atomic(&run.path.with_extension("json"), &sidecar.to_bytes())?;
        let log = Self { path: run.path.clone(), sitting: sidecar.sittings.len() };
        if !bytes[..whole].ends_with(b"\n") {
            log.write(b"\n")?;
        }
        Ok(Some(log))
    }

    /// Which of the run's sittings this is, from 1.
    pub fn sitting(&self) -> usize {
        self.sitting
    }

    /// Adds a row, and returns once it is on the disk.
    pub fn append(&self, row: &TrialRow) -> Result<()> {
        self.write(&lines([row.clone()], Vec::new()))
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        // Opened each time: a file that is kept open goes on accepting rows after it is deleted or replaced.
        let mut file = File::options().append(true).open(&self.path).cannot("write", &self.path)?;
        file.write_all(bytes).and_then(|()| file.sync_data()).cannot("write", &self.path)
    }
}

/// Writes a finished run without syncing, into a folder that is staged.
pub fn write_run(folder: &Path, sidecar: &Sidecar, rows: Vec<TrialRow>) -> Result<()> {
    for (extension, bytes) in [("json", sidecar.to_bytes()), ("csv", lines(rows, header().into_bytes()))] {
        let path = folder.join(format!("{}.{extension}", sidecar.file_stem()));
        fs::write(&path, bytes).cannot("write", &path)?;
    }
    Ok(())
}

fn header() -> String {
    COLUMNS.iter().map(|column| column.name).join(",") + "\n"
}

fn lines(rows: impl IntoIterator<Item = TrialRow>, start: Vec<u8>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(start);
    for mut row in rows {
        for text in row.texts().filter(|text| escape(text).len() != text.len()) {
            *text = escape(text).into_owned();
        }
        writer.serialize(row).expect("a row is plain data");
    }
    writer.into_inner().expect("writing to memory can't fail")
}

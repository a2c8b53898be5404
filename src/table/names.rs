//! Matches a name as someone wrote it to the one label that it can mean.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

const EXTENSIONS: [&str; 13] =
    ["png", "jpg", "jpeg", "tif", "tiff", "bmp", "webp", "gif", "pgm", "ppm", "pnm", "heic", "jfif"];

/// Labels, such as images or identities, that other files refer to.
#[derive(Clone, Debug)]
pub struct Names {
    labels: Vec<Name>,
    exact: HashMap<String, Vec<usize>>,
    loose: HashMap<String, Vec<usize>>,
    folders: HashSet<String>,
}

#[derive(Clone, Debug)]
struct Name {
    written: String,
    /// Innermost first. Like the two fields below, in lower case and NFC.
    folders: Vec<String>,
    stem: String,
    extension: String,
}

impl Name {
    fn new(written: &str) -> Self {
        let folded = written.trim().nfc().collect::<String>().to_lowercase();
        let mut parts = folded.rsplit(['/', '\\']);
        let file = parts.next().unwrap_or_default();
        let (stem, extension) = file.rsplit_once('.').filter(|(_, end)| EXTENSIONS.contains(end)).unwrap_or((file, ""));
        let folders = parts.filter(|&part| !part.is_empty() && part != ".").map(str::to_owned).collect();
        Self { written: written.to_owned(), folders, stem: stem.to_owned(), extension: extension.to_owned() }
    }

    /// The stem, as a spreadsheet leaves it if it takes it for a number: `007` and `7.0` are `7`.
    fn loose(&self) -> &str {
        let whole = self.stem.strip_suffix(".0").unwrap_or(&self.stem);
        if whole.is_empty() || !whole.bytes().all(|byte| byte.is_ascii_digit()) {
            return &self.stem;
        }
        &whole[whole.find(|c| c != '0').unwrap_or(whole.len() - 1)..]
    }
}

/// Whether a name ends like a picture's file.
pub fn has_image_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(end)))
}

impl Names {
    /// What is left of a name without all that [`Self::find`] ignores.
    pub fn key(name: &str) -> String {
        Name::new(name).loose().to_owned()
    }

    /// Indexes the labels, in order.
    pub fn new(labels: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let labels = labels.into_iter().map(|label| Name::new(label.as_ref())).collect_vec();
        let index = |key: fn(&Name) -> &str| labels.iter().map(|label| key(label).to_owned()).zip(0..).into_group_map();
        let (exact, loose) = (index(|label| &label.written), index(Name::loose));
        let folders = labels.iter().filter_map(|label| label.folders.first().cloned()).collect();
        Self { labels, exact, loose, folders }
    }

    /// The label's position: the exact one, or else the only one that fits whatever its case,
    /// Unicode form, folders, extension and leading zeros. The error says which it wasn't.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        match self.candidates(name)[..] {
            [only] => Ok(only),
            [] => Err(format!("\"{name}\" matches nothing")),
            ref several => {
                let shown = several.iter().take(4).map(|&label| &self.labels[label].written).join(" or ");
                Err(format!("\"{name}\" could be {shown}{}", if several.len() > 4 { " or others" } else { "" }))
            }
        }
    }

    /// The labels that fit a name best: none, one, or several that it can't tell apart.
    pub fn candidates(&self, name: &str) -> Vec<usize> {
        if let Some(exact) = self.exact.get(name) {
            return exact.clone();
        }
        let name = Name::new(name);
        // `smiling/a.jpg` is not `neutral/a.jpg`, where the labels have both folders.
        let known_folder = name.folders.first().filter(|&folder| self.folders.contains(folder));
        let in_folder =
            |&label: &usize| known_folder.zip(self.labels[label].folders.first()).is_none_or(|(a, b)| a == b);
        let closeness = |&label: &usize| {
            let label = &self.labels[label];
            let folders = label.folders.iter().zip(&name.folders).take_while(|(a, b)| a == b).count();
            (folders, label.stem == name.stem, label.extension == name.extension)
        };
        self.loose.get(name.loose()).into_iter().flatten().copied().filter(in_folder).max_set_by_key(closeness)
    }
}

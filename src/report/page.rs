//! The parts that a report is made of.

use askama::Template;

use super::plot::{Drawing, Plot, grid, rows};

/// A table with more rows than this starts folded.
const MOST_OPEN_ROWS: usize = 14;

#[derive(Template)]
#[template(path = "report.html")]
pub(super) struct Page<'a> {
    pub(super) summaries: &'a [Summary],
    pub(super) sections: &'a [Section],
    pub(super) sharing: &'a str,
    pub(super) version: &'a str,
}

/// A verdict at the head of the page.
pub(super) struct Summary {
    pub(super) title: String,
    pub(super) stamp: Option<String>,
    pub(super) sentence: String,
    pub(super) cautions: Vec<String>,
}

pub(super) struct Section {
    pub(super) title: String,
    /// Says that its data are simulated.
    pub(super) stamp: Option<String>,
    /// Starts its figures' file names.
    prefix: String,
    pub(super) blocks: Vec<Block>,
}

pub(super) enum Block {
    Heading(String),
    Paragraph(String),
    Caution(String),
    Figure(Box<Figure>),
    Table(Table),
}

pub(super) struct Figure {
    pub(super) name: String,
    pub(super) caption: String,
    pub(super) drawing: Drawing,
    /// For a matrix: the JSON that the page's script shows on hover.
    pub(super) pairs: Option<String>,
}

pub(super) struct Table {
    caption: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

impl Table {
    fn is_open(&self) -> bool {
        self.rows.len() <= MOST_OPEN_ROWS
    }
}

impl Section {
    pub(super) fn new(title: String, prefix: &str, stamp: Option<String>) -> Self {
        Self { title, stamp, prefix: prefix.to_owned(), blocks: Vec::new() }
    }

    pub(super) fn summary(&self, sentence: &str, cautions: &[String]) -> Summary {
        Summary {
            title: self.title.clone(),
            stamp: self.stamp.clone(),
            sentence: sentence.to_owned(),
            cautions: cautions.to_vec(),
        }
    }

    pub(super) fn heading(&mut self, text: &str) {
        self.blocks.push(Block::Heading(text.to_owned()));
    }

    pub(super) fn paragraph(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    pub(super) fn cautions<'a>(&mut self, texts: impl IntoIterator<Item = &'a String>) {
        self.blocks.extend(texts.into_iter().map(|text| Block::Caution(sentence(text))));
    }

    /// `header` is separated by `|`. A table without rows is left out.
    pub(super) fn table(&mut self, caption: &str, header: &str, rows: impl IntoIterator<Item = Vec<String>>) {
        let (header, rows) = (header.split('|').map(str::to_owned).collect(), rows.into_iter().collect::<Vec<_>>());
        if !rows.is_empty() {
            self.blocks.push(Block::Table(Table { caption: caption.to_owned(), header, rows }));
        }
    }

    /// `draw` is given the section's stamp.
    pub(super) fn figure(
        &mut self,
        name: &str,
        caption: &str,
        draw: impl FnOnce(Option<&str>) -> Drawing,
    ) -> &mut Figure {
        let (name, drawing) = (format!("{}-{name}", self.prefix), draw(self.stamp.as_deref()));
        self.blocks.push(Block::Figure(Box::new(Figure { name, caption: caption.to_owned(), drawing, pairs: None })));
        match self.blocks.last_mut() {
            Some(Block::Figure(figure)) => figure,
            _ => unreachable!("a figure was just added"),
        }
    }

    /// Plots in a grid. Empty ones are left out, and so is a figure of none.
    pub(super) fn grid(&mut self, name: &str, caption: &str, columns: usize, plots: impl IntoIterator<Item = Plot>) {
        let plots: Vec<Plot> = plots.into_iter().filter(Plot::has_data).collect();
        if !plots.is_empty() {
            self.figure(name, caption, |stamp| grid(&plots, columns, [640, 320, 260, 230][columns - 1], stamp));
        }
    }

    /// Plots that share named rows, likewise.
    pub(super) fn rows(&mut self, name: &str, caption: &str, names: &[String], plots: impl IntoIterator<Item = Plot>) {
        let plots: Vec<Plot> = plots.into_iter().filter(Plot::has_data).collect();
        if !plots.is_empty() {
            self.figure(name, caption, |stamp| rows(&plots, names, stamp));
        }
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", text.trim_end_matches('.'))
}

/// A row of a table, from anything that can be displayed.
macro_rules! row {
    ($($cell:expr),* $(,)?) => { vec![$($cell.to_string()),*] };
}
pub(super) use row;

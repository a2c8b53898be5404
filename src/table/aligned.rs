//! Text whose columns are set apart by spaces.

use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::grid::Grid;
use super::header;

/// The first `most` rows, split at every run of spaces outside quotes.
pub(super) fn words(path: &Path, text: &str, most: usize) -> Grid {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""[^"]*"|\S+"#).expect("a valid pattern"));
    let mut grid = Grid::new(path, None, Some(b' '));
    for (number, line) in lines(text).take(most) {
        if line.contains('"') {
            grid.push(number, WORD.find_iter(line).map(|word| word.as_str().trim_matches('"')));
        } else {
            grid.push(number, line.split_whitespace());
        }
    }
    grid
}

/// Splits at spaces or, where values hold spaces or are missing, at the gaps that run down the whole table.
pub(super) fn read(path: &Path, text: &str, expected: &[String]) -> Grid {
    let by_word = words(path, text, usize::MAX);
    let header = header::find(&by_word, expected).row;
    // R and pandas put no name above a column of labels.
    let widths = (header + 1..by_word.len()).map(|row| by_word.width(row));
    if [0, 1].iter().any(|corner| widths.clone().all(|width| width == by_word.width(header) + corner)) {
        return by_word;
    }
    let table = || lines(text).skip_while(|&(number, _)| number < by_word.line(header));
    let starts = column_starts(table().map(|(_, line)| line));
    let mut by_position = Grid::new(path, None, Some(b' '));
    for (number, line) in table() {
        let mut rest = line.chars();
        let widths = starts.iter().tuple_windows().map(|(start, next)| next - start).chain([usize::MAX]);
        by_position.push(number, widths.map(|width| rest.by_ref().take(width).collect::<String>()));
    }
    // Names that are still apart inside one column show that nothing was lined up.
    let lined_up = starts.len() > 1 && !by_position.cells(0).any(|name| name.contains("  "));
    if lined_up && starts.len() * 2 > by_word.width(header) { by_position } else { by_word }
}

/// The lines that hold more than a rule of dashes, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.strip_suffix('\r').unwrap_or(line).split('\r'));
    (1..).zip(lines).filter(|(_, line)| !line.chars().all(|c| c.is_whitespace() || c == '-' || c == '='))
}

/// Where each column starts: after a gap in every line, at a stretch that has a name above it.
fn column_starts<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<usize> {
    let (mut inked, mut named) = (Vec::new(), None);
    for line in lines {
        let own = line.chars().map(|c| !c.is_whitespace()).collect_vec();
        inked.resize(inked.len().max(own.len()), false);
        inked.iter_mut().zip(&own).for_each(|(any, own)| *any |= own);
        named.get_or_insert(own);
    }
    let named = named.unwrap_or_default();
    let (mut starts, mut position) = (Vec::new(), 0);
    for stretch in inked.chunk_by(|a, b| a == b) {
        if stretch[0] && starts.is_empty() {
            starts.push(0);
        } else if stretch[0] && named.iter().skip(position).take(stretch.len()).any(|&ink| ink) {
            starts.push(position);
        }
        position += stretch.len();
    }
    starts
}

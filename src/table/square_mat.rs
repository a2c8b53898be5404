//! Finds the matrices among a .mat file's variables.

use std::path::Path;

use itertools::Itertools;

use super::Square;
use super::mat::{self, Value};
use crate::study::limits;
use crate::{Error, IoContext, Result};

/// Reads the RSA toolbox's structs (`RDM`, `name`), Meadows' `rdmutv` and `stimuli`, or one plain array.
pub(super) fn read(path: &Path) -> Result<Vec<Square>> {
    limits::TABLE_BYTES.check(std::fs::metadata(path).cannot("read", path)?.len(), path.display())?;
    let variables = mat::from_bytes(&std::fs::read(path).cannot("read", path)?).map_err(|why| {
        let advice = "In MATLAB, load it and save it again with save('name.mat', '-v7').";
        Error::new(format!("{} can't be read, because {why}", path.display()), advice)
    })?;
    let labels = |name: &str, size: usize| texts(field(&variables, name)?).filter(|labels| labels.len() == size);
    let (mut known, mut plain) = (Vec::new(), Vec::new());
    // MATLAB keeps its objects' insides in a variable without a name.
    for (name, value) in variables.iter().filter(|(name, _)| !name.is_empty()) {
        let mut squares = matrices(name, value)?;
        let participant = name.strip_prefix("rdmutv");
        for square in &mut squares {
            let own = format!("stimuli{}", participant.unwrap_or_default());
            let names = [own.as_str(), "stimuli", "identities", "labels", "names", "conds", "conditions"];
            square.labels = names.into_iter().find_map(|name| labels(name, square.size));
            if let Some(participant) = participant.and_then(|rest| rest.strip_prefix('_')) {
                square.name = participant.replace('_', "-");
            }
        }
        match value {
            _ if squares.is_empty() => {}
            Value::Structs(_) => known.push((name.as_str(), squares)),
            _ if participant.is_some() => known.push(("rdmutv", squares)),
            _ => plain.push((name.as_str(), squares)),
        }
    }
    let found = if known.is_empty() { plain } else { known };
    // Two variables may as well be a model and its data as two people's answers.
    if !found.iter().map(|(name, _)| name).all_equal() {
        let names = found.iter().map(|(name, _)| name).unique().join(", ");
        return Err(Error::new(
            format!("{} has several variables that could be the matrix: {names}", path.display()),
            "Save the right one in a file of its own: save('name.mat', 'variable', '-v7').",
        ));
    }
    Ok(found.into_iter().flat_map(|(_, squares)| squares).collect())
}

fn field<'a>(fields: &'a [(String, Value)], name: &str) -> Option<&'a Value> {
    fields.iter().find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn texts(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::Text(rows) => Some(rows.clone()),
        Value::Cells(cells) => cells.iter().map(|cell| texts(cell)?.into_iter().exactly_one().ok()).collect(),
        _ => None,
    }
}

fn matrices(name: &str, value: &Value) -> Result<Vec<Square>> {
    let part = |index: usize| format!("{name}-{}", index + 1);
    match value {
        Value::Numbers(shape, values) => Square::from_array(name, shape, values),
        Value::Cells(cells) => {
            cells.iter().enumerate().map(|(i, cell)| matrices(&part(i), cell)).flatten_ok().collect()
        }
        Value::Structs(elements) => {
            let names = elements.iter().map(|fields| texts(field(fields, "name")?)?.pop()).collect::<Option<Vec<_>>>();
            let names = names.filter(|names| names.iter().all_unique());
            let names = names.unwrap_or_else(|| (0..elements.len()).map(part).collect());
            // The toolbox writes "simJudge | subject1"; the parts that all share say nothing.
            let parts = names.iter().map(|name| name.split('|').map(str::trim).collect_vec()).collect_vec();
            let own = |name: &Vec<&str>| {
                let differs =
                    |&(at, _): &(usize, &&str)| parts.len() == 1 || !parts.iter().map(|p| p.get(at)).all_equal();
                name.iter().enumerate().filter(differs).map(|(_, part)| part).join("-")
            };
            let one = |(fields, name): (&Vec<_>, _)| Some(matrices(&own(name), field(fields, "rdm")?));
            elements.iter().zip(&parts).filter_map(one).flatten_ok().collect()
        }
        _ => Ok(Vec::new()),
    }
}

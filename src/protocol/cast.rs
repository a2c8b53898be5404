//! Who appears in a task, and in which photos.

use std::cmp::Reverse;

use itertools::Itertools;

use super::Protocol;
use crate::stimuli::StimulusSet;
use crate::study::limits;
use crate::table::Names;
use crate::{Error, Result};

/// With fewer, some pair can't be followed by one that shares nobody with it.
const FEWEST_IDENTITIES: usize = 5;
const PRACTICE_IDENTITIES: usize = 8;
/// Enough that no identity is in two practice trials running.
const FEWEST_FOR_PRACTICE: usize = 4;

/// One identity as a task uses it.
#[derive(Clone, Debug)]
pub struct Person {
    /// Position among the set's identities.
    pub identity: usize,
    /// The images of each of the two expressions. Every trial shows one face from each.
    pub looks: [Vec<usize>; 2],
    /// The value of `faces.pair_within`; empty if anyone may be paired with anyone.
    pub group: String,
}

/// The people of a task.
#[derive(Clone, Debug)]
pub struct Cast {
    /// In the study's own random order, so that a short task tests the first of a long one's.
    pub tested: Vec<Person>,
    /// Untested people, as far as the set has them.
    pub practice: Vec<Person>,
    /// The two expressions, where trials pair one with the other.
    pub expressions: Option<[String; 2]>,
}

impl Cast {
    /// Chooses by the protocol's `[faces]`.
    pub(super) fn choose(protocol: &Protocol, set: &StimulusSet, seed: u64) -> Result<Self> {
        let faces = &protocol.faces;
        let allowed = images_where(protocol, set)?;
        let expressions = expressions(protocol, set, &allowed)?;
        let mut eligible = people(set, seed, &allowed, expressions.as_ref());
        let everyone = eligible.clone();
        if let Some(column) = &faces.pair_within {
            eligible = in_turn_by_group(protocol, set, eligible, column)?;
        }
        let usable = match &expressions {
            Some([first, second]) if first != second => format!("identities with both a {first} and a {second} image"),
            _ => "identities".to_owned(),
        };
        let mut tested = if faces.names.is_empty() { eligible } else { named(protocol, set, eligible, &usable)? };
        if let Some(count) = faces.count.filter(|&count| count > tested.len()) {
            let problem = format!("{count} are asked for, and there are only {} {usable}", tested.len());
            return Err(protocol.error("faces.count", problem, "Ask for fewer, or add stimuli."));
        }
        tested.truncate(faces.count.or(faces.at_most).unwrap_or(usize::MAX));
        limits::IDENTITIES.check(tested.len() as u64, format!("[faces] in {}", protocol.name()))?;
        if tested.len() < FEWEST_IDENTITIES {
            let problem = format!(
                "only {} {usable} would be tested, and it takes {FEWEST_IDENTITIES} to keep each identity out of two trials running",
                tested.len()
            );
            return Err(protocol.error("faces", problem, "Test more identities, or give your own design.trial_list."));
        }
        // Untested faces like the tested ones are best for practice, then any untested faces.
        let others = people(set, seed, &vec![true; allowed.len()], expressions.as_ref());
        let practice = for_practice(set, &tested, everyone.into_iter().rev().chain(others.into_iter().rev()));
        Ok(Self { tested, practice, expressions })
    }

    /// The people in a lab's own trial list.
    pub(super) fn listed(protocol: &Protocol, set: &StimulusSet, seed: u64, used: &[bool]) -> Result<Self> {
        let tested = people(set, seed, used, None);
        limits::IDENTITIES.check(tested.len() as u64, format!("the trial list of {}", protocol.name()))?;
        let others = people(set, seed, &vec![true; used.len()], None);
        Ok(Self { practice: for_practice(set, &tested, others.into_iter().rev()), tested, expressions: None })
    }
}

/// Everyone with allowed images, ordered by the seed and their names alone, so that rows may be moved in the table.
fn people(set: &StimulusSet, seed: u64, allowed: &[bool], expressions: Option<&[String; 2]>) -> Vec<Person> {
    let stimuli = set.stimuli();
    let person = |identity: usize| {
        let own = set.images_of(identity).iter().copied().filter(|&image| allowed[image]);
        let own = own.sorted_by_key(|&image| &stimuli[image].image).collect_vec();
        let with = |name: &str| own.iter().copied().filter(|&image| stimuli[image].expression == name).collect_vec();
        let looks = match expressions {
            Some([first, second]) if first != second => [with(first), with(second)],
            Some([only, _]) => halves(with(only)),
            None => halves(own.clone()),
        };
        looks.iter().all(|look| !look.is_empty()).then(|| Person { identity, looks, group: String::new() })
    };
    let mut people = (0..set.identities().len()).filter_map(person).collect_vec();
    let rank =
        |person: &Person| *blake3::hash(format!("{seed} {}", set.identities()[person.identity]).as_bytes()).as_bytes();
    people.sort_by_cached_key(rank);
    people
}

/// Photos of one expression, divided so that a same-person trial shows two different ones if there are two.
fn halves(images: Vec<usize>) -> [Vec<usize>; 2] {
    if images.len() < 2 {
        return [images.clone(), images];
    }
    [0, 1].map(|start| images.iter().copied().skip(start).step_by(2).collect())
}

fn require_column(protocol: &Protocol, set: &StimulusSet, setting: &str, column: &str) -> Result<()> {
    let known = ["identity", "expression"].into_iter().chain(set.attribute_names().iter().map(String::as_str));
    if known.clone().any(|name| name.eq_ignore_ascii_case(column)) {
        return Ok(());
    }
    let advice = format!("Its columns are {}.", known.format(", "));
    Err(protocol.error(setting, format!("stimuli.csv has no column \"{column}\""), &advice))
}

fn images_where(protocol: &Protocol, set: &StimulusSet) -> Result<Vec<bool>> {
    let mut allowed = vec![true; set.stimuli().len()];
    for (column, wanted) in &protocol.faces.attributes {
        require_column(protocol, set, "faces.where", column)?;
        let values =
            (0..allowed.len()).map(|image| set.attribute(image, column).unwrap_or("").to_lowercase()).collect_vec();
        let wanted = wanted.iter().map(|value| value.to_lowercase()).collect_vec();
        if let Some(unknown) = wanted.iter().find(|value| !values.contains(value)) {
            let advice = format!("Its values include {}.", values.iter().unique().take(12).join(", "));
            return Err(protocol.error("faces.where", format!("no image has {column} = \"{unknown}\""), &advice));
        }
        allowed.iter_mut().zip(&values).for_each(|(allowed, value)| *allowed &= wanted.contains(value));
    }
    Ok(allowed)
}

/// The protocol's expressions, or else the two that most people have, if enough people have both.
fn expressions(protocol: &Protocol, set: &StimulusSet, allowed: &[bool]) -> Result<Option<[String; 2]>> {
    let images = set.stimuli().iter().zip(allowed).filter(|(_, allowed)| **allowed);
    let counts =
        images.map(|(image, _)| (image.expression.as_str(), &image.identity)).unique().counts_by(|(name, _)| name);
    let rank = |name: &&str| (Reverse(counts[name]), !name.to_lowercase().starts_with("neutral"), name.to_string());
    let common = counts.keys().copied().sorted_by_key(rank).collect_vec();
    let find = |wanted: &String| {
        let found = common.iter().find(|name| name.to_lowercase() == wanted.to_lowercase());
        found.map(|&name| name.to_owned()).ok_or_else(|| {
            let advice = format!("The set's expressions are {}.", common.join(", "));
            protocol.error("faces.expressions", format!("no image is \"{wanted}\""), &advice)
        })
    };
    let named = &protocol.faces.expressions;
    if let Some((first, second)) = named.first().zip(named.last()) {
        return Ok(Some([find(first)?, find(second)?]));
    }
    let [first, second, ..] = common[..] else { return Ok(None) };
    let both = [first.to_owned(), second.to_owned()];
    Ok((people(set, 0, allowed, Some(&both)).len() >= FEWEST_IDENTITIES).then_some(both))
}

/// Takes from each group in turn, so that any first few are spread evenly over the groups.
fn in_turn_by_group(protocol: &Protocol, set: &StimulusSet, people: Vec<Person>, column: &str) -> Result<Vec<Person>> {
    require_column(protocol, set, "faces.pair_within", column)?;
    let grouped = people
        .into_iter()
        .filter_map(|person| Some(Person { group: set.attribute(person.looks[0][0], column)?.to_owned(), ..person }));
    let groups = grouped.into_group_map_by(|person| person.group.clone());
    let turns = groups.into_values().filter(|group| group.len() > 1).flat_map(|group| group.into_iter().enumerate());
    // Two at a time, since one person alone has nobody to be paired with.
    let turns = turns.sorted_by_key(|(turn, person)| (turn.max(&1).to_owned(), person.group.clone(), *turn));
    Ok(turns.map(|(_, person)| person).collect())
}

fn named(protocol: &Protocol, set: &StimulusSet, mut eligible: Vec<Person>, usable: &str) -> Result<Vec<Person>> {
    let names = Names::new(set.identities());
    let (mut wanted, mut problems) = (Vec::new(), Vec::new());
    for name in protocol.faces.names.iter() {
        match names.find(name) {
            Ok(identity) if wanted.contains(&identity) => problems.push(format!("\"{name}\" is there twice")),
            Ok(identity) if eligible.iter().any(|person| person.identity == identity) => wanted.push(identity),
            Ok(_) => problems.push(format!("\"{name}\" is not among the {usable} that the rest of [faces] allows")),
            Err(problem) => problems.push(problem),
        }
    }
    let heading = protocol.error("faces.names", "some identities can't be tested", "").to_string();
    Error::unless_empty(&heading, &problems, "Use the names in the identity column of stimuli.csv.")?;
    eligible.retain(|person| wanted.contains(&person.identity));
    Ok(eligible)
}

fn for_practice(set: &StimulusSet, tested: &[Person], candidates: impl Iterator<Item = Person>) -> Vec<Person> {
    let mut is_tested = vec![false; set.identities().len()];
    tested.iter().for_each(|person| is_tested[person.identity] = true);
    let untested = candidates.filter(|person| !is_tested[person.identity]).unique_by(|person| person.identity);
    let mut practice = untested.take(PRACTICE_IDENTITIES).collect_vec();
    let missing = FEWEST_FOR_PRACTICE.saturating_sub(practice.len());
    practice.extend(tested.iter().rev().take(missing).cloned());
    practice
}

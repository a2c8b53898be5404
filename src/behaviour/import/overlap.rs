//! Finds trials that are in the study already: under another file name, in a merged file, or in a later download.

use std::collections::{BTreeMap, HashMap};

use itertools::Itertools;

use super::source::{Numbering, Source};
use crate::behaviour::{Face, Import};
use crate::study::limits;
use crate::table::Names;
use crate::{Error, Result};

/// A trial's two identities, its response, and its time in whole milliseconds.
type Key = ([u32; 2], u64, Option<i64>);

/// One participant's trials from one file.
struct Block {
    file: String,
    keys: Vec<Key>,
}

impl Block {
    fn is_timed(&self) -> bool {
        self.keys.iter().any(|key| key.2.is_some())
    }
}

/// Takes out of `sources` what `earlier` imports, or sources before them, hold already.
pub(super) fn remove(earlier: &[Import], sources: &mut [Source], faces: &BTreeMap<String, Face>) -> Result<()> {
    let mut identities = Numbering::default();
    let identity_of: HashMap<&str, u32> =
        faces.iter().map(|(n, face)| (n.as_str(), identities.number(&face.identity))).collect();
    let identity = |name: &str| identity_of.get(name).copied().unwrap_or(u32::MAX);
    // Rounded, since a spreadsheet shortens numbers when it saves them again.
    let key = |faces, value: f64, rt_ms: Option<f64>| {
        (faces, u64::from((value as f32).to_bits()), rt_ms.map(|rt| rt.round() as i64))
    };

    let mut known: BTreeMap<String, Vec<Block>> = BTreeMap::new();
    for import in earlier {
        let mut blocks: BTreeMap<(&str, usize), Vec<Key>> = BTreeMap::new();
        for trial in import.trials() {
            let trial = trial?;
            blocks.entry((trial.participant, trial.source)).or_default().push(key(
                trial.faces.map(identity),
                trial.value,
                trial.rt_ms,
            ));
        }
        for ((participant, source), keys) in blocks {
            let file = import.record.sources.get(source.wrapping_sub(1)).map(|source| source.name.clone());
            known.entry(participant.to_owned()).or_default().push(Block { file: file.unwrap_or_default(), keys });
        }
    }
    for source in sources {
        let own_identities = source.names.texts.iter().map(|name| identity(name)).collect_vec();
        let mut blocks = source
            .participants
            .texts
            .iter()
            .map(|_| Block { file: source.name.clone(), keys: Vec::new() })
            .collect_vec();
        for trial in &source.trials {
            let faces = trial.faces.map(|name| own_identities[name as usize]);
            blocks[trial.participant as usize].keys.push(key(faces, trial.value, trial.rt_ms));
        }
        let ids = source.participants.texts.clone();
        let mut fresh: Vec<_> =
            ids.iter().zip(&blocks).map(|(id, block)| new_trials(id, block, &known)).try_collect()?;
        for ((id, mut block), fresh) in ids.iter().zip(blocks).zip(&fresh) {
            let mut is_fresh = fresh.iter();
            block.keys.retain(|_| is_fresh.next() == Some(&true));
            let own = known.entry(id.clone()).or_default();
            if !block.keys.is_empty() && !own.is_empty() {
                source
                    .notes
                    .push(format!("Participant {id} has trials from more than one file, which count as one person's."));
            }
            own.extend((!block.keys.is_empty()).then_some(block));
            limits::TRIALS.check(own.iter().map(|block| block.keys.len() as u64).sum(), format!("participant {id}"))?;
        }
        let before = source.trials.len();
        let mut fresh = fresh.iter_mut().map(|fresh| fresh.drain(..)).collect_vec();
        source.trials.retain(|trial| fresh[trial.participant as usize].next() == Some(true));
        source.leave_out("imported already", before - source.trials.len());
    }
    Ok(())
}

/// Which of a block's trials are new.
fn new_trials(id: &str, block: &Block, known: &BTreeMap<String, Vec<Block>>) -> Result<Vec<bool>> {
    let all = |fresh| Ok(vec![fresh; block.keys.len()]);
    // The same answers under another id: a copy of a file, or an id that a spreadsheet changed.
    let is_telling = || block.keys.iter().filter_map(|key| key.2).unique().nth(10).is_some();
    let mut twins = known.iter().filter(|(_, blocks)| blocks.iter().any(|other| other.keys == block.keys));
    if twins.any(|(other, _)| Names::key(other) == Names::key(id) || is_telling()) {
        return all(false);
    }
    let Some(own) = known.get(id).filter(|own| !own.is_empty()) else { return all(true) };
    let timed = block.is_timed() && own.iter().all(Block::is_timed);
    let comparable = |&(faces, value, time): &Key| (faces, value, time.filter(|_| timed));
    let holds = |counts: &HashMap<Key, usize>, part: &HashMap<Key, usize>| {
        part.iter().all(|(key, n)| counts.get(key) >= Some(n))
    };
    let mut unclaimed = block.keys.iter().map(comparable).counts();
    if holds(&own.iter().flat_map(|other| &other.keys).map(comparable).counts(), &unclaimed) {
        return all(false);
    }
    for other in own {
        let counts = other.keys.iter().map(comparable).counts();
        if holds(&unclaimed, &counts) {
            counts.into_iter().for_each(|(key, n)| *unclaimed.entry(key).or_default() -= n);
            continue;
        }
        // Two visits don't share their response times.
        let shared: usize = counts.iter().map(|(key, &n)| n.min(unclaimed.get(key).copied().unwrap_or(0))).sum();
        if other.file == block.file || (timed && is_telling() && shared * 2 > other.keys.len()) {
            return Err(Error::new(
                format!(
                    "participant {id} was imported from {} before, and {} now has other answers",
                    other.file, block.file
                ),
                "If the file was corrected, import all of the task's files again with --replace. If it is another \
                 session or person, give it another name.",
            ));
        }
    }
    // What a file gained since it was last imported is at its end.
    let claim =
        |key: &Key| unclaimed.get_mut(&comparable(key)).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    Ok(block.keys.iter().rev().map(claim).collect_vec().into_iter().rev().collect())
}

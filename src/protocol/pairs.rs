//! The one list of pairs from which every participant takes a stretch.
//!
//! Any stretch of it shows each identity about equally often, on each side and with each expression.
//! Slot after slot takes the next stretch, and each time round the list every pair is turned another way.

use itertools::Itertools;

use super::Person;

/// Two tested people, by position in the cast, as one trial shows them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pairing {
    /// Left or first, then right or second.
    pub people: [u16; 2],
    /// Which expression the left or first face has. The other has the other.
    pub look: u8,
}

impl Pairing {
    /// One of its four arrangements. Two in a row give each person both sides and both expressions.
    pub fn turned(self, turn: u128) -> Self {
        let [a, b] = self.people;
        Self { people: if turn.is_multiple_of(2) { [a, b] } else { [b, a] }, look: self.look ^ (turn / 2 % 2) as u8 }
    }
}

/// Every pair within each group, once.
pub(super) fn balanced_pairs(tested: &[Person]) -> Vec<Pairing> {
    let groups = (0..tested.len() as u16).into_group_map_by(|&person| &tested[usize::from(person)].group);
    let spread = |members: Vec<u16>| {
        let count = members.len() * (members.len() - 1) / 2;
        rounds(members).enumerate().map(move |(index, pair)| ((index as f64 + 0.5) / count as f64, pair))
    };
    let in_step = groups.into_iter().sorted().map(|(_, members)| spread(members)).kmerge_by(|a, b| a < b);
    let mut balance = Balance { people: vec![[0; 3]; tested.len()], first_look: 0 };
    in_step.map(|(_, people)| balance.arrange(people)).collect()
}

/// A round-robin tournament: in each round everyone meets someone new.
fn rounds(members: Vec<u16>) -> impl Iterator<Item = [u16; 2]> {
    let circle = (members.len() - 1) | 1;
    (0..circle).cartesian_product(0..=circle / 2).filter_map(move |(round, step)| {
        let partner = if step == 0 { circle } else { (round + circle - step) % circle };
        Some([members[(round + step) % circle], *members.get(partner)?])
    })
}

/// Running surpluses, which each new pair is arranged to reduce.
struct Balance {
    /// For each person: of one side, of one expression, and of one expression on one side.
    people: Vec<[i32; 3]>,
    /// Over all trials: of one expression coming first.
    first_look: i32,
}

impl Balance {
    fn arrange(&mut self, people: [u16; 2]) -> Pairing {
        let effects = |pairing: Pairing| {
            let look = 1 - 2 * i32::from(pairing.look);
            let [a, b] = pairing.people.map(usize::from);
            (look, [(a, [1, look, look]), (b, [-1, -look, look])])
        };
        let worsening = |&pairing: &Pairing| {
            let (look, changes) = effects(pairing);
            // Cubes, so that the largest surplus is reduced first.
            let own = changes.iter().flat_map(|(person, change)| self.people[*person].iter().zip(change));
            own.map(|(surplus, change)| surplus.pow(3) * change).sum::<i32>() + self.first_look * look
        };
        let arrangements = (0..4).map(|turn| Pairing { people, look: 0 }.turned(turn));
        let best = arrangements.min_by_key(worsening).expect("four arrangements");
        let (look, changes) = effects(best);
        self.first_look += look;
        for (person, change) in changes {
            self.people[person].iter_mut().zip(change).for_each(|(surplus, change)| *surplus += change);
        }
        best
    }
}

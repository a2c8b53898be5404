//! The order of a sitting's pages and blocks, and the words on each page.

use std::collections::VecDeque;

use itertools::Itertools;

use super::{Choice, Page};
use crate::log::Tally;
use crate::protocol::{Answer, Design, Key, Phrase, Plan, Question, Trial};

pub(super) const DECLINE: Key = Key::Char('n');
pub(super) const STOP: Key = Key::Char('y');

/// One session of one participant's plan.
#[derive(Clone, Debug)]
pub struct Script {
    /// The task.
    pub design: Design,
    /// The participant's plan.
    pub plan: Plan,
    /// The participant's id.
    pub participant: String,
    /// From 1.
    pub session: usize,
    /// What earlier sittings have done of it.
    pub tally: Tally,
    /// Whether consent and the questions come first.
    pub is_first_visit: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Step {
    Consent(Page),
    Question(Question, Page),
    /// From here on things are stored.
    OpenLog,
    Read(Page),
    Block(VecDeque<Trial>),
}

impl Step {
    pub fn page(&self) -> Option<&Page> {
        match self {
            Self::Consent(page) | Self::Question(_, page) | Self::Read(page) => Some(page),
            Self::OpenLog | Self::Block(_) => None,
        }
    }
}

impl Script {
    /// This session's trials.
    pub fn trials(&self) -> &[Trial] {
        self.plan.session(self.session)
    }

    /// What is left to do.
    pub(super) fn steps(&self) -> VecDeque<Step> {
        let protocol = self.design.protocol();
        let pages = |phrase| protocol.text.pages(phrase).into_iter().map(|text| self.page(text)).collect_vec();
        let mut steps = VecDeque::new();
        if self.is_first_visit {
            let mut consent = pages(Phrase::Consent);
            if let Some(last) = consent.last_mut() {
                last.choices = vec![self.choice(Key::Space, Phrase::Agree)];
            }
            consent.iter_mut().for_each(|page| page.choices.push(self.choice(DECLINE, Phrase::Decline)));
            steps.extend(consent.into_iter().map(Step::Consent));
            steps
                .extend(protocol.questions.iter().map(|question| Step::Question(question.clone(), self.ask(question))));
        }
        steps.push_back(Step::OpenLog);
        steps.extend(pages(Phrase::Instructions).into_iter().map(|page| Step::Read(Page { shows_keys: true, ..page })));
        let left = self.trials().iter().filter(|trial| !self.tally.is_done(trial.number)).copied().collect_vec();
        let mut previous = None;
        for block in left.chunk_by(|a, b| a.block == b.block) {
            let before = match (previous.replace(block[0].block), block[0].block) {
                (None, 0) => pages(Phrase::Practice),
                (None, _) => Vec::new(),
                (Some(0), _) => pages(Phrase::Start),
                (Some(finished), _) => vec![self.break_after(finished)],
            };
            steps.extend(before.into_iter().map(Step::Read));
            // Trials that are being shown again wait for the end of their block, after a restart too.
            let waiting = block.iter().copied().sorted_by_key(|trial| self.tally.attempts(trial.number));
            steps.push_back(Step::Block(waiting.collect()));
        }
        steps.push_back(Step::Read(self.last_page(Phrase::End)));
        steps
    }

    fn fill(&self, text: &str) -> String {
        let protocol = self.design.protocol();
        let [first, last] = protocol.kind.key_placeholders();
        let values = [
            (first, self.cap(self.plan.keys[0])),
            (last, self.cap(self.plan.keys[self.plan.keys.len() - 1])),
            ("session", self.session.to_string()),
            ("sessions", protocol.design.sessions.to_string()),
            ("blocks", protocol.design.blocks.to_string()),
        ];
        values.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{name}}}"), value))
    }

    /// A phrase of the protocol, as this participant reads it.
    pub fn say(&self, phrase: Phrase) -> String {
        self.fill(&self.design.protocol().text.get(phrase))
    }

    fn cap(&self, key: Key) -> String {
        let text = &self.design.protocol().text;
        match key {
            Key::Space => text.get(Phrase::SpaceKey),
            Key::Enter => text.get(Phrase::EnterKey),
            Key::Left => "←".to_owned(),
            Key::Right => "→".to_owned(),
            Key::Up => "↑".to_owned(),
            Key::Down => "↓".to_owned(),
            other => other.to_string().to_uppercase(),
        }
    }

    fn choice(&self, key: Key, phrase: Phrase) -> Choice {
        Choice { key, cap: self.cap(key), label: self.say(phrase) }
    }

    fn page(&self, text: &str) -> Page {
        Page::new(&self.fill(text), vec![self.choice(Key::Space, Phrase::GoOn)])
    }

    fn ask(&self, question: &Question) -> Page {
        let mut page = self.page(&question.text);
        let numbered = question.choices.iter().zip('1'..='9');
        page.choices = numbered
            .map(|(label, digit)| Choice { key: Key::Char(digit), cap: digit.into(), label: label.clone() })
            .collect();
        if question.choices.is_empty() {
            page.typed = Some(String::new());
            page.choices.push(self.choice(Key::Enter, Phrase::GoOn));
        } else {
            page.choices.push(self.choice(Key::Space, Phrase::Skip));
        }
        page
    }

    fn break_after(&self, block: usize) -> Page {
        let page = self.page(&self.say(Phrase::Break).replace("{block}", &block.to_string()));
        Page { progress: Some(block as f32 / self.design.protocol().design.blocks as f32), ..page }
    }

    pub(super) fn last_page(&self, phrase: Phrase) -> Page {
        Page::new(&self.say(phrase), vec![self.choice(Key::Space, Phrase::Close)])
    }

    pub(super) fn paused_page(&self) -> Page {
        self.page(&self.say(Phrase::Paused))
    }

    pub(super) fn confirm_stop_page(&self) -> Page {
        let mut page = self.page(&self.say(Phrase::ConfirmStop));
        page.choices.push(self.choice(STOP, Phrase::Stop));
        page
    }

    /// The word on a practice trial: whether it was right, or else what was chosen.
    pub(super) fn feedback(&self, answer: Option<Answer>, correct: Option<bool>) -> String {
        match (answer, correct) {
            (None, _) => self.say(Phrase::TooSlow),
            (_, Some(true)) => self.say(Phrase::Correct),
            (_, Some(false)) => self.say(Phrase::Incorrect),
            (Some(answer), None) => self.say(Phrase::Chosen).replace("{key}", &self.cap(self.plan.keys[answer])),
        }
    }

    /// The response keys in the protocol's order, each with what it means for this participant.
    pub fn legend(&self) -> Vec<Choice> {
        let response = &self.design.protocol().response;
        let label = |answer: Answer| match &response.labels[..] {
            each if each.len() == response.keys.len() => each[answer].clone(),
            [first, _] if answer == 0 => first.clone(),
            [_, last] if answer + 1 == response.keys.len() => last.clone(),
            _ => String::new(),
        };
        let choice = |&key| Some(Choice { key, cap: self.cap(key), label: label(self.plan.answer_of(key)?) });
        response.keys.iter().filter_map(choice).collect()
    }

    /// Every page that this sitting can show, for a window to try out before it starts.
    pub fn pages(&self) -> Vec<Page> {
        let planned = self.steps().into_iter().filter_map(|step| step.page().cloned());
        let short = [Phrase::Correct, Phrase::Incorrect, Phrase::Chosen, Phrase::TooSlow, Phrase::Pilot];
        let short = Page::new(&short.map(|phrase| self.say(phrase)).join(" "), self.legend());
        let others = [self.last_page(Phrase::Declined), self.paused_page(), self.confirm_stop_page(), short];
        // Breaks differ only in a number.
        planned.dedup_by(|a, b| a.progress.is_some() && b.progress.is_some()).chain(others).collect()
    }
}

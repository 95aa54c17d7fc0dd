//! The paper's measure: the agent on an edge, against the player on that edge for the same item.

use std::collections::BTreeMap;

use super::Pupil;
use super::errors::{Guesses, Reference, Sums, Way};
use crate::error::Result;
use crate::geometry::Angles;
use crate::motion::action_model::{ActionModel, Question};
use crate::motion::primitives::Action;
use crate::motion::turn_model::{Cues, TurnModel};
use crate::navigator::Leg;
use crate::planner::Intent;
use crate::random::Random;
use crate::strategy::survey::{Survey, Visit};
use crate::turning::view_at;

/// Compares runs of the agent with some recordings.
pub struct Judge<'a> {
    pupil: &'a Pupil,
    /// Each time that the player walked each edge.
    crossings: BTreeMap<(usize, usize), Vec<(&'a Tested<'a>, &'a Visit)>>,
    /// The previous action of each [`Way`].
    previous_actions: [Option<usize>; Way::ALL.len()],
    turns: Option<TurnModel>,
    random: Random,
    pub sums: Sums,
}

/// A recording to compare with.
pub struct Tested<'a> {
    pub survey: Survey<'a>,
    /// For each item of the recording, the index of the same item in the model.
    pub items: Vec<Option<usize>>,
}

impl<'a> Judge<'a> {
    pub fn new(pupil: &'a Pupil, tested: &'a [Tested<'a>], random: Random) -> Self {
        let mut crossings: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for tested in tested {
            for visit in &tested.survey.visits {
                let Some(next) = visit.next else { continue };
                crossings.entry((visit.node, next)).or_default().push((tested, visit));
            }
        }
        let (previous_actions, sums) = Default::default();
        let turns = pupil.model.turning.as_ref().map(|turning| turning.model.clone());
        Self { pupil, crossings, previous_actions, turns, random, sums }
    }

    /// Plays a leg in each [`Way`], and adds up the errors. `time` is when the leg begins in its
    /// run.
    pub fn watch(&mut self, time: usize, leg: &Leg) -> Result<()> {
        if time == 0 || leg.restart.is_some() {
            self.previous_actions.fill(None);
        }
        for step in 0..leg.frames() {
            let mut guesses = Guesses::default();
            for way in Way::ALL {
                guesses[way as usize] = self.draw(way, &leg.intent)?;
            }
            let cues = leg.cues(&self.pupil.model, step);
            let references = (self.players_frames(leg, step).into_iter())
                .map(|(survey, time)| self.reference(survey, time, guesses, cues))
                .collect::<Result<Vec<_>>>()?;
            self.sums.add(leg.position(step), &references);
        }
        Ok(())
    }

    /// The turn of `way`, if it is one that draws primitives.
    fn draw(&mut self, way: Way, intent: &Intent) -> Result<Option<Angles>> {
        let Pupil { model, last_frame_model, habit } = self.pupil;
        let previous = &mut self.previous_actions[way as usize];
        let random = &mut self.random;
        let mut ask = |actions: &ActionModel, question| {
            let situation = intent.situation();
            situation.map(|it| actions.choose(question, &it, *previous, random)).transpose()
        };
        let chosen = match way {
            Way::Paper => ask(&model.actions, Question::Whole)?,
            Way::WithoutEdgeActions => ask(last_frame_model, Question::Whole)?,
            Way::WithoutMemberships => ask(&model.actions, Question::WithoutMemberships)?,
            Way::WithoutPreviousAction => ask(&model.actions, Question::WithoutPrevious)?,
            Way::Prior => Some(habit.choose(random)),
            Way::NeverTurning => None,
            Way::Agent | Way::ToldTheView | Way::RepeatingTheLastTurn => return Ok(None),
        };
        // On a link the paper's model has no action, and does not turn.
        *previous = chosen.or(*previous);
        Ok(Some(chosen.map_or([0.0; 2], |action| model.primitives[action].turn())))
    }

    /// The player's frame `time`, with `guesses` completed by the ways that draw nothing.
    fn reference(
        &mut self,
        survey: &Survey<'_>,
        time: usize,
        mut guesses: Guesses,
        cues: Option<Cues>,
    ) -> Result<Reference> {
        let view = view_at(survey, time);
        guesses[Way::RepeatingTheLastTurn as usize] = Some(view.previous_turn);
        guesses[Way::Agent as usize] = guesses[Way::Paper as usize];
        if let Some((turns, cues)) = self.turns.as_mut().zip(cues) {
            let told = Cues { view: Some(view), ..cues };
            guesses[Way::Agent as usize] = Some(turns.turn(&cues)?);
            guesses[Way::ToldTheView as usize] = Some(turns.turn(&told)?);
        }
        let frames = &survey.recording.frames;
        let turn = Action::between(&frames[time], &frames[time + 1]).turn();
        Ok(Reference { position: frames[time].pose.position, turn, guesses })
    }

    /// The player's frames to compare with frame `step` of `leg`. They are equally far along the
    /// same edge, on the way to the same item.
    fn players_frames(&self, leg: &Leg, step: usize) -> Vec<(&'a Survey<'a>, usize)> {
        let Intent { node, edge, item, .. } = leg.intent;
        let frame = |&(Tested { survey, items }, visit): &(&'a Tested<'a>, &Visit)| {
            let time =
                visit.frames.start + (leg.progress(step) * visit.frames.len() as f64) as usize;
            let path = &survey.paths[survey.path_at(time)?];
            (items[path.item] == Some(item)).then_some((survey, time))
        };
        self.crossings.get(&(node, edge.to)).into_iter().flatten().filter_map(frame).collect()
    }
}

//! What the back-off model knows of turns, and how it is learned from the player's crossings.

use crate::error::Result;
use crate::geometry::Position;
use crate::motion::course::{Course, MOST_NODES};
use crate::motion::crossings::{Crossing, Crossings};
use crate::motion::primitives::Action;
use crate::motion::turn_model::{self, Cues, Example, TurnModel, View};
use crate::planner::Planner;
use crate::strategy::Strategy;
use crate::strategy::atlas::Atlas;
use crate::strategy::survey::Survey;

/// The most crossings that teach `turn.bp`. Its few slopes need no more.
const MOST_EXAMPLES: usize = 20_000;

pub struct Turning {
    pub crossings: Crossings,
    /// The texts of `turn.bp` as it was taught, for yaw and for pitch.
    pub programs: [String; 2],
    pub model: TurnModel,
}

impl Turning {
    pub fn new(crossings: Crossings, programs: [String; 2]) -> Result<Self> {
        Ok(Self { crossings, model: TurnModel::load(&programs)?, programs })
    }

    /// `goals` has the goal of each path of each survey.
    pub fn learn(atlas: &Atlas, surveys: &[Survey<'_>], goals: &[Vec<usize>]) -> Result<Self> {
        let Strategy { graph, goals: all_goals, .. } = &atlas.strategy;
        let walked = surveys.iter().zip(goals).flat_map(|(survey, goals)| {
            let crossings = Crossing::all_of(survey, |path| all_goals[goals[path]].item);
            crossings.map(|(start, crossing)| {
                (view_at(survey, start + crossing.turns.len() / 2), crossing)
            })
        });
        let (views, crossings): (Vec<_>, Vec<_>) = walked.unzip();
        let crossings = Crossings::new(crossings, &graph.nodes);

        // An example is a move that the agent would make too, with the route that it would plan. The
        // player's own route would give away their turn, and teach the agent to trust plans too much.
        let planner = Planner::at_spawn(atlas);
        let mut memberships = vec![0.0; atlas.aims()];
        let stride = views.len().div_ceil(MOST_EXAMPLES).max(1);
        let examples = views.iter().enumerate().step_by(stride).filter_map(|(index, &view)| {
            let Crossing { from, to, item, turns } = &crossings.all[index];
            let aim = all_goals.len() + (*item)?;
            memberships[aim] = 1.0;
            let agrees =
                planner.best_move(atlas, *from, &memberships).is_some_and(|it| it.to == *to);
            let ahead = agrees.then(|| planner.route(atlas, [*from, *to], &memberships));
            memberships[aim] = 0.0;
            let behind = trail(&crossings.all[..=index], &graph.nodes);
            Some(Example {
                course: Course::new(&behind, graph.nodes[*from], &ahead?),
                nearby: crossings.nearby(atlas.nearest(), [*from, *to], Some(index)),
                view,
                turn: turns[turns.len() / 2],
            })
        });
        let programs = turn_model::teach(&Vec::from_iter(examples))?;
        Self::new(crossings, programs)
    }

    /// The cues that any agent has on the move between two nodes.
    pub fn cues(&self, atlas: &Atlas, ends: [usize; 2], course: Course) -> Cues {
        let nearby = self.crossings.nearby(atlas.nearest(), ends, None);
        Cues { course, nearby, view: None, recalled: None, is_familiar: false }
    }
}

/// The player's view in frame `time`, and the turn that led to it.
pub fn view_at(survey: &Survey<'_>, time: usize) -> View {
    let frames = &survey.recording.frames;
    let frame = &frames[time];
    let before = time.checked_sub(1).map(|before| &frames[before]);
    let before = before.filter(|before| before.is_play() && frame.is_walked_to()).unwrap_or(frame);
    let previous_turn = Action::between(before, frame).turn();
    View { angles: [frame.pose.yaw, frame.pose.pitch], previous_turn }
}

/// The nodes that led to the last of `crossings` without a break, with the latest first.
fn trail(crossings: &[Crossing], nodes: &[Position]) -> Vec<Position> {
    let unbroken = crossings.windows(2).rev().take_while(|pair| pair[0].to == pair[1].from);
    unbroken.take(MOST_NODES).map(|pair| nodes[pair[0].from]).collect()
}

//! The paper's Table 1, and what it did not report: baselines, held-out play, and goals reached.

mod errors;
mod judge;
mod mean;
mod text;
mod trial;

use serde::Serialize;

use self::errors::{Errors, Sums};
use self::judge::{Judge, Tested};
use self::trial::Trial;
use crate::error::Result;
use crate::method::Method;
use crate::model::{Model, Settings, common_map, sizes};
use crate::motion::action_model::{ActionModel, Counting, Habit};
use crate::navigator::{Navigator, Policy};
use crate::random::seeded;
use crate::recording::Recording;
use crate::strategy::survey::Survey;
use crate::tally::{Gathering, Tally, legs, random_walk};

/// With no other recordings to test on, a recording is cut into this many parts, and the last is
/// held out.
const HELD_OUT_PART: usize = 5;

/// The figures for some recordings at some densities.
#[derive(Debug, Serialize)]
pub struct Evaluation {
    /// For each density, the pool of its samples.
    densities: Vec<Sample>,
    samples: Vec<Sample>,
}

#[derive(Debug, Serialize)]
struct Sample {
    #[serde(skip_serializing_if = "Option::is_none")]
    recording: Option<String>,
    density: f64,
    /// The scores on the frames that the model was learned from.
    #[serde(flatten)]
    learned: Scores,
    /// The scores on held-out frames. There are none if too little is left to learn from, or if no
    /// item is taken in the held-out frames.
    held_out: Option<Scores>,
}

#[derive(Debug, Serialize)]
struct Scores {
    agent_frames: usize,
    compared_frames: usize,
    #[serde(flatten)]
    errors: Option<Errors>,
    agent: Play,
    random_walk: Play,
    player: Play,
    #[serde(skip)]
    sums: Sums,
}

impl Scores {
    fn new(sums: Sums, [agent, random_walk, player]: [Play; 3]) -> Self {
        Self {
            agent_frames: sums.frames,
            compared_frames: sums.compared_frames,
            errors: sums.errors(),
            agent,
            random_walk,
            player,
            sums,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Play {
    /// The share of the player's paths whose item is taken in time, from the same start.
    goals_reached: f64,
    #[serde(flatten)]
    gathering: Gathering,
}

/// Learns each of `recordings` by itself at each density, and tests it on itself and on its last
/// fifth. If any are `held_out`, it learns the others together, and tests on those instead.
///
/// `progress` is told the share that is done.
pub fn evaluate(
    recordings: &[Recording],
    held_out: &[Recording],
    densities: &[f64],
    seed: u64,
    progress: impl FnMut(f64),
) -> Result<Evaluation> {
    evaluate_by(Method::default(), recordings, held_out, densities, seed, progress)
}

/// Like [`evaluate()`], for an agent that plays by `method`.
pub fn evaluate_by(
    method: Method,
    recordings: &[Recording],
    held_out: &[Recording],
    densities: &[f64],
    seed: u64,
    mut progress: impl FnMut(f64),
) -> Result<Evaluation> {
    let group_size = if held_out.is_empty() { 1 } else { recordings.len().max(1) };
    let total = (densities.len() * recordings.len().div_ceil(group_size)) as f64;
    let mut evaluation = Evaluation { densities: Vec::new(), samples: Vec::new() };
    for &density in densities {
        let first = evaluation.samples.len();
        for group in recordings.chunks(group_size) {
            let settings = Settings { density, action_density: density, seed };
            evaluation.samples.push(sample(method, group, held_out, settings)?);
            progress(evaluation.samples.len() as f64 / total);
        }
        evaluation.densities.extend(mean::pool_samples(&evaluation.samples[first..]));
    }
    Ok(evaluation)
}

fn sample(
    method: Method,
    recordings: &[Recording],
    held_out: &[Recording],
    settings: Settings,
) -> Result<Sample> {
    common_map(recordings.iter().chain(held_out))?;
    let pupil = Pupil::learn(method, recordings, settings)?;
    let learned = pupil.test(recordings)?.expect("a model has paths");
    let held_out = match recordings {
        [whole] if held_out.is_empty() => {
            let end = whole.frames.len();
            let cut = end / HELD_OUT_PART;
            match Pupil::learn(method, &[whole.part(0..end - cut)], settings) {
                Ok(pupil) => pupil.test(&[whole.part(end - cut..end)])?,
                Err(error) if error.lacks_play => None,
                Err(error) => return Err(error),
            }
        }
        _ => pupil.test(held_out)?,
    };
    let names: Vec<_> = recordings.iter().map(|recording| &recording.name[..]).collect();
    Ok(Sample { recording: Some(names.join(", ")), density: settings.density, learned, held_out })
}

/// A model, with the baselines that are learned from the same actions.
struct Pupil {
    model: Model,
    /// The action model without the paper's first adaptation, so that only an edge's last action
    /// leads to its end.
    last_frame_model: ActionModel,
    habit: Habit,
}

impl Pupil {
    fn learn(method: Method, recordings: &[Recording], settings: Settings) -> Result<Self> {
        let (model, lessons) = Model::learn_with_lessons(method, recordings, settings, |_, _| {})?;
        let sizes = sizes(model.strategy(), &model.primitives);
        let last_frame_model = ActionModel::teach(sizes, &lessons, Counting::LastFrame)?;
        Ok(Self { model, last_frame_model, habit: Habit::teach(sizes, &lessons)? })
    }

    /// Scores the agent against `recordings`, or returns `None` if they have no path. The agent
    /// plays once for as long as they last, and once from the start of each path.
    fn test(&self, recordings: &[Recording]) -> Result<Option<Scores>> {
        let model = &self.model;
        let random = || seeded(model.source.settings.seed);
        let tested = recordings.iter().map(|recording| Tested {
            survey: Survey::new(recording, &model.strategy().graph.nodes),
            items: model.strategy().find_items(recording),
        });
        let tested: Vec<_> = tested.collect();
        let paths = tested.iter().flat_map(|t| t.survey.paths.iter().map(move |path| (t, path)));
        let trials: Vec<_> = paths.map(|(tested, path)| Trial { model, tested, path }).collect();
        if trials.is_empty() {
            return Ok(None);
        }

        let mut judge = Judge::new(self, &tested, random());
        let frames = recordings.iter().flat_map(Recording::play).count();
        let mut tally = Tally::default();
        for (time, leg) in legs(Navigator::fresh(model), Policy::Imitate, frames, random()) {
            tally.add_leg(time, &leg);
            judge.watch(time, &leg)?;
        }
        let mut reached = 0;
        let mut reached_at_random = 0;
        for (trial, number) in trials.iter().zip(1..) {
            let seed = model.source.settings.seed.wrapping_add(number);
            reached += usize::from(trial.run(Policy::Imitate, seed, Some(&mut judge))?);
            reached_at_random += usize::from(trial.run(Policy::RandomWalk, seed, None)?);
        }

        let play = |reached: usize, gathering| Play {
            goals_reached: reached as f64 / trials.len() as f64,
            gathering,
        };
        let plays = [
            play(reached, tally.finish(model, frames)),
            play(reached_at_random, random_walk(model, frames, random())),
            play(trials.len(), players_gathering(model, &tested, frames)),
        ];
        Ok(Some(Scores::new(judge.sums, plays)))
    }
}

fn players_gathering(model: &Model, tested: &[Tested<'_>], frames: usize) -> Gathering {
    let play = tested.iter().flat_map(|t| t.survey.recording.play().map(move |frame| (t, frame)));
    let mut tally = Tally::default();
    for (time, (tested, frame)) in play.enumerate() {
        let items = frame.pickups.iter().filter_map(|pickup| pickup.item);
        items.for_each(|item| tally.add_pickup(time, tested.items[item]));
    }
    tally.finish(model, frames)
}

//! How the player moves along an edge: the second half of Gorman et al.

pub mod action_model;
pub mod course;
pub mod crossings;
pub mod primitives;
pub mod turn_model;

use self::action_model::Lesson;
use self::primitives::{Action, primitives};
use crate::random::Random;
use crate::strategy::survey::Survey;

/// Reduces the player's actions to about `count` primitives, and makes a lesson of each action.
/// `goals` has the goal of each path of each survey.
pub fn lessons(
    surveys: &[Survey<'_>],
    goals: &[Vec<usize>],
    count: usize,
    random: &mut Random,
) -> (Vec<Action>, Vec<Lesson>) {
    // Until the primitives are known, a lesson's actions are indexes of `actions`.
    let mut actions = Vec::new();
    let mut lessons = Vec::new();
    for (survey, goals) in surveys.iter().zip(goals) {
        let frames = &survey.recording.frames;
        let mut previous = None;
        for visit in &survey.visits {
            for time in visit.frames.clone() {
                let leaves = time + 1 == visit.frames.end;
                if leaves && visit.next.is_none() {
                    previous = None;
                    continue;
                }
                let action = actions.len();
                let goal = survey.path_at(time).map(|path| goals[path]);
                actions.push(Action::between(&frames[time], &frames[time + 1]));
                lessons.push(Lesson {
                    node: visit.node,
                    next: visit.next,
                    leaves,
                    goal,
                    previous,
                    action,
                });
                previous = Some(action);
            }
        }
    }
    let (primitives, labels) = primitives(&actions, count, random);
    for lesson in &mut lessons {
        lesson.action = labels[lesson.action];
        lesson.previous = lesson.previous.map(|action| labels[action]);
    }
    (primitives, lessons)
}

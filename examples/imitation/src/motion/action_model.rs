//! The action model: it teaches the programs in `models`, and asks them for actions.

use std::collections::BTreeMap;

use bp_runtime::OpenDistribution;
pub use bp_runtime::TableSet;

use crate::error::{Error, Result};
use crate::random::Random;

bp_macros::program!("models/imitate.bp", swappable);
bp_macros::program!("models/habit.bp", swappable);

use self::imitate::{Action, Goal, Node, PartialExample, Tables};

/// One action of the player's, with the situation in which it was taken.
#[derive(Clone, Copy)]
pub struct Lesson {
    pub node: usize,
    /// The node that the player reached next, unless they died or were teleported first.
    pub next: Option<usize>,
    /// Whether this action took the player into the next node.
    pub leaves: bool,
    pub goal: Option<usize>,
    pub previous: Option<usize>,
    pub action: usize,
}

#[derive(Clone, Copy)]
pub struct Sizes {
    pub nodes: usize,
    pub actions: usize,
    pub goals: usize,
}

/// Which actions count as leading to the next node.
#[derive(Clone, Copy)]
pub enum Counting {
    /// Every action along the edge counts. This is the paper's first adaptation of Rao's model.
    WholeEdge,
    /// Only the last action counts, as in Rao's model. The others lead to the node at which they
    /// were taken.
    LastFrame,
}

/// The paper's formula, or one that lacks a part of it.
#[derive(Clone, Copy)]
pub enum Question {
    Whole,
    /// Uses only the goal that the agent is heading for.
    WithoutMemberships,
    /// Ignores the previous action.
    WithoutPrevious,
}

/// What the strategy has decided.
pub struct Situation<'a> {
    pub node: usize,
    pub next: usize,
    pub memberships: &'a [f64],
    /// The goal that attracts the agent most.
    pub goal: usize,
}

pub struct ActionModel(Tables);

impl ActionModel {
    pub fn teach(sizes: Sizes, lessons: &[Lesson], counting: Counting) -> Result<Self> {
        let mut tables = Tables::new();
        tables.resize(sizes.into()).map_err(fault)?;
        let pairs = lessons.iter().filter_map(|lesson| Some(vec![lesson.previous?, lesson.action]));
        tables.load(&with_counts(&tables.save(), "A_smooth", pairs)?).map_err(fault)?;
        // A table keeps its nodes in order, so one that comes early would move all that follow.
        let mut by_node = Vec::from_iter(lessons);
        by_node.sort_by_key(|lesson| lesson.node);
        for &Lesson { node, next, leaves, goal, action, .. } in by_node {
            let next = match counting {
                Counting::LastFrame if !leaves => Some(node),
                Counting::LastFrame | Counting::WholeEdge => next,
            };
            // Each table learns from the examples that give all of its variables.
            let example = PartialExample {
                c: Some(value(node)),
                c_next: next.map(value),
                g: goal.map(value),
                a: Some(value(action)),
                a_prev: None,
                a_smooth: None,
            };
            tables.observe_partial(example).map_err(fault)?;
        }
        Ok(Self(tables))
    }

    /// Draws an action.
    pub fn choose(
        &self,
        question: Question,
        situation: &Situation<'_>,
        previous: Option<usize>,
        random: &mut Random,
    ) -> Result<usize> {
        let answer = self.ask(question, situation, previous).map_err(fault)?;
        Ok(answer.draw(random).0 as usize)
    }

    fn ask(
        &self,
        question: Question,
        situation: &Situation<'_>,
        previous: Option<usize>,
    ) -> std::result::Result<OpenDistribution<Action>, bp_runtime::Error> {
        use imitate::{Act, ActAfresh, ActAfreshForGoal, ActForGoal};
        let tables = &self.0;
        let g = situation.memberships;
        let c: Node = value(situation.node);
        let c_next: Node = value(situation.next);
        let goal: Goal = value(situation.goal);
        match (question, previous.map(value)) {
            (Question::Whole, Some(a_prev)) => {
                imitate::act_with(tables, Act { c, c_next, a_prev, g })
            }
            (Question::Whole, None) | (Question::WithoutPrevious, _) => {
                imitate::act_afresh_with(tables, ActAfresh { c, c_next, g })
            }
            (Question::WithoutMemberships, Some(a_prev)) => {
                imitate::act_for_goal_with(tables, ActForGoal { c, c_next, g: goal, a_prev })
            }
            (Question::WithoutMemberships, None) => {
                imitate::act_afresh_for_goal_with(tables, ActAfreshForGoal { c, c_next, g: goal })
            }
        }
    }

    pub fn save(&self) -> TableSet {
        self.0.save()
    }

    pub fn load(sizes: Sizes, set: &TableSet) -> Result<Self> {
        let mut tables = Tables::new();
        tables.load(set).map_err(fault)?;
        if tables.sizes() != Some(sizes.into()) {
            return Err(Error::new("its tables are for other numbers of nodes, actions or goals"));
        }
        Ok(Self(tables))
    }
}

/// How often the player took each action.
pub struct Habit(OpenDistribution<habit::Action>);

impl Habit {
    pub fn teach(sizes: Sizes, lessons: &[Lesson]) -> Result<Self> {
        let mut tables = habit::Tables::new();
        tables.resize(habit::Sizes { action: value(sizes.actions) }).map_err(fault)?;
        let actions = lessons.iter().map(|lesson| vec![lesson.action]);
        tables.load(&with_counts(&tables.save(), "A", actions)?).map_err(fault)?;
        habit::act_with(&tables).map(Self).map_err(fault)
    }

    pub fn choose(&self, random: &mut Random) -> usize {
        self.0.draw(random).0 as usize
    }
}

impl From<Sizes> for imitate::Sizes {
    fn from(Sizes { nodes, actions, goals }: Sizes) -> Self {
        Self { node: value(nodes), action: value(actions), goal: value(goals) }
    }
}

/// `set`, with the counts of `examples` in the term of `variable`. An example lists the term's
/// parents and then that variable.
///
/// `observe` takes time for each value that its distribution has seen, which is quadratic for a
/// distribution over most actions. Such counts are written into the stored form all at once.
fn with_counts(
    set: &TableSet,
    variable: &str,
    examples: impl Iterator<Item = Vec<usize>>,
) -> Result<TableSet> {
    let mut counts = BTreeMap::<_, usize>::new();
    examples.for_each(|example| *counts.entry(example).or_default() += 1);
    let mut stored = serde_json::to_value(set).map_err(fault)?;
    let mut terms = stored["terms"].as_array_mut().into_iter().flatten();
    let term = terms.find(|term| term["left"][0]["name"] == variable);
    let seen = term.and_then(|term| term.pointer_mut("/numbers/sparse/seen"));
    *seen.ok_or_else(|| fault(format_args!("`{variable}` is not learned")))? =
        serde_json::to_value(Vec::from_iter(counts)).map_err(fault)?;
    serde_json::from_value(stored).map_err(fault)
}

/// Converts an index to a value of an open type. An index that is too large becomes a value that
/// the tables refuse.
fn value<T: From<u32>>(index: usize) -> T {
    u32::try_from(index).unwrap_or(u32::MAX).into()
}

fn fault(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("in the action model, {cause}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZES: Sizes = Sizes { nodes: 3, actions: 3, goals: 3 };

    /// Lessons in which action 2 is never taken, and goal 2 is never pursued.
    fn lessons() -> [Lesson; 6] {
        let lesson = |next, leaves, goal, previous, action| Lesson {
            node: 0,
            next: Some(next),
            leaves,
            goal: Some(goal),
            previous,
            action,
        };
        [
            lesson(1, false, 0, None, 0),
            lesson(1, true, 0, Some(0), 1),
            lesson(1, true, 1, None, 1),
            lesson(2, true, 1, Some(1), 0),
            Lesson { node: 2, ..lesson(0, true, 0, Some(0), 0) },
            lesson(1, true, 1, Some(0), 1),
        ]
    }

    #[track_caller]
    fn check(counting: Counting, question: Question, memberships: [f64; 3], weights: [f64; 3]) {
        let situation = Situation { node: 0, next: 1, memberships: &memberships, goal: 1 };
        let model = ActionModel::teach(SIZES, &lessons(), counting).unwrap();
        let answer = model.ask(question, &situation, Some(0)).unwrap();
        let total: f64 = weights.iter().sum();
        for (found, weight) in answer.probabilities().iter().zip(weights) {
            assert!((found - weight / total).abs() < 1e-12, "{answer:?} is not as {weights:?}");
        }
    }

    // P(C_next=1 | C=0 A) is 1/2, 1 and 0. At node 0, goal 0 has the counts 1 and 1, and goal 1
    // has 1 and 2. Action 0 was followed by itself once, and by action 1 twice.
    const FOR_GOAL_0: [f64; 2] = [1.0 / 3.0, 2.0 / 3.0];
    const FOR_GOAL_1: [f64; 2] = [0.5005 / 2.5015, 2.001 / 2.5015];
    const AFTER_0: [f64; 2] = [1.001, 2.001];

    #[test]
    fn equation_4_inverts_the_forward_model() {
        let [first, second] = FOR_GOAL_1;
        check(
            Counting::WholeEdge,
            Question::WithoutPrevious,
            [0.0, 1.0, 0.0],
            [first, second, 0.0],
        );
    }

    #[test]
    fn a_goal_that_never_came_here_takes_the_actions_of_the_edge() {
        check(Counting::WholeEdge, Question::WithoutPrevious, [0.0, 0.0, 1.0], [0.5, 1.0, 0.0]);
    }

    #[test]
    fn goals_are_mixed_and_then_weighed_by_the_previous_action() {
        let [first, second] =
            [0, 1].map(|a| (0.25 * FOR_GOAL_0[a] + 0.75 * FOR_GOAL_1[a]) * AFTER_0[a]);
        check(Counting::WholeEdge, Question::Whole, [0.25, 0.75, 0.0], [first, second, 0.0]);
    }

    #[test]
    fn each_ablation_leaves_its_part_out() {
        let memberships = [0.25, 0.75, 0.0];
        let [first, second] = [0, 1].map(|a| FOR_GOAL_1[a] * AFTER_0[a]);
        check(Counting::WholeEdge, Question::WithoutMemberships, memberships, [first, second, 0.0]);
        check(Counting::LastFrame, Question::Whole, memberships, [0.0, 1.0, 0.0]);
    }

    #[test]
    fn a_habit_is_the_frequency_of_each_action() {
        let habit = Habit::teach(SIZES, &lessons()).unwrap();
        assert_eq!(habit.0.probabilities(), [0.5, 0.5, 0.0]);
    }
}

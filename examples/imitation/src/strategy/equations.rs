//! Equations 1 to 3 of Gorman et al., the choices that they leave open, and those of backing off.

use std::collections::{BTreeMap, BinaryHeap};

use crate::geometry::squared_distance;

/// γ of value iteration, for each edge. Nearer to 1, the values of many far goals add up to a
/// plateau, on which the agent lingers.
pub const DISCOUNT: f64 = 0.8;
/// γ of equation 3, for each entry into a node.
pub const REVISIT_DISCOUNT: f64 = 0.5;
/// The amount that is added to a squared distance between inventories. It is the square of a tenth
/// of a weapon.
const SOFTENING: f64 = 0.01;
/// The back-off model's γ for an item, for each frame of the way to it.
const ITEM_DISCOUNT: f64 = 0.7;
/// The least proximity at which the back-off model follows a goal. It is that of an inventory which
/// is 0.3 from the prototype, such as 30 points of health.
pub const FAMILIAR: f64 = 100.0;
/// The proximity of any inventory to an item's own aim. A familiar goal outweighs it.
pub const ITEM_PROXIMITY: f64 = 1.0;
/// The least value of a node from which a goal can be reached. It keeps a far goal from rounding to
/// zero, which means unreachable.
const FAINTEST: f64 = 1e-250;

/// The reward of each node that has one, up to 1.
pub type Rewards = BTreeMap<usize, f64>;

/// Equation 1: the j-th node of a path gets the reward j, and a later visit overwrites an earlier
/// one. Rewards are divided by the path's length, or long paths would outweigh any membership.
pub fn rewards(path: &[usize]) -> Rewards {
    let reward = |j: usize| j as f64 / path.len() as f64;
    path.iter().zip(1..).map(|(&node, j)| (node, reward(j))).collect()
}

/// Value iteration: solves V(c) = (1 − γ) R(c) + γ max V(c′) over the successors c′, where V is 1
/// at the end of a path, and 0 where no end can be reached.
///
/// Rewards rise along a path, so a node's best successor is worth more than the node. Updating in
/// order of falling value therefore converges in one sweep.
pub fn values(rewards: &Rewards, predecessors: &[Vec<usize>], discount: f64) -> Vec<f64> {
    let mut values = vec![0.0_f64; predecessors.len()];
    // The bits of floats that are not negative are in the order of their values.
    let mut highest = BinaryHeap::new();
    for (&end, _) in rewards.iter().filter(|&(_, &reward)| reward == 1.0) {
        values[end] = 1.0;
        highest.push((values[end].to_bits(), end));
    }
    while let Some((_, next)) = highest.pop() {
        for &node in &predecessors[next] {
            if values[node] == 0.0 {
                let reward = rewards.get(&node).unwrap_or(&0.0);
                values[node] = ((1.0 - discount) * reward + discount * values[next]).max(FAINTEST);
                highest.push((values[node].to_bits(), node));
            }
        }
    }
    values
}

/// The proximity d⁻¹ of equation 2. It is finite at an exact match, and falls fast enough for the
/// nearest prototype to outweigh a hundred far ones.
pub fn proximity(inventory: &[f64], prototype: &[f64]) -> f64 {
    1.0 / (squared_distance(inventory, prototype) + SOFTENING).powi(2)
}

/// Equation 2: m_p = a(o_p) d⁻¹(s, p) / Σ a(o_i) d⁻¹(s, i), where a is 1 if the goal's item is
/// present. With no item present all count as present, since they will return.
pub fn memberships(proximities: &[f64], is_present: impl Fn(usize) -> bool) -> Vec<f64> {
    let is_any_present = (0..proximities.len()).any(&is_present);
    let activation = |goal| if is_present(goal) || !is_any_present { 1.0 } else { 0.0 };
    let weights = proximities.iter().enumerate().map(|(goal, near)| activation(goal) * near);
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

/// Equation 3: U(c) = γ^e(c) Σ V_p(c) m_p, for a node that has these terms of the sum and `entries`.
pub fn utility(pulls: impl Iterator<Item = f64>, entries: u32, discount: f64) -> f64 {
    discount.powi(entries.cast_signed()) * pulls.sum::<f64>()
}

/// The back-off model's value of an item that is so many frames away, or out of reach.
pub fn nearness(frames: Option<usize>) -> f64 {
    frames.map_or(0.0, |frames| ITEM_DISCOUNT.powf(frames as f64).max(FAINTEST))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_later_visit_overwrites_the_reward_of_an_earlier_one() {
        assert_eq!(rewards(&[7, 8, 7, 9]), [(8, 0.5), (7, 0.75), (9, 1.0)].into());
    }

    #[test]
    fn values_skip_a_detour_and_fade_off_the_path() {
        // The path is 0 → 1 → 0 → 2. Node 3 leads to it, and node 4 only away from its end.
        let predecessors = [vec![1, 3], vec![0], vec![0], vec![], vec![2]];
        let values = values(&rewards(&[0, 1, 0, 2]), &predecessors, 0.5);
        // V(0) = (0.75 + 1) / 2, V(1) = (0.5 + V(0)) / 2, and V(3) = V(0) / 2.
        assert_eq!(values, [0.875, 0.6875, 1.0, 0.4375, 0.0]);
    }

    #[test]
    fn one_sweep_gives_what_plain_value_iteration_converges_to() {
        let walk: Vec<usize> = (0..90).map(|step| step * step * step / 7 % 41).collect();
        let edges: Vec<_> = walk.windows(2).map(|pair| (pair[0], pair[1])).collect();
        let rewards = rewards(&walk[20..45]);
        let end = walk[44];
        let mut plain = vec![0.0_f64; 41];
        for _ in 0..400 {
            let best =
                |node| edges.iter().filter(|e| e.0 == node).map(|e| plain[e.1]).fold(0.0, f64::max);
            let backup = |node| 0.1 * rewards.get(&node).unwrap_or(&0.0) + 0.9 * best(node);
            plain = (0..41).map(|node| if node == end { 1.0 } else { backup(node) }).collect();
        }
        let into = |node| edges.iter().filter(|edge| edge.1 == node).map(|edge| edge.0).collect();
        let swept = values(&rewards, &(0..41).map(into).collect::<Vec<_>>(), 0.9);
        assert!(squared_distance(&swept, &plain) < 1e-24, "{swept:?} is not {plain:?}");
    }

    #[test]
    fn proximity_is_finite_at_an_exact_match() {
        assert!((proximity(&[1.0, 2.0], &[1.0, 2.0]) - 10_000.0).abs() < 1e-9);
        assert!((proximity(&[1.0, 2.0], &[4.0, 6.0]) - 1.0 / 625.5001).abs() < 1e-15);
    }

    #[test]
    fn memberships_share_one_among_the_goals_whose_items_are_present() {
        assert_eq!(memberships(&[1.0, 4.0, 3.0], |goal| goal != 1), [0.25, 0.0, 0.75]);
        assert_eq!(memberships(&[1.0, 4.0, 3.0], |_| false), [0.125, 0.5, 0.375]);
    }

    #[test]
    fn each_entry_discounts_the_utility() {
        let of = |entries| utility([0.25, 0.375].into_iter(), entries, 0.5);
        assert_eq!([of(0), of(2)], [0.625, 0.15625]);
    }
}

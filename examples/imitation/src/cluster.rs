//! k-means for many small clusters, in about n log n steps.
//!
//! The usual seedings cost n × k, and here k is up to half of n. So the centres come from
//! splitting the widest cluster in two until there are enough, and a few of Lloyd's rounds then
//! move them, with a k-d tree to find the nearest.

use std::collections::BinaryHeap;

use kdtree::KdTree;

use crate::geometry::{Position, squared_distance};
use crate::random::{Random, pick};

const ROUNDS: usize = 3;

pub struct Clusters {
    /// The centre of each cluster. No cluster is empty.
    pub centres: Vec<Vec<f64>>,
    /// For each point, the index of its nearest centre.
    pub labels: Vec<usize>,
}

/// Groups `points` into `count` clusters, or fewer if there are not that many different points.
pub fn cluster<P: AsRef<[f64]>>(points: &[P], count: usize, random: &mut Random) -> Clusters {
    let points: Vec<&[f64]> = points.iter().map(AsRef::as_ref).collect();
    if points.is_empty() {
        return Clusters { centres: Vec::new(), labels: Vec::new() };
    }
    let mut centres = bisect(&points, count, random);
    for _ in 0..ROUNDS {
        centres = assign(&points, &centres).iter().filter_map(|members| mean(members)).collect();
    }
    let is_used = assign(&points, &centres).into_iter().map(|members| !members.is_empty());
    let centres: Vec<_> = centres.into_iter().zip(is_used).filter(|c| c.1).map(|c| c.0).collect();
    let index = Nearest::among(&centres);
    let labels = points.iter().map(|point| index.to(point)).collect();
    Clusters { centres, labels }
}

fn bisect(points: &[&[f64]], count: usize, random: &mut Random) -> Vec<Vec<f64>> {
    let mut groups = vec![points.to_vec()];
    // The bits of floats that are not negative are in the order of their values.
    let mut widest = BinaryHeap::from([(spread(points).to_bits(), 0)]);
    while groups.len() < count
        && let Some((_, at)) = widest.pop()
    {
        let Some([kept, added]) = split_in_two(&groups[at], random) else { continue };
        widest.extend([(spread(&kept).to_bits(), at), (spread(&added).to_bits(), groups.len())]);
        groups[at] = kept;
        groups.push(added);
    }
    groups.iter().filter_map(|group| mean(group)).collect()
}

/// Splits a group by 2-means, starting from its two ends as seen from a random point. Returns
/// `None` if all its points are equal.
fn split_in_two<'a>(group: &[&'a [f64]], random: &mut Random) -> Option<[Vec<&'a [f64]>; 2]> {
    let farthest_from = |from: &[f64]| {
        let away = |point: &[f64]| squared_distance(point, from);
        group.iter().copied().max_by(|a, b| away(a).total_cmp(&away(b)))
    };
    let split = |a: &[f64], b: &[f64]| -> (Vec<_>, Vec<_>) {
        group.iter().partition(|point| squared_distance(point, a) <= squared_distance(point, b))
    };
    let end = farthest_from(pick(group, random)?)?;
    let (mut near, mut far) = split(end, farthest_from(end)?);
    for _ in 0..ROUNDS {
        (near, far) = split(&mean(&near)?, &mean(&far)?);
    }
    (!near.is_empty() && !far.is_empty()).then_some([near, far])
}

fn assign<'a>(points: &[&'a [f64]], centres: &[Vec<f64>]) -> Vec<Vec<&'a [f64]>> {
    let index = Nearest::among(centres);
    let mut members = vec![Vec::new(); centres.len()];
    points.iter().for_each(|&point| members[index.to(point)].push(point));
    members
}

fn mean(points: &[&[f64]]) -> Option<Vec<f64>> {
    let along = |axis| points.iter().map(|point| point[axis]).sum::<f64>() / points.len() as f64;
    Some((0..points.first()?.len()).map(along).collect())
}

/// The sum of squared distances from the mean.
fn spread(points: &[&[f64]]) -> f64 {
    let from = |centre: Vec<f64>| points.iter().map(|p| squared_distance(p, &centre)).sum::<f64>();
    mean(points).map_or(0.0, from).abs()
}

/// An index that finds the centres nearest to a point. There must be at least one centre, and all
/// coordinates must be finite.
pub struct Nearest<P: AsRef<[f64]> + PartialEq = Position> {
    tree: KdTree<f64, usize, P>,
    centres: Vec<P>,
}

impl<P: AsRef<[f64]> + PartialEq + Clone> Nearest<P> {
    pub fn among(centres: &[P]) -> Self {
        let mut tree = KdTree::new(centres.first().map_or(0, |centre| centre.as_ref().len()));
        // The tree does not balance itself, and centres may come in the order of a walk, so they
        // are added in a scattered order.
        let mut order: Vec<usize> = (0..centres.len()).collect();
        order.sort_by_key(|index| index.reverse_bits());
        for index in order {
            tree.add(centres[index].clone(), index).expect("centres are finite, and of one length");
        }
        Self { tree, centres: centres.to_vec() }
    }

    pub fn centre(&self, index: usize) -> P {
        self.centres[index].clone()
    }

    pub fn to(&self, point: &[f64]) -> usize {
        self.several(point, 1).next().expect("there is a centre")
    }

    /// The `count` nearest centres, with the nearest first.
    pub fn several(&self, point: &[f64], count: usize) -> impl Iterator<Item = usize> {
        let found = self.tree.nearest(point, count, &squared_distance);
        found.expect("a point is like the centres").into_iter().map(|(_, &index)| index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    #[test]
    fn three_clumps_get_their_means() {
        let points = [[0.0], [101.0], [2.0], [50.0], [103.0], [54.0]];
        let Clusters { centres, labels } = cluster(&points, 3, &mut seeded(0));
        let found: Vec<f64> = labels.iter().map(|&label| centres[label][0]).collect();
        assert_eq!(found, [1.0, 102.0, 1.0, 52.0, 102.0, 52.0]);
    }

    #[test]
    fn equal_points_share_a_cluster() {
        let points = [[0.1, 7.0], [0.1, 7.0], [0.1, 7.0], [5.0, 7.0]];
        assert_eq!(cluster(&points, 4, &mut seeded(0)).centres.len(), 2);
    }

    #[test]
    fn each_point_has_its_nearest_centre() {
        let spiral = |step: i32| [f64::from(step).sin() * f64::from(step), f64::from(step % 37)];
        let points: Vec<_> = (0..500).map(spiral).collect();
        let Clusters { centres, labels } = cluster(&points, 150, &mut seeded(1));
        assert_eq!(centres.len(), 150);
        for (point, label) in points.iter().zip(labels) {
            let own = squared_distance(point, &centres[label]);
            assert!(centres.iter().all(|centre| own <= squared_distance(point, centre)));
        }
    }
}

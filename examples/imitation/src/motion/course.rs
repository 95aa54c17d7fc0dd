//! The shape of the route around the agent, as `turn.bp` reads it.

use crate::geometry::{Angles, Position, along, direction, wrapped};

/// How far ahead a course must reach, in map units. A player runs that in about half a second.
pub const FAR: f64 = 170.0;
/// The most nodes of a course, on either side of the agent.
pub const MOST_NODES: usize = 10;
const BEHIND: f64 = 60.0;
const NEAR: f64 = 40.0;
const MIDDLE: f64 = 100.0;
/// A bearing counts as at most this many degrees, so that running backward does not outweigh all
/// other frames.
const WIDEST_BEARING: f64 = 90.0;

/// The directions of a route at a few distances from one node.
#[derive(Clone, Copy)]
pub struct Course {
    arriving: Angles,
    near: Angles,
    middle: Angles,
    far: Angles,
}

impl Course {
    /// The course at `here`. The points `behind` and `ahead` are in order of distance along it.
    pub fn new(behind: &[Position], here: Position, ahead: &[Position]) -> Self {
        let [near, middle, far] =
            [NEAR, MIDDLE, FAR].map(|way| direction(here, along(here, ahead, way)));
        let before = along(here, behind, BEHIND);
        let arriving = if before == here { near } else { direction(before, here) };
        Self { arriving, near, middle, far }
    }

    pub fn bend(&self, axis: usize) -> f64 {
        (self.middle[axis] - self.arriving[axis]).to_radians().sin()
    }

    pub fn curve(&self, axis: usize) -> f64 {
        (self.far[axis] - self.near[axis]).to_radians().sin()
    }

    pub fn bearing(&self, axis: usize, view: Angles) -> f64 {
        wrapped(self.middle[axis] - view[axis]).clamp(-WIDEST_BEARING, WIDEST_BEARING)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_left_corner_bends_by_a_right_angle_and_then_runs_straight() {
        let course = Course::new(&[[-500.0, 0.0, 0.0]], [0.0; 3], &[[0.0, 500.0, 0.0]]);
        assert_eq!((course.bend(0), course.curve(0), course.bend(1)), (1.0, 0.0, 0.0));
        assert_eq!([60.0, -170.0].map(|yaw| course.bearing(0, [yaw, 0.0])), [30.0, -90.0]);
    }
}

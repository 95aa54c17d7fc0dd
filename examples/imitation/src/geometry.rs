//! Positions in map units, angles in degrees, and time in frames.

pub type Position = [f64; 3];
/// A yaw and a pitch, or a change in them.
pub type Angles = [f64; 2];

/// The rate of every recording and run.
pub const FRAMES_PER_SECOND: usize = 10;
/// The width of a player, in map units.
pub const PLAYER_WIDTH: f64 = 32.0;
/// A player's view stops short of straight up and down.
pub const STEEPEST_PITCH: f64 = 89.0;

pub fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    squared_distance(a, b).sqrt()
}

/// The point that is `share` of the way from `a` to `b`.
pub fn between(a: Position, b: Position, share: f64) -> Position {
    std::array::from_fn(|axis| a[axis] + share * (b[axis] - a[axis]))
}

/// The point that is `way` along the line from `start` through `points`, or else the line's end.
pub fn along(mut start: Position, points: &[Position], mut way: f64) -> Position {
    for &point in points {
        let length = distance(&start, &point);
        if length > way {
            return between(start, point, way / length);
        }
        way -= length;
        start = point;
    }
    start
}

/// The view from one point to another. As in Quake II, a pitch above zero looks down.
pub fn direction(from: Position, to: Position) -> Angles {
    let [x, y, z] = std::array::from_fn(|axis| to[axis] - from[axis]);
    [y.atan2(x), (-z).atan2(x.hypot(y))].map(f64::to_degrees)
}

/// An angle in degrees, wrapped into the range from −180 up to 180.
pub fn wrapped(degrees: f64) -> f64 {
    (degrees + 180.0).rem_euclid(360.0) - 180.0
}

pub fn seconds(frames: usize) -> f64 {
    frames as f64 / FRAMES_PER_SECOND as f64
}

pub fn per_minute(count: usize, frames: usize) -> f64 {
    60.0 * count as f64 / seconds(frames.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_through_180_degrees_is_the_short_one() {
        assert_eq!(wrapped(-175.0 - 175.0), 10.0);
        assert_eq!(wrapped(175.0 + 175.0), -10.0);
    }
}

//! A pilot with a toy body, which runs 30 units a frame along a corridor.

use bp_imitation::{Method, Pilot, Steering};

use crate::playing::{learn_by, walk};

const GEM: [f64; 3] = [300.0, 0.0, 0.0];
const KEY: [f64; 3] = [-600.0, 0.0, 0.0];

struct Body {
    pilot: Pilot,
    position: [f64; 3],
    frame: u32,
}

impl Body {
    /// A body at `position`. Its player ran from the origin to the gem, and then to the key.
    fn at(position: [f64; 3]) -> Self {
        let out = (0..=10).map(|step| (30 * step, 0, if step == 10 { "gem," } else { "," }));
        let back = (1..=30).map(|step| (300 - 30 * step, 0, if step == 30 { "key," } else { "," }));
        let model = learn_by(Method::BackOff, &[walk(&Vec::from_iter(out.chain(back)))]);
        let mut pilot = Pilot::new(model.into(), 0);
        pilot.locate(0.0, position, [0.0; 2]);
        Self { pilot, position, frame: 0 }
    }

    fn steer(&mut self) -> Steering {
        self.pilot.steer(None).unwrap().unwrap()
    }

    fn move_to(&mut self, position: [f64; 3]) {
        self.position = position;
        self.frame += 1;
        self.pilot.locate(f64::from(self.frame) / 10.0, position, [0.0; 2]);
    }

    /// Runs for some frames as the pilot steers, but not east of a `wall`. It sees `items`.
    fn run(&mut self, frames: u32, wall: f64, items: &[[f64; 3]]) {
        for _ in 0..frames {
            self.pilot.see(items, |_| false);
            let x = self.position[0];
            let step = (self.steer().go[0] - x).clamp(-30.0, 30.0);
            self.move_to([(x + step).min(wall), 0.0, 0.0]);
        }
    }
}

#[test]
fn it_runs_for_one_item_and_then_the_next() {
    let mut body = Body::at([0.0; 3]);
    body.run(10, f64::MAX, &[]);
    assert_eq!(body.position, GEM);
    body.pilot.pick_up();
    body.run(30, f64::MAX, &[]);
    assert_eq!(body.position, KEY);
}

#[test]
fn it_sees_that_an_item_is_gone_and_that_it_is_back() {
    for (seen_later, expected) in [(&[][..], -90.0), (&[GEM], 90.0)] {
        let mut body = Body::at([0.0; 3]);
        body.pilot.see(&[], |place| place == GEM);
        body.run(3, f64::MAX, seen_later);
        assert_eq!(body.position[0], expected);
    }
}

#[test]
fn pushed_off_its_map_it_asks_for_a_path_back() {
    let mut body = Body::at([0.0; 3]);
    assert!(!body.steer().is_off_map);
    body.move_to([-90.0, 500.0, 0.0]);
    let back = body.steer();
    assert_eq!((back.is_off_map, back.go, back.turn[0]), (true, [-90.0, 0.0, 0.0], -90.0));
    body.move_to([-90.0, 20.0, 0.0]);
    assert!(!body.steer().is_off_map);
}

#[test]
fn it_gives_up_an_item_that_is_refused_or_walled_off() {
    for wall in [f64::MAX, 100.0] {
        let mut body = Body::at([0.0; 3]);
        body.run(42, wall, &[GEM]);
        assert!(body.position[0] < -400.0, "{:?}", body.position);
    }
}

#[test]
fn it_seeks_only_items_that_its_player_took() {
    let mut body = Body::at([0.0; 3]);
    assert!(body.pilot.steer(Some(KEY)).unwrap().unwrap().go[0] < 0.0);
    assert_eq!(body.pilot.steer(Some([0.0, 900.0, 0.0])).unwrap(), None);
}

#[test]
fn numbers_that_are_not_finite_change_nothing() {
    let mut body = Body::at([0.0; 3]);
    body.pilot.locate(f64::INFINITY, [f64::NAN; 3], [f64::NAN; 2]);
    body.pilot.see(&[[f64::NAN; 3]], |_| false);
    assert_eq!(body.steer(), Body::at([0.0; 3]).steer());
}

//! What a player carries.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::quake::{Ammo, Gift, Kind, Slot, WEAPONS};

const AMMOS: usize = Ammo::ALL.len();
const SLOTS: usize = 2 + AMMOS + WEAPONS.len();
/// The health at a spawn, and the amount of health or armour that counts as one unit of distance.
const FULL: i16 = 100;

/// What a player carries. The items of Quake II have their effects in that game, and other items
/// are counted by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inventory {
    amounts: [i16; SLOTS],
    /// The most of each ammo, which packs raise.
    limits: [i16; AMMOS],
    /// Each frame has an inventory, so those between two pickups share this.
    counted: Arc<BTreeMap<String, u16>>,
}

impl Inventory {
    /// What a player spawns with.
    pub fn new() -> Self {
        let limits = Ammo::ALL.map(|ammo| ammo.box_and_limit().1);
        let mut inventory = Self { amounts: [0; SLOTS], limits, counted: Arc::default() };
        inventory.set(Slot::Health, FULL);
        inventory.set(Slot::Weapon(0), 1);
        inventory
    }

    pub fn get(&self, slot: Slot) -> i16 {
        self.amounts[index(slot)]
    }

    pub fn set(&mut self, slot: Slot, amount: i16) {
        self.amounts[index(slot)] = amount.max(0);
    }

    pub fn take(&mut self, item: &str) {
        let Some(kind) = Kind::named(item) else {
            let count = Arc::make_mut(&mut self.counted).entry(item.to_owned()).or_default();
            *count = count.saturating_add(1);
            return;
        };
        match kind.gift {
            Gift::Weapon => {
                if let Some(ammo) = self.own(item) {
                    self.add_box(ammo);
                }
            }
            Gift::Box(ammo) => self.add_box(ammo),
            Gift::Health(amount, limit) => self.add(Slot::Health, amount, limit),
            Gift::Armor(amount, limit) => self.add(Slot::Armor, amount, limit),
            Gift::Pack(limits, boxes) => {
                for &(ammo, limit) in limits {
                    self.limits[ammo as usize] = self.limits[ammo as usize].max(limit);
                }
                limits[..boxes].iter().for_each(|&(ammo, _)| self.add_box(ammo));
            }
            Gift::PowerUp => {}
        }
    }

    /// Notes that the player has the weapon `name`, and returns what it fires.
    pub fn own(&mut self, name: &str) -> Option<Ammo> {
        let weapon = WEAPONS.iter().position(|weapon| weapon.name == name)?;
        self.set(Slot::Weapon(weapon), 1);
        WEAPONS[weapon].ammo
    }

    fn add_box(&mut self, ammo: Ammo) {
        self.add(Slot::Ammo(ammo), ammo.box_and_limit().0, self.limits[ammo as usize]);
    }

    /// Adds `amount`, up to `limit`. A player who is past `limit` already keeps what they have.
    fn add(&mut self, slot: Slot, amount: i16, limit: i16) {
        let held = self.get(slot);
        self.set(slot, held.saturating_add(amount).min(limit).max(held));
    }

    /// The names of the counted items.
    pub fn counted_names(&self) -> impl Iterator<Item = &String> {
        self.counted.keys()
    }

    /// The inventory as a point for clustering. A weapon, a full load of one ammo, and 100 health
    /// or armour are each one unit. For each item in `counted`, the first is half a unit, and
    /// further ones matter ever less.
    pub fn features(&self, counted: &[String]) -> Vec<f64> {
        let units = [FULL, FULL].into_iter().chain(Ammo::ALL.map(|ammo| ammo.box_and_limit().1));
        let units = units.chain(std::iter::repeat(1));
        let amounts =
            self.amounts.iter().zip(units).map(|(&n, unit)| f64::from(n) / f64::from(unit));
        let counts = counted.iter().map(|name| f64::from(*self.counted.get(name).unwrap_or(&0)));
        amounts.chain(counts.map(|n| n / (n + 1.0))).collect()
    }

    /// Each amount that is not zero, by name.
    pub fn listed(&self) -> BTreeMap<String, i32> {
        let names = ["Health".to_owned(), "Armor".to_owned()].into_iter();
        let names = names.chain(Ammo::ALL.map(|ammo| format!("{ammo:?}")));
        let names = names.chain(WEAPONS.map(|weapon| weapon.name.to_owned()));
        // Hand grenades are both a weapon and its ammo; the ammo comes last here, and is kept.
        let mut amounts: Vec<_> = names.zip(self.amounts.map(i32::from)).collect();
        amounts.reverse();
        amounts.extend(self.counted.iter().map(|(name, &count)| (name.clone(), count.into())));
        let mut listed: BTreeMap<_, _> = amounts.into_iter().collect();
        listed.retain(|_, amount| *amount != 0);
        listed
    }
}

fn index(slot: Slot) -> usize {
    match slot {
        Slot::Health => 0,
        Slot::Armor => 1,
        Slot::Ammo(ammo) => 2 + ammo as usize,
        Slot::Weapon(weapon) => 2 + AMMOS + weapon,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(items: &[&str]) -> Inventory {
        let mut inventory = Inventory::new();
        items.iter().for_each(|item| inventory.take(item));
        inventory
    }

    #[test]
    fn a_weapon_comes_with_a_box_of_its_ammo() {
        let expected = [("Blaster", 1), ("Health", 100), ("Railgun", 1), ("Slugs", 20)];
        let expected = expected.map(|(name, amount)| (name.to_owned(), amount));
        assert_eq!(after(&["Railgun", "Slugs"]).listed(), expected.into());
    }

    #[test]
    fn limits_hold_until_a_pack_raises_them() {
        let mut inventory = after(&["Slugs"; 6]);
        assert_eq!(inventory.get(Slot::Ammo(Ammo::Slugs)), 50);
        inventory.take("Ammo Pack");
        assert_eq!(inventory.get(Slot::Ammo(Ammo::Slugs)), 60);
        assert_eq!(after(&["MegaHealth", "Large Health"]).get(Slot::Health), 200);
    }

    #[test]
    fn a_bandolier_raises_four_limits_and_gives_two_boxes() {
        let slots = [Ammo::Bullets, Ammo::Shells, Ammo::Cells, Ammo::Slugs].map(Slot::Ammo);
        let mut inventory = after(&["Bandolier"]);
        assert_eq!(slots.map(|slot| inventory.get(slot)), [50, 10, 0, 0]);
        ["Bullets", "Shells", "Cells", "Slugs"]
            .repeat(20)
            .iter()
            .for_each(|item| inventory.take(item));
        assert_eq!(slots.map(|slot| inventory.get(slot)), [250, 150, 250, 75]);
    }

    #[test]
    fn the_items_of_other_games_are_counted() {
        let features = after(&["gem", "gem", "gem"]).features(&["gem".into(), "key".into()]);
        assert_eq!(features[SLOTS..], [0.75, 0.0]);
    }
}

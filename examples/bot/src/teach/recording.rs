//! What a player sensed and did, a frame for each decision.

use std::path::Path;

use anyhow::{Context, bail};
use glam::Vec3;

use super::sheet::{self, Row};
use crate::memory::Memory;
use crate::model::{Senses, State};
use crate::senses;
use crate::world::{ItemKind, Me, Percept, turn};

/// The columns of a recording. After `life`, each is a variable of `bot.bp` or `recognise.bp`.
const COLUMNS: [&str; 17] = [
    "life", "H", "W", "OW", "HN", "NE", "PW", "PH", "Firing", "Speed", "Turn", "Range", "Bearing",
    "ToEnemy", "ToWeapon", "ToHealth", "Pickup",
];

/// The senses at one moment, and what the player did in the tenth of a second that followed.
/// Numbers are rounded to whole ones, so that the file holds them exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub life: u32,
    /// The sensors' values. A player's behaviour is not known, so `s` is always Explore.
    pub senses: Senses,
    pub firing: bool,
    pub speed: f32,
    /// How fast the player turned, to the left or the right, in degrees a second.
    pub turn: f32,
    /// The distance to the opponent, if there is one.
    pub range: Option<f32>,
    /// The degrees from the centre of view to the opponent.
    pub bearing: Option<f32>,
    /// The player's speed toward the opponent, and toward the closest item of each kind.
    pub to_enemy: Option<f32>,
    pub to_weapon: Option<f32>,
    pub to_health: Option<f32>,
    pub pickup: Option<ItemKind>,
}

impl Frame {
    pub fn header() -> String {
        COLUMNS.join(",")
    }

    /// What the player did, by the names in `recognise.bp`. A cell is blank if there was no
    /// opponent or item to measure against.
    pub fn conduct(&self) -> [(&'static str, String); 9] {
        let cell = |number: Option<f32>| number.map(|it| it.to_string()).unwrap_or_default();
        [
            ("Firing", self.firing.to_string()),
            ("Speed", self.speed.to_string()),
            ("Turn", self.turn.to_string()),
            ("Range", cell(self.range)),
            ("Bearing", cell(self.bearing)),
            ("ToEnemy", cell(self.to_enemy)),
            ("ToWeapon", cell(self.to_weapon)),
            ("ToHealth", cell(self.to_health)),
            ("Pickup", self.pickup.map_or("None".into(), |kind| format!("{kind:?}"))),
        ]
    }

    pub fn row(&self) -> String {
        let sensors =
            senses::to_pairs(self.senses).into_iter().skip(1).map(|pair| pair.1.to_owned());
        let cells = sensors.chain(self.conduct().map(|pair| pair.1));
        cells.fold(self.life.to_string(), |row, cell| row + "," + &cell)
    }

    fn from_row(row: &Row) -> anyhow::Result<Self> {
        let senses = sensors(row)?;
        Ok(Self {
            life: row.count("life")?,
            senses,
            firing: row.label("Firing")?,
            speed: row.number("Speed")?,
            turn: row.number("Turn")?,
            range: row.optional_number("Range")?,
            bearing: row.optional_number("Bearing")?,
            to_enemy: row.optional_number("ToEnemy")?,
            to_weapon: row.optional_number("ToWeapon")?,
            to_health: row.optional_number("ToHealth")?,
            pickup: row.parse("Pickup", |cell| match &*cell.to_ascii_lowercase() {
                "none" => Ok(None),
                "weapon" => Ok(Some(ItemKind::Weapon)),
                "health" => Ok(Some(ItemKind::Health)),
                _ => Err(format!("`{}` is none of None, Weapon, Health", cell.escape_debug())),
            })?,
        })
    }
}

/// The sensors' values in `row`, with Explore for the behaviour.
pub(super) fn sensors(row: &Row) -> anyhow::Result<Senses> {
    Ok(Senses {
        s: State::Explore,
        h: row.label("H")?,
        w: row.label("W")?,
        ow: row.label("OW")?,
        ne: row.label("NE")?,
        hn: row.label("HN")?,
        pw: row.label("PW")?,
        ph: row.label("PH")?,
    })
}

pub fn read(path: &Path) -> anyhow::Result<Vec<Frame>> {
    let attempt = || {
        // Each of several joined recordings counts its lives from 1, so they are counted again.
        let mut last = None;
        let mut lives = 0;
        let frames = sheet::read(path, "a recording of play", &COLUMNS, |row| {
            let frame = Frame::from_row(row)?;
            let life = Some((row.joins, frame.life));
            lives += u32::from(std::mem::replace(&mut last, life) != life);
            Ok(Frame { life: lives, ..frame })
        })?;
        if frames.is_empty() {
            bail!("it has no rows");
        }
        Ok(frames)
    };
    attempt().with_context(|| format!("cannot read the recording `{}`", path.display()))
}

/// Turns percepts into frames. A frame is complete when the next percept shows what the player did.
#[derive(Default)]
pub struct Recorder {
    life: u32,
    before: Option<Moment>,
}

struct Moment {
    time: f64,
    me: Me,
    senses: Senses,
    /// The positions of the opponent, the weapon and the health pack.
    targets: [Option<Vec3>; 3],
}

impl Recorder {
    /// Takes in a percept, and returns the frame that it completes, if any. `memory` and `senses`
    /// must already include `percept`. `fired` says whether the player fired since the percept
    /// before.
    pub fn next(
        &mut self,
        percept: &Percept,
        memory: &Memory,
        senses: Senses,
        fired: bool,
    ) -> Option<Frame> {
        let item = |kind| memory.close_item(kind).map(|noticed| noticed.item.position);
        let opponent = memory.opponent().map(|opponent| opponent.position);
        let targets = [opponent, item(ItemKind::Weapon), item(ItemKind::Health)];
        let now = Moment { time: percept.time, me: percept.me, senses, targets };
        let before = self.before.replace(now).filter(|_| !percept.spawned);
        self.life += u32::from(before.is_none());
        let Moment { time, me, senses, targets: [enemy, weapon, health] } = before?;

        let seconds = (percept.time - time) as f32;
        let velocity = (percept.me.position - me.position) / seconds;
        // Adding zero turns −0 into 0.
        let toward =
            |point: Vec3| velocity.dot((point - me.position).normalize_or_zero()).round() + 0.0;
        Some(Frame {
            life: self.life,
            senses: Senses { s: State::Explore, ..senses },
            firing: fired,
            speed: velocity.length().round(),
            turn: (turn(me.yaw, percept.me.yaw).abs().to_degrees() / seconds).round(),
            range: enemy.map(|enemy| me.position.distance(enemy).round()),
            bearing: enemy.map(|enemy| percept.me.off_centre(enemy).to_degrees().round()),
            to_enemy: enemy.map(toward),
            to_weapon: weapon.map(toward),
            to_health: health.map(toward),
            pickup: percept.picked,
        })
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    /// A recording as the first release wrote it.
    const KEPT: &str = include_str!("../../tests/recording.csv");

    fn read_bytes(bytes: impl AsRef<[u8]>) -> Result<Vec<Frame>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(file.path()).map_err(|fault| fault.root_cause().to_string())
    }

    /// A player who runs on, and senses nothing.
    pub fn frame() -> Frame {
        read_bytes(KEPT).unwrap()[0]
    }

    #[test]
    fn the_kept_recording_is_read_and_written_back() {
        let frames = read_bytes(KEPT).unwrap();
        assert_eq!((frames[1].range, frames[1].to_enemy), (Some(412.0), Some(-85.0)));
        assert_eq!((frames[2].life, frames[2].pickup), (2, Some(ItemKind::Health)));
        let rows = frames.iter().map(Frame::row);
        assert_eq!(rows.fold(Frame::header(), |csv, row| csv + "\n" + &row) + "\n", KEPT);
    }

    #[test]
    fn a_recording_that_a_spreadsheet_saved_reads_the_same() {
        let saved = KEPT.replace(',', ";").replace("true", "TRUE").replace("412", "412,0");
        let saved = format!("\u{feff}Monday's game\n\n{saved};;;\n").replace('\n', "\r\n");
        assert_eq!(read_bytes(&saved), read_bytes(KEPT));
        let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(read_bytes(utf16), read_bytes(KEPT));
    }

    #[test]
    fn joined_recordings_keep_their_lives_apart() {
        let one_life: String = KEPT.split_inclusive('\n').take(3).collect();
        let frames = read_bytes(one_life.repeat(2)).unwrap();
        assert_eq!(frames.iter().map(|frame| frame.life).collect::<Vec<_>>(), [1, 1, 2, 2]);
    }

    #[test]
    fn a_fault_is_named_with_its_place() {
        let fault = |from, to| read_bytes(KEPT.replace(from, to)).unwrap_err();
        assert_eq!(
            fault("Medium", "Med"),
            "line 3, column `H`: `Med` is none of Low, Medium, High"
        );
        assert!(fault("412", "NaN").starts_with("line 3, column `Range`: `NaN` is not a"));
        assert!(fault("412", "\"1,412\"").starts_with("line 3, column `Range`: `1,412` is not a"));
        assert!(fault("412,", "").starts_with("line 3 has 16 cells"));
        assert!(fault("Bearing", "Baring").contains("lacks the column `Bearing`"));
    }
}

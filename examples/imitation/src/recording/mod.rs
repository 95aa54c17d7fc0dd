//! What one player did on one map, whether it was read from a demo or a trace.

mod summary;
mod trace_cells;
mod trace_reader;
mod trace_writer;

use std::ops::Range;
use std::path::Path;

use serde::{Deserialize, Serialize};
pub use summary::{FrameReport, Summary};

use crate::error::{Error, Result, printable};
use crate::geometry::Position;
use crate::inventory::Inventory;
use crate::{dm2, file, limits};

/// The columns of a CSV trace.
const COLUMNS: [&str; 11] =
    ["map", "x", "y", "z", "yaw", "pitch", "jump", "weapon", "firing", "pickup", "event"];
/// The separator, in a trace, of items that are taken in one frame.
const AND: &str = " + ";
/// A spreadsheet takes a cell that starts with one of these for a formula, unless an apostrophe
/// comes first.
const FORMULA_SIGNS: [char; 4] = ['=', '+', '-', '@'];
/// How far apart two pickups of one item may be in a trace. A trace only says where the player
/// stood, and they may have touched the item from either side.
pub(crate) const TRACED_ITEM_TOLERANCE: f64 = 96.0;

/// What one player did on one map, ten times a second.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    /// The name of the file that the recording came from.
    pub(crate) name: String,
    pub(crate) map: String,
    pub(crate) frames: Vec<Frame>,
    pub(crate) items: Vec<Presence>,
    /// How far an item may be from the place that `items` gives.
    pub(crate) item_tolerance: f64,
    pub(crate) deaths: usize,
    pub(crate) demo: Option<dm2::Facts>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub pose: Pose,
    pub jump: bool,
    /// The name of the weapon in hand, which is empty if there is none.
    pub weapon: String,
    pub firing: bool,
    pub pickups: Vec<Pickup>,
    /// The inventory after the frame's pickups.
    pub inventory: Inventory,
    pub arrival: Arrival,
    pub demo: Option<dm2::FrameFacts>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Pose {
    pub position: Position,
    pub yaw: f64,
    pub pitch: f64,
}

/// How the player came from the frame before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Arrival {
    Walked,
    /// By dying and respawning.
    Death,
    /// By any other leap, in space or in time.
    Teleport,
}

#[derive(Clone, Debug)]
pub(crate) struct Pickup {
    pub name: String,
    /// The item's index in [`Recording::items`]. An item that another player dropped has none.
    pub item: Option<usize>,
}

/// An item that belongs to the map, and so returns after it is taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Item {
    pub name: String,
    pub place: Position,
    pub respawn_frames: usize,
}

/// An item, and the frames in which the player had reason to believe it gone.
#[derive(Clone, Debug)]
pub(crate) struct Presence {
    pub item: Item,
    /// The ranges of frames in which the item was believed gone, in order and without overlap.
    absences: Vec<Range<usize>>,
}

impl Recording {
    /// Reads a Quake II demo or a CSV trace, gzipped or not.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_bytes(&path.display().to_string(), &file::read(path)?)
    }

    /// Reads a Quake II demo or a CSV trace, gzipped or not, from the contents of a file called
    /// `name`.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let recording = Self::read(name, bytes).map_err(|error| error.at(name))?;
        Ok(Self { name: printable(name), ..recording })
    }

    fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let file::Unpacked { bytes, is_cut_off } = file::unpack(bytes)?;
        let has_demo_name = name.to_lowercase().trim_end_matches(".gz").ends_with(".dm2");
        if bytes.is_empty() {
            Err(Error::new("the file is empty"))
        } else if has_demo_name || dm2::starts_like_a_demo(&bytes) {
            dm2::read(&bytes)
        } else {
            trace_reader::read(&bytes, is_cut_off)
        }
    }

    /// Warnings about how the recording was read, such as that it was cut off.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.warnings.iter().map(|warning| format!("{}: {}", self.name, printable(warning)))
    }

    pub(crate) fn push(&mut self, frame: Frame) -> Result<()> {
        if self.frames.len() == limits::FRAMES {
            let message = format!("the recording is longer than {} frames", limits::FRAMES);
            return Err(Error::new(message).help("record shorter games"));
        }
        self.frames.push(frame);
        Ok(())
    }

    /// The ranges of frames in which the player moved without a death or a teleport.
    pub(crate) fn stretches(&self) -> Vec<Range<usize>> {
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for (time, frame) in self.frames.iter().enumerate().filter(|(_, frame)| frame.is_play()) {
            match stretches.last_mut() {
                Some(last) if last.end == time && frame.is_walked_to() => last.end += 1,
                _ => stretches.push(time..time + 1),
            }
        }
        stretches
    }

    pub(crate) fn play(&self) -> impl Iterator<Item = &Frame> {
        self.frames.iter().filter(|frame| frame.is_play())
    }

    /// The frames in `range`, as a recording of their own.
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        Self {
            name: self.name.clone(),
            map: self.map.clone(),
            items: self.items.iter().map(|presence| presence.since(range.start)).collect(),
            item_tolerance: self.item_tolerance,
            frames: self.frames[range].to_vec(),
            ..Self::default()
        }
    }
}

impl Frame {
    /// Whether the player is alive and at the controls.
    pub fn is_play(&self) -> bool {
        self.demo.is_none_or(|demo| demo.pm_type == dm2::PLAYING)
    }

    pub fn is_walked_to(&self) -> bool {
        self.arrival == Arrival::Walked
    }
}

impl Presence {
    pub fn new(item: Item) -> Self {
        Self { item, absences: Vec::new() }
    }

    pub fn seen(&mut self, time: usize) {
        if let Some(last) = self.absences.last_mut() {
            last.end = last.end.min(time).max(last.start);
        }
    }

    pub fn taken(&mut self, time: usize) {
        self.seen(time);
        self.absences.push(time..time + self.item.respawn_frames);
    }

    /// The frames from `time` until the item is believed back: 0 if it is believed present.
    pub fn wait(&self, time: usize) -> usize {
        let next = self.absences.partition_point(|absence| absence.end <= time);
        let current = self.absences.get(next).filter(|absence| absence.start <= time);
        current.map_or(0, |absence| absence.end - time)
    }

    fn since(&self, start: usize) -> Self {
        let shifted = |gone: &Range<usize>| gone.start.saturating_sub(start)..gone.end - start;
        let absences = self.absences.iter().filter(|gone| gone.end > start).map(shifted).collect();
        Self { item: self.item.clone(), absences }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_is_gone_until_it_respawns_or_is_seen() {
        let item = Item { name: "gem".into(), place: [0.0; 3], respawn_frames: 20 };
        let mut presence = Presence::new(item);
        presence.taken(10);
        presence.taken(50);
        presence.seen(55);
        let waits = [9, 10, 29, 30, 54, 55].map(|time| presence.wait(time));
        assert_eq!(waits, [0, 20, 1, 0, 1, 0]);
        assert_eq!(presence.since(25).wait(0), 5);
    }
}

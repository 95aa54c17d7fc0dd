//! Reads a CSV trace: one row for each tenth of a second.

use std::collections::BTreeSet;

use bp_lang::sheet::{Fault, Kind, Row, Sheet};

use super::trace_cells::{Cells, Layout, column, not_a_trace};
use super::{AND, Arrival, Frame, Item, Pickup, Pose, Presence, Recording, TRACED_ITEM_TOLERANCE};
use crate::error::{Error, Result};
use crate::geometry::{FRAMES_PER_SECOND, between, distance, wrapped};
use crate::inventory::Inventory;
use crate::{limits, quake};

const USUAL_RESPAWN_SECONDS: usize = 30;
/// Pickups that are fewer frames apart than this are of neighbouring items.
const QUICKEST_RESPAWN: usize = 3 * FRAMES_PER_SECOND;

/// Reads a trace. If the file was `cut_off`, its last line is incomplete, and is dropped.
pub fn read(mut bytes: &[u8], cut_off: bool) -> Result<Recording> {
    let mut recording = Recording { item_tolerance: TRACED_ITEM_TOLERANCE, ..Recording::default() };
    if cut_off {
        bytes = &bytes[..bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or(0)];
        recording.warnings.push("the file was cut off; its whole rows are read".into());
    }
    let unreadable = |cause: std::io::Error| not_a_trace(&cause.to_string());
    let mut sheet = Sheet::open(bytes, |name| column(name).is_some()).map_err(unreadable)?;
    let layout = Layout::of(&sheet)?;
    let mut row = Row::default();
    let mut names = BTreeSet::new();
    while sheet.read(&mut row).map_err(unreadable)? {
        let added = match row.kind() {
            Kind::Filled => add(&mut recording, &Cells { row: &row, layout: &layout }, &mut names),
            Kind::Bad(Fault::Width { found, expected })
                if found < expected && is_unfinished_last_line(bytes, row.line()) =>
            {
                let line = row.line();
                recording.warnings.push(format!("line {line} was cut off; the rest is read"));
                Ok(())
            }
            Kind::Bad(fault) => Err(Error::new(format!("the row {fault}"))),
            _ => Ok(()),
        };
        added.map_err(|error| error.at(format_args!("line {}", row.line())))?;
    }
    if recording.frames.is_empty() {
        return Err(Error::new("the trace has no rows below its header"));
    }
    locate_items(&mut recording)?;
    Ok(recording)
}

fn is_unfinished_last_line(bytes: &[u8], line: u64) -> bool {
    bytes.iter().filter(|&&byte| byte == b'\n').count() as u64 + 1 == line
}

fn add(recording: &mut Recording, cells: &Cells<'_>, names: &mut BTreeSet<String>) -> Result<()> {
    let map = cells.name("map")?;
    if recording.frames.is_empty() {
        if map.is_empty() {
            return Err(Error::new("`map` is blank").help("name the map in the first row"));
        }
        recording.map = map;
    } else if !map.is_empty() && !map.eq_ignore_ascii_case(&recording.map) {
        let message = format!("the map changes from `{}` to `{map}`", recording.map);
        return Err(Error::new(message).help("save one trace for each map"));
    }

    let arrival = cells.arrival()?;
    let before = recording.frames.last().filter(|_| arrival != Arrival::Death);
    let mut inventory = before.map_or_else(Inventory::new, |frame| frame.inventory.clone());
    let taken = cells.name("pickup")?;
    let taken = taken.split(AND).map(str::trim).filter(|name| !name.is_empty());
    let pickups: Vec<_> = taken.map(|name| Pickup { name: name.into(), item: None }).collect();
    pickups.iter().for_each(|pickup| inventory.take(&pickup.name));

    let weapon = cells.name("weapon")?;
    names.extend(pickups.iter().map(|pickup| pickup.name.clone()).chain([weapon.clone()]));
    if names.len() > limits::NAMES {
        let message = format!("there are more than {} kinds of items and weapons", limits::NAMES);
        return Err(Error::new(message).help("give all items of one kind the same name"));
    }
    let position = [cells.number("x")?, cells.number("y")?, cells.number("z")?];
    let yaw = wrapped(cells.number("yaw")?);
    let pitch = wrapped(cells.number("pitch")?);
    let jump = cells.flag("jump")?;
    let firing = cells.flag("firing")?;
    recording.deaths += usize::from(arrival == Arrival::Death);
    let pose = Pose { position, yaw, pitch };
    recording.push(Frame { pose, jump, weapon, firing, pickups, inventory, arrival, demo: None })
}

/// Works out the map's items. Pickups with one name at nearly one position are of one item, which
/// lies at their mean.
fn locate_items(recording: &mut Recording) -> Result<()> {
    let mut found: Vec<(Item, Vec<usize>)> = Vec::new();
    for (time, frame) in recording.frames.iter_mut().enumerate() {
        let here = frame.pose.position;
        for pickup in &mut frame.pickups {
            let could_be = |(item, times): &(Item, Vec<usize>)| {
                let is_back = times.last().is_none_or(|last| time >= last + QUICKEST_RESPAWN);
                item.name == pickup.name
                    && is_back
                    && distance(&item.place, &here) < TRACED_ITEM_TOLERANCE
            };
            let away = |&at: &usize| distance(&found[at].0.place, &here);
            let candidates = (0..found.len()).filter(|&at| could_be(&found[at]));
            let at = candidates.min_by(|a, b| away(a).total_cmp(&away(b))).unwrap_or(found.len());
            if at == limits::ITEMS {
                return Err(Error::new(format!("items are taken at more than {at} places")));
            } else if at == found.len() {
                let kind = quake::Kind::named(&pickup.name);
                let seconds = kind.map_or(USUAL_RESPAWN_SECONDS, |kind| kind.respawn_seconds);
                let name = pickup.name.clone();
                let respawn_frames = seconds * FRAMES_PER_SECOND;
                found.push((Item { name, place: here, respawn_frames }, Vec::new()));
            }
            let (item, times) = &mut found[at];
            if let Some(last) = times.last() {
                item.respawn_frames = item.respawn_frames.min(time - last);
            }
            times.push(time);
            item.place = between(item.place, here, 1.0 / times.len() as f64);
            pickup.item = Some(at);
        }
    }
    for (item, times) in found {
        let mut presence = Presence::new(item);
        times.into_iter().for_each(|time| presence.taken(time));
        recording.items.push(presence);
    }
    Ok(())
}

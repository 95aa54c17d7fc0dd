//! The largest inputs. `docs/imitation.md` states them for users.

/// Of a recording or a model, once unpacked.
pub const FILE_BYTES: u64 = 256 << 20;
/// Of a recording, of all that are learned together, and of a run: ten hours.
pub const FRAMES: usize = 360_000;
/// Of a block in a demo. The game's own have at most 1,400.
pub const BLOCK_BYTES: usize = 1 << 16;
/// Places where an item lies. Quake II has 1,024 entities in all.
pub const ITEMS: usize = 4096;
/// Different names of items, and of weapons.
pub const NAMES: usize = 256;
/// Of a name.
pub const NAME_BYTES: usize = 256;
/// Goals times nodes. Each takes eight bytes.
pub const VALUES: usize = 1 << 27;
/// Of a coordinate or an angle, which keeps every sum of squares finite.
pub const MAGNITUDE: f64 = 1e9;

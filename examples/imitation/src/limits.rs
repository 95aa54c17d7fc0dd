//! The largest inputs. `docs/imitation.md` states them for users.

/// The most bytes in a recording or a model, once unpacked.
pub const FILE_BYTES: u64 = 256 << 20;
/// The most frames in a recording, in all that are learned together, and in a run. This is ten
/// hours.
pub const FRAMES: usize = 360_000;
/// The most bytes in a block of a demo. The game's own blocks have at most 1,400.
pub const BLOCK_BYTES: usize = 1 << 16;
/// The most places where an item lies. Quake II has 1,024 entities in all.
pub const ITEMS: usize = 4096;
/// The most different names of items and weapons in a trace.
pub const NAMES: usize = 256;
/// The most bytes in a name.
pub const NAME_BYTES: usize = 256;
/// The most values in a model, which has one for each node and item, or in the paper's model for
/// each node and goal. Each takes eight bytes.
pub const VALUES: usize = 1 << 27;
/// The largest magnitude of a coordinate or an angle. It keeps every sum of squares finite.
pub const MAGNITUDE: f64 = 1e9;

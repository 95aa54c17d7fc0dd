//! What bp's own front ends need: the editor, the page of `bp view`, the formatter, the macro and the Python package.
//! It is not part of the supported API.
//!
//! May use: `base`, `syntax`, `model`, `load`, `compile`, `emit`, `data`, `learn`, `behaviour`, `api`.

pub mod editor;
pub mod expand;
pub(crate) mod fmt;
pub mod python;
pub mod view;

//! Data frames, which come through the Arrow stream interface.

mod answers;
mod batches;
mod cells;
mod rows;

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

pub use self::answers::Request;
pub use self::rows::Rows;

/// The record batches of any object that has `__arrow_c_stream__`.
pub struct Stream(pub RecordBatchStreamReader);

impl FromPyObject<'_, '_> for Stream {
    type Error = PyErr;

    #[expect(unsafe_code, reason = "the interface is a pointer to a C struct")]
    fn extract(frame: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let capsule = frame.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
        let stream =
            capsule.pointer_checked(Some(c"arrow_array_stream"))?.cast::<FFI_ArrowArrayStream>();
        // SAFETY: a capsule of that name holds a valid stream. It is moved out and marked as released,
        // so that the capsule does not release it again.
        let reader = unsafe { RecordBatchStreamReader::from_raw(stream.as_ptr()) };
        reader.map(Self).map_err(|fault| {
            PyTypeError::new_err(format!("expected a data frame with named columns: {fault}"))
        })
    }
}

//! Any bytes as a demo or a trace: a recording or an error, and never a panic.

#![no_main]

use bp_imitation::Recording;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(recording) = Recording::from_bytes("input", bytes) else { return };
    drop(recording.summary().to_string());
    drop(recording.frame(1).map(|frame| frame.to_string()));
    drop(Recording::from_bytes("trace", recording.to_trace().as_bytes()));
});

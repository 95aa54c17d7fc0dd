//! Any bytes as a UAI evidence file: an error that can be shown, or each variable at most once.

#![no_main]

use std::path::Path;

use bp_lang::Program;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let model = |_: &Path| Ok(b"MARKOV 3 2 3 2 0".to_vec());
    let program = Program::load_with("n.uai", &model).expect("the model is sound");
    match program.evidence(Path::new("n.evid"), &|_: &Path| Ok(bytes.to_vec())) {
        Ok(evidence) => assert!(evidence.observations.len() <= 3),
        Err(error) => assert!(error.to_string().contains("n.evid")),
    }
});

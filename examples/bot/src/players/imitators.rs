//! The imitator's models by name: the built-in one, or a file from `imitation learn`.

use std::sync::{Arc, OnceLock};

use bp_imitation::{Model, Recording, Settings};

const BUILT_IN: &str = "imitator";
/// Five minutes of the scripted gatherer in the arena.
const TRACE: &[u8] = include_bytes!("../../../imitation/traces/scripted.csv.gz");

/// If the bot called `name` moves by the imitator, the name of the bot that chooses its behaviour,
/// if any, and the name of the model.
pub fn split(name: &str) -> Option<(Option<&str>, &str)> {
    let is_file = std::path::Path::new(name).exists();
    let (chooser, model) = match name.rsplit_once('+') {
        Some((chooser, model)) if !is_file => (Some(chooser), model),
        _ => (None, name),
    };
    let is_model = model == BUILT_IN || model.trim_end_matches(".gz").ends_with(".json");
    is_model.then_some((chooser, model))
}

pub fn model(name: &str) -> anyhow::Result<Arc<Model>> {
    static LEARNED: OnceLock<Result<Arc<Model>, bp_imitation::Error>> = OnceLock::new();
    if name != BUILT_IN {
        return Ok(Model::load(name)?.into());
    }
    let learned = LEARNED.get_or_init(|| {
        let settings = Settings { density: 0.3, action_density: 0.3, seed: 0 };
        Ok(Model::learn(&[Recording::from_bytes(BUILT_IN, TRACE)?], settings, |_, _| {})?.into())
    });
    Ok(learned.clone()?)
}

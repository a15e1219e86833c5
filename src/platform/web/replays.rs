//! Moves replays between the browser's storage and files.

use std::path::Path;

use bevy::prelude::*;
use wasm_bindgen::prelude::*;

use super::host;
use crate::PongPlugin;
use crate::replay::{self, MAX_FILE_BYTES, Replay, ReplayError};
use crate::storage::{export, over_limit, read_limited};
use crate::ui::{Menu, Notice};

/// Adds a button that downloads the stored `file`.
pub(crate) fn add_file_row(menu: &mut Menu, file: &Path, commands: &mut Commands) {
    if menu.button("Download", "Save this replay as a file, for a friend or for the desktop game.")
        && let Err(error) = read_limited(file, MAX_FILE_BYTES).and_then(|bytes| export(file, &bytes))
    {
        commands.write_message(Notice::problem(format!("Cannot download the replay: {error}.")));
    }
}

/// Adds a button that asks for a replay file, and passes the replay to `watch`.
pub(crate) fn add_import_row(menu: &mut Menu, watch: fn(&mut World, Replay)) {
    if menu.button("Open a file", "Watch a replay from a friend or from the desktop game.") {
        let open = move |world: &mut World, bytes: Vec<u8>| match decode(&bytes) {
            Ok(replay) => watch(world, replay),
            Err(error) => {
                _ = world.write_message(Notice::problem(format!("Cannot play this file: {error}.")))
            }
        };
        host::choose_file(MAX_FILE_BYTES as u32 + 1, host::callback(open));
    }
}

fn decode(bytes: &[u8]) -> Result<Replay, ReplayError> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(over_limit(MAX_FILE_BYTES).into());
    }
    Replay::decode(bytes)
}

/// Simulates a replay file, and returns the JSON that `pong replay --verify` prints.
#[wasm_bindgen]
pub fn verify(bytes: &[u8]) -> Result<String, JsError> {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, PongPlugin));
    let last = replay::verify_whole(app.world_mut(), &decode(bytes)?);
    Ok(replay::result_json(&last.map_err(|cause| JsError::new(&cause))?))
}

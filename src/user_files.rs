//! Connects a game to the player's own progress, courts, replays and clips.

use bevy::prelude::*;

use crate::clip::ClipFolder;
use crate::content::Catalogue;
use crate::replay::{Library, Recordings};
use crate::session::attempts::Attempts;
use crate::session::ladder::Ladder;
use crate::session::records::Records;
use crate::storage::folders;
use crate::ui::Notice;

/// Loads the player's files into `world`. Any problems with them are shown as notices, after
/// `settings_problems`.
pub(crate) fn open(world: &mut World, mut recordings: Recordings, settings_problems: Vec<String>) {
    let (ladder, ladder_problems) = folders::ladder().map(|path| Ladder::load(&path)).unwrap_or_default();
    let (records, record_problems) = folders::records().map(|path| Records::load(&path)).unwrap_or_default();
    let (attempts, attempt_problems) = folders::daily().map(|path| Attempts::load(&path)).unwrap_or_default();
    let catalogue = Catalogue::read();
    let problems =
        [settings_problems, ladder_problems, record_problems, attempt_problems, catalogue.problems.clone()];
    world.write_message_batch(problems.into_iter().flatten().map(Notice::problem));

    recordings.library = folders::replays().map(Library);
    world.insert_resource(recordings);
    world.insert_resource(ladder);
    world.insert_resource(records);
    world.insert_resource(attempts);
    world.insert_resource(catalogue);
    if let Some(folder) = folders::clips() {
        world.insert_resource(ClipFolder(folder));
    }
}

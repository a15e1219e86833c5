//! What a match is for: how one starts at this machine, and the progress that it adds to.

mod counts;
pub(crate) mod daily;
pub(crate) mod drills;
pub(crate) mod ladder;
pub(crate) mod local;
pub(crate) mod medals;
pub(crate) mod records;
pub(crate) mod tally;

use bevy::prelude::*;
use bevy::window::ExitSystems;

use crate::ui::Notice;
use ladder::Ladder;
use records::Records;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Ladder>()
        .init_resource::<Records>()
        .add_systems(Last, report_saves.after(ExitSystems));
}

fn report_saves(
    exits: MessageReader<AppExit>,
    mut ladder: ResMut<Ladder>,
    mut records: ResMut<Records>,
    mut notices: MessageWriter<Notice>,
) {
    let wait = !exits.is_empty();
    notices.write_batch(ladder.0.failures(wait).chain(records.0.failures(wait)));
}

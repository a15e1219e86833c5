//! The computer-only match that plays behind the menus, and previews the selected court and rival.

use bevy::prelude::*;

use crate::game::{Court, MatchMode, Player, Players, Rules, Scoreboard, Snapshot, Start, Style};
use crate::screens::room_status::RoomRequest;
use crate::screens::{Screen, SeedSource, show};
use crate::settings::Settings;
use crate::ui::MenuSystems;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Preview>().add_systems(Update, restart_stale_backdrop.after(MenuSystems));
}

/// The rules and right-hand player that the current page wants in the backdrop. A page that wants a preview
/// must set this in every frame.
#[derive(Resource, Default)]
pub(crate) struct Preview(pub(crate) Option<(Rules, Player)>);

/// Starts a new backdrop match. Without a `preview`, it uses the arcade rules on a random built-in court.
pub(crate) fn start_backdrop(world: &mut World, preview: Option<(Rules, Player)>) {
    let seed = SeedSource::next(world);
    let (rules, right) = preview.unwrap_or_else(|| {
        let courts: Vec<_> = Court::built_in().collect();
        let rules =
            Rules { layout: courts[(seed % courts.len() as u64) as usize], ..Rules::of(Style::Arcade) };
        (world.resource::<Settings>().adjusted(rules), Player::Hard)
    });
    let mut opening = Snapshot::opening(rules, seed);
    opening.shorten_countdown();
    Start::new(opening, MatchMode::Backdrop, [Player::Hard, right]).apply(world);
}

/// A command that leaves the current match and any online room, and shows `screen` over the backdrop.
pub(crate) fn quit_to(screen: Screen) -> impl FnOnce(&mut World) + Send + Sync {
    move |world| {
        world.trigger(RoomRequest::Leave);
        world.flush();
        if *world.resource::<MatchMode>() != MatchMode::Backdrop {
            start_backdrop(world, None);
        }
        show(screen)(world);
    }
}

/// Restarts the backdrop when it has ended, or when its style, court, paddle size or right-hand player
/// differs from the [`Preview`]. This is an exclusive system so that it sees the current [`MatchMode`]: a
/// menu or a peer may have started a real match in this frame.
fn restart_stale_backdrop(world: &mut World) {
    let preview = world.resource_mut::<Preview>().0.take();
    let (rules, players) = (world.resource::<Rules>(), world.resource::<Players>());
    let differs = |(wanted, right): (Rules, Player)| {
        (wanted.style, wanted.layout, wanted.paddle_size, right)
            != (rules.style, rules.layout, rules.paddle_size, players[1])
    };
    let is_stale = preview.is_some_and(differs) || world.resource::<Scoreboard>().winner().is_some();
    if *world.resource::<MatchMode>() == MatchMode::Backdrop && is_stale {
        start_backdrop(world, preview);
    }
}

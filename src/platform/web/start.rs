//! Starts the game in the page's canvas, and opens the link that led there.

use std::process::ExitCode;

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;

use super::host;
use crate::game::{MatchMode, Style, share_code};
use crate::replay::Recordings;
use crate::screens::{offer_court, open_lab};
use crate::settings::{self, SettingsFile};
use crate::storage::folders;
use crate::ui::{Device, Menu, Notice};
use crate::{DesktopPlugins, user_files};

/// Starts the game and returns. The browser then runs each frame.
pub fn run() -> ExitCode {
    let path = folders::settings();
    let (mut settings, problems) = settings::load_or_default(path.as_deref(), Some(Style::Arcade));
    // A page may go fullscreen only in response to the player.
    settings.fullscreen = false;
    let window = Window {
        title: "Pong".into(),
        canvas: Some("#game".into()),
        fit_canvas_to_parent: true,
        // The page chooses which of the browser's shortcuts to block.
        prevent_default_event_handling: false,
        ..default()
    };
    let engine = DefaultPlugins
        .set(WindowPlugin { primary_window: Some(window), ..default() })
        .set(LogPlugin { level: Level::WARN, ..default() });

    let mut app = App::new();
    app.insert_resource(settings.clone()).add_plugins((engine, DesktopPlugins));
    if let Some(path) = path {
        app.insert_resource(SettingsFile::new(path, settings));
    }
    user_files::open(app.world_mut(), Recordings::default(), problems);
    if host::prefers_touch() {
        app.world_mut().resource_mut::<Menu>().page.device = Device::Touch;
    }
    host::on_link(host::callback(receive_link));
    let is_in_menus = |mode: Res<MatchMode>| !mode.info().is_foreground;
    app.add_systems(PreUpdate, open_link.run_if(resource_exists::<Link>).run_if(is_in_menus));
    app.run();
    ExitCode::SUCCESS
}

/// The part of the page's address after `#`, until it has been opened. A link never interrupts a match.
#[derive(Resource)]
struct Link(String);

fn receive_link(world: &mut World, fragment: String) {
    world.insert_resource(Link(fragment));
    if world.resource::<MatchMode>().info().is_foreground {
        world.write_message(Notice::about("link", "The link will open when you leave this match."));
    }
}

/// Opens the lab or a shared court.
fn open_link(world: &mut World) {
    let Some(Link(fragment)) = world.remove_resource() else { return };
    if fragment.eq_ignore_ascii_case("lab") {
        return open_lab(world, default());
    }
    match share_code::read(&fragment) {
        Ok(court) => offer_court(world, court),
        Err(error) => {
            _ = world.write_message(Notice::about("link", format!("Cannot open this link: {error}.")))
        }
    }
}

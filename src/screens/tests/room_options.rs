//! A room's match options are separate from its host's saved settings.

use super::*;
use crate::game::Style;
use crate::online::RoomClient;

/// A game that is hosting a room on loopback, at the room's page.
fn hosting() -> Rig {
    let mut rig = Rig::new();
    rig.choose("Online");
    rig.choose("Host on local network");
    rig.run_until(|rig| {
        // The room opens on another thread.
        std::thread::sleep(Duration::from_millis(3));
        rig.page().heading == "hosting"
    });
    rig.choose("Go to the room");
    rig
}

fn room_rules(rig: &mut Rig) -> Mut<'_, Rules> {
    let online = rig.world_mut().resource_mut::<RoomClient>();
    online.map_unchanged(|online| &mut online.room_host().unwrap().config.rules)
}

fn row_labels(rig: &Rig) -> Vec<String> {
    rig.page().rows.iter().map(|row| row.label.clone()).filter(|label| label != "Back").collect()
}

#[test]
fn changing_every_room_option_leaves_the_settings_alone() {
    let mut rig = hosting();
    let settings = rig.settings().clone();
    rig.choose("Rules");
    for label in row_labels(&rig) {
        rig.choose(&label);
        if label == "Choose court" {
            rig.choose("Cushions");
        }
    }
    let rules = *room_rules(&mut rig);
    assert_ne!(rules.style, settings.style);
    assert_ne!(rules.layout, settings.court);
    assert_ne!(rules.speed, settings.game_speed);
    assert_ne!(rules.paddle_size, settings.paddle_size);
    assert_eq!(*rig.settings(), settings);
}

#[test]
fn the_rules_page_shows_and_keeps_options_that_came_from_the_command_line() {
    let mut rig = hosting();
    *room_rules(&mut rig) = Rules { points: Points::clamped(3), ..Rules::of(Style::Classic) };
    rig.choose("Rules");
    assert!(rig.page().rows.iter().any(|row| row.value == "3"), "{:?}", rig.page().rows);
    rig.choose("Choose court");
    rig.choose("Cushions");
    let rules = *room_rules(&mut rig);
    assert_ne!(rules.layout, default());
    assert_eq!((rules.style, rules.points.get()), (Style::Classic, 3));
}

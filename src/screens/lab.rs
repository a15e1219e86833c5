//! The lab's controls.

use bevy::prelude::*;

use super::{Screen, Screens, leave_for, show};
use crate::game::{Driver, Snapshot, Start};
use crate::lab::{Lab, LabSystems, Load, Stepping, Throttle};
use crate::settings::{SettingsSystems, Value};
use crate::ui::{Layout, Menu, cycled};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Lab, controls).configure_sets(PostUpdate, LabSystems.after(SettingsSystems));
}

const TICK_RATES: &[u16] = &[10, 30, 50, 60, 64, 120, 240, 1000];
const SPEEDS: &[u16] = &[60, 180, 360, 720];

pub(crate) fn open_lab(world: &mut World, lab: Lab) {
    Start::unattended(Snapshot::opening(default(), 0), Driver::Nobody).apply(world);
    world.insert_resource(lab);
    show(Screen::Lab)(world);
}

fn controls(mut menu: ResMut<Menu>, lab: Option<ResMut<Lab>>, mut commands: Commands) {
    let Some(mut lab) = lab else { return };
    menu.open(Layout::Bar, "lab");
    if let Some(step) =
        menu.shortcut(KeyCode::Digit1, 1).choice("[1] Stepping", lab.stepping.name(), lab.stepping.hint())
    {
        lab.stepping = cycled(Stepping::ALL, &lab.stepping, step);
    }
    if let Some(step) =
        menu.shortcut(KeyCode::Digit2, 1).choice("[2] Throttle", lab.throttle.name(), lab.throttle.hint())
    {
        lab.throttle = cycled(Throttle::ALL, &lab.throttle, step);
    }
    let help =
        "Fixed stepping is smooth only at a multiple of the frame rate. Interpolation is smooth at any.";
    if let Some(step) =
        menu.shortcut(KeyCode::Digit3, 1).choice("[3] Steps a second", &lab.tick_rate.label(), help)
    {
        lab.tick_rate.step(step, TICK_RATES);
    }
    let help = "The faster the board, the plainer a stutter is.";
    if let Some(step) = menu.shortcut(KeyCode::Digit4, 1).choice("[4] Speed", &lab.speed.to_string(), help) {
        lab.speed = cycled(SPEEDS, &lab.speed, step);
    }
    if let Some(step) = menu.shortcut(KeyCode::Digit5, 1).choice("[5] Load", lab.load.name(), lab.load.hint())
    {
        lab.load = cycled(Load::ALL, &lab.load, step);
    }
    if menu.back("Back") {
        commands.remove_resource::<Lab>();
        commands.queue(leave_for(Screen::Options));
    }
}

//! The menu of the lab, which demonstrates game loop timing and measures the display.

use std::time::Duration;

use bevy::prelude::*;

use crate::lab::check::{DisplayCheck, DisplayStats, TimingMode, describe_source};
use crate::lab::{Lab, LabSystems, Load, Stepping, Throttle};
use crate::platform::IS_BROWSER;
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::settings::{SettingsSystems, Value};
use crate::ui::{Layout, Menu, cycled};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Lab, lab_menu)
        .add_systems(OnExit(Screen::Lab), close_lab.run_if(not(in_state(Screen::Lab))))
        .configure_sets(PostUpdate, LabSystems.after(SettingsSystems));
}

/// The tick rates on offer, in Hz.
const TICK_RATES: &[u16] = &[10, 30, 50, 60, 64, 120, 240, 1000];
/// How long the Measure button samples each of the two timing modes, not counting their warm-up.
const MEASUREMENT_DURATION: Duration = Duration::from_secs(3);
/// The speeds on offer for the lab's moving board, in world units per second.
const SPEEDS: &[u16] = &[60, 180, 360, 720];

pub(crate) fn open_lab(world: &mut World, lab: Lab) {
    lab.hidden_match().apply(world);
    world.insert_resource(lab);
    show(Screen::Lab)(world);
}

fn close_lab(mut commands: Commands) {
    commands.remove_resource::<Lab>();
    commands.remove_resource::<DisplayCheck>();
}

fn lab_menu(
    mut menu: ResMut<Menu>,
    lab: Option<ResMut<Lab>>,
    check: Option<Res<DisplayCheck>>,
    mut commands: Commands,
) {
    let Some(mut lab) = lab else { return };
    if let Some(check) = check {
        return measurement_page(&mut menu, &check, &mut commands);
    }
    menu.open(Layout::Bar, "lab");
    if let Some(step) =
        menu.shortcut(KeyCode::Digit1, 1).choice("[1] Stepping", lab.stepping.name(), lab.stepping.hint())
    {
        lab.stepping = cycled(Stepping::ALL, &lab.stepping, step);
    }
    // A browser paces frames itself, and does not say when they are shown.
    if !IS_BROWSER
        && let Some(step) =
            menu.shortcut(KeyCode::Digit2, 1).choice("[2] Throttle", lab.throttle.name(), lab.throttle.hint())
    {
        lab.throttle = cycled(Throttle::ALL, &lab.throttle, step);
    }
    let help =
        "Fixed stepping is smooth only at a multiple of the frame rate. Interpolation is smooth at any.";
    if let Some(step) =
        menu.shortcut(KeyCode::Digit3, 1).choice("[3] Tick rate", &lab.tick_rate.label(), help)
    {
        lab.tick_rate.step(step, TICK_RATES);
    }
    let help = "Stutter is easier to see when the board moves faster.";
    if let Some(step) = menu.shortcut(KeyCode::Digit4, 1).choice("[4] Speed", &lab.speed.to_string(), help) {
        lab.speed = cycled(SPEEDS, &lab.speed, step);
    }
    if let Some(step) = menu.shortcut(KeyCode::Digit5, 1).choice("[5] Load", lab.load.name(), lab.load.hint())
    {
        lab.load = cycled(Load::ALL, &lab.load, step);
    }
    let help =
        "Measures lag and missed refreshes on this display, with this game's timing and with stock Bevy's.";
    if !IS_BROWSER && menu.shortcut(KeyCode::Digit6, 1).button("[6] Measure", help) {
        commands.insert_resource(DisplayCheck::new(MEASUREMENT_DURATION));
    }
    if menu.back("Back") {
        // The lab must be gone in this frame, or it would replace the match behind the menus.
        commands.run_system_cached(close_lab);
        commands.queue(quit_to(Screen::Options));
    }
}

/// Shows the progress of a measurement, and then its results.
fn measurement_page(menu: &mut Menu, check: &DisplayCheck, commands: &mut Commands) {
    let leaves = match (check.current_mode(), check.results()) {
        (_, Some(findings)) => {
            list_findings(menu, &findings);
            menu.back("Back")
        }
        // The text stays constant while a mode is measured, because a new layout could miss a refresh.
        (mode, None) => {
            let mode = mode.unwrap_or(TimingMode::Stock);
            let stage = if mode == TimingMode::Ours {
                "1 of 2: this game's timing"
            } else {
                "2 of 2: stock Bevy's timing"
            };
            let help = format!(
                "Measuring {stage}, for {:.0} s. Leave the window in view.",
                check.total_time(mode).as_secs_f32()
            );
            menu.open(Layout::Bar, "measuring");
            menu.button("Stop", &help) | menu.backed_out()
        }
    };
    if leaves {
        commands.remove_resource::<DisplayCheck>();
    }
}

fn list_findings(menu: &mut Menu, findings: &[DisplayStats; 2]) {
    let [stock, ours] = findings;
    let or_unknown = |figure: Option<String>| figure.unwrap_or("unknown".into());
    let age = |finding: &DisplayStats| or_unknown(finding.age_ms.map(|age| format!("{age:.1} ms")));
    menu.open(Layout::Column, "your display");
    menu.tile(
        "Refresh rate",
        or_unknown(ours.refresh_hz.or(stock.refresh_hz).map(|rate| format!("{rate:.2} Hz"))),
    );
    menu.tile("Lag, stock Bevy", age(stock));
    menu.tile("Lag, this game", age(ours));
    menu.line(match stock.missed.zip(ours.missed) {
        Some((stock, ours)) => {
            format!("Missed refreshes: {stock} with stock Bevy, and {ours} with this game.")
        }
        None => {
            format!(
                "Frames per second: {:.1} with stock Bevy, and {:.1} with this game.",
                stock.fps, ours.fps
            )
        }
    });
    menu.line("Lag is the time from reading your input to showing the frame.\n");
    menu.line(describe_source(findings));
}

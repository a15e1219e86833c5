//! The list of recorded matches, with the pages for watching, keeping and deleting a replay.

use std::path::PathBuf;

use bevy::prelude::*;

use super::viewer::watch;
use crate::platform::{add_file_row, add_import_row};
use crate::replay::{Entry, Recordings, Replay};
use crate::screens::confirm::confirm;
use crate::screens::workshop::SaveCourtPrompt;
use crate::screens::{AddScreen, Screen, minutes_and_seconds, quit_to, show};
use crate::session::daily::local_time;
use crate::storage::Disk;
use crate::ui::{Layout, Menu, Notice, capitalised, readable};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<ReplayList>()
        .add_screen(Screen::Replays, list)
        .add_screen(Screen::ReplayDetails, details);
}

const PER_PAGE: usize = 7;

/// The replays found on disk, and the list's current page and selection.
#[derive(Resource, Default)]
struct ReplayList {
    entries: Vec<Entry>,
    page: usize,
    /// The index in `entries` of the selected replay.
    selected: usize,
    is_loading: bool,
    /// A file is being moved between the recent and the kept replays.
    is_moving: bool,
}

/// Shows the list of replays, and loads its entries in the background.
pub(crate) fn open_replays(world: &mut World) {
    if let Some(library) = world.resource::<Recordings>().library.clone()
        && !world.resource::<ReplayList>().is_loading
    {
        world.insert_resource(ReplayList { is_loading: true, ..default() });
        world.resource_mut::<Disk>().run(
            move || library.entries(),
            |world, entries| world.insert_resource(ReplayList { entries, ..default() }),
        );
    }
    quit_to(Screen::Replays)(world);
}

/// Moves the selected replay between the recent replays, which are pruned, and the kept ones, which are not.
fn toggle_kept(world: &mut World) {
    let Some(library) = world.resource::<Recordings>().library.clone() else { return };
    let mut replays = world.resource_mut::<ReplayList>();
    let Some(entry) = replays.entries.get(replays.selected).filter(|_| !replays.is_moving) else { return };
    let from = entry.path.clone();
    let kept = !entry.kept;
    replays.is_moving = true;
    world.resource_mut::<Disk>().run(
        move || (library.set_kept(&from, kept), from),
        move |world, (moved, from): (_, PathBuf)| {
            let mut replays = world.resource_mut::<ReplayList>();
            replays.is_moving = false;
            match moved {
                Ok(path) => {
                    if let Some(entry) = replays.entries.iter_mut().find(|entry| entry.path == from) {
                        entry.path = path;
                        entry.kept = kept;
                    }
                }
                Err(error) => {
                    world.write_message(Notice::problem(format!("Cannot move {}: {error}", from.display())));
                }
            }
        },
    );
}

/// A command that asks whether to delete the selected replay.
fn ask_to_delete(entry: &Entry) -> impl FnOnce(&mut World) + use<> {
    let name = entry
        .replay
        .as_ref()
        .map_or_else(|_| file_name(entry), |replay| format!("{}, {}", players(replay), date(replay)));
    confirm("delete replay?", format!("{name}\nThis cannot be undone."), "Delete", delete_selected)
}

/// Removes the selected replay from the list at once, and puts it back if its file cannot be deleted.
fn delete_selected(world: &mut World) {
    let mut replays = world.resource_mut::<ReplayList>();
    let index = replays.selected;
    let entry = replays.entries.remove(index);
    replays.page = replays.page.min(replays.entries.len().saturating_sub(1) / PER_PAGE);
    let path = entry.path.clone();
    world.resource_mut::<Disk>().run(
        move || crate::storage::remove_file(path),
        move |world, deleted| {
            if let Err(error) = deleted {
                world.write_message(Notice::problem(format!(
                    "Cannot delete {}: {error}",
                    entry.path.display()
                )));
                let entries = &mut world.resource_mut::<ReplayList>().entries;
                entries.insert(index.min(entries.len()), entry);
            }
        },
    );
    show(Screen::Replays)(world);
}

fn date(replay: &Replay) -> String {
    local_time(replay.header.began).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The entry's file name, shortened and without control characters, for display.
fn file_name(entry: &Entry) -> String {
    let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
    format!("{:.36}", name.replace(char::is_control, " "))
}

fn players(replay: &Replay) -> String {
    replay.header.names.each_ref().map(|name| capitalised(name)).join(" vs ")
}

fn score(replay: &Replay) -> String {
    replay.last().game.score.map(|points| points.to_string()).join(" - ")
}

/// Describes a replay's rules, court and length, and says if it is incomplete or kept.
fn describe(entry: &Entry, replay: &Replay) -> String {
    let last = replay.last();
    let ending = match last.game.winner() {
        _ if !replay.is_complete() => " The file is incomplete.",
        None => " The match was not finished.",
        Some(_) => "",
    };
    let kept = if entry.kept { " Kept." } else { "" };
    format!(
        "{} rules, {} court, {}.{ending}{kept}",
        capitalised(last.rules.style.name()),
        readable(last.rules.layout.name()),
        minutes_and_seconds(last.game.seconds)
    )
}

fn list(mut menu: ResMut<Menu>, mut replays: ResMut<ReplayList>, mut commands: Commands) {
    menu.open(Layout::Column, "replays");
    if replays.is_loading {
        menu.line("Loading...");
    } else if replays.entries.is_empty() {
        menu.line("No replays yet. Your latest matches will appear here.");
    }
    let pages = replays.entries.len().div_ceil(PER_PAGE);
    if pages > 1
        && let Some(step) = menu.choice("Page", &format!("{} of {pages}", replays.page + 1), "")
    {
        replays.page = (replays.page as i32 + step).rem_euclid(pages as i32) as usize;
    }
    let ReplayList { entries, page, selected, .. } = &mut *replays;
    for (index, entry) in entries.iter().enumerate().skip(*page * PER_PAGE).take(PER_PAGE) {
        let (label, value, help) = match &entry.replay {
            Ok(replay) => {
                let label = format!(
                    "{}    {:.20}{}",
                    date(replay),
                    players(replay),
                    if entry.kept { "  (kept)" } else { "" }
                );
                (label, format!("{:.9}", score(replay)), describe(entry, replay))
            }
            Err(error) => {
                (file_name(entry), "Unreadable".into(), format!("This file cannot be played: {error}."))
            }
        };
        if menu.entry(&label, &value, &help) {
            *selected = index;
            menu.remember_focus();
            match entry.replay {
                Ok(_) => commands.queue(show(Screen::ReplayDetails)),
                Err(_) => commands.queue(ask_to_delete(entry)),
            }
        }
    }
    add_import_row(&mut menu, |world, replay| watch(world, replay, Screen::Replays, false));
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

fn details(
    mut menu: ResMut<Menu>,
    replays: Res<ReplayList>,
    mut save_prompt: SaveCourtPrompt,
    mut commands: Commands,
) {
    let Some(entry) = replays.entries.get(replays.selected) else { return };
    let Ok(replay) = &entry.replay else { return };
    menu.open(Layout::Column, "replay");
    menu.score(replay.last().game.score, &replay.header.names);
    menu.line(date(replay));
    menu.line(describe(entry, replay));
    for (label, loop_best_point) in [("Watch", false), ("Watch best point", true)] {
        if menu.button(label, "") {
            let replay = replay.clone();
            commands.queue(move |world: &mut World| watch(world, replay, Screen::Replays, loop_best_point));
        }
    }
    save_prompt.offer(&mut menu, replay.last().rules.layout);
    let (label, help) = match entry.kept {
        false => ("Keep", "Old replays are deleted to make room for new ones. Keep this one for good."),
        true => ("Stop keeping", "It will be deleted when newer replays need the room."),
    };
    if menu.button(label, help) {
        commands.queue(toggle_kept);
    }
    add_file_row(&mut menu, &entry.path, &mut commands);
    if menu.destructive("Delete", "") {
        commands.queue(ask_to_delete(entry));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Replays));
    }
}

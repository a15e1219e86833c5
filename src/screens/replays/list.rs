//! The list of recorded matches, and what can be done with one.

use std::path::PathBuf;

use bevy::prelude::*;

use super::open_folder::offer_folder;
use super::viewer::watch;
use crate::replay::{Entry, Recordings, Replay};
use crate::screens::workshop::Keeper;
use crate::screens::{Screen, Screens, leave_for, minutes_and_seconds, show};
use crate::session::daily::local_time;
use crate::storage::Disk;
use crate::ui::{Layout, Menu, Notice, capitalised, readable};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Shelf>()
        .add_screen(Screen::Replays, list)
        .add_screen(Screen::Replay, chosen)
        .add_screen(Screen::Delete, delete);
}

const PER_PAGE: usize = 7;

#[derive(Resource, Default)]
struct Shelf {
    entries: Vec<Entry>,
    page: usize,
    chosen: usize,
    is_loading: bool,
    /// A file is being moved between the recent and the kept replays.
    is_moving: bool,
}

pub(crate) fn open_replays(world: &mut World) {
    if let Some(library) = world.resource::<Recordings>().library.clone()
        && !world.resource::<Shelf>().is_loading
    {
        world.insert_resource(Shelf { is_loading: true, ..default() });
        world.resource_mut::<Disk>().run(
            move || library.entries(),
            |world, entries| world.insert_resource(Shelf { entries, ..default() }),
        );
    }
    leave_for(Screen::Replays)(world);
}

/// Keeps the chosen replay, or stops keeping it.
fn toggle_kept(world: &mut World) {
    let Some(library) = world.resource::<Recordings>().library.clone() else { return };
    let mut shelf = world.resource_mut::<Shelf>();
    let Some(entry) = shelf.entries.get(shelf.chosen).filter(|_| !shelf.is_moving) else { return };
    let from = entry.path.clone();
    let kept = !entry.kept;
    shelf.is_moving = true;
    world.resource_mut::<Disk>().run(
        move || (library.set_kept(&from, kept), from),
        move |world, (moved, from): (_, PathBuf)| {
            let mut shelf = world.resource_mut::<Shelf>();
            shelf.is_moving = false;
            match moved {
                Ok(path) => {
                    if let Some(entry) = shelf.entries.iter_mut().find(|entry| entry.path == from) {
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

/// Takes the chosen replay off the list at once, and puts it back if its file cannot be deleted.
fn delete_chosen(shelf: &mut Shelf, disk: &mut Disk) {
    let entry = shelf.entries.remove(shelf.chosen);
    shelf.page = shelf.page.min(shelf.entries.len().saturating_sub(1) / PER_PAGE);
    let path = entry.path.clone();
    disk.run(
        move || std::fs::remove_file(path),
        move |world, deleted| {
            if let Err(error) = deleted {
                world.write_message(Notice::problem(format!(
                    "Cannot delete {}: {error}",
                    entry.path.display()
                )));
                world.resource_mut::<Shelf>().entries.push(entry);
            }
        },
    );
}

fn date(replay: &Replay) -> String {
    local_time(replay.header.began).strftime("%Y-%m-%d %H:%M").to_string()
}

fn file_name(entry: &Entry) -> String {
    let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
    format!("{:.36}", name.replace(char::is_control, " "))
}

fn players(replay: &Replay) -> String {
    replay.header.names.each_ref().map(|name| capitalised(name)).join(" v ")
}

fn score(replay: &Replay) -> String {
    replay.last().game.score.map(|points| points.to_string()).join(" - ")
}

fn remarks(entry: &Entry, replay: &Replay) -> String {
    let last = replay.last();
    let ending = match last.game.winner() {
        _ if !replay.is_complete() => " The file was cut short.",
        None => " Left unfinished.",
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

fn list(mut menu: ResMut<Menu>, mut shelf: ResMut<Shelf>, mut commands: Commands) {
    menu.open(Layout::Column, "replays");
    if shelf.is_loading {
        menu.line("Loading...");
    } else if shelf.entries.is_empty() {
        menu.line("None yet. The latest 50 matches that you play appear here.");
    }
    let pages = shelf.entries.len().div_ceil(PER_PAGE);
    if pages > 1
        && let Some(step) = menu.choice("Page", &format!("{} of {pages}", shelf.page + 1), "")
    {
        shelf.page = (shelf.page as i32 + step).rem_euclid(pages as i32) as usize;
    }
    let Shelf { entries, page, chosen, .. } = &mut *shelf;
    for (index, entry) in entries.iter().enumerate().skip(*page * PER_PAGE).take(PER_PAGE) {
        let (label, value, help, screen) = match &entry.replay {
            Ok(replay) => {
                let label = format!(
                    "{}    {:.20}{}",
                    date(replay),
                    players(replay),
                    if entry.kept { "  (kept)" } else { "" }
                );
                (label, format!("{:.9}", score(replay)), remarks(entry, replay), Screen::Replay)
            }
            Err(error) => (
                file_name(entry),
                "Unreadable".into(),
                format!("This file cannot be played: {error}."),
                Screen::Delete,
            ),
        };
        if menu.entry(&label, &value, &help) {
            *chosen = index;
            menu.remember_focus();
            commands.queue(show(screen));
        }
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
}

fn chosen(mut menu: ResMut<Menu>, shelf: Res<Shelf>, mut keeper: Keeper, mut commands: Commands) {
    let Some(entry) = shelf.entries.get(shelf.chosen) else { return };
    let Ok(replay) = &entry.replay else { return };
    menu.open(Layout::Column, "replay");
    menu.page.figure = score(replay);
    menu.line(format!("{}, {}", players(replay), date(replay)));
    menu.line(remarks(entry, replay));
    for (label, only_best) in [("Watch", false), ("Best point", true)] {
        if menu.button(label, "") {
            let replay = replay.clone();
            commands.queue(move |world: &mut World| watch(world, replay, Screen::Replays, only_best));
        }
    }
    keeper.offer(&mut menu, replay.last().rules.layout);
    let (label, help) = match entry.kept {
        false => ("Keep", "A kept match is never removed to make room for a new one."),
        true => {
            ("Stop keeping", "It goes back among the latest 50, and is removed once it is older than those.")
        }
    };
    if menu.button(label, help) {
        commands.queue(toggle_kept);
    }
    offer_folder(&mut menu, &entry.path, &mut commands);
    if menu.link("Delete", "") {
        commands.queue(show(Screen::Delete));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Replays));
    }
}

fn delete(mut menu: ResMut<Menu>, mut shelf: ResMut<Shelf>, mut disk: ResMut<Disk>, mut commands: Commands) {
    let Some(entry) = shelf.entries.get(shelf.chosen) else { return };
    menu.open(Layout::Column, "delete");
    menu.line(
        entry
            .replay
            .as_ref()
            .map_or_else(|_| file_name(entry), |replay| format!("{}, {}", players(replay), date(replay))),
    );
    menu.line("This cannot be undone.");
    if menu.back("Cancel") {
        commands.queue(show(if entry.replay.is_ok() { Screen::Replay } else { Screen::Replays }));
    }
    if menu.button("Delete", "") {
        delete_chosen(&mut shelf, &mut disk);
        commands.queue(show(Screen::Replays));
    }
}

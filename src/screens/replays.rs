//! The list of recorded matches, and what can be done with one.

use bevy::prelude::*;

use super::handing::offer_folder;
use super::watching::watch;
use super::workshop::Keeper;
use super::{Screen, Screens, leave_for, minutes_and_seconds, show};
use crate::replay::{Entry, Recordings, Replay};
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
}

pub(super) fn open_replays(world: &mut World) {
    let entries = world.resource::<Recordings>().library.as_ref().map(|library| library.entries());
    world.insert_resource(Shelf { entries: entries.unwrap_or_default(), ..default() });
    leave_for(Screen::Replays)(world);
}

pub(super) fn began(replay: &Replay) -> jiff::Zoned {
    jiff::Timestamp::from_second(replay.header.began)
        .unwrap_or_default()
        .to_zoned(jiff::tz::TimeZone::system())
}

fn date(replay: &Replay) -> String {
    began(replay).strftime("%Y-%m-%d %H:%M").to_string()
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
    if shelf.entries.is_empty() {
        menu.line("None yet. The latest 50 matches that you play appear here.");
    }
    let pages = shelf.entries.len().div_ceil(PER_PAGE);
    if pages > 1
        && let Some(step) = menu.choice("Page", &format!("{} of {pages}", shelf.page + 1), "")
    {
        shelf.page = (shelf.page as i32 + step).rem_euclid(pages as i32) as usize;
    }
    let Shelf { entries, page, chosen } = &mut *shelf;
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

fn chosen(
    mut menu: ResMut<Menu>,
    mut shelf: ResMut<Shelf>,
    recordings: Res<Recordings>,
    mut keeper: Keeper,
    mut commands: Commands,
) {
    let Shelf { entries, chosen, .. } = &mut *shelf;
    let Some(entry) = entries.get_mut(*chosen) else { return };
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
    if menu.button(label, help)
        && let Some(Err(error)) =
            recordings.library.as_ref().map(|library| library.set_kept(entry, !entry.kept))
    {
        commands.write_message(Notice::problem(format!("Cannot move {}: {error}", entry.path.display())));
    }
    offer_folder(&mut menu, &entry.path, &mut commands);
    if menu.link("Delete", "") {
        commands.queue(show(Screen::Delete));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Replays));
    }
}

fn delete(mut menu: ResMut<Menu>, mut shelf: ResMut<Shelf>, mut commands: Commands) {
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
        match std::fs::remove_file(&entry.path) {
            Ok(()) => {
                let Shelf { entries, page, chosen } = &mut *shelf;
                entries.remove(*chosen);
                *page = (*page).min(entries.len().saturating_sub(1) / PER_PAGE);
            }
            Err(error) => {
                _ = commands.write_message(Notice::problem(format!(
                    "Cannot delete {}: {error}",
                    entry.path.display()
                )))
            }
        }
        commands.queue(show(Screen::Replays));
    }
}

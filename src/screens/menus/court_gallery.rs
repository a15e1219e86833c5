//! The grid of thumbnails from which every menu chooses a court.

use bevy::prelude::*;

use crate::content::Catalogue;
use crate::game::Court;
use crate::screens::{AddScreen, Screen, show};
use crate::ui::{GALLERY_COLUMNS, Layout, Menu, Theme, capitalised, readable};
use crate::view::thumbnail;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::ChooseCourt, gallery);
}

const PER_PAGE: usize = 3 * GALLERY_COLUMNS;

#[derive(Resource)]
struct Gallery {
    /// The index in the catalogue of the court that had been chosen before.
    current: usize,
    page: usize,
    choose: fn(&mut World, Court),
    came_from: Screen,
}

/// The court's name, formatted for display.
pub(crate) fn court_title(court: &Court) -> String {
    // By itself, "Open" reads as a button.
    if court.name() == Court::default().name() {
        "Open court".into()
    } else {
        capitalised(&readable(court.name()))
    }
}

/// Adds a row that shows the name of `court` and opens the gallery. The player's choice goes to `choose`.
pub(crate) fn add_court_row(
    menu: &mut Menu,
    court: Court,
    choose: fn(&mut World, Court),
    commands: &mut Commands,
) {
    if !menu.entry(
        "Choose court",
        &format!("{:.16}", court_title(&court)),
        "See pictures of all the courts, and pick one.",
    ) {
        return;
    }
    menu.remember_focus();
    commands.queue(move |world: &mut World| {
        let mut courts = world.resource::<Catalogue>().courts();
        let current = courts.position(|(_, other)| other.name() == court.name()).unwrap_or(0);
        drop(courts);
        let came_from = **world.resource::<State<Screen>>();
        world.insert_resource(Gallery { current, page: current / PER_PAGE, choose, came_from });
        show(Screen::ChooseCourt)(world);
    });
}

fn gallery(
    catalogue: Res<Catalogue>,
    theme: Res<Theme>,
    mut gallery: ResMut<Gallery>,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let pages = catalogue.courts().count().div_ceil(PER_PAGE).max(1);
    let page = gallery.page.min(pages - 1);
    let courts =
        Vec::from_iter(catalogue.courts().skip(page * PER_PAGE).take(PER_PAGE).map(|(_, court)| court));
    menu.open_at(Layout::Gallery { pictures: courts.len() }, "choose a court", gallery.current % PER_PAGE);
    let Gallery { choose, came_from, .. } = *gallery;
    for court in courts {
        if menu.picture_button(&format!("{:.18}", court_title(&court)), thumbnail(&court, &theme), "") {
            commands.queue(move |world: &mut World| choose(world, court));
            commands.queue(show(came_from));
        }
    }
    if pages > 1
        && let Some(step) = menu.choice("Page", &format!("{} of {pages}", page + 1), "")
    {
        gallery.page = (page as i32 + step).rem_euclid(pages as i32) as usize;
    }
    if menu.back("Back") {
        commands.queue(show(came_from));
    }
}

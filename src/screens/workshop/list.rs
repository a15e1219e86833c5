//! The workshop's court list, and the page that asks about an unsaved draft.

use bevy::prelude::*;

use super::actions::{
    Busy, CourtActions, SHARE_HELP, SHARE_LABEL, SelectedCourt, busy_notice, copy_share_code,
    paste_share_code,
};
use super::naming::{Subject, ask_for_name};
use crate::content::Catalogue;
use crate::game::{Court, Player, Rules};
use crate::screens::confirm::confirm;
use crate::screens::menus::backdrop::Preview;
use crate::screens::menus::court_gallery::{add_court_row, court_title};
use crate::screens::screen::{AddScreen, Screen, show};
use crate::ui::{Layout, Menu};
use crate::workshop::{Backups, Draft, recover_drafts, switch_draft};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SelectedCourt>()
        .init_resource::<Busy>()
        .add_systems(OnEnter(Screen::Workshop), recover_drafts)
        .add_screen(Screen::Workshop, list)
        .add_screen(Screen::UnsavedCourt, unsaved);
}

/// The court to open in the editor once the current draft has been saved or discarded.
#[derive(Resource)]
struct PendingEdit {
    /// `None` for a new, empty court.
    court: Option<Court>,
    /// True to edit the court's own file, false to edit a copy.
    has_file: bool,
}

/// Replaces the draft with the [`PendingEdit`] court, and opens the editor.
fn open_pending(world: &mut World) {
    if world.resource::<Busy>().0 {
        world.write_message(busy_notice());
    } else if let Some(PendingEdit { court, has_file }) = world.remove_resource() {
        let catalogue = world.resource::<Catalogue>();
        // Look the court up again, because the previous draft may just have been saved to its file.
        let latest = |court: Court| catalogue.find(court.name()).and_then(Result::ok).unwrap_or(court);
        let court = court.map_or(Court::default().named("my court"), latest);
        let court = if has_file { court } else { court.named(&catalogue.free_name(court.name(), None)) };
        world.insert_resource(Draft::new(court, has_file));
        show(Screen::Editor)(world);
    }
}

/// Opens the pending court, unless the player cancelled while the previous draft was being saved.
fn open_pending_unless_cancelled(world: &mut World) {
    if **world.resource::<State<Screen>>() == Screen::UnsavedCourt {
        open_pending(world);
    }
}

fn next_draft(world: &mut World) {
    if !world.resource::<Busy>().0 {
        switch_draft(world);
    }
}

/// A command that opens `court`, or a new court for `None`. It first asks about any unsaved draft.
fn edit(court: Option<Court>, has_file: bool) -> impl FnOnce(&mut World) {
    move |world| {
        world.insert_resource(PendingEdit { court, has_file });
        match world.get_resource::<Draft>().is_some_and(Draft::is_unsaved) {
            true => show(Screen::UnsavedCourt)(world),
            false => open_pending(world),
        }
    }
}

fn list(
    draft: Option<Res<Draft>>,
    backups: Res<Backups>,
    mut actions: CourtActions,
    mut menu: ResMut<Menu>,
    mut preview: ResMut<Preview>,
    mut commands: Commands,
) {
    menu.open(Layout::Side, "workshop");
    let courts = || actions.catalogue.courts().map(|(_, court)| court);
    let court = courts()
        .find(|court| court.name() == actions.selected.0.name())
        .or(courts().next())
        .unwrap_or_default();
    let mut previewed = court;
    if let Some(draft) = draft.filter(|draft| draft.is_unsaved()) {
        previewed = if menu.next_has_focus() { draft.court() } else { court };
        if menu.entry(
            "Continue editing",
            &format!("{:.12}", court_title(&draft.court())),
            "Go back to the court that you were editing. It is not saved yet.",
        ) {
            commands.queue(show(Screen::Editor));
        }
        if backups.other_drafts() > 0 {
            previewed = if menu.next_has_focus() { draft.court() } else { previewed };
            let help = format!("You have {} unsaved drafts. Show the next one.", backups.other_drafts() + 1);
            if menu.button("Next draft", &help) {
                commands.queue(next_draft);
            }
        }
    } else if backups.other_drafts() > 0 {
        commands.queue(next_draft);
    }
    if menu.button("New court", "Make a court, starting from an empty one.") {
        commands.queue(edit(None, false));
    }
    add_court_row(
        &mut menu,
        court,
        |world, court| world.resource_mut::<SelectedCourt>().0 = court,
        &mut commands,
    );
    if menu.button("Play", "Set up a quick match on this court.") {
        actions.settings.court = court;
        commands.queue(show(Screen::QuickMatch));
    }
    let is_own = actions.catalogue.path_of(court.name()).is_some();
    let own = |menu: &mut Menu, label, help| {
        menu.button_if(
            is_own,
            label,
            if is_own { help } else { "Built-in courts cannot be changed. Use Edit a copy." },
        )
    };
    if own(&mut menu, "Edit", "Change this court.") {
        commands.queue(edit(Some(court), true));
    }
    if menu.button("Edit a copy", "Start a new court from this one.") {
        commands.queue(edit(Some(court), false));
    }
    if menu.button(SHARE_LABEL, SHARE_HELP) | menu.press.is_command('c') {
        commands.queue(copy_share_code(&court));
    }
    if menu.button("Paste share code", "Add a court from a share code or a link on your clipboard.")
        | menu.press.is_command('v')
    {
        commands.queue(paste_share_code());
    }
    if own(&mut menu, "Rename", "") {
        menu.remember_focus();
        commands.queue(ask_for_name(Subject::Court(court)));
    }
    if own(&mut menu, "Delete", "") {
        let delete = move |world: &mut World| {
            world
                .commands()
                .run_system_cached_with(|In(court), mut actions: CourtActions| actions.delete(court), court);
            show(Screen::Workshop)(world);
        };
        commands.queue(confirm(
            "delete court?",
            format!("{}\nThis cannot be undone.", court_title(&court)),
            "Delete",
            delete,
        ));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
    preview.0 = Some((Rules { layout: previewed, ..actions.settings.rules() }, Player::Hard));
}

fn unsaved(draft: Res<Draft>, mut actions: CourtActions, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Column, "save changes?");
    menu.line(format!("{} has unsaved changes.", court_title(&draft.court())));
    if menu.button("Save", "") {
        actions.save(&draft, open_pending_unless_cancelled);
    }
    if menu.destructive("Discard", "Your changes will be lost.") {
        commands.queue(open_pending);
    }
    if menu.back("Cancel") {
        commands.queue(show(Screen::Workshop));
    }
}

//! The workshop's court list, and the pages that confirm discarding a draft or deleting a court.

use bevy::prelude::*;

use super::actions::{
    Busy, CourtActions, SelectedCourt, busy_notice, copy_share_code, paste_share_code, title,
};
use super::naming::{Subject, ask_for_name};
use crate::content::Catalogue;
use crate::game::{Court, Player, Rules};
use crate::screens::menus::backdrop::Preview;
use crate::screens::screen::{AddScreen, Screen, show};
use crate::ui::{Layout, Menu, cycled};
use crate::workshop::{Backups, Draft, recover_drafts, switch_draft};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<SelectedCourt>()
        .init_resource::<Busy>()
        .add_systems(OnEnter(Screen::Workshop), recover_drafts)
        .add_screen(Screen::Workshop, list)
        .add_screen(Screen::UnsavedCourt, unsaved)
        .add_screen(Screen::DeleteCourt, delete);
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
            "Continue",
            &format!("{:.16}", title(&draft.court())),
            "Your draft, as you left it. It is not saved yet.",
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
    if menu.button("New court", "Draw one on an empty floor, and play it at once.") {
        commands.queue(edit(None, false));
    }
    if let Some(step) =
        menu.choice("Court", &format!("{:.16}", title(&court)), "The court that the rows below are for.")
    {
        let courts = Vec::from_iter(actions.catalogue.courts().map(|(_, court)| court));
        actions.selected.0 = cycled(&courts, &court, step);
    }
    if menu.button("Play", "Set up a quick match on this court.") {
        actions.settings.court = court;
        commands.queue(show(Screen::QuickMatch));
    }
    let is_own = actions.catalogue.path_of(court.name()).is_some();
    let own = |menu: &mut Menu, label, help| {
        menu.button_if(
            is_own,
            label,
            if is_own { help } else { "A built-in court stays as it is. Edit a copy of it." },
        )
    };
    if own(&mut menu, "Edit", "Change this court.") {
        commands.queue(edit(Some(court), true));
    }
    if menu.button("Edit a copy", "Start a new court from this one.") {
        commands.queue(edit(Some(court), false));
    }
    if menu.button("Share", "Copy this court as one line of text, to send to a friend.")
        | menu.press.is_command('c')
    {
        commands.queue(copy_share_code(&court));
    }
    if menu.button("Paste", "Keep a court whose line a friend has sent you. Copy the line first.")
        | menu.press.is_command('v')
    {
        commands.queue(paste_share_code());
    }
    if own(&mut menu, "Rename", "") {
        menu.remember_focus();
        commands.queue(ask_for_name(Subject::Court(court)));
    }
    if own(&mut menu, "Delete", "") {
        commands.queue(show(Screen::DeleteCourt));
    }
    if menu.back("Back") {
        commands.queue(show(Screen::Title));
    }
    preview.0 = Some((Rules { layout: previewed, ..actions.settings.rules() }, Player::Hard));
}

fn unsaved(draft: Res<Draft>, mut actions: CourtActions, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Column, "not saved");
    menu.line(format!("You have a draft, {}, with changes that are not saved.", title(&draft.court())));
    if menu.button("Save it", "Then go on.") {
        actions.save(&draft, open_pending_unless_cancelled);
    }
    if menu.button("Discard it", "Lose those changes, and go on.") {
        commands.queue(open_pending);
    }
    if menu.back("Cancel") {
        commands.queue(show(Screen::Workshop));
    }
}

fn delete(mut actions: CourtActions, mut menu: ResMut<Menu>, mut commands: Commands) {
    let court = actions.selected.0;
    menu.open(Layout::Column, "delete");
    menu.line(title(&court));
    menu.line("This cannot be undone.");
    let (cancels, deletes) = (menu.back("Cancel"), menu.button("Delete", ""));
    if deletes {
        actions.delete(court);
    }
    if cancels || deletes {
        commands.queue(show(Screen::Workshop));
    }
}

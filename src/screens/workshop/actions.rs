//! Saves, renames, deletes, shares and imports courts, and reports each result to the player.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::content::Catalogue;
use crate::game::{Court, share_code};
use crate::platform::{IS_BROWSER, clipboard, page_address};
use crate::screens::menus::court_gallery::court_title;
use crate::settings::Settings;
use crate::storage::Disk;
use crate::ui::{Menu, Notice};
use crate::workshop::Draft;

/// The court selected in the workshop's list.
#[derive(Resource, Default)]
pub(super) struct SelectedCourt(pub(super) Court);

/// True while a background job changes the courts folder. Meanwhile no other change may start, and the draft
/// may not be replaced.
#[derive(Resource, Default)]
pub(super) struct Busy(pub(super) bool);

pub(super) fn busy_notice() -> Notice {
    Notice::about("workshop", "Still saving the last change. Try again in a moment.")
}

/// Starts changes to the player's court files, which run in the background.
#[derive(SystemParam)]
pub(super) struct CourtActions<'w> {
    pub(super) catalogue: Res<'w, Catalogue>,
    pub(super) selected: ResMut<'w, SelectedCourt>,
    pub(super) settings: ResMut<'w, Settings>,
    busy: ResMut<'w, Busy>,
    disk: ResMut<'w, Disk>,
    notices: MessageWriter<'w, Notice>,
}

impl CourtActions<'_> {
    /// Shows the player why an action was rejected.
    pub(super) fn show_error(&mut self, reason: impl Into<String>) {
        self.notices.write(Notice::about("workshop", reason));
    }

    /// Runs `change` on the courts folder in the background, and shows its error or the message from `then`.
    fn change_folder<T: Send + 'static>(
        &mut self,
        change: impl FnOnce(&mut Catalogue) -> Result<T, String> + Send + 'static,
        then: impl FnOnce(&mut World, T) -> String + Send + 'static,
    ) {
        if std::mem::replace(&mut self.busy.0, true) {
            self.notices.write(busy_notice());
            return;
        }
        let folder = self.catalogue.folder.clone();
        let job = move || {
            let mut catalogue = Catalogue::scan(folder);
            (change(&mut catalogue), catalogue)
        };
        self.disk.run(job, |world, (outcome, catalogue)| {
            world.resource_mut::<Busy>().0 = false;
            world.resource_mut::<Catalogue>().take_courts(catalogue);
            let message = outcome.map_or_else(|problem| problem, |value| then(world, value));
            world.write_message(Notice::about("workshop", message));
        });
    }

    /// Saves the draft in the background, and calls `then` if the save succeeds.
    pub(super) fn save(&mut self, draft: &Draft, then: fn(&mut World)) {
        let edited = draft.court();
        let on_disk = draft.on_disk();
        let save = move |catalogue: &mut Catalogue| {
            let saved = match on_disk {
                Some(old) => catalogue.replace(old, edited),
                None => catalogue.add(edited),
            };
            saved.map_err(|problem| {
                format!("{problem}. Your draft is still open, and you can copy its share code.")
            })
        };
        self.change_folder(save, move |world, court| {
            world.resource_mut::<Draft>().saved_as(court);
            update_selection(world, court.name(), court);
            then(world);
            let old = court_title(&edited);
            let new = court_title(&court);
            if on_disk.is_some() && old != new {
                format!("{old} has changed since you opened it, so your version was saved as {new}.")
            } else {
                format!("Saved {new}. You can now choose it for any match.")
            }
        });
    }

    /// Renames the file of `court`, and the current draft if it was opened from that file.
    pub(super) fn rename(&mut self, court: Court, name: String) {
        let rename = move |catalogue: &mut Catalogue| catalogue.rename(court.name(), &name).map(|()| name);
        self.change_folder(rename, move |world, name| {
            if let Some(mut draft) = draft_opened_from(world, &court) {
                draft.rename(&name);
            }
            let renamed = world.resource::<Catalogue>().find(&name).and_then(Result::ok).unwrap_or_default();
            update_selection(world, court.name(), renamed);
            format!("Renamed {} to {}.", court_title(&court), court_title(&renamed))
        });
    }

    /// Deletes the file of `court`. A draft opened from that file will be saved as a new court.
    pub(super) fn delete(&mut self, court: Court) {
        let delete = move |catalogue: &mut Catalogue| catalogue.delete(court.name());
        self.change_folder(delete, move |world, ()| {
            if let Some(mut draft) = draft_opened_from(world, &court) {
                draft.has_file = false;
            }
            update_selection(world, court.name(), default());
            format!("Deleted {}.", court_title(&court))
        });
    }

    /// Adds someone else's court to the player's folder, unless they already have it under any name.
    fn keep(&mut self, court: Court) {
        let keep = move |catalogue: &mut Catalogue| match catalogue.same_as(&court) {
            Some(own) => Ok((own, "You already have this court. It is called")),
            None => catalogue.add(court).map(|kept| (kept, "Added the court")),
        };
        self.change_folder(keep, |world, (kept, message)| {
            world.resource_mut::<SelectedCourt>().0 = kept;
            format!("{message} {}.", court_title(&kept))
        });
    }
}

/// The current draft, if it was opened from the file of `court`.
fn draft_opened_from<'w>(world: &'w mut World, court: &Court) -> Option<Mut<'w, Draft>> {
    world.get_resource_mut::<Draft>().filter(|draft| draft.has_file && draft.court().name() == court.name())
}

/// Selects `court` in the list, after it replaced the court named `old`. If the settings chose `old` for
/// matches, they now choose `court`.
fn update_selection(world: &mut World, old: &str, court: Court) {
    world.resource_mut::<SelectedCourt>().0 = court;
    let mut settings = world.resource_mut::<Settings>();
    if settings.court.name() == old {
        settings.court = court;
    }
}

/// The label and the help text of the button that runs [`copy_share_code`].
pub(super) const SHARE_LABEL: &str = if IS_BROWSER { "Copy link" } else { "Copy share code" };
pub(super) const SHARE_HELP: &str = if IS_BROWSER {
    "Copy a link to this court, to send to a friend."
} else {
    "Copy a share code for this court, to send to a friend."
};

/// A command that copies the share code of `court`. In a browser, it copies a link that holds the code.
pub(super) fn copy_share_code(court: &Court) -> impl FnOnce(&mut World) + use<> {
    let (code, title) = (share_code::write(court), court_title(court));
    let (text, confirmation) = match page_address() {
        Some(page) => {
            (format!("{page}#{code}"), format!("Copied a link to {title}. A friend can open it to play."))
        }
        None => {
            (code, format!("Copied the share code of {title}. A friend can paste it into their Workshop."))
        }
    };
    clipboard::copy(text, confirmation)
}

/// A command that imports the court whose share code is on the clipboard.
pub(super) fn paste_share_code() -> impl FnOnce(&mut World) {
    fn keep_pasted(In(text): In<String>, mut actions: CourtActions) {
        match share_code::read(&text) {
            Ok(court) => actions.keep(court),
            Err(error) => actions.show_error(format!("Cannot paste: {error}.")),
        }
    }
    clipboard::paste(|world, text| world.commands().run_system_cached_with(keep_pasted, text))
}

/// Adds a "Save court" button to a page, to save a court from a replay, an online host or the command line.
#[derive(SystemParam)]
pub(crate) struct SaveCourtPrompt<'w, 's> {
    catalogue: Res<'w, Catalogue>,
    /// The court last offered. After it is saved its row stays, disabled, so that the focus does not land on
    /// a different row.
    offered: Local<'s, Option<Court>>,
    commands: Commands<'w, 's>,
}

impl SaveCourtPrompt<'_, '_> {
    /// Adds the button, unless the player already has `court`.
    pub(crate) fn offer(&mut self, menu: &mut Menu, court: Court) {
        if self.catalogue.same_as(&court).is_none() {
            *self.offered = Some(court);
            if menu.button("Save court", &format!("Add {} to your own courts.", court_title(&court))) {
                self.commands.run_system_cached_with(
                    |In(court), mut actions: CourtActions| actions.keep(court),
                    court,
                );
            }
        } else if *self.offered == Some(court) {
            menu.disabled("Court saved", "", "You can now choose it for any match.");
        }
    }
}

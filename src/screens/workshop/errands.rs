//! Saves, renames, deletes, copies, pastes and keeps courts, and tells the player how that went.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use crate::content::Catalogue;
use crate::game::{Court, line};
use crate::platform::clipboard;
use crate::settings::Settings;
use crate::ui::{Menu, Notice, capitalised, readable};
use crate::workshop::Draft;

/// The court that the list shows.
#[derive(Resource, Default)]
pub(super) struct Shown(pub(super) Court);

#[derive(SystemParam)]
pub(super) struct Errands<'w> {
    pub(super) catalogue: ResMut<'w, Catalogue>,
    pub(super) shown: ResMut<'w, Shown>,
    pub(super) settings: ResMut<'w, Settings>,
    notices: MessageWriter<'w, Notice>,
}

pub(super) fn title(court: &Court) -> String {
    capitalised(&readable(court.name()))
}

impl Errands<'_> {
    /// Returns whether it went well.
    pub(super) fn tell(&mut self, outcome: Result<String, String>) -> bool {
        let went_well = outcome.is_ok();
        self.notices.write(Notice::about("workshop", outcome.unwrap_or_else(|problem| problem)));
        went_well
    }

    /// Shows `court`, which is what has become of the one named `old`. If that was chosen for matches, this is.
    fn follow(&mut self, old: &str, court: Court) {
        self.shown.0 = court;
        if self.settings.court.name() == old {
            self.settings.court = court;
        }
    }

    pub(super) fn save(&mut self, draft: &mut Draft) -> bool {
        let (drawn, filed) = (draft.court(), draft.filed());
        let saved = match filed {
            Some(old) => self.catalogue.replace(old, drawn),
            None => self.catalogue.add(drawn),
        };
        let outcome = saved.map(|court| {
            draft.saved_as(court);
            self.follow(court.name(), court);
            let (old, new) = (title(&drawn), title(&court));
            match filed.is_some() && old != new {
                true => {
                    format!("The file of {old} has changed since you opened it, so this is saved as {new}.")
                }
                false => format!("{new} is saved, and is among the courts in every menu."),
            }
        });
        self.tell(
            outcome.map_err(|problem| format!("{problem}. Your draft is still here, and Share copies it.")),
        )
    }

    /// Renames the file of `court`, and a draft that came from it.
    pub(super) fn rename(&mut self, court: Court, name: &str, draft: Option<&mut Draft>) -> bool {
        let outcome = self.catalogue.rename(court.name(), name).map(|()| {
            if let Some(draft) = draft.filter(|draft| draft.has_file && draft.court().name() == court.name())
            {
                draft.rename(name);
            }
            let renamed = self.catalogue.find(name).and_then(Result::ok).unwrap_or_default();
            self.follow(court.name(), renamed);
            format!("{} is now {}.", title(&court), title(&renamed))
        });
        self.tell(outcome)
    }

    /// A draft that came from it is saved as a new court from then on.
    pub(super) fn delete(&mut self, court: Court, draft: Option<&mut Draft>) {
        let outcome = self.catalogue.delete(court.name()).map(|()| {
            if let Some(draft) = draft.filter(|draft| draft.court().name() == court.name()) {
                draft.has_file = false;
            }
            self.follow(court.name(), default());
            format!("{} is deleted.", title(&court))
        });
        self.tell(outcome);
    }

    /// Adds someone else's court to the player's own, unless they have it.
    fn keep(&mut self, court: Court) -> bool {
        let (kept, words) = match self.catalogue.same_as(&court) {
            Some(own) => (Ok(own), "You have this court already, as"),
            None => (self.catalogue.add(court), "The court is kept, as"),
        };
        let outcome = kept.map(|kept| {
            self.shown.0 = kept;
            format!("{words} {}.", title(&kept))
        });
        self.tell(outcome)
    }
}

/// A command that copies the share code of `court`.
pub(super) fn copy_share_code(court: &Court) -> impl FnOnce(&mut World) + use<> {
    let confirmation = format!(
        "{} is copied, as one line. Send that to a friend, to paste in their Workshop.",
        title(court)
    );
    clipboard::copy(line::write(court), confirmation)
}

/// A command that keeps the court whose share code is on the clipboard.
pub(super) fn paste_share_code() -> impl FnOnce(&mut World) {
    fn keep_pasted(In(text): In<String>, mut errands: Errands) {
        match line::read(&text) {
            Ok(court) => errands.keep(court),
            Err(error) => errands.tell(Err(format!("Cannot use the clipboard's text: {error}."))),
        };
    }
    clipboard::paste(|world, text| world.commands().run_system_cached_with(keep_pasted, text))
}

/// Lets a page offer to keep the court of a replay, a host or a flag.
#[derive(SystemParam)]
pub(crate) struct Keeper<'w, 's> {
    catalogue: Res<'w, Catalogue>,
    /// The court last offered. Its row stays once it is kept, so that no other moves under the focus.
    offered: Local<'s, Option<Court>>,
    commands: Commands<'w, 's>,
}

impl Keeper<'_, '_> {
    pub(crate) fn offer(&mut self, menu: &mut Menu, court: Court) {
        if self.catalogue.same_as(&court).is_none() {
            *self.offered = Some(court);
            if menu.button("Keep court", &format!("Add {} to your own courts.", title(&court))) {
                self.commands
                    .run_system_cached_with(|In(court), mut errands: Errands| _ = errands.keep(court), court);
            }
        } else if *self.offered == Some(court) {
            menu.closed("Court kept", "", "It is in the Workshop, and among the courts in every menu.");
        }
    }
}

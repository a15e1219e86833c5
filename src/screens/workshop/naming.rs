//! The page that names or renames a court, with a real or an on-screen keyboard.

use bevy::prelude::*;

use super::actions::CourtActions;
use crate::content::is_name_character;
use crate::game::{Court, MAX_NAME_BYTES};
use crate::screens::screen::{AddScreen, Screen, show};
use crate::ui::{Menu, Rejection, TextField, readable};
use crate::workshop::Draft;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::NameCourt, naming);
}

/// What is being named.
#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "only one value exists at a time")]
pub(super) enum Subject {
    /// The editor's draft. If it has no file yet, it is saved under the new name.
    Draft,
    /// A saved court from the workshop's list.
    Court(Court),
}

/// The naming page's state.
#[derive(Resource)]
struct Naming {
    subject: Subject,
    /// The court that is being named, still under its old name.
    court: Court,
    name: TextField,
}

/// A command that opens the naming page.
pub(super) fn ask_for_name(subject: Subject) -> impl FnOnce(&mut World) {
    move |world| {
        let court =
            if let Subject::Court(court) = subject { court } else { world.resource::<Draft>().court() };
        let mut name = TextField::new(MAX_NAME_BYTES, |text| text.matches(is_name_character).collect());
        name.suggest(court.name());
        world.insert_resource(Naming { subject, court, name });
        show(Screen::NameCourt)(world);
    }
}

impl Naming {
    /// Saves or renames the court, or shows why the name cannot be used. Returns whether the name was
    /// accepted.
    fn finish(&self, actions: &mut CourtActions, draft: Option<&mut Draft>) -> bool {
        let name = Vec::from_iter(self.name.text().split_whitespace()).join(" ");
        let old = self.court.name();
        let is_new =
            matches!(self.subject, Subject::Draft) && draft.as_ref().is_some_and(|draft| !draft.has_file);
        let free = actions.catalogue.free_name(&name, Some(old).filter(|_| !is_new));
        match draft {
            _ if name == old && !is_new => return true,
            _ if name.is_empty() => actions.show_error("Type a name first."),
            _ if free != name => {
                actions.show_error(format!("That name cannot be used. Try \"{}\".", readable(&free)))
            }
            Some(draft) if is_new => {
                draft.rename(&name);
                actions.save(draft, |_| {});
                return true;
            }
            _ => {
                actions.rename(self.court, name);
                return true;
            }
        }
        false
    }
}

fn naming(
    mut naming: ResMut<Naming>,
    mut draft: Option<ResMut<Draft>>,
    mut actions: CourtActions,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    match naming.name.keyboard(&mut menu, "name your court") {
        Ok(()) => {}
        Err(Rejection::InvalidCharacter) => {
            actions.show_error("A name can have only letters, digits, spaces and hyphens.")
        }
        Err(Rejection::TooLong) => actions.show_error("The name cannot be any longer."),
    }
    let is_done = menu.button("Done", "Type a name, then select Done.");
    menu.tile("Court name", format!("{}|", readable(naming.name.text())));
    if menu.back("Cancel") || is_done && naming.finish(&mut actions, draft.as_deref_mut()) {
        commands.queue(show(if matches!(naming.subject, Subject::Draft) {
            Screen::Editor
        } else {
            Screen::Workshop
        }));
    }
}

//! The page on which a court's name is typed, or picked from a keypad.

use bevy::prelude::*;

use super::errands::Errands;
use crate::content::fits_a_name;
use crate::game::{Court, NAME_BYTES};
use crate::screens::screen::{Screen, Screens, show};
use crate::ui::{Layout, Menu, readable};
use crate::workshop::Draft;

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Naming, naming);
}

const KEYS: &str = "1234567890-abcdefghijklmnopqrstuvwxyz";
const DONE: usize = KEYS.len() + 2;

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "there is only ever one")]
pub(super) enum Subject {
    /// A draft with no file is saved under the name.
    Draft,
    Court(Court),
}

#[derive(Resource)]
struct Naming {
    subject: Subject,
    court: Court,
    /// `None` until a key is pressed, which replaces the old name unless it erases.
    typed: Option<String>,
}

pub(super) fn ask_for_name(subject: Subject) -> impl FnOnce(&mut World) {
    move |world| {
        let court =
            if let Subject::Court(court) = subject { court } else { world.resource::<Draft>().court() };
        world.insert_resource(Naming { subject, court, typed: None });
        show(Screen::Naming)(world);
    }
}

impl Naming {
    fn text(&self) -> &str {
        self.typed.as_deref().unwrap_or(self.court.name())
    }

    fn add(&mut self, letters: &str) -> Result<(), String> {
        let name = self.typed.clone().unwrap_or_default() + letters;
        match () {
            () if !letters.chars().all(fits_a_name) => {
                return Err("A name has letters, digits, spaces and hyphens.".into());
            }
            () if name.len() > NAME_BYTES => return Err("That is as long as a name can be.".into()),
            () => self.typed = Some(name),
        }
        Ok(())
    }

    fn erase(&mut self) {
        self.typed.get_or_insert_with(|| self.court.name().into()).pop();
    }

    /// Returns whether the name is accepted.
    fn finish(&self, errands: &mut Errands, draft: Option<&mut Draft>) -> bool {
        let (name, old) = (Vec::from_iter(self.text().split_whitespace()).join(" "), self.court.name());
        let is_new =
            matches!(self.subject, Subject::Draft) && draft.as_ref().is_some_and(|draft| !draft.has_file);
        let free = errands.catalogue.free_name(&name, Some(old).filter(|_| !is_new));
        match draft {
            _ if name == old && !is_new => return true,
            _ if name.is_empty() => errands.refuse("Give it a name first."),
            _ if free != name => {
                errands.refuse(format!("That name is not free. \"{}\" is.", readable(&free)))
            }
            Some(draft) if is_new => {
                draft.rename(&name);
                errands.save(draft, |_| {});
                return true;
            }
            _ => {
                errands.rename(self.court, name);
                return true;
            }
        }
        false
    }
}

fn naming(
    mut naming: ResMut<Naming>,
    mut draft: Option<ResMut<Draft>>,
    mut errands: Errands,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    menu.open_at(Layout::Grid, "name", DONE);
    menu.page.takes_text = true;
    // Space would press the row with the focus too.
    let is_space = menu.press.key == Some(KeyCode::Space);
    let (mut added, mut erases) = (menu.press.typed.clone(), menu.press.key == Some(KeyCode::Backspace));
    if added.is_some() || erases || is_space {
        menu.page.focus = DONE;
    }
    for key in KEYS.split_inclusive(|_| true) {
        added = menu.button(&key.to_uppercase(), "").then(|| key.into()).or(added);
    }
    if menu.button("Gap", "A space.") || is_space {
        added = Some(" ".into());
    }
    erases |= menu.button("Del", "Remove the last letter.") && !is_space;
    let is_done = menu.button("Done", "Type another name, or keep this one.") && !is_space;
    let cancels = menu.back("Back") && !is_space;

    if let Some(Err(problem)) = added.map(|letters| naming.add(&letters)) {
        errands.refuse(problem);
    } else if erases {
        naming.erase();
    }
    menu.tile("The court's name", format!("{}|", readable(naming.text())));
    if cancels || is_done && naming.finish(&mut errands, draft.as_deref_mut()) {
        commands.queue(show(if matches!(naming.subject, Subject::Draft) {
            Screen::Editor
        } else {
            Screen::Workshop
        }));
    }
}

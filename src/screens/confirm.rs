//! The page that asks before something is deleted or abandoned.

use bevy::prelude::*;

use super::{AddScreen, Screen, show};
use crate::ui::{Layout, Menu};

pub(super) fn plugin(app: &mut App) {
    app.add_screen(Screen::Confirm, confirm_page);
}

#[derive(Resource)]
struct Question {
    heading: &'static str,
    message: String,
    /// The label of the button that goes ahead.
    label: &'static str,
    action: Box<dyn FnOnce(&mut World) + Send + Sync>,
    /// The screen that Cancel returns to.
    came_from: Screen,
}

/// A command that shows `message`, and runs `action` if the player presses the button `label`. The action
/// must choose the next screen.
pub(super) fn confirm(
    heading: &'static str,
    message: String,
    label: &'static str,
    action: impl FnOnce(&mut World) + Send + Sync + 'static,
) -> impl FnOnce(&mut World) {
    move |world| {
        let came_from = **world.resource::<State<Screen>>();
        world.insert_resource(Question { heading, message, label, action: Box::new(action), came_from });
        show(Screen::Confirm)(world);
    }
}

fn confirm_page(question: If<Res<Question>>, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Column, question.heading);
    menu.line(&question.message);
    if menu.back("Cancel") {
        commands.queue(show(question.came_from));
    }
    if menu.destructive(question.label, "") {
        commands.queue(|world: &mut World| {
            if let Some(Question { action, .. }) = world.remove_resource() {
                action(world);
            }
        });
    }
}

//! Looks at the user's courts again at each new screen, and on coming back to the window.

use bevy::prelude::*;
use bevy::window::WindowFocused;

use super::Screen;
use crate::content::Catalogue;
use crate::settings::Settings;
use crate::ui::{MenuSystems, Notice};

pub(super) fn plugin(app: &mut App) {
    let may_have_changed = state_changed::<Screen>.or_eager(on_message::<WindowFocused>);
    // Reading the folder could cost a frame.
    let between_matches = not(in_state(Screen::Playing));
    app.init_resource::<Catalogue>().add_systems(
        Update,
        refresh_courts.run_if(may_have_changed).run_if(between_matches).before(MenuSystems),
    );
}

fn refresh_courts(
    mut catalogue: ResMut<Catalogue>,
    settings: ResMut<Settings>,
    mut notices: MessageWriter<Notice>,
) {
    let (problems, edited) = catalogue.refresh(settings.court);
    notices.write_batch(problems.into_iter().map(Notice::problem));
    if let Some(court) = edited {
        settings.map_unchanged(|settings| &mut settings.court).set_if_neq(court);
    }
}

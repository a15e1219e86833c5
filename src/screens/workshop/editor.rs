//! The court editor. The draft runs as a match that never serves, so the usual simulation and view show it.

use bevy::prelude::*;

use super::actions::{CourtActions, SHARE_HELP, copy_share_code};
use super::drag::{DragState, Mouse};
use super::naming::{Subject, ask_for_name};
use super::panel::{court_rows, piece_rows};
use crate::game::{
    Limit, MAX_PIECES, Match, MatchMode, Paused, Player, Rules, Snapshot, Start, change_rules,
};
use crate::platform::IS_BROWSER;
use crate::screens::menus::backdrop::quit_to;
use crate::screens::menus::court_gallery::court_title;
use crate::screens::screen::{AddScreen, Screen, SeedSource};
use crate::settings::Settings;
use crate::ui::{Device, Layout, Menu, Theme};
use crate::view::Guides;
use crate::workshop::{Draft, EditError};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<DragState>()
        .add_screen(Screen::Editor, editor)
        .add_systems(Update, hold_serve.run_if(resource_equals(MatchMode::Editing)))
        .add_systems(OnExit(Screen::Editor), |mut commands: Commands| commands.remove_resource::<Guides>());
}

/// The number of toolbar buttons along the bottom. They are the first rows of the menu.
const TOOLBAR_BUTTONS: usize = 9;

fn draft_rules(world: &World) -> Rules {
    Rules { layout: world.resource::<Draft>().court(), ..world.resource::<Settings>().rules() }
}

/// Applies the draft to the editor's match, starting that match if necessary.
fn show_draft(world: &mut World) {
    let opening = Snapshot::opening(draft_rules(world), 0);
    if *world.resource::<MatchMode>() != MatchMode::Editing {
        Start::unattended(opening, MatchMode::Editing).apply(world);
    }
    change_rules(world, opening.rules);
}

/// Resets the countdown in every frame, so that the ball is never served.
fn hold_serve(rules: Res<Rules>, mut game: ResMut<Match>) {
    game.phase = Snapshot::opening(*rules, 0).game.phase;
}

/// A command that starts a playtest against the computer, or between two computers if `watching` is true.
fn start_playtest(watching: bool) -> impl FnOnce(&mut World) {
    move |world| {
        let mut opening = Snapshot::opening(draft_rules(world), SeedSource::next(world));
        opening.shorten_countdown();
        let settings = world.resource::<Settings>();
        let mut players =
            [if settings.opponent == Player::Human { Player::Normal } else { settings.opponent }; 2];
        players[settings.side] = Player::Human;
        Start::new(opening, MatchMode::Playtest, if watching { [Player::Hard; 2] } else { players })
            .apply(world);
    }
}

/// The on-screen message for a rejected edit.
fn explain(edit_error: EditError) -> String {
    let EditError::Limit(limit) = edit_error else {
        return format!("A court can have up to {MAX_PIECES} pairs of pieces. Delete one to add another.");
    };
    match limit {
        Limit::Size(shape) => {
            let sizes = &shape.info().sizes;
            format!("This piece's size must be from {} to {}.", sizes.start(), sizes.end())
        }
        Limit::Across(_) => {
            "Pieces must stay out of the dark areas near the goals, even while they move.".into()
        }
        Limit::Up(_) => "It would move too far past the wall.".into(),
        Limit::Slide(_) => "It would move too fast. Make the round trip longer, or the slide shorter.".into(),
        Limit::Spin(_) => "It would spin too fast. Make it shorter to spin it faster.".into(),
        Limit::PortalsOverlap => "The two portals of a pair cannot overlap.".into(),
        Limit::Period => "A round trip must take from 0.5 to 60 seconds.".into(),
        Limit::Angle => limit.to_string(),
    }
}

/// A toolbar button's shortcuts: a key, a letter pressed with Ctrl, and a gamepad button with its label.
struct Hotkey(Option<KeyCode>, Option<char>, Option<(GamepadButton, &'static str)>);

/// Whether the press is Ctrl+Shift+Z, which redoes as Ctrl+Y does.
fn is_redo(menu: &Menu) -> bool {
    menu.press.is_command('z') && menu.press.shift
}

/// Adds a toolbar button that shows its shortcut for the current device. Returns whether it was activated.
fn toolbar_button(
    menu: &mut Menu,
    is_enabled: bool,
    label: &str,
    Hotkey(key, letter, button): Hotkey,
    help: &str,
) -> bool {
    let shown = match (menu.device(), key, letter) {
        (Device::Touch, ..) => None,
        (Device::Gamepad, ..) => button.map(|(_, name)| name.into()),
        (_, Some(key), _) => Some(format!("{key:?}").replace("Key", "")),
        (.., letter) => letter.map(|letter| format!("Ctrl+{}", letter.to_ascii_uppercase())),
    };
    let by_key = key.is_some_and(|key| menu.hot_key(key) && !menu.press.repeat)
        || letter.is_some_and(|letter| menu.press.is_command(letter) && !is_redo(menu))
        || button.is_some_and(|(button, _)| menu.press.button == Some(button));
    let shown = shown.map(|name: String| format!("[{name}]")).unwrap_or_default();
    if !is_enabled {
        menu.disabled(label, &shown, help);
    }
    is_enabled && (menu.entry(label, &shown, help) || by_key)
}

/// Adds the toolbar and handles its buttons. Returns whether the player is leaving the editor.
fn toolbar(
    menu: &mut Menu,
    draft: &mut Draft,
    drag: &mut DragState,
    actions: &mut CourtActions,
    commands: &mut Commands,
) -> bool {
    use GamepadButton::{LeftTrigger, North, RightTrigger, Select, Start, West};

    let help = "Test this court against the computer. Pause to come back here.";
    let plays =
        toolbar_button(menu, true, "Play", Hotkey(Some(KeyCode::KeyP), None, Some((Start, "Start"))), help);
    let help = "Watch the computer play itself on this court.";
    let watches =
        toolbar_button(menu, true, "Demo", Hotkey(Some(KeyCode::KeyO), None, Some((Select, "Select"))), help);
    let [can_undo, can_redo] = draft.history().map(|has| has && !drag.is_holding());
    if toolbar_button(
        menu,
        can_undo,
        "Undo",
        Hotkey(None, Some('z'), Some((LeftTrigger, "LB"))),
        "Undo the last change.",
    ) {
        draft.undo();
    }
    if toolbar_button(
        menu,
        can_redo,
        "Redo",
        Hotkey(None, Some('y'), Some((RightTrigger, "RB"))),
        "Redo the change that you undid.",
    ) || can_redo && is_redo(menu)
    {
        draft.redo();
    }
    let (label, help) = (
        if drag.off_grid { "Snap: off" } else { "Snap: on" },
        "Snap positions, sizes and angles to the grid.",
    );
    drag.off_grid ^=
        toolbar_button(menu, true, label, Hotkey(Some(KeyCode::KeyG), None, Some((West, "X"))), help);
    let help = "Save this court, so that you can choose it for any match.";
    let saves = toolbar_button(menu, true, "Save", Hotkey(None, Some('s'), Some((North, "Y"))), help);
    let names = toolbar_button(
        menu,
        true,
        "Rename",
        Hotkey(Some(KeyCode::F2), None, None),
        "Change the court's name.",
    );
    if toolbar_button(
        menu,
        true,
        if IS_BROWSER { "Copy link" } else { "Copy code" },
        Hotkey(None, Some('c'), None),
        SHARE_HELP,
    ) {
        commands.queue(copy_share_code(&draft.court()));
    }
    let help = "Go back to the Workshop. You can continue editing later, even after you close the game.";
    let leaves = menu.button("Back", help) || draft.selected.is_none() && menu.backed_out();

    let names = names || saves && !draft.has_file;
    if plays || watches {
        commands.queue(start_playtest(watches));
    } else if names {
        commands.queue(ask_for_name(Subject::Draft));
    } else if leaves {
        commands.queue(quit_to(Screen::Workshop));
    } else if saves {
        actions.save(draft, |_| {});
    }
    plays || watches || names || leaves
}

fn editor(
    mouse: Mouse,
    theme: Res<Theme>,
    mut draft: ResMut<Draft>,
    mut drag: ResMut<DragState>,
    mut actions: CourtActions,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let (menu, draft, drag) = (&mut *menu, &mut *draft, &mut *drag);
    menu.open_at(Layout::Editor { tools: TOOLBAR_BUTTONS }, "editor", TOOLBAR_BUTTONS);
    if menu.pressed() {
        draft.edit_error = None;
    }
    let had_piece = draft.selected.is_some();
    drag.handle_input(draft, &mouse, menu);
    let leaves = toolbar(menu, draft, drag, &mut actions, &mut commands);
    menu.page.heading = draft.piece().map_or("add a piece", |piece| piece.shape.info().label).into();
    match draft.selected.zip(draft.piece()) {
        Some(selected) => piece_rows(menu, draft, drag, selected),
        None => court_rows(menu, draft, drag),
    }
    if draft.selected.is_some() != had_piece && menu.page.focus >= TOOLBAR_BUTTONS {
        menu.page.focus = TOOLBAR_BUTTONS;
    }
    if leaves {
        return drag.release(draft);
    }

    menu.listening = drag.is_holding();
    menu.page.is_inactive = drag.is_holding();
    // A moving piece stands still while it is dragged.
    commands.insert_resource(Paused(drag.is_dragging()));
    let state = if draft.is_unsaved() {
        "not saved"
    } else if draft.has_file {
        "saved"
    } else {
        "new"
    };
    menu.page.big_text = format!("{}  ({state})", court_title(&draft.court()));
    menu.tile("Pairs:", format!("{} of {MAX_PIECES}", draft.count()));
    menu.page.accent = draft.edit_error.map(|_| theme.hot);
    menu.page.lines.extend(draft.edit_error.map(explain).or(drag.hint(menu.device()).map(Into::into)));
    commands.queue(show_draft);
    commands.insert_resource(Guides {
        chosen: draft.piece(),
        grid: !drag.off_grid,
        at_goal_limit: matches!(draft.edit_error, Some(EditError::Limit(Limit::Across(_)))),
        at_any_limit: draft.edit_error.is_some(),
    });
}

//! Tests of the workshop, using real files and one input device at a time.

use std::path::Path;

use bevy::input::mouse::MouseButtonInput;
use strum::VariantArray;

use super::*;
use crate::content::Catalogue;
use crate::game::{COURT, Court, MatchMode, Palette, Shape, share_code};
use crate::ui::EDITOR_AREA;
use crate::workshop::Draft;

impl Rig {
    /// Opens the workshop's first page, with `folder` as the user's courts folder.
    pub(super) fn in_workshop(mut self, folder: &Path) -> Self {
        self.insert_resource(Catalogue::scan(Some(folder.into())));
        self.choose("Workshop");
        // Drafts are recovered in the background.
        (0..3).for_each(|_| self.frame(0.01));
        self
    }

    pub(super) fn draft(&self) -> &Draft {
        self.world().resource()
    }

    /// Moves the focus to the row with this label, on any page.
    #[track_caller]
    fn focus(&mut self, label: &str) {
        let row = self.page().rows.iter().position(|row| row.label == label);
        let row = row.unwrap_or_else(|| panic!("no {label} on {:?}", self.page()));
        for _ in 0..50 {
            match (self.page().layout, self.page().focus) {
                (_, focus) if focus == row => return,
                (Layout::Editor { tools }, focus) if focus.max(row) < tools => self.right(),
                (Layout::Grid, _) => self.right(),
                _ => self.press(KeyCode::ArrowDown, GamepadButton::DPadDown),
            }
        }
        panic!("the focus never reached {label}");
    }

    fn right(&mut self) {
        self.press(KeyCode::ArrowRight, GamepadButton::DPadRight);
    }

    pub(super) fn confirm(&mut self) {
        self.press(KeyCode::Enter, GamepadButton::South);
    }

    /// Focuses and activates each labelled row in turn.
    #[track_caller]
    pub(super) fn pick(&mut self, labels: &[&str]) {
        for label in labels {
            self.focus(label);
            self.confirm();
        }
    }

    /// Chooses the court `name` in the gallery, which may be on any of its pages.
    fn show_court(&mut self, name: &str) {
        self.choose("Choose court");
        while self.page().rows.iter().all(|row| row.label != name) {
            self.choose("Page");
        }
        self.choose(name);
    }

    /// Drags the mouse between two points of the court.
    fn drag(&mut self, from: Vec2, to: Vec2) {
        for (at, state) in [(from, ButtonState::Pressed), (to, ButtonState::Released)] {
            let at = EDITOR_AREA.center() + at * Vec2::new(1.0, -1.0) * EDITOR_AREA.width() / COURT.x;
            self.window().set_cursor_position(Some(at));
            self.frame(0.01);
            self.send(MouseButtonInput { button: MouseButton::Left, state, window: Entity::PLACEHOLDER });
        }
    }

    pub(super) fn quit(mut self) {
        self.send(AppExit::Success);
    }
}

/// The sorted names of the files in `folder`.
pub(super) fn files(folder: &Path) -> Vec<String> {
    let names =
        std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    Vec::from_iter(std::collections::BTreeSet::from_iter(names))
}

#[test]
fn a_court_is_drawn_played_named_and_saved_with_a_keyboard_or_a_gamepad_alone() {
    for rig in [Rig::new(), Rig::with_pad()] {
        let folder = tempfile::tempdir().unwrap();
        let mut rig = rig.in_workshop(folder.path());
        rig.pick(&["New court", "Bar"]);
        (0..2).for_each(|_| rig.right());
        rig.confirm();
        rig.pick(&["Length", "Angle", "Spin", "Slide up/down", "Duplicate"]);
        rig.confirm();
        rig.pick(&["Done", "Portals"]);
        rig.confirm();
        rig.pick(&["Delete", "Colours", "Undo", "Undo", "Redo", "Redo"]);
        let court = rig.draft().court();
        let pieces = court.originals().map(|it| (it.at, it.size[0], it.angle, it.spin, it.slide));
        assert!(pieces.eq([[-250, 200], [-250, 125]].map(|at| (at, 260, 15, 20, [0, 25]))), "{court:?}");
        assert_eq!((court.look.palette, rig.world().resource::<Rules>().layout), (Palette::Baize, court));

        for tool in ["Play", "Demo"] {
            rig.pick(&[tool]);
            rig.run_until(|rig| rig.game().seconds > 3.0);
            assert_eq!((rig.screen(), rig.world().resource::<Rules>().layout), (Screen::Playing, court));
            rig.pause();
            assert_eq!((rig.screen(), rig.draft().court()), (Screen::Editor, court));
        }
        rig.pick(&["Save", "A", "Space", "B", "Done"]);
        assert_eq!(Court::from_file(folder.path().join("a b.toml")).unwrap(), court.named("a b"));
        rig.pick(&["Back", "Rename", "C", "Done"]);
        rig.run_until(|_| files(folder.path()) == ["c.toml"]);
        rig.pick(&["Delete", "Delete"]);
        assert!(files(folder.path()).is_empty());
    }
}

#[test]
fn the_editors_pieces_move_and_its_ball_is_never_served() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.show_court("Windmills");
    rig.pick(&["Edit a copy"]);
    rig.run_until(|rig| rig.game().play.clock > 10.0);
    rig.key(KeyCode::F2);
    rig.run_until(|rig| rig.game().play.clock > 20.0);
    assert_eq!((rig.game().hits, rig.game().score, *rig.world().resource()), (0, [0, 0], MatchMode::Editing));
    assert_eq!(rig.draft().court().name(), "windmills 2");
}

#[test]
fn the_mouse_places_moves_resizes_and_turns_a_piece_and_stops_at_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.pick(&["New court", "Box"]);
    let piece =
        |rig: &Rig| rig.draft().court().originals().map(|it| (it.at, it.size, it.angle)).next().unwrap();
    rig.drag(Vec2::new(-204.0, -97.0), Vec2::new(-204.0, -97.0));
    assert_eq!((piece(&rig), rig.draft().is_holding()), (([-200, -100], [100, 100], 0), false));
    rig.drag(Vec2::new(210.0, -100.0), Vec2::new(310.0, -200.0));
    assert_eq!(piece(&rig).0, [-300, -200], "by its twin");
    rig.drag(Vec2::new(-238.0, -138.0), Vec2::new(-188.0, -168.0));
    assert_eq!(piece(&rig).1, [200, 40]);
    rig.drag(Vec2::new(-300.0, -112.0), Vec2::new(-400.0, -100.0));
    assert_eq!(piece(&rig).2, 45);
    rig.drag(Vec2::new(-300.0, -200.0), Vec2::new(-780.0, 100.0));
    assert!(piece(&rig).0 == [-555, 100] && rig.shows("Pieces must stay out"), "{:?}", piece(&rig));
    rig.pick(&["Undo"]);
    assert_eq!(piece(&rig), ([-300, -200], [200, 40], 45));
}

#[test]
fn a_thirteenth_piece_is_refused_with_a_message_and_esc_cancels_a_held_piece() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.pick(&["New court", "Gravity well"]);
    rig.back();
    assert_eq!((rig.screen(), rig.draft().count()), (Screen::Editor, 0));
    for &shape in Shape::VARIANTS.iter().cycle().take(12) {
        let mut draft = rig.world_mut().resource_mut::<Draft>();
        draft.add(shape);
        draft.put_down();
    }
    rig.back();
    rig.pick(&["Circle"]);
    assert!(rig.draft().count() == 12 && rig.shows("up to 12 pairs"));
}

#[test]
fn a_draft_survives_esc_and_quitting_and_is_not_replaced_without_asking() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.pick(&["New court", "Bricks"]);
    rig.confirm();
    let court = rig.draft().court();
    (0..5).for_each(|_| rig.back());
    assert_eq!(rig.screen(), Screen::Title);
    rig.quit();

    let mut rig = Rig::new().in_workshop(folder.path());
    rig.pick(&["New court", "Cancel", "Continue editing"]);
    assert_eq!((rig.screen(), rig.draft().court()), (Screen::Editor, court));
    rig.pick(&["Back", "New court", "Save"]);
    assert_eq!((rig.draft().count(), rig.draft().court().name()), (0, "my court 2"));
    rig.quit();
    assert_eq!(files(folder.path()), ["my court.toml"]);
}

#[test]
fn a_save_that_fails_says_why_and_keeps_the_draft_for_another_try() {
    let folder = tempfile::tempdir().unwrap();
    let courts = folder.path().join("courts");
    let mut rig = Rig::new().in_workshop(&courts);
    std::fs::write(&courts, "a file is in the folder's way").unwrap();
    rig.pick(&["New court", "Circle"]);
    rig.confirm();
    rig.run_until(|rig| rig.shows("not backed up"));
    rig.pick(&["Save", "Done"]);
    assert!(rig.shows("Cannot write") && rig.draft().is_unsaved());
    std::fs::remove_file(&courts).unwrap();
    rig.pick(&["Save", "Done"]);
    assert_eq!(Court::from_file(courts.join("my court.toml")).unwrap(), rig.draft().court());
}

#[test]
fn saving_a_hand_written_file_keeps_its_comments_and_formatting() {
    let folder = tempfile::tempdir().unwrap();
    let (deleted_piece, path) = (
        "# the peg\n[[piece]]\nshape = 'circle' # round\nat = [-100, 0]\nsize = 40\n\n",
        folder.path().join("mine.toml"),
    );
    let text = format!(
        "# Mine\nversion = 1\n\n{deleted_piece}# the rail\n[[piece]]\nshape = 'BAR'\nat = [0,300.0]\nsize = [200, 20] # long\n"
    );
    std::fs::write(&path, text.replace('\n', "\r\n")).unwrap();
    let mut rig = Rig::new().in_workshop(folder.path());
    rig.show_court("Mine");
    rig.pick(&["Play"]);
    rig.back();
    rig.choose("Workshop");
    rig.pick(&["Edit", "Edit a piece", "Length", "Piece", "Delete", "Save"]);
    let saved =
        text.replace("version = 1", "version = 2").replace(deleted_piece, "").replace("[200,", "[220,")
            + "\n# the peg\n# round\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), saved.replace('\n', "\r\n"));
    let court = rig.draft().court();
    assert_eq!(rig.settings().court, court, "the chosen court follows its file");
}

#[test]
fn an_imported_name_is_never_a_path_and_never_overwrites_a_court() {
    let home = tempfile::tempdir().unwrap();
    let mut catalogue = Catalogue::scan(Some(home.path().join("a/courts")));
    let pinball = Court::built_in().find(|court| court.name() == "pinball").unwrap();
    let names = [
        "../../evil",
        "/etc/passwd",
        "C:\\x",
        "..",
        ".draft",
        "Open",
        "NUL",
        "-rf",
        "a\u{202e}b",
        "evil",
        "арена",
    ];
    let kept = names.map(|name| {
        let received = share_code::read(&share_code::write(&pinball.named(name))).unwrap();
        let kept = catalogue.add(received).unwrap();
        assert_eq!(catalogue.find(kept.name()), Some(Ok(pinball.named(kept.name()))));
        kept.name().to_owned()
    });
    assert_eq!(
        kept,
        ["evil", "etc passwd", "C x", "court", "draft", "Open 2", "NUL 2", "rf", "a b", "evil 2", "арена"]
    );
    assert_eq!(
        (files(home.path()), files(&home.path().join("a"))),
        (vec!["a".into()], vec!["courts".into()])
    );
}

#[test]
fn the_court_of_a_replay_or_a_match_can_be_kept_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = Rig::new();
    rig.insert_resource(Catalogue::scan(Some(folder.path().into())));
    let replay =
        crate::replay::Replay::decode(include_bytes!("../../../tests/fixtures/replay-v3.pongreplay"))
            .unwrap();
    let court = replay.last().rules.layout;
    rig.settings().court = court;
    rig = rig.playing([Player::Human, Player::Easy]);
    rig.pause();
    assert!(rig.shows("Save court"));
    crate::replay::watch(rig.world_mut(), replay);
    (0..3).for_each(|_| rig.frame(0.01));
    rig.choose("Save court");
    assert!(rig.shows("Court saved") && !rig.shows("Save court"));
    assert_eq!(Court::from_file(folder.path().join("everything.toml")).unwrap(), court);
}

/// A court file with one small circle.
pub(super) const PEG: &str = "[[piece]]\nshape = 'circle'\nat = [-100, 0]\nsize = 40\n";

/// Writes [`PEG`] to `mine.toml`, opens it in the editor and enlarges the circle without saving.
fn editing_mine(folder: &Path) -> Rig {
    std::fs::write(folder.join("mine.toml"), PEG).unwrap();
    let mut rig = Rig::new().in_workshop(folder);
    rig.show_court("Mine");
    rig.pick(&["Edit", "Edit a piece", "Size"]);
    rig
}

#[test]
fn editing_a_court_again_opens_what_was_just_saved_into_it() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = editing_mine(folder.path());
    let edited = rig.draft().court();
    rig.pick(&["Back", "Edit", "Save"]);
    assert_eq!((rig.screen(), rig.draft().court()), (Screen::Editor, edited));
}

#[test]
fn a_file_that_was_changed_or_broken_by_hand_meanwhile_is_not_saved_over() {
    for text in [PEG.replace("-100", "-300"), PEG.replace("size", "sise")] {
        let folder = tempfile::tempdir().unwrap();
        editing_mine(folder.path()).quit();
        std::fs::write(folder.path().join("mine.toml"), &text).unwrap();
        let mut rig = Rig::new().in_workshop(folder.path());
        rig.pick(&["Continue editing", "Save"]);
        assert!(rig.shows("saved as Mine 2"));
        assert_eq!(std::fs::read_to_string(folder.path().join("mine.toml")).unwrap(), text);
        assert_eq!(Court::from_file(folder.path().join("mine 2.toml")).unwrap(), rig.draft().court());
    }
}

#[test]
fn a_draft_is_backed_up_after_a_damaged_backup_and_after_another_instance_removed_it() {
    let folder = tempfile::tempdir().unwrap();
    let backup = folder.path().join(".draft.toml");
    std::fs::write(&backup, "[draft").unwrap();
    let rig = editing_mine(folder.path());
    let edited = rig.draft().court();
    let own =
        files(folder.path()).into_iter().find(|name| name.starts_with(".draft-") && name.ends_with(".toml"));
    std::fs::remove_file(folder.path().join(own.unwrap())).unwrap();
    rig.quit();
    assert_eq!(Rig::new().in_workshop(folder.path()).draft().court(), edited);
    assert_eq!(std::fs::read_to_string(backup.with_added_extension("damaged")).unwrap(), "[draft");
}

#[test]
fn ctrl_shift_z_redoes() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = editing_mine(folder.path());
    let edited = rig.draft().court();
    rig.hold(KeyCode::ControlLeft);
    rig.key(KeyCode::KeyZ);
    assert_ne!(rig.draft().court(), edited);
    rig.hold(KeyCode::ShiftLeft);
    rig.key(KeyCode::KeyZ);
    assert_eq!(rig.draft().court(), edited);
}

#[test]
fn the_focus_never_lands_on_delete_when_the_rows_change_under_it() {
    for label in ["Spin", "Slide sideways", "Slide up/down", "Round trip", "Duplicate"] {
        let folder = tempfile::tempdir().unwrap();
        let mut rig = Rig::new().in_workshop(folder.path());
        rig.pick(&["New court", "Circle"]);
        rig.confirm();
        rig.pick(&["Done", "Bar"]);
        rig.confirm();
        rig.focus(label);
        rig.world_mut().resource_mut::<Draft>().selected = Some(0);
        rig.frame(0.01);
        let focused = &rig.page().rows[rig.page().focus].label;
        assert!(focused != "Delete" && (focused == label || label == "Spin"), "{label} became {focused}");
    }
}

#[test]
fn the_gallery_reaches_every_court_with_a_gamepad() {
    let folder = tempfile::tempdir().unwrap();
    (0..40).for_each(|number| std::fs::write(folder.path().join(format!("c{number:02}.toml")), PEG).unwrap());
    let mut rig = Rig::with_pad().in_workshop(folder.path());
    rig.show_court("C39");
    assert_eq!(rig.value_of("Choose court"), "C39");
}

#[test]
fn the_editors_hot_keys_take_priority_over_global_shortcuts() {
    let folder = tempfile::tempdir().unwrap();
    let mut rig = editing_mine(folder.path());
    rig.settings().bindings.shortcuts[4].0 = KeyCode::KeyG;
    rig.frame(0.0);
    rig.key(KeyCode::KeyG);
    assert!(rig.shows("Snap: off") && !rig.settings().mute);
}

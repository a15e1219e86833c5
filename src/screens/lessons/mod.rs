//! How to play, and the lessons that are shown before a match that needs them.

mod demos;
mod stage;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use strum::VariantArray;

use crate::content::Lesson;
use crate::game::{MatchMode, Side};
use crate::input::{Binding, Control, Labels};
use crate::screens::play::modes::{CameFromHowToPlay, start_drill};
use crate::screens::{AddScreen, Screen, quit_to, show};
use crate::session::records::Records;
use crate::settings::Settings;
use crate::ui::{Device, Layout, Menu, capitalised};
use stage::Stage;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins(stage::plugin)
        .add_screen(Screen::HowToPlay, how_to_play)
        .add_screen(Screen::Lesson, lesson);
}

/// A page of How to play.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, VariantArray)]
enum Topic {
    #[default]
    Aim,
    Curve,
    Smash,
    Meter,
}

impl Topic {
    fn of(lesson: Lesson) -> Self {
        match lesson {
            Lesson::Aim => Self::Aim,
            Lesson::Curve => Self::Curve,
            Lesson::Smash => Self::Smash,
        }
    }

    fn lesson(self) -> Lesson {
        match self {
            Self::Aim => Lesson::Aim,
            Self::Curve => Lesson::Curve,
            Self::Smash | Self::Meter => Lesson::Smash,
        }
    }

    fn label(self) -> &'static str {
        match self {
            Self::Aim => "Aim",
            Self::Curve => "Curve",
            Self::Smash => "Smash",
            Self::Meter => "Meter",
        }
    }

    fn explanation(self, controls: &ControlNames, device: Device) -> String {
        match self {
            Self::Aim => format!(
                "{}\nHit the ball with the top of the paddle to send it up, or the bottom to send it down.",
                controls.how_to_move(device)
            ),
            Self::Curve => "Keep your paddle moving as it hits the ball.\nThe ball curves the way that you moved.".into(),
            Self::Smash => format!(
                "To smash, {} just before the ball hits your paddle.\nA smash is a much faster shot. It uses one of the two charges in your meter.",
                controls.how_to_smash(device)
            ),
            Self::Meter => "Each smash uses one charge from the smash meter behind your goal.\nFour normal hits earn a charge. So does returning one smash.".into(),
        }
    }
}

/// Names the player's own keys and buttons.
#[derive(SystemParam)]
pub(super) struct ControlNames<'w> {
    pub(super) settings: Res<'w, Settings>,
    labels: Res<'w, Labels>,
}

impl ControlNames<'_> {
    pub(super) fn key(&self, binding: Binding) -> String {
        self.labels.of(binding, &self.settings.bindings)
    }

    /// The device that steers for a player who last used `device` in a menu.
    fn steering_device(&self, device: Device) -> Device {
        if device == Device::Mouse && !self.settings.devices.mouse { Device::Keyboard } else { device }
    }

    /// The controls that move the paddle up and down.
    fn up_and_down(&self, device: Device) -> [String; 2] {
        match self.steering_device(device) {
            Device::Keyboard => {
                [Binding::Up(Side::Left), Binding::Down(Side::Left)].map(|binding| self.key(binding))
            }
            Device::Gamepad => ["Stick up", "Stick down"].map(Into::into),
            Device::Mouse => ["Move up", "Move down"].map(Into::into),
            Device::Touch => ["Drag up", "Drag down"].map(Into::into),
        }
    }

    fn how_to_move(&self, device: Device) -> String {
        let [up, down] = self.up_and_down(device);
        match self.steering_device(device) {
            Device::Keyboard => format!("Move your paddle with [{up}] and [{down}]."),
            Device::Gamepad => "Move your paddle with the left stick.".into(),
            Device::Mouse => "Move your paddle with the mouse.".into(),
            Device::Touch => "Drag a finger up and down to move your paddle.".into(),
        }
    }

    pub(super) fn smash(&self, side: Side, device: Device) -> String {
        match self.steering_device(device) {
            Device::Keyboard => self.key(Binding::Smash(side)),
            Device::Gamepad => self.settings.bindings.pad_smash.name(),
            Device::Mouse => format!("{} click", capitalised(&self.settings.bindings.mouse_smash.name())),
            Device::Touch => "Tap".into(),
        }
    }

    /// An instruction in lower case, such as "press [Space]".
    pub(super) fn how_to_smash(&self, device: Device) -> String {
        match self.steering_device(device) {
            Device::Keyboard | Device::Gamepad => format!("press [{}]", self.smash(Side::Left, device)),
            Device::Mouse | Device::Touch => self.smash(Side::Left, device).to_lowercase(),
        }
    }
}

/// What both screens need in order to show a topic.
#[derive(SystemParam)]
struct TopicView<'w> {
    controls: ControlNames<'w>,
    stage: ResMut<'w, Stage>,
    records: ResMut<'w, Records>,
}

impl TopicView<'_> {
    fn show(&mut self, topic: Topic, menu: &mut Menu) {
        menu.line(topic.explanation(&self.controls, menu.device()));
        self.stage.play(topic);
        self.records.mark_seen(topic.lesson());
    }
}

fn how_to_play(mode: Res<MatchMode>, mut view: TopicView, mut menu: ResMut<Menu>, mut commands: Commands) {
    menu.open(Layout::Lesson, "how to play");
    let mut shown = view.stage.topic();
    for &topic in Topic::VARIANTS {
        if menu.next_has_focus() {
            shown = topic;
        }
        menu.button(topic.label(), "");
    }
    view.show(shown, &mut menu);
    let is_in_match = *mode != MatchMode::Backdrop;
    if !is_in_match {
        // The arrows pass over the later topics on their way to the button, so Enter on a topic starts its drill.
        let is_confirmed = menu.press.confirms() && menu.page.focus < Topic::VARIANTS.len();
        let by_key = is_confirmed && matches!(menu.device(), Device::Keyboard | Device::Gamepad);
        if menu.button("Try it", "") || by_key {
            commands.insert_resource(CameFromHowToPlay);
            commands.queue(start_drill(shown.lesson(), false));
        }
    }
    if menu.back("Back") {
        commands.queue(show(if is_in_match { Screen::Paused } else { Screen::Title }));
    }
}

/// The lessons that are being shown before a match.
#[derive(Resource)]
struct PendingLessons {
    /// The current lesson is first.
    lessons: Vec<Lesson>,
    start_match: Box<dyn FnOnce(&mut World) + Send + Sync>,
    /// The screen that Back leads to.
    home: Screen,
}

/// Shows each of `lessons`, and then runs `start_match`.
pub(super) fn teach(
    world: &mut World,
    lessons: Vec<Lesson>,
    home: Screen,
    start_match: impl FnOnce(&mut World) + Send + Sync + 'static,
) {
    if lessons.is_empty() {
        return start_match(world);
    }
    world.insert_resource(PendingLessons { lessons, start_match: Box::new(start_match), home });
    quit_to(Screen::Lesson)(world);
}

fn lesson(
    pending: If<Res<PendingLessons>>,
    mut view: TopicView,
    mut menu: ResMut<Menu>,
    mut commands: Commands,
) {
    let lesson = pending.lessons[0];
    menu.open(Layout::Lesson, &format!("how to {lesson}"));
    view.show(Topic::of(lesson), &mut menu);
    if menu.button(if pending.lessons.len() > 1 { "Next" } else { "Start match" }, "") {
        commands.queue(|world: &mut World| {
            if let Some(PendingLessons { lessons, start_match, home }) = world.remove_resource() {
                teach(world, lessons[1..].to_vec(), home, start_match);
            }
        });
    }
    if menu.back("Back") {
        commands.queue(show(pending.home));
    }
}

//! The [`Settings`] resource and its defaults.

use bevy::prelude::*;

use crate::game::{Court, GameSpeed, PaddleSize, Player, Points, Rules, Side, Style};
use crate::input::{Bindings, Devices};
use crate::pacing::{Bounded, FrameCap, FrameQueue, LowLag, Pacing, Present, TickRate};
use crate::platform::Relay;
use crate::ui::Theme;

pub(crate) type Volume = Bounded<0, 100>;
pub(crate) type WindowWidth = Bounded<640, 7680>;
pub(crate) type WindowHeight = Bounded<360, 4320>;

/// Everything that a player can choose, and a few values that the game remembers between runs.
///
/// A write takes effect in the same frame, except that [`style`](Self::style), [`court`](Self::court), the
/// points to win, the opponent and the player's side wait for the next match. A replay or an online match has
/// its own rules, so it ignores the tick rate, the game speed and the paddle sizes.
#[derive(Resource, Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Ticks per second. The game keeps its speed when this changes. Setting the timestep of `Time<Fixed>`
    /// also updates this field.
    pub tick_rate: TickRate,
    /// How a finished frame reaches the screen.
    pub present_mode: Present,
    /// The maximum frames per second, or `None` for no cap.
    pub frame_cap: Option<FrameCap>,
    /// Whether frame times are snapped to whole refreshes of the display.
    pub steady_clock: bool,
    /// Whether each frame starts as late as is safe, to reduce input lag.
    pub low_lag: LowLag,
    /// The rule set: modern, classic or arcade.
    pub style: Style,
    /// The court, with its obstacles and other pieces.
    pub court: Court,
    /// The points that win a modern or a classic match.
    pub points: Points,
    /// The points that win an arcade match.
    pub arcade_points: Points,
    /// The speed of the ball and the paddles, in percent.
    pub game_speed: GameSpeed,
    /// The lengths of the left and the right paddle, in percent.
    pub paddle_size: [PaddleSize; 2],
    pub(crate) frame_queue: FrameQueue,
    pub(crate) opponent: Player,
    /// The side that the human plays against a computer.
    pub(crate) side: Side,
    pub(crate) fullscreen: bool,
    pub(crate) maximised: bool,
    pub(crate) width: WindowWidth,
    pub(crate) height: WindowHeight,
    pub(crate) theme: Theme,
    pub(crate) volume: Volume,
    /// The music's volume, relative to the other sounds.
    pub(crate) music: Volume,
    pub(crate) mute: bool,
    pub(crate) reduced_motion: bool,
    pub(crate) devices: Devices,
    pub(crate) bindings: Bindings,
    /// The player's name in online rooms.
    pub(crate) name: String,
    pub(crate) relay: Relay,
    /// The longest rally against the practice wall.
    pub(crate) best_rally: Bounded<0, { u16::MAX }>,
    /// The address that the player last joined.
    pub(crate) last_address: String,
    /// The labels of the bound keys that the player's keyboard layout names differently from the US layout.
    /// Each entry is `US name:label`, as in `Q:a Quote:ù`. The game writes this.
    pub(crate) key_labels: String,
}

impl Default for Settings {
    fn default() -> Self {
        let (pacing, rules) = (Pacing::default(), Rules::default());
        Self {
            tick_rate: rules.tick_rate,
            present_mode: pacing.present_mode,
            frame_cap: pacing.frame_cap,
            steady_clock: pacing.steady_clock,
            low_lag: pacing.low_lag,
            style: rules.style,
            court: rules.layout,
            points: rules.points,
            arcade_points: Rules::of(Style::Arcade).points,
            game_speed: rules.speed,
            paddle_size: rules.paddle_size,
            frame_queue: pacing.frame_queue,
            opponent: Player::Normal,
            side: Side::Left,
            fullscreen: false,
            maximised: false,
            width: Bounded::clamped(1280),
            height: Bounded::clamped(720),
            theme: default(),
            volume: Bounded::clamped(70),
            music: Bounded::clamped(60),
            mute: false,
            reduced_motion: false,
            devices: default(),
            bindings: default(),
            name: String::new(),
            relay: default(),
            best_rally: Bounded::clamped(0),
            last_address: String::new(),
            key_labels: String::new(),
        }
    }
}

impl Settings {
    /// The rules of a new match.
    pub(crate) fn rules(&self) -> Rules {
        let points = if self.style == Style::Arcade { self.arcade_points } else { self.points };
        let mut rules = Rules { points, layout: self.court, ..Rules::of(self.style) };
        // A lead of two would make a match to one point take two.
        rules.tuning.win_by = rules.tuning.win_by.min(points.get() as u8);
        self.adjusted(rules)
    }

    /// A copy of these settings with the style, court, points, tick rate, speed and paddle sizes of `rules`.
    pub(crate) fn with_rules(&self, rules: &Rules) -> Self {
        let mut settings = Self {
            style: rules.style,
            court: rules.layout,
            tick_rate: rules.tick_rate,
            game_speed: rules.speed,
            paddle_size: rules.paddle_size,
            ..self.clone()
        };
        match rules.style {
            Style::Arcade => settings.arcade_points = rules.points,
            Style::Modern | Style::Classic => settings.points = rules.points,
        }
        settings
    }

    /// Returns `rules` with the settings that can change during a match: tick rate, speed and paddle sizes.
    pub(crate) fn adjusted(&self, rules: Rules) -> Rules {
        Rules { tick_rate: self.tick_rate, speed: self.game_speed, paddle_size: self.paddle_size, ..rules }
    }

    /// The left and right players: a human on the chosen side, and the chosen opponent on the other.
    pub(crate) fn players(&self) -> [Player; 2] {
        let mut players = [self.opponent; 2];
        players[self.side] = Player::Human;
        players
    }
}

//! Test helper: a headless app with the game's real plugins, which a test advances by frames or ticks.

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use pong::pacing::{Interpolated, TickRate};
use pong::{
    Ball, Court, GameEvent, Match, Paddle, PaddleCommand, Player, Points, PongPlugin, Rules, Settings, Side,
    Snapshot, Style, run_tick, start_match,
};
use proptest::test_runner::{Config, RngSeed};

pub const SIDES: [Side; 2] = [Side::Left, Side::Right];

/// A proptest configuration that runs this many cases from a fixed seed.
pub fn seeded_cases(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1972), failure_persistence: None, ..default() }
}

/// Settings for [`Game::new`]: `rate` ticks a second.
pub fn at_rate(rate: u16) -> impl FnOnce(&mut Settings) {
    move |settings| settings.tick_rate = TickRate::clamped(rate)
}

/// The built-in court with this name.
pub fn court(name: &str) -> Court {
    Court::built_in().find(|court| court.name() == name).unwrap()
}

/// The TOML for one piece in a court file. `rest` holds any further lines.
pub fn piece(shape: &str, at: &str, size: &str, rest: &str) -> String {
    format!("[[piece]]\nshape = '{shape}'\nat = {at}\nsize = {size}\n{rest}\n")
}

/// Loads a court from the text of a court file.
pub fn try_court(text: &str) -> Result<Court, pong::CourtError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.toml"), text).unwrap();
    Court::from_file(folder.path().join("mine.toml"))
}

pub fn court_from(text: &str) -> Court {
    try_court(text).unwrap()
}

/// Settings for [`Game::new`]: an arcade match to 99 points on `court`, at `rate` ticks a second.
pub fn arcade(rate: u16, court: Court) -> impl FnOnce(&mut Settings) {
    move |settings| {
        at_rate(rate)(settings);
        (settings.style, settings.court, settings.arcade_points) =
            (Style::Arcade, court, Points::clamped(99));
    }
}

/// Plays until `points` points have been scored in total. Returns the fraction that the left side won.
pub fn play_points(game: &mut Game, points: u32) -> f32 {
    let played = (0..100_000).any(|_| {
        game.frame(0.1);
        game.state().score().iter().sum::<u32>() == points
    });
    assert!(played, "the rally never ends");
    game.state().score()[0] as f32 / points as f32
}

/// Commands for both paddles that depend only on the tick, and keep both moving.
pub fn scripted_commands(tick: u64) -> [f32; 2] {
    [(tick / 37 % 5) as f32 / 2.0 - 1.0, (tick / 53 % 3) as f32 - 1.0]
}

#[derive(Resource, Default)]
struct EventLog(Vec<GameEvent>);

/// A headless app with a match in progress.
#[derive(Deref, DerefMut)]
pub struct Game {
    #[deref]
    app: App,
    ball: Entity,
    paddles: [Entity; 2],
}

impl Game {
    pub fn new(seed: u64, players: [Player; 2], configure: impl FnOnce(&mut Settings)) -> Self {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, PongPlugin));
        let world = app.world_mut();
        configure(&mut world.resource_mut());
        start_match(world, seed, players);
        let ball = world.query_filtered::<Entity, With<Ball>>().single(world).unwrap();
        let paddles = SIDES.map(|side| {
            let mut all = world.query::<(Entity, &Paddle)>();
            all.iter(world).find(|(_, paddle)| paddle.side() == side).unwrap().0
        });
        Self { app, ball, paddles }
    }

    /// A match in which the test controls both paddles, just after the first serve.
    pub fn served(configure: impl FnOnce(&mut Settings)) -> Self {
        let mut game = Self::new(1, [Player::External; 2], configure);
        game.serve();
        game
    }

    /// Logs every [`GameEvent`] from now on. Read the log with [`Self::events`].
    pub fn with_event_log(mut self) -> Self {
        let listen =
            |mut events: MessageReader<GameEvent>, mut log: ResMut<EventLog>| log.0.extend(events.read());
        self.init_resource::<EventLog>().add_systems(Update, listen);
        self
    }

    pub fn events(&self) -> &[GameEvent] {
        &self.world().resource::<EventLog>().0
    }

    pub fn clear_event_log(&mut self) {
        self.insert_resource(EventLog::default());
    }

    /// Runs ticks until the ball has been served.
    pub fn serve(&mut self) {
        assert_eq!(self.state().winner(), None);
        while self.velocity() == Vec2::ZERO {
            self.tick([0.0; 2]);
        }
    }

    /// Runs one frame that lasts `seconds`.
    pub fn frame(&mut self, seconds: f64) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds))).update();
    }

    /// Runs one frame that contains exactly `ticks` ticks.
    pub fn frame_with_ticks(&mut self, ticks: u32) {
        self.insert_resource(TimeUpdateStrategy::FixedTimesteps(ticks)).update();
    }

    /// Runs one tick outside any frame, with each paddle's command from -1 to 1.
    pub fn tick(&mut self, commands: [f32; 2]) {
        run_tick(self.world_mut(), commands.map(PaddleCommand::new));
    }

    /// Moves the ball to `from`, and sets its velocity.
    pub fn shoot(&mut self, from: Vec2, velocity: Vec2) {
        let mut ball = self.app.world_mut().entity_mut(self.ball);
        ball.get_mut::<Transform>().unwrap().translation = from.extend(0.0);
        ball.get_mut::<Ball>().unwrap().velocity = velocity;
    }

    /// Shoots the ball past a paddle, so that `side` scores.
    pub fn score_for(&mut self, side: Side) {
        self.serve();
        let toward = -self.paddle(side).x.signum();
        self.shoot(Vec2::new(toward * 799.0, 400.0), Vec2::X * toward * 2000.0);
        self.tick([0.0; 2]);
    }

    pub fn place_paddle(&mut self, side: Side, y: f32) {
        self.app.world_mut().get_mut::<Transform>(self.paddles[side]).unwrap().translation.y = y;
    }

    /// The ball's position as it is drawn, which may be interpolated between ticks.
    pub fn ball(&self) -> Vec2 {
        self.world().get::<Transform>(self.ball).unwrap().translation.truncate()
    }

    /// The ball's position in the simulation, without interpolation.
    pub fn simulated_ball(&self) -> Vec2 {
        let (path, pose) = self.world().entity(self.ball).components::<(&Interpolated, &Transform)>();
        path.true_pose(pose).translation.truncate()
    }

    /// The ball's velocity.
    pub fn velocity(&self) -> Vec2 {
        self.world().get::<Ball>(self.ball).unwrap().velocity
    }

    pub fn paddle(&self, side: Side) -> Vec2 {
        self.world().get::<Transform>(self.paddles[side]).unwrap().translation.truncate()
    }

    pub fn state(&self) -> Match {
        *self.world().resource()
    }

    pub fn rules(&self) -> Rules {
        *self.world().resource()
    }

    pub fn settings(&mut self) -> Mut<'_, Settings> {
        self.world_mut().resource_mut()
    }

    pub fn checksum(&self) -> u64 {
        Snapshot::take(self.world()).checksum()
    }

    /// The highest that the ball's centre can be.
    pub fn max_ball_y(&self) -> f32 {
        self.rules().court().y / 2.0 - self.rules().ball_radius()
    }

    /// How far from the net the ball's centre is when it meets a paddle's face.
    pub fn paddle_contact_x(&self) -> f32 {
        let rules = self.rules();
        self.paddle(Side::Right).x - rules.paddle_size(Side::Right).x / 2.0 - rules.ball_radius()
    }

    /// Makes the ball hit the right paddle at velocity `incoming`, `above` units above the paddle's centre,
    /// while the paddle has the command `push`. Returns the ball's velocity after the hit.
    pub fn returned(&mut self, above: f32, incoming: Vec2, push: f32) -> Vec2 {
        self.place_paddle(Side::Right, 0.0);
        self.shoot(Vec2::new(self.paddle_contact_x() - 0.01, above), incoming);
        self.tick([0.0, push]);
        assert!(self.velocity().x < 0.0, "the paddle missed");
        self.velocity()
    }
}

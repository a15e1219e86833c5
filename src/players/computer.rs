//! The computer player. It sends the same commands as a person, late and a little wrong.
//!
//! It makes one plan each time the ball turns, and then goes straight there, so it cannot jitter.
//! All its times are in seconds, so it plays the same at any tick rate.

use std::collections::HashMap;
use std::sync::LazyLock;

use bevy::prelude::*;
use serde::Deserialize;

use crate::game::{
    BALL_RADIUS, COURT, GameState, MatchBegan, PADDLE_WIDTH, PADDLE_X, PaddleCommand, PaddleCommands, Player,
    Players, Random, Side, Snapshot, TickSystems,
};

pub(crate) fn plugin(app: &mut App) {
    app.insert_resource(Minds::new(0))
        .add_systems(FixedPreUpdate, steer_computers.in_set(TickSystems::Commands))
        .add_observer(|start: On<MatchBegan>, mut minds: ResMut<Minds>| {
            *minds = Minds::new(start.opening.game.seed)
        });
}

/// A paddle this near to its target, in court units, has arrived.
const NEAR_ENOUGH: f32 = 1.5;

/// The error doubles over this many hits, so every rally ends.
const TIRING_HITS: f32 = 30.0;

/// One level of `assets/levels.toml`, which explains the fields.
#[derive(Clone, Copy, Deserialize)]
struct Skill {
    reaction: f32,
    effort: f32,
    error: f32,
    attack: f32,
    recover: f32,
}

/// By [`Player`], in the order of its variants.
static SKILLS: LazyLock<[Option<Skill>; Player::ALL.len()]> = LazyLock::new(|| {
    let levels: HashMap<String, Skill> = toml_edit::de::from_str(include_str!("../../assets/levels.toml"))
        .expect("the built-in levels are valid");
    Player::ALL.map(|player| levels.get(player.name()).copied())
});

#[derive(Resource)]
struct Minds([Mind; 2]);

impl Minds {
    /// Each has a stream of its own, so retuning one never changes the game's.
    fn new(seed: u64) -> Self {
        let mut seeds = Random::new(!seed);
        let randoms = [(); 2].map(|()| Random::new(seeds.next_u64()));
        Self(randoms.map(|random| Mind { random, heading: None, reacting: None, target: 0.0 }))
    }
}

struct Mind {
    random: Random,
    /// Where the ball was last seen to be going, or `None` before a serve.
    heading: Option<Side>,
    /// The seconds until it makes its next plan.
    reacting: Option<f32>,
    target: f32,
}

fn steer_computers(
    players: Res<Players>,
    state: GameState,
    mut minds: ResMut<Minds>,
    mut commands: ResMut<PaddleCommands>,
) {
    let now = state.snapshot();
    for side in Side::ALL {
        if let Some(Some(skill)) = SKILLS.get(players[side] as usize) {
            commands.set(side, minds.0[side].command(skill, side, &now));
        }
    }
}

impl Mind {
    fn command(&mut self, skill: &Skill, side: Side, now: &Snapshot) -> PaddleCommand {
        let heading = (now.ball_velocity.x != 0.0).then(|| Side::toward(now.ball_velocity.x));
        if heading != self.heading {
            self.heading = heading;
            self.reacting = Some(skill.reaction);
        }
        self.reacting = self.reacting.map(|seconds| seconds - now.rules.step());
        if self.reacting.take_if(|seconds| *seconds <= 0.0).is_some() {
            let target = match heading {
                None => 0.0,
                Some(heading) if heading == side => self.plan_return(skill, side, now),
                Some(_) => now.paddle_y[side] * (1.0 - skill.recover),
            };
            let (lowest, highest) = now.rules.paddle_range(side);
            self.target = target.clamp(lowest, highest);
        }

        let distance = self.target - now.paddle_y[side];
        if distance.abs() < NEAR_ENOUGH {
            return PaddleCommand::default();
        }
        PaddleCommand::new((distance / now.rules.paddle_step()).clamp(-skill.effort, skill.effort))
    }

    fn plan_return(&mut self, skill: &Skill, side: Side, now: &Snapshot) -> f32 {
        let velocity = now.ball_velocity;
        let face = side.sign() * (PADDLE_X - PADDLE_WIDTH / 2.0 - BALL_RADIUS);
        let climb = velocity.y * (face - now.ball.x) / velocity.x;

        // The walls fold a straight line into a triangle wave.
        let top = COURT.y / 2.0 - BALL_RADIUS;
        let arrival = ((now.ball.y + climb - top).rem_euclid(4.0 * top) - 2.0 * top).abs() - top;

        let difficulty = (velocity.length() / now.rules.tuning.serve_speed).sqrt()
            * (1.0 + (velocity.y / velocity.x).abs() / 2.0)
            * (1.0 + now.game.rally as f32 / TIRING_HITS);
        // Three uniform numbers add up to a bell curve with a spread of one.
        let slip = self.random.signed() + self.random.signed() + self.random.signed();

        let away_from_rival = -now.paddle_y[side.opposite()].signum();
        let direction = if self.random.unit() < 0.75 { away_from_rival } else { -away_from_rival };
        let aim = direction * skill.attack * self.random.unit().sqrt() * now.rules.paddle_size(side).y / 2.0;
        arrival + slip * skill.error * difficulty - aim
    }
}

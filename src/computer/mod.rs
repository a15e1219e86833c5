//! The computer player. It sends the same commands as a person, late and a little wrong.
//!
//! It makes a plan when the ball turns, and then goes straight there, so it cannot jitter. All its
//! times are in seconds, so it plays the same at any tick rate.

mod forecast;
mod orders;
mod shots;

#[cfg(test)]
mod tests;

use bevy::prelude::*;

use crate::content::Skill;
use crate::game::{
    GameState, MatchBegan, PaddleCommand, PaddleCommands, Players, Random, Side, Snapshot, Stroke,
    TickSystems,
};
use forecast::Forecast;
pub(crate) use orders::Order;
use shots::Shot;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Minds>()
        .add_systems(FixedPreUpdate, steer_computers.in_set(TickSystems::Commands))
        .add_observer(|start: On<MatchBegan>, mut minds: ResMut<Minds>| {
            *minds = Minds::new(start.opening.game.seed, Players(start.players));
        });
}

/// A paddle this near to its target, in court units, has arrived.
const NEAR_ENOUGH: f32 = 1.5;

/// The error doubles over this many hits, so every rally ends.
const TIRING_HITS: f32 = 30.0;

/// A curve or a piece that moves the ball's arrival this far calls for a new plan.
const SURPRISE: f32 = 30.0;

/// The share of its shots that it aims away from the other paddle.
const AIMS_AWAY: f32 = 0.75;

/// One who tires does so from this hit of a rally on.
const FRESH_HITS: u32 = 6;

#[derive(Resource, Default)]
pub(crate) struct Minds([Option<Mind>; 2]);

impl Minds {
    /// Makes each computer play `order` from its next plan on, with no error.
    pub(crate) fn demonstrate(&mut self, order: Order) {
        for mind in self.0.iter_mut().flatten() {
            (mind.order, mind.skill.error, mind.skill.timing) = (Some(order), 0.0, 0.0);
        }
    }

    /// Each has a stream of its own, so retuning one never changes the game's.
    fn new(seed: u64, players: Players) -> Self {
        let mut seeds = Random::new(!seed);
        Self(Side::ALL.map(|side| {
            let random = Random::new(seeds.next_u64());
            let skill = Skill::of(players[side])?;
            Some(Mind {
                side,
                skill,
                order: None,
                random,
                heading: None,
                has_smashed: false,
                reacting: None,
                plan: None,
                target: 0.0,
            })
        }))
    }
}

struct Mind {
    side: Side,
    skill: Skill,
    order: Option<Order>,
    random: Random,
    /// Where the ball was last seen to be going, or `None` before a serve.
    heading: Option<Side>,
    /// The ball that is going away is its own smash.
    has_smashed: bool,
    /// The seconds until it makes its next plan.
    reacting: Option<f32>,
    plan: Option<Plan>,
    target: f32,
}

/// How it means to return the ball that is coming.
struct Plan {
    /// Where it expects the ball, but for its error.
    arrival: f32,
    /// Its error, on a bell curve with a spread of one.
    slip: f32,
    /// From the paddle's centre up to where it wants the ball.
    aim: f32,
    shot: Shot,
}

fn steer_computers(state: GameState, mut minds: ResMut<Minds>, mut commands: ResMut<PaddleCommands>) {
    let now = state.snapshot();
    for mind in minds.0.iter_mut().flatten() {
        commands.set(mind.side, mind.command(&now));
    }
}

impl Mind {
    fn command(&mut self, now: &Snapshot) -> PaddleCommand {
        self.watch(now);
        self.reacting = self.reacting.map(|seconds| seconds - now.rules.step());
        if self.reacting.take_if(|seconds| *seconds <= 0.0).is_some() {
            let target = match self.heading {
                None => 0.0,
                Some(heading) if heading == self.side => self.plan_return(now),
                Some(_) => now.paddle_y[self.side] * (1.0 - self.skill.recover) + self.skill.home,
            };
            let (lowest, highest) = now.rules.paddle_range(self.side);
            self.target = target.clamp(lowest, highest);
        }

        if self.skill.follows && self.heading == Some(self.side.opposite()) {
            self.target = now.paddle_y[self.side.opposite()];
        }

        let shot = self.plan.as_mut().map(|plan| &mut plan.shot);
        let (wind_up, swings) = shot.map_or((None, false), |shot| shot.play(now, self.side));
        let distance = self.target + wind_up.unwrap_or(0.0) - now.paddle_y[self.side];
        // The flick of a curve is at full speed, however lazy the walk to it.
        let effort = if wind_up.is_some() && distance.abs() < 3.0 * now.rules.paddle_step() {
            1.0
        } else {
            self.skill.effort
        };
        let share = if distance.abs() < NEAR_ENOUGH { 0.0 } else { distance / now.rules.paddle_step() };
        let command = PaddleCommand::new(share.clamp(-effort, effort));
        if swings { command.with_smash() } else { command }
    }

    /// Starts to react if the ball has turned, or has strayed from where it was expected.
    fn watch(&mut self, now: &Snapshot) {
        let heading = (now.ball_velocity.x != 0.0).then(|| Side::toward(now.ball_velocity.x));
        if heading != self.heading {
            let (skill, is_smash) = (&self.skill, now.game.play.stroke == Stroke::Smash);
            let hesitation = skill.flinch * f32::from(is_smash)
                + skill.gloats * f32::from(self.has_smashed)
                + skill.tires * now.game.rally.saturating_sub(FRESH_HITS) as f32;
            self.reacting = Some(skill.reaction + if heading == Some(self.side) { hesitation } else { 0.0 });
            self.has_smashed = heading == Some(self.side.opposite()) && is_smash;
            (self.heading, self.plan) = (heading, None);
        } else if let Some(plan) =
            self.plan.as_ref().filter(|_| self.reacting.is_none() && !now.rules.is_plain())
            && (Forecast::new(now, self.skill.reads).arrival - plan.arrival).abs() > SURPRISE
        {
            self.reacting = Some(self.skill.reaction);
        }
    }

    fn plan_return(&mut self, now: &Snapshot) -> f32 {
        let (skill, velocity, random) = (&self.skill, now.ball_velocity, &mut self.random);
        let arrival = Forecast::new(now, skill.reads).arrival;
        let plan = self.plan.get_or_insert_with(|| {
            let slip = random.bell();
            let away = -now.paddle_y[self.side.opposite()].signum();
            let direction = if random.unit() < AIMS_AWAY { away } else { -away };
            let aim =
                direction * skill.attack * random.unit().sqrt() * now.rules.paddle_size(self.side).y / 2.0;
            let shot = Shot::choose(skill, self.order, now, direction, random);
            let aim = self.order.map_or(aim, |order| order.aim(now, arrival, shot.spin()));
            Plan { arrival, slip, aim, shot }
        });
        plan.arrival = arrival;
        let walk = (arrival - now.paddle_y[self.side]).abs() / (skill.effort * now.rules.tuning.paddle_speed);
        let spare = forecast::seconds_left(now) - walk;
        // One who curves every shot cannot help it.
        if skill.curve < 1.0 {
            plan.shot.fit_into(spare);
        }
        // At full stretch it is content to get the ball back.
        if now.rules.shots.is_some() && spare < 0.0 {
            plan.aim = 0.0;
        }

        let difficulty = (velocity.length() / now.rules.tuning.serve_speed).sqrt()
            * (1.0 + (velocity.y / velocity.x).abs().min(4.0) / 2.0)
            * (1.0 + now.game.rally as f32 / TIRING_HITS);
        arrival + plan.slip * skill.error * difficulty - plan.aim
    }
}

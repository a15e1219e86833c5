//! The computer player. It sends the same commands as a person, with a reaction delay and some error.
//!
//! It makes a plan only when the ball turns round or strays from the forecast, and then moves straight to its
//! target, so its paddle does not jitter. All its times are in seconds, so it plays alike at any tick rate.

mod forecast;
mod request;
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
pub(crate) use request::ShotRequest;
use shots::Shot;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<ComputerPlayers>()
        .add_systems(FixedPreUpdate, steer_computers.in_set(TickSystems::Commands))
        .add_observer(|start: On<MatchBegan>, mut computers: ResMut<ComputerPlayers>| {
            *computers = ComputerPlayers::new(start.opening.game.seed, Players(start.players));
        });
}

/// A paddle this near to its target, in court units, has arrived.
const ARRIVAL_TOLERANCE: f32 = 1.5;

/// The aiming error grows with the rally and has doubled after this many hits, so every rally ends.
const HITS_TO_DOUBLE_ERROR: f32 = 30.0;

/// The computer plans again if a curve or a piece moves the predicted arrival this far, in court units.
const REPLAN_DISTANCE: f32 = 30.0;

/// The fraction of shots that the computer aims away from the opponent's paddle.
const AIM_AWAY_CHANCE: f32 = 0.75;

/// A player with `Skill::tires` reacts more slowly for each hit of a rally beyond this many.
const HITS_BEFORE_TIRING: u32 = 6;

/// The computer player on each side, or `None` where the computer does not play.
#[derive(Resource, Default)]
pub(crate) struct ComputerPlayers([Option<ComputerPlayer>; 2]);

impl ComputerPlayers {
    /// Makes each computer player play the requested shot from its next plan on, with no error.
    pub(crate) fn demonstrate(&mut self, request: ShotRequest) {
        for computer in self.0.iter_mut().flatten() {
            (computer.request, computer.skill.error, computer.skill.timing) = (Some(request), 0.0, 0.0);
        }
    }

    /// Each computer player has its own random stream, so retuning a player never changes the game's stream.
    fn new(seed: u64, players: Players) -> Self {
        let mut seeds = Random::new(!seed);
        Self(Side::ALL.map(|side| {
            let random = Random::new(seeds.next_u64());
            let skill = Skill::of(players[side])?;
            Some(ComputerPlayer {
                side,
                skill,
                request: None,
                random,
                heading: None,
                has_smashed: false,
                reaction_left: None,
                plan: None,
                target: 0.0,
            })
        }))
    }
}

struct ComputerPlayer {
    side: Side,
    skill: Skill,
    /// A shot to play instead of choosing one.
    request: Option<ShotRequest>,
    random: Random,
    /// The side that the ball was last seen heading for, or `None` before a serve.
    heading: Option<Side>,
    /// The outgoing ball is this player's own smash.
    has_smashed: bool,
    /// The seconds until this player makes its next plan.
    reaction_left: Option<f32>,
    plan: Option<Plan>,
    /// The height that the paddle is moving to.
    target: f32,
}

/// How the computer intends to return the incoming ball.
struct Plan {
    /// The predicted height of the ball at the paddle, before the player's error is added.
    arrival: f32,
    /// The player's error for this return, sampled from a bell curve with a standard deviation of 1.
    error_sample: f32,
    /// How far above the paddle's centre to meet the ball, in court units.
    aim: f32,
    shot: Shot,
}

fn steer_computers(
    state: GameState,
    mut computers: ResMut<ComputerPlayers>,
    mut commands: ResMut<PaddleCommands>,
) {
    let now = state.snapshot();
    for computer in computers.0.iter_mut().flatten() {
        commands.set(computer.side, computer.command(&now));
    }
}

impl ComputerPlayer {
    fn command(&mut self, now: &Snapshot) -> PaddleCommand {
        self.observe_ball(now);
        self.reaction_left = self.reaction_left.map(|seconds| seconds - now.rules.step());
        if self.reaction_left.take_if(|seconds| *seconds <= 0.0).is_some() {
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
        // The flick that curves the ball is at full speed, even if the player normally moves more slowly.
        let effort = if wind_up.is_some() && distance.abs() < 3.0 * now.rules.paddle_step() {
            1.0
        } else {
            self.skill.effort
        };
        let axis = if distance.abs() < ARRIVAL_TOLERANCE { 0.0 } else { distance / now.rules.paddle_step() };
        let command = PaddleCommand::new(axis.clamp(-effort, effort));
        if swings { command.with_smash() } else { command }
    }

    /// Starts the reaction timer if the ball has changed direction or strayed from the forecast.
    fn observe_ball(&mut self, now: &Snapshot) {
        let heading = (now.ball_velocity.x != 0.0).then(|| Side::toward(now.ball_velocity.x));
        if heading != self.heading {
            let (skill, is_smash) = (&self.skill, now.game.play.stroke == Stroke::Smash);
            let hesitation = skill.flinch * f32::from(is_smash)
                + skill.gloats * f32::from(self.has_smashed)
                + skill.tires * now.game.rally.saturating_sub(HITS_BEFORE_TIRING) as f32;
            self.reaction_left =
                Some(skill.reaction + if heading == Some(self.side) { hesitation } else { 0.0 });
            self.has_smashed = heading == Some(self.side.opposite()) && is_smash;
            (self.heading, self.plan) = (heading, None);
        } else if let Some(plan) =
            self.plan.as_ref().filter(|_| self.reaction_left.is_none() && !now.rules.is_plain())
            && (Forecast::new(now, self.skill.reads).arrival - plan.arrival).abs() > REPLAN_DISTANCE
        {
            self.reaction_left = Some(self.skill.reaction);
        }
    }

    /// Makes or updates the plan for the incoming ball, and returns the height to move the paddle to.
    fn plan_return(&mut self, now: &Snapshot) -> f32 {
        let (skill, velocity, random) = (&self.skill, now.ball_velocity, &mut self.random);
        let arrival = Forecast::new(now, skill.reads).arrival;
        let plan = self.plan.get_or_insert_with(|| {
            let error_sample = random.gaussian();
            let away = -now.paddle_y[self.side.opposite()].signum();
            let direction = if random.unit() < AIM_AWAY_CHANCE { away } else { -away };
            let aim =
                direction * skill.attack * random.unit().sqrt() * now.rules.paddle_size(self.side).y / 2.0;
            let shot = Shot::choose(skill, self.request, now, direction, random);
            let aim = self.request.map_or(aim, |request| request.aim(now, arrival, shot.spin()));
            Plan { arrival, error_sample, aim, shot }
        });
        plan.arrival = arrival;
        let travel_seconds =
            (arrival - now.paddle_y[self.side]).abs() / (skill.effort * now.rules.tuning.paddle_speed);
        let spare_seconds = forecast::seconds_left(now) - travel_seconds;
        // A player who always curves tries to do so even without enough time.
        if skill.curve < 1.0 {
            plan.shot.cancel_curve_if_rushed(spare_seconds);
        }
        // With no time to spare, give up aiming and just return the ball.
        if now.rules.shots.is_some() && spare_seconds < 0.0 {
            plan.aim = 0.0;
        }

        let difficulty = (velocity.length() / now.rules.tuning.serve_speed).sqrt()
            * (1.0 + (velocity.y / velocity.x).abs().min(4.0) / 2.0)
            * (1.0 + now.game.rally as f32 / HITS_TO_DOUBLE_ERROR);
        arrival + plan.error_sample * skill.error * difficulty - plan.aim
    }
}

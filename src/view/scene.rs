//! What this frame shows: the match as it is drawn, or the winning point again in slow motion.

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::cues::{Cue, CueSystems, Seen};
use crate::game::{
    CourtEntities, GameEvent, Happened, Marks, Match, Paused, Phase, Restored, Rules, Side, Stroke, Tick,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Scene>().add_systems(RunFixedMainLoop, film.after(CueSystems)).add_observer(
        |to: On<Restored>, mut scene: ResMut<Scene>| {
            // A menu restores after this frame was filmed, and the frame is still to be drawn.
            let ([ball, left, right], play) = (to.0.positions().map(Vec3::truncate), to.0.game.play);
            let now = Still {
                ball: Some(ball),
                paddles: [left, right],
                clock: play.clock,
                marks: play.marks,
                ..default()
            };
            *scene = Scene { now, ..default() };
        },
    );
}

/// The seconds before the winning point that are shown again, and how fast.
const FILMED: f64 = 1.4;
const SLOW_MOTION: f32 = 0.4;

/// The seconds of film for which the last frame is held.
const HELD: f64 = 0.2;

/// Everything that moves, at one instant.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Still {
    /// Seconds of film. They stand still in a pause.
    pub(super) time: f64,
    /// The court's own clock, which moves its pieces.
    pub(super) clock: f64,
    pub(super) ball: Option<Vec2>,
    /// Zero unless the ball is flying.
    pub(super) velocity: Vec2,
    pub(super) spin: f32,
    pub(super) stroke: Stroke,
    pub(super) paddles: [Vec2; 2],
    /// What each paddle's swing would make of the ball, and whether its meter can pay for a smash.
    pub(super) swings: [Stroke; 2],
    pub(super) charged: [bool; 2],
    pub(super) marks: Marks,
    /// The ball passes through the pieces.
    pub(super) released: bool,
}

#[derive(Resource, Default)]
pub(crate) struct Scene {
    pub(super) now: Still,
    /// The seconds of film in this frame.
    pub(super) delta: f32,
    /// Oldest first.
    stills: VecDeque<Still>,
    cues: VecDeque<(f64, GameEvent)>,
    /// The match is won, so the film is kept as it is.
    wrapped: bool,
    /// How far the slow motion has got.
    again: Option<f64>,
}

impl Scene {
    /// Begins to show the winning point again.
    pub(crate) fn play_again(&mut self) {
        self.again = self.stills.front().map(|first| first.time).filter(|_| self.wrapped);
    }

    pub(crate) fn stop(&mut self) {
        self.again = None;
    }

    pub(crate) fn is_playing_again(&self) -> bool {
        self.again.is_some()
    }

    pub(super) fn at(&self, time: f64) -> Option<Still> {
        let later = self.stills.partition_point(|still| still.time < time);
        let (from, to) = (self.stills.get(later.checked_sub(1)?)?, self.stills.get(later)?);
        let share = (time - from.time) / (to.time - from.time);
        // A ball that stops has jumped to the centre.
        let flown = to.ball.filter(|_| to.velocity != Vec2::ZERO);
        // One that a rollback has put beyond a portal has jumped too, and no cue says when.
        let reach = 2.0 * from.velocity.length().max(to.velocity.length()) * (to.time - from.time) as f32;
        let flown = flown.filter(|&at| {
            from.marks.entered == to.marks.entered || from.ball.is_some_and(|from| from.distance(at) < reach)
        });
        Some(Still {
            time,
            clock: from.clock.lerp(to.clock, share),
            ball: from.ball.zip(flown).map(|(from, to)| from.lerp(to, share as f32)),
            paddles: Side::ALL.map(|side| from.paddles[side].lerp(to.paddles[side], share as f32)),
            ..*from
        })
    }

    /// Adds the instant of an event, so that the film reaches a bounce between two frames too.
    fn add_cue(&mut self, event: GameEvent, live: &Still, speed_factor: f32) {
        let Some(&last) = self.stills.back() else { return };
        let flown = last
            .ball
            .filter(|_| event.happened != Happened::PortalOut)
            .map_or(0.0, |ball| ball.distance(event.at) / (last.velocity.length() * speed_factor).max(1.0));
        let time = (last.time + f64::from(flown)).min(live.time);
        if !matches!(event.happened, Happened::Swing(_) | Happened::Serve) {
            let clock = last.clock.lerp(live.clock, (time - last.time) / (live.time - last.time).max(1e-9));
            self.stills.push_back(Still {
                time,
                clock,
                ball: Some(event.at),
                velocity: event.velocity,
                ..*live
            });
        }
        self.cues.push_back((time, event));
        self.wrapped |= matches!(event.happened, Happened::Win(_));
    }
}

#[derive(SystemParam)]
struct Drawn<'w, 's> {
    game: Res<'w, Match>,
    rules: Res<'w, Rules>,
    seen: Res<'w, Seen>,
    tick: Res<'w, Tick>,
    fixed: Res<'w, Time<Fixed>>,
    court: Res<'w, CourtEntities>,
    poses: Query<'w, 's, &'static Transform>,
    balls: Query<'w, 's, &'static crate::game::Ball>,
}

impl Drawn<'_, '_> {
    /// While an event is still to be drawn, the ball keeps the look that it had in the frame `before`.
    fn still(&self, time: f64, before: &Still) -> Result<Still> {
        let Self { game, rules, seen, .. } = self;
        let [ball, left, right] =
            self.poses.get_many(self.court.moving())?.map(|pose| pose.translation.truncate());
        let behind = if self.tick.runs() { 1.0 - self.fixed.overstep_fraction() } else { 0.0 };
        // Online, a ball back at the centre would give away a point that is not yet certain.
        let in_play =
            game.points_played() == seen.points_played() && !matches!(game.phase, Phase::Over { .. });
        let (velocity, spin, stroke, marks) = match seen.is_current() {
            true => {
                (self.balls.get(self.court.ball)?.velocity, game.play.spin, game.play.stroke, game.play.marks)
            }
            false => (before.velocity, before.spin, before.stroke, before.marks),
        };
        Ok(Still {
            time,
            clock: game.play.clock - f64::from(behind * rules.step()),
            ball: (in_play || seen.awaits_a_point()).then_some(ball),
            velocity,
            spin,
            stroke,
            paddles: [left, right],
            swings: Side::ALL.map(|side| game.stroke(rules, side, 0.0)),
            charged: Side::ALL.map(|side| game.can_smash(rules, side)),
            marks,
            released: game.play.released,
        })
    }
}

fn film(
    drawn: Drawn,
    time: Res<Time>,
    paused: Res<Paused>,
    mut cues: bevy::ecs::message::MessageMutator<Cue>,
    mut scene: ResMut<Scene>,
) -> Result {
    let fresh: Vec<_> = cues.read().filter(|cue| !cue.again).map(|cue| cue.event).collect();
    if let Some(from) = scene.again {
        scene.delta = time.delta_secs() * SLOW_MOTION;
        let (to, end) = (from + f64::from(scene.delta), scene.stills.back().map_or(from, |last| last.time));
        let due = scene.cues.iter().filter(|(time, _)| (from..to).contains(time));
        cues.write_batch(due.map(|&(_, event)| Cue { event, again: true }));
        scene.now = scene.at(to).unwrap_or(Still { time: to, ball: None, ..scene.now });
        scene.again = (to < end + HELD).then_some(to);
        return Ok(());
    }

    let is_held = paused.0 && drawn.game.winner().is_none();
    scene.delta = if is_held { 0.0 } else { time.delta_secs() };
    let latest = scene.stills.back().map_or(0.0, |last| last.time).max(scene.now.time);
    let live = drawn.still(latest + f64::from(scene.delta), &scene.now)?;
    scene.now = live;
    if !scene.wrapped {
        fresh.into_iter().for_each(|event| scene.add_cue(event, &live, drawn.rules.speed_factor()));
    }
    if !scene.wrapped && scene.delta > 0.0 {
        scene.stills.push_back(live);
        while scene.stills.pop_front_if(|still| still.time < live.time - FILMED).is_some() {}
        while scene.cues.pop_front_if(|(time, _)| *time < live.time - FILMED).is_some() {}
    }
    Ok(())
}

//! What this frame shows: the live match, or a slow-motion replay of the winning point.

use std::collections::VecDeque;

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;

use super::cues::{Cue, CueSystems, DrawnMatch};
use crate::game::{
    CourtEntities, GameEvent, Happened, Match, Paused, Phase, PieceState, Restored, Rules, Side, Stroke, Tick,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Scene>().add_systems(RunFixedMainLoop, update_scene.after(CueSystems)).add_observer(
        |to: On<Restored>, mut scene: ResMut<Scene>| {
            // A menu restores the game after `update_scene` has run but before the frame is drawn, so the
            // restored positions must be filled in here.
            let ([ball, left, right], play) = (to.0.positions().map(Vec3::truncate), to.0.game.play);
            let now = Keyframe {
                ball: Some(ball),
                paddles: [left, right],
                clock: play.clock,
                piece_state: play.piece_state,
                ..default()
            };
            *scene = Scene { now, ..default() };
        },
    );
}

/// How many seconds of history are kept, which is how much of the winning point is replayed.
const HISTORY_SECONDS: f64 = 1.4;
/// The slow-motion replay's speed, as a fraction of normal speed.
const SLOW_MOTION_SPEED: f32 = 0.4;

/// How long the slow-motion replay holds its last frame, in seconds of scene time.
const HOLD_SECONDS: f64 = 0.2;

/// Everything that moves, at one instant.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Keyframe {
    /// Scene time in seconds, which stops during a pause.
    pub(super) time: f64,
    /// Simulated seconds, scaled by the game speed. The poses of the court's pieces are a function of this.
    pub(super) clock: f64,
    /// The ball's position, or `None` while the ball is hidden.
    pub(super) ball: Option<Vec2>,
    /// Zero unless the ball is flying.
    pub(super) velocity: Vec2,
    pub(super) spin: f32,
    pub(super) stroke: Stroke,
    pub(super) paddles: [Vec2; 2],
    /// The stroke that each paddle would play if it met the ball now.
    pub(super) swings: [Stroke; 2],
    /// Whether each side can smash: the rules allow smashes, and the side's meter, if any, has enough charge.
    pub(super) charged: [bool; 2],
    /// Which bricks are broken, and which boosters, portals and wells the ball has entered in this shot.
    pub(super) piece_state: PieceState,
    /// Whether the ball currently passes through the court's pieces instead of hitting them.
    pub(super) released: bool,
}

/// The state to draw in this frame, with a short history for the trail and the slow-motion replay.
#[derive(Resource, Default)]
pub(crate) struct Scene {
    pub(super) now: Keyframe,
    /// The seconds of scene time that pass in this frame.
    pub(super) delta: f32,
    /// The recent history, oldest first.
    keyframes: VecDeque<Keyframe>,
    /// Recent events, each with its scene time.
    cues: VecDeque<(f64, GameEvent)>,
    /// Whether the history has stopped updating, because the match is won.
    is_frozen: bool,
    /// The scene time that the slow-motion replay has reached, while it is playing.
    slow_motion_time: Option<f64>,
}

impl Scene {
    /// Starts the slow-motion replay of the winning point. Does nothing until the match is won.
    pub(crate) fn start_slow_motion(&mut self) {
        self.slow_motion_time = self.keyframes.front().map(|first| first.time).filter(|_| self.is_frozen);
    }

    /// Stops the slow-motion replay.
    pub(crate) fn stop_slow_motion(&mut self) {
        self.slow_motion_time = None;
    }

    pub(crate) fn is_in_slow_motion(&self) -> bool {
        self.slow_motion_time.is_some()
    }

    /// Interpolates the history at a scene time. Returns `None` outside the history.
    pub(super) fn at(&self, time: f64) -> Option<Keyframe> {
        let later = self.keyframes.partition_point(|keyframe| keyframe.time < time);
        let (from, to) = (self.keyframes.get(later.checked_sub(1)?)?, self.keyframes.get(later)?);
        let share = (time - from.time) / (to.time - from.time);
        // A stopped ball has been reset to the centre, so hide the ball instead of interpolating that jump.
        let flown = to.ball.filter(|_| to.velocity != Vec2::ZERO);
        // A rollback can move the ball through a portal without an event to give the time of the jump. Hide
        // the ball then too, if it moved further than its speed can explain.
        let reach = 2.0 * from.velocity.length().max(to.velocity.length()) * (to.time - from.time) as f32;
        let flown = flown.filter(|&at| {
            from.piece_state.entered == to.piece_state.entered
                || from.ball.is_some_and(|from| from.distance(at) < reach)
        });
        Some(Keyframe {
            time,
            clock: from.clock.lerp(to.clock, share),
            ball: from.ball.zip(flown).map(|(from, to)| from.lerp(to, share as f32)),
            paddles: Side::ALL.map(|side| from.paddles[side].lerp(to.paddles[side], share as f32)),
            ..*from
        })
    }

    /// Records an event, and adds a keyframe at the time that it happened, so that the history includes a
    /// bounce that falls between two frames. Swings and serves add no keyframe. A win freezes the history.
    fn add_cue(&mut self, event: GameEvent, live: &Keyframe, speed_factor: f32) {
        let Some(&last) = self.keyframes.back() else { return };
        let flown = last
            .ball
            .filter(|_| event.happened != Happened::PortalOut)
            .map_or(0.0, |ball| ball.distance(event.at) / (last.velocity.length() * speed_factor).max(1.0));
        let time = (last.time + f64::from(flown)).min(live.time);
        if !matches!(event.happened, Happened::Swing(_) | Happened::Serve) {
            let clock = last.clock.lerp(live.clock, (time - last.time) / (live.time - last.time).max(1e-9));
            self.keyframes.push_back(Keyframe {
                time,
                clock,
                ball: Some(event.at),
                velocity: event.velocity,
                ..*live
            });
        }
        self.cues.push_back((time, event));
        self.is_frozen |= matches!(event.happened, Happened::Win(_));
    }
}

/// The game state that a keyframe is taken from.
#[derive(SystemParam)]
struct LiveMatch<'w, 's> {
    game: Res<'w, Match>,
    rules: Res<'w, Rules>,
    drawn_match: Res<'w, DrawnMatch>,
    tick: Res<'w, Tick>,
    fixed: Res<'w, Time<Fixed>>,
    court: Res<'w, CourtEntities>,
    poses: Query<'w, 's, &'static Transform>,
    balls: Query<'w, 's, &'static crate::game::Ball>,
}

impl LiveMatch<'_, '_> {
    /// Captures this frame. While an event is waiting to be drawn, the ball keeps the velocity, spin, stroke
    /// and piece state of the keyframe `before`.
    fn keyframe(&self, time: f64, before: &Keyframe) -> Result<Keyframe> {
        let Self { game, rules, drawn_match, .. } = self;
        let [ball, left, right] =
            self.poses.get_many(self.court.moving())?.map(|pose| pose.translation.truncate());
        let behind = if self.tick.runs() { 1.0 - self.fixed.overstep_fraction() } else { 0.0 };
        // Online, drawing the ball back at the centre would reveal a point that is not yet confirmed.
        let in_play =
            game.points_played() == drawn_match.points_played() && !matches!(game.phase, Phase::Over { .. });
        let (velocity, spin, stroke, piece_state) = match drawn_match.is_up_to_date() {
            true => (
                self.balls.get(self.court.ball)?.velocity,
                game.play.spin,
                game.play.stroke,
                game.play.piece_state,
            ),
            false => (before.velocity, before.spin, before.stroke, before.piece_state),
        };
        Ok(Keyframe {
            time,
            clock: game.play.clock - f64::from(behind * rules.step()),
            ball: (in_play || drawn_match.has_pending_point()).then_some(ball),
            velocity,
            spin,
            stroke,
            paddles: [left, right],
            swings: Side::ALL.map(|side| game.stroke(rules, side, 0.0)),
            charged: Side::ALL.map(|side| game.can_smash(rules, side)),
            piece_state,
            released: game.play.released,
        })
    }
}

/// Advances the slow-motion replay if it is playing. Otherwise captures the live match and records it.
fn update_scene(
    source: LiveMatch,
    time: Res<Time>,
    paused: Res<Paused>,
    mut cues: bevy::ecs::message::MessageMutator<Cue>,
    mut scene: ResMut<Scene>,
) -> Result {
    let new_events: Vec<_> = cues.read().filter(|cue| !cue.slow_motion).map(|cue| cue.event).collect();
    if let Some(from) = scene.slow_motion_time {
        scene.delta = time.delta_secs() * SLOW_MOTION_SPEED;
        let (to, end) =
            (from + f64::from(scene.delta), scene.keyframes.back().map_or(from, |last| last.time));
        let due = scene.cues.iter().filter(|(time, _)| (from..to).contains(time));
        cues.write_batch(due.map(|&(_, event)| Cue { event, slow_motion: true }));
        scene.now = scene.at(to).unwrap_or(Keyframe { time: to, ball: None, ..scene.now });
        scene.slow_motion_time = (to < end + HOLD_SECONDS).then_some(to);
        return Ok(());
    }

    let is_paused = paused.0 && source.game.winner().is_none();
    scene.delta = if is_paused { 0.0 } else { time.delta_secs() };
    let latest = scene.keyframes.back().map_or(0.0, |last| last.time).max(scene.now.time);
    let live = source.keyframe(latest + f64::from(scene.delta), &scene.now)?;
    scene.now = live;
    if !scene.is_frozen {
        new_events.into_iter().for_each(|event| scene.add_cue(event, &live, source.rules.speed_factor()));
    }
    if !scene.is_frozen && scene.delta > 0.0 {
        scene.keyframes.push_back(live);
        while scene.keyframes.pop_front_if(|keyframe| keyframe.time < live.time - HISTORY_SECONDS).is_some() {
        }
        while scene.cues.pop_front_if(|(time, _)| *time < live.time - HISTORY_SECONDS).is_some() {}
    }
    Ok(())
}

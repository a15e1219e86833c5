//! One match's ggrs session: serves its requests, and tells the view what is new and what is certain.

use std::collections::VecDeque;
use std::mem::{discriminant, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::prelude::*;
use ggrs::{DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder};

use super::Failure;
use super::guard::{self, Body, Frames};
use crate::game::{
    Court, GameEvent, Happened, PaddleCommand, PaddleCommands, Scoreboard, Side, Snapshot, TickEvents,
    run_tick,
};
use crate::pacing::Interpolated;
use crate::replay::Recorder;

/// An end guesses at the other's commands for up to a quarter of a second, and then waits. At 240
/// ticks a second, two such windows just fit the 128 inputs that ggrs holds.
const WINDOWS_A_SECOND: u16 = 4;

/// The end that is ahead slows by this share for each second of its lead, up to the limit.
const SLOWING: (f32, f32) = (1.5, 0.05);

/// The lead is averaged over about this many seconds, so that jitter does not move the clock.
const LEAD_SECONDS: f32 = 0.5;

struct Config;

impl ggrs::Config for Config {
    type Input = PaddleCommand;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = Snapshot;
    type Address = ();
}

/// The socket that ggrs sees: two trays, which the link fills and empties.
#[derive(Clone, Default)]
struct Trays(Arc<Mutex<(Vec<((), ggrs::Message)>, Vec<ggrs::Message>)>>);

impl Trays {
    fn lock(&self) -> MutexGuard<'_, (Vec<((), ggrs::Message)>, Vec<ggrs::Message>)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<()> for Trays {
    fn send_to(&mut self, message: &ggrs::Message, (): &()) {
        self.lock().1.push(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<((), ggrs::Message)> {
        take(&mut self.lock().0)
    }
}

pub(super) struct Outgoing {
    pub(super) bytes: Vec<u8>,
    pub(super) needs_answer: bool,
}

/// A tick that ran on a guess.
struct Guess {
    commands: [PaddleCommand; 2],
    after: Snapshot,
    events: Vec<GameEvent>,
}

pub(super) struct Session {
    ggrs: P2PSession<Config>,
    trays: Trays,
    side: Side,
    /// The state after `certain_frames` frames, which no rollback can change.
    certain: Snapshot,
    certain_frames: i32,
    guesses: VecDeque<Guess>,
    /// Events that were announced on a guess, so that running them again is silent.
    announced: Vec<GameEvent>,
    /// The seconds by which this end runs ahead of the other.
    ahead: f32,
    pub(super) ticks: u64,
    pub(super) stalls: u64,
}

/// A point or a win must not be taken back. A bounce cannot wait, or it would be heard late.
fn waits_for_certainty(event: &GameEvent) -> bool {
    matches!(event.happened, Happened::Point(_) | Happened::Win(_))
}

impl Session {
    pub(super) fn new(opening: Snapshot, side: Side) -> Self {
        let trays = Trays::default();
        let window = opening.rules.tick_rate.get() / WINDOWS_A_SECOND;
        // The link decides when a peer is gone.
        let never = Duration::from_secs(u32::MAX.into());
        let ggrs = SessionBuilder::new()
            .with_max_prediction_window(window.into())
            .with_desync_detection_mode(DesyncDetection::On { interval: window.into() })
            .with_disconnect_timeout(never)
            .with_disconnect_notify_delay(never)
            .add_player(PlayerType::Local, side as usize)
            .and_then(|builder| builder.add_player(PlayerType::Remote(()), side.opposite() as usize))
            .and_then(|builder| builder.start_p2p_session(trays.clone()))
            .expect("one local and one remote player make a session");
        Self {
            ggrs,
            trays,
            side,
            certain: opening,
            certain_frames: 0,
            guesses: default(),
            announced: default(),
            ahead: 0.0,
            ticks: 0,
            stalls: 0,
        }
    }

    pub(super) fn outcome(&self) -> Option<&Snapshot> {
        Some(&self.certain).filter(|certain| certain.game.winner().is_some())
    }

    pub(super) fn lead(&self) -> u8 {
        self.guesses.len() as u8
    }

    /// The speed for this end's clock. Delay adds to both leads alike, so their difference is drift.
    pub(super) fn speed(&mut self, peer_lead: u8, frame_seconds: f32) -> f32 {
        let step = self.certain.rules.timestep().as_secs_f32();
        let ahead = (f32::from(self.lead()) - f32::from(peer_lead)) / 2.0 * step;
        self.ahead = self.ahead.lerp(ahead, (frame_seconds / LEAD_SECONDS).min(1.0));
        1.0 - ((self.ahead - step) * SLOWING.0).clamp(0.0, SLOWING.1)
    }

    pub(super) fn deliver(&mut self, bytes: &[u8]) {
        let window = self.ggrs.max_prediction() as i32;
        let frames =
            Frames { current: self.ggrs.current_frame(), confirmed: self.ggrs.confirmed_frame(), window };
        if guard::admits(bytes, frames)
            && let Ok(message) = postcard::from_bytes(bytes)
        {
            self.trays.lock().0.push(((), message));
        }
    }

    /// The newest message of each kind: it says all that the older ones did.
    pub(super) fn take_outgoing(&mut self) -> Vec<Outgoing> {
        let mut kinds = Vec::new();
        let newest_first = take(&mut self.trays.lock().1).into_iter().rev();
        let outgoing = newest_first.filter_map(|message| {
            let bytes = postcard::to_stdvec(&message).ok()?;
            let body = postcard::from_bytes::<guard::Message>(&bytes).ok()?.body;
            let wanted = body.is_needed() && !kinds.contains(&discriminant(&body));
            kinds.push(discriminant(&body));
            wanted.then_some(Outgoing {
                bytes,
                needs_answer: matches!(body, Body::SyncRequest(_) | Body::Input { .. }),
            })
        });
        outgoing.collect()
    }

    pub(super) fn poll(&mut self) -> Result<(), Failure> {
        self.ggrs.poll_remote_clients();
        self.ggrs.events().try_for_each(|event| match event {
            GgrsEvent::DesyncDetected { .. } => Err(Failure::Desync),
            GgrsEvent::Disconnected { .. } => Err(Failure::Silent),
            _ => Ok(()),
        })
    }

    /// One turn of the fixed loop: a rollback if a guess proved wrong, and then a new tick.
    pub(super) fn advance(&mut self, world: &mut World) -> Result<(), Failure> {
        // ggrs can panic if it advances past a disconnection, so its events are read first.
        self.poll()?;
        let (frame, own) = (self.ggrs.current_frame(), world.resource::<PaddleCommands>().0[self.side]);
        let mut requests =
            match self.ggrs.add_local_input(self.side as usize, own).and_then(|()| self.ggrs.advance_frame())
            {
                Ok(requests) => requests,
                Err(GgrsError::NotSynchronized) => return Ok(()),
                Err(_) => return Err(Failure::Desync),
            };
        let new_tick = requests.pop_if(|_| self.ggrs.current_frame() > frame);

        let believed = self.positions();
        let rolls_back = requests.iter().any(|request| matches!(request, GgrsRequest::LoadGameState { .. }));
        requests.into_iter().try_for_each(|request| self.serve(world, request))?;
        if rolls_back {
            self.ease_from(world, believed);
        }
        match new_tick {
            Some(request) => self.serve(world, request).map(|()| self.ticks += 1)?,
            None => self.stalls += u64::from(self.outcome().is_none()),
        }
        self.confirm(world);
        Ok(())
    }

    fn latest(&self) -> &Snapshot {
        self.guesses.back().map_or(&self.certain, |guess| &guess.after)
    }

    fn serve(&mut self, world: &mut World, request: GgrsRequest<Config>) -> Result<(), Failure> {
        match request {
            GgrsRequest::SaveGameState { cell, frame } => {
                cell.save(frame, Some(*self.latest()), Some(self.latest().checksum().into()));
            }
            GgrsRequest::LoadGameState { cell, frame } => {
                cell.load().ok_or(Failure::Desync)?.write(world);
                self.guesses.truncate((frame - self.certain_frames) as usize);
            }
            GgrsRequest::AdvanceFrame { inputs } => {
                let commands = [inputs[0].0, inputs[1].0];
                run_tick(world, commands);
                let events = take(&mut world.resource_mut::<TickEvents>().0);
                for event in events.iter().filter(|event| !waits_for_certainty(event)) {
                    self.announce_once(world, event);
                }
                self.guesses.push_back(Guess { commands, after: Snapshot::take(world), events });
            }
        }
        Ok(())
    }

    fn announce_once(&mut self, world: &mut World, event: &GameEvent) {
        // A rollback can move a bounce by a few ticks. No ball meets the same thing twice so soon.
        let window = self.ggrs.max_prediction() as u64;
        let same = |old: &GameEvent| {
            old.happened == event.happened
                && old.tick.abs_diff(event.tick) <= window
                && (event.happened != Happened::Wall || old.at.y * event.at.y > 0.0)
        };
        if !self.announced.iter().any(same) {
            self.announced.retain(|old| old.tick + 2 * window >= event.tick);
            self.announced.push(*event);
            world.write_message(*event);
        }
    }

    /// Where the ball and the paddles were last seen. A ball in an uncertain goal is seen there.
    fn positions(&self) -> [Vec3; 3] {
        let mut positions = self.latest().positions();
        if let Some(goal) =
            self.guesses.iter().flat_map(|guess| &guess.events).find(|event| waits_for_certainty(event))
        {
            positions[0] = goal.at.extend(0.0);
        }
        positions
    }

    fn ease_from(&self, world: &mut World, mut believed: [Vec3; 3]) {
        let actual = self.latest().positions();
        if self.latest().game.score != self.certain.game.score {
            // The ball is back at the centre, out of sight, and must not glide there.
            believed[0] = actual[0];
        }
        for ((entity, believed), actual) in
            world.resource::<Court>().moving().into_iter().zip(believed).zip(actual)
        {
            if let Some(mut path) = world.get_mut::<Interpolated>(entity) {
                path.correct(believed, Transform::from_translation(actual));
            }
        }
    }

    fn confirm(&mut self, world: &mut World) {
        while self.certain_frames <= self.ggrs.confirmed_frame()
            && let Some(guess) = self.guesses.pop_front()
        {
            (self.certain, self.certain_frames) = (guess.after, self.certain_frames + 1);
            world.write_message_batch(guess.events.into_iter().filter(waits_for_certainty));
            if let Some(mut recorder) = world.get_resource_mut::<Recorder>() {
                recorder.tick(guess.commands, guess.after);
            }
        }
        world.resource_mut::<Scoreboard>().0 = self.certain.game;
    }
}

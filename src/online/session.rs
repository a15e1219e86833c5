//! One match's ggrs session: it gives the tick its commands, after rolling back if it must.

use std::mem::{discriminant, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::prelude::*;
use ggrs::{DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder};

use super::Failure;
use super::guard::{self, Body, Frames};
use crate::game::{Ledger, ModState, PaddleCommand, PaddleCommands, Side, Snapshot, rerun, rewind, v2};

/// An end guesses at the other's commands for up to half a second, and then waits. That is long enough for TCP to
/// resend a packet that was lost on the way to a relay.
const WINDOWS_A_SECOND: u16 = 2;

/// Two windows of this many ticks just fit the 128 inputs that ggrs holds.
const MAX_WINDOW: u16 = 60;

const CHECKSUMS_PER_SECOND: u16 = 4;

/// The end that is ahead slows by this share for each second of its lead, up to the limit.
const SLOWING: (f32, f32) = (1.5, 0.05);

/// The lead is averaged over about this many seconds, so that jitter does not move the clock.
const LEAD_SECONDS: f32 = 0.5;

struct Config;

impl ggrs::Config for Config {
    type Input = v2::Command;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = (Snapshot, ModState);
    type Address = ();
}

/// The socket that ggrs sees: two trays, which the pulse fills and empties.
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

pub(super) struct Session {
    ggrs: P2PSession<Config>,
    trays: Trays,
    side: Side,
    step: Duration,
    /// The last state, once the match is certainly over.
    pub(super) outcome: Option<Snapshot>,
    /// The seconds by which this end runs ahead of the other.
    ahead: f32,
    pub(super) ticks: u64,
    pub(super) stalls: u64,
}

impl Session {
    pub(super) fn new(opening: Snapshot, side: Side) -> Self {
        let trays = Trays::default();
        let tick_rate = opening.rules.tick_rate.get();
        let window = (tick_rate / WINDOWS_A_SECOND).min(MAX_WINDOW);
        // The pulse decides when a peer is gone.
        let never = Duration::from_secs(u32::MAX.into());
        let ggrs = SessionBuilder::new()
            .with_max_prediction_window(window.into())
            .with_desync_detection_mode(DesyncDetection::On {
                interval: (tick_rate / CHECKSUMS_PER_SECOND).into(),
            })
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
            step: opening.rules.timestep(),
            outcome: None,
            ahead: 0.0,
            ticks: 0,
            stalls: 0,
        }
    }

    /// Whether the peer has answered.
    pub(super) fn is_running(&self) -> bool {
        self.ggrs.current_state() == ggrs::SessionState::Running
    }

    /// The ticks that have run on a guess.
    pub(super) fn lead(&self) -> u8 {
        (self.ggrs.current_frame() - 1 - self.ggrs.confirmed_frame()).max(0) as u8
    }

    /// The speed for this end's clock. Delay adds to both leads alike, so their difference is drift.
    pub(super) fn speed(&mut self, peer_lead: u8, frame_seconds: f32) -> f32 {
        let step = self.step.as_secs_f32();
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

    /// One turn of the fixed loop: a rollback if a guess proved wrong. Returns the commands of the new
    /// tick, unless it has to wait for the peer.
    pub(super) fn advance(&mut self, world: &mut World) -> Result<Option<[PaddleCommand; 2]>, Failure> {
        // ggrs can panic if it advances past a disconnection, so its events are read first.
        self.poll()?;
        let (frame, own) = (self.ggrs.current_frame(), world.resource::<PaddleCommands>().0[self.side]);
        let requests =
            self.ggrs.add_local_input(self.side as usize, own.0).and_then(|()| self.ggrs.advance_frame());
        let mut requests = match requests {
            Ok(requests) => requests.into_iter().peekable(),
            Err(GgrsError::NotSynchronized) => return Ok(None),
            Err(_) => return Err(Failure::Desync),
        };
        let mut new_tick = None;
        while let Some(request) = requests.next() {
            match request {
                GgrsRequest::SaveGameState { cell, frame } => {
                    let state = Snapshot::take(world);
                    cell.save(frame, Some((state, ModState::take(world))), Some(state.checksum().into()));
                }
                GgrsRequest::LoadGameState { cell, .. } => {
                    let (earlier, mods) = cell.load().ok_or(Failure::Desync)?;
                    rewind(world, &earlier);
                    mods.restore(world);
                }
                GgrsRequest::AdvanceFrame { inputs } => {
                    let commands = [inputs[0].0, inputs[1].0].map(PaddleCommand);
                    match requests.peek().is_none() && self.ggrs.current_frame() > frame {
                        true => new_tick = Some(commands),
                        false => rerun(world, commands),
                    }
                }
            }
        }
        self.ticks += u64::from(new_tick.is_some());
        self.stalls += u64::from(new_tick.is_none() && self.outcome.is_none());
        world.resource_mut::<Ledger>().known_ticks = Some((self.ggrs.confirmed_frame() + 1) as u64);
        Ok(new_tick)
    }
}

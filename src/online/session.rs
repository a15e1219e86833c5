//! One match's ggrs session. It supplies each tick's commands, and rolls back when a prediction was wrong.

use std::mem::{discriminant, take};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy::prelude::*;
use ggrs::{DesyncDetection, GgrsError, GgrsEvent, GgrsRequest, P2PSession, PlayerType, SessionBuilder};

use super::Failure;
use super::guard::{self, Body, SessionFrames};
use crate::game::{ModState, PaddleCommand, PaddleCommands, Side, Snapshot, TickHistory, rerun, rewind, v2};

/// A player predicts the other's commands for up to one second divided by this number, or [`MAX_WINDOW`]
/// ticks if that is less, and then waits. Half a second lets TCP resend a packet lost on the way to a relay.
const WINDOWS_PER_SECOND: u16 = 2;

/// The longest prediction window, in ticks. Two such windows just fit the 128 inputs that ggrs holds.
const MAX_WINDOW: u16 = 60;

const CHECKSUMS_PER_SECOND: u16 = 4;

/// The machine that is ahead slows its clock by this fraction for each second ahead, beyond one tick.
const SLOWDOWN_PER_SECOND_AHEAD: f32 = 1.5;

/// The largest fraction by which the clock slows.
const MAX_SLOWDOWN: f32 = 0.05;

/// The lead is averaged over about this many seconds, so that jitter does not change the clock's speed.
const LEAD_SMOOTHING_SECONDS: f32 = 0.5;

struct GgrsConfig;

impl ggrs::Config for GgrsConfig {
    type Input = v2::Command;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = (Snapshot, ModState);
    type Address = ();
}

#[derive(Default)]
struct Queues {
    incoming: Vec<((), ggrs::Message)>,
    outgoing: Vec<ggrs::Message>,
}

/// The socket that ggrs sees: two queues in memory. `Heartbeat` sends and receives their messages over
/// the network.
#[derive(Clone, Default)]
struct QueueSocket(Arc<Mutex<Queues>>);

impl QueueSocket {
    fn lock(&self) -> MutexGuard<'_, Queues> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ggrs::NonBlockingSocket<()> for QueueSocket {
    fn send_to(&mut self, message: &ggrs::Message, (): &()) {
        self.lock().outgoing.push(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<((), ggrs::Message)> {
        take(&mut self.lock().incoming)
    }
}

/// An encoded ggrs message for the peer.
pub(super) struct Outgoing {
    pub(super) bytes: Vec<u8>,
    /// The peer should answer this message, so it is resent with each heartbeat.
    pub(super) needs_answer: bool,
}

/// A ggrs session between this machine and the other player.
pub(super) struct RollbackSession {
    ggrs: P2PSession<GgrsConfig>,
    socket: QueueSocket,
    side: Side,
    /// The length of a tick.
    step: Duration,
    /// The last state, once the end of the match is confirmed.
    pub(super) outcome: Option<Snapshot>,
    /// How far this machine runs ahead of the other, in seconds, smoothed.
    ahead: f32,
    /// How many new ticks have run.
    pub(super) ticks: u64,
    /// How many ticks were skipped to wait for the peer.
    pub(super) stalls: u64,
}

impl RollbackSession {
    pub(super) fn new(opening: Snapshot, side: Side) -> Self {
        let socket = QueueSocket::default();
        let tick_rate = opening.rules.tick_rate.get();
        let window = (tick_rate / WINDOWS_PER_SECOND).min(MAX_WINDOW);
        // The heartbeat detects timeouts, so ggrs must not.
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
            .and_then(|builder| builder.start_p2p_session(socket.clone()))
            .expect("one local and one remote player make a session");
        Self {
            ggrs,
            socket,
            side,
            step: opening.rules.timestep(),
            outcome: None,
            ahead: 0.0,
            ticks: 0,
            stalls: 0,
        }
    }

    /// Whether the ggrs handshake with the peer has finished.
    pub(super) fn is_running(&self) -> bool {
        self.ggrs.current_state() == ggrs::SessionState::Running
    }

    /// How many ticks this machine has run past the last confirmed input, and so on predicted input.
    pub(super) fn lead(&self) -> u8 {
        (self.ggrs.current_frame() - 1 - self.ggrs.confirmed_frame()).max(0) as u8
    }

    /// The relative speed for this machine's clock, which is below 1 while it is more than a tick ahead.
    /// Network delay adds to both players' leads equally, so half their difference is the clock offset.
    pub(super) fn clock_speed(&mut self, peer_lead: u8, frame_seconds: f32) -> f32 {
        let step = self.step.as_secs_f32();
        let ahead = (f32::from(self.lead()) - f32::from(peer_lead)) / 2.0 * step;
        self.ahead = self.ahead.lerp(ahead, (frame_seconds / LEAD_SMOOTHING_SECONDS).min(1.0));
        1.0 - ((self.ahead - step) * SLOWDOWN_PER_SECOND_AHEAD).clamp(0.0, MAX_SLOWDOWN)
    }

    /// Queues a peer's message for ggrs, unless [`guard::is_acceptable`] rejects it.
    pub(super) fn deliver(&mut self, bytes: &[u8]) {
        let window = self.ggrs.max_prediction() as i32;
        let frames = SessionFrames {
            current: self.ggrs.current_frame(),
            confirmed: self.ggrs.confirmed_frame(),
            window,
        };
        if guard::is_acceptable(bytes, frames)
            && let Ok(message) = postcard::from_bytes(bytes)
        {
            self.socket.lock().incoming.push(((), message));
        }
    }

    /// Takes the newest outgoing message of each kind, since it supersedes the older ones. Kinds that the
    /// heartbeat replaces are dropped.
    pub(super) fn take_outgoing(&mut self) -> Vec<Outgoing> {
        let mut kinds = Vec::new();
        let newest_first = take(&mut self.socket.lock().outgoing).into_iter().rev();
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

    /// Runs once per fixed update, and rolls back if a prediction was wrong. Returns the commands for the new
    /// tick, or `None` while waiting for the peer.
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
        world.resource_mut::<TickHistory>().known_ticks = Some((self.ggrs.confirmed_frame() + 1) as u64);
        Ok(new_tick)
    }
}

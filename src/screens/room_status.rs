//! What the screens of a match know about an online room, and what they can ask of it. Only `online/` uses
//! the connection itself.

use bevy::prelude::*;

/// The state of the room that this machine is in. The resource exists only while there is one.
#[derive(Resource, Default)]
pub(super) struct RoomStatus {
    pub(super) is_connected: bool,
    pub(super) is_host: bool,
    /// Whether both players have confirmed the result of the match.
    pub(super) has_result: bool,
    /// The two players' wins in this room, once there is a result.
    pub(super) wins: [u32; 2],
    /// One sentence on what the room is waiting for.
    pub(super) summary: String,
    /// A message while the other player or the host is not responding.
    pub(super) warning: Option<String>,
    /// The round-trip time and the route between the players.
    pub(super) ping: Option<String>,
}

/// A request to the room. It is ignored if there is no room.
#[derive(Event, Clone, Copy)]
pub(super) enum RoomRequest {
    SetReady(bool),
    GiveUp,
    Leave,
}

/// Offers text that was pasted on the title screen to the online screens, which take an invitation in it.
#[derive(Event)]
pub(super) struct PastedText {
    pub(super) text: String,
    pub(super) is_invitation: bool,
}

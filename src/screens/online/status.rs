//! Keeps [`RoomStatus`] up to date, and carries out each [`RoomRequest`].

use bevy::prelude::*;

use super::room::status;
use crate::online::{PeerId, RoomClient, Route};
use crate::screens::room_status::{RoomRequest, RoomStatus};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(RunFixedMainLoop, update_status.before(RunFixedMainLoopSystems::BeforeFixedMainLoop))
        .add_observer(handle_request);
}

fn update_status(
    online: Option<Res<RoomClient>>,
    old: Option<Res<RoomStatus>>,
    time: Res<Time<Real>>,
    mut commands: Commands,
) {
    let Some(online) = online else {
        return old.iter().for_each(|_| commands.remove_resource::<RoomStatus>());
    };
    let warning = match online.played_match() {
        Some(game) => game.time_until_timeout(time.elapsed()).map(|left| {
            format!("The other player is not responding. Waiting {} more seconds.", left.as_secs() + 1)
        }),
        None => (online.route() == Some(Route::Silent)).then(|| "The host is not responding.".into()),
    };
    let ping = || {
        let milliseconds = online.played_match()?.stats().ping?.as_millis();
        Some(format!("ping {milliseconds} ms, {}", online.room()?.route_between_players()?))
    };
    commands.insert_resource(RoomStatus {
        is_connected: online.failure().is_none(),
        is_host: online.peer_id() == PeerId::HOST,
        has_result: online.result().is_some(),
        wins: online.wins().unwrap_or_default(),
        summary: status(&online),
        warning,
        ping: ping(),
    });
}

fn handle_request(request: On<RoomRequest>, mut online: If<ResMut<RoomClient>>, mut commands: Commands) {
    match *request {
        RoomRequest::SetReady(true) => online.set_ready(),
        RoomRequest::SetReady(false) => online.member_state_mut().ready = false,
        RoomRequest::GiveUp => online.give_up(),
        RoomRequest::Leave => commands.remove_resource::<RoomClient>(),
    }
}

//! `pong host` and `pong join`.

use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::flags::{EndFlags, MatchFlags};
use super::window::Desktop;
use super::{Outcome, Stop, close_recording, distinct_files, headless, print_result, recordings, update};
use crate::game::{Player, Side};
use crate::online::{self, Code, Online, TICK_RATES, Udp, random, resolve};
use crate::pacing::FrameCap;
use crate::platform::process::end_on_signals;
use crate::screens::{Invitation, wait_for_peer};
use crate::settings::Settings;
use crate::storage::complain;

/// How often an end with no window reads its socket.
const HEADLESS_FRAMES_A_SECOND: u16 = 120;

/// An end that has the result waits this long, at most, to hear that the other has it too.
const LINGER: Duration = Duration::from_secs(5);

pub(super) fn host(
    address: Option<&str>,
    game: &MatchFlags,
    code: Option<Code>,
    mut end: EndFlags,
) -> Outcome {
    if game.tick_rate.is_some_and(|rate| !TICK_RATES.contains(&rate.get())) {
        let (least, most) = TICK_RATES.into_inner();
        return Err(Stop::Usage(format!("online, --tick-rate must be from {least} to {most}")));
    }
    // A side that is named is the host's. The guest chooses who plays the other.
    let named = Side::ALL.into_iter().zip([game.left, game.right]).find(|(_, player)| player.is_some());
    end.player = end.player.or(named.and_then(|(_, player)| player));
    run(game, &end, |settings, player| {
        let (socket, addresses) = Udp::listen(address).map_err(Stop::Failed)?;
        let code = code.unwrap_or_else(|| Code::from_random(random()));
        let listed: Vec<_> = addresses.iter().map(ToString::to_string).collect();
        complain(format_args!("hosting with code {code} at {}", listed.join(" or ")));
        let side = named.map_or(settings.side, |(side, _)| side);
        let online =
            Online::host(socket, code, (settings.rules(), game.seed.unwrap_or_else(random)), (side, player));
        Ok((online, Some(Invitation { addresses, code })))
    })
}

pub(super) fn join(address: String, code: Code, game: &MatchFlags, end: EndFlags) -> Outcome {
    run(game, &end, |settings, player| {
        settings.last_address.clone_from(&address);
        Ok((Online::join(Udp::default(), move || resolve(&address), code, player), None))
    })
}

fn run(
    game: &MatchFlags,
    end: &EndFlags,
    connect: impl FnOnce(&mut Settings, Player) -> Outcome<(Online, Option<Invitation>)>,
) -> Outcome {
    distinct_files(&[&end.record, &game.config])?;
    if !end.headless {
        let mut desktop = Desktop { record: end.record.clone(), ..Desktop::new(game) };
        let mut settings = desktop.settings.clone();
        let (online, invitation) = connect(&mut settings, end.player.unwrap_or(Player::Human))?;
        desktop.changed = Some(settings);
        return desktop.run(|world| wait_for_peer(world, online, invitation));
    }
    let mut settings =
        Settings { frame_cap: Some(FrameCap::clamped(HEADLESS_FRAMES_A_SECOND)), ..game.headless_settings() };
    let recordings = recordings(end.record.as_deref())?;
    let (online, _) = connect(&mut settings, end.player.unwrap_or(Player::Normal))?;
    let mut app = headless(settings);
    app.add_plugins((online::plugin, end_on_signals)).insert_resource(recordings).insert_resource(online);
    let played = play_headless(&mut app);
    app.world_mut().remove_resource::<Online>();
    close_recording(app.world_mut()).and(played)
}

fn play_headless(app: &mut App) -> Outcome {
    let mut finished_at = None;
    loop {
        update(app)?;
        let online = app.world().resource::<Online>();
        match online.game().and_then(|game| Some((game, game.result()?))) {
            Some((game, result)) => {
                let waited = finished_at.get_or_insert_with(Instant::now).elapsed();
                if game.peer_is_done() || online.failure().is_some() || waited > LINGER {
                    let ((ticks, stalls), ping) =
                        (game.ticks_and_stalls(), game.ping().unwrap_or_default().as_millis());
                    complain(format_args!("ping {ping} ms; {stalls} of {} ticks stalled", ticks + stalls));
                    return print_result(result);
                }
            }
            None => online.failure().map_or(Ok(()), |failure| Err(Stop::Failed(failure.to_string())))?,
        }
    }
}

//! `pong host`, `pong join` and `pong list games`.

use std::io::{Write, stderr};
use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::flags::{MatchFlags, OnlineFlags};
use super::window::WindowedGame;
use super::{CommandResult, EarlyExit, close_recording, headless, print, print_result, recordings, update};
use crate::game::{Player, Side};
use crate::online::{
    self, Code, HostMode, Invitation, JoinInfo, JoinTarget, LanBrowser, LocalMember, MatchConfig, Name,
    QuicTransport, Relay, RoomClient, Route, TICK_RATES, join_target, listen_addresses, split_host_port,
};
use crate::pacing::FrameCap;
use crate::platform::process::exit_on_signals;
use crate::platform::random;
use crate::screens::wait_for_others;
use crate::settings::Settings;
use crate::storage::print_stderr;
use crate::ui::capitalised;

/// The frame rate with `--headless`, which sets how often the network is polled.
const HEADLESS_FRAME_RATE: u16 = 120;

/// The longest that a headless host waits, after a match, for the other peers to see its end.
const RESULT_TIMEOUT: Duration = Duration::from_secs(5);

/// How long `pong list games` listens. It gives each host two chances to answer.
const DISCOVERY_TIME: Duration = Duration::from_secs(2);

pub(super) fn list_games() -> CommandResult {
    let nearby = LanBrowser::start();
    std::thread::sleep(DISCOVERY_TIME);
    nearby.games().try_for_each(|(address, name)| print(format_args!("{address}  {}", Name::new(&name))))
}

/// `pong host`: opens a room on the local network, or through a relay if `internet` is set.
pub(super) fn host(
    address: Option<&str>,
    game: &MatchFlags,
    code: Option<Code>,
    internet: bool,
    mut online_flags: OnlineFlags,
) -> CommandResult {
    if game.tick_rate.is_some_and(|rate| !TICK_RATES.contains(&rate.get())) {
        let (min, max) = TICK_RATES.into_inner();
        return Err(EarlyExit::Usage(format!("online, --tick-rate must be from {min} to {max}")));
    }
    if online_flags.relay.is_some() && !internet {
        return Err(EarlyExit::Usage("--relay needs --internet; by address there is no relay".into()));
    }
    // `--left` or `--right` sets the host's side and player. The guest chooses who plays the other side.
    let chosen_side = Side::ALL.into_iter().zip([game.left, game.right]).find(|(_, player)| player.is_some());
    online_flags.player = online_flags.player.or(chosen_side.and_then(|(_, player)| player));
    run(game, &online_flags, false, |settings, local_member| {
        let (choices, relay) =
            (listen_addresses(address).map_err(EarlyExit::Failed)?, online_flags.relay(settings));
        let host_mode = match internet {
            true => {
                let addresses = choices.into_iter().next().filter(|_| address.is_some()).unwrap_or_default();
                HostMode::Internet { relay: relay.clone(), addresses }
            }
            false => HostMode::Direct { choices, name: local_member.name.unique_among(&[]).to_string() },
        };
        let (code, side) =
            (code.unwrap_or_else(Code::random), chosen_side.map_or(settings.side, |(side, _)| side));
        let config = MatchConfig { rules: settings.rules(), seed: game.seed.unwrap_or_else(random), side };
        let mut online = RoomClient::host(QuicTransport::host(host_mode, code), code, config, local_member);
        online.wait_until_open().map_err(|failure| EarlyExit::Failed(failure.to_string()))?;
        online
            .room_host()
            .and_then(|room_host| room_host.join_info())
            .into_iter()
            .for_each(|join_info| print_join_instructions(join_info, &relay));
        Ok(online)
    })
}

/// Prints what guests need in order to join: addresses and a code, or an invitation.
fn print_join_instructions(join_info: JoinInfo, relay: &Relay) {
    match join_info {
        JoinInfo::Addresses(addresses, code) => {
            let listed: Vec<_> = addresses.iter().map(ToString::to_string).collect();
            print_stderr(format_args!("hosting with code {code} at {}", listed.join(" or ")));
        }
        JoinInfo::Invitation(invitation) => {
            print_stderr(
                "hosting over the internet. Give your friends this line, or paste it under Online > Join a room:",
            );
            _ = writeln!(stderr(), "{}", invitation.command(relay));
        }
    }
}

/// `pong join`: joins a room. `host` is either an invitation, or an address, which also needs `code`.
pub(super) fn join(
    host: String,
    code: Option<Code>,
    game: &MatchFlags,
    mut online_flags: OnlineFlags,
) -> CommandResult {
    let (invitation, code) = match (Invitation::find(&host), code) {
        // If `--code` gives a different code, `host` is a host name that only looks like an invitation.
        (Some(Ok(Invitation { rendezvous, code: invitation_code })), _)
            if code.is_none_or(|code| code == invitation_code) =>
        {
            (Some(rendezvous), invitation_code)
        }
        (Some(Err(problem)), _) if code.is_none() || split_host_port(&host).is_err() => {
            return Err(EarlyExit::Usage(problem.into()));
        }
        (_, Some(code)) if online_flags.relay.is_none() => (None, code),
        (_, None) => {
            return Err(EarlyExit::Usage(
                "joining by address needs --code, with the code on the host's screen".into(),
            ));
        }
        _ => {
            return Err(EarlyExit::Usage("--relay needs an invitation; by address there is no relay".into()));
        }
    };
    online_flags.relay = online_flags.relay.or_else(|| Relay::find(&host));
    run(game, &online_flags, invitation.is_some(), |settings, local_member| {
        let host = match invitation {
            Some(rendezvous) => JoinTarget::Internet(rendezvous, online_flags.relay(settings)),
            None => {
                settings.last_address.clone_from(&host);
                join_target(host)
            }
        };
        Ok(RoomClient::join(QuicTransport::join(host, code), local_member))
    })
}

impl OnlineFlags {
    /// The relay from `--relay`, or else from the settings.
    fn relay(&self, settings: &Settings) -> Relay {
        self.relay.as_ref().unwrap_or(&settings.relay).clone()
    }

    /// Describes the local player to the room. If the settings have no name, a computer player is named after
    /// its level.
    fn local_member(&self, settings: &Settings, default_player: Player) -> LocalMember {
        let player = self.player.unwrap_or(default_player);
        let is_nameless = settings.name.is_empty() && player != Player::Human && !self.watch;
        let name = if is_nameless { &capitalised(player.name()) } else { &settings.name };
        LocalMember { name: Name::new(name), player, watches: self.watch }
    }
}

/// Calls `connect` to host or join a room, and then runs the game with or without a window. `connect` may
/// change settings, such as the last address. Those changes are saved only if there is a window.
fn run(
    game: &MatchFlags,
    online_flags: &OnlineFlags,
    prints_route: bool,
    connect: impl FnOnce(&mut Settings, LocalMember) -> CommandResult<RoomClient>,
) -> CommandResult {
    let print_route = print_route.run_if(move || prints_route);
    if !online_flags.headless {
        let mut windowed = WindowedGame { record: online_flags.record.clone(), ..WindowedGame::new(game) };
        let (mut settings, watches) = (windowed.settings.clone(), online_flags.watch);
        let (local_member, relay) =
            (online_flags.local_member(&settings, Player::Human), online_flags.relay(&settings));
        let online = connect(&mut settings, local_member)?;
        windowed.changed_settings = Some(settings);
        return windowed.run(|world| {
            world
                .resource_mut::<Schedules>()
                .add_systems(Last, (print_route, print_results.run_if(move || watches)));
            wait_for_others(world, online, relay);
        });
    }
    let mut settings =
        Settings { frame_cap: Some(FrameCap::clamped(HEADLESS_FRAME_RATE)), ..game.headless_settings() };
    let (recordings, local_member) =
        (recordings(online_flags.record.as_deref())?, online_flags.local_member(&settings, Player::Normal));
    let online = connect(&mut settings, local_member)?;
    let mut app = headless(settings);
    app.add_plugins((online::plugin, exit_on_signals)).add_systems(Last, print_route);
    app.insert_resource(recordings).insert_resource(online);
    let played = play_headless(&mut app, online_flags.watch);
    app.world_mut().remove_resource::<RoomClient>();
    close_recording(app.world_mut()).and(played)
}

/// Prints how the connection is routed on entering the room, and whenever the route changes.
fn print_route(online: If<Res<RoomClient>>, mut printed_route: Local<Option<Route>>) {
    if let Some(route) = online.room().and(online.route()).filter(|&route| *printed_route != Some(route)) {
        print_stderr(format_args!(
            "{}{route}",
            if printed_route.replace(route).is_none() { "in the room, " } else { "" }
        ));
    }
}

/// Prints the result of each finished match once, for `--watch` in a window.
fn print_results(online: If<Res<RoomClient>>, mut printed: Local<u32>) {
    if let Some((report, result)) = online.match_report().zip(online.result())
        && std::mem::replace(&mut *printed, report.room_match.number) != report.room_match.number
    {
        // Ignore a closed standard output, so that the spectator can keep watching.
        _ = print_result(result);
    }
}

/// Runs until the end of the first match that this peer plays (or watches, with `--watch`), and prints the
/// result.
fn play_headless(app: &mut App, watches: bool) -> CommandResult {
    let (mut ended, mut warned_of_version) = (None, false);
    let report = loop {
        update(app)?;
        let mut online = app.world_mut().resource_mut::<RoomClient>();
        if online.room_host().is_some_and(|room_host| room_host.saw_version_mismatch)
            && !std::mem::replace(&mut warned_of_version, true)
        {
            print_stderr("a guest runs another version of Pong. Both of you need the same one.");
        }
        if let Some(report) = online.match_report().filter(|report| watches || report.stats.is_some()) {
            ended.get_or_insert_with(|| (report.clone(), Instant::now()));
        }
        let waits_for_guests = online.room_host().is_some_and(|room_host| !room_host.all_saw_match_end());
        match (ended.take_if(|(_, at)| !waits_for_guests || at.elapsed() > RESULT_TIMEOUT), online.failure())
        {
            (Some((report, _)), _) => break report,
            (None, Some(failure)) => return Err(EarlyExit::Failed(failure.to_string())),
            (None, None) => {}
        }
    };
    let result = report.result.ok_or_else(|| EarlyExit::Failed(report.no_result_reason()))?;
    if let Some(stats) = report.stats {
        let (ping, stalls) = (stats.ping.unwrap_or_default().as_millis(), stats.stalls);
        print_stderr(format_args!("ping {ping} ms; {stalls} of {} ticks stalled", stats.ticks + stalls));
    }
    print_result(&result)
}

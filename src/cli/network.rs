//! `pong host`, `pong join` and `pong list games`.

use std::io::{Write, stderr};
use std::time::{Duration, Instant};

use bevy::prelude::*;

use super::flags::{EndFlags, MatchFlags};
use super::window::Desktop;
use super::{Outcome, Stop, close_recording, headless, print, print_result, recordings, update};
use crate::game::{Player, Side};
use crate::online::{
    self, Code, Directions, Entrant, Host, Invitation, Name, Nearby, Net, Online, Relay, Route, TICK_RATES,
    Terms, Venue, random, sockets, with_port,
};
use crate::pacing::FrameCap;
use crate::platform::process::end_on_signals;
use crate::screens::wait_for_others;
use crate::settings::Settings;
use crate::storage::complain;
use crate::ui::capitalised;

/// How often an end with no window reads what has come.
const HEADLESS_FRAMES_A_SECOND: u16 = 120;

/// A host that has the result waits this long, at most, to hear that the others have it too.
const LINGER: Duration = Duration::from_secs(5);

/// Hosts have had two chances to answer by then.
const LISTENING: Duration = Duration::from_secs(2);

pub(super) fn list_games() -> Outcome {
    let nearby = Nearby::new();
    std::thread::sleep(LISTENING);
    nearby.games().try_for_each(|(address, name)| print(format_args!("{address}  {}", Name::new(&name))))
}

pub(super) fn host(
    address: Option<&str>,
    game: &MatchFlags,
    code: Option<Code>,
    internet: bool,
    mut end: EndFlags,
) -> Outcome {
    if game.tick_rate.is_some_and(|rate| !TICK_RATES.contains(&rate.get())) {
        let (least, most) = TICK_RATES.into_inner();
        return Err(Stop::Usage(format!("online, --tick-rate must be from {least} to {most}")));
    }
    if end.relay.is_some() && !internet {
        return Err(Stop::Usage("--relay needs --internet; by address there is no relay".into()));
    }
    // A side that is named is the host's. The guest chooses who plays the other.
    let named = Side::ALL.into_iter().zip([game.left, game.right]).find(|(_, player)| player.is_some());
    end.player = end.player.or(named.and_then(|(_, player)| player));
    run(game, &end, false, |settings, entrant| {
        let (choices, relay) = (sockets(address).map_err(Stop::Failed)?, end.relay(settings));
        let venue = match internet {
            true => {
                let addresses = choices.into_iter().next().filter(|_| address.is_some()).unwrap_or_default();
                Venue::Internet { relay: relay.clone(), addresses }
            }
            false => Venue::At { choices, name: entrant.name.among(&[]).to_string() },
        };
        let (code, side) = (code.unwrap_or_else(Code::random), named.map_or(settings.side, |(side, _)| side));
        let terms = Terms { rules: settings.rules(), seed: game.seed.unwrap_or_else(random), side };
        let mut online = Online::host(Net::host(venue, code), code, terms, entrant);
        online.wait_until_open().map_err(|failure| Stop::Failed(failure.to_string()))?;
        online
            .keeper()
            .and_then(|keeper| keeper.directions())
            .into_iter()
            .for_each(|it| announce(it, &relay));
        Ok(online)
    })
}

fn announce(directions: Directions, relay: &Relay) {
    match directions {
        Directions::Addresses(addresses, code) => {
            let listed: Vec<_> = addresses.iter().map(ToString::to_string).collect();
            complain(format_args!("hosting with code {code} at {}", listed.join(" or ")));
        }
        Directions::Invitation(invitation) => {
            complain(
                "hosting over the internet. Give your friends this line, or paste it under Online > Join:",
            );
            _ = writeln!(stderr(), "{}", invitation.command(relay));
        }
    }
}

pub(super) fn join(host: String, code: Option<Code>, game: &MatchFlags, mut end: EndFlags) -> Outcome {
    let (invitation, code) = match (Invitation::find(&host), code) {
        // With another code, it is a machine whose name only looks like one.
        (Some(Ok(Invitation { meeting, code: own })), _) if code.is_none_or(|code| code == own) => {
            (Some(meeting), own)
        }
        (Some(Err(problem)), _) if code.is_none() || with_port(&host).is_err() => {
            return Err(Stop::Usage(problem.into()));
        }
        (_, Some(code)) if end.relay.is_none() => (None, code),
        (_, None) => {
            return Err(Stop::Usage(
                "joining by address needs --code, with the code on the host's screen".into(),
            ));
        }
        _ => return Err(Stop::Usage("--relay needs an invitation; by address there is no relay".into())),
    };
    end.relay = end.relay.or_else(|| Relay::find(&host));
    run(game, &end, invitation.is_some(), |settings, entrant| {
        let host = match invitation {
            Some(meeting) => Host::Internet(meeting, end.relay(settings)),
            None => {
                settings.last_address.clone_from(&host);
                Host::at(host)
            }
        };
        Ok(Online::join(Net::join(host, code), entrant))
    })
}

impl EndFlags {
    fn relay(&self, settings: &Settings) -> Relay {
        self.relay.as_ref().unwrap_or(&settings.relay).clone()
    }

    /// A computer with no name goes by its level's.
    fn entrant(&self, settings: &Settings, usual: Player) -> Entrant {
        let player = self.player.unwrap_or(usual);
        let is_nameless = settings.name.is_empty() && player != Player::Human && !self.watch;
        let name = if is_nameless { &capitalised(player.name()) } else { &settings.name };
        Entrant { name: Name::new(name), player, watches: self.watch }
    }
}

fn run(
    game: &MatchFlags,
    end: &EndFlags,
    tells_route: bool,
    connect: impl FnOnce(&mut Settings, Entrant) -> Outcome<Online>,
) -> Outcome {
    let tell_route = tell_route.run_if(move || tells_route);
    if !end.headless {
        let mut desktop = Desktop { record: end.record.clone(), ..Desktop::new(game) };
        let (mut settings, watches) = (desktop.settings.clone(), end.watch);
        let (entrant, relay) = (end.entrant(&settings, Player::Human), end.relay(&settings));
        let online = connect(&mut settings, entrant)?;
        desktop.changed = Some(settings);
        return desktop.run(|world| {
            world
                .resource_mut::<Schedules>()
                .add_systems(Last, (tell_route, print_results.run_if(move || watches)));
            wait_for_others(world, online, relay);
        });
    }
    let mut settings =
        Settings { frame_cap: Some(FrameCap::clamped(HEADLESS_FRAMES_A_SECOND)), ..game.headless_settings() };
    let (recordings, entrant) = (recordings(end.record.as_deref())?, end.entrant(&settings, Player::Normal));
    let online = connect(&mut settings, entrant)?;
    let mut app = headless(settings);
    app.add_plugins((online::plugin, end_on_signals)).add_systems(Last, tell_route);
    app.insert_resource(recordings).insert_resource(online);
    let played = play_headless(&mut app, end.watch);
    app.world_mut().remove_resource::<Online>();
    close_recording(app.world_mut()).and(played)
}

fn tell_route(online: If<Res<Online>>, mut told: Local<Option<Route>>) {
    if let Some(route) = online.room().and(online.route()).filter(|&route| *told != Some(route)) {
        complain(format_args!("{}{route}", if told.replace(route).is_none() { "in the room, " } else { "" }));
    }
}

fn print_results(online: If<Res<Online>>, mut printed: Local<u32>) {
    if let Some((ending, result)) = online.ending().zip(online.result())
        && std::mem::replace(&mut *printed, ending.bout.number) != ending.bout.number
    {
        // Whoever is at the window watches on, even if nobody reads this.
        _ = print_result(result);
    }
}

/// Runs until the end of the first match that this end plays, or that it came to watch.
fn play_headless(app: &mut App, watches: bool) -> Outcome {
    let (mut ended, mut has_complained) = (None, false);
    let ending = loop {
        update(app)?;
        let mut online = app.world_mut().resource_mut::<Online>();
        if online.keeper().is_some_and(|keeper| keeper.met_another_version)
            && !std::mem::replace(&mut has_complained, true)
        {
            complain("a guest runs another version of Pong. Both of you need the same one.");
        }
        if let Some(ending) = online.ending().filter(|ending| watches || ending.figures.is_some()) {
            ended.get_or_insert_with(|| (ending.clone(), Instant::now()));
        }
        let is_awaited = online.keeper().is_some_and(|keeper| !keeper.all_are_done());
        match (ended.take_if(|(_, at)| !is_awaited || at.elapsed() > LINGER), online.failure()) {
            (Some((ending, _)), _) => break ending,
            (None, Some(failure)) => return Err(Stop::Failed(failure.to_string())),
            (None, None) => {}
        }
    };
    let result = ending.result.ok_or_else(|| Stop::Failed(ending.excuse()))?;
    if let Some(figures) = ending.figures {
        let (ping, stalls) = (figures.ping.unwrap_or_default().as_millis(), figures.stalls);
        complain(format_args!("ping {ping} ms; {stalls} of {} ticks stalled", figures.ticks + stalls));
    }
    print_result(&result)
}

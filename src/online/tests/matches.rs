//! Matches over a slow and lossy connection.

use pong_net::{Event, Route};

use super::*;
use crate::game::{
    Court, CourtEntities, GameEvent, Happened, Match, MatchBegan, PaddleCommand, PaddleCommands,
    PredictedEvent, Scoreboard, Style, TickSystems, tick_is_new, tick_is_rerun,
};
use crate::replay::{Recorder, verify};

/// Two players with a round trip of 150 ms, 30 ms of jitter and 10% loss.
fn slow_pair(seed: u64, points: u16, players: [Player; 2]) -> Network {
    let network = Network::pair(seed, rules(120, points), players);
    network.link().delay = 7..=11;
    network.link().loss = 0.1;
    network
}

fn play_seeded_matches(seeds: std::ops::Range<u64>) {
    for seed in seeds {
        let random = &mut SmallRng::seed_from_u64(seed);
        let rate = [30, 60, 120, 240][seed as usize % 4];
        // A few matches use modern rules. The rest use arcade rules, and cycle through the courts.
        let Rules { points, tick_rate, .. } = rules(rate, 3);
        let layout = Court::built_in().cycle().nth(seed as usize / 2).unwrap();
        let arcade = Rules { points, tick_rate, layout, ..Rules::of(Style::Arcade) };
        let rules = if seed % 12 == 0 { rules(rate, 3) } else { arcade };
        let mut network = Network::pair(seed, rules, [Player::Hard, Player::Brick]);
        let delay = random.random_range(0..=u32::from(rate) / 6);
        network.link().delay = delay..=delay + random.random_range(0..=u32::from(rate) / 15);
        network.link().loss = random.random_range(0.0..0.25);
        network.machines[0].frame = Duration::from_secs(1) / random.random_range(24..60);
        network.machines[1].frame = Duration::from_secs(1) / random.random_range(60..165);
        network.finish();
        for machine in &mut network.machines {
            let (replay, result) =
                (machine.world().resource::<Recorder>().replay().unwrap(), machine.result());
            assert_eq!(verify(machine.world_mut(), &replay).ok(), result, "seed {seed}");
        }
    }
}

#[test]
fn a_few_seeded_matches_end_with_no_desync() {
    play_seeded_matches(12..28);
}

#[test]
#[ignore = "slow; run it in a release build"]
fn a_hundred_seeded_matches_end_with_no_desync() {
    play_seeded_matches(0..110);
}

/// The confirmed events and the predicted events that a machine has received.
#[derive(Resource, Default)]
struct ReceivedEvents(Vec<GameEvent>, Vec<GameEvent>);

#[test]
fn at_150_ms_few_ticks_stall_and_each_event_is_sent_once() {
    let mut network = slow_pair(3, 4, [Player::Normal; 2]);
    for machine in &mut network.machines {
        machine.init_resource::<ReceivedEvents>().add_systems(
            Last,
            |mut events: MessageReader<GameEvent>,
             mut predictions: MessageReader<PredictedEvent>,
             mut received: ResMut<ReceivedEvents>,
             shown: Res<Scoreboard>| {
                received.0.extend(events.read());
                received.1.extend(predictions.read().map(|prediction| prediction.0));
                let points =
                    |side| received.0.iter().filter(|it| it.happened == Happened::Point(side)).count() as u32;
                assert!(shown.tick == 0 || Side::ALL.map(points) == shown.score, "a point was taken back");
            },
        );
    }
    network.finish();
    for machine in &network.machines {
        let (stats, result) =
            (machine.online().match_report().unwrap().stats.unwrap(), machine.result().unwrap());
        assert!(stats.stalls * 100 < stats.ticks, "{stats:?}");
        assert!((130..200).contains(&stats.ping.unwrap().as_millis()));

        let ReceivedEvents(confirmed, predicted) = machine.world().resource();
        assert_eq!(
            confirmed,
            &network.machines[0].world().resource::<ReceivedEvents>().0,
            "both machines get the same events"
        );
        // Predicted events can include a hit that a rollback turned into a miss. Each miss costs a point, so
        // there are few such hits.
        for (received, mispredicted) in [(confirmed, 0), (predicted, 2)] {
            let count = |kind: fn(Happened) -> bool| {
                received.iter().filter(|event| kind(event.happened)).count() as u32
            };
            assert_eq!(count(|it| it == Happened::Serve), result.game.points_played());
            assert_eq!(count(|it| matches!(it, Happened::Win(_))), 1);
            let hits = count(|it| matches!(it, Happened::Hit(_)));
            assert!(
                (result.game.hits..=result.game.hits + mispredicted).contains(&hits),
                "{hits} for {}",
                result.game.hits
            );
        }
    }
}

/// Records when a mod's systems ran.
#[derive(Resource, Default)]
struct Runs {
    /// The tick number of each new tick.
    new: Vec<u64>,
    /// How many ticks were run again after a rollback.
    reruns: u32,
    /// How many times a `FixedUpdate` system outside the tick's system sets ran.
    others: u64,
}

#[test]
fn a_mods_system_runs_once_for_each_new_tick_and_its_collider_keeps_both_machines_in_sync() {
    let mut network = slow_pair(3, 11, [Player::Hard; 2]);
    network.run_for(0.1);
    for machine in &mut network.machines {
        let new = |game: Res<Match>, time: Res<Time>, mut runs: ResMut<Runs>| {
            assert_eq!(time.delta(), Duration::from_secs(1) / 120);
            runs.new.push(game.tick);
        };
        let again = |mut runs: ResMut<Runs>| runs.reruns += 1;
        let plain = |mut runs: ResMut<Runs>| runs.others += 1;
        machine
            .world_mut()
            .spawn((bevy_rapier2d::prelude::Collider::ball(150.0), Transform::from_xyz(0.0, 250.0, 0.0)));
        // Start counting when the room's match replaces the app's initial match.
        machine.add_observer(|_: On<MatchBegan>, mut runs: ResMut<Runs>| *runs = default());
        machine.init_resource::<Runs>().add_systems(
            FixedUpdate,
            ((new.run_if(tick_is_new), again.run_if(tick_is_rerun)).in_set(TickSystems::Obstacles), plain),
        );
    }
    network.run_for(20.0);
    for machine in &network.machines {
        let Runs { new, reruns, others } = machine.world().resource();
        assert!(new.iter().copied().eq(0..machine.world().resource::<Match>().tick));
        assert!(new.len() > 2000 && *reruns > 100, "{} new and {reruns} again", new.len());
        assert!(others - u64::from(*reruns) <= 2403, "it ran twice a tick");
        assert_eq!((machine.failure(), machine.match_end()), (None, None));
    }
}

#[test]
fn your_own_paddle_responds_at_once_and_the_other_is_smoothed() {
    let mut network = slow_pair(1, 11, [Player::External; 2]);
    network.machines.iter_mut().for_each(|machine| machine.frame = Duration::from_secs(1) / 120);
    network.run_for(4.0);
    let step = rules(120, 11).paddle_step();
    let drawn = |machine: &Machine| {
        machine
            .world()
            .get::<Transform>(machine.world().resource::<CourtEntities>().paddles[0])
            .unwrap()
            .translation
            .y
    };
    network.machines[0].world_mut().resource_mut::<PaddleCommands>().set(Side::Left, PaddleCommand::new(1.0));
    let frames = [(); 80].map(|()| {
        (0..2).for_each(|_| network.step());
        [drawn(&network.machines[0]), drawn(&network.machines[1])]
    });
    assert!(frames[1][0] > 0.0 && frames[5][1] == 0.0);
    // Remote input is about nine ticks old, so without smoothing the paddle would jump nine steps.
    assert!(frames.windows(2).all(|pair| (pair[1][1] - pair[0][1]).abs() < 2.5 * step));
    assert!((frames[79][1] - frames[79][0]).abs() < 2.0);
}

#[test]
fn the_machine_that_runs_ahead_slows_gently() {
    let mut network = slow_pair(1, 11, [Player::Hard; 2]);
    network.run_for(4.0);
    let lead = |network: &Network| {
        let tick = |machine: usize| network.machines[machine].world().resource::<Match>().tick as i64;
        tick(0) - tick(1)
    };
    network.machines[1].due += Duration::from_millis(130);
    network.run_for(0.5);
    let speed = network.machines[0].world().resource::<Time<Virtual>>().relative_speed();
    assert!(lead(&network) > 8 && (0.95..1.0).contains(&speed));
    network.run_for(8.0);
    assert!(lead(&network).abs() <= 5, "{}", lead(&network));
}

#[test]
fn play_goes_on_after_ten_seconds_of_silence_and_ends_after_fifteen() {
    for (rate, seconds) in [(240, 10.0), (30, 14.0), (120, 15.5)] {
        let mut network = Network::pair(1, rules(rate, 1), [Player::Hard, Player::Easy]);
        network.run_for(3.0);
        network.link().loss = 1.0;
        network.run_for(seconds);
        let guest = &network.machines[1];
        assert!(guest.game().time_until_timeout(guest.world().resource::<Time<Real>>().elapsed()).is_some());
        assert_eq!(
            network.machines[0].match_end(),
            (seconds > 15.0).then_some(room::MatchEnd::TimedOut(Side::Right))
        );
        network.link().loss = 0.0;
        if seconds < 15.0 {
            network.finish();
        }
    }
}

#[test]
fn a_relayed_match_sends_far_fewer_datagrams_and_does_not_stall() {
    let in_flight = |route| {
        let mut network = Network::pair(1, rules(120, 11), [Player::Hard; 2]);
        network.machines.iter_mut().for_each(|machine| machine.frame = Duration::from_secs(1) / 120);
        network.link().delay = 12..=12;
        network.run_for(0.5);
        network.link().send_event(PeerId::HOST, Event::Route(PeerId(1), route));
        network.run_for(3.0);
        assert!(network.machines.iter().all(|machine| machine.game().stats().stalls == 0));
        network.link().in_flight.len()
    };
    assert!(in_flight(Route::Relayed) * 2 < in_flight(Route::Direct));
}

#[test]
fn no_tick_stalls_while_tcp_resends_a_packet_to_a_relay() {
    let mut network = Network::pair(1, rules(120, 11), [Player::Hard; 2]);
    network.link().delay = 9..=9;
    network.run_for(4.0);
    let stalls = |network: &Network| {
        Vec::from_iter(network.machines.iter().map(|machine| machine.game().stats().stalls))
    };
    let before = stalls(&network);
    // A TCP resend delays all traffic for about one and a half round trips.
    network.link().loss = 1.0;
    network.run_for(0.25);
    network.link().loss = 0.0;
    network.run_for(1.0);
    assert_eq!(stalls(&network), before);
}

#[test]
fn a_desync_stops_the_match_on_both_machines() {
    let mut network = Network::pair(1, rules(60, 11), [Player::Hard; 2]);
    network.machines[1]
        .add_systems(FixedUpdate, |mut game: ResMut<Match>| game.hits += u32::from(game.tick == 100));
    network.run_for(3.0);
    let stopped = Snapshot::take(network.machines[0].world());
    network.run_for(1.0);
    assert!(network.machines.iter().all(|machine| machine.match_end() == Some(room::MatchEnd::Desync)));
    assert_eq!(Snapshot::take(network.machines[0].world()), stopped);
}

#[test]
fn a_rematch_needs_both_players_and_the_guest_notices_when_the_host_leaves() {
    let mut network = slow_pair(1, 1, [Player::Expert, Player::External]);
    network.finish();
    for (asking, number) in [(0, 1), (1, 2)] {
        network.machines[asking].online_mut().set_ready();
        network.run_for(3.0);
        assert!(
            network
                .machines
                .iter()
                .all(|machine| machine.room().latest_match.as_ref().unwrap().number == number)
        );
    }
    assert_eq!(network.finish().game.seed, 2);

    network.machines.remove(0);
    network.run_for(0.5);
    assert_eq!(network.machines[0].failure(), Some(Failure::Closed));
}

#[test]
fn reduced_motion_on_the_title_screen_does_not_freeze_an_online_paddle() {
    let mut network = Network::pair(1, rules(60, 11), [Player::Expert; 2]);
    let mut desktop = crate::screens::tests::Rig::new();
    desktop.settings().reduced_motion = true;
    desktop.insert_resource(network.machines[0].world_mut().remove_resource::<RoomClient>().unwrap());
    network.machines[0].app = std::mem::take(&mut *desktop);
    network.run_for(8.0);
    assert_ne!(Snapshot::take(network.machines[1].world()).paddle_y[Side::Left], 0.0);
}

#[test]
fn a_mods_resource_is_restored_by_each_rollback() {
    use crate::MatchResources;

    #[derive(Resource, Clone)]
    struct Ticks(u64);

    let mut network = slow_pair(3, 1, [Player::Normal; 2]);
    let count = |game: Res<Match>, mut ticks: ResMut<Ticks>| {
        ticks.0 += 1;
        assert_eq!(ticks.0, game.tick);
    };
    for machine in &mut network.machines {
        machine.match_resource(Ticks(0)).add_systems(FixedUpdate, count.in_set(TickSystems::React));
    }
    network.finish();
    assert!(network.machines[0].world().resource::<Ticks>().0 > 100);
}

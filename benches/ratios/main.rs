//! Benchmarks that print each cost as a ratio to a reference: another cost measured in the same run, or, for
//! rollbacks, one 60 Hz frame.

mod baseline;
mod costly;

use std::hint::black_box;
use std::time::Instant;

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use peak_alloc::PeakAlloc;
use pong::pacing::TickRate;
use pong::replay::{Replay, finish_recording, record, seek, watch};
use pong::{
    Court, Match, PaddleCommand, Player, Points, PongPlugin, Settings, Snapshot, Style, run_tick,
    start_match, start_rally,
};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn main() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    println!("{:<62}{:>11}{:>11}{:>8}  target", "a / b, in microseconds", "a", "b", "a / b");
    ticks();
    scaling();
    snapshots();
    recording(folder.path());
    seeking(folder.path());
    let built_in = |name| Court::built_in().find(|it| it.name() == name).expect("it is built in");
    rollback(Style::Modern, built_in("open"), 0.1);
    rollback(Style::Arcade, built_in("pinball"), 0.25);
    for court in costly::courts(folder.path()) {
        worst_case_ticks(court);
        rollback(Style::Arcade, court, 1.0);
    }
}

/// Prints one row of the table, marked MISSED if `a / b` exceeds `max_ratio`.
fn report(what: &str, [a, b]: [f64; 2], max_ratio: f64) {
    let verdict = if a / b <= max_ratio { "" } else { " MISSED" };
    println!("{what:<62}{a:>11.2}{b:>11.2}{:>8.3}  <= {max_ratio}{verdict}", a / b);
}

/// The mean microseconds of one call.
fn mean_microseconds(calls: u32, mut work: impl FnMut()) -> f64 {
    let start = Instant::now();
    (0..calls).for_each(|_| work());
    start.elapsed().as_secs_f64() * 1e6 / f64::from(calls)
}

/// The median of each of two measurements over several rounds. The two alternate, so that a change in the
/// machine's speed affects both.
fn medians(rounds: usize, mut round: impl FnMut() -> [f64; 2]) -> [f64; 2] {
    let mut figures: Vec<_> = (0..rounds).map(|_| round()).collect();
    [0, 1].map(|which| {
        figures.select_nth_unstable_by(rounds / 2, |a, b| a[which].total_cmp(&b[which])).1[which]
    })
}

fn new_match(tick_rate: u16) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, PongPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    let mut settings = app.world_mut().resource_mut::<Settings>();
    (settings.points, settings.tick_rate) = (Points::clamped(99), TickRate::clamped(tick_rate));
    start_match(app.world_mut(), 1, [Player::Normal; 2]);
    app
}

/// A match two and a half seconds in, with the ball just served.
fn rally(tick_rate: u16) -> App {
    let mut app = new_match(tick_rate);
    (0..tick_rate * 5 / 2).for_each(|_| app.update());
    app
}

fn ticks() {
    let (mut ours, mut reference) = (new_match(120), baseline::app());
    let figures = medians(81, || {
        baseline::serve(&mut reference);
        [mean_microseconds(1000, || ours.update()), mean_microseconds(1000, || reference.update())]
    });
    assert!(ours.world().resource::<Match>().winner().is_none());
    report("our update with one tick / a dynamic Rapier ball's", figures, 1.15);
}

/// Checks that a long match gets no slower and uses no more memory. Ticks 90,000 to 100,000 of one match are
/// timed against the first 10,000 ticks of another, alternating in batches of 500.
fn scaling() {
    let run = |app: &mut App, ticks: u32| mean_microseconds(ticks, || app.update());
    let peaks = [100_000, 10_000].map(|ticks| {
        HEAP.reset_peak_usage();
        run(&mut new_match(120), ticks);
        HEAP.peak_usage() as f64 / 1e3
    });
    let mut apps = [new_match(120), new_match(120)];
    run(&mut apps[0], 90_000);
    let figures = medians(20, || apps.each_mut().map(|app| run(app, 500)));
    assert_eq!(apps.each_ref().map(|app| app.world().resource::<Match>().tick()), [100_000, 10_000]);
    report("an update 100,000 ticks into a match / 10,000 in", figures, 1.1);
    report("kilobytes of heap at the peak, in 100,000 ticks / in 10,000", peaks, 1.1);
}

fn snapshots() {
    let mut app = rally(120);
    let world = app.world_mut();
    let start = Snapshot::take(world);
    let figures = medians(201, || {
        start.restore(world);
        [
            mean_microseconds(100, || Snapshot::take(world).restore(world)),
            mean_microseconds(100, || run_tick(world, default())),
        ]
    });
    report("a snapshot and a restore / a bare tick", figures, 2.0);
}

fn recording(folder: &std::path::Path) {
    let [mut recorded, mut plain] = [(); 2].map(|()| new_match(120));
    record(recorded.world_mut(), folder.join("cost")).expect("a writable folder");
    let figures = medians(101, || {
        [mean_microseconds(1000, || recorded.update()), mean_microseconds(1000, || plain.update())]
    });
    report("an update with one tick, recorded / not", figures, 1.05);
}

fn seeking(folder: &std::path::Path) {
    let mut apps = [150_000, 15_000].map(|ticks| {
        let (mut app, path) = (new_match(120), folder.join("seek"));
        record(app.world_mut(), &path).expect("a writable folder");
        (0..ticks).for_each(|_| app.update());
        finish_recording(app.world_mut()).expect("a writable folder");
        let replay = Replay::open(path).expect("it was just written");
        let ticks = replay.ticks();
        watch(app.world_mut(), replay);
        (app, ticks)
    });
    let figures = medians(5, || {
        apps.each_mut().map(|(app, ticks)| {
            let mut targets = (0..200).map(|share| *ticks * share / 200);
            mean_microseconds(200, || seek(app.world_mut(), targets.next().unwrap_or_default()))
        })
    });
    report("a seek in 150,000 ticks / in 15,000", figures, 1.5);
}

/// Compares a tick on `court` with a tick on the empty court. Each round is a new shot through the middle,
/// where the pieces are.
fn worst_case_ticks(court: Court) {
    let mut apps = [court, Court::default()].map(|court| {
        let mut app = new_match(120);
        let mut settings = app.world_mut().resource_mut::<Settings>();
        (settings.style, settings.court) = (Style::Arcade, court);
        app
    });
    let mut height = -200.0;
    let figures = medians(81, || {
        height += 5.0;
        apps.each_mut().map(|app| {
            start_rally(
                app.world_mut(),
                Vec2::new(-200.0, height),
                Vec2::new(900.0, 300.0),
                [Player::External; 2],
            );
            mean_microseconds(60, || run_tick(app.world_mut(), default()))
        })
    });
    report(&format!("a bare tick on {} / on open", court.name()), figures, 20.0);
}

/// Times the work that ggrs requests after a misprediction of a quarter of a second, at 240 ticks a second.
fn rollback(style: Style, court: Court, max_ratio: f64) {
    let mut app = new_match(240);
    let mut settings = app.world_mut().resource_mut::<Settings>();
    (settings.style, settings.court) = (style, court);
    start_rally(app.world_mut(), Vec2::new(-400.0, 100.0), Vec2::new(2600.0, 500.0), [Player::External; 2]);
    let world = app.world_mut();
    let start = Snapshot::take(world);
    let mut deepest = || {
        start.restore(world);
        for _ in 0..60 {
            run_tick(world, [PaddleCommand::new(0.5); 2]);
            black_box(Snapshot::take(world).checksum());
        }
    };
    report(
        &format!("the deepest rollback on {}, 60 ticks / a 60 Hz frame", court.name()),
        medians(21, || [mean_microseconds(5, &mut deepest), 1e6 / 60.0]),
        max_ratio,
    );
}

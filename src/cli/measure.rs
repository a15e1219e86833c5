//! `pong measure`: prints how well each throttle except vsync holds 60 frames per second on this machine.
//! With `--window`, it prints the display's latency and missed refreshes instead.

use std::sync::mpsc;
use std::time::Duration;

use bevy::prelude::*;

use super::throttles::{self, SLEEP, ThrottleStats};
use super::window::WindowedGame;
use super::{CommandResult, EarlyExit, print, progress_bar};
use crate::lab::check::{DisplayCheck, DisplayStats, describe_source};
use crate::lab::{Lab, Stepping, Throttle};
use crate::pacing::LowLag;
use crate::screens::open_lab;
use crate::storage::print_stderr;

const THROTTLES: [Throttle; 4] = [Throttle::None, Throttle::Sleep, Throttle::Spin, Throttle::Hybrid];

/// Measures each of [`THROTTLES`] for `length`, and prints a table or lines of JSON.
pub(super) fn throttles(length: Duration, json: bool) -> CommandResult {
    let [median, worst] = throttles::oversleep();
    let oversleep = format!(
        "A sleep of {} ms oversleeps by {median:.3} ms (median), and {worst:.3} ms at worst.",
        SLEEP.as_millis()
    );
    if json {
        print_stderr(oversleep);
    } else {
        print(format_args!("{oversleep}\n\nthrottle   frames/s   error p50 ms   error p99 ms    CPU %"))?;
    }

    let progress = progress_bar(THROTTLES.len() as u64, "{spinner} {bar:20} {msg}");
    progress.enable_steady_tick(Duration::from_millis(200));
    for throttle in THROTTLES {
        let name = throttle.name();
        let message = format!("measuring {name} for {} s", length.as_secs_f32());
        // The progress bar needs a terminal. Without one, print a line to show progress.
        if progress.is_hidden() {
            print_stderr(&message);
        }
        progress.set_message(message);
        let ThrottleStats { fps, error_p50, error_p99, cpu_percent } = throttles::run(throttle, length);
        progress.suspend(|| match json {
            true => print(format_args!(
                r#"{{"throttle":"{name}","fps":{fps:.3},"error_ms_p50":{error_p50:.5},"error_ms_p99":{error_p99:.5},"cpu_percent":{cpu_percent:.2}}}"#
            )),
            false => print(format_args!("{name:<8} {fps:>10.2} {error_p50:>14.4} {error_p99:>14.4} {cpu_percent:>8.1}")),
        })?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(())
}

/// Opens a window, measures our frame timing and stock Bevy's for `length` each, and prints both results.
pub(super) fn display(length: Duration, json: bool) -> CommandResult {
    let (sender, receiver) = mpsc::channel();
    let finish = move |check: Option<Res<DisplayCheck>>, mut exit: MessageWriter<AppExit>| {
        // The resource is missing if the player has cancelled the measurement.
        if check.is_none_or(|check| check.results().map(|results| _ = sender.send(results)).is_some()) {
            exit.write(AppExit::Success);
        }
    };
    let mut windowed = WindowedGame::new(&default());
    // Low lag sets the swap chain's queue depth, which cannot change once the window exists.
    windowed.settings.low_lag = LowLag::Automatic;
    windowed.run(|world| {
        open_lab(world, Lab { stepping: Stepping::Steadied, ..default() });
        world.insert_resource(DisplayCheck::new(length));
        world.resource_mut::<Schedules>().add_systems(Update, finish);
    })?;
    let results = receiver
        .try_recv()
        .map_err(|_| EarlyExit::Failed("the measurement was stopped before its end".into()))?;

    if !json {
        print("timing   refresh Hz   frames/s    missed    age ms   source")?;
    }
    for DisplayStats { mode, fps, refresh_hz, missed, age_ms, reported } in results {
        let cells = [
            refresh_hz.map(|rate| format!("{rate:.2}")),
            missed.map(|count| count.to_string()),
            age_ms.map(|age| format!("{age:.1}")),
        ];
        let [rate, missed, age] =
            cells.map(|cell| cell.unwrap_or(if json { "null" } else { "unknown" }.into()));
        let source = if reported { "reported" } else { "estimated" };
        print(match json {
            true => format!(
                r#"{{"timing":"{mode}","refresh_hz":{rate},"fps":{fps:.2},"missed":{missed},"age_ms":{age},"source":"{source}"}}"#
            ),
            false => format!("{mode:<8} {rate:>10} {fps:>10.2} {missed:>9} {age:>9}   {source}"),
        })?;
    }
    let notes =
        format!("A frame's age runs from reading its input to showing it.\n{}", describe_source(&results));
    if json { Ok(()) } else { print(format_args!("\n{notes}")) }
}

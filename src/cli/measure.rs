//! `pong measure`: prints how well each throttle holds 60 frames a second on this machine, or
//! how old a frame is when its display shows it.

use std::sync::mpsc;
use std::time::Duration;

use bevy::prelude::*;

use super::window::Desktop;
use super::{Outcome, Stop, print, progress_bar};
use crate::lab::check::{Check, Finding, provenance};
use crate::lab::measure::{self, Figures, SLEEP};
use crate::lab::{Lab, Stepping, Throttle};
use crate::pacing::LowLag;
use crate::screens::open_lab;
use crate::storage::complain;

const THROTTLES: [Throttle; 4] = [Throttle::None, Throttle::Sleep, Throttle::Spin, Throttle::Hybrid];

pub(super) fn throttles(length: Duration, json: bool) -> Outcome {
    let [median, worst] = measure::oversleep();
    let oversleep = format!(
        "A sleep of {} ms oversleeps by {median:.3} ms (median), and {worst:.3} ms at worst.",
        SLEEP.as_millis()
    );
    if json {
        complain(oversleep);
    } else {
        print(format_args!("{oversleep}\n\nthrottle   frames/s   error p50 ms   error p99 ms    CPU %"))?;
    }

    let progress = progress_bar(THROTTLES.len() as u64, "{spinner} {bar:20} {msg}");
    progress.enable_steady_tick(Duration::from_millis(200));
    for throttle in THROTTLES {
        let name = throttle.name();
        let message = format!("measuring {name} for {} s", length.as_secs_f32());
        // With no terminal to draw a bar on, a line still shows that it is alive.
        if progress.is_hidden() {
            complain(&message);
        }
        progress.set_message(message);
        let Figures { fps, error_p50, error_p99, cpu_percent } = measure::run(throttle, length);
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

pub(super) fn display(length: Duration, json: bool) -> Outcome {
    let (sender, found) = mpsc::channel();
    let finish = move |check: Option<Res<Check>>, mut exit: MessageWriter<AppExit>| {
        // With no check, the player has stopped it.
        if check.is_none_or(|check| check.findings().map(|findings| _ = sender.send(findings)).is_some()) {
            exit.write(AppExit::Success);
        }
    };
    let mut desktop = Desktop::new(&default());
    // It decides the swap chain's queue, which is made once.
    desktop.settings.low_lag = LowLag::Automatic;
    desktop.run(|world| {
        open_lab(world, Lab { stepping: Stepping::Steadied, ..default() });
        world.insert_resource(Check::new(length));
        world.resource_mut::<Schedules>().add_systems(Update, finish);
    })?;
    let findings =
        found.try_recv().map_err(|_| Stop::Failed("the measurement was stopped before its end".into()))?;

    if !json {
        print("timing   refresh Hz   frames/s    missed    age ms   source")?;
    }
    for Finding { turn, fps, refresh_hz, missed, age_ms, reported } in findings {
        let figures = [
            refresh_hz.map(|it| format!("{it:.2}")),
            missed.map(|it| it.to_string()),
            age_ms.map(|it| format!("{it:.1}")),
        ];
        let [rate, missed, age] =
            figures.map(|figure| figure.unwrap_or(if json { "null" } else { "unknown" }.into()));
        let source = if reported { "reported" } else { "estimated" };
        print(match json {
            true => format!(
                r#"{{"timing":"{turn}","refresh_hz":{rate},"fps":{fps:.2},"missed":{missed},"age_ms":{age},"source":"{source}"}}"#
            ),
            false => format!("{turn:<8} {rate:>10} {fps:>10.2} {missed:>9} {age:>9}   {source}"),
        })?;
    }
    let notes =
        format!("A frame's age runs from reading its input to showing it.\n{}", provenance(&findings));
    if json { Ok(()) } else { print(format_args!("\n{notes}")) }
}

//! `pong measure`: prints how well each throttle holds 60 frames a second on this machine.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Outcome, print};
use crate::files::complain;
use crate::lab::Throttle;
use crate::lab::measure::{self, Figures, SLEEP};

const THROTTLES: [Throttle; 4] = [Throttle::None, Throttle::Sleep, Throttle::Spin, Throttle::Hybrid];

pub(super) fn run(length: Duration, json: bool) -> Outcome {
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

    let progress = ProgressBar::new(THROTTLES.len() as u64);
    progress.set_style(ProgressStyle::with_template("{spinner} {bar:20} {msg}").expect("it is valid"));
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

//! The pacer and the real clock, against a seeded model of a swap chain that answers back: when a
//! frame is presented decides when it is shown, and that decides how long later frames wait.

use std::time::Duration;

use rand::prelude::*;

use super::{Frame, Pacer};
use crate::pacing::SteadyClock;

/// Times are in milliseconds.
#[derive(Debug, Clone, Copy)]
struct Machine {
    hertz: f64,
    images: usize,
    variable: bool,
    /// The least time for a frame. Each takes up to a quarter more.
    cpu: f64,
    gpu: f64,
    /// The share of frames that take the GPU `spike` more.
    spikes: f64,
    spike: f64,
    /// How late a wait ends, on average.
    wake: f64,
}

const QUICK: Machine = Machine {
    hertz: 59.94,
    images: 3,
    variable: false,
    cpu: 1.5,
    gpu: 0.5,
    spikes: 0.0,
    spike: 0.0,
    wake: 0.08,
};

struct Shown {
    started: f64,
    at: f64,
    /// The time that the game moved by.
    step: f64,
}

struct Run {
    machine: Machine,
    random: SmallRng,
    pacer: Pacer,
    clock: SteadyClock,
    now: f64,
    gpu_free: f64,
    step: Option<f64>,
    frames: Vec<Shown>,
}

#[derive(Debug)]
struct Seen {
    rate: f64,
    misses: usize,
    /// The mean time from a frame's start until it is shown.
    lead: f64,
    /// The worst error in a frame's motion, away from misses.
    calm_error: f64,
}

impl Run {
    fn new(machine: Machine, seed: u64) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        let (pacer, clock, now) = (Pacer::new(2), SteadyClock::default(), random.random_range(0.0..100.0));
        Self { machine, random, pacer, clock, now, gpu_free: 0.0, step: None, frames: Vec::new() }
    }

    fn wait_until(&mut self, time: f64) {
        if time > self.now {
            self.now = time - self.machine.wake * (1.0 - self.random.random::<f64>()).ln();
        }
    }

    /// An image comes back when the one after it is shown.
    fn acquire(&mut self) {
        let freed = self.frames.iter().nth_back(self.machine.images - 2);
        self.wait_until(freed.map_or(0.0, |frame| frame.at));
    }

    fn frame(&mut self) {
        let Machine { hertz, variable, cpu, gpu, spikes, spike, .. } = self.machine;
        let (started, period) = (self.now, 1e3 / hertz);
        let (last_start, last_at) = self.frames.last().map_or((started, 0.0), |last| (last.started, last.at));
        let measured = Duration::from_secs_f64((started - last_start) / 1e3);
        let step = self.step.inspect(|_| self.clock.forget_phase());
        let step = step.unwrap_or_else(|| self.clock.advance(measured).as_secs_f64() * 1e3);

        let work = cpu * self.random.random_range(1.0..1.25);
        self.now += 0.6 * work;
        self.acquire();
        self.now += 0.3 * work;
        let submitted = self.now / 1e3;
        self.now += 0.1 * work;
        let spike = if self.random.random_bool(spikes) { spike } else { 0.0 };
        self.gpu_free = self.gpu_free.max(self.now) + gpu * self.random.random_range(1.0..1.25) + spike;
        let at = match variable {
            true => self.gpu_free.max(last_at + period),
            false => (self.gpu_free.max(last_at + period / 2.0) / period).ceil() * period,
        };
        self.frames.push(Shown { started, at, step });

        let plan = self.pacer.acquires_early(self.now / 1e3).then(|| {
            self.acquire();
            let period = self.clock.refresh_period().map(|period| period.as_secs_f64());
            self.pacer.plan(Frame { submitted, acquired: self.now / 1e3 }, period)
        });
        self.step = plan.flatten().map(|plan| plan.step * 1e3);
        // The real sleep spins to its end, so it is not late.
        self.now = plan.flatten().map_or(self.now, |plan| plan.start * 1e3);
    }

    fn play(&mut self, seconds: f64) -> Seen {
        let (first, end, period) = (self.frames.len(), self.now + seconds * 1e3, 1e3 / self.machine.hertz);
        while self.now < end {
            self.frame();
        }
        let frames = &self.frames[first..];
        let missed = |pair: &[Shown]| ((pair[1].at - pair[0].at) / period).round() as usize - 1;
        let calm = frames.windows(8).filter(|near| near.windows(2).all(|pair| missed(pair) == 0));
        Seen {
            rate: frames.len() as f64 / seconds,
            misses: frames.windows(2).map(missed).sum(),
            lead: frames.iter().map(|frame| frame.at - frame.started).sum::<f64>() / frames.len() as f64,
            calm_error: calm.map(|near| (near[4].step - (near[4].at - near[3].at)).abs()).fold(0.0, f64::max),
        }
    }
}

/// A minute on each of several seeds, after `settling` seconds.
fn minutes(machine: Machine, settling: f64) -> impl Iterator<Item = Seen> {
    (0..8).map(move |seed| {
        let mut run = Run::new(machine, seed);
        run.play(settling);
        run.play(60.0)
    })
}

#[test]
fn a_quick_machine_starts_just_in_time_and_misses_nothing() {
    for hertz in [30.0, 59.94, 75.0, 120.0, 143.86, 240.0] {
        for seen in minutes(Machine { hertz, ..QUICK }, 9.0) {
            assert!(seen.lead < 6.5 && seen.misses == 0 && seen.calm_error < 0.005, "{hertz} Hz: {seen:?}");
        }
    }
}

#[test]
fn late_wake_ups_do_not_show() {
    for seen in minutes(Machine { wake: 0.7, ..QUICK }, 5.0) {
        assert!(seen.lead < 7.0 && seen.misses == 0 && seen.calm_error < 0.02, "{seen:?}");
    }
}

#[test]
fn it_finds_out_that_the_driver_gave_it_a_deeper_queue() {
    let runs: Vec<_> = minutes(Machine { images: 4, ..QUICK }, 6.0).collect();
    assert!(runs.iter().all(|seen| seen.misses == 0), "{runs:?}");
    assert!(runs.iter().filter(|seen| seen.lead < 7.0).count() >= 7, "{runs:?}");
}

#[test]
fn a_slow_gpu_gets_the_lead_that_it_needs() {
    for gpu in [4.0, 8.0, 12.0] {
        for seen in minutes(Machine { gpu, ..QUICK }, 4.0) {
            assert!(
                seen.misses <= 3 && seen.lead < gpu + 13.0 && seen.calm_error < 0.02,
                "{gpu} ms: {seen:?}"
            );
        }
    }
}

#[test]
fn spikes_that_keep_coming_are_soon_covered() {
    // The longer ones need more lead than acquiring early leaves.
    for (cpu, spike, most) in [(1.5, 10.0, 4), (1.5, 25.0, 5), (6.0, 28.0, 6)] {
        for seen in minutes(Machine { cpu, spike, spikes: 0.01, ..QUICK }, 4.0) {
            assert!(seen.misses <= most, "{spike} ms, about 36 times: {seen:?}");
        }
    }
}

#[test]
fn one_miss_is_made_up_and_then_forgotten() {
    for (cpu, spikes) in [(25.0, 0.0), (QUICK.cpu, 1.0)] {
        let mut run = Run::new(QUICK, 1);
        run.play(6.0);
        let first = run.frames.len();
        run.machine = Machine { cpu, spikes, spike: 10.0, ..QUICK };
        run.frame();
        run.machine = QUICK;
        run.play(4.0);
        let moved: f64 = run.frames[first..].iter().map(|frame| frame.step).sum();
        let shown = run.frames[run.frames.len() - 1].at - run.frames[first - 1].at;
        assert!((moved - shown).abs() < 1.0, "moved {moved} ms in {shown}");
        assert!(run.frames[first].at - run.frames[first - 1].at > 30.0, "nothing was missed");
        assert!(run.play(5.0).lead < 6.0);
    }
}

#[test]
fn variable_refresh_keeps_the_rate_of_the_gpu() {
    for seen in minutes(Machine { hertz: 144.0, variable: true, gpu: 8.0, ..QUICK }, 2.0) {
        assert!(seen.rate > 0.99 * 1e3 / 9.0, "{seen:?}");
    }
}

#[test]
fn it_follows_the_window_to_another_monitor() {
    let rates = [59.94, 60.0, 75.0, 120.0, 144.0, 165.0];
    for (from, to) in rates.into_iter().flat_map(|from| rates.map(|to| (from, to))) {
        let mut run = Run::new(Machine { hertz: from, ..QUICK }, 1);
        run.play(10.0);
        run.machine.hertz = to;
        run.play(10.0);
        let seen = run.play(20.0);
        assert!(seen.lead < 6.5 && seen.misses == 0 && seen.calm_error < 0.005, "{from} to {to}: {seen:?}");
    }
}

#[test]
fn a_cpu_that_cannot_keep_up_still_keeps_time() {
    let mut run = Run::new(QUICK, 1);
    run.play(6.0);
    run.machine.cpu = 24.0;
    let (first, start) = (run.frames.len(), run.now);
    let seen = run.play(10.0);
    let moved: f64 = run.frames[first..].iter().map(|frame| frame.step).sum();
    assert!((moved - (run.now - start)).abs() < 70.0 && seen.rate > 36.5, "moved {moved} ms: {seen:?}");
}

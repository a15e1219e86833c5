//! A seeded model of a swap chain that answers back: when a frame is presented decides when it is shown,
//! and that decides how long later ones wait.

use std::time::Duration;

use bevy::prelude::{Deref, DerefMut, default};
use rand::prelude::*;

use crate::frames::frame_end::FrameEndOptions;
use crate::frames::pacer::{Pacer, PresentFeedback, PresentedFrame, SwapChain};
use crate::report::FrameReport;
use crate::time::ClockState;
use crate::{FrameTiming, Pacing};

/// Times are in milliseconds.
#[derive(Debug, Clone, Copy)]
pub(super) struct Machine {
    pub(super) hertz: f64,
    pub(super) images: usize,
    pub(super) variable: bool,
    /// How long before its refresh a frame must be ready.
    pub(super) deadline: f64,
    /// A frame that is late by less than this fraction of a period is shown when it is ready, and the later
    /// refreshes do not move.
    pub(super) waits_up_to: f64,
    /// Each refresh moves all later ones by up to this much.
    pub(super) wander: f64,
    /// Its compositor says when each frame was shown.
    pub(super) reports: bool,
    /// The refresh rate that the compositor reports, as a multiple of the real one.
    pub(super) reported_rate: f64,
    /// The least time for a frame. Each takes up to a quarter more.
    pub(super) cpu: f64,
    pub(super) gpu: f64,
    /// The share of frames that take the GPU `spike` more.
    pub(super) spikes: f64,
    pub(super) spike: f64,
    /// How long the present call is held up before the display gets the frame.
    pub(super) present_delay: f64,
    /// How late a wait ends, on average.
    pub(super) wake: f64,
    /// Waits end up to this much later again, by an amount that changes slowly.
    pub(super) slow_jitter: f64,
}

pub(super) const QUICK: Machine = Machine {
    hertz: 59.94,
    images: 3,
    variable: false,
    deadline: 0.0,
    waits_up_to: 0.0,
    wander: 0.0,
    reports: false,
    reported_rate: 1.0,
    cpu: 1.5,
    gpu: 0.5,
    spikes: 0.0,
    spike: 0.0,
    present_delay: 0.0,
    wake: 0.08,
    slow_jitter: 0.0,
};

#[derive(Default)]
pub(super) struct Shown {
    started: f64,
    pub(super) at: f64,
    /// The time that the game moved by.
    pub(super) step: f64,
    /// What the game took a recent frame's age to be.
    age: Option<f64>,
}

pub(super) struct Display {
    pub(super) machine: Machine,
    pub(super) random: SmallRng,
    pub(super) now: f64,
    pub(super) gpu_free: f64,
    pub(super) phase: f64,
    pub(super) frames: Vec<Shown>,
    pub(super) answered: usize,
}

impl Display {
    fn present(&mut self, frame: Shown) {
        let Machine { hertz, variable, deadline, wander, gpu, spikes, spike, .. } = self.machine;
        let (period, last) = (1e3 / hertz, self.frames.last().map_or(0.0, |last| last.at));
        let spike = if self.random.random_bool(spikes) { spike } else { 0.0 };
        self.gpu_free = self.gpu_free.max(self.now) + gpu * self.random.random_range(1.0..1.25) + spike;
        self.phase += wander * self.random.random_range(-1.0..1.0);
        let ready = self.gpu_free + deadline;
        let at = match variable {
            true => ready.max(last + period + wander * self.random.random_range(-1.0..1.0)),
            false => self.phase + ((ready.max(last + period / 2.0) - self.phase) / period).ceil() * period,
        };
        let next_refresh = self.phase + (((last - self.phase) / period + 0.1).floor() + 1.0) * period;
        let at = match self.machine.waits_up_to * period {
            0.0 => at,
            wait if ready < next_refresh + wait => ready.max(next_refresh),
            _ => at,
        };
        self.frames.push(Shown { at, ..frame });
    }
}

impl SwapChain for Display {
    fn now(&self) -> f64 {
        self.now / 1e3
    }

    /// An image comes back when the one after it is shown.
    fn acquire(&mut self) -> bool {
        let freed = self.frames.iter().nth_back(self.machine.images - 2);
        if let Some(freed) = freed.filter(|freed| freed.at > self.now) {
            self.now = freed.at - self.machine.wake * (1.0 - self.random.random::<f64>()).ln();
            self.now += self.machine.slow_jitter * (self.now / 400.0).sin().abs();
        }
        true
    }

    fn feedback(&mut self) -> Vec<PresentFeedback> {
        let past = self.frames.iter().zip(0..).skip(self.answered).take_while(|(it, _)| it.at <= self.now);
        let period = (self.machine.hertz * self.machine.reported_rate).recip();
        let answers = Vec::from_iter(past.map(|(frame, number)| PresentFeedback {
            number,
            shown: frame.at / 1e3,
            period,
        }));
        self.answered += answers.len();
        if self.machine.reports { answers } else { Vec::new() }
    }
}

#[derive(Deref, DerefMut)]
pub(super) struct Run {
    #[deref]
    pub(super) display: Display,
    pub(super) pacing: Pacing,
    pub(super) pacer: Pacer,
    pub(super) steadier: ClockState,
    pub(super) timing: FrameTiming,
    pub(super) report: Option<FrameReport>,
}

#[derive(Debug)]
pub(super) struct Seen {
    pub(super) rate: f64,
    pub(super) misses: usize,
    /// The mean time from a frame's start until it is shown, and the mean that the game took it to be.
    pub(super) lead: f64,
    pub(super) believed_lead: f64,
    /// The worst error in a frame's motion, away from misses.
    pub(super) calm_error: f64,
    /// The screen's time less the game's.
    pub(super) drift: f64,
}

impl Run {
    pub(super) fn new(machine: Machine, seed: u64) -> Self {
        let mut random = SmallRng::seed_from_u64(seed);
        let now = random.random_range(0.0..100.0);
        let display =
            Display { machine, random, now, gpu_free: 0.0, phase: 0.0, frames: Vec::new(), answered: 0 };
        Self {
            display,
            pacing: default(),
            pacer: Pacer::new(2),
            steadier: default(),
            timing: default(),
            report: None,
        }
    }

    pub(super) fn frame(&mut self) {
        let Self { display, pacing, pacer, steadier, timing, report } = self;
        let (started, number) = (display.now, display.frames.len() as u64);
        let measured = started - display.frames.last().map_or(started, |last| last.started);
        steadier.time_frame(Duration::from_secs_f64(measured / 1e3), report.take(), true, timing);

        let work = display.machine.cpu * display.random.random_range(1.0..1.25);
        display.now += 0.6 * work;
        display.acquire();
        display.now += 0.3 * work;
        let frame = PresentedFrame { number, started: started / 1e3, submitted: display.now() };
        display.now += 0.1 * work + display.machine.present_delay;
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        display.present(Shown {
            started,
            step: milliseconds(timing.shown),
            age: timing.age.map(milliseconds),
            ..default()
        });

        let next = pacer.end_frame(frame, FrameEndOptions::new(pacing, timing).pacer_options, display);
        *report = Some(FrameReport { next, ..default() });
        // The real sleep spins to its end, so it is not late.
        display.now = display.now.max(next.start * 1e3);
    }

    /// Runs one frame on `machine`, and then returns to the current machine.
    pub(super) fn frame_on(&mut self, machine: Machine) {
        let usual = std::mem::replace(&mut self.machine, machine);
        self.frame();
        self.machine = usual;
    }

    pub(super) fn play(&mut self, seconds: f64) -> Seen {
        let (first, end) = (self.frames.len(), self.now + seconds * 1e3);
        while self.now < end {
            self.frame();
        }
        self.seen_since(first)
    }

    /// Runs while the app says that nothing moves, until any probe has left the queue.
    pub(super) fn stand_still(&mut self, seconds: f64) {
        self.pacing.nothing_moves = true;
        self.play(seconds);
        self.pacing.nothing_moves = false;
        self.play(0.1);
    }

    /// Replaces the swap chain with an empty one, once the old one's frames have been shown.
    pub(super) fn recreate_swap_chain(&mut self, images: usize) {
        self.now = self.frames.last().map_or(self.now, |last| last.at.max(self.now));
        self.machine.images = images;
        self.pacer.swap_chain_recreated();
    }

    pub(super) fn seen_since(&self, first: usize) -> Seen {
        let (frames, period) = (&self.frames[first..], 1e3 / self.machine.hertz);
        let mean = |of: fn(&Shown) -> f64| frames.iter().map(of).sum::<f64>() / frames.len() as f64;
        let missed = |pair: &[Shown]| ((pair[1].at - pair[0].at) / period).round().max(1.0) as usize - 1;
        let calm = frames.windows(8).filter(|near| near.windows(2).all(|pair| missed(pair) == 0));
        Seen {
            rate: 1e3 * (frames.len() - 1) as f64 / (frames[frames.len() - 1].at - frames[0].at),
            misses: frames.windows(2).map(missed).sum(),
            lead: mean(|frame| frame.at - frame.started),
            believed_lead: mean(|frame| frame.age.unwrap_or(f64::NAN)),
            calm_error: calm.map(|near| (near[4].step - (near[4].at - near[3].at)).abs()).fold(0.0, f64::max),
            drift: frames.windows(2).map(|pair| pair[1].at - pair[0].at - pair[1].step).sum(),
        }
    }
}

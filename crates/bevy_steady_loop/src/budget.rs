//! The frame rate that a software renderer can afford. It has no vsync to slow it, and in a large
//! window it would take every core without ever reaching the display's rate.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use cpu_time::ProcessTime;

use crate::{FrameCap, FrameTiming};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, |adapter: If<Res<RenderAdapterInfo>>, mut commands: Commands| {
        if adapter.device_type == wgpu::DeviceType::Cpu {
            commands.insert_resource(Budget {
                cap: FrameCap::clamped(u16::MAX),
                frames: 0,
                elapsed: default(),
            });
        }
    })
    .add_systems(Last, weigh_frames.run_if(resource_exists::<Budget>));
}

/// The share of one core that frames may take.
const CORE_SHARE: f64 = 0.8;

/// Frames are weighed over this long.
const INTERVAL: Duration = Duration::from_millis(500);

/// Exists only with a software renderer.
#[derive(Resource)]
pub(crate) struct Budget {
    pub(crate) cap: FrameCap,
    frames: u32,
    elapsed: Duration,
}

fn affordable(cpu_a_frame: Duration) -> FrameCap {
    FrameCap::clamped((CORE_SHARE / cpu_a_frame.as_secs_f64()) as u16)
}

fn weigh_frames(timing: Res<FrameTiming>, mut budget: ResMut<Budget>, mut spent: Local<Option<Duration>>) {
    budget.frames += 1;
    budget.elapsed += timing.measured;
    if budget.elapsed >= INTERVAL
        && let Ok(now) = ProcessTime::try_now().map(|time| time.as_duration())
    {
        // The first interval is spent on compiling shaders, so it does not count.
        let cap = spent.replace(now).map_or(budget.cap, |before| affordable((now - before) / budget.frames));
        *budget = Budget { cap, frames: 0, elapsed: default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costlier_frames_come_less_often_down_to_the_least_cap() {
        let caps = [0, 10, 25, 500].map(|milliseconds| affordable(Duration::from_millis(milliseconds)).get());
        assert_eq!(caps, [1000, 80, 32, 15]);
    }
}

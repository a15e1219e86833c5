//! Limits the frame rate on a software renderer by its CPU cost. Such a renderer has no vsync to slow it
//! down, and in a large window it would use every core without ever reaching the display's refresh rate.
//! The limit applies only under vsync, and only if [`crate::Pacing::limit_software_rendering`] is on.

use std::time::Duration;

use bevy::prelude::*;
use bevy::render::renderer::RenderAdapterInfo;
use cpu_time::ProcessTime;

use crate::{FrameCap, FrameTiming};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, |adapter: If<Res<RenderAdapterInfo>>, mut commands: Commands| {
        if adapter.device_type == wgpu::DeviceType::Cpu {
            commands.insert_resource(CpuBudget {
                cap: FrameCap::clamped(u16::MAX),
                frames: 0,
                elapsed: default(),
            });
        }
    })
    .add_systems(Last, update_cpu_budget.run_if(resource_exists::<CpuBudget>));
}

/// The fraction of one CPU core that the process may use.
const MAX_CORE_SHARE: f64 = 0.8;

/// CPU time per frame is averaged over this interval.
const SAMPLE_INTERVAL: Duration = Duration::from_millis(500);

/// The frame cap that keeps CPU use within budget, and the current sample. This resource exists only with a
/// software renderer.
#[derive(Resource)]
pub(crate) struct CpuBudget {
    pub(crate) cap: FrameCap,
    frames: u32,
    elapsed: Duration,
}

fn affordable_cap(cpu_per_frame: Duration) -> FrameCap {
    FrameCap::clamped((MAX_CORE_SHARE / cpu_per_frame.as_secs_f64()) as u16)
}

fn update_cpu_budget(
    timing: Res<FrameTiming>,
    mut budget: ResMut<CpuBudget>,
    mut last_cpu_time: Local<Option<Duration>>,
) {
    budget.frames += 1;
    budget.elapsed += timing.measured;
    if budget.elapsed >= SAMPLE_INTERVAL
        && let Ok(now) = ProcessTime::try_now().map(|time| time.as_duration())
    {
        // The first interval is spent on compiling shaders, so it does not count.
        let cap = last_cpu_time
            .replace(now)
            .map_or(budget.cap, |before| affordable_cap((now - before) / budget.frames));
        *budget = CpuBudget { cap, frames: 0, elapsed: default() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costlier_frames_lower_the_cap_down_to_the_minimum() {
        let caps =
            [0, 10, 25, 500].map(|milliseconds| affordable_cap(Duration::from_millis(milliseconds)).get());
        assert_eq!(caps, [1000, 80, 32, 15]);
    }
}

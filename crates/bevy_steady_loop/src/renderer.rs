//! Connects the pacer to Bevy's renderer and swap chain.

use std::time::{Duration, Instant};

use bevy::camera::NormalizedRenderTarget;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, SortedCameras, sort_cameras};
use bevy::render::renderer::{RenderAdapterInfo, RenderGraph, RenderGraphSystems};
use bevy::render::view::ViewTarget;
use bevy::render::view::window::{ExtractedWindow, ExtractedWindows, create_surfaces, prepare_windows};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

use crate::compositor::Compositor;
use crate::frame_end::{FrameEnd, FrameEndOptions, FrameReport};
use crate::pacer::{Answer, Next, Pacer, Presented, SwapChain};
use crate::time::FrameStart;
use crate::{FrameTiming, Pacing};

/// Adds the render-world systems. Runs in `Plugin::finish`, because the render app is complete only once
/// every plugin is built.
pub(crate) fn finish(app: &mut App) {
    if app.get_sub_app(RenderApp).is_some()
        && let Some(end) = app.world_mut().remove_resource::<FrameEnd>()
    {
        let now = Instant::now();
        let frame = RenderFrame {
            options: default(),
            start: default(),
            never_block: false,
            began: now,
            submitted: now,
        };
        app.sub_app_mut(RenderApp)
            .insert_resource(end)
            .insert_resource(frame)
            .insert_resource(PacedWindow {
                origin: now,
                window: None,
                compositor: None,
                pacer: None,
                deferred: default(),
            })
            .add_systems(ExtractSchedule, extract_options)
            .add_systems(RenderGraph, record_submission.in_set(RenderGraphSystems::Finish))
            .add_systems(
                Render,
                (
                    (defer_swap_chain_changes.run_if(is_dx12), track_paced_window)
                        .chain()
                        .after(RenderSystems::ExtractCommands)
                        .before(create_surfaces),
                    skip_hidden_frame.in_set(RenderSystems::CreateViews).after(sort_cameras),
                    end_frame.in_set(RenderSystems::PostCleanup),
                ),
            );
    }
}

/// Settings and timestamps for the frame that is being rendered.
#[derive(Resource, Clone, Copy)]
struct RenderFrame {
    options: FrameEndOptions,
    start: FrameStart,
    never_block: bool,
    /// When the frame was extracted to the render world. `start` is the earlier start of its update.
    began: Instant,
    /// When the frame's commands were submitted to the GPU.
    submitted: Instant,
}

/// State for the window that sets the frame rate: the primary window, or any window if there is no primary.
#[derive(Resource)]
struct PacedWindow {
    /// The pacer's time zero.
    origin: Instant,
    window: Option<Entity>,
    compositor: Option<Compositor>,
    /// Replaced whenever the window's swap chain is recreated.
    pacer: Option<Pacer>,
    /// The windows whose swap chains will be recreated in the next frame.
    deferred: Vec<Entity>,
}

fn extract_options(
    pacing: Extract<Res<Pacing>>,
    timing: Extract<Res<FrameTiming>>,
    start: Extract<Res<FrameStart>>,
    exits: Extract<Res<Messages<AppExit>>>,
    mut frame: ResMut<RenderFrame>,
) {
    // Do not acquire early when exiting: a surface must not be dropped while one of its images is held.
    frame.options = if exits.is_empty() { FrameEndOptions::new(&pacing, &timing) } else { default() };
    (frame.start, frame.never_block, frame.began) = (**start, pacing.never_block, Instant::now());
}

fn needs_new_swap_chain(window: &ExtractedWindow) -> bool {
    window.size_changed || window.present_mode_changed
}

fn window_of(target: &Option<NormalizedRenderTarget>) -> Option<Entity> {
    match target {
        Some(NormalizedRenderTarget::Window(window)) => Some(window.entity()),
        _ => None,
    }
}

fn is_dx12(adapter: Res<RenderAdapterInfo>) -> bool {
    adapter.backend == wgpu::Backend::Dx12
}

/// On DX12, delays a resize or a present mode change by one frame, until the image that was acquired early
/// has been presented. Bevy drops that image when it recreates a swap chain, and DX12 never frees the image's
/// queue slot, so a later frame would block for a second. Other backends must not delay, because a Wayland
/// compositor rejects a frame of the old size.
fn defer_swap_chain_changes(
    mut windows: ResMut<ExtractedWindows>,
    mut cameras: Query<&mut ExtractedCamera>,
    mut paced: ResMut<PacedWindow>,
) {
    let overdue = std::mem::take(&mut paced.deferred);
    for window in windows.values_mut() {
        if overdue.contains(&window.entity) {
            window.size_changed = true;
        } else if let Some(held) = window.swap_chain_texture.as_ref().filter(|_| needs_new_swap_chain(window))
        {
            let size = UVec2::new(held.texture.width(), held.texture.height());
            (window.size_changed, window.present_mode_changed) = (false, false);
            paced.deferred.push(window.entity);
            for mut camera in &mut cameras {
                if window_of(&camera.target) == Some(window.entity) {
                    camera.viewport.iter_mut().for_each(|viewport| viewport.clamp_to_size(size));
                }
            }
        }
    }
}

fn track_paced_window(windows: Res<ExtractedWindows>, mut paced: ResMut<PacedWindow>) {
    let window = windows.primary.and_then(|primary| windows.get(&primary)).or(windows.values().next());
    let is_new = paced.window != window.map(|window| window.entity);
    if is_new {
        paced.window = window.map(|window| window.entity);
        paced.compositor = window.and_then(|window| Compositor::for_window(&window.handle));
    }
    if is_new || window.is_some_and(needs_new_swap_chain) {
        paced.pacer =
            window.map(|window| Pacer::new(window.desired_maximum_frame_latency.map_or(2, u32::from)));
    }
}

/// If [`Pacing::never_block`] is set, skips the window's cameras while presenting could block, so that
/// nothing is acquired or presented.
fn skip_hidden_frame(
    frame: Res<RenderFrame>,
    mut paced: ResMut<PacedWindow>,
    mut cameras: ResMut<SortedCameras>,
) {
    if frame.never_block && paced.compositor.as_mut().is_some_and(Compositor::would_block) {
        cameras.0.retain(|camera| window_of(&camera.target) != paced.window);
    }
}

/// Records when the frame was submitted, and requests presentation feedback if the frame will be presented.
fn record_submission(
    windows: Res<ExtractedWindows>,
    views: Query<(&ViewTarget, &ExtractedCamera)>,
    mut frame: ResMut<RenderFrame>,
    mut paced: ResMut<PacedWindow>,
) {
    let window = paced.window.and_then(|window| windows.get(&window));
    let is_drawn =
        views.iter().any(|(view, camera)| view.needs_present() && window_of(&camera.target) == paced.window);
    let will_present = is_drawn && window.is_some_and(|window| window.swap_chain_texture.is_some());
    if let Some(compositor) = paced.compositor.as_mut().filter(|_| will_present) {
        compositor.request_feedback(frame.start.number, frame.never_block);
    }
    frame.submitted = Instant::now();
}

/// The pacer's access to Bevy's swap chains.
struct BevySwapChain<'a> {
    world: &'a mut World,
    origin: Instant,
    compositor: Option<&'a mut Compositor>,
}

impl SwapChain for BevySwapChain<'_> {
    fn now(&self) -> f64 {
        self.origin.elapsed().as_secs_f64()
    }

    fn acquire(&mut self) -> bool {
        let windows = self.world.resource::<ExtractedWindows>();
        // If an image is still held, it was not presented, and a second image cannot be acquired.
        let presented = windows.values().all(|window| window.swap_chain_texture.is_none());
        presented && self.world.run_system_cached(prepare_windows).is_ok()
    }

    fn answers(&mut self) -> Vec<Answer> {
        self.compositor.as_mut().map(|compositor| compositor.take_feedback(self.origin)).unwrap_or_default()
    }
}

/// Runs after presenting: asks the pacer when the next frame should start, and waits until then.
fn end_frame(world: &mut World) {
    let RenderFrame { mut options, start, never_block, began, submitted } = *world.resource();
    let (due, next, window_hidden) = world.resource_scope(|world, mut paced: Mut<PacedWindow>| {
        let PacedWindow { origin, ref mut compositor, ref mut pacer, ref deferred, .. } = *paced;
        let seconds = |instant: Instant| (instant - origin).as_secs_f64();
        let frame = Presented {
            number: start.number,
            started: seconds(start.at.unwrap_or(began)),
            submitted: seconds(submitted),
        };
        options.pacer_options.acquire_early &= deferred.is_empty();
        let mut chain = BevySwapChain { world, origin, compositor: compositor.as_mut() };
        let next = pacer
            .as_mut()
            .map_or(Next::default(), |it| it.end_frame(frame, options.pacer_options, &mut chain));
        let window_hidden = never_block && compositor.as_mut().is_some_and(Compositor::wait_and_check_hidden);
        (origin + Duration::from_secs_f64(next.start), next, window_hidden)
    });
    let report = FrameReport {
        frame: start.number,
        next,
        render_time: submitted - began,
        capped: false,
        window_hidden,
    };
    world.resource_mut::<FrameEnd>().wait(options, due, report);
}

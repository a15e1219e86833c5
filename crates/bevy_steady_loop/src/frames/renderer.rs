//! Connects the pacer to Bevy's renderer and swap chain.

use std::time::{Duration, Instant};

use bevy::camera::NormalizedRenderTarget;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, SortedCameras, sort_cameras};
use bevy::render::renderer::{RenderGraph, RenderGraphSystems};
use bevy::render::view::ViewTarget;
use bevy::render::view::window::{ExtractedWindow, ExtractedWindows, create_surfaces, prepare_windows};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};
use bevy::window::PresentMode;

use crate::frames::compositor::Compositor;
use crate::frames::dx12::{Deferral, defer_swap_chain_changes, is_dx12};
use crate::frames::frame_end::{FrameEnd, FrameEndOptions};
use crate::frames::pacer::{Pacer, PresentFeedback, PresentedFrame, SwapChain};
use crate::frames::window::PacedWindow;
use crate::report::{FrameReport, FrameSchedule};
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
            window: None,
            never_block: false,
            began: now,
            submitted: now,
        };
        app.sub_app_mut(RenderApp)
            .insert_resource(end)
            .init_resource::<Deferral>()
            .insert_resource(frame)
            .insert_resource(WindowPacing {
                origin: now,
                window: None,
                compositor: None,
                pacer: None,
                is_auto_vsync: false,
            })
            .add_systems(ExtractSchedule, extract_options)
            .add_systems(RenderGraph, record_submission.in_set(RenderGraphSystems::Finish))
            .add_systems(
                Render,
                (
                    (defer_swap_chain_changes.run_if(is_dx12), track_paced_window, replace_auto_vsync)
                        .chain()
                        .after(RenderSystems::ExtractCommands)
                        .before(create_surfaces),
                    put_back_auto_vsync.after(create_surfaces).before(prepare_windows),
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
    /// The window to pace.
    window: Option<Entity>,
    never_block: bool,
    /// When the frame was extracted to the render world. `start` is the earlier start of its update.
    began: Instant,
    /// When the frame's commands were submitted to the GPU.
    submitted: Instant,
}

/// State for the paced window, which sets the frame rate.
#[derive(Resource)]
struct WindowPacing {
    /// The pacer's time zero.
    origin: Instant,
    window: Option<Entity>,
    compositor: Option<Compositor>,
    pacer: Option<Pacer>,
    /// Whether the window asks for `AutoVsync`.
    is_auto_vsync: bool,
}

fn extract_options(
    pacing: Extract<Res<Pacing>>,
    timing: Extract<Res<FrameTiming>>,
    start: Extract<Res<FrameStart>>,
    window: Extract<Res<PacedWindow>>,
    exits: Extract<Res<Messages<AppExit>>>,
    mut frame: ResMut<RenderFrame>,
) {
    // Do not acquire early when exiting: a surface must not be dropped while one of its images is held.
    frame.options = if exits.is_empty() { FrameEndOptions::new(&pacing, &timing) } else { default() };
    frame.start = **start;
    frame.window = window.0;
    frame.never_block = pacing.never_block;
    frame.began = Instant::now();
}

fn needs_new_swap_chain(window: &ExtractedWindow) -> bool {
    window.size_changed || window.present_mode_changed
}

pub(super) fn window_of(target: &Option<NormalizedRenderTarget>) -> Option<Entity> {
    match target {
        Some(NormalizedRenderTarget::Window(window)) => Some(window.entity()),
        _ => None,
    }
}

fn track_paced_window(
    frame: Res<RenderFrame>,
    windows: Res<ExtractedWindows>,
    mut paced: ResMut<WindowPacing>,
) {
    let window = frame.window.and_then(|window| windows.get(&window));
    let is_new = paced.window != window.map(|window| window.entity);
    if is_new {
        paced.window = window.map(|window| window.entity);
        paced.compositor = window.and_then(|window| Compositor::for_window(&window.handle));
        paced.pacer =
            window.map(|window| Pacer::new(window.desired_maximum_frame_latency.map_or(2, u32::from)));
    } else if let Some(pacer) = paced.pacer.as_mut().filter(|_| window.is_some_and(needs_new_swap_chain)) {
        pacer.swap_chain_recreated();
    }
}

/// Creates the swap chain with `Fifo` if the window asks for `AutoVsync`. That mode prefers `FifoRelaxed`,
/// under which a late frame tears and the pacer cannot detect it. The app's `Window` keeps the mode that it
/// set.
fn replace_auto_vsync(mut windows: ResMut<ExtractedWindows>, mut paced: ResMut<WindowPacing>) {
    let window = paced.window.and_then(|window| windows.get_mut(&window));
    let window = window.filter(|window| window.present_mode == PresentMode::AutoVsync);
    paced.is_auto_vsync = window.is_some();
    if let Some(window) = window {
        window.present_mode = PresentMode::Fifo;
    }
}

/// Undoes [`replace_auto_vsync`], so that Bevy does not see a change of mode in the next frame.
fn put_back_auto_vsync(mut windows: ResMut<ExtractedWindows>, paced: Res<WindowPacing>) {
    if let Some(window) = paced.window.filter(|_| paced.is_auto_vsync).and_then(|it| windows.get_mut(&it)) {
        window.present_mode = PresentMode::AutoVsync;
    }
}

/// If [`Pacing::never_block`] is set, skips the window's cameras while presenting could block, so that
/// nothing is acquired or presented.
fn skip_hidden_frame(
    frame: Res<RenderFrame>,
    mut paced: ResMut<WindowPacing>,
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
    mut paced: ResMut<WindowPacing>,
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

/// The pacer's access to the paced window's swap chain.
struct BevySwapChain<'a> {
    world: &'a mut World,
    window: Option<Entity>,
    origin: Instant,
    compositor: Option<&'a mut Compositor>,
}

impl SwapChain for BevySwapChain<'_> {
    fn now(&self) -> f64 {
        self.origin.elapsed().as_secs_f64()
    }

    fn acquire(&mut self) -> bool {
        let mut windows = self.world.resource_mut::<ExtractedWindows>();
        // If an image is still held, it was not presented, and a second image cannot be acquired.
        if self.window.and_then(|it| windows.get(&it)).is_none_or(|it| it.swap_chain_texture.is_some()) {
            return false;
        }
        // Hide the other windows, whose waits would be mistaken for this window's.
        let others = Vec::from_iter(windows.extract_if(|&entity, _| Some(entity) != self.window));
        let acquired = self.world.run_system_cached(prepare_windows).is_ok();
        self.world.resource_mut::<ExtractedWindows>().extend(others);
        acquired
    }

    fn feedback(&mut self) -> Vec<PresentFeedback> {
        self.compositor.as_mut().map(|compositor| compositor.take_feedback(self.origin)).unwrap_or_default()
    }
}

/// Runs after presenting: asks the pacer when the next frame should start, and waits until then.
fn end_frame(world: &mut World) {
    let RenderFrame { mut options, start, never_block, began, submitted, .. } = *world.resource();
    let (due, next, window_hidden) = world.resource_scope(|world, mut paced: Mut<WindowPacing>| {
        let WindowPacing { origin, window, ref mut compositor, ref mut pacer, .. } = *paced;
        let seconds = |instant: Instant| (instant - origin).as_secs_f64();
        let frame = PresentedFrame {
            number: start.number,
            started: seconds(start.at.unwrap_or(began)),
            submitted: seconds(submitted),
        };
        options.pacer_options.acquire_early &= !world.resource::<Deferral>().is_pending();
        let mut chain = BevySwapChain { world, window, origin, compositor: compositor.as_mut() };
        let next = pacer
            .as_mut()
            .map_or(FrameSchedule::default(), |it| it.end_frame(frame, options.pacer_options, &mut chain));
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

//! Joins the pacer to Bevy's renderer and its swap chain.

use std::time::{Duration, Instant};

use bevy::camera::NormalizedRenderTarget;
use bevy::prelude::*;
use bevy::render::camera::{ExtractedCamera, SortedCameras, sort_cameras};
use bevy::render::renderer::{RenderAdapterInfo, RenderGraph, RenderGraphSystems};
use bevy::render::view::ViewTarget;
use bevy::render::view::window::{ExtractedWindow, ExtractedWindows, create_surfaces, prepare_windows};
use bevy::render::{Extract, Render, RenderApp, RenderSystems};

use crate::compositor::Compositor;
use crate::frame_end::{FrameEnd, Orders, Report};
use crate::pacer::{Answer, Next, Pacer, Presented, SwapChain};
use crate::time::FrameStart;
use crate::{FrameTiming, Pacing};

/// It needs the render app, which is whole only once every plugin is built.
pub(crate) fn finish(app: &mut App) {
    if app.get_sub_app(RenderApp).is_some()
        && let Some(end) = app.world_mut().remove_resource::<FrameEnd>()
    {
        let now = Instant::now();
        let frame =
            Drawing { orders: default(), start: default(), never_block: false, began: now, submitted: now };
        app.sub_app_mut(RenderApp)
            .insert_resource(end)
            .insert_resource(frame)
            .insert_resource(Screen {
                origin: now,
                window: None,
                compositor: None,
                pacer: None,
                put_off: default(),
            })
            .add_systems(ExtractSchedule, extract_orders)
            .add_systems(RenderGraph, note_submission.in_set(RenderGraphSystems::Finish))
            .add_systems(
                Render,
                (
                    (put_off_changes.run_if(is_direct_x), follow_window)
                        .chain()
                        .after(RenderSystems::ExtractCommands)
                        .before(create_surfaces),
                    skip_unseen_frame.in_set(RenderSystems::CreateViews).after(sort_cameras),
                    end_frame.in_set(RenderSystems::PostCleanup),
                ),
            );
    }
}

/// The frame that is being drawn.
#[derive(Resource, Clone, Copy)]
struct Drawing {
    orders: Orders,
    start: FrameStart,
    never_block: bool,
    began: Instant,
    submitted: Instant,
}

/// What is known of the window that sets the pace: the primary one, or any.
#[derive(Resource)]
struct Screen {
    /// The pacer's time zero.
    origin: Instant,
    window: Option<Entity>,
    compositor: Option<Compositor>,
    /// It lasts as long as the window's swap chain.
    pacer: Option<Pacer>,
    /// The windows whose swap chains are made again in the next frame.
    put_off: Vec<Entity>,
}

fn extract_orders(
    pacing: Extract<Res<Pacing>>,
    timing: Extract<Res<FrameTiming>>,
    start: Extract<Res<FrameStart>>,
    exits: Extract<Res<Messages<AppExit>>>,
    mut frame: ResMut<Drawing>,
) {
    // A surface must not be dropped while one of its images is held.
    frame.orders = if exits.is_empty() { Orders::new(&pacing, &timing) } else { default() };
    (frame.start, frame.never_block, frame.began) = (**start, pacing.never_block, Instant::now());
}

fn is_remade(window: &ExtractedWindow) -> bool {
    window.size_changed || window.present_mode_changed
}

fn window_of(target: &Option<NormalizedRenderTarget>) -> Option<Entity> {
    match target {
        Some(NormalizedRenderTarget::Window(window)) => Some(window.entity()),
        _ => None,
    }
}

fn is_direct_x(adapter: Res<RenderAdapterInfo>) -> bool {
    adapter.backend == wgpu::Backend::Dx12
}

/// Bevy drops a held image when it makes a swap chain again. DX12 never gets that image's place in the
/// queue back, so a later frame waits a second for it. The change waits a frame instead, until the image
/// is shown. Elsewhere it must not wait: a Wayland compositor refuses a frame of the old size.
fn put_off_changes(
    mut windows: ResMut<ExtractedWindows>,
    mut cameras: Query<&mut ExtractedCamera>,
    mut screen: ResMut<Screen>,
) {
    let overdue = std::mem::take(&mut screen.put_off);
    for window in windows.values_mut() {
        if overdue.contains(&window.entity) {
            window.size_changed = true;
        } else if let Some(held) = window.swap_chain_texture.as_ref().filter(|_| is_remade(window)) {
            let size = UVec2::new(held.texture.width(), held.texture.height());
            (window.size_changed, window.present_mode_changed) = (false, false);
            screen.put_off.push(window.entity);
            for mut camera in &mut cameras {
                if window_of(&camera.target) == Some(window.entity) {
                    camera.viewport.iter_mut().for_each(|viewport| viewport.clamp_to_size(size));
                }
            }
        }
    }
}

fn follow_window(windows: Res<ExtractedWindows>, mut screen: ResMut<Screen>) {
    let window = windows.primary.and_then(|primary| windows.get(&primary)).or(windows.values().next());
    let is_new = screen.window != window.map(|window| window.entity);
    if is_new {
        screen.window = window.map(|window| window.entity);
        screen.compositor = window.and_then(|window| Compositor::of(&window.handle));
    }
    if is_new || window.is_some_and(is_remade) {
        screen.pacer =
            window.map(|window| Pacer::new(window.desired_maximum_frame_latency.map_or(2, u32::from)));
    }
}

/// Leaves out the window's cameras while a present could block, so that nothing is acquired or presented.
fn skip_unseen_frame(frame: Res<Drawing>, mut screen: ResMut<Screen>, mut cameras: ResMut<SortedCameras>) {
    if frame.never_block && screen.compositor.as_mut().is_some_and(Compositor::would_block) {
        cameras.0.retain(|camera| window_of(&camera.target) != screen.window);
    }
}

fn note_submission(
    windows: Res<ExtractedWindows>,
    views: Query<(&ViewTarget, &ExtractedCamera)>,
    mut frame: ResMut<Drawing>,
    mut screen: ResMut<Screen>,
) {
    let window = screen.window.and_then(|window| windows.get(&window));
    let is_drawn =
        views.iter().any(|(view, camera)| view.needs_present() && window_of(&camera.target) == screen.window);
    let will_present = is_drawn && window.is_some_and(|window| window.swap_chain_texture.is_some());
    if let Some(compositor) = screen.compositor.as_mut().filter(|_| will_present) {
        compositor.ask(frame.start.number, frame.never_block);
    }
    frame.submitted = Instant::now();
}

struct Chain<'a> {
    world: &'a mut World,
    origin: Instant,
    compositor: Option<&'a mut Compositor>,
}

impl SwapChain for Chain<'_> {
    fn now(&self) -> f64 {
        self.origin.elapsed().as_secs_f64()
    }

    fn acquire(&mut self) -> bool {
        let windows = self.world.resource::<ExtractedWindows>();
        // An image that is still held was not presented, and a second cannot be had.
        let presented = windows.values().all(|window| window.swap_chain_texture.is_none());
        presented && self.world.run_system_cached(prepare_windows).is_ok()
    }

    fn answers(&mut self) -> Vec<Answer> {
        self.compositor.as_mut().map(|compositor| compositor.answers(self.origin)).unwrap_or_default()
    }
}

fn end_frame(world: &mut World) {
    let Drawing { mut orders, start, never_block, began, submitted } = *world.resource();
    let (due, next, out_of_sight) = world.resource_scope(|world, mut screen: Mut<Screen>| {
        let Screen { origin, ref mut compositor, ref mut pacer, ref put_off, .. } = *screen;
        let seconds = |instant: Instant| (instant - origin).as_secs_f64();
        let frame = Presented {
            number: start.number,
            started: seconds(start.at.unwrap_or(began)),
            submitted: seconds(submitted),
        };
        orders.leave.acquire_early &= put_off.is_empty();
        let mut chain = Chain { world, origin, compositor: compositor.as_mut() };
        let next = pacer.as_mut().map_or(Next::default(), |it| it.end_frame(frame, orders.leave, &mut chain));
        let out_of_sight = never_block && compositor.as_mut().is_some_and(Compositor::is_out_of_sight);
        (origin + Duration::from_secs_f64(next.start), next, out_of_sight)
    });
    let report =
        Report { frame: start.number, next, drawing: submitted - began, capped: false, out_of_sight };
    world.resource_mut::<FrameEnd>().wait(orders, due, report);
}

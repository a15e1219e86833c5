//! Tests how the plugin treats windows, and which frame cap it chooses.

use std::num::NonZero;
use std::time::Duration;

use bevy::prelude::*;
use bevy::window::{PresentMode, PrimaryWindow, WindowOccluded};
use bevy::winit::WinitSettings;
use bevy_steady_loop::{FrameTiming, LowLag, Pacing, PacingPlugin, Present};

use crate::harness::{frame, walking_app};

fn pacing(app: &mut App) -> Mut<'_, Pacing> {
    app.world_mut().resource_mut()
}

#[test]
fn winit_settings_are_left_alone_unless_idling_is_asked_for() {
    let (mut app, _) = walking_app();
    app.insert_resource(WinitSettings::game());
    for idle in [false, true, false] {
        pacing(&mut app).idle = idle;
        frame(&mut app, 0.01);
        let (now, own) = (app.world().resource::<WinitSettings>(), WinitSettings::game());
        assert_eq!((now.focused_mode, now.unfocused_mode != own.unfocused_mode), (own.focused_mode, idle));
    }
}

#[test]
fn the_apps_own_present_mode_and_queue_are_kept() {
    let (mut app, _) = walking_app();
    let queue = NonZero::new(3);
    let window =
        Window { present_mode: PresentMode::AutoNoVsync, desired_maximum_frame_latency: queue, ..default() };
    let window = app.world_mut().spawn(window).id();
    let seen = |app: &mut App| {
        (0..2).for_each(|_| frame(app, 0.01));
        let window = app.world().get::<Window>(window).unwrap();
        assert_eq!(window.desired_maximum_frame_latency, queue);
        (window.present_mode, pacing(app).present_mode)
    };
    assert_eq!(seen(&mut app), (PresentMode::AutoNoVsync, Present::Immediate));
    app.world_mut().get_mut::<Window>(window).unwrap().present_mode = PresentMode::Mailbox;
    assert_eq!(seen(&mut app), (PresentMode::Mailbox, Present::Mailbox));
    pacing(&mut app).present_mode = Present::Vsync;
    assert_eq!(seen(&mut app), (PresentMode::Fifo, Present::Vsync));
}

#[test]
fn low_lag_deepens_the_queue_and_off_does_not() {
    for (low_lag, queue) in [(LowLag::Automatic, 2), (LowLag::Off, 1)] {
        let (mut app, _) = walking_app();
        pacing(&mut app).low_lag = low_lag;
        let window = app.world_mut().spawn(Window::default()).id();
        frame(&mut app, 0.01);
        assert_eq!(
            app.world().get::<Window>(window).unwrap().desired_maximum_frame_latency,
            NonZero::new(queue)
        );
    }
}

#[test]
fn busy_threads_lower_the_frame_cap_on_a_software_renderer_only_if_that_is_asked_for() {
    use bevy::render::renderer::{RenderAdapterInfo, WgpuWrapper};
    let adapter = wgpu::AdapterInfo {
        name: "software".into(),
        vendor: 0,
        device: 0,
        device_type: wgpu::DeviceType::Cpu,
        device_pci_bus_id: default(),
        driver: default(),
        driver_info: default(),
        backend: wgpu::Backend::Vulkan,
        subgroup_min_size: 4,
        subgroup_max_size: 4,
        transient_saves_memory: false,
    };
    let work = || {
        let start = cpu_time::ThreadTime::now();
        while start.elapsed() < Duration::from_millis(60) {}
    };
    for is_asked_for in [false, true] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, PacingPlugin))
            .insert_resource(RenderAdapterInfo(WgpuWrapper::new(adapter.clone())));
        if is_asked_for {
            pacing(&mut app).limit_software_rendering = true;
        }
        frame(&mut app, 0.0);
        for _ in 0..4 {
            std::thread::spawn(work).join().unwrap();
            frame(&mut app, 0.5);
        }
        assert_eq!(app.world().resource::<FrameTiming>().cap, is_asked_for.then_some(15.0));
    }
}

#[test]
fn auto_vsync_counts_as_vsync_and_stays_on_the_window() {
    let (mut app, _) = walking_app();
    let window = app.world_mut().spawn(Window { present_mode: PresentMode::AutoVsync, ..default() }).id();
    for (mode, expected) in [
        (PresentMode::AutoVsync, Present::Vsync),
        (PresentMode::AutoNoVsync, Present::Immediate),
        (PresentMode::AutoVsync, Present::Vsync),
    ] {
        app.world_mut().get_mut::<Window>(window).unwrap().present_mode = mode;
        (0..3).for_each(|_| frame(&mut app, 0.01));
        assert_eq!(pacing(&mut app).present_mode, expected);
        assert_eq!(app.world().get::<Window>(window).unwrap().present_mode, mode);
    }
}

#[test]
fn a_second_window_neither_changes_the_pacing_nor_is_changed() {
    let (mut app, _) = walking_app();
    let second = app.world_mut().spawn(Window { present_mode: PresentMode::Mailbox, ..default() }).id();
    let primary = app.world_mut().spawn((Window::default(), PrimaryWindow)).id();
    let mode = |app: &App, window| app.world().get::<Window>(window).unwrap().present_mode;
    let assert_paced = |app: &mut App, present_mode, cap| {
        (0..2).for_each(|_| frame(app, 0.01));
        assert_eq!(
            (pacing(app).present_mode, app.world().resource::<FrameTiming>().cap),
            (present_mode, cap)
        );
    };
    assert_paced(&mut app, Present::Vsync, None);
    pacing(&mut app).present_mode = Present::Adaptive;
    assert_paced(&mut app, Present::Adaptive, None);
    assert_eq!([mode(&app, primary), mode(&app, second)], [PresentMode::FifoRelaxed, PresentMode::Mailbox]);

    app.world_mut().write_message(WindowOccluded { window: second, occluded: true });
    assert_paced(&mut app, Present::Adaptive, None);
    app.world_mut().despawn(second);
    assert_paced(&mut app, Present::Adaptive, None);
    app.world_mut().write_message(WindowOccluded { window: primary, occluded: true });
    assert_paced(&mut app, Present::Adaptive, Some(60.0));
}

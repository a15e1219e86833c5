//! Draws with OpenGL where there is nothing better.
//!
//! Bevy makes its graphics instance without the display, and OpenGL can then show nothing in a window.
//! So for OpenGL the instance is made here.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::{RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue, WgpuWrapper};
use bevy::render::settings::RenderCreation;
use bevy::tasks::block_on;
use bevy::winit::DisplayHandleWrapper;
use wgpu::{Backends, DeviceDescriptor, Instance, InstanceDescriptor};

/// It takes the place of `RenderPlugin`.
pub(crate) fn render_plugin(app: &mut App) {
    let render_creation = opengl(app.world()).unwrap_or_default();
    app.add_plugins(RenderPlugin { render_creation, ..default() });
}

fn opengl(world: &World) -> Option<RenderCreation> {
    let allowed = Backends::from_env().unwrap_or(Backends::all());
    let better = InstanceDescriptor {
        backends: allowed - Backends::GL,
        ..InstanceDescriptor::new_without_display_handle()
    };
    if !block_on(Instance::new(better).enumerate_adapters(allowed)).is_empty() {
        return None;
    }
    let display = Box::new(world.get_resource::<DisplayHandleWrapper>()?.0.clone());
    let instance = Instance::new(InstanceDescriptor {
        backends: allowed & Backends::GL,
        ..InstanceDescriptor::new_with_display_handle(display)
    });
    let adapter = block_on(instance.request_adapter(&default())).ok()?;
    let (device, queue) = block_on(
        adapter.request_device(&DeviceDescriptor { required_limits: adapter.limits(), ..default() }),
    )
    .ok()?;
    Some(RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    ))
}

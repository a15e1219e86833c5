//! Chooses between OpenGL and the newer graphics APIs, and prefers a GPU to a software renderer.
//!
//! Bevy creates its wgpu instance without a display handle, and OpenGL then cannot present to a window.
//! So Bevy is never allowed to choose OpenGL, and the instance for OpenGL is created here.

use std::sync::Arc;

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::{RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue, WgpuWrapper};
use bevy::render::settings::{RenderCreation, WgpuSettings};
use bevy::tasks::block_on;
use bevy::winit::DisplayHandleWrapper;
use wgpu::{Adapter, Backends, DeviceDescriptor, DeviceType, Instance, InstanceDescriptor, MemoryHints};

use crate::pacing::Pacing;

/// GPU memory is allocated in blocks of this size, and a larger texture gets an allocation of its own.
/// With the default blocks of 128 MB, the textures of earlier window sizes are never given back.
const BLOCK_BYTES: u64 = 4 << 20;

/// Adds Bevy's `RenderPlugin` with the best graphics API. Use this instead of adding that plugin directly.
pub(crate) fn render_plugin(app: &mut App) {
    let allowed = Backends::from_env().unwrap_or(Backends::all());
    let settings = WgpuSettings {
        backends: Some(allowed - Backends::GL),
        memory_hints: MemoryHints::Manual { suballocated_device_memory_block_size: BLOCK_BYTES..BLOCK_BYTES },
        ..default()
    };
    let render_creation = opengl_if_best(app.world(), allowed).unwrap_or(settings.into());
    app.add_plugins(RenderPlugin { render_creation, ..default() })
        .add_systems(Startup, |mut pacing: ResMut<Pacing>| pacing.limit_software_rendering = true);
}

fn is_hardware(adapter: &Adapter) -> bool {
    adapter.get_info().device_type != DeviceType::Cpu
}

/// Returns an OpenGL renderer if only OpenGL can use the GPU, or if there is no other driver at all.
fn opengl_if_best(world: &World, allowed: Backends) -> Option<RenderCreation> {
    let newer = Instance::new(InstanceDescriptor {
        backends: allowed - Backends::GL,
        ..InstanceDescriptor::new_without_display_handle()
    });
    let newer_adapters = block_on(newer.enumerate_adapters(allowed));
    if newer_adapters.iter().any(is_hardware) {
        return None;
    }
    let display = Box::new(world.get_resource::<DisplayHandleWrapper>()?.0.clone());
    let instance = Instance::new(InstanceDescriptor {
        backends: allowed & Backends::GL,
        ..InstanceDescriptor::new_with_display_handle(display)
    });
    let adapter = block_on(instance.request_adapter(&default())).ok()?;
    if !is_hardware(&adapter) && !newer_adapters.is_empty() {
        return None;
    }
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

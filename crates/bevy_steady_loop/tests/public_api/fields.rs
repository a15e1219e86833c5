//! Tests the interpolation of components other than `Transform`.

use bevy::prelude::*;
use bevy_steady_loop::{InterpolateAppExt, Interpolated};

use crate::harness::*;

#[derive(Component, Clone, PartialEq, Debug)]
struct Fuel(f32);

impl StableInterpolate for Fuel {
    fn interpolate_stable(&self, other: &Self, fraction: f32) -> Self {
        Self(self.0.lerp(other.0, fraction))
    }
}

/// An app in which each tick adds 1 to `Fuel`, and checks that it got a true value.
fn refuelling_app() -> (App, Entity) {
    let mut app = started_app(64.0, ());
    app.interpolate_component::<Fuel>().add_systems(FixedUpdate, |mut tanks: Query<&mut Fuel>| {
        for mut fuel in &mut tanks {
            assert_eq!(fuel.0.fract(), 0.0);
            fuel.0 += 1.0;
        }
    });
    let tank = app.world_mut().spawn((Fuel(0.0), Interpolated::default())).id();
    (app, tank)
}

fn fuel(app: &App, tank: Entity) -> f32 {
    app.world().get::<Fuel>(tank).unwrap().0
}

#[test]
fn a_component_is_true_in_ticks_and_changes_evenly_in_frames() {
    let (mut app, tank) = refuelling_app();
    let plain = app.world_mut().spawn(Fuel(0.0)).id();
    assert_even(&mut app, 64.0, |app| fuel(app, tank));
    assert_eq!(fuel(&app, plain).fract(), 0.0, "it has no `Interpolated`");
}

#[test]
fn a_write_replaces_the_value_and_removal_restores_it() {
    let (mut app, tank) = refuelling_app();
    frame(&mut app, 2.25 / 64.0);
    app.world_mut().get_mut::<Fuel>(tank).unwrap().0 = 50.0;
    frame(&mut app, 0.25 / 64.0);
    assert_eq!(fuel(&app, tank), 50.0);
    frame(&mut app, 1.0 / 64.0);
    assert_eq!(fuel(&app, tank), 50.5);
    app.world_mut().entity_mut(tank).remove::<Interpolated>();
    frame(&mut app, 0.25 / 64.0);
    assert_eq!(fuel(&app, tank), 51.0);
}

#[test]
fn a_teleport_makes_the_value_jump() {
    let (mut app, tank) = refuelling_app();
    app.add_systems(FixedUpdate, |mut path: Single<&mut Interpolated>| path.teleport());
    frame(&mut app, 1.5 / 64.0);
    assert_eq!(fuel(&app, tank), 1.0);
}

#[test]
fn a_colour_and_a_zoom_blend_and_a_change_of_colour_space_jumps() {
    for (target, expected) in
        [(Color::srgb(1.0, 0.0, 0.0), Color::srgb(0.5, 0.0, 0.0)), (Color::WHITE, Color::WHITE)]
    {
        let mut app = started_app(64.0, ());
        app.interpolate_field(|sprite: &mut Sprite| Some(&mut sprite.color))
            .interpolate_field(|projection: &mut Projection| match projection {
                Projection::Perspective(lens) => Some(&mut lens.fov),
                _ => None,
            })
            .add_systems(FixedUpdate, move |mut query: Single<(&mut Sprite, &mut Projection)>| {
                query.0.color = target;
                *query.1 = PerspectiveProjection { fov: 2.0, ..default() }.into();
            });
        let sprite = Sprite::from_color(Color::srgb(0.0, 0.0, 0.0), Vec2::ONE);
        let lens = Projection::from(PerspectiveProjection { fov: 1.0, ..default() });
        let entity = app.world_mut().spawn((sprite, lens, Interpolated::default())).id();
        frame(&mut app, 1.5 / 64.0);
        assert_eq!(app.world().get::<Sprite>(entity).unwrap().color, expected);
        assert!(matches!(app.world().get(entity), Some(Projection::Perspective(lens)) if lens.fov == 1.5));
    }
}

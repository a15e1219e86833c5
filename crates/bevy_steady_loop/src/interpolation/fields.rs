//! Interpolates components other than `Transform`, or single fields of them.

use bevy::ecs::component::Mutable;
use bevy::ecs::entity::EntityHashMap;
use bevy::math::TryStableInterpolate;
use bevy::prelude::*;

use super::Interpolated;

/// Methods on `App` that register more values to interpolate, on every entity that has [`Interpolated`].
///
/// Like `Transform`, a registered value is the true one during ticks, and the one to draw after them. A write
/// outside a tick replaces the true value. [`Interpolated::teleport`] and [`Interpolated::with_easing`] apply
/// to these values too, and an entity that extrapolates shows their latest true values.
pub trait InterpolateAppExt {
    /// Interpolates the whole component `C`. Implement Bevy's `StableInterpolate` for it.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::{InterpolateAppExt, PacingPlugin};
    /// #[derive(Component, Clone, PartialEq)]
    /// struct Health(f32);
    ///
    /// impl StableInterpolate for Health {
    ///     fn interpolate_stable(&self, other: &Self, fraction: f32) -> Self {
    ///         Self(self.0.lerp(other.0, fraction))
    ///     }
    /// }
    ///
    /// App::new().add_plugins((MinimalPlugins, PacingPlugin)).interpolate_component::<Health>();
    /// ```
    fn interpolate_component<C>(&mut self) -> &mut Self
    where
        C: Component<Mutability = Mutable> + TryStableInterpolate + PartialEq,
    {
        self.interpolate_field(|component: &mut C| Some(component))
    }

    /// Interpolates one field of a component, such as a number, a vector or a `Color`. `field` returns the
    /// field, or `None` if the component is a variant without it. Two values that Bevy cannot blend, such as
    /// colours in different colour spaces, jump.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::{InterpolateAppExt, PacingPlugin};
    /// # let mut app = App::new();
    /// # app.add_plugins((MinimalPlugins, PacingPlugin));
    /// app.interpolate_field(|sprite: &mut Sprite| Some(&mut sprite.color));
    /// app.interpolate_field(|projection: &mut Projection| match projection {
    ///     Projection::Orthographic(lens) => Some(&mut lens.scale),
    ///     Projection::Perspective(lens) => Some(&mut lens.fov),
    ///     Projection::Custom(_) => None,
    /// });
    /// ```
    fn interpolate_field<C, V>(&mut self, field: fn(&mut C) -> Option<&mut V>) -> &mut Self
    where
        C: Component<Mutability = Mutable>,
        V: TryStableInterpolate + PartialEq + Send + Sync + 'static,
    {
        self.interpolate_field_with(field, |start, end, fraction| {
            start.try_interpolate_stable(end, fraction).unwrap_or_else(|_| end.clone())
        })
    }

    /// Interpolates one field of a component with your own function. `blend` gets the value from before the
    /// latest tick, the value after it, and a fraction from 0 to 1.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_steady_loop::{InterpolateAppExt, PacingPlugin};
    /// #[derive(Component)]
    /// struct Score(u32);
    ///
    /// App::new().add_plugins((MinimalPlugins, PacingPlugin)).interpolate_field_with(
    ///     |score: &mut Score| Some(&mut score.0),
    ///     |&start, &end, fraction| (start as f32).lerp(end as f32, fraction) as u32,
    /// );
    /// ```
    fn interpolate_field_with<C, V>(
        &mut self,
        field: fn(&mut C) -> Option<&mut V>,
        blend: fn(&V, &V, f32) -> V,
    ) -> &mut Self
    where
        C: Component<Mutability = Mutable>,
        V: Clone + PartialEq + Send + Sync + 'static;
}

impl InterpolateAppExt for App {
    fn interpolate_field_with<C, V>(
        &mut self,
        field: fn(&mut C) -> Option<&mut V>,
        blend: fn(&V, &V, f32) -> V,
    ) -> &mut Self
    where
        C: Component<Mutability = Mutable>,
        V: Clone + PartialEq + Send + Sync + 'static,
    {
        let world = self.world_mut();
        let field = Field { field, blend, query: world.query(), paths: default() };
        world.get_resource_or_init::<Fields>().0.push(Box::new(field));
        self
    }
}

/// The registered fields. This resource exists only if there are any.
#[derive(Resource, Default)]
pub(super) struct Fields(Vec<Box<dyn InterpolatedField>>);

impl Fields {
    pub(super) fn for_each(world: &mut World, step: impl Fn(&mut dyn InterpolatedField, &mut World)) {
        world.try_resource_scope(|world, mut fields: Mut<Self>| {
            fields.0.iter_mut().for_each(|field| step(field.as_mut(), world));
        });
    }
}

/// The steps of interpolation for one registered field, on all entities.
pub(super) trait InterpolatedField: Send + Sync {
    fn restore(&mut self, world: &mut World);
    fn begin_tick(&mut self, world: &mut World);
    fn blend(&mut self, world: &mut World, fraction: f32);
}

struct Field<C: Component<Mutability = Mutable>, V> {
    field: fn(&mut C) -> Option<&mut V>,
    blend: fn(&V, &V, f32) -> V,
    query: QueryState<(Entity, &'static Interpolated, &'static mut C)>,
    /// After a blend, only the entities whose value changed in the latest tick remain here.
    paths: EntityHashMap<FieldPath<V>>,
}

struct FieldPath<V> {
    /// The value at the start of the latest tick.
    start: V,
    /// The true value and the drawn one, while the component holds the drawn one.
    swapped: Option<(V, V)>,
}

impl<C, V> InterpolatedField for Field<C, V>
where
    C: Component<Mutability = Mutable>,
    V: Clone + PartialEq + Send + Sync + 'static,
{
    fn restore(&mut self, world: &mut World) {
        self.paths.retain(|&entity, path| {
            // The entity may have been disabled or lost `Interpolated`, so the query would not find it.
            if let Some((true_value, drawn)) = path.swapped.take()
                && let Some(component) = world.get_mut::<C>(entity)
                && let Some(mut value) = component.filter_map_unchanged(self.field)
                && *value == drawn
            {
                *value = true_value;
                return true;
            }
            false
        });
    }

    fn begin_tick(&mut self, world: &mut World) {
        self.paths.clear();
        for (entity, _, mut component) in self.query.iter_mut(world) {
            if let Some(value) = (self.field)(component.bypass_change_detection()) {
                self.paths.insert(entity, FieldPath { start: value.clone(), swapped: None });
            }
        }
    }

    fn blend(&mut self, world: &mut World, fraction: f32) {
        let mut query = self.query.query_mut(world);
        self.paths.retain(|&entity, path| {
            if let Ok((_, interpolated, component)) = query.get_mut(entity)
                && let Some(mut value) = component.filter_map_unchanged(self.field)
                && *value != path.start
                && let Some(fraction) = interpolated.field_fraction(fraction)
            {
                let drawn = (self.blend)(&path.start, &value, fraction);
                path.swapped = Some((std::mem::replace(&mut *value, drawn.clone()), drawn));
                return true;
            }
            false
        });
    }
}

//! Copies settings into the resources that use them. The rules and the pacing get only the settings that have
//! changed, so a direct write to them is not undone. The bindings, devices and theme are copied whole.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy::time::TimeSystems;

use super::Settings;
use crate::game::{Driver, Restored, Rules, change_rules};
use crate::pacing::{Pacing, PacingSystems, TickRate};

pub(super) fn plugin(app: &mut App) {
    // Run at several points, so that a change applies in the same frame, and before the next clock update or
    // tick.
    let apply = || apply_settings.run_if(needs_applying);
    app.init_resource::<Applied>()
        .add_systems(First, apply().before(TimeSystems))
        .add_systems(RunFixedMainLoop, apply().in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop))
        .add_systems(FixedLast, apply())
        .add_systems(PostUpdate, apply().in_set(SettingsSystems).before(PacingSystems::Apply))
        // A match that starts or is restored keeps its own rules, so treat the settings as already applied.
        .add_observer(|_: On<Restored>, settings: Res<Settings>, mut applied: ResMut<Applied>| {
            applied.rules = settings.rules();
        });
}

/// The system set, in `PostUpdate`, that applies the settings to the rest of the game.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SettingsSystems;

/// The values that were last applied, which are compared with the settings to detect changes.
#[derive(Resource, Default)]
struct Applied {
    rules: Rules,
    pacing: Pacing,
}

fn needs_applying(settings: Res<Settings>, fixed: Res<Time<Fixed>>, rules: Res<Rules>) -> bool {
    settings.is_changed() || fixed.timestep() != rules.timestep()
}

/// Turns a direct write to `Time<Fixed>` into the tick rate setting, unless a replay or an online host
/// controls the tick rate.
pub(crate) fn adopt_timestep(world: &mut World) {
    let step = world.resource::<Time<Fixed>>().timestep();
    if step != world.resource::<Rules>().timestep() && *world.resource::<Driver>() == Driver::Players {
        world.resource_mut::<Settings>().tick_rate =
            TickRate::clamped(step.as_secs_f64().recip().round() as u16);
        world.resource_mut::<Applied>().rules.tick_rate = world.resource::<Rules>().tick_rate;
    }
}

/// Copies each listed field from `requested` to `target` if it differs from `applied`, and updates `applied`.
macro_rules! copy_changed {
    ($requested:ident, $applied:expr, $target:ident: $($field:ident $([$index:literal])?),+) => {$(
        if std::mem::replace(&mut $applied.$field$([$index])?, $requested.$field$([$index])?) != $requested.$field$([$index])? {
            $target.$field$([$index])? = $requested.$field$([$index])?;
        }
    )+};
}

fn apply_settings(world: &mut World) {
    fn write<R: Resource<Mutability = Mutable> + PartialEq>(world: &mut World, value: R) {
        if let Some(mut resource) = world.get_resource_mut::<R>() {
            resource.set_if_neq(value);
        }
    }

    adopt_timestep(world);
    let (settings, current_rules) = (world.resource::<Settings>().clone(), *world.resource::<Rules>());
    let (requested, mut rules, mut pacing) =
        (settings.rules(), current_rules, world.resource::<Pacing>().clone());
    let mut applied = world.resource_mut::<Applied>();
    copy_changed!(requested, applied.rules, rules: tick_rate, speed, paddle_size[0], paddle_size[1]);
    copy_changed!(settings, applied.pacing, pacing: present_mode, frame_cap, steady_clock, low_lag, frame_queue);

    // This also resets the timestep to match the rules. Each tick advances by the step in the rules, so any
    // other timestep would change the game speed.
    change_rules(world, if *world.resource::<Driver>() == Driver::Players { rules } else { current_rules });
    write(world, pacing);
    write(world, settings.bindings);
    write(world, settings.devices);
    write(world, settings.theme);
}

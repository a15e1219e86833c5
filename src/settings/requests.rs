//! Passes settings on to their owners. A setting is a request: only a value that has changed is
//! applied, so any other write to the rules or the pacing stands.

use bevy::ecs::component::Mutable;
use bevy::prelude::*;
use bevy::time::TimeSystems;

use super::Settings;
use crate::game::{Driver, Restored, Rules, change_rules};
use crate::pacing::{Pacing, PacingSystems, TickRate};

pub(super) fn plugin(app: &mut App) {
    // A write takes effect in its own frame, and before the next clock or tick.
    let apply = || apply_settings.run_if(is_requested);
    app.init_resource::<Applied>()
        .add_systems(First, apply().before(TimeSystems))
        .add_systems(RunFixedMainLoop, apply().in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop))
        .add_systems(FixedLast, apply())
        .add_systems(PostUpdate, apply().in_set(SettingsSystems).before(PacingSystems::Apply))
        // A match that starts, or is restored, has the last word on its own rules.
        .add_observer(|_: On<Restored>, settings: Res<Settings>, mut applied: ResMut<Applied>| {
            applied.rules = settings.rules();
        });
}

/// Where, in `PostUpdate`, the settings reach the rest of the game.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SettingsSystems;

/// What the settings last asked for.
#[derive(Resource, Default)]
struct Applied {
    rules: Rules,
    pacing: Pacing,
}

fn is_requested(settings: Res<Settings>, fixed: Res<Time<Fixed>>, rules: Res<Rules>) -> bool {
    settings.is_changed() || fixed.timestep() != rules.timestep()
}

/// Takes a write to `Time<Fixed>` as a choice of tick rate, unless a replay or a host imposes its own.
pub(crate) fn adopt_timestep(world: &mut World) {
    let step = world.resource::<Time<Fixed>>().timestep();
    if step != world.resource::<Rules>().timestep() && *world.resource::<Driver>() == Driver::Players {
        world.resource_mut::<Settings>().tick_rate =
            TickRate::clamped(step.as_secs_f64().recip().round() as u16);
        world.resource_mut::<Applied>().rules.tick_rate = world.resource::<Rules>().tick_rate;
    }
}

/// Copies each field from `asked` to `owner`, if it is not what was `applied`.
macro_rules! pass_on {
    ($asked:ident, $applied:expr, $owner:ident: $($field:ident $([$index:literal])?),+) => {$(
        if std::mem::replace(&mut $applied.$field$([$index])?, $asked.$field$([$index])?) != $asked.$field$([$index])? {
            $owner.$field$([$index])? = $asked.$field$([$index])?;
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
    let (settings, own_rules) = (world.resource::<Settings>().clone(), *world.resource::<Rules>());
    let (asked, mut rules, mut pacing) = (settings.rules(), own_rules, world.resource::<Pacing>().clone());
    let mut applied = world.resource_mut::<Applied>();
    pass_on!(asked, applied.rules, rules: tick_rate, speed, paddle_size[0], paddle_size[1]);
    pass_on!(settings, applied.pacing, pacing: present_mode, frame_cap, steady_clock, low_lag, frame_queue);

    // This also puts the timestep back: each tick moves by the rules' step, so another would change the speed.
    change_rules(world, if *world.resource::<Driver>() == Driver::Players { rules } else { own_rules });
    write(world, pacing);
    write(world, settings.bindings);
    write(world, settings.devices);
    write(world, settings.theme);
}

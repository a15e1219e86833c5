//! Tick input for mouse motion and scrolling.

use std::collections::VecDeque;

use bevy::app::FixedMain;
use bevy::input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy::prelude::*;

use super::{Delivery, InputSteps, drops_events};
use crate::Pacing;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((resource_plugin::<AccumulatedMouseMotion>, resource_plugin::<AccumulatedMouseScroll>));
}

fn resource_plugin<T: Accumulated>(app: &mut App) {
    app.init_resource::<Amounts<T>>()
        .add_systems(RunFixedMainLoop, collect::<T>.in_set(InputSteps::Collect))
        .add_systems(
            FixedMain,
            (swap_in::<T>.in_set(InputSteps::SwapIn), swap_out::<T>.in_set(InputSteps::SwapOut)),
        );
}

/// A resource that holds the sum of one frame's movements.
trait Accumulated: Resource<Mutability = bevy::ecs::component::Mutable> + Copy + Default + PartialEq {
    /// The sum of both amounts, or `None` if their units differ.
    fn plus(self, other: Self) -> Option<Self>;
}

impl Accumulated for AccumulatedMouseMotion {
    fn plus(self, other: Self) -> Option<Self> {
        Some(Self { delta: self.delta + other.delta })
    }
}

impl Accumulated for AccumulatedMouseScroll {
    fn plus(self, other: Self) -> Option<Self> {
        (self.unit == other.unit).then_some(Self { delta: self.delta + other.delta, ..self })
    }
}

#[derive(Resource, Default)]
struct Amounts<T: Accumulated> {
    /// The amounts that no tick has seen yet, with one entry for each unit. A tick takes the first entry.
    queue: VecDeque<T>,
    /// The frame's amount. Set while a tick's amount replaces it.
    frame: Option<T>,
}

fn collect<T: Accumulated>(
    pacing: Res<Pacing>,
    time: Res<Time<Virtual>>,
    input: If<Res<T>>,
    mut amounts: ResMut<Amounts<T>>,
) {
    let amount = **input;
    if drops_events(&pacing, &time) {
        amounts.queue.clear();
    } else if input.is_changed() && amount != T::default() {
        match amounts.queue.iter_mut().find_map(|queued| Some((queued.plus(amount)?, queued))) {
            Some((sum, queued)) => *queued = sum,
            None => amounts.queue.push_back(amount),
        }
    }
}

fn swap_in<T: Accumulated>(
    delivery: Res<Delivery>,
    mut input: If<ResMut<T>>,
    mut amounts: ResMut<Amounts<T>>,
) {
    let amount = amounts.queue.pop_front_if(|_| *delivery == Delivery::Queued).unwrap_or_default();
    amounts.frame = Some(std::mem::replace(input.bypass_change_detection(), amount));
}

fn swap_out<T: Accumulated>(mut input: If<ResMut<T>>, mut amounts: ResMut<Amounts<T>>) {
    if let Some(frame) = amounts.frame.take() {
        *input.bypass_change_detection() = frame;
    }
}

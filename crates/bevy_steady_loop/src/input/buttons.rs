//! Tick input for keys, mouse buttons and gamepad buttons.

use std::hash::Hash;

use bevy::app::FixedMain;
use bevy::ecs::change_detection::Tick;
use bevy::ecs::entity::EntityHashMap;
use bevy::input::gamepad::GamepadButtonStateChangedEvent;
use bevy::input::keyboard::{Key, KeyboardInput};
use bevy::input::mouse::MouseButtonInput;
use bevy::prelude::*;

use super::queue::ButtonQueue;
use super::{Delivery, InputSteps, drops_events};
use crate::Pacing;

pub(super) fn plugin(app: &mut App) {
    app.add_plugins((resource_plugin::<KeyCode>, resource_plugin::<Key>, resource_plugin::<MouseButton>))
        .init_resource::<GamepadQueues>()
        .add_systems(RunFixedMainLoop, collect_gamepads.in_set(InputSteps::Collect))
        .add_systems(
            FixedMain,
            (swap_in_gamepads.in_set(InputSteps::SwapIn), swap_out_gamepads.in_set(InputSteps::SwapOut)),
        );
}

fn resource_plugin<T: Button>(app: &mut App) {
    app.insert_resource(Buttons::<T>::default())
        .add_systems(RunFixedMainLoop, collect::<T>.in_set(InputSteps::Collect))
        .add_systems(
            FixedMain,
            (swap_in::<T>.in_set(InputSteps::SwapIn), swap_out::<T>.in_set(InputSteps::SwapOut)),
        );
}

/// A kind of button that has a `ButtonInput` resource.
trait Button: Clone + Eq + Hash + Send + Sync + 'static {
    type Message: Message;

    /// The button that `message` presses, if it is a press.
    fn pressed_by(message: &Self::Message) -> Option<Self>;
}

impl Button for KeyCode {
    type Message = KeyboardInput;

    fn pressed_by(message: &KeyboardInput) -> Option<Self> {
        (message.state.is_pressed() && !message.repeat).then_some(message.key_code)
    }
}

impl Button for Key {
    type Message = KeyboardInput;

    fn pressed_by(message: &KeyboardInput) -> Option<Self> {
        KeyCode::pressed_by(message).map(|_| message.logical_key.clone())
    }
}

impl Button for MouseButton {
    type Message = MouseButtonInput;

    fn pressed_by(message: &MouseButtonInput) -> Option<Self> {
        message.state.is_pressed().then_some(message.button)
    }
}

/// One device's queue.
#[derive(Resource)]
struct Buttons<T: Clone + Eq + Hash + Send + Sync + 'static> {
    queue: ButtonQueue<T>,
    /// When the frame's state last changed. Set while a tick's state replaces it.
    frame_changed: Option<Tick>,
}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> Default for Buttons<T> {
    fn default() -> Self {
        Self { queue: default(), frame_changed: None }
    }
}

impl<T: Clone + Eq + Hash + Send + Sync + 'static> Buttons<T> {
    fn swap_in(&mut self, mut input: Mut<ButtonInput<T>>, delivery: &Delivery) {
        self.frame_changed = Some(input.last_changed());
        if self.queue.swap_in(input.bypass_change_detection(), *delivery == Delivery::Queued) {
            input.set_changed();
        }
    }

    fn swap_out(&mut self, mut input: Mut<ButtonInput<T>>) {
        if let Some(changed) = self.frame_changed.take() {
            self.queue.swap_out(&mut input);
            input.set_last_changed(changed);
        }
    }
}

fn collect<T: Button>(
    pacing: Res<Pacing>,
    time: Res<Time<Virtual>>,
    input: If<Res<ButtonInput<T>>>,
    mut messages: Option<MessageReader<T::Message>>,
    mut buttons: ResMut<Buttons<T>>,
) {
    let presses = Vec::from_iter(messages.iter_mut().flat_map(MessageReader::read).filter_map(T::pressed_by));
    if input.is_changed() {
        buttons.queue.collect(&input, &presses);
    }
    if drops_events(&pacing, &time) {
        buttons.queue.drop_events();
    }
}

fn swap_in<T: Button>(
    delivery: Res<Delivery>,
    mut input: If<ResMut<ButtonInput<T>>>,
    mut buttons: ResMut<Buttons<T>>,
) {
    buttons.swap_in(input.reborrow(), &delivery);
}

fn swap_out<T: Button>(mut input: If<ResMut<ButtonInput<T>>>, mut buttons: ResMut<Buttons<T>>) {
    buttons.swap_out(input.reborrow());
}

#[derive(Resource, Default)]
struct GamepadQueues(EntityHashMap<Buttons<GamepadButton>>);

fn collect_gamepads(
    pacing: Res<Pacing>,
    time: Res<Time<Virtual>>,
    gamepads: Query<(Entity, Ref<Gamepad>)>,
    mut messages: Option<MessageReader<GamepadButtonStateChangedEvent>>,
    mut queues: ResMut<GamepadQueues>,
) {
    let messages = messages.iter_mut().flat_map(MessageReader::read);
    let presses = Vec::from_iter(messages.filter(|message| message.state.is_pressed()));
    queues.0.retain(|&entity, _| gamepads.contains(entity));
    for (entity, gamepad) in &gamepads {
        let queue = &mut queues.0.entry(entity).or_default().queue;
        if gamepad.is_changed() {
            let own = presses.iter().filter(|press| press.entity == entity).map(|press| press.button);
            queue.collect(gamepad.digital(), &Vec::from_iter(own));
        }
        if drops_events(&pacing, &time) {
            queue.drop_events();
        }
    }
}

fn swap_in_gamepads(
    delivery: Res<Delivery>,
    mut gamepads: Query<(Entity, &mut Gamepad)>,
    mut queues: ResMut<GamepadQueues>,
) {
    for (entity, gamepad) in &mut gamepads {
        queues.0.entry(entity).or_default().swap_in(gamepad.map_unchanged(Gamepad::digital_mut), &delivery);
    }
}

fn swap_out_gamepads(mut gamepads: Query<&mut Gamepad>, mut queues: ResMut<GamepadQueues>) {
    for (&entity, buttons) in &mut queues.0 {
        if let Ok(gamepad) = gamepads.get_mut(entity) {
            buttons.swap_out(gamepad.map_unchanged(Gamepad::digital_mut));
        }
    }
}

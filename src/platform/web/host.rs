//! The functions of `web/host.js` and `web/sound.js`, and a way for the page to call back into the game.

use std::cell::RefCell;
use std::rc::Rc;

use bevy::prelude::*;
use wasm_bindgen::convert::FromWasmAbi;
use wasm_bindgen::prelude::*;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, run_callbacks);
}

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    pub(super) fn random() -> u64;
    pub(super) fn copy(text: &str, report: JsValue);
    pub(super) fn paste(receive: JsValue);
    pub(super) fn announce(region: &str, text: &str);
    #[wasm_bindgen(js_name = prefersTouch)]
    pub(super) fn prefers_touch() -> bool;
    #[wasm_bindgen(js_name = pageAddress)]
    pub(super) fn page_address() -> String;
    #[wasm_bindgen(js_name = onLink)]
    pub(super) fn on_link(receive: JsValue);
    #[wasm_bindgen(js_name = chooseFile)]
    pub(super) fn choose_file(max_bytes: u32, receive: JsValue);
    #[wasm_bindgen(js_name = canGoFullscreen)]
    pub(crate) fn can_go_fullscreen() -> bool;
    #[wasm_bindgen(js_name = setFullscreen)]
    pub(super) fn set_fullscreen(is_on: bool);
    #[wasm_bindgen(js_name = onFullscreenChange)]
    pub(super) fn on_fullscreen_change(receive: JsValue);
}

#[wasm_bindgen(raw_module = "./sound.js")]
extern "C" {
    #[wasm_bindgen(js_name = playSound)]
    pub(super) fn play_sound(sample_rate: u32, mix: JsValue);
}

thread_local! {
    /// The calls that the page has made since the last frame.
    static CALLS: RefCell<Vec<Box<dyn FnOnce(&mut World)>>> = const { RefCell::new(Vec::new()) };
}

/// A JavaScript function of one argument. Each call to it runs `handle` in the next frame.
pub(super) fn callback<T: FromWasmAbi + 'static>(handle: impl Fn(&mut World, T) + 'static) -> JsValue {
    let handle = Rc::new(handle);
    let queue_call = move |value: T| {
        let handle = handle.clone();
        CALLS.with_borrow_mut(|calls| calls.push(Box::new(move |world| handle(world, value))));
    };
    Closure::<dyn FnMut(T)>::new(queue_call).into_js_value()
}

fn run_callbacks(world: &mut World) {
    for call in CALLS.take() {
        call(world);
    }
}

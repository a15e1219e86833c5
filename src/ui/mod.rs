//! The UI toolkit: themes, block lettering, drawings, menus, text fields and notices. It has no game logic.

mod drawing;
mod layout;
mod lettering;
mod menu;
mod notices;
mod page;
mod presses;
mod rows;
mod sticks;
mod taps;
mod text_field;
mod theme;
mod widgets;

use bevy::prelude::*;
use bevy::ui::UiSystems;

pub(crate) use drawing::{Drawing, Figure};
pub(crate) use layout::{
    CANVAS, PixelScale, PixelScaleLock, SMALL_FONT, canvas, capitalised, cycled, on_canvas, readable,
    set_text, text,
};
use layout::{DrawSystems, drop_unused_font_atlases, fit_canvas};
pub(crate) use lettering::{BlockText, color_image, white_image};
pub(crate) use menu::{Menu, MenuSound, MenuSystems};
pub(crate) use notices::Notice;
#[cfg(any(test, target_arch = "wasm32"))]
pub(crate) use page::Page;
pub(crate) use page::{GALLERY_COLUMNS, Layout};
pub(crate) use presses::{Device, Modifiers, is_label, label_of, window_has_focus};
pub(crate) use sticks::{Stick, StickPlugin, StickSystems};
pub(crate) use taps::{TAP_DISTANCE, is_on_pause_button};
pub(crate) use text_field::{Rejection, TextField};
pub(crate) use theme::{Theme, hex_color};
pub(crate) use widgets::{EDITOR_AREA, PREVIEW_AREA, STAGE_AREA};

pub(crate) fn plugin(app: &mut App) {
    if let Some(mut fonts) = app.world_mut().get_resource_mut::<Assets<Font>>() {
        let typeface = Font::from_bytes(include_bytes!("../../assets/typeface/pong.ttf").to_vec());
        fonts.insert(AssetId::default(), typeface).expect("the default id is always valid");
    }
    app.init_resource::<Theme>()
        .init_resource::<UiScale>()
        .insert_resource(PixelScale(1.0))
        .configure_sets(
            PostUpdate,
            // A node spawned after `UiSystems::Stack` is drawn under all others until the next frame.
            DrawSystems
                .before(UiSystems::Prepare)
                .before(UiSystems::Stack)
                .before(bevy::asset::AssetEventSystems),
        )
        .add_systems(PreUpdate, fit_canvas.run_if(not(resource_exists::<PixelScaleLock>)))
        .add_systems(Last, drop_unused_font_atlases.run_if(resource_changed::<PixelScale>))
        .add_plugins((presses::plugin, menu::plugin, widgets::plugin, notices::plugin))
        .add_plugins((lettering::plugin, drawing::plugin));
}

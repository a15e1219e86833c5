//! Notices: short messages that appear one at a time, and disappear by themselves.
//!
//! Every screen leaves a strip free for them: at the top of a menu, and just below the court in a match.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{DrawSystems, Layout, Menu, SMALL_FONT, Theme, canvas, text};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .init_resource::<Queue>()
        .add_systems(PostUpdate, (show_notices, place_notice).chain().in_set(DrawSystems));
}

/// The height of a notice, in canvas units.
const HEIGHT: f32 = 30.0;
/// Where the top of a notice is in a menu, and in a match.
const TOP_IN_MENU: f32 = 2.0;
const TOP_IN_MATCH: f32 = 665.0;

/// How many characters fit on a notice's line. A longer notice is shown in parts.
const MAX_CHARACTERS: usize = 116;

/// Characters per second, for a slow reader.
const READING_SPEED: f32 = 16.0;

#[derive(Message, Debug, Clone)]
pub(crate) struct Notice {
    pub(crate) message: String,
    /// A notice with a topic responds to the player's input, so it jumps the queue and replaces any earlier
    /// notice with the same topic.
    topic: Option<&'static str>,
}

impl Notice {
    /// A notice that is shown at once, in place of any earlier notice on `topic`.
    pub(crate) fn about(topic: &'static str, message: impl Into<String>) -> Self {
        Self { message: message.into(), topic: Some(topic) }
    }

    /// A notice that waits its turn on screen, and is printed to standard error at once.
    pub(crate) fn problem(message: impl Into<String>) -> Self {
        let message = message.into();
        crate::storage::print_stderr(&message);
        Self { message, topic: None }
    }

    /// Splits a long notice, at spaces where possible, into notices that fit.
    fn parts(&self) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut rest = self.message.as_str();
        while let Some((limit, _)) = rest.char_indices().nth(MAX_CHARACTERS) {
            let (part, after) =
                rest.split_at(rest[..limit].rfind(' ').filter(|&space| space > 0).unwrap_or(limit));
            parts.push(format!("{part}..."));
            rest = after.trim_start();
        }
        parts.into_iter().chain([rest.to_owned()]).map(|message| Self { message, ..*self }).collect()
    }
}

#[derive(Resource, Default)]
struct Queue {
    notices: VecDeque<Notice>,
    /// The UI node of the first notice in the queue, and the seconds that it has been on screen.
    shown: Option<(Entity, f32)>,
}

#[derive(Component)]
struct NoticePanel;

fn place_notice(menu: Res<Menu>, panel: Single<&mut Node, With<NoticePanel>>) {
    let top = if menu.page.layout == Layout::Hidden { TOP_IN_MATCH } else { TOP_IN_MENU };
    panel.into_inner().map_unchanged(|node| &mut node.top).set_if_neq(px(top));
}

fn show_notices(
    time: Res<Time<Real>>,
    theme: Res<Theme>,
    mut incoming: MessageReader<Notice>,
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    let Queue { notices, shown } = &mut *queue;
    // Limit the time step, because the frames at start-up are long and nothing can be read during them.
    *shown = shown.map(|(node, seconds)| (node, seconds + time.delta_secs().min(0.5)));
    let is_read = |notice: &mut Notice| {
        shown.is_some_and(|(_, seconds)| seconds > 1.5 + notice.message.len() as f32 / READING_SPEED)
    };
    let mut replaced = notices.pop_front_if(is_read).is_some();
    for notice in incoming.read() {
        if notice.topic.is_some() {
            notices.retain(|old| old.topic != notice.topic);
            notice.parts().into_iter().rev().for_each(|part| notices.push_front(part));
            replaced = true;
        } else {
            notices.extend(notice.parts());
        }
    }
    if let Some((node, _)) = shown.take_if(|_| replaced) {
        commands.entity(node).despawn();
    }
    if let Some(notice) = notices.front().filter(|_| shown.is_none()) {
        let panel = Node {
            max_width: px(1240),
            height: px(HEIGHT),
            padding: UiRect::horizontal(px(18)),
            border: px(2).all(),
            border_radius: BorderRadius::all(px(10.0 * theme.corner)),
            align_items: AlignItems::Center,
            overflow: Overflow::clip(),
            ..default()
        };
        let label = (text(&notice.message, SMALL_FONT, theme.ink), TextLayout::no_wrap());
        let panel =
            (NoticePanel, panel, BackgroundColor(theme.panel), BorderColor::all(theme.dim), children![label]);
        *shown = Some((commands.spawn((canvas(), GlobalZIndex(3), children![panel])).id(), 0.0));
    }
}

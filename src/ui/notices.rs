//! Short messages that go away by themselves. One shows at a time, in the margin above the court.

use std::collections::VecDeque;

use bevy::prelude::*;

use super::{DrawSystems, SMALL, Theme, canvas, text};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<Notice>()
        .init_resource::<Queue>()
        .add_systems(PostUpdate, show_notices.in_set(DrawSystems));
}

/// The court begins 60 below the top of the canvas.
const TALLEST: f32 = 54.0;

/// What fits on the two lines that there is room for. A longer notice is shown in parts.
const MOST_LETTERS: usize = 180;

/// The letters that a slow reader gets through in a second.
const READING_SPEED: f32 = 16.0;

#[derive(Message, Debug, Clone)]
pub(crate) struct Notice {
    words: String,
    /// It answers a press, so it goes first, and replaces an earlier one on its topic.
    topic: Option<&'static str>,
}

impl Notice {
    pub(crate) fn about(topic: &'static str, words: impl Into<String>) -> Self {
        Self { words: words.into(), topic: Some(topic) }
    }

    /// A notice that also goes to standard error, at once.
    pub(crate) fn problem(words: impl Into<String>) -> Self {
        let words = words.into();
        crate::storage::complain(&words);
        Self { words, topic: None }
    }

    fn parts(&self) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut rest = self.words.as_str();
        while let Some((limit, _)) = rest.char_indices().nth(MOST_LETTERS) {
            let (part, after) =
                rest.split_at(rest[..limit].rfind(' ').filter(|&space| space > 0).unwrap_or(limit));
            parts.push(format!("{part}..."));
            rest = after.trim_start();
        }
        parts.into_iter().chain([rest.to_owned()]).map(|words| Self { words, ..*self }).collect()
    }
}

#[derive(Resource, Default)]
struct Queue {
    notices: VecDeque<Notice>,
    /// The first one's node, and the seconds for which it has been there.
    shown: Option<(Entity, f32)>,
}

fn show_notices(
    time: Res<Time<Real>>,
    theme: Res<Theme>,
    mut incoming: MessageReader<Notice>,
    mut queue: ResMut<Queue>,
    mut commands: Commands,
) {
    let Queue { notices, shown } = &mut *queue;
    // The first frames are long, and nobody reads during them.
    *shown = shown.map(|(node, seconds)| (node, seconds + time.delta_secs().min(0.5)));
    let is_read = |notice: &mut Notice| {
        shown.is_some_and(|(_, seconds)| seconds > 1.5 + notice.words.len() as f32 / READING_SPEED)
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
        let plate = Node {
            max_width: px(1240),
            max_height: px(TALLEST),
            min_height: px(38),
            padding: UiRect::horizontal(px(18)),
            border: px(2).all(),
            border_radius: BorderRadius::all(px(10.0 * theme.corner)),
            align_items: AlignItems::Center,
            overflow: Overflow::clip(),
            ..default()
        };
        let words =
            (text(&notice.words, SMALL, theme.ink), TextLayout::linebreak(LineBreak::WordOrCharacter));
        let plate = (plate, BackgroundColor(theme.panel), BorderColor::all(theme.dim), children![words]);
        let margin = Node { padding: UiRect::top(px(2)), ..canvas() };
        *shown = Some((commands.spawn((margin, GlobalZIndex(3), children![plate])).id(), 0.0));
    }
}

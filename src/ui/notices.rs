//! Short messages at the top of the window, which go away by themselves.

use bevy::prelude::*;

use super::{DrawSystems, SMALL, Theme, canvas, text};

pub(super) fn plugin(app: &mut App) {
    let stack = Node { padding: UiRect::top(px(10)), row_gap: px(6), ..canvas() };
    app.world_mut().spawn((Stack, stack, GlobalZIndex(3)));
    app.add_message::<Notice>()
        .add_systems(PostUpdate, (show_notices, expire_notices).chain().in_set(DrawSystems));
}

/// More would cover the game. The rest wait for their turn.
const MOST_SHOWN: usize = 3;

/// The letters that a slow reader gets through in a second.
const READING_SPEED: f32 = 16.0;

#[derive(Message, Debug, Clone)]
pub(crate) struct Notice {
    words: String,
    /// A notice replaces an earlier one on its topic.
    topic: Option<&'static str>,
}

impl Notice {
    pub(crate) fn about(topic: &'static str, words: impl Into<String>) -> Self {
        Self { words: words.into(), topic: Some(topic) }
    }

    /// A notice that also goes to standard error, at once.
    pub(crate) fn problem(words: impl Into<String>) -> Self {
        let words = words.into();
        crate::files::complain(&words);
        Self { words, topic: None }
    }
}

#[derive(Component)]
struct Stack;

#[derive(Component)]
struct Shown {
    topic: Option<&'static str>,
    seconds_left: f32,
}

fn show_notices(
    mut notices: MessageReader<Notice>,
    theme: Res<Theme>,
    stack: Single<Entity, With<Stack>>,
    shown: Query<(Entity, &Shown)>,
    mut commands: Commands,
) {
    for notice in notices.read() {
        for (entity, _) in shown.iter().filter(|(_, old)| old.topic.is_some() && old.topic == notice.topic) {
            commands.entity(entity).try_despawn();
        }
        commands.spawn((
            ChildOf(*stack),
            Shown { topic: notice.topic, seconds_left: 1.5 + notice.words.len() as f32 / READING_SPEED },
            Node {
                max_width: px(1100),
                padding: UiRect::axes(px(18), px(7)),
                border: px(2).all(),
                ..default()
            },
            BackgroundColor(theme.panel),
            BorderColor::all(theme.line),
            children![(
                text(&notice.words, SMALL, theme.ink),
                TextLayout::linebreak(LineBreak::WordOrCharacter)
            )],
        ));
    }
}

fn expire_notices(
    time: Res<Time<Real>>,
    stack: Single<&Children, With<Stack>>,
    mut shown: Query<(&mut Shown, &mut Node)>,
    mut commands: Commands,
) {
    for (place, entity) in stack.iter().enumerate() {
        let Ok((mut notice, node)) = shown.get_mut(entity) else { continue };
        let display = if place < MOST_SHOWN { Display::Flex } else { Display::None };
        node.map_unchanged(|node| &mut node.display).set_if_neq(display);
        if place < MOST_SHOWN {
            // The first frames are long, and nobody reads during them.
            notice.seconds_left -= time.delta_secs().min(0.5);
        }
        if notice.seconds_left < 0.0 {
            commands.entity(entity).despawn();
        }
    }
}

//! Draws a rival's face and speech bubble.
//!
//! The face is on the court only before the first serve and after the last point. Otherwise it stays in the
//! margin. The match never waits for this animation.

use bevy::prelude::*;

use super::art::{RoundedBox, SpriteParts, paint, sprite_transform};
use super::cues::{Cue, DrawnMatch};
use super::{Appearance, HudState, Scene, ViewSystems};
use crate::content::{Mood, Rival};
use crate::game::{COURT, Happened, Phase, Restored, Side, Tick};
use crate::ui::{BlockText, Theme};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<RivalReactions>()
        .add_systems(Startup, spawn_rivals)
        .add_systems(Update, update_reactions.after(super::update_appearance).before(ViewSystems))
        .add_systems(Update, paint_rivals.in_set(ViewSystems))
        .add_observer(|_: On<Restored>, mut reactions: ResMut<RivalReactions>| *reactions = default());
}

/// How long a spoken line is shown during a match. The line after the match has no time limit.
const LINE_SECONDS: f32 = 2.6;

/// How long the face takes to move between the margin and the court.
const MOVE_SECONDS: f32 = 0.3;

/// The size of one block of the face while it is in the margin, in court units.
const FACE_BLOCK: f32 = 14.0;
/// How many times larger the face is on the court than in the margin.
const CLOSE_UP_SCALE: f32 = 2.5;

/// The y coordinate of the speech bubble's centre, in the top margin.
const BUBBLE_Y: f32 = COURT.y / 2.0 + 52.0;
/// The centre of the right-hand rival's face while it is in the margin. The left is mirrored.
const FACE_IN_MARGIN: Vec2 = Vec2::new(COURT.x / 2.0 + 82.0, COURT.y / 2.0 + 16.0);

/// How the rivals are reacting to the match.
#[derive(Resource, Default)]
pub(super) struct RivalReactions {
    /// Who scored last, and how many seconds ago.
    point: Option<(Side, f32)>,
    /// The mood and the spoken line of each side's rival. The line is empty while the rival is silent.
    pub(super) shown: [(Mood, &'static str); 2],
    /// The face's position: from 0 in the margin to 1 on the court.
    close_up: f32,
}

#[derive(Component, Clone, Copy)]
enum RivalPart {
    Face,
    Backing,
    Name,
    Speech,
    Bubble,
}

#[derive(Component)]
struct RivalSide(Side);

fn spawn_rivals(mut commands: Commands) {
    for side in Side::ALL {
        for (part, block) in
            [(RivalPart::Face, FACE_BLOCK), (RivalPart::Name, 12.0), (RivalPart::Speech, 4.5)]
        {
            commands.spawn((part, RivalSide(side), BlockText::new("", block), Sprite::default()));
        }
        commands.spawn_batch(
            [RivalPart::Backing, RivalPart::Bubble]
                .map(|part| (part, RivalSide(side), RoundedBox::default())),
        );
    }
}

#[expect(clippy::too_many_arguments, reason = "three parameters track the progress of the drawn match")]
fn update_reactions(
    mut cues: MessageReader<Cue>,
    drawn_match: Res<DrawnMatch>,
    tick: Res<Tick>,
    fixed: Res<Time<Fixed>>,
    scene: Res<Scene>,
    hud_state: Res<HudState>,
    appearance: Res<Appearance>,
    mut reactions: ResMut<RivalReactions>,
) {
    reactions.point = reactions.point.map(|(scorer, age)| (scorer, age + scene.delta));
    for cue in cues.read().filter(|cue| !cue.slow_motion) {
        if let Happened::Point(scorer) = cue.happened {
            reactions.point = Some((scorer, 0.0));
        }
    }
    let (point, is_opening) = (reactions.point, drawn_match.points_played() == 0);
    let reaction = |side: Side, rival: &'static Rival| {
        let pick = |lines: &'static [String], scorer: Side| {
            lines[(drawn_match.seed.wrapping_add(drawn_match.score[scorer].into()) % lines.len() as u64)
                as usize]
                .as_str()
        };
        match (drawn_match.winner(), point.filter(|&(_, age)| age < LINE_SECONDS)) {
            (Some(winner), _) => rival.post_match_reaction(winner == side),
            (_, Some((scorer, _))) if scorer == side => (Mood::Glad, pick(&rival.says.scores, scorer)),
            (_, Some((scorer, _))) => (Mood::Hurt, pick(&rival.says.concedes, scorer)),
            _ if is_opening && drawn_match.seconds < LINE_SECONDS.into() => {
                (Mood::Calm, rival.says.enters.as_str())
            }
            _ => default(),
        }
    };
    reactions.shown =
        Side::ALL.map(|side| hud_state.rivals[side].map(|rival| reaction(side, rival)).unwrap_or_default());

    let ahead = if tick.runs() { fixed.overstep().as_secs_f32() } else { 0.0 };
    let seconds = match drawn_match.phase {
        _ if appearance.reduced_motion || scene.is_in_slow_motion() => 0.0,
        // The face is back in the margin a little before the serve.
        Phase::Countdown { seconds_left, .. } if is_opening && !drawn_match.play.released => {
            (seconds_left - ahead - 0.1).min(drawn_match.seconds as f32 + ahead)
        }
        Phase::Over { .. } => point.map_or(MOVE_SECONDS, |(_, age)| age),
        _ => 0.0,
    };
    reactions.close_up = EaseFunction::SmoothStep.sample_clamped(seconds / MOVE_SECONDS);
}

fn paint_rivals(
    reactions: Res<RivalReactions>,
    hud_state: Res<HudState>,
    appearance: Res<Appearance>,
    theme: Res<Theme>,
    mut parts: Query<(&RivalPart, &RivalSide, Option<&mut BlockText>, Option<&mut RoundedBox>, SpriteParts)>,
) {
    for (&part, &RivalSide(side), lettering, rounded_box, sprite_parts) in &mut parts {
        let Some(rival) = hud_state.rivals[side].filter(|_| appearance.show_hud) else {
            paint(sprite_parts, Color::NONE, default());
            continue;
        };
        let ((mood, line), close_up, side_color) =
            (reactions.shown[side], reactions.close_up, appearance.sides[side]);
        let mirrored = |at: Vec2| at * Vec2::new(side.sign(), 1.0);
        let (at, scale) = (
            mirrored(FACE_IN_MARGIN.lerp(Vec2::new(430.0, -10.0), close_up)),
            1.0.lerp(CLOSE_UP_SCALE, close_up),
        );
        let bubble = || BlockText::new(line, 4.5).size() + Vec2::new(36.0, 26.0);
        let bubble_transform =
            |z| sprite_transform(mirrored(Vec2::new((COURT.x - bubble().x) / 2.0, BUBBLE_Y)), z, Vec2::ONE);
        let (message, color, pose) = match part {
            RivalPart::Face => (rival.face(mood), side_color, sprite_transform(at, 2.1, Vec2::splat(scale))),
            RivalPart::Backing => {
                let pose = sprite_transform(
                    at - Vec2::Y * 45.0 * close_up,
                    2.0,
                    Vec2::splat(scale / CLOSE_UP_SCALE),
                );
                (default(), theme.background.with_alpha(close_up), pose)
            }
            RivalPart::Name => {
                let pose =
                    sprite_transform(at - Vec2::Y * 88.0 * scale, 2.1, Vec2::splat(scale / CLOSE_UP_SCALE));
                (rival.name.clone(), side_color.with_alpha(close_up), pose)
            }
            _ if line.is_empty() => (default(), Color::NONE, default()),
            RivalPart::Speech => (line.into(), theme.background, bubble_transform(-1.9)),
            RivalPart::Bubble => (default(), side_color, bubble_transform(-2.0)),
        };
        if let Some(lettering) = lettering {
            lettering.map_unchanged(|lettering| &mut lettering.text).set_if_neq(message);
        }
        if let Some(mut rounded_box) = rounded_box {
            let size = if matches!(part, RivalPart::Bubble) { bubble() } else { Vec2::new(420.0, 480.0) };
            rounded_box.set_if_neq(RoundedBox { size, radius: 16.0 * theme.corner, ..default() });
        }
        paint(sprite_parts, color, pose);
    }
}

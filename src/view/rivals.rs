//! A rival's face and words. It stands on the court only before the first serve and after the last point, and
//! else keeps to the margin. No match waits for it.

use bevy::prelude::*;

use super::art::{Cut, Painted, paint, posed};
use super::cues::{Cue, Seen};
use super::{Light, Scene, Stage, ViewSystems};
use crate::content::{Mood, Rival};
use crate::game::{COURT, Happened, Phase, Restored, Side, Tick};
use crate::ui::{BlockText, Theme};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Banter>()
        .add_systems(Startup, spawn_parts)
        .add_systems(Update, react.after(super::set_light).before(ViewSystems))
        .add_systems(Update, paint_parts.in_set(ViewSystems))
        .add_observer(|_: On<Restored>, mut banter: ResMut<Banter>| *banter = default());
}

/// For how long a line stays.
const LINE_SECONDS: f32 = 2.6;

/// The seconds that it takes between the margin and the court.
const STEP_SECONDS: f32 = 0.3;

/// The side of a block of the face in the margin, and how many times that it is on the court.
const BLOCK: f32 = 14.0;
const CLOSE_UP: f32 = 2.5;

/// The middle of the top margin, and of the face in it on the right.
const ABOVE: f32 = COURT.y / 2.0 + 52.0;
const CORNER: Vec2 = Vec2::new(COURT.x / 2.0 + 82.0, COURT.y / 2.0 + 16.0);

#[derive(Resource, Default)]
pub(super) struct Banter {
    /// Who scored last, and how many seconds ago.
    point: Option<(Side, f32)>,
    pub(super) shown: [(Mood, &'static str); 2],
    /// From 0 in the margin to 1 on the court.
    forward: f32,
}

#[derive(Component, Clone, Copy)]
enum Part {
    Face,
    Backing,
    Name,
    Words,
    Bubble,
}

#[derive(Component)]
struct Of(Side);

fn spawn_parts(mut commands: Commands) {
    for side in Side::ALL {
        for (part, block) in [(Part::Face, BLOCK), (Part::Name, 12.0), (Part::Words, 4.5)] {
            commands.spawn((part, Of(side), BlockText::new("", block), Sprite::default()));
        }
        commands.spawn_batch([Part::Backing, Part::Bubble].map(|part| (part, Of(side), Cut::default())));
    }
}

#[expect(clippy::too_many_arguments, reason = "three of them say how far the drawn match has got")]
fn react(
    mut cues: MessageReader<Cue>,
    seen: Res<Seen>,
    tick: Res<Tick>,
    fixed: Res<Time<Fixed>>,
    scene: Res<Scene>,
    stage: Res<Stage>,
    light: Res<Light>,
    mut banter: ResMut<Banter>,
) {
    banter.point = banter.point.map(|(scorer, age)| (scorer, age + scene.delta));
    for cue in cues.read().filter(|cue| !cue.again) {
        if let Happened::Point(scorer) = cue.happened {
            banter.point = Some((scorer, 0.0));
        }
    }
    let (point, is_opening) = (banter.point, seen.points_played() == 0);
    let reaction = |side: Side, rival: &'static Rival| {
        let pick = |lines: &'static [String], scorer: Side| {
            lines[(seen.seed.wrapping_add(seen.score[scorer].into()) % lines.len() as u64) as usize].as_str()
        };
        match (seen.winner(), point.filter(|&(_, age)| age < LINE_SECONDS)) {
            (Some(winner), _) => rival.at_the_end(winner == side),
            (_, Some((scorer, _))) if scorer == side => (Mood::Glad, pick(&rival.says.scores, scorer)),
            (_, Some((scorer, _))) => (Mood::Hurt, pick(&rival.says.concedes, scorer)),
            _ if is_opening && seen.seconds < LINE_SECONDS.into() => (Mood::Calm, rival.says.enters.as_str()),
            _ => default(),
        }
    };
    banter.shown =
        Side::ALL.map(|side| stage.rivals[side].map(|rival| reaction(side, rival)).unwrap_or_default());

    let ahead = if tick.runs() { fixed.overstep().as_secs_f32() } else { 0.0 };
    let seconds = match seen.phase {
        _ if light.still || scene.is_playing_again() => 0.0,
        // It is back in the margin a little before the serve.
        Phase::Countdown { seconds_left, .. } if is_opening && !seen.play.released => {
            (seconds_left - ahead - 0.1).min(seen.seconds as f32 + ahead)
        }
        Phase::Over { .. } => point.map_or(STEP_SECONDS, |(_, age)| age),
        _ => 0.0,
    };
    banter.forward = EaseFunction::SmoothStep.sample_clamped(seconds / STEP_SECONDS);
}

fn paint_parts(
    banter: Res<Banter>,
    stage: Res<Stage>,
    light: Res<Light>,
    theme: Res<Theme>,
    mut parts: Query<(&Part, &Of, Option<&mut BlockText>, Option<&mut Cut>, Painted)>,
) {
    for (&part, &Of(side), lettering, cut, painted) in &mut parts {
        let Some(rival) = stage.rivals[side].filter(|_| light.markings) else {
            paint(painted, Color::NONE, default());
            continue;
        };
        let ((mood, line), forward, own) = (banter.shown[side], banter.forward, light.sides[side]);
        let sided = |at: Vec2| at * Vec2::new(side.sign(), 1.0);
        let (at, scale) = (sided(CORNER.lerp(Vec2::new(430.0, -10.0), forward)), 1.0.lerp(CLOSE_UP, forward));
        let bubble = || BlockText::new(line, 4.5).size() + Vec2::new(36.0, 26.0);
        let spoken = |z| posed(sided(Vec2::new((COURT.x - bubble().x) / 2.0, ABOVE)), z, Vec2::ONE);
        let (words, color, pose) = match part {
            Part::Face => (rival.face(mood), own, posed(at, 2.1, Vec2::splat(scale))),
            Part::Backing => {
                let pose = posed(at - Vec2::Y * 45.0 * forward, 2.0, Vec2::splat(scale / CLOSE_UP));
                (default(), theme.background.with_alpha(forward), pose)
            }
            Part::Name => {
                let pose = posed(at - Vec2::Y * 88.0 * scale, 2.1, Vec2::splat(scale / CLOSE_UP));
                (rival.name.clone(), own.with_alpha(forward), pose)
            }
            _ if line.is_empty() => (default(), Color::NONE, default()),
            Part::Words => (line.into(), theme.background, spoken(-1.9)),
            Part::Bubble => (default(), own, spoken(-2.0)),
        };
        if let Some(lettering) = lettering {
            lettering.map_unchanged(|lettering| &mut lettering.words).set_if_neq(words);
        }
        if let Some(mut cut) = cut {
            let size = if matches!(part, Part::Bubble) { bubble() } else { Vec2::new(420.0, 480.0) };
            cut.set_if_neq(Cut { size, radius: 16.0 * theme.corner, ..default() });
        }
        paint(painted, color, pose);
    }
}

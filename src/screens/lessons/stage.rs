//! Draws a lesson's animation: the shot, the meter, and the player's controls as they are pressed.

use bevy::prelude::*;

use super::demos::{self, Frame, Shot, VIEW};
use super::{ControlNames, Topic};
use crate::game::{BALL_RADIUS, COURT, Meter, PADDLE_X, Side, Stroke};
use crate::ui::{Drawing, Figure, Layout, Menu, MenuSystems, STAGE_AREA, Theme, canvas};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Stage>().add_systems(Update, draw_stage.after(MenuSystems));
}

/// The last frame of each shot is held this long, so that its path can be seen.
const HOLD_SECONDS: f32 = 0.8;
/// The returned ball leaves a dot after this many ticks, so a faster ball leaves wider gaps.
const TICKS_PER_DOT: usize = 7;
const MAX_DOTS: usize = 30;

/// Which animation is playing, and how far it has got.
#[derive(Resource, Default)]
pub(super) struct Stage {
    topic: Topic,
    shot: usize,
    seconds: f32,
}

impl Stage {
    pub(super) fn topic(&self) -> Topic {
        self.topic
    }

    /// Starts the animation of `topic`, unless it is already playing.
    pub(super) fn play(&mut self, topic: Topic) {
        if self.topic != topic {
            *self = Self { topic, ..default() };
        }
    }

    /// Advances the animation. Returns the current shot, and its position in ticks.
    fn advance(&mut self, seconds: f32) -> (&'static Shot, f32) {
        let (shots, tick_rate) = (demos::shots(self.topic), f32::from(demos::rules().tick_rate.get()));
        self.seconds += seconds;
        if self.seconds > shots[self.shot].frames.len() as f32 / tick_rate + HOLD_SECONDS {
            self.shot = (self.shot + 1) % shots.len();
            self.seconds = 0.0;
        }
        (&shots[self.shot], self.seconds * tick_rate)
    }
}

/// Marks the stage's root node.
#[derive(Component)]
struct StageRoot;

fn draw_stage(
    menu: Res<Menu>,
    time: Res<Time>,
    theme: Res<Theme>,
    controls: ControlNames,
    root: Option<Single<(Entity, &Children), With<StageRoot>>>,
    mut stage: ResMut<Stage>,
    mut commands: Commands,
) {
    if menu.page.layout != Layout::Lesson {
        if let Some(root) = root {
            commands.entity(root.0).despawn();
            *stage = default();
        }
        return;
    }
    let (shot, ticks) = stage.advance(time.delta_secs());
    let played = &shot.frames[..shot.frames.len().min(ticks as usize + 1)];
    let last = played[played.len() - 1];
    let next = shot.frames.get(played.len()).unwrap_or(&last);
    let frame = Frame {
        ball: last.ball.lerp(next.ball, ticks.fract()),
        paddle_y: last.paddle_y.lerp(next.paddle_y, ticks.fract()),
        ..last
    };

    let mut drawing = Drawing::new(STAGE_AREA.size());
    draw_court(&mut drawing, played, frame, &theme);
    drawing.label(Vec2::new(60.0, 150.0), shot.caption, 25.0, theme.ink);
    let [up, down] = controls.up_and_down(menu.device());
    match stage.topic {
        Topic::Aim | Topic::Curve => {
            draw_key(&mut drawing, -40.0, &up, frame.push > 0.1, &theme);
            draw_key(&mut drawing, 160.0, &down, frame.push < -0.1, &theme);
        }
        Topic::Smash | Topic::Meter => {
            draw_key(
                &mut drawing,
                60.0,
                &controls.smash(Side::Left, menu.device()),
                frame.presses_smash,
                &theme,
            );
            demos::rules().meter.inspect(|&meter| draw_meter(&mut drawing, meter, frame.charge, &theme));
        }
    }
    match root {
        Some(root) => _ = commands.entity(root.1[0]).insert(drawing),
        None => {
            let node = Node { top: px(STAGE_AREA.min.y), ..default() };
            commands.spawn((StageRoot, canvas(), GlobalZIndex(2), children![(drawing, node)]));
        }
    }
}

/// Canvas units per court unit.
const SCALE: f32 = (STAGE_AREA.max.y - STAGE_AREA.min.y) / (VIEW.max.y - VIEW.min.y);

fn on_stage(at: Vec2) -> Vec2 {
    (at - VIEW.center()) * SCALE
}

/// Draws the floor, the paddle, the ball, and the path that the ball has `played` since it was returned.
fn draw_court(drawing: &mut Drawing, played: &[Frame], frame: Frame, theme: &Theme) {
    let whole = |color| Figure::rectangle(Vec2::ZERO, STAGE_AREA.size(), color).rounded(10.0 * theme.corner);
    let goal_line =
        Figure::rectangle(on_stage(Vec2::X * -COURT.x / 2.0), Vec2::new(3.0, drawing.size.y), theme.line);
    drawing.figures.extend([whole(theme.floor), goal_line, whole(theme.line).outlined(2.0)]);

    let color = match frame.stroke {
        Stroke::Plain => theme.ink,
        Stroke::Smash => theme.hot,
        Stroke::Fumble => theme.dim,
    };
    let mut path = played.iter().filter(|frame| frame.is_returned).step_by(TICKS_PER_DOT);
    drawing.figures.extend((0..MAX_DOTS).map(|_| match path.next() {
        Some(passed) => Figure::disc(on_stage(passed.ball), 6.0, color.with_alpha(0.6)),
        None => Figure::disc(Vec2::ZERO, 6.0, Color::NONE),
    }));
    let paddle_size = demos::rules().paddle_size(Side::Left) * SCALE;
    let paddle =
        Figure::rectangle(on_stage(Vec2::new(-PADDLE_X, frame.paddle_y)), paddle_size, theme.sides[0]);
    drawing.figures.push(paddle.rounded(theme.corner * paddle_size.x / 2.0));
    drawing.figures.push(Figure::disc(on_stage(frame.ball), 2.0 * BALL_RADIUS * SCALE, color));
}

fn draw_key(drawing: &mut Drawing, x: f32, label: &str, is_pressed: bool, theme: &Theme) {
    let at = Vec2::new(x, -138.0);
    let (fill, ink) = if is_pressed { (theme.gold, theme.background) } else { (theme.background, theme.ink) };
    let key = |color| Figure::rectangle(at, Vec2::new(180.0, 46.0), color).rounded(8.0 * theme.corner);
    drawing.figures.extend([key(fill), key(theme.dim).outlined(2.0)]);
    drawing.label(at, label, 25.0, ink);
}

/// Draws the meter as a match does: cells that make up a whole charge are wide, and join.
fn draw_meter(drawing: &mut Drawing, meter: Meter, charge: u8, theme: &Theme) {
    let x = on_stage(Vec2::X * (VIEW.min.x - COURT.x / 2.0) / 2.0).x;
    drawing.figures.extend((0..meter.cells).map(|cell| {
        let at = Vec2::new(x, -75.0 + 20.0 * f32::from(cell) + 10.0 * f32::from(cell / meter.price));
        match cell {
            _ if cell < charge - charge % meter.price => {
                Figure::rectangle(at, Vec2::new(30.0, 21.0), theme.hot)
            }
            _ if cell < charge => Figure::rectangle(at, Vec2::new(18.0, 15.0), theme.sides[0]),
            _ => Figure::rectangle(at, Vec2::new(18.0, 4.0), theme.line),
        }
    }));
    drawing.label(Vec2::new(x, -108.0), "Meter", 20.0, theme.ink);
}

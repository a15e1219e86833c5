//! Plays the shots that the lessons show. They run in a headless copy of the game, so a paused match is not
//! disturbed, and the pictures always agree with the rules.

use std::sync::LazyLock;

use bevy::prelude::*;
use strum::VariantArray;

use super::Topic;
use crate::game::{
    self, BALL_RADIUS, GameSpeed, MatchMode, PADDLE_WIDTH, PADDLE_X, PaddleCommand, Phase, Rules, Side,
    Snapshot, Start, Stroke, Style, run_tick,
};

/// The part of the court that a lesson shows. A shot ends when the ball leaves it.
pub(super) const VIEW: Rect = Rect { min: Vec2::new(-906.0, -300.0), max: Vec2::new(560.0, 300.0) };

/// The lessons are slower than a match, so that the moment of contact can be seen.
const SPEED_PERCENT: u16 = 65;

/// Where the ball starts. It flies level, towards the middle of the left goal.
const BALL_START: Vec2 = Vec2::new(100.0, 0.0);

/// How long the smash key is drawn as pressed, in seconds of game time.
const PRESS_SECONDS: f32 = 0.2;

/// What the player in a lesson does with one ball.
#[derive(Clone, Copy)]
enum Technique {
    /// Waits with the ball this far above the paddle's centre.
    Place(f32),
    /// Moves through the ball at full speed: up for 1, and down for -1.
    Sweep(f32),
    /// Presses smash this many seconds before the contact.
    Swing(f32),
}

/// The state after one tick.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub(super) ball: Vec2,
    pub(super) paddle_y: f32,
    /// The direction in which the player pushes. Positive is up.
    pub(super) push: f32,
    pub(super) presses_smash: bool,
    pub(super) stroke: Stroke,
    /// The meter's full cells.
    pub(super) charge: u8,
    pub(super) is_returned: bool,
}

/// One ball of a lesson.
pub(super) struct Shot {
    pub(super) caption: &'static str,
    pub(super) frames: Vec<Frame>,
}

pub(super) fn rules() -> Rules {
    Rules { speed: GameSpeed::clamped(SPEED_PERCENT), ..Rules::of(Style::Arcade) }
}

pub(super) fn shots(topic: Topic) -> &'static [Shot] {
    static ALL: LazyLock<Vec<Vec<Shot>>> = LazyLock::new(|| {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, game::plugin)).update();
        Topic::VARIANTS.iter().map(|&topic| play_topic(app.world_mut(), topic)).collect()
    });
    &ALL[topic as usize]
}

fn script(topic: Topic) -> &'static [(Technique, &'static str)] {
    use Technique::{Place, Sweep, Swing};
    const NORMAL_HIT: (Technique, &str) = (Place(0.0), "Normal hits refill the meter");
    match topic {
        Topic::Aim => &[
            (Place(50.0), "Top of the paddle: the ball goes up"),
            (Place(-50.0), "Bottom of the paddle: the ball goes down"),
        ],
        Topic::Curve => &[
            (Sweep(1.0), "Moving up: the ball curves up"),
            (Sweep(-1.0), "Moving down: the ball curves down"),
        ],
        Topic::Smash => &[(Swing(0.08), "Just in time: a smash!"), (Swing(0.4), "Too early: a slow ball")],
        Topic::Meter => {
            &[(Swing(0.08), "A smash uses one charge"), NORMAL_HIT, NORMAL_HIT, NORMAL_HIT, NORMAL_HIT]
        }
    }
}

/// Plays each ball of `topic`. The meter carries over from one to the next.
fn play_topic(world: &mut World, topic: Topic) -> Vec<Shot> {
    let mut spent = [0; 2];
    let play = |&(technique, caption): &(Technique, &'static str)| {
        let mut opening = Snapshot::opening(rules(), 0);
        opening.game.phase = Phase::Rally;
        opening.game.play.spent = spent;
        opening.ball = BALL_START;
        opening.ball_velocity = Vec2::NEG_X * opening.rules.tuning.serve_speed;
        Start::unattended(opening, MatchMode::Hidden).apply(world);
        let frames = play_shot(world, technique);
        spent = Snapshot::take(world).game.play.spent;
        Shot { caption, frames }
    };
    script(topic).iter().map(play).collect()
}

fn play_shot(world: &mut World, technique: Technique) -> Vec<Frame> {
    let (mut now, mut frames) = (Snapshot::take(world), Vec::new());
    let contact_x = -PADDLE_X + PADDLE_WIDTH / 2.0 + BALL_RADIUS;
    let mut seconds_to_contact = (contact_x - now.ball.x) / now.ball_velocity.x;
    // A slow ball is not followed all the way out.
    while VIEW.contains(now.ball) && seconds_to_contact > -1.1 {
        let (wanted_y, seconds_pressed) = match technique {
            Technique::Place(above) => (if seconds_to_contact < 0.6 { -above } else { 0.0 }, -1.0),
            Technique::Sweep(direction) => {
                let run_up =
                    -direction * seconds_to_contact.clamp(-0.12, 0.18) * now.rules.tuning.paddle_speed;
                (run_up, -1.0)
            }
            Technique::Swing(early) => (0.0, early - seconds_to_contact),
        };
        let effort = if matches!(technique, Technique::Place(_)) { 0.25 } else { 1.0 };
        let push = ((wanted_y - now.paddle_y[Side::Left]) / now.rules.paddle_step()).clamp(-effort, effort);
        let command = PaddleCommand::new(push);
        let swings = (0.0..now.rules.step()).contains(&seconds_pressed);
        run_tick(world, [if swings { command.with_smash() } else { command }, default()]);

        now = Snapshot::take(world);
        seconds_to_contact -= now.rules.step();
        frames.push(Frame {
            ball: now.ball,
            paddle_y: now.paddle_y[Side::Left],
            push: command.share(),
            presses_smash: (0.0..PRESS_SECONDS).contains(&seconds_pressed),
            stroke: now.game.play.stroke,
            charge: now.rules.meter.map_or(0, |meter| meter.charge(now.game.play.spent[Side::Left])),
            is_returned: now.game.rally > 0,
        });
    }
    frames
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shot_does_what_its_caption_says() {
        let ends = |topic| Vec::from_iter(shots(topic).iter().map(|shot| *shot.frames.last().unwrap()));
        assert!(Topic::VARIANTS.iter().flat_map(|&topic| ends(topic)).all(|end| end.is_returned));
        for topic in [Topic::Aim, Topic::Curve] {
            assert!(ends(topic)[0].ball.y > 150.0 && ends(topic)[1].ball.y < -150.0, "{topic:?}");
        }
        let just_after_contact =
            shots(Topic::Curve)[0].frames.iter().find(|it| it.is_returned && it.ball.x > -550.0);
        assert!(just_after_contact.unwrap().ball.y.abs() < 20.0, "the curve starts level");
        assert_eq!(
            Vec::from_iter(ends(Topic::Smash).iter().map(|end| end.stroke)),
            [Stroke::Smash, Stroke::Fumble]
        );
        assert_eq!(Vec::from_iter(ends(Topic::Meter).iter().map(|end| end.charge)), [4, 5, 6, 7, 8]);
    }
}

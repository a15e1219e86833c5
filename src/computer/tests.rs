//! Balance tests. Each modelled player is the computer in the real game, told which shot to play each time.

use super::*;
use crate::content::Rival;
use crate::game::{Court, Player, Points, Style};
use crate::pacing::TickRate;
use crate::{PongPlugin, Settings, run_tick, start_match};

/// Turns a randomly chosen shot into the shot that a modelled player wants to play.
type Tactic = fn(&Snapshot, Side, ShotRequest) -> ShotRequest;

/// A modelled player. Without a tactic, the computer chooses its own shots.
#[derive(Clone, Copy)]
struct Model(Skill, Option<Tactic>);

/// Enough points to compare two players: the standard error of a share is 2.5%.
const POINTS: u32 = 400;
/// Enough points to measure a gain: the standard error of a difference between two shares is 1.8%.
const POINTS_FOR_A_GAIN: u32 = 1500;

/// The fraction of about `points` points that the first model wins.
fn point_share(models: [Model; 2], court: Court, points: u32) -> f32 {
    let (mut app, mut random) = (App::new(), Random::new(7));
    let (style, tick_rate, arcade_points) = (Style::Arcade, TickRate::clamped(30), Points::clamped(5));
    app.insert_resource(Settings { style, tick_rate, arcade_points, court, ..default() })
        .add_plugins((MinimalPlugins, PongPlugin))
        .update();
    let (world, mut points_won, mut seeds) = (app.world_mut(), UVec2::ZERO, 1..);
    while points_won.element_sum() < points {
        start_match(world, seeds.next().unwrap(), [Player::Hard; 2]);
        let mut computers =
            std::mem::take(&mut world.resource_mut::<ComputerPlayers>().0).map(Option::unwrap);
        let mut now = Snapshot::take(world);
        while now.game.winner().is_none() {
            let commands = Side::ALL.map(|side| {
                let (computer, Model(skill, tactic)) = (&mut computers[side], models[side]);
                computer.skill = skill;
                if computer.plan.is_none() {
                    let (height, curve) = (Some(380.0 * random.signed()), random.unit() < 0.25);
                    let smash = random.unit() < 0.1 && is_charged(&now, side);
                    computer.request =
                        tactic.map(|tactic| tactic(&now, side, ShotRequest { height, curve, smash }));
                }
                computer.command(&now)
            });
            run_tick(world, commands);
            now = Snapshot::take(world);
        }
        points_won += UVec2::from(now.game.score);
    }
    points_won.x as f32 / points_won.element_sum() as f32
}

fn is_charged(now: &Snapshot, side: Side) -> bool {
    now.game.can_smash(&now.rules, side)
}

/// The height of the corner that is further from the opponent's paddle.
fn far_corner(now: &Snapshot, side: Side) -> Option<f32> {
    Some(-380.0 * now.paddle_y[side.opposite()].signum())
}

/// Smashes to the opposite corner when the ball arrives near a wall.
fn smash_across(now: &Snapshot, side: Side, shot: ShotRequest) -> ShotRequest {
    let from = Forecast::new(now, 1.0).arrival;
    let corner = ShotRequest { height: Some(-330.0 * from.signum()), smash: is_charged(now, side), ..shot };
    if from.abs() > 150.0 { corner } else { ShotRequest { smash: false, ..shot } }
}

/// Smashes low when the ball's path is clear of the lower bumper.
fn smash_low(now: &Snapshot, side: Side, shot: ShotRequest) -> ShotRequest {
    let from = Forecast::new(now, 1.0).arrival;
    let low_smash =
        ShotRequest { height: Some((-260.0 - from).max(-380.0)), smash: is_charged(now, side), curve: false };
    if from > -100.0 { low_smash } else { ShotRequest { smash: false, ..shot } }
}

fn hard(tactic: Tactic) -> Model {
    Model(Skill::of(Player::Hard).unwrap(), Some(tactic))
}

/// Whether to smash now: the meter is charged, and the ball is already fast or has been fumbled.
fn is_good_time_to_smash(now: &Snapshot, side: Side) -> bool {
    (now.game.rally >= 6 || now.game.play.stroke == Stroke::Fumble) && is_charged(now, side)
}

#[test]
fn choosing_when_to_smash_beats_smashing_every_ball() {
    let picks = hard(|now, side, shot| ShotRequest { smash: is_good_time_to_smash(now, side), ..shot });
    let swings_at_all = hard(|_, _, shot| ShotRequest { smash: true, ..shot });
    let spends_at_once = hard(|now, side, shot| ShotRequest { smash: is_charged(now, side), ..shot });
    let never = hard(|_, _, shot| ShotRequest { smash: false, ..shot });
    let shares =
        [swings_at_all, spends_at_once, never].map(|other| point_share([picks, other], default(), POINTS));
    println!(
        "against one who swings at every ball, one who spends the meter at once, and one who never does: {shares:.2?}"
    );
    assert!(shares[0] >= 0.6 && shares[1] > 0.5 && shares[2] >= 0.6, "{shares:?}");
}

#[test]
fn curving_beats_aiming_and_is_no_worse_than_blocking() {
    // The curve takes the ball away from the opponent, so there is no need to risk aiming with the paddle's
    // end.
    let curves = hard(|_, _, shot| ShotRequest { curve: true, height: None, ..shot });
    let aims = hard(|_, _, shot| ShotRequest { curve: false, ..shot });
    let blocks = hard(|_, _, shot| ShotRequest { curve: false, height: None, ..shot });
    let shares = [aims, blocks].map(|other| point_share([curves, other], default(), POINTS_FOR_A_GAIN));
    println!("against one who aims, and one who only blocks: {shares:.2?}");
    // `hard` reads most of a curve, so a curve alone gains only about 1% on one who never risks a miss.
    assert!(shares[0] > 0.53 && shares[1] > 0.48, "{shares:?}");
}

#[test]
fn using_curves_and_smashes_clearly_beats_using_neither() {
    let both = hard(|now, side, _| ShotRequest {
        curve: true,
        smash: is_good_time_to_smash(now, side),
        height: None,
    });
    let point_share = point_share([both, hard(|_, _, _| ShotRequest::default())], default(), POINTS);
    println!("both shots take {point_share:.2}");
    assert!(point_share > 0.65, "{point_share}");
}

#[test]
fn on_their_home_courts_the_rivals_get_gradually_harder() {
    let shares = Player::RIVALS.map(|rival| {
        let models = [Player::Hard, rival].map(|player| Model(Skill::of(player).unwrap(), None));
        point_share(models, Rival::of(rival).unwrap().home(), POINTS)
    });
    println!("hard takes {shares:.2?}");
    let falls_gently = |pair: &[f32]| pair[1] < pair[0] && pair[0] - pair[1] <= 0.15;
    assert!(shares.windows(2).all(falls_gently) && (0.3..0.4).contains(&shares[7]), "{shares:?}");
}

/// Checks that `tactic` exploits a rival's habit (the rival's built-in weakness). The tactic must win 5% more of
/// the points than random shots do, and must gain less once `remove_habit` has taken the habit away.
///
/// Two modelled players face the rival: the "unknowing" player plays random shots, and the "knowing" player
/// uses `tactic`. Both are a more accurate `hard`, move as fast as the rival, and react `extra_reaction`
/// seconds later than the rival. `adjust_skills` can change their skills, as `[unknowing, knowing]`.
#[track_caller]
fn assert_habit_is_exploitable(
    rival: Player,
    extra_reaction: f32,
    remove_habit: fn(&mut Skill),
    (adjust_skills, tactic): (fn(&mut [Skill; 2]), Tactic),
) {
    let (own, court) = (Skill::of(rival).unwrap(), Rival::of(rival).unwrap().home());
    let hard = Skill::of(Player::Hard).unwrap();
    let unknowing = Skill {
        reaction: own.reaction + extra_reaction,
        effort: own.effort,
        error: 10.0,
        reads: 0.6,
        ..hard
    };
    let (mut without_habit, mut skills) = (own, [unknowing; 2]);
    remove_habit(&mut without_habit);
    adjust_skills(&mut skills);
    let models = [Model(skills[0], Some(|_, _, shot| shot)), Model(skills[1], Some(tactic))];
    let [real, without] = [(own, POINTS_FOR_A_GAIN), (without_habit, POINTS)]
        .map(|(other, points)| models.map(|model| point_share([model, Model(other, None)], court, points)));
    println!("{}: unknowing and knowing take {real:.2?}, and with no habit {without:.2?}", rival.name());
    let [gain, gain_without_habit] = [real, without].map(|[unknowing, knowing]| knowing - unknowing);
    assert!(gain >= 0.05 && gain > gain_without_habit, "{real:?}, and {without:?}");
}

#[test]
fn knowing_the_habit_pays_against_pip() {
    let tactic: Tactic = |now, side, shot| ShotRequest { height: far_corner(now, side), ..shot };
    assert_habit_is_exploitable(Player::Pip, 0.3, |pip| pip.recover = 1.0, (|_| {}, tactic));
}

#[test]
fn knowing_the_habit_pays_against_moth() {
    assert_habit_is_exploitable(
        Player::Moth,
        0.25,
        |moth| moth.reads = 1.0,
        (|_| {}, |_, _, shot| ShotRequest { curve: true, height: None, ..shot }),
    );
}

#[test]
fn knowing_the_habit_pays_against_tuck() {
    let tactic: Tactic = |now, side, shot| match is_charged(now, side) {
        true => ShotRequest { height: far_corner(now, side), smash: true, ..shot },
        false => shot,
    };
    assert_habit_is_exploitable(Player::Tuck, 0.15, |tuck| tuck.flinch = 0.0, (|_| {}, tactic));
}

#[test]
fn knowing_the_habit_pays_against_juno() {
    assert_habit_is_exploitable(Player::Juno, 0.0, |juno| juno.home = 0.0, (|_| {}, smash_low));
}

#[test]
fn knowing_the_habit_pays_against_brick() {
    let tactic: Tactic = |now, side, shot| ShotRequest {
        smash: now.game.play.stroke == Stroke::Smash && is_charged(now, side),
        ..shot
    };
    assert_habit_is_exploitable(Player::Brick, 0.05, |brick| brick.gloats = 0.0, (|_| {}, tactic));
}

#[test]
fn knowing_the_habit_pays_against_vex() {
    assert_habit_is_exploitable(
        Player::Vex,
        0.0,
        |vex| (vex.curve, vex.lean) = (0.2, 0.0),
        // The unknowing player mostly follows the ball's straight line. The knowing player expects the curve.
        (|[unknowing, knowing]| (unknowing.reads, knowing.reads) = (0.3, 1.0), |_, _, shot| shot),
    );
}

#[test]
fn knowing_the_habit_pays_against_echo() {
    assert_habit_is_exploitable(
        Player::Echo,
        0.05,
        |echo| (echo.follows, echo.recover) = (false, 1.0),
        (|_| {}, smash_across),
    );
}

#[test]
fn knowing_the_habit_pays_against_zenith() {
    let tactic: Tactic = |now, side, _| match now.game.rally < 8 {
        true => ShotRequest::default(),
        false => ShotRequest { height: far_corner(now, side), curve: false, smash: is_charged(now, side) },
    };
    assert_habit_is_exploitable(Player::Zenith, 0.1, |zenith| zenith.tires = 0.0, (|_| {}, tactic));
}

//! Modelled players. Each is the computer, told shot by shot what to play, in the real game.

use bevy::time::TimeUpdateStrategy;

use super::*;
use crate::content::Rival;
use crate::game::{Court, Match, Player, Points, Style};
use crate::pacing::TickRate;
use crate::{PongPlugin, Settings, start_match};

/// What a model makes of the shot that it would have played with no thought.
type Tactic = fn(&Snapshot, Side, Order) -> Order;

#[derive(Clone, Copy)]
struct Model(Skill, Option<Tactic>);

/// The share of the points that the first takes. `POINTS=2000` gives steadier figures.
fn share(models: [Model; 2], court: Court) -> f32 {
    let points = std::env::var("POINTS").map_or(400, |points| points.parse().unwrap());
    let (mut app, mut random) = (App::new(), Random::new(7));
    let think = move |state: GameState, mut minds: ResMut<Minds>| {
        let now = state.snapshot();
        for (side, Model(_, tactic)) in Side::ALL.into_iter().zip(models) {
            let (height, curve) = (Some(380.0 * random.signed()), random.unit() < 0.25);
            let smash = random.unit() < 0.1 && is_charged(&now, side);
            let thoughtless = Order { height, curve, smash };
            minds.0[side].as_mut().unwrap().order = tactic.map(|tactic| tactic(&now, side, thoughtless));
        }
    };
    let (style, tick_rate, arcade_points) = (Style::Arcade, TickRate::clamped(30), Points::clamped(5));
    app.insert_resource(Settings { style, tick_rate, arcade_points, court, ..default() })
        .add_plugins((MinimalPlugins, PongPlugin))
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(3))
        .add_systems(FixedPreUpdate, think.before(TickSystems::Commands));
    let (mut taken, mut seeds) = (UVec2::ZERO, 1..);
    while taken.element_sum() < points {
        start_match(app.world_mut(), seeds.next().unwrap(), [Player::Hard; 2]);
        for (mind, Model(skill, _)) in
            app.world_mut().resource_mut::<Minds>().0.iter_mut().flatten().zip(models)
        {
            mind.skill = skill;
        }
        while app.world().resource::<Match>().winner().is_none() {
            app.update();
        }
        taken += UVec2::from(app.world().resource::<Match>().score);
    }
    taken.x as f32 / taken.element_sum() as f32
}

fn is_charged(now: &Snapshot, side: Side) -> bool {
    now.game.can_smash(&now.rules, side)
}

/// The corner that is further from the other paddle.
fn far(now: &Snapshot, side: Side) -> Option<f32> {
    Some(-380.0 * now.paddle_y[side.opposite()].signum())
}

/// From near a wall, a smash to the other corner.
fn across(now: &Snapshot, side: Side, shot: Order) -> Order {
    let from = Forecast::new(now, 1.0).arrival;
    let corner = Order { height: Some(-330.0 * from.signum()), smash: is_charged(now, side), ..shot };
    if from.abs() > 150.0 { corner } else { Order { smash: false, ..shot } }
}

/// A low smash, when its line is clear of the lower bumper.
fn low(now: &Snapshot, side: Side, shot: Order) -> Order {
    let from = Forecast::new(now, 1.0).arrival;
    let low = Order { height: Some((-260.0 - from).max(-380.0)), smash: is_charged(now, side), curve: false };
    if from > -100.0 { low } else { Order { smash: false, ..shot } }
}

fn hard(tactic: Tactic) -> Model {
    Model(Skill::of(Player::Hard).unwrap(), Some(tactic))
}

/// The moment for a smash: the ball is fast already, or has been fumbled.
fn is_ripe(now: &Snapshot, side: Side) -> bool {
    (now.game.rally >= 6 || now.game.play.stroke == Stroke::Fumble) && is_charged(now, side)
}

#[test]
fn one_who_picks_the_moment_beats_one_who_smashes_every_ball() {
    let picks = hard(|now, side, shot| Order { smash: is_ripe(now, side), ..shot });
    let swings_at_all = hard(|_, _, shot| Order { smash: true, ..shot });
    let spends_at_once = hard(|now, side, shot| Order { smash: is_charged(now, side), ..shot });
    let never = hard(|_, _, shot| Order { smash: false, ..shot });
    let shares = [swings_at_all, spends_at_once, never].map(|other| share([picks, other], default()));
    println!(
        "against one who swings at every ball, one who spends the meter at once, and one who never does: {shares:.2?}"
    );
    assert!(shares[0] >= 0.6 && shares[1] > 0.5 && shares[2] >= 0.6, "{shares:?}");
}

#[test]
fn one_who_curves_beats_one_who_never_does() {
    // The bend takes the ball away from the other paddle, so there is no need to risk an end of one's own.
    let curves = hard(|_, _, shot| Order { curve: true, height: None, ..shot });
    let aims = hard(|_, _, shot| Order { curve: false, ..shot });
    let blocks = hard(|_, _, shot| Order { curve: false, height: None, ..shot });
    let shares = [aims, blocks].map(|other| share([curves, other], default()));
    println!("against one who aims, and one who only blocks: {shares:.2?}");
    assert!(shares.iter().all(|&share| share > 0.52), "{shares:?}");
}

#[test]
fn one_who_uses_both_shots_clearly_beats_the_same_player_without() {
    let both = hard(|now, side, _| Order { curve: true, smash: is_ripe(now, side), height: None });
    let share = share([both, hard(|_, _, _| Order::default())], default());
    println!("both shots take {share:.2}");
    assert!(share > 0.65, "{share}");
}

#[test]
fn at_home_each_rival_gives_hard_fewer_points_than_the_last_with_no_cliff() {
    let shares = Player::RIVALS.map(|rival| {
        let models = [Player::Hard, rival].map(|player| Model(Skill::of(player).unwrap(), None));
        share(models, Rival::of(rival).unwrap().home())
    });
    println!("hard takes {shares:.2?}");
    let falls_gently = |pair: &[f32]| pair[1] < pair[0] && pair[0] - pair[1] <= 0.15;
    assert!(shares.windows(2).all(falls_gently) && (0.3..0.4).contains(&shares[7]), "{shares:?}");
}

/// Checks that `tactic` gains points from a rival, and more than it would once `cure` had taken the habit away.
///
/// The model is a surer `hard` that is as quick as the rival is, but for `slower` seconds. `study` adjusts the
/// one who does not know, and the one who does.
#[track_caller]
fn knowing_pays(
    rival: Player,
    slower: f32,
    cure: fn(&mut Skill),
    (study, tactic): (fn(&mut [Skill; 2]), Tactic),
) {
    let (own, court) = (Skill::of(rival).unwrap(), Rival::of(rival).unwrap().home());
    let hard = Skill::of(Player::Hard).unwrap();
    let unknowing =
        Skill { reaction: own.reaction + slower, effort: own.effort, error: 10.0, reads: 0.6, ..hard };
    let (mut cured, mut skills) = (own, [unknowing; 2]);
    cure(&mut cured);
    study(&mut skills);
    let models = [Model(skills[0], Some(|_, _, shot| shot)), Model(skills[1], Some(tactic))];
    let [real, without] =
        [own, cured].map(|other| models.map(|model| share([model, Model(other, None)], court)));
    println!("{}: unknowing and knowing take {real:.2?}, and with no habit {without:.2?}", rival.name());
    let [gain, anyway] = [real, without].map(|[unknowing, knowing]| knowing - unknowing);
    assert!(gain >= 0.03 && gain > anyway, "{real:?}, and {without:?}");
}

#[test]
fn knowing_the_habit_pays_against_pip() {
    let tactic: Tactic = |now, side, shot| Order { height: far(now, side), ..shot };
    knowing_pays(Player::Pip, 0.3, |pip| pip.recover = 1.0, (|_| {}, tactic));
}

#[test]
fn knowing_the_habit_pays_against_moth() {
    knowing_pays(
        Player::Moth,
        0.25,
        |moth| moth.reads = 1.0,
        (|_| {}, |_, _, shot| Order { curve: true, height: None, ..shot }),
    );
}

#[test]
fn knowing_the_habit_pays_against_tuck() {
    let tactic: Tactic = |now, side, shot| match is_charged(now, side) {
        true => Order { height: far(now, side), smash: true, ..shot },
        false => shot,
    };
    knowing_pays(Player::Tuck, 0.15, |tuck| tuck.flinch = 0.0, (|_| {}, tactic));
}

#[test]
fn knowing_the_habit_pays_against_juno() {
    knowing_pays(Player::Juno, 0.0, |juno| juno.home = 0.0, (|_| {}, low));
}

#[test]
fn knowing_the_habit_pays_against_brick() {
    let tactic: Tactic = |now, side, shot| Order {
        smash: now.game.play.stroke == Stroke::Smash && is_charged(now, side),
        ..shot
    };
    knowing_pays(Player::Brick, 0.05, |brick| brick.gloats = 0.0, (|_| {}, tactic));
}

#[test]
fn knowing_the_habit_pays_against_vex() {
    knowing_pays(
        Player::Vex,
        0.0,
        |vex| (vex.curve, vex.lean) = (0.2, 0.0),
        // One goes mostly by the ball's line, and the other expects the bend.
        (|[unknowing, knowing]| (unknowing.reads, knowing.reads) = (0.3, 1.0), |_, _, shot| shot),
    );
}

#[test]
fn knowing_the_habit_pays_against_echo() {
    knowing_pays(Player::Echo, 0.05, |echo| (echo.follows, echo.recover) = (false, 1.0), (|_| {}, across));
}

#[test]
fn knowing_the_habit_pays_against_zenith() {
    let tactic: Tactic = |now, side, _| match now.game.rally < 8 {
        true => Order::default(),
        false => Order { height: far(now, side), curve: false, smash: is_charged(now, side) },
    };
    knowing_pays(Player::Zenith, 0.1, |zenith| zenith.tires = 0.0, (|_| {}, tactic));
}

//! The ladder's rivals.

use bevy::prelude::*;
use pong::{Court, Player};

use crate::harness::{Game, arcade, court, play_points};
use crate::program::Home;

#[allow(dead_code, reason = "only its steering is used")]
#[path = "../../examples/bot.rs"]
mod bot;

const RIVALS: [Player; 8] = {
    use Player::{Brick, Echo, Juno, Moth, Pip, Tuck, Vex, Zenith};
    [Pip, Moth, Tuck, Juno, Brick, Vex, Echo, Zenith]
};

#[test]
fn they_are_listed_weakest_first_and_each_name_is_a_player() {
    let home = Home::new();
    let listed = home.run("list rivals").out;
    assert!(listed.lines().eq(RIVALS.map(|rival| format!("{rival:?}").to_lowercase())));
    let result =
        home.run("simulate --rules arcade --left Zenith --right pip --seed 1 --tick-rate 30").result();
    assert_eq!(result["winner"], "left");
    home.write("s.toml", "[match]\nopponent = \"vex\"");
    assert!(home.run("config --config s.toml").out.contains("opponent = \"vex\""));
}

#[test]
fn a_modelled_beginner_beats_the_first_and_the_last_beats_the_example_bot() {
    let mut game = Game::new(1, [Player::External, Player::Pip], arcade(60, Court::default()));
    game.add_systems(FixedPreUpdate, crate::computer::chase);
    let beginner = play_points(&mut game, 60);
    let bot = ["open", "shuttles"].map(|name| {
        let mut game = Game::new(1, [Player::External, Player::Zenith], arcade(60, court(name)));
        game.add_systems(FixedPreUpdate, bot::steer);
        play_points(&mut game, 90)
    });
    println!("the beginner takes {beginner:.2} of the points from Pip, and the bot {bot:.2?} from Zenith");
    assert!(beginner > 0.6 && bot.iter().all(|&share| share < 0.4), "{beginner} and {bot:?}");
}

//! The ladder's rivals: their names on the command line, and their strength.

use bevy::prelude::*;
use pong::{Court, Player};

use crate::harness::{Game, arcade, play_points};
use crate::program::Home;

const RIVALS: [Player; 8] = {
    use Player::{Brick, Echo, Juno, Moth, Pip, Tuck, Vex, Zenith};
    [Pip, Moth, Tuck, Juno, Brick, Vex, Echo, Zenith]
};

#[test]
fn rivals_are_listed_weakest_first_and_can_be_chosen_by_name() {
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
fn a_modelled_beginner_beats_the_first_rival_but_not_the_third() {
    let shares = [Player::Pip, Player::Tuck].map(|rival| {
        let mut game = Game::new(1, [Player::External, rival], arcade(60, Court::default()));
        game.add_systems(FixedPreUpdate, crate::computer::beginner_bot);
        play_points(&mut game, 60)
    });
    println!("the beginner takes {shares:.2?} of the points from Pip and Tuck");
    assert!(shares[0] > 0.6 && shares[1] < 0.4, "{shares:?}");
}

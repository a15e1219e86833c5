//! Tests of interpolation, the present mode, the frame cap, and bugs that other games' loops have had.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy::window::{Monitor, OnMonitor, PresentMode, WindowOccluded};
use pong::pacing::{FrameCap, FrameTiming, Present, TickRate};
use pong::{Player, Settings};

use crate::harness::{Game, at_rate};

/// Shoots the ball, and returns its drawn position in each frame for `seconds`.
fn drawn_positions(
    tick_rate: u16,
    frame_rate: u32,
    (from, velocity): (Vec2, Vec2),
    seconds: f32,
) -> Vec<Vec2> {
    let mut game = Game::served(at_rate(tick_rate));
    game.shoot(from, velocity);
    game.frame_with_ticks(1);
    let frame = |_| {
        game.frame(1.0 / f64::from(frame_rate));
        game.ball()
    };
    (0..(seconds * frame_rate as f32) as u32).map(frame).collect()
}

/// A headless game with a `Window` entity, which is also returned.
fn windowed() -> (Game, Entity) {
    let mut game = Game::new(1, [Player::Easy; 2], |_| {});
    let window = game.world_mut().spawn(Window::default()).id();
    (game, window)
}

#[test]
fn the_drawn_ball_stays_on_its_exact_line_at_any_ratio_of_frames_to_ticks() {
    let (from, velocity) = (Vec2::new(-400.0, -200.0), Vec2::new(800.0, 330.0));
    for (ticks, frames) in [(120, 60), (120, 144), (10, 240), (1000, 30), (64, 60), (60, 60)] {
        for (frame, ball) in drawn_positions(ticks, frames, (from, velocity), 1.0).into_iter().enumerate() {
            let exact = from + velocity * (frame + 1) as f32 / frames as f32;
            assert!(ball.distance(exact) < 0.05, "{ticks} ticks, {frames} frames: {ball} is not {exact}");
        }
    }
}

#[test]
fn the_drawn_ball_reaches_a_wall_or_a_paddle_at_an_even_speed() {
    let game = Game::served(|_| {});
    let fast = game.rules().top_speed();
    for (from, velocity, axis, limit) in [
        (Vec2::new(0.0, 200.0), Vec2::new(300.0, 960.0), Vec2::Y, game.max_ball_y()),
        (Vec2::new(200.0, 0.0), Vec2::X * fast, Vec2::X, game.paddle_contact_x()),
    ] {
        let step = velocity.dot(axis) / 240.0;
        for (frame, ball) in drawn_positions(10, 240, (from, velocity), 0.6).into_iter().enumerate() {
            let folded = limit - (from.dot(axis) + step * (frame + 1) as f32 - limit).abs();
            assert!((ball.dot(axis) - folded).abs() < 0.05, "frame {frame}: {ball} is not at {folded}");
        }
    }
}

#[test]
fn a_served_ball_never_streaks_from_the_goal() {
    let balls = drawn_positions(10, 240, (Vec2::new(610.0, 300.0), Vec2::X * 700.0), 0.9);
    let goal = balls.iter().position(|&ball| ball.y != 300.0).unwrap();
    assert!(balls[goal - 1].x > 795.0, "it is drawn up to the line");
    assert!(balls[goal..].iter().all(|&ball| ball == Vec2::ZERO));
}

#[test]
fn a_change_of_tick_rate_takes_effect_and_keeps_the_speed() {
    let mut game = Game::served(|_| {});
    for rate in [120, 30, 1000] {
        game.settings().tick_rate = TickRate::clamped(rate);
        game.shoot(Vec2::new(-400.0, 0.0), Vec2::X * 600.0);
        game.frame(0.1);
        let (tick, x) = (game.state().tick(), game.ball().x);
        (0..20).for_each(|_| game.frame(0.05));
        assert!((game.state().tick() - tick).abs_diff(rate.into()) <= 1);
        assert!((game.ball().x - x - 600.0).abs() < 0.1, "{rate} Hz");
    }
}

#[test]
fn a_frame_counts_for_100_ms_at_most() {
    let mut game = Game::new(1, [Player::Easy; 2], |_| {});
    game.frame(3600.0);
    assert_eq!(game.state().tick(), 12);
}

#[test]
fn slow_ticks_do_not_snowball_and_quitting_works() {
    let mut game = Game::new(1, [Player::Easy; 2], at_rate(100));
    game.add_systems(FixedUpdate, |time: Res<Time>| std::thread::sleep(2 * time.delta()));
    game.update();
    std::thread::sleep(Duration::from_millis(20));
    let ticks = [(); 8].map(|()| {
        let before = game.state().tick();
        game.update();
        game.state().tick() - before
    });
    // Each tick takes twice as long as it simulates, so frames grow until they reach the 100 ms limit.
    assert!(ticks.iter().all(|&ticks| ticks <= 10) && ticks[7] == 10, "{ticks:?}");
    game.add_systems(Update, |mut exit: MessageWriter<AppExit>| _ = exit.write(AppExit::Success));
    assert_eq!(game.run(), AppExit::Success);
}

#[test]
fn with_the_cap_on_game_time_agrees_with_an_independent_clock() {
    #[derive(Resource)]
    struct After(Instant);
    let mut game =
        Game::new(1, [Player::Easy; 2], |settings| settings.frame_cap = Some(FrameCap::clamped(60)));
    game.add_systems(PreUpdate, |mut commands: Commands| commands.insert_resource(After(Instant::now())));
    // The game reads its clock between the two instants, however busy the machine is.
    let frames = [(); 30].map(|()| {
        let before = Instant::now();
        game.update();
        (before, game.world().resource::<After>().0, game.world().resource::<Time<Virtual>>().delta())
    });
    for pair in frames.windows(2) {
        let min_time = (pair[1].0 - pair[0].1).min(Duration::from_millis(100));
        assert!((min_time..=pair[1].1 - pair[0].0).contains(&pair[1].2), "{pair:?}");
    }
    assert!(frames[29].0 - frames[0].0 >= Duration::from_secs(28) / 60, "the cap waits");
}

#[test]
fn writing_the_present_mode_changes_the_window_in_that_frame() {
    let (mut game, window) = windowed();
    game.frame_with_ticks(1);
    assert_eq!(game.world().get::<Window>(window).unwrap().present_mode, PresentMode::Fifo);
    let mut modes = [Present::Adaptive, Present::Mailbox, Present::Immediate, Present::Vsync].into_iter();
    game.add_systems(Update, move |mut settings: ResMut<Settings>| {
        settings.present_mode = modes.next().unwrap()
    });
    for mode in [PresentMode::FifoRelaxed, PresentMode::Mailbox, PresentMode::Immediate, PresentMode::Fifo] {
        game.frame_with_ticks(1);
        assert_eq!(game.world().get::<Window>(window).unwrap().present_mode, mode);
    }
}

#[test]
fn the_frame_rate_is_capped_only_if_vsync_does_not_block() {
    for (frame_time, cap) in [(0.002..0.005, Some(60.0)), (1.0 / 144.0..1.0 / 144.0 + 1e-6, None)] {
        let (mut game, _) = windowed();
        let mut random = <rand::rngs::SmallRng as rand::SeedableRng>::seed_from_u64(1);
        (0..1000).for_each(|_| game.frame(rand::RngExt::random_range(&mut random, frame_time.clone())));
        assert_eq!(game.world().resource::<FrameTiming>().cap, cap);
    }
}

#[test]
fn the_fallback_cap_is_lifted_on_a_faster_monitor_that_reports_no_rate() {
    let (mut game, _) = windowed();
    let mut random = <rand::rngs::SmallRng as rand::SeedableRng>::seed_from_u64(1);
    // Runs frames for `seconds`, lengthened by the cap as the limiter would. Returns each cap that applied.
    let mut caps_over = |seconds: f64, frame_time: std::ops::Range<f64>| {
        let (mut caps, mut elapsed) = (Vec::new(), 0.0);
        while elapsed < seconds {
            let cap = game.world().resource::<FrameTiming>().cap;
            let min_time = cap.map_or(0.0, f64::recip);
            let frame = min_time + rand::RngExt::random_range(&mut random, frame_time.clone());
            game.frame(frame);
            elapsed += frame;
            caps.push(cap);
        }
        caps.dedup();
        caps
    };
    let variable_144 = 0.007..0.009;
    assert_eq!(caps_over(10.0, variable_144.clone()), [None]);
    assert_eq!(caps_over(5.0, 0.001..0.004), [None, Some(60.0)]);
    assert_eq!(caps_over(60.0, variable_144), [Some(60.0), None]);
}

#[test]
fn a_hidden_window_is_capped_with_vsync_off_too() {
    let (mut game, window) = windowed();
    game.settings().present_mode = Present::Immediate;
    for (occluded, cap) in [(true, Some(60.0)), (false, None)] {
        game.world_mut().write_message(WindowOccluded { window, occluded });
        game.frame(0.001);
        assert_eq!(game.world().resource::<FrameTiming>().cap, cap);
    }
}

fn monitor(game: &mut Game, refresh_rate_millihertz: Option<u32>) -> Entity {
    let monitor = Monitor {
        name: None,
        physical_height: 1080,
        physical_width: 1920,
        physical_position: IVec2::ZERO,
        refresh_rate_millihertz,
        scale_factor: 1.0,
        video_modes: Vec::new(),
    };
    game.world_mut().spawn(monitor).id()
}

#[test]
fn a_hidden_window_is_capped_by_its_own_monitor() {
    let (mut game, window) = windowed();
    let [slow, _] = [60_000, 144_000].map(|rate| monitor(&mut game, Some(rate)));
    game.world_mut().entity_mut(window).insert(OnMonitor(slow));
    game.world_mut().write_message(WindowOccluded { window, occluded: true });
    game.frame(0.001);
    assert_eq!(game.world().resource::<FrameTiming>().cap, Some(60.0));
}

#[test]
fn the_window_outlives_its_monitor() {
    let (mut game, window) = windowed();
    let monitor = monitor(&mut game, None);
    game.world_mut().entity_mut(window).insert(OnMonitor(monitor));
    game.world_mut().despawn(monitor);
    game.frame_with_ticks(1);
    assert!(game.world().get::<Window>(window).is_some());
}

#[test]
fn a_write_to_the_window_outlasts_a_change_of_another_setting() {
    let (mut game, window) = windowed();
    game.frame_with_ticks(1);
    game.world_mut().get_mut::<Window>(window).unwrap().present_mode = PresentMode::Mailbox;
    game.frame_with_ticks(1);
    game.settings().tick_rate = TickRate::clamped(50);
    game.frame_with_ticks(1);
    assert_eq!(game.world().get::<Window>(window).unwrap().present_mode, PresentMode::Mailbox);
}

#[test]
fn frame_times_are_not_steadied_if_steady_clock_or_vsync_is_off() {
    for (steady_clock, present_mode) in
        [(true, Present::Vsync), (false, Present::Vsync), (true, Present::Mailbox)]
    {
        let mut game = Game::new(1, [Player::Easy; 2], |settings| {
            (settings.steady_clock, settings.present_mode) = (steady_clock, present_mode);
        });
        (0..200).for_each(|frame| game.frame([0.016, 0.017][frame % 2]));
        let advanced = game.world().resource::<Time>().delta();
        let untouched = advanced == game.world().resource::<FrameTiming>().measured;
        assert_eq!(untouched, !steady_clock || present_mode != Present::Vsync);
    }
}

//! `pong simulate`: plays matches with no window, using the same loop as the windowed game.

use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use indicatif::ProgressBar;

use super::flags::SimulateFlags;
use super::frames::Frames;
use super::trace::{Trace, format_row};
use super::{
    CommandResult, EarlyExit, close_recording, headless, print_result, progress_bar, recordings, update,
};
use crate::game::{Match, Player, Snapshot, Style, Tick};
use crate::platform::process::exit_on_signals;
use crate::platform::random;
use crate::start_match;

pub(super) fn run(flags: &SimulateFlags) -> CommandResult {
    let (settings, players) = (flags.game.headless_settings(), flags.game.players([Player::Normal; 2]));
    if players == [Player::Human; 2]
        && settings.style == Style::Classic
        && flags.ticks.is_none()
        && flags.frames.is_none()
    {
        return Err(EarlyExit::Usage(
            "two paddles that nobody moves can rally for ever by the classic rules; add --ticks".into(),
        ));
    }
    let frames = flags.frames.as_deref().map(Frames::open).transpose()?;
    let mut recordings = flags.record.as_deref().map(|path| recordings(Some(path))).transpose()?;
    let mut trace = flags.trace.as_deref().map(Trace::create).transpose()?;
    let first_seed = flags.game.seed.unwrap_or_else(random);

    let template = "{bar:30} {pos}/{len} matches, {eta} left";
    let progress =
        if flags.matches > 1 { progress_bar(flags.matches, template) } else { ProgressBar::hidden() };
    for index in 0..flags.matches {
        // Each match gets a new app, so that it cannot depend on clock state left by the previous match.
        let mut app = headless(settings.clone());
        app.add_plugins(exit_on_signals);
        let world = app.world_mut();
        if let Some(recordings) = recordings.take() {
            world.insert_resource(recordings);
        }
        start_match(world, first_seed.wrapping_add(index), players);
        world.resource_mut::<Tick>().last = flags.ticks;
        recordings = world.remove_resource();

        play(&mut app, frames.as_ref(), flags.ticks, trace.as_mut())?;
        close_recording(app.world_mut())?;
        progress.suspend(|| print_result(&Snapshot::take(app.world())))?;
        progress.inc(1);
    }
    progress.finish_and_clear();
    Ok(())
}

/// Runs frames until the match is won, `last_tick` is reached or `frames` runs out. Without `frames`, each
/// frame is exactly one tick.
fn play(
    app: &mut App,
    frames: Option<&Frames>,
    last_tick: Option<u64>,
    mut trace: Option<&mut Trace>,
) -> CommandResult {
    let mut frames = frames.map(Frames::times);
    loop {
        let game = app.world().resource::<Match>();
        let strategy = match frames.as_mut().map(Iterator::next) {
            _ if game.winner().is_some() || Some(game.tick) == last_tick => break,
            Some(None) => break,
            Some(Some(frame)) => TimeUpdateStrategy::ManualDuration(frame.map_err(EarlyExit::Failed)?),
            None => TimeUpdateStrategy::FixedTimesteps(1),
        };
        *app.world_mut().resource_mut() = strategy;
        update(app)?;
        if let Some(trace) = &mut trace {
            trace.write_row(&format_row(app.world()))?;
        }
    }
    trace.map_or(Ok(()), Trace::flush)
}

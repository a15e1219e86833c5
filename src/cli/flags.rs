//! The subcommands and their flags. Doc comments on clap's fields and variants are the `--help` text.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValue, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::content::FoundCourt;
use crate::game::{Player, Points, Style};
use crate::lab::{Stepping, Throttle};
use crate::online::{Code, Invitation, Relay, split_host_port};
use crate::pacing::{Bounded, Present, TickRate};
use crate::settings::{self, Named, Settings, Value, named};
use crate::storage::print_stderr;

/// The smoothest Pong there is. With no subcommand, it opens the title screen.
#[derive(Parser)]
#[command(name = "pong", version, args_conflicts_with_subcommands = true)]
pub(super) struct Cli {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    #[command(flatten)]
    pub(super) settings: ConfigFlag,
}

#[derive(Args)]
pub(super) struct ConfigFlag {
    /// The settings file [default: the user's]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
}

impl From<ConfigFlag> for MatchFlags {
    fn from(flag: ConfigFlag) -> Self {
        Self { config: flag.config, ..Self::default() }
    }
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Start a match in a window
    Play {
        #[command(flatten)]
        game: MatchFlags,
        /// Write what each frame draws, as CSV
        #[arg(long, value_name = "FILE")]
        trace: Option<PathBuf>,
        /// Record the match
        #[arg(long, value_name = "FILE")]
        record: Option<PathBuf>,
        /// Close the window after this long
        #[arg(long, value_name = "SECONDS", value_parser = seconds(0.0, SECONDS_PER_YEAR), allow_negative_numbers = true)]
        quit_after: Option<Duration>,
    },
    /// Play matches with no window, and print each result as a line of JSON
    Simulate(SimulateFlags),
    /// Watch a recorded match
    Replay {
        /// The recording
        file: PathBuf,
        /// Run it with no window, check every point, and print the result
        #[arg(long)]
        verify: bool,
        /// Save its best point as a GIF, with no window
        #[arg(long, value_name = "OUT.gif", conflicts_with_all = ["verify", "quit_after"])]
        clip: Option<PathBuf>,
        /// The point for --clip, counted from 1 [default: the best]
        #[arg(long, value_name = "N", value_parser = whole_number_from(1), requires = "clip")]
        point: Option<u64>,
        /// Close the window after this long
        #[arg(long, value_name = "SECONDS", value_parser = seconds(0.0, SECONDS_PER_YEAR), conflicts_with = "verify")]
        quit_after: Option<Duration>,
        #[command(flatten)]
        settings: ConfigFlag,
    },
    /// Compare game loops on a scrolling checkerboard
    Lab {
        /// What ends a frame [default: vsync]
        #[arg(long, value_parser = NameParser::<Throttle>::new())]
        throttle: Option<Throttle>,
        /// How the board moves [default: split]
        #[arg(long, value_parser = NameParser::<Stepping>::new())]
        stepping: Option<Stepping>,
        /// Close the window after this long
        #[arg(long, value_name = "SECONDS", value_parser = seconds(0.0, SECONDS_PER_YEAR), allow_negative_numbers = true)]
        quit_after: Option<Duration>,
        #[command(flatten)]
        settings: ConfigFlag,
    },
    /// Time this machine's sleeps and each way of capping the frame rate, or its display
    Measure {
        /// Measure lag and missed refreshes in a window, with stock Bevy's timing and with ours
        #[arg(long)]
        window: bool,
        /// How long to measure each throttle, or each timing
        #[arg(long, value_name = "N", default_value = "3", value_parser = seconds(0.1, 600.0), allow_negative_numbers = true)]
        seconds: Duration,
        /// Print a line of JSON for each
        #[arg(long)]
        json: bool,
    },
    /// Print the settings in force, as a settings file
    Config {
        #[command(flatten)]
        settings: ConfigFlag,
    },
    /// Print the courts, the rivals from the weakest, or the open games on this network, one a line
    List {
        #[arg(value_enum, ignore_case = true)]
        what: ListKind,
    },
    /// Print a court's share code, which --court and the Workshop accept
    Share {
        /// A name from `pong list courts`, a court file or a share code
        #[arg(value_parser = crate::content::find_court)]
        court: FoundCourt,
    },
    /// Open a room for friends on this network, or anywhere with --internet
    Host {
        /// Where to listen [default: every interface, port 7664]
        #[arg(value_name = "ADDRESS:PORT", value_parser = address)]
        address: Option<String>,
        #[command(flatten)]
        game: MatchFlags,
        /// The code that a guest must give [default: a random one]
        #[arg(long)]
        code: Option<Code>,
        /// Meet through a relay, and print an invitation that works from anywhere
        #[arg(long)]
        internet: bool,
        #[command(flatten)]
        online_flags: OnlineFlags,
    },
    /// Join a friend who is hosting
    Join {
        /// An invitation, or the host's address or name and its port
        #[arg(value_name = "INVITATION|ADDRESS:PORT", value_parser = invitation_or_address)]
        host: String,
        /// The code on the host's screen, which an address needs
        #[arg(long)]
        code: Option<Code>,
        #[command(flatten)]
        settings: ConfigFlag,
        #[command(flatten)]
        online_flags: OnlineFlags,
    },
}

#[derive(ValueEnum, Clone, Copy)]
pub(super) enum ListKind {
    Courts,
    Rivals,
    Games,
}

#[derive(Args, Default)]
#[command(allow_negative_numbers = true)]
pub(super) struct MatchFlags {
    /// Who plays on the left [default: human; in simulate, normal]
    #[arg(long, value_name = "PLAYER", value_parser = NameParser::<Player>::new())]
    pub(super) left: Option<Player>,
    /// Who plays on the right [default: normal]
    #[arg(long, value_name = "PLAYER", value_parser = NameParser::<Player>::new())]
    pub(super) right: Option<Player>,
    /// Decides the serves and the computer's errors [default: random]
    #[arg(long, value_parser = whole_number_from(0))]
    pub(super) seed: Option<u64>,
    /// The points that win, 1 to 99 [default: 11; in arcade, 5]
    #[arg(long, value_parser = bounded::<1, 99>)]
    pub(super) points: Option<Points>,
    /// The family of rules [default: modern]
    #[arg(long, value_parser = NameParser::<Style>::new())]
    pub(super) rules: Option<Style>,
    /// A name from `pong list courts`, a court file, or a share code [default: open]
    #[arg(long, value_name = "NAME|FILE|CODE", value_parser = crate::content::find_court)]
    pub(super) court: Option<FoundCourt>,
    /// Ticks a second, 10 to 1000 [default: 120]
    #[arg(long, value_name = "RATE", value_parser = bounded::<10, 1000>)]
    pub(super) tick_rate: Option<TickRate>,
    /// How frames reach the screen [default: vsync]
    #[arg(long, value_name = "MODE", value_parser = NameParser::<Present>::new())]
    pub(super) present_mode: Option<Present>,
    /// The settings file [default: the user's; with no window, none]
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    /// The rules to use if neither `--rules` nor the settings file chooses any. This is not a flag.
    #[arg(skip)]
    pub(super) default_rules: Option<Style>,
}

#[derive(Args)]
pub(super) struct SimulateFlags {
    #[command(flatten)]
    pub(super) game: MatchFlags,
    /// Write what each frame would draw, as CSV
    #[arg(long, value_name = "FILE")]
    pub(super) trace: Option<PathBuf>,
    /// Record the match; later matches add -2, -3 and so on to the name
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// Stop on exactly this tick
    #[arg(long, value_name = "N", value_parser = whole_number_from(0))]
    pub(super) ticks: Option<u64>,
    /// Play this many matches, on seeds S, S+1 and so on
    #[arg(long, value_name = "N", default_value = "1", value_parser = whole_number_from(1))]
    pub(super) matches: u64,
    /// Frame times in milliseconds, one a line [default: one tick a frame]
    #[arg(long, value_name = "FILE")]
    pub(super) frames: Option<PathBuf>,
}

/// The flags that `pong host` and `pong join` share.
#[derive(Args)]
pub(super) struct OnlineFlags {
    /// Who plays at this end [default: human; with --headless, normal]
    #[arg(long = "as", value_name = "PLAYER", value_parser = NameParser::<Player>::new())]
    pub(super) player: Option<Player>,
    /// Open no window, and print the result
    #[arg(long)]
    pub(super) headless: bool,
    /// Record the match
    #[arg(long, value_name = "FILE")]
    pub(super) record: Option<PathBuf>,
    /// Take no turn, and print the players' result
    #[arg(long, conflicts_with_all = ["player", "record"])]
    pub(super) watch: bool,
    /// The relay for --internet or an invitation [default: the settings', or the public ones]
    #[arg(long, value_name = "URL")]
    pub(super) relay: Option<Relay>,
}

/// The settings for this run, after flags have overridden the file.
pub(super) struct EffectiveSettings {
    pub(super) settings: Settings,
    /// A message for each problem in the settings file.
    pub(super) problems: Vec<String>,
}

impl MatchFlags {
    /// Loads the settings from `path`, or the defaults if it is `None`, and overrides them with these flags.
    pub(super) fn load_settings(&self, path: Option<&Path>) -> EffectiveSettings {
        let (mut settings, problems) = settings::load_or_default(path, self.default_rules);
        settings.points = self.points.unwrap_or(settings.points);
        settings.arcade_points = self.points.unwrap_or(settings.arcade_points);
        settings.court = self.court.as_ref().map_or(settings.court, |found| found.court);
        settings.style = self.rules.unwrap_or(settings.style);
        settings.tick_rate = self.tick_rate.unwrap_or(settings.tick_rate);
        settings.present_mode = self.present_mode.unwrap_or(settings.present_mode);
        EffectiveSettings { settings, problems }
    }

    /// The settings for a run with no window, which reads a settings file only if `--config` names one.
    /// Problems with the file go to standard error.
    pub(super) fn headless_settings(&self) -> Settings {
        let effective = self.load_settings(self.config.as_deref());
        effective.problems.iter().for_each(print_stderr);
        if let Some(path) = self.config.as_ref().filter(|path| !path.exists()) {
            print_stderr(format_args!("{} does not exist, so the defaults apply", path.display()));
        }
        effective.settings
    }

    /// The left and right players: `defaults`, overridden by `--left` and `--right`. If either flag is given,
    /// the default human moves to the left, whichever side the settings prefer.
    pub(super) fn players(&self, mut defaults: [Player; 2]) -> [Player; 2] {
        if self.left.or(self.right).is_some() && defaults[1] == Player::Human {
            defaults.reverse();
        }
        [self.left.unwrap_or(defaults[0]), self.right.unwrap_or(defaults[1])]
    }
}

named! {
    Throttle: Throttle::ALL.iter().copied();
    Stepping: Stepping::ALL.iter().copied();
}

/// A clap parser that accepts the same names as the settings file, and lists them in `--help`.
#[derive(Clone)]
struct NameParser<T>(std::marker::PhantomData<T>);

impl<T> NameParser<T> {
    fn new() -> Self {
        Self(std::marker::PhantomData)
    }
}

impl<T: Named + Send + Sync + 'static> TypedValueParser for NameParser<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &std::ffi::OsStr,
    ) -> Result<T, clap::Error> {
        let parse = |text: &str| T::from_name(text).ok_or_else(|| format!("it must be {}", T::names()));
        parse.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        // clap needs `'static` names. Leaking them is harmless, because it asks only when printing help.
        Some(Box::new(T::choices().into_iter().map(|(name, _)| PossibleValue::new(&*name.leak()))))
    }
}

const SECONDS_PER_YEAR: f64 = 31_536_000.0;

/// Parses a whole number from `MIN` to `MAX`.
fn bounded<const MIN: u16, const MAX: u16>(text: &str) -> Result<Bounded<MIN, MAX>, String> {
    let mut number = Bounded::clamped(MIN);
    number.read(text).then_some(number).ok_or_else(|| format!("it must be {}", number.allowed()))
}

/// Returns a parser for a whole number of at least `min`.
fn whole_number_from(min: u64) -> impl Fn(&str) -> Result<u64, String> + Clone {
    move |text| {
        let number = text.trim().parse().ok().filter(|&number| number >= min);
        number.ok_or_else(|| format!("it must be a whole number from {min} to {}", u64::MAX))
    }
}

/// Returns a parser for a duration of `min` to `max` seconds.
fn seconds(min: f64, max: f64) -> impl Fn(&str) -> Result<Duration, String> + Clone {
    move |text| {
        let seconds = text.trim().parse().ok().filter(|seconds| (min..=max).contains(seconds));
        seconds
            .map(Duration::from_secs_f64)
            .ok_or_else(|| format!("it must be a number of seconds from {min} to {max}"))
    }
}

/// Checks that `text` is a host name or an address, with an optional port, and returns it trimmed.
fn address(text: &str) -> Result<String, String> {
    split_host_port(text).map(|_| text.trim().to_owned())
}

fn invitation_or_address(text: &str) -> Result<String, String> {
    if Invitation::appears_in(text) { Ok(text.trim().to_owned()) } else { address(text) }
}

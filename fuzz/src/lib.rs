//! The game's own parsers, compiled from its source files so that fuzzing builds no renderer.
#![allow(dead_code, reason = "only the parsers are used")]

#[path = "../../src/bounded.rs"]
mod bounded;

mod pacing {
    pub type TickRate = crate::bounded::Bounded<10, 1000>;
}

#[path = "../../src/game"]
mod game {
    mod court;
    mod random;
    mod rules;
    mod shots;
    mod state;
    pub mod v1;
    pub mod v2;
    pub use {rules::*, state::*};
}

#[path = "../../src/replay"]
pub mod replay {
    mod format;

    /// Decodes the bytes as they are, and again with their checks put right, which a fuzzer would
    /// seldom manage.
    pub fn fuzz(bytes: &[u8]) {
        let (mut sealed, mut rest) =
            (format::Encoder::new(bytes.get(8) == Some(&1)), bytes.get(10..).unwrap_or_default());
        while let Some((frame, after)) = rest.split_first_chunk::<12>() {
            let length = usize::from(u16::from_le_bytes([frame[0], frame[1]])).min(after.len());
            sealed.push_payload(&after[..length]);
            rest = &after[length..];
        }
        for replay in [bytes, &sealed.bytes].into_iter().flat_map(format::Replay::decode) {
            let ticks: usize = replay.rallies.iter().map(|rally| rally.commands().count()).sum();
            assert_eq!(ticks as u64, replay.ticks());
            assert!(replay.point_starts().is_sorted() && replay.last().is_playable());
            replay.last().checksum();
        }
    }
}

#[path = "../../src/online"]
pub mod online {
    mod code;
    mod guard;
    mod wire;

    pub fn fuzz(bytes: &[u8]) {
        if let Some(hello) = wire::Hello::decode(bytes) {
            assert_eq!(wire::Hello::decode(&hello.encode()), Some(hello));
        }
        if let Some(wire::Answer::Welcome(terms)) = wire::Answer::decode(bytes, [0; 8])
            && terms.are_playable()
        {
            assert!(crate::game::Snapshot::opening(terms.rules.into(), terms.seed).is_playable());
        }
        if let Some(wire::Packet::Rollback { round, message }) = wire::Packet::decode(bytes, 0) {
            let current = i32::from(round);
            guard::admits(message, guard::Frames { current, confirmed: current - 1, window: 60 });
        }
        _ = String::from_utf8_lossy(bytes).parse::<code::Code>();
    }
}

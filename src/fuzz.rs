//! Fuzz targets for the bytes that a user or a peer could supply. `scripts/fuzz` builds them.

use std::path::Path;

use crate::content::Catalogue;
use crate::game::share_code;
use crate::session::ladder::{Ladder, Record};
use crate::session::records::Records;
use crate::{Court, Snapshot, settings};

pub use crate::online::fuzz::fuzz as datagram;
pub use crate::replay::fuzz as replay;

/// Parses `bytes` as a share code, a court, settings, records and ladder progress. Checks that courts and
/// settings survive being written and read again, and that saving a ladder win loses no progress.
pub fn files(bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let write_file = |name: &str, bytes: &[u8]| {
        let path = folder.path().join(name);
        std::fs::write(&path, bytes).expect("a writable folder");
        path
    };
    let path = write_file("file.toml", bytes);
    let shared = [share_code::read(&String::from_utf8_lossy(bytes)), share_code::unpack(bytes)];
    for layout in shared.into_iter().flatten().chain(Court::from_file(&path)) {
        assert_eq!(share_code::read(&share_code::write(&layout)), Ok(layout));
        assert!(Snapshot::opening(crate::Rules { layout, ..Default::default() }, 0).is_playable());
    }
    if let Ok(court) = Court::from_file(&path) {
        let with_fewer_pieces =
            Court::new(court.name(), court.twins, court.look, &Vec::from_iter(court.originals().skip(1)));
        let mut catalogue = Catalogue::scan(Some(folder.path().into()));
        for (old, changed) in [(court, with_fewer_pieces), (with_fewer_pieces, court)] {
            if catalogue.replace(old, changed).is_ok_and(|saved| saved == changed) {
                assert_eq!(Court::from_file(&path).ok(), Some(changed), "saving changed the court");
            }
        }
        write_file("file.toml", bytes);
    }
    if let Ok(loaded) = settings::load(&path) {
        let printed = settings::to_toml(&loaded.settings);
        let again =
            settings::load(&write_file("again.toml", printed.as_bytes())).expect("what it prints is valid");
        assert_eq!((again.settings, again.problems), (loaded.settings, Vec::new()));
    }
    Records::load(&path).0.streaks(jiff::civil::date(2027, 1, 1));
    let wins = |path: &Path| Ladder::load(path).0.record(0).wins;
    let (before, (mut ladder, _)) = (wins(&path), Ladder::load(&path));
    ladder.add(0, Record { wins: 1, ..Record::default() });
    drop(ladder);
    assert!(wins(&path) >= before, "saving lost progress");
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_fixture_passes_every_fuzzer() {
        for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures")).unwrap() {
            let bytes = std::fs::read(entry.unwrap().path()).unwrap();
            [super::files, super::replay, super::datagram].into_iter().for_each(|fuzzer| fuzzer(&bytes));
        }
    }
}

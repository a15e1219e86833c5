//! Writes a whole file, or leaves the old one as it was.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A new file beside the one that it is to replace. Dropping it removes it.
pub(crate) struct Replacement {
    path: PathBuf,
    draft: NamedTempFile,
}

impl Replacement {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let path = behind_links(path)?;
        check_replaceable(&path)?;
        // Made as any file is, so that it is as readable as the user's others.
        let draft = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?;
        Ok(Self { path, draft })
    }

    pub(crate) fn finish(mut self, bytes: &[u8]) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.path) {
            self.draft.as_file().set_permissions(old.permissions())?;
        }
        self.draft.as_file_mut().write_all(bytes)?;
        self.draft.as_file().sync_all()?;
        self.draft.persist(&self.path)?;
        Ok(())
    }
}

pub(super) fn check_replaceable(path: &Path) -> io::Result<()> {
    match fs::metadata(path).is_ok_and(|old| !old.is_file() || old.permissions().readonly()) {
        true => Err(io::Error::other("it is read-only, or not an ordinary file")),
        false => Ok(()),
    }
}

/// The file that `path` stands for, which need not exist yet. A rename would replace a link itself.
pub(super) fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..40 {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(&path).join(target);
    }
    Err(io::Error::other("its links go round in a circle"))
}

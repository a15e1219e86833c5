//! File operations on top of `web/storage.js`.

use std::io::{self, Cursor, Write};
use std::path::{Path, PathBuf};

use crate::storage::folders;

mod js {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen(raw_module = "./storage.js")]
    extern "C" {
        pub(super) fn keys() -> Vec<String>;
        pub(super) fn size(key: &str) -> Option<u32>;
        pub(super) fn read(key: &str) -> Option<Vec<u8>>;
        pub(super) fn write(key: &str, bytes: &[u8]) -> bool;
        pub(super) fn remove(key: &str);
        pub(super) fn problem() -> Option<String>;
        pub(super) fn download(name: &str, bytes: &[u8]);
        pub(super) fn lock(key: &str);
        pub(super) fn unlock(key: &str);
        #[wasm_bindgen(js_name = isLocked)]
        pub(super) fn is_locked(key: &str) -> bool;
    }
}

/// Why a write has failed, if one has.
pub(super) fn storage_problem() -> Option<String> {
    js::problem()
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into()
}

fn checked(succeeded: bool) -> io::Result<()> {
    succeeded.then_some(()).ok_or_else(|| io::Error::other(storage_problem().unwrap_or_default()))
}

pub(in crate::storage) fn open(path: &Path) -> io::Result<Cursor<Vec<u8>>> {
    js::read(&key(path)).map(Cursor::new).ok_or_else(|| io::ErrorKind::NotFound.into())
}

pub(crate) fn list(folder: &Path) -> Vec<PathBuf> {
    js::keys().into_iter().map(PathBuf::from).filter(|path| path.parent() == Some(folder)).collect()
}

pub(crate) fn file_size(path: &Path) -> Option<u64> {
    js::size(&key(path)).map(u64::from)
}

pub(crate) fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    js::remove(&key(path.as_ref()));
    Ok(())
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    // Removing first means that a full storage has room for the file under its new name.
    let bytes = open(from)?.into_inner();
    remove_file(from)?;
    checked(js::write(&key(to), &bytes)).inspect_err(|_| _ = js::write(&key(from), &bytes))
}

/// Hands the file to the browser as a download.
pub(crate) fn export(path: &Path, bytes: &[u8]) -> io::Result<()> {
    js::download(&path.file_name().unwrap_or_default().to_string_lossy(), bytes);
    Ok(())
}

/// Writes files. Each write is atomic already, so nothing is locked.
pub(crate) struct LockedFolder;

impl LockedFolder {
    pub(crate) fn containing(_file: &Path) -> io::Result<Self> {
        Ok(Self)
    }

    pub(crate) fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<WrittenFile> {
        // Settings, progress and courts are worth more than automatic replays, whose names sort by age.
        let recent = folders::replays().unwrap_or_default().join("recent");
        while let Err(error) = checked(js::write(&key(path), bytes)) {
            let oldest = list(&recent).into_iter().min().filter(|_| !path.starts_with(&recent));
            remove_file(oldest.ok_or(error)?)?;
        }
        Ok(WrittenFile { key: key(path), contents: bytes.into() })
    }
}

/// A file that has been written, and can be appended to.
pub(crate) struct WrittenFile {
    key: String,
    contents: Vec<u8>,
}

impl Write for WrittenFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let longer = [&self.contents, bytes].concat();
        checked(js::write(&self.key, &longer))?;
        self.contents = longer;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A lock that other tabs can see. The browser releases it when the tab closes.
pub(crate) struct Lock(String);

impl Lock {
    pub(crate) fn acquire(path: &Path) -> io::Result<Self> {
        js::lock(&key(path));
        Ok(Self(key(path)))
    }

    /// Returns `None` if another tab holds the lock.
    pub(crate) fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        (!js::is_locked(&key(path))).then(|| Self::acquire(path)).transpose()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        js::unlock(&self.0);
    }
}

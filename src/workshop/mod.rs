//! The court being edited (the draft) and its backups. The editor's pages are in `screens/workshop/`.

mod backup;
mod draft;
mod properties;

pub(crate) use backup::{Backups, plugin, recover_drafts, switch_draft};
pub(crate) use draft::{Draft, EditError};
pub(crate) use properties::PieceProperty;

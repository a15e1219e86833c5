//! The court that is being drawn, and its backup. `screens/workshop/` has the pages that edit it.

mod backup;
mod dials;
mod draft;

pub(crate) use backup::{Backups, plugin, recover_drafts, switch_draft};
pub(crate) use dials::Dial;
pub(crate) use draft::{Draft, Refusal};

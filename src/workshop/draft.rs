//! The court being edited, with undo and redo. Every edit is validated, so the court is always valid.

use bevy::prelude::*;

use crate::game::{Court, Limit, MAX_PIECES, Piece, Shape, vector};

/// The positions that newly added pieces cycle through, in court units.
const NEW_PIECE_POSITIONS: [[i16; 2]; 6] =
    [[-300, 200], [-300, -200], [-150, 0], [-450, 0], [-150, 325], [-150, -325]];

/// Why an edit was rejected, or applied only in part.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum EditError {
    /// The court already has the maximum number of pieces.
    Full,
    /// The edit would break this limit on a piece.
    Limit(Limit),
}

/// An undo or redo entry: the court, and the index of the selected piece.
type UndoState = (Court, Option<usize>);

#[derive(Resource)]
pub(crate) struct Draft {
    court: Court,
    /// The index of the selected piece in `Court::originals`.
    pub(crate) selected: Option<usize>,
    /// The court as it was opened or last saved, to detect unsaved changes. `None` for a recovered draft that
    /// has no file.
    clean: Option<Court>,
    /// Whether a court file with the draft's name exists, which saving overwrites.
    pub(crate) has_file: bool,
    undo_stack: Vec<UndoState>,
    redo_stack: Vec<UndoState>,
    /// The state when the held piece was picked up. All edits until it is put down form one undo step.
    before_grab: Option<UndoState>,
    /// Why the last edit was rejected or limited, if it was.
    pub(crate) edit_error: Option<EditError>,
}

impl Draft {
    pub(crate) fn new(court: Court, has_file: bool) -> Self {
        let (undo_stack, redo_stack) = default();
        Self {
            court,
            selected: None,
            clean: Some(court),
            has_file,
            undo_stack,
            redo_stack,
            before_grab: None,
            edit_error: None,
        }
    }

    /// A draft restored from a backup. `on_disk` is what its court file held, if it has a file.
    pub(super) fn recovered(court: Court, on_disk: Option<Court>) -> Self {
        Self { clean: on_disk, ..Self::new(court, on_disk.is_some()) }
    }

    /// The contents of the draft's file when it was opened or last saved, if it has a file.
    pub(crate) fn on_disk(&self) -> Option<Court> {
        self.clean.filter(|_| self.has_file).map(|clean| clean.named(self.court.name()))
    }

    pub(crate) fn court(&self) -> Court {
        self.court
    }

    /// The number of pieces, not counting twins.
    pub(crate) fn count(&self) -> usize {
        self.court.originals().count()
    }

    /// The selected piece.
    pub(crate) fn piece(&self) -> Option<Piece> {
        self.court.originals().nth(self.selected?)
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.clean.is_none_or(|clean| clean.named(self.court.name()) != self.court)
    }

    pub(crate) fn rename(&mut self, name: &str) {
        self.court = self.court.named(name);
    }

    /// Records that `saved` was written to a file, and renames the draft to match `saved`. Edits made since
    /// the save began are kept.
    pub(crate) fn saved_as(&mut self, saved: Court) {
        self.rename(saved.name());
        self.clean = Some(saved);
        self.has_file = true;
    }

    fn undo_state(&self) -> UndoState {
        (self.court, self.selected)
    }

    /// Restores an undo or redo entry, keeping the court's current name.
    fn restore(&mut self, (court, selected): UndoState) {
        (self.court, self.selected, self.edit_error) = (court.named(self.court.name()), selected, None);
    }

    /// Pushes `before` on the undo stack, unless nothing changed or a piece is still held.
    fn record_undo(&mut self, before: UndoState) {
        if self.before_grab.is_none() && before.0 != self.court {
            self.undo_stack.push(before);
            self.redo_stack.clear();
        }
    }

    /// Applies an edit as one undo step, or rejects it if the result would break a limit.
    pub(crate) fn change(&mut self, change: impl FnOnce(&mut Court)) {
        let (before, mut court) = (self.undo_state(), self.court);
        change(&mut court);
        self.edit_error = court.check().err().map(EditError::Limit);
        if self.edit_error.is_none() {
            self.court = court;
            self.record_undo(before);
        }
    }

    fn change_pieces(&mut self, change: impl FnOnce(&mut Vec<Piece>)) {
        self.change(|court| {
            let mut pieces = Vec::from_iter(court.originals());
            change(&mut pieces);
            *court = Court::new(court.name(), court.twins, court.look, &pieces);
        });
    }

    /// Replaces the selected piece with `wanted`. If that breaks a limit, a binary search finds the closest
    /// valid position and size on the way there, and the piece's other properties stay as they were.
    pub(crate) fn reshape(&mut self, wanted: Piece) {
        let (Some(index), Some(now)) = (self.selected, self.piece()) else { return };
        let between = |fraction: f32| {
            let blend = |from, to| vector(from).lerp(vector(to), fraction).round().as_i16vec2().into();
            Piece { at: blend(now.at, wanted.at), size: blend(now.size, wanted.size), ..now }
        };
        let limit = wanted.check(self.court.twins).err();
        let nearest = match limit {
            None => wanted,
            Some(_) => between((1..12).fold(0.0, |fraction, halving| {
                let further = fraction + 0.5_f32.powi(halving);
                if between(further).check(self.court.twins).is_ok() { further } else { fraction }
            })),
        };
        self.change_pieces(|pieces| pieces[index] = nearest);
        self.edit_error = limit.map(EditError::Limit);
    }

    /// Moves the selected piece. A piece that reaches a limit slides along that limit.
    pub(crate) fn place(&mut self, at: [i16; 2]) {
        if let Some(piece) =
            self.piece().filter(|piece| Piece { at, ..*piece }.check(self.court.twins).is_err())
        {
            self.reshape(Piece { at: [piece.at[0], at[1]], ..piece });
        }
        if let Some(piece) = self.piece() {
            self.reshape(Piece { at, ..piece });
        }
    }

    /// Adds a piece, selects it and picks it up. Returns false if the court is full.
    fn add_and_grab(&mut self, piece: Piece) -> bool {
        let count = self.count();
        if count == MAX_PIECES {
            self.edit_error = Some(EditError::Full);
            return false;
        }
        self.grab();
        self.change_pieces(|pieces| pieces.push(piece));
        self.selected = Some(count);
        true
    }

    /// Adds a default piece of this shape and picks it up. Returns false if the court is full.
    pub(crate) fn add(&mut self, shape: Shape) -> bool {
        let at = NEW_PIECE_POSITIONS[self.count() % NEW_PIECE_POSITIONS.len()];
        let piece = Piece::new(shape, at, shape.info().default_size);
        self.add_and_grab(Piece { angle: shape.info().default_angle, ..piece })
    }

    /// Duplicates the selected piece and picks up the copy, which is offset toward the centre to be visible.
    /// Returns whether a piece was added.
    pub(crate) fn copy(&mut self) -> bool {
        let Some(piece @ Piece { at: [x, y], .. }) = self.piece() else { return false };
        let added = self.add_and_grab(piece);
        if added {
            self.place([x, y + if y > 0 { -75 } else { 75 }]);
        }
        added
    }

    pub(crate) fn delete(&mut self) {
        if let Some(index) = self.selected {
            self.change_pieces(|pieces| _ = pieces.remove(index));
            self.selected = None;
        }
    }

    /// Picks up the selected piece, starting a group of edits that is undone as one step.
    pub(crate) fn grab(&mut self) {
        self.before_grab = Some(self.undo_state());
    }

    pub(crate) fn is_holding(&self) -> bool {
        self.before_grab.is_some()
    }

    /// Ends the group of edits that [`Self::grab`] started, and keeps the edits.
    pub(crate) fn put_down(&mut self) {
        if let Some(before) = self.before_grab.take() {
            self.record_undo(before);
        }
    }

    /// Reverts every edit since [`Self::grab`].
    pub(crate) fn put_back(&mut self) {
        if let Some(before) = self.before_grab.take() {
            self.restore(before);
        }
    }

    /// Returns `[can undo, can redo]`.
    pub(crate) fn history(&self) -> [bool; 2] {
        [!self.undo_stack.is_empty(), !self.redo_stack.is_empty()]
    }

    pub(crate) fn undo(&mut self) {
        if let Some(step) = self.undo_stack.pop() {
            self.redo_stack.push(self.undo_state());
            self.restore(step);
        }
    }

    pub(crate) fn redo(&mut self) {
        if let Some(step) = self.redo_stack.pop() {
            self.undo_stack.push(self.undo_state());
            self.restore(step);
        }
    }
}

//! The court that is being drawn. Every change passes the check that a file does, so it can always be saved.

use bevy::prelude::*;

use crate::game::{Court, Limit, MOST_PIECES, Piece, Shape, vector};

/// Where new pieces appear, in turn.
const FRESH_PLACES: [[i16; 2]; 6] =
    [[-300, 200], [-300, -200], [-150, 0], [-450, 0], [-150, 325], [-150, -325]];

/// Why a change was not made, or not all the way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Refusal {
    Full,
    Limit(Limit),
}

/// What one undo goes back to: the court, and the piece that was chosen.
type Step = (Court, Option<usize>);

#[derive(Resource)]
pub(crate) struct Draft {
    court: Court,
    /// The piece that is being worked on.
    pub(crate) chosen: Option<usize>,
    /// The court as it was begun or last saved, if that is known.
    clean: Option<Court>,
    /// There is a file by its name, which saving goes into.
    pub(crate) has_file: bool,
    past: Vec<Step>,
    future: Vec<Step>,
    /// How things stood when the piece in hand was picked up. All until it is put down is one step.
    before_grab: Option<Step>,
    pub(crate) refusal: Option<Refusal>,
}

impl Draft {
    pub(crate) fn new(court: Court, has_file: bool) -> Self {
        let (past, future) = default();
        Self {
            court,
            chosen: None,
            clean: Some(court),
            has_file,
            past,
            future,
            before_grab: None,
            refusal: None,
        }
    }

    /// One whose changes were never saved.
    pub(super) fn recovered(court: Court, filed: Option<Court>) -> Self {
        Self { clean: filed, ..Self::new(court, filed.is_some()) }
    }

    /// What its file held when it was opened or last saved, if it has one.
    pub(crate) fn filed(&self) -> Option<Court> {
        self.clean.filter(|_| self.has_file).map(|clean| clean.named(self.court.name()))
    }

    pub(crate) fn court(&self) -> Court {
        self.court
    }

    pub(crate) fn count(&self) -> usize {
        self.court.originals().count()
    }

    pub(crate) fn piece(&self) -> Option<Piece> {
        self.court.originals().nth(self.chosen?)
    }

    pub(crate) fn is_unsaved(&self) -> bool {
        self.clean.is_none_or(|clean| clean.named(self.court.name()) != self.court)
    }

    pub(crate) fn rename(&mut self, name: &str) {
        self.court = self.court.named(name);
    }

    /// Notes that `saved` is now in a file, whose name the draft takes. Edits made since the save began stay.
    pub(crate) fn saved_as(&mut self, saved: Court) {
        self.rename(saved.name());
        self.clean = Some(saved);
        self.has_file = true;
    }

    fn step(&self) -> Step {
        (self.court, self.chosen)
    }

    fn go_to(&mut self, (court, chosen): Step) {
        (self.court, self.chosen, self.refusal) = (court.named(self.court.name()), chosen, None);
    }

    fn remember(&mut self, before: Step) {
        if self.before_grab.is_none() && before.0 != self.court {
            self.past.push(before);
            self.future.clear();
        }
    }

    /// Makes the change, unless it goes past a limit.
    pub(crate) fn change(&mut self, change: impl FnOnce(&mut Court)) {
        let (before, mut court) = (self.step(), self.court);
        change(&mut court);
        self.refusal = court.check().err().map(Refusal::Limit);
        if self.refusal.is_none() {
            self.court = court;
            self.remember(before);
        }
    }

    fn change_pieces(&mut self, change: impl FnOnce(&mut Vec<Piece>)) {
        self.change(|court| {
            let mut pieces = Vec::from_iter(court.originals());
            change(&mut pieces);
            *court = Court::new(court.name(), court.twins, court.look, &pieces);
        });
    }

    /// Makes the chosen piece `wanted`, or as near to it as the limits allow.
    pub(crate) fn reshape(&mut self, wanted: Piece) {
        let (Some(index), Some(now)) = (self.chosen, self.piece()) else { return };
        let between = |share: f32| {
            let blend = |from, to| vector(from).lerp(vector(to), share).round().as_i16vec2().into();
            Piece { at: blend(now.at, wanted.at), size: blend(now.size, wanted.size), ..now }
        };
        let limit = wanted.check(self.court.twins).err();
        let nearest = match limit {
            None => wanted,
            Some(_) => between((1..12).fold(0.0, |share, halving| {
                let further = share + 0.5_f32.powi(halving);
                if between(further).check(self.court.twins).is_ok() { further } else { share }
            })),
        };
        self.change_pieces(|pieces| pieces[index] = nearest);
        self.refusal = limit.map(Refusal::Limit);
    }

    /// Moves the chosen piece. At a limit it slides along it.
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

    /// Adds a piece and leaves it in hand. Returns whether there was room.
    fn take_new(&mut self, piece: Piece) -> bool {
        let count = self.count();
        if count == MOST_PIECES {
            self.refusal = Some(Refusal::Full);
            return false;
        }
        self.grab();
        self.change_pieces(|pieces| pieces.push(piece));
        self.chosen = Some(count);
        true
    }

    pub(crate) fn add(&mut self, shape: Shape) -> bool {
        let at = FRESH_PLACES[self.count() % FRESH_PLACES.len()];
        let piece = Piece::new(shape, at, shape.info().default_size);
        self.take_new(Piece { angle: shape.info().default_angle, ..piece })
    }

    /// The copy begins a little nearer to the middle, so that it is seen.
    pub(crate) fn copy(&mut self) -> bool {
        let Some(piece @ Piece { at: [x, y], .. }) = self.piece() else { return false };
        let added = self.take_new(piece);
        if added {
            self.place([x, y + if y > 0 { -75 } else { 75 }]);
        }
        added
    }

    pub(crate) fn delete(&mut self) {
        if let Some(index) = self.chosen {
            self.change_pieces(|pieces| _ = pieces.remove(index));
            self.chosen = None;
        }
    }

    pub(crate) fn grab(&mut self) {
        self.before_grab = Some(self.step());
    }

    pub(crate) fn is_holding(&self) -> bool {
        self.before_grab.is_some()
    }

    pub(crate) fn put_down(&mut self) {
        if let Some(before) = self.before_grab.take() {
            self.remember(before);
        }
    }

    pub(crate) fn put_back(&mut self) {
        if let Some(before) = self.before_grab.take() {
            self.go_to(before);
        }
    }

    /// Whether there is anything to undo, and to redo.
    pub(crate) fn history(&self) -> [bool; 2] {
        [!self.past.is_empty(), !self.future.is_empty()]
    }

    pub(crate) fn undo(&mut self) {
        if let Some(step) = self.past.pop() {
            self.future.push(self.step());
            self.go_to(step);
        }
    }

    pub(crate) fn redo(&mut self) {
        if let Some(step) = self.future.pop() {
            self.past.push(self.step());
            self.go_to(step);
        }
    }
}

//! A room's connections in memory, with a clock that the tests move.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rand::prelude::*;

use crate::online::net::{Event, Line, Order, Place};
use crate::online::{Failure, Seat};

pub(crate) struct Flying {
    due: Duration,
    pub(crate) to: Seat,
    pub(crate) event: Event,
}

pub(crate) struct Air {
    pub(crate) now: Duration,
    pub(crate) tick: Duration,
    /// One way, in ticks.
    pub(crate) delay: RangeInclusive<u32>,
    /// Of datagrams. At 1, messages wait too.
    pub(crate) loss: f64,
    random: SmallRng,
    pub(crate) flying: Vec<Flying>,
    seats: u32,
    pair: [Seat; 2],
}

impl Air {
    /// It arrives after all that was told before it.
    pub(crate) fn tell(&mut self, to: Seat, event: Event) {
        let last = self.flying.iter().filter(|it| it.to == to).map(|it| it.due).max().unwrap_or_default();
        self.flying.push(Flying { due: last.max(self.now + self.tick * *self.delay.end()), to, event });
    }

    pub(crate) fn throw(&mut self, to: Seat, datagram: &[u8]) {
        for chance in [1.0 - self.loss, self.loss * (1.0 - self.loss)] {
            let due = self.now + self.tick * self.random.random_range(self.delay.clone());
            if self.random.random_bool(chance) {
                self.flying.push(Flying { due, to, event: Event::Datagram(datagram.into()) });
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct Wires(Arc<Mutex<Air>>);

impl Wires {
    /// With no delay and no loss.
    pub(crate) fn new(seed: u64) -> Self {
        let (now, tick, flying) = Default::default();
        let (random, pair) = (SmallRng::seed_from_u64(seed), [Seat::HOST; 2]);
        Self(Arc::new(Mutex::new(Air { now, tick, delay: 1..=1, loss: 0.0, random, flying, seats: 0, pair })))
    }

    pub(crate) fn air(&self) -> MutexGuard<'_, Air> {
        self.0.lock().unwrap()
    }

    /// The host's line, and after that a new guest's.
    pub(crate) fn plug(&self) -> Wire {
        let mut air = self.air();
        let seat = Seat(air.seats);
        air.seats += 1;
        if seat == Seat::HOST {
            air.tell(seat, Event::Open(Place::At(vec![([127, 0, 0, 1], 7664).into()])));
        } else {
            air.tell(Seat::HOST, Event::Connected(seat));
            air.tell(seat, Event::Connected(Seat::HOST));
        }
        Wire(self.clone(), seat)
    }
}

pub(crate) struct Wire(Wires, Seat);

impl Line for Wire {
    fn order(&mut self, order: Order) {
        let mut air = self.0.air();
        match (order, air.pair) {
            (Order::Say(to, message), _) => air.tell(to, Event::Said(self.1, message)),
            (Order::Datagram(datagram), [from, to]) if from == self.1 => air.throw(to, &datagram),
            (Order::Datagram(datagram), [to, from]) if from == self.1 => air.throw(to, &datagram),
            (Order::Pair(pair), _) => air.pair = pair,
            (Order::Dismiss(seat, refusal), _) => air.tell(seat, Event::Failed(refusal.into())),
            (Order::Datagram(_) | Order::Recode(_), _) => {}
        }
    }

    fn next_event(&mut self) -> Option<Event> {
        let mut air = self.0.air();
        let index =
            air.flying.iter().position(|it| it.to == self.1 && it.due <= air.now && air.loss < 1.0)?;
        Some(air.flying.remove(index).event)
    }
}

impl Drop for Wire {
    fn drop(&mut self) {
        let Ok(mut air) = self.0.0.lock() else { return };
        match self.1 {
            Seat::HOST => {
                (1..air.seats).for_each(|seat| air.tell(Seat(seat), Event::Failed(Failure::Closed)))
            }
            seat => air.tell(Seat::HOST, Event::Left(seat)),
        }
    }
}

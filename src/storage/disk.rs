//! Keeps file access off the main thread. After start-up, systems use the disk only through [`Disk`] or a
//! [`Saver`].

use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use bevy::window::ExitSystems;

use super::saver::{AnySaver, Saver, lock};
use crate::ui::Notice;

pub(crate) fn plugin(app: &mut App) {
    app.add_plugins(super::host_plugin)
        .init_resource::<Disk>()
        .configure_sets(Last, SaveSystems.after(ExitSystems))
        .add_systems(Last, complete_jobs.after(ExitSystems).before(SaveSystems))
        .add_systems(Last, check_savers.after(SaveSystems));
}

/// The systems in `Last` that hand changes to a [`Saver`]. At exit, they run after `AppExit` is sent and
/// before the savers are flushed.
#[derive(SystemSet, Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct SaveSystems;

type Job = Box<dyn FnOnce() + Send>;
type Completion = Box<dyn FnOnce(&mut World) + Send>;

/// Runs file jobs in the background, and supervises every [`Saver`].
#[derive(Resource, Default)]
pub(crate) struct Disk {
    savers: Vec<Arc<dyn AnySaver + Send + Sync>>,
    /// The thread for [`Disk::run`], which starts with the first job.
    jobs: Option<Arc<Saver<Job>>>,
    /// The callbacks of finished jobs, which wait to run on the main thread.
    completions: Arc<Mutex<Vec<Completion>>>,
}

impl Disk {
    /// Reports the failures of `saver`, flushes it at exit, and keeps it until its changes are written.
    pub(crate) fn watch<T: Send + 'static>(&mut self, saver: &Arc<Saver<T>>) {
        if !self.savers.iter().any(|known| std::ptr::addr_eq(Arc::as_ptr(known), Arc::as_ptr(saver))) {
            self.savers.push(saver.clone());
        }
    }

    /// Runs `job` once on a background thread, after all earlier jobs. When the job has finished, `then` is
    /// called with its result, on the main thread in `Last`.
    pub(crate) fn run<T: Send + 'static>(
        &mut self,
        job: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut World, T) + Send + 'static,
    ) {
        let completions = self.completions.clone();
        let job: Job = Box::new(move || {
            let result = job();
            lock(&completions).push(Box::new(move |world| then(world, result)));
        });
        let jobs = self.jobs.get_or_insert_with(|| {
            Saver::new(|jobs: &mut Vec<Job>| {
                jobs.drain(..).for_each(|job| job());
                Ok(())
            })
        });
        jobs.save(vec![job]);
    }

    /// Waits for all jobs, and for an attempt to write all unsaved changes.
    pub(crate) fn flush(&mut self) {
        self.jobs.iter().for_each(|jobs| jobs.flush());
        self.savers.iter().for_each(|saver| saver.flush());
        self.drop_finished_savers();
    }

    /// Drops the savers that have no other owner and nothing left to write.
    fn drop_finished_savers(&mut self) {
        self.savers.retain(|saver| Arc::strong_count(saver) > 1 || !saver.is_idle());
    }
}

/// Runs the callbacks of finished jobs. At exit, it first waits for the remaining jobs.
fn complete_jobs(world: &mut World) {
    let disk = world.resource::<Disk>();
    if let Some(jobs) = &disk.jobs
        && !world.resource::<Messages<AppExit>>().is_empty()
    {
        jobs.flush();
    }
    let completions = std::mem::take(&mut *lock(&disk.completions));
    for completion in completions {
        completion(world);
    }
}

/// Shows save failures as notices, and flushes all savers at exit.
fn check_savers(
    mut disk: ResMut<Disk>,
    exits: MessageReader<AppExit>,
    notices: Option<ResMut<Messages<Notice>>>,
) {
    if !exits.is_empty() {
        disk.flush();
    }
    // A headless game has no notices. It reports a failure when it finishes or drops the saver.
    if let Some(mut notices) = notices {
        let errors = disk.savers.iter().filter_map(|saver| saver.take_error());
        notices.write_batch(errors.filter_map(super::failure_notice).map(Notice::problem));
    }
    disk.drop_finished_savers();
}

//! Sharing the cores with all else that Cargo is building.

use std::sync::{LazyLock, mpsc};
use std::thread;

use jobserver::Client;

#[expect(unsafe_code, reason = "there is no safe way to take up inherited descriptors")]
// SAFETY: Cargo opens the descriptors that it names before it starts a build script, and the client uses copies.
static JOBSERVER: LazyLock<Option<Client>> = LazyLock::new(|| unsafe { Client::from_env() });

/// A [`crowc::driver::Scheduler`]. The script's own thread has a token already, and each other waits for one.
pub fn with_tokens(others: usize, worker: &(dyn Fn() + Sync)) {
    let (sender, tokens) = mpsc::channel();
    let requests =
        JOBSERVER.clone().map(|client| client.into_helper_thread(move |token| _ = sender.send(token)));
    let Some(Ok(requests)) = requests else { return crowc::driver::on_threads(others, worker) };
    (0..others).for_each(|_| requests.request_token());
    thread::scope(|scope| {
        scope.spawn(move || {
            for token in tokens.into_iter().flatten() {
                scope.spawn(move || {
                    worker();
                    drop(token);
                });
            }
        });
        worker();
        // No work is left to claim, so the tokens that have not come are no longer wanted.
        drop(requests);
    });
}

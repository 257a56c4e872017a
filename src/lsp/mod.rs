//! The language server: the compiler's own front end, and questions put to what it leaves.
//!
//! There is no second parser. An edit inside a body has only that body checked for diagnostics; a question takes a whole
//! analysis. This layer must not know Crow's rules: where it needs one, as for a rename, it changes the text and asks the
//! checker.

mod analysis;
mod client;
mod complete;
mod describe;
mod files;
mod formatting;
mod imported;
mod incremental;
mod lines;
mod navigate;
mod outline;
mod ownership;
mod problems;
mod projects;
mod rename;
mod repair;
mod server;
mod signature;
mod tokens;
mod transport;
mod typed;
mod workspace;

use std::io;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::driver::platform::has_ended;

use self::server::Server;
use self::transport::Incoming;
use crate::driver::CppSettings;

/// After so long a silence, the server looks whether the editor is still there.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// Speaks the protocol on standard input and output until told to exit, or until the editor's process has ended.
/// Returns whether it was shut down first.
pub fn serve(cpp: CppSettings, editor_process: Option<i32>) -> io::Result<bool> {
    let (inbox, mut output) = (read_in_background(), io::BufWriter::new(io::stdout().lock()));
    let mut server = Server::new(cpp, editor_process);
    loop {
        // Diagnostics wait until nothing else does, so a burst of edits is checked once.
        match inbox.recv_timeout(if server.has_work() { Duration::ZERO } else { POLL_INTERVAL }) {
            Ok(Ok(Incoming::Notification { method, .. })) if method == "exit" => break,
            Ok(message) => server.handle(message?),
            Err(RecvTimeoutError::Timeout) if server.has_work() => server.work(),
            Err(RecvTimeoutError::Timeout) if !server.editor_process.is_some_and(has_ended) => {}
            Err(_) => break,
        }
        server.take_outbox().iter().try_for_each(|message| transport::write(&mut output, message))?;
    }
    Ok(server.is_shut_down())
}

fn read_in_background() -> Receiver<io::Result<Incoming>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read(&mut input).transpose())
            .try_for_each(|message| sender.send(message).ok())
    });
    receiver
}

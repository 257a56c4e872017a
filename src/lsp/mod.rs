//! The language server: the compiler's own front end, run again on every edit, and questions put to what it leaves.
//!
//! There is no second parser and nothing incremental, since a whole check takes a few milliseconds. This layer must
//! not know Crow's rules: where it needs one, as for a rename, it changes the text and asks the checker.

mod analysis;
mod complete;
mod describe;
mod files;
mod formatting;
mod lines;
mod navigate;
mod outline;
mod problems;
mod rename;
mod repair;
mod server;
mod signature;
mod tokens;
mod workspace;

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, TryRecvError};

use lsp_server::Message;

use self::server::Server;

/// Speaks the protocol on standard input and output until told to exit. Returns whether it was shut down first.
pub fn serve(import_dirs: Vec<PathBuf>) -> io::Result<bool> {
    let (inbox, mut output) = (read_in_background(), io::stdout().lock());
    let mut server = Server::new(import_dirs);
    loop {
        // Diagnostics wait until nothing else does, so a burst of edits is checked once.
        let next = match server.has_work() {
            true => inbox.try_recv(),
            false => inbox.recv().map_err(TryRecvError::from),
        };
        match next {
            Ok(Ok(Message::Notification(notice))) if notice.method == "exit" => {
                return Ok(server.is_shut_down());
            }
            Ok(Ok(message)) => server.handle(message),
            Ok(Err(error)) if error.kind() == ErrorKind::InvalidData => server.complain(error.to_string()),
            Ok(Err(error)) => return Err(error),
            Err(TryRecvError::Empty) => server.work(),
            Err(TryRecvError::Disconnected) => return Ok(server.is_shut_down()),
        }
        let mut bytes = Vec::new();
        server.take_outbox().into_iter().try_for_each(|message| message.write(&mut bytes))?;
        output.write_all(&bytes)?;
        output.flush()?;
    }
}

/// Unlike `lsp_server::Connection`, this goes on after a message that is not JSON.
fn read_in_background() -> Receiver<io::Result<Message>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| Message::read(&mut input).transpose())
            .try_for_each(|message| sender.send(message).ok())
    });
    receiver
}

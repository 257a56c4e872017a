//! `crowc lsp`

use super::{CppOptions, Failure, Result};
use crate::{driver, lsp, on_large_stack};

/// Run the language server, for an editor to talk to on standard input and output
#[derive(clap::Args)]
pub struct Lsp {
    #[command(flatten)]
    cpp: CppOptions,
    /// Exit when this process has ended
    #[arg(long = "clientProcessId", value_name = "PID", hide = true)]
    editor_process: Option<i32>,
    /// Some editors pass this, and there is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
}

impl Lsp {
    pub fn run(self) -> Result<()> {
        match on_large_stack(&[], || lsp::serve(self.cpp.settings(), self.editor_process))? {
            Ok(true) => Ok(()),
            // The protocol asks for status 1 when the end comes without a `shutdown`.
            Ok(false) => Err(Failure::Reported),
            Err(error) => Err(driver::Error(format!("cannot talk to the editor: {error}")).into()),
        }
    }
}

//! `crowc explain`

use super::{Failure, Result, print};
use crate::diagnostic::Code;

const EXPLANATIONS: &str = include_str!("../../docs/errors.md");

/// Explain an error or warning, with a wrong and a mended example
#[derive(clap::Args)]
#[command(after_help = "Example:\n  crowc explain E0300")]
pub struct Explain {
    /// The code in a message's brackets; the letter and leading zeros may be left out
    code: String,
}

impl Explain {
    pub fn run(&self) -> Result<()> {
        let number = self.code.trim_start_matches(['E', 'e', 'W', 'w']).parse::<u16>();
        let code = Code::ALL.iter().find(|&&code| number == Ok(code as u16));
        let section = code.and_then(|code| {
            EXPLANATIONS.split("\n## ").find(|section| section.starts_with(&code.to_string()))
        });
        let section =
            section.ok_or_else(|| Failure::Usage(format!("no diagnostic has the code `{}`", self.code)))?;
        print(for_terminal(section))
    }
}

/// Indents the examples in place of their fences.
fn for_terminal(section: &str) -> String {
    let (mut text, mut in_example) = (String::new(), false);
    for line in section.lines() {
        if line.starts_with("```") {
            in_example = !in_example;
        } else {
            text.extend([if in_example && !line.is_empty() { "    " } else { "" }, line, "\n"]);
        }
    }
    text
}

//! All that the command says on standard error, in the format that the user chose.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use clap::{ColorChoice, ValueEnum};

use crate::diagnostic::{Format, Messages, printable};
use crate::driver::Event;

const CLEAR_LINE: &str = "\r\x1b[K";

#[derive(clap::Args)]
#[command(next_help_heading = "Messages", next_display_order = 100)]
pub struct Console {
    /// How to show errors and warnings
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    /// When to use colour; `auto` does on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum MessageFormat {
    Human,
    Short,
    Json,
}

impl Console {
    pub fn format(&self) -> Format {
        match self.message_format {
            MessageFormat::Human => Format::Report { colour: self.has_colour() },
            MessageFormat::Short => Format::Short,
            MessageFormat::Json => Format::Json,
        }
    }

    pub fn show_messages(&self, messages: &Messages) {
        write(&messages.to_string());
        if messages.error_count() == Messages::MOST_ERRORS {
            self.say("error", &format!("stopped after {} errors", Messages::MOST_ERRORS));
        } else if self.message_format == MessageFormat::Human && messages.error_count() > 1 {
            write(&format!("{} errors\n", messages.error_count()));
        }
    }

    /// A message that has no position. `severity` is `error` or `warning`.
    pub fn say(&self, severity: &str, message: &str) {
        if self.message_format == MessageFormat::Json {
            let object =
                serde_json::json!({ "severity": severity, "code": null, "message": message, "labels": [] });
            return write(&format!("{object}\n"));
        }
        let colour = if severity == "error" { AnsiColor::Red } else { AnsiColor::Yellow };
        let style = if self.has_colour() { colour.on_default().bold() } else { Style::new() };
        write(&format!("{}{style}{severity}{style:#}: {}\n", self.clear_line(), message.trim_end()));
    }

    /// A phase that ran for several programs is shown once, with its total.
    pub fn show_timings(&self, timings: &[(&'static str, Duration)]) {
        let mut totals: Vec<(&str, Duration)> = Vec::new();
        for &(phase, time) in timings {
            match totals.iter_mut().find(|(known, _)| *known == phase) {
                Some((_, total)) => *total += time,
                None => totals.push((phase, time)),
            }
        }
        for (phase, time) in totals {
            let milliseconds = time.as_secs_f64() * 1e3;
            write(&match self.message_format {
                MessageFormat::Json => {
                    format!("{}\n", serde_json::json!({ "phase": phase, "ms": milliseconds }))
                }
                _ => format!("{phase:<10}{milliseconds:>10.2} ms\n"),
            });
        }
    }

    /// Progress is one line, which is drawn over again and shown only on a terminal.
    pub fn observe(&self, event: Event) {
        match event {
            Event::Compiling { name, number, total } if self.shows_progress() => {
                write(&format!(
                    "{CLEAR_LINE}[{number}/{total}] compiling {}",
                    printable(&name.to_string_lossy())
                ));
            }
            Event::Compiling { .. } => {}
            Event::Warned(text) => self.say("warning", &format!("the C++ compiler says\n{text}")),
        }
    }

    pub fn end_progress(&self) {
        write(self.clear_line());
    }

    fn clear_line(&self) -> &'static str {
        if self.shows_progress() { CLEAR_LINE } else { "" }
    }

    fn shows_progress(&self) -> bool {
        self.message_format == MessageFormat::Human && is_smart_terminal()
    }

    fn has_colour(&self) -> bool {
        match self.color {
            ColorChoice::Auto => {
                is_smart_terminal() && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
            }
            choice => choice == ColorChoice::Always,
        }
    }
}

fn is_smart_terminal() -> bool {
    io::stderr().is_terminal() && env::var_os("TERM").is_none_or(|kind| kind != "dumb")
}

/// If standard error cannot be written to, there is nowhere left to say so.
fn write(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

//! Errors and warnings as data. A pass returns them beside its result; only the driver shows them.

mod code;
mod excerpt;
#[cfg(feature = "cli")]
mod json;
mod messages;
mod plain;
#[cfg(feature = "cli")]
mod report;
mod suggestions;

pub use code::Code;
pub use excerpt::{place, printable};
pub use messages::{Format, Messages};
pub use suggestions::Suggestions;

use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub code: Code,
    pub message: String,
    /// The first is at the cause. Only a diagnostic about a whole file, such as a failed read, has none.
    pub labels: Vec<Label>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    pub span: Span,
    pub text: String,
}

/// An edit that an editor can offer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
}

/// "1 argument", "2 arguments"
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Diagnostic {
    pub fn new(code: Code, message: impl Into<String>) -> Diagnostic {
        Diagnostic { code, message: message.into(), labels: Vec::new(), help: None, fix: None }
    }

    /// Adds a label, unless it would point at something that has no source.
    pub fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        if span != Span::NONE {
            self.labels.push(Label { span, text: text.into() });
        }
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Diagnostic {
        self.help = Some(text.into());
        self
    }

    pub fn fix(mut self, span: Span, replacement: impl Into<String>) -> Diagnostic {
        self.fix = Some(Fix { span, replacement: replacement.into() });
        self
    }

    /// Offers the candidate that is nearest to `written`, the text at `span`, if one is near enough.
    pub fn did_you_mean<'a>(
        self,
        span: Span,
        written: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        let allowed = written.len().div_ceil(3).min(written.len() - 1).min(4);
        let distance = |candidate: &str| match candidate.eq_ignore_ascii_case(written) {
            true => 0,
            false => strsim::osa_distance(written, candidate),
        };
        let nearest = candidates
            .into_iter()
            .filter(|candidate| *candidate != written && candidate.len().abs_diff(written.len()) <= allowed)
            .map(|candidate| (distance(candidate), candidate))
            .min();
        match nearest {
            Some((distance, name)) if distance <= allowed => {
                self.help(format!("did you mean `{name}`?")).fix(span, name)
            }
            _ => self,
        }
    }

    /// Labels the uses of the macros that the cause was expanded from, innermost first. A long chain keeps only
    /// its ends: the mistake is near one, and the code that asked for it at the other.
    pub fn in_macros(self, uses: impl IntoIterator<Item = Span>) -> Diagnostic {
        const AT_EACH_END: usize = 4;
        let mut uses: Vec<Span> = uses.into_iter().collect();
        uses.dedup();
        if uses.len() > 2 * AT_EACH_END {
            uses.drain(AT_EACH_END..uses.len() - AT_EACH_END);
        }
        uses.into_iter().fold(self, |diagnostic, span| diagnostic.label(span, "in this use of a macro"))
    }

    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }

    pub fn is_error(&self) -> bool {
        !self.code.is_warning()
    }

    fn severity(&self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

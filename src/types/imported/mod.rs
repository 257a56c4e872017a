//! What a program has from C and C++ headers.
//!
//! The checker runs in rounds. A question that has no answer yet is noted, and the checker goes on with a guess. Between
//! rounds all open questions go to clang at once. Only the last round, which has none, counts.

mod class;
mod headers;
mod question;
mod spelling;

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

pub use self::class::{Ability, Class, ClassKind};
pub use self::headers::{Headers, Include, Origins, PartialMacro, Survey, standard_includes};
pub use self::question::*;
use super::Instance;
use crate::parallel::lock;
use crate::source::{Interner, Span};

/// What the rounds so far have learnt.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    pub headers: Headers,
    pub answers: FxHashMap<Question, Answer>,
    /// What the code at each place gave when it was asked about with guesses for its operands.
    pub hints: FxHashMap<(Span, String), Outcome>,
    /// False if the headers could not be read, which has been reported.
    pub is_readable: bool,
}

#[derive(Debug, Default)]
pub struct Imports {
    pub known: Arc<Knowledge>,
    open: Mutex<Open>,
    classes: Interner<String, Class>,
    pub origins: Mutex<Origins>,
    /// For an editor.
    pub mentions: Mutex<Vec<Mention>>,
}

/// A name in the source that is looked up in the headers.
#[derive(Clone, Debug)]
pub struct Mention {
    pub span: Span,
    pub module: u32,
    pub owner: Owner,
}

#[derive(Clone, Debug)]
pub enum Owner {
    /// A namespace, a class or an enum. It is empty for the global namespace.
    Path(String),
    /// The spelling of the type of a value.
    Value(String),
}

#[derive(Debug, Default)]
struct Open {
    /// Each comes after those whose results it mentions, with the places that ask it.
    questions: Vec<(Question, Vec<Span>)>,
    positions: FxHashMap<Question, usize>,
}

/// A C++ expression over Crow's values. Each becomes a small C++ function, for whichever back end.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CppUse {
    pub module: u32,
    /// A word for the name of that function.
    pub hint: String,
    /// `$0`, `$1` and so on stand for the operands.
    pub code: String,
    pub prelude: String,
    pub forms: Vec<Form>,
    pub gives: Gives,
    /// The operands are evaluated from the last, as those of an assignment are.
    pub is_reversed: bool,
    /// It may reach a string that an earlier use has been lent.
    pub follows_texts: bool,
    /// It names a variable that threads share, which is then changed.
    pub changes_global: bool,
    /// It names such a variable that is a pointer.
    pub is_global_pointer: bool,
}

/// One way for an operand to go to C++.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Form {
    /// With `&` for an lvalue.
    pub ty: String,
    /// Makes that from `#`, which is the operand if it is a scalar, and otherwise its address.
    pub value: String,
    pub role: Role,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Read,
    /// As `Read`, but C++ sees the place as another type than Crow does.
    Punned,
    /// C++ gets an object of its own, to move from.
    Consumed,
    /// The form's value stands in for the place, which gets it back afterwards.
    WrittenBack,
    /// A lent list, whose elements C++ may change.
    Elements,
    /// A `str` with a NUL after it.
    Terminated,
    /// C++ keeps the value and calls it. `#_0` is then the hook that copies it, `#_1` the one that drops it, and
    /// each further pair calls it and drops the result.
    Callable,
    /// Likewise, with a pair for each of these methods.
    Implementation(Vec<Instance>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gives {
    Nothing,
    Value,
    /// Of the place that the code names.
    Address,
}

impl Imports {
    pub fn new(known: Arc<Knowledge>) -> Imports {
        Imports { known, ..Imports::default() }
    }

    /// The answer, or else the question is noted for the next round.
    pub fn ask(&self, question: &Question, site: Span) -> Option<&Answer> {
        let answer = self.known.answers.get(question);
        if answer.is_none() && self.known.is_readable {
            let Open { questions, positions } = &mut *lock(&self.open);
            let position = *positions.entry(question.clone()).or_insert_with(|| {
                questions.push((question.clone(), Vec::new()));
                questions.len() - 1
            });
            questions[position].1.push(site);
        }
        answer
    }

    pub fn has_open_questions(&self) -> bool {
        !lock(&self.open).questions.is_empty()
    }

    pub fn take_open_questions(&self) -> Vec<(Question, Vec<Span>)> {
        std::mem::take(&mut *lock(&self.open)).questions
    }
}

impl Form {
    pub const TEXT_VIEW: &str = "::std::string_view";

    pub fn new(ty: impl Into<String>, value: impl Into<String>) -> Form {
        Form { ty: ty.into(), value: value.into(), role: Role::Read }
    }

    /// The C++ object at the operand's address, as an lvalue or to be moved from.
    pub fn object(spelling: &str, reference: &str) -> Form {
        Form::new(
            format!("{spelling}{reference}"),
            format!("static_cast<{spelling}{reference}>(*static_cast<{spelling}*>(#))"),
        )
    }

    pub fn is_text_view(&self) -> bool {
        self.ty == Form::TEXT_VIEW
    }

    pub fn with_role(self, role: Role) -> Form {
        Form { role, ..self }
    }
}

impl CppUse {
    pub fn new(module: u32, hint: &str, code: impl Into<String>, forms: Vec<Form>, gives: Gives) -> CppUse {
        CppUse {
            module,
            hint: hint.to_owned(),
            code: code.into(),
            prelude: String::new(),
            forms,
            gives,
            is_reversed: false,
            follows_texts: false,
            changes_global: false,
            is_global_pointer: false,
        }
    }
}

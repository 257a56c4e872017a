//! What the checker asks about the imported headers, and what clang answers. crowc does not model C++: it needs only
//! the type of each use, and writes the use out as it stands.

use std::hash::Hash;

#[cfg(feature = "headers")]
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use crate::types::IntType;

/// What is kept in the cache.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "headers", derive(Serialize, Deserialize))]
        $item
    )*};
}

stored! {
    /// A `module` is the index of the one whose macros apply.
    pub enum Question {
        /// What a path such as `std::vector<int>::iterator` names.
        Name { module: u32, path: String },
        /// The layout of the type that has this spelling.
        Class(String),
        /// The virtual functions of that type.
        Virtuals(String),
        /// The fields of that type.
        Fields(String),
        Use(Expression),
    }

    pub struct Expression {
        pub module: u32,
        /// `$0`, `$1` and so on stand for the operands.
        pub code: String,
        /// Declarations that the code needs.
        pub prelude: String,
        /// For each operand, the types that it may go as, best first.
        pub forms: Vec<Vec<String>>,
    }

    pub enum Answer {
        Name(Box<Entity>),
        /// There is none if the spelling does not name the type.
        Class(Option<ClassFacts>),
        Virtuals(Vec<Virtual>),
        Fields(Vec<Field>),
        Use(Result<Outcome, Refusal>),
    }

    pub struct Entity {
        pub is_macro: bool,
        pub is_namespace: bool,
        pub ty: Result<CppType, Refusal>,
        /// The struct of this name, which a function may hide.
        pub tag: Option<CppType>,
        pub value: Result<Outcome, Refusal>,
        pub constant: Option<Constant>,
        /// It is all or part of a variable that threads share, and not one that is made for that.
        pub may_race: bool,
    }

    #[derive(Copy)]
    pub enum Constant {
        /// Its low 64 bits.
        Int(u64),
        Float(u64),
    }

    #[derive(Copy)]
    pub struct ClassFacts {
        /// Of the type that the spelling names, which may be another of that name.
        pub id: u64,
        /// It is 0 for an incomplete type.
        pub size: u64,
        pub align: u64,
        /// It is copied by copying its bytes, and has nothing to destroy.
        pub is_trivial: bool,
        /// It may have a pointer or a reference in it.
        pub holds_address: bool,
    }

    pub struct Virtual {
        pub name: String,
        pub params: Vec<String>,
        pub result: String,
        /// Such as `const noexcept`.
        pub qualifiers: String,
        pub is_pure: bool,
    }

    pub struct Field {
        pub name: String,
        pub ty: CppType,
        pub is_reference: bool,
        /// It cannot be assigned: it is or holds a reference, or something `const`.
        pub is_fixed: bool,
    }

    pub struct Outcome {
        pub ty: CppType,
        pub is_lvalue: bool,
        pub is_const: bool,
        pub is_bit_field: bool,
        /// What became of each operand.
        pub fates: Vec<Fate>,
        /// Each comes after those inside it.
        pub temporaries: Vec<Temporary>,
        /// The default arguments of its call, if they make a temporary.
        pub defaults: Option<Defaults>,
        /// It calls a function outside the standard library, of which nobody knows what it keeps.
        pub calls_unknown: bool,
    }

    pub enum Defaults {
        /// What can stand before the call's last parenthesis, with the temporaries in that.
        Written(String, Vec<Temporary>),
        Unwritable,
    }

    /// What C++ makes of an argument, for a parameter that only refers to it.
    pub struct Temporary {
        /// Of the argument in the code.
        pub start: usize,
        /// It is known only in a default argument.
        pub length: Option<usize>,
        pub spelling: String,
        pub size: u64,
        pub align: u64,
        pub kind: TemporaryKind,
    }

    pub enum TemporaryKind {
        Scalar,
        Class,
        Array,
        /// The array behind this `std::initializer_list`, from which the same braces may then make a `class`.
        Elements { list: String, class: Option<String> },
    }

    #[derive(Default)]
    pub struct Fate {
        /// The position of the form that was chosen.
        pub form: usize,
        /// What it is converted to, if it is the argument of a call.
        pub converted: Option<CppType>,
        /// It is only read.
        pub is_const: bool,
        /// Its parameter takes any type: a template's, or `...`.
        pub is_deduced: bool,
        pub is_variadic: bool,
        /// Its parameter is a reference, which the result may keep.
        pub is_referred_to: bool,
    }

    /// An error of clang's, in short.
    pub struct Refusal {
        pub message: String,
        pub notes: Vec<String>,
        /// The use resolves, but a template that it instantiates does not compile.
        pub is_in_template: bool,
        pub reach: Reach,
    }

    /// How far clang got with the arguments.
    #[derive(Copy, Default, PartialOrd)]
    pub struct Reach {
        /// Of the error in its line.
        pub column: u32,
        /// The number of the last one that a candidate failed on, or 0.
        pub argument: u32,
    }

    /// Without `const`, at any level.
    pub enum CppType {
        Void,
        Bool,
        Char,
        /// Crow's integer of that size and sign is this very type only if it `is_usual`: `long long` is not.
        Int { bytes: u8, is_signed: bool, is_usual: bool },
        Float,
        Double,
        Pointer(Box<CppType>),
        Array(Box<CppType>, u64),
        Named(Box<Named>),
    }

    /// A class, an enum, or anything else that stays a C++ value.
    pub struct Named {
        /// As clang prints it, which may not be a way to spell it.
        pub name: String,
        /// Tells apart two that print alike, as the lambdas in two instances of a template do.
        pub id: u64,
        pub shape: Shape,
    }

    pub enum Shape {
        Other,
        Enum { tag: CppType, is_scoped: bool },
        /// `std::string` or `std::string_view`.
        Text,
        Optional(CppType),
        Tuple(Vec<CppType>),
        /// `std::vector`, `std::array` or `std::span`.
        Sequence,
        /// `std::unique_ptr` or `std::shared_ptr`.
        Owner(CppType),
        FunctionPointer,
        /// `std::function`. A view is a reference or a `std::string_view`.
        Function { gives_view: bool },
    }
}

/// Starts the name of a type that stands for the result of an open question.
pub const GUESS: &str = "crow_guess_";

impl Question {
    /// Whether it mentions the result of an open question. The answer is then only a hint at what to ask next.
    pub fn is_speculative(&self) -> bool {
        match self {
            Question::Name { path: text, .. }
            | Question::Class(text)
            | Question::Virtuals(text)
            | Question::Fields(text) => is_guess(text),
            Question::Use(expression) => expression.is_speculative(),
        }
    }

    /// The C++ namespace in which it is asked.
    pub fn namespace(&self) -> String {
        format!("{GUESS}{:016x}", stable_hash(self))
    }
}

impl Expression {
    pub fn is_speculative(&self) -> bool {
        self.forms.iter().flatten().chain([&self.code]).any(|text| is_guess(text))
    }
}

pub fn is_guess(spelling: &str) -> bool {
    spelling.contains(GUESS)
}

impl Refusal {
    pub fn is_unknown_name(&self) -> bool {
        ["no member named", "use of undeclared identifier"]
            .iter()
            .any(|start| self.message.starts_with(start))
    }
}

impl CppType {
    pub fn shape(&self) -> &Shape {
        if let CppType::Named(named) = self { &named.shape } else { &Shape::Other }
    }

    pub fn as_int(&self) -> Option<IntType> {
        let &CppType::Int { bytes, is_signed, .. } = self else { return None };
        IntType::ALL
            .into_iter()
            .find(|int| int.bits() == 8 * u32::from(bytes) && int.is_signed() == is_signed)
    }
}

/// Replaces each `$n` in `code`.
pub fn fill_operands(code: &str, operand: impl Fn(usize) -> String) -> String {
    let mut pieces = code.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
        text += &piece[..piece.len() - rest.len()].parse().map_or_else(|_| "$".to_owned(), &operand);
        text += rest;
    }
    text
}

/// A string literal, in which nothing looks like an operand or a bracket.
pub fn string_literal(bytes: &[u8]) -> String {
    let escaped = |&byte: &u8| match byte.is_ascii_alphanumeric() || b" <>:,_*".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(bytes.iter().map(escaped)))
}

pub fn stable_hash(value: impl Hash) -> u64 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest()
}

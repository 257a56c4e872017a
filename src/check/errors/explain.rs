//! The diagnostics that look at types and symbols to find the best advice.

use crate::check::Checker;
use crate::check::code::Operand;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Few, Span};
use crate::symbols::SymbolId;
use crate::syntax::ast::IdentId;
use crate::syntax::operator::{BinaryOp, Operator};
use crate::types::{Bound, SymbolKind, Type, TypeId, Unmet};

/// What other languages call the library's methods.
const FOREIGN_METHODS: &[(&str, &str)] = &[
    ("length", "len"),
    ("size", "len"),
    ("append", "push"),
    ("push_back", "push"),
    ("add", "push"),
    ("add", "insert"),
    ("empty", "is_empty"),
    ("contains_key", "contains"),
    ("includes", "contains"),
    ("index_of", "find"),
    ("strip", "trim"),
    ("expect", "unwrap"),
];

pub const BY_LINES: &str = "read it with `loop case .Some(line) = file.read_line()? { … }`";
const TAKE_OUT: &str = "take the value out with `match`, `?`, `.unwrap_or(…)` or `.unwrap()`";

impl Checker<'_> {
    /// Whether `ty` is an `Option` or a `Result`.
    fn is_wrapper(&self, ty: TypeId) -> bool {
        self.wrapper_of(ty).is_some()
    }

    pub(in crate::check) fn mismatch(&self, found: Operand, wanted: TypeId) -> Diagnostic {
        let (span, shown, described) = (found.span, self.show(wanted), self.describe(found));
        let lent = if self.is_loan(found) { format!("`&{}`", self.show(found.ty)) } else { described };
        let diagnostic = Diagnostic::new(Code::MismatchedTypes, format!("expected `{shown}`, found {lent}"))
            .label(span, format!("this is {lent}"));
        let before = Span::new(span.start, span.start);
        let wraps = |outer: TypeId, inner: TypeId| {
            self.wrapper_of(outer).is_some_and(|(_, args)| {
                args[0] == inner || inner == Type::UNKNOWN && self.model.is_number(args[0])
            })
        };
        match (self.kind_of(found.ty), self.kind_of(wanted)) {
            _ if lent == format!("`{shown}`") => {
                diagnostic.help("these are two different types of the same name")
            }
            (_, Type::Place(target)) if self.is_loan(found) => diagnostic.help(format!(
                "a place is lent as exactly its own type, which must be `{}`",
                self.show(target)
            )),
            (_, Type::Place(_)) => {
                diagnostic.help("the function may change this argument, so lend it with `&`").fix(before, "&")
            }
            (Type::Void, _) => diagnostic.help("this gives no value"),
            (Type::Str, Type::Char) => diagnostic
                .help("a `char` is written in single quotes, as in 'a'; `+=` adds one string to another"),
            (Type::Char, Type::Str) => diagnostic
                .help("a string is written in double quotes; `format(\"{}\", c)` makes one of a `char`"),
            (Type::Str, Type::Pointer(_)) => {
                diagnostic.help("a `str` becomes a `cstr` only as an argument, for the length of the call")
            }
            (Type::Int(_) | Type::Pointer(_), Type::Bool) => {
                diagnostic.help("compare it, as in `value != 0`")
            }
            (Type::Int(_) | Type::Float(_) | Type::Bool | Type::Unknown, Type::Str) => {
                diagnostic.help("`format(\"{}\", value)` gives the text of a value")
            }
            (Type::Int(_) | Type::Char | Type::Bool, Type::Int(_) | Type::Char)
            | (Type::Int(_) | Type::Float(_) | Type::Unknown, Type::Int(_) | Type::Float(_))
            | (Type::Pointer(_), Type::Pointer(_)) => {
                diagnostic.help(format!("convert it with `as {shown}`"))
            }
            (Type::Tuple(own), Type::Tuple(others))
                if self.model.types.list(own).len() == self.model.types.list(others).len() =>
            {
                diagnostic.help("a tuple does not convert as a whole, but each part of `(t.0, t.1)` does")
            }
            _ if wraps(wanted, found.ty) => {
                let variant = if self.model.args_of(wanted, self.model.library.option).is_some() {
                    "Some"
                } else {
                    "Ok"
                };
                diagnostic
                    .help(format!("wrap it: `.{variant}(…)`"))
                    .fix(span, format!(".{variant}({})", self.parsed.sources.text(span)))
            }
            (_, Type::Bool) if self.is_wrapper(found.ty) => {
                diagnostic.help("test it with `if case`, or with a method such as `is_some()` or `is_ok()`")
            }
            _ if wraps(found.ty, wanted) || self.is_wrapper(found.ty) && self.model.is_number(wanted) => {
                diagnostic.help(TAKE_OUT)
            }
            _ => diagnostic,
        }
    }

    pub(in crate::check) fn bad_operands(
        &self,
        op: BinaryOp,
        left: Operand,
        right: Operand,
        span: Span,
    ) -> Diagnostic {
        let (a, b) = (self.describe(left), self.describe(right));
        let operands = if a == b { a.clone() } else { format!("{a} and {b}") };
        let diagnostic =
            Diagnostic::new(Code::BadOperands, format!("cannot apply `{}` to {operands}", op.spelling()));
        let diagnostic = match right.span == span {
            true => diagnostic.label(span, format!("this is {a}")),
            false => {
                diagnostic.label(left.span, format!("this is {a}")).label(right.span, format!("this is {b}"))
            }
        };
        match self.operand_advice(op, left, right) {
            Some(advice) => diagnostic.help(advice),
            None => diagnostic,
        }
    }

    fn operand_advice(&self, op: BinaryOp, left: Operand, right: Operand) -> Option<String> {
        let is_number = |operand: Operand| operand.is_untyped() || self.model.is_number(operand.ty);
        let either = |ty| left.ty == ty || right.ty == ty;
        let bound = Bound::for_comparison(op);
        let may_define = |operand: Operand| {
            let is_users = |owner: SymbolId| !self.parsed.modules[self.model.symbols[owner].module].built_in;
            matches!(self.kind_of(operand.ty), Type::Struct(owner, _) | Type::Enum(owner, _) if is_users(owner))
                && !op.is_comparison()
                && Operator::Binary(op).word().is_some()
        };
        let is_tuple = |operand: Operand| matches!(self.kind_of(operand.ty), Type::Tuple(_));
        Some(match self.meet(left, right) {
            _ if is_tuple(left) != is_tuple(right) && either(Type::ISIZE) => {
                "`loop i, item in` counts the rounds; `loop (a, b) in` takes each tuple apart".to_owned()
            }
            _ if may_define(left) => {
                let (own, operand) = (self.show(left.ty), self.show(self.default_type(right)));
                format!("a type may define it: `func ({own}) {}(other: {operand}) -> {own}`", op.spelling())
            }
            _ if may_define(right) => {
                "the left operand picks the method, so put the struct or enum first".to_owned()
            }
            Some(ty) if op.is_comparison() => {
                self.why_unmet(ty, bound, self.model.satisfies(ty, bound).err()?)
            }
            Some(ty) if matches!(self.kind_of(ty), Type::Param(..)) && !self.model.is_number(ty) => {
                self.why_unmet(ty, Bound::Number, Unmet::Part(ty))
            }
            Some(_) if op.is_wrapping() && left.is_integer() => {
                "a wrapping operator needs operands of one type; convert one with `as`".to_owned()
            }
            Some(_) if is_number(left) => format!("`{}` needs integers", op.spelling()),
            None if left.is_integer() && right.is_integer() => {
                "no type holds all values of both; convert one with `as`".to_owned()
            }
            None if is_number(left) && is_number(right) => "convert one of them with `as`".to_owned(),
            None if self.is_wrapper(left.ty) != self.is_wrapper(right.ty) => TAKE_OUT.to_owned(),
            _ if either(Type::STR) && op == BinaryOp::Add => {
                "`+` adds a string or a `char` to the end of a string; for anything else use `format(…)`"
                    .to_owned()
            }
            _ if either(Type::STR) && either(Type::CHAR) => {
                "a `char` is written in single quotes, as in 'a'".to_owned()
            }
            _ if either(Type::CHAR) => "a `char` is not a number; convert it with `as int`".to_owned(),
            Some(ty) if ty == Type::BOOL => "`bool` has `&&`, `||`, `!` and `!=`".to_owned(),
            _ => return None,
        })
    }

    /// `param` is the type parameter that has the bound; without one, a value is being converted to a proto.
    pub(in crate::check) fn unmet_bound(
        &self,
        ty: TypeId,
        bound: Bound,
        unmet: Unmet,
        span: Span,
        param: Option<SymbolId>,
    ) -> Diagnostic {
        let (shown, bound_name) = (self.show(ty), self.model.show_bound(bound, &self.parsed.names));
        let label = param.map_or(format!("this is `{shown}`"), |param| {
            format!("`{}` is `{shown}` here", self.name_of(param))
        });
        let mut diagnostic =
            Diagnostic::new(Code::UnmetBound, format!("`{shown}` does not satisfy `{bound_name}`"))
                .label(span, label);
        if let Some(param) = param {
            diagnostic = diagnostic.label(
                self.declared_at(param),
                format!("`{}` must satisfy `{bound_name}`", self.name_of(param)),
            );
        }
        if let Unmet::Lacks { requirement } | Unmet::Differs { requirement, .. } = unmet {
            diagnostic = diagnostic.label(self.declared_at(requirement), "the proto requires this method");
        }
        if let Unmet::Differs { method, .. } = unmet {
            diagnostic = diagnostic.label(
                self.declared_at(method),
                format!("but this one is `{}`", self.show(self.model.symbols[method].ty)),
            );
        }
        diagnostic.help(self.why_unmet(ty, bound, unmet))
    }

    fn why_unmet(&self, ty: TypeId, bound: Bound, unmet: Unmet) -> String {
        let bound_name = self.model.show_bound(bound, &self.parsed.names);
        let culprit = if let Unmet::Part(part) = unmet { part } else { ty };
        let shown = self.show(culprit);
        match unmet {
            _ if matches!(self.kind_of(culprit), Type::Param(..)) => {
                format!("give the type parameter that bound: `{shown}: {bound_name}`")
            }
            Unmet::Lacks { requirement }
                if self.name_of(requirement) == "<" && self.model.may_compare(ty, Bound::Ord) =>
            {
                format!("a proto's `<` asks for `Ord`, so `{shown}` needs an `==` too")
            }
            Unmet::Lacks { requirement } | Unmet::Differs { requirement, .. } => {
                let args = if let Bound::Proto(proto) = bound {
                    self.model.requirement_args(proto, ty)
                } else {
                    Few::new()
                };
                let wanted = self.model.types.substitute(self.model.symbols[requirement].ty, &args);
                format!(
                    "`{shown}` needs a method `{}` of type `{}`",
                    self.name_of(requirement),
                    self.show(wanted)
                )
            }
            Unmet::Unhashed(part) => format!(
                "`{}` has its own `==`, so it needs a method `hash() -> u64` that agrees with that; `hash_of(x)` helps to write one",
                self.show(part)
            ),
            Unmet::Part(_) => {
                let lack = match bound {
                    Bound::Eq => "has no `==`",
                    Bound::Ord => "has no order",
                    Bound::Hash => "cannot be hashed",
                    _ => "is not a number",
                };
                if culprit == ty {
                    format!("`{shown}` {lack}")
                } else {
                    format!("it holds `{shown}`, which {lack}")
                }
            }
        }
    }

    pub(in crate::check) fn why_zeroless(&self, ty: TypeId, part: TypeId) -> String {
        let reason = match self.kind_of(part) {
            _ if self.model.is_marked(part) => "a resource has none; an `Option` of one starts as `.None`",
            Type::Enum(..) => "an enum has one only if its first variant carries nothing",
            Type::Param(..) => "a type parameter may stand for a type without one",
            _ => "function values and protos have none",
        };
        if part == ty { reason.to_owned() } else { format!("it holds `{}`, and {reason}", self.show(part)) }
    }

    pub(in crate::check) fn wrong_kind(&self, symbol: SymbolId, span: Span, wanted: &str) -> Diagnostic {
        let (kind, name) = (self.symbol_kind(symbol), self.name_of(symbol));
        let diagnostic = Diagnostic::new(
            Code::WrongKindOfName,
            format!("expected {wanted}, found the {} `{name}`", kind.noun()),
        )
        .label(span, format!("not {wanted}"))
        .label(self.declared_at(symbol), "declared here");
        match kind {
            SymbolKind::Macro => diagnostic
                .help(format!("a macro is used as `{name}!(…)`"))
                .fix(Span::new(span.end, span.end), "!"),
            SymbolKind::Import => diagnostic.help(format!("name one of its items: `{name}.item`")),
            SymbolKind::BuiltInBound => {
                diagnostic.help(format!("it is a bound for a type parameter, as in `[T: {name}]`"))
            }
            _ => diagnostic,
        }
    }

    fn names_a_part(&self, of_enum: SymbolId, name: IdentId) -> bool {
        let mut variants = self.tree().members_of(of_enum).into_iter();
        variants.any(|variant| self.tree().lookup_member(variant, self.ast[name].name).is_some())
    }

    /// `of_type` tells `Type.name` from `value.name`.
    pub(in crate::check) fn no_such_member(&self, ty: TypeId, name: IdentId, of_type: bool) -> Diagnostic {
        let (written, span, tree) = (self.spelling(name), self.ast[name].span, self.tree());
        let what = match self.kind_of(ty) {
            Type::Enum(..) if of_type => "variant",
            _ if of_type => "item",
            _ => "field or method",
        };
        let diagnostic =
            Diagnostic::new(Code::UnknownMember, format!("`{}` has no {what} `{written}`", self.show(ty)))
                .label(span, "not found");
        let sources = &self.parsed.sources;
        let before = sources.text(Span::new(sources[sources.file_at(span.start)].start, span.start));
        let starts_line =
            before.strip_suffix('.').is_some_and(|text| text.trim_end_matches([' ', '\t']).ends_with('\n'));
        if starts_line && written.starts_with(char::is_uppercase) {
            return diagnostic.help(format!(
                "a line that begins with `.` continues the one before: write the enum's name, as in `Type.{written}`, or end that line with `;`"
            ));
        }
        let member = self.model.owner(ty).and_then(|owner| tree.lookup_member(owner, self.ast[name].name));
        if !of_type && member.is_some_and(|member| self.model.symbols[member].kind == SymbolKind::Function) {
            return diagnostic
                .help(format!("this function has no `self`: call it as `{}.{written}(…)`", self.show(ty)));
        }
        let owners: Vec<SymbolId> = match self.kind_of(ty) {
            Type::Param(param, _) => {
                self.model.protos_of(param).filter_map(|proto| self.model.owner(proto)).collect()
            }
            _ => self.model.owner(ty).into_iter().collect(),
        };
        let scopes = owners.iter().filter_map(|&owner| tree[owner].members);
        let members = self.shared.suggestions.afford(scopes.map(|scope| tree.symbols_in(scope)));
        let members = members.filter(|&member| {
            matches!(self.model.symbols[member].kind, SymbolKind::Variant | SymbolKind::Function) == of_type
        });
        let visible = members.filter(|&member| {
            self.model.symbols[member].exported || self.model.symbols[member].module == self.written_in()
        });
        let names: Vec<&str> = visible.map(|member| self.name_of(member)).collect();
        if let Some((_, own)) =
            FOREIGN_METHODS.iter().find(|(foreign, own)| *foreign == written && names.contains(own))
        {
            return diagnostic.help(format!("did you mean `{own}`?")).fix(span, *own);
        }
        let diagnostic = match self.kind_of(ty) {
            Type::Array(..) if names.contains(&written) && !["flatten", "join"].contains(&written) => {
                return diagnostic.help("only a list has this method: an array keeps its length");
            }
            Type::List(_) | Type::Array(..) if names.contains(&written) => {
                let owner = if written == "flatten" { "a list of lists" } else { "a `[str]`" };
                return diagnostic.help(format!("only {owner} has this method"));
            }
            Type::List(_) | Type::Array(..) | Type::Str if ["iter", "enumerate", "chars"].contains(&written) => {
                return diagnostic.help("a loop takes it as it is: `loop x in xs`, or `loop i, x in xs` to count");
            }
            Type::Struct(owner, _) if of_type && self.parsed.modules[self.model.symbols[owner].module].built_in => {
                let module = &self.parsed.names[self.parsed.modules[self.model.symbols[owner].module].name];
                diagnostic.help(match self.model.zeroless_part(ty) {
                    Some(_) => format!("a function of the module `{module}` makes one"),
                    None => format!("`var name: {}` gives its zero value, which for a container is empty", self.show(ty)),
                })
            }
            Type::Struct(..) if of_type => {
                let owner = self.model.owner(ty).map_or("Type", |owner| self.name_of(owner));
                diagnostic.help(format!("a function of a type is declared as `func {owner}.{written}(…)`; a literal, `{owner}{{…}}`, needs none"))
            }
            _ if written == "lines" && names.contains(&"read_line") => diagnostic.help(BY_LINES),
            Type::Tuple(_) => diagnostic.help("the parts of a tuple are `.0`, `.1` and so on"),
            Type::Int(_) | Type::Float(_) if !of_type && !written.starts_with("to_") => diagnostic
                .help("numbers have no methods: there are `abs(x)`, `min(a, b)`, `max(a, b)` and `std/math`"),
            Type::Param(..) => {
                diagnostic.help("a type parameter has only the methods of the protos that bound it")
            }
            Type::Enum(..) if self.is_wrapper(ty) && !of_type => {
                diagnostic.help("to reach the value inside, use `match`, `?` or `.unwrap()`")
            }
            Type::Enum(owner, _) if !of_type && self.names_a_part(owner, name) => diagnostic.help(format!(
                "only a pattern reaches what a variant carries, as in `if case .Variant({written}: x) = value`"
            )),
            _ if !of_type && ["clone", "copy"].contains(&written) => diagnostic.help(
                "a value is copied by giving it another name, as in `let copy = value`; a resource cannot be copied",
            ),
            _ if ["to_str", "to_string"].contains(&written) => {
                diagnostic.help("`format(\"{}\", value)` gives the text of any value")
            }
            _ => diagnostic,
        };
        diagnostic.did_you_mean(span, written, names)
    }
}

//! Places, calls and the making of values.
//!
//! `expression` writes C++ whose type is exactly the node's. `value` is for where a destination of that type is
//! initialised, so it can leave out what C++ then does by itself: a copy, a widening, the type of a literal.

use super::emitter::Emitter;
use crate::mir::{Check, Expr, ExprId, ExprKind, FunctionId, Passing, Ty, TypeDef, TypeKind};
use crate::types::Linkage;

/// How tightly the place for an expression binds. An operator that is looser gets parentheses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Any,
    Or,
    And,
    Bitwise,
    Comparison,
    Shift,
    Sum,
    Product,
    Unary,
    Postfix,
}

impl<'p> Emitter<'p> {
    pub fn value(&mut self, id: ExprId) {
        match self.body[id].kind {
            ExprKind::Copy(place) => self.expression(place, Precedence::Any),
            ExprKind::Convert(inner, _) if self.is_widening(inner, self.body[id].ty) => {
                self.expression(inner, Precedence::Any);
            }
            _ => self.operand(id, Precedence::Any),
        }
    }

    pub fn argument(&mut self, id: ExprId, passing: Passing) {
        if passing == Passing::Value { self.value(id) } else { self.operand(id, Precedence::Any) }
    }

    /// Where something else fixes the type, so that a literal needs none.
    #[inline]
    pub fn operand(&mut self, id: ExprId, context: Precedence) {
        if self.is_literal(id) { self.untyped_literal(id, context) } else { self.expression(id, context) }
    }

    pub fn enclosed(&mut self, id: ExprId) {
        self.put("(");
        self.expression(id, Precedence::Any);
        self.put(")");
    }

    #[inline]
    pub fn expression(&mut self, id: ExprId, context: Precedence) {
        let node = &self.body[id];
        match node.kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Binary { op, check, left, right } => {
                self.binary(op, check, [left, right], node, context)
            }
            ExprKind::Call { .. } | ExprKind::CallCode { .. } | ExprKind::Storage(..)
                if self.is_void(node.ty) =>
            {
                self.put("(");
                self.bare(id, Precedence::Any);
                self.put(", ");
                self.ty(node.ty);
                self.put("{})");
            }
            _ => self.bare(id, context),
        }
    }

    /// As `expression`, but a call without a result gives no value.
    pub fn bare(&mut self, id: ExprId, context: Precedence) {
        let node = &self.body[id];
        match node.kind {
            ExprKind::Local(local) => self.local(local),
            ExprKind::Global(global) => self.global(global),
            ExprKind::Field { base, index } => {
                self.member_of(base);
                self.member(self.body[base].ty, index as usize);
                self.unseal(node.ty);
            }
            ExprKind::Payload { base, variant } => {
                self.member_of(base);
                self.payload(self.body[base].ty, variant as usize);
                self.unseal(node.ty);
            }
            ExprKind::Index { base, index, check } => self.index(base, index, check, node),
            ExprKind::Deref { pointer, check } => self.dereference(pointer, check, node, context),
            ExprKind::Unbox(inner) => self.unbox(inner, node.ty, context),
            ExprKind::Unique(place) => {
                self.method(place, "unique");
                self.site(node.site);
                self.put(")");
            }
            ExprKind::Zero | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_) => {
                self.literal(id, context)
            }
            ExprKind::Function(function) => self.function_value(function, node.ty),
            ExprKind::Copy(place) => self.helper_call("copy", place),
            ExprKind::Move(place) if self.program[node.ty].owns && self.is_in_variable(place) => {
                self.put("TAKE");
                self.enclosed(place);
            }
            ExprKind::Move(place) => {
                self.helper_call(if self.program[node.ty].owns { "take" } else { "copy" }, place)
            }
            ExprKind::AddressOf(place) if self.is_changeable(place) => self.prefixed("&", place, context),
            ExprKind::AddressOf(place) => self.helper_call("pointer_to", place),
            ExprKind::Negate(inner, check) => self.negation(inner, check, node, context),
            ExprKind::Speculated { operation, when } => self.speculated(operation, when),
            ExprKind::Not(inner) => self.prefixed("!", inner, context),
            ExprKind::Complement(inner) => {
                self.promoted(node.ty, context, |this, at| this.prefixed("~", inner, at))
            }
            ExprKind::Binary { op, check, left, right } => {
                self.binary(op, check, [left, right], node, context)
            }
            ExprKind::Convert(inner, check) => self.conversion(inner, check, node, context),
            ExprKind::Call { callee, args } => self.call(callee, &self.body[args], node),
            ExprKind::CallCode { code, args } => self.call_code(code, &self.body[args], node),
            ExprKind::Aggregate(parts) => self.aggregate(&self.body[parts], node),
            ExprKind::Variant { variant, payload } => self.variant(node.ty, variant as usize, payload),
            ExprKind::Tag(inner) => self.tag(inner, node.ty),
            ExprKind::Box(inner) => self.boxing(inner, node),
            ExprKind::Storage(op, operands) => self.storage(op, &self.body[operands], node),
        }
    }

    #[inline]
    pub fn parenthesised(&mut self, is_needed: bool, inside: impl FnOnce(&mut Self)) {
        if is_needed {
            self.put("(");
        }
        inside(self);
        if is_needed {
            self.put(")");
        }
    }

    pub fn prefixed(&mut self, operator: &str, inner: ExprId, context: Precedence) {
        // Two signs in a row would read as one operator.
        let inside = if operator == "-" { Precedence::Postfix } else { Precedence::Unary };
        self.parenthesised(context > Precedence::Unary, |this| {
            this.put(operator);
            this.expression(inner, inside);
        });
    }

    pub fn helper_call(&mut self, helper: &'p str, argument: ExprId) {
        self.runtime(helper);
        self.enclosed(argument);
    }

    /// Up to the arguments of a call of one of the runtime's methods.
    pub fn method(&mut self, receiver: ExprId, name: &'p str) {
        self.member_of(receiver);
        self.mention(name);
        self.put("(");
    }

    fn member_of(&mut self, base: ExprId) {
        let node = &self.body[base];
        match node.kind {
            ExprKind::Deref { pointer, check } => {
                self.checked_pointer(pointer, check, node, Precedence::Postfix)
            }
            ExprKind::Unbox(boxed) if !self.is_erased(boxed) => self.expression(boxed, Precedence::Postfix),
            _ => {
                self.expression(base, Precedence::Postfix);
                return self.put(".");
            }
        }
        self.put("->");
    }

    fn is_erased(&self, id: ExprId) -> bool {
        matches!(self.program[self.body[id].ty].kind, TypeKind::Erased)
    }

    /// Whether C++ sees a place that is neither `const` nor part of a temporary.
    fn is_changeable(&self, place: ExprId) -> bool {
        match self.body[place].kind {
            ExprKind::Local(local) => !self.is_const_local(local),
            ExprKind::Global(global) => !self.is_const_global(global),
            ExprKind::Field { base, .. } | ExprKind::Payload { base, .. } => self.is_changeable(base),
            kind => kind.is_place(),
        }
    }

    /// Whether a place is part of a local that may change, and so is cheap to write several times.
    fn is_in_variable(&self, place: ExprId) -> bool {
        match self.body[place].kind {
            ExprKind::Local(local) => !self.is_const_local(local),
            ExprKind::Field { base, .. } | ExprKind::Payload { base, .. } => self.is_in_variable(base),
            _ => false,
        }
    }

    fn index(&mut self, base: ExprId, index: ExprId, check: Check, node: &Expr) {
        if check != Check::Checked {
            self.expression(base, Precedence::Postfix);
            self.put("[");
            self.value(index);
            return self.put("]");
        }
        match self.body[base].kind {
            ExprKind::Unique(list) => self.method(list, "edit"),
            _ => self.method(base, "at"),
        }
        self.value(index);
        self.put(", ");
        self.site(node.site);
        // Any other index is an `isize` to the runtime, and is shown as one.
        let is_large =
            self.int_type(self.body[index].ty).is_some_and(|int| !int.is_signed() && int.bits() == 64);
        self.put(if is_large { ", false)" } else { ")" });
    }

    fn dereference(&mut self, pointer: ExprId, check: Check, node: &Expr, context: Precedence) {
        if self.is_scalar(node.ty) && self.may_be_punned() {
            self.runtime("aliased");
            self.parenthesised(true, |this| this.checked_pointer(pointer, check, node, Precedence::Any));
            return self.put("->value");
        }
        self.parenthesised(context > Precedence::Unary, |this| {
            this.put("*");
            this.checked_pointer(pointer, check, node, Precedence::Unary);
        });
    }

    /// Whether a pointer in this function may lead to something that was stored as another type. Any of the
    /// user's may, since it can have been cast anywhere.
    fn may_be_punned(&self) -> bool {
        self.frame.id.is_some_and(|id| !self.program[self.program[id].module].built_in)
    }

    fn checked_pointer(&mut self, pointer: ExprId, check: Check, node: &Expr, context: Precedence) {
        if check != Check::Checked {
            return self.expression(pointer, context);
        }
        self.runtime("non_null");
        self.put("(");
        self.expression(pointer, Precedence::Any);
        self.last_site(node.site);
    }

    fn unbox(&mut self, boxed: ExprId, content: Ty, context: Precedence) {
        if !self.is_erased(boxed) {
            return self.prefixed("*", boxed, context);
        }
        self.member_of(boxed);
        self.mention("content");
        self.type_argument(content);
        self.put("()");
    }

    fn boxing(&mut self, content: ExprId, node: &Expr) {
        self.ty(node.ty);
        if let TypeKind::Erased = self.program[node.ty].kind {
            self.put("::");
            self.mention("holding");
            self.type_argument(self.body[content].ty);
        }
        self.put("(");
        self.value(content);
        self.last_site(node.site);
    }

    fn function_value(&mut self, function: FunctionId, ty: Ty) {
        let is_for_c = matches!(&self.program[ty].kind, TypeKind::Code(signature) if signature.foreign);
        let needs_guard = is_for_c && self.is_library() && self.program[function].is_defined();
        if needs_guard {
            self.runtime("callback");
            self.put("<");
        }
        self.function_name(function);
        if needs_guard {
            self.put(">()");
        }
    }

    fn call(&mut self, callee: FunctionId, args: &[ExprId], node: &Expr) {
        let function = &self.program[callee];
        let is_runtime = matches!(function.linkage, Linkage::Runtime(_));
        let needs_cast = is_runtime && matches!(self.program[node.ty].kind, TypeKind::Pointer(_));
        if needs_cast {
            self.put("static_cast");
            self.type_argument(node.ty);
        }
        self.parenthesised(needs_cast, |this| {
            this.function_name(callee);
            this.arguments(args, function.param_types().map(|(_, passing)| passing));
            if function.takes_site {
                this.put(if args.is_empty() { "" } else { ", " });
                this.site(node.site);
            }
            this.put(")");
        });
    }

    fn call_code(&mut self, code: ExprId, args: &[ExprId], node: &Expr) {
        let TypeKind::Code(signature) = &self.program[self.body[code].ty].kind else {
            unreachable!("only code is called")
        };
        // A library goes on after a panic, which may have left a function value or a proto moved from.
        match self.body[code].kind {
            ExprKind::Field { base, index } if self.is_library() => match self.body[base].kind {
                ExprKind::Deref { pointer: table, .. } => {
                    self.checked_pointer(table, Check::Checked, node, Precedence::Postfix);
                    self.put("->");
                    self.member(self.body[base].ty, index as usize);
                }
                _ => self.checked_pointer(code, Check::Checked, node, Precedence::Postfix),
            },
            _ => self.expression(code, Precedence::Postfix),
        }
        self.arguments(args, signature.params.iter().map(|&(_, passing)| passing));
        self.put(")");
    }

    /// Without the closing parenthesis. Those past the parameters go to C's `...`, which needs their exact types.
    fn arguments(&mut self, args: &[ExprId], mut passings: impl Iterator<Item = Passing>) {
        self.put("(");
        self.commas(args, |this, &arg| match passings.next() {
            Some(passing) => this.argument(arg, passing),
            None if this.is_plain_enum(this.body[arg].ty) => this.enum_as_integer(arg),
            None => this.expression(arg, Precedence::Any),
        });
    }

    fn aggregate(&mut self, parts: &[ExprId], node: &Expr) {
        if self.program.part_count(node.ty).is_some() {
            self.ty(node.ty);
            return self.braced_parts(node.ty, parts, Self::value);
        }
        if self.is_table(parts) {
            return self.table(node.ty, parts);
        }
        self.list_literal(parts, node);
    }

    pub fn braced_parts<T: Copy>(&mut self, ty: Ty, parts: &[T], write: impl FnMut(&mut Self, T)) {
        let is_array =
            matches!(self.program[ty].kind, TypeKind::Array(_, 1..)) && !self.program[ty].is_resource;
        self.put(if is_array { "{{" } else { "{" });
        self.commas(parts.iter().copied(), write);
        self.put(if is_array { "}}" } else { "}" });
    }

    fn variant(&mut self, ty: Ty, variant: usize, payload: Option<ExprId>) {
        self.ty(ty);
        if payload.is_none() && !self.is_plain_enum(ty) {
            self.put("{");
            self.enumerator(ty, variant as i128);
            return self.put(if self.program[ty].owns { "}" } else { ", {}}" });
        }
        self.put("::");
        self.member(ty, variant);
        payload.into_iter().for_each(|id| self.parenthesised(true, |this| this.value(id)));
    }

    fn tag(&mut self, of: ExprId, ty: Ty) {
        if self.is_plain_enum(self.body[of].ty) {
            return self.cast(of, ty);
        }
        self.member_of(of);
        self.put("tag");
    }

    fn enum_as_integer(&mut self, id: ExprId) {
        if let TypeKind::Enum(_, tag, _) = self.program[self.body[id].ty].kind {
            self.tag(id, TypeDef::int(tag));
        }
    }

    /// The enum whose tag this is, so that numbers beside it can be written as the names of variants.
    pub fn enum_of_tag(&self, id: ExprId) -> Option<Ty> {
        match self.body[id].kind {
            ExprKind::Tag(of) => Some(self.body[of].ty),
            _ => None,
        }
    }

    /// What to compare with an `enumerator`.
    pub fn tag_or_value(&mut self, id: ExprId, context: Precedence) {
        match self.body[id].kind {
            ExprKind::Tag(of) if self.is_plain_enum(self.body[of].ty) => self.expression(of, context),
            _ => self.expression(id, context),
        }
    }
}

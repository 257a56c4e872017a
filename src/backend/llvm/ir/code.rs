//! The instructions and blocks of one function.

use super::{Atom, Scalar, Signed, Spell, Value, put, put_list};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Label(u32);

#[derive(Default)]
pub struct Code {
    slots: String,
    text: String,
    /// Nothing, or the `!dbg` attachment for stores, calls and jumps. On the rest it would only slow a build.
    pub location: String,
    results: u32,
    locals: u32,
    /// For each label, whether anything jumps to it.
    targeted: Vec<bool>,
    /// The last block has ended, so control cannot be here.
    closed: bool,
}

/// Appends an instruction, and gives its result if it has a type.
macro_rules! instruction {
    ($code:ident, $ty:expr => $($part:expr),+) => {{
        let result = $code.open_result($ty);
        put!(&mut $code.text, $($part),+, "\n");
        result
    }};
    ($code:ident, $($part:expr),+) => {
        put!(&mut $code.text, "  ", $($part),+, $code.location, "\n")
    };
}

impl Code {
    /// Appends the body of the function, and is then ready for the next.
    pub fn finish(&mut self, out: &mut String) {
        put!(out, " {\nentry:\n", self.slots, self.text, "}\n\n");
        for buffer in [&mut self.slots, &mut self.text, &mut self.location] {
            buffer.clear();
        }
        self.targeted.clear();
        (self.results, self.locals, self.closed) = (0, 0, false);
    }

    pub fn is_reachable(&self) -> bool {
        !self.closed
    }

    pub fn local<'a>(&mut self, hint: &'a str, ty: Scalar) -> Value<'a> {
        self.locals += 1;
        // LLVM cuts a long name short, and the number that makes it distinct with it.
        Value {
            ty,
            atom: Atom::Local(if hint.is_ascii() && hint.len() <= 64 { hint } else { "_" }, self.locals),
        }
    }

    pub fn stack_slot<'a>(&mut self, hint: &'a str, ty: &str, align: u64) -> Value<'a> {
        let slot = self.local(hint, Scalar::Pointer);
        put!(&mut self.slots, "  ", slot.atom, " = alloca ", ty, ", align ", align, "\n");
        slot
    }

    pub fn verbatim(&mut self, instruction: &str) {
        put!(&mut self.text, "  ", instruction, "\n");
    }

    fn open_result(&mut self, ty: Scalar) -> Value<'static> {
        let atom = Atom::Result(self.results);
        self.results += 1;
        put!(&mut self.text, "  ", atom, " = ");
        Value { ty, atom }
    }

    /// `facts` are metadata attachments.
    pub fn load(&mut self, ty: Scalar, from: Value, facts: impl Spell) -> Value<'static> {
        let stored =
            instruction!(self, ty.stored() => "load ", ty.stored(), ", ", from, ", align ", ty.size(), facts);
        if ty == Scalar::Bool { self.cast("trunc", stored, ty) } else { stored }
    }

    pub fn store(&mut self, value: Value, to: Value, facts: impl Spell) {
        let stored = self.resize(value, value.ty.stored());
        instruction!(self, "store ", stored, ", ", to, ", align ", stored.ty.size(), facts);
    }

    pub fn field<'a>(&mut self, ty: &str, base: Value<'a>, index: u32) -> Value<'a> {
        if index == 0 {
            return base;
        }
        instruction!(self, Scalar::Pointer => "getelementptr inbounds ", ty, ", ", base, ", i32 0, i32 ", index)
    }

    pub fn element(&mut self, ty: &str, first: Value, index: Value) -> Value<'static> {
        let index = self.resize(index, Scalar::WORD);
        instruction!(self, Scalar::Pointer => "getelementptr inbounds ", ty, ", ", first, ", ", index)
    }

    pub fn binary(&mut self, opcode: impl Spell, left: Value, right: Value) -> Value<'static> {
        instruction!(self, left.ty => opcode, " ", left, ", ", right.atom)
    }

    pub fn compare(&mut self, predicate: &str, left: Value, right: Value) -> Value<'static> {
        let opcode = if left.ty.is_float() { "fcmp " } else { "icmp " };
        instruction!(self, Scalar::Bool => opcode, predicate, " ", left, ", ", right.atom)
    }

    pub fn negate_float(&mut self, value: Value) -> Value<'static> {
        instruction!(self, value.ty => "fneg ", value)
    }

    pub fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value<'static> {
        instruction!(self, yes.ty => "select ", condition, ", ", yes, ", ", no)
    }

    pub fn cast(&mut self, opcode: &str, value: Value, to: Scalar) -> Value<'static> {
        instruction!(self, to => opcode, " ", value, " to ", to)
    }

    /// An integer or `bool` as an integer of another width: cut short, or extended by its own sign.
    pub fn resize<'a>(&mut self, value: Value<'a>, to: Scalar) -> Value<'a> {
        match value.atom {
            Atom::Int(constant) => to.int(constant),
            atom @ Atom::Note(_) => Value { ty: to, atom },
            _ if value.ty == Scalar::Bool && to != Scalar::Bool => self.cast("zext", value, to),
            atom if value.ty.size() == to.size() => Value { ty: to, atom },
            _ if value.ty.size() > to.size() => self.cast("trunc", value, to),
            _ => self.cast(if value.ty.is_signed() { "sext" } else { "zext" }, value, to),
        }
    }

    /// Calls one of the `llvm.*.with.overflow` family, giving the low bits and whether there were more.
    pub fn overflowing(&mut self, intrinsic: &str, left: Value, right: Value) -> [Value<'static>; 2] {
        let pair = (("{ ", left.ty), ", i1 } ");
        let both = instruction!(self, left.ty => "call ", pair, intrinsic, "(", left, ", ", right, ")");
        [(left.ty, ", 0"), (Scalar::Bool, ", 1")]
            .map(|(ty, index)| instruction!(self, ty => "extractvalue ", pair, both.atom, index))
    }

    /// Without a result, the value given back is null.
    pub fn call(&mut self, result: Option<Scalar>, callee: impl Spell, args: &[Value]) -> Value<'static> {
        let value = match result {
            Some(ty) => self.open_result(ty),
            None => {
                self.text.push_str("  ");
                Value::NULL
            }
        };
        self.text.push_str("call");
        Code::put_result(&mut self.text, result);
        put!(&mut self.text, callee, "(");
        put_list(&mut self.text, args, |out, arg| put!(out, Signed(arg.ty), " ", arg.atom));
        put!(&mut self.text, ")", self.location, "\n");
        value
    }

    /// The result type of a call or function, with a space on either side.
    pub fn put_result(out: &mut String, result: Option<Scalar>) {
        match result {
            Some(ty) => put!(out, Signed(ty).attribute(), " ", ty, " "),
            None => put!(out, " void "),
        }
    }

    /// `true` if control came from the block `yes`, and `false` if from `no`.
    pub fn came_from(&mut self, yes: Label, no: Label) -> Value<'static> {
        instruction!(self, Scalar::Bool => "phi i1 [ true, ", yes, " ], [ false, ", no, " ]")
    }

    pub fn label(&mut self) -> Label {
        self.targeted.push(false);
        Label(self.targeted.len() as u32 - 1)
    }

    /// Starts the block at `label`, falling into it if control is here. If nothing leads there, control stays away.
    pub fn place(&mut self, label: Label) {
        self.jump(label);
        if self.targeted[label.0 as usize] {
            put!(&mut self.text, "b", label.0, ":\n");
            self.closed = false;
        }
    }

    /// Does nothing if control is not here.
    pub fn jump(&mut self, to: Label) {
        if !self.closed {
            instruction!(self, "br label ", to);
            self.close([to]);
        }
    }

    pub fn branch(&mut self, condition: Value, yes: Label, no: Label) {
        instruction!(self, "br ", condition, ", label ", yes, ", label ", no);
        self.close([yes, no]);
    }

    pub fn switch(&mut self, value: Value, cases: &[(i128, Label)], otherwise: Label) {
        put!(&mut self.text, "  switch ", value, ", label ", otherwise, " [\n");
        for &(case, label) in cases {
            put!(&mut self.text, "    ", value.ty.int(case), ", label ", label, "\n");
        }
        instruction!(self, "]");
        self.close(cases.iter().map(|case| case.1).chain([otherwise]));
    }

    pub fn give_back(&mut self, value: Option<Value>) {
        match value {
            Some(value) => instruction!(self, "ret ", value),
            None => instruction!(self, "ret void"),
        }
        self.close([]);
    }

    pub fn unreachable(&mut self) {
        instruction!(self, "unreachable");
        self.close([]);
    }

    fn close(&mut self, targets: impl IntoIterator<Item = Label>) {
        targets.into_iter().for_each(|label| self.targeted[label.0 as usize] = true);
        self.closed = true;
    }
}

impl Spell for Label {
    fn spell(&self, out: &mut String) {
        put!(out, "%b", self.0);
    }
}

//! Values that are known before the program runs.

use super::emitter::Emitter;
use super::expression::Precedence;
use crate::mir::{ExprId, ExprKind, SHORTEST_TABLE, Static, Ty, TypeDef, TypeKind};
use crate::types::{Bits, FloatType, IntType};

/// A string past this length is given with its length, which an unoptimised program would otherwise count each time.
const LONGEST_BARE_STRING: usize = 200;

impl Emitter<'_> {
    #[inline]
    pub fn is_literal(&self, id: ExprId) -> bool {
        matches!(
            self.body[id].kind,
            ExprKind::Zero | ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Str(_)
        )
    }

    /// The value of an integer literal.
    pub fn whole_value(&self, id: ExprId) -> Option<i128> {
        let int = self.int_type(self.body[id].ty)?;
        match self.body[id].kind {
            ExprKind::Int(bits) => Some(bits.int(int)),
            ExprKind::Zero => Some(0),
            _ => None,
        }
    }

    /// With exactly the node's type.
    pub fn literal(&mut self, id: ExprId, context: Precedence) {
        let node = &self.body[id];
        match (&self.program[node.ty].kind, node.kind) {
            (TypeKind::Pointer(_) | TypeKind::Code(_), ExprKind::Zero) => {
                self.put("static_cast");
                self.type_argument(node.ty);
            }
            (TypeKind::Int(IntType::I32), _) => return self.untyped_literal(id, context),
            (TypeKind::Int(_) | TypeKind::Char, _) => self.ty(node.ty),
            (TypeKind::Str, ExprKind::Str(text)) => return self.typed_string(&self.program[text]),
            _ => return self.untyped_literal(id, context),
        }
        self.parenthesised(true, |this| this.untyped_literal(id, Precedence::Any));
    }

    pub fn untyped_literal(&mut self, id: ExprId, context: Precedence) {
        let node = &self.body[id];
        match node.kind {
            ExprKind::Int(bits)
                if let Some(int) = TypeDef::as_int(node.ty)
                    && context != Precedence::Postfix =>
            {
                self.integer(bits.int(int), int);
            }
            ExprKind::Int(bits) | ExprKind::Float(bits) => {
                let is_negative = match self.program[node.ty].kind {
                    TypeKind::Int(int) => bits.int(int) < 0,
                    TypeKind::Float(_) => bits.float().is_sign_negative(),
                    _ => false,
                };
                self.parenthesised(is_negative && context == Precedence::Postfix, |this| {
                    this.scalar(bits, node.ty)
                });
            }
            ExprKind::Str(text) if matches!(self.program[node.ty].kind, TypeKind::Str) => {
                self.untyped_string(&self.program[text]);
            }
            ExprKind::Str(text) => {
                self.runtime("c_str");
                self.parenthesised(true, |this| this.string_literal(&this.program[text]));
            }
            _ => self.zero(node.ty),
        }
    }

    fn zero(&mut self, ty: Ty) {
        match self.program[ty].kind {
            TypeKind::Pointer(_) | TypeKind::Code(_) => self.put("nullptr"),
            TypeKind::Bool | TypeKind::Char | TypeKind::Int(_) | TypeKind::Float(_) => {
                self.scalar(Bits::from_int(0), ty);
            }
            _ => {
                self.ty(ty);
                self.put("{}");
            }
        }
    }

    fn scalar(&mut self, bits: Bits, ty: Ty) {
        match self.program[ty].kind {
            TypeKind::Int(int) => self.integer(bits.int(int), int),
            TypeKind::Float(float) => push_float(&mut self.out, bits.float(), float),
            TypeKind::Enum(_, tag, _) => self.enumerator(ty, bits.int(tag)),
            _ => self.whole_number(bits.unsigned().into(), ty),
        }
    }

    pub fn whole_number(&mut self, value: i128, ty: Ty) {
        match (&self.program[ty].kind, value as u8) {
            (TypeKind::Int(int), _) => self.integer(value, *int),
            (TypeKind::Bool, byte) => self.put(if byte == 0 { "false" } else { "true" }),
            (TypeKind::Char, 0) => self.put("'\\0'"),
            (TypeKind::Char, byte @ (b' '..=b'~' | b'\n' | b'\r' | b'\t')) => {
                self.put("'");
                self.out.extend((byte as char).escape_default().filter(|&c| byte != b'"' || c == '"'));
                self.put("'");
            }
            (TypeKind::Char, byte) => self.number(byte),
            _ => self.enumerator(ty, value),
        }
    }

    pub fn integer(&mut self, value: i128, ty: IntType) {
        push_integer(&mut self.out, value, ty);
    }

    /// The name of the variant with this tag: a value of a plain enum, or else of its tag.
    pub fn enumerator(&mut self, ty: Ty, tag: i128) {
        let TypeKind::Enum(_, int, variants) = &self.program[ty].kind else {
            unreachable!("only enums have tags")
        };
        let by_tag = || variants.iter().enumerate().map(|(index, variant)| (variant.tag, index)).collect();
        let found = self.variants.entry(ty).or_insert_with(by_tag).get(&tag).copied();
        let is_plain = self.is_plain_enum(ty);
        if is_plain || found.is_some() {
            self.ty(ty);
        }
        match found {
            Some(index) => {
                self.put(if is_plain { "::" } else { "::Tag::" });
                self.member(ty, index);
            }
            None => self.parenthesised(is_plain, |this| this.integer(tag, *int)),
        }
    }

    fn untyped_string(&mut self, bytes: &[u8]) {
        if is_bare(bytes) { self.string_literal(bytes) } else { self.typed_string(bytes) }
    }

    pub fn typed_string(&mut self, bytes: &[u8]) {
        self.runtime("Str");
        self.put("(");
        self.string_literal(bytes);
        if !is_bare(bytes) {
            self.put(", ");
            self.number(bytes.len());
        }
        self.put(")");
    }

    pub fn string_literal(&mut self, bytes: &[u8]) {
        push_string_literal(&mut self.out, bytes);
    }

    pub fn static_value(&mut self, value: &Static, ty: Ty) {
        match value {
            Static::Zero => self.zero(ty),
            Static::Int(bits) | Static::Float(bits) => self.scalar(*bits, ty),
            Static::Function(function) => self.function_name(*function),
            Static::Aggregate(parts) => {
                self.ty(ty);
                let parts: Vec<_> = parts.iter().enumerate().collect();
                self.braced_parts(ty, &parts, |this, (index, part)| {
                    this.static_value(part, this.program.part(ty, index));
                });
            }
        }
    }

    pub fn is_table(&self, elements: &[ExprId]) -> bool {
        elements.len() >= SHORTEST_TABLE && elements.iter().all(|&element| self.is_constant(element))
    }

    fn is_constant(&self, id: ExprId) -> bool {
        match self.body[id].kind {
            ExprKind::Aggregate(parts) => self.body[parts].iter().all(|&part| self.is_constant(part)),
            ExprKind::Variant { .. } => self.is_plain_enum(self.body[id].ty),
            _ => self.is_literal(id),
        }
    }

    /// A list without an owner, over an array that is defined before the function.
    pub fn table(&mut self, list: Ty, elements: &[ExprId]) {
        let outer = (std::mem::take(&mut self.depth), self.shown_site.take());
        let values = self.capture(|this| this.commas(elements.iter().copied(), Self::constant));
        (self.depth, self.shown_site) = outer;
        let element = self.capture(|this| this.const_type(this.program.element(list)));
        self.tables.1 += 1;
        let function = self.frame.id.expect("a table is made in a function");
        let name =
            format!("crow_table_{}_{}", self.tables.1, &self.program[self.names.functions[function.index()]]);
        self.tables.0.extend(["\nstatic ", &element, " ", &name, "[] = {", &values, "};\n"]);
        self.ty(list);
        write!(self, "({name}, {})", elements.len());
    }

    fn constant(&mut self, id: ExprId) {
        let node = &self.body[id];
        match node.kind {
            ExprKind::Aggregate(parts) if self.program.part_count(node.ty).is_some() => {
                self.ty(node.ty);
                self.braced_parts(node.ty, &self.body[parts], Self::constant);
            }
            ExprKind::Aggregate(parts) if !parts.is_empty() => self.table(node.ty, &self.body[parts]),
            _ => self.value(id),
        }
    }
}

/// Its C++ type is `int` or else `ty`.
#[inline]
pub fn push_integer(out: &mut String, value: i128, ty: IntType) {
    if let Ok(small @ 0..) = i32::try_from(value) {
        out.push_str(itoa::Buffer::new().format(small));
    } else if value == ty.min() && ty.bits() >= 32 {
        // The sign is no part of a literal, and the rest is too large for the type.
        out.push_str(&format!("({} - 1)", value + 1));
    } else {
        out.extend([itoa::Buffer::new().format(value), if ty.is_signed() { "" } else { "u" }]);
    }
}

pub fn push_float(out: &mut String, value: f64, ty: FloatType) {
    let suffix = if ty == FloatType::F32 { "f" } else { "" };
    let sign = if value.is_sign_negative() { "-" } else { "" };
    out.push_str(&match ty {
        _ if value.is_nan() => format!("{sign}__builtin_nan{suffix}(\"\")"),
        _ if value.is_infinite() => format!("{sign}__builtin_inf{suffix}()"),
        FloatType::F32 => format!("{:?}f", value as f32),
        FloatType::F64 => format!("{value:?}"),
    });
}

pub fn is_bare(bytes: &[u8]) -> bool {
    bytes.len() <= LONGEST_BARE_STRING && !bytes.contains(&0)
}

/// Octal escapes end after three digits, where hexadecimal ones would run on. Letters of any script stay
/// readable; marks that could reorder or hide text do not.
pub fn push_string_literal(out: &mut String, bytes: &[u8]) {
    let octal = |out: &mut String, bytes: &[u8]| {
        for byte in bytes {
            out.extend([b'\\', b'0' + byte / 64, b'0' + byte / 8 % 8, b'0' + byte % 8].map(char::from));
        }
    };
    out.push('"');
    let plain = bytes
        .iter()
        .take_while(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'?'))
        .count();
    let (start, bytes) = bytes.split_at(plain);
    out.push_str(&String::from_utf8_lossy(start));
    for chunk in bytes.utf8_chunks() {
        for c in chunk.valid().chars() {
            match c {
                '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
                '?' if out.ends_with('?') => out.push_str("\\?"),
                ' '..='~' => out.push(c),
                _ if c.is_alphanumeric() => out.push(c),
                _ => octal(out, c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        octal(out, chunk.invalid());
    }
    out.push('"');
}

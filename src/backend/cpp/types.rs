//! How types are written, and how structs and enums are defined.

use super::emitter::Emitter;
use super::names::type_name;
use crate::mir::{Field, Passing, Signature, Ty, TypeDef, TypeKind, Variant};
use crate::source::Name;
use crate::types::{FloatType, IntType};

/// The names that the functions of an enum with payloads use.
const ENUM_WORDS: [&str; 5] = ["tag", "Tag", "made", "other", "payload"];

pub fn int_name(int: IntType) -> &'static str {
    if int == IntType::U32 { "u32" } else { int.name() }
}

impl<'p> Emitter<'p> {
    pub fn ty(&mut self, ty: Ty) {
        match &self.program[ty].kind {
            TypeKind::Int(int) => self.put(int_name(*int)),
            TypeKind::Bool => self.put("bool"),
            TypeKind::Char => self.put("u8"),
            TypeKind::Float(FloatType::F32) => self.put("f32"),
            TypeKind::Float(FloatType::F64) => self.put("f64"),
            TypeKind::Void => self.runtime("Void"),
            TypeKind::Str => self.runtime("Str"),
            TypeKind::Erased => self.runtime("Erased"),
            TypeKind::List(element) => self.instance("List", *element),
            TypeKind::Boxed(content) => self.instance("Box", *content),
            TypeKind::Pointer(target) => {
                self.ty(*target);
                self.put("*");
            }
            TypeKind::Array(element, length) => {
                self.runtime("Array");
                self.put("<");
                self.ty(*element);
                self.put(", ");
                self.number(*length);
                self.put(">");
            }
            TypeKind::Code(signature) => self.code_type(signature),
            TypeKind::Struct(name, _) | TypeKind::Enum(name, ..) | TypeKind::Opaque(name) => {
                self.item(name.module, self.own_name(ty), false);
            }
        }
    }

    /// A template of the runtime, for one type.
    pub fn instance(&mut self, template: &'p str, ty: Ty) {
        self.runtime(template);
        self.type_argument(ty);
    }

    pub fn type_argument(&mut self, ty: Ty) {
        self.put("<");
        self.ty(ty);
        self.put(">");
    }

    fn code_type(&mut self, signature: &Signature) {
        self.runtime("Code");
        self.put("<");
        self.result_type(signature.result);
        self.put("(");
        self.commas(&signature.params, |this, &(ty, passing)| this.held_type(ty, passing));
        self.put(")");
        self.no_throw();
        self.put(">");
    }

    pub fn no_throw(&mut self) {
        if !self.is_library() {
            self.put(" noexcept");
        }
    }

    pub fn result_type(&mut self, ty: Ty) {
        if self.is_void(ty) { self.put("void") } else { self.ty(ty) }
    }

    pub fn held_type(&mut self, ty: Ty, passing: Passing) {
        if passing == Passing::Lent {
            self.const_type(ty)
        } else {
            self.ty(ty)
        }
        if passing != Passing::Value {
            self.put("&");
        }
    }

    pub fn const_type(&mut self, ty: Ty) {
        if let TypeKind::Pointer(_) = self.program[ty].kind {
            self.ty(ty);
            self.put(" const");
        } else {
            self.put("const ");
            self.ty(ty);
        }
    }

    pub fn is_void(&self, ty: Ty) -> bool {
        matches!(self.program[ty].kind, TypeKind::Void)
    }

    pub fn is_plain_enum(&self, ty: Ty) -> bool {
        matches!(self.program[ty].kind, TypeKind::Enum(..))
            && self.names.types[ty.index()].payloads.is_empty()
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        match &self.program[ty].kind {
            TypeKind::Enum(..) => self.is_plain_enum(ty),
            kind => kind.is_scalar(),
        }
    }

    fn own_name(&self, ty: Ty) -> Name {
        self.names.types[ty.index()].name.expect("a struct or enum has a name")
    }

    pub fn member(&mut self, ty: Ty, index: usize) {
        self.name(self.names.types[ty.index()].members[index]);
    }

    pub fn payload(&mut self, ty: Ty, variant: usize) {
        self.name(self.names.types[ty.index()].payloads[variant]);
    }

    fn member_type(&mut self, ty: Ty) {
        if !self.sealed.contains(&ty) {
            return self.ty(ty);
        }
        let TypeDef { size, align, owns, .. } = self.program[ty];
        self.runtime(if owns { "SealedOwner" } else { "Sealed" });
        self.put("<");
        self.ty(ty);
        write!(self, ", {size}, {align}>");
    }

    /// Follows the name of a field or payload of type `ty`.
    #[inline]
    pub fn unseal(&mut self, ty: Ty) {
        if self.sealed.contains(&ty) {
            self.put(".open()");
        }
    }

    /// An enum without payloads is defined at once, since it needs nothing else.
    pub fn declare_type(&mut self, ty: Ty) {
        let kind = &self.program[ty].kind;
        self.enter(type_name(kind).map(|name| name.module));
        self.line(if self.is_plain_enum(ty) { "enum class " } else { "struct " });
        self.name(self.own_name(ty));
        if let TypeKind::Enum(_, tag, variants) = kind
            && self.is_plain_enum(ty)
        {
            self.enumerators(ty, *tag, variants);
        }
        self.put(";");
    }

    pub fn define_type(&mut self, ty: Ty) {
        let kind = &self.program[ty].kind;
        self.enter(type_name(kind).map(|name| name.module));
        let names = &self.names.types[ty.index()];
        let mut members = [&names.members[..], &names.payloads].concat();
        if let TypeKind::Enum(..) = kind {
            members.extend(ENUM_WORDS.map(|word| self.identifiers.intern(word)));
        }
        members.iter().for_each(|&member| self.identifiers.set_hides(member, true));
        self.blank_line();
        self.line("struct ");
        self.name(self.own_name(ty));
        self.braces(|this| match kind {
            TypeKind::Struct(_, fields) => this.fields(ty, fields),
            TypeKind::Enum(_, tag, variants) => this.tagged_union(ty, *tag, variants),
            _ => {}
        });
        self.put(";");
        members.iter().for_each(|&member| self.identifiers.set_hides(member, false));
    }

    fn fields(&mut self, ty: Ty, fields: &[Field]) {
        for (index, field) in fields.iter().enumerate() {
            self.line("");
            self.member_type(field.ty);
            self.put(" ");
            self.member(ty, index);
            self.put(";");
        }
    }

    fn enumerators(&mut self, ty: Ty, tag: IntType, variants: &[Variant]) {
        self.put(" : ");
        self.put(int_name(tag));
        self.put(" { ");
        let mut next = 0;
        self.commas(variants.iter().enumerate(), |this, (index, variant)| {
            this.member(ty, index);
            if variant.tag != std::mem::replace(&mut next, variant.tag + 1) {
                this.put(" = ");
                this.integer(variant.tag, tag);
            }
        });
        self.put(" }");
    }

    fn tagged_union(&mut self, ty: Ty, tag: IntType, variants: &[Variant]) {
        let payloads: Vec<(usize, Ty)> = variants
            .iter()
            .enumerate()
            .filter_map(|(index, variant)| Some((index, variant.payload?)))
            .collect();
        self.line("struct Tag");
        self.braces(|this| {
            this.line("enum");
            this.enumerators(ty, tag, variants);
            this.put(";");
        });
        self.put(";");
        self.line(int_name(tag));
        self.put(" tag;");
        self.line("union");
        self.braces(|this| {
            for &(index, payload) in &payloads {
                this.line("");
                this.member_type(payload);
                this.put(" ");
                this.payload(ty, index);
                this.put(";");
            }
        });
        self.put(";\n");
        if self.program[ty].owns {
            self.special_members(ty, tag, &payloads);
        }
        for (index, variant) in variants.iter().enumerate() {
            self.variant_maker(ty, index, variant.payload);
        }
    }

    /// C++ cannot tell which member of a union to copy, move or drop.
    fn special_members(&mut self, ty: Ty, tag: IntType, payloads: &[(usize, Ty)]) {
        let name = self.identifiers[self.own_name(ty)].to_owned();
        let whole = self.capture(|this| this.ty(ty));
        self.line_fmt(format_args!("{name}() noexcept : tag()"));
        if let Some((0, _)) = payloads.first() {
            self.put(", ");
            self.payload(ty, 0);
            self.put("()");
        }
        self.put(" {}");
        self.line_fmt(format_args!("explicit {name}({} tag) noexcept : tag(tag) {{}}", int_name(tag)));
        self.line_fmt(format_args!("{name}(const {whole}& other) noexcept : tag(other.tag)"));
        self.for_payload_held(ty, payloads, "copy_to");
        self.line_fmt(format_args!("{name}({whole}&& other) noexcept : tag(other.tag)"));
        self.for_payload_held(ty, payloads, "move_to");
        self.line_fmt(format_args!("~{name}()"));
        let owning: Vec<_> =
            payloads.iter().copied().filter(|&(_, payload)| self.program[payload].owns).collect();
        self.for_payload_held(ty, &owning, "drop");
        self.line_fmt(format_args!("void operator=({whole} other) noexcept"));
        self.braces(|this| {
            this.line("crow::drop(*this);");
            this.line("crow::move_to(this, other);");
        });
        self.put("\n");
    }

    fn for_payload_held(&mut self, ty: Ty, payloads: &[(usize, Ty)], action: &'p str) {
        self.braces(|this| {
            this.line("switch (tag)");
            this.braces(|this| {
                for &(index, _) in payloads {
                    this.line("case Tag::");
                    this.member(ty, index);
                    this.put(": ");
                    this.runtime(action);
                    this.put("(");
                    if action != "drop" {
                        this.put("&");
                        this.payload(ty, index);
                        this.put(", other.");
                    }
                    this.payload(ty, index);
                    this.put("); break;");
                }
            });
        });
    }

    fn variant_maker(&mut self, ty: Ty, index: usize, payload: Option<Ty>) {
        let owns = self.program[ty].owns;
        let whole = self.capture(|this| this.ty(ty));
        let variant = self.capture(|this| this.member(ty, index));
        let made = if owns { format!("(Tag::{variant})") } else { format!("{{Tag::{variant}, {{}}}}") };
        self.line_fmt(format_args!("static {whole} {variant}("));
        let Some(payload) = payload else {
            return write!(self, ") noexcept {{ return {whole}{made}; }}");
        };
        self.ty(payload);
        self.put(" payload) noexcept");
        let member = self.capture(|this| this.payload(ty, index));
        self.braces(|this| {
            this.line_fmt(format_args!("{whole} made{made};"));
            match owns {
                true => this.line_fmt(format_args!("crow::move_to(&made.{member}, payload);")),
                false => this.line_fmt(format_args!("made.{member} = payload;")),
            }
            this.line("return made;");
        });
    }
}

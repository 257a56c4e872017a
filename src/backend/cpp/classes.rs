//! The C++ classes that structs and enums become.

use super::emitter::Emitter;
use super::types::int_name;
use crate::mir::{Field, FunctionId, Ty, TypeDef, TypeKind, Variant};
use crate::types::IntType;

/// The names that the functions of an enum with payloads use.
const ENUM_WORDS: [&str; 5] = ["tag", "Tag", "made", "other", "payload"];

impl<'p> Emitter<'p> {
    /// An enum without payloads is defined at once, since it needs nothing else.
    pub fn declare_type(&mut self, ty: Ty) {
        let kind = &self.program[ty].kind;
        self.enter(Some(self.home(ty)));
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
        let dropper = self.program.dropper_of_destructor(ty);
        dropper.into_iter().for_each(|dropper| self.prototype(dropper, !self.plan.is_split));
        self.enter(Some(self.home(ty)));
        let names = &self.names.types[ty.index()];
        let mut members = [&names.members[..], &names.payloads].concat();
        if dropper.is_some() || matches!(kind, TypeKind::Enum(..)) {
            members.extend(ENUM_WORDS.map(|word| self.identifiers.intern(word)));
        }
        members.iter().for_each(|&member| self.identifiers.set_hides(member, true));
        self.blank_line();
        self.line("struct ");
        if self.program.is_aligned_bytes(ty) {
            write!(self, "alignas({}) ", self.program[ty].align);
        }
        self.name(self.own_name(ty));
        self.braces(|this| match kind {
            TypeKind::Struct(_, fields) => {
                this.fields(ty, fields);
                dropper.into_iter().for_each(|dropper| this.resource_members(ty, fields, dropper));
            }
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

    /// A struct that is moved and never copied, and that drops its resources in Crow's order.
    fn resource_members(&mut self, ty: Ty, fields: &[Field], dropper: FunctionId) {
        let (name, whole) = (&self.program[self.own_name(ty)], self.capture(|this| this.ty(ty)));
        let members =
            Vec::from_iter((0..fields.len()).map(|index| self.capture(|this| this.member(ty, index))));
        let initialisers = |value: &dyn Fn(&str) -> String| {
            Vec::from_iter(members.iter().map(|member| format!("{member}({})", value(member)))).join(", ")
        };
        let moved = |owner: &str| initialisers(&|member| format!("TAKE({owner}{member})"));
        self.line_of(&[name, "() noexcept : ", &initialisers(&|_| String::new()), " {}"]);
        self.line_of(&[name, "("]);
        self.commas(fields.iter().zip(&members), |this, (field, member)| {
            this.member_type(field.ty);
            this.out.extend([" ", member]);
        });
        self.out.extend([") noexcept : ", &moved(""), " {}"]);
        self.line_of(&[name, "(", &whole, "&& other) noexcept : ", &moved("other."), " {"]);
        let is_flag = |field: &&Field| field.ty == TypeDef::BOOL && field.symbol.is_none();
        if let Some((_, flag)) = fields.last().filter(is_flag).zip(members.last()) {
            self.out.extend([" other.", flag, " = false; "]);
        }
        self.put("}");
        self.line_of(&["~", name, "() { "]);
        if self.drops_cpp_object(dropper) {
            self.put("if (alive) ");
        }
        if self.is_library() {
            self.runtime("call_or_abort");
            self.put("(");
        }
        self.function_name(dropper);
        self.put(if self.is_library() { ", *this); }" } else { "(*this); }" });
        self.assignment_operator(&whole);
    }

    fn assignment_operator(&mut self, whole: &str) {
        self.line_of(&["void operator=(", whole, " other) noexcept { CROW_DROP(*this); "]);
        self.runtime("relocate");
        self.put("(this, &other, sizeof other); }\n");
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
        self.line("struct Tag { enum");
        self.enumerators(ty, tag, variants);
        self.put("; };");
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
        let whole = self.capture(|this| this.ty(ty));
        if self.program[ty].owns {
            self.special_members(ty, &whole, tag, &payloads);
        }
        for (index, payload) in payloads {
            self.variant_maker(ty, &whole, index, payload);
        }
    }

    /// C++ cannot tell which member of a union to copy, move or drop.
    fn special_members(&mut self, ty: Ty, whole: &str, tag: IntType, payloads: &[(usize, Ty)]) {
        let name = &self.program[self.own_name(ty)];
        self.line_of(&[name, "() noexcept : tag()"]);
        if let Some((0, _)) = payloads.first() {
            self.out.extend([", ", self.payload_name(ty, 0), "()"]);
        }
        self.put(" {}");
        self.line_of(&["explicit ", name, "(", int_name(tag), " tag) noexcept : tag(tag) {}"]);
        if !self.program[ty].is_resource {
            self.copy_constructor(ty, whole, payloads);
        }
        self.line_of(&[name, "(", whole, "&& other) noexcept"]);
        // A test of the tag keeps a payload in registers, but a choice among many is a jump that is hard to predict.
        if payloads.len() > 2 && !self.program[ty].is_resource {
            self.put(" { ");
            self.runtime("take_bytes");
            self.put("(this, &other, sizeof other); }");
        } else {
            self.put(" : tag(other.tag)");
            self.for_payload_held(ty, payloads, |this, member, payload| {
                this.move_into(member, &["other.", member].concat(), payload)
            });
        }
        let dropper = self.program.dropper_of_destructor(ty);
        let owning: Vec<_> =
            payloads.iter().copied().filter(|&(_, payload)| self.program[payload].owns).collect();
        // Beside `std/parallel` a few counts look large to g++, and a call would keep the value out of registers.
        let is_count = |&(_, payload): &(usize, Ty)| {
            matches!(self.program[payload].kind, TypeKind::Str | TypeKind::List(_) | TypeKind::Boxed(_))
        };
        let is_small = dropper.is_none() && owning.len() <= 4 && owning.iter().all(is_count);
        self.line_of(&[if is_small { "CROW_FAST ~" } else { "~" }, name, "()"]);
        if let Some(dropper) = dropper {
            self.put(" { ");
            self.function_name(dropper);
            self.put("(*this);");
        }
        self.for_payload_held(ty, &owning, |this, member, _| this.out.extend(["CROW_DROP(", member, ")"]));
        self.put(if dropper.is_some() { " }" } else { "" });
        self.assignment_operator(whole);
    }

    fn copy_constructor(&mut self, ty: Ty, whole: &str, payloads: &[(usize, Ty)]) {
        self.line_of(&[
            &self.program[self.own_name(ty)],
            "(const ",
            whole,
            "& other) noexcept : tag(other.tag)",
        ]);
        self.for_payload_held(ty, payloads, |this, member, payload| match this.program[payload].owns {
            true => {
                this.out.extend(["new (&", member, ") "]);
                this.runtime("Slot");
                this.out.extend(["<decltype(", member, ")>{{}, other.", member, "}"]);
            }
            false => this.out.extend([member, " = other.", member]),
        });
    }

    fn for_payload_held(&mut self, ty: Ty, payloads: &[(usize, Ty)], action: impl Fn(&mut Self, &str, Ty)) {
        let variant = |index: usize| &self.program[self.names.types[ty.index()].members[index]];
        if let [(index, payload)] = *payloads {
            self.out.extend([" { if (tag == Tag::", variant(index), ") "]);
            action(self, self.payload_name(ty, index), payload);
            return self.put("; }");
        }
        self.braces(|this| {
            this.line("switch (tag)");
            this.braces(|this| {
                for &(index, payload) in payloads {
                    this.line("case Tag::");
                    this.member(ty, index);
                    this.put(": ");
                    action(this, this.payload_name(ty, index), payload);
                    this.put("; break;");
                }
            });
        });
    }

    fn payload_name(&self, ty: Ty, variant: usize) -> &'p str {
        &self.program[self.names.types[ty.index()].payloads[variant]]
    }

    /// Gives a value of type `ty` to a member of a union that holds none.
    fn move_into(&mut self, place: &str, value: &str, ty: Ty) {
        if !self.program[ty].owns {
            return self.out.extend([place, " = ", value]);
        }
        self.runtime("relocate");
        self.out.extend(["(&", place, ", &", value, ", sizeof ", value, ")"]);
    }

    fn variant_maker(&mut self, ty: Ty, whole: &str, index: usize, payload: Ty) {
        let variant = &self.program[self.names.types[ty.index()].members[index]];
        let [open, close] = if self.program[ty].owns { ["(Tag::", ")"] } else { ["{Tag::", ", {}}"] };
        self.line_of(&["static ", whole, " ", variant, "("]);
        self.ty(payload);
        self.put(" payload) noexcept");
        self.braces(|this| {
            this.line_of(&[whole, " made", open, variant, close, "; "]);
            this.move_into(&["made.", this.payload_name(ty, index)].concat(), "payload", payload);
            this.put("; return made;");
        });
    }
}

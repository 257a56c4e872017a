//! The Crow side of the C ABI that `backend::interface` describes.

use rustc_hash::FxHashSet;

use super::emitter::Emitter;
use super::files::ALIGN_LOOPS;
use super::stack::LARGEST_UNPROBED;
use crate::backend::interface::{Export, Handle, Interface, Mode, Shape, Slot, Target};
use crate::mir::{Passing, Ty, TypeDef, TypeKind};

impl Emitter<'_> {
    pub fn glue(&mut self, interface: &Interface) {
        let initialisation = self.capture(|this| {
            this.make_claims();
            this.initialisation();
        });
        self.owners(interface);
        self.c_function("void", &interface.free_symbol, "void* message", |this| {
            this.line("__builtin_free(message);");
        });
        if let Some(symbol) = &interface.recall_symbol {
            self.c_function("void", symbol, "void* handle", |this| {
                this.line("");
                this.runtime("recall");
                this.put("(handle);");
            });
        }
        for (id, crossing) in interface.types.iter() {
            let Shape::Handle(Handle { keep_symbol, drop_symbol, .. }) = &crossing.shape else { continue };
            if let Some(callable) = interface.callable(id) {
                let params = "void* object, crow::Serve serve, void (*release)(void*)";
                self.c_function("void*", &callable.wrap_symbol, params, |this| {
                    this.line("return ");
                    this.runtime("host_handle");
                    this.put("(");
                    this.function_name(callable.from_host);
                    this.put(", {object, serve, release});");
                });
            }
            self.c_function("void*", keep_symbol, "const void* value", |this| {
                this.line("return ");
                this.instance(
                    if crossing.holds.resource { "move_to_handle" } else { "clone_handle" },
                    crossing.ty,
                );
                this.put("(value);");
            });
            self.c_function("bool", drop_symbol, "void* value, [[maybe_unused]] char* failure", |this| {
                this.line("return ");
                let Some(dropper) = this.program[crossing.ty].dropper else {
                    this.instance("drop_handle", crossing.ty);
                    return this.put("(value);");
                };
                this.instance("drop_resource", crossing.ty);
                write!(this, "(crow_initialise, {}, failure, value, ", crossing.holds.locking_drop);
                this.function_name(dropper);
                this.put(");");
            });
        }
        // GCC inlines a function only where the options are the same.
        self.put(ALIGN_LOOPS[0]);
        for export in &interface.exports {
            // Whoever has the lock must have seen to it, since it cannot be done from a callback.
            let initialise =
                if initialisation.is_empty() && !export.needs_lock { "nullptr" } else { "crow_initialise" };
            self.c_function("bool", &export.symbol, "char* frame", |this| {
                this.line("return ");
                this.runtime("exported");
                write!(this, "({initialise}, {}, frame, [frame]", export.needs_lock);
                this.braces(|this| this.call_with_room(interface, export));
                this.put(");");
            });
            let Some(symbol) = &export.release_symbol else { continue };
            self.c_function("void", symbol, "char* frame", |this| {
                // A resource is still there if the host has failed to read it.
                if export.outputs().any(|slot| interface[slot.ty].holds.locking_drop) {
                    this.line("const ");
                    this.runtime("Lock");
                    this.put(" lock{");
                    this.mention("crow_lock");
                    this.put("()};");
                }
                for slot in export.outputs() {
                    this.line("");
                    this.runtime("drop");
                    this.parenthesised(true, |this| this.slot(interface, slot));
                    this.put(";");
                }
            });
        }
        self.put(ALIGN_LOOPS[1]);
    }

    pub fn c_function(&mut self, result: &str, symbol: &str, param: &str, body: impl FnOnce(&mut Self)) {
        self.blank_line();
        // A shared library exports these even where symbols are hidden by default.
        let visible = "[[gnu::visibility(\"default\")]]";
        self.line_fmt(format_args!("extern \"C\" {visible} {result} {symbol}({param})"));
        self.braces(body);
    }

    fn slot(&mut self, interface: &Interface, slot: &Slot) {
        let pointer = if slot.is_address { "*" } else { "" };
        self.put(pointer);
        self.runtime("in_frame");
        self.put("<");
        self.ty(interface[slot.ty].ty);
        write!(self, "{pointer}>(frame, {})", slot.offset);
    }

    fn call_with_room(&mut self, interface: &Interface, export: &Export) {
        // The function may be inlined here, so its own frame needs most of the room.
        if export.frame_size <= LARGEST_UNPROBED / 8 {
            return self.call_from_frame(interface, export);
        }
        let by_value = export.params.iter().filter(|slot| slot.passing == Passing::Value);
        let below = by_value.map(|slot| interface[slot.ty].size).sum();
        self.in_probed_frame(TypeDef::VOID, below, "", |this| this.call_from_frame(interface, export));
    }

    /// Arguments in the frame are only lent. One is copied if it is to change, to be kept, or to outlive a change
    /// by a callback or to another argument: to the handle that it may have come from, or to its own elements.
    fn call_from_frame(&mut self, interface: &Interface, export: &Export) {
        let may_change_handles =
            export.calls_back || export.params.iter().any(|slot| slot.mode == Mode::Direct);
        let mut arguments = Vec::new();
        for (index, slot) in export.params.iter().enumerate() {
            let ty = interface[slot.ty].ty;
            let lent = self.capture(|this| this.slot(interface, slot));
            let must_own = self.must_own(interface, export, slot);
            if self.program[ty].is_resource {
                arguments.push(self.resource_argument(ty, slot, index, lent, must_own));
                continue;
            }
            if let Mode::InPlace { may_be_kept } = slot.mode {
                self.line("");
                self.instance("InPlace", self.program.element(ty));
                write!(self, " argument_{index}({lent}, {may_be_kept});");
                arguments.push(format!("argument_{index}.list"));
                continue;
            }
            let is_at_risk = slot.passing != Passing::Place && may_change_handles && self.program[ty].owns;
            let is_exposed = !must_own && is_exposed(interface, export, slot);
            if slot.mode != Mode::InOut && !must_own && !is_at_risk && !is_exposed {
                arguments.push(lent);
                continue;
            }
            let own = format!("argument_{index}");
            self.line("");
            self.ty(ty);
            write!(self, " {own} = {lent};");
            if must_own {
                self.line_fmt(format_args!("crow_own_{}({own});", ty.index()));
            }
            if is_exposed {
                self.copy_if_changed(interface, export, &own);
            }
            self.uses.insert("take");
            arguments.push(if slot.passing == Passing::Value { format!("crow::take({own})") } else { own });
        }
        let call = self.capture(|this| match export.target {
            Target::Function(function) => {
                this.function_name(function);
                let site = this.program[function].takes_site.then_some("nullptr");
                write!(
                    this,
                    "({})",
                    Vec::from_iter(arguments.iter().map(String::as_str).chain(site)).join(", ")
                );
            }
            Target::Assign => {
                this.put("*reinterpret_cast<");
                this.ty(interface[export.params[1].ty].ty);
                write!(this, "*>({}) = {}", arguments[0], arguments[1]);
            }
            Target::Field(index) => {
                write!(this, "({}).", arguments[0]);
                let handle = interface[export.params[0].ty].ty;
                this.member(handle, index);
                this.unseal(this.program.part(handle, index));
            }
        });
        self.line_fmt(format_args!("{}{call};", if export.result.is_some() { "auto result = " } else { "" }));
        let changed = export.params.iter().zip(&arguments).filter(|(slot, _)| slot.mode == Mode::InOut);
        for (slot, value) in changed.chain(export.result.iter().zip([&"result".to_owned()])) {
            self.line("");
            self.runtime("move_to");
            write!(self, "(frame + {}, {value});", slot.offset);
        }
    }

    /// A resource is used where it is, or moved from there.
    fn resource_argument(
        &mut self,
        ty: Ty,
        slot: &Slot,
        index: usize,
        lent: String,
        must_own: bool,
    ) -> String {
        if slot.mode != Mode::Take {
            return lent;
        }
        self.uses.insert("take");
        if !must_own {
            return format!("crow::take({lent})");
        }
        self.line_fmt(format_args!("auto argument_{index} = crow::take({lent});"));
        self.line_fmt(format_args!("crow_own_{}(argument_{index});", ty.index()));
        format!("crow::take(argument_{index})")
    }

    /// Gives a string or a list of plain data its own elements, if another argument leads to any of them.
    fn copy_if_changed(&mut self, interface: &Interface, export: &Export, list: &str) {
        for slot in changing_slots(interface, export) {
            self.line("");
            self.runtime("keep_apart");
            write!(self, "({list}, {}", if slot.mode == Mode::Direct { "&" } else { "" });
            self.slot(interface, slot);
            self.put(");");
        }
    }

    /// What is nested has been converted element by element, so copying it costs little more than searching it.
    fn must_own(&self, interface: &Interface, export: &Export, slot: &Slot) -> bool {
        if interface[slot.ty].holds.resource {
            return slot.mode == Mode::Take && borrows(interface, slot);
        }
        let is_flat = match interface[slot.ty].shape {
            Shape::List(element) => !interface[element].holds.special,
            ref shape => matches!(shape, Shape::Str),
        };
        // Nothing tells what changing a C++ object frees.
        let changes_object =
            export.params.iter().any(|it| it.mode == Mode::Direct && interface.is_cpp_object(it.ty));
        ((export.may_keep || changes_object) && borrows(interface, slot))
            || (!is_flat && is_exposed(interface, export, slot))
    }

    /// Defines, for each type that needs one, a function that copies whatever a value has borrowed from the caller.
    fn owners(&mut self, interface: &Interface) {
        let handles =
            interface.types.iter().filter(|(_, crossing)| matches!(crossing.shape, Shape::Handle(_)));
        let handles: FxHashSet<Ty> = handles.map(|(_, crossing)| crossing.ty).collect();
        let slots =
            interface.exports.iter().flat_map(|export| export.params.iter().map(move |slot| (export, slot)));
        let kept = slots.filter(|(export, slot)| self.must_own(interface, export, slot));
        let mut waiting: Vec<Ty> = kept.map(|(_, slot)| interface[slot.ty].ty).collect();
        let (mut seen, mut definitions) = (FxHashSet::default(), String::new());
        while let Some(ty) = waiting.pop() {
            if !seen.insert(ty) {
                continue;
            }
            let head =
                format!("static void crow_own_{}({}& value)", ty.index(), self.capture(|this| this.ty(ty)));
            self.line_fmt(format_args!("{head};"));
            let borrows = |part: &Ty| self.program[*part].owns && !handles.contains(part);
            let parts: Vec<_> =
                self.program[ty].kind.held().into_iter().map(|part| part.filter(borrows)).collect();
            waiting.extend(parts.iter().flatten());
            definitions += &self.capture(|this| {
                write!(this, "\n\n{head}");
                this.braces(|this| this.own_parts(ty, &parts));
            });
        }
        self.put(&definitions);
    }

    fn own_parts(&mut self, ty: Ty, parts: &[Option<Ty>]) {
        let kind = &self.program[ty].kind;
        self.uses.extend(["unique", "size"]);
        match kind {
            TypeKind::List(_) | TypeKind::Boxed(_) if self.program[ty].is_resource => {
                self.line("");
                self.runtime("adopt");
                self.put("(value);");
            }
            TypeKind::Str | TypeKind::List(_) | TypeKind::Boxed(_) => self.line("value.unique(nullptr);"),
            _ => {}
        }
        for (index, part) in parts.iter().enumerate() {
            let Some(part) = part else { continue };
            let own = format!("crow_own_{}", part.index());
            match kind {
                TypeKind::Struct(..) => {
                    self.line_fmt(format_args!("{own}(value."));
                    self.member(ty, index);
                    self.unseal(*part);
                }
                TypeKind::Enum(..) => {
                    self.line_fmt(format_args!("if (value.tag == {index}) {own}(value."));
                    self.payload(ty, index);
                    self.unseal(*part);
                }
                TypeKind::Boxed(_) => self.line_fmt(format_args!("{own}(*value")),
                _ => self.line_fmt(format_args!("for (isize i = 0; i < value.size(); ++i) {own}(value[i]")),
            }
            self.put(");");
        }
    }
}

fn borrows(interface: &Interface, slot: &Slot) -> bool {
    !matches!(slot.mode, Mode::Direct | Mode::InPlace { .. }) && interface[slot.ty].holds.storage
}

/// The arguments through which the caller's own memory may be changed during the call.
fn changing_slots<'e>(interface: &Interface, export: &'e Export) -> impl Iterator<Item = &'e Slot> {
    export.params.iter().filter(|slot| match interface[slot.ty].shape {
        Shape::Handle(_) => false,
        Shape::Pointer(Some(_)) => true,
        _ => matches!(slot.mode, Mode::Direct | Mode::InPlace { .. }),
    })
}

fn is_exposed(interface: &Interface, export: &Export, slot: &Slot) -> bool {
    borrows(interface, slot) && changing_slots(interface, export).next().is_some()
}

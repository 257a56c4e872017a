//! How each type crosses and how each call is made. A host's printer has only to spell these.
//!
//! A printer writes two functions for each type, from its [`Put`] and its [`Get`], and one for each export, from its
//! [`Step`]s. What is put is only lent: it may point at the host's own memory, or into an *arena* that lasts for the call.

use super::{Case, EnumKind, Export, Handle, Interface, Mode, Part, Role, Shape, Slot, TypeRef};
use crate::mir::Passing;
use crate::types::IntType;

/// How a value gets into a frame.
pub enum Put<'i> {
    /// The host's type is laid out as Crow's.
    Bytes,
    /// The frame points at the host's own text, or elements of plain data.
    Lend,
    /// One by one, in a list that is made in the arena.
    List(Elements),
    Array(Elements),
    Parts(&'i [Part]),
    /// The tag at the start, and then the parts of that case.
    Cases(EnumKind, IntType, &'i [Case]),
    /// The bytes that a handle leads to.
    Handle,
    /// Likewise, and the arena notes where they came from.
    Resource,
    /// A type without content still takes a byte.
    Nothing,
}

/// How a host makes a value of its own from one of Crow's.
pub enum Get<'i> {
    Bytes,
    Text,
    List(Elements),
    Array(Elements),
    Parts(&'i [Part]),
    /// A panic may have left a tag that is no case, or a box that is null. Either is a panic again.
    Cases(EnumKind, IntType, &'i [Case]),
    Handle(&'i Handle),
    Nothing,
}

#[derive(Clone, Copy)]
pub struct Elements {
    pub ty: TypeRef,
    /// From one to the next.
    pub stride: u64,
}

/// What to look at in plain data before it is lent, where a host can store any number in an enum.
pub enum Check<'i> {
    Elements(TypeRef),
    /// Those that need it, with their positions.
    Parts(Vec<(usize, &'i Part)>),
    Variant,
}

/// A step of a call. The numbers are positions of parameters.
pub enum Step<'i> {
    /// Panics if any two of these overlap, where the host's own rules allow that.
    DemandApart(Vec<usize>),
    /// Puts the address of the host's plain data in the frame.
    Address(usize, &'i Slot),
    /// Puts the address that a handle holds in the frame.
    HandleAddress(usize, &'i Slot),
    /// Tells the arena whether the resources that follow are taken. What Crow leaves of those goes back to their handles.
    Taking(bool),
    Put(usize, &'i Slot),
    /// Points a list in the frame at the host's elements, for Crow to change.
    LendElements(usize, &'i Slot),
    /// Wraps the host's object without `release`, puts the handle's address in the frame, and recalls it after the call.
    /// A value that came from Crow is given by its own handle.
    LendCallback(usize, &'i Slot),
    /// Sees to it that no callback uses a handle which the call changes, where the host's own rules allow that.
    Withhold(usize),
    /// Likewise panics if a resource that is changed or taken is given twice: among these handles, or what has been put.
    DemandResourcesApart(Vec<(usize, &'i Slot)>),
    /// Calls the symbol, and passes a failure on.
    Call,
    /// Sees to it that this symbol drops the outputs, whatever happens next.
    Guard(&'i str),
    ReadChanged(usize, &'i Slot),
    ReadResult(&'i Slot),
    /// Drops the outputs, unless that can wait for the end of the call.
    Release,
    AssignChanged(usize),
    ReturnResult,
}

/// How a host serves one method of its object, whose signature is that of the export which calls the same method in Crow.
/// The numbers are positions of slots. They are those of the export's parameters, with the result in the place of `self`.
pub struct Callback<'i> {
    pub method: usize,
    pub arguments: Vec<(usize, &'i Slot, Receive)>,
    /// What goes back to its slot if the call succeeds: plain data is put there, and the rest goes through the export
    /// that assigns its type. A result comes last.
    pub outputs: Vec<(usize, &'i Slot, Option<usize>)>,
}

/// How a callback gets an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receive {
    /// It gets a value of its own.
    Copy,
    /// It reads text or a list of plain data where it lies.
    View,
    /// It changes plain data where it lies.
    Place,
    /// A handle that leads to the slot, and must not be dropped or outlive the call.
    Borrow,
    /// A new handle to zero bytes, which are swapped with the slot's for the length of the call.
    Swap,
}

impl Interface {
    pub(super) fn callback_plan(&self, method: usize) -> Callback<'_> {
        let export = &self.exports[method];
        let params = export.params.iter().enumerate().skip(1);
        let assigner = |slot: &Slot| self.helper(slot.ty, Role::Assign);
        Callback {
            method,
            arguments: params.map(|(position, slot)| (position, slot, self.receive(slot))).collect(),
            outputs: self
                .callback_outputs(export)
                .map(|(position, slot)| (position, slot, assigner(slot)))
                .collect(),
        }
    }

    pub(super) fn callback_outputs<'i>(
        &'i self,
        export: &'i Export,
    ) -> impl Iterator<Item = (usize, &'i Slot)> {
        let params = export.params.iter().enumerate().skip(1);
        let changed = params.filter(|(_, slot)| slot.mode != Mode::In && self.receive(slot) == Receive::Copy);
        changed.chain(export.result.iter().map(|slot| (0, slot)))
    }

    fn receive(&self, slot: &Slot) -> Receive {
        match (slot.mode, &self[slot.ty].shape) {
            (Mode::In, Shape::Handle(_)) if slot.is_address => Receive::Borrow,
            (Mode::Direct, Shape::Handle(_)) => Receive::Swap,
            _ if self.needs_check(slot.ty) => Receive::Copy,
            (Mode::Direct, _) => Receive::Place,
            (Mode::In, _) if matches!(self.put_plan(slot.ty), Put::Lend) => Receive::View,
            _ => Receive::Copy,
        }
    }

    pub(super) fn put_plan(&self, id: TypeRef) -> Put<'_> {
        match &self[id].shape {
            _ if !self[id].holds.special => Put::Bytes,
            Shape::Str => Put::Lend,
            &Shape::List(element) if !self[element].holds.special => Put::Lend,
            &Shape::List(element) => Put::List(self.elements(element)),
            &Shape::Array(element, _) => Put::Array(self.elements(element)),
            Shape::Struct(parts) | Shape::Tuple(parts) if !parts.is_empty() => Put::Parts(parts),
            Shape::Enum(kind, tag, cases) if !cases.is_empty() => Put::Cases(*kind, *tag, cases),
            Shape::Handle(_) if self[id].holds.resource => Put::Resource,
            Shape::Handle(_) => Put::Handle,
            _ => Put::Nothing,
        }
    }

    pub(super) fn get_plan(&self, id: TypeRef) -> Get<'_> {
        match &self[id].shape {
            _ if !self[id].holds.special && !self[id].holds.plain_enum => Get::Bytes,
            Shape::Str => Get::Text,
            &Shape::List(element) => Get::List(self.elements(element)),
            &Shape::Array(element, _) => Get::Array(self.elements(element)),
            Shape::Struct(parts) | Shape::Tuple(parts) => Get::Parts(parts),
            Shape::Enum(kind, tag, cases) => Get::Cases(*kind, *tag, cases),
            Shape::Handle(handle) => Get::Handle(handle),
            _ => Get::Nothing,
        }
    }

    fn elements(&self, ty: TypeRef) -> Elements {
        Elements { ty, stride: self[ty].size }
    }

    /// Whether the type crosses as it lies, or as a list of such, and has an enum in it.
    pub(super) fn needs_check(&self, id: TypeRef) -> bool {
        let id = if let Shape::List(element) = self[id].shape { element } else { id };
        self[id].holds.plain_enum && !self[id].holds.special
    }

    pub(super) fn check_plan(&self, id: TypeRef) -> Option<Check<'_>> {
        self.needs_check(id).then(|| match &self[id].shape {
            Shape::List(element) | Shape::Array(element, _) => Check::Elements(*element),
            Shape::Struct(parts) => {
                Check::Parts(parts.iter().enumerate().filter(|(_, part)| self.needs_check(part.ty)).collect())
            }
            _ => Check::Variant,
        })
    }

    /// Whether the arena may come to hold anything.
    pub(super) fn needs_arena(&self, export: &Export) -> bool {
        let mut values = export.params.iter().filter(|slot| !slot.is_address);
        values.any(|slot| {
            let holds = self[slot.ty].holds;
            (holds.storage || holds.function || holds.resource)
                && !matches!(self.put_plan(slot.ty), Put::Lend)
        })
    }

    pub(super) fn call_plan<'i>(&self, export: &'i Export) -> Vec<Step<'i>> {
        let params = || export.params.iter().enumerate();
        let places =
            Vec::from_iter(params().filter(|(_, slot)| slot.passing == Passing::Place).map(|it| it.0));
        let mut steps = Vec::from_iter((places.len() > 1).then_some(Step::DemandApart(places)));
        for (position, slot) in params() {
            let crossing = &self[slot.ty];
            if crossing.holds.resource && !slot.is_address {
                steps.push(Step::Taking(slot.mode == Mode::Take));
            }
            steps.push(match crossing.shape {
                _ if slot.mode == Mode::Callback => Step::LendCallback(position, slot),
                _ if matches!(slot.mode, Mode::InPlace { .. }) => Step::LendElements(position, slot),
                _ if !slot.is_address => Step::Put(position, slot),
                Shape::Handle(_) => Step::HandleAddress(position, slot),
                _ => Step::Address(position, slot),
            });
        }
        let resources = || params().filter(|(_, slot)| self[slot.ty].holds.resource);
        if resources().count() > 1 && resources().any(|(_, slot)| slot.mode != Mode::In) {
            steps.push(Step::DemandResourcesApart(
                resources().filter(|(_, slot)| slot.is_address && !self.is_cpp_object(slot.ty)).collect(),
            ));
        }
        let is_withheld =
            |slot: &Slot| export.calls_back && slot.mode == Mode::Direct && self.handle(slot.ty).is_some();
        steps.extend(
            params().filter(|(_, slot)| is_withheld(slot)).map(|(position, _)| Step::Withhold(position)),
        );
        steps.push(Step::Call);
        steps.extend(export.release_symbol.as_deref().map(Step::Guard));
        // All is read before anything is assigned, since an output may point into an argument.
        let changed = || params().filter(|(_, slot)| slot.mode == Mode::InOut);
        steps.extend(changed().map(|(position, slot)| Step::ReadChanged(position, slot)));
        steps.extend(export.result.as_ref().map(Step::ReadResult));
        steps.extend(export.release_symbol.as_ref().map(|_| Step::Release));
        steps.extend(changed().map(|(position, _)| Step::AssignChanged(position)));
        steps.extend(export.result.as_ref().map(|_| Step::ReturnResult));
        steps
    }
}

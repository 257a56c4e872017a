//! How each type crosses and how each call is made. A host's printer has only to spell these.
//!
//! A printer writes two functions for each type, from its [`Put`] and its [`Get`], and one for each export, from its
//! [`Step`]s. What is put is only lent: it may point at the host's own memory, or into an *arena* that lasts for the call.

use super::{Case, EnumKind, Export, Handle, Interface, Mode, Part, Shape, Slot, TypeRef};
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

impl Interface {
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
                _ if !slot.is_address => Step::Put(position, slot),
                Shape::Handle(_) => Step::HandleAddress(position, slot),
                _ => Step::Address(position, slot),
            });
        }
        let resources = || params().filter(|(_, slot)| self[slot.ty].holds.resource);
        if resources().count() > 1 && resources().any(|(_, slot)| slot.mode != Mode::In) {
            steps.push(Step::DemandResourcesApart(resources().filter(|(_, slot)| slot.is_address).collect()));
        }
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

//! The order and manner in which a caller fills a frame and empties it, which each language has only to spell.

use super::{Case, EnumKind, Export, Interface, Mode, Part, Shape, Slot, TypeRef};
use crate::types::IntType;

/// How a value gets into a frame.
pub enum Put<'i> {
    /// The caller's type is laid out as Crow's.
    Bytes,
    /// The frame points at the caller's own text or elements.
    Lend,
    /// One by one, in the frame itself or else in a list that is made in the arena.
    Elements {
        element: usize,
        size: u64,
        is_list: bool,
    },
    Parts(&'i [Part]),
    Cases(EnumKind, IntType, &'i [Case]),
    /// The bytes that a handle leads to.
    Handle,
    /// Likewise, and the arena notes where they came from.
    Resource,
    /// A type without content still takes a byte.
    Nothing,
}

/// A step of a call. The numbers are positions of parameters.
pub enum Step<'i> {
    /// Puts the address of the caller's plain data in the frame.
    Address(usize, &'i Slot),
    /// Puts the address that a handle holds in the frame.
    HandleAddress(usize, &'i Slot),
    /// Tells the arena whether the resources that follow are taken. What Crow leaves of those goes back to their handles.
    Taking(bool),
    Put(usize, &'i Slot),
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
            shape @ &(Shape::List(element) | Shape::Array(element, _)) => Put::Elements {
                element: element.index(),
                size: self[element].size,
                is_list: matches!(shape, Shape::List(_)),
            },
            Shape::Struct(parts) | Shape::Tuple(parts) if !parts.is_empty() => Put::Parts(parts),
            Shape::Enum(kind, tag, cases) if !cases.is_empty() => Put::Cases(*kind, *tag, cases),
            Shape::Handle { .. } if self[id].holds.resource => Put::Resource,
            Shape::Handle { .. } => Put::Handle,
            _ => Put::Nothing,
        }
    }

    pub(super) fn call_plan<'i>(&self, export: &'i Export) -> Vec<Step<'i>> {
        let params = || export.params.iter().enumerate();
        let mut steps = Vec::new();
        for (position, slot) in params() {
            let crossing = &self[slot.ty];
            if crossing.holds.resource && !slot.is_address {
                steps.push(Step::Taking(slot.mode == Mode::Take));
            }
            steps.push(match crossing.shape {
                _ if !slot.is_address => Step::Put(position, slot),
                Shape::Handle { .. } => Step::HandleAddress(position, slot),
                _ => Step::Address(position, slot),
            });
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

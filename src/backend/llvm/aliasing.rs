//! Tells the optimiser which loads and stores cannot touch the same memory.
//!
//! The nodes form a tree, in which an access may alias those above and below it. The upper part is clang's own, so
//! that it agrees with the runtime's code. Under each scalar type come its elements, and each field of that type.

use rustc_hash::FxHashMap;

use super::ir::{Counter, Relative, Scalar, put};
use crate::mir::Ty;
use crate::types::FloatType;

/// What is known of the memory at an address, beside its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// It may have been stored as another type: it is a payload, or a pointer may lead to it.
    Untyped,
    Typed,
    Element,
    Field(Ty, u32),
    /// The length in a list's header.
    Length,
}

/// The numbered metadata of a module.
#[derive(Default)]
pub struct Metadata {
    pub text: String,
    pub count: u32,
    accesses: FxHashMap<(Scalar, Region), Relative>,
}

impl Metadata {
    /// Numbers start beyond those of the runtime's module, with which this one may be joined.
    pub const FIRST: u32 = 100_000;

    pub fn add(&mut self, node: &str) -> Relative {
        let number = Relative(Counter::Metadata, Metadata::FIRST + self.count);
        self.count += 1;
        put!(&mut self.text, "!", number, " = ", node, "\n");
        number
    }

    /// The `!tbaa` tag of an access.
    pub fn access(&mut self, ty: Scalar, region: Region) -> Option<Relative> {
        if region == Region::Untyped {
            return None;
        }
        if let Some(&known) = self.accesses.get(&(ty, region)) {
            return Some(known);
        }
        let node = self.add(&type_node(ty, region));
        let tag = self.add(&format!("!{{!{node}, !{node}, i64 0}}"));
        self.accesses.insert((ty, region), tag);
        Some(tag)
    }
}

impl Region {
    /// The region of a part that lies in place inside this one.
    pub fn inner(self, part: Region) -> Region {
        if self == Region::Untyped { self } else { part }
    }
}

fn type_node(ty: Scalar, region: Region) -> String {
    let under = |parent: String, name: &str| format!("!{{!\"{name}\", {parent}, i64 0}}");
    let any = under("!{!\"Simple C++ TBAA\"}".into(), "omnipotent char");
    match region {
        Region::Length => under(any, "long long"),
        Region::Element => under(under(any, c_name(ty)), "element"),
        Region::Field(owner, index) => under(under(any, c_name(ty)), &format!("t{}.{index}", owner.index())),
        Region::Typed | Region::Untyped => under(any, c_name(ty)),
    }
}

fn c_name(ty: Scalar) -> &'static str {
    match (ty, ty.size()) {
        (Scalar::Bool, _) => "bool",
        (Scalar::Pointer, _) => "any pointer",
        (Scalar::Float(FloatType::F32), _) => "float",
        (Scalar::Float(FloatType::F64), _) => "double",
        // Unlike C's `char`, this aliases nothing else.
        (_, 1) => "byte",
        (_, 2) => "short",
        (_, 4) => "int",
        _ => "long",
    }
}

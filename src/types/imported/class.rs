//! C++ types as Crow's. A number, a pointer or a string becomes what Crow has, and the rest become a [`Class`].

use super::headers::alias_for;
use super::{Answer, ClassFacts, CppType, CppUse, Expression, Form, Gives, Named, Question, Shape, is_guess};
use crate::parallel::lock;
use crate::source::{Few, Id, Span};
use crate::types::{IntType, Layout, Model, Type, TypeId};

/// Crow's lists and boxes align their contents to no more than this.
const MOST_ALIGNED: u64 = 8;

#[derive(Debug)]
pub struct Class {
    /// For messages.
    pub name: String,
    pub spelling: String,
    pub kind: ClassKind,
    pub shape: Shape,
    /// Of the C++ object. The size is 0 if that is not known.
    pub layout: Layout,
    /// A copy may refer to the same memory, as that of an iterator does.
    pub holds_address: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClassKind {
    /// No type, but a namespace, a template or a set of overloads, which an alias may name.
    Path,
    Enum(IntType),
    /// Its values are bytes.
    Plain,
    /// A value is a handle for an object that never moves. It is a resource, even if it can be copied.
    Object,
    /// What a pointer to this object type points to: the object itself, and not a handle.
    Pointee(TypeId),
}

/// What Crow itself does with a C++ value, wherever one is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ability {
    Default,
    Copy,
    Equal,
    Less,
    Hash,
}

impl Ability {
    pub fn code(self, class: &Class) -> CppUse {
        let ty = &class.spelling;
        let (hint, code, count) = match self {
            Ability::Default => ("default", format!("{ty}()"), 0),
            Ability::Copy => ("copy", format!("{ty}($0)"), 1),
            Ability::Equal => ("equal", "static_cast<bool>($0 == $1)".to_owned(), 2),
            Ability::Less => ("less", "static_cast<bool>($0 < $1)".to_owned(), 2),
            Ability::Hash => ("hash", format!("crow_u64(::std::hash<{ty}>()($0))"), 1),
        };
        // No module has this index, so no macro of any applies.
        CppUse::new(u32::MAX, hint, code, vec![class.read(); count], Gives::Value)
    }
}

impl Class {
    /// How a value goes to C++ only to be looked at.
    pub fn read(&self) -> Form {
        match self.kind {
            ClassKind::Enum(_) => Form::new(&self.spelling, format!("static_cast<{}>(#)", self.spelling)),
            _ => Form::object(&self.spelling, " const&"),
        }
    }

    /// It stands for the answer to an open question.
    pub fn is_guess(&self) -> bool {
        is_guess(&self.spelling)
    }
}

impl Model {
    #[inline]
    pub fn class(&self, ty: TypeId) -> Option<&Class> {
        if let Type::Cpp(id) = self.types.get(ty) {
            Some(&self.imports.classes.entry(id.index()).1)
        } else {
            None
        }
    }

    pub fn class_kind(&self, ty: TypeId) -> Option<ClassKind> {
        self.class(ty).map(|class| class.kind)
    }

    /// Whether it is a C++ type, or an array of one.
    pub fn is_imported(&self, ty: TypeId) -> bool {
        match self.types.get(ty) {
            Type::Array(element, _) => self.is_imported(element),
            kind => matches!(kind, Type::Cpp(_)),
        }
    }

    pub fn is_object(&self, ty: TypeId) -> bool {
        self.class_kind(ty) == Some(ClassKind::Object)
    }

    fn add_class(&self, key: String, make: impl FnOnce() -> Class) -> TypeId {
        let classes = &self.imports.classes;
        let index = classes.find(&key).unwrap_or_else(|| classes.add(key, make()));
        self.types.intern(Type::Cpp(Id::new(index)))
    }

    fn bare_class(&self, name: &str, spelling: String, kind: ClassKind) -> TypeId {
        let layout = Layout { size: 0, align: 1 };
        self.add_class(format!("{kind:?} {spelling}"), || Class {
            name: name.to_owned(),
            spelling,
            kind,
            shape: Shape::Other,
            layout,
            holds_address: false,
        })
    }

    pub fn path_type(&self, path: &str) -> TypeId {
        self.bare_class(path, path.to_owned(), ClassKind::Path)
    }

    /// An object type of which nothing is known but how to spell it.
    pub fn spelled_type(&self, spelling: &str) -> TypeId {
        self.bare_class(spelling, format!("crow_Id<{spelling}>"), ClassKind::Object)
    }

    /// One of the bridge's own, which takes about this much room.
    pub fn bridge_type(&self, spelling: &str, layout: Layout) -> TypeId {
        self.add_class(format!("bridge {spelling}"), || Class {
            name: spelling.to_owned(),
            spelling: spelling.to_owned(),
            kind: ClassKind::Object,
            shape: Shape::Other,
            layout,
            holds_address: false,
        })
    }

    /// Room for a scalar of this C++ type, which so has an address.
    pub fn stored_scalar(&self, spelling: &str) -> TypeId {
        self.add_class(format!("stored {spelling}"), || Class {
            name: spelling.to_owned(),
            spelling: format!("crow_Id<{spelling}>"),
            kind: ClassKind::Plain,
            shape: Shape::Other,
            layout: self.layout(Type::F64),
            holds_address: false,
        })
    }

    pub fn pointer_to(&self, target: TypeId) -> TypeId {
        let target = match self.class(target) {
            Some(class) if class.kind == ClassKind::Object => {
                self.bare_class(&class.name, class.spelling.clone(), ClassKind::Pointee(target))
            }
            _ => target,
        };
        self.types.intern(Type::Pointer(target))
    }

    /// The Crow type for `cpp`, in which a class stays one. `origin` spells it, in `module`, if nothing else does.
    pub fn kept_type(&self, cpp: &CppType, origin: &str, module: u32) -> TypeId {
        match cpp {
            CppType::Void => Type::VOID,
            CppType::Bool => Type::BOOL,
            CppType::Char => Type::CHAR,
            CppType::Float => Type::F32,
            CppType::Double => Type::F64,
            CppType::Int { .. } => cpp.as_int().map_or(Type::ERROR, Type::int),
            CppType::Pointer(target) => {
                self.pointer_to(self.kept_type(target, &format!("crow_Target<{origin}>"), module))
            }
            CppType::Array(element, length) => {
                let element = self.kept_type(element, &format!("crow_Target<{origin}>"), module);
                match self.class(element).filter(|_| self.is_object(element)) {
                    Some(class) => self.spelled_type(&format!("{}[{length}]", class.spelling)),
                    None => self.types.intern(Type::Array(element, *length)),
                }
            }
            CppType::Named(named) => self.named_type(named, origin, module),
        }
    }

    /// The Crow type that a value of `cpp` is read as.
    pub fn read_type(&self, cpp: &CppType, origin: &str, module: u32) -> TypeId {
        let part = |at: usize, part| self.read_type(part, &format!("crow_Argument<{at}, {origin}>"), module);
        match cpp.shape() {
            Shape::Text => Type::STR,
            Shape::Optional(inner) => {
                self.types.substitute(self.symbols[self.library.option].ty, &[part(0, inner)])
            }
            Shape::Tuple(parts) => {
                self.types.tuple(&Few::from_iter(parts.iter().enumerate().map(|(at, it)| part(at, it))))
            }
            _ => self.kept_type(cpp, origin, module),
        }
    }

    fn named_type(&self, named: &Named, origin: &str, module: u32) -> TypeId {
        let unknown = ClassFacts { id: named.id, size: 0, align: 1, is_trivial: false, holds_address: true };
        let facts = |spelling: &str| match self.imports.ask(&Question::Class(spelling.to_owned()), Span::NONE)
        {
            Some(Answer::Class(facts)) => facts.filter(|facts| facts.id == named.id),
            _ => Some(unknown),
        };
        let is_one_word = named.name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
        let mut spelling = if is_one_word { named.name.clone() } else { format!("crow_Id<{}>", named.name) };
        let is_nameless = ["(lambda", "(unnamed", "(anonymous"].iter().any(|word| named.name.contains(word));
        let mut found = if is_nameless { None } else { facts(&spelling) };
        if found.is_none() {
            if is_guess(origin) {
                return self.spelled_type(origin);
            }
            spelling = alias_for(named.id);
            lock(&self.imports.origins)
                .entry(spelling.clone())
                .or_default()
                .insert((origin.to_owned(), module));
            found = facts(&spelling);
        }
        let ClassFacts { size, align, is_trivial, holds_address, .. } = found.unwrap_or(unknown);
        let kind = match &named.shape {
            Shape::Enum { tag, .. } => ClassKind::Enum(tag.as_int().unwrap_or(IntType::U8)),
            _ if is_trivial && align <= MOST_ALIGNED => ClassKind::Plain,
            _ => ClassKind::Object,
        };
        let (name, shape, layout) = (named.name.clone(), named.shape.clone(), Layout { size, align });
        self.add_class(alias_for(named.id), || Class { name, spelling, kind, shape, layout, holds_address })
    }

    /// Only trying it tells: `std::vector<std::unique_ptr<T>>` claims that it can be copied.
    pub fn is_able(&self, class: &Class, ability: Ability) -> bool {
        let CppUse { module, code, prelude, forms, .. } = ability.code(class);
        let forms = forms.into_iter().map(|form| vec![form.ty]).collect();
        let question = Question::Use(Expression { module, code, prelude, forms });
        class.is_guess() || !matches!(self.imports.ask(&question, Span::NONE), Some(Answer::Use(Err(_))))
    }

    /// Whether `ty` is a resource only because it holds C++ objects, all of which can be copied.
    pub fn is_copied_resource(&self, ty: TypeId) -> bool {
        self.has_imports() && self.is_resource(ty) && self.uncopyable_part(ty).is_none()
    }

    pub fn uncopyable_part(&self, ty: TypeId) -> Option<TypeId> {
        *self.memo.uncopyable_part.value(ty, || {
            let is_uncopyable = |part| {
                self.is_marked(part)
                    && self.class(part).is_none_or(|class| !self.is_able(class, Ability::Copy))
            };
            if self.types.has_param(ty) {
                self.marked_part(ty).filter(|&part| is_uncopyable(part))
            } else {
                self.find_held(ty, is_uncopyable)
            }
        })
    }

    pub fn has_imports(&self) -> bool {
        !self.imports.known.headers.includes.is_empty()
    }
}

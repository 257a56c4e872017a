//! What may be named and done at the point that is being generated.

use std::rc::Rc;

use super::Generator;
use super::place::{Part, Path};
use crate::tree::*;
use crate::types::Type;

/// A bit for each global that code may use.
pub type Uses = u32;
/// The code reaches a macro, a function value or a global pointer, so it is kept out of initialisers.
pub const INDIRECT: Uses = 1 << 31;
pub const ANYTHING: Uses = Uses::MAX;

#[derive(Clone, Default)]
pub struct Context {
    pub visible: Vec<Visible>,
    pub nesting: usize,
    /// The places that must not be named here.
    pub lent: Vec<Path>,
    /// The globals among them, which no callee may use.
    pub banned: Uses,
    /// Those that a jump may go to, the outermost first.
    pub loops: Vec<Id>,
    /// What `return` takes, where it is allowed.
    pub result: Option<Type>,
    /// A macro's arguments could break any rule about loans, guards, `defer` or closures, so its body has none.
    pub in_macro: bool,
    /// In a generic function, the one sure source of a `T`.
    pub sample: Option<Variable>,
    /// Names that must not be hidden.
    pub kept: Vec<Name>,
    /// The resources that must not be moved here.
    pub pinned: Vec<Id>,
    /// Each loop or `defer` around, with the least nesting of a resource that may be moved in it.
    pub floors: Vec<(Id, usize)>,
}

#[derive(Clone)]
pub struct Visible {
    pub variable: Variable,
    pub changeable: bool,
    pub role: Role,
    pub parts: Rc<[Part]>,
    pub nesting: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Local,
    Counter,
    MacroParameter,
    Global(Uses),
}

impl Visible {
    pub fn uses(&self) -> Uses {
        if let Role::Global(bit) = self.role { bit } else { 0 }
    }
}

impl Generator {
    /// In a scope of its own, after which the context is as before.
    pub(super) fn within<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.context.clone();
        self.context.nesting += 1;
        let made = work(self);
        self.context = outer;
        made
    }

    pub(super) fn declare(&mut self, ty: &Type, changeable: bool, role: Role) -> Variable {
        let name = self.local_name();
        self.declare_as(name, ty, changeable, role)
    }

    pub(super) fn can_declare(&self, name: Name) -> bool {
        let Context { visible, nesting, kept, .. } = &self.context;
        !kept.contains(&name) && !visible.iter().any(|it| it.variable.name == name && it.nesting == *nesting)
    }

    pub(super) fn local_name(&mut self) -> Name {
        let free: Vec<_> = self.names.locals.iter().copied().filter(|name| self.can_declare(name)).collect();
        let name = self.rng.choice(free);
        name.unwrap_or_else(|| self.names.fresh())
    }

    pub(super) fn declare_as(&mut self, name: Name, ty: &Type, changeable: bool, role: Role) -> Variable {
        let declaration = self.unseen(name, ty, changeable);
        self.show(declaration, role)
    }

    /// A variable that the generator will not name unasked.
    pub(super) fn unseen(&mut self, name: Name, ty: &Type, changeable: bool) -> Declaration {
        Declaration { id: self.id(), name, ty: ty.clone(), changeable, storage: Storage::Own }
    }

    pub(super) fn show(&mut self, declaration: Declaration, role: Role) -> Variable {
        let variable = Rc::new(declaration);
        let Declaration { name, ref ty, changeable, .. } = *variable;
        let (parts, nesting) = (self.parts(ty).into(), self.context.nesting);
        self.context.visible.retain(|it| it.variable.name != name);
        self.context.visible.push(Visible { variable: variable.clone(), changeable, role, parts, nesting });
        self.focus = variable.id;
        variable
    }

    /// Lets `expr` be written again anywhere in the rest of this scope.
    pub(super) fn keep_names(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Variable(variable) => self.context.kept.push(variable.name),
            Kind::Format(named) => self.context.kept.extend(named.iter().map(|it| it.name)),
            _ => {}
        }
        expr.operands.iter().for_each(|operand| self.keep_names(operand));
    }

    pub(super) fn seen(&self, variable: &Variable) -> Option<&Visible> {
        self.context.visible.iter().find(|it| it.variable.id == variable.id)
    }

    /// Keeps `place` from being named in the rest of this scope.
    pub(super) fn lock(&mut self, place: &Expr) {
        if let Some(path) = Path::of(place) {
            self.context.banned |= self.uses_of(place);
            self.context.lent.push(path);
        }
    }

    pub(super) fn uses_of(&self, place: &Expr) -> Uses {
        place.root().and_then(|root| self.seen(root)).map_or(0, Visible::uses)
    }

    /// Notes the uses, if they are allowed here.
    pub(super) fn make_use(&mut self, uses: Uses) -> Option<()> {
        (uses & self.context.banned == 0).then(|| self.uses |= uses)
    }

    /// The variables that may be named whole.
    pub(super) fn nameable(&self, test: impl Fn(&Visible) -> bool) -> Vec<Variable> {
        let is_free = |it: &&Visible| test(it) && self.is_free(&Expr::variable(&it.variable));
        self.context.visible.iter().filter(is_free).map(|it| it.variable.clone()).collect()
    }
}

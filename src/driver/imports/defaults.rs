//! Writes out the default arguments of a call, so that their temporaries can be kept as those of other arguments are.
//! Their own text will not do: it has the names of the callee's scope, and the parameters of its template.

use clang::{Entity, EntityKind, EvaluationResult, Type, TypeKind};

use super::answers::{is_wrapper, parameter_at, unwrapped};
use super::types::{is_initializer_list, is_reference, is_standard};
use crate::types::imported::{Defaults, Temporary, TemporaryKind};

pub fn of(expr: Entity) -> Option<Defaults> {
    let mut call = unwrapped(expr);
    if call.get_kind() == EntityKind::FunctionalCastExpr {
        call = unwrapped(call.get_children().pop()?);
    }
    // The standard library copies what it keeps.
    let callee =
        call.get_reference().filter(|&it| call.get_kind() == EntityKind::CallExpr && !is_standard(it))?;
    let all = arguments(call, callee)?;
    let given = all.iter().take_while(|it| !it.is_default).count();
    let needed = all.iter().rposition(|it| it.is_default && it.may_make_temporary())? + 1;
    let mut writer = Writer::default();
    if all[..given].iter().any(|it| it.param.is_some()) {
        writer.text += ", ";
    }
    Some(match writer.list(&all[given..needed]) {
        Some(()) => Defaults::Written(writer.text, writer.temporaries),
        None => Defaults::Unwritable,
    })
}

#[derive(Clone, Copy)]
struct Argument<'tu> {
    expr: Entity<'tu>,
    /// A receiver has none.
    param: Option<Type<'tu>>,
    is_default: bool,
}

impl Argument<'_> {
    fn is_temporary(&self) -> bool {
        self.param.is_none_or(is_reference) && is_made(self.expr)
            || type_of(self.expr).is_some_and(is_initializer_list)
    }

    fn may_make_temporary(&self) -> bool {
        let inner = unwrapped(self.expr);
        let callee = inner.get_reference();
        let given = callee.and_then(|callee| arguments(inner, callee));
        let copies = |it: Entity| {
            it.get_kind() == EntityKind::Constructor
                && is_standard(it)
                && it.get_name().as_deref() != Some("span")
        };
        self.is_temporary()
            || match given {
                _ if callee.is_some_and(copies) => false,
                Some(given) => {
                    given.iter().any(Self::may_make_temporary)
                        || receiver(inner).is_some_and(|it| it.may_make_temporary())
                }
                None => parts(inner).iter().any(Self::may_make_temporary),
            }
    }
}

/// With the default of each that is left out.
fn arguments<'tu>(call: Entity<'tu>, callee: Entity<'tu>) -> Option<Vec<Argument<'tu>>> {
    let args = call.get_arguments().filter(|_| call.get_kind() == EntityKind::CallExpr)?;
    let argument = |(position, &arg): (usize, &Entity<'tu>)| {
        let (position, param) = parameter_at(callee, args.len(), position).unwrap_or_default();
        let is_default = arg.get_range().is_none() && is_wrapper(arg) && arg.get_children().is_empty();
        let default =
            || callee.get_arguments()?.get(position)?.get_children().pop().filter(Entity::is_expression);
        Some(Argument { expr: if is_default { default()? } else { arg }, param, is_default })
    };
    args.iter().enumerate().map(argument).collect()
}

fn receiver(call: Entity) -> Option<Argument> {
    let member = call.get_child(0).filter(|it| it.get_kind() == EntityKind::MemberRefExpr)?;
    Some(Argument { expr: member.get_child(0)?, param: None, is_default: false })
}

/// Those of a list in braces or a cast, which are taken by value.
fn parts(expr: Entity) -> Vec<Argument> {
    let all = expr.get_children().into_iter().filter(Entity::is_expression);
    all.map(|expr| Argument { expr, param: expr.get_type(), is_default: false }).collect()
}

fn type_of(expr: Entity) -> Option<Type> {
    Some(expr.get_type()?.get_canonical_type())
}

/// Whether `expr` is a new value, and not one that is there already.
fn is_made(expr: Entity) -> bool {
    let inner = unwrapped(expr);
    let [given, own] = [expr, inner].map(|it| type_of(it).map(|ty| ty.get_kind()));
    let named = inner.get_reference();
    given != own
        || match inner.get_kind() {
            EntityKind::DeclRefExpr => named.is_some_and(|it| it.get_kind() == EntityKind::EnumConstantDecl),
            EntityKind::CallExpr => !named.and_then(|it| it.get_result_type()).is_some_and(is_reference),
            EntityKind::UnaryOperator => {
                inner.get_child(0).and_then(type_of).is_some_and(|it| it.get_kind() != TypeKind::Pointer)
            }
            EntityKind::StringLiteral | EntityKind::MemberRefExpr | EntityKind::ArraySubscriptExpr => false,
            _ => true,
        }
}

#[derive(Default)]
struct Writer {
    text: String,
    temporaries: Vec<Temporary>,
}

impl Writer {
    fn list(&mut self, arguments: &[Argument]) -> Option<()> {
        arguments.iter().enumerate().try_for_each(|(position, argument)| {
            self.text += if position > 0 { ", " } else { "" };
            self.argument(argument)
        })
    }

    fn enclosed(&mut self, start: &str, arguments: &[Argument], end: &str) -> Option<()> {
        self.text += start;
        self.list(arguments)?;
        self.text += end;
        Some(())
    }

    fn argument(&mut self, argument: &Argument) -> Option<()> {
        let (start, ty, inner) = (self.text.len(), type_of(argument.expr)?, unwrapped(argument.expr));
        self.value(argument.expr)?;
        if !argument.is_temporary() {
            return Some(());
        }
        let (made, kind) = match (ty.get_kind(), type_of(inner)?) {
            (_, array) if is_initializer_list(ty) => {
                (array, TemporaryKind::Elements { list: ty.get_display_name(), class: None })
            }
            // It may be of a derived class.
            (TypeKind::Record, own) => (own, TemporaryKind::Class),
            _ => (ty, TemporaryKind::Scalar),
        };
        let qualifier = if ty.is_const_qualified() { " const" } else { "" };
        self.temporaries.push(Temporary {
            start,
            length: Some(self.text.len() - start),
            spelling: format!("crow_Id<{}>{qualifier}", made.get_display_name()),
            size: made.get_sizeof().ok()? as u64,
            align: made.get_alignof().ok()? as u64,
            kind,
        });
        Some(())
    }

    fn value(&mut self, expr: Entity) -> Option<()> {
        let inner = unwrapped(expr);
        // `.field = value`
        if inner.get_kind() == EntityKind::MemberRef
            && let [field, value] = expr.get_children()[..]
        {
            self.text += &format!(".{} = ", field.get_name()?);
            return self.value(value);
        }
        let (ty, named) = (type_of(inner)?, inner.get_reference());
        let class = format!("crow_Id<{}>", ty.get_display_name());
        // With its conversion, since `0` may be a pointer.
        let number = format!("crow_Id<{}>", type_of(expr)?.get_display_name());
        let text = match (inner.get_kind(), inner.evaluate()) {
            (EntityKind::DeclRefExpr, _) => path_of(named?)?,
            (EntityKind::StringLiteral, _) => inner.get_name()?.replace('$', "\\044"),
            (EntityKind::NullPtrLiteralExpr | EntityKind::GNUNullExpr, _) => "nullptr".to_owned(),
            (_, Some(EvaluationResult::SignedInteger(value))) if is_made(inner) => {
                format!("{number}({value}ll)")
            }
            (_, Some(EvaluationResult::UnsignedInteger(value))) if is_made(inner) => {
                format!("{number}({value}ull)")
            }
            (_, Some(EvaluationResult::Float(value))) if is_made(inner) => format!("{number}({value:?})"),
            (EntityKind::InitListExpr, _) if ty.get_kind() != TypeKind::Record => {
                return self.enclosed("{", &parts(inner), "}");
            }
            (EntityKind::InitListExpr, _) => return self.enclosed(&(class + "{"), &parts(inner), "}"),
            (EntityKind::FunctionalCastExpr | EntityKind::StaticCastExpr | EntityKind::CStyleCastExpr, _) => {
                return self.enclosed(&(class + "("), &parts(inner), ")");
            }
            (EntityKind::CallExpr, _) => return self.call(inner, named?, class),
            _ => return None,
        };
        self.text += &text;
        Some(())
    }

    fn call(&mut self, call: Entity, callee: Entity, class: String) -> Option<()> {
        let (mut all, name) = (arguments(call, callee)?, callee.get_name()?);
        all.retain(|it| !it.is_default || !is_standard(callee));
        let start = match callee.get_kind() {
            EntityKind::Constructor => class,
            // Its own arguments are not known, and only an operator is sure to deduce them.
            _ if callee.get_template().is_some_and(|it| it.get_kind() == EntityKind::FunctionTemplate)
                && !name.starts_with("operator") =>
            {
                return None;
            }
            kind if kind == EntityKind::FunctionDecl || callee.is_static_method() => path_of(callee)?,
            _ => {
                let first = || all.first().is_some_and(|it| it.param.is_none()).then(|| all.remove(0));
                self.argument(&receiver(call).or_else(first)?)?;
                format!(".{name}")
            }
        };
        self.enclosed(&(start + "("), &all, ")")
    }
}

fn path_of(declaration: Entity) -> Option<String> {
    let (scope, name) = (declaration.get_semantic_parent()?, declaration.get_name());
    let outer = match scope.get_type() {
        _ if scope.get_semantic_parent().is_none() => String::new(),
        Some(class) => format!("crow_Id<{}>", class.get_canonical_type().get_display_name()),
        None => path_of(scope)?,
    };
    Some(name.map_or(outer.clone(), |name| format!("{outer}::{name}")))
}

//! libclang's types, as far as Crow tells them apart.

use clang::{Entity, EntityKind, Type, TypeKind};

use crate::types::imported::{CppType, Field, Named, Shape, Virtual, stable_hash};

pub fn without_reference(ty: Type) -> Type {
    let ty = ty.get_canonical_type();
    ty.get_pointee_type().filter(|_| is_reference(ty)).unwrap_or(ty)
}

pub fn is_reference(ty: Type) -> bool {
    matches!(ty.get_canonical_type().get_kind(), TypeKind::LValueReference | TypeKind::RValueReference)
}

pub fn is_initializer_list(ty: Type) -> bool {
    ty.get_declaration()
        .is_some_and(|it| is_standard(it) && it.get_name().as_deref() == Some("initializer_list"))
}

pub fn is_function(ty: Type) -> bool {
    matches!(ty.get_kind(), TypeKind::FunctionPrototype | TypeKind::FunctionNoPrototype)
}

pub fn describe(ty: Type) -> CppType {
    use TypeKind::*;
    let ty = without_reference(ty);
    let int =
        |is_signed, is_usual| CppType::Int { bytes: ty.get_sizeof().unwrap_or(0) as u8, is_signed, is_usual };
    match ty.get_kind() {
        Void => CppType::Void,
        Bool => CppType::Bool,
        CharS | CharU => CppType::Char,
        Float => CppType::Float,
        Double => CppType::Double,
        SChar | Short | Int => int(true, true),
        UChar | UShort | UInt => int(false, true),
        kind @ (Long | ULong) => int(kind == Long, ty.get_sizeof() == Ok(8)),
        LongLong | WChar => int(true, false),
        ULongLong | Char16 | Char32 => int(false, false),
        Pointer if let Some(target) = ty.get_pointee_type().filter(|&target| !is_function(target)) => {
            CppType::Pointer(describe(target).into())
        }
        ConstantArray if let Some((element, length @ 1..)) = ty.get_element_type().zip(ty.get_size()) => {
            CppType::Array(describe(element).into(), length as u64)
        }
        ConstantArray | IncompleteArray if let Some(element) = ty.get_element_type() => {
            CppType::Pointer(describe(element).into())
        }
        _ => named(ty),
    }
}

/// libclang lists no bases for an instance of a template, so a class with data in a base is taken to.
pub fn holds_address(ty: Type) -> bool {
    use TypeKind::*;
    let ty = ty.get_canonical_type();
    match ty.get_kind() {
        Pointer => !ty.get_pointee_type().is_some_and(is_function),
        LValueReference | RValueReference => true,
        ConstantArray => ty.get_element_type().is_some_and(holds_address),
        Record => {
            let fields = ty.get_fields().unwrap_or_default();
            let inherits_data = match fields.first() {
                Some(first) => first.get_offset_of_field().is_ok_and(|bits| bits > 0),
                None => ty.get_sizeof().is_ok_and(|size| size > 1),
            };
            inherits_data || fields.iter().filter_map(Entity::get_type).any(holds_address)
        }
        _ => false,
    }
}

fn named(ty: Type) -> CppType {
    let declaration =
        ty.get_declaration().filter(|_| matches!(ty.get_kind(), TypeKind::Record | TypeKind::Enum));
    let name = match declaration.and_then(|it| it.get_type()) {
        Some(bare) => bare.get_canonical_type().get_display_name(),
        None if ty.get_kind() == TypeKind::Pointer => ty.get_display_name().replacen("*const)", "*)", 1),
        None => ty.get_display_name().trim_start_matches("const ").to_owned(),
    };
    let shape = match declaration {
        Some(declaration) if let Some(tag) = declaration.get_enum_underlying_type().map(describe) => {
            // Its constants are only numbers.
            if name.rsplit("::").next().is_some_and(|own| own.starts_with('(')) {
                return tag;
            }
            let tag = if let CppType::Int { .. } = tag {
                tag
            } else {
                CppType::Int { bytes: 1, is_signed: tag == CppType::Char, is_usual: true }
            };
            Shape::Enum { tag, is_scoped: declaration.is_scoped() }
        }
        Some(declaration) if is_at_top_of_standard(declaration) => {
            standard_shape(&declaration.get_name().unwrap_or_default(), ty)
        }
        None if ty.get_kind() == TypeKind::Pointer => Shape::FunctionPointer,
        _ => Shape::Other,
    };
    let id = stable_hash((&name, declaration.and_then(|it| it.get_usr()).map(|usr| usr.0)));
    CppType::Named(Box::new(Named { name, id, shape }))
}

pub fn is_standard(declaration: Entity) -> bool {
    let around = std::iter::successors(declaration.get_semantic_parent(), Entity::get_semantic_parent);
    let outermost = around.filter(|scope| scope.get_kind() == EntityKind::Namespace).last();
    outermost.and_then(|scope| scope.get_name()).is_some_and(|name| name == "std" || name == "__gnu_cxx")
}

/// Whether it is declared in `std` itself.
fn is_at_top_of_standard(declaration: Entity) -> bool {
    let mut around = std::iter::successors(declaration.get_semantic_parent(), Entity::get_semantic_parent);
    around.find(|scope| !scope.is_inline_namespace()).is_some_and(|scope| {
        scope.get_kind() == EntityKind::Namespace && scope.get_name().as_deref() == Some("std")
    })
}

fn standard_shape(name: &str, ty: Type) -> Shape {
    let args = || ty.get_template_argument_types().into_iter().flatten().flatten().map(describe);
    match name {
        "vector" | "array" | "span" => Shape::Sequence,
        "basic_string" | "basic_string_view" if args().next() == Some(CppType::Char) => Shape::Text,
        "optional" => args().next().map_or(Shape::Other, Shape::Optional),
        "unique_ptr" | "shared_ptr" => args().next().map_or(Shape::Other, Shape::Owner),
        "function" => {
            let signature = ty.get_template_argument_types().into_iter().flatten().flatten().next();
            let is_view = |result: Type| {
                let name = result.get_canonical_type().get_declaration().and_then(|it| it.get_name());
                is_reference(result) || name.as_deref() == Some("basic_string_view")
            };
            Shape::Function { gives_view: signature.and_then(|it| it.get_result_type()).is_some_and(is_view) }
        }
        "pair" | "tuple" if args().nth(1).is_some() => Shape::Tuple(args().collect()),
        _ => Shape::Other,
    }
}

pub fn fields(class: Type) -> Vec<Field> {
    let field = |field: Entity| {
        let ty = field.get_type()?.get_canonical_type();
        let (name, is_reference) = (field.get_name()?, is_reference(ty));
        Some(Field { name, ty: describe(ty), is_reference, is_fixed: is_fixed(ty) })
    };
    class.get_fields().into_iter().flatten().filter_map(field).collect()
}

/// A class with its own `operator=` may be assigned all the same, but it may as well be initialised.
fn is_fixed(ty: Type) -> bool {
    let ty = ty.get_canonical_type();
    let parts = ty.get_fields().into_iter().flatten().filter_map(|it| it.get_type());
    ty.is_const_qualified() || is_reference(ty) || parts.chain(ty.get_element_type()).any(is_fixed)
}

/// Adds those of `class` and its bases that nothing in `found` overrides.
pub fn virtuals(class: Type, found: &mut Vec<Virtual>, finals: &mut Vec<(String, Vec<String>)>) {
    let Some(declaration) = class.get_canonical_type().get_declaration().and_then(|it| it.get_definition())
    else {
        return;
    };
    let (own, arguments) = (
        declaration.get_children(),
        class.get_canonical_type().get_template_argument_types().unwrap_or_default(),
    );
    // libclang lists no members for an instance of a template, so they are taken from the template.
    let is_listed =
        own.iter().any(|member| matches!(member.get_kind(), EntityKind::Method | EntityKind::BaseSpecifier));
    let members = declaration
        .get_template()
        .filter(|_| !is_listed)
        .map_or(own, |it| it.get_definition().unwrap_or(it).get_children());
    let spell = |ty: Type| {
        let with = |text: String, (at, given): (usize, &Option<Type>)| {
            text.replace(
                &format!("type-parameter-0-{at}"),
                &format!("crow_Id<{}>", given.map(|it| it.get_display_name()).unwrap_or_default()),
            )
        };
        arguments.iter().enumerate().rev().fold(ty.get_canonical_type().get_display_name(), with)
    };
    for method in members.iter().filter(|it| it.get_kind() == EntityKind::Method && it.is_virtual_method()) {
        let (Some(name), Some(ty)) = (method.get_name(), method.get_type()) else { continue };
        let params = Vec::from_iter(ty.get_argument_types().into_iter().flatten().map(spell));
        let spelled = ty.get_canonical_type().get_display_name();
        let qualifiers = [
            ("const ", method.is_const_method()),
            ("noexcept", spelled.ends_with("noexcept") || spelled.ends_with("throw()")),
        ];
        let qualifiers = qualifiers.iter().filter(|it| it.1).map(|it| it.0).collect();
        if method.get_children().iter().any(|it| it.get_kind() == EntityKind::FinalAttr) {
            finals.push((name, params));
        } else if !found
            .iter()
            .map(|it| (&it.name, &it.params))
            .chain(finals.iter().map(|it| (&it.0, &it.1)))
            .any(|it| it == (&name, &params))
        {
            let result = ty.get_result_type().map(spell).unwrap_or_default();
            found.push(Virtual {
                name,
                params,
                result,
                qualifiers,
                is_pure: method.is_pure_virtual_method(),
            });
        }
    }
    let bases = members.iter().filter(|it| it.get_kind() == EntityKind::BaseSpecifier);
    bases.filter_map(Entity::get_type).for_each(|base| virtuals(base, found, finals));
}

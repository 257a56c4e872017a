//! The fields and variants of the types that have a name in the MIR.

use super::{Shape, TypeBuilder};
use crate::mir::lower::dynamic::WRITE_HELD;
use crate::mir::{Field, Passing, Ty, TypeDef, TypeKind, TypeName, Variant};
use crate::symbols::SymbolId;
use crate::types::{IntType, Type, TypeId, TypeList};

impl TypeBuilder<'_> {
    /// A marked type is a struct that ends in its flag. The rest is its fields, or the enum that it would otherwise be.
    pub(super) fn named_kind(&mut self, ty: TypeId) -> TypeKind {
        let (name, mut fields) = match self.unmarked_kind(ty) {
            kind if !self.model.is_marked(ty) => return kind,
            TypeKind::Struct(name, fields) => (name, fields),
            TypeKind::Enum(name, repr, variants) => {
                let inner =
                    self.type_name(&[&self.builder.program[name.name], "_value"].concat(), name.module);
                let owns =
                    variants.iter().flat_map(|variant| variant.payload).any(|payload| self.def(payload).owns);
                let inner = self.add_type(
                    TypeKind::Enum(inner, repr, variants),
                    self.model.unmarked_layout(ty),
                    owns,
                );
                (name, vec![self.field_named("value", inner)])
            }
            other => unreachable!("{other:?} cannot be marked"),
        };
        fields.push(self.field_named("alive", TypeDef::BOOL));
        TypeKind::Struct(name, fields)
    }

    fn unmarked_kind(&mut self, ty: TypeId) -> TypeKind {
        let hint = self.builder.type_hint(ty);
        let name = self.type_name(&hint, self.builder.module_of(ty));
        match self.model.types.get(ty) {
            Type::Struct(symbol, args) => {
                self.struct_kind(TypeName { symbol: Some(symbol), ..name }, symbol, args)
            }
            Type::Enum(symbol, args) => {
                let decl = self.model.decl(symbol);
                let variants = decl.members.iter().zip(&decl.tags);
                let variants = variants.map(|(&variant, &tag)| self.variant(ty, &hint, variant, args, tag));
                TypeKind::Enum(TypeName { symbol: Some(symbol), ..name }, decl.repr, variants.collect())
            }
            Type::Func(params, result) => {
                let code = self.erased_code_type(Passing::Lent, self.model.types.list(params), result);
                let fields = vec![self.field_named("code", code), self.field_named("env", TypeDef::ERASED)];
                TypeKind::Struct(name, fields)
            }
            Type::Cpp(_) if self.model.is_object(ty) => {
                let address = self.pointer_to(TypeDef::VOID);
                TypeKind::Struct(
                    name,
                    vec![
                        self.field_named("address", address),
                        self.field_named("tenure", TypeDef::int(IntType::U8)),
                    ],
                )
            }
            Type::Cpp(_) => {
                let bytes = self.reserve(
                    self.model.types.intern(Type::Array(Type::int(IntType::U8), self.model.layout(ty).size)),
                );
                TypeKind::Struct(name, vec![self.field_named("bytes", bytes)])
            }
            Type::Tuple(parts) => {
                let fields = self.numbered_fields(self.model.types.list(parts));
                TypeKind::Struct(TypeName { is_tuple: true, ..name }, fields)
            }
            Type::Proto(..) => {
                let table = self.table_type(ty, &hint);
                let table = self.pointer_to(table);
                let fields =
                    vec![self.field_named("table", table), self.field_named("payload", TypeDef::ERASED)];
                TypeKind::Struct(name, fields)
            }
            other => unreachable!("{other:?} is not the type of a value"),
        }
    }

    /// A slot for each method, and then one that prints the payload, if any value of the proto is printed.
    fn table_type(&mut self, proto: TypeId, hint: &str) -> Ty {
        let (model, builder) = (self.model, self.builder);
        let args = model.requirement_args(proto, proto);
        let slots = model.requirements(proto).iter().map(|&requirement| {
            let given = |&ty: &TypeId| model.types.substitute(ty, &args);
            let signature = model.signature(requirement);
            let params = Vec::from_iter(signature.params.iter().map(given));
            let passing = if builder.is_changing(requirement) { Passing::Place } else { Passing::Lent };
            let ty = self.erased_code_type(passing, &params, given(&signature.result));
            self.field_named(builder.word_for(requirement), ty)
        });
        let mut slots = Vec::from_iter(slots);
        if builder.generics.printed.contains_key(&proto) {
            let code = self.code_type(WRITE_HELD.to_vec(), TypeDef::VOID, false);
            slots.push(self.field_named("write", code));
        }
        self.add_struct(&format!("{hint}_table"), builder.module_of(proto), slots)
    }

    fn struct_kind(&mut self, name: TypeName, symbol: SymbolId, args: TypeList) -> TypeKind {
        let model = self.model;
        let decl = model.decl(symbol);
        if decl.opaque {
            return TypeKind::Opaque(name);
        }
        let fields = decl.members.iter().zip(model.fields(symbol, args)).map(|(&field, ty)| Field {
            name: model.symbols.tree[field].name,
            ty: self.reserve(ty),
            symbol: Some(field),
        });
        TypeKind::Struct(name, fields.collect())
    }

    fn numbered_fields(&mut self, types: &[TypeId]) -> Vec<Field> {
        let fields = types.iter().enumerate().map(|(index, &ty)| {
            let ty = self.reserve(ty);
            self.field_named(&format!("v{index}"), ty)
        });
        fields.collect()
    }

    fn variant(&mut self, owner: TypeId, hint: &str, symbol: SymbolId, args: TypeList, tag: i128) -> Variant {
        let (name, values) = (self.model.symbols.tree[symbol].name, self.model.payload(symbol, args));
        let mut payload = match *values {
            [] => None,
            [only] => Some(self.reserve(only)),
            _ => {
                let mut fields = self.numbered_fields(values);
                for (field, part) in fields.iter_mut().zip(self.model.payload_names(symbol)) {
                    (field.name, field.symbol) = (self.model.symbols.tree[part].name, Some(part));
                }
                let hint = format!("{hint}_{}", &self.builder.program[name]);
                Some(self.add_struct(&hint, self.builder.module_of(owner), fields))
            }
        };
        if let Some(content) = payload.filter(|_| self.model.is_boxed(owner, values)) {
            payload = Some(self.shaped(Shape::Boxed(content), self.model.types.data_model.pointer(), true));
        }
        Variant { name, tag, payload, arity: values.len() as u32, symbol }
    }
}

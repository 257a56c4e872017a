//! Names for instances. Each depends only on what it names, so that an edit elsewhere does not change it.

use super::Builder;
use crate::symbols::{ScopeKind, SymbolId};
use crate::syntax::operator::Operator;
use crate::types::{Instance, Type, TypeId, Types};

/// A type may have thousands of parts. Past this length a hint stops growing, and the back end tells clashes apart.
const LONGEST_HINT: usize = 80;
const MOST_CPP_WORDS: usize = 5;

impl Builder<'_> {
    /// Such as `Stack_int` or `list_str`.
    pub(super) fn type_hint(&self, ty: TypeId) -> String {
        let mut hint = String::new();
        self.add_type_hint(&mut hint, ty);
        hint
    }

    /// Such as `max_i64` or `Stack_int_push`.
    pub(super) fn function_hint(&self, instance: Instance) -> String {
        let (types, signature) = (&self.model.types, self.model.signature(instance.symbol));
        let args = types.list(instance.args);
        let mut hint = String::with_capacity(LONGEST_HINT);
        let mut own_args = &args[..signature.generics.len()];
        if let Some(receiver) = signature.receiver {
            self.add_type_hint(&mut hint, types.substitute(receiver, args));
            if instance.args != Types::NONE && types.has_param(receiver) {
                own_args = &own_args[types.parts(types.get(receiver)).len()..];
            }
        }
        let tree = &self.model.symbols.tree;
        let scope = &tree[tree[instance.symbol].scope];
        if let Some(owner) =
            scope.owner.filter(|_| scope.kind == ScopeKind::Type && signature.receiver.is_none())
        {
            add_word(&mut hint, self.name_of(owner));
        }
        add_word(&mut hint, self.word_for(instance.symbol));
        own_args.iter().for_each(|&arg| self.add_type_hint(&mut hint, arg));
        hint
    }

    /// The name of a function, or the word for an operator.
    pub(super) fn word_for(&self, function: SymbolId) -> &str {
        self.model.signature(function).operator.and_then(Operator::word).unwrap_or(self.name_of(function))
    }

    pub(super) fn name_of(&self, symbol: SymbolId) -> &str {
        &self.program[self.model.symbols.tree[symbol].name]
    }

    fn add_type_hint(&self, hint: &mut String, ty: TypeId) {
        if hint.len() > LONGEST_HINT {
            return;
        }
        let kind = self.model.types.get(ty);
        match kind {
            Type::Struct(symbol, _) | Type::Enum(symbol, _) | Type::Proto(symbol, _) => {
                add_word(hint, self.name_of(symbol));
            }
            Type::Cpp(_) => {
                let name = self.model.show(ty, &self.program.names);
                let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
                ["cpp"].into_iter().chain(words.take(MOST_CPP_WORDS)).for_each(|word| add_word(hint, word));
            }
            Type::Pointer(_) => add_word(hint, "ptr"),
            Type::Place(_) => add_word(hint, "ref"),
            Type::List(_) => add_word(hint, "list"),
            Type::Array(_, length) => add_word(hint, &format!("array{length}")),
            Type::Tuple(_) => add_word(hint, "tuple"),
            Type::Func(..) => add_word(hint, "func"),
            Type::Int(int) => add_word(hint, int.name()),
            _ => add_word(hint, &self.model.show(ty, &self.program.names)),
        }
        self.model.types.parts(kind).into_iter().for_each(|part| self.add_type_hint(hint, part));
    }
}

fn add_word(hint: &mut String, word: &str) {
    if !hint.is_empty() && !word.starts_with('_') {
        hint.push('_');
    }
    hint.push_str(word);
}

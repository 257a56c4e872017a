//! Whether a `match` covers every value, after Maranget's "Warnings for pattern matching" (2007).
//!
//! The cases are the rows of a table with a column for each part of the value that is still to be looked at. If the
//! first column names every variant, each variant is tried in turn, with its payload as new columns. Otherwise a
//! variant that is not named is the best candidate, and only the rows that take anything there can cover it:
//!
//! ```text
//! Option[bool]       under .Some: bool      `false` is not named and no row
//! .None                           true      is left, so .Some(false) is missing
//! .Some(true)
//! ```
//!
//! A struct or a tuple is like an enum of one variant. A list has a variant for each length that the patterns can tell
//! apart, of which the last stands for all longer ones too.

use std::collections::BTreeSet;

use super::{Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::symbols::SymbolId;
use crate::types::body::{ExprId, Match, Pattern, Unpack};
use crate::types::{Type, TypeId, Types};

/// The problem is NP-hard, so there is a limit on the cells that one `match` may look at.
const MOST_CELLS: usize = 20_000_000;
const MOST_SPARE_LENGTHS: usize = 16;

pub(super) fn check_match(unit: Unit, matching: &Match) -> Option<Diagnostic> {
    if matching.cases.iter().any(|case| has_error(&case.pattern)) {
        return None;
    }
    let unguarded = matching.cases.iter().filter(|case| case.guard.is_none()).map(|case| &case.pattern);
    check(unit, matching.subject, unguarded, |value| errors::missing_case(unit, matching, value))
}

pub(super) fn check_unpack(unit: Unit, unpack: &Unpack) -> Option<Diagnostic> {
    if unpack.otherwise.is_some() || has_error(&unpack.pattern) {
        return None;
    }
    check(unit, unpack.subject, [&unpack.pattern].into_iter(), |value| {
        errors::pattern_may_not_fit(unit, unpack, value)
    })
}

fn check<'a>(
    unit: Unit<'a>,
    subject: ExprId,
    patterns: impl Iterator<Item = &'a Pattern>,
    report: impl FnOnce(&str) -> Diagnostic,
) -> Option<Diagnostic> {
    let mut search = Search { unit, cells_left: MOST_CELLS };
    match search.missing(patterns.map(|pattern| vec![pattern]).collect(), &[unit.body[subject].ty]) {
        Ok(None) | Err(Stop::EarlierError) => None,
        Ok(Some(mut values)) => Some(report(&values.pop()?)),
        Err(Stop::TooHard) => Some(errors::match_too_complex(unit, subject)),
    }
}

/// The first column is last, here and in lists of types and of missing values.
type Row<'a> = Vec<&'a Pattern>;

enum Stop {
    TooHard,
    EarlierError,
}

struct Shape {
    form: Form,
    payload: Vec<TypeId>,
}

#[derive(Clone, Copy)]
enum Form {
    Bool(bool),
    Variant(SymbolId),
    Struct(SymbolId),
    Tuple,
    List,
    /// A list with any number of further elements at this position.
    Longer(usize),
}

struct Search<'a> {
    unit: Unit<'a>,
    cells_left: usize,
}

impl<'a> Search<'a> {
    /// A value for each column, written as a pattern, such that no row matches them all.
    fn missing(&mut self, rows: Vec<Row<'a>>, types: &[TypeId]) -> Result<Option<Vec<String>>, Stop> {
        self.spend((rows.len() + 1) * (types.len() + 1))?;
        if rows.iter().any(|row| row.iter().all(|pattern| pattern.takes_anything())) {
            return Ok(None);
        }
        let Some((&ty, rest)) = types.split_last() else { return Ok(Some(Vec::new())) };
        let (heads, open) = split_first_column(rows);
        let shapes = self.shapes(ty, &heads)?;
        let mut named: Vec<Vec<(&Pattern, Row)>> = shapes.iter().flatten().map(|_| Vec::new()).collect();
        let Some(shapes) = shapes else {
            let value =
                unlisted_value(&self.unit.model.types, ty, heads.iter().map(|&(head, _)| head).collect());
            return Ok(self.missing(open, rest)?.map(|values| with(values, value)));
        };
        let is_any_named = !heads.is_empty();
        for (head, row) in heads {
            let indices = match *head {
                Pattern::Variant { index, .. } => index as usize..=index as usize,
                Pattern::Between(first, last) => first as usize..=last as usize,
                Pattern::List { ref parts, rest } => {
                    self.spend(shapes.len())?;
                    let fits = |shape: &Shape| match rest {
                        Some(_) => parts.len() - 1 <= shape.payload.len(),
                        None => matches!(shape.form, Form::List) && parts.len() == shape.payload.len(),
                    };
                    let Some((first, last)) = shapes.iter().position(fits).zip(shapes.iter().rposition(fits))
                    else {
                        continue;
                    };
                    first..=last
                }
                Pattern::Fields(_) => 0..=0,
                _ => return Err(Stop::EarlierError),
            };
            self.spend(indices.clone().count() * row.len())?;
            for index in indices {
                named.get_mut(index).ok_or(Stop::EarlierError)?.push((head, row.clone()));
            }
        }
        if let Some(index) = named.iter().position(Vec::is_empty) {
            let anything = vec!["_".to_owned(); shapes[index].payload.len()];
            let is_whole_value = rest.is_empty() && open.is_empty();
            let value = match is_any_named || is_whole_value {
                true => self.spell(&shapes[index], anything),
                false => "_".to_owned(),
            };
            return Ok(self.missing(open, rest)?.map(|values| with(values, value)));
        }
        for (shape, rows) in shapes.iter().zip(named) {
            let wildcards = open.iter().map(|row| (&Pattern::Any, row.clone()));
            let rows = rows.into_iter().chain(wildcards).map(|(head, row)| unpack(head, row, shape));
            let types: Vec<TypeId> = rest.iter().chain(shape.payload.iter().rev()).copied().collect();
            if let Some(mut values) = self.missing(rows.collect(), &types)? {
                let payload = values.drain(rest.len()..).rev().collect();
                return Ok(Some(with(values, self.spell(shape, payload))));
            }
        }
        Ok(None)
    }

    fn spend(&mut self, cells: usize) -> Result<(), Stop> {
        // Setting a table up costs about as much as this many cells.
        const OVERHEAD: usize = 16;
        self.cells_left = self.cells_left.checked_sub(cells + OVERHEAD).ok_or(Stop::TooHard)?;
        Ok(())
    }

    /// The shapes that a value of type `ty` can have, unless the type needs a catch-all.
    fn shapes(&mut self, ty: TypeId, heads: &[(&Pattern, Row)]) -> Result<Option<Vec<Shape>>, Stop> {
        let model = self.unit.model;
        Ok(match model.types.get(ty) {
            Type::Error => return Err(Stop::EarlierError),
            Type::Bool => {
                Some([false, true].map(|it| Shape { form: Form::Bool(it), payload: Vec::new() }).into())
            }
            Type::Tuple(_) | Type::Struct(..) | Type::List(_) | Type::Array(..) | Type::View(_)
                if heads.is_empty() =>
            {
                None
            }
            Type::Tuple(_) => Some(vec![Shape { form: Form::Tuple, payload: model.fields_of(ty).to_vec() }]),
            Type::Struct(symbol, _) => {
                Some(vec![Shape { form: Form::Struct(symbol), payload: model.fields_of(ty).to_vec() }])
            }
            Type::List(element) | Type::View(element) => Some(self.lengths(element, None, heads)?),
            Type::Array(element, length) => Some(self.lengths(element, Some(length as usize), heads)?),
            Type::Enum(symbol, _) if model.decl(symbol).incomplete => return Err(Stop::EarlierError),
            Type::Enum(symbol, args) => {
                let variants = &model.decl(symbol).members;
                self.spend(variants.len())?;
                let shape = |&variant| Shape {
                    form: Form::Variant(variant),
                    payload: model.payload(variant, args).to_vec(),
                };
                Some(variants.iter().map(shape).collect())
            }
            _ => None,
        })
    }

    /// The shapes of a list, or of an array that has a `length`.
    fn lengths(
        &mut self,
        element: TypeId,
        length: Option<usize>,
        heads: &[(&Pattern, Row)],
    ) -> Result<Vec<Shape>, Stop> {
        let (mut exact, mut before, mut after, mut any_from) = (BTreeSet::new(), 0, 0, usize::MAX);
        let is_open = |head: &Pattern| matches!(head, Pattern::List { parts, rest: Some(_) } if parts.iter().all(Pattern::takes_anything));
        let open =
            heads.iter().filter(|(head, row)| is_open(head) && row.iter().all(|it| it.takes_anything()));
        // A pattern that fits only lists which such a row takes anyway tells no lengths apart.
        let taken_from =
            open.map(|(head, _)| head.parts().len()).min().filter(|_| length.is_none()).unwrap_or(usize::MAX);
        for (head, _) in heads.iter().filter(|(head, _)| head.parts().len() <= taken_from) {
            match **head {
                Pattern::List { ref parts, rest: Some(at) } => {
                    (before, after) = (before.max(at as usize), after.max(parts.len() - 1 - at as usize));
                    any_from = any_from.min(parts.len() - 1);
                }
                _ => _ = exact.insert(head.parts().len()),
            }
        }
        let shape = |form, count| Shape { form, payload: vec![element; count] };
        let most = exact.last().map_or(0, |longest| longest + 1).max(before + after);
        if let Some(length) = length {
            self.spend(most)?;
            return Ok(vec![if length <= most {
                shape(Form::List, length)
            } else {
                shape(Form::Longer(before), most)
            }]);
        }
        // Only patterns with a rest can cover all longer lists, so exact lengths past theirs just sharpen the message.
        let most = match (0..any_from).find(|count| !exact.contains(count)) {
            Some(unnamed) if unnamed < most => {
                self.spend(unnamed * unnamed)?;
                return Ok((0..=unnamed).map(|count| shape(Form::List, count)).collect());
            }
            Some(_) => most,
            None => most.min(before + after + MOST_SPARE_LENGTHS),
        };
        self.spend(most * most)?;
        let longer = shape(Form::Longer(most - after), most);
        Ok((0..most).map(|count| shape(Form::List, count)).chain([longer]).collect())
    }

    fn spell(&self, shape: &Shape, mut payload: Vec<String>) -> String {
        let unit = self.unit;
        match shape.form {
            Form::Bool(value) => value.to_string(),
            Form::Variant(variant) => match shape.payload[..] {
                [] => format!(".{}", unit.name(variant)),
                [only] if only == Type::VOID => format!(".{}()", unit.name(variant)),
                _ => format!(".{}({})", unit.name(variant), payload.join(", ")),
            },
            Form::Struct(symbol) => {
                let fields =
                    unit.model.decl(symbol).members.iter().zip(payload).filter(|(_, value)| value != "_");
                let fields =
                    Vec::from_iter(fields.map(|(&field, value)| format!("{}: {value}", unit.name(field))));
                format!("{}{{{}}}", unit.name(symbol), fields.join(", "))
            }
            Form::Tuple => format!("({})", payload.join(", ")),
            Form::List => format!("[{}]", payload.join(", ")),
            Form::Longer(at) => {
                payload.insert(at, "..".to_owned());
                format!("[{}]", payload.join(", "))
            }
        }
    }
}

/// Takes the first column off: the rows that ask something of it, each with its pattern, and those that do not.
fn split_first_column(rows: Vec<Row<'_>>) -> (Vec<(&Pattern, Row<'_>)>, Vec<Row<'_>>) {
    let (mut heads, mut open) = (Vec::new(), Vec::new());
    let mut pending = rows;
    while let Some(mut row) = pending.pop() {
        match row.pop() {
            Some(Pattern::Alternatives(all)) => pending.extend(all.iter().map(|one| with(row.clone(), one))),
            Some(head) if !head.takes_anything() => heads.push((head, row)),
            _ => open.push(row),
        }
    }
    (heads, open)
}

/// Puts the patterns for the payload of `shape` in front of `row`.
fn unpack<'a>(head: &'a Pattern, mut row: Row<'a>, shape: &Shape) -> Row<'a> {
    let (before, after) = match *head {
        Pattern::List { ref parts, rest: Some(at) } => (&parts[..at as usize], &parts[at as usize + 1..]),
        _ => (head.parts(), &[][..]),
    };
    let between =
        std::iter::repeat_n(&Pattern::Any, shape.payload.len().saturating_sub(before.len() + after.len()));
    row.extend(before.iter().chain(between).chain(after).rev());
    row
}

/// An integer or `char` that none of `patterns` matches, or else `_`.
fn unlisted_value(types: &Types, ty: TypeId, patterns: Vec<&Pattern>) -> String {
    let bounds = |pattern: &Pattern| {
        if let &Pattern::Between(first, last) = pattern { Some((first, last)) } else { None }
    };
    let mut ranges: Vec<(i128, i128)> = patterns.into_iter().filter_map(bounds).collect();
    ranges.sort_unstable();
    let gap_from = |start: i128| {
        ranges
            .iter()
            .fold(start, |value, &(first, last)| if first <= value { value.max(last + 1) } else { value })
    };
    let spelled = match types.as_int(ty) {
        _ if ranges.is_empty() => None,
        None if ty != Type::CHAR => None,
        Some(int) => {
            let starts = [0, (-1).max(int.min()), int.min()];
            starts.map(gap_from).into_iter().find(|&value| int.holds(value)).map(|value| value.to_string())
        }
        None => ([b'a', b' ', 0].into_iter())
            .find_map(|start| u8::try_from(gap_from(start.into())).ok())
            .map(|byte| format!("'{}'", byte.escape_ascii())),
    };
    spelled.unwrap_or_else(|| "_".to_owned())
}

fn with<T>(mut list: Vec<T>, last: T) -> Vec<T> {
    list.push(last);
    list
}

fn has_error(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Error) || pattern.parts().iter().any(has_error)
}

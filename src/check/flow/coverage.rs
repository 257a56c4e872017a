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

use super::{Unit, errors};
use crate::diagnostic::Diagnostic;
use crate::symbols::SymbolId;
use crate::types::body::{Match, Pattern};
use crate::types::{Type, TypeId};

/// The problem is NP-hard, so there is a limit on the cells that one `match` may look at.
const MOST_CELLS: usize = 20_000_000;

pub(super) fn check(unit: Unit, matching: &Match) -> Option<Diagnostic> {
    let ty = unit.body[matching.subject].ty;
    if matching.cases.iter().any(|case| has_error(&case.pattern)) {
        return None;
    }
    let unguarded = matching.cases.iter().filter(|case| case.guard.is_none());
    let mut search = Search { unit, cells_left: MOST_CELLS };
    match search.missing(unguarded.map(|case| vec![&case.pattern]).collect(), &[ty]) {
        Ok(None) | Err(Stop::EarlierError) => None,
        Ok(Some(mut values)) => Some(errors::missing_case(unit, matching, &values.pop()?)),
        Err(Stop::TooHard) => Some(errors::match_too_complex(unit, matching.subject)),
    }
}

/// The first column is last, here and in lists of types and of missing values.
type Row<'a> = Vec<&'a Pattern>;

enum Stop {
    TooHard,
    EarlierError,
}

/// A variant or a `bool`.
struct Shape {
    variant: Option<SymbolId>,
    payload: Vec<TypeId>,
}

struct Search<'a> {
    unit: Unit<'a>,
    cells_left: usize,
}

impl<'a> Search<'a> {
    /// A value for each column, written as a pattern, such that no row matches them all.
    fn missing(&mut self, rows: Vec<Row<'a>>, types: &[TypeId]) -> Result<Option<Vec<String>>, Stop> {
        self.spend((rows.len() + 1) * (types.len() + 1))?;
        if rows.iter().any(|row| row.iter().all(|pattern| takes_anything(pattern))) {
            return Ok(None);
        }
        let Some((&ty, rest)) = types.split_last() else { return Ok(Some(Vec::new())) };
        let (heads, open) = split_first_column(rows);
        let shapes = self.shapes(ty)?;
        let mut named: Vec<Vec<(&Pattern, Row)>> = shapes.iter().flatten().map(|_| Vec::new()).collect();
        let Some(shapes) = shapes else {
            let value = unlisted_value(ty, heads.iter().map(|&(head, _)| head).collect());
            return Ok(self.missing(open, rest)?.map(|values| with(values, value)));
        };
        let is_any_named = !heads.is_empty();
        for (head, row) in heads {
            let indices = match *head {
                Pattern::Variant { index, .. } => index as usize..=index as usize,
                Pattern::Between(first, last) => first as usize..=last as usize,
                _ => return Err(Stop::EarlierError),
            };
            for index in indices {
                named.get_mut(index).ok_or(Stop::EarlierError)?.push((head, row.clone()));
            }
        }
        if let Some(index) = named.iter().position(Vec::is_empty) {
            let anything = vec!["_".to_owned(); shapes[index].payload.len()];
            let is_whole_value = rest.is_empty() && open.is_empty();
            let value = match is_any_named || is_whole_value {
                true => self.spell(index, &shapes[index], anything),
                false => "_".to_owned(),
            };
            return Ok(self.missing(open, rest)?.map(|values| with(values, value)));
        }
        for (index, (shape, rows)) in shapes.iter().zip(named).enumerate() {
            let wildcards = open.iter().map(|row| (&Pattern::Any, row.clone()));
            let rows = rows.into_iter().chain(wildcards).map(|(head, row)| unpack(head, row, shape));
            let types: Vec<TypeId> = rest.iter().chain(shape.payload.iter().rev()).copied().collect();
            if let Some(mut values) = self.missing(rows.collect(), &types)? {
                let payload = values.drain(rest.len()..).rev().collect();
                return Ok(Some(with(values, self.spell(index, shape, payload))));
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
    fn shapes(&mut self, ty: TypeId) -> Result<Option<Vec<Shape>>, Stop> {
        let model = self.unit.model;
        Ok(match model.types.get(ty) {
            Type::Error => return Err(Stop::EarlierError),
            Type::Bool => Some([false, true].map(|_| Shape { variant: None, payload: Vec::new() }).into()),
            Type::Enum(symbol, _) if model.decl(symbol).incomplete => return Err(Stop::EarlierError),
            Type::Enum(symbol, args) => {
                let variants = &model.decl(symbol).members;
                self.spend(variants.len())?;
                let shape = |&variant| Shape {
                    variant: Some(variant),
                    payload: model.payload(variant, args).to_vec(),
                };
                Some(variants.iter().map(shape).collect())
            }
            _ => None,
        })
    }

    fn spell(&self, index: usize, shape: &Shape, payload: Vec<String>) -> String {
        let Some(variant) = shape.variant else { return (index == 1).to_string() };
        let name = self.unit.name(variant);
        match shape.payload[..] {
            [] => format!(".{name}"),
            [only] if only == Type::VOID => format!(".{name}()"),
            _ => format!(".{name}({})", payload.join(", ")),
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
            Some(head) if !takes_anything(head) => heads.push((head, row)),
            _ => open.push(row),
        }
    }
    (heads, open)
}

/// Puts the patterns for the payload of `shape` in front of `row`.
fn unpack<'a>(head: &'a Pattern, mut row: Row<'a>, shape: &Shape) -> Row<'a> {
    let written = if let Pattern::Variant { payload, .. } = head { &payload[..] } else { &[] };
    row.extend((0..shape.payload.len()).rev().map(|index| written.get(index).unwrap_or(&Pattern::Any)));
    row
}

/// An integer or `char` that none of `patterns` matches, or else `_`.
fn unlisted_value(ty: TypeId, patterns: Vec<&Pattern>) -> String {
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
    let spelled = match Type::as_int(ty) {
        _ if ranges.is_empty() => None,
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

fn takes_anything(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::Any | Pattern::Bind(_))
}

fn has_error(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::Error => true,
        Pattern::Variant { payload: parts, .. } | Pattern::Alternatives(parts) => parts.iter().any(has_error),
        _ => false,
    }
}

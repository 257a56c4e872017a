//! The text of a value: `to_str`, format specs, and the layout of floats.

use std::fmt::LowerExp;
use std::str::FromStr;

use super::place::Place;
use super::{Flow, Oracle, Scope, Value};
use crate::tree::Spec;

impl<'p> Oracle<'p> {
    pub(super) fn text(&mut self, value: &Value<'p>) -> Flow<'p, String> {
        let mut value = value.clone();
        self.apply_printers(&mut value)?;
        Ok(value.to_string())
    }

    fn apply_printers(&mut self, value: &mut Value<'p>) -> Flow<'p, ()> {
        if let Some(printer) = self.program.method(value.owner(), "to_str") {
            let text = self.invoke(printer, Scope::default(), vec![Place::new(value.clone())])?;
            *value = Value::Printed(text.to_string());
        }
        if let Value::Map(map) = value {
            map.keys.iter_mut().try_for_each(|key| self.apply_printers(key))?;
        }
        (0..value.parts().len()).try_for_each(|at| self.apply_printers(&mut value.parts_mut()[at]))
    }

    pub(super) fn styled(&mut self, value: &Value<'p>, spec: Spec) -> Flow<'p, String> {
        let mut text = match (value, value.float().filter(|it| it.is_finite()).zip(spec.decimals)) {
            (&Value::Int(number), _) => in_base(number, spec.base),
            (_, Some((number, decimals))) => format!("{number:.decimals$}"),
            _ => self.text(value)?,
        };
        if spec.plus && !text.starts_with('-') && text != "nan" {
            text.insert(0, '+');
        }
        let missing = spec.width.unwrap_or(0).saturating_sub(text.chars().count());
        if spec.zero {
            text.insert_str(text.starts_with(['+', '-']).into(), &"0".repeat(missing));
            return Ok(text);
        }
        let is_number = matches!(value, Value::Int(_) | Value::F32(_) | Value::F64(_));
        let before = match spec.align.unwrap_or(if is_number { '>' } else { '<' }) {
            '>' => missing,
            '^' => missing / 2,
            _ => 0,
        };
        let fill = spec.fill.unwrap_or(' ').to_string();
        Ok([fill.repeat(before), text, fill.repeat(missing - before)].concat())
    }
}

fn in_base(number: i128, base: Option<char>) -> String {
    let (sign, size) = (if number < 0 { "-" } else { "" }, number.abs());
    match base {
        Some('x') => format!("{sign}{size:x}"),
        Some('X') => format!("{sign}{size:X}"),
        Some('b') => format!("{sign}{size:b}"),
        Some('o') => format!("{sign}{size:o}"),
        _ => number.to_string(),
    }
}

/// As Python's `repr`. Between two texts that are equally short and near, that takes the even one, and `{:e}` does not.
pub fn shortest<F: LowerExp + FromStr + PartialEq>(number: F) -> String {
    let short = format!("{number:e}");
    let digits = short.chars().take_while(|&it| it != 'e').filter(char::is_ascii_digit).count();
    let even = format!("{number:.decimals$e}", decimals = digits.saturating_sub(1));
    laid_out(if even.parse().ok() == Some(number) { &even } else { &short })
}

fn laid_out(scientific: &str) -> String {
    let Some((mantissa, exponent)) = scientific.split_once('e') else { return scientific.to_lowercase() };
    let exponent: isize = exponent.parse().unwrap();
    let (sign, digits) = (if mantissa.starts_with('-') { "-" } else { "" }, mantissa.replace(['-', '.'], ""));
    match exponent {
        -4..0 => format!("{sign}0.{}{digits}", "0".repeat(exponent.unsigned_abs() - 1)),
        0..16 => {
            let point = exponent as usize + 1;
            let digits = format!("{digits:0<width$}", width = point + 1);
            format!("{sign}{}.{}", &digits[..point], &digits[point..])
        }
        _ => format!("{mantissa}e{exponent:+03}"),
    }
}

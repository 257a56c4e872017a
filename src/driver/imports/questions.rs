//! Writes questions as C++. Each has a namespace, whose declarations hold the answer.

use std::fmt::Write;
use std::ops::Range;

use crate::types::imported::{Expression, Headers, Origins, Question, fill_operands, standard_includes};

/// The most combinations of forms that are tried for one use.
const MOST_COMBINATIONS: usize = 200;

/// An operand is this, its number and `)`.
pub const OPERAND: &str = "CROW_PASS(crow_";
/// What stands before the code in the last statement of `crow_body`.
pub const DISCARD: &str = "(void)(";

pub struct Sheet {
    pub text: String,
    /// The bytes of each question in the text.
    pub ranges: Vec<Range<usize>>,
}

pub fn write(questions: &[&Question], headers: &Headers, origins: &Origins) -> Sheet {
    let mentioned = String::from_iter(questions.iter().map(|question| format!("{question:?}")));
    let mut text = standard_includes(&mentioned) + &headers.aliases(origins, &mentioned);
    let ranges = questions.iter().map(|question| {
        let namespace = question.namespace();
        let (module, inside) = match question {
            Question::Name { module, path } => (*module, name(path)),
            Question::Class(spelling) | Question::Virtuals(spelling) | Question::Fields(spelling) => {
                (u32::MAX, class(spelling))
            }
            Question::Use(expression) => {
                (expression.module, usage(expression, mentioned.contains(&namespace)))
            }
        };
        let start = text.len();
        text += &headers.as_seen_by(module, &format!("namespace {namespace} {{\n{inside}}}\n"));
        start..text.len()
    });
    Sheet { ranges: ranges.collect(), text }
}

/// Most of these lines fail, and those that do not tell what the path is.
fn name(path: &str) -> String {
    let mut text = indoc::formatdoc! {"
        namespace crow_namespace = {path};
        using crow_Named = {path};
        using crow_Tagged = struct ::{path};
        using crow_Result = decltype(({path})); using crow_Type = crow_Value<crow_Result>;
        constexpr crow_Number<crow_Type> crow_constant = ({path});
    "};
    if path.chars().all(|c| c.is_alphanumeric() || c == '_') {
        text += &format!("#ifdef {path}\nusing crow_Macro = void;\n#endif\n");
    }
    text
}

fn class(spelling: &str) -> String {
    indoc::formatdoc! {"
        using crow_Named = {spelling};
        constexpr crow_usize crow_size = crow_size_of<crow_Named>, crow_align = crow_align_of<crow_Named>;
        constexpr crow_usize crow_trivial = crow_is_trivial<crow_Named>;
    "}
}

/// Only a function's body makes clang instantiate the templates that a use needs.
fn usage(expression: &Expression, is_mentioned: bool) -> String {
    let code = fill_operands(&expression.code, |at| format!("{OPERAND}{at})"));
    let (all, count, mut text) = (combinations(&expression.forms), expression.forms.len(), String::new());
    let each = |write: &dyn Fn(usize) -> String| Vec::from_iter((0..count).map(write)).join(", ");
    let types =
        |forms: &Vec<usize>| format!("crow_Types<{}>", each(&|at| expression.forms[at][forms[at]].clone()));
    if all.len() > 1 {
        let (generics, params) =
            (each(&|at| format!("class crow_T{at}")), each(&|at| format!("crow_T{at}&& crow_{at}")));
        _ = writeln!(
            text,
            "struct crow_Probe {{ template <{generics}> static auto crow_use({params}) -> decltype((void)({code})); }};"
        );
        _ = writeln!(
            text,
            "using crow_Forms = crow_First<crow_Probe, {}>;",
            Vec::from_iter(all.iter().map(types)).join(", ")
        );
        _ = writeln!(text, "constexpr int crow_chosen = crow_Forms::index;");
    }
    for at in 0..count {
        let ty = if all.len() > 1 {
            &format!("crow_Nth<{at}, crow_Forms::Chosen>::Type")
        } else {
            &expression.forms[at][0]
        };
        _ = writeln!(text, "crow_Id<{ty}>&& crow_{at} = crow_some<{ty}>();");
    }
    let result =
        format!("using crow_Result = decltype(({code})); using crow_Type = crow_Value<crow_Result>;");
    _ = writeln!(text, "{}", expression.prelude);
    if !expression.is_speculative() {
        _ = writeln!(text, "void crow_body() {{ {result} {DISCARD}{code}); }}");
    }
    if is_mentioned || expression.is_speculative() {
        _ = writeln!(text, "{result}");
    }
    text
}

/// The position of each operand's form, for each combination that is tried: those nearest to the first forms first.
pub fn combinations(forms: &[Vec<String>]) -> Vec<Vec<usize>> {
    let (mut all, mut next) = (vec![vec![0; forms.len()]], 0);
    while next < all.len() && all.len() < MOST_COMBINATIONS {
        let from = all[next].clone();
        // Each is reached in one way only, since no step goes back to an earlier operand.
        for at in from.iter().rposition(|&form| form > 0).unwrap_or(0)..forms.len() {
            if from[at] + 1 < forms[at].len() {
                all.push(
                    from.iter().enumerate().map(|(other, &form)| form + usize::from(other == at)).collect(),
                );
            }
        }
        next += 1;
    }
    if next < all.len() {
        let longest = forms.iter().map(Vec::len).max().unwrap_or(0);
        all.extend((1..longest).map(|form| forms.iter().map(|forms| form.min(forms.len() - 1)).collect()));
    }
    all
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_combination_is_tried_once_and_the_first_forms_first() {
        let forms = [2, 1, 3].map(|count| vec![String::new(); count]);
        assert_eq!(
            super::combinations(&forms),
            [[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1], [0, 0, 2], [1, 0, 2]]
        );
    }

    #[test]
    fn many_operands_still_reach_their_last_forms() {
        let all = super::combinations(&vec![vec![String::new(); 3]; 30]);
        assert!(all.len() < 300 && all.contains(&vec![2; 30]));
    }
}

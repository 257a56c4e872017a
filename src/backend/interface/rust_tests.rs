//! Crow's tests as tests of Rust's.

use indoc::formatdoc;

use super::Role;
use super::rust::{Bindings, legal};
use crate::backend::identifier::Identifiers;
use crate::backend::template::fill;
use crate::source::Names;

impl Bindings<'_> {
    /// The function that each test calls.
    pub fn test_runner(&self) -> String {
        let mut text = String::new();
        if let Some(index) = self.interface.exports.iter().position(|it| it.role == Some(Role::RunTest)) {
            fill(
                &mut text,
                include_str!("../../../cpp-templates/tests.rs.in"),
                &[("RUN", &format!("call_{index}"))],
            );
        }
        text
    }

    pub fn tests(&self, module: usize) -> Option<String> {
        let own = self.interface.tests.iter().enumerate().filter(|(_, test)| test.0 == module);
        let (numbers, hints): (Vec<usize>, Vec<&str>) = own.map(|(number, test)| (number, &*test.1)).unzip();
        let names = Identifiers::new(&Names::default(), legal).distinct_texts(&hints, &[]);
        let test = |(number, name)| {
            let run = format!(
                "super::super::{}::run_test(module_path!(), {name:?}, {number})",
                self.interface.prefix
            );
            format!("    #[test]\n    fn {name}() {{ {run} }}\n")
        };
        let tests: String = numbers.iter().zip(&names).map(test).collect();
        (!tests.is_empty()).then(|| {
            formatdoc! {"
                #[cfg(test)]
                mod crow_tests {{
                {tests}}}
            "}
        })
    }
}

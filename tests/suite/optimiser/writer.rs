//! Writes random text from a grammar.

/// Each rule is a name, how many of its choices end the recursion, and the choices. In those, `@name` is a rule.
pub type Rules = &'static [(&'static str, usize, &'static [&'static str])];

pub struct Writer {
    rules: Rules,
    random: fastrand::Rng,
    pub text: String,
    /// What a name without a rule stands for.
    pub call: String,
}

impl Writer {
    pub fn new(rules: Rules, seed: u64, start: &str) -> Writer {
        Writer { rules, random: fastrand::Rng::with_seed(seed), text: start.to_owned(), call: String::new() }
    }

    pub fn expand(&mut self, template: &str, depth: u32) {
        let mut pieces = template.split('@');
        self.text += pieces.next().unwrap();
        for piece in pieces {
            let (name, rest) =
                piece.split_at(piece.find(|c: char| !c.is_alphabetic() && c != '_').unwrap_or(piece.len()));
            let choice = match self.rules.iter().find(|rule| rule.0 == name) {
                Some(&(_, leaves, choices)) => {
                    let is_leaf = depth == 0 || depth < 4 && self.random.bool();
                    choices[self.random.usize(..if is_leaf { leaves } else { choices.len() })].to_owned()
                }
                None => self.call.clone(),
            };
            self.expand(&choice, depth.saturating_sub(1));
            self.text += rest;
        }
    }
}

//! Makes a well-typed program from a seed. It may panic or run for ever: `trials` sees to that.
//!
//! Each program uses few types, so that its variables meet often, and has a taste of its own for each construct.

mod access;
mod arithmetic;
mod branch;
mod call;
mod choice;
mod drill;
mod edges;
mod elements;
pub mod expr;
mod float;
mod items;
mod iterators;
mod library;
mod literal;
mod loops;
mod named;
mod names;
mod nesting;
mod number;
mod operators;
mod palette;
mod pattern;
mod place;
mod pointer;
mod print;
mod resources;
mod rewrites;
mod scope;
mod snapshots;
mod stmt;
mod theme;

use fastrand::Rng;

use crate::tree::{Id, Program};
use crate::types::Type;
use call::Offer;
use names::Names;
use scope::{Context, Uses};

pub fn program(rng: &mut Rng) -> Program {
    let mut it = Generator::new(rng);
    it.program.has_pointers = it.chance(25);
    it.choose_types();
    it.items();
    it.program
}

pub fn program_with_resources(rng: &mut Rng) -> Program {
    let mut it = Generator::new(rng);
    it.program.has_resources = true;
    it.resource_items();
    it.program
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    tastes: Vec<u32>,
    names: Names,
    program: Program,
    last_id: Id,
    palette: Vec<Type>,
    /// The program's own functions, methods and macros so far.
    own: Vec<Offer>,
    /// All that the present item may call.
    offers: Vec<std::rc::Rc<Offer>>,
    context: Context,
    /// What the present item has used so far.
    uses: Uses,
    /// The variable that was named last. Naming it again is how changes come to meet reads.
    focus: Id,
    /// The type that most drills are about, in a program that is given over to them.
    theme: Option<Type>,
    /// How many more statements the present item should have.
    room: usize,
    ledger: resources::Ledger,
}

/// One way to make a `T`, with its weight. It gives `None` where it does not apply.
type Way<'a, T> = (u32, &'a dyn Fn(&mut Generator) -> Option<T>);

impl Generator {
    fn new(rng: &mut Rng) -> Generator {
        Generator {
            tastes: (0..61).map(|_| [1, 2, 2, 6][rng.usize(..4)]).collect(),
            names: Names::new(rng),
            rng: rng.fork(),
            ..Generator::default()
        }
    }

    fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn several<T>(
        &mut self,
        count: std::ops::RangeInclusive<usize>,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..self.rng.usize(count)).map(|_| make(self)).collect()
    }

    /// Some way must apply, at least at times.
    fn one_of<T>(&mut self, ways: &[Way<T>]) -> T {
        let tastes = self.tastes.iter().cycle().skip(ways.len() * 7);
        let weights: Vec<u32> = ways.iter().zip(tastes).map(|(way, taste)| way.0 * taste).collect();
        loop {
            let mut roll = self.rng.u32(..weights.iter().sum::<u32>());
            let chosen =
                weights.iter().position(|weight| roll.checked_sub(*weight).map(|rest| roll = rest).is_none());
            if let Some(made) = ways[chosen.unwrap()].1(self) {
                return made;
            }
        }
    }
}

//! Says what a generated program must do, by running its tree in the plainest way that the language allows.
//! It uses nothing of crowc's.

mod compare;
mod expr;
mod library;
mod loops;
mod operator;
mod ownership;
mod pattern;
mod place;
mod print;
mod start;
mod stmt;
mod value;

use std::cell::RefCell;
use std::rc::Rc;

use crate::tree::*;
use place::Place;
pub use value::Value;

const FUEL: usize = 30_000;
/// Recursion that goes deeper is taken to be endless.
const MOST_CALLS: usize = 30;

pub struct Outcome {
    /// What the initialisers of the globals print.
    pub prelude: String,
    pub output: String,
    /// What a program with resources goes on to print if its panic unwinds to a host.
    pub unwinding: String,
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy)]
pub struct Fault {
    /// How the panic's message starts. `None` if the program only takes too long.
    pub message: Option<&'static str>,
    /// What stands on the line that the panic names.
    pub line: Id,
    /// The statement to blame, which differs inside a macro.
    pub statement: Id,
    /// The length of the output so far.
    printed: usize,
}

/// Initialises the globals, and calls `run(trial)`.
pub fn run(program: &Program, trial: u32) -> Outcome {
    let mut it = Oracle::new(program);
    let started = it.initialise_globals();
    let prelude = std::mem::take(&mut it.output);
    let ended = started.and_then(|()| {
        it.invoke(
            program.functions.last().unwrap(),
            Scope::default(),
            vec![Place::new(Value::Int(trial.into()))],
        )
    });
    let fault = if let Err(Stop::Fault(fault)) = ended { Some(fault) } else { None };
    let unwinding = it.output.split_off(fault.map_or(usize::MAX, |it| it.printed).min(it.output.len()));
    Outcome { prelude, output: it.output, unwinding, fault }
}

struct Oracle<'p> {
    program: &'p Program,
    globals: Scope<'p>,
    output: String,
    line: Id,
    statement: Id,
    fuel: usize,
    open_calls: usize,
    /// Of all the statements that are under way.
    temporaries: Vec<Place<'p>>,
}

/// Why evaluation did not go on to the next thing.
enum Stop<'p> {
    Break(Id),
    Continue(Id),
    Return(Value<'p>),
    Give(Value<'p>),
    Fault(Fault),
}

type Flow<'p, T = Value<'p>> = Result<T, Stop<'p>>;

/// The variables that can be seen, the newest first.
#[derive(Clone, Default)]
pub struct Scope<'p>(Option<Rc<(Id, Meaning<'p>, Scope<'p>)>>);

#[derive(Clone)]
enum Meaning<'p> {
    Place(Place<'p>),
    /// A name for a place, which may move.
    Name(Rc<RefCell<Place<'p>>>),
    /// A macro's argument, with the scope and the line where it was written.
    Expr(&'p Expr, Scope<'p>, Id),
    Block(&'p Block, Scope<'p>),
}

impl Meaning<'_> {
    /// With a name replaced by the place that it has reached.
    fn present(&self) -> Self {
        if let Meaning::Name(name) = self { Meaning::Place(name.borrow().clone()) } else { self.clone() }
    }
}

impl<'p> Scope<'p> {
    fn with(&self, variable: &Variable, meaning: Meaning<'p>) -> Self {
        Scope(Some(Rc::new((variable.id, meaning, self.clone()))))
    }

    fn with_place(&self, variable: &Variable, place: Place<'p>) -> Self {
        self.with(variable, Meaning::Place(place))
    }

    fn find(&self, variable: &Variable) -> Option<&Meaning<'p>> {
        let (id, meaning, outer) = self.0.as_deref()?;
        if *id == variable.id { Some(meaning) } else { outer.find(variable) }
    }

    /// With a copy of each variable.
    fn captured(&self) -> Self {
        match self.0.as_deref() {
            None => Scope(None),
            Some((id, meaning, outer)) => match meaning.present() {
                Meaning::Place(place) if place.exists() => {
                    Scope(Some(Rc::new((*id, Meaning::Place(Place::new(place.get())), outer.captured()))))
                }
                _ => outer.captured(),
            },
        }
    }
}

impl<'p> Oracle<'p> {
    fn new(program: &'p Program) -> Self {
        Oracle {
            program,
            globals: Scope::default(),
            output: String::new(),
            line: 0,
            statement: 0,
            fuel: FUEL,
            open_calls: 0,
            temporaries: Vec::new(),
        }
    }

    fn stop(&self, message: Option<&'static str>) -> Stop<'p> {
        Stop::Fault(Fault { message, line: self.line, statement: self.statement, printed: self.output.len() })
    }

    fn or_panic<T>(&self, result: Result<T, &'static str>) -> Flow<'p, T> {
        result.map_err(|message| self.stop(Some(message)))
    }

    fn spend(&mut self, fuel: usize) -> Flow<'p, ()> {
        self.fuel = self.fuel.checked_sub(fuel).ok_or_else(|| self.stop(None))?;
        Ok(())
    }

    fn meaning(&self, variable: &Variable, scope: &Scope<'p>) -> Meaning<'p> {
        scope.find(variable).or_else(|| self.globals.find(variable)).unwrap().present()
    }

    fn on_line<T>(&mut self, line: Id, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.line, line);
        let result = work(self);
        self.line = outer;
        result
    }

    fn invoke(&mut self, function: &'p Function, captured: Scope<'p>, arguments: Vec<Place<'p>>) -> Flow<'p> {
        let (mut scope, mut taken) = (captured, Vec::new());
        for ((parameter, input), mut place) in
            function.parameters.iter().zip(&function.signature.inputs).zip(arguments)
        {
            if input.taken {
                place = Place::new(place.take());
                taken.push(place.clone());
            }
            scope = scope.with_place(parameter, place);
        }
        if self.open_calls == MOST_CALLS {
            return Err(self.stop(None));
        }
        self.open_calls += 1;
        let ended = self.block(&function.body, &scope);
        self.open_calls -= 1;
        taken.iter().rev().try_for_each(|place| self.release(place))?;
        match ended {
            Err(Stop::Return(value)) => Ok(value),
            ended => ended.map(|()| Value::Void),
        }
    }

    /// The receiver is the first argument.
    fn invoke_method(&mut self, name: Name, arguments: Vec<Place<'p>>) -> Flow<'p> {
        let method = self.program.method(arguments[0].get().owner(), name).unwrap();
        self.invoke(method, Scope::default(), arguments)
    }

    /// The scope of a macro's body.
    fn bind_arguments(&self, it: &'p Macro, arguments: &'p [Expr], scope: &Scope<'p>) -> Scope<'p> {
        it.parameters.iter().zip(arguments).fold(Scope::default(), |inner, (parameter, argument)| {
            inner.with(parameter, Meaning::Expr(argument, scope.clone(), self.line))
        })
    }
}

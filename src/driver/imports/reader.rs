//! The rounds of questions, and what is kept of them.
//!
//! The cache has two entries for a set of headers and flags: the answers so far, and the headers precompiled. Both go
//! when a file that was read changes, or a new one would be found instead. With all answers there, libclang is not loaded.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use clang::TranslationUnit;
use clang::diagnostic::Severity;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::answers::Reading;
use super::libclang::{self, Libclang, QUESTIONS};
use super::refusal::Error;
use super::{Fault, Round, questions, survey};
use crate::backend::cpp::bridge;
use crate::driver::clang_arguments::ClangArguments;
use crate::driver::inputs::{Digest, Inputs, digest};
use crate::driver::{self, Cache, Dependencies, Disk};
use crate::source::Span;
use crate::types::imported::*;

/// An editor asks about much that is typed only in passing. Past this many answers, the cache starts afresh.
const MOST_KEPT: usize = 20_000;
/// Changes with the meaning of an answer.
const FORMAT: u32 = 12;

#[derive(Serialize, Deserialize)]
struct Kept {
    survey: Survey,
    answers: Vec<(Question, Answer)>,
}

pub struct Reader<'a> {
    disk: &'a Disk,
    cache: &'a Cache,
    arguments: ClangArguments,
    key: Digest,
    inputs: Inputs,
    dependencies: Dependencies,
    known: Arc<Knowledge>,
    /// With the precompiled headers.
    libclang: Option<(Libclang, PathBuf)>,
}

fn fault(error: driver::Error) -> Fault {
    (0, error.to_string(), None)
}

impl<'a> Reader<'a> {
    pub fn open(headers: &Headers, packages: &[&str], disk: &'a Disk) -> Result<Self, Fault> {
        let (cache, arguments) =
            (disk.cache().map_err(fault)?, disk.clang_arguments(packages).map_err(fault)?);
        let texts = (
            bridge(""),
            include_str!("../../../cpp-templates/questions.hpp"),
            env!("CARGO_PKG_VERSION"),
            FORMAT,
        );
        let key = digest((texts, &arguments.words, &headers.includes, std::env::current_dir().ok()));
        let known =
            Arc::new(Knowledge { headers: headers.clone(), is_readable: true, ..Knowledge::default() });
        let mut reader = Reader {
            disk,
            cache,
            arguments,
            key,
            inputs: Inputs::new(&[]),
            dependencies: Dependencies::default(),
            known,
            libclang: None,
        };
        if reader.recall().is_none() {
            reader.load(false)?;
        }
        Ok(reader)
    }

    pub fn run(mut self, mut round: impl FnMut(Arc<Knowledge>) -> Round) -> Result<(), Fault> {
        loop {
            let (open, origins) = round(Arc::clone(&self.known));
            if open.is_empty() {
                return if self.libclang.is_some() { self.keep().map_err(fault) } else { Ok(()) };
            }
            self.load(true)?;
            self.answer(open, &origins)?;
        }
    }

    fn recall(&mut self) -> Option<()> {
        let entry = self.cache.find(self.key, &self.inputs)?;
        let Kept { survey, answers } = serde_json::from_slice(&fs::read(entry.file).ok()?).ok()?;
        let known = Arc::make_mut(&mut self.known);
        known.headers.survey = survey;
        known.answers.extend(Some(answers).filter(|answers| answers.len() < MOST_KEPT).into_iter().flatten());
        self.depend_on(entry.dependencies);
        Some(())
    }

    fn keep(&self) -> driver::Result<()> {
        let answers = Vec::from_iter(self.known.answers.clone());
        let text = serde_json::to_vec(&Kept { survey: self.known.headers.survey.clone(), answers })
            .expect("answers are plain data");
        let scratch = self.cache.scratch()?;
        let file = scratch.path().join("answers");
        driver::Context::or_cannot(fs::write(&file, text), "write to", &file)?;
        self.cache.store(self.key, &file, self.dependencies.clone(), &self.inputs)?;
        self.cache.trim();
        Ok(())
    }

    fn depend_on(&mut self, dependencies: Dependencies) {
        self.disk.record(dependencies.clone());
        self.dependencies = dependencies;
    }

    pub fn load(&mut self, has_survey: bool) -> Result<(), Fault> {
        if self.libclang.is_some() {
            return Ok(());
        }
        let libclang = Libclang::load()?;
        let key = digest((self.key, &libclang.version));
        let precompiled = match self.cache.find(key, &self.inputs).filter(|_| has_survey) {
            Some(entry) => entry.file,
            None => {
                let (scratch, mut read) = (self.cache.scratch().map_err(fault)?, Vec::new());
                let (headers, file) =
                    (&mut Arc::make_mut(&mut self.known).headers, scratch.path().join("headers"));
                let surveyed = survey::survey(&libclang, headers, &self.arguments.words, &file, &mut read);
                self.depend_on(self.arguments.dependencies(read));
                surveyed?;
                self.cache.store(key, &file, self.dependencies.clone(), &self.inputs).map_err(fault)?.file
            }
        };
        self.libclang = Some((libclang, precompiled));
        Ok(())
    }

    fn answer(&mut self, mut open: Vec<(Question, Vec<Span>)>, origins: &Origins) -> Result<(), Fault> {
        // How a use is written depends on its names and classes, which cost little to ask about.
        let is_basic = |question: &Question| {
            matches!(question, Question::Name { .. } | Question::Class(_) | Question::Fields(_))
                && !question.is_speculative()
        };
        if open.iter().any(|(question, _)| is_basic(question)) {
            open.retain(|(question, _)| is_basic(question));
        }
        let mut answers = FxHashMap::default();
        self.ask(Vec::from_iter(open.iter().map(|(question, _)| question)), origins, &mut answers)?;
        let known = Arc::make_mut(&mut self.known);
        for (question, sites) in &open {
            match (question, answers.remove(question)) {
                (Question::Use(expression), Some(Answer::Use(outcome))) if expression.is_speculative() => {
                    let hints = outcome.iter().flat_map(|it| {
                        sites.iter().map(|&site| ((site, expression.code.clone()), it.clone()))
                    });
                    known.hints.extend(hints);
                }
                _ if question.is_speculative() => {}
                (_, answer) => known.answers.extend(answer.map(|answer| (question.clone(), answer))),
            }
        }
        Ok(())
    }

    /// Answers every question that is not speculative.
    fn ask<'q>(
        &self,
        asked: Vec<&'q Question>,
        origins: &Origins,
        answers: &mut FxHashMap<&'q Question, Answer>,
    ) -> Result<(), Fault> {
        if asked.is_empty() {
            return Ok(());
        }
        let sheet = questions::write(&asked, &self.known.headers, origins);
        let groups =
            self.with_unit(QUESTIONS, &sheet.text, |unit| read_answers(unit, &sheet, asked, answers))?;
        groups.into_iter().try_for_each(|again| self.ask(again, origins, answers))
    }

    /// Reads `text` below the headers, which must be loaded.
    pub fn with_unit<T>(
        &self,
        path: &str,
        text: &str,
        read: impl FnOnce(&TranslationUnit) -> T,
    ) -> Result<T, Fault> {
        let (libclang, precompiled) = self.libclang.as_ref().expect("it is loaded");
        let (index, precompiled) =
            (libclang.index(), ["-include-pch".to_owned(), precompiled.to_string_lossy().into_owned()]);
        Ok(read(&libclang::parse(&index, path, text, &[&self.arguments.words, &precompiled])?))
    }
}

/// Gives the groups of questions that must be asked again.
fn read_answers<'q>(
    unit: &TranslationUnit,
    sheet: &questions::Sheet,
    asked: Vec<&'q Question>,
    answers: &mut FxHashMap<&'q Question, Answer>,
) -> Vec<Vec<&'q Question>> {
    let errors = Vec::from_iter(
        unit.get_diagnostics().iter().filter(|it| it.get_severity() >= Severity::Error).map(Error::of),
    );
    let namespaces = FxHashMap::from_iter(
        unit.get_entity().get_children().into_iter().filter_map(|it| Some((it.get_name()?, it))),
    );
    let is_placed = |error: &Error| error.offset.is_some_and(|offset| offset >= sheet.ranges[0].start);
    let is_derailed = !errors.iter().all(is_placed)
        || asked.iter().any(|question| !namespaces.contains_key(&question.namespace()));
    if is_derailed && asked.len() > 1 {
        let real = Vec::from_iter(asked.into_iter().filter(|question| !question.is_speculative()));
        return real.chunks(real.len().div_ceil(2).max(1)).map(<[_]>::to_vec).collect();
    }
    // clang reports a faulty instance once, though other uses may need it too.
    let has_faulty_instance = errors.iter().any(|error| error.refusal.is_in_template);
    let (mut again, count) = (Vec::new(), asked.len());
    for (question, range) in asked.into_iter().zip(&sheet.ranges) {
        let own = errors
            .iter()
            .filter(|error| is_derailed || error.offset.is_some_and(|offset| range.contains(&offset)));
        let members = namespaces.get(&question.namespace()).map(|it| it.get_children()).unwrap_or_default();
        let reading = Reading { members, errors: own.collect(), text: &sheet.text };
        let is_in_doubt =
            has_faulty_instance && reading.errors.is_empty() && matches!(question, Question::Use(_));
        match is_in_doubt && !question.is_speculative() && again.len() + 1 < count {
            true => again.push(question),
            false => _ = answers.insert(question, reading.answer(question)),
        }
    }
    vec![again]
}

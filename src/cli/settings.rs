//! The options that say how headers are read and C++ is compiled.

use std::path::PathBuf;

use clap::ValueHint;
use clap::builder::NonEmptyStringValueParser;

use crate::driver::{CppSettings, Standard, Target};

#[derive(clap::Args)]
pub struct CppOptions {
    /// Look for imports and headers in this folder too
    #[arg(short = 'I', value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub include_dirs: Vec<PathBuf>,
    /// Look for system headers in this folder too
    #[arg(long = "isystem", value_name = "DIR", value_hint = ValueHint::DirPath)]
    system_dirs: Vec<PathBuf>,
    /// Define a macro for C and C++
    #[arg(short = 'D', value_name = "NAME[=VALUE]", value_parser = NonEmptyStringValueParser::new())]
    definitions: Vec<String>,
    /// The C++ standard [default: c++17]
    #[arg(long = "std", value_name = "NAME", overrides_with = "standard")]
    standard: Option<Standard>,
    /// Compile and link with this package, as [[pkg_config]] does
    #[arg(long = "pkg-config", value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    packages: Vec<String>,
    /// The system to translate or build for, such as x86_64-pc-windows-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<Target>,
}

impl CppOptions {
    pub fn settings(&self) -> CppSettings {
        CppSettings {
            include_dirs: self.include_dirs.clone(),
            system_dirs: self.system_dirs.clone(),
            definitions: self.definitions.clone(),
            standard: self.standard,
            target: self.target.clone().filter(|target| !target.is_host()),
            packages: self.packages.clone(),
            ..CppSettings::default()
        }
    }
}

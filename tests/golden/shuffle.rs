//! Order never matters at the top level: this reads each file with its items in another order.

use std::io;
use std::path::{Path, PathBuf};

use crowc::driver::Disk;
use crowc::source::Loader;

const ITEM_STARTS: &[&str] = &[
    "alias ", "const ", "decl ", "enum ", "export ", "func ", "import ", "let ", "macro ", "proto ",
    "struct ", "var ", "#include", "[[",
];

pub struct Shuffled {
    pub seed: u64,
    pub disk: Disk,
}

impl crowc::driver::Host for Shuffled {
    fn disk(&self) -> Option<&Disk> {
        Some(&self.disk)
    }
}

impl Loader for Shuffled {
    fn find_package(&self, name: &str) -> Result<crowc::source::Package, String> {
        self.disk.find_package(name)
    }

    fn identify(&self, path: &Path) -> io::Result<PathBuf> {
        self.disk.identify(path)
    }

    fn read(&self, path: &Path, limit: u64) -> io::Result<Vec<u8>> {
        let text = String::from_utf8(self.disk.read(path, limit)?).map_err(io::Error::other)?;
        let mut parts = split(&text);
        let written = parts.clone();
        fastrand::Rng::with_seed(self.seed).shuffle(&mut parts[1..]);
        if parts == written {
            parts[1..].reverse();
        }
        Ok(parts.concat().into_bytes())
    }
}

/// What comes before the first item, then each item. It goes by layout, and so shares nothing with the parser: an
/// item starts with its keyword in the first column, or with the attributes above that.
fn split(text: &str) -> Vec<String> {
    let mut parts = vec![String::new()];
    let mut after_attribute = false;
    for line in text.lines() {
        if !after_attribute && ITEM_STARTS.iter().any(|start| line.starts_with(start)) {
            parts.push(String::new());
        }
        let code = line.split("//").next().unwrap().trim_end();
        after_attribute =
            code.starts_with("[[") && code.ends_with("]]") || after_attribute && code.is_empty();
        parts.last_mut().unwrap().extend([line, "\n"]);
    }
    parts
}

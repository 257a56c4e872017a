//! The files that flags name. No compiler reports its response files, nor a file of specs or a plug-in.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::PathBuf;

use super::platform::os_str;

/// As in GCC. A response file that names itself ends here, and is then the compiler's to report.
const MOST_RESPONSE_FILES: usize = 2000;

/// Flags with the words of each response file in its place.
#[derive(Clone, Default)]
pub(super) struct Flags {
    pub words: Vec<OsString>,
    response_files: Vec<PathBuf>,
}

impl Flags {
    pub fn expand(words: impl IntoIterator<Item = OsString>) -> Flags {
        let mut waiting: Vec<OsString> = words.into_iter().collect();
        waiting.reverse();
        let mut flags = Flags::default();
        while let Some(word) = waiting.pop() {
            let file = word.as_encoded_bytes().strip_prefix(b"@").map(|name| PathBuf::from(os_str(name)));
            let file = file.filter(|_| flags.response_files.len() < MOST_RESPONSE_FILES);
            match file.as_ref().and_then(|file| fs::read(file).ok()) {
                Some(text) => waiting.extend(split(&text).into_iter().rev()),
                None => flags.words.push(word),
            }
            flags.response_files.extend(file);
        }
        flags
    }

    /// As the tools behind the compiler see them: `-Wl,a,b` and `-Xlinker a` are taken apart.
    pub fn passed_on(&self) -> Flags {
        let parts = self.words.iter().filter(|&word| word != "-Xlinker").flat_map(|word| {
            match word.as_encoded_bytes() {
                [b'-', b'W', _, b',', list @ ..] => list.split(|&byte| byte == b',').collect(),
                word => vec![word],
            }
        });
        let mut flags = Flags::expand(parts.map(|part| os_str(part).to_owned()));
        flags.response_files.extend_from_slice(&self.response_files);
        flags
    }

    /// The response files, and each file that is a word or follows an option's `=`, whether or not it is read.
    pub fn files(&self) -> Vec<PathBuf> {
        let Flags { words, response_files } = self.passed_on();
        let values = words.iter().filter(|word| !word.as_encoded_bytes().starts_with(b"-D"));
        let values = values.filter_map(|word| word.as_encoded_bytes().splitn(2, |&byte| byte == b'=').last());
        let named = values.map(|value| PathBuf::from(os_str(value))).filter(|path| path.is_file());
        named.chain(response_files).collect()
    }

    /// The values of an option that takes one, as in `-lm`, `-l m` and `--library=m`.
    #[cfg(feature = "headers")]
    pub fn values_of(&self, option: &str) -> impl Iterator<Item = &OsStr> {
        self.words.iter().enumerate().filter_map(move |(at, word)| {
            match word.as_encoded_bytes().strip_prefix(option.as_bytes())? {
                [] => self.words.get(at + 1).map(OsString::as_os_str),
                [b'=', value @ ..] | value => Some(os_str(value)),
            }
        })
    }
}

/// White space parts the words, except in quotes or after a backslash.
pub fn split(text: &[u8]) -> Vec<OsString> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    let mut bytes = text.iter().copied();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => word.get_or_insert_default().extend(bytes.next()),
            _ if quote == Some(byte) => quote = None,
            b'"' | b'\'' if quote.is_none() => {
                quote = Some(byte);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && byte.is_ascii_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(byte),
        }
    }
    words.into_iter().chain(word).map(|word| os_str(&word).to_owned()).collect()
}

/// The text that [`split`] turns into `words`.
pub fn response_file(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> String {
    let mut text = String::new();
    for word in words {
        for c in word.as_ref().to_string_lossy().chars() {
            text.extend((c.is_ascii_whitespace() || "\\\"'".contains(c)).then_some('\\'));
            text.push(c);
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_response_file_is_split_as_the_compiler_does() {
        let words = super::split(b" -DA='1 2'\n\"it's\" a\\ b '' #c\r\n");
        assert_eq!(words, ["-DA=1 2", "it's", "a b", "", "#c"]);
    }
}

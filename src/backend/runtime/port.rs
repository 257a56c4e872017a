//! The runtime is written for POSIX. A port replaces some of its functions on another system, and may have helpers of
//! its own. Generated code has every variant that it needs, each under its condition.

use super::piece::{self, Piece};

/// A set of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Systems(u8);

const WINDOWS: Systems = Systems(2);
const WASI: Systems = Systems(4);

const WINDOWS_API: &str = concat!(
    include_str!("../../../runtime/windows/api.hpp"),
    include_str!("../../../runtime/windows/file.hpp"),
    include_str!("../../../runtime/windows/os.hpp"),
);

const PORTS: &[(Systems, &str)] = &[
    (WINDOWS, include_str!("../../../runtime/windows/process.hpp")),
    (WINDOWS, WINDOWS_API),
    (WASI, include_str!("../../../runtime/wasi.hpp")),
];

impl Systems {
    pub const POSIX: Systems = Systems(1);
    pub const EACH: [Systems; 3] = [Systems::POSIX, WINDOWS, WASI];
    pub const ALL: Systems = Systems(7);

    pub fn has(self, system: Systems) -> bool {
        self.0 & system.0 != 0
    }

    pub fn add(&mut self, other: Systems) {
        self.0 |= other.0;
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Those that have this header, which a file may include for all its pieces though a port needs it for none.
    pub fn with_header(self, include: &str) -> Systems {
        match include {
            _ if include.ends_with("<unistd.h>") => Systems(self.0 & !WINDOWS.0),
            _ if include.ends_with("<pthread.h>") => Systems(self.0 & Systems::POSIX.0),
            _ => self,
        }
    }

    fn condition(self) -> Option<&'static str> {
        Some(match self.0 {
            1 => "#if !defined(_WIN32) && !defined(__wasi__)\n",
            2 => "#ifdef _WIN32\n",
            3 => "#ifndef __wasi__\n",
            4 => "#ifdef __wasi__\n",
            5 => "#ifndef _WIN32\n",
            6 => "#if defined(_WIN32) || defined(__wasi__)\n",
            _ => return None,
        })
    }
}

/// Puts each replacement before the piece that it replaces, and the ports' helpers before all.
pub fn add_ports(portable: Vec<Piece>) -> Vec<Piece> {
    let mut ported = Vec::new();
    for &(system, header) in PORTS {
        let start = ported.len();
        piece::read_header(header, &mut ported);
        ported[start..].iter_mut().for_each(|piece| piece.systems = system);
    }
    let (mut all, replacements): (Vec<_>, Vec<_>) = ported.into_iter().partition(Piece::is_helper_of_port);
    let mut positions = Vec::with_capacity(portable.len());
    for mut piece in portable {
        for replacement in replacements.iter().filter(|it| it.name == piece.name && !piece.is_wrapper) {
            piece.systems.0 &= !replacement.systems.0;
            all.push(*replacement);
        }
        positions.push(all.len());
        piece.owner = piece.owner.map(|owner| positions[owner]);
        all.push(piece);
    }
    all
}

impl Piece {
    fn is_helper_of_port(&self) -> bool {
        self.name.starts_with("crow_win_")
    }
}

/// Joins texts that end in `gap`, with a condition round each run of those that are not for all systems.
pub fn with_conditions<'t>(texts: impl IntoIterator<Item = (Systems, &'t str)>, gap: &str) -> String {
    let (mut out, mut open) = (String::new(), None);
    for (condition, text) in texts.into_iter().map(|(systems, text)| (systems.condition(), text)) {
        if condition != open {
            out.extend(open.map(|_| "#endif\n").into_iter().chain(condition));
            open = condition;
        }
        out.extend([text, gap]);
    }
    out.extend(open.map(|_| "#endif\n"));
    out
}

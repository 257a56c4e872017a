//! What the driver does in one way on Unix, and in another on Windows.

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

#[cfg(unix)]
mod unix {
    use std::ffi::OsStr;
    use std::fs::Metadata;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;

    /// A name that a tool has written.
    pub fn os_str(bytes: &[u8]) -> &OsStr {
        OsStr::from_bytes(bytes)
    }

    /// Changes whenever the file does, even if its times are set back.
    pub fn change_stamp(file: &Metadata) -> impl std::hash::Hash {
        (file.ino(), file.len(), file.ctime(), file.ctime_nsec())
    }

    #[cfg(feature = "cli")]
    pub use self::command::*;

    #[cfg(feature = "cli")]
    mod command {
        use std::env;
        use std::fs::{self, DirBuilder, File, Metadata, Permissions};
        use std::io::{self, Read};
        use std::os::fd::AsFd;
        use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
        use std::os::unix::process::{CommandExt, ExitStatusExt};
        use std::path::Path;
        use std::process::{self, Command};

        /// The same through every kind of link.
        pub fn file_key(file: &Metadata) -> (u64, u64) {
            (file.dev(), file.ino())
        }

        pub fn stream_as_file(stream: impl AsFd) -> io::Result<File> {
            Ok(stream.as_fd().try_clone_to_owned()?.into())
        }

        /// Those of a file that replaces `earlier`. Without that, the umask has yet to be applied.
        pub fn permissions(earlier: Option<&Metadata>, executable: bool) -> Option<Permissions> {
            let mode = earlier.map_or(0o666, |earlier| earlier.mode() & 0o777);
            let runnable_by_readers = if executable { (mode & 0o444) >> 2 } else { 0 };
            Some(Permissions::from_mode(mode | runnable_by_readers))
        }

        pub fn user_id() -> u32 {
            rustix::process::geteuid().as_raw()
        }

        pub fn is_own(file: &Metadata) -> bool {
            file.uid() == user_id()
        }

        pub fn others_may_write(file: &Metadata) -> bool {
            file.mode() & 0o022 != 0
        }

        /// As `/tmp` is.
        pub fn is_open_to_all(folder: &Metadata) -> bool {
            folder.mode() & 0o1002 == 0o1002
        }

        pub fn create_private_folder(folder: &Path) -> io::Result<()> {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)
        }

        pub fn hide_from_others(folder: &Path, found: &Metadata) -> io::Result<()> {
            if found.mode() & 0o077 == 0 {
                Ok(())
            } else {
                fs::set_permissions(folder, Permissions::from_mode(0o700))
            }
        }

        /// The program takes over this process, so that signals and the terminal reach it directly.
        pub fn become_program(command: &mut Command, name: Option<&Path>) -> io::Error {
            name.map(|name| command.arg0(name));
            let own_format = env::current_exe().ok().and_then(|own| format_of(&own));
            if format_of(command.get_program().as_ref()).is_none_or(|format| Some(format) == own_format) {
                return command.exec();
            }
            // `exec` would give a shell a file that the system refuses.
            match command.status() {
                Ok(status) => process::exit(status.code().unwrap_or(128 + status.signal().unwrap_or(0))),
                Err(error) => error,
            }
        }

        /// The magic number of an executable, with its processor: ELF names that at byte 18, and Mach-O at byte 4.
        fn format_of(executable: &Path) -> Option<Vec<u8>> {
            let mut head = [0; 20];
            File::open(executable).ok()?.read_exact(&mut head).ok()?;
            Some([&head[..5], &head[18..]].concat())
        }

        pub fn has_ended(process: i32) -> bool {
            use rustix::process::{Pid, test_kill_process};
            Pid::from_raw(process.max(0))
                .is_some_and(|it| test_kill_process(it) == Err(rustix::io::Errno::SRCH))
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::ffi::OsStr;
    use std::fs::Metadata;
    use std::os::windows::fs::MetadataExt;

    /// What is no UTF-8 names nothing.
    pub fn os_str(bytes: &[u8]) -> &OsStr {
        str::from_utf8(bytes).unwrap_or_default().as_ref()
    }

    pub fn change_stamp(file: &Metadata) -> impl std::hash::Hash {
        (file.len(), file.creation_time(), file.last_write_time())
    }

    #[cfg(feature = "cli")]
    pub use self::command::*;

    /// The access lists of a user's profile keep its folders, and its temporary one, from the other users.
    #[cfg(feature = "cli")]
    mod command {
        use std::fs::{self, File, Metadata, Permissions};
        use std::io;
        use std::os::windows::fs::MetadataExt;
        use std::os::windows::io::AsHandle;
        use std::path::Path;
        use std::process::{self, Command};

        /// Rust does not tell a file's index here, but two files hardly share these times, which count in 100 ns.
        pub fn file_key(file: &Metadata) -> (u64, u64) {
            (file.creation_time(), file.last_write_time() ^ file.len())
        }

        pub fn stream_as_file(stream: impl AsHandle) -> io::Result<File> {
            Ok(stream.as_handle().try_clone_to_owned()?.into())
        }

        pub fn permissions(earlier: Option<&Metadata>, _executable: bool) -> Option<Permissions> {
            earlier.map(Metadata::permissions)
        }

        pub fn user_id() -> u32 {
            0
        }

        pub fn is_own(_: &Metadata) -> bool {
            true
        }

        pub fn others_may_write(_: &Metadata) -> bool {
            false
        }

        pub fn is_open_to_all(_: &Metadata) -> bool {
            false
        }

        pub fn create_private_folder(folder: &Path) -> io::Result<()> {
            fs::create_dir_all(folder)
        }

        pub fn hide_from_others(_: &Path, _: &Metadata) -> io::Result<()> {
            Ok(())
        }

        /// No program can take over a process, so this one waits for it and ends as it did.
        pub fn become_program(command: &mut Command, _name: Option<&Path>) -> io::Error {
            command.status().map_or_else(|error| error, |status| process::exit(status.code().unwrap_or(1)))
        }

        /// Only the end of its input shows that an editor has gone.
        pub fn has_ended(_process: i32) -> bool {
            false
        }
    }
}

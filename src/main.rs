/// One thread frees much of what another has made, which costs glibc's allocator a fifth of a translation.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    crowc::cli::main()
}

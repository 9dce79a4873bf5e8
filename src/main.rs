use lockstep::cli::{self, Status};
use lockstep::{INTERNAL_ERROR, parallel};
use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    std::panic::set_hook(Box::new(|panic| eprintln!("lockstep: {INTERNAL_ERROR} {panic}")));
    let status = match parallel::deep_thread().spawn(cli::main) {
        Ok(thread) => thread.join().unwrap_or(Status::Error),
        Err(error) => cli::report(&anyhow::Error::new(error).context("cannot start a thread")),
    };
    ExitCode::from(status as u8)
}

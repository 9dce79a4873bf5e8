//! Runs programs that cannot be trusted to finish, to stay small or to clean up after themselves.

use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

/// What one run of a program may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    /// Bytes of address space.
    pub memory: Option<u64>,
    /// Bytes of standard output, past which the program is killed.
    pub stdout: usize,
    /// How many of the last bytes of standard error to keep.
    pub stderr: usize,
}

impl Limits {
    /// Limits for a well-behaved tool, which needs little more than a deadline.
    pub fn of(time: Duration) -> Self {
        Self { time, memory: None, stdout: 1 << 30, stderr: 1 << 20 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// Killed at the deadline.
    TimedOut,
    /// Killed for writing too much.
    Flooded,
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        status.code().map_or_else(|| Self::Signal(status.signal().unwrap_or_default()), Self::Code)
    }
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }
}

/// Runs `command` on `input`. Nothing that it starts outlives the call. An error means that it could not be run.
pub fn run(command: Command, input: &[u8], limits: Limits) -> Result<Finished> {
    let program = command.get_program().display();
    let mut limited = limited(&command, limits.memory).with_context(|| format!("cannot run {program}"))?;
    limited.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut process = Process::spawn(&mut limited)?;
    communicate(&mut process.child, input, limits).with_context(|| format!("lost {program}"))
}

/// `command` behind a shell that sets its limits. Setting them ourselves takes a real `fork`, which costs a large
/// process many times more.
fn limited(command: &Command, memory: Option<u64>) -> Result<Command> {
    // `ulimit` fails only where the limit in force is already lower.
    let memory = memory.map(|bytes| format!("ulimit -v {} 2>/dev/null;", bytes >> 10)).unwrap_or_default();
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(format!("ulimit -c 0; {memory} exec \"$0\" \"$@\""));
    shell.arg(which::which(command.get_program())?).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    if let Some(folder) = command.get_current_dir() {
        shell.current_dir(folder);
    }
    Ok(shell)
}

/// A child and its descendants, which all die when this is dropped or when we do, even by `kill -9`.
pub struct Process {
    pub child: Child,
    /// The leader of the process group. It waits for the end of a pipe that only we hold, then kills the group.
    guard: Child,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Result<Self> {
        let mut guard = Command::new("/bin/sh")
            .args(["-c", "read -r line; kill -KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run /bin/sh")?;
        command.process_group(guard.id().cast_signed());
        match command.spawn() {
            Ok(child) => Ok(Self { child, guard }),
            Err(error) => {
                let _ = guard.wait();
                Err(error).with_context(|| format!("cannot run {}", command.get_program().display()))
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // SAFETY: a plain system call. The guard is not yet reaped, so its id still names our group.
        unsafe { libc::killpg(self.guard.id().cast_signed(), libc::SIGKILL) };
        // The child may have left the group.
        let _ = self.child.kill();
        let _ = self.child.wait();
        let _ = self.guard.wait();
    }
}

fn communicate(child: &mut Child, mut input: &[u8], limits: Limits) -> io::Result<Finished> {
    let started = Instant::now();
    let mut pipes = [
        child.stdin.take().filter(|_| !input.is_empty()).map(nonblocking),
        child.stdout.take().map(nonblocking),
        child.stderr.take().map(nonblocking),
    ];
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut nap = Duration::from_micros(50);
    let exit = loop {
        // A descendant may keep the pipes open, so the end is the child's exit, after which one more read gets the rest.
        let status = child.try_wait()?;
        if let Some(pipe) = &mut pipes[0] {
            match pipe.write(input) {
                Ok(written) => input = &input[written..],
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(_) => input = &[],
            }
            pipes[0].take_if(|_| input.is_empty());
        }
        drain(&mut pipes[1], &mut stdout)?;
        drain(&mut pipes[2], &mut stderr)?;
        if stderr.len() / 2 > limits.stderr {
            stderr.drain(..stderr.len() - limits.stderr);
        }
        match status {
            _ if stdout.len() > limits.stdout => break Exit::Flooded,
            Some(status) => break status.into(),
            None if is_overdue(child, started.elapsed(), limits.time) => break Exit::TimedOut,
            None if pipes.iter().any(Option::is_some) => wait_for(&pipes),
            None => {
                std::thread::sleep(nap);
                nap = (nap * 2).min(Duration::from_millis(20));
            }
        }
    };
    let tail = &stderr[stderr.len().saturating_sub(limits.stderr)..];
    Ok(Finished { exit, stdout, stderr: String::from_utf8_lossy(tail).into_owned() })
}

/// Time spent waiting for a core does not count, or a busy machine would make hangs out of slow starts.
fn is_overdue(child: &Child, elapsed: Duration, limit: Duration) -> bool {
    elapsed > limit && elapsed.saturating_sub(time_in_run_queue(child)) > limit
}

fn time_in_run_queue(child: &Child) -> Duration {
    let statistics = std::fs::read_to_string(format!("/proc/{}/schedstat", child.id())).unwrap_or_default();
    let nanoseconds = statistics.split_whitespace().nth(1).and_then(|field| field.parse::<u64>().ok());
    Duration::from_nanos(nanoseconds.unwrap_or_default())
}

/// The most that Linux lets a pipe hold.
const PIPE_BYTES: u64 = 1 << 20;

fn nonblocking(pipe: impl Into<OwnedFd>) -> File {
    let pipe = pipe.into();
    // SAFETY: plain system calls on a descriptor that we own.
    unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
    pipe.into()
}

/// Reads what `pipe` holds now, and closes it at its end.
fn drain(pipe: &mut Option<File>, bytes: &mut Vec<u8>) -> io::Result<()> {
    let Some(file) = pipe else { return Ok(()) };
    let mut bounded = file.take(PIPE_BYTES);
    match bounded.read_to_end(bytes) {
        Ok(_) if bounded.limit() > 0 => *pipe = None,
        Err(error) if error.kind() != ErrorKind::WouldBlock => return Err(error),
        _ => {}
    }
    Ok(())
}

/// Sleeps until one of standard input, output and error is ready, or for a moment.
fn wait_for(pipes: &[Option<File>; 3]) {
    let mut polls = [0, 1, 2].map(|index| libc::pollfd {
        fd: pipes[index].as_ref().map_or(-1, File::as_raw_fd),
        events: if index == 0 { libc::POLLOUT } else { libc::POLLIN },
        revents: 0,
    });
    // SAFETY: `polls` holds as many entries as we say. After an error the caller just looks again.
    unsafe { libc::poll(polls.as_mut_ptr(), 3, 50) };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, input: &[u8], limits: Limits) -> Finished {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        run(command, input, limits).unwrap()
    }

    fn patient() -> Limits {
        Limits::of(Duration::from_secs(120))
    }

    #[test]
    fn passes_more_than_a_pipe_holds_both_ways() {
        let input = vec![b'x'; 3 << 20];
        let finished = shell("cat; echo done >&2; exit 7", &input, patient());
        assert_eq!((finished.exit, finished.stderr.as_str()), (Exit::Code(7), "done\n"));
        assert!(finished.stdout == input);
    }

    #[test]
    fn a_descendant_that_keeps_the_pipes_does_not_delay_the_end() {
        let finished = shell("sleep 1000 & echo started", &[], patient());
        assert_eq!((finished.exit, finished.stdout.as_slice()), (Exit::Code(0), &b"started\n"[..]));
    }

    #[test]
    fn tells_signals_deadlines_and_floods_apart() {
        assert_eq!(shell("kill -SEGV $$", &[], patient()).exit, Exit::Signal(libc::SIGSEGV));
        let hasty = Limits::of(Duration::from_millis(50));
        assert_eq!(shell("exec >&- 2>&-; sleep 1000", &[], hasty).exit, Exit::TimedOut);
        assert_eq!(shell("yes", &[], Limits { stdout: 1000, ..patient() }).exit, Exit::Flooded);
    }

    #[test]
    fn keeps_the_end_of_a_long_log() {
        assert_eq!(shell("seq 100000 >&2", &[], Limits { stderr: 7, ..patient() }).stderr, "100000\n");
    }
}

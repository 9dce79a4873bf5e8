//! Tells from the end of a run whether the compiler refused its input, crashed or hung.

use crate::outcome::{Failure, FailureKind};
use crate::process::{Exit, Finished};

/// What Lockstep, LLVM and the C and C++ libraries print when a program gives up on itself.
const INTERNAL_ERRORS: [&str; 7] = [
    crate::INTERNAL_ERROR,
    "LLVM ERROR:",
    "Assertion `",
    "UNREACHABLE executed",
    "terminate called",
    "Sanitizer:",
    "PLEASE submit a bug",
];

/// None if the run succeeded.
pub fn failure_of(finished: &Finished) -> Option<Failure> {
    let log = finished.stderr.as_str();
    let (kind, message) = match (finished.exit, internal_error(log)) {
        (Exit::Code(0), _) => return None,
        (Exit::TimedOut, _) => (FailureKind::Hang, "the compiler did not finish in time".into()),
        (Exit::Flooded, _) => (FailureKind::Hang, "the compiler's output did not end".into()),
        // A shell that wraps the compiler reports its signal as a status above 128.
        (Exit::Signal(signal), error) => (FailureKind::Crash, crash_message(error, signal)),
        (Exit::Code(code @ 129..=159), error) => (FailureKind::Crash, crash_message(error, code - 128)),
        (Exit::Code(_), Some(error)) => (FailureKind::Crash, error),
        (Exit::Code(code), None) => (FailureKind::Refused, refusal(log).unwrap_or(format!("exit status {code}"))),
    };
    Some(Failure { kind, message: message.chars().take(400).collect(), log: log.into() })
}

/// What the run printed, or how it failed: all that two builds are compared by.
pub fn printed(finished: Finished) -> Result<Vec<u8>, FailureKind> {
    failure_of(&finished).map_or(Ok(finished.stdout), |failure| Err(failure.kind))
}

fn internal_error(log: &str) -> Option<String> {
    let line = INTERNAL_ERRORS.iter().find_map(|marker| log.lines().find(|line| line.contains(marker)))?.trim();
    // The verifier says what is wrong before LLVM says that it gives up.
    Some(match first_complaint(log).filter(|&first| line.contains("Broken ") && first != line) {
        Some(reason) => format!("{line} {reason}"),
        None => line.into(),
    })
}

/// `opt` warns of a triple without a back end before it says anything else.
fn first_complaint(log: &str) -> Option<&str> {
    log.lines().map(str::trim).find(|line| !line.is_empty() && !line.to_lowercase().contains("warning: "))
}

fn crash_message(error: Option<String>, signal: i32) -> String {
    error.filter(|error| !error.starts_with("PLEASE")).unwrap_or_else(|| match signal {
        libc::SIGSEGV => "segmentation fault".into(),
        libc::SIGABRT => "aborted".into(),
        libc::SIGFPE => "arithmetic fault".into(),
        libc::SIGILL => "illegal instruction".into(),
        _ => format!("killed by signal {signal}"),
    })
}

fn refusal(log: &str) -> Option<String> {
    // The verifier, too, gives its reason first.
    let error =
        log.lines().find_map(|line| line.split_once("error: ")).filter(|(_, error)| !error.contains("is broken"));
    error.map(|(_, error)| error).or(first_complaint(log)).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classify(exit: Exit, stderr: &str) -> (FailureKind, String) {
        let failure = failure_of(&Finished { exit, stdout: Vec::new(), stderr: stderr.into() }).unwrap();
        (failure.kind, failure.message)
    }

    #[test]
    fn an_ordinary_error_is_a_refusal() {
        let parser = "opt: <stdin>:2:3: error: expected type\n  x\n";
        assert_eq!(classify(Exit::Code(1), parser), (FailureKind::Refused, "expected type".into()));
        let verifier = "huge alignment\nopt: -: error: input module is broken!\n";
        assert_eq!(classify(Exit::Code(1), verifier), (FailureKind::Refused, "huge alignment".into()));
    }

    #[test]
    fn a_warning_is_not_the_reason() {
        let start = "opt: WARNING: failed to create target machine\nbad token\n";
        assert_eq!(classify(Exit::Code(1), &format!("{start}opt: error: input module is broken!")).1, "bad token");
        let broken = "LLVM ERROR: Broken module found, compilation aborted!";
        assert_eq!(classify(Exit::Signal(libc::SIGABRT), &format!("{start}{broken}")).1, format!("{broken} bad token"));
    }

    #[test]
    fn an_internal_error_is_a_crash_whatever_the_status() {
        let log = "LLVM ERROR: unable to legalize instruction\n";
        for exit in [Exit::Code(1), Exit::Code(134), Exit::Signal(libc::SIGABRT)] {
            assert_eq!(classify(exit, log), (FailureKind::Crash, log.trim().into()));
        }
        let banner = "PLEASE submit a bug report\nStack dump:\n";
        assert_eq!(classify(Exit::Code(139), banner), (FailureKind::Crash, "segmentation fault".into()));
    }
}

//! Reads from LLVM's logs which passes ran, and the module before and after each.

use crate::compiler::{Compiler, failure_of};
use crate::process::Limits;
use anyhow::Result;
use regex::Regex;
use std::rc::Rc;
use std::sync::LazyLock;

const LOG_LIMIT: usize = 64 << 20;

/// One run of one pass.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// As the log names it; none where the log does not tell which pass made the change.
    pub class: Option<String>,
    pub before: Rc<str>,
    /// None for the pass in which the compiler died.
    pub after: Option<Rc<str>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Quick, but it needs the new pass manager and misses the output of a pass that deletes its loop.
    Changes,
    EveryPass,
}

/// The steps that changed the module `text` or ended the run. Empty if the compiler does not keep such a log.
pub fn trace(compiler: &Compiler, text: &str, detail: Detail, verify_each: bool) -> Result<Vec<Step>> {
    let flags: &[_] = match detail {
        Detail::Changes => &["-print-module-scope", "-print-changed", "-debug-pass-manager"],
        Detail::EveryPass => &["-print-module-scope", "-print-before-all"],
    };
    let mut logging = compiler.clone();
    let verify_each = verify_each && !compiler.args.iter().any(|arg| arg.ends_with("-verify-each"));
    logging.args.extend(flags.iter().copied().chain(verify_each.then_some("-verify-each")).map(String::from));
    let finished = logging.run(text, Limits { stderr: LOG_LIMIT, ..compiler.limits(text) })?;
    let output = failure_of(&finished).is_none().then(|| String::from_utf8_lossy(&finished.stdout).as_ref().into());
    let input = (finished.stderr.len() < LOG_LIMIT).then(|| text.into());
    Ok(steps(&finished.stderr, input, output))
}

/// `input` is none if the log has lost its beginning, and `output` if the run failed.
fn steps(log: &str, input: Option<Rc<str>>, output: Option<Rc<str>>) -> Vec<Step> {
    static EVENT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = concat!(
            r"^(?:\s*Running pass: (?<running>.+?) on |(?:; )?\*\*\* IR (?:Dump Before (?<before>.+?)(?: on .*)? \*\*\*",
            r"|(?<after>Dump (?:After|At Start))|(?<lost>Pass .* invalidated)))"
        );
        Regex::new(pattern).expect("the pattern is valid")
    });
    let (mut steps, mut current) = (Vec::new(), input);
    // The pass that began last, and whether another has changed the module since it was last printed.
    let (mut running, mut stale) = (None::<Step>, false);
    let mut lines = log.lines().peekable();
    while let Some(line) = lines.next() {
        let Some(event) = EVENT.captures(line) else { continue };
        stale |= event.name("lost").is_some();
        if event.name("before").or(event.name("after")).is_some() {
            let dump: String =
                std::iter::from_fn(|| lines.next_if(|line| is_ir(line))).flat_map(|l| [l, "\n"]).collect();
            if !dump.is_empty() && current.as_deref() != Some(&dump) {
                current = Some(dump.into());
                let class = running.as_ref().and_then(|step| step.class.clone()).filter(|_| !stale);
                steps.extend(running.clone().map(|step| Step { class, after: current.clone(), ..step }));
                stale = false;
            }
        }
        let class = event.name("running").or(event.name("before")).map(|class| class.as_str());
        if let Some(class) = class.filter(|class| !class.contains("Verifier") && !class.contains("Print")) {
            let class = (!stale).then(|| class.to_owned());
            running = current.clone().map(|before| Step { class, before, after: None });
        }
    }
    match (running, output) {
        (Some(step), None) => steps.push(step),
        (Some(step), after) => {
            let class = step.class.filter(|_| !stale);
            steps.extend(current.map(|before| Step { class, before, after }));
        }
        (None, _) => {}
    }
    steps
}

/// Whether a line can be part of a module as LLVM prints it.
fn is_ir(line: &str) -> bool {
    let keywords = ["source_filename", "target ", "module asm", "define ", "declare ", "attributes "];
    let is_label =
        || line.split(';').next().is_some_and(|code| code.trim_end().ends_with(':') && !code.trim_end().contains(' '));
    let starts_like_ir = line.is_empty() || line.starts_with([' ', ';', '@', '%', '!', '$', '}', '"']);
    let is_event = line.starts_with("; ***") || line.trim_start().starts_with("Running ");
    !is_event && (starts_like_ir || keywords.iter().any(|keyword| line.starts_with(keyword)) || is_label())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(log: &str, output: Option<&str>) -> Vec<String> {
        let show = |step: &Step| {
            let after = step.after.as_deref().unwrap_or("died");
            format!("{} {} {}", step.before.trim(), step.class.as_deref().unwrap_or("?"), after.trim())
        };
        steps(log, Some("@a\n".into()), output.map(Rc::from)).iter().map(show).collect()
    }

    #[test]
    fn a_crash_lies_in_the_pass_that_began_last() {
        let log = "Running pass: A on f\n*** IR Dump After A on f ***\n@b\nRunning pass: B on f (2 instructions)\n\
                   *** IR Dump After B on f omitted because no change ***\nRunning pass: C on f\nopt: Assertion failed\n";
        assert_eq!(read(log, None), ["@a A @b", "@b C died"]);
    }

    #[test]
    fn a_change_after_a_deleted_loop_is_laid_on_no_pass() {
        let log = "Running pass: A on loop\n*** IR Pass A invalidated ***\nRunning pass: B on f\n\
                   *** IR Dump After B on f ***\n@b\n";
        assert_eq!(read(log, Some("@b\n"))[0], "@a ? @b");
    }

    #[test]
    fn the_legacy_pass_manager_is_read_too() {
        let log = "*** IR Dump Before Combine (instcombine) *** (function: f)\n@a\n\
                   *** IR Dump Before Hoist (licm) *** (loop: %h)\n@b\nopt: Assertion failed\n";
        assert_eq!(read(log, None), ["@a Combine (instcombine) @b", "@b Hoist (licm) died"]);
    }
}

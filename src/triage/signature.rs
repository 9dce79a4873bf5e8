//! What a compiler's last words have in common from one hit of a bug to the next.

use itertools::Itertools;
use regex::Regex;
use std::sync::LazyLock;

/// How many frames name a crash. Deeper ones tell how the bug was reached, which varies.
const FRAMES: usize = 2;
/// A trace this long means that the stack ran out. LLVM prints up to 256 frames, of which the log may keep fewer.
const OVERFLOW_DEPTH: usize = 128;

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// The error message and the innermost frames of a crash; none if it left neither.
pub fn of_crash(stderr: &str) -> Option<String> {
    let frames: Vec<_> = stderr.lines().filter_map(frame).collect();
    let named = frames.iter().flatten().filter(|name| !is_plumbing(name));
    let place = if frames.len() >= OVERFLOW_DEPTH {
        // The stack runs out in any function; the one that recurses is the cause.
        let counts = named.counts().into_iter().filter(|&(_, count)| count > 8);
        let recursing = counts.map(|(name, _)| name).min();
        recursing.map_or("stack overflow".into(), |name| format!("stack overflow in {name}"))
    } else {
        named.take_while(|name| !name.contains("PassManager")).dedup().take(FRAMES).join(" < ")
    };
    let parts = fatal_message(stderr).map(of_message).into_iter().chain([place]);
    Some(parts.filter(|part| !part.is_empty()).join(" at ")).filter(|signature| !signature.is_empty())
}

/// The line that says why the compiler gave up.
fn fatal_message(stderr: &str) -> Option<&str> {
    static FATAL: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"(?m)\*\*\* (Bad machine code.*) \*\*\*|LLVM ERROR: (.*)|(Assertion .* failed)|",
            r"^(.*)\nUNREACHABLE executed|panicked at .*\n(.*)|^(terminate called.*)"
        ))
    });
    FATAL.captures(stderr)?.iter().skip(1).flatten().next().map(|found| found.as_str())
}

/// The first line of a message, without the names, numbers and types that one input put there.
pub fn of_message(message: &str) -> String {
    static INTRINSIC: LazyLock<Regex> = LazyLock::new(|| regex(r"[@%](llvm(\.[a-z_]+\b)+)[\w.]*"));
    static PARTICULAR: LazyLock<Regex> = LazyLock::new(|| {
        regex(concat!(
            r"\(in function.*|in function.*|\bline \d+|<\d+ x [^>]*>|'[^' ]*'|",
            r#"[@%!$]("[^"]*"|[\w.:$-]+)(\([^)]*\))?|\b\w*\d\w*\b|"#,
            r"\b(nsw|nuw|exact|disjoint|nneg|samesign|nnan|ninf|nsz|arcp|contract|afn|reassoc|nofpexcept)\b"
        ))
    });
    // One lowering serves the signed and unsigned minimum and maximum.
    static EXTREMUM: LazyLock<Regex> = LazyLock::new(|| regex(r"(?i)(\b|_|Op)[su]_?(min|max)\b"));
    let line = message.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let line = INTRINSIC.replace_all(line, "$1");
    let line = PARTICULAR.replace_all(&line, " ");
    let line = EXTREMUM.replace_all(&line, "${1}minmax");
    let words = line.split(|c: char| c.is_whitespace() || ",=()[]".contains(c));
    words.filter(|word| word.contains(char::is_alphabetic)).take(24).join(" ")
}

/// For a line of a stack trace, the function that it names, if any.
fn frame(line: &str) -> Option<Option<String>> {
    static DEMANGLED: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*(?:#\d+|\d+\s+(\S+))\s+0x[0-9a-f]+ ?(.*)"));
    static MANGLED: LazyLock<Regex> = LazyLock::new(|| regex(r"^(\S+?)(?:\(([^+)]*)[^)]*\))?\[0x[0-9a-f]+\]$"));
    let found = DEMANGLED.captures(line).or_else(|| MANGLED.captures(line))?;
    let symbol = found.get(2).map_or("", |symbol| symbol.as_str());
    if ["libc.so", "libstdc++", "libpthread"].iter().any(|library| line.contains(library)) {
        return Some(None);
    }
    let demangled = cpp_demangle::Symbol::new(symbol).ok().and_then(|symbol| symbol.demangle().ok());
    Some(function_name(demangled.as_deref().unwrap_or(symbol)))
}

/// `llvm::Foo::bar` from `void llvm::Foo<int>::bar(int) + 12`.
fn function_name(symbol: &str) -> Option<String> {
    let symbol = symbol.replace("(anonymous namespace)::", "");
    let mut depth = 0;
    let outside_templates = symbol.chars().filter(|&c| {
        depth += i32::from(c == '<') - i32::from(c == '>');
        depth <= 0 && c != '>'
    });
    let head: String = outside_templates.take_while(|&c| c != '(' && c != '+').collect();
    head.split_whitespace().last().map(|name| name.trim_start_matches("llvm::").to_owned())
}

/// Frames that every crash has.
fn is_plumbing(name: &str) -> bool {
    let prefixes = ["sys::", "report_fatal", "reportFatal", "report_bad_alloc", "llvm_unreachable", "std::", "_"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
        || name.contains("SignalHandler")
        || ["main", "optMain", "runPassPipeline", "abort", "raise"].contains(&name)
}

/// Whether a stack dump goes through LLVM's parser.
pub fn is_in_reader(stderr: &str) -> bool {
    stderr.lines().filter_map(frame).flatten().any(|name| name.starts_with("LLParser::"))
}

/// The pass that a stack dump says was running.
pub fn running_pass(stderr: &str) -> Option<&str> {
    static RUNNING: LazyLock<Regex> = LazyLock::new(|| regex(r#"(?m)^\d+\.\s+Running pass ['"](.*?)['"] on "#));
    Some(RUNNING.captures_iter(stderr).last()?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_three_forms_of_a_stack_trace_agree() {
        let plain = "0  libLLVM.so 0x00007f8c648b8786 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54\n\
                     1  libc.so.6  0x00007f8c5f45a050\n\
                     2  libLLVM.so 0x00007f8c648b0001 llvm::Value::getName() const + 3\n\
                     3  libLLVM.so 0x00007f8c648b0002\n\
                     4  libLLVM.so 0x00007f8c648b0003 llvm::SROAPass::run() + 9\n";
        let mangled = "/lib/libLLVM.so(_ZN4llvm3sys17RunSignalHandlersEv+0xee)[0x7f0f9daa2fbe]\n\
                       /lib/libc.so.6(gsignal+0x12)[0x7f0f9c659fb2]\n\
                       /lib/libLLVM.so(_ZNK4llvm5Value7getNameEv+0x3)[0x7f0f9daa0001]\n\
                       opt[0x42ae9d]\n\
                       /lib/libLLVM.so(_ZN4llvm8SROAPass3runEv+0x9)[0x7f0f9daa0003]\n";
        let symbolized = " #0 0x0000562f SignalHandler(int) Signals.cpp:0:0\n \
                          #1 0x0000562f llvm::Value::getName() const (/bin/opt+0x12)\n \
                          #2 0x0000562f (/bin/opt+0x13)\n \
                          #3 0x0000562f void llvm::SROAPass::run<llvm::Function (*)()>() (/bin/opt+0x14)\n";
        for trace in [plain, mangled, symbolized] {
            assert_eq!(of_crash(trace).unwrap(), "Value::getName < SROAPass::run");
        }
    }

    #[test]
    fn a_stack_overflow_is_named_by_the_function_that_recurses() {
        let trace = |innermost: &str| {
            let recursion = (1..256).map(|depth| format!("{depth} opt 0x01 llvm::Updater::walk(int) + 1\n"));
            format!("0 opt 0x02 llvm::{innermost}() + 1\n{}", recursion.collect::<String>())
        };
        assert_eq!(of_crash(&trace("grow")).unwrap(), "stack overflow in Updater::walk");
        assert_eq!(of_crash(&trace("find")).unwrap(), "stack overflow in Updater::walk");
    }

    #[test]
    fn messages_lose_what_the_input_put_there_and_keep_the_operation() {
        let legalize = |rest: &str| of_crash(&format!("LLVM ERROR: unable to legalize instruction: {rest}\n")).unwrap();
        let scalar = legalize("%5:iid(s1) = G_UMIN %3:iid, %4:iid (in function: f)");
        assert_eq!(scalar, "unable to legalize instruction: G_minmax");
        assert_eq!(legalize("%12:vid(<4 x s1>) = G_SMAX %1:vid, %9:vid (in function: kernel)"), scalar);
        assert_ne!(legalize("%5:iid(s1) = G_PHI %3:iid (in function: f)"), scalar);
        assert_eq!(
            of_message("Cannot select: intrinsic %llvm.amdgcn.ballot.i32"),
            "Cannot select: intrinsic llvm.amdgcn.ballot"
        );
    }
}

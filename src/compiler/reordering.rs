//! The flags by which LLVM's loop vectorizer may reorder float sums.

const ALLOW: &str = "hints-allow-reordering";

/// Whether these flags force a vector width, which LLVM takes for a licence to reorder.
pub fn is_licensed(flags: &[String]) -> bool {
    let width =
        settings(flags, "force-vector-width").last().and_then(|(value, next)| value.or(next)?.parse::<u32>().ok());
    let is_forbidden = matches!(settings(flags, ALLOW).last(), Some((Some("0" | "false" | "False" | "FALSE"), _)));
    width > Some(1) && !is_forbidden
}

/// The flag that takes the licence back, unless there is none or `flags` ask for it by name. It would excuse every wrong
/// float result.
pub fn revocation(flags: &[String]) -> Option<String> {
    (is_licensed(flags) && settings(flags, ALLOW).next().is_none()).then(|| format!("-{ALLOW}=false"))
}

/// For each use of the option, what follows its `=`, and the next word. LLVM heeds the last use.
fn settings<'a>(flags: &'a [String], name: &'a str) -> impl Iterator<Item = (Option<&'a str>, Option<&'a str>)> {
    flags.iter().enumerate().filter_map(move |(index, flag)| {
        let (option, value) =
            flag.split_once('=').map_or((flag.as_str(), None), |(option, value)| (option, Some(value)));
        (option.trim_start_matches('-') == name).then(|| (value, flags.get(index + 1).map(String::as_str)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(flags: &str) -> Vec<String> {
        flags.replace('W', "force-vector-width").replace('H', ALLOW).split(' ').map(String::from).collect()
    }

    #[test]
    fn the_licence_follows_the_last_value_of_each_flag() {
        for flags in ["-W=2", "--W 4", "-W=1 -W=4", "-W=4 -H 0", "-W=4 -H=false -H=true"] {
            assert!(is_licensed(&words(flags)), "{flags}");
        }
        for flags in ["-H", "-W=0", "-W 1", "-W=4 -W=1", "-W=4 -H=0", "--H=False -W=4", "-epilogue-W=4"] {
            assert!(!is_licensed(&words(flags)), "{flags}");
        }
    }

    #[test]
    fn only_a_licence_that_nobody_asked_for_is_revoked() {
        assert_eq!(revocation(&words("-W=4")), words("-H=false").pop());
        assert_eq!(["-W=1", "-W=4 -H", "-W=4 -H=0"].map(|flags| revocation(&words(flags))), [None, None, None]);
    }
}

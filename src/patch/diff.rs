//! Reads unified diffs as people keep them: from `git format-patch` or plain `diff`, with prose around them.

use anyhow::{Context, Result, bail};

/// One commit's changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diff {
    /// Everything outside the hunks, such as the commit message.
    pub prose: String,
    pub files: Vec<FileDiff>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileDiff {
    /// The path as written; none for a file that the diff creates.
    pub old_path: Option<String>,
    /// None for a file that the diff deletes.
    pub new_path: Option<String>,
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    /// How many lines come before the hunk in the old file.
    pub old_start: usize,
    pub new_start: usize,
    pub lines: Vec<(Edit, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Keep,
    Remove,
    Add,
}

/// Reads every commit in `text`. Only a mailbox holds more than one.
pub fn parse(text: &str) -> Result<Vec<Diff>> {
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().collect();
    let mut diffs = Vec::new();
    let mut diff = Diff::default();
    let mut at = 0;
    while at < lines.len() {
        if let [old, new, hunk, ..] = lines[at..]
            && let (Some(old), Some(new)) = (old.strip_prefix("--- "), new.strip_prefix("+++ "))
            && hunk.starts_with("@@ ")
        {
            at += 2;
            diff.files.push(FileDiff { old_path: path(old), new_path: path(new), hunks: Vec::new() });
        } else if lines[at].starts_with("@@ -")
            && let Some(file) = diff.files.last_mut()
        {
            let header = at + 1;
            file.hunks.push(hunk(&lines, &mut at).with_context(|| format!("the hunk at line {header} is malformed"))?);
        } else {
            if starts_mail(lines[at]) && !diff.files.is_empty() {
                diffs.push(std::mem::take(&mut diff));
            }
            diff.prose.push_str(lines[at]);
            diff.prose.push('\n');
            at += 1;
        }
    }
    if !diff.files.is_empty() {
        diffs.push(diff);
    }
    Ok(diffs)
}

impl FileDiff {
    pub fn path(&self) -> &str {
        self.new_path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    pub fn reversed(&self) -> Self {
        let hunks = self.hunks.iter().map(Hunk::reversed).collect();
        Self { old_path: self.new_path.clone(), new_path: self.old_path.clone(), hunks }
    }
}

impl Hunk {
    fn reversed(&self) -> Self {
        let opposite = |edit| match edit {
            Edit::Keep => Edit::Keep,
            Edit::Remove => Edit::Add,
            Edit::Add => Edit::Remove,
        };
        let lines = self.lines.iter().map(|(edit, text)| (opposite(*edit), text.clone())).collect();
        Self { old_start: self.new_start, new_start: self.old_start, lines }
    }
}

fn starts_mail(line: &str) -> bool {
    let commit = line.strip_prefix("From ").and_then(|rest| rest.split(' ').next());
    commit.is_some_and(|commit| commit.len() >= 40 && commit.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn path(header: &str) -> Option<String> {
    let path = header.split('\t').next().unwrap_or(header).trim().trim_matches('"');
    (path != "/dev/null").then(|| path.replace('\\', "/"))
}

/// Reads `START,COUNT` as the number of lines before the range and the number in it.
fn range(text: &str) -> Option<(usize, usize)> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    Some((start.saturating_sub(u32::from(count > 0)) as usize, count as usize))
}

fn hunk(lines: &[&str], at: &mut usize) -> Result<Hunk> {
    let mut header = lines[*at].split_whitespace().skip(1);
    let mut next_range = |sign| header.next().and_then(|word: &str| range(word.strip_prefix(sign)?));
    let (Some((old_start, mut old)), Some((new_start, mut new))) = (next_range('-'), next_range('+')) else {
        bail!("its header should read `@@ -LINE,COUNT +LINE,COUNT @@`");
    };
    *at += 1;
    let mut hunk = Hunk { old_start, new_start, lines: Vec::new() };
    while old + new > 0 {
        let Some(line) = lines.get(*at) else {
            // Editors trim the blank lines that end a file, and those are only context.
            if old == new && old <= 3 && hunk.lines.last().is_some_and(|(edit, _)| *edit == Edit::Keep) {
                break;
            }
            bail!("the file ends before the hunk does");
        };
        *at += 1;
        let edit = match line.chars().next() {
            Some('\\') => continue,
            // Mailers and editors strip the space from a blank line of context.
            Some(' ') | None if old > 0 && new > 0 => Edit::Keep,
            Some('-') if old > 0 => Edit::Remove,
            Some('+') if new > 0 => Edit::Add,
            _ => bail!("line {at} does not fit the line counts in its header"),
        };
        old -= usize::from(edit != Edit::Add);
        new -= usize::from(edit != Edit::Remove);
        hunk.lines.push((edit, line.get(1..).unwrap_or_default().to_owned()));
    }
    // Reading on would silently drop the rest of a hunk that was edited by hand.
    if let Some(line) = lines.get(*at)
        && (line.starts_with('+') || line.starts_with('-') && !line.starts_with("--"))
    {
        bail!("line {} lies past the line counts in its header", *at + 1);
    }
    Ok(hunk)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "--- a/llvm/lib/A.cpp\n+++ b/llvm/lib/A.cpp\n@@ -4,3 +4,3 @@ int f() {\n one\n-two\n+deux\n \n";

    fn files(text: &str) -> Vec<FileDiff> {
        parse(text).unwrap().remove(0).files
    }

    #[test]
    fn reads_a_hunk() {
        let lines = [(Edit::Keep, "one"), (Edit::Remove, "two"), (Edit::Add, "deux"), (Edit::Keep, "")];
        let hunk = Hunk { old_start: 3, new_start: 3, lines: lines.map(|(edit, text)| (edit, text.into())).into() };
        assert_eq!(files(BODY)[0].hunks, [hunk]);
        assert_eq!(files(BODY)[0].path(), "b/llvm/lib/A.cpp");
    }

    #[test]
    fn the_way_a_patch_was_saved_makes_no_difference() {
        let mail = format!("Subject: x\n\n--- a rule\n+++ and more\n---\n A.cpp | 2 +-\n\n{BODY}-- \n2.43.0\n");
        let dated = BODY.replace(".cpp\n", ".cpp\t2024-01-01 10:00:00\n");
        for text in [mail, dated, BODY.replace('\n', "\r\n"), BODY.replace("\n \n", "\n\n"), format!("\u{feff}{BODY}")]
        {
            assert_eq!(files(&text), files(BODY), "{text}");
        }
    }

    #[test]
    fn a_mailbox_holds_a_diff_for_each_commit() {
        let mail = format!("From {} Mon Sep 17 00:00:00 2001\n{BODY}", "a".repeat(40));
        assert_eq!(parse(&mail.repeat(3)).unwrap().len(), 3);
    }

    #[test]
    fn wrong_line_counts_are_errors() {
        let error = |text: &str| format!("{:#}", parse(text).unwrap_err());
        assert!(error(&format!("{BODY}+more\n")).contains("line 8 lies past"));
        assert!(error(&BODY.replace("+deux\n \n", "")).contains("ends before"));
        assert!(error(&BODY.replace("-4,3", "-x")).contains("hunk at line 3"));
    }
}

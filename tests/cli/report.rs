//! `report`, on folders that `triage` and `fuzz` wrote.

use crate::sandbox::{Sandbox, function};
use std::os::unix::fs::MetadataExt;

const MARKUP: &str = "<b id=planted>`|&amp;</b>";

/// The folders `a` and `b` with the same miscompile, and `b` with a crash too. Names and messages hold markup.
fn two_folders() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", function(&format!("\"{MARKUP}\""), "udiv i8 %x, %y") + &function("fine", "add i8 %x, %y"));
    sandbox.write("b.ll", function("g", "udiv i8 %x, %y") + &function("h", "urem i8 %x, %y"));
    let crash = format!("has urem && printf 'LLVM ERROR: =1+1 \\033 ``` %s\\n' '{MARKUP}' >&2 && exit 1");
    sandbox.mock("opt", &format!("{crash}\nedit s/udiv/sdiv/"));
    for name in ["a", "b"] {
        sandbox.run(&format!("triage {name}.ll --llvm ./opt --passes =any --out {name}")).exits(1);
    }
    sandbox
}

/// The document as headless Chromium holds it after loading `file`.
fn in_browser(sandbox: &Sandbox, file: &str) -> String {
    let program = ["chromium", "chromium-browser"].into_iter().find_map(lockstep::toolchain::find_on_path);
    let flags = "--headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
                 --disable-sync --user-data-dir=profile --dump-dom";
    let mut browser = sandbox.command(program.expect("ci/setup installs Chromium").to_str().unwrap(), flags);
    let is_root = sandbox.path(".").metadata().unwrap().uid() == 0;
    let output = browser.args(is_root.then_some("--no-sandbox")).arg(sandbox.path(file)).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn folders_add_up_and_can_be_merged_again() {
    let sandbox = two_folders();
    for command in ["report a b --out sum", "report a b --out sum", "report sum --out again"] {
        assert!(sandbox.run(command).exits(1).stdout.contains("2 findings in 4 functions"));
    }
    let summary = sandbox.json("again/summary.json");
    assert_eq!(["miscompile", "crash", "unchanged"].map(|verdict| &summary["verdicts"][verdict]), [2, 1, 1]);
    let table = sandbox.read("again/findings.csv");
    assert!(table.contains(",miscompile,'=any,existing,2,") && table.contains(",crash,'=any,existing,1,"), "{table}");

    sandbox.run("report a --out sum").exits(1);
    assert_eq!(sandbox.path("sum/findings").read_dir().unwrap().count(), 1);
}

#[test]
fn the_page_shows_each_finding_and_keeps_markup_as_text() {
    let sandbox = two_folders();
    sandbox.run("report a b --out sum").exits(1);
    let page = in_browser(&sandbox, "sum/report.html");
    assert_eq!(page.matches("<section").count(), 2, "{page}");
    assert!(page.contains(r#"<td class="removed">  %r = udiv"#) && page.contains(r#"<td class="added">  %r = sdiv"#));
    assert!(page.contains(r#"<table class="witness">"#) && page.contains(r#"<rect class="miscompile""#));
    assert!(page.contains("&lt;b id=planted&gt;`|&amp;amp;") && !page.contains(r#"<b id="planted""#));

    let junit = sandbox.read("sum/junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failures: Vec<_> = junit.descendants().filter(|node| node.has_tag_name("failure")).collect();
    assert_eq!((failures.len(), junit.root_element().attribute("failures")), (2, Some("2")));
    assert!(failures[1].text().unwrap().contains(MARKUP));

    for markdown in [&sandbox.read("sum/report.md"), failures[1].text().unwrap()] {
        use pulldown_cmark::{Event, Options, Parser};
        let mut events = Parser::new_ext(markdown, Options::ENABLE_TABLES);
        assert!(!events.any(|event| matches!(event, Event::Html(_) | Event::InlineHtml(_))), "{markdown}");
    }
}

#[test]
fn known_findings_keep_the_report_green() {
    let sandbox = two_folders();
    let mut summary = sandbox.json("a/summary.json");
    summary["known"] = summary["findings"].as_object().unwrap().keys().cloned().collect();
    sandbox.write("a/summary.json", summary.to_string());
    sandbox.run("report a").exits(0);
    assert!(sandbox.read("a/junit.xml").contains(r#"failures="0""#));
}

#[test]
fn nothing_is_counted_twice_or_overwritten() {
    let sandbox = two_folders();
    let before = sandbox.read("b/summary.json");
    sandbox.run("report a ./a --out sum").complains(&["twice"]);
    sandbox.run("report a --out b").complains(&["b holds"]);
    sandbox.run("report a b --out b").complains(&["one of the folders"]);
    sandbox.run("report missing").complains(&["missing/summary.json"]);
    assert_eq!(sandbox.read("b/summary.json"), before);
    sandbox.write("a/summary.json", r#"{"format": 2}"#);
    sandbox.run("report a").complains(&["format 2"]);
}

#[test]
fn merged_shards_equal_one_run() {
    let sandbox = Sandbox::new();
    sandbox.mock("opt", "edit 's/ lshr / ashr /'");
    let fuzz = |options: &str| {
        sandbox.run(&format!(
            "fuzz --llvm ./opt --passes any --profile int --seed 5 --count 60 --batch-size 10 --prove 0 {options}"
        ))
    };
    fuzz("--out one").exits(1);
    for shard in 0..3 {
        fuzz(&format!("--shard {shard}/3 --out s{shard}"));
    }
    assert!(sandbox.run("report s0 s2 --out sum").stdout.contains("Shards are missing: 1/3"));
    sandbox.run("report s0 one").complains(&["same seeds"]);
    sandbox.run("report s0 s1 s2 --out sum").exits(1);
    let (one, sum) = (sandbox.json("one/summary.json"), sandbox.json("sum/summary.json"));
    for field in ["functions", "verdicts", "findings", "features"] {
        assert_eq!(one[field], sum[field]);
    }
}

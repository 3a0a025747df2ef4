//! Review comments as a Markdown parser reads them, and hostile text in every format.

use eightbyte_conformance::tools::Scratch;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{eightbyte, words, write};

const HOSTILE: &str = "<script>a|b`c```*d*[e](f)\\|\u{1b}[31m";
const SHOWN: &str = "<script>a|b`c```*d*[e](f)\\|\\u{1b}[31m";
const OWN_TAGS: [&str; 8] =
    ["<code>", "</code>", "<br>", "<sub>", "</sub>", "<details>", "</details>", "<summary>"];

/// The text of a comment, which must have no markup but its own.
fn text_of(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(own) | Event::Code(own) => text += &own,
            Event::Html(own) | Event::InlineHtml(own) => {
                let rest = OWN_TAGS
                    .iter()
                    .fold(own.replace("</summary>", ""), |rest, tag| rest.replace(tag, ""));
                assert!(!rest.contains('<'), "{own} in\n{markdown}");
            }
            Event::Start(
                Tag::Link { .. } | Tag::Image { .. } | Tag::Emphasis | Tag::Heading { .. },
            ) => panic!("{event:?} in\n{markdown}"),
            _ => text.push('\n'),
        }
    }
    let widths = markdown.split("\n\n").filter(|block| block.starts_with('|')).map(|table| {
        table.lines().map(|row| row.matches('|').count()).collect::<std::collections::BTreeSet<_>>()
    });
    widths.for_each(|widths| assert_eq!(widths.len(), 1, "{markdown}"));
    text
}

#[test]
fn hostile_names_stay_text_in_every_format() {
    let scratch = Scratch::default();
    let quoted: String = HOSTILE
        .bytes()
        .map(|byte| if byte == b'\\' { "\\5C".into() } else { char::from(byte).to_string() })
        .collect();
    let module = |ty: &str| {
        format!(
            "%\"{quoted}\" = type {{ {ty}, {ty} }}\ndeclare void @\"{quoted}\"(%\"{quoted}\" %\"{quoted}\")\n"
        )
    };
    let header = |ty: &str| {
        format!(
            "void f({ty} a) __asm__(\"{}\"); // {HOSTILE}\n#error {HOSTILE}\n",
            HOSTILE.replace('\\', "\\\\")
        )
    };
    let (named_ll, named_h) = (format!("{HOSTILE}.ll"), format!("{HOSTILE}.h"));
    write(
        &scratch,
        &[
            ("old.ll", &module("float")),
            (&named_ll, &module("i32")),
            ("old.h", &header("int")),
            (&named_h, &header("float")),
        ],
    );
    let calls: [&[&str]; 6] = [
        &["explain", &named_ll],
        &["explain", &named_ll, "--target", "aarch64-linux-gnu", "--target", "i686-linux-gnu"],
        &["diff", "old.ll", &named_ll],
        &["diff", "old.h", &named_h],
        &["check", "old.ll", &named_ll],
        &["check", "old.h", &named_ll],
    ];
    for (call, format) in
        calls.iter().flat_map(|call| ["text", "json", "markdown"].map(|format| (call, format)))
    {
        let run = eightbyte(scratch.path(), &[call, &["--format", format][..]].concat());
        assert!(!run.out.contains('\u{1b}') && !run.errors.contains('\u{1b}'), "{call:?} {format}");
        match format {
            "json" => assert_ne!(run.json(), serde_json::Value::Null),
            "text" => assert!(run.out.contains(SHOWN), "{}", run.out),
            _ => assert!(text_of(&run.out).contains(SHOWN), "{}", run.out),
        }
    }
}

#[test]
fn a_comment_on_a_large_header_fits_and_leads_with_the_break() {
    let scratch = Scratch::default();
    let header = |prefix: &str, ty: &str| {
        let functions: String = (0..2000)
            .map(|at| format!("void function_{at}(struct S {prefix}value, int count);\n"))
            .collect();
        format!("struct S {{ float x, y; }};\n{functions}void last({ty} a);\n")
    };
    let module: String =
        (0..2000).map(|at| format!("declare void @function_{at}(float)\n")).collect();
    write(
        &scratch,
        &[("old.h", &header("", "int")), ("new.h", &header("new_", "float")), ("user.ll", &module)],
    );
    let targets = "--target x86_64-linux-gnu --target aarch64-linux-gnu --target i686-linux-gnu";
    for line in [
        "explain new.h".to_owned(),
        format!("explain new.h {targets}"),
        format!("diff old.h new.h {targets}"),
        "check new.h user.ll".to_owned(),
    ] {
        let run = eightbyte(
            scratch.path(),
            &words(&format!("{line} --format markdown --site https://example.com/")),
        );
        let text = text_of(run.out.split("[Open in").next().expect("a start"));
        assert!((20_000..=65_536).contains(&run.out.len()), "{line}: {}", run.out.len());
        assert!(text.contains("more, for which a comment has no room"), "{line}");
        assert_eq!(run.out.matches("<details>").count(), run.out.matches("</details>").count());
        assert!(
            !line.starts_with("diff")
                || run.out.matches("| --- |\n| `void last(float a)` | **breaking**").count() == 3
        );
    }
}

//! `explain --format html` and the mdBook preprocessor, as a script and mdBook see them.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const TOUR: &str = "struct P { double x; int y; };\nstruct Big { long a, b, c; };\n\
    struct Big f(struct P p, struct Big b);\nvoid g(struct P only);\n";
const X32: &str = "x86_64-unknown-linux-gnux32";

/// The output if the exit status is 0, else the diagnostics.
fn run(line: &str, input: &str) -> Result<String, String> {
    let mut child = Command::new(env!("CARGO_BIN_EXE_eightbyte"))
        .args(line.split(' '))
        .env_remove("CLICOLOR_FORCE")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("the command starts");
    // A refused call ends before it reads.
    let _ = child.stdin.take().expect("a pipe").write_all(input.as_bytes());
    let output = child.wait_with_output().expect("the command ends");
    let text = |bytes| String::from_utf8(bytes).expect("UTF-8");
    if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
}

/// The words of a figure, without its style sheet and its tags.
fn words(html: &str) -> String {
    let figure = &html[html.find("<figure").expect("a figure")..];
    let texts = figure.split('<').filter_map(|part| Some(part.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check(html: &str, shown: &[&str], absent: &[&str]) {
    let words = words(html);
    shown.iter().for_each(|part| assert!(words.contains(part), "no `{part}` in: {words}"));
    absent.iter().for_each(|part| assert!(!words.contains(part), "`{part}` in: {words}"));
}

#[test]
fn each_view_shows_its_own_part() {
    let parts = [
        ("source", "void g( struct P only);"),
        ("table", "p struct P 16 xmm0 [0..8], rsi [8..12] coerced"),
        ("picture", "x: double"),
        ("why", "more than two eightbytes"),
        ("registers", "xmm7"),
        ("ir", "declare void @f("),
    ];
    for (view, part) in parts {
        let html = run(&format!("explain - --format html --views {view}"), TOUR).unwrap();
        let others: Vec<_> = parts.iter().map(|other| other.1).filter(|&it| it != part).collect();
        check(&html, &[part, "C for x86_64-unknown-linux-gnu"], &others);
    }
    let all = run("explain - --format html", TOUR).unwrap();
    check(&all, &parts.map(|(_, part)| part)[1..], &[]);
    assert!(all.starts_with("<!doctype html>") && !all.contains("<script"));
}

#[test]
fn one_function_comes_with_its_own_ir() {
    let ir = |function, source| {
        let line = format!("explain - --format html --views ir --function {function}");
        run(&line, source).unwrap()
    };
    check(&ir("f", TOUR), &["%struct.Big = type", "@f("], &["%struct.P", "@g(", "target"]);
    let module = "%T = type { i8 }\n%Two = type { i64, i64, i64 }\ndefine void @a() {\n  ret void\n}\n\
        define %Two @b(%Two %\"}\")\n{\n  ret %Two %\"}\" ; {\n}\ndeclare void @c()\n";
    check(&ir("b", module), &["%Two = type", "@b(", "ret void"], &["%T =", "@a(", "@c("]);
    let overloads = "namespace n { void o(int); void other(); void o(double); }";
    check(&ir("n::o", overloads), &["@_ZN1n1oEi(", "@_ZN1n1oEd("], &["other"]);
}

#[test]
fn several_targets_share_a_table() {
    let line = format!("explain - --format html --target x86_64-linux-gnu --target {X32}");
    let source = "struct L { long a, b; }; void f(struct L l);";
    let html = run(&format!("{line} --views table"), source).unwrap();
    check(&html, &["Target l x86-64 Linux rdi, rsi coerced x86-64 Linux (x32) rdi coerced"], &[]);
    check(&run(&line, source).unwrap(), &["l struct L 16 B", "l struct L 8 B"], &[]);
}

#[test]
fn hostile_names_stay_text() {
    let name = "<script>|`\\1B[31m\\C2\\9B\\E2\\80\\AE\\22 onload=\\22</style>";
    let module = format!(
        "; </pre><script>\u{1b}[2J\n%\"{name}\" = type {{ float, float }}\n\
         declare void @\"{name}\"(%\"{name}\" %\"{name}\")\n"
    );
    let views = "--views source,table,picture,why,registers,ir";
    let html = run(&format!("explain - --format html --fragment {views}"), &module).unwrap();
    assert!(html.contains("&lt;script&gt;|`"));
    assert_eq!(html.matches("</style>").count(), 1);
    for live in ["<script", "\" onload", "\u{1b}", "\u{9b}", "\u{202e}"] {
        assert!(!html.contains(live), "{live:?}");
    }
}

fn book(config: Value, markdown: &str) -> Result<String, String> {
    let inner = json!({ "Chapter": { "content": markdown, "source_path": "in.md", "new": 1 } });
    let outer = json!({ "Chapter": { "content": "", "path": null, "sub_items": [inner] } });
    let context = json!({ "root": "book", "config": { "preprocessor": { "eightbyte": config } } });
    let input = json!([context, { "items": ["Separator", outer] }]);
    let output: Value = serde_json::from_str(&run("mdbook", &input.to_string())?).expect("JSON");
    let chapter = &output["items"][1]["Chapter"]["sub_items"][0]["Chapter"];
    assert_eq!(chapter["new"], 1);
    Ok(chapter["content"].as_str().expect("text").to_owned())
}

fn fence(settings: &str) -> Result<String, String> {
    book(json!({ "command": "eightbyte mdbook" }), &format!("```eightbyte{settings}\n{TOUR}```\n"))
}

#[test]
fn only_eightbyte_fences_change_and_each_becomes_one_line() {
    let kept =
        "# T\r\n\r\n````md\r\n```eightbyte\r\nnot C\r\n```\r\n````\r\n```eightbytes\r\n```\r\n";
    let nested = "> - a\r\n>\r\n>   ~~~eightbyte\r\n>   void f(int a,\r\n>\r\n>   float b);\r\n>   ~~~\r\n>   *b*\r\n";
    let out = book(Value::Null, &format!("{kept}{nested}```eightbyte\nvoid g(char c);")).unwrap();
    let lines: Vec<_> = out.strip_prefix(kept).expect("the start is kept").lines().collect();
    assert_eq!((lines.len(), lines[3]), (5, ">   *b*"));
    assert!(lines[2].starts_with(">   <!-- eightbyte --><style>"));
    check(lines[2], &["xmm0"], &["&gt;"]);
    assert!(lines[4].starts_with("<!-- eightbyte --><figure") && lines[4].ends_with("</figure>"));
}

#[test]
fn settings_come_from_the_fence_and_then_from_the_book() {
    for settings in [
        " function=g views=table,ir -mavx",
        ",function=g,views=table,ir,options=-mavx",
        " views=\"table ir\" function='g' options=\"-DX=1,2 -mavx\"",
    ] {
        check(&fence(settings).unwrap(), &["Where", "@g(", "-mavx"], &["@f(", "x: double"]);
    }
    let config = json!({ "target": [X32], "views": "why", "after": ["links"] });
    let out = book(config, "```eightbyte views=table\nvoid f(long l);\n```").unwrap();
    check(&out, &["l long 4 rdi", X32], &["Step by step"]);
}

#[test]
fn an_error_fails_the_build_and_names_its_place() {
    let markdown = "text\n\n```eightbyte\nvoid f(void);\nvoid g(struct Missing m);\n```\n";
    let failures = [
        (book(Value::Null, markdown), "in.md:5:"),
        (book(Value::Null, "```eightbyte\n```"), "in.md:1: there are no functions"),
        (book(Value::Null, "```eightbyte\n{{#include a.h}}\n```"), "after = [\"links\"]"),
        (book(json!({ "theme": 1 }), ""), "book.toml: `theme` has to be text"),
        (fence(" target=z80"), "z80"),
        (fence(" function=h"), "no function named `h`"),
        (fence(" views=pie"), "views: unknown name `pie`"),
        (fence(" colour=red"), "`colour` is not a setting"),
        (fence(" table"), "`table` is not of the form name=value"),
        (fence(" call=\"f(int"), "a \" is not closed"),
        (run("mdbook", "void f(void);"), "not a book from mdBook"),
    ];
    for (outcome, cause) in failures {
        let errors = outcome.expect_err(cause);
        assert!(errors.contains(cause), "no `{cause}` in: {errors}");
    }
}

#[test]
fn only_the_html_renderer_is_supported() {
    assert!(run("mdbook supports html", "").is_ok() && run("mdbook supports latex", "").is_err());
}

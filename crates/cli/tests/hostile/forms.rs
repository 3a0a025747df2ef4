//! A file as editors save it, or as a web page gives it, has the clean file's result.

use crate::Folder;

const HEADER: &str = "/* note */\n#define BY_VALUE(type) \\\n    struct type\n\
    // note \\\n   int hidden(void);\n#if 1 && 2\nstruct P { double x; int y; };\n#endif\n\
    #include \"more.h\"\nBY_VALUE(P) f(BY_VALUE(P) p, Real r);\n";
const NAIVE: &str = "; note\n%P = type { double, i32 }\n@s = constant [2 x i8] c\";/\"\n\
    define %P @f(%P %p, float %r) {\n  ret %P %p ; \"note\n}\n";
const LOWERED: &str = "; note\ntarget triple = \"x86_64-unknown-linux-gnu\"\n\
    declare { double, i32 } @f(double, i32, double)\n";
const PLAN: &str = r#"{
  "version": 1,
  "functions": { "f": { "result": "sret", "params": ["byval", "direct"] } }
}
"#;

const FILES: [(&str, &str); 7] = [
    ("a.h", HEADER),
    ("more.h", "typedef float Real; // note\n"),
    ("b.h", "struct P { int y; double x; };\nstruct P f(struct P p, float r);\n"),
    ("a.ll", NAIVE),
    ("b.ll", LOWERED),
    ("c.ll", "%P = type { i8 }\n@g = global %P zeroinitializer ; note\n"),
    ("plan.json", PLAN),
];

const COMMANDS: [(&str, i32); 9] = [
    ("explain a.h --why", 0),
    ("explain a.ll --assume naive", 0),
    ("lower a.h", 0),
    ("lower a.ll --assume naive --header a.h", 0),
    ("lower a.ll --assume naive --plan plan.json", 0),
    ("link a.ll c.ll", 0),
    ("diff a.h b.h", 1),
    ("diff a.ll b.ll --assume lowered", 1),
    ("check a.h b.ll", 1),
];

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| u8::try_from(character).expect("Latin-1")).collect()
}

/// `lower` keeps the line ends and the comments that it has no reason to touch.
fn without_form(text: &str) -> String {
    text.replace('\r', "").replace("n\u{fffd}te", "note").trim_end().to_owned()
}

#[test]
fn every_form_gives_the_clean_result() {
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); 7] = [
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("UTF-8 with a mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16LE", |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", |text| utf16(text, u16::to_be_bytes)),
        ("Latin-1", |text| latin1(&text.replace("note", "n\u{f6}te"))),
        ("no final newline", |text| text.trim_end().into()),
        ("non-breaking spaces", |text| text.replace(' ', "\u{a0}").into()),
    ];
    let clean = Folder::with(&FILES);
    let folders = forms.map(|(form, save)| (form, Folder::with(&FILES.map(|(n, t)| (n, save(t))))));
    for (line, status) in COMMANDS {
        let expected = clean.run(line);
        assert_eq!(expected.status, status, "{line}: {}", expected.errors);
        for (form, folder) in &folders {
            let run = folder.run(line);
            assert_eq!(run.status, status, "{line}, {form}: {}", run.errors);
            // `diff` quotes lines as they are.
            let out =
                if line.starts_with("diff") { run.out.replace('\u{a0}', " ") } else { run.out };
            assert_eq!(without_form(&out), without_form(&expected.out), "{line}, {form}");
        }
    }
}

#[test]
fn a_byte_in_a_string_of_ir_is_never_changed() {
    for line in ["lower a.ll", "link a.ll"] {
        for second in ["@s = constant [1 x i8] c\"\u{e9}\"", "declare void @\";caf\u{e9}\"()"] {
            let run = Folder::with(&[("a.ll", latin1(&format!("; \u{e9}\n{second}")))]).run(line);
            assert!(run.errors.contains("a.ll: line 2 is not UTF-8"), "{}", run.errors);
            assert_eq!((run.status, &*run.out), (2, ""));
        }
        let constant = "c\"\u{a0}\u{fffd}\"";
        let module = format!("@s\u{a0}=\u{a0}constant [5 x i8] {constant}\n");
        let run = Folder::with(&[("a.ll", module)]).run(line);
        assert!(run.out.contains(&format!("@s = constant [5 x i8] {constant}")), "{run:?}");
        assert!(run.errors.contains("U+FFFD") && run.errors.contains("a.ll:1:27"), "{run:?}");
    }
}

#[test]
fn messages_keep_their_place_among_non_breaking_spaces() {
    let module = "@a = global i8 0\n@b = global ptr @absent\ndeclare void @f(what)\n";
    for line in ["lower a.ll", "link a.ll"] {
        let [clean, copied] = [" ", "\u{a0}"]
            .map(|space| Folder::with(&[("a.ll", module.replace(' ', space))]).run(line).errors);
        assert!(clean.contains("a.ll:3:17"), "{clean}");
        assert_eq!(copied.replace('\u{a0}', " "), clean);
    }
}

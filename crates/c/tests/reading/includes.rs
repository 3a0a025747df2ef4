//! Finding headers, and telling the library's from the system's.

use eightbyte_c::{MacroOption, Options};

use crate::{check_with, summary, unit_with};

fn searching(folders: &[&str]) -> Options {
    Options {
        include_dirs: folders.iter().map(|&folder| folder.into()).collect(),
        ..Options::default()
    }
}

#[test]
fn the_files_folder_comes_first_then_the_options_then_our_own() {
    let files = [
        ("src/t.h", "typedef char T;"),
        ("a/t.h", "typedef short T;\n#if __has_include_next(<t.h>)\n#include_next <t.h>\n#endif"),
        ("b/t.h", "typedef long U;"),
        ("b/stdint.h", "typedef char uint32_t;"),
        ("src/sub/inner.h", "#include \"../t.h\""),
        ("src/once.h", "#pragma once\nchar once,"),
        ("src/twice.h", "#ifndef G\n#define G\n#endif\nchar NAME;"),
    ];
    check_with(
        "",
        &searching(&["a/", "./b"]),
        &files,
        &[
            ("#include \"t.h\"\nvoid f(T);", "f(1)0", &[]),
            ("#include <t.h>\nvoid f(T, U);", "f(2,8)0", &[]),
            ("#include <stdint.h>\nvoid f(uint32_t);", "f(1)0", &[]),
            ("#define PATH(name) #name\n#include PATH(sub/inner.h)\nvoid f(T);", "f(1)0", &[]),
            ("#include \"sub\\inner.h\" // as Windows writes it\nvoid f(T);", "f(1)0", &[]),
            (
                "struct S {\n#include \"once.h\"\n#include \"sub/../once.h\"\nlast; };",
                "struct S(2)2",
                &[],
            ),
            (
                "struct S {\n#define NAME a\n#include \"twice.h\"\n#undef NAME\n#include \"twice.h\"\n};",
                "struct S(2)2",
                &[],
            ),
            (
                "#include <pshpack2.h>\nstruct S { char c; int i; };\n#include <poppack.h>\nstruct T { char c; int i; };",
                "struct S(6)6 struct T(8)8",
                &[],
            ),
            (
                "#include <immintrin.h>\n#include <stdio.h>\n#include <stdbool.h>\nbool f(__m256d, FILE *);",
                "f(32,8)1",
                &[],
            ),
            (
                "#include <none.h>\n#include NAMED_H\nvoid f(int);",
                "f(4)0",
                &["W cannot find <none.h>", "W cannot find NAMED_H"],
            ),
        ],
    );
}

#[test]
fn options_define_and_undefine_in_order() {
    let define = |text: &str| MacroOption::Define(text.into());
    let macros = vec![
        define("N=3"),
        define("ONE"),
        define("T(x)=x *"),
        define("GONE"),
        MacroOption::Undefine("GONE".into()),
        MacroOption::Undefine("__linux__".into()),
    ];
    let text = "#if !defined GONE && !defined __linux__\nstruct S { char a[N + ONE]; }; void f(struct S, T(char));\n#endif";
    assert_eq!(
        summary(&unit_with(text, &Options { macros, ..Options::default() }, &[])),
        "f(4,8)0"
    );
}

#[test]
fn only_the_c_library_is_the_systems() {
    let files = [
        (
            "/usr/include/stdlib.h",
            "#include <detail.h>\nint abs(int); int broken(int, ); void odd(unknown_t);",
        ),
        ("/usr/include/detail.h", "void detail(void); typedef struct { int 3; } bad_t;"),
        ("/usr/include/assert.h", ""),
        ("/usr/include/x86_64-linux-gnu/sys/types.h", "void multiarch(void);"),
        ("/usr/include/lib/lib.h", "#include <lib/more.h>\n#include <stdlib.h>\nvoid lib(void);"),
        ("/usr/include/lib/more.h", "#include <sys/types.h>\nvoid more(void);"),
        ("mine/time.h", "void my_time(void);"),
    ];
    let options = searching(&["mine", "/usr/include"]);
    check_with(
        "",
        &options,
        &files,
        &[
            ("#include <lib/lib.h>\n#include <time.h>", "more()0 lib()0 my_time()0", &[]),
            ("#include <stdlib.h>\nint abs(int n);", "abs(4)4", &[]),
            ("#include <stdlib.h>\nvoid f(bad_t);", "f!", &["E expected a member's name"]),
            (
                "# 1 \"a.c\"\n# 1 \"/usr/include/stdio.h\" 1 3 4\nint puts(char *);\n# 1 \"/usr/include/zlib.h\" 3\nint z(void);\n# 2 \"a.c\" 2\nint f(void);",
                "z()4 f()4",
                &[],
            ),
        ],
    );
    let unit = unit_with("#include <lib/lib.h>", &options, &files);
    let system: Vec<_> = unit
        .functions
        .iter()
        .filter(|function| function.system)
        .map(|function| &function.name)
        .collect();
    assert_eq!(system, ["multiarch", "detail", "abs", "broken", "odd"]);
}

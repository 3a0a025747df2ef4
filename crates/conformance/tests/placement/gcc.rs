//! Prototypes compiled by GCC, against the report for `--compiler gcc`.
//!
//! They have a generator of their own, which has the types that GCC has and the shapes that clang
//! cannot compile.

use std::fmt::Write;

use eightbyte_conformance::Rng;
use eightbyte_conformance::batch::with_declarations;
use eightbyte_conformance::tools::Scratch;
use eightbyte_engine::{Analysis, Depth};
use eightbyte_report::{Compiler, Language, Request};

use crate::Outcome;
use crate::check::{Checker, fits};
use crate::machine::{Function, Machine, VALUE_SIZE, VALUES};

const INTEGERS: [(&str, usize); 6] = [
    ("char", 1),
    ("unsigned short", 2),
    ("int", 4),
    ("unsigned", 4),
    ("long", 8),
    ("__int128", 16),
];
const FLOATS: [(&str, usize); 5] =
    [("float", 4), ("double", 8), ("__float128", 16), ("long double", 16), ("_Float16", 2)];

/// What compiled code calls by itself, and what the masks are made with.
const RUNTIME: &str = r#"
typedef unsigned char Byte;
void *copy(Byte *to, const Byte *from, unsigned long size) __asm__("memcpy");
void *copy(Byte *to, const Byte *from, unsigned long size) { while (size--) to[size] = from[size]; return to; }
void load(unsigned long size, Byte *from, Byte *to) __asm__("__atomic_load");
void load(unsigned long size, Byte *from, Byte *to) { copy(to, from, size); }
__int128 load_16(__int128 *from) __asm__("__atomic_load_16");
__int128 load_16(__int128 *from) { return *from; }
static void fill(Byte *p, unsigned long size) { while (size--) p[size] = 0xff; }
static void merge(Byte *p, const void *q, unsigned long size) { while (size--) p[size] |= ((Byte *)q)[size]; }
extern void *spy, *callee;
"#;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    /// Promoted when it is an argument for an ellipsis.
    Narrow,
    Scalar,
    /// GCC moves only half of it when it is a member.
    LoneInt128Vector,
    Struct,
    Union,
    /// It ends in a flexible array member.
    Open,
    Atomic,
}

struct Generator {
    rng: Rng,
    language: Language,
    /// Type 7 is the typedef `T7`: its sort and its rough size.
    types: Vec<(Sort, usize)>,
    declarations: Vec<String>,
    /// For each type, a function that sets the bits which hold its value.
    masks: String,
}

impl Generator {
    fn new(rng: Rng, language: Language, count: usize) -> Self {
        let mut this = Self {
            rng,
            language,
            types: Vec::new(),
            declarations: Vec::new(),
            masks: String::new(),
        };
        for (name, size) in INTEGERS.into_iter().chain(this.floats().iter().copied()) {
            let sort = if size < 4 || name == "float" { Sort::Narrow } else { Sort::Scalar };
            let data = if name == "long double" { 10 } else { size };
            this.add(&format!("typedef {name} @;"), &format!("fill(p, {data});"), sort, size);
            let mask = format!("fill(p, {data}); fill(p + {size}, {data});");
            if !name.starts_with("__") {
                this.add(&format!("typedef _Complex {name} @;"), &mask, Sort::Scalar, 2 * size);
            }
        }
        this.add("typedef void *@;", "fill(p, 8);", Sort::Scalar, 8);
        while this.types.len() < count {
            match this.rng.below(20) {
                0..3 => this.vector(),
                3 if language == Language::C => this.atomic(),
                _ => this.record(),
            }
        }
        this
    }

    /// G++ 12 has no `_Float16` that can be complex.
    fn floats(&self) -> &'static [(&'static str, usize)] {
        &FLOATS[..if self.language == Language::C { 5 } else { 4 }]
    }

    /// In both texts, `@` stands for the new type.
    fn add(&mut self, declaration: &str, mask: &str, sort: Sort, size: usize) {
        let name = format!("T{}", self.types.len());
        self.declarations.push(declaration.replace('@', &name));
        let _ = writeln!(
            self.masks,
            "static void mask_{name}(Byte *p) {{ {} }}",
            mask.replace('@', &name)
        );
        self.types.push((sort, size));
    }

    fn pick(&mut self, is_wanted: impl Fn(Sort, usize) -> bool) -> Option<usize> {
        let mut draws = std::iter::repeat_with(|| self.rng.below(self.types.len())).take(40);
        draws.find(|&index| is_wanted(self.types[index].0, self.types[index].1))
    }

    fn vector(&mut self) {
        let floats = self.floats();
        let (element, width) =
            if self.rng.percent(50) { self.rng.pick(&INTEGERS) } else { self.rng.pick(floats) };
        let size = (width << self.rng.below(5)).min(64);
        let data = if element == "long double" { 10 } else { width };
        let sort =
            if (element, size) == ("__int128", 16) { Sort::LoneInt128Vector } else { Sort::Scalar };
        let declaration = format!("typedef {element} @ __attribute__((vector_size({size})));");
        self.add(
            &declaration,
            &format!("for (int i = 0; i < {size}; i += {width}) fill(p + i, {data});"),
            sort,
            size,
        );
    }

    fn atomic(&mut self) {
        let is_plain = |sort| !matches!(sort, Sort::Atomic | Sort::Open | Sort::LoneInt128Vector);
        if let Some(value) = self.pick(|sort, size| is_plain(sort) && (1..=32).contains(&size)) {
            let (sort, size) = self.types[value];
            let sort = if sort == Sort::Narrow { sort } else { Sort::Atomic };
            // Twice atomic is an error, so the qualifier is used.
            self.add(
                &format!("typedef _Atomic T{value} @;"),
                &format!("mask_T{value}(p);"),
                sort,
                size,
            );
        }
    }

    fn attribute(&mut self, packed: usize, aligned: usize) -> String {
        let align = self.rng.percent(aligned).then(|| self.rng.pick(&[2, 4, 8, 16, 32]));
        let align = align.map(|align| format!(" __attribute__((aligned({align})))"));
        [
            if self.rng.percent(packed) { " __attribute__((packed))" } else { "" },
            &align.unwrap_or_default(),
        ]
        .concat()
    }

    fn record(&mut self) {
        let mut sort = if self.rng.percent(25) { Sort::Union } else { Sort::Struct };
        let room = self.rng.pick(&[4, 8, 8, 16, 16, 16, 32, 64]);
        let (mut bases, mut body, mut mask, mut size) =
            (String::new(), String::new(), String::new(), 0);
        let may_inherit =
            self.language == Language::Cxx && sort == Sort::Struct && self.rng.percent(35);
        if let Some(base) =
            self.pick(|sort, size| may_inherit && sort == Sort::Struct && size <= room)
        {
            bases = format!(" : T{base}");
            mask = format!("mask_T{base}((Byte *)(T{base} *)(@ *)p); ");
            size = self.types[base].1;
        }
        for index in 0..self.rng.pick(&[0, 1, 1, 2, 2, 2, 3, 4]) {
            let left = if sort == Sort::Union { room } else { room.saturating_sub(size) };
            let name = format!("m{index}");
            let taken = match self.rng.percent(18) {
                true => self.bit_field(&name, &mut body, &mut mask),
                false => self.field(&name, left, &mut body, &mut mask),
            };
            size = if sort == Sort::Union { size.max(taken) } else { size + taken };
        }
        if sort == Sort::Struct && self.rng.percent(5) {
            let last = self.rng.pick(&["char", "float", "double"]);
            let _ = write!(body, "{last} last; ");
            mask += "fill(p + __builtin_offsetof(@, last), sizeof(((@ *)0)->last)); ";
            let _ = write!(body, "{} tail[]; ", self.rng.pick(&["char", "float", "long double"]));
            sort = Sort::Open;
        }
        let keyword = if sort == Sort::Union { "union" } else { "struct" };
        let attribute = self.attribute(12, 5);
        self.add(
            &format!("typedef {keyword}{attribute} S@{bases} {{ {body}}} @;"),
            &mask,
            sort,
            size,
        );
    }

    fn field(&mut self, name: &str, room: usize, body: &mut String, mask: &mut String) -> usize {
        let fits =
            |sort, size| size <= room && !matches!(sort, Sort::Open | Sort::LoneInt128Vector);
        let Some(ty) = self.pick(fits) else { return 0 };
        let (sort, size) = self.types[ty];
        // GCC loses bytes of some arrays that hold complex halves.
        let may_repeat = !with_declarations(format!("T{ty}"), 'T', &self.declarations)
            .contains("_Complex _Float16");
        let length = (may_repeat && self.rng.percent(20))
            .then(|| self.rng.between(0, (room / size.max(1)).min(8)));
        let overlaps = self.language == Language::Cxx
            && sort == Sort::Struct
            && length.is_none()
            && self.rng.percent(30);
        let _ = write!(
            body,
            "{}T{ty} {name}{}{}; ",
            if overlaps { "[[no_unique_address]] " } else { "" },
            length.map_or(String::new(), |length| format!("[{length}]")),
            self.attribute(2, 3)
        );
        let count = length.unwrap_or(1);
        let _ = write!(
            mask,
            "for (int i = 0; i < {count}; i++) mask_T{ty}(p + __builtin_offsetof(@, {name}) + i * sizeof(T{ty})); "
        );
        size * count
    }

    fn bit_field(&mut self, name: &str, body: &mut String, mask: &mut String) -> usize {
        let (ty, size) = self.rng.pick(&INTEGERS);
        let width = self.rng.pick(&[0, 1, 3, 7, 8, 8, 16, 20, 32, 40, 64, 100, 128]).min(size * 8);
        let name = if width == 0 || self.rng.percent(30) { "" } else { name };
        let _ = write!(body, "{ty} {name}: {width}{}; ", self.attribute(3, 3));
        if !name.is_empty() {
            let _ = write!(mask, "{{ static @ t; t.{name} = -1; merge(p, &t, sizeof t); }} ");
        }
        width.div_ceil(8)
    }

    /// The result's type and then the arguments', and how many arguments are named.
    fn prototype(&mut self) -> (Vec<usize>, usize) {
        let count = self.rng.pick(&[1, 2, 3, 5, 8, 12, 16]);
        let fixed = if self.rng.percent(15) { self.rng.between(1, count) } else { count };
        let value =
            |index| self.pick(|sort, _| index <= fixed || sort != Sort::Narrow).expect("a type");
        ((0..=count).map(value).collect(), fixed)
    }
}

pub fn try_batch(machine: &Machine, mut rng: Rng, count: usize) -> Vec<Outcome> {
    let variant = machine.variant;
    let language = if rng.percent(25) { Language::Cxx } else { Language::C };
    let mut generator = Generator::new(rng, language, 40 + count / 2);
    let (mut heads, mut calls, mut code) = (Vec::new(), Vec::new(), String::new());
    for number in 0..count {
        let (values, fixed) = generator.prototype();
        let list = |spell: &dyn Fn(usize, usize) -> String, end: usize| {
            (1..=end).map(|at| spell(at, values[at])).collect::<Vec<_>>().join(", ")
        };
        let all = values.len() - 1;
        let ellipsis = if fixed < all { ", ..." } else { "" };
        let head = format!(
            "T{} f{number}({}{ellipsis})",
            values[0],
            list(&|at, ty| format!("T{ty} p{at}"), fixed)
        );
        let masks = values.iter().enumerate().map(|(at, ty)| format!("mask_T{ty}(masks[{at}]); "));
        let _ = writeln!(
            code,
            "void masks_f{number}(void) {{ {}}}\n{head} {{ return *(T{} *)given[0]; }}\n\
             void call_f{number}(void) {{ callee = (void *)f{number}; ((__typeof__(f{number}) *)spy)({}); }}",
            masks.collect::<Vec<_>>().concat(),
            values[0],
            list(&|at, ty| format!("*(T{ty} *)given[{at}]"), all),
        );
        let call = format!("f{number}({})", list(&|_, ty| format!("T{ty}"), all));
        heads.push(format!("{head}; // {call}\n"));
        calls.extend((fixed < all).then_some(call));
    }
    let declarations = generator.declarations.join("\n") + "\n";
    let request = Request {
        source: declarations.clone() + &heads.concat(),
        language: Some(language),
        compiler: Compiler::Gcc,
        options: variant.options().map(str::to_owned).collect(),
        calls,
        ..Request::default()
    };
    let report = Analysis::new(request).report(None, Depth::Brief);
    assert_eq!(report.diagnostics.iter().find(|it| it.severity.name() == "error"), None);
    // A call comes after its function, and takes its place.
    let answer = |number| {
        let name = format!("f{number}");
        let answer = report.functions.iter().rfind(|function| function.name() == name)?.answer()?;
        fits(answer).then_some((number, answer))
    };
    let kept: Vec<_> = (0..count).filter_map(answer).collect();

    let scratch = Scratch::default();
    let buffers =
        format!("extern Byte given[{VALUES}][{VALUE_SIZE}], masks[{VALUES}][{VALUE_SIZE}];\n");
    let rest = [RUNTIME, &buffers, &generator.masks, &code].concat();
    let (name, rest) = match language {
        Language::Cxx => ("subject.cc", format!("extern \"C\" {{ {rest} }}")),
        _ => ("subject.c", rest),
    };
    scratch.write(name, declarations + &rest);
    let flags =
        ["-c", "-w", "-Wno-psabi", "-fno-pic", "-fno-stack-protector", "-fno-exceptions", name];
    scratch.run("gcc", &flags.into_iter().chain(variant.options()).collect::<Vec<_>>());
    let functions = kept
        .iter()
        .map(|(_, answer)| Function { name: &answer.name, values: answer.params.len() + 1 });
    machine.run_subject(&scratch, "subject.o", &functions.collect::<Vec<_>>(), |index, trial| {
        let (number, answer) = kept[index];
        let excerpt = || with_declarations(heads[number].clone(), 'T', &generator.declarations);
        Checker { machine, trial }.answer(answer).map_err(|fault| format!("{}{fault}", excerpt()))
    })
}

//! Random types that IR and C can both spell, and on which gcc and clang agree.

use std::fmt::Write;

use eightbyte_conformance::Rng;

/// The IR type, the C type, the size, and the number of lanes if it is a vector.
const SCALARS: [(&str, &str, usize, usize); 16] = [
    ("i32", "int", 4, 0),
    ("float", "float", 4, 0),
    ("double", "double", 8, 0),
    ("i64", "long", 8, 0),
    ("i8", "signed char", 1, 0),
    ("i16", "short", 2, 0),
    ("ptr", "char *", 8, 0),
    ("i1", "_Bool", 1, 0),
    ("x86_fp80", "long double", 16, 0),
    ("<4 x float>", "float __attribute__((vector_size(16)))", 16, 4),
    ("<2 x float>", "float __attribute__((vector_size(8)))", 8, 2),
    ("<2 x i32>", "int __attribute__((vector_size(8)))", 8, 2),
    ("<4 x i8>", "signed char __attribute__((vector_size(4)))", 4, 4),
    // LLVM 14 does not follow the psABI for the rest.
    ("fp128", "__float128", 16, 0),
    ("half", "_Float16", 2, 0),
    ("i128", "__int128", 16, 0),
];
const OLD_SCALARS: usize = 13;
const PORTABLE_SCALARS: usize = 8;

/// What a program may rely on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    /// x86-64 Linux, with its C and C++ libraries.
    Hosted,
    /// Any target, with no library and no arithmetic that would need one. Nothing is thrown.
    Portable,
    /// The same, and every function follows Windows x64.
    MsAbi,
}

impl Flavour {
    /// The convention in IR and in C, each before a space.
    pub fn convention(self) -> [&'static str; 2] {
        if self == Self::MsAbi { ["win64cc ", "__attribute__((ms_abi)) "] } else { [""; 2] }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pointers {
    Opaque,
    Typed,
}

impl Pointers {
    pub fn to(self, pointee: &str) -> String {
        if self == Self::Typed { format!("{pointee}*") } else { "ptr".to_owned() }
    }
}

/// A type's C name is `T` and its index.
pub struct Type {
    pub ir: String,
    size: usize,
    /// Each member's type, and its length if it is an array.
    pub members: Option<Vec<(usize, Option<usize>)>>,
}

pub struct Pool {
    pub types: Vec<Type>,
    scalars: usize,
    pub flavour: Flavour,
    /// The named IR types.
    pub ir: String,
    /// The typedefs, and the declarations of the functions in `helpers`.
    pub c: String,
    /// `make_T0(T0 *, seed)` and `hash_T0(const T0 *)`, which go member by member.
    pub helpers: String,
}

impl Pool {
    pub const LONG: usize = 3;
    pub const DOUBLE: usize = 2;

    pub fn new(rng: &mut Rng, pointers: Pointers, flavour: Flavour, structs: usize) -> Self {
        let scalars = match (flavour, pointers) {
            (Flavour::Hosted, Pointers::Opaque) => SCALARS.len(),
            (Flavour::Hosted, Pointers::Typed) => OLD_SCALARS,
            _ => PORTABLE_SCALARS,
        };
        let (ir, c, helpers) = Default::default();
        let mut pool = Self { types: Vec::new(), scalars, flavour, ir, c, helpers };
        for &(ir, c, size, lanes) in &SCALARS[..scalars] {
            let ir = if ir == "ptr" { pointers.to("i8") } else { ir.to_owned() };
            let (make, hash) = match (c, lanes) {
                ("_Bool", _) => ("*p = s & 1;".into(), "h = *(unsigned char *)p;".into()),
                // These give the same hash on every machine, and no NaN.
                ("float" | "double" | "signed char" | "char *", _)
                    if flavour != Flavour::Hosted =>
                {
                    let bits = match c {
                        "float" => "unsigned",
                        "double" => "unsigned long",
                        "char *" => "__typeof__(sizeof 0)",
                        _ => "unsigned char",
                    };
                    let mask = if c == "char *" { "0x7FFFFFFF" } else { "0xBFFFFFFFBFFFFFFF" };
                    (
                        format!("{bits} b = s & {mask}; __builtin_memcpy(p, &b, sizeof b);"),
                        format!("{bits} b; __builtin_memcpy(&b, p, sizeof b); h = b;"),
                    )
                }
                ("__int128", _) => {
                    ("*p = s * ((__int128)3 << 61 | 1);".into(), "h = *p ^ *p >> 63;".into())
                }
                ("long" | "int" | "short" | "char *", _) => {
                    (format!("*p = ({c})s;"), "h = (long)*p;".into())
                }
                (_, 0) => ("*p = s % 120;".into(), "h = (long)*p;".into()),
                _ => (
                    format!("for (int i = 0; i < {lanes}; i++) (*p)[i] = (s + i) % 120;"),
                    format!("for (int i = 0; i < {lanes}; i++) h = h * 31 + (long)(*p)[i];"),
                ),
            };
            pool.add(Type { ir, size, members: None }, c, &make, &hash);
        }
        (0..structs).for_each(|_| pool.add_struct(rng));
        pool
    }

    fn add(&mut self, ty: Type, c: &str, make: &str, hash: &str) {
        let name = format!("T{}", self.types.len());
        let maker = format!("void make_{name}({name} *p, unsigned long s)");
        let hasher = format!("unsigned long hash_{name}(const {name} *p)");
        let _ = writeln!(self.c, "typedef {c} {name};\n{maker};\n{hasher};");
        // They take the members of packed structs by address, which not every machine forgives.
        let plain = if self.flavour == Flavour::Hosted { "" } else { "__attribute__((optnone)) " };
        let _ = writeln!(self.helpers, "{plain}{maker} {{ {make} }}");
        let _ =
            writeln!(self.helpers, "{plain}{hasher} {{ unsigned long h = 7; {hash} return h; }}");
        self.types.push(ty);
    }

    fn add_struct(&mut self, rng: &mut Rng) {
        let room = rng.pick(&[8, 12, 16, 16, 16, 24, 48, 200]);
        let is_packed = rng.percent(8);
        let (mut members, mut size) = (Vec::new(), 0);
        for _ in 0..rng.pick(&[0, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4, 6]) {
            // The helpers take members by address, and gcc looks only at an array's first element.
            let limit =
                if is_packed { 8 } else { rng.pick(&[3, 8, self.scalars, self.types.len()]) };
            let member = rng.below(limit);
            let each = self.types[member].size;
            let repeats = each > 0 && member < self.scalars && !is_packed && rng.percent(20);
            let length = repeats.then(|| rng.between(1, (room / each).clamp(1, 12)));
            if size + each * length.unwrap_or(1) <= room {
                size += each * length.unwrap_or(1);
                members.push((member, length));
            }
        }
        let (mut fields, mut c, mut make, mut hash) =
            (Vec::new(), String::new(), String::new(), String::new());
        for (index, &(member, length)) in members.iter().enumerate() {
            let ir = &self.types[member].ir;
            fields.push(length.map_or(ir.clone(), |length| format!("[{length} x {ir}]")));
            let _ = write!(
                c,
                "T{member} m{index}{}; ",
                length.map_or(String::new(), |n| format!("[{n}]"))
            );
            let each = format!("for (int i = 0; i < {}; i++)", length.unwrap_or(1));
            let address = format!("(T{member} *)&p->m{index} + i");
            let _ = write!(
                make,
                "{each} make_T{member}({address}, s = s * 6364136223846793005 + 1 >> 1); "
            );
            let _ = write!(hash, "{each} h = h * 31 + hash_T{member}({address}); ");
        }
        let mut ir = format!("{{ {} }}", fields.join(", "));
        if is_packed {
            ir = format!("<{ir}>");
        }
        if rng.percent(75) {
            let name = rng
                .pick(&["%T#", "%struct.T#", "%\"a type #\""])
                .replace('#', &self.types.len().to_string());
            let _ = writeln!(self.ir, "{name} = type {ir}");
            ir = name;
        }
        let c =
            format!("struct {} {{ {c}}}", if is_packed { "__attribute__((packed))" } else { "" });
        self.add(Type { ir, size, members: Some(members) }, &c, &make, &hash);
    }

    pub fn pick(&self, rng: &mut Rng) -> usize {
        if rng.percent(75) {
            rng.between(self.scalars, self.types.len() - 1)
        } else {
            rng.below(self.scalars)
        }
    }

    /// Parameters, often with enough scalars first to use up one kind of register.
    pub fn params(&self, rng: &mut Rng) -> Vec<usize> {
        let fillers = if rng.percent(25) { rng.between(3, 8) } else { 0 };
        let mut params = vec![rng.pick(&[Self::LONG, Self::DOUBLE]); fillers];
        params.extend((0..rng.below(5)).map(|_| self.pick(rng)));
        params
    }

    /// The extension that C gives a type, after a space.
    pub fn extension(&self, ty: usize) -> &'static str {
        match &*self.types[ty].ir {
            "i8" | "i16" => " signext",
            "i32" if self.flavour != Flavour::Hosted => " signext",
            _ => "",
        }
    }

    /// An IR constant.
    pub fn constant(&self, rng: &mut Rng, ty: usize) -> String {
        let Type { ir, members, .. } = &self.types[ty];
        let Some(members) = members.as_ref().filter(|_| rng.percent(85)) else {
            return match ir.as_str() {
                "i8" | "i16" | "i32" | "i64" | "i128" => rng.below(100).to_string(),
                "float" | "double" => format!("{}.0", rng.below(100)),
                "i1" => "true".to_owned(),
                _ => "zeroinitializer".to_owned(),
            };
        };
        let fields = members.iter().map(|&(member, length)| match length {
            Some(length) => format!("[{length} x {}] zeroinitializer", self.types[member].ir),
            None => format!("{} {}", self.types[member].ir, self.constant(rng, member)),
        });
        let braced = format!("{{ {} }}", fields.collect::<Vec<_>>().join(", "));
        let is_packed = ir.starts_with('<') || self.ir.contains(&format!("{ir} = type <"));
        if is_packed { format!("<{braced}>") } else { braced }
    }
}

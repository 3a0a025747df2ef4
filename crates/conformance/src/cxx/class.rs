//! Classes and class templates: their bases, data members and virtual functions.

use std::fmt::Write;

use super::{Focus, Generator, Heritage, Sort, Type, Virtual};

/// A class that is being written. `@` stands for its name.
#[derive(Default)]
pub(super) struct Draft {
    pub ty: Type,
    pub body: String,
    bases: Vec<String>,
    origins: Vec<usize>,
    /// A template's parameter that members may have as their type.
    parameter: Option<Type>,
    /// Virtual functions that might have no unique final overrider unless this class is it.
    contested: Vec<usize>,
    /// Roughly how large it may grow.
    room: usize,
}

/// `template <class A, int N>`, or with `B`, a base class, in place of `N`.
#[derive(Clone)]
pub(super) struct Template {
    ty: Type,
    derives: bool,
}

impl Generator {
    pub(super) fn class(&mut self) {
        let mut draft = self.draft(None);
        let mut text = self.definition(&mut draft);
        if self.rng.percent(6) {
            text = format!("struct Outer_@ {{ {text} }};");
            draft.ty.spelling = "Outer_@::@".to_owned();
        }
        if self.target.is_msvc() && self.rng.percent(3) {
            let mode = self.rng.pick(&[0, 2]);
            text = format!("\n#pragma vtordisp(push, {mode})\n{text}\n#pragma vtordisp(pop)\n");
        }
        if self.rng.percent(5) {
            let pack = self.rng.pick(&[1, 2, 4, 8, 16]);
            text = format!("\n#pragma pack(push, {pack})\n{text}\n#pragma pack(pop)\n");
        }
        let ty = self.declare(&text, draft.ty);
        self.add(ty);
    }

    pub(super) fn template(&mut self) {
        // It is taken to have every hazard that would make some member invalid.
        let mut parameter = Type { spelling: "A".to_owned(), size: 4, ..Type::default() };
        parameter.hazards.copies_mutably = true;
        let mut draft = self.draft(Some(parameter));
        let derives = draft.ty.sort == Sort::Class && self.rng.percent(30);
        if derives {
            draft.bases.push("public B".to_owned());
        }
        let second = if derives { "typename B" } else { "int N = 2" };
        if !derives && self.rng.percent(50) {
            draft.body += "A elements[N]; ";
        }
        let text = format!("template <class A, {second}> {}", self.definition(&mut draft));
        let ty = self.declare(&text, draft.ty);
        self.templates.push(Template { ty, derives });
    }

    pub(super) fn instance(&mut self) {
        let Template { mut ty, derives } = self.rng.pick(&self.templates);
        let is_tame = |it: &Type| {
            let hazards = it.hazards;
            it.size <= 16 && !it.is_abstract() && !hazards.ragged && !hazards.lacks_destructor
        };
        let first = self.pick(35, |it| is_tame(it) && it.sort != Sort::Reference);
        let mut second = self.rng.pick(&["", ", 1", ", 2", ", 1 + 2"]).to_owned();
        if derives {
            let is_static = |it: &Heritage| it.virtuals.is_empty() && !it.virtual_destructor;
            let base = self
                .pick(100, |it| is_tame(it) && it.sort == Sort::Class && is_static(&it.heritage));
            if base.sort != Sort::Class {
                return;
            }
            second = format!(", {}", base.spelling);
            ty.size += base.size;
            ty.hazards.take_in(base.hazards);
            ty.heritage.hides_base |= base.heritage.hides_base;
            ty.heritage.virtual_base |= base.heritage.virtual_base;
        }
        ty.spelling = format!("{}<{}{second}>", ty.spelling, first.spelling);
        ty.size += first.size;
        ty.hazards.take_in(first.hazards);
        ty.hazards.lacks_destructor |= ty.sort == Sort::Union && first.hazards.has_destructor;
        self.add(ty);
    }

    /// A class with its bases. A template has only the one that it is given.
    fn draft(&mut self, parameter: Option<Type>) -> Draft {
        let (rooms, counts): (&[usize], &[usize]) = match self.focus {
            Focus::Calls => (&[4, 8, 8, 12, 16, 16, 16, 16, 32, 64], &[0, 0, 0, 0, 1, 1, 1, 2, 3]),
            Focus::Hierarchies => (&[0, 0, 8, 16, 40, 100, 200], &[0, 1, 1, 2, 2, 3, 4]),
        };
        let mut draft = Draft { room: self.rng.pick(rooms), parameter, ..Draft::default() };
        draft.ty.sort = if self.rng.percent(8) { Sort::Union } else { Sort::Class };
        // Homogeneous aggregates are rare by chance.
        draft.ty.uniform = self.rng.percent(25).then(|| self.rng.pick(&[0, 2]));
        if let Some(parameter) = &draft.parameter {
            draft.ty.hazards = parameter.hazards;
        } else if draft.ty.sort == Sort::Class {
            (0..self.rng.pick(counts)).for_each(|_| self.base(&mut draft));
        }
        draft
    }

    fn base(&mut self, draft: &mut Draft) {
        let left = draft.room.saturating_sub(draft.ty.size);
        let fits = |it: &Type| {
            it.size <= left && it.goes_into(&draft.ty) && !draft.origins.contains(&it.origin)
        };
        // Diamonds come from a few classes being drawn often.
        let recent = self.classes.len().checked_sub(1 + self.rng.below(12));
        let recent =
            recent.map(|at| self.classes[at].clone()).filter(|it| fits(it) && self.rng.percent(60));
        let base = recent.unwrap_or_else(|| self.pick(100, fits));
        if base.sort != Sort::Class {
            return;
        }
        let access =
            self.rng.pick(&["public", "public", "public", "public", "protected", "private"]);
        let is_virtual = self.rng.percent(if self.focus == Focus::Calls { 8 } else { 45 });
        // Clang finds the destructor of a virtual base private if the way to it is.
        let leads_to_virtual = is_virtual || base.heritage.virtual_base;
        draft.ty.heritage.virtual_base |= leads_to_virtual;
        let access = if leads_to_virtual && access == "private" { "protected" } else { access };
        let word = if is_virtual { "virtual " } else { "" };
        draft.bases.push(format!("{word}{access} {}", base.spell(&Heritage::default())));
        draft.origins.push(base.origin);
        let ty = &mut draft.ty;
        ty.size += base.size + if is_virtual { 4 } else { 0 };
        ty.hazards.take_in(base.hazards);
        ty.hazards.ragged |= is_virtual && self.is_msvc_32();
        ty.heritage.virtual_destructor |= base.heritage.virtual_destructor;
        ty.heritage.hides_base |= base.heritage.hides_base || access != "public";
        for (number, function) in base.heritage.virtuals {
            let earlier = ty.heritage.virtuals.insert(number, function);
            if earlier.is_some_and(|earlier| earlier.overridden || function.overridden) {
                draft.contested.push(number);
            }
        }
    }

    fn definition(&mut self, draft: &mut Draft) -> String {
        let counts: &[usize] = match self.focus {
            Focus::Calls => &[0, 0, 1, 1, 1, 1, 2, 2, 2, 3, 4],
            Focus::Hierarchies => &[0, 0, 0, 0, 1, 1, 2, 3],
        };
        (0..self.rng.pick(counts)).for_each(|index| self.member(draft, index));
        draft.body += "public: ";
        if draft.can_be_dynamic() {
            self.virtual_functions(draft);
        }
        self.special_members(draft);
        let keyword = match draft.ty.sort {
            Sort::Union => "union",
            _ => self.rng.pick(&["struct", "struct", "struct", "class"]),
        };
        let open = if keyword == "class" && self.rng.percent(70) { "public: " } else { "" };
        let colon = if draft.bases.is_empty() { "" } else { " : " };
        let (bases, body) = (draft.bases.join(", "), draft.body.trim_end_matches("public: "));
        format!("{keyword} {}@{colon}{bases} {{ {open}{body}}};", self.class_attributes())
    }

    fn class_attributes(&mut self) -> String {
        let is_msvc = self.target.is_msvc();
        let mut text = String::new();
        for (chance, attribute) in [
            (10, "[[clang::trivial_abi]] "),
            (1, "alignas(32) "),
            (3, "__attribute__((packed)) "),
            (1, "__attribute__((ms_struct)) "),
            (2, "__attribute__((aligned(8))) "),
            (2, "__attribute__((aligned(16))) "),
            (if is_msvc { 15 } else { 0 }, "__declspec(empty_bases) "),
        ] {
            text += if self.rng.percent(chance) { attribute } else { "" };
        }
        text
    }

    fn member(&mut self, draft: &mut Draft, index: usize) {
        if self.rng.percent(8) {
            draft.body += self.rng.pick(&["private: ", "protected: ", "public: "]);
        }
        let is_union = draft.ty.sort == Sort::Union;
        let (text, size) = match self.rng.below(100) {
            0..8 if draft.ty.uniform.is_some() => ("int : 0".to_owned(), 0),
            0..8 => self.bit_field(draft, index),
            8..10 => {
                let keyword = self.rng.pick(&["union", "struct"]);
                let [one, other] = [(); 2].map(|()| self.rng.pick(&["float", "int", "char"]));
                (format!("{keyword} {{ {one} m{index}; {other} n{index}; }}"), 4)
            }
            _ => self.field(draft, index),
        };
        let _ = write!(draft.body, "{text}; ");
        draft.ty.size = if is_union { draft.ty.size.max(size) } else { draft.ty.size + size };
    }

    fn bit_field(&mut self, draft: &Draft, index: usize) -> (String, usize) {
        let ty = self.pick(0, |it| it.sort == Sort::Integer);
        let most = if ty.size == 1 { 1 } else { ty.size * 8 };
        let (name, width) = match self.rng.below(10) {
            0 | 1 => (String::new(), 0),
            2 => (String::new(), self.rng.between(1, most)),
            _ => (format!("m{index}"), self.rng.between(1, most)),
        };
        (format!("{} {name} : {width}", ty.spell(&draft.ty.heritage)), width.div_ceil(8))
    }

    fn field(&mut self, draft: &mut Draft, index: usize) -> (String, usize) {
        let is_union = draft.ty.sort == Sort::Union;
        let left = if is_union { draft.room } else { draft.room.saturating_sub(draft.ty.size) };
        let suits = |it: &Type| {
            it.size <= left && !it.is_abstract() && !(is_union && it.sort == Sort::Reference)
        };
        let parameter = draft.parameter.clone().filter(|_| self.rng.percent(50));
        let is_parameter = parameter.is_some();
        let mut ty = parameter.unwrap_or_else(|| self.pick(35, suits));
        if let Some(basic) = draft.ty.uniform.filter(|_| !is_parameter && !ty.goes_into(&draft.ty))
        {
            ty = self.types[basic].clone();
        }
        draft.ty.hazards.take_in(ty.hazards);
        draft.ty.hazards.lacks_destructor |= is_union && ty.hazards.has_destructor;

        let is_object = ty.sort != Sort::Reference;
        let overlaps = self.rng.percent(if ty.is_class() || is_parameter { 35 } else { 2 });
        let before = match self.rng.below(100) {
            _ if overlaps && self.target.is_msvc() && self.rng.percent(80) => {
                "[[msvc::no_unique_address]] "
            }
            _ if overlaps => "[[no_unique_address]] ",
            0..3 if is_object => "const ",
            3..5 if is_object => "mutable ",
            5..6 if is_object => "volatile ",
            6..7 => "alignas(32) ",
            _ => "",
        };
        draft.ty.hazards.copies_mutably |= before == "mutable ";
        let (after, count) = match self.rng.below(100) {
            0..10 if is_object && !ty.hazards.ragged => {
                self.rng.pick(&[("[1]", 1), ("[2]", 2), ("[2]", 2), ("[3]", 3), ("[0]", 0)])
            }
            10..16 if is_object && !ty.is_class() && !is_parameter && !is_union => (" = {}", 1),
            16..18 => (" __attribute__((aligned(8)))", 1),
            18..19 => (" __attribute__((packed))", 1),
            _ => ("", 1),
        };
        // On MSVC clang gives a union of nothing else an IR type that is larger than the union.
        let is_unsound = count == 0 && is_union && self.target.is_msvc();
        let (after, count) = if is_unsound { ("", 1) } else { (after, count) };
        // One that holds nothing else has no size, and clang crashes on an array of those.
        draft.ty.hazards.ragged |= count == 0;
        // An empty class has a byte as a member.
        let size = ty.size.max((!overlaps).into()) * count;
        (format!("{before}{} m{index}{after}", ty.spell(&draft.ty.heritage)), size)
    }

    fn virtual_functions(&mut self, draft: &mut Draft) {
        let virtuals = &mut draft.ty.heritage.virtuals;
        for (number, function) in virtuals.iter_mut() {
            if draft.contested.contains(number)
                || self.rng.percent(if function.pure { 80 } else { 25 })
            {
                *function = Virtual { overridden: true, pure: self.rng.percent(5) };
                let end =
                    if function.pure { " = 0" } else { self.rng.pick(&["", " override", " {}"]) };
                let _ = write!(draft.body, "void v{number}(){end}; ");
            }
        }
        if self.rng.percent(if self.focus == Focus::Calls { 4 } else { 25 }) {
            let (number, pure) = (self.declarations.len(), self.rng.percent(10));
            draft.ty.size += if virtuals.is_empty() { 4 } else { 0 };
            virtuals.insert(number, Virtual { overridden: false, pure });
            let _ =
                write!(draft.body, "virtual void v{number}(){}; ", if pure { " = 0" } else { "" });
        }
    }
}

impl Draft {
    pub fn can_be_dynamic(&self) -> bool {
        self.ty.sort == Sort::Class && self.parameter.is_none()
    }
}

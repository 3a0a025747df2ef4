//! Functions. Each member function has a class of its own, so that it can be shown alone.

use super::{Generator, Heritage, NAMESPACES, Sort, Type};
use crate::generate::convention_attributes;

/// Stands before the function's name in [`Prototype::declaration`].
pub(super) const MARK: char = '`';

const UNARY: [&str; 8] = ["-", "+", "!", "~", "*", "&", "++", "--"];
const BINARY: [&str; 33] = [
    "+", "-", "*", "/", "%", "^", "&", "|", "<", ">", "+=", "-=", "*=", "/=", "%=", "^=", "&=",
    "|=", "<<", ">>", "<<=", ">>=", "==", "!=", "<=", ">=", "&&", "||", ",", "->*", "=", "[]",
    "()",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Free,
    ExternC,
    /// With its class as the first of two operands.
    FreeOperator,
    Static,
    Method,
    Operator,
    Conversion,
    Virtual,
    Constructor,
    Destructor,
}

impl Form {
    /// Whether it has no address of its own, and so has to be called to be seen.
    fn needs_call(self) -> bool {
        matches!(self, Self::Virtual | Self::Constructor | Self::Destructor)
    }

    fn has_this(self) -> bool {
        !matches!(self, Self::Free | Self::ExternC | Self::FreeOperator | Self::Static)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Prototype {
    pub number: usize,
    form: Form,
    namespace: (&'static str, &'static str, &'static str),
    /// Its class's base, and the words before that.
    base: Option<(&'static str, Type)>,
    attribute: &'static str,
    result: Option<Type>,
    params: Vec<Type>,
    /// What ends the parameters: an ellipsis, or a type in which `@` is its class.
    last: Option<&'static str>,
    qualifiers: &'static str,
    /// Picks its operator, and how it is written.
    style: usize,
}

impl Generator {
    pub(super) fn prototype(&mut self, number: usize) -> Prototype {
        use Form::*;
        let form = match self.rng.below(100) {
            0..45 => Free,
            45..65 => Method,
            65..73 => Constructor,
            73..80 => Operator,
            80..86 => Virtual,
            _ => self.rng.pick(&[
                ExternC,
                ExternC,
                Static,
                Static,
                FreeOperator,
                Conversion,
                Destructor,
            ]),
        };
        let suits =
            |it: &Type| !(it.is_abstract() || form.needs_call() && it.hazards.lacks_destructor);
        let count = match form {
            Conversion | Destructor => 0,
            FreeOperator => 1,
            Operator => self.rng.pick(&[0, 1, 1, 1, 3]),
            _ => self.rng.pick(&[0, 1, 1, 1, 2, 2, 3, 4, 6, 10]),
        };
        let has_list = !matches!(form, Conversion | Destructor | Operator | FreeOperator);
        let fillers = if has_list && self.rng.percent(20) { self.rng.between(2, 8) } else { 0 };
        let mut params = vec![self.types[self.rng.pick(&[2, 3, 6])].clone(); fillers];
        params.extend((0..count).map(|_| self.pick(60, suits)));
        let has_result =
            form == Conversion || !matches!(form, Constructor | Destructor) && self.rng.percent(85);
        let last = match self.rng.below(100) {
            0..6 if !form.needs_call() => Some("..."),
            14..20 if !form.needs_call() => Some(self.rng.pick(&[
                "const int",
                "char[4]",
                "int(float)",
                "const char *__restrict",
                "float[][2]",
            ])),
            6..14 if form.has_this() => Some(self.rng.pick(&["const @ &", "@ *"])),
            _ => None,
        };
        let base = Some(self.pick(100, |it| !it.is_abstract() && !it.hazards.lacks_destructor));
        let base =
            base.filter(|it| it.sort == Sort::Class && form.has_this() && self.rng.percent(30));
        let takes_attribute =
            matches!(form, Free | ExternC | Static | Method | Virtual) && last != Some("...");
        Prototype {
            number,
            form,
            namespace: self.rng.pick(&NAMESPACES),
            base: base.map(|base| (self.rng.pick(&["", "virtual "]), base)),
            attribute: match takes_attribute && self.rng.percent(15) {
                true => self.rng.pick(convention_attributes(&self.target)),
                false => "",
            },
            result: has_result.then(|| self.pick(60, suits)),
            params,
            last: last.filter(|_| has_list),
            qualifiers: match form {
                Method | Operator | Conversion | Virtual => self.rng.pick(&[
                    "",
                    "",
                    " const",
                    " const",
                    " const volatile",
                    " &",
                    " const & noexcept",
                ]),
                _ => self.rng.pick(&["", "", "", " noexcept"]),
            },
            style: self.rng.below(10_000),
        }
    }
}

impl Prototype {
    fn class(&self) -> String {
        format!("H{}", self.number)
    }

    fn spell(&self, ty: &Type) -> String {
        ty.spell(self.base.as_ref().map_or(&Heritage::default(), |base| &base.1.heritage))
    }

    fn name(&self) -> String {
        let operator = |names: &[&str]| format!("operator{}", names[self.style % names.len()]);
        match (self.form, self.params.len()) {
            (Form::Constructor, _) => self.class(),
            (Form::Destructor, _) => format!("~{}", self.class()),
            (Form::Conversion, _) => format!("operator {}", self.result_type()),
            (Form::FreeOperator | Form::Operator, 0) => operator(&UNARY),
            // The last three can only be members.
            (Form::FreeOperator, _) => operator(&BINARY[..BINARY.len() - 3]),
            (Form::Operator, 1) => operator(&BINARY),
            (Form::Operator, _) => "operator()".to_owned(),
            _ => format!("f{}", self.number),
        }
    }

    fn result_type(&self) -> String {
        self.result.as_ref().map_or("void".to_owned(), |ty| self.spell(ty))
    }

    fn param_types(&self, class: &str) -> Vec<String> {
        let first = (self.form == Form::FreeOperator).then(|| format!("{class} &"));
        let last = self.last.map(|last| last.replace('@', class));
        first.into_iter().chain(self.params.iter().map(|ty| self.spell(ty))).chain(last).collect()
    }

    pub fn is_extern_c(&self) -> bool {
        self.form == Form::ExternC
    }

    /// One line that declares it, with [`MARK`] before its name.
    pub fn declaration(&self) -> String {
        let (class, name, result) = (self.class(), self.name(), self.result_type());
        let Self { attribute, qualifiers, .. } = self;
        let params = self.param_types(&class).join(", ");
        let rest = format!("{MARK}{name}({params}){qualifiers}");
        let mut head = match self.form {
            Form::Constructor | Form::Destructor | Form::Conversion => format!("{rest};"),
            _ if self.style.is_multiple_of(7) => format!("{attribute}auto {rest} -> {result};"),
            _ => format!("{attribute}{result} {rest};"),
        };
        if self.style.is_multiple_of(5) && matches!(self.form, Form::Free | Form::Method) {
            head = format!("void {name}(struct Overload *, int = sizeof(int)); {head}");
        }
        let base = self.base.as_ref().map_or(String::new(), |(words, base)| {
            format!(" : {words}{}", base.spell(&Heritage::default()))
        });
        let text = match self.form {
            Form::Free => head,
            Form::ExternC => format!("extern \"C\" {head}"),
            Form::FreeOperator => format!("struct {class}; {head}"),
            Form::Static => format!("struct {class} {{ static {head} }};"),
            Form::Virtual => format!("struct {class}{base} {{ virtual {head} }};"),
            _ => format!("struct {class}{base} {{ {head} }};"),
        };
        format!("{}{text}{}", self.namespace.0, self.namespace.1)
    }

    /// For clang alone: a global or a function `use7` that leads to the function's symbol.
    pub fn usage(&self) -> String {
        let (number, name, qualifier) = (self.number, self.name(), self.namespace.2);
        let class = format!("{qualifier}{}", self.class());
        let params = self.param_types(&class);
        if self.form.needs_call() {
            let arguments: Vec<_> = params.iter().map(|ty| format!("make<{ty}>()")).collect();
            let callee = match self.form {
                Form::Constructor => format!("new {class}"),
                _ => format!("self->{}::{name}", self.class()),
            };
            return format!(
                "void use{number}({class} *self) {{ {callee}({}); }}",
                arguments.join(", ")
            );
        }
        let (owner, pointer) = match self.form {
            Form::Static => (format!("{class}::"), "*".to_owned()),
            form if form.has_this() => (format!("{class}::"), format!("{class}::*")),
            _ => (qualifier.to_owned(), "*".to_owned()),
        };
        // The pointer's type picks the overload.
        let Self { attribute, qualifiers, .. } = self;
        let (result, params) = (self.result_type(), params.join(", "));
        format!(
            "{result} ({attribute}{pointer}use{number})({params}){qualifiers} = &{owner}{name};"
        )
    }

    /// Each prototype that has one thing less.
    pub fn simplifications(&self) -> Vec<Self> {
        let plain = Self {
            namespace: NAMESPACES[0],
            attribute: "",
            qualifiers: "",
            base: None,
            last: None,
            ..self.clone()
        };
        let mut simpler = vec![Self { base: None, ..self.clone() }];
        for from in [self, &plain] {
            let result = from.result.clone().filter(|_| from.form == Form::Conversion);
            simpler.push(Self { params: Vec::new(), ..from.clone() });
            for at in 0..from.params.len() {
                let (one, mut others) = (vec![from.params[at].clone()], from.params.clone());
                others.remove(at);
                simpler.push(Self { params: others, ..from.clone() });
                simpler.push(Self { params: one, result: result.clone(), ..from.clone() });
            }
            simpler.push(Self { result, ..from.clone() });
        }
        simpler
    }
}

//! The examples, in the order of a lesson. The first is what a new visitor sees.

use crate::settings::Settings;

pub struct Example {
    pub title: &'static str,
    pub source: &'static str,
    /// C prototypes, for IR.
    pub header: &'static str,
    set: fn(&mut Settings),
}

impl Example {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (self.set)(&mut settings);
        settings
    }
}

macro_rules! example {
    ($title:literal, $file:literal) => {
        example!($title, $file, |_| {})
    };
    ($title:literal, $file:literal, $set:expr) => {
        Example {
            title: $title,
            source: include_str!(concat!("../examples/", $file)),
            header: "",
            set: $set,
        }
    };
}

pub static EXAMPLES: [Example; 14] = [
    example!("A tour: INTEGER, SSE, sret and byval", "tour.h"),
    example!("Two floats share a register", "two-floats.h"),
    example!("An integer wins its eightbyte", "integer-wins.h"),
    example!("Narrow integers are extended", "extension.h"),
    example!("Member order decides between registers and memory", "member-order.h"),
    example!("A struct is never split when registers run out", "out-of-registers.h"),
    example!("Packing sends four bytes to memory", "packed.h"),
    example!("Bit-fields and unions", "bit-fields.h"),
    example!("long double goes in by the stack and out by st0", "long-double.h"),
    example!("Vectors depend on -mavx", "vectors.h", |settings| settings.options =
        "-mavx".to_owned()),
    example!("A variadic call counts its vector registers", "variadic.h", |settings| {
        settings.call = "log_at(const char *, float, struct point, char)".to_owned();
    }),
    example!("Reading a compiler's output", "lowered.ll"),
    Example {
        header: include_str!("../examples/union.h"),
        ..example!("IR cannot say “union”, but a header can", "union.ll")
    },
    example!("Why my hand-written IR corrupts this struct", "naive.ll", |settings| settings
        .compare =
        true),
];

#[cfg(test)]
mod tests {
    use eightbyte_engine::{Analysis, Depth};
    use eightbyte_report::{File, Request};

    use super::EXAMPLES;

    #[test]
    fn every_example_is_answered_and_lowered_with_no_message() {
        for example in &EXAMPLES {
            let header = Some(File { name: "h".to_owned(), text: example.header.to_owned() })
                .filter(|file| !file.text.is_empty());
            let mut analysis = Analysis::new(Request {
                source: example.source.to_owned(),
                header,
                ..example.settings().request()
            });
            let report = analysis.report(None, Depth::Detail);
            assert_eq!(report.diagnostics, [], "{}", example.title);
            assert!(
                !report.functions.is_empty()
                    && report.functions.iter().all(|it| it.answer().is_some()),
                "{}",
                example.title
            );
            assert!(analysis.lower().0.is_some(), "{}", example.title);
        }
    }
}

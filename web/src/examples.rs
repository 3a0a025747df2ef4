//! The examples, in the order of a lesson. The first is what a new visitor sees.

use eightbyte_report::Language;
use yew::prelude::*;

use crate::app::Props;
use crate::host::{Host, to_js};
use crate::menu::{item, menu};
use crate::settings::{Settings, Tab};

pub struct Example {
    title: &'static str,
    /// Each with where it goes: into an editor by its name, or else among the files to check or link.
    pub texts: &'static [(&'static str, &'static str)],
    set: fn(&mut Settings),
}

impl Example {
    pub fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        (self.set)(&mut settings);
        settings
    }

    pub fn open(&self, host: &Host) {
        host.open_example(to_js(&self.texts), to_js(&self.settings()));
    }
}

macro_rules! example {
    ($title:literal, $file:literal $(, $set:expr)?) => {
        example!($title, ["source" => $file] $(, $set)?)
    };
    ($title:literal, [$($place:literal => $file:literal),+]) => {
        example!($title, [$($place => $file),+], |_| {})
    };
    ($title:literal, [$($place:literal => $file:literal),+], $set:expr) => {
        Example {
            title: $title,
            texts: &[$(($place, include_str!(concat!("../examples/", $file)))),+],
            set: $set,
        }
    };
}

fn on(settings: &mut Settings, target: &str) {
    settings.target = Some(target.to_owned());
}

#[rustfmt::skip]
static CHAPTERS: [(&str, &[Example]); 5] = [
    ("C on x86-64", &[
        example!("A tour: INTEGER, SSE, sret and byval", "tour.h"),
        example!("Two floats share a register", "two-floats.h"),
        example!("An integer wins its eightbyte", "integer-wins.h"),
        example!("Narrow integers are extended", "extension.h"),
        example!("Member order decides between registers and memory", "member-order.h"),
        example!("A struct is never split when registers run out", "out-of-registers.h"),
        example!("Packing sends four bytes to memory", "packed.h"),
        example!("Bit-fields and unions", "bit-fields.h"),
        example!("long double goes in by the stack and out by st0", "long-double.h"),
        example!("Vectors depend on -mavx", "vectors.h", |it| it.options = "-mavx".to_owned()),
        example!("A variadic call counts its vector registers", "variadic.h",
            |it| it.call = "log_at(const char *, float, struct point, char)".to_owned()),
        example!("Where gcc and clang disagree", "disputed.h"),
    ]),
    ("C++", &[
        example!("A destructor takes a struct out of its register", "destructor.hpp", |it| it.function = Some("draw".to_owned())),
        example!("Why unique_ptr is not passed in a register", "unique-ptr.hpp"),
        example!("An empty base takes no room", "empty-base.hpp", |it| it.language = Some(Language::Cxx)),
        example!("One header, two answers: C and C++", "two-languages.h"),
    ]),
    ("Other targets", &[
        example!("One header on eight targets", "everywhere.h", |it| it.enter(Tab::Targets)),
        example!("Windows x64: positions and shadow space", "windows.h", |it| on(it, "x86_64-pc-windows-msvc")),
        example!("AArch64: a register for each float", "homogeneous.h", |it| on(it, "arm64-apple-macosx")),
        example!("Arm: back-filling, and a value in two places", "back-fill.h", |it| on(it, "armv7-unknown-linux-gnueabihf")),
        example!("x86: who pops the stack", "stdcall.h", |it| on(it, "i686-pc-windows-msvc")),
        example!("WebAssembly: the function's type", "webassembly.h", |it| on(it, "wasm32-unknown-unknown")),
    ]),
    ("LLVM IR", &[
        example!("Reading a compiler's output", "lowered.ll"),
        example!("IR cannot say “union”, but a header can", ["source" => "union.ll", "header" => "union.h"]),
        example!("Why my hand-written IR corrupts this struct", "naive.ll", |it| it.compare = true),
        example!("Apply another compiler's plan", ["source" => "planned.ll", "plan" => "plan.json"], |it| it.compare = true),
        example!("Intel's GPU convention", "igc.ll", |it| { on(it, "igc"); it.compare = true }),
        example!("Linking renames the type in a byval", ["image.ll" => "image.ll", "shop.ll" => "shop.ll"], |it| it.view = Tab::Link),
    ]),
    ("Review", &[
        example!("Does this destructor break our ABI?", ["old" => "before.hpp", "source" => "after.hpp"], |it| it.view = Tab::Diff),
        example!("A patch, on three targets", "change.patch", |it| {
            it.view = Tab::Diff;
            it.targets = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc", "arm64-apple-macosx"].map(str::to_owned).to_vec();
        }),
        example!("Does this IR match the header?", ["geometry.h" => "geometry.h", "binding.ll" => "binding.ll"], |it| it.view = Tab::Check),
        example!("Does this .wasm file match the header?", ["geometry.h" => "geometry.h", "plugin.wasm" => "plugin.json"], |it| it.view = Tab::Check),
    ]),
];

pub fn all() -> impl Iterator<Item = &'static Example> {
    CHAPTERS.iter().flat_map(|(_, examples)| *examples)
}

#[component]
pub fn Examples(Props { host }: &Props) -> Html {
    let entry = |example: &'static Example| {
        let host = host.clone();
        let open = Callback::from(move |_| example.open(&host));
        item("examples", example.title.into(), false, open)
    };
    let chapter = |&(title, examples): &(&'static str, &'static [Example])| {
        html! {
            <div role="group" aria-label={title}>
                <p class="caption">{ title }</p>
                { for examples.iter().map(entry) }
            </div>
        }
    };
    menu(
        "examples",
        "Examples",
        html! { <div class="families">{ for CHAPTERS.iter().map(chapter) }</div> },
    )
}

#[cfg(test)]
mod tests {
    use eightbyte_engine::{Analysis, Depth};
    use eightbyte_report::{File, Request};

    use super::Tab;

    #[test]
    fn every_example_for_explore_is_answered_and_lowered_with_no_message() {
        for example in super::all().filter(|example| example.settings().view == Tab::Explore) {
            let file = |place: &str| {
                let (_, text) = example.texts.iter().find(|(own, _)| *own == place)?;
                Some(File { name: place.to_owned(), text: (*text).to_owned() })
            };
            let mut analysis = Analysis::new(Request {
                source: file("source").expect("a source").text,
                header: file("header"),
                plan: file("plan"),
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
